"""The networks that the search has: one for each rule, and under Renju one for each mover."""

from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parents[2] / "shared/search/src/evaluator"


class Network(NamedTuple):
    name: str
    # Whether the mover, and the other side, need exactly five.
    exact: tuple[bool, bool]
    mover_has_bans: bool = False

    def path(self) -> Path:
        return FOLDER / f"{self.name}.weights"


BY_RULE = {
    "freestyle": [Network("freestyle", (False, False))],
    "standard": [Network("standard", (True, True))],
    "renju": [
        Network("renju-black", (True, False), mover_has_bans=True),
        Network("renju-white", (False, True)),
    ],
}
