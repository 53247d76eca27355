"""A term of the kernel's as a person would write it. The value is unchanged."""

from fractions import Fraction

from workbench.algebra.fixed_totals import fixed_sum
from workbench.algebra.gathering import gathered, is_array, product, summands, total, without
from workbench.algebra.like_parts import weighted_sum
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.textbook import textbook
from workbench.syntax import terms as t
from workbench.syntax.arrays import has_arrays
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

_NUMBERS_OF_ARRAYS = ("det", "trace", "dot", "multigamma_of")
_OF_ARRAYS = ("array", "identity", "matrix", "column", "eye", "multigamma_of")


def simplified(spec: Spec, term: Term) -> Term:
    """The term with its sums and products gathered, and with what the domains fix put in."""
    if has_arrays(spec) and t.contains(term, *_OF_ARRAYS):
        return _around_arrays(spec, term)
    signs = Signs(spec)

    def is_whole(part: Term) -> bool:
        plain = t.bottom_up(part, lambda each: t.children(each)[0] if t.tag(each) in ("bound", "copy") else each)
        return set(spec.in_order(t.names(plain))) == t.names(plain) and signs.whole(plain)

    def rule(part: Term) -> Term:
        match part:
            case ("gamma", ("add", *rest, ("num", 1, 1))) if all(map(is_whole, rest)):
                return ("factorial", t.add(*rest))
            case ("sum", *_) if fixed := fixed_sum(spec, part):
                return gathered(fixed)
        return textbook(gathered(part))

    return t.bottom_up(term, rule)


def _around_arrays(spec: Spec, term: Term) -> Term:
    """Only numbers are gathered, since the rules for matrices take them all to be symmetric and of one size."""
    match term:
        case ("det", ("inverse", square)):
            return t.power(_around_arrays(spec, t.det(square)), t.MINUS_ONE)
        case ("transpose", ("transpose", array)):
            return _around_arrays(spec, array)
        case ("transpose", ("array" | "matrix", name) as symmetric) if spec[name].domain.kind == "definite":
            return symmetric
    symbols: dict[Term, Term] = {}

    def hidden(part: Term) -> Term:
        if t.tag(part) in _NUMBERS_OF_ARRAYS and part != term:
            return symbols.setdefault(_around_arrays(spec, part), t.sym(f"number {len(symbols)}"))
        return t.rebuild(part, hidden)

    numbers = hidden(term)
    if t.contains(numbers, *_OF_ARRAYS):
        return t.rebuild(term, lambda part: simplified(spec, part))
    return t.replace(simplified(spec, numbers), {symbol: part for part, symbol in symbols.items()})


def divided_out(term: Term) -> Term:
    """Divide out a simplified quotient of sums, so that (b*k + b*n + s)/(k + n) becomes b + s/(k + n)."""
    match t.factors(term):
        case (("add", *_) as top, ("pow", ("add", *_) as bottom, ("num", -1, 1)) as over) if not is_array(top):
            rest, below, whole = summands(top), summands(bottom), list[Term]()
        case (("num", _, _), ("add", *_)):
            return weighted_sum(summands(term))
        case _:
            return term
    first, weight = next(iter(below.items()))
    for part in list(rest):
        factor = product(part, t.power(first, t.MINUS_ONE))
        multiple = summands(*(product(t.num(c), factor, each) for each, c in below.items()))
        if part in rest and (left := without(rest, multiple, times := rest[part] / weight)) is not None:
            rest, whole = left, [*whole, product(t.num(times), factor)]
    return t.add(*whole, t.mul(weighted_sum(rest), over)) if whole and rest else term


def apart(integrand: Term, variable: Term) -> tuple[Term, Term]:
    """As a factor that is free of the variable, and the rest."""
    constant: list[Term] = []
    varying: list[Term] = []
    for factor in t.factors(integrand):
        match factor:
            case _ if variable not in t.walk(factor):
                constant.append(factor)
            case ("exp", exponent):
                groups = _by_function(exponent, variable)
                constant.append(product(t.exp(groups.pop(t.ONE, t.ZERO))))
                varying.append(t.exp(t.add(*(product(weight, function) for function, weight in groups.items()))))
            case _:
                varying.append(factor)
    return product(*constant), t.mul(*varying)


def _by_function(exponent: Term, variable: Term) -> dict[Term, Term]:
    """A coefficient for each function of the variable."""
    groups: dict[Term, list[Term]] = {}
    for part, weight in summands(exponent).items():
        varying = [factor for factor in t.factors(part) if variable in t.walk(factor)]
        others = [t.num(Fraction(weight)), *(factor for factor in t.factors(part) if factor not in varying)]
        spread = list(map(t.tag, varying)) == ["add"] and not is_array(part)
        for function, inner in (_by_function(varying[0], variable) if spread else {t.mul(*varying): t.ONE}).items():
            groups.setdefault(function, []).append(product(*others, inner))
    return {function: total(*weights) for function, weights in groups.items()}
