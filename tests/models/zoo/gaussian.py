"""Models of normal vectors."""

from models.zoo.parts import (
    gamma_density,
    inverse_gamma,
    inverse_wishart,
    joint_normal,
    n,
    normal,
    register,
    scalars,
    total,
)
from sympy import (
    Interval,
    exp,
    factor,
    oo,
)

from workbench import (
    Family,
    Model,
    Positive,
    PositiveDefinite,
    Real,
    Subsets,
    det,
    dot,
    multigamma,
    scalar,
    trace,
)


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
def normal_by_coordinate():
    D, x, mu, m = _vectors("x mu m")
    i = D.i
    s2, b = D.vector("s2", Positive), D.vector("b", Positive)
    kappa, a = scalars("kappa a")
    first, second = total(x[i]), total(x[i] ** 2)
    update = {
        m[i]: (kappa * m[i] + first) / (kappa + n),
        kappa: kappa + n,
        a: a + n / 2,
        b[i]: factor(b[i] + (second + kappa * m[i] ** 2 - (kappa * m[i] + first) ** 2 / (kappa + n)) / 2),
    }
    return Model(
        Family(x, D.prod(normal(x[i], mu[i], s2[i]))),
        Family((mu, s2), D.prod(normal(mu[i], m[i], s2[i] / kappa) * inverse_gamma(s2[i], a, b[i]))),
        update,
    )


@register
def shared_variance():
    D, x, mu, m = _vectors("x mu m")
    i = D.i
    s2, b, kappa, a = scalars("s2 b kappa a")
    first, second = total(x[i]), total(x[i] ** 2)
    update = {
        m[i]: (kappa * m[i] + first) / (kappa + n),
        kappa: kappa + n,
        a: a + n * D.size / 2,
        b: b + (D.sum(second) + kappa * D.sum(m[i] ** 2) - D.sum((kappa * m[i] + first) ** 2) / (kappa + n)) / 2,
    }
    return Model(
        Family(x, D.prod(normal(x[i], mu[i], s2))),
        Family((mu, s2), D.prod(normal(mu[i], m[i], s2 / kappa)) * inverse_gamma(s2, a, b)),
        update,
    )


@register
def student_process():
    D, x, mu, m = _vectors("x mu m")
    i = D.i
    s2, b, a = scalars("s2 b a")
    K = D.matrix("K", PositiveDefinite)
    new, pull = (K**-1 + n * D.eye) ** -1, K**-1 * m + total(x)
    update = {
        m: new * pull,
        K: new,
        a: a + n * D.size / 2,
        b: b + (total(dot(x, x)) + dot(m, K**-1 * m) - dot(pull, new * pull)) / 2,
    }
    return Model(
        Family(x, D.prod(normal(x[i], mu[i], s2))),
        Family((mu, s2), joint_normal(D, mu, m, s2 * K) * inverse_gamma(s2, a, b)),
        update,
    )


@register
def regression_by_precision():
    D, z, slope, m = _vectors("z slope m")
    y, (tau, a, b), V = scalar("y", Real), scalars("tau a b"), D.matrix("V", PositiveDefinite)
    new, pull = (V + total(z * z.T)), V * m + total(y * z)
    spread = total(y**2) + dot(m, V * m) - dot(pull, new**-1 * pull)
    prior = Family((slope, tau), joint_normal(D, slope, m, V**-1 / tau) * gamma_density(tau, a, b))
    return Model(
        Family(y, normal(y, D.sum(z[D.i] * slope[D.i]), 1 / tau)),
        prior,
        {V: new, m: new**-1 * pull, a: a + n / 2, b: b + spread / 2},
    )


@register
def design_matrix():
    D, x, mu, m = _vectors("x mu m")
    K, A, R = (D.matrix(k, PositiveDefinite) for k in "KAR")
    new = (K**-1 + n * A * R**-1 * A) ** -1
    return Model(
        Family(x, joint_normal(D, x, A * mu, R)),
        Family(mu, joint_normal(D, mu, m, K)),
        {m: new * (K**-1 * m + A * R**-1 * total(x)), K: new},
    )


@register
def correlated_noise():
    D, x, one = _vectors("x one")
    R = D.matrix("R", PositiveDefinite)
    mu, m = scalars("mu m", Real)
    (tau,) = scalars("tau")
    new = tau + total(dot(one, R**-1 * one))
    return Model(
        Family(x, joint_normal(D, x, mu * one, R)),
        Family(mu, normal(mu, m, 1 / tau)),
        {m: (tau * m + total(dot(one, R**-1 * x))) / new, tau: new},
    )
