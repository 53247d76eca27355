"""Declaring variables: an atom for each coordinate, with what its domain says of it."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from flint import fmpq

from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.lemmas.labels import subscript
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Applied, Reader, Rule, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.assumptions import assume
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.matrices import Matrix
from workbench.kernel.normal_form.ratios import ONE, ZERO, union
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import Term

_PREVIOUS = t.add(t.INDEX, t.MINUS_ONE)


class Declaring(View):
    """Makes new variables, each of which may take any value in its domain.

    The continuous variables in `drawn` have a density, so a statement need only hold for almost all their values,
    unless they have atoms too.
    A second set of the same variables has a `tag`; the generic observation has a `level` too. In a witness, the
    variables take the point's values, unless they are `free`.
    """

    declares = True

    def __init__(
        self,
        parent: View,
        names: Iterable[str],
        drawn: Iterable[str] = (),
        tail: int | None = None,
        tag: str = "",
        level: int = 0,
        free: bool = False,
    ) -> None:
        spec = parent.scope.spec
        super().__init__(parent, {name: self._rule(spec[name]) for name in names}, tail)
        self.drawn, self.tag, self.level = set(drawn), tag, level
        self.point = None if free else self.scope.point
        self.keeps_totals = not level  # else the coordinates of a joint domain vary independently
        self._atoms: dict[Hashable, Atom] = {}
        self._looked_back: set[str] = set()
        self.scope.owners.update({(tag, name): self for name in self.rules})

    def declared(self, atom: Atom) -> bool:
        return atom in self._atoms.values()

    def _rule(self, variable: Variable) -> Rule:
        if variable.shape == "matrix":
            return lambda _: self._definite(variable.name)
        if variable.domain.total:
            return lambda position: self._with_total(variable, position)
        return lambda position: self._coordinate(variable, position)

    def _with_total(self, variable: Variable, position: Value) -> Value:
        """The last explicit coordinate is what the others leave. Layouts put the 1 of a one-hot vector among them."""
        if not self.keeps_totals:
            return self._coordinate(variable, position)
        self.scope.require_size(f"the total of {variable.name}")
        if not self.explicit:
            raise Unable("a joint domain with no explicit coordinate")

        def free(place: Value) -> Value:
            if not any(place.key == p.key for p in self.explicit + self.generic):
                raise Unable("a shifted subscript on a vector with a joint domain")
            if variable.domain.one_hot and self.algebra.atoms.level(place.mask):
                return self.algebra.zero
            return self.algebra.zero if place.key == self.explicit[-1].key else self._coordinate(variable, place)

        if self.algebra.atoms.level(position.mask):
            return free(position)
        if ("left", variable.name) not in self._memo:
            left = self.number(variable.domain.total or t.ONE) - self.fold("sum", free, self.algebra.one, self.size)
            sign = s.NONNEGATIVE if variable.domain.discrete else s.POSITIVE
            if self.point is None:
                assume(left, sign)
            else:  # a witness may assume nothing
                left.require(sign, "the point lies outside a domain")
            self._memo["left", variable.name] = self.scope.current(left)
        return self._memo["left", variable.name] if position.key == self.explicit[-1].key else free(position)

    def _coordinate(self, variable: Variable, position: Value | None) -> Value:
        key = (variable.name, None if position is None else position.ratio)
        if key not in self._atoms:
            layout = self.scope.layout
            if layout.size_free and layout.head and _depends_on_position(variable):
                raise Unable(f"the domain of {variable.name} depends on the position, which this rule does not allow")
            term = variable.term if position is None else t.at(variable.name, subscript(position))
            if self.point is not None and position is not None and position.constant is None:
                self._require_shared_value(variable.name, position)
            given = self._given(term)
            if given is not None and self._is_exact(variable, position, given):
                return self.algebra.of(given)
            self._atoms[key] = self._declare(term, variable.name, position, **self._range(variable, position))
        if self.point is None and variable.name not in self._looked_back:
            self._looked_back.add(variable.name)
            for place in self.places(variable.name) if looks_back(variable) else ():
                with suppress(Unable):
                    if place is not None and self._exists(variable, place):
                        self._look_back(variable, place)
        return self.algebra.named(self._atoms[key])

    def _is_exact(self, variable: Variable, position: Value | None, given: fmpq) -> bool:
        """Whether a witness's value stands for itself alone. If it has no mass, it stands for a neighbourhood."""
        if variable.domain.discrete or variable.name not in self.drawn:
            return True
        return any((self.number(point, position) - given).decide(s.NULL) for point in variable.domain.points)

    def _is_lebesgue(self, variable: Variable) -> bool:
        """Whether each single value of it may be neglected."""
        return variable.name in self.drawn and not variable.domain.discrete and not variable.domain.atoms

    def forget(self) -> None:
        super().forget()
        self._looked_back.clear()

    def _exists(self, variable: Variable, position: Value | None) -> bool:
        """Whether a coordinate is sure to exist. If not, its range may be empty, and anything would follow from it."""
        if position is None:
            return True
        inside = (position - variable.start).sign | (self.scope.position(self.tail) - position).sign
        return position.is_integer and not inside & s.NEGATIVE

    def _look_back(self, variable: Variable, position: Value) -> None:
        """Add the ends that use earlier coordinates, which `_range` leaves out."""
        value, (low, high) = self.scalar(variable.name, position), self.ends(variable.name, position)
        domain, level = variable.domain, self.algebra.atoms.level(position.mask) | self.level
        almost = self._is_lebesgue(variable)
        gaps = [(value, low, domain.low_open), (high, value, domain.high_open), (high, low, domain.low_open)]
        for above, below, is_open in gaps:
            if above is not None and below is not None and not _is_declared(above, below, is_open or almost):
                with suppress(*([Impossible] if level else [])):  # then only the class is empty
                    assume(above - below, s.POSITIVE if is_open or almost else s.NONNEGATIVE, level)

    def _given(self, term: Term) -> fmpq | None:
        """In a witness, the value of a variable; one value serves all the coordinates that have none of their own."""
        if self.point is None:
            return None
        name = t.name_of(term)
        own_or_shared = [term, t.at(name)] if t.tag(term) == "at" else [term]
        tagged = [t.copy(self.tag, x) if self.tag else x for x in own_or_shared]
        found = next((self.point[x] for x in tagged if x in self.point), None)
        if found is None:
            raise Unable(f"the witness has no value for {name}")
        return fmpq(found.numerator, found.denominator)

    def _require_shared_value(self, name: str, position: Value) -> None:
        """In a large witness, a subscript such as i + 1 must not reach a coordinate that has a value of its own."""
        for term in self.point or ():
            match term:
                case ("at", own, ("num", place, 1)) | ("copy", _, ("at", own, ("num", place, 1))) if own == name:
                    (position - place).require(s.NONZERO, f"a subscript of {name} reaches past the equal coordinates")

    def _range(self, variable: Variable, position: Value | None) -> dict[str, Any]:
        """What its domain says of one coordinate, as fields of its atom. Ends that use earlier ones come later."""
        domain = variable.domain
        if self.point is not None:
            return {}
        exists = not any(map(_varies, domain.terms)) or self._exists(variable, position)
        before = t.at(variable.name, _PREVIOUS)  # an end there is, by induction, one at `initial`
        ends = [variable.initial if end == before else end for end in (domain.low, domain.high)]
        ends = [end if end and variable.name not in t.names(end) else None for end in ends]
        low, high = (self.number(end, position) if end and (exists or not _varies(end)) else None for end in ends)
        if not exists and low is not None and high is not None and (high - low).sign != s.POSITIVE:
            high = None  # the range could be empty
        if low is None and exists and domain.low and self._stays_nonnegative(variable):
            low = self.algebra.zero
        almost = self._is_lebesgue(variable)
        high_open, values = domain.high_open or almost, tuple(self.number(value).ratio for value in domain.values)
        if domain.total and exists:
            high, high_open = self.number(domain.total), self.keeps_totals and not domain.discrete
        return {
            "low": None if low is None else low.flat,
            "high": None if high is None else high.flat,
            "low_open": domain.low_open or almost,
            "high_open": high_open,
            "integer": domain.kind == "integer" or (domain.discrete and all(value.constant.q == 1 for value in values)),
            "values": values,
            "lebesgue": almost and (self.keeps_totals or not domain.total),
        }

    def _stays_nonnegative(self, variable: Variable) -> bool:
        """Whether no coordinate is negative, by induction from `initial` through the lower end of the domain."""
        end, before = variable.domain.low or t.ZERO, t.at(variable.name, _PREVIOUS)
        step = t.replace(end, {before: t.sym("before")})
        plain = not (t.uses_size(step) or t.contains(step, *t.BINDERS)) and variable.initial
        others = [self.scope.spec[name].domain for name in t.names(step) - {variable.name}]
        if not plain or variable.name in t.names(step) or any(_varies(end) for d in others for end in d.terms):
            return False
        scope = Scope(
            self.scope.spec, Layout(0, 1), None, self.scope.effort
        )  # of its own, so that no assumption of this case applies
        scope.divide([()])
        view = Declaring(Reader(scope), t.names(step) | t.names(variable.initial or t.ZERO))
        previous = view.algebra.named(view.algebra.atoms.enter(Atom("variable", before, ZERO, low_open=False), 0))
        lowest = Applied(view, {"before": previous}).number(step, view.generic[0])
        return not (lowest.sign | view.number(variable.initial or t.ZERO).sign) & s.NEGATIVE

    def _declare(self, term: Term, name: str, position: Value | None, **known: Any) -> Atom:
        shown = t.copy(self.tag, term) if self.tag and not self.level else term
        atom = Atom("variable", shown, level=self.level, position=None if position is None else position.ratio, **known)
        atom.near, atom.name = self._given(term), name
        atom.numeric = atom.near is not None
        self.algebra.atoms.enter(atom, union((atom.low, atom.high, atom.position)))
        if len(atom.values) == 2 or (atom.integer and atom.low == ZERO and atom.high == ONE):
            atom.relation = (2, atom.ratio * (atom.low + atom.high) - atom.low * atom.high)  # type: ignore[operator]
            self.algebra.atoms.related |= atom.bit
        if atom.low is not None and atom.low == atom.high and not (atom.low_open or atom.high_open):
            self.algebra.pins[atom.index] = self.algebra.of(atom.low)
        return atom

    def cell(self, name: str, row: Value, column: Value, low: Value | None = None) -> Value:
        """An entry on or above the diagonal of a positive definite matrix."""
        key = (name, row.ratio, column.ratio)
        if key not in self._atoms:
            term = t.cell(name, subscript(row), subscript(column))
            if self._given(term) is not None and name not in self.drawn:
                return self.algebra.of(self._given(term))
            if low is None and row.key == column.key:
                self.array(t.matrix(name))
                return self.algebra.named(self._atoms[key])
            bound = None if low is None or self.point is not None else low.flat
            self._atoms[key] = self._declare(term, name, row, low=bound)
        return self.algebra.named(self._atoms[key])

    def _definite(self, name: str) -> Matrix:
        """Any positive definite matrix, built up by one row and column at a time.

        The block of the rest is one letter, which the atom `marker` identifies. Each added diagonal entry is so large
        that its Schur complement is positive.
        """
        words, explicit, whole = self.scope.words, self.explicit, None
        if words.has_rest:
            if (name, "rest") not in self._atoms:
                self._atoms[name, "rest"] = self._declare(t.matrix(name), name, None)
            marker = self._atoms[name, "rest"]
            letter = words.letter("matrix", marker, marker.bit, s.POSITIVE)
            whole = Matrix(words, [[{(letter,): self.algebra.one}]], (True, True), s.POSITIVE)
        for k, position in enumerate(explicit):
            side = self.column(lambda row, position=position: self.cell(name, row, position), explicit[:k])  # type: ignore[misc]
            least = side.dot(whole.inverse @ side).knowing(s.NONNEGATIVE) if whole else self.algebra.zero
            corner = self.cell(name, position, position, least)
            (corner - least).require(s.POSITIVE, f"{name} is not positive definite")
            whole = whole.bordered(side, corner) if whole else Matrix(words, [[{(): corner}]], (True, True), s.POSITIVE)
        assert whole is not None
        return whole


@cache
def _varies(end: Term) -> bool:
    return bool(t.names(end)) or t.has_index(end) or t.uses_size(end)


def _depends_on_position(variable: Variable) -> bool:
    return variable.start > 1 or any(map(t.uses_positions, variable.domain.terms))


def _is_declared(above: Value, below: Value, is_open: bool) -> bool:
    """Whether the order of a value and a number is known already. To assume it again would only forget other signs."""
    with_a_number = above.constant is not None or below.constant is not None
    return with_a_number and not (above - below).sign & ~(s.POSITIVE if is_open else s.NONNEGATIVE)


def looks_back(variable: Variable) -> bool:
    """Whether the domain of a coordinate uses earlier ones."""
    return any(variable.name in t.names(end) for end in variable.domain.terms)
