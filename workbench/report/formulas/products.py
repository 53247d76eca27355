"""Products as a textbook writes them: one product sign, beta functions, 1 + c*exp(-x) for (c + exp(x))/exp(x)."""

from fractions import Fraction
from itertools import combinations

from workbench.report.formulas.gathering import from_summands, product, summands, total, without
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


def textbook(term: Term) -> Term:
    """Of a node whose parts are gathered already."""
    if term[0] == "exp":
        return _from_logarithms(term)
    return _betas(_small_exponentials(_under_one_sign(term))) if term[0] == "mul" else term


def _from_logarithms(term: Term) -> Term:
    """exp(sum(a*log(b))) is prod(b**a)."""
    signs, rest = list[Term](), list[Term]()
    for part, weight in _expanded(term[1]).items():
        sums, others = _picked(part, "sum")
        if len(sums) != 1 or t.has_index(others) or "log" not in (node[0] for node in t.walk(part)):
            rest.append(product(t.num(weight), part))
            continue
        for inner, count in _expanded(sums[0][1]).items():
            logs, exponent = _picked(inner, "log")
            if len(logs) == 1:
                signs.append(
                    ("prod", ("pow", logs[0][1], product(t.num(weight * count), others, exponent)), *sums[0][2:])
                )
            else:
                rest.append(product(t.num(weight * count), others, ("sum", inner, *sums[0][2:])))
    return product(("exp", total(*rest)), *(("prod", product(sign[1]), *sign[2:]) for sign in signs)) if signs else term


def _picked(term: Term, op: str) -> tuple[list[Term], Term]:
    """The factors of one kind, and the product of the others."""
    return [f for f in t.factors(term) if f[0] == op], t.mul(*(f for f in t.factors(term) if f[0] != op))


def _under_one_sign(term: Term) -> Term:
    signs = [factor for factor in term[1:] if factor[0] == "prod"]
    if len(signs) != 1:
        return term
    (_, body, *ends), inside, outside = signs[0], [], []
    count = total(ends[1], t.neg(ends[0]), t.ONE)
    for factor in (factor for factor in term[1:] if factor[0] != "prod" and not t.has_index(term)):
        if factor[0] == "pow" and factor[1][0] == "gamma" and total(factor[2], count) == t.ZERO:
            inside.append(t.power(factor[1], t.MINUS_ONE))
        elif factor[0] == "exp" and "exp" in (part[0] for part in t.walk(body)):
            parts = summands(factor[1])
            sums = {part: c for part, c in parts.items() if part[0] == "sum" and list(part[2:]) == ends}
            inside += [("exp", t.mul(t.num(c), part[1])) for part, c in sums.items()]
            outside.append(("exp", from_summands({part: c for part, c in parts.items() if part not in sums})))
        else:
            outside.append(factor)
    return product(*outside, ("prod", textbook(product(body, *inside)), *ends)) if inside else term


def _expanded(term: Term) -> dict[Term, Fraction]:
    def terms(part: Term) -> list[Term]:
        sums = [k for k, factor in enumerate(part) if k and part[0] == "mul" and factor[0] == "add"]
        spread = (t.mul(*part[1 : sums[0]], one, *part[sums[0] + 1 :]) for one in part[sums[0]][1:]) if sums else ()
        return [term for one in spread for term in terms(one)] or [part]

    return summands(*(one for part in (term[1:] if term[0] == "add" else [term]) for one in terms(part)))


def _small_exponentials(term: Term) -> Term:
    factors = t.factors(term)
    growth = next((factor for factor in factors if factor[0] == "exp"), None)
    for factor in factors if growth else ():
        base, power = factor[1:] if factor[0] == "pow" else (factor, t.ONE)
        for large in (part for part in base[1:] if base[0] == "add" and part[0] == "exp"):
            left = without(_expanded(growth[1]), _expanded(product(power, large[1])), Fraction(-1))  # type: ignore[index]
            if left is not None:
                rest = product(total(base, t.neg(large)), ("exp", total(t.neg(large[1]))))
                others = [other for other in factors if other not in (factor, growth)]
                return product(*others, t.power(t.add(t.ONE, rest), power), ("exp", from_summands(left)))
    return term


def _betas(term: Term) -> Term:
    """Only where no other gamma function is left beside it."""
    factors = t.factors(term)
    gammas = [factor for factor in factors if (factor[1] if factor[0] == "pow" else factor)[0] == "gamma"]
    for first, second in combinations(gammas if len(gammas) == 3 else (), 2):
        (third,) = (factor for factor in gammas if factor not in (first, second))
        quotient = first[0] == second[0] == "gamma" and third[::2] == ("pow", t.MINUS_ONE)
        if quotient and total(first[1], second[1], t.neg(third[1][1])) == t.ZERO:
            return t.mul(*(factor for factor in factors if factor not in gammas), ("beta", first[1], second[1]))
    return term
