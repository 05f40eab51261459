"""Training samples: the records that `practise` writes, and the same from game files."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FRAME = 20
EMPTY, MOVER, OTHER, WALL = range(4)
ATTACK, DEFEND = range(2)
TARGETS = 6
# The logarithm of the cost given to a position that is not won.
HOPELESS = 16.0

# `costs` is indexed by the mover's role and holds NaN where nothing is known.
RECORD = np.dtype(
    [
        ("size", "u1"),
        ("role", "u1"),
        ("has_bans", "?"),
        ("costs", "<f4", 2),
        ("moves", "<u2", TARGETS),
        ("shares", "<f4", TARGETS),
        ("cells", "u1", (FRAME, FRAME)),
    ]
)
Samples = NDArray[np.void]
Cell = tuple[int, int]

COLOURS = ("black", "white")
MOST_STONES = 70
# The last moves of a game are found by the threat search and teach the evaluator nothing.
FEWEST_THREATS_LEFT = 1
LINES = ((1, 0), (0, 1), (1, 1), (1, -1))


class Game(NamedTuple):
    moves: list[Cell]
    size: int
    winner: int
    has_bans: bool = False


def read_practice(path: Path) -> Samples:
    whole = path.stat().st_size // RECORD.itemsize
    return np.fromfile(path, dtype=RECORD, count=whole)


def read_table(path: Path, *columns: str) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        lines = (line.lower() for line in file if line.strip())
        table = csv.DictReader(lines, delimiter="\t", restval="")
        if missing := [name for name in columns if name not in (table.fieldnames or [])]:
            raise ValueError(f"{path} has no tab-separated column named {missing[0]}")
        return [{name: row[name].strip() for name in columns} for row in table]


def parse_moves(text: str) -> list[Cell]:
    return [(ord(x) - ord("a"), int(y) - 1) for x, y in re.findall(r"([a-z])(\d+)", text)]


def makes_four(stones: dict[Cell, int], move: Cell, size: int) -> bool:
    colour = stones[move]
    for dx, dy in LINES:
        line = [(move[0] + k * dx, move[1] + k * dy) for k in range(-4, 5)]
        worth = [
            {colour: 1, None: 0}.get(stones.get((x, y)), -9)
            if 0 <= x < size and 0 <= y < size
            else -9
            for x, y in line
        ]
        if any(sum(worth[start : start + 5]) == 4 for start in range(5)):
            return True
    return False


def game_samples(game: Game) -> Samples:
    """One sample a free move. The cost is guessed from the winner's free moves still to come."""
    moves, size, winner, has_bans = game
    stones: dict[Cell, int] = {}
    fours = []
    for ply, move in enumerate(moves):
        stones[move] = ply % 2
        fours.append(makes_four(stones, move, size))
    free = [ply == 0 or not fours[ply - 1] for ply in range(len(moves))]
    slow = [free[ply] and not fours[ply] and ply % 2 == winner for ply in range(len(moves))]

    samples = np.zeros(len(moves), dtype=RECORD)
    cells = np.full((FRAME, FRAME), WALL, dtype=np.uint8)
    cells[:size, :size] = EMPTY
    other_view = np.array([EMPTY, OTHER, MOVER, WALL], dtype=np.uint8)
    kept = []
    for ply, (x, y) in enumerate(moves[:MOST_STONES]):
        left = sum(slow[ply:-1])
        if ply >= 3 and free[ply] and left >= FEWEST_THREATS_LEFT:
            role = ATTACK if ply % 2 == winner else DEFEND
            costs = [HOPELESS, HOPELESS]
            costs[role] = min(max(left - 2 + role, 0) * 1.1, HOPELESS)
            only = np.eye(TARGETS)[0]
            bans = has_bans and ply % 2 == 0
            samples[ply] = (size, role, bans, costs, only * (y * FRAME + x), only, cells)
            kept.append(ply)
        cells[y, x] = MOVER
        cells = other_view[cells]
    return samples[kept]


def read_games(path: Path, held_out: Path | None, has_bans: bool) -> list[Game]:
    """The won games with bans or without, less those that pass through a held-out position."""
    rows = read_table(held_out, "moves") if held_out else []
    held = {tuple(parse_moves(row["moves"])) for row in rows}
    lengths = {len(moves) for moves in held}
    games = []
    for number, row in enumerate(read_table(path, "rule", "size", "result", "moves"), 1):
        if not row["size"].isdecimal():
            raise ValueError(f"{path}, game {number}: the size {row['size']!r} is no whole number")
        if row["result"] not in (*COLOURS, "draw"):
            raise ValueError(
                f"{path}, game {number}: {row['result']!r} is not black, white or draw"
            )
        moves, size = parse_moves(row["moves"]), int(row["size"])
        if len(set(moves)) < len(moves) or not all(0 <= at < size for cell in moves for at in cell):
            raise ValueError(f"{path}, game {number}: a move is off the board or played twice")
        usable = (row["rule"] == "renju") == has_bans and row["result"] != "draw" and size <= FRAME
        if usable and not any(tuple(moves[:length]) in held for length in lengths):
            games.append(Game(moves, size, COLOURS.index(row["result"]), has_bans))
    if not games:
        rules = "renju" if has_bans else "freestyle or standard"
        raise ValueError(f"{path} has no won game of {rules}")
    return games
