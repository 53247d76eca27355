"""The update of a model with arrays, by completing the square. It is only a proposal.

A new scale is written as the old one plus squared residuals about the new mean, so that it is plainly positive.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from workbench.algebra.quoting import quote
from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.ratios import Ratio
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import Combination
from workbench.prover.arrays.array_reading import as_formula, formula_of_array, free_view, integration_order
from workbench.rules.arrays.array_values import ArrayView, scalars
from workbench.rules.arrays.matrix_integrals import NormalMatrix, normal_in, wishart_kernel
from workbench.rules.arrays.typed_words import Array
from workbench.syntax import terms as t
from workbench.syntax.arrays import dimensions, whole
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term

_NO_UPDATE = "no update was found that keeps the posterior in the prior's family"


@dataclass(frozen=True)
class _Square:
    """The term -tr(R'PRQ)/2 of a log density, for one observation or for the prior. R is the `residual`."""

    law: NormalMatrix
    residual: Array
    is_observed: bool


def derive_update(spec: Spec, likelihood: Term) -> dict[str, Term]:
    """`likelihood` is the density with its constant."""
    return _Derivation(spec, free_view(spec)).update(likelihood)


def _proportion(first: Combination, second: Combination) -> Value | None:
    """The number by which the first is a multiple of the second, if it is one."""
    if first.keys() != second.keys():
        return None
    ratios = {(ratio := first[word] / second[word]).key: ratio for word in first}
    return next(iter(ratios.values())) if len(ratios) == 1 else None


@dataclass
class _Derivation:
    spec: Spec
    view: ArrayView
    rules: dict[str, Term] = field(default_factory=dict)
    squares: list[_Square] = field(default_factory=list)
    means: dict[Term, Term] = field(default_factory=dict)  # in the posterior, of each real vector or matrix

    def update(self, likelihood: Term) -> dict[str, Term]:
        view, each, spec = self.view, self.view.each, self.spec
        assert each is not None
        prior, observed = view.log_density(spec.laws["prior"].density), each.log_density(likelihood)
        latent = integration_order(spec, "prior")
        for name in (name for name in latent if spec[name].domain.kind != "definite"):
            law = normal_in(view, prior, name)
            self._locate(law, normal_in(view, prior + view.over_the_data(observed), name))
            prior = self._without_square(view, prior, law)
        for name in integration_order(spec, "likelihood"):
            if spec[name].domain.kind == "real":
                observed = self._without_square(each, observed, normal_in(each, observed, name))
        rest = view.over_the_data(observed)
        for name in (name for name in latent if spec[name].domain.kind == "definite"):
            self._spread_of_a_matrix(name, prior, rest)
        for name in scalars(spec, spec.laws["prior"].drawn):
            self._spread_of_a_scalar(name, prior, rest)
        return {name: self.rules[name] for name in spec.in_order(self.rules)}

    def _without_square(self, view: ArrayView, log_density: Value, law: NormalMatrix) -> Value:
        words = view.words
        residual = view.whole(whole(self.spec[law.variable])) + law.mean.scaled(-view.algebra.one)
        self.squares.append(_Square(law, residual, view is not self.view))
        return (
            log_density
            + words.trace_of(words.product(residual.T, law.row_precision, residual, law.column_precision)) / 2
        )

    def _locate(self, prior: NormalMatrix, posterior: NormalMatrix) -> None:
        """Match the mean and the precision of one normal vector or matrix."""
        words = self.view.words
        rows = _proportion(posterior.row_precision.parts, prior.row_precision.parts)
        columns = _proportion(posterior.column_precision.parts, prior.column_precision.parts)
        if rows is None and columns is None:
            raise Unable(f"{_NO_UPDATE}: the data change the covariances of both the rows and the columns")
        is_by_rows = columns is not None and (rows is None or bool(self._candidates(prior.row_precision)))
        old, new = (law.row_precision if is_by_rows else law.column_precision for law in (prior, posterior))
        new = new.scaled((columns if is_by_rows else rows) or self.view.algebra.one)
        if rows is not None and columns is not None and not self._candidates(old):
            weight = next(iter(prior.row_precision.parts.values())) * next(iter(prior.column_precision.parts.values()))
            self._solve_scalar(weight, [(rows * columns - 1) * weight])
        else:
            self._solve_matrix(old, [(self.view.algebra.one, new)])
        precision = new.scaled(1 / self._latent_part(next(iter(new.parts.values()))))
        if len(precision.parts) == 1:
            mean = formula_of_array(posterior.mean)
        else:
            factors = [precision, posterior.mean] if is_by_rows else [posterior.mean, precision]
            parts = [t.inverse(formula_of_array(precision)), formula_of_array(words.product(*factors))]
            mean = t.mul(*parts) if is_by_rows else t.mul(*reversed(parts))
        self.means[whole(self.spec[prior.variable])] = mean
        for name in self._free(lambda variable: variable.shape != "scalar" and variable.domain.kind == "real"):
            own = self.view.whole(whole(self.spec[name]))
            for candidate, formula in ((own, mean), (own.T, t.transpose(mean))):
                if (ratio := _proportion(prior.mean.parts, candidate.parts)) is not None:
                    return self._set(name, t.mul(as_formula(quote(1 / ratio)), formula))
        raise Unable(f"{_NO_UPDATE}: the prior's mean of {prior.variable} is no hyperparameter")

    def _latent_part(self, weight: Value) -> Value:
        """The factors of a weight that have the parameter."""
        latent, algebra = self.view.mask(self.spec.laws["prior"].drawn), self.view.algebra
        _, factors = weight.flat.factor()
        return algebra.product(algebra.of(f) ** k for f, k in factors.items() if algebra.atoms.uses(f.mask) & latent)

    def _free(self, wanted: Callable[[Variable], bool]) -> list[str]:
        """The hyperparameters of a kind that have no rule yet."""
        names = set(self.spec.hyperparameters) - set(self.rules) - set(dimensions(self.spec))
        return [name for name in self.spec.in_order(names) if wanted(self.spec[name])]

    def _set(self, name: str, formula: Term) -> None:
        self.rules[name] = t.entry(formula) if t.has_index(self.spec[name].term) else formula

    def _candidates(self, slot: Array) -> list[tuple[str, bool, Value]]:
        """The matrices of which, or of whose inverses, it is a multiple: the name, whether inverted, and the factor."""
        found = []
        for name in self._free(lambda variable: variable.domain.kind == "definite"):
            own = self.view.whole(self.spec[name].term)
            for is_inverted, candidate in ((False, own), (True, self.view.words.inverted(own))):
                if (ratio := _proportion(slot.parts, candidate.parts)) is not None:
                    found.append((name, is_inverted, ratio))
        return found

    def _solve_matrix(self, slot: Array, new: list[tuple[Value, Array | Term]]) -> None:
        """Give a hyperparameter the rule under which the slot becomes this sum of multiples."""
        for name, is_inverted, ratio in self._candidates(slot):
            total = t.add(*(self._multiple(weight / ratio, part) for weight, part in new))
            return self._set(name, t.inverse(total) if is_inverted else total)
        raise Unable(_NO_UPDATE)

    @staticmethod
    def _multiple(weight: Value, part: Array | Term) -> Term:
        return (
            formula_of_array(part.scaled(weight)) if isinstance(part, Array) else t.mul(as_formula(quote(weight)), part)
        )

    def _solve_scalar(self, slot: Value, gains: list[Value], squares: Sequence[Term] = ()) -> None:
        """Give a scalar the rule under which the slot, which is linear in it or in its reciprocal, gains so much."""
        view = self.view
        for name in self._free(lambda variable: variable.shape == "scalar"):
            own, (_, weights) = view.scalar(name, None), view.apart(slot, [name])
            for is_inverted, function in ((False, own), (True, 1 / own if own.sign == s.POSITIVE else own)):
                if list(weights) == [function.ratio]:
                    slope = weights[function.ratio]
                    parts = [as_formula(quote(part)) for part in (function, *(gain / slope for gain in gains))]
                    total = t.add(*parts, *(self._multiple(-1 / (2 * slope), square) for square in squares))
                    return self._set(name, t.power(total, t.MINUS_ONE) if is_inverted else total)
        raise Unable(_NO_UPDATE)

    def _residual(self, square: _Square) -> Term:
        """At the posterior's means."""
        return t.replace(formula_of_array(square.residual), self.means)

    def _spread_of_a_matrix(self, name: str, prior: Value, likelihood: Value) -> None:
        view = self.view
        old, gain = wishart_kernel(view, prior, name), wishart_kernel(view, likelihood, name)
        if gain.power:
            self._solve_scalar(old.power, [gain.power])
        own = view.whole(self.spec[name].term)
        slot, more, unit = (
            (old.inverse, gain.inverse, view.words.inverted(own))
            if old.inverse.parts
            else (old.direct, gain.direct, own)
        )
        squares = [(view.algebra.one / 2, square) for square in self._matrix_squares(unit)]
        self._solve_matrix(slot, [(view.algebra.one, slot + more), *squares])

    def _matrix_squares(self, unit: Array) -> Iterator[Term]:
        """Each square in which the rows or the columns have this precision, as the matrix that multiplies it."""
        for square in self.squares:
            P, Q, residual = square.law.row_precision, square.law.column_precision, self._residual(square)
            for own, other, left, right in (
                (Q, P, t.transpose(residual), residual),
                (P, Q, residual, t.transpose(residual)),
            ):
                if (ratio := _proportion(own.parts, unit.parts)) is not None:
                    formula = self._product(left, other.scaled(ratio), right)
                    yield t.datasum(formula) if square.is_observed else formula

    @staticmethod
    def _product(left: Term, middle: Array, right: Term) -> Term:
        """An identity matrix in the middle is left out."""
        if list(middle.parts) == [()]:
            return t.mul(as_formula(quote(middle.parts[()])), left, right)
        return t.mul(left, formula_of_array(middle), right)

    def _spread_of_a_scalar(self, name: str, prior: Value, likelihood: Value) -> None:
        (_, slots), (_, gains) = (self.view.apart(part, [name]) for part in (prior, likelihood))
        for function, slot in slots.items():
            is_positive = self.view.algebra.of(function).sign == s.POSITIVE
            squares = list(self._scalar_squares(name, function)) if is_positive else []
            if function in gains or squares:
                self._solve_scalar(slot, [gains.get(function, self.view.algebra.zero)], squares)

    def _scalar_squares(self, name: str, function: Ratio) -> Iterator[Term]:
        """Each square whose precision is a multiple of this function of a scalar, without that function."""
        for square in self.squares:
            P, Q = square.law.row_precision.scaled(1 / self.view.algebra.of(function)), square.law.column_precision
            if not self.view.depends(P, [name]):
                residual = self._residual(square)
                form = self._product(t.transpose(residual), P, residual)
                formula = t.trace(form if list(Q.parts) == [()] else t.mul(form, formula_of_array(Q)))
                yield t.datasum(formula) if square.is_observed else formula
