"""An index and its points, in words."""

from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec


def index_in_words(spec: Spec, size: int) -> str:
    """An index by what it holds, as in "3 blocks"; one of a listing by its name."""
    if spec.listing:
        return f"the index “{spec.listing.indices[size - 1]}”"
    return counted(size, system_of(spec).counts or system_of(spec).coordinates)


def counted(number: int, things: str) -> str:
    """So many things, as in "1 pair of vertices"."""
    first, space, rest = things.partition(" ")
    return f"{number} {first.removesuffix('s') if number == 1 else first}{space}{rest}"


def point_in_words(spec: Spec, label: str) -> str:
    """A point of a written-out index as it is usually printed: the partition 12|3 is {1, 2}{3}."""
    if system_of(spec).groups_items:
        return "".join("{" + ", ".join(block) + "}" for block in label.split("|"))
    return label if spec.listing or not label.isdigit() else f"({', '.join(label)})"
