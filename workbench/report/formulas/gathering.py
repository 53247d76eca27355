"""The kernel's normal form, gathered again: x**a/x as x**(a - 1), a peeled sum as one sum. The value is unchanged."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache

from workbench.prover.spelling import bottom_up
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

_ARRAYS = ("matrix", "column", "diag", "eye", "inverse", "transpose")
Summands = dict[Term, Fraction]


@cache
def gathered(term: Term) -> Term:
    """Of a node whose children are gathered."""
    match term:
        case ("add", *parts):
            return total(*parts)
        case ("mul", *_) | ("pow", _, _):
            return product(term)
        case ("eq" | "gt" | "ge" as op, ("add", *_) as gap, ("num", 0, 1)):
            gaps = summands(gap)
            halves = [{part: sign * c for part, c in gaps.items() if sign * c > 0} for sign in (1, -1)]
            return (op, *map(from_summands, halves))
        case ("eq", ("ne", *sides) | ("mul", ("num", -1, 1), ("ne", *sides)), ("num", 0, 1)):
            return ("eq", *sides)
        case (
            ("exp", ("num", 0, 1))
            | ("ff" | "rf", _, ("num", 0, 1))
            | ("gamma", ("num", 1 | 2, 1))
            | ("prod", ("num", 1, 1), _, _)
        ):
            return t.ONE
        case ("sum", ("num", _, _) as constant, first, last):
            return product(constant, total(last, t.neg(first), t.ONE))
        case ("datasum", ("num", _, _) as constant):
            return product(constant, t.SAMPLE_SIZE)
    return term


def is_array(term: Term) -> bool:
    return any(map(is_array, term[1:])) if term[0] in ("add", "mul", "datasum") else term[0] in _ARRAYS


def summands(*terms: Term) -> Summands:
    """A sum as a coefficient for each of its terms."""
    found: Summands = {}
    for term in terms:
        numbers = [Fraction(part[1], part[2]) for part in t.factors(term) if part[0] == "num"]
        rest, weight = [part for part in t.factors(term) if part[0] != "num"], Fraction(1)
        for number in numbers:
            weight *= number
        key = t.mul(*rest) if is_array(term) else t.mul(*sorted(rest, key=_order))
        for part, coefficient in (summands(*key[1:]) if key[0] == "add" else {key: Fraction(1)}).items():
            found[part] = found.get(part, Fraction(0)) + weight * coefficient
    return {part: coefficient for part, coefficient in found.items() if coefficient}


def _order(factor: Term) -> tuple[bool, bool, str]:
    return factor[0] in ("eq", "ne", "log"), bool(t.names(factor)), str(sorted(t.names(factor))) + repr(factor)


def from_summands(parts: Summands) -> Term:
    return t.add(*(t.num(c) if part == t.ONE else t.mul(t.num(c), part) for part, c in parts.items()))


def total(*terms: Term) -> Term:
    parts = summands(*terms)
    ways = _one_sum_a_range(_unpeeled(parts)), _unpeeled(_one_sum_a_range(parts))
    return min((from_summands(_complements(way)) for way in ways), key=lambda way: len(list(t.walk(way))))


def without(parts: Summands, some: Summands, times: Fraction) -> Summands | None:
    """What is left of a sum that contains `times` the terms of another."""
    if not some or any(parts.get(part) != times * c for part, c in some.items()):
        return None
    return {part: c for part, c in parts.items() if part not in some}


def _unpeeled(parts: Summands) -> Summands:
    """A sum over positions takes back the terms next to its ends."""
    for key, weight in parts.items():
        for wider, position in _widened(key) if key[0] == "sum" else ():
            left = without(parts, summands(key, at(key[1], position)), weight)
            if left is not None:
                return _unpeeled(summands(from_summands(left), t.mul(t.num(weight), wider)))
    return parts


def _widened(binder: Term) -> list[tuple[Term, Term]]:
    op, body, first, last = binder
    before, after = t.add(first, t.MINUS_ONE), t.add(last, t.ONE)
    return [((op, body, first, after), after), ((op, body, before, last), before)]


def at(body: Term, position: Term) -> Term:
    return bottom_up(t.at_index(body, position), gathered)


def _one_sum_a_range(parts: Summands) -> Summands:
    bodies: dict[Term, dict[Term, Term]] = {}
    for key, weight in parts.items():
        sums = [factor for factor in t.factors(key) if factor[0] == "sum"]
        others = [factor for factor in t.factors(key) if factor[0] != "sum"]
        if len(sums) == 1 and all(factor[0] == "var" for factor in others):
            bodies.setdefault(sums[0][2:], {})[key] = product(t.num(weight), *others, sums[0][1])
    for ends, group in bodies.items():
        if len(group) > 1:
            rest = {key: weight for key, weight in parts.items() if key not in group}
            parts = summands(from_summands(rest), _sum_over(_factored(summands(*group.values())), ends))
    return parts


def _sum_over(body: Term, ends: Term) -> Term:
    numbers = [factor for factor in t.factors(body) if factor[0] == "num"]
    return t.mul(*numbers, ("sum", t.mul(*(factor for factor in t.factors(body) if factor[0] != "num")), *ends))


def _factored(parts: Summands) -> Term:
    """With the factors of every term in front."""
    common = [f for f in t.factors(next(iter(parts), t.ONE)) if all(t.factors(part).count(f) == 1 for part in parts)]
    rest = (t.mul(t.num(c), *(f for f in t.factors(part) if f not in common)) for part, c in parts.items())
    return product(*common, total(*rest))


def _complements(parts: Summands) -> Summands:
    """1 - [a = b] is [a != b], and n less a count is the opposite count."""
    for key, weight in parts.items():
        test, whole = (key[1], t.SAMPLE_SIZE) if key[0] == "datasum" else (key, t.ONE)
        left = without(parts, {key: Fraction(1), whole: Fraction(-1)}, weight) if test[0] == "eq" else None
        if left is not None:
            return left | {t.replace(key, {test: ("ne", *test[1:])}): -weight}
    return parts


def product(*terms: Term) -> Term:
    number, powers, arrays = Fraction(1), dict[Term, Term](), []
    signs: list[Term] = []
    for base, exponent in _powers(terms, t.ONE):
        value, count = t.number(base), t.number(exponent)
        if is_array(base):
            arrays.append(base)
        elif base[0] == "prod" and exponent == t.ONE:
            signs.append(base)
        elif value is not None and count is not None and count.denominator == 1 and abs(count) < 9 and base[1]:
            number *= value ** int(count)
        elif base == t.ZERO and exponent == t.ONE:
            return t.ZERO
        else:
            powers[base] = total(powers[base], exponent) if base in powers else exponent
    number, powers = _constants(number, powers)
    factors = [_power(base, exponent) for base, exponent in powers.items() if exponent != t.ZERO]
    return t.mul(t.num(number), *_unpeeled_products(_one_product_a_range(factors + signs)), *arrays)


def _one_product_a_range(factors: list[Term]) -> list[Term]:
    bodies: dict[Term, list[Term]] = {}
    for factor in (factor for factor in factors if factor[0] == "prod"):
        bodies.setdefault(factor[2:], []).append(factor[1])
    signs = [gathered(("prod", product(*group) if group[1:] else group[0], *ends)) for ends, group in bodies.items()]
    return [factor for factor in (*(f for f in factors if f[0] != "prod"), *signs) if factor != t.ONE]


_E: Term = ("exp", t.ONE)


def _power(base: Term, exponent: Term) -> Term:
    return ("exp", exponent) if base == _E else t.power(base, exponent)


def _powers(terms: Iterable[Term], outer: Term) -> Iterable[tuple[Term, Term]]:
    """Bases with exponents. Only a whole power is taken inside a product or another power."""
    for term in terms:
        if term[0] == "mul":
            yield from _powers(term[1:], outer)
        elif term[0] == "prod" and outer != t.ONE:
            yield ("prod", product(t.power(term[1], outer)), *term[2:]), t.ONE
        elif term[0] in ("pow", "exp"):
            exponent = term[-1] if outer == t.ONE else total(t.mul(outer, term[-1]))
            if term[0] == "pow" and exponent[0] == "num" and exponent[2] == 1:
                yield from _powers([term[1]], exponent)
            else:
                yield (_E if term[0] == "exp" else term[1]), exponent
        else:
            yield term, outer


def _constants(number: Fraction, powers: dict[Term, Term]) -> tuple[Fraction, dict[Term, Term]]:
    """sqrt(2)/(2*sqrt(pi)) is (2*pi)**(-1/2)."""
    two, pi = t.num(2), ("pi",)
    if two in powers and pi in powers:
        gap = t.number(total(powers[two], t.neg(powers[pi])))
        if gap is not None and gap.denominator == 1 and abs(gap) < 9:
            rest = {base: exponent for base, exponent in powers.items() if base not in (two, pi)}
            return number * Fraction(2) ** int(gap), {t.mul(two, pi): powers[pi]} | rest
    return number, powers


def _unpeeled_products(factors: list[Term]) -> list[Term]:
    for factor in factors:
        for wider, position in _widened(factor) if factor[0] == "prod" else ():
            peeled = [factor, *t.factors(at(factor[1], position))]
            if all(factors.count(part) == peeled.count(part) for part in peeled):
                return _unpeeled_products([*(part for part in factors if part not in peeled), wider])
    return factors
