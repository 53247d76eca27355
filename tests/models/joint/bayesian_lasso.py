"""The Bayesian lasso: a Laplace prior as an exponential mixture of normals (Park and Casella, 2008)."""

from sympy import Abs, exp, gamma, pi, sqrt

from workbench import Conditional, Family, Joint, Marginal, Plate, Positive, Real, array, scalar

N, P = Plate("N"), Plate("P")
n, p = N.i, P.i
X, y, beta, s = array("X", Real, N, P), N.vector("y", Real), P.vector("beta", Real), P.vector("s", Positive)
noise, lam, a, b = (scalar(name, Positive) for name in ("noise", "lam", "a", "b"))


def normal(v, mean, variance):
    return 1 / sqrt(2 * pi * variance) * exp(-((v - mean) ** 2) / variance / 2)


def inverse_gamma(v, shape, scale):
    return (scale / v) ** shape * exp(-scale / v) / (v * gamma(shape))


def inverse_gaussian_at_the_reciprocal(j):
    v, mean = 1 / s[j], lam * sqrt(noise) / Abs(beta[j])
    return sqrt(lam**2 / (2 * pi * v**3)) * exp(-(lam**2) * (v - mean) ** 2 / (2 * mean**2 * v))


def laplace(rate):
    return P.prod(rate / 2 * exp(-rate * Abs(beta[p])))


residual = y[n] - P.sum(X[n, p] * beta[p])
prior, likelihood = inverse_gamma(noise, a, b), N.prod(normal(residual, 0, noise))
spread = b + (N.sum(residual**2) + P.sum(beta[p] ** 2 / s[p])) / 2
model = Joint(
    Family(noise, prior),
    Family(s, P.prod(lam**2 / 2 * exp(-(lam**2) * s[p] / 2))),
    Family(beta, P.prod(normal(beta[p], 0, noise * s[p]))),
    Family(y, likelihood),
    observed=[y],
    claims={
        "laplace": Marginal([s], prior * laplace(lam / sqrt(noise)) * likelihood),
        "local_scale": Conditional(s, lambda j: inverse_gaussian_at_the_reciprocal(j) / s[j] ** 2),
        "local_scale_without_the_jacobian": Conditional(s, inverse_gaussian_at_the_reciprocal, normalize=True),
        "noise": Conditional(noise, inverse_gamma(noise, a + (N.size + P.size) / 2, spread)),
        "noise_not_counting_coefficients": Conditional(noise, inverse_gamma(noise, a + N.size / 2, spread)),
    },
)


# --- expected ---
def coefficient(j):
    weight = N.sum(X[n, j] ** 2) + 1 / s[j]
    return normal(beta[j], N.sum(X[n, j] * (y[n] - P.sum(X[n, p] * beta[p], but=j))) / weight, noise / weight)


reference = {"beta": Conditional(beta, coefficient), "s": model.claims["local_scale"], "noise": model.claims["noise"]}
expect = {
    "joint.normalized": True,
    "conditional.beta": True,
    "conditional.s": True,
    "conditional.noise": True,
    "claim.laplace": True,
    "claim.local_scale": True,
    "claim.local_scale_without_the_jacobian": False,
    "claim.noise": True,
    "claim.noise_not_counting_coefficients": False,
}
