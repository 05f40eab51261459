"""Turns samples into the graph of cells and five-cell windows that the evaluator reads."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from samples import EMPTY, FRAME, MOVER, OTHER, WALL, Samples
from scipy.sparse import csr_array

REACH = 4
# A stone this far away can spoil an exact five.
RIM = REACH + 1
SIDES = 31
PATTERNS = SIDES * SIDES
WINDOW_KINDS = 6


@cache
def side_codes(colour: int, exact: bool) -> NDArray[np.int32]:
    """For five cells outwards, two bits each: the stones of `colour` within a window's reach."""
    codes = np.zeros(4**RIM, dtype=np.int32)
    for key in range(len(codes)):
        cells = [key >> 2 * at & 3 for at in range(RIM)]
        reach = 0
        while reach < REACH and cells[reach] in (EMPTY, colour):
            reach += 1
        while exact and cells != [colour] * RIM and reach > 0 and cells[reach] == colour:
            reach -= 1
        codes[key] = (1 << reach) - 1 + sum((cells[at] == colour) << at for at in range(reach))
    return codes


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


def build(samples: Samples, exact: tuple[bool, bool]) -> Graphs:
    count, size = len(samples), int(samples["size"].max())
    side = size + 2 * RIM
    padded = np.full((count, side, side), WALL, dtype=np.uint8)
    padded[:, RIM:-RIM, RIM:-RIM] = samples["cells"][:, :size, :size]
    board = padded.ravel()
    worth = CELL_WORTH[board]
    steps = (1, side, side + 1, side - 1)

    window_cells, window_kinds = [], []
    for step in steps:
        length = len(board) - REACH * step
        total = np.add.reduce([worth[k * step : k * step + length] for k in range(5)], 0, np.uint8)
        first = np.flatnonzero((total > 0) & (total <= 18))
        first = first[KIND_OF_WORTH[total[first]] >= 0]
        for colour, is_exact in zip((MOVER, OTHER), exact, strict=True):
            if is_exact:
                is_own = KIND_OF_WORTH[total[first]] // 3 == colour - MOVER
                is_spoilt = (board[first - step] == colour) | (board[first + RIM * step] == colour)
                first = first[~(is_own & is_spoilt)]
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
    wide = board.astype(np.uint16)
    for step in steps:
        low, high = (
            np.bitwise_or.reduce([wide[cells + way * (k + 1)] << 2 * k for k in range(RIM)])
            for way in (-step, step)
        )
        for colour, is_exact in enumerate(exact):
            codes = side_codes(MOVER + colour, is_exact)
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
        place=(y - RIM) * FRAME + x - RIM,
    )
