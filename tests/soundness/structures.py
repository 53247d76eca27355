"""Graphs, permutations, set partitions and listed points, written out for the oracle."""

from functools import cache
from itertools import combinations, product

from sympy.combinatorics import Permutation
from sympy.utilities.iterables import multiset_partitions

LISTED = ("blocks", "point")  # a variable with such a code is held as the number of its value


@cache
def pairs(order):
    """So that those of a subgraph on the first vertices come first."""
    return [(u, v) for v in range(1, order + 1) for u in range(1, v)]


@cache
def set_partitions(items):
    return [sorted(map(tuple, blocks)) for blocks in multiset_partitions(list(range(1, items + 1)))]


def labels(spec, index):
    """Of the values of the listed variable."""
    if spec.listing:
        return list(spec.listing.points[index - 1])
    return ["|".join("".join(map(str, block)) for block in blocks) for blocks in set_partitions(index)]


def images(spec, fine, coarse):
    """For each value of the listed variable, the number of its projection."""
    if spec.listing:
        return next(found for j, k, found in spec.listing.maps if (j + 1, k + 1) == (fine, coarse))
    cut = ([tuple(k for k in block if k <= coarse) for block in blocks] for blocks in set_partitions(fine))
    return [set_partitions(coarse).index([block for block in blocks if block]) for blocks in cut]


def below(spec, index):
    """The indices to which one step leads."""
    if spec.listing:
        return [k + 1 for j, k, _ in spec.listing.maps if j + 1 == index]
    return [index - 1] * (index > 1 + (spec.system == "Graphs"))


def composes(spec):
    """(2.1) on a listing."""
    return all(
        [images(spec, middle, low)[k] for k in images(spec, top, middle)] == list(images(spec, top, low))
        for top in range(1, len(spec.listing.indices) + 1)
        for middle in below(spec, top)
        for low in below(spec, middle)
    )


def line_of(system, code):
    """A ranking is built by inserting each item above `code` others; a permutation, after an item in its cycle."""
    line = []
    for item, entry in enumerate(code, 1):
        if system == "Rankings":
            line.insert(len(line) - entry, item)
        else:
            line.append(item)
            line[entry - 1], line[-1] = line[-1], line[entry - 1]
    return line


def code_of(system, label):
    first = int(system != "Rankings")
    codes = product(*(range(first, first + item) for item in range(1, len(label) + 1)))
    return next(code for code in codes if "".join(map(str, line_of(system, code))) == label)


@cache
def count(what, system, *code):
    """Of "inversions" or "cycles"; 0 outside the domain of the code."""
    if not all(0 <= entry - (system != "Rankings") < item for item, entry in enumerate(code, 1)):
        return 0
    line = line_of(system, [*map(int, code)])
    if what == "inversions":
        return sum(a > b for a, b in combinations(line, 2))
    return Permutation([item - 1 for item in line]).cycles
