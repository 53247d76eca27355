"""Sets of signs, as bit masks, and their arithmetic. A set contains the truth, so ANY means that nothing was shown."""

from collections.abc import Callable

from flint import arb, fmpq

NEGATIVE, NULL, POSITIVE = 1, 2, 4
ANY, NONNEGATIVE, NONPOSITIVE, NONZERO = 7, 6, 3, 5
STRICT = (NEGATIVE, POSITIVE)


def of_number(number: float | fmpq | arb) -> int:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else NULL


def _table(operation: Callable[[int, int], int]) -> tuple[tuple[int, ...], ...]:
    """The signs that an operation can give, by the sets of signs of its two arguments."""
    members = [[n for n in (-2, -1, 0, 1, 2) if mask & of_number(n)] for mask in range(8)]
    return tuple(
        tuple(sum({of_number(operation(a, b)) for a in left for b in right}) for right in members) for left in members
    )


PLUS, TIMES = _table(lambda a, b: a + b), _table(lambda a, b: a * b)


def flip(sign: int) -> int:
    return TIMES[sign][NEGATIVE]


def summed(sign: int, count: int = POSITIVE) -> int:
    """The signs of a sum whose terms have the signs `sign`, and whose number of terms has the signs `count`."""
    return PLUS[sign][sign] | count & NULL


def raised(sign: int, exponent: int) -> int:
    """The signs of a whole power."""
    return sign if exponent % 2 else (sign & NULL) | (POSITIVE if sign & NONZERO else 0)
