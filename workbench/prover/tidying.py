"""Rewriting a term that the prover found into the form that a reader expects."""

from itertools import combinations

from workbench.prover.spelling import weights_of
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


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

    return t.bottom_up(term, rule)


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
    outside, products = [], [factor for factor in t.factors(product) if factor[0] == "prod"]
    bodies = {first[2:]: [other[1] for other in products if other[2:] == first[2:]] for first in products}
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
            if weights_of(t.add(first[1], second[1])) == weights_of(below[1][1]):
                for used in (first, second, below):
                    parts.remove(used)
                return t.mul(*parts, ("beta", *sorted((first[1], second[1]), key=lambda a: len(weights_of(a)))))
    return product


def _complements(total: Term) -> Term:
    """n - sum(delta) as the number of observations at which the delta is 0."""
    weights = weights_of(total)
    for key, weight in weights.items():
        if key[0] == "datasum" and key[1][0] == "eq" and weights.get(t.SAMPLE_SIZE) == -weight:
            others = [t.mul(t.num(w), k) for k, w in weights.items() if k not in (key, t.SAMPLE_SIZE)]
            return t.add(*others, t.mul(t.num(-weight), ("datasum", t.sub(t.ONE, key[1]))))
    return total
