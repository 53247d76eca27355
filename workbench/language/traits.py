"""What differs from one index system to the next, as data. Theory, code generation and reports name no system."""

from dataclasses import dataclass

from workbench.language.spec import Spec, Variable


@dataclass(frozen=True)
class Traits:
    """Each {} stands for a size or an index. The defaults suit coordinates that are deleted one at a time."""

    coordinates: str = "coordinates"  # what `i` runs over
    index: str = "size {}"
    step: str = "Any projection is a chain of deletions of one coordinate, so delete the last of {}."
    limit: str = "the projective limit of the finite spaces"  # where a limit lives if no pullback is stated
    letters: str = "ijl"  # for the running index
    example: int = 8  # a size that suits a picture


SYSTEMS = {
    "Subsets": Traits(limit="the full product space, not on continuous or summable paths"),
    "Prefixes": Traits(limit="the full space of sequences, not on bounded or summable ones"),
    "Partitions": Traits(
        coordinates="blocks",
        step="Any coarsening is a chain of merges of two blocks, so let the last two of {} blocks merge.",
        limit="the finitely additive set functions (under each variable's merge), not on the measures",
    ),
    "Permutations": Traits(
        coordinates="items",
        step="Any projection is a chain of deletions of one item from its cycle, so delete the last of {}.",
        limit="the virtual permutations, not on the permutations that move finitely many items",
        letters="jil",
        example=5,
    ),
    "Rankings": Traits(
        coordinates="items",
        step="Any projection is a chain of deletions of one item from the ranking, so delete the last of {}.",
        limit="the linear orders of all the items, in which none need be first",
        example=5,
    ),
    "Trees": Traits(
        coordinates="nodes",
        step="Any projection is a chain of steps that undo one split, so undo the last of {}.",
        limit="the infinite binary tree",
        example=7,
    ),
    "Graphs": Traits(
        coordinates="pairs of vertices",
        index="{} vertices",
        step="Any projection is a chain of deletions of one pair of vertices, so delete the last of {}.",
        limit="the graphs on all the vertices",
        example=6,
    ),
    "SetPartitions": Traits(
        coordinates="blocks",
        step="Any projection is a chain of deletions of one item, from a partition with {} blocks.",
        limit="the partitions of all the items",
    ),
    "System": Traits(coordinates="", index="index {}"),
}
CODES = {  # what a coded variable stands for
    "path": "a path from the root: 1 where it turns left, 2 where it turns right, 0 elsewhere",
    "pairs": "one for each pair of vertices",
    "vertices": "one for each vertex",
    "blocks": "the sizes of the blocks of a partition",
    "ranking": "the inversion code of a ranking",
    "point": "the number of a point of the index",
}


def traits(spec: Spec) -> Traits:
    return SYSTEMS.get(spec.system, Traits())


def index_name(spec: Spec, number: int) -> str:
    """Such as "size 3" or "3 vertices". The indices of a listing are numbered from 1."""
    return traits(spec).index.format(spec.listing.indices[number - 1] if spec.listing else number)


def meaning(variable: Variable) -> str:
    """What the values stand for; "" where they stand for themselves."""
    return "the code (7.7) of a permutation" if variable.permutation else CODES.get(variable.code, "")


def permutes(variable: Variable) -> bool:
    """Whether it is a code of a permutation, so that its data are rows in one-line notation."""
    return variable.permutation or variable.code == "ranking"
