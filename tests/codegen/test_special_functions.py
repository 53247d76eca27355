"""The special functions that modules copy, against high precision at seeded hard points.

The environment variable PROBES multiplies the number of points.
"""

import math
import os

import mpmath as mp
import numpy as np
import pytest
import scipy
from codegen.high_precision import ball_log, beta_tails, close_logs, gamma_tails
from flint import arb, ctx

from workbench.codegen.support import gamma_ratios, hypergeometric, log_bessel, log_tails

POINTS = 40 * int(os.environ.get("PROBES", 1))
EPSILON = 2.0**-50


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def size(rng, least=-8, most=15):
    """A positive number of any order, often a moderate or a whole one."""
    value = 10 ** rng.uniform(*((least, most) if rng.random() < 0.6 else (max(least, -1), min(most, 3))))
    return float(max(round(value), 1) if rng.random() < 0.2 else value)


def signed(rng, least, most):
    return size(rng, least, most) * (-1 if rng.random() < 0.3 else 1)


def wrong_logs(function, formula, points):
    """The points at which a function is not the log of the formula's absolute value. Most must be decidable."""
    known = [(point, exact[0]) for point in points if (exact := ball_log(formula, *point))]
    assert len(known) > 0.7 * len(points)
    return [(point, got, log) for point, log in known if not close_logs(got := float(function(*point)), log)]


def wrong_values(function, formula, points):
    known = [(point, exact) for point in points if (exact := ball_log(formula, *point)) and abs(exact[0]) < 690]
    assert len(known) > 0.2 * len(points)
    values = [(point, float(function(*point)), sign * math.exp(log)) for point, (log, sign) in known]
    return [entry for entry in values if not math.isclose(*entry[1:], rel_tol=2e-9)]


@pytest.mark.parametrize("last", [7.0, 0.0, -2.0, 2.5, 1e9, np.inf, np.nan])
def test_log_gamma_of_many_counts(rng, last):
    values = 1.0 + rng.poisson(3, (50, 100))
    values[-1, -1] = last
    np.testing.assert_array_equal(gamma_ratios._gammaln(values), scipy.special.gammaln(values))


@pytest.mark.parametrize("share", [0, 0.1, 0.9])
def test_rising_factorials_of_many_counts(rng, share):
    steps = (rng.random((3, 1000)) < share) * 2.0
    for start in (3.5, 10.0 ** rng.uniform(-3, 12, 1000)):
        exact = np.where(steps, np.log(start) + np.log1p(start), 0)
        np.testing.assert_allclose(gamma_ratios._log_rising(start, steps), exact, atol=1e-9, strict=True)


def test_gamma_ratios(rng):
    pairs = [(size(rng), size(rng)) for _ in range(3 * POINTS)]
    whole = [(-size(rng, -2, 12), float(rng.integers(40))) for _ in range(POINTS)]
    assert not wrong_logs(gamma_ratios._log_rising, lambda a, k: (a + k).gamma() / a.gamma(), pairs)
    assert not wrong_logs(gamma_ratios._log_rising, lambda a, k: a.rising(k), whole)
    assert not wrong_values(gamma_ratios._rising, lambda a, k: a.rising(k), pairs + whole)
    assert not wrong_logs(gamma_ratios._log_beta, lambda a, b: a.gamma() * b.gamma() / (a + b).gamma(), pairs)
    assert not wrong_values(gamma_ratios._beta, lambda a, b: a.gamma() * b.gamma() / (a + b).gamma(), pairs)
    choices = [(max(pair), min(pair)) for pair in pairs] + whole
    assert not wrong_values(gamma_ratios._binomial, lambda n, k: (n - k + 1).rising(k) / (k + 1).gamma(), choices)
    tiny = [(size(rng), 10 ** rng.uniform(-14, -6)) for _ in range(POINTS)]
    assert not wrong_values(gamma_ratios._falling, lambda n, k: (n - k + 1).rising(k), choices + tiny)


def test_zeta_and_the_derivatives_of_log_gamma(rng):
    points = [(1 + size(rng, -8, 2), size(rng)) for _ in range(POINTS)]
    assert not wrong_values(gamma_ratios._zeta, lambda s, q: s.zeta(q), points)
    assert not wrong_values(gamma_ratios._zeta, lambda s: s.zeta(), [(signed(rng, -3, 2),) for _ in range(POINTS)])
    assert not wrong_values(scipy.special.digamma, lambda q: q.digamma(), [(q,) for _, q in points])


def test_the_normal_tail(rng):
    assert not wrong_logs(log_tails._log_erfc, lambda x: x.erfc(), [(signed(rng, -8, 8),) for _ in range(POINTS)])


def near(rng, mean, deviation):
    """A positive point some deviations from the mean, or some orders of magnitude."""
    point = mean + deviation * rng.normal() * rng.choice([1, 6, 40])
    return point if point > 0 and rng.random() < 0.7 else mean * 10 ** (rng.normal() * rng.choice([0.3, 3, 30]))


def test_gamma_tails(rng):
    for _ in range(POINTS):
        a = size(rng)
        x = near(rng, a, math.sqrt(a))
        expected, slack = gamma_tails(a, x), EPSILON * abs(x - a)
        assert all(map(close_logs, log_tails._log_gamma_tails(a, x), expected, [slack] * 2)), (a, x)


def test_beta_tails(rng):
    for _ in range(POINTS):
        a, b = sorted([size(rng), size(rng)], reverse=rng.random() < 0.2)
        x = min(near(rng, a / (a + b), math.sqrt(a * b / (a + b + 1)) / (a + b)), rng.uniform(0.45, 0.55))
        expected, slack = beta_tails(a, b, x), [4 * EPSILON * (abs(a - (a + b) * x) + math.sqrt(a))] * 2
        assert all(map(close_logs, log_tails._log_beta_tails(a, b, x, 1 - x), expected, slack)), (a, b, x)
        assert all(map(close_logs, log_tails._log_beta_tails(b, a, 1 - x, x)[::-1], expected, slack)), (a, b, x)


def test_incomplete_integrals(rng):
    points = [(size(rng, -8, 3), size(rng)) for _ in range(POINTS)] + [(1e15, 1.0), (1e12, 0.99)]
    assert not wrong_logs(log_tails._log_lowergamma, lambda a, x: x.gamma_lower(a), points)
    points = [(signed(rng, -8, 3), size(rng)) for _ in range(POINTS)] + [(0.0, 1e-8), (-1.0, 3.0)]
    assert not wrong_logs(log_tails._log_uppergamma, lambda a, x: x.gamma_upper(a), points)
    points = [(size(rng, -8, 3), signed(rng, -8, 2), 1 / (1 + size(rng, -12, 12))) for _ in range(POINTS)]
    assert not wrong_logs(log_tails._log_lowerbeta, lambda a, b, x: x.beta_lower(a, b), points)


def test_bessel_functions(rng):
    points = [(signed(rng, -8, 3.3), size(rng, -30, 15)) for _ in range(3 * POINTS)]
    points += [(size(rng, 3, 15), size(rng, -8, 3)) for _ in range(POINTS // 4)]
    assert not wrong_logs(log_bessel._log_besseli, lambda order, x: x.bessel_i(order), points)
    assert not wrong_logs(log_bessel._log_besselk, lambda order, x: x.bessel_k(order), points)
    assert not wrong_values(log_bessel._besseli, lambda order, x: x.bessel_i(order), points)


def test_the_confluent_function(rng):
    points = [(signed(rng, -8, 3), signed(rng, -8, 3), size(rng, -8, 9) * rng.choice([-1, 1])) for _ in range(POINTS)]
    points = [(a, b, z if b > 0 else math.copysign(min(abs(z), 500), z)) for a, b, z in points if b > 0 or b % 1]
    points += [(size(rng), size(rng), signed(rng, -8, 2)) for _ in range(POINTS // 2)]
    points = [(a, b, z) for a, b, z in points if z > 0 or a < 1e3 * abs(b) or a < 1e3]
    points += [tuple(10 ** rng.uniform(-3, 1.7, 3)) for _ in range(POINTS)]
    assert not wrong_logs(hypergeometric._log_hyp1f1, lambda a, b, z: z.hypgeom_1f1(a, b), points)
    assert not wrong_values(hypergeometric._hyp1f1, lambda a, b, z: z.hypgeom_1f1(a, b), points[:POINTS])


def test_gauss_s_function(rng):
    points = []
    for _ in range(POINTS):
        a, b, c = signed(rng, -8, 2.3), signed(rng, -8, 2.3), size(rng, -8, 2.3)
        if rng.random() < 0.4 and a + b > 2:  # c - a - b is whole, or nearly
            c = a + b + rng.integers(-1, 3) + rng.choice([0, 1e-13, -1e-7])
        points.append((a, b, c, rng.choice([rng.uniform(-1, 1), 1 - size(rng, -12, 0), -size(rng, -8, 8)])))
    points += [(*10 ** rng.uniform(-3, 1.3, 3), rng.uniform(0, 0.75)) for _ in range(POINTS)]
    points += [(size(rng, -8, 1), b := size(rng), b + size(rng, 0), rng.uniform(-0.5, 0.5)) for _ in range(POINTS // 4)]
    assert not wrong_logs(hypergeometric._log_hyp2f1, lambda a, b, c, z: z.hypgeom_2f1(a, b, c), points)
    assert not wrong_values(hypergeometric._hyp2f1, lambda a, b, c, z: z.hypgeom_2f1(a, b, c), points[: POINTS // 3])


@pytest.mark.parametrize(
    "point", [(1.7, 2.4, 4.1, 0.999), (0.7, 1.6, 0.7 + 1.6, 0.999), (0.5, 1.5, 4, 1), (-3, 2, 5, 7)]
)
def test_gauss_s_function_where_scipy_fails_and_at_the_ends(point):
    assert hypergeometric._hyp2f1(*point) == pytest.approx(float(mp.hyp2f1(*point)), rel=1e-10)


def test_each_entry_of_an_array_gets_its_own_method():
    a, z = np.array([[0.5], [-7.5], [300.0]]), np.array([-2000, -3, 0, 10, 1e5])
    expected = [[float(mp.log(abs(mp.hyp1f1(top, 2.5, x)))) for x in z] for top in a[:, 0]]
    assert hypergeometric._log_hyp1f1(a, 2.5, z) == pytest.approx(np.array(expected), rel=1e-9, abs=1e-9)


def test_a_value_that_no_method_reaches_is_refused():
    with pytest.raises(ValueError, match="1F1 cannot be computed accurately at"):
        hypergeometric._log_hyp1f1(-1e9 - 0.5, 1.0, 1e6)


@pytest.mark.parametrize(("power", "start"), [(105, 1000), (3, 7), (900, 3), (60, 1e9), (700, 900), (400, 1e-3)])
def test_the_log_of_a_zeta_function_that_leaves_the_floats(power, start):
    with ctx.workprec(4000), np.errstate(all="ignore"):
        wanted = float(arb(power).zeta(arb(start)).log())
        assert gamma_ratios._log_zeta(np.float64(power), np.float64(start)) == pytest.approx(wanted, rel=1e-14)
