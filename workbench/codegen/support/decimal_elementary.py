"""Elementary functions and log Gamma of one decimal number, at the precision of the current context."""

import decimal
import functools
import math

_D = decimal.Decimal


@functools.lru_cache(maxsize=4096)
def _tabled_ln(number: _D, digits: int) -> _D:
    return number.ln()


def _odd_series(x: _D, sign: int) -> _D:
    """atanh(x) for the sign 1, and atan(x) for -1. x is small."""
    total, power, square, k = x, x, sign * x * x, 1
    while True:
        power, k = power * square, k + 2
        if (following := total + power / k) == total:
            return total
        total = following


def _decimal_ln(x: _D) -> _D:
    """The same as x.ln(), several times faster: a short series leads to x from a number of three digits."""
    if not (x.is_finite() and x > 0):
        return x.ln()
    digits, tens = decimal.getcontext().prec, 0 if -1 <= x.adjusted() <= 0 else x.adjusted()
    x = x.scaleb(-tens)
    near = round(x, 2)
    return 2 * _odd_series((x - near) / (x + near), 1) + _tabled_ln(near, digits) + tens * _tabled_ln(_D(10), digits)


def _decimal_log1p(x: _D) -> _D:
    return 2 * _odd_series(x / (2 + x), 1) if 100 * abs(x) < 1 else _decimal_ln(1 + x)


def _decimal_expm1(x: _D) -> _D:
    if not 100 * abs(x) < 1:
        return x.exp() - 1
    total, term, k = x, x * x / 2, 2
    while total + term != total:
        total, term, k = total + term, term * x / (k + 1), k + 1
    return total


def _decimal_log_expm1(x: _D) -> _D:
    return max(x, _D(0)) + (_decimal_log1p(-(-abs(x)).exp()) if abs(x) > 1 else _decimal_ln(-_decimal_expm1(-abs(x))))


def _decimal_logaddexp(left: _D, right: _D) -> _D:
    gap = abs(left - right) if left != right else _D(0)
    return max(left, right) + _decimal_log1p((-gap).exp())


def _decimal_power(base: _D, exponent: _D) -> _D:
    return base**exponent if exponent else _D(1)


@functools.cache
def _tabled_pi(digits: int) -> _D:
    return 16 * _odd_series(1 / _D(5), -1) - 4 * _odd_series(1 / _D(239), -1)


def _decimal_pi() -> _D:
    return _tabled_pi(decimal.getcontext().prec)


def _decimal_sin(x: _D, quarter_turns: int = 0) -> _D:
    if not x.is_finite():
        return _D("NaN")
    with decimal.localcontext() as wider:  # the whole turns take up digits
        wider.prec += max(x.adjusted(), 0) + 20
        x = (x + quarter_turns * _decimal_pi() / 2).remainder_near(2 * _decimal_pi())
        total, term, k = x, -(x**3) / 6, 3
        while total + term != total:
            total, term, k = total + term, -term * x * x / ((k + 1) * (k + 2)), k + 2
    return +total


def _decimal_cos(x: _D) -> _D:
    return _decimal_sin(x, 1)


def _decimal_atan(x: _D) -> _D:
    if not x.is_finite():
        return x if x.is_nan() else (_decimal_pi() / 2).copy_sign(x)
    return _odd_series(x, -1) if 10 * abs(x) < 1 else 2 * _decimal_atan(x / (1 + (1 + x * x).sqrt()))


@functools.cache
def _stirling_terms(digits: int) -> tuple[_D, list[_D]]:
    """log(2 pi)/2, and B_2k / (2k (2k - 1)) for as many k as can count. They come from the tangent numbers."""
    count = digits // 2 + 2
    tangents = [math.factorial(k) for k in range(count)]
    for k in range(1, count):
        for j in range(k, count):
            tangents[j] = (j - k) * tangents[j - 1] + (j - k + 2) * tangents[j]
    terms = [_D((-1) ** (k - 1) * tangents[k - 1]) / (4**k * (4**k - 1) * (2 * k - 1)) for k in range(1, count + 1)]
    return (2 * _decimal_pi()).ln() / 2, terms


def _decimal_gammaln(x: _D) -> _D:
    """log |Gamma(x)|, by Stirling's series after a shift to where it reaches the precision."""
    if not x.is_finite() or x in (1, 2):
        return _D(0) if x.is_finite() else abs(x)
    if x <= 0:
        sine = _decimal_sin(_decimal_pi() * (x - x.to_integral_value()))
        return _decimal_ln(_decimal_pi() / abs(sine)) - _decimal_gammaln(1 - x)
    digits, shifts = decimal.getcontext().prec, _D(1)
    while x < digits:
        shifts, x = shifts * x, x + 1
    constant, terms = _stirling_terms(digits)
    total, power = (x - _D("0.5")) * _decimal_ln(x) - x + constant, 1 / x
    for term in terms:
        if (following := total + term * power) == total:
            break
        total, power = following, power / (x * x)
    return total if shifts == 1 else total - _decimal_ln(shifts)


def _decimal_digamma(x: _D) -> _D:
    """A central difference of log Gamma, with so many more digits that it is the derivative."""
    if x.is_nan() or x <= 0:
        return _D("NaN")
    with decimal.localcontext() as wider:
        step = x.scaleb(-wider.prec // 2 - 5)
        wider.prec = 2 * wider.prec + 20
        return (_decimal_gammaln(x + step) - _decimal_gammaln(x - step)) / (2 * step)


def _decimal_log_rising(start: _D, steps: _D) -> _D:
    if start <= 0 and start + steps < 1 and steps == steps.to_integral_value():
        start = 1 - start - steps  # the same factors, with their signs changed
    with decimal.localcontext() as wider:  # the two logs share their leading digits
        wider.prec += 20 * (max(start.adjusted(), 0) // 20 + 1)
        return _decimal_gammaln(start + steps) - _decimal_gammaln(start) if steps else _D(0)


def _decimal_log_falling(top: _D, steps: _D) -> _D:
    return _decimal_log_rising(top - steps + 1, steps)


def _decimal_log_multigamma(argument: _D, size: _D) -> _D:
    gammas = sum(_decimal_gammaln(argument - _D(k) / 2) for k in range(int(size)))
    return size * (size - 1) / 4 * _decimal_ln(_decimal_pi()) + gammas


def _decimal_log_multirising(start: _D, steps: _D, size: _D) -> _D:
    return sum((_decimal_log_rising(start - _D(k) / 2, steps) for k in range(int(size))), _D(0))
