"""Graphs, permutations, set partitions and a user's listed points, written out."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations, product

from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Listing, Spec, Variable

Blocks = tuple[tuple[int, ...], ...]


def is_listed(variable: Variable) -> bool:
    """Whether its value is held as a number: that of a set partition, or of a point of a listing."""
    return variable.code in ("blocks", "point")


@cache
def pairs(order: int) -> list[tuple[int, int]]:
    """So that those of a subgraph on the first vertices come first."""
    return [(u, v) for v in range(1, order + 1) for u in range(1, v)]


@cache
def set_partitions(items: int) -> list[Blocks]:
    """Those in which the last item joins a block come first. Blocks are in the order of their least items."""
    if not items:
        return [()]
    fewer = set_partitions(items - 1)
    joined = [(*old[:k], (*block, items), *old[k + 1 :]) for old in fewer for k, block in enumerate(old)]
    return joined + [(*old, (items,)) for old in fewer]


@cache
def labels(listing: Listing | None, index: int) -> Sequence[str]:
    """Of the values of the listed variable. With no listing, these are set partitions."""
    if listing:
        return listing.points[index - 1]
    return ["|".join("".join(map(str, block)) for block in blocks) for blocks in set_partitions(index)]


@cache
def images(listing: Listing | None, fine: int, coarse: int) -> Sequence[int]:
    """For each value of the listed variable, the number of its projection."""
    if listing:
        return next(found for j, k, found in listing.maps if (j + 1, k + 1) == (fine, coarse))
    numbers = {blocks: number for number, blocks in enumerate(set_partitions(coarse))}
    cut = ([tuple(item for item in block if item <= coarse) for block in blocks] for blocks in set_partitions(fine))
    return [numbers[tuple(filter(None, blocks))] for blocks in cut]


def below(spec: Spec, index: int) -> list[int]:
    """The indices to which one step leads. With no index system, the only projection is the identity."""
    if not system_of(spec).indexed:
        return [index]
    if spec.listing:
        return [coarse + 1 for fine, coarse, _ in spec.listing.maps if fine + 1 == index]
    return [index - 1] if index > system_of(spec).least else []


def line_of(system: str, code: Sequence[int]) -> tuple[int, ...]:
    """A ranking is built by inserting each item above `code` others; a permutation, after an item in its cycle."""
    line: list[int] = []
    for item, entry in enumerate(code, 1):
        if system == "Rankings":
            line.insert(len(line) - entry, item)
        else:
            line.append(item)
            line[entry - 1], line[-1] = line[-1], line[entry - 1]
    return tuple(line)


@cache
def codes(system: str, items: int) -> dict[str, tuple[int, ...]]:
    """The code of each permutation, by its one-line notation, in lexicographic order."""
    first = int(system != "Rankings")
    every_code = product(*(range(first, first + item) for item in range(1, items + 1)))
    by_line = {line_of(system, code): code for code in every_code}
    return {"".join(map(str, line)): by_line[line] for line in permutations(range(1, items + 1))}


def inversions(line: Sequence[int]) -> int:
    return sum(a > b for a, b in combinations(line, 2))


def cycles(line: Sequence[int]) -> int:
    unvisited, count = set(line), 0
    while unvisited:
        item, count = unvisited.pop(), count + 1
        while (item := line[item - 1]) in unvisited:
            unvisited.remove(item)
    return count
