"""Writes the weights in the layout that shared/search/src/evaluator/weights.rs reads."""

from pathlib import Path

import graphs
import numpy as np
import torch
from model import COST_SCALE, WIDTH, Evaluator, Round
from samples import Game, game_samples, parse_moves
from torch import Tensor

ACTIVATION_ONE = 256
GAIN_ONE = 8192
WEIGHT_ONE = 2048
# The file ends with this position's costs in floating point, for a test of the integer code.
PROBE = "h8h9i9g7j8i8j7k6"


def integers(values: Tensor, one: int) -> bytes:
    return (values * one).round().clamp(-32767, 32767).numpy().astype("<i2").tobytes()


def floats(values: Tensor) -> bytes:
    return values.numpy().astype("<f4").tobytes()


def round_bytes(step: Round) -> bytes:
    inputs_first = torch.cat([step.own_weights(), step.heard_weights()], 1).T
    # The vector instruction multiplies two neighbouring inputs at once.
    paired = inputs_first.reshape(WIDTH, 2, WIDTH).transpose(1, 2)
    return (
        integers(step.gains(), GAIN_ONE)
        + integers(step.offset, ACTIVATION_ONE)
        + integers(paired, WEIGHT_ONE)
        + floats(step.context.weight.T)
        + floats(step.context.bias)
    )


def probe_costs(model: Evaluator) -> Tensor:
    moves = parse_moves(PROBE)
    sample = game_samples(Game([*moves, (0, 0), (14, 14)], 15, winner=0))[-1:]
    assert np.count_nonzero(sample["cells"][0, :15, :15]) == len(moves)
    costs: Tensor = model(graphs.build(sample))[1][0]
    return costs


def write(model: Evaluator, path: Path) -> None:
    with torch.no_grad():
        parts = [
            integers(model.patterns(), ACTIVATION_ONE),
            *(round_bytes(step) for step in model.rounds if isinstance(step, Round)),
            integers(model.policy.weight, WEIGHT_ONE),
            floats(model.hidden.weight.T),
            floats(model.hidden.bias),
            floats(model.cost.weight * COST_SCALE),
            floats(model.cost.bias * COST_SCALE),
            floats(probe_costs(model)),
            bytes(48),  # pads to a whole cache line
        ]
    path.write_bytes(b"".join(parts))
