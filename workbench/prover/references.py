"""Reference families: general families of known mass, of which a density may be an instance.

They are only proposals. The kernel proves the mass of the reference itself, and that the density is its instance.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from workbench.algebra.factorising import fixed_total, log_linear
from workbench.algebra.product_forms import as_written
from workbench.algebra.quoting import quote, quote_combination
from workbench.kernel.claims.masses import Induction, MassRule
from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.layouts import head_length
from workbench.kernel.normal_form.ratios import Ratio
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import scaled
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.features import Features, logarithm
from workbench.rules.rare.instances import Instance
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, LINE, Domain, Law, Spec, Variable, fresh
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Reference:
    """`kernel` has mass `mass`, by the rule `proof`. Both use new variables, whose values are `arguments`."""

    arguments: dict[Variable, Term]
    kernel: Term
    mass: Term
    proof: MassRule

    def at_arguments(self, term: Term) -> Term:
        return t.replace(term, {variable.term: argument for variable, argument in self.arguments.items()})

    def rule(self, bound: Term | None = None) -> Instance:
        """That a density is an instance of this family; with a `bound`, for one that lacks its constant."""
        return Instance(
            reference=t.div(self.kernel, self.mass),
            variables=tuple(self.arguments),
            arguments={variable.name: argument for variable, argument in self.arguments.items()},
            mass=replace(self.proof, constant=t.ONE) if bound else self.proof,
            bound=bound,
        )


def classical(spec: Spec, role: str) -> Iterator[tuple[Reference, Term]]:
    """For one vector or matrix whose log density is linear in the features of a classical integral; with its mass."""
    law = spec.laws[role]
    if len(law.drawn) > 1 or head_length(spec) or spec[law.drawn[0]].shape == "scalar":
        return
    variable, parameters = spec[law.drawn[0]], spec.closure(spec.parameters(role))
    view = loosely(Declaring(loosely(Declaring(scratch(spec), parameters)), law.drawn, law.drawn))
    try:
        fixing, total = fixed_total(law.density, variable)
        free = t.replace(law.density, {fixing: t.ONE}) if fixing else law.density
        density = view.number(log_linear(spec, free, set(parameters), set(law.drawn)))
        features = Features(view.scope, {variable.name})
        features.matrices |= variable.domain == LINE  # a Gaussian's precision is a matrix, however it is spelled
        features.add(logarithm(density))
        if total:
            found = _with_a_total(spec, variable, features, view, total)
        else:
            found = (_wishart if variable.shape == "matrix" else _gaussian)(spec, variable, features)
        arguments = {v: as_written(spec, as_model_term(term, view.scope.layout)) for v, term in found.arguments.items()}
        found = replace(found, arguments=arguments)
        factor = as_model_term(quote(density / view.number(found.at_arguments(found.kernel))), view.scope.layout)
    except (Unable, Impossible):
        return
    if variable.name not in t.names(factor):
        yield replace(found, kernel=t.mul(fixing or t.ONE, found.kernel)), t.mul(factor, found.at_arguments(found.mass))


def _with_a_total(spec: Spec, x: Variable, features: Features, view: Declaring, total: Term) -> Reference:
    """The Dirichlet integral, the multinomial theorem, and the Dirichlet-multinomial sum."""
    algebra, coordinate = view.algebra, view.number(x.term, view.generic[0])
    a, merge = fresh(spec, "a", "vector", HALF_LINE), Induction(step="merge")

    def weight(feature: Ratio) -> Value:
        return features.numbers.get((algebra.one.ratio, feature), algebra.zero)

    if not x.domain.discrete:
        mass = t.div(t.fold("prod", ("gamma", a.term)), ("gamma", t.fold("sum", a.term)))
        kernel = t.fold("prod", ("pow", x.term, t.sub(a.term, t.ONE)))
        return Reference({a: quote(weight(algebra.log_atom(coordinate.ratio)) + 1)}, kernel, mass, merge)
    carrier = t.ONE if total == t.ONE else ("pow", ("factorial", x.term), t.MINUS_ONE)
    gammas = [atom for atom in list(algebra.atoms) if atom.op == "gamma" and atom.level]
    powers = {atom: weight(algebra.log_atom(atom.ratio)).constant for atom in gammas}
    shapes = [atom.args[0] - coordinate for atom, power in powers.items() if power == 1]
    if total == t.ONE or (-1 in powers.values() and not shapes):
        mass = t.div(t.power(t.fold("sum", a.term), total), t.ONE if total == t.ONE else ("factorial", total))
        kernel = t.fold("prod", t.mul(("pow", a.term, x.term), carrier))
        return Reference({a: quote(algebra.exp(weight(coordinate.ratio)))}, kernel, mass, merge)
    mass = t.div(("rf", t.fold("sum", a.term), total), ("factorial", total))
    kernel = t.fold("prod", t.mul(("rf", a.term, x.term), carrier))
    return Reference({a: quote(shapes[0]) if shapes else t.ONE}, kernel, mass, merge)


def _coefficient(features: Features, kind: str, weight: int) -> tuple[Any, Term | None]:
    for feature, combination in features.words.items():
        if feature[0] == kind and combination:
            return feature[-1], quote_combination(features.algebra, scaled(combination, features.algebra.of(weight)))
    return None, None


def _gaussian(spec: Spec, x: Variable, features: Features) -> Reference:
    (_, precision), (_, linear) = _coefficient(features, "quadratic", -2), _coefficient(features, "linear", 1)
    if precision is None:
        raise Unable("no quadratic form")
    mean, covariance = fresh(spec, "m", "vector", LINE), fresh(spec, "K", "matrix", Domain("definite"))
    centre = t.entry(t.mul(t.inverse(precision), linear)) if linear else t.ZERO
    gap = t.column(t.sub(x.term, mean.term))
    kernel = t.exp(t.mul(t.neg(t.HALF), t.dot(gap, t.mul(t.inverse(covariance.term), gap))))
    mass = t.power(t.mul(t.power(t.mul(t.num(2), t.PI), t.SIZE), t.det(covariance.term)), t.HALF)
    return Reference({mean: centre, covariance: ("inverse", precision)}, kernel, mass, Induction(step="delete"))


def _wishart(spec: Spec, x: Variable, features: Features) -> Reference:
    """det(X)**p * exp(-trace(B X)), or the same with the inverse of X in the trace."""
    letter, rate = _coefficient(features, "trace", -1)
    powers = [c for feature, c in features.numbers.items() if not isinstance(feature, tuple) and c]
    if rate is None or len(powers) > 1:
        raise Unable("no trace")
    # The atom is the determinant of the variable itself, whichever of the two stands in the trace.
    middle, least = t.mul(t.HALF, t.add(t.SIZE, t.ONE)), t.mul(t.HALF, t.sub(t.SIZE, t.ONE))
    shape = t.add(quote(powers[0]) if powers else t.ZERO, middle)
    matrix = fresh(spec, "V", "matrix", Domain("definite"))
    if letter.kind == "inverse":
        excess = fresh(spec, "a", "scalar", HALF_LINE)
        a, arguments = t.add(excess.term, least), {excess: t.sub(t.neg(shape), least), matrix: rate}
        power, inside, volume = t.neg(t.add(a, middle)), t.mul(matrix.term, ("inverse", x.term)), t.neg(a)
    else:
        half_degrees = fresh(spec, "a", "scalar", replace(HALF_LINE, low=least))
        a, arguments = half_degrees.term, {half_degrees: shape, matrix: ("inverse", rate)}
        power, inside, volume = t.sub(a, middle), t.mul(("inverse", matrix.term), x.term), a
    kernel = t.mul(("pow", ("det", x.term), power), ("exp", t.neg(("trace", inside))))
    return Reference(
        arguments, kernel, t.mul(("multigamma", a), ("pow", ("det", matrix.term), volume)), Induction(step="delete")
    )


def with_size_fixed(term: Term, size: Term) -> Term:
    """With a parameter for the size, wherever it is a number in a formula and not a limit or a subscript."""
    match term:
        case ("size",):
            return size
        case ("sum" | "prod" as fold, body, start, stop):
            return t.fold(fold, with_size_fixed(body, size), start, stop)
        case ("at", _, _):
            return term
    return t.rebuild(term, lambda part: with_size_fixed(part, size))


def quadratic_forms(spec: Spec, law: Law) -> Iterator[tuple[Term, Term, Term]]:
    """Each dot(x - centre, matrix * (x - centre)) in a density, with its matrix and its centre."""
    x = spec[law.drawn[0]].term
    for form in dict.fromkeys(part for part in t.walk(law.density) if t.tag(part) == "dot"):
        left, right = t.children(form)
        *matrix, gap = t.factors(right)
        if matrix and gap == left and x in t.walk(left):
            yield form, t.mul(*matrix), t.neg(t.entry(t.replace(gap, {x: t.ZERO})))
