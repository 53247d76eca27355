"""Rewriting a density into the forms that a search needs: log-linear, or a product over the coordinates."""

from math import prod

from workbench.algebra.like_parts import weights_of
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term

FEW_VALUES = 12


def _few_values(spec: Spec, term: Term) -> list[Term]:
    """All that a variable or a condition can be, if that is a short list."""
    if t.tag(term) in ("eq", "gt", "ge"):
        return [t.ZERO, t.ONE]
    if t.tag(term) not in ("var", "at"):
        return []
    domain = spec[t.name_of(term)].domain
    low, high = (t.number(end) if end else None for end in (domain.low, domain.total or domain.high))
    if not domain.discrete or low is None or high is None or high - low > FEW_VALUES:
        return []
    return list(domain.values) or [t.num(k) for k in range(int(low), int(high) + 1)]


def fixed_total(density: Term, x: Variable) -> tuple[Term | None, Term | None]:
    """The factor KroneckerDelta(sum(x), total), if there is one; and the total that this factor or the domain fixes."""
    for delta in (factor for factor in t.factors(density) if t.tag(factor) == "eq" and x.domain.discrete):
        left, right = t.children(delta)
        weights = weights_of(t.bottom_up(t.add(left, *map(t.neg, t.summands(right))), _folded))
        if weight := weights.pop(t.fold("sum", x.term), None):
            return delta, _folded(t.add(*(_folded(t.mul(t.num(-w / weight), key)) for key, w in weights.items())))
    return None, x.domain.total


def log_linear(spec: Spec, density: Term, latent: set[str], data: set[str]) -> Term:
    """Write p*z + (1 - p)*(1 - z) as p**z * (1 - p)**(1 - z): a sum that a few-valued z selects from, as a product."""
    if not t.names(density) & latent:
        return density
    match density:
        case ("mul", *factors):
            return t.mul(*(log_linear(spec, factor, latent, data) for factor in factors))
        case ("prod", body, start, stop):
            return t.fold("prod", log_linear(spec, body, latent, data), start, stop)
        case ("pow", base, exponent) if t.tag(base) != "sum":
            return t.node("pow", log_linear(spec, base, latent, data), exponent)
        case ("sum", body, start, stop):
            for part in (part for part in _free_parts(body) if t.tag(part) == "at"):
                if t.name_of(part) not in latent and spec[t.name_of(part)].domain.one_hot:
                    return t.fold("prod", t.node("pow", t.replace(body, {part: t.ONE}), part), start, stop)
        case ("exp", _):
            return density
    for part in _free_parts(density):
        values = [] if t.names(part) & latent else _few_values(spec, part)
        if values and t.names(part) & data:
            weights = [t.sub(t.ONE, part), part] if values == [t.ZERO, t.ONE] else [t.eq(part, v) for v in values]
            cases = [t.bottom_up(t.replace(density, {part: value}), _folded) for value in values]
            cases = [log_linear(spec, case, latent, data) if t.names(case) & latent else t.ONE for case in cases]
            return t.mul(*(t.node("pow", case, weight) for case, weight in zip(cases, weights, strict=True)))
    return density


def _folded(term: Term) -> Term:
    """A sum or a product, with the arithmetic of its numbers done."""
    if t.tag(term) != "mul":
        return t.add(*t.children(term)) if t.tag(term) == "add" else term
    number = prod(value for value in map(t.number, t.factors(term)) if value is not None)
    return t.mul(t.num(number), *(part for part in t.factors(term) if t.number(part) is None)) if number else t.ZERO


def _free_parts(term: Term) -> list[Term]:
    """The subterms that lie under no sum or product."""
    inner = [] if t.tag(term) in t.BINDERS else t.children(term)
    return [term, *(part for child in inner for part in _free_parts(child))]


def by_coordinate(spec: Spec, density: Term, vectors: set[str]) -> tuple[Term, Term]:
    """A density as (a factor without the vectors, a formula in i whose product over the coordinates is the rest)."""
    if not t.names(density) & vectors:
        return density, t.ONE
    match density:
        case ("mul", *factors):
            pairs = [by_coordinate(spec, factor, vectors) for factor in factors]
            return t.mul(*(outside for outside, _ in pairs)), t.mul(*(each for _, each in pairs))
        case ("prod", body, start, ("size",)):
            return t.ONE, _from(start, body, t.ONE)
        case ("pow", base, exponent) if not t.names(exponent) & vectors:
            outside, each = by_coordinate(spec, base, vectors)
            return t.power(outside, exponent), t.power(each, exponent)
        case ("pow", base, exponent) if not t.names(base) & vectors:
            outside, each = _summands(exponent, vectors)
            return t.node("pow", base, outside), t.node("pow", base, each)
        case ("exp", exponent):
            outside, each = _summands(exponent, vectors)
            return t.exp(outside), t.exp(each)
    return density, t.ONE


def _from(start: Term, body: Term, otherwise: Term) -> Term:
    """A formula in i that is `body` from `start` on."""
    return body if start == t.ONE else t.if_else(t.gt(t.INDEX, t.add(start, t.MINUS_ONE)), body, otherwise)


def _summands(term: Term, vectors: set[str]) -> tuple[Term, Term]:
    """A formula as (a part without the vectors, a formula in i whose sum over the coordinates is the rest)."""
    varying = [part for part in t.factors(term) if t.names(part) & vectors]
    match term:
        case ("add", *summands):
            pairs = [_summands(part, vectors) for part in summands]
            return t.add(*(outside for outside, _ in pairs)), t.add(*(each for _, each in pairs))
        case ("mul", *factors) if len(varying) == 1:
            weight = t.mul(*(part for part in factors if part is not varying[0]))
            outside, each = _summands(varying[0], vectors)
            return t.mul(weight, outside), t.mul(weight, each)
        case ("dot", ("column", left), ("column", right)):
            return t.ZERO, t.mul(left, right)
        case ("sum", body, start, ("size",)) if varying:
            return t.ZERO, _from(start, body, t.ZERO)
    return term, t.ZERO
