"""Positions for self-play to start from."""

import random
from collections.abc import Iterator

from samples import COLOURS, Cell, Game

# Renju's openings seldom end in a proof, and its bans need stones.
SHARE_OF_OPENINGS = {"freestyle": 0.6, "standard": 0.3, "renju": 0.12}
# Games seldom have them, and a proof needs them all.
SHARE_OF_RIM_REPLIES = 0.06
MOST_STONES = 50


def line(size: int, winner: int, moves: list[Cell]) -> str:
    names = "".join(f"{chr(ord('a') + x)}{y + 1}" for x, y in moves)
    return f"{size} {COLOURS[winner]} {names}\n"


def opening(dice: random.Random) -> str:
    """A first move near the centre, any reply, and at times a few loose moves more."""
    size = dice.choice([15] * 7 + [17, 20])

    def near(cell: Cell, distance: int) -> Cell:
        x, y = (dice.randint(max(at - distance, 0), min(at + distance, size - 1)) for at in cell)
        return x, y

    moves = [near((size // 2, size // 2), dice.choice([0, 0, 1, 1, 2]))]
    length = dice.choice([2, 2, 2, 2, 3, 3, 4, 4, 5, 6])
    while len(moves) < length:
        distances = [1, 1, 2, 2, 2, 3, 4, size] if len(moves) % 2 else [1, 1, 2]
        move = near(dice.choice(moves[::2]), dice.choice(distances))
        if len(moves) % 2 and dice.random() < SHARE_OF_RIM_REPLIES:
            move = near((dice.choice([0, size - 1]), dice.choice([0, size - 1, move[1]])), 1)
        if move not in moves:
            moves.append(move)
    return line(size, 0, moves)


def middle_game(dice: random.Random, game: Game) -> str:
    plies_left = dice.randint(14, 36) if game.has_bans else dice.randint(20, 44)
    return line(game.size, game.winner, game.moves[: max(len(game.moves) - plies_left, 4)])


def draw(games: list[Game], rule: str, seed: int) -> Iterator[str]:
    dice = random.Random(seed)
    short = [game for game in games if len(game.moves) <= MOST_STONES + 20]
    while True:
        from_game = short and dice.random() > SHARE_OF_OPENINGS[rule]
        yield middle_game(dice, dice.choice(short)) if from_game else opening(dice)
