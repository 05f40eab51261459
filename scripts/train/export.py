"""Writes and reads the weights in the layout of shared/search/src/evaluator/weights.rs."""

import io
from pathlib import Path

import graphs
import numpy as np
import torch
from model import COST_SCALE, MESSAGE_SCALE, WIDTH, Evaluator, Round
from samples import Game, game_samples, parse_moves
from torch import Tensor

ACTIVATION_ONE = 256
GAIN_ONE = 8192
WEIGHT_ONE = 2048
# The file ends with this position's costs in floating point, for a test of the integer code.
PROBE = "h8h9i9g7j8i8j7k6c3e14d3f14h3j14"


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
    costs: Tensor = model(graphs.build(sample, model.network.exact))[1][0]
    return costs


def write(model: Evaluator) -> None:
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
    model.network.path().write_bytes(b"".join(parts))


@torch.no_grad()
def read(model: Evaluator, path: Path) -> None:
    """Sets the model to written weights, which differ from their source only by rounding."""
    file = io.BytesIO(path.read_bytes())

    def take(like: Tensor, one: int | None = None) -> Tensor:
        kind = np.dtype("<f4" if one is None else "<i2")
        values = np.frombuffer(file.read(like.numel() * kind.itemsize), kind).astype(np.float32)
        return torch.from_numpy(values).view(like.shape) / (one or 1)

    model.embedding.copy_(take(model.embedding, ACTIVATION_ONE) / 2)
    for step in (step for step in model.rounds if isinstance(step, Round)):
        step.gain.copy_(take(step.gain, GAIN_ONE))
        step.offset.copy_(take(step.offset, ACTIVATION_ONE))
        paired = take(torch.empty(WIDTH, WIDTH, 2), WEIGHT_ONE)
        own, heard = paired.transpose(1, 2).reshape(2 * WIDTH, WIDTH).T.split(WIDTH, 1)
        step.own.weight.copy_(own - torch.eye(WIDTH))
        step.heard.weight.copy_(heard / MESSAGE_SCALE)
        step.context.weight.copy_(take(step.context.weight.T).T)
        step.context.bias.copy_(take(step.context.bias))
    model.policy.weight.copy_(take(model.policy.weight, WEIGHT_ONE))
    model.hidden.weight.copy_(take(model.hidden.weight.T).T)
    model.hidden.bias.copy_(take(model.hidden.bias))
    model.cost.weight.copy_(take(model.cost.weight) / COST_SCALE)
    model.cost.bias.copy_(take(model.cost.bias) / COST_SCALE)
