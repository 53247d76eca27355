"""Rewriting terms: into the form that a search needs, and into the form that a reader expects."""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from math import prod

from workbench.language import terms as t
from workbench.language.spec import Spec, Variable
from workbench.language.terms import Term


def few_values(spec: Spec, term: Term) -> list[Term]:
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
        weights = _linear(bottom_up(t.add(delta[1], *map(t.neg, _summands_of(delta[2]))), _folded))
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
        values = [] if t.names(part) & latent else few_values(spec, part)
        if values and t.names(part) & data:
            weights = [t.sub(t.ONE, part), part] if values == [t.ZERO, t.ONE] else [("eq", part, v) for v in values]
            cases = [bottom_up(t.replace(density, {part: value}), _folded) for value in values]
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


def bottom_up(term: Term, rule: Callable[[Term], Term]) -> Term:
    return rule(t.rebuild(term, lambda child: bottom_up(child, rule)))


def tidy(spec: Spec, term: Term) -> Term:
    """The same function, as a person would write it. The kernel checks whatever is made of the result."""

    def rule(part: Term) -> Term:
        op = part[0]
        if op == "eq" and part[2] == t.ZERO and part[1][0] == "add" and len(part[1]) == 3:
            for left, right in (part[1][1:], part[1][:0:-1]):
                if right[:2] == ("mul", t.MINUS_ONE) or right[0] == "num":
                    return ("eq", left, t.mul(*right[2:]) if right[0] == "mul" else t.neg(right))
        if op == "sum" and part[2:] == (t.ONE, t.SIZE):
            inner = part[1][1] if part[1][0] == "datasum" else part[1]
            total = spec[inner[1]].domain.total if inner[0] == "at" else None
            if total and (inner is part[1] or not t.names(total)):
                return total if inner is part[1] else t.mul(total, t.SAMPLE_SIZE)
        if op == "exp":
            return _products(part[1])
        if op == "mul":
            return _as_beta(_absorbed(_gathered(t.mul(*part[1:]))))
        return _complements(t.add(*part[1:])) if op == "add" else part

    return bottom_up(term, rule)


def _products(exponent: Term) -> Term:
    """exp(sum(a*log(b))) as prod(b**a)."""
    parts = t.factors(exponent)
    sums = [part for part in parts if part[0] == "add"]
    if len(sums) == 1 and any(p[0] == "log" for p in t.walk(sums[0])):
        weight = [part for part in parts if part is not sums[0]]
        factors = [_products(t.mul(*weight, summand)) for summand in sums[0][1:]]
        plain = t.add(*(factor[1] for factor in factors if factor[0] == "exp"))
        return _gathered(t.mul(*(f for f in factors if f[0] != "exp"), t.ONE if plain == t.ZERO else ("exp", plain)))
    for part in parts:
        logs = [factor for factor in t.factors(part[1]) if factor[0] == "log"] if part[0] == "sum" else []
        if len(logs) == 1:
            weight = [p for p in (*parts, *t.factors(part[1])) if p is not part and p is not logs[0]]
            return ("prod", t.power(logs[0][1], t.mul(*weight)), *part[2:])
    return ("exp", exponent)


def _gathered(product: Term) -> Term:
    """Products over the same coordinates as one, with the exponentials of sums and the powers that count them."""
    outside, bodies = [], {factor[2:]: [factor[1]] for factor in t.factors(product) if factor[0] == "prod"}
    for limits, body in bodies.items():
        body[:] = [factor[1] for factor in t.factors(product) if factor[0] == "prod" and factor[2:] == limits]
    for factor in t.factors(product):
        inside = [(limits, each) for limits in bodies if factor[0] != "prod" and (each := _share(factor, limits))]
        if inside:
            bodies[inside[0][0]].append(inside[0][1])
        elif factor[0] != "prod":
            outside.append(factor)
    return t.mul(*outside, *(("prod", _as_beta(_absorbed(t.mul(*body))), *limits) for limits, body in bodies.items()))


def _share(factor: Term, limits: Term) -> Term | None:
    """What a factor gives to each term of a product, if it is exp(sum(...)), or a power by their number."""
    if factor[0] == "exp":
        *weights, last = t.factors(factor[1])
        return ("exp", t.mul(*weights, last[1])) if last[0] == "sum" and last[2:] == limits else None
    if factor[0] != "pow" or factor[1][0] == "num" or limits[1] != t.SIZE:
        return None
    count = t.add(t.SIZE, t.sub(t.ONE, limits[0]))
    opposite = t.add(t.neg(t.SIZE), t.sub(limits[0], t.ONE))
    return factor[1] if factor[2] == count else t.div(t.ONE, factor[1]) if factor[2] == opposite else None


def _absorbed(product: Term) -> Term:
    """(a + exp(x))*exp(-x) as 1 + a*exp(-x)."""
    parts = list(t.factors(product))
    for small in (part for part in parts if part[0] == "exp" and part[1][:2] == ("mul", t.MINUS_ONE)):
        large = ("exp", t.mul(*small[1][2:]))
        for total in (part for part in parts if part[0] == "add" and large in part[1:]):
            others = t.add(*(summand for summand in total[1:] if summand != large))
            parts.remove(small)
            parts.remove(total)
            return t.mul(*parts, t.add(t.ONE, t.mul(others, small)))
    return product


def _as_beta(product: Term) -> Term:
    """gamma(a)*gamma(b)/gamma(a + b) as beta(a, b)."""
    parts = list(t.factors(product))
    for first, second in combinations([part for part in parts if part[0] == "gamma"], 2):
        for below in (p for p in parts if p[0] == "pow" and p[1][0] == "gamma" and p[2] == t.MINUS_ONE):
            if _linear(t.add(first[1], second[1])) == _linear(below[1][1]):
                for used in (first, second, below):
                    parts.remove(used)
                return t.mul(*parts, ("beta", *sorted((first[1], second[1]), key=lambda a: len(_linear(a)))))
    return product


def _linear(term: Term) -> dict[Term, Fraction]:
    weights: dict[Term, Fraction] = {}
    for summand in _summands_of(term):
        first, *others = t.factors(summand)
        key, weight = (t.mul(*others), t.number(first)) if first[0] == "num" else (summand, Fraction(1))
        weights[key] = weights.get(key, Fraction(0)) + (weight or 0)
    return {key: weight for key, weight in weights.items() if weight}


def _complements(total: Term) -> Term:
    """n - sum(delta) as the number of observations at which the delta is 0."""
    weights = _linear(total)
    for key, weight in weights.items():
        if key[0] == "datasum" and key[1][0] == "eq" and weights.get(t.SAMPLE_SIZE) == -weight:
            others = [t.mul(t.num(w), k) for k, w in weights.items() if k not in (key, t.SAMPLE_SIZE)]
            return t.add(*others, t.mul(t.num(-weight), ("datasum", t.sub(t.ONE, key[1]))))
    return total
