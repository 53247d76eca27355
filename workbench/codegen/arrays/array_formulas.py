"""The formulas of a module for a model with arrays: its update, its evidence, and the laws to draw from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from workbench.algebra.differentiation import Unsupported
from workbench.algebra.quoting import quote
from workbench.kernel.claims.updates import observed_by
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.prover.arrays.array_reading import (
    as_formula,
    formula_of_array,
    free_view,
    integration_order,
    multiplied_out,
)
from workbench.rules.arrays.array_values import ArrayView, scalars
from workbench.rules.arrays.matrix_integrals import NormalMatrix, WishartMatrix, integrated
from workbench.rules.arrays.typed_words import Array
from workbench.syntax import terms as t
from workbench.syntax.arrays import UNIT, dimensions, identity, whole, whole_rule
from workbench.syntax.spec import HALF_LINE, Spec
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class DrawnLaw:
    """The law of a variable given those before it, with the parameters that `support/array_laws.py` names."""

    variable: str
    kind: str
    parameters: tuple[Term, ...]


class ArrayFormulas:
    """Of a model whose update is proved. The known vectors in `varying` may differ by observation."""

    def __init__(self, spec: Spec) -> None:
        self.spec, self.update = spec, spec.update or {}
        self.observed, self.latent = (spec.laws[role].drawn for role in ("likelihood", "prior"))
        own = observed_by(spec, self.update)
        self.varying = tuple(name for name in own if name not in self.observed and spec[name].shape == "vector")
        self.hyperparameters, self.known = (
            tuple(name for name in names if name not in dimensions(spec))
            for names in (spec.hyperparameters, spec.known)
        )
        self.view = free_view(spec, self.observed + self.varying)

    def _by_variable(self, rules: dict[str, Term]) -> dict[Term, Term]:
        return {whole(self.spec[name]): rule for name, rule in rules.items()}

    @cached_property
    def from_sums(self) -> dict[str, Term]:
        """The new value of each hyperparameter that changes, from plain sums over the observations."""
        return dict(zip(self.update, multiplied_out(self.view, self.update), strict=True))

    @property
    def new_hyperparameters(self) -> list[Term]:
        return [self.from_sums.get(name, whole(self.spec[name])) for name in self.hyperparameters]

    def _constant_part(self, view: ArrayView, role: str) -> Value:
        """The part of a log density that is free of the parameter."""
        if self.spec.laws[role].normalize:
            raise Unsupported(f"the constant of the {role} has no closed form")
        return view.apart(view.log_density(self.spec.laws[role].density), self.latent)[0]

    def log_evidence(self) -> Term:
        """By Bayes' rule. The proof of conjugacy shows that the terms with the parameter cancel."""
        assert self.view.each is not None
        prior = as_formula(quote(self._constant_part(self.view, "prior")))
        carrier = self.view.over_the_data(self._constant_part(self.view.each, "likelihood"))
        return t.add(prior, t.neg(t.replace(prior, self._by_variable(self.from_sums))), as_formula(quote(carrier)))

    def log_predictive(self) -> Term:
        """Bayes' rule for one row, at the posterior's centre, where the squares are of residuals and so are small."""
        new = self._by_variable(
            {name: t.for_one(whole_rule(self.spec[name], rule)) for name, rule in self.update.items()}
        )
        prior, centre = self.log_density("prior"), dict[Term, Term]()
        for law in self.laws("prior"):
            value = law.parameters[0] if law.kind == "normal" else law.parameters[1]
            if law.kind != "normal":  # near its mean
                value = t.mul(t.power(law.parameters[0], t.ONE if law.kind == "wishart" else t.MINUS_ONE), value)
            centre[whole(self.spec[law.variable])] = t.replace(value, new | centre)
        joint = t.replace(t.add(prior, self.log_density("likelihood")), centre)
        return t.sub(joint, t.replace(prior, new | centre))

    def log_density(self, role: str) -> Term:
        if self.spec.laws[role].normalize:
            raise Unsupported(f"the constant of the {role} has no closed form")
        return t.log(self.spec.laws[role].density)

    def laws(self, role: str) -> list[DrawnLaw]:
        """In the order in which they are drawn."""
        view, law = free_view(self.spec, ()), self.spec.laws[role]
        conditionals, left = integrated(view, view.number(law.density), integration_order(self.spec, role))
        found = [self._of_a_scalar(view, left, name) for name in scalars(self.spec, law.drawn)]
        for each in reversed(conditionals):
            if isinstance(each, NormalMatrix):
                covariances = map(view.words.inverted, (each.row_precision, each.column_precision))
                found.append(DrawnLaw(each.variable, "normal", tuple(map(formula_of_array, (each.mean, *covariances)))))
            elif isinstance(each, WishartMatrix):
                found.append(_spread(view, each.variable, each.inverse, each.half, each.rate))
        rowwise = {*self.latent, *self.varying}
        if any(each.kind != "normal" and t.names(t.add(*each.parameters)) & rowwise for each in found):
            raise Unsupported("a Wishart or gamma law whose parameters are drawn too cannot be sampled")
        return found

    def _of_a_scalar(self, view: ArrayView, density: Value, name: str) -> DrawnLaw:
        """A gamma or an inverse gamma law is a Wishart law of size 1."""
        x, (_, weights) = view.scalar(name, None), view.apart(view.algebra.log(density), [name])
        if self.spec[name].domain == HALF_LINE:
            power = weights.pop(view.algebra.log(x).flat, view.algebra.zero) + 1
            for is_inverse, function in ((False, x), (True, 1 / x)):
                if list(weights) == [function.flat]:
                    rate = view.words.unit(view.side(UNIT)).scaled(-weights[function.flat])
                    return _spread(view, name, is_inverse, -power if is_inverse else power, rate)
        raise Unsupported(f"beside a real matrix, the scalar {name} must have a gamma or an inverse gamma law")

    def require_summaries(self) -> None:
        """Refuse a prior unless each entry of a normal variable is normal, or a Student t."""
        laws = self.laws("prior")
        spreads = [law for law in laws if law.kind != "normal"]
        if len(spreads) > 1 or not all(self._is_student(law, spreads) for law in laws if law.kind == "normal"):
            raise Unsupported("the entries of the parameter are not normal, Student t or Wishart")

    def _is_student(self, law: DrawnLaw, spreads: list[DrawnLaw]) -> bool:
        if law.parameters[0] != t.ZERO and t.names(law.parameters[0]) & set(self.latent):
            return False
        view = free_view(self.spec, ())
        return any(not any(view.depends(part, self.latent) for part in pair) for pair in _without(view, law, spreads))


def _without(view: ArrayView, law: DrawnLaw, spreads: list[DrawnLaw]) -> Iterator[tuple[Array, Array]]:
    """The two covariances of a normal law, with one of them over the random variance or covariance, if there is one."""
    first, second = map(view.whole, law.parameters[1:])
    if not spreads:
        yield first, second
    for spread in spreads:
        own, is_inverse = view.spec[spread.variable], spread.kind != "wishart"
        for covariance, other in ((first, second), (second, first)):
            if own.shape == "scalar":
                yield covariance.scaled(view.number(own.term) ** (-1 if is_inverse else 1)), other
                continue
            random = view.whole(own.term if is_inverse else t.inverse(own.term))
            if covariance.parts.keys() == random.parts.keys():
                (weight,) = covariance.parts.values()
                yield view.words.unit(covariance.rows).scaled(weight), other


def _spread(view: ArrayView, name: str, is_inverse: bool, half: Value, rate: Array) -> DrawnLaw:
    twice = Array(rate.scaled(view.algebra.of(2)).parts, rate.rows, rate.columns, s.POSITIVE)
    scale = formula_of_array(twice if is_inverse else view.words.inverted(twice))
    scale = t.replace(scale, {identity(UNIT): t.ONE})  # that of a scalar is a number
    return DrawnLaw(name, "inverse wishart" if is_inverse else "wishart", (as_formula(quote(2 * half)), scale))
