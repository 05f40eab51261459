"""Trains the evaluator on recorded games, then on the solver's own results, round after round.

Each round builds the search with the last round's weights, lets it practise, and fits the network
to the latest samples. A stopped run goes on from its last finished round.
"""

import argparse
import itertools
import subprocess
import sys
from pathlib import Path

import export
import numpy as np
import samples
import starts
import torch
from fit import fit
from model import Evaluator
from samples import Samples

ROOT = Path(__file__).resolve().parents[2]
WEIGHTS = ROOT / "shared/search/src/evaluator/freestyle.weights"
PRACTISE = ["cargo", "run", "-q", "--release", "-p", "five-search", "--example", "practise", "--"]

GAME_SAMPLES = 1_500_000
GAME_RATE = 4e-3
ROUND_RATE = 2e-3
# Recorded moves keep the policy from echoing itself.
GAME_SHARE = 0.15
ROUNDS_REMEMBERED = 7
# More than a round gets through.
STARTS_A_SECOND = 50
# The last round is this many times as long, which settles the weights.
LAST_ROUND_FACTOR = 5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, help="a TSV with rule, size, result and moves")
    parser.add_argument("work", type=Path, help="a folder for samples and checkpoints")
    parser.add_argument("--hold-out", type=Path, help="a TSV of positions whose games to leave out")
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--seconds", type=int, default=100, help="of practice in each round")
    parser.add_argument("--samples", type=int, default=250_000, help="to learn from in each round")
    parser.add_argument("--game-samples", type=int, default=GAME_SAMPLES, help="before the rounds")
    return parser.parse_args()


def practise(games: list[samples.Game], output: Path, seconds: int, seed: int) -> None:
    lines = "".join(itertools.islice(starts.draw(games, seed), STARTS_A_SECOND * seconds))
    command = [*PRACTISE, str(output.resolve()), str(seconds), str(seed)]
    subprocess.run(command, input=lines, text=True, cwd=ROOT, check=True)


def sources(work: Path, last_round: int, recorded: Samples) -> list[tuple[Samples, float]]:
    rounds = range(max(last_round - ROUNDS_REMEMBERED, 0) + 1, last_round + 1)
    own = np.concatenate([samples.read_practice(work / f"{number}.samples") for number in rounds])
    # A batch is as slow as its largest board.
    small = own["size"] <= 15
    parts = [(own[small], float(small.mean())), (own[~small], float((~small).mean()))]
    return [*parts, (recorded, GAME_SHARE)]


def main() -> None:
    arguments = parse_arguments()
    try:
        games = samples.read_games(arguments.games, arguments.hold_out)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    recorded = np.concatenate([samples.game_samples(game) for game in games])
    # The costs guessed from games only get the first round going.
    moves_only = recorded.copy()
    moves_only["costs"] = np.nan
    arguments.work.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(0)
    model = Evaluator()
    for number in range(arguments.rounds + 1):
        print(f"round {number} of {arguments.rounds}", file=sys.stderr)
        checkpoint = arguments.work / f"{number}.pt"
        if checkpoint.exists():
            model.load_state_dict(torch.load(checkpoint))
        else:
            if number == 0:
                fit(model, [(recorded, 1.0)], arguments.game_samples, GAME_RATE, seed=0)
            else:
                practise(games, arguments.work / f"{number}.samples", arguments.seconds, number)
                count = arguments.samples * (LAST_ROUND_FACTOR if number == arguments.rounds else 1)
                fit(model, sources(arguments.work, number, moves_only), count, ROUND_RATE, number)
            torch.save(model.state_dict(), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
        export.write(model, WEIGHTS)


if __name__ == "__main__":
    main()
