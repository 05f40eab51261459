"""Turns samples into the graph of cells and five-cell windows that the evaluator reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from samples import EMPTY, FRAME, MOVER, OTHER, WALL, Samples
from scipy.sparse import csr_array

REACH = 4
SIDES = 31
PATTERNS = SIDES * SIDES
WINDOW_KINDS = 6


def side_codes(colour: int) -> NDArray[np.int32]:
    """For four cells outwards, two bits each: the stones of `colour` before the first blocker."""
    codes = np.zeros(256, dtype=np.int32)
    for key in range(256):
        reach = stones = 0
        while reach < REACH and (cell := key >> 2 * reach & 3) in (EMPTY, colour):
            stones |= (cell == colour) << reach
            reach += 1
        codes[key] = (1 << reach) - 1 + stones
    return codes


SIDE_CODES = [side_codes(MOVER), side_codes(OTHER)]
# A window's cells add up to a number that tells how many there are of each sort.
CELL_WORTH = np.array([0, 1, 6, 36], dtype=np.uint8)
KIND_OF_WORTH = np.full(256, -1, dtype=np.int8)
KIND_OF_WORTH[[1, 2, 3, 6, 12, 18]] = range(WINDOW_KINDS)


class Incidence:
    """A matrix of zeros and ones, and its transpose."""

    def __init__(
        self, columns: NDArray[np.integer], starts: NDArray[np.integer], width: int
    ) -> None:
        values = np.ones(len(columns), dtype=np.float32)
        parts = (values, columns.astype(np.int32), starts.astype(np.int32))
        self.gather = csr_array(parts, shape=(len(starts) - 1, width))
        self.scatter = self.gather.T


@dataclass
class Graphs:
    """A batch of positions. Only empty cells in a window with stones of one colour take part."""

    patterns: Incidence  # cells x patterns of both colours
    members: Incidence  # windows x cells
    kinds: Incidence  # windows x kinds
    owners: Incidence  # positions x cells
    position: NDArray[np.int64]  # of each cell
    place: NDArray[np.int64]  # of each cell, in the frame


def build(samples: Samples) -> Graphs:
    count, size = len(samples), int(samples["size"].max())
    side = size + 2 * REACH
    padded = np.full((count, side, side), WALL, dtype=np.uint8)
    padded[:, REACH:-REACH, REACH:-REACH] = samples["cells"][:, :size, :size]
    board = padded.ravel()
    worth = CELL_WORTH[board]
    steps = (1, side, side + 1, side - 1)

    window_cells, window_kinds = [], []
    for step in steps:
        length = len(board) - REACH * step
        total = np.add.reduce([worth[k * step : k * step + length] for k in range(5)], 0, np.uint8)
        first = np.flatnonzero((total > 0) & (total <= 18))
        first = first[KIND_OF_WORTH[total[first]] >= 0]
        window_cells.append(first[:, None] + step * np.arange(5))
        window_kinds.append(KIND_OF_WORTH[total[first]])
    windows, kinds = np.concatenate(window_cells), np.concatenate(window_kinds)
    is_member = board[windows] == EMPTY
    members = windows[is_member]

    active = np.zeros(len(board), dtype=bool)
    active[members] = True
    cells = np.flatnonzero(active)
    number = np.zeros(len(board), dtype=np.int32)
    number[cells] = np.arange(len(cells))

    patterns = []
    for step in steps:
        low, high = (
            np.bitwise_or.reduce([board[cells + way * (k + 1)] << 2 * k for k in range(REACH)])
            for way in (-step, step)
        )
        for colour, codes in enumerate(SIDE_CODES):
            patterns.append(colour * PATTERNS + codes[low] * SIDES + codes[high])

    position, within = np.divmod(cells, side * side)
    y, x = np.divmod(within, side)
    member_starts = np.concatenate([[0], np.cumsum(4 - kinds % 3, dtype=np.int64)])
    return Graphs(
        patterns=Incidence(
            np.stack(patterns, 1).ravel(), np.arange(len(cells) + 1) * 8, 2 * PATTERNS
        ),
        members=Incidence(number[members], member_starts, len(cells)),
        kinds=Incidence(kinds, np.arange(len(kinds) + 1), WINDOW_KINDS),
        owners=Incidence(
            np.arange(len(cells)), np.searchsorted(position, np.arange(count + 1)), len(cells)
        ),
        position=position,
        place=(y - REACH) * FRAME + x - REACH,
    )
