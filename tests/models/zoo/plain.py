"""Models without an index system."""

from models.zoo.parts import (
    data,
    gamma_density,
    inverse_gamma,
    n,
    normal,
    register,
    scalars,
    total,
    with_beta_prior,
    with_gamma_prior,
)
from sympy import (
    Abs,
    FiniteSet,
    Interval,
    KroneckerDelta,
    Max,
    Min,
    Piecewise,
    Range,
    S,
    besseli,
    binomial,
    cos,
    exp,
    factor,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sin,
    sqrt,
)

from workbench import (
    Binary,
    Count,
    Family,
    Model,
    Positive,
    Real,
    Unit,
    scalar,
)


@register
def bernoulli():
    x, p = scalar("x", Binary), scalar("p", Unit)
    return with_beta_prior(x, p, Piecewise((p, KroneckerDelta(x, 1) > 0), (1 - p, True)), x, 1 - x)


@register
def signs():
    x, p = scalar("x", FiniteSet(-1, 1)), scalar("p", Interval(0, 1))
    return with_beta_prior(x, p, p ** ((1 + x) / 2) * (1 - p) ** ((1 - x) / 2), (1 + x) / 2, (1 - x) / 2)


@register
def binomial_trials():
    trials = scalar("n", S.Naturals)
    x, p = scalar("x", Range(0, trials + 1)), scalar("p", Unit)
    return with_beta_prior(x, p, binomial(trials, x) * p**x * (1 - p) ** (trials - x), x, trials - x)


@register
def negative_binomial():
    x, p, r = scalar("x", Count), scalar("p", Unit), scalar("r", Positive)
    return with_beta_prior(x, p, binomial(x + r - 1, x) * p**r * (1 - p) ** x, r, x)


@register
def geometric():
    x, p = scalar("x", S.Naturals), scalar("p", Unit)
    return with_beta_prior(x, p, p * (1 - p) ** (x - 1), 1, x - 1)


@register
def poisson():
    x, rate = scalar("x", Count), scalar("rate", Positive)
    return with_gamma_prior(x, rate, rate**x * exp(-rate) / factorial(x), total(x), n)


@register
def poisson_exposure():
    x, (rate, t) = scalar("x", Count), scalars("rate exposure")
    return with_gamma_prior(x, rate, (rate * t) ** x * exp(-rate * t) / factorial(x), total(x), n * t)


@register
def pareto():
    least, k = scalars("least k")
    x = scalar("x", Interval(least, oo))
    return with_gamma_prior(x, k, k * least**k / x ** (k + 1), n, total(log(x)) - total(log(least)))


@register
def laplace_scale():
    x, mu, rate = scalar("x", Real), scalar("mu", Real), scalar("rate", Positive)
    return with_gamma_prior(x, rate, rate / 2 * exp(-rate * Abs(x - mu)), n, total(Abs(x - mu)))


@register
def inverse_gaussian():
    x, mu, shape = scalars("x mu shape")
    density = sqrt(shape / (2 * pi * x**3)) * exp(-shape * (x - mu) ** 2 / (2 * mu**2 * x))
    return with_gamma_prior(x, shape, density, n / 2, total(x / mu**2) / 2 - total(1 / mu) + total(1 / x) / 2)


@register
def normal_known_mean():
    (x, mu), tau = scalars("x mu", Real), scalar("tau", Positive)
    return with_gamma_prior(x, tau, normal(x, mu, 1 / tau), n / 2, (total(x**2) + total(mu**2)) / 2 - total(x * mu))


@register
def normal_known_variance():
    (x, mu, m), (noise, v) = scalars("x mu m", Real), scalars("noise v")
    precision = 1 / v + total(1 / noise)
    update = {v: 1 / precision, m: (m / v + total(x / noise)) / precision}
    return Model(Family(x, normal(x, mu, noise)), Family(mu, normal(mu, m, v)), update)


def _normal_inverse_gamma(x, u, jacobian, w=S.One, nested=False):
    (mu, m), (s2, kappa, a, b) = scalars("mu m", Real), scalars("s2 kappa a b")
    mass, first, second = total(w), total(w * u), total(w * u**2)
    spread = second + kappa * m**2 - (kappa * m + first) ** 2 / (kappa + mass)
    if nested:
        spread = total(w * (u - total(u) / n) ** 2) + kappa * mass / (kappa + mass) * (total(u) / n - m) ** 2
    update = {m: (kappa * m + first) / (kappa + mass), kappa: kappa + mass, a: a + n / 2, b: b + spread / 2}
    prior = Family((mu, s2), normal(mu, m, s2 / kappa) * inverse_gamma(s2, a, b))
    return Model(Family(x, jacobian * normal(u, mu, s2 / w)), prior, update)


@register
def normal_inverse_gamma():
    return _normal_inverse_gamma(x := scalar("x", Real), x, 1)


@register
def weighted_normal():
    return _normal_inverse_gamma(x := scalar("x", Real), x, 1, scalar("w", Positive))


@register
def normal_by_nested_sums():
    """Its update takes a plain mean, so it holds only for a common w."""
    return _normal_inverse_gamma(x := scalar("x", Real), x, 1, scalar("w", Positive), nested=True)


@register
def log_normal():
    return _normal_inverse_gamma(x := scalar("x", Positive), log(x), 1 / x)


@register
def uniform_pareto():
    least, k = scalars("least k")
    theta = scalar("theta", Interval.open(least, oo))
    x = scalar("x", Interval.open(0, theta))
    update = {least: data.max(Max(least, x)), k: k + n}
    return Model(Family(x, 1 / theta), Family(theta, k * least**k / theta ** (k + 1)), update)


@register
def shifted_exponential():
    top, k = scalar("top", Real), scalar("k", Positive)
    theta = scalar("theta", Interval.open(-oo, top))
    x = scalar("x", Interval.open(theta, oo))
    update = {top: Min(top, data.min(x)), k: k + n}
    return Model(Family(x, exp(theta - x)), Family(theta, k * exp(k * (theta - top))), update)


@register
def weibull():
    x, theta, k, a, b = scalars("x theta k a b")
    likelihood = Family(x, k * x ** (k - 1) / theta * exp(-(x**k) / theta))
    return Model(likelihood, Family(theta, inverse_gamma(theta, a, b)), {a: a + n, b: b + total(x**k)})


@register
def von_mises():
    (x, mu), (c, s), kappa = scalars("x mu", Interval.Ropen(0, 2 * pi)), scalars("c s", Real), scalar("kappa", Positive)
    likelihood = Family(x, exp(kappa * cos(x - mu)) / (2 * pi * besseli(0, kappa)))
    prior = Family(mu, exp(c * cos(mu) + s * sin(mu)) / (2 * pi * besseli(0, sqrt(c**2 + s**2))))
    return Model(likelihood, prior, {c: c + kappa * total(cos(x)), s: s + kappa * total(sin(x))})


@register
def von_mises_concentration():
    x, (kappa, c) = scalar("x", Interval.Ropen(-pi, pi)), scalars("kappa c")
    r = scalar("r", Interval.open(-c, c))
    prior = Family(kappa, exp(kappa * r) / besseli(0, kappa) ** c, normalize=True)
    likelihood = Family(x, exp(kappa * cos(x)) / (2 * pi * besseli(0, kappa)))
    return Model(likelihood, prior, {c: c + n, r: r + total(cos(x))})


@register
def gamma_shape_and_rate():
    x, shape, rate, q, r = scalars("x shape rate q r")
    p = scalar("p", Interval.open(-oo, r * log(q / r) - 1))
    prior = Family((shape, rate), exp(p * (shape - 1) - rate * q) * rate ** (shape * r) / gamma(shape) ** r, True)
    update = {p: p + total(log(x)), q: q + total(x), r: r + n}
    return Model(Family(x, gamma_density(x, shape, rate)), prior, update)


@register
def two_observed():
    """A count and a waiting time that share their rate."""
    k, (wait, rate) = scalar("k", Count), scalars("wait rate")
    density = rate**k * exp(-rate) / factorial(k) * rate * exp(-rate * wait)
    return with_gamma_prior((k, wait), rate, density, total(k) + n, n + total(wait))


def _normal_with_spread(likelihood, prior, shape_gain, new_b):
    """The rule for b is one fraction, as a computer algebra system leaves it."""
    (x, mu, m), (s, kappa, a, b) = scalars("x mu m", Real), scalars("s kappa a b")
    first = kappa * m + total(x)
    spread = total(x**2) + kappa * m**2 - first**2 / (kappa + n)
    update = {m: first / (kappa + n), kappa: kappa + n, a: a + shape_gain, b: factor(new_b(a, b, spread))}
    variance, density = prior(s, a, b)
    return Model(Family(x, likelihood(x, mu, s)), Family((mu, s), normal(mu, m, variance / kappa) * density), update)


@register
def normal_gamma_multiplied_out():
    return _normal_with_spread(
        lambda x, mu, tau: sqrt(tau / 2 / pi) * exp(-tau * x**2 / 2 + tau * x * mu - tau * mu**2 / 2),
        lambda tau, a, b: (1 / tau, gamma_density(tau, a, b)),
        n / 2,
        lambda a, b, spread: b + spread / 2,
    )


@register
def normal_gamma_by_scale():
    return _normal_with_spread(
        lambda x, mu, tau: normal(x, mu, 1 / tau),
        lambda tau, a, b: (1 / tau, gamma_density(tau, a, 1 / b)),
        n / 2,
        lambda a, b, spread: 1 / (1 / b + spread / 2),
    )


@register
def normal_by_deviation():
    return _normal_with_spread(
        lambda x, mu, sd: exp(-(((x - mu) / sd) ** 2) / 2) / sd / sqrt(2 * pi),
        lambda sd, a, b: (sd**2, inverse_gamma(sd**2, a / 2, a * b / 2) * 2 * sd),
        n,
        lambda a, b, spread: (a * b + spread) / (a + n),
    )


@register
def uniform_by_cases():
    x, th, lo, k = scalars("x th lo k")
    return Model(
        Family(x, Piecewise((1 / th, x < th), (0, True))),
        Family(th, Piecewise((k * lo**k / th ** (k + 1), th > lo), (0, True))),
        {lo: Max(lo, data.max(x)), k: k + n},
    )


@register
def natural_parameter():
    x, th, g = scalars("x th g", Real)
    (lam,) = scalars("lam")
    return Model(
        Family(x, exp(th * x - th**2 / 2 - x**2 / 2) / sqrt(2 * pi)),
        Family(th, exp(g * th - lam * th**2 / 2) * sqrt(lam / 2 / pi) * exp(-(g**2) / 2 / lam)),
        {g: g + total(x), lam: lam + n},
    )
