"""Like terms of a sum, and like factors of a product. Every simplifier outside the kernel collects them here.

The simplifiers differ only in what they do next. `collecting.py` prepares a formula for computing, `gathering.py` for
reading, and those of joint models know about plates.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

from workbench.syntax import terms as t
from workbench.syntax.terms import Term

Weights = dict[Term, Fraction]  # a sum, as the number that multiplies each of its terms
Power = tuple[Term, Term]  # a base and its exponent
Alike = Callable[[Term], Hashable]  # two terms with the same key have the same value

E = t.exp(t.ONE)
HIGHEST_POWER = 99  # a higher power of a number stays a power


@lru_cache(maxsize=1 << 14)
def coefficient(term: Term) -> tuple[Fraction, Term]:
    """A term as a number times the rest."""
    number, rest = Fraction(1), list[Term]()
    for factor in t.factors(term):
        if (value := t.number(factor)) is None:
            rest.append(factor)
        else:
            number *= value
    return number, t.mul(*rest)


def weights_of(*terms: Term, alike: Alike | None = None) -> Weights:
    """The sum of the terms, with a number times a sum multiplied out. Like terms keep the first one's spelling."""
    weights: Weights = {}
    spellings: dict[Hashable, Term] = {}
    for weight, rest in _scaled_summands(terms, Fraction(1)):
        first = spellings.setdefault(alike(rest), rest) if alike else rest
        weights[first] = weights[first] + weight if first in weights else weight
    return {rest: weight for rest, weight in weights.items() if weight}


def _scaled_summands(terms: Iterable[Term], outer: Fraction) -> Iterator[tuple[Fraction, Term]]:
    for term in terms:
        inner, rest = coefficient(term)
        weight = inner if outer == 1 else outer * inner
        if t.tag(rest) == "add":
            yield from _scaled_summands(t.summands(rest), weight)
        else:
            yield weight, rest


def weighted_sum(weights: Weights) -> Term:
    """The sum that `weights_of` took apart."""
    return t.add(*(t.mul(t.num(weight), rest) for rest, weight in weights.items()))


def is_whole_number(term: Term) -> bool:
    value = t.number(term)
    return value is not None and value.denominator == 1


def opened_powers(
    factors: Iterable[Term], times: Callable[[Term, Term], Term], positive_bases: bool = False, outer: Term = t.ONE
) -> Iterator[Power]:
    """The factors, each raised to `outer`, as powers of the simplest bases. An exponential is a power of `E`.

    Only a whole power goes inside a product or another power, since the root of x**2 is not x. With `positive_bases`,
    any power goes inside a power that is not plainly even. `times` multiplies two exponents.
    """
    is_whole = is_whole_number(outer)
    for factor in factors:
        match factor:
            case ("mul", *inner) if is_whole:
                yield from opened_powers(inner, times, positive_bases, outer)
            case ("exp", exponent):
                yield E, exponent if outer == t.ONE else times(exponent, outer)
            case ("pow", base, exponent) if is_whole or (positive_bases and (t.number(exponent) or 1) % 2):
                both = exponent if outer == t.ONE else times(exponent, outer)
                yield from opened_powers([base], times, positive_bases, both)
            case _:
                yield factor, outer


def by_base(powers: Iterable[Power], alike: Alike | None = None) -> tuple[Fraction, dict[Term, list[Term]]]:
    """A product of powers, as the value of those that are rational numbers, and the exponents of each other base."""
    number, exponents = Fraction(1), dict[Term, list[Term]]()
    spellings: dict[Hashable, Term] = {}
    for base, exponent in powers:
        if (value := rational_power(base, exponent)) is not None:
            number *= value
        else:
            first = spellings.setdefault(alike(base), base) if alike else base
            exponents.setdefault(first, []).append(exponent)
    return number, exponents


def rational_power(base: Term, exponent: Term) -> Fraction | None:
    """The value of a whole power of a number, unless it divides by 0 or is very long."""
    value = t.number(base)
    if value is None or value == 1 or exponent == t.ONE:
        return value
    count = t.number(exponent)
    if count is None or count.denominator != 1 or abs(count) > HIGHEST_POWER or (count < 0 and not value):
        return None
    return value ** int(count)


def power_of(base: Term, exponent: Term) -> Term:
    """The factor that `opened_powers` took apart."""
    return t.exp(exponent) if base == E else t.power(base, exponent)
