"""Special functions of decimal numbers. Each raises an ArithmeticError where its expansion is too slow to be of use."""

import decimal
import itertools
import math
from collections.abc import Iterator

from workbench.codegen.support.decimal_elementary import (
    _D,
    _decimal_gammaln,
    _decimal_ln,
    _decimal_log1p,
    _decimal_log_expm1,
    _decimal_pi,
)

_MOST_STEPS = 20_000


def _plain_series(z: _D, tops: list[_D], bottoms: list[_D], asymptotic: bool = False) -> _D:
    """The sum of z^k (tops)_k / (bottoms)_k, if its terms fall soon enough and do not cancel."""
    total = term = largest = _D(1)
    for k in range(_MOST_STEPS):
        ratio = math.prod((top + k for top in tops), start=z) / math.prod(bottom + k for bottom in bottoms)
        term *= ratio
        if not term.is_finite() or (asymptotic and abs(term) > 1000):
            break
        if total + 1000 * term == total and abs(ratio) < 1 and all(bottom + k > 0 for bottom in bottoms):
            if largest > 1000 * abs(total):
                break
            return total
        total, largest = total + term, max(largest, abs(term))
    raise OverflowError


def _continued_fraction(first: _D, pairs: Iterator[tuple[_D, _D]]) -> _D:
    """first + a1/(b1 + a2/(b2 + ...)), by Lentz's method."""
    value, upper, lower = first, first, _D(0)
    for top, bottom in itertools.islice(pairs, _MOST_STEPS):
        upper, lower = bottom + top / upper, 1 / (bottom + top * lower)
        value *= upper * lower
        if abs(upper * lower - 1).scaleb(decimal.getcontext().prec) < 100:
            return value
    raise OverflowError


def _log_gamma_side(a: _D, x: _D, upper: bool) -> _D:
    """The log of an incomplete gamma integral. The side that is away from the peak is found first (DLMF 8.7, 8.9)."""
    is_upper = x > a + 20 or a <= 0
    if is_upper:
        factor = 1 / _continued_fraction(x + 1 - a, ((k * (a - k), x + 2 * k + 1 - a) for k in itertools.count(1)))
    else:
        factor = _plain_series(x, [], [a + 1]) / a
    side = a * _decimal_ln(x) - x + _decimal_ln(factor)
    if is_upper == upper:
        return side
    return _decimal_gammaln(a) + _decimal_log_expm1(side - _decimal_gammaln(a))


def _decimal_log_lowergamma(a: _D, x: _D) -> _D:
    with decimal.localcontext() as wider:  # the other side comes by subtraction
        wider.prec += 40
        return _log_gamma_side(a, x, upper=False)


def _decimal_log_uppergamma(a: _D, x: _D) -> _D:
    with decimal.localcontext() as wider:
        wider.prec += 40 + 20 * max(-a.adjusted() // 20, 0)
        return _log_gamma_side(a, x, upper=True)


def _decimal_erf(x: _D) -> _D:
    return (_decimal_log_lowergamma(_D("0.5"), x * x).exp() / _decimal_pi().sqrt()).copy_sign(x)


def _decimal_log_erfc(x: _D) -> _D:
    if x < 1:
        return _decimal_log1p(-_decimal_erf(x))
    return _decimal_log_uppergamma(_D("0.5"), x * x) - _decimal_ln(_decimal_pi()) / 2


def _decimal_log_lowerbeta(a: _D, b: _D, x: _D) -> _D:
    """By the continued fraction (DLMF 8.17.22), on the side of x that is away from the mean."""

    def side(a: _D, b: _D, x: _D) -> _D:
        def pairs() -> Iterator[tuple[_D, _D]]:
            for m in itertools.count():
                yield -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), _D(1)
                yield (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)), _D(1)

        return a * _decimal_ln(x) + b * _decimal_log1p(-x) - _decimal_ln(a * _continued_fraction(_D(1), pairs()))

    with decimal.localcontext() as wider:
        wider.prec += 60
        if b <= 0 or x * (a + b + 2) < a + 1:
            return side(a, b, x)
        whole = _decimal_gammaln(a) + _decimal_gammaln(b) - _decimal_gammaln(a + b)
        return whole + _decimal_log_expm1(side(b, a, 1 - x) - whole)


def _hankel(order: _D, x: _D) -> _D:
    """The log of Hankel's expansion of K(x) exp(x) sqrt(2 |x| / pi) (DLMF 10.40.2). At -x it serves for I."""
    if abs(x) < 2 * decimal.getcontext().prec:
        raise OverflowError
    return _decimal_ln(_plain_series(-1 / (2 * x), [_D("0.5") + order, _D("0.5") - order], [_D(1)], asymptotic=True))


def _decimal_log_besseli(order: _D, x: _D) -> _D:
    x = abs(x)
    if x > order * order and x > 2 * decimal.getcontext().prec:
        return x - _decimal_ln(2 * _decimal_pi() * x) / 2 + _hankel(order, -x)
    series = _plain_series(x * x / 4, [], [_D(1), order + 1])
    return (order and order * _decimal_ln(x / 2)) - _decimal_gammaln(order + 1) + _decimal_ln(abs(series))


def _decimal_log_besselk(order: _D, x: _D) -> _D:
    """The integral of exp(order t - x cosh t)/2 over the line, by the trapezoid rule about its peak."""
    digits, order = decimal.getcontext().prec, abs(order)
    if not x > 0 or digits > 100:
        raise OverflowError
    with decimal.localcontext() as wider:
        wider.prec += 20 + 20 * (max((order + x).adjusted(), 0) // 20)
        radius = (order * order + x * x).sqrt()
        step, rising = 2 / (digits + (digits * radius).sqrt()), (radius + order) / 2
        falling, total = x * x / (4 * rising), _D(1)
        for way in (step, -step):
            growth, factor = _D(1), way.exp()
            for k in range(1, _MOST_STEPS + 1):
                growth *= factor
                drop = rising * (growth - 1) + falling * (1 / growth - 1) - order * k * way
                if drop > 3 * digits:
                    break
                total += (-drop).exp()
            else:
                raise OverflowError
        return order * _decimal_ln(2 * rising / x) - radius + _decimal_ln(total * step / 2)


def _decimal_hyp1f1(a: _D, b: _D, z: _D) -> _D:
    if z < 0 < b - a:  # Kummer's transformation makes the terms positive
        return z.exp() * _plain_series(-z, [b - a], [_D(1), b])
    return _plain_series(z, [a], [_D(1), b])


def _decimal_log_hyp1f1(a: _D, b: _D, z: _D) -> _D:
    return _decimal_ln(abs(_decimal_hyp1f1(a, b, z)))


def _decimal_gauss(a: _D, b: _D, c: _D, z: _D) -> _D:
    """2F1 by its series, after Pfaff's or Euler's transformation if that makes the terms positive."""
    if z < 0:
        a, b = max(a, b), min(a, b)
        return (1 - z) ** -a * _decimal_gauss(a, c - b, c, z / (z - 1))
    if min(a, b) < 0 < min(c - a, c - b):
        return (1 - z) ** (c - a - b) * _plain_series(z, [c - a, c - b], [_D(1), c])
    return _plain_series(z, [a, b], [_D(1), c])


def _decimal_log_hyp2f1(a: _D, b: _D, c: _D, z: _D) -> _D:
    return _decimal_ln(abs(_decimal_gauss(a, b, c, z)))


def _decimal_rgamma(x: _D) -> _D:
    """1/Gamma(x), which is 0 at the poles."""
    is_negative = x < 0 and math.floor(x) % 2
    return (-_decimal_gammaln(x)).exp() * (-1 if is_negative else 1)


def _decimal_gamma(x: _D) -> _D:
    return 1 / _decimal_rgamma(x)


def _decimal_beta(a: _D, b: _D) -> _D:
    return _decimal_gamma(a) * _decimal_gamma(b) * _decimal_rgamma(a + b)


def _decimal_rising(start: _D, steps: _D) -> _D:
    if 0 <= steps <= _MOST_STEPS and steps == int(steps):
        return math.prod((start + k for k in range(int(steps))), start=_D(1))
    return _decimal_gamma(start + steps) * _decimal_rgamma(start)


def _decimal_falling(top: _D, steps: _D) -> _D:
    return _decimal_rising(top - steps + 1, steps)


def _decimal_binomial(top: _D, bottom: _D) -> _D:
    share = _decimal_rgamma(bottom + 1)
    return share and share * _decimal_falling(top, bottom)


def _decimal_besseli(order: _D, x: _D) -> _D:
    if order < 0 or x < 0:
        raise OverflowError
    return _decimal_log_besseli(order, x).exp()


def _decimal_besselk(order: _D, x: _D) -> _D:
    return _decimal_log_besselk(order, x).exp()
