"""The generated updates of the textbook pairs, against conjugate-models and, where the two differ, Bayes' formula."""

from importlib import import_module

import numpy as np
import pytest
from conjugate import distributions as law
from conjugate import models as peer
from scipy import integrate, stats

rng = np.random.default_rng(0)
n, AB = 7, {"a": 2.5, "b": 1.25}
BITS, COUNTS, LABELS = rng.integers(2, size=n), rng.integers(6, size=n), rng.integers(3, size=n)
REALS, POSITIVE, SHARES = rng.normal(1, 2, n), 1 + rng.gamma(2, size=n), rng.random(n)
ANGLES, ROWS = rng.uniform(0, 2 * np.pi, n), rng.normal(size=(n, 3))
MEAN, WEIGHTS = np.array([0.5, -1, 2]), np.array([0.5, 1, 2])
SCALE, NOISE = stats.wishart(5, np.eye(3)).rvs(2, random_state=rng)
BETA, GAMMA, INVERSE = law.Beta(2.5, 1.25), law.Gamma(2.5, 1.25), law.InverseGamma(2.5, 1.25)


def update(name, x, **given):
    return import_module(f"workbench.generated.{name}").update(x, **given)


def agree(posterior, **expected):
    assert set(posterior._fields) == set(expected)
    for name, value in expected.items():
        np.testing.assert_allclose(getattr(posterior, name), value, rtol=1e-9, err_msg=name)


TWO_NUMBERS = {
    "bernoulli_beta": (BITS[:1], {}, peer.bernoulli_beta(x=BITS[0], prior=BETA)),
    "binomial_beta": (COUNTS, {"trials": 5}, peer.binomial_beta(n=5 * n, x=COUNTS.sum(), prior=BETA)),
    "geometric_beta": (COUNTS, {}, peer.geometric_beta(x_total=COUNTS.sum(), n=n, prior=BETA, one_start=False)),
    "negative_binomial_beta": (COUNTS, {"r": 3}, peer.negative_binomial_beta(r=3, n=n, x=COUNTS.sum(), prior=BETA)),
    "poisson_gamma": (COUNTS, {}, peer.poisson_gamma(x_total=COUNTS.sum(), n=n, prior=GAMMA)),
    "pareto_gamma": (
        POSITIVE,
        {"least": 0.7},
        peer.pareto_gamma(n=n, ln_x_total=np.log(POSITIVE).sum(), x_m=0.7, prior=GAMMA),
    ),
    "gamma_known_shape": (
        POSITIVE,
        {"shape": 1.7},
        peer.gamma_known_shape(x_total=POSITIVE.sum(), n=n, alpha=1.7, prior=GAMMA),
    ),
    "inverse_gamma_known_shape": (
        POSITIVE,
        {"shape": 1.7},
        peer.inverse_gamma_known_rate(reciprocal_x_total=sum(1 / POSITIVE), n=n, alpha=1.7, prior=GAMMA),
    ),
    "normal_known_mean": (
        REALS,
        {"mu": 0.4},
        peer.normal_known_mean(x_total=REALS.sum(), x2_total=REALS @ REALS, n=n, mu=0.4, prior=INVERSE),
    ),
    "weibull_known_shape": (
        POSITIVE,
        {"shape": 1.7},
        peer.weibull_inverse_gamma_known_shape(n=n, x_beta_total=sum(POSITIVE**1.7), prior=INVERSE),
    ),
}


@pytest.mark.parametrize("name", TWO_NUMBERS)
def test_beta_and_gamma_priors(name):
    x, known, theirs = TWO_NUMBERS[name]
    agree(update(name, x, **AB, **known), a=theirs.alpha, b=theirs.beta)


def test_categorical():
    theirs = peer.categorical_dirichlet(x=np.bincount(LABELS, minlength=3), prior=law.Dirichlet(WEIGHTS))
    agree(update("categorical_dirichlet", LABELS, a=WEIGHTS), a=theirs.alpha)


def test_multinomial():
    x = np.array([[1, 4, 0], [2, 2, 1]])
    theirs = peer.multinomial_dirichlet(x=x.sum(0), prior=law.Dirichlet(WEIGHTS))
    agree(update("multinomial_dirichlet", x, a=WEIGHTS, trials=5), a=theirs.alpha)


def test_normal_known_variance():
    theirs = peer.normal_known_variance(x_total=REALS.sum(), n=n, var=3, prior=law.Normal(0.4, 2))
    agree(update("normal_known_variance", REALS, m=0.4, v=4, noise=3), m=theirs.mu, v=theirs.sigma**2)


def test_normal_known_precision():
    theirs = peer.normal_known_precision(x_total=REALS.sum(), n=n, precision=3, prior=law.Normal(0.4, 2))
    agree(update("normal_known_precision", REALS, m=0.4, tau=0.25, precision=3), m=theirs.mu, tau=theirs.sigma**-2)


def test_normal_and_log_normal():
    prior = law.NormalInverseGamma(mu=0.4, alpha=2.5, beta=1.25, nu=3)
    normal = peer.normal(x_total=REALS.sum(), x2_total=REALS @ REALS, n=n, prior=prior)
    logs = peer.log_normal(ln_x_total=REALS.sum(), ln_x2_total=REALS @ REALS, n=n, prior=prior)
    for name, x, theirs in (("normal_inverse_gamma", REALS, normal), ("log_normal", np.exp(REALS), logs)):
        agree(update(name, x, m=0.4, k=3, **AB), m=theirs.mu, k=theirs.nu, a=theirs.alpha, b=theirs.beta)


def test_linear_regression():
    prior = law.NormalInverseGamma(mu=MEAN, alpha=2.5, beta=1.25, delta_inverse=SCALE)
    theirs = peer.linear_regression(X=ROWS, y=REALS, prior=prior)
    ours = update("linear_regression", REALS, z=ROWS, m=MEAN, V=SCALE, **AB)
    agree(ours, m=theirs.mu, V=theirs.delta_inverse, a=theirs.alpha, b=theirs.beta)


@pytest.mark.parametrize("least", [0.5, 50])
def test_uniform(least):
    theirs = peer.uniform_pareto(x_max=POSITIVE.max(), n=n, prior=law.Pareto(least, 2.5))
    agree(update("uniform_pareto", POSITIVE, least=least, k=2.5), least=theirs.x_m, k=theirs.alpha)


def test_von_mises_known_direction():
    prior = law.VonMisesKnownDirectionProportional(c=2, r=0.5)
    theirs = peer.von_mises_known_direction(centered_cos_total=np.cos(ANGLES - 1).sum(), n=n, prior=prior)
    agree(update("von_mises_known_direction", ANGLES, mu=1, k=2, r=0.5), k=theirs.c, r=theirs.r)


def test_multivariate_normal_with_unknown_mean():
    given = {"n": n, "x_bar": ROWS.mean(0), "prior": law.MultivariateNormal(MEAN, SCALE)}
    theirs = peer.multivariate_normal_known_covariance(cov=NOISE, **given)
    agree(
        update("multivariate_normal_known_covariance", ROWS, m=MEAN, Sigma=SCALE, R=NOISE),
        m=theirs.mu,
        Sigma=theirs.cov,
    )
    theirs = peer.multivariate_normal_known_precision(precision=NOISE, **given)
    agree(
        update("multivariate_normal_known_precision", ROWS, m=MEAN, Sigma=SCALE, Q=NOISE), m=theirs.mu, Sigma=theirs.cov
    )


def test_multivariate_normal_known_mean():
    theirs = peer.multivariate_normal_known_mean(X=ROWS, mu=MEAN, prior=law.InverseWishart(nu=6, psi=SCALE))
    agree(
        update("multivariate_normal_known_mean", ROWS, mu=MEAN, delta=4, Psi=SCALE), delta=theirs.nu - 2, Psi=theirs.psi
    )


def test_multivariate_normal():
    theirs = peer.multivariate_normal(X=ROWS, prior=law.NormalInverseWishart(mu=MEAN, kappa=3, nu=6, psi=SCALE))
    ours = update("normal_inverse_wishart", ROWS, m=MEAN, k=3, delta=4, Psi=SCALE)
    agree(ours, m=theirs.mu, k=theirs.kappa, delta=theirs.nu - 2, Psi=theirs.psi)


def test_gamma_known_rate():
    prior = law.GammaKnownRateProportional(a=1.5, b=2, c=2)
    theirs = peer.gamma_known_rate(x_prod=POSITIVE.prod(), n=n, beta=3, prior=prior)
    ours = update("gamma_known_rate", POSITIVE, rate=3, k=2, s=np.log(1.5 * 3**2))
    agree(ours, k=theirs.b, s=np.log(theirs.a * 3.0**theirs.c))


def test_gamma():
    prior = law.GammaProportional(p=1.5, q=4, r=2, s=2)
    theirs = peer.gamma(x_total=POSITIVE.sum(), x_prod=POSITIVE.prod(), n=n, prior=prior)
    agree(update("gamma_shape_and_rate", POSITIVE, k=2, s=np.log(1.5), q=4), k=theirs.r, s=np.log(theirs.p), q=theirs.q)


def test_beta():
    prior = law.BetaProportional(p=0.1, q=0.2, k=2)
    theirs = peer.beta(x_prod=SHARES.prod(), one_minus_x_prod=(1 - SHARES).prod(), n=n, prior=prior)
    ours = update("beta_shapes", SHARES, k=2, s=np.log(0.1), t=np.log(0.2))
    agree(ours, k=theirs.k, s=np.log(theirs.p), t=np.log(theirs.q))


def posterior_on(grid, joint, low, high):
    return np.array([joint(point) for point in grid]) / integrate.quad(joint, low, high, epsabs=0)[0]


def test_exponential_by_quadrature():
    def joint(rate):
        return stats.gamma.pdf(rate, 2.5, scale=1 / 1.25) * stats.expon.pdf(POSITIVE, scale=1 / rate).prod()

    grid = np.linspace(0.1, 2, 9)
    truth = posterior_on(grid, joint, 0, np.inf)
    a, b = update("exponential_gamma", POSITIVE, **AB)
    np.testing.assert_allclose(stats.gamma.pdf(grid, a, scale=1 / b), truth, rtol=1e-7)

    theirs = peer.exponential_gamma(x_total=POSITIVE.sum(), n=n, prior=GAMMA)
    assert not np.allclose(theirs.dist.pdf(grid), truth, rtol=0.01)


def test_von_mises_known_concentration_by_quadrature():
    def joint(mu):
        return stats.vonmises.pdf(mu, 1.5, 0.7) * stats.vonmises.pdf(ANGLES, 2, mu).prod()

    grid = np.linspace(0, 2 * np.pi, 9)
    truth = posterior_on(grid, joint, 0, 2 * np.pi)
    c, s = update("von_mises_known_concentration", ANGLES, kappa=2, c=1.5 * np.cos(0.7), s=1.5 * np.sin(0.7))
    np.testing.assert_allclose(stats.vonmises.pdf(grid, np.hypot(c, s), np.arctan2(s, c)), truth, rtol=1e-7)

    totals = {"cos_total": np.cos(ANGLES).sum(), "sin_total": np.sin(ANGLES).sum()}
    theirs = peer.von_mises_known_concentration(**totals, n=n, kappa=2, prior=law.VonMisesKnownConcentration(1.5, 0.7))
    assert not np.allclose(stats.vonmises.pdf(grid, abs(theirs.a), theirs.b), truth, rtol=0.01)


def test_hypergeometric_by_enumeration():
    population, drawn, x = 20, 6, 2
    marked = np.arange(population + 1)
    joint = stats.betabinom.pmf(marked, population, **AB) * stats.hypergeom.pmf(x, population, marked, drawn)
    truth = joint / joint.sum()
    ours = update("binomial_beta", [x], trials=drawn, **AB)
    np.testing.assert_allclose(stats.betabinom.pmf(marked - x, population - drawn, ours.a, ours.b), truth, rtol=1e-9)

    theirs = peer.hypergeometric_beta_binomial(x_total=x, n=drawn, prior=law.BetaBinomial(population, 2.5, 1.25))
    for unknown in (marked, marked - x):  # read as the total, or as the remainder
        assert not np.allclose(theirs.dist.pmf(unknown), truth, atol=0.01)
