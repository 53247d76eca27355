"""Guessing a normalising constant in closed form. The kernel then proves that the quotient has mass 1."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.algebra.factorising import by_coordinate, fixed_total
from workbench.algebra.product_forms import as_written
from workbench.algebra.quoting import quote
from workbench.kernel.claims.products import check_independent, product_mass
from workbench.kernel.claims.projection import Fibre, Projection, projected
from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.prover.advisor import Search
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.prover.references import classical
from workbench.rules.rare.radial import RADIUS, RATE, OneSum, tilt, with_radius
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, LINE, Spec
from workbench.syntax.terms import Term


def product_form(spec: Spec, role: str, density: Term) -> tuple[Term, Term]:
    """The factor outside a product over the coordinates, and the factor of each."""
    drawn = spec.laws[role].drawn
    outside, each = by_coordinate(spec, density, {name for name in drawn if spec[name].shape != "scalar"})
    check_independent(spec, drawn, outside, each)
    return outside, each


def one_sum_rules(spec: Spec, role: str, density: Term) -> Iterator[OneSum]:
    """For each sum that the density might be a function of: the weights, the profile, and the transform's power."""
    drawn, wider = set(spec.laws[role].drawn), with_radius(spec)
    forms = [part for part in t.walk(density) if t.tag(part) in ("sum", "dot") and t.names(part) & drawn]
    for form, summand in ((form, _summand(form)) for form in dict.fromkeys(forms)):
        if summand is None:
            continue
        profile, each = by_coordinate(spec, t.replace(density, {form: ("var", RADIUS)}), drawn)
        if t.names(profile) & drawn:
            continue
        view = loosely(Declaring(scratch(wider), (*spec.closure(spec.parameters(role)), RATE)))
        tilted, rate = tilt(each, summand), view.scalar(RATE, None)
        transform = product_mass(Proof(wider, Search()), role, view, t.ONE, tilted)
        power = -view.algebra.of(view.algebra.factors(transform).get(rate.ratio, 0))
        yield OneSum(each=each, summand=summand, profile=profile, power=as_model_term(quote(power), view.scope.layout))


def _summand(form: Term) -> Term | None:
    match form:
        case ("sum", body, _, _):
            return body
        case ("dot", ("column", left), ("column", right)):
            return t.mul(left, right)
    return None


def constants(spec: Spec, role: str) -> Iterator[Term]:
    for guess in (_of_a_product, _of_a_reference, _of_a_chain, _of_the_whole, _of_small_sizes, _but_at_one_value):
        try:
            term = as_written(spec, guess(spec, role))
        except (Unable, Impossible):
            continue
        if not t.contains(term, "integral", "series", "hyperu", "digamma"):
            yield term


def _at_size(spec: Spec, role: str, size: int) -> Term:
    view = _given(spec, role, layout=Layout(size))
    return quote(Fibre(Proof(spec, Search()), role, view, None, ()).mass(spec.laws[role].density))


def _of_the_whole(spec: Spec, role: str) -> Term:
    """Where the total is fixed: the density of one block, at the sums of the parameters."""
    law = spec.laws[role]
    delta, total = fixed_total(law.density, x := spec[law.drawn[0]])
    if not total or len(law.drawn) > 1:
        raise Unable("the total is not fixed")
    outside, each = by_coordinate(spec, t.replace(law.density, {delta: t.ONE} if delta else {}), {x.name})
    merged = {part: t.fold("sum", part) for part in t.walk(each) if t.tag(part) == "at"}
    return t.mul(outside, t.replace(each, merged | {x.term: total}))


def _of_small_sizes(spec: Spec, role: str) -> Term:
    """If every step has the factor that the first has."""
    if not spec.ordered or any(spec[name].shape != "scalar" for name in spec.parameters(role)):
        raise Unable("the steps differ")
    first, second = (_at_size(spec, role, size) for size in (1, 2))
    return t.mul(first, ("pow", t.div(second, first), t.add(t.SIZE, t.MINUS_ONE)))


def _but_at_one_value(spec: Spec, role: str) -> Term:
    """A product whose factor is 0/0 where the one real parameter is 0, or 1 if it is positive."""
    law, real = spec.laws[role], [spec[name] for name in spec.parameters(role) if not spec[name].domain.discrete]
    if len(real) != 1 or real[0].domain not in (LINE, HALF_LINE):
        raise Unable("the constant has no closed form")
    (theta,), value = real, t.ZERO if real[0].domain == LINE else t.ONE
    above = [replace(v, domain=replace(v.domain, low=value)) if v is theta else v for v in spec.variables]
    generic = as_written(spec, _of_a_product(replace(spec, variables=tuple(above)), role))
    fixed = replace(law, density=t.replace(law.density, {theta.term: value}))
    special = as_written(spec, _of_a_product(replace(spec, laws={**spec.laws, role: fixed}), role))
    if theta.shape == "scalar":
        return ("if", ("eq", theta.term, value), special, ("abs", generic))
    special_body = next((t.children(f)[0] for f in t.factors(special) if t.tag(f) == "prod"), t.ONE)
    for product in t.factors(generic):
        match product:
            case ("prod", body, start, stop):
                each = t.if_else(t.eq(theta.term, value), special_body, t.node("abs", body))
                return t.replace(generic, {product: t.fold("prod", each, start, stop)})
    return generic


def _of_a_reference(spec: Spec, role: str) -> Term:
    for _, mass in classical(spec, role):
        return mass
    raise Unable("no reference family")


def _given(spec: Spec, role: str, tail: int = 0, layout: Layout | None = None) -> Declaring:
    return loosely(Declaring(scratch(spec, tail, layout), spec.closure(spec.parameters(role))))


def _of_a_product(spec: Spec, role: str) -> Term:
    view = _given(spec, role)
    mass = product_mass(Proof(spec, Search()), role, view, *product_form(spec, role, spec.laws[role].density))
    return as_model_term(quote(mass), view.scope.layout)


def _of_a_chain(spec: Spec, role: str) -> Term:
    """The mass at size 1, times the factor of each step."""
    each, first = t.replace(step_factor(spec, role, "delete"), {t.SIZE: t.INDEX}), _at_size(spec, role, 1)
    if not t.has_index(each):
        return t.mul(first, ("pow", each, t.add(t.SIZE, t.MINUS_ONE)))
    return t.mul(first, ("prod", each, t.num(2), t.SIZE))


def step_factor(spec: Spec, role: str, how: Projection) -> Term:
    """The marginal over the coarser density, with every discrete drawn variable at its least value."""
    law, fine = spec.laws[role], _given(spec, role, 2 if how == "merge" else 1)
    coarse = Declaring(projected(fine, how), law.drawn, law.drawn)
    for name in law.drawn:
        if spec[name].domain.discrete and spec[name].domain.low and not spec[name].domain.total:
            coarse.rules[name] = lambda position, name=name: coarse.ends(name, position)[0]  # type: ignore[index]
    ratio = Fibre(Proof(spec, Search()), role, fine, coarse, ()).marginal(law.density, how) / coarse.number(law.density)
    return as_model_term(quote(ratio), fine.scope.layout)
