"""Rewriting terms: into the forms that a search needs."""

from fractions import Fraction
from math import prod

from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term


def _few_values(spec: Spec, term: Term) -> list[Term]:
    """All that a variable or a condition can be, if that is a short list."""
    if term[0] in ("eq", "gt", "ge"):
        return [t.ZERO, t.ONE]
    if term[0] not in ("var", "at"):
        return []
    domain = spec[term[1]].domain
    low, high = (t.number(end) if end else None for end in (domain.low, domain.total or domain.high))
    if not domain.discrete or low is None or high is None or high - low > 12:
        return []
    return list(domain.values) or [t.num(k) for k in range(int(low), int(high) + 1)]


def fixed_total(density: Term, x: Variable) -> tuple[Term, Term]:
    """The factor KroneckerDelta(sum(x), total), and the total, by that factor or by the domain. Each may be ()."""
    whole = ("sum", x.term, t.ONE, t.SIZE)
    for delta in (factor for factor in t.factors(density) if factor[0] == "eq" and x.domain.discrete):
        weights = weights_of(t.bottom_up(t.add(delta[1], *map(t.neg, _summands_of(delta[2]))), _folded))
        if weight := weights.pop(whole, None):
            return delta, _folded(t.add(*(_folded(t.mul(t.num(-w / weight), key)) for key, w in weights.items())))
    return (), x.domain.total or ()


def _summands_of(term: Term) -> tuple[Term, ...]:
    return term[1:] if term[0] == "add" else (term,)


def log_linear(spec: Spec, density: Term, latent: set[str], data: set[str]) -> Term:
    """Write p*z + (1 - p)*(1 - z) as p**z * (1 - p)**(1 - z): a sum that a few-valued z selects from, as a product."""
    op = density[0]
    if not t.names(density) & latent:
        return density
    if op == "mul":
        return t.mul(*(log_linear(spec, factor, latent, data) for factor in density[1:]))
    if op == "prod" or (op == "pow" and density[1][0] != "sum"):
        return (op, log_linear(spec, density[1], latent, data), *density[2:])
    if op == "sum":
        for part in _free_parts(density[1]):
            if part[0] == "at" and part[1] not in latent and spec[part[1]].domain.one_hot:
                return ("prod", ("pow", t.replace(density[1], {part: t.ONE}), part), *density[2:])
    if op == "exp":
        return density
    for part in _free_parts(density):
        values = [] if t.names(part) & latent else _few_values(spec, part)
        if values and t.names(part) & data:
            weights = [t.sub(t.ONE, part), part] if values == [t.ZERO, t.ONE] else [("eq", part, v) for v in values]
            cases = [t.bottom_up(t.replace(density, {part: value}), _folded) for value in values]
            cases = [log_linear(spec, case, latent, data) if t.names(case) & latent else t.ONE for case in cases]
            return t.mul(*(("pow", case, weight) for case, weight in zip(cases, weights, strict=True)))
    return density


def _folded(term: Term) -> Term:
    """With the arithmetic of its numbers done."""
    if term[0] != "mul":
        return t.add(*term[1:]) if term[0] == "add" else term
    number = prod(Fraction(*part[1:]) for part in term[1:] if part[0] == "num")
    return t.mul(t.num(number), *(part for part in term[1:] if part[0] != "num")) if number else t.ZERO


def _free_parts(term: Term) -> list[Term]:
    return [term, *(part for child in t.children(term) if term[0] not in t.BINDERS for part in _free_parts(child))]


def by_coordinate(spec: Spec, density: Term, vectors: set[str]) -> tuple[Term, Term]:
    """A density as (a factor without the vectors, a formula in i whose product over the coordinates is the rest)."""
    op = density[0]
    if not t.names(density) & vectors:
        return density, t.ONE
    if op == "mul":
        pairs = [by_coordinate(spec, factor, vectors) for factor in density[1:]]
        return t.mul(*(pair[0] for pair in pairs)), t.mul(*(pair[1] for pair in pairs))
    if op == "prod" and density[3] == t.SIZE:
        return t.ONE, _from(density[2], density[1], t.ONE)
    if op == "pow" and not t.names(density[2]) & vectors:
        outside, each = by_coordinate(spec, density[1], vectors)
        return t.power(outside, density[2]), t.power(each, density[2])
    if op == "exp" or (op == "pow" and not t.names(density[1]) & vectors):
        outside, each = _summands(density[-1], vectors)
        return (*density[:-1], outside), (*density[:-1], each)
    return density, t.ONE


def _from(start: Term, body: Term, otherwise: Term) -> Term:
    return body if start == t.ONE else ("if", ("gt", t.INDEX, t.add(start, t.MINUS_ONE)), body, otherwise)


def _summands(term: Term, vectors: set[str]) -> tuple[Term, Term]:
    varying = [part for part in t.factors(term) if t.names(part) & vectors]
    if term[0] == "add":
        pairs = [_summands(part, vectors) for part in term[1:]]
        return t.add(*(pair[0] for pair in pairs)), t.add(*(pair[1] for pair in pairs))
    if term[0] == "mul" and len(varying) == 1:
        weight = t.mul(*(part for part in term[1:] if part is not varying[0]))
        outside, each = _summands(varying[0], vectors)
        return t.mul(weight, outside), t.mul(weight, each)
    if term[0] == "dot" and term[1][0] == term[2][0] == "column":
        return t.ZERO, t.mul(term[1][1], term[2][1])
    if varying and term[0] == "sum" and term[3] == t.SIZE:
        return t.ZERO, _from(term[2], term[1], t.ZERO)
    return term, t.ZERO


def weights_of(term: Term) -> dict[Term, Fraction]:
    """A sum, as the rational weight of each of its terms."""
    weights: dict[Term, Fraction] = {}
    for summand in _summands_of(term):
        first, *others = t.factors(summand)
        key, weight = (t.mul(*others), t.number(first)) if first[0] == "num" else (summand, Fraction(1))
        weights[key] = weights.get(key, Fraction(0)) + (weight or 0)
    return {key: weight for key, weight in weights.items() if weight}
