"""Products as a textbook writes them: one product sign, beta functions, 1 + c*exp(-x) for (c + exp(x))/exp(x)."""

from fractions import Fraction
from itertools import permutations

from workbench.algebra.gathering import picked, product, summands, total, without
from workbench.algebra.like_parts import weighted_sum
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


def textbook(term: Term) -> Term:
    """Rewrite one node, whose parts are gathered already."""
    match term:
        case ("exp", exponent):
            return _from_logarithms(exponent)
        case ("mul", *_):
            return _tidied_product(term)
    return term


def _tidied_product(term: Term) -> Term:
    return _betas(_small_exponentials(_under_one_sign(term)))


def _from_logarithms(exponent: Term) -> Term:
    """The exponential of this, with exp(sum(a*log(b))) written as prod(b**a)."""
    products: list[Term] = []
    rest: list[Term] = []
    for part, weight in _expanded(exponent).items():
        sums, others = picked(part, "sum")
        if len(sums) != 1 or any(map(t.has_index, others)) or not t.contains(part, "log"):
            rest.append(product(t.num(weight), part))
            continue
        body, first, last = t.children(sums[0])
        for inner, count in _expanded(body).items():
            logs, coefficients = picked(inner, "log")
            if len(logs) == 1:
                (base,) = t.children(logs[0])
                power = t.node("pow", base, product(t.num(weight * count), *others, *coefficients))
                products.append(t.fold("prod", product(power), first, last))
            else:
                rest.append(product(t.num(weight * count), *others, t.fold("sum", inner, first, last)))
    if not products:
        return t.exp(exponent)
    return _tidied_product(product(t.exp(total(*rest)), *products))


def _under_one_sign(term: Term) -> Term:
    """Move gamma(a)**size or its reciprocal, and the sums in an exponential, into the term's only product."""
    products, others = picked(term, "prod")
    if len(products) != 1 or t.has_index(term):
        return term
    body, first, last = t.children(products[0])
    count = total(last, t.neg(first), t.ONE)
    inside: list[Term] = []
    outside: list[Term] = []
    for factor in others:
        match factor:
            case ("pow", base, exponent) if t.tag(base) == "gamma" and total(exponent, count) == t.ZERO:
                inside.append(t.power(base, t.MINUS_ONE))
            case ("pow", base, exponent) if t.tag(base) == "gamma" and total(exponent, t.neg(count)) == t.ZERO:
                inside.append(base)
            case ("exp", exponent) if t.contains(body, "exp"):
                parts = summands(exponent)
                for part in [part for part in parts if t.tag(part) == "sum"]:
                    summand, *ends = t.children(part)
                    if ends == [first, last]:
                        inside.append(t.exp(t.mul(t.num(parts.pop(part)), summand)))
                outside.append(t.exp(weighted_sum(parts)))
            case _:
                outside.append(factor)
    return product(*outside, t.fold("prod", textbook(product(body, *inside)), first, last)) if inside else term


def _expanded(term: Term) -> dict[Term, Fraction]:
    """The summands of the term, with each product of sums multiplied out."""

    def multiplied_out(part: Term) -> list[Term]:
        factors = t.factors(part) if t.tag(part) == "mul" else ()
        for k, factor in enumerate(factors):
            if t.tag(factor) == "add":
                spread = (t.mul(*factors[:k], summand, *factors[k + 1 :]) for summand in t.children(factor))
                return [each for one in spread for each in multiplied_out(one)]
        return [part]

    return summands(*(each for part in t.summands(term) for each in multiplied_out(part)))


def _small_exponentials(term: Term) -> Term:
    """Take the exponential out of a factor (c + exp(x))**k, where another factor cancels it."""
    exponentials, _ = picked(term, "exp")
    if not exponentials:
        return term
    growth, factors = exponentials[0], t.factors(term)
    (rate,) = t.children(growth)
    for factor in factors:
        base, power = t.base_and_exponent(factor)
        for large in t.children(base) if t.tag(base) == "add" else []:
            if t.tag(large) != "exp":
                continue
            (exponent,) = t.children(large)
            left = without(_expanded(rate), _expanded(product(power, exponent)), Fraction(-1))
            if left is not None:
                rest = product(total(base, t.neg(large)), t.exp(total(t.neg(exponent))))
                others = [other for other in factors if other not in (factor, growth)]
                return product(*others, t.power(t.add(t.ONE, rest), power), t.exp(weighted_sum(left)))
    return term


def _betas(term: Term) -> Term:
    """Write gamma(a)*gamma(b)/gamma(a + b) as a beta function, if no other gamma function is left beside it."""
    factors = t.factors(term)
    gammas = [factor for factor in factors if t.tag(t.base_and_exponent(factor)[0]) == "gamma"]
    for first, second, third in permutations(gammas, 3) if len(gammas) == 3 else []:
        match first, second, third:
            case ("gamma", a), ("gamma", b), ("pow", ("gamma", c), ("num", -1, 1)) if total(a, b, t.neg(c)) == t.ZERO:
                return t.mul(*(factor for factor in factors if factor not in gammas), ("beta", a, b))
    return term
