"""Likelihoods and priors, with whether they are conjugate (model-labelled, from Bayes's rule by hand)."""

from sympy import (
    Abs,
    FiniteSet,
    Interval,
    KroneckerDelta,
    Max,
    Piecewise,
    Range,
    S,
    beta,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    rf,
    sqrt,
)

from workbench import (
    Binary,
    Count,
    Family,
    Model,
    OneHot,
    Partitions,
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
    scalar,
    trace,
)

P, R, U, data = Positive, Real, Unit, Sample()
PAIRS = {}  # name: (build, conjugate, projective update); None is not claimed


def pair(system=Subsets, conjugate=True, projective=True):
    def register(function):
        PAIRS[function.__name__] = (lambda: function(D := system(), D.i), conjugate, projective if conjugate else None)

    return register


def normal(x, m, v):
    return exp(-((x - m) ** 2) / (2 * v)) / sqrt(2 * pi * v)


def gamma_density(x, a, b):
    return b**a * x ** (a - 1) * exp(-b * x) / gamma(a)


def beta_density(x, a, b):
    return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)


def poisson(x, mean):
    return mean**x * exp(-mean) / factorial(x)


def gaussian(x, covariance, D):
    return exp(-dot(x, covariance**-1 * x) / 2) / sqrt((2 * pi) ** D.size * det(covariance))


def coordinatewise(
    name, support, likelihood, space, prior, *domains, update=None, conjugate=True, system=Subsets, projective=True
):
    """`prior` None asks for the canonical one. `update` gives the new hyperparameters from x and the old ones."""

    def build():
        D = system()
        theta, x, i = D.vector("theta", space), D.vector("x", support), D.i
        hyper = [D.vector(letter, domain)[i] for letter, domain in zip("abc", domains, strict=False)]
        rules = update and dict(zip(hyper, update(x[i], *hyper), strict=True))
        return Model(
            Family(x, D.prod(likelihood(x[i], theta[i]))),
            prior and Family(theta, D.prod(prior(theta[i], *hyper))),
            rules,
        )

    PAIRS[name] = (build, conjugate, projective if conjugate else None)


def bernoulli(x, p):
    return p**x * (1 - p) ** (1 - x)


def unit_normal(x, m):
    return normal(x, m, 1)


def exponential(x, rate):
    return rate * exp(-rate * x)


n, total = data.size, data.sum
coordinatewise(
    "beta by mean and concentration",
    Binary,
    lambda x, p: p * x + (1 - p) * (1 - x),
    U,
    lambda p, m, c: beta_density(p, c * m, c * (1 - m)),
    U,
    P,
)
coordinatewise("bernoulli by cases", Binary, lambda x, p: Piecewise((p, x > 0), (1 - p, True)), U, beta_density, P, P)
coordinatewise("spins", FiniteSet(-1, 1), lambda x, p: (1 + x * (2 * p - 1)) / 2, U, beta_density, P, P)
coordinatewise(
    "odds", Binary, lambda x, w: w**x / (1 + w), P, lambda w, a, b: w ** (a - 1) / (1 + w) ** (a + b) / beta(a, b), P, P
)
coordinatewise("gamma by scale", Count, poisson, P, lambda t, a, s: gamma_density(t, a, 1 / s), P, P)
coordinatewise("gamma by mean", Count, poisson, P, lambda t, a, m: gamma_density(t, a, a / m), P, P)
coordinatewise("gamma by mean and variance", Count, poisson, P, lambda t, m, v: gamma_density(t, m**2 / v, m / v), P, P)
coordinatewise(
    "log rate", Count, lambda x, h: poisson(x, exp(h)), R, lambda h, a, b: gamma_density(exp(h), a, b) * exp(h), P, P
)
coordinatewise("normal by deviation", R, unit_normal, R, lambda t, m, s: normal(t, m, s**2), R, P)
coordinatewise("normal by log variance", R, unit_normal, R, lambda t, m, h: normal(t, m, exp(h)), R, R)
coordinatewise(
    "scaled inverse chi-square",
    R,
    lambda x, v: normal(x, 0, v),
    P,
    lambda v, k, s: gamma_density(1 / v, k / 2, k * s**2 / 2) / v**2,
    P,
    P,
)
coordinatewise(
    "laplace scale",
    R,
    lambda x, b: exp(-Abs(x) / b) / (2 * b),
    P,
    lambda v, a, b: gamma_density(1 / v, a, b) / v**2,
    P,
    P,
)
coordinatewise(
    "inverse gaussian prior", Count, poisson, P, lambda t, p, a, b: t ** (p - 1) * exp(-a * t - b / t), R, P, P
)
coordinatewise("power shape", U, lambda x, a: a * x ** (a - 1), P, gamma_density, P, P)
coordinatewise("lomax shape", P, lambda x, a: a / (1 + x) ** (a + 1), P, gamma_density, P, P)
coordinatewise(
    "wald precision",
    P,
    lambda x, k: sqrt(k / (2 * pi * x**3)) * exp(-k * (x - 1) ** 2 / (2 * x)),
    P,
    gamma_density,
    P,
    P,
)
coordinatewise("two hypotheses", R, unit_normal, Binary, lambda z, h: exp(h * z) / (1 + exp(h)), R)
coordinatewise("two hypotheses by probability", R, unit_normal, Binary, bernoulli, U)
coordinatewise("canonical poisson", Count, poisson, P, None, system=Partitions)
coordinatewise("canonical bernoulli", Binary, bernoulli, U, None)
coordinatewise("canonical logit", Binary, lambda x, h: exp(h * x) / (1 + exp(h)), R, None)
coordinatewise("canonical exponential", P, exponential, P, None)
coordinatewise("canonical exponential mean", P, lambda x, m: exponential(x, 1 / m), P, None)
coordinatewise("canonical geometric", Count, lambda x, p: p * (1 - p) ** x, U, None)
coordinatewise("canonical variance", R, lambda x, v: normal(x, 0, v), P, None)
coordinatewise("canonical deviation", R, lambda x, s: normal(x, 0, s**2), P, None)
coordinatewise("canonical mean", R, unit_normal, R, None)
coordinatewise("canonical pareto", Interval.open(1, oo), lambda x, a: a * x ** (-a - 1), P, None)
coordinatewise("canonical gamma shape", P, lambda x, a: gamma_density(x, a, 1), P, None)
coordinatewise(
    "lognormal prior on a rate", Count, poisson, P, lambda t, m, v: normal(log(t), m, v) / t, R, P, conjugate=False
)
coordinatewise(
    "cauchy prior", R, unit_normal, R, lambda t, m, s: s / (pi * (s**2 + (t - m) ** 2)), R, P, conjugate=False
)
coordinatewise("laplace prior", R, unit_normal, R, lambda t, b: b * exp(-b * Abs(t)) / 2, P, conjugate=False)
coordinatewise(
    "laplace prior with a centre",
    R,
    unit_normal,
    R,
    lambda t, m, b: b * exp(-b * Abs(t - m)) / 2,
    R,
    P,
    conjugate=False,
)
coordinatewise(
    "student prior",
    R,
    unit_normal,
    R,
    lambda t, k: (1 + t**2 / k) ** (-(k + 1) / 2) / (sqrt(k) * beta(S.Half, k / 2)),
    P,
    conjugate=False,
)
coordinatewise("cauchy likelihood", R, lambda x, t: 1 / (pi * (1 + (x - t) ** 2)), R, normal, R, P, conjugate=False)
coordinatewise("laplace likelihood", R, lambda x, t: exp(-Abs(x - t)) / 2, R, normal, R, P, conjugate=False)
coordinatewise("exponential prior", Count, poisson, P, exponential, P, conjugate=False)
coordinatewise("normal prior of fixed variance", R, unit_normal, R, unit_normal, R, conjugate=False)
coordinatewise("symmetric beta", Binary, bernoulli, U, lambda p, a: beta_density(p, a, a), P, conjugate=False)
coordinatewise("flat prior", Binary, bernoulli, U, lambda p: S.One, conjugate=False)
coordinatewise(
    "kumaraswamy prior",
    Binary,
    bernoulli,
    U,
    lambda p, a, b: a * b * p ** (a - 1) * (1 - p**a) ** (b - 1),
    P,
    P,
    conjugate=False,
)
coordinatewise("gamma prior on a mean", P, lambda x, m: exponential(x, 1 / m), P, gamma_density, P, P, conjugate=False)
coordinatewise(
    "gamma prior on a shape", P, lambda x, a: gamma_density(x, a, 1), P, gamma_density, P, P, conjugate=False
)
coordinatewise("noisy coin", Binary, lambda x, p: bernoulli(x, (1 + 2 * p) / 4), U, beta_density, P, P, conjugate=False)
coordinatewise(
    "claimed scale",
    Count,
    poisson,
    P,
    lambda t, a, s: gamma_density(t, a, 1 / s),
    P,
    P,
    update=lambda x, a, s: (a + total(x), s / (1 + n * s)),
)
coordinatewise(
    "rate's update on a scale",
    Count,
    poisson,
    P,
    lambda t, a, s: gamma_density(t, a, 1 / s),
    P,
    P,
    update=lambda x, a, s: (a + total(x), s + n),
    conjugate=False,
)
coordinatewise(
    "right for one observation",
    Count,
    poisson,
    P,
    gamma_density,
    P,
    P,
    update=lambda x, a, b: (a + total(x) / n, b + 1),
    conjugate=False,
)
coordinatewise(
    "right for a thousand",
    Count,
    poisson,
    P,
    gamma_density,
    P,
    P,
    update=lambda x, a, b: (a + total(x), b + Max(n, 2 * n - 1000)),
    conjugate=False,
)
coordinatewise(
    "claimed deviation",
    R,
    unit_normal,
    R,
    lambda t, m, s: normal(t, m, s**2),
    R,
    P,
    update=lambda x, m, s: ((m + s**2 * total(x)) / (1 + n * s**2), s / sqrt(1 + n * s**2)),
)
coordinatewise(
    "claimed by squares",
    Binary,
    bernoulli,
    U,
    beta_density,
    P,
    P,
    update=lambda x, a, b: (a + total(x**2), b + total(KroneckerDelta(x, 0))),
)


def normal_gamma(D, i, rule):
    x, mu, tau, m = D.vector("x", R), D.vector("mu", R), D.vector("tau", P), D.vector("m", R)
    k, a, b = scalar("k", P), scalar("a", P), D.vector("b", P)
    prior = Family((mu, tau), D.prod(normal(mu[i], m[i], 1 / (k * tau[i])) * gamma_density(tau[i], a, b[i])))
    mean = total(x[i]) / n
    update = rule and {
        m[i]: (k * m[i] + n * mean) / (k + n),
        k: k + n,
        a: a + n / 2,
        b[i]: b[i] + total((x[i] - mean) ** 2) / 2 + rule(k * n * (mean - m[i]) ** 2 / (2 * (k + n))),
    }
    return Model(Family(x, D.prod(normal(x[i], mu[i], 1 / tau[i]))), prior, update)


@pair()
def normal_gamma_derived(D, i):
    return normal_gamma(D, i, None)


@pair()
def normal_gamma_claimed(D, i):
    return normal_gamma(D, i, lambda shift: shift)


@pair(conjugate=False)
def normal_gamma_without_the_shift(D, i):
    return normal_gamma(D, i, lambda shift: 0)


@pair(projective=False)
def one_variance_for_all_means(D, i):
    x, mu, v, m, k = D.vector("x", R), D.vector("mu", R), scalar("v", P), D.vector("m", R), D.vector("k", P)
    a, b = scalar("a", P), scalar("b", P)
    prior = Family((mu, v), gamma_density(1 / v, a, b) / v**2 * D.prod(normal(mu[i], m[i], v / k[i])))
    return Model(Family(x, D.prod(normal(x[i], mu[i], v))), prior)


def scaled_process(D, i, weight):
    """A Gaussian process whose covariance and noise share an unknown scale. The true `weight` is 1/2."""
    x, f, m, S = D.vector("x", R), D.vector("f", R), D.vector("m", R), D.matrix("S", PositiveDefinite)
    v, a, b = scalar("v", P), scalar("a", P), scalar("b", P)
    form = exp(-dot(f - m, S**-1 * (f - m)) / (2 * v)) / sqrt((2 * pi * v) ** D.size * det(S))
    new_S, pull = (S**-1 + n * D.eye) ** -1, S**-1 * m + total(x)
    gain = total(dot(x, x)) / 2 + dot(m, S**-1 * m) / 2 - (weight or 0) * dot(pull, new_S * pull)
    update = weight and {m: new_S * pull, S: new_S, a: a + n * D.size / 2, b: b + gain}
    prior = Family((f, v), form * gamma_density(1 / v, a, b) / v**2)
    return Model(Family(x, D.prod(normal(x[i], f[i], v))), prior, update)


@pair(projective=False)
def scaled_process_derived(D, i):
    return scaled_process(D, i, None)


@pair(projective=False)
def scaled_process_claimed(D, i):
    return scaled_process(D, i, 0.5)


@pair(conjugate=False)
def scaled_process_with_too_little_taken_off(D, i):
    return scaled_process(D, i, 0.25)


@pair(Prefixes, projective=False)
def autoregression_of_unknown_scale(D, i):
    x, r, m = D.vector("x", R), scalar("r", R), scalar("m", R)
    v, k, a, b = (scalar(name, P) for name in "vkab")
    likelihood = Family(x, normal(x[1], 0, 1) * D.prod(normal(x[i], r * x[i - 1], v), start=2))
    return Model(likelihood, Family((r, v), normal(r, m, v / k) * gamma_density(1 / v, a, b) / v**2))


@pair()
def canonical_mean_and_precision(D, i):
    x, mu, tau = D.vector("x", R), D.vector("mu", R), D.vector("tau", P)
    return Model(Family(x, D.prod(normal(x[i], mu[i], 1 / tau[i]))))


@pair(Partitions)
def canonical_categorical(D, i):
    x, p = D.vector("x", OneHot), D.vector("p", Simplex)
    return Model(Family(x, D.prod(p[i] ** x[i])))


@pair(Partitions)
def multinomial_by_delta(D, i):
    x, p, a, k = D.vector("x", Count), D.vector("p", Simplex), D.vector("a", P), scalar("k", S.Naturals)
    likelihood = Family(x, KroneckerDelta(D.sum(x[i]), k) * factorial(k) * D.prod(p[i] ** x[i] / factorial(x[i])))
    return Model(likelihood, Family(p, D.prod(p[i] ** (a[i] - 1)), normalize=True))


@pair(Partitions)
def multinomial_without_its_constant(D, i):
    p, a, k = D.vector("p", Simplex), D.vector("a", P), scalar("k", S.Naturals)
    x = D.vector("x", Total(k))
    return Model(
        Family(x, D.prod(p[i] ** x[i] / factorial(x[i])), normalize=True),
        Family(p, D.prod(p[i] ** (a[i] - 1)), normalize=True),
    )


@pair(Partitions)
def negative_binomial_process(D, i):
    x, r, p, a, b = D.vector("x", Count), D.vector("r", P), scalar("p", U), scalar("a", P), scalar("b", P)
    return Model(
        Family(x, D.prod(rf(r[i], x[i]) / factorial(x[i]) * p ** x[i] * (1 - p) ** r[i])),
        Family(p, beta_density(p, a, b)),
    )


@pair(Partitions, projective=False)
def noise_of_unknown_intensity(D, i):
    x, v, tau, a, b = D.vector("x", R), D.vector("v", P), scalar("tau", P), scalar("a", P), scalar("b", P)
    return Model(Family(x, D.prod(normal(x[i], 0, v[i] / tau))), Family(tau, gamma_density(tau, a, b)))


@pair(Partitions)
def binomials_with_closed_ends(D, i):
    k, p, a, b = D.vector("k", Count), scalar("p", Interval(0, 1)), scalar("a", P), scalar("b", P)
    x = D.vector("x", Range(0, k[i] + 1))
    return Model(
        Family(x, D.prod(binomial(k[i], x[i]) * p ** x[i] * (1 - p) ** (k[i] - x[i]))), Family(p, beta_density(p, a, b))
    )


@pair()
def shifted_exponentials(D, i):
    a, c = D.vector("a", P), D.vector("c", R)
    theta = D.vector("theta", Interval.open(-oo, c[i]))
    x = D.vector("x", Interval.open(theta[i], oo))
    return Model(Family(x, exp(D.sum(theta[i] - x[i]))), Family(theta, D.prod(a[i] * exp(a[i] * (theta[i] - c[i])))))


@pair(conjugate=False)
def uniform_below_a_gamma(D, i):
    theta, a, b = D.vector("theta", P), D.vector("a", P), D.vector("b", P)
    x = D.vector("x", Interval.open(0, theta[i]))
    return Model(Family(x, 1 / D.prod(theta[i])), Family(theta, D.prod(gamma_density(theta[i], a[i], b[i]))))


@pair(conjugate=False)
def one_rate_for_unequal_exposures(D, i):
    x, theta, e, a, b = D.vector("x", Count), D.vector("theta", P), D.vector("e", P), D.vector("a", P), scalar("b", P)
    return Model(
        Family(x, D.prod(poisson(x[i], e[i] * theta[i]))), Family(theta, D.prod(gamma_density(theta[i], a[i], b)))
    )


@pair(conjugate=False)
def one_shape_for_unequal_counts(D, i):
    x, theta, a, b = D.vector("x", Count), D.vector("theta", P), scalar("a", P), scalar("b", P)
    return Model(Family(x, D.prod(poisson(x[i], theta[i]))), Family(theta, D.prod(gamma_density(theta[i], a, b))))


@pair(conjugate=False)
def independent_priors_on_mean_and_precision(D, i):
    x, mu, tau, m, a, b = (
        D.vector("x", R),
        D.vector("mu", R),
        D.vector("tau", P),
        D.vector("m", R),
        scalar("a", P),
        D.vector("b", P),
    )
    prior = Family((mu, tau), D.prod(normal(mu[i], m[i], a) * gamma_density(tau[i], a, b[i])))
    return Model(Family(x, D.prod(normal(x[i], mu[i], 1 / tau[i]))), prior)


@pair(conjugate=False)
def diagonal_prior_under_correlated_noise(D, i):
    x, theta, m, v, K = (
        D.vector("x", R),
        D.vector("theta", R),
        D.vector("m", R),
        D.vector("v", P),
        D.matrix("K", PositiveDefinite),
    )
    return Model(Family(x, gaussian(x - theta, K, D)), Family(theta, D.prod(normal(theta[i], m[i], v[i]))))


def process(D, rule, noise):
    x, theta, m, K = D.vector("x", R), D.vector("theta", R), D.vector("m", R), D.matrix("K", PositiveDefinite)
    gain = K * (K + noise / n) ** -1
    return Model(
        Family(x, gaussian(x - theta, noise, D)),
        Family(theta, gaussian(theta - m, K, D)),
        {m: m + gain * (total(x) / n - m), K: rule(K, gain)},
    )


@pair(projective=False)
def gain_form(D, i):
    return process(D, lambda K, gain: K - gain * K, D.matrix("N", PositiveDefinite))


@pair(projective=False)
def gain_form_with_a_noise_vector(D, i):
    return process(D, lambda K, gain: (D.eye - gain) * K, D.diag(D.vector("v", P)))


@pair(projective=False)
def gain_form_with_a_noise_variance(D, i):
    v = scalar("v", P)
    return process(D, lambda K, gain: v * gain / n, v * D.eye)


@pair()
def inverse_wishart_covariance(D, i):
    x, W, V, delta = (
        D.vector("x", R),
        D.matrix("W", PositiveDefinite),
        D.matrix("V", PositiveDefinite),
        scalar("delta", P),
    )
    prior = Family(W, det(W) ** (-delta / 2 - D.size) * exp(-trace(V * W**-1) / 2), normalize=True)
    return Model(Family(x, gaussian(x, W, D)), prior, {delta: delta + n, V: V + total(x * x.T)})


@pair()
def normal_inverse_wishart(D, i):
    x, mu, m, W, V = (
        D.vector("x", R),
        D.vector("mu", R),
        D.vector("m", R),
        D.matrix("W", PositiveDefinite),
        D.matrix("V", PositiveDefinite),
    )
    k, delta, mean = scalar("k", P), scalar("delta", P), total(x) / n
    prior = Family(
        (mu, W),
        gaussian(mu - m, W / k, D) * det(W) ** (-delta / 2 - D.size) * exp(-trace(V * W**-1) / 2),
        normalize=True,
    )
    spread = V + total((x - mean) * (x - mean).T) + k * n / (k + n) * (mean - m) * (mean - m).T
    return Model(
        Family(x, gaussian(x - mu, W, D)),
        prior,
        {m: (k * m + total(x)) / (k + n), k: k + n, delta: delta + n, V: spread},
    )


@pair(projective=False)
def scale_of_a_process(D, i):
    x, K, v, a, b = D.vector("x", R), D.matrix("K", PositiveDefinite), scalar("v", P), scalar("a", P), scalar("b", P)
    return Model(Family(x, gaussian(x, v * K, D)), Family(v, gamma_density(1 / v, a, b) / v**2))


@pair(Prefixes)
def transitions_by_position(D, i):
    x, up, stay, a, b = (
        D.vector("x", Binary),
        D.vector("up", U, start=2),
        D.vector("stay", U, start=2),
        D.vector("a", P, start=2),
        D.vector("b", P, start=2),
    )
    c, d = D.vector("c", P, start=2), D.vector("d", P, start=2)
    likelihood = Family(x, D.prod(bernoulli(x[i], up[i] * (1 - x[i - 1]) + stay[i] * x[i - 1]), start=2) / 2)
    return Model(
        likelihood,
        Family((up, stay), D.prod(beta_density(up[i], a[i], b[i]) * beta_density(stay[i], c[i], d[i]), start=2)),
    )


@pair(Prefixes)
def drift_of_each_step(D, i):
    x, theta, m, v = D.vector("x", R), D.vector("theta", R), D.vector("m", R), D.vector("v", P)
    likelihood = Family(x, normal(x[1], theta[1], 1) * D.prod(normal(x[i] - x[i - 1], theta[i], 1), start=2))
    return Model(likelihood, Family(theta, D.prod(normal(theta[i], m[i], v[i]))))


@pair(Prefixes, projective=False)
def canonical_chain(D, i):
    x, J = D.vector("x", FiniteSet(-1, 1)), scalar("J", R)
    a = scalar("a", P)
    g = scalar("g", Interval.open(-a, a))
    likelihood = Family(x, exp(J * D.sum(x[i] * x[i - 1], start=2)), normalize=True)
    return Model(likelihood, Family(J, exp(g * J) / (exp(J) + exp(-J)) ** a, normalize=True))
