"""Reference values of special functions, by ball arithmetic or by quadrature in many digits."""

import math

import mpmath as mp
from flint import arb, ctx


def ball_log(formula, *arguments):
    """(log |value|, sign) of a formula in balls, or None if no affordable precision determines it."""
    for bits in (128, 512, 2048):
        with ctx.workprec(bits):
            value = formula(*[arb(float(argument)) for argument in arguments])
            if value.is_finite() and value.rel_accuracy_bits() > 55 and value != 0:
                return float(abs(value).log()), 1 if value > 0 else -1
    return None


def _log_tails(log_density, end, slope, curvature, mean):
    """Both tails of a log-concave density on the line, from the integral on the side of `end` away from `mean`."""
    away, scale, top = (1 if end > mean else -1), 1 / (abs(slope) + mp.sqrt(curvature)), log_density(end)
    area = mp.quad(
        lambda s: mp.exp(log_density(end + away * s * scale) - top), [0, 4, 16, 100], method="gauss-legendre"
    )
    tail = top + mp.log(area * scale)
    return (float(tail), float(mp.log1p(-mp.exp(tail))))[::-away]


def gamma_tails(a, x):
    """The logs of the probabilities below and above x under Gamma(a, 1)."""
    if a < 500:
        sides = (lambda a, x: x.gamma_lower(a, regularized=1), lambda a, x: x.gamma_upper(a, regularized=1))
        return tuple(ball_log(side, a, x)[0] for side in sides)
    with mp.workdps(40):
        a, x = mp.mpf(a), mp.mpf(x)
        constant = mp.loggamma(a)
        return _log_tails(lambda t: a * t - mp.exp(t) - constant, mp.log(x), x - a, x, mp.log(a))


def beta_tails(a, b, x):
    """The logs of the probabilities below and above x under Beta(a, b), for x up to about 1/2."""
    with mp.workdps(45):
        a, b, x = mp.mpf(a), mp.mpf(b), mp.mpf(x)
        constant = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
        slope = a - (a + b) * x
        if min(a, b) > 300 or slope**2 > 100 * (a + b) * x + 1e4:

            def log_density(t):
                return a * t - (a + b) * mp.log1p(mp.exp(t)) - constant

            return _log_tails(log_density, mp.log(x / (1 - x)), slope, (a + b) * x * (1 - x), mp.log(a / b))
    with mp.workdps(60 + int(min(max(-slope, 0), 2000))):  # the upper tail is a difference
        constant = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
        term, total, k = mp.mpf(1), mp.mpf(1), 0
        while term > mp.eps * total:
            term, k = term * (a + b + k) / (a + 1 + k) * x, k + 1
            total += term
        lower = a * mp.log(x) + b * mp.log1p(-x) - constant + mp.log(total / a)
        return float(lower), float(mp.log(-mp.expm1(lower)))


def close_logs(found, expected, slack=0.0):
    """Whether a log is right to 1e-9, relative or absolute, beyond the `slack` that rounding its inputs gives."""
    return math.isfinite(found) and abs(found - expected) <= 1e-9 * max(1, abs(expected)) + slack
