"""One case of one lemma: the layout of the coordinates, the variables declared so far, and the assumptions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Protocol

from workbench.kernel.failures import Unable, check_clock
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.assumptions import assume
from workbench.kernel.normal_form.atoms import OBSERVATION, Atom
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.powers import AlgebraWithPowers
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.kernel.normal_form.sign_search import USUAL_EFFORT
from workbench.kernel.normal_form.sums import Conditions, Group
from workbench.kernel.normal_form.values import Algebra, Value
from workbench.kernel.normal_form.words import Words
from workbench.syntax.spec import Spec
from workbench.syntax.terms import INDEX, SAMPLE_SIZE, Term, bound, sym

REST = sym("m")  # the number of untouched coordinates


@dataclass(frozen=True)
class Layout:
    """`head` explicit coordinates, then a rest of at least `least`, then `tail` explicit ones.

    With `least` None there is no rest, and the size is known. With `exact`, the rest has exactly `least`.
    With `size_free`, the size is hidden instead: whatever depends on it fails, so a lemma holds at every size.
    """

    head: int = 0
    least: int | None = None
    tail: int = 0
    exact: bool = False
    size_free: bool = False


class Reads(Protocol):
    """What a scope needs of the views in it."""

    def number(self, term: Term, index: Value | None = None) -> Value: ...
    def apply(self, formula: Term, **arguments: Value) -> Value: ...
    def forget(self) -> None: ...


@dataclass(eq=False)
class Scope:
    """All that changes while a case is checked is in here, and no two cases share any of it."""

    spec: Spec
    layout: Layout
    point: Mapping[Term, Fraction] | None = None  # in a witness: the variables' values
    effort: int = USUAL_EFFORT  # that one question of sign may take
    algebra: Algebra = field(init=False)
    groups: list[Group] = field(default_factory=list)  # the rest, in classes
    bound: dict[Term, Value] = field(default_factory=dict)  # the proof's own symbols and integration variables
    owners: dict[tuple[str, str], Any] = field(default_factory=dict)  # the view that declares each (tag, name)
    views: list[Reads] = field(default_factory=list)
    assumed: int = 0  # the atoms that the assumptions depend on
    closes_products: bool = False  # whether products over the rest are left as they are
    reader: Reads = field(init=False)  # the view in which a proof's terms are read

    def __post_init__(self) -> None:
        check_clock()
        self.algebra: Algebra = AlgebraWithPowers(self.effort)
        least = self.layout.least
        if least is None or self.layout.exact:
            self.bound[REST] = self.algebra.of(least or 0)
        else:
            self.bound[REST] = self.count(REST, Ratio.of(least))

    def count(self, term: Term, low: Ratio, high: Ratio | None = None, level: int = 0) -> Value:
        """A new whole number between two bounds."""
        atom = Atom("variable", term, low, high, False, False, integer=True, level=level)
        return self.algebra.named(self.algebra.atoms.enter(atom, union((low, high))))

    def bind(self, name: Term, x: Value) -> Value:
        """Let the proof's terms speak of x as the variable of integration with this name."""
        self.bound[bound(name)] = x
        self.reader.forget()
        return x

    def current(self, value: Value) -> Value:
        """A value from before the assumptions, with those that are equations put in."""
        pinned = self.algebra.pins and any(value.mask >> index & 1 for index in self.algebra.pins)
        return substitute(value, self.algebra.pins, equal=True) if pinned else value

    def require_size(self, what: str) -> None:
        """Guard each evaluation whose result depends on the number of coordinates."""
        if self.layout.size_free:
            raise Unable(f"{what} depends on the number of coordinates, which this rule does not allow")

    @property
    def rest_end(self) -> Value:
        return self.position(0)

    def position(self, past_the_rest: int) -> Value:
        """The position that lies this many places after the last coordinate of the rest."""
        key = ("position", past_the_rest, len(self.algebra.pins))
        if key not in self.algebra.memo:
            self.algebra.memo[key] = self.current(self.bound[REST]) + (self.layout.head + past_the_rest)
        return self.algebra.memo[key]

    def positions(self, tail: int) -> list[Value]:
        """The positions of the head, and of this many coordinates of the tail."""
        key = ("positions", tail, len(self.algebra.pins))
        if key not in self.algebra.memo:
            head = [self.algebra.of(k + 1) for k in range(self.layout.head)]
            self.algebra.memo[key] = head + [self.position(k + 1) for k in range(tail)]
        return list(self.algebra.memo[key])

    def divide(self, classes: Sequence[Conditions]) -> None:
        """Make a group for each class; their numbers of members add up to the rest's."""
        left = self.bound[REST]
        for number, conditions in enumerate(classes if self.layout.least is not None else []):
            last = number == len(classes) - 1
            count = left if last else self.count(("members", conditions, self.layout.head + 1), ZERO, left.ratio)
            first = self.layout.head + 1
            position = self.count(INDEX, Ratio.of(first), self.rest_end.ratio, OBSERVATION << number + 1)
            self.groups.append(Group(self.algebra.atoms.of(position.mask)[0], first, self.rest_end, count, conditions))
            left = left - count

    def restrict(self, term: Term, sign: int, group: Group | None = None) -> None:
        """Assume a sign, for the whole case or for the members of one group."""
        value = self.read(term, group)
        level = 0 if group is None else group.level
        if self.algebra.atoms.level(value.mask) & ~level or sign not in (s.NEGATIVE, s.NULL, s.POSITIVE):
            raise Unable("a split into cases on something that varies within the case")
        self.assumed |= value.uses
        assume(value, sign, level)
        self.refresh()

    def refresh(self) -> None:
        """Drop whatever a new assumption may simplify."""
        self.algebra.results.clear()
        for each in self.groups:
            each.count, each.last = self.current(each.count), self.current(each.last)
        for view in self.views:
            view.forget()

    @property
    def live_groups(self) -> list[Group]:
        return [group for group in self.groups if group.count.sign != s.NULL]

    def is_generic(self, position: Value) -> bool:
        """Whether it is the position of a group's generic member, which comes before every coordinate of the tail."""
        return any(position.ratio is group.atom.ratio for group in self.groups)

    def read(self, item: Term, group: Group | None = None) -> Value:
        """A term of a proof, with the generic member of `group` for its free i."""
        return self.reader.number(item, None if group is None else self.algebra.named(group.atom))

    @cached_property
    def words(self) -> Words:
        self.require_size("a vector or matrix formula")
        if len(self.groups) > 1:
            raise Unable("matrix algebra over coordinates that were split into cases")
        return Words(self.algebra, self.groups[0] if self.groups else None)

    @cached_property
    def sample(self) -> Group:
        """The first n >= 1 observations."""
        size = self.count(SAMPLE_SIZE, ONE)
        position = self.count(sym("r"), ONE, size.ratio, OBSERVATION)
        return Group(self.algebra.atoms.of(position.mask)[0], 1, size, size)
