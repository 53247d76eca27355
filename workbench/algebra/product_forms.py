"""The spelling in which a derived prior, update or constant enters a model.

A completed model is hashed, so a change here changes hashes that users keep. Improve what readers see in
`simplifying.py` instead, which reports apply afterwards.
"""

from collections.abc import Iterable
from itertools import combinations

from workbench.algebra.fixed_totals import fixed_sum
from workbench.algebra.like_parts import weights_of
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

Limits = tuple[Term, Term]  # the start and the stop of a sum or product


def as_written(spec: Spec, term: Term) -> Term:
    """The same function, as a person would write it. The kernel checks whatever is made of the result."""

    def rule(part: Term) -> Term:
        match part:
            case ("eq", difference, t.ZERO) if len(summands := t.summands(difference)) == 2:
                for left, right in (summands, summands[::-1]):
                    if opposite := t.neg(right) if t.tag(right) == "num" else _negated(right):
                        return t.eq(left, opposite)
            case ("sum", *_):
                return fixed_sum(spec, part) or part
            case ("exp", exponent):
                return _products(exponent)
            case ("mul", *factors):
                return _as_beta(_absorbed(_gathered(t.mul(*factors))))
            case ("add", *parts):
                return _complements(t.add(*parts))
        return part

    return t.bottom_up(term, rule)


def _negated(term: Term) -> Term | None:
    """The x of a product -1*x."""
    first, *others = t.factors(term)
    return t.mul(*others) if first == t.MINUS_ONE and others else None


def _arguments(tag: str, terms: Iterable[Term]) -> dict[Term, Term]:
    """The terms that are this function of one argument, each with that argument."""
    return {term: t.children(term)[0] for term in terms if t.tag(term) == tag}


def _products(exponent: Term) -> Term:
    """Write exp(sum(a*log(b))) as prod(b**a)."""
    parts = t.factors(exponent)
    sums = [part for part in parts if t.tag(part) == "add"]
    if len(sums) == 1 and t.contains(sums[0], "log"):
        weight = [part for part in parts if part is not sums[0]]
        factors = [_products(t.mul(*weight, summand)) for summand in t.summands(sums[0])]
        plain = t.add(*(t.children(factor)[0] for factor in factors if t.tag(factor) == "exp"))
        return _gathered(t.mul(*(f for f in factors if t.tag(f) != "exp"), t.ONE if plain == t.ZERO else t.exp(plain)))
    for part in parts:
        match part:
            case ("sum", body, start, stop) if len(logs := [f for f in t.factors(body) if t.tag(f) == "log"]) == 1:
                weight = [p for p in (*parts, *t.factors(body)) if p is not part and p is not logs[0]]
                return t.fold("prod", t.power(t.children(logs[0])[0], t.mul(*weight)), start, stop)
    return t.exp(exponent)


def _gathered(product: Term) -> Term:
    """Write products over the same coordinates as one, with the exponentials of sums and the powers that count them."""
    bodies: dict[Limits, list[Term]] = {}
    others: list[Term] = []
    for factor in t.factors(product):
        match factor:
            case ("prod", body, start, stop):
                bodies.setdefault((start, stop), []).append(body)
            case _:
                others.append(factor)
    outside: list[Term] = []
    for factor in others:
        shares = [(body, each) for limits, body in bodies.items() if (each := _share(factor, limits))]
        home, part = shares[0] if shares else (outside, factor)
        home.append(part)
    gathered = (t.fold("prod", _as_beta(_absorbed(t.mul(*body))), *limits) for limits, body in bodies.items())
    return t.mul(*outside, *gathered)


def _share(factor: Term, limits: Limits) -> Term | None:
    """What a factor gives to each term of a product, if it is exp(sum(...)), or a power by their number."""
    start, stop = limits
    match factor:
        case ("exp", exponent):
            *weights, last = t.factors(exponent)
            body, *own = t.children(last) if t.tag(last) == "sum" else [last]
            return t.exp(t.mul(*weights, body)) if own == [start, stop] else None
        case ("pow", base, count) if t.tag(base) != "num" and stop == t.SIZE:
            if count == t.add(t.SIZE, t.sub(t.ONE, start)):
                return base
            return t.div(t.ONE, base) if count == t.add(t.neg(t.SIZE), t.sub(start, t.ONE)) else None
    return None


def _absorbed(product: Term) -> Term:
    """Write (a + exp(x))*exp(-x) as 1 + a*exp(-x)."""
    parts = list(t.factors(product))
    for small, exponent in _arguments("exp", parts).items():
        opposite = _negated(exponent)
        large = opposite and t.exp(opposite)
        for total in (part for part in parts if t.tag(part) == "add" and large in t.summands(part)):
            others = t.add(*(summand for summand in t.summands(total) if summand != large))
            parts.remove(small)
            parts.remove(total)
            return t.mul(*parts, t.add(t.ONE, t.mul(others, small)))
    return product


def _as_beta(product: Term) -> Term:
    """Write gamma(a)*gamma(b)/gamma(a + b) as beta(a, b)."""
    parts = list(t.factors(product))
    for first, second in combinations([part for part in parts if t.tag(part) == "gamma"], 2):
        shapes = [*t.children(first), *t.children(second)]
        for below in parts:
            match below:
                case ("pow", ("gamma", total), t.MINUS_ONE) if weights_of(t.add(*shapes)) == weights_of(total):
                    for used in (first, second, below):
                        parts.remove(used)
                    return t.mul(*parts, t.node("beta", *sorted(shapes, key=lambda shape: len(weights_of(shape)))))
    return product


def _complements(total: Term) -> Term:
    """Write n - sum(delta) as the number of observations at which the delta is 0."""
    weights = weights_of(total)
    for key, delta in _arguments("datasum", weights).items():
        if t.tag(delta) == "eq" and weights.get(t.SAMPLE_SIZE) == -weights[key]:
            others = [t.mul(t.num(w), k) for k, w in weights.items() if k not in (key, t.SAMPLE_SIZE)]
            return t.add(*others, t.mul(t.num(-weights[key]), t.datasum(t.sub(t.ONE, delta))))
    return total
