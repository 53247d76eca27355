"""Models that need one kind of step or table each, with tiny data: (model, sizes, values)."""

from sympy import Eq, Interval, Piecewise, binomial, exp, factorial, gamma, pi, rf, sqrt
from sympy import KroneckerDelta as delta

from workbench import Binary, Count, Family, Joint, Plate, Positive, Real, Simplex, Unit, array, scalar

N, K, P, T = Plate("N"), Plate("K"), Plate("P"), Plate("T", ordered=True)
n, k, j, t = N.i, K.i, P.i, T.i
DESIGN, POINTS = [[1, 0.5], [1, -1], [0.3, 1]], [-1, 0.2, 1.5]


def normal(v, mean, precision):
    return sqrt(precision / (2 * pi)) * exp(-precision * (v - mean) ** 2 / 2)


def gamma_law(v, shape, rate):
    return rate**shape * v ** (shape - 1) * exp(-rate * v) / gamma(shape)


def poisson(v, mean):
    return mean**v * exp(-mean) / factorial(v)


def restaurant(z, alpha):
    return gamma(alpha) / gamma(alpha + N.size) * z.blocks.prod(alpha * gamma(z.sizes[z.blocks.i]))


def robust_regression():
    X, y, w, beta = array("X", Real, N, P), N.vector("y", Real), N.vector("w", Positive), P.vector("beta", Real)
    fit = N.prod(normal(y[n], P.sum(X[n, j] * beta[j]), w[n]))
    priors = Family(beta, P.prod(normal(beta[j], 0, 1))), Family(w, N.prod(gamma_law(w[n], 2, 2)))
    return Joint(*priors, Family(y, fit), observed=[y]), {"N": 3, "P": 2}, {"X": DESIGN, "y": [1, -1.5, 3]}


def logistic_regression():
    X, y, beta = array("X", Real, N, P), N.vector("y", Binary), P.vector("beta", Real)
    score = P.sum(X[n, j] * beta[j])
    fit = Family(y, N.prod(exp(y[n] * score) / (1 + exp(score))))
    model = Joint(Family(beta, P.prod(normal(beta[j], 0, 1))), fit, observed=[y])
    return model, {"N": 3, "P": 2}, {"X": DESIGN, "y": [1, 0, 1]}


def variable_selection():
    X, y, beta, on = array("X", Real, N, P), N.vector("y", Real), P.vector("beta", Real), P.vector("on", Binary)
    fit = Family(y, N.prod(normal(y[n], P.sum(X[n, j] * on[j] * beta[j]), 2)))
    model = Joint(Family(beta, P.prod(normal(beta[j], 0, 1))), Family(on, 2**-P.size), fit, observed=[y])
    return model, {"N": 3, "P": 2}, {"X": DESIGN, "y": [1, 1.5, 0]}


def inflated_zeros():
    y, on, rate, w = N.vector("y", Count), N.vector("on", Binary), scalar("rate", Positive), scalar("w", Unit)
    fit = N.prod(Piecewise((poisson(y[n], rate), Eq(on[n], 1)), (delta(y[n], 0), True)))
    priors = Family(w, 2 * w), Family(rate, gamma_law(rate, 2, 1))
    model = Joint(*priors, Family(on, N.prod(w ** on[n] * (1 - w) ** (1 - on[n]))), Family(y, fit), observed=[y])
    return model, {"N": 3}, {"y": [0, 2, 0]}


def second_order_walk():
    x, y = T.vector("x", Real), T.vector("y", Real)
    first = T.prod(normal(x[t], 0, 1), stop=1) * T.prod(normal(x[t], x[t - 1] / 2, 2), start=2)
    seen = T.prod(normal(y[t], x[t] - Piecewise((x[t - 2], t > 2), (0, True)), 3))
    return Joint(Family(x, first), Family(y, seen), observed=[y]), {"T": 4}, {"y": [0.5, -1, 1, 0.3]}


def matrix_factorisation():
    u, v, y = array("u", Real, N, K), array("v", Real, P, K), array("y", Real, N, P)
    priors = Family(u, N.prod(K.prod(normal(u[n, k], 1, 2)))), Family(v, P.prod(K.prod(normal(v[j, k], 0, 1))))
    fit = Family(y, N.prod(P.prod(normal(y[n, j], K.sum(u[n, k] * v[j, k]), 1))))
    return Joint(*priors, fit, observed=[y]), {"N": 2, "P": 1, "K": 2}, {"y": [[1.5], [-0.5]]}


def latent_classes():
    z, q, y, w = N.vector("z", K), array("q", Unit, K, P), array("y", Binary, N, P), K.vector("w", Simplex)
    fit = Family(y, N.prod(P.prod(q[z[n], j] ** y[n, j] * (1 - q[z[n], j]) ** (1 - y[n, j]))))
    model = Joint(Family(q, K.prod(P.prod(2 * q[k, j]))), Family(z, N.prod(w[z[n]])), fit, observed=[y])
    return model, {"N": 3, "P": 2, "K": 2}, {"y": [[1, 1], [0, 0], [0, 1]], "w": [0.3, 0.7]}


def independent_base():
    z, x, alpha = N.partition("z"), N.vector("x", Real), scalar("alpha", Positive)
    blocks, b = z.blocks, z.blocks.i
    mu, tau = blocks.vector("mu", Real), blocks.vector("tau", Positive)
    base = Family(mu, blocks.prod(normal(mu[b], 0, 1))), Family(tau, blocks.prod(gamma_law(tau[b], 3, 2)))
    fit = Family(x, N.prod(normal(x[n], mu[z[n]], tau[z[n]])))
    model = Joint(Family(alpha, gamma_law(alpha, 2, 2)), Family(z, restaurant(z, alpha)), *base, fit, observed=[x])
    return model, {"N": 3}, {"x": POINTS}


def shared_precision():
    z, x, tau, m = N.partition("z"), N.vector("x", Real), scalar("tau", Positive), scalar("m", Real)
    mu, b = z.blocks.vector("mu", Real), z.blocks.i
    priors = Family(tau, gamma_law(tau, 3, 2)), Family(m, normal(m, 0, 1)), Family(z, restaurant(z, 1))
    fit = Family(x, N.prod(normal(x[n], mu[z[n]], tau)))
    return Joint(*priors, Family(mu, z.blocks.prod(normal(mu[b], m, 1))), fit, observed=[x]), {"N": 3}, {"x": POINTS}


def unknown_discount():
    z, sigma = N.partition("z"), scalar("sigma", Unit)
    sizes = z.blocks.prod(rf(1 - sigma, z.sizes[z.blocks.i] - 1))
    law = sigma**z.blocks.size * rf(1 / sigma, z.blocks.size) * sizes / factorial(N.size)
    return Joint(Family(sigma, 1), Family(z, law), observed=[z]), {"N": 5}, {"z": [0, 0, 1, 0, 2]}


def unknown_trials():
    total, y, q = scalar("total", Count), N.vector("y", Count), scalar("q", Unit)
    fit = Family(y, N.prod(binomial(total, y[n]) * q ** y[n] * (1 - q) ** (total - y[n])))
    return Joint(Family(total, poisson(total, 1)), Family(q, 2 * q), fit, observed=[y]), {"N": 2}, {"y": [1, 2]}


def mixture_without_labels():
    w, x, mu = K.vector("w", Simplex), N.vector("x", Real), K.vector("mu", Real)
    fit = Family(x, N.prod(K.sum(w[k] * normal(x[n], mu[k], 2))))
    return Joint(Family(w, gamma(K.size)), fit, observed=[x]), {"N": 3, "K": 3}, {"x": [1, 1.2, -1], "mu": POINTS}


def switching_means():
    z, y, mu, moves = T.vector("z", K), T.vector("y", Real), K.vector("mu", Real), array("moves", Simplex, K, K)
    first = K.vector("first", Simplex)
    chain = Family(z, first[z[1]] * T.prod(moves[z[t - 1], z[t]], start=2))
    fit = Family(y, T.prod(normal(y[t], mu[z[t]], 2)))
    values = {"y": POINTS, "first": [0.9, 0.1], "moves": [[0.6, 0.4], [0.05, 0.95]]}
    return Joint(Family(mu, K.prod(normal(mu[k], 0, 1))), chain, fit, observed=[y]), {"T": 3, "K": 2}, values


def bounded_waits():
    top = scalar("top", Positive)
    x = N.vector("x", Interval.open(0, top))
    return Joint(Family(top, gamma_law(top, 3, 1)), Family(x, top**-N.size), observed=[x]), {"N": 2}, {"x": [0.5, 4]}


def crossed_groups():
    y, row, column = N.vector("y", Real), N.vector("row", K), N.vector("column", P)
    u, v, tau = K.vector("u", Real), P.vector("v", Real), scalar("tau", Positive)
    priors = Family(u, K.prod(normal(u[k], 0, 1))), Family(v, P.prod(normal(v[j], 0, 2))), Family(tau, exp(-tau))
    fit = Family(y, N.prod(normal(y[n], u[row[n]] + v[column[n]], tau)))
    values = {"y": [1, 0, -1, 2], "row": [0, 0, 1, 0], "column": [0, 1, 1, 0]}
    return Joint(*priors, fit, observed=[y]), {"N": 4, "K": 2, "P": 2}, values


def mixture_of_slopes():
    z, x, y = N.partition("z"), N.vector("x", Real), N.vector("y", Real)
    slope = z.blocks.vector("slope", Real)
    base, fit = z.blocks.prod(normal(slope[z.blocks.i], 0, 1)), N.prod(normal(y[n], slope[z[n]] * x[n], 3))
    model = Joint(Family(z, restaurant(z, 1)), Family(slope, base), Family(y, fit), observed=[y])
    return model, {"N": 3}, {"x": POINTS, "y": [1, 0.3, 1.4]}


def awkward_names():
    np, draws, weights = Plate("range"), scalar("draws", Positive), scalar("lambda", Real)
    x, z = np.vector("total", Real), np.vector("new", K)
    fit = Family(x, np.prod(normal(x[np.i], weights * delta(z[np.i], scalar("old", K)), draws)))
    priors = Family(draws, exp(-draws)), Family(weights, normal(weights, 0, 1)), Family(z, K.size**-np.size)
    return Joint(*priors, fit, observed=[x]), {"range": 2, "K": 2}, {"total": [2, 0.1], "old": 1}


FURTHER = [
    robust_regression, logistic_regression, variable_selection, inflated_zeros, second_order_walk,
    matrix_factorisation, latent_classes, independent_base, shared_precision, unknown_discount, unknown_trials,
    mixture_without_labels, switching_means, bounded_waits, crossed_groups, mixture_of_slopes, awkward_names,
]  # fmt: skip
