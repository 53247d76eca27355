"""The functions of the model language. A number is an exact rational for as long as it can be, and then a ball.

A ball is sure to contain the true value, and neither overflows nor underflows. Where it is too wide to decide
something, the result is NAN. `Undefined` is raised only where a function surely has no value.
"""

from collections.abc import Callable
from functools import cache
from math import comb
from typing import TypeAlias

from flint import arb, fmpq, fmpz

Number: TypeAlias = fmpq | arb
ZERO, ONE, NAN = fmpq(0), fmpq(1), arb.nan()
LONGEST = 2000  # bits of an exact power, or of an entry of a matrix
_LARGEST = 200  # argument of an exact factorial


class Undefined(ArithmeticError):
    """A formula has no value. The message names the operation."""


def is_finite(x: Number) -> bool:
    return isinstance(x, fmpq) or x.is_finite()


def whole(x: Number) -> int | None:
    """The integer that a number surely is."""
    if isinstance(x, fmpq):
        return int(x.p) if x.q == 1 else None
    return int(x.unique_fmpz()) if x.is_integer() and abs(x) < 2**62 else None


def shown(x: Number, digits: int = 8) -> str:
    if isinstance(x, fmpq) and x.height_bits() < 16:
        return str(x)
    return arb(x).mid().str(digits, radius=False)


def greater(a: Number, b: Number) -> Number:
    return ONE if a > b else ZERO if a <= b else NAN


def at_least(a: Number, b: Number) -> Number:
    return ONE if a >= b else ZERO if a < b else NAN


def equal(a: Number, b: Number) -> Number:
    return ONE if a == b else ZERO if a < b or a > b else NAN


def sign(x: Number) -> Number:
    return greater(x, ZERO) - greater(ZERO, x)


def maximum(a: Number, b: Number) -> Number:
    return a if a >= b else b if a < b else arb(a).max(arb(b))


def minimum(a: Number, b: Number) -> Number:
    return -maximum(-a, -b)


def floor(x: Number) -> Number:
    return fmpq(x.floor()) if isinstance(x, fmpq) else x.floor()


def choose(weight: Number, a: Number, b: Number) -> Number:
    """A part that has the weight 0 needs no value."""
    return a if weight == 1 else b if weight == 0 else weight * a + (1 - weight) * b


def power(base: Number, exponent: Number) -> Number:
    if isinstance(base, arb) and base > 0:
        return base**exponent
    if exponent == ZERO:
        return ONE
    if base == ZERO:
        if exponent < 0:
            raise Undefined("a division by 0")
        return ZERO if exponent > 0 else NAN
    count = whole(exponent)
    if count is not None and isinstance(base, fmpq) and abs(count) * base.height_bits() <= LONGEST:
        return base**count
    if base < 0 and not arb(exponent).contains_integer():
        raise Undefined("a fractional power of a negative number")
    return arb(base) ** exponent


def exp(x: Number) -> Number:
    return (x if isinstance(x, arb) else arb(x)).exp()


def log(x: Number) -> Number:
    if x <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    return arb(x).log()


def gamma(x: Number) -> Number:
    count = whole(x)
    if count is not None and count <= 0:
        raise Undefined("a pole of the gamma function")
    return fmpq(fmpz.fac_ui(count - 1)) if count and count <= _LARGEST else arb(x).gamma()


def reciprocal_gamma(x: Number) -> Number:
    """It is 0 at the poles of the gamma function."""
    count = whole(x)
    if count is None:
        return arb(x).rgamma()
    return ZERO if count <= 0 else 1 / gamma(x)


def rising(start: Number, count: Number) -> Number:
    steps = whole(count)
    if steps is None:
        return gamma(start + count) * reciprocal_gamma(start)
    return arb(start).rising(steps) if steps >= 0 else power(rising(start + count, -count), -ONE)


def falling(start: Number, count: Number) -> Number:
    if whole(count) is None:
        return gamma(start + 1) * reciprocal_gamma(start + 1 - count)
    return rising(start - count + 1, count)


def binomial(top: Number, bottom: Number) -> Number:
    n, k = whole(top), whole(bottom)
    if k is not None and k < 0:
        return ZERO
    if n is not None and k is not None and 0 <= n <= LONGEST:
        return fmpq(comb(n, k))
    return falling(top, bottom) * reciprocal_gamma(bottom + 1)


def beta(a: Number, b: Number) -> Number:
    return gamma(a) * gamma(b) * reciprocal_gamma(a + b)


def _bessel_k(order: Number, x: Number) -> Number:
    if x <= 0:
        raise Undefined("a Bessel function K of a number that is not positive")
    return arb(x).bessel_k(order)


def _exponential_integral(order: Number, x: Number) -> Number:
    if x < 0 or (x == 0 and order <= 1):
        raise Undefined("an exponential integral that diverges")
    return arb(x).expint(order)


@cache
def _stirling_row(items: int, of_cycles: bool) -> list[int]:
    """The last item joins one of the cycles or blocks of the others, or is alone."""
    row = [1]
    for n in range(items):
        row = [
            (n if of_cycles else k) * old + fewer
            for k, (old, fewer) in enumerate(zip([*row, 0], [0, *row], strict=True))
        ]
    return row


def _stirling(items: Number, parts: Number, of_cycles: bool) -> Number:
    n, k = whole(items), whole(parts)
    if n is None or k is None or n < 0:
        raise Undefined("a Stirling number of something that is no count")
    if n > 300:
        return NAN
    return fmpq(_stirling_row(n, of_cycles)[k]) if 0 <= k <= n else ZERO


FUNCTIONS: dict[str, Callable[..., Number]] = {
    "pow": power,
    "exp": exp,
    "log": log,
    "abs": abs,
    "sign": sign,
    "floor": floor,
    "max": maximum,
    "min": minimum,
    "eq": equal,
    "gt": greater,
    "ge": at_least,
    "gamma": gamma,
    "loggamma": lambda x: arb(x).lgamma() if x > 0 else log(gamma(x)),
    "factorial": lambda k: gamma(k + 1),
    "rf": rising,
    "ff": falling,
    "binomial": binomial,
    "beta": beta,
    "cos": lambda x: arb(x).cos(),
    "sin": lambda x: arb(x).sin(),
    "atan": lambda x: arb(x).atan(),
    "erf": lambda x: arb(x).erf(),
    "zeta": lambda s, a: arb(s).zeta(a),
    "besseli": lambda order, x: arb(x).bessel_i(order),
    "besselk": _bessel_k,
    "expint": _exponential_integral,
    "stirling1": lambda n, k: _stirling(n, k, of_cycles=True),
    "stirling2": lambda n, k: _stirling(n, k, of_cycles=False),
    "lowergamma": lambda a, x: arb(x).gamma_lower(a),
    "hyp1f1": lambda a, b, x: arb(x).hypgeom_1f1(a, b),
    "hyp2f1": lambda a, b, c, x: arb(x).hypgeom_2f1(a, b, c),
}
