"""What the second checker says of a verdict."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Objection:
    """Evidence against a verdict, at the index `size`."""

    size: int
    where: str  # that index in words; empty if the model has no index system
    point: tuple[tuple[str, str], ...]  # each variable or coordinate, with its value
    fault: str
    values: tuple[str, ...] = ()  # the numbers that show it, in the order in which `fault` names them

    def __str__(self) -> str:
        point = ", ".join(f"{name} = {value}" for name, value in self.point)
        clauses = [self.where and f"at {self.where}", point and f"where {point}", self.fault]
        sentence = ", ".join(filter(None, clauses))
        values = f": {' against '.join(self.values)}" if self.values else ""
        return f"{sentence[0].upper()}{sentence[1:]}{values}."


@dataclass(frozen=True)
class Opinion:
    """Exactly one of the fields is set."""

    sizes: tuple[int, ...] = ()  # the indices at which the finding was confirmed
    reason: str = ""  # why it could not be
    objection: Objection | None = None
