"""Each named distribution is the density that scipy.stats has under that name."""

import numpy as np
import pytest
from codegen.floating_reference import Point, mp
from scipy import stats
from sympy import Interval

import workbench as wb
from workbench.language.translation import Translator

D = wb.Prefixes()
x, a = D.vector("x", wb.Real), D.vector("a", wb.Real)
X, A = D.matrix("X", wb.PositiveDefinite), D.matrix("A", wb.PositiveDefinite)
y = wb.scalar("y", wb.Real)
COUNTS, SHARES, REALS, P = np.array([[0, 3, 1], [0.2, 0.7, 0.1], [0.4, 1.3, 2.9], [0.5, 0.3, 0.2]])
FIRST, SECOND = stats.wishart(5, np.eye(3)).rvs(2, random_state=0)


def value(density, **values):
    def stored(entry):
        if np.ndim(entry) == 1:
            return {position: mp.mpf(float(number)) for position, number in enumerate(entry, 1)}
        return mp.matrix(entry.tolist()) if np.ndim(entry) else mp.mpf(float(entry))

    return float(Point(3, {name: stored(entry) for name, entry in values.items()}, [])(Translator()(density)))


ONE_NUMBER = {
    "Bernoulli": (lambda x, a: wb.Bernoulli(x, a), stats.bernoulli(P).pmf, [1, 0, 1]),
    "Binomial": (lambda x, a: wb.Binomial(x, 4, a), stats.binom(4, P).pmf, COUNTS),
    "Geometric": (lambda x, a: wb.Geometric(x, a), stats.geom(P, loc=-1).pmf, COUNTS),
    "NegativeBinomial": (lambda x, a: wb.NegativeBinomial(x, 2.5, a), stats.nbinom(2.5, P).pmf, COUNTS),
    "Poisson": (lambda x, a: wb.Poisson(x, 2 * a), stats.poisson(2 * P).pmf, COUNTS),
    "Beta": (lambda x, a: wb.Beta(x, a, 3), stats.beta(P, 3).pdf, SHARES),
    "Exponential": (lambda x, a: wb.Exponential(x, rate=a), stats.expon(scale=1 / P).pdf, REALS),
    "Gamma": (lambda x, a: wb.Gamma(x, a, rate=3), stats.gamma(P, scale=1 / 3).pdf, REALS),
    "InverseGamma": (lambda x, a: wb.InverseGamma(x, a, scale=3), stats.invgamma(P, scale=3).pdf, REALS),
    "Weibull": (lambda x, a: wb.Weibull(x, a, scale=3), stats.weibull_min(P, scale=3).pdf, REALS),
    "Normal": (lambda x, a: wb.Normal(x, a, variance=9), stats.norm(P, 3).pdf, REALS),
    "LogNormal": (lambda x, a: wb.LogNormal(x, a, variance=9), stats.lognorm(3, scale=np.exp(P)).pdf, REALS),
    "StudentT": (lambda x, a: wb.StudentT(x, 3, location=a, scale=2), stats.t(3, P, 2).pdf, REALS),
    "StudentT, standard": (lambda x, a: wb.StudentT(x, a), stats.t(P).pdf, REALS),
    "VonMises": (lambda x, a: wb.VonMises(x, a, 3), stats.vonmises(3, P).pdf, REALS),
    "Uniform": (lambda x, a: wb.Uniform(x, a, 3), stats.uniform(P, 3 - P).pdf, REALS + [0.2, 0, 0]),
    "Uniform, outside": (lambda x, a: wb.Uniform(x, a, 2), stats.uniform(P, 2 - P).pdf, REALS),
    "Pareto": (lambda x, a: wb.Pareto(x, 3, least=a), stats.pareto(3, scale=P).pdf, REALS + 1),
    "Pareto, outside": (lambda x, a: wb.Pareto(x, 3, least=a), stats.pareto(3, scale=P).pdf, REALS),
}


@pytest.mark.parametrize("name", ONE_NUMBER)
def test_numbers_and_whole_vectors(name):
    density, reference, points = ONE_NUMBER[name]
    each = [value(density(y, float(p)), y=point) for point, p in zip(points, P, strict=True)]
    np.testing.assert_allclose(each, reference(points), rtol=1e-12)
    np.testing.assert_allclose(value(density(x, a), x=points, a=P), reference(points).prod(), rtol=1e-12)


JOINT = {
    "Categorical": (wb.Categorical(x, a), [0, 1, 0], stats.multinomial(1, P).pmf([0, 1, 0])),
    "Multinomial": (wb.Multinomial(x, 4, a), COUNTS, stats.multinomial(4, P).pmf(COUNTS)),
    "Dirichlet": (wb.Dirichlet(x, 3 * a), SHARES, stats.dirichlet(3 * P).pdf(SHARES)),
    "Dirichlet, symmetric": (wb.Dirichlet(x, 2), SHARES, stats.dirichlet([2, 2, 2]).pdf(SHARES)),
    "Normal, of a difference": (wb.Normal(x - a, 1, variance=1), REALS, stats.norm(P + 1).pdf(REALS).prod()),
    "MultivariateNormal": (
        wb.MultivariateNormal(x, a, covariance=2 * A),
        REALS,
        stats.multivariate_normal(P, 2 * SECOND).pdf(REALS),
    ),
    "MultivariateNormal, centred": (
        wb.MultivariateNormal(x, 0, covariance=A + D.eye),
        REALS,
        stats.multivariate_normal(cov=SECOND + np.eye(3)).pdf(REALS),
    ),
    "Wishart": (wb.Wishart(X, 5.1, scale=0.3 * A), REALS, stats.wishart(5.1, 0.3 * SECOND).pdf(FIRST)),
    "InverseWishart": (wb.InverseWishart(X, 5, scale=A), REALS, stats.invwishart(5, SECOND).pdf(FIRST)),
}


@pytest.mark.parametrize("name", JOINT)
def test_joint_laws(name):
    density, point, expected = JOINT[name]
    np.testing.assert_allclose(value(density, x=point, a=P, X=FIRST, A=SECOND), expected, rtol=1e-10)


def test_a_product_begins_where_its_vectors_do():
    late = D.vector("late", wb.Real, start=2)
    assert value(wb.Normal(late, 0, variance=1), late=REALS) == pytest.approx(stats.norm.pdf(REALS[1:]).prod())


@pytest.mark.parametrize(("low", "verdict"), [(0, "proved"), (1, "refuted")])
def test_a_name_is_not_trusted(low, verdict):
    u = wb.scalar("u", Interval(low, low + 2))
    assert wb.check(wb.Family(u, wb.Uniform(u, 0, 2)))["family.normalized"].verdict == verdict


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: wb.Poisson(y, a), "not whole vectors"),
        (lambda: wb.Poisson(X, 1), "whole vector"),
        (lambda: wb.Normal(x, 0, variance=A), "linear combinations"),
        (lambda: wb.Dirichlet(y, 1), "whole vector"),
        (lambda: wb.MultivariateNormal(x, 1, covariance=A), "whole vector"),
        (lambda: wb.Wishart(X, 3, scale=a), "whole matrix"),
    ],
)
def test_wrong_shapes_are_refused(mistake, message):
    with pytest.raises(wb.ModelError, match=message):
        mistake()
