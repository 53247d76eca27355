"""Guessing a normalising constant in closed form. The kernel then proves that the quotient has mass 1."""

from collections.abc import Iterator

from workbench.kernel.errors import Impossible, Unable
from workbench.kernel.laws import check_independent, product_mass
from workbench.kernel.layouts import head_length
from workbench.kernel.projection import Fibre, projected
from workbench.kernel.proof import Proof
from workbench.kernel.quoting import quote, quote_combination
from workbench.kernel.scope import Layout
from workbench.kernel.values import Value
from workbench.kernel.views import Declaring
from workbench.kernel.words import scaled
from workbench.language import terms as t
from workbench.language.spec import Spec
from workbench.language.terms import Term
from workbench.prover.advisor import Search
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.features import Features, logarithm
from workbench.prover.spelling import by_coordinate, tidy


def product_method(spec: Spec, role: str, density: Term) -> dict[str, Term]:
    drawn = spec.laws[role].drawn
    outside, each = by_coordinate(spec, density, {name for name in drawn if spec[name].shape != "scalar"})
    check_independent(spec, drawn, outside, each)
    return {"outside": outside, "each": each}


def constants(spec: Spec, role: str) -> Iterator[Term]:
    for guess in (_of_a_product, _of_a_kernel, _of_a_chain):
        try:
            term = tidy(spec, guess(spec, role))
        except (Unable, Impossible):
            continue
        if not any(part[0] in ("integral", "series", "hyperu") for part in t.walk(term)):
            yield term


def _given(spec: Spec, role: str, tail: int = 0, layout: Layout | None = None) -> Declaring:
    return loosely(Declaring(scratch(spec, tail, layout), spec.closure(spec.parameters(role))))


def _of_a_product(spec: Spec, role: str) -> Term:
    view = _given(spec, role)
    mass = product_mass(Proof(spec, Search()), role, view, product_method(spec, role, spec.laws[role].density))
    return as_model_term(quote(mass), view.scope.layout)


def _of_a_chain(spec: Spec, role: str) -> Term:
    """The mass at size 1, times the factor of each step."""
    law = spec.laws[role]
    factor = step_factor(spec, role, "delete")
    first = Fibre(Proof(spec, Search()), role, _given(spec, role, layout=Layout(1)), None, ()).mass(law.density)
    each = t.replace(factor, {t.SIZE: t.INDEX})
    if not t.has_index(each):
        return t.mul(quote(first), ("pow", each, t.add(t.SIZE, t.MINUS_ONE)))
    return t.mul(quote(first), ("prod", each, t.num(2), t.SIZE))


def step_factor(spec: Spec, role: str, how: str) -> Term:
    """The marginal over the coarser density, with every few-valued drawn variable at its least value."""
    law, fine = spec.laws[role], _given(spec, role, 2 if how == "merge" else 1)
    coarse = Declaring(projected(fine, how), law.drawn, law.drawn)
    for name in law.drawn:
        if spec[name].domain.discrete and spec[name].domain.low and not spec[name].domain.total:
            coarse.rules[name] = lambda position, name=name: coarse.ends(name, position)[0]  # type: ignore[index]
    ratio = Fibre(Proof(spec, Search()), role, fine, coarse, ()).marginal(law.density, how) / coarse.number(law.density)
    return as_model_term(quote(ratio), fine.scope.layout)


def _of_a_kernel(spec: Spec, role: str) -> Term:
    """For one vector or matrix whose log density is linear in the features of a classical integral."""
    law = spec.laws[role]
    if len(law.drawn) > 1 or head_length(spec):
        raise Unable("not one vector or matrix")
    variable, view = spec[law.drawn[0]], loosely(Declaring(_given(spec, role), law.drawn, law.drawn))
    features = Features(view.scope, {variable.name}).add(logarithm(view.number(law.density)))
    if variable.shape == "matrix":
        reference, mass = _wishart(features, variable.term)
    elif variable.domain.total:
        reference, mass = _on_a_simplex(features, view, variable.term, variable.domain.total, variable.domain.discrete)
    else:
        reference, mass = _gaussian(features, variable.term)
    reference, mass = (as_model_term(term, view.scope.layout) for term in (reference, mass))
    return t.mul(as_model_term(quote(view.number(law.density) / view.number(reference)), view.scope.layout), mass)


def _over(op: str, body: Term) -> Term:
    return (op, body, t.ONE, t.SIZE)


def _on_a_simplex(features: Features, view: Declaring, x: Term, total: Term, discrete: bool) -> tuple[Term, Term]:
    """The Dirichlet integral, and the multinomial theorem."""
    coordinate = view.number(x, view.generic[0])
    feature = coordinate.ratio if discrete else view.algebra.log_atom(coordinate.ratio)
    weight = features.numbers.get((view.algebra.one.ratio, feature), view.algebra.zero)
    if discrete:
        odds = quote(view.algebra.exp(weight))
        carrier = t.ONE if total == t.ONE else ("pow", ("factorial", x), t.MINUS_ONE)
        return _over("prod", t.mul(("pow", odds, x), carrier)), t.div(
            ("pow", _over("sum", odds), total), ("factorial", total)
        )
    shape = quote(weight + 1)
    return _over("prod", ("pow", x, quote(weight))), t.div(
        _over("prod", ("gamma", shape)), ("gamma", _over("sum", shape))
    )


def _coefficient(features: Features, kind: str, weight: int) -> tuple[object, Term] | None:
    for feature, combination in features.words.items():
        if feature[0] == kind and combination:
            return feature[-1], quote_combination(features.algebra, scaled(combination, features.algebra.of(weight)))
    return None


def _gaussian(features: Features, x: Term) -> tuple[Term, Term]:
    quadratic, linear = _coefficient(features, "quadratic", -2), _coefficient(features, "linear", 1)
    if quadratic is None:
        raise Unable("no quadratic form")
    column, precision, half = ("column", x), quadratic[1], ("num", 1, 2)
    exponent = t.mul(t.neg(half), ("dot", column, t.mul(precision, column)))
    mass = ("pow", t.div(("pow", t.mul(t.num(2), ("pi",)), t.SIZE), ("det", precision)), half)
    if linear:
        exponent = t.add(exponent, ("dot", column, linear[1]))
        mass = t.mul(mass, ("exp", t.mul(half, ("dot", linear[1], t.mul(("inverse", precision), linear[1])))))
    return ("exp", exponent), mass


def _wishart(features: Features, x: Term) -> tuple[Term, Term]:
    """det(X)**p * exp(-trace(B X)), or the same with the inverse of X in the trace."""
    trace, algebra = _coefficient(features, "trace", -1), features.algebra
    powers: list[Value] = [c for feature, c in features.numbers.items() if not isinstance(feature, tuple)]
    if trace is None or len(powers) > 1:
        raise Unable("no trace")
    power, inverted = quote(powers[0] if powers else algebra.zero), trace[0].kind == "inverse"  # type: ignore[attr-defined]
    shape = t.add(power, t.mul(("num", 1, 2), t.add(t.SIZE, t.ONE)))
    shape = t.neg(shape) if inverted else shape
    reference = t.mul(
        ("pow", ("det", x), power), ("exp", t.neg(("trace", t.mul(trace[1], ("inverse", x) if inverted else x))))
    )
    return reference, t.mul(("multigamma", shape), ("pow", ("det", trace[1]), t.neg(shape)))
