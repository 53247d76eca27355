"""Terms with named indices. They have the arithmetic and the functions of other terms, and these further nodes:

    ("item", name, *subscripts)     one entry of a variable; a scalar has no subscripts
    ("index", plate, number)        an element of a plate, bound by a sum, a product, a claim or a domain
    ("extent", plate)               the size of a plate
    ("block_size", block)           the number of items in one block of a partition
    ("sum_over" | "prod_over", index, body, start, stop, *skipped)
    ("digamma", argument)

A sum runs over the elements from `start` to `stop`, but for the `skipped`; these limits see the outer indices. On a
plate with no order, it starts at 1 and stops at the extent. Elements count from 1.

An entry may itself be a vector or a matrix, on the coordinates i of the model's index system. A matrix is its item.
A vector's item has a last subscript for the coordinate, so the whole vector is ("column", ("item", name, n, ("i",))).
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple, cast

from workbench.syntax import terms as t
from workbench.syntax.terms import Term

FoldKind = Literal["sum_over", "prod_over"]
FOLDS = ("sum_over", "prod_over")
_cached = lru_cache(maxsize=1 << 15)


class Fold(NamedTuple):
    """A sum or a product over a plate, with names for its parts."""

    kind: FoldKind
    index: Term  # type: ignore[assignment]
    body: Term
    start: Term
    stop: Term
    skipped: tuple[Term, ...] = ()

    @property
    def plate(self) -> str:
        return plate_of(self.index)

    @property
    def term(self) -> Term:
        return t.node(self.kind, self.index, self.body, self.start, self.stop, *self.skipped)

    @property
    def limits(self) -> tuple[Term, ...]:
        return self.start, self.stop, *self.skipped

    @property
    def admits(self) -> Term:
        """The condition that the index lies between the limits, and is not skipped."""
        conditions = [] if self.start == t.ONE else [t.ge(self.index, self.start)]
        conditions += [] if self.stop == extent(self.plate) else [t.ge(self.stop, self.index)]
        return t.mul(*conditions, *(t.sub(t.ONE, t.eq(self.index, each)) for each in self.skipped))

    @property
    def neutral(self) -> Term:
        return t.ZERO if self.kind == "sum_over" else t.ONE

    def apart_from(self, *terms: Term) -> "Fold":
        """The same, with an index that is free neither in its own limits nor in these terms."""
        others = (*self.limits, *terms)
        if not any(self.index in free_indices(other) for other in others):
            return self
        return renamed(self, fresh(self.plate, self.term, *terms))

    @property
    def is_whole(self) -> bool:
        return self.limits == (t.ONE, extent(self.plate))


class Item(NamedTuple):
    name: str
    subscripts: tuple[Term, ...]


def item(name: str, *subscripts: Term) -> Term:
    return cast("Term", ("item", name, *subscripts))


def index(plate: str, number: int = 0) -> Term:
    return ("index", plate, number)


def extent(plate: str) -> Term:
    return ("extent", plate)


def block_size(block: Term) -> Term:
    return ("block_size", block)


def total(bound: Term, body: Term, *skipped: Term) -> Term:
    """The sum over the whole plate of the index `bound`, but for the `skipped` elements."""
    return Fold("sum_over", bound, body, t.ONE, extent(plate_of(bound)), skipped).term


def product(bounds: Iterable[Term], body: Term) -> Term:
    """The product over the whole plates of these indices, the first outermost."""
    for bound in reversed(list(bounds)):
        body = Fold("prod_over", bound, body, t.ONE, extent(plate_of(bound))).term
    return body


def same(left: Iterable[Term], right: Iterable[Term]) -> Term:
    """The condition that two tuples of elements are equal."""
    return t.mul(*(t.eq(a, b) for a, b in zip(left, right, strict=True)))


def as_fold(term: Term) -> Fold | None:
    if t.tag(term) not in FOLDS:
        return None
    bound, body, start, stop, *skipped = t.children(term)
    return Fold(cast("FoldKind", t.tag(term)), bound, body, start, stop, tuple(skipped))


def as_item(term: Term) -> Item | None:
    return Item(cast("tuple[str, str]", term)[1], tuple(t.children(term))) if t.tag(term) == "item" else None


def plate_of(term: Term) -> str:
    """The plate of an index or of an extent."""
    match term:
        case ("index", plate, _) | ("extent", plate):
            return plate
    raise TypeError(f"{term} is no index")


@_cached
def items(term: Term) -> tuple[Item, ...]:
    """Every entry that a term mentions, the outermost first."""
    return tuple(dict.fromkeys(found for part in t.walk(term) if (found := as_item(part))))


@_cached
def names(term: Term) -> frozenset[str]:
    """The variables whose entries a term mentions. `JointSpec.reads` adds the partitions behind its plates."""
    return frozenset(found.name for found in items(term))


@_cached
def free_indices(term: Term) -> frozenset[Term]:
    if t.tag(term) == "index":
        return frozenset([term])
    if fold := as_fold(term):
        return (free_indices(fold.body) - {fold.index}).union(*map(free_indices, fold.limits))
    return frozenset["Term"]().union(*map(free_indices, t.children(term)))


def unused(plate: str, taken: Iterable[Term]) -> Term:
    """The first index of a plate that is not among those taken."""
    numbers = set(taken)
    return next(index(plate, number) for number in range(len(numbers) + 1) if index(plate, number) not in numbers)


def fresh(plate: str, *terms: Term) -> Term:
    """An index of a plate that occurs in none of the terms, free or bound."""
    return unused(plate, (part for term in terms for part in t.walk(term) if t.tag(part) == "index"))


def put(term: Term, table: Mapping[Term, Term]) -> Term:
    """Replace subterms where their indices are free. A bound index is renamed where it would capture another."""
    mentioned = frozenset["Term"]().union(*map(free_indices, (*table, *table.values())))

    def visit(part: Term) -> Term:
        if part in table:
            return table[part]
        fold = as_fold(part)
        if fold is None:
            return t.rebuild(part, visit)
        if fold.index in mentioned:
            fold = renamed(fold, fresh(fold.plate, part, *mentioned))
        return t.node(fold.kind, fold.index, *map(visit, (fold.body, *fold.limits)))

    return visit(term) if table else term


def renamed(fold: Fold, new: Term) -> Fold:
    """The same sum or product with another index, which must not be free in it."""
    return fold if new == fold.index else fold._replace(index=new, body=at(fold.body, fold.index, new))


@_cached
def at(term: Term, old: Term, new: Term) -> Term:
    """The term with the element `new` for its free index `old`."""
    if old not in free_indices(term):
        return term
    if term == old:
        return new
    fold = as_fold(term)
    if fold is None:
        return t.rebuild(term, lambda part: at(part, old, new))
    if fold.index != old and fold.index in free_indices(new):
        fold = renamed(fold, fresh(fold.plate, term, old, new))
    body = fold.body if fold.index == old else at(fold.body, old, new)
    return t.node(fold.kind, fold.index, body, *(at(limit, old, new) for limit in fold.limits))


def with_entries(term: Term, name: str, entry: Callable[[tuple[Term, ...]], Term], *mentioned: Term) -> Term:
    """Replace every entry of a variable with `entry` of its subscripts. The new terms use the `mentioned` ones."""
    taken = frozenset["Term"]().union(*map(free_indices, mentioned))

    def visit(part: Term) -> Term:
        if name not in names(part):
            return part
        if (fold := as_fold(part)) and fold.index in taken:
            part = renamed(fold, fresh(fold.plate, part, *taken)).term
        part = t.rebuild(part, visit)
        found = as_item(part)
        return entry(found.subscripts) if found and found.name == name else part

    return visit(term)


def numbered(term: Term, outer: Iterable[Term] = ()) -> Term:
    """With each bound index given the least number that no index around it has. This makes hashes canonical."""

    def visit(part: Term, scope: Mapping[Term, Term], taken: frozenset[Term]) -> Term:
        if t.tag(part) == "index":
            return scope.get(part, part)
        fold = as_fold(part)
        if fold is None:
            return t.rebuild(part, lambda child: visit(child, scope, taken))
        new = unused(fold.plate, taken)
        body = visit(fold.body, {**scope, fold.index: new}, taken | {new})
        return t.node(fold.kind, new, body, *(visit(limit, scope, taken) for limit in fold.limits))

    return visit(term, {}, free_indices(term).union(outer))


def indices_for(plates: Iterable[str]) -> tuple[Term, ...]:
    """One index for each plate in turn, with the least numbers that keep them distinct."""
    found: list[Term] = []
    for plate in plates:
        found.append(unused(plate, found))
    return tuple(found)
