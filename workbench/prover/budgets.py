"""The processor time of each stage of a search. A search that keeps running out of it gets less."""

from dataclasses import dataclass


@dataclass
class Budget:
    """The time that one model has used. Stages are cut short only after the model has shown itself to be hard."""

    seconds: float
    spent: float = 0.0
    wasted: float = 0.0  # on claims that stayed undecided
    overruns: int = 0  # the stages that have run out of time, in the search for the current claim

    @property
    def stage(self) -> float:
        if self.overruns > 2 or self.wasted > 2 * self.seconds or self.spent > 8 * self.seconds:
            return self.seconds / 6
        return self.seconds / 3 if self.overruns > 1 or self.wasted > self.seconds else self.seconds

    @property
    def witness(self) -> float:
        """One witness must leave time for others, which may be smaller or simpler."""
        return self.seconds / 3
