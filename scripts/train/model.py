"""The evaluator in floating point. docs/evaluator.md describes it."""

from typing import Any

import torch
from graphs import PATTERNS, SIDES, WINDOW_KINDS, Graphs, Incidence
from networks import Network
from scipy.sparse import sparray
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 32
ROUNDS = 3
# Activations stop here and window gains at GAIN_LIMIT, so that both fit in 16 bits.
CEILING = 6.0
GAIN_LIMIT = 3.99
POOL_DIVISOR = 64.0
# Sums over a cell's windows are larger than its own state; this evens out their learning.
MESSAGE_SCALE = 0.25
COST_SCALE = 4.0


class SparseProduct(torch.autograd.Function):
    """SciPy multiplies by a transposed matrix without sorting it first, which torch does not."""

    @staticmethod
    def forward(context: Any, matrix: sparray, transposed: sparray, dense: Tensor) -> Tensor:
        context.transposed = transposed
        return torch.from_numpy(matrix @ dense.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, torch.from_numpy(context.transposed @ gradients[0].contiguous().numpy())


def gather(incidence: Incidence, dense: Tensor) -> Tensor:
    product: Tensor = SparseProduct.apply(incidence.gather, incidence.scatter, dense)
    return product


def scatter(incidence: Incidence, dense: Tensor) -> Tensor:
    product: Tensor = SparseProduct.apply(incidence.scatter, incidence.gather, dense)
    return product


def clip(values: Tensor) -> Tensor:
    return functional.hardtanh(values, 0.0, CEILING)


class Round(nn.Module):
    """Cells tell their windows, and windows tell their cells."""

    def __init__(self) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.randn(WINDOW_KINDS, WIDTH) * 0.4)
        self.offset = nn.Parameter(torch.randn(WINDOW_KINDS, WIDTH) * 0.2)
        self.own = nn.Linear(WIDTH, WIDTH, bias=False)
        self.heard = nn.Linear(WIDTH, WIDTH, bias=False)
        self.context = nn.Linear(WIDTH, WIDTH)

    def own_weights(self) -> Tensor:
        return self.own.weight + torch.eye(WIDTH)

    def heard_weights(self) -> Tensor:
        return self.heard.weight * MESSAGE_SCALE

    def gains(self) -> Tensor:
        return self.gain.clamp(-GAIN_LIMIT, GAIN_LIMIT)

    def forward(self, graphs: Graphs, cells: Tensor, pooled: Tensor) -> Tensor:
        gain, offset = gather(graphs.kinds, self.gains()), gather(graphs.kinds, self.offset)
        windows = clip(torch.addcmul(offset, gather(graphs.members, cells), gain))
        total = cells @ self.own_weights().T
        total = total.addmm_(scatter(graphs.members, windows), self.heard_weights().T)
        return clip(total.add_(scatter(graphs.owners, self.context(pooled))))


class Evaluator(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.embedding = nn.Parameter(torch.randn(2, SIDES, SIDES, WIDTH) * 0.05 + 0.02)
        self.rounds = nn.ModuleList(Round() for _ in range(ROUNDS))
        self.policy = nn.Linear(WIDTH, 2, bias=False)
        self.hidden = nn.Linear((ROUNDS + 1) * WIDTH, WIDTH)
        self.cost = nn.Linear(WIDTH, 2)

    def patterns(self) -> Tensor:
        """A pattern and its mirror image share a row."""
        mirrored = self.embedding + self.embedding.transpose(1, 2)
        return mirrored.reshape(2 * PATTERNS, WIDTH)

    def forward(self, graphs: Graphs) -> tuple[Tensor, Tensor]:
        """A logit for each cell and a log cost for each position, both by the mover's role."""
        cells = clip(gather(graphs.patterns, self.patterns()))
        pooled = [gather(graphs.owners, cells) / POOL_DIVISOR]
        for step in self.rounds:
            cells = step(graphs, cells, pooled[-1])
            pooled.append(gather(graphs.owners, cells) / POOL_DIVISOR)
        hidden = functional.leaky_relu(self.hidden(torch.cat(pooled, 1)), 1 / 16)
        return self.policy(cells), self.cost(hidden) * COST_SCALE
