"""Models on an index system, without matrices."""

from models.zoo.parts import (
    beta_density,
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
    Interval,
    KroneckerDelta,
    Min,
    Range,
    Rational,
    S,
    beta,
    exp,
    factorial,
    gamma,
    oo,
)

from workbench import (
    Binary,
    Count,
    Family,
    Model,
    OneHot,
    Partitions,
    Permutations,
    Positive,
    Prefixes,
    Real,
    Simplex,
    Subsets,
    Total,
    Unit,
    scalar,
)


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


@register
def autoregression():
    D = Prefixes()
    i = D.i
    x = D.vector("x", Real)
    (mu, m), (s2, kappa, a, b) = scalars("mu m", Real), scalars("s2 kappa a b")
    A, B, C = (total(D.sum(e, start=2)) for e in (x[i - 1] ** 2, x[i] * x[i - 1], x[i] ** 2))
    update = {
        m: (kappa * m + B) / (kappa + A),
        kappa: kappa + A,
        a: a + n * (D.size - 1) / 2,
        b: b + (C + kappa * m**2 - (kappa * m + B) ** 2 / (kappa + A)) / 2,
    }
    return Model(
        Family(x, normal(x[1], 0, 1) * D.prod(normal(x[i], mu * x[i - 1], s2), start=2)),
        Family((mu, s2), normal(mu, m, s2 / kappa) * inverse_gamma(s2, a, b)),
        update,
    )


@register
def brownian_drift():
    D = Prefixes()
    i = D.i
    x = D.vector("x", Real, initial=0)
    t = D.vector("t", lambda t: Interval.open(t[D.i - 1], oo), initial=0)
    (mu, m), (tau,) = scalars("mu m", Real), scalars("tau")
    new = tau + total(t[D.size])
    return Model(
        Family(x, D.prod(normal(x[i] - x[i - 1], mu * (t[i] - t[i - 1]), t[i] - t[i - 1]))),
        Family(mu, normal(mu, m, 1 / tau)),
        {tau: new, m: (tau * m + total(x[D.size])) / new},
    )


@register
def dirichlet_by_base_measure():
    D = Partitions()
    i = D.i
    x, P, G = D.vector("x", OneHot), D.vector("P", Simplex), D.vector("G", Simplex)
    (al,) = scalars("alpha")
    return Model(
        Family(x, D.sum(x[i] * P[i])),
        Family(P, gamma(al) * D.prod(P[i] ** (al * G[i] - 1) / gamma(al * G[i]))),
        {al: al + n, G[i]: (al * G[i] + total(x[i])) / (al + n)},
    )


@register
def censored_lives():
    D = Prefixes()
    i, watched = D.i, D.vector("watched", Binary)
    alive = D.vector("alive", lambda alive: Range((1 - watched[i]) * alive[i - 1], alive[i - 1] + 1), initial=1)
    h, a, b = D.vector("h", Unit), D.vector("a", Positive), D.vector("b", Positive)
    died, lived = alive[i - 1] - alive[i], watched[i] * alive[i]
    likelihood = Family(alive, D.prod(h[i] ** died * (1 - h[i]) ** lived))
    update = {a[i]: a[i] + total(died), b[i]: b[i] + total(lived)}
    return Model(likelihood, Family(h, D.prod(beta_density(h[i], a[i], b[i]))), update)


@register
def power_law_failures():
    D = Prefixes()
    i, (rate, k) = D.i, scalars("rate k")
    t = D.vector("t", lambda t: Interval.open(t[i - 1], oo), initial=0)
    density = D.prod(rate * k * t[i] ** (k - 1)) * exp(-rate * t[D.size] ** k)
    return with_gamma_prior(t, rate, density, n * D.size, total(t[D.size] ** k))
