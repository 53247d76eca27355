"""The elementary step of an index system, and the integral of a density over the fibre of that step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.failures import Unable, check_clock
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.labels import subscript
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Step
from workbench.kernel.lemmas.views import Rule, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.elementary import pi
from workbench.kernel.normal_form.functions import decided_extreme
from workbench.kernel.normal_form.matrices import Matrix
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import Combination, added, flipped, scaled, transposed
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, LOW_END, MAX, MIN, Spec
from workbench.syntax.terms import Term

Projection = Literal["delete", "merge"]
Chosen = dict[Any, Any]  # the values of the variables being integrated, by (name, position)
Inner = Callable[[Chosen], Value]
Slot = Callable[[Chosen, Inner], Value]  # integrates over one of them


@dataclass(frozen=True, eq=False)
class GaussianRow(Step):
    """The integral over the entries of a matrix's new row, in which the exponent is a definite quadratic form."""

    rule = "gaussian"
    integrand: Value
    result: Value


def step_of(spec: Spec) -> Projection:
    """Every projection is a chain of steps that "merge" the last two blocks, or "delete" the last coordinate.

    Where coordinates have no order, formulas are symmetric in them, so the last stand for any.
    """
    return "merge" if spec.system == "Partitions" else "delete"


def tail_of(how: Projection) -> int:
    return 2 if how == "merge" else 1


def projected(fine: View, how: Projection, changes: Mapping[str, Term] | None = None) -> View:
    """Every variable, one step coarser. `changes` gives other values for scalars and for the last coordinate.

    A matrix that it names becomes the Schur complement of its last entry.
    """
    spec, changes, tail = fine.scope.spec, changes or {}, fine.tail - 1

    def rule(name: str) -> Rule:
        def value(position: Value | None) -> Any:
            if position is not None and position.key != (fine.size - 1).key:
                if (how == "merge" or name in changes) and not (tail and fine.scope.is_generic(position)):
                    (fine.size - 1 - position).require(s.POSITIVE, "a coordinate may be the one that changes")
                return fine.scalar(name, position)
            if name in changes:
                is_matrix = spec[name].shape == "matrix"
                return fine.array(spec[name].term).conditioned() if is_matrix else fine.number(changes[name])
            return fine.apply(spec[name].merge, u=fine.scalar(name, position), v=fine.scalar(name, fine.size))

        return value

    merged = [v.name for v in spec.variables if v.shape == "vector" and how == "merge"]
    return View(fine, {name: rule(name) for name in (*merged, *changes)}, tail)


def _label(name: str, position: Value | None) -> Term:
    return t.var(name) if position is None else t.at(name, subscript(position))


class Fibre:
    """Integrates the drawn variables of one law, at the index of `view`; `coarse` has those that are not touched."""

    def __init__(self, proof: Proof, role: str, view: View, coarse: Declaring | None, order: Sequence[str]) -> None:
        self.law, self.view, self.coarse = proof.spec.laws[role], view, coarse
        self.spec, self.algebra = proof.spec, view.algebra
        self.integrator = Integrator(proof, view.scope)
        self.order = tuple(order) or self.spec.in_order(self.law.drawn)
        if sorted(self.order) != sorted(self.law.drawn):
            raise Unable("the order of integration must name each drawn variable once")
        self.first_touched = self.algebra.one

    def at(self, chosen: Chosen) -> View:
        """The view in which a drawn variable has its `chosen` value, or that of `coarse` where it is not touched."""
        check_clock()  # nested sums are long

        def rule(name: str) -> Rule:
            def value(position: Value | None) -> Any:
                if (name, position and position.key) in chosen:
                    return chosen[name, position and position.key]
                if self.coarse is None or self.spec[name].shape == "matrix":
                    raise Unable(f"{name} is needed before its turn in the order of integration")
                if position is not None and not self.view.scope.is_generic(position):
                    (self.first_touched - position).require(s.POSITIVE, f"{name} is needed before its turn")
                return self.coarse.scalar(name, position)

            return value

        return View(self.view, {name: rule(name) for name in self.law.drawn})

    def nested(self, slots: list[Slot], innermost: Inner, chosen: Chosen) -> Value:
        if not slots:
            return innermost(chosen)
        return slots[0](chosen, lambda more: self.nested(slots[1:], innermost, more))

    def mass(self, density: Term) -> Value:
        """Over everything, at a size that is known."""
        if self.view.scope.groups:
            raise Unable("the whole mass at a symbolic size")
        slots: list[Slot] = []
        for name in self.order:
            if self.spec[name].shape == "matrix":
                slots += [self._line(name, k) for k in range(len(self.view.explicit))]
            else:
                slots += [self.coordinate(name, position) for position in self.view.places(name)]
        return self.nested(slots, lambda chosen: self.at(chosen).number(density), {})

    def marginal(self, density: Term, how: Projection, checked: bool = False) -> Value:
        """Over all that projects to the point of `coarse`. With `checked`, that point may lie outside the domain."""
        self.first_touched = self.view.size - (tail_of(how) - 1)
        slots: list[Slot] = []
        for name in self.order:
            variable = self.spec[name]
            if variable.shape == "matrix":
                slots.append(self._line(name, len(self.view.explicit) - 1))
            elif variable.shape == "vector" and how == "merge":
                slots.append(self._merged(name))
            elif variable.shape == "vector" and (self.view.size - variable.start).decide(s.NONNEGATIVE):
                slots.append(self.coordinate(name, self.view.size))

        def innermost(chosen: Chosen) -> Value:
            view = self.at(chosen)
            inside = not checked or all(view.in_domain(name) for name in self.spec.in_order(self.law.drawn))
            return view.number(density) if inside else self.algebra.zero

        return self.nested(slots, innermost, {})

    def over(self, name: str, position: Value | None, span: Range, function: Callable[[Value], Value]) -> Value:
        """Over the part of a range that lies in a variable's domain."""
        domain, label = self.spec[name].domain, _label(name, position)
        if not domain.values:
            return self.integrator.integrate(function, label, span)
        values = [self.view.number(value) for value in domain.values]
        values = [v for v in values if span.low is None or (v - span.low).decide(s.NONNEGATIVE)]
        values = [v for v in values if span.high is None or (span.high - v).decide(s.NONNEGATIVE)]
        return self.integrator.term_by_term(function, label, values)

    def coordinate(self, name: str, position: Value | None) -> Slot:
        domain, key = self.spec[name].domain, (name, position and position.key)

        def slot(chosen: Chosen, inner: Inner) -> Value:
            view = self.at(chosen)
            low, high = view.ends(name, position)
            if domain.total and position is not None:
                before = view.fold("sum", lambda p: view.scalar(name, p), self.algebra.one, position - 1)
                high = view.number(domain.total) - before
                if position.key == view.size.key:
                    return inner({**chosen, key: high}) if view.admits(name, position, high) else self.algebra.zero

            def at(value: Value) -> Value:
                return inner({**chosen, key: value})

            spread = self.over(name, position, Range(low, high, domain.discrete), at)
            return spread + self._at_atoms(name, position, view, at) if domain.atoms else spread

        return slot

    def _at_atoms(self, name: str, position: Value | None, view: View, function: Callable[[Value], Value]) -> Value:
        """The sum over a coordinate's atoms. They are distinct, and in the domain, if its interval has some length."""
        low, high = view.ends(name, position)
        if low is not None and high is not None:
            (high - low).require(s.POSITIVE, f"the interval of {name}, which has atoms, may be one point or empty")
        points = [view.number(point, position) for point in self.spec[name].domain.points]
        return self.integrator.term_by_term(function, _label(name, position), points)

    def _merged(self, name: str) -> Slot:
        variable, first, second = self.spec[name], self.view.size - 1, self.view.size
        domain = variable.domain

        def slot(chosen: Chosen, inner: Inner) -> Value:
            assert self.coarse is not None
            view, union = self.at(chosen), self.coarse.scalar(name, first)

            def at(u: Value, v: Value) -> Value:
                return inner({**chosen, (name, first.key): u, (name, second.key): v})

            if domain.atoms:  # a sum is 0 if both blocks are; else either block may be 0, or neither
                if (variable.merge, domain.atoms, domain.low, domain.high) != (ADD, (LOW_END,), t.ZERO, None):
                    raise Unable(f"blocks of {name} merge only if they add up, and are positive but for an atom at 0")
                zero = self.algebra.zero
                if not union.decide(s.POSITIVE):
                    return at(zero, zero) if union.decide(s.NULL) else zero
                both = self.over(name, first, Range(zero, union), lambda u: at(u, union - u))
                either = self.integrator.term_by_term(lambda u: at(u, union - u), _label(name, first), [zero, union])
                return both + either
            if variable.merge == ADD:
                (low, high), (other_low, other_high) = view.ends(name, first), view.ends(name, second)
                low = decided_extreme("max", low, None if other_high is None else union - other_high)
                high = decided_extreme("min", high, None if other_low is None else union - other_low)

                def split(u: Value) -> Value:
                    fits = not domain.values or view.admits(name, second, union - u)
                    return at(u, union - u) if fits else self.algebra.zero

                return self.over(name, first, Range(low, high, domain.discrete), split)
            if variable.merge not in (MAX, MIN) or domain.total or domain.values:
                raise Unable(f"{name} is drawn, so its blocks must merge by Add, Max or Min")
            total, gap = self.algebra.zero, int(domain.discrete)
            for extreme, other, place, strict in ((first, second, at, 0), (second, first, lambda v, u: at(u, v), gap)):
                if view.admits(name, extreme, union):
                    low, high = view.ends(name, other)
                    if variable.merge == MAX:
                        high = decided_extreme("min", high, union - strict)
                    else:
                        low = decided_extreme("max", low, union + strict)
                    total += self.over(name, other, Range(low, high, domain.discrete), lambda x, f=place: f(union, x))  # type: ignore[misc]
            return total

        return slot

    def _line(self, name: str, number: int) -> Slot:
        """A new row and column: its entries b, and the Schur complement s, which has Jacobian 1."""
        view, words, position = self.view, self.view.scope.words, self.view.explicit[number]

        def slot(chosen: Chosen, inner: Inner) -> Value:
            whole: Any = chosen.get((name, None)) or (self.coarse and self.coarse.array(("matrix", name)))

            def finish(schur: Value, entries: list[Value]) -> Value:
                if whole is None:
                    return inner({**chosen, (name, None): Matrix(words, [[{(): schur}]], (True, True), s.POSITIVE)})
                if len(entries) < number:
                    label = t.cell(name, subscript(view.explicit[len(entries)]), subscript(position))
                    return self.integrator.integrate(lambda b: finish(schur, [*entries, b]), label, Range(None, None))
                rest = [words.column(self.coarse.cell(name, view.generic[0], position))] if words.has_rest else []  # type: ignore[union-attr]
                side = Matrix(words, [[block] for block in rest + [added({(): b}) for b in entries]], (True, False))
                corner = schur + side.dot(whole.inverse @ side).knowing(s.NONNEGATIVE)
                value = inner({**chosen, (name, None): whole.bordered(side, corner)})
                return self._gaussian(value, rest[0]) if rest else value

            label = t.sym("s" if self.coarse else f"s_{number + 1}")
            return self.integrator.integrate(lambda x: finish(x, []), label, Range(self.algebra.zero, None))

        return slot

    def _gaussian(self, integrand: Value, column: Combination) -> Value:
        """Over a vector b: the integral of exp(h'b - b'Pb/2) is exp(h' inverse(P) h/2) / sqrt(det(P/(2 pi)))."""
        algebra, words = self.algebra, self.view.scope.words
        ((b,),) = column
        variable = b.mask
        if self.view.scope.assumed & variable:
            raise Unable("a case depends on the variable of integration")
        exponent = algebra.log(algebra.value(algebra.one.ratio, integrand.powers)).flat
        precision: Combination = {}
        linear: Combination = {}
        for monomial, coefficient in exponent.collect(algebra.atoms.varying(exponent.mask, variable)):
            atoms, weight = algebra.atoms.of(monomial.mask), algebra.of(coefficient / exponent.denominator)
            if len(atoms) == 1 and atoms[0].op == "dot":
                word = atoms[0].args[0] if atoms[0].args[0][0] is b.transposed else transposed(atoms[0].args[0])
                if word[-1] is b:
                    precision = added(precision, {word[1:-1]: -weight}, {transposed(word[1:-1]): -weight})
                else:
                    linear = added(linear, {word[1:]: weight})

        def form(left: Combination, middle: Combination, right: Combination) -> Value:
            return words.times(flipped(left), words.times(middle, right)).get((), algebra.zero)

        factor = integrand * algebra.exp(form(column, precision, column) / 2 - form(linear, {(): algebra.one}, column))
        parts: list[Any] = [part for word, c in (precision | linear).items() for part in (*word, c)]
        if any(algebra.atoms.uses(part.mask) & variable for part in (factor, *parts)):
            raise Unable("the integral over a row of the matrix is not Gaussian", integrand)
        if not precision or words.sign(precision) != s.POSITIVE:
            raise Unable("a quadratic form could not be shown to be positive definite", integrand)
        volume = words.determinant(scaled(precision, 1 / (2 * pi(algebra)))) ** (-algebra.one / 2)
        result = factor * volume * algebra.exp(form(linear, words.inverse(precision), linear) / 2)
        self.integrator.proof.record(GaussianRow(integrand=integrand, result=result))
        return result
