"""A model written out at one index: each coordinate is a scalar, and a combinatorial variable takes each value."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, permutations
from typing import Any

from workbench.kernel.failures import Unable, check_clock
from workbench.syntax import terms as t
from workbench.syntax.extensions import uses
from workbench.syntax.kinds import permutes, system_of
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

LARGEST = 6  # vertices or items
Place = tuple[int, ...]  # a position, a vertex, or a pair of vertices


@dataclass(frozen=True)
class Point:
    """A value of the variable that is enumerated: its coordinates, and what else formulas may ask of it."""

    label: str
    values: tuple[int, ...] = ()
    facts: Mapping[str, int] = field(default_factory=dict)
    line: tuple[int, ...] = ()  # of a ranking: its items, from the top


def written_out(term: Term, places: list[Place], leaf: Callable[[Term, Any], Term | None], at: Any = None) -> Term:
    """With sums and products expanded over the `places`. `leaf` gives the value of a term at a place, or None."""
    check_clock()
    if (known := leaf(term, at)) is not None:
        return known
    match term:
        case ("size",):
            return t.num(len(places))
        case ("i",):
            return t.num(at[0])
        case ("if", ("gt", t.INDEX, ("num", last, 1)), later, earlier):  # it guards a subscript
            return written_out(later if at[0] > last else earlier, places, leaf, at)
        case ("sum" | "prod" as fold, body, start, stop):
            first, final = (_whole(written_out(limit, places, leaf, at)) for limit in (start, stop))
            parts = [written_out(body, places, leaf, place) for place in places[first - 1 : max(final, 0)]]
            return t.add(*parts) if fold == "sum" else t.mul(*parts)
    if t.tag(term) in ("column", "diag", "entry", "matrix", "eye", "multigamma"):
        raise Unable("matrix algebra is not written out")
    return t.rebuild(term, lambda child: written_out(child, places, leaf, at))


def _whole(term: Term) -> int:
    """The value of a sum of whole numbers."""
    value = t.number(t.add(term))
    if value is None:
        raise Unable("a position is not a number")
    return int(value)


class Level:
    """`index` is a number of vertices or items, or the number of an index of a listing, from 1."""

    def __init__(self, spec: Spec, index: int) -> None:
        if not isinstance(index, int) or index not in indices(spec):
            raise Unable("no such index is written out")
        if any(v.shape == "matrix" or v.domain.total or v.initial for v in spec.variables):
            raise Unable("matrices, totals and initial values are not written out")
        self.source, self.index = spec, index
        listed = [v.name for v in spec.variables if permutes(v) or v.code in ("blocks", "point")]
        drawn = (spec.laws.get("family") or spec.laws["likelihood"]).drawn
        ends = [end for v in spec.variables for end in v.domain.terms]
        if len(listed) > 1 or set(listed) - set(drawn) or any(t.names(end) & set(listed) for end in ends):
            raise Unable("only one drawn variable is enumerated, and no domain may use it")
        self.listed = listed[0] if listed else ""
        self.name = spec.listing.indices[index - 1] if spec.listing else str(index)
        self.points = dict(self._points()) if listed else {(): Point("")}

    def _points(self) -> Iterator[tuple[Any, Point]]:
        spec, items = self.source, range(1, self.index + 1)
        if spec.listing:
            yield from ((k, Point(label, (k,))) for k, label in enumerate(spec.listing.points[self.index - 1]))
        elif spec.system == "SetPartitions":
            for blocks in _set_partitions(self.index):
                yield blocks, Point("|".join("".join(map(str, b)) for b in blocks), tuple(map(len, blocks)))
        else:
            for line in permutations(items):
                facts = {"inversions": sum(a > b for a, b in combinations(line, 2))}
                facts["cycles"] = sum(k == j for j, k in enumerate(_cycle_code(line), 1))
                code = _cycle_code(line) if spec.system == "Permutations" else _inversion_code(line)
                yield line, Point("".join(map(str, line)), code, facts, line)

    def image(self, key: Any, coarse: "Level") -> Any:
        """The projection of a point: one step down, or to any lower index of a listing."""
        spec = self.source
        if (self.index, coarse.index) not in steps(spec):
            raise Unable("no step joins these two indices")
        if spec.listing:
            return next(m[2] for m in spec.listing.maps if m[:2] == (self.index - 1, coarse.index - 1))[key]
        if not self.listed:
            return key
        if spec.system == "SetPartitions":
            return tuple(filter(None, (tuple(item for item in block if item != self.index) for block in key)))
        return _without_last(key) if spec.system == "Permutations" else tuple(k for k in key if k != self.index)

    def places(self, variable: Variable | None = None) -> list[Place]:
        """Of a vector; or those that i runs over."""
        items = range(variable.start if variable else 1, self.index + 1)
        pairs = self.source.system == "Graphs" and not (variable and variable.code == "vertices")
        return sorted(combinations(items, 2), key=lambda pair: pair[::-1]) if pairs else [(k,) for k in items]

    def term(self, term: Term, point: Point, at: Place | None = None) -> Term:
        blocks = self.source.system == "SetPartitions"
        places: list[Place] = [(k + 1,) for k in range(len(point.values))] if blocks else self.places()

        def leaf(part: Term, place: Any) -> Term | None:
            match part:
                case ("order",):
                    return t.num(self.index)
                case ("inversions" | "cycles" as fact, _):
                    return t.num(point.facts[fact])
                case ("ranked", _, position):
                    return t.num(point.line[_whole(written_out(position, places, leaf, place)) - 1])
                case ("table", *columns):
                    _, *rows = columns
                    return self.term(t.children(rows[self.index - 1])[point.values[0]], point)
                case ("datasum" | "datamax" | "datamin" as over, body) if self.listed:
                    points = enumerate(self.points.values())
                    return t.node(over, t.add(*(t.mul(self._is(k), self.term(body, own, place)) for k, own in points)))
                case ("sets", fold, count, body):
                    parts = [self.term(body, point, each) for each in combinations(range(1, self.index + 1), count)]
                    return t.add(*parts) if fold == "sum" else t.mul(*parts)
                case ("at", name, subscript):
                    place = located(subscript, place)
                    return t.num(point.values[place[0] - 1]) if name == self.listed else t.var(_named(name, place))
            return None

        def located(subscript: Term, place: Place) -> Place:
            match subscript:
                case ("i",):
                    return place
                case ("end", vertex, _) | ("vertex", vertex):
                    return (place[vertex],)
                case ("pair", first, second):
                    return place[first], place[second]
            return (_whole(written_out(subscript, places, leaf, place)),)

        return written_out(term, places, leaf, at)

    def _is(self, number: int) -> Term:
        """1 at the point with this number, else 0."""
        return t.eq(t.var(self.listed), t.num(number))

    def copies_of(self, names: Iterable[str]) -> set[str]:
        """The scalars that these variables have become."""
        return {copy for name in names for copy, _ in self._copies(name)}

    def _copies(self, name: str) -> list[tuple[str, Place | None]]:
        variable = self.source[name]
        if name == self.listed or variable.shape == "scalar":
            return [(name, None)]
        return [(_named(name, place), place) for place in self.places(variable)]

    def _variable(self, old: Variable, name: str, place: Place | None) -> Variable:
        if name == self.listed:
            return Variable(name, "scalar", Domain("integer", t.ZERO, t.num(len(self.points) - 1)))
        low, high = (end and self.term(end, Point(""), place) for end in (old.domain.low, old.domain.high))
        return Variable(name, "scalar", replace(old.domain, low=low, high=high))

    def densities(self, role: str) -> dict[Any, Term]:
        """At each point; a law that does not draw the enumerated variable has one."""
        law = self.source.laws[role]
        points = self.points if self.listed in law.drawn else {(): Point("")}
        return {key: self.term(law.density, point) for key, point in points.items()}

    def _law(self, role: str) -> Law:
        law, parts = self.source.laws[role], list(self.densities(role).values())
        if self.listed in law.drawn:
            parts = [t.node("pow", part, self._is(k)) for k, part in enumerate(parts)]
        return Law(tuple(copy for name in law.drawn for copy, _ in self._copies(name)), t.mul(*parts), law.normalize)

    @cached_property
    def spec(self) -> Spec:
        """With no index system. The enumerated variable is the number of its point."""
        source = self.source
        variables = tuple(self._variable(v, *copy) for v in source.variables for copy in self._copies(v.name))
        spec = Spec("None", variables, {role: self._law(role) for role in source.laws})
        if source.update is not None:
            rules = [(copy, rule, at) for name, rule in source.update.items() for copy, at in self._copies(name)]
            spec = replace(spec, update={copy: self.term(rule, Point(""), at) for copy, rule, at in rules})
        validate(spec)
        return spec


def is_enumerated(spec: Spec) -> bool:
    """Whether a model's witnesses and bounded proofs come from writing it out at each index."""
    return system_of(spec).enumerated or uses(spec, "inversions", "cycles", "ranked")


def indices(spec: Spec) -> range:
    if spec.listing:
        return range(1, len(spec.listing.indices) + 1)
    return range(system_of(spec).least, LARGEST + 1)


def steps(spec: Spec) -> list[tuple[int, int]]:
    """Pairs of a finer and a coarser index that generate the order. A listing gives all its pairs."""
    if spec.listing:
        return [(fine + 1, coarse + 1) for fine, coarse, _ in spec.listing.maps]
    return [(index, index - 1) for index in indices(spec)[1:]]


def _named(name: str, place: Place) -> str:
    return f"{name}[{','.join(map(str, place))}]"


def _set_partitions(size: int) -> list[tuple[Place, ...]]:
    """With the blocks in the order of their least items."""
    found: list[tuple[Place, ...]] = [()]
    for item in range(1, size + 1):
        joined = [(*old[:k], (*old[k], item), *old[k + 1 :]) for old in found for k in range(len(old))]
        found = joined + [(*old, (item,)) for old in found]
    return found


def _without_last(line: Place) -> Place:
    """The last item deleted from its cycle (7.8)."""
    return tuple(line[-1] if image == len(line) else image for image in line[:-1])


def _cycle_code(line: Place) -> Place:
    """The code (7.7)."""
    return (*_cycle_code(_without_last(line)), line.index(len(line)) + 1) if line else ()


def _inversion_code(line: Place) -> Place:
    """`line` lists the items from the best to the worst."""
    return tuple(sum(other < item for other in line[line.index(item) :]) for item in sorted(line))
