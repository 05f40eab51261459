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
from networks import BY_RULE, Network
from samples import Samples

ROOT = Path(__file__).resolve().parents[2]
PRACTISE = ["cargo", "run", "-q", "--release", "-p", "five-search", "--example", "practise", "--"]

GAME_SAMPLES = 1_500_000
GAME_RATE = 4e-3
ROUND_RATE = 2e-3
# Weights that are already good should forget little.
ADAPTING_RATE = 1e-3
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
    parser.add_argument("--rule", choices=BY_RULE, default="freestyle")
    parser.add_argument(
        "--afresh", action="store_true", help="do not start from the shipped weights"
    )
    parser.add_argument("--hold-out", type=Path, help="a TSV of positions whose games to leave out")
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--seconds", type=int, default=100, help="of practice in each round")
    parser.add_argument("--samples", type=int, default=250_000, help="to learn from in each round")
    parser.add_argument("--game-samples", type=int, default=GAME_SAMPLES, help="with --afresh")
    return parser.parse_args()


def practise(arguments: argparse.Namespace, games: list[samples.Game], number: int) -> None:
    rule, seconds, output = arguments.rule, arguments.seconds, arguments.work / f"{number}.part"
    lines = "".join(itertools.islice(starts.draw(games, rule, number), STARTS_A_SECOND * seconds))
    command = [*PRACTISE, str(output.resolve()), rule, str(seconds), str(number)]
    subprocess.run(command, input=lines, text=True, cwd=ROOT, check=True)
    output.replace(output.with_suffix(".samples"))


def sources(
    work: Path, network: Network, last_round: int, recorded: Samples
) -> list[tuple[Samples, float]]:
    rounds = range(max(last_round - ROUNDS_REMEMBERED, 0) + 1, last_round + 1)
    own = np.concatenate([samples.read_practice(work / f"{number}.samples") for number in rounds])
    own = own[own["has_bans"] == network.mover_has_bans]
    # A batch is as slow as its largest board.
    small = own["size"] <= 15
    parts = [(own[small], float(small.mean())), (own[~small], float((~small).mean()))]
    return [*parts, (recorded, GAME_SHARE)]


def learn(arguments: argparse.Namespace, model: Evaluator, number: int, recorded: Samples) -> None:
    recorded = recorded[recorded["has_bans"] == model.network.mover_has_bans]
    if number > 0:
        # The costs guessed from games only get the first round going.
        recorded["costs"] = np.nan
        count = arguments.samples * (LAST_ROUND_FACTOR if number == arguments.rounds else 1)
        rate = ROUND_RATE if arguments.afresh else ADAPTING_RATE
        fit(model, sources(arguments.work, model.network, number, recorded), count, rate, number)
    elif arguments.afresh:
        fit(model, [(recorded, 1.0)], arguments.game_samples, GAME_RATE, seed=0)
    else:
        export.read(model, model.network.path())


def main() -> None:
    arguments = parse_arguments()
    try:
        games = samples.read_games(arguments.games, arguments.hold_out, arguments.rule == "renju")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    recorded = np.concatenate([samples.game_samples(game) for game in games])
    arguments.work /= arguments.rule
    arguments.work.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(0)
    models = [Evaluator(network) for network in BY_RULE[arguments.rule]]
    for number in range(arguments.rounds + 1):
        print(f"round {number} of {arguments.rounds}", file=sys.stderr)
        if number > 0 and not (arguments.work / f"{number}.samples").exists():
            practise(arguments, games, number)
        for model in models:
            checkpoint = arguments.work / f"{number}-{model.network.name}.pt"
            if checkpoint.exists():
                model.load_state_dict(torch.load(checkpoint))
            else:
                learn(arguments, model, number, recorded)
                torch.save(model.state_dict(), checkpoint.with_suffix(".part"))
                checkpoint.with_suffix(".part").replace(checkpoint)
            export.write(model)


if __name__ == "__main__":
    main()
