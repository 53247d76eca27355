"""How hard a check tries. Work is counted in operations, never in seconds, so that an opinion is reproducible."""

from dataclasses import dataclass


class Unsure(Exception):
    """The numbers cannot tell. The message says why."""


@dataclass
class Effort:
    work: int  # the operations that are left
    bits: int = 192
    tolerance: float = 1e-7  # the relative error at which an integral is refined no further
    careful: bool = False  # whether to look for peaks and tails that an ordinary grid would miss
    nesting: int = 2  # the most integrals that may stand one within another

    def spend(self, operations: int) -> None:
        self.work -= operations
        if self.work < 0:
            raise Unsure("it takes too much work")
