"""Conjugate models that between them use each lowering rule. Updates are in raw sums, as a derivation gives them."""

from functools import cache
from types import ModuleType

from sympy import (
    Abs,
    FiniteSet,
    Interval,
    KroneckerDelta,
    Max,
    Min,
    Piecewise,
    Range,
    Rational,
    S,
    besseli,
    beta,
    binomial,
    cos,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sin,
    sqrt,
)  # fmt: skip

from workbench import (
    Binary,
    Count,
    Family,
    Model,
    OneHot,
    Partitions,
    Permutations,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    Sample,
    Simplex,
    Subsets,
    Total,
    Unit,
    det,
    dot,
    multigamma,
    scalar,
    trace,
)  # fmt: skip
from workbench.codegen import module_source

ZOO = {}
data = Sample()
n, total = data.size, data.sum
CLAIMS = dict.fromkeys(["likelihood.projective", "prior.projective", "update.projective"], "proved")


def register(build):
    ZOO[build.__name__] = cache(build)
    return ZOO[build.__name__]


def compiled(source):
    module = ModuleType("generated")
    module.__file__, module.__source__ = "generated.py", source
    exec(source, module.__dict__)
    return module


@cache
def module_of(name):
    return compiled(module_source(ZOO[name]().spec, name, claims=CLAIMS))


def scalars(names, domain=Positive):
    return [scalar(name, domain) for name in names.split()]


def normal(x, mean, variance):
    return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def gamma_density(x, a, b):
    return b**a * x ** (a - 1) * exp(-b * x) / gamma(a)


def inverse_gamma(x, a, b):
    return b**a * x ** (-a - 1) * exp(-b / x) / gamma(a)


def beta_density(x, a, b):
    return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)


def joint_normal(D, x, mean, covariance):
    return exp(-dot(x - mean, covariance**-1 * (x - mean)) / 2) / sqrt((2 * pi) ** D.size * det(covariance))


def inverse_wishart(D, matrix, nu, scale):
    constant = det(scale) ** (nu / 2) / 2 ** (nu * D.size / 2) / multigamma(nu / 2, D.size)
    return constant * det(matrix) ** (-(nu + D.size + 1) / 2) * exp(-trace(scale * matrix**-1) / 2)


def with_beta_prior(x, p, density, successes, failures):
    a, b = scalars("a b")
    update = {a: a + total(successes), b: b + total(failures)}
    return Model(Family(x, density), Family(p, beta_density(p, a, b)), update)


def with_gamma_prior(x, rate, density, shape_gain, rate_gain):
    a, b = scalars("a b")
    return Model(Family(x, density), Family(rate, gamma_density(rate, a, b)), {a: a + shape_gain, b: b + rate_gain})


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


@register
def dirichlet():
    D = Partitions()
    i, x, theta, a = D.i, D.vector("x", OneHot), D.vector("theta", Simplex), D.vector("a", Positive)
    prior = Family(theta, gamma(D.sum(a[i])) * D.prod(theta[i] ** (a[i] - 1) / gamma(a[i])))
    return Model(Family(x, D.prod(theta[i] ** x[i])), prior, {a[i]: a[i] + total(x[i])})


@register
def multinomial():
    D, trials = Partitions(), scalar("trials", S.Naturals)
    i, x, theta, a = D.i, D.vector("x", Total(trials)), D.vector("theta", Simplex), D.vector("a", Positive)
    prior = Family(theta, gamma(D.sum(a[i])) * D.prod(theta[i] ** (a[i] - 1) / gamma(a[i])))
    likelihood = Family(x, factorial(trials) * D.prod(theta[i] ** x[i] / factorial(x[i])))
    return Model(likelihood, prior, {a[i]: a[i] + total(x[i])})


@register
def gamma_poisson():
    D = Partitions()
    i, x, theta, a, b = D.i, D.vector("x", Count), D.vector("theta", Positive), D.vector("a", Positive), *scalars("b")
    likelihood = Family(x, D.prod(theta[i] ** x[i] * exp(-theta[i]) / factorial(x[i])))
    prior = Family(theta, D.prod(gamma_density(theta[i], a[i], b)))
    return Model(likelihood, prior, {a[i]: a[i] + total(x[i]), b: b + n})


@register
def exponential_race():
    """The first of several waits; their mean times merge harmonically."""
    D = Partitions()
    i, x, mean = D.i, D.vector("x", Positive, merge=Min), D.vector("mean", Positive, merge=lambda u, v: u * v / (u + v))
    rate = scalar("rate", Positive)
    density = D.prod(rate / mean[i] * exp(-rate * x[i] / mean[i]))
    return with_gamma_prior(x, rate, density, n * D.size, total(D.sum(x[i] / mean[i])))


@register
def features():
    D = Subsets()
    i, x, p, a, b = D.i, D.vector("x", Binary), D.vector("p", Unit), D.vector("a", Positive), D.vector("b", Positive)
    likelihood = Family(x, D.prod(p[i] ** x[i] * (1 - p[i]) ** (1 - x[i])))
    update = {a[i]: a[i] + total(x[i]), b[i]: b[i] + n - total(x[i])}
    return Model(likelihood, Family(p, D.prod(beta_density(p[i], a[i], b[i]))), update)


@register
def awkward_names():
    D = Subsets()
    i, t, rate = D.i, D.vector("scipy", Positive), D.vector("lambda", Positive)
    a, b, w = scalar("x", Positive), D.vector("np", Positive), scalar("weights", Positive)
    size, odd = scalar("size", Positive), scalar('update"); {0}\n', Positive)
    scale = w * size * odd
    likelihood = Family(t, D.prod(scale * rate[i] * exp(-scale * rate[i] * t[i])))
    prior = Family(rate, D.prod(gamma_density(rate[i], a, b[i])))
    return Model(likelihood, prior, {a: a + n, b[i]: b[i] + total(scale * t[i])})


@register
def common_mean():
    D = Subsets()
    i, x, (mu, m), (s2, kappa, a, b) = D.i, D.vector("x", Real), scalars("mu m", Real), scalars("s2 kappa a b")
    mass, first, second = n * D.size, total(D.sum(x[i])), total(D.sum(x[i] ** 2))
    spread = second + kappa * m**2 - (kappa * m + first) ** 2 / (kappa + mass)
    update = {m: (kappa * m + first) / (kappa + mass), kappa: kappa + mass, a: a + mass / 2, b: b + spread / 2}
    prior = Family((mu, s2), normal(mu, m, s2 / kappa) * inverse_gamma(s2, a, b))
    return Model(Family(x, D.prod(normal(x[i], mu, s2))), prior, update)


def _vectors(names):
    D = Subsets()
    return D, *(D.vector(name, Real) for name in names.split())


@register
def gaussian_process():
    D, x, theta, m = _vectors("x theta m")
    i, Sigma = D.i, D.matrix("Sigma", PositiveDefinite)
    new = (Sigma**-1 + n * D.eye) ** -1
    likelihood, prior = Family(x, D.prod(normal(x[i], theta[i], 1))), Family(theta, joint_normal(D, theta, m, Sigma))
    return Model(likelihood, prior, {Sigma: new, m: new * (Sigma**-1 * m + total(x))})


@register
def noisy_process():
    D, x, theta, m = _vectors("x theta m")
    i, Sigma, noise = D.i, D.matrix("Sigma", PositiveDefinite), D.vector("noise", Positive)
    new = (Sigma**-1 + D.diag(total(1 / noise[i]))) ** -1
    update = {Sigma: new, m: new * (Sigma**-1 * m + total(D.diag(1 / noise[i]) * x))}
    likelihood = Family(x, D.prod(normal(x[i], theta[i], noise[i])))
    return Model(likelihood, Family(theta, joint_normal(D, theta, m, Sigma)), update)


@register
def known_covariance():
    D, x, theta, m = _vectors("x theta m")
    Sigma, R = D.matrix("Sigma", PositiveDefinite), D.matrix("R", PositiveDefinite)
    gain = Sigma * (Sigma + R / n) ** -1
    update = {Sigma: Sigma - gain * Sigma, m: m + gain * (total(x) / n - m)}
    return Model(Family(x, joint_normal(D, x, theta, R)), Family(theta, joint_normal(D, theta, m, Sigma)), update)


@register
def known_precision():
    D, x, theta, m = _vectors("x theta m")
    P, Q = D.matrix("P", PositiveDefinite), D.matrix("Q", PositiveDefinite)
    update = {P: P + n * Q, m: (P + n * Q) ** -1 * (P * m + Q * total(x))}
    likelihood, prior = Family(x, joint_normal(D, x, theta, Q**-1)), Family(theta, joint_normal(D, theta, m, P**-1))
    return Model(likelihood, prior, update)


def _freedom(D):
    return scalar("nu", Interval.open(D.size - 1, oo))


@register
def unknown_covariance():
    D, x, mu = _vectors("x mu")
    Sigma, Psi, nu = D.matrix("Sigma", PositiveDefinite), D.matrix("Psi", PositiveDefinite), _freedom(D)
    update = {nu: nu + n, Psi: Psi + total(x * x.T) - total(x * mu.T) - total(mu * x.T) + total(mu * mu.T)}
    return Model(Family(x, joint_normal(D, x, mu, Sigma)), Family(Sigma, inverse_wishart(D, Sigma, nu, Psi)), update)


def _scatter_gain(x, m, kappa):
    first = kappa * m + total(x)
    return total(x * x.T) + kappa * m * m.T - first * first.T / (kappa + n)


@register
def normal_inverse_wishart():
    D, x, mu, m = _vectors("x mu m")
    Sigma, Psi = D.matrix("Sigma", PositiveDefinite), D.matrix("Psi", PositiveDefinite)
    nu, kappa = _freedom(D), scalar("kappa", Positive)
    update = {nu: nu + n, kappa: kappa + n, m: (kappa * m + total(x)) / (kappa + n)}
    prior = Family((mu, Sigma), joint_normal(D, mu, m, Sigma / kappa) * inverse_wishart(D, Sigma, nu, Psi))
    return Model(Family(x, joint_normal(D, x, mu, Sigma)), prior, update | {Psi: Psi + _scatter_gain(x, m, kappa)})


@register
def normal_wishart():
    D, x, mu, m = _vectors("x mu m")
    P, W = D.matrix("P", PositiveDefinite), D.matrix("W", PositiveDefinite)
    nu, kappa = _freedom(D), scalar("kappa", Positive)
    update = {nu: nu + n, kappa: kappa + n, m: (kappa * m + total(x)) / (kappa + n)}
    update[W] = (W**-1 + _scatter_gain(x, m, kappa)) ** -1
    wishart = det(P) ** ((nu - D.size - 1) / 2) * exp(-trace(W**-1 * P) / 2)
    wishart /= det(W) ** (nu / 2) * 2 ** (nu * D.size / 2) * multigamma(nu / 2, D.size)
    prior = Family((mu, P), joint_normal(D, mu, m, P**-1 / kappa) * wishart)
    return Model(Family(x, joint_normal(D, x, mu, P**-1)), prior, update)


@register
def wishart_scale():
    D = Subsets()
    X, Sigma, Psi = (D.matrix(name, PositiveDefinite) for name in ("X", "Sigma", "Psi"))
    nu, k = _freedom(D), scalar("k", Interval.open(D.size + 1, oo))
    density = det(X) ** ((k - D.size - 1) / 2) * exp(-trace(Sigma**-1 * X) / 2)
    density /= det(Sigma) ** (k / 2) * 2 ** (k * D.size / 2) * multigamma(k / 2, D.size)
    prior = Family(Sigma, inverse_wishart(D, Sigma, nu, Psi))
    return Model(Family(X, density), prior, {nu: nu + total(k), Psi: Psi + total(X)})


@register
def regression():
    D, z, slope, m = _vectors("z slope m")
    y, (s2, a, b), V = scalar("y", Real), scalars("s2 a b"), D.matrix("V", PositiveDefinite)
    new, pull = (V**-1 + total(z * z.T)) ** -1, V**-1 * m + total(y * z)
    spread = total(y**2) + dot(m, V**-1 * m) - dot(pull, new * pull)
    prior = Family((slope, s2), joint_normal(D, slope, m, s2 * V) * inverse_gamma(s2, a, b))
    update = {V: new, m: new * pull, a: a + n / 2, b: b + spread / 2}
    return Model(Family(y, normal(y, dot(z, slope), s2)), prior, update)


@register
def cayley():
    D = Permutations()
    j, k, theta, lam = D.i, D.permutation("k"), D.vector("theta", Real, start=2), scalar("lam", Positive)
    g = D.vector("gamma", Interval.open(-lam, 0), start=2)
    W, Z = 1 - KroneckerDelta(k[j], j), 1 + (j - 1) * exp(-theta[j])
    prior = D.prod(exp(g[j] * theta[j]) / Z**lam / (j - 1) ** g[j] / beta(-g[j], lam + g[j]), start=2)
    likelihood = Family(k, D.prod(exp(-theta[j] * W) / Z, start=2))
    return Model(likelihood, Family(theta, prior), {g[j]: g[j] - total(W), lam: lam + n})


@register
def code_is_one():
    """Uses the whole code of a permutation, not only where its cycles open."""
    D = Permutations()
    j, k, p = D.i, D.permutation("k"), scalar("p", Unit)
    first = KroneckerDelta(k[j], 1)
    density = D.prod(p**first * ((1 - p) / (j - 1)) ** (1 - first), start=2)
    return with_beta_prior(k, p, density, D.sum(first, start=2), D.sum(1 - first, start=2))


@register
def switching_chain():
    D = Prefixes()
    t, x, p = D.i, D.vector("x", Binary), scalar("p", Unit)
    switch = (x[t] - x[t - 1]) ** 2
    density = D.prod(p**switch * (1 - p) ** (1 - switch), start=2) / 2
    return with_beta_prior(x, p, density, D.sum(switch, start=2), D.sum(1 - switch, start=2))


@register
def arrival_times():
    D = Prefixes()
    i, rate = D.i, scalar("rate", Positive)
    x = D.vector("x", lambda x: Interval.open(x[D.i - 1], oo), initial=0)
    density = D.prod(rate * exp(-rate * (x[i] - x[i - 1])))
    return with_gamma_prior(x, rate, density, n * D.size, total(x[D.size]))


@register
def survivors():
    """Each step is a trial for those whom no earlier step has stopped."""
    D = Prefixes()
    i, h, a, b = D.i, D.vector("h", Unit), D.vector("a", Positive), D.vector("b", Positive)
    x = D.vector("x", lambda x: Range(0, 2 - D.sum(x[D.i], stop=D.i - 1)))
    passed = 1 - D.sum(x[i], stop=i)
    update = {a[i]: a[i] + total(x[i]), b[i]: b[i] + total(passed)}
    likelihood = Family(x, D.prod(h[i] ** x[i] * (1 - h[i]) ** passed))
    return Model(likelihood, Family(h, D.prod(beta_density(h[i], a[i], b[i]))), update)


@register
def gaussian_sequence():
    D = Prefixes()
    i, x, theta, m, v = D.i, *(D.vector(name, Real) for name in ("x", "theta", "m")), D.vector("v", Positive)
    update = {v[i]: v[i] / (1 + n * v[i]), m[i]: (m[i] + v[i] * total(x[i])) / (1 + n * v[i])}
    likelihood = Family(x, D.prod(normal(x[i], theta[i], 1)))
    return Model(likelihood, Family(theta, D.prod(normal(theta[i], m[i], v[i]))), update)


@register
def without_constants():
    """Neither law has its constant: they are found by quadrature, coordinate by coordinate."""
    D = Prefixes()
    i, x, theta = D.i, D.vector("x", Count), D.vector("theta", Positive)
    a, b = D.vector("a", Interval.open(Rational(1, 2), oo)), scalar("b", Positive)
    likelihood = Family(x, D.prod(i * theta[i] ** x[i] * exp(-theta[i]) / factorial(x[i])), normalize=True)
    prior = Family(theta, D.prod(theta[i] ** (a[i] - 1) * exp(-b * theta[i] - 1 / theta[i])), normalize=True)
    return Model(likelihood, prior, {a[i]: a[i] + total(x[i]), b: b + n})
