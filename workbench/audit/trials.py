"""One test of a statement: an index, a point that is drawn or that a witness gives, and the comparisons made there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random

from flint import arb, fmpq

from workbench.audit import proposals
from workbench.audit.numbers.arithmetic import ZERO, Number, is_finite, shown
from workbench.audit.numbers.deferred import settled
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.opinions import Objection
from workbench.audit.spaces import combinatorics, coordinate_ranges
from workbench.audit.spaces.expansion import Assignment, Key, as_integer, name_of
from workbench.audit.unknown_values import equations, with_values
from workbench.audit.witness_points import Given
from workbench.syntax.arrays import dimensions
from workbench.syntax.kinds import index_name, system_of
from workbench.syntax.spec import Domain, Spec
from workbench.syntax.statements import Statement, Witness
from workbench.syntax.unknown_functions import unknown_function

_MARGIN = 8  # two sides differ if their gap is this many times its error
_AGREEMENT = 1e-3  # they agree if it may be 0, and its relative error is below this
_MOST_SHOWN = 40  # coordinates of a point


class Failure(Exception):
    """The statement is false here."""

    def __init__(self, fault: str, *values: Number) -> None:
        self.fault, self.values = fault, values


class BadWitness(Failure):
    """The witness does not meet its own conditions, and so shows nothing."""


@dataclass
class Trial:
    statement: Statement
    index: int
    coarse: int  # the index to project to
    rng: Random
    effort: Effort
    landmarks: Sequence[Number] = ()
    style: proposals.Style = "ordinary"
    witness: Witness | None = None
    given: Given = field(default_factory=dict)
    drawn: dict[tuple[str, Key], Number] = field(default_factory=dict)  # the latest value of each copy
    sides: tuple[Number, ...] = ()  # of the latest comparison
    doubt: arb = field(default_factory=arb)  # the largest relative gap that a comparison could have missed
    _labels: dict[tuple[str, Key], str] = field(default_factory=dict)  # of the listed points among those drawn

    @property
    def spec(self) -> Spec:
        return self.statement.model

    @property
    def kind(self) -> str:
        """Of the witness, if there is one."""
        return self.witness.kind if self.witness else ""

    def repeats(self, usually: int) -> range:
        """For a test at several points, of which a witness gives one."""
        return range(1 if self.witness else usually)

    def start(self) -> Assignment:
        return Assignment(self.spec, self.index, self.effort)

    def parameters(self, role: str) -> Assignment:
        """With values of the law's unknown function too, if it has one."""
        law, point = self.spec.laws[role], self.draw(self.start(), self.spec.closure(self.spec.parameters(role)))
        if function := unknown_function(law):
            point = with_values(point, law, function, self.witness.function if self.witness else None, self.rng)
            is_positive = all(settled(value) > 0 for value in point.symbols.values())
            if not is_positive or any(self.differ(*sides) for sides in equations(point, law)):
                problem = f"the values of {function.name} are not positive, or miss a given equation"
                raise BadWitness(problem) if self.witness else Unsure(problem)
        return point

    def draw(
        self, point: Assignment, names: Collection[str], tag: str = "", lebesgue: bool = False, anywhere: bool = False
    ) -> Assignment:
        """With values for these variables, in their domains, unless a witness may give values `anywhere`.

        A statement holds almost everywhere in the `lebesgue` variables. So they avoid simple numbers, and are moved
        slightly off those that a witness gives.
        """
        if 0 < len(sizes := set(names).intersection(self._dimensions)) < len(names):  # the others' entries need these
            return self.draw(self.draw(point, sizes, tag), set(names) - sizes, tag, lebesgue, anywhere)
        values = dict(point.values)
        point = replace(point, values=values)
        for key in coordinate_ranges.keys(point, names):
            self.effort.spend(40)
            given = self._given(point, key, tag, lebesgue)
            if coordinate_ranges.is_determined(point, key) and not (anywhere and given is not None and self._deletes):
                _, values[key] = coordinate_ranges.ends(point, key)
            else:
                values[key] = self._random(point, key, lebesgue) if given is None else given
            self.note(point, [key], tag)
            if not (anywhere and self.witness) and not coordinate_ranges.is_inside(point, key):
                if given is not None and all(each in self.given for each in self.drawn):
                    raise BadWitness(f"the witness has {name_of(key)} outside its domain")
                raise Unsure("a domain is empty at the points that were tried")
        return point.having({})

    def note(self, point: Assignment, among: Collection[Key], tag: str = "") -> None:
        """Put these coordinates into the point that an objection shows."""
        for key in among:
            name, _ = key
            self.drawn[tag, key] = point.values[key]
            if combinatorics.is_listed(self.spec[name]):
                labels, number = combinatorics.labels(self.spec.listing, point.index), as_integer(point.values[key])
                self._labels[tag, key] = labels[number] if number in range(len(labels)) else ""

    def forget(self, *tags: str, names: Collection[str] = ()) -> None:
        """Keep these copies, or only these variables of them, out of the point that an objection shows."""
        for tag, (name, place) in list(self.drawn):
            if tag in tags and (name in names or not names):
                del self.drawn[tag, (name, place)]

    @cached_property
    def _dimensions(self) -> tuple[str, ...]:
        return dimensions(self.spec)

    @property
    def _deletes(self) -> bool:
        return not system_of(self.spec).merges

    def _given(self, point: Assignment, key: Key, tag: str, lebesgue: bool) -> Number | None:
        name, place = key
        value = self.given.get((tag, key), self.given.get((tag, (name, (0,)))) if len(place) == 1 else None)
        if value is None or not lebesgue or point.spec[name].domain.discrete:
            return value
        if value in coordinate_ranges.atoms(point, key):
            return value
        return value + (abs(value) or 1) * fmpq(self.rng.randrange(2**19, 2**20), 2**80)

    def _random(self, point: Assignment, key: Key, lebesgue: bool) -> Number:
        name, _ = key
        variable, rng = point.spec[name], self.rng
        domain = variable.domain
        if name in self._dimensions:
            index = self.coarse if self.statement.claim.endswith("projective") else self.index
            return fmpq(proposals.dimension(self.style, index, self._dimensions.index(name), rng))
        if domain.values:
            return point(rng.choice(domain.values))
        if (atoms := coordinate_ranges.atoms(point, key)) and rng.random() < 0.4:
            return rng.choice(atoms)
        low, high = coordinate_ranges.ends(point, key)
        if not all(end is None or is_finite(end) for end in (low, high)):
            raise Unsure("an end of a domain could not be evaluated")
        if combinatorics.is_listed(variable):
            return fmpq(rng.randint(0, as_integer(high)))
        value = None if variable.shape == "matrix" else self._unusual(domain, low, high, lebesgue)
        if value is not None and coordinate_ranges.admits(point.having({key: value}), key) == 1:
            leaves_room = not domain.total or value < high or (domain.discrete and value == high)
            if leaves_room:
                return value
        return proposals.ordinary(domain, low, high, rng, lebesgue)

    def _unusual(self, domain: Domain, low: Number | None, high: Number | None, lebesgue: bool) -> Number | None:
        """Parameters go to one end together. In a mixed trial, some values are ends, zeros, ties or landmarks."""
        if self.style in ("lowest", "highest") and not lebesgue:
            return proposals.extreme(domain, low, high, -1 if self.style == "lowest" else 1)
        if self.style == "ordinary" or self.rng.random() < 0.5:
            return None
        ties = [value for value in list(self.drawn.values())[-3:] if isinstance(value, fmpq) and value.q <= 64]
        return proposals.special(domain, low, high, self.rng.choice([ties, self.landmarks]), self.rng, lebesgue)

    def differ(self, left: Number, right: Number) -> bool:
        """Raises `Unsure` if the two are not known well enough."""
        self.sides = (left, right)
        gap = left - right
        if gap == ZERO or isinstance(gap, fmpq):
            return gap != ZERO
        if gap.is_finite() and abs(gap.mid()) > _MARGIN * gap.rad():
            return True
        scale = abs(arb(left).mid()).max(abs(arb(right).mid()))
        if scale <= 2 * gap.rad() < 1e-40:  # both are 0, but for rounding
            scale = arb(1)
        if not gap.abs_upper() <= _AGREEMENT * scale:
            raise Unsure("the two sides could not be computed precisely enough")
        self.doubt = self.doubt.max((gap.abs_upper() / scale).mid())
        return False

    def require_equal(self, left: Number, right: Number, sides: str) -> None:
        """`sides` names the two, as in "the mass and 1"."""
        if self.differ(left, right):
            raise Failure(f"{sides} differ", left, right)

    def require_sign(self, value: Number, what: str, strict: bool = False) -> None:
        """That a value is not negative or, if `strict`, that it is positive."""
        self.sides = (value,)
        if value < 0 or (strict and value == 0):
            raise Failure(f"{what} is {'negative' if value < 0 else 0}", *[value] * (value < 0))
        if not value > 0 and (strict or self.differ(value, ZERO)):
            raise Unsure("a sign could not be told")

    def objection(self, fault: str, values: Sequence[Number]) -> Objection:
        point = [self._in_words(tag, key, value) for (tag, key), value in self.drawn.items()]
        digits = next((k for k in range(8, 60, 4) if len({shown(value, k) for value in values}) == len(values)), 8)
        where = index_name(self.spec, self.index) if system_of(self.spec).indexed else ""
        numbers = tuple(shown(value, digits) for value in values)
        return Objection(self.index, where, tuple(point[-_MOST_SHOWN:]), fault, numbers)

    def _in_words(self, tag: str, key: Key, value: Number) -> tuple[str, str]:
        return name_of(key) + (f" ({tag})" if tag else ""), self._labels.get((tag, key)) or shown(value)
