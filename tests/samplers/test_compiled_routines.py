"""The routines that samplers call, against SciPy, as plain Python; and the refusals of the generator."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from samplers.exact_posteriors import uncompiled
from scipy import special, stats
from sympy import KroneckerDelta as delta

from workbench import Binary, Count, Family, Joint, ModelError, Plate, load, scalar
from workbench.codegen import source
from workbench.codegen.emit.copied_support import support_for
from workbench.codegen.samplers import sampler_module
from workbench.codegen.samplers.code.vocabulary import Vocabulary
from workbench.codegen.samplers.formulas.like_terms import NoSampler
from workbench.codegen.samplers.planning import Planner, require_invariant
from workbench.theory.joint.deriving import deriving


@cache
def routine(name):
    sources, _ = support_for(name, sampler_module.SUPPORT)
    return getattr(uncompiled("\n".join([sampler_module.IMPORTS, *sources])), name)


@pytest.mark.parametrize(
    ("name", "arguments", "law"),
    [
        ("_beta", (0.3, 2.5), stats.beta(0.3, 2.5)),
        ("_generalized_inverse_gaussian", (0.5, 2.0, 2.0), stats.geninvgauss(0.5, 4)),
        ("_generalized_inverse_gaussian", (-3.0, 1e-3, 1e-3), stats.geninvgauss(-3, 2e-3)),
        ("_generalized_inverse_gaussian", (0.2, 1.0, 0.0), stats.gamma(0.2)),
        ("_cut_normal", (-40.0, 1.0, 0.0, -np.inf, 0.0), stats.truncnorm(40, np.inf, -40)),
        ("_cut_normal", (1.0, 2.0, 0.5, 0.0, -np.inf), stats.truncnorm(-np.inf, -0.25, 1, 2)),
        ("_cut_normal", (1.0, 2.0, 0.5, 3.0, 3.0), stats.norm(1, 2)),
        ("_von_mises", (0.5, 0.0, -np.pi), stats.vonmises(0.5)),
        ("_von_mises", (30.0, 0.0, -np.pi), stats.vonmises(30)),
        ("_binomial", (1e9, 0.3), stats.norm(3e8, 2.1e8**0.5)),
    ],
)
def test_draws(name, arguments, law):
    rng = np.random.default_rng(0)
    assert stats.kstest([routine(name)(rng, *arguments) for _ in range(800)], law.cdf).pvalue > 1e-3


@pytest.mark.parametrize("trials", [5.0, 200.0])
def test_multinomial(trials):
    rng, counts = np.random.default_rng(0), np.zeros((400, 3))
    for row in counts:
        routine("_multinomial")(rng, trials, np.array([1.0, 3, 6]), row)
    assert (counts.sum(axis=1) == trials).all()
    assert stats.chisquare(counts.sum(axis=0), 40 * trials * np.array([1, 3, 6])).pvalue > 1e-3


@pytest.mark.parametrize("is_inverse", [False, True])
def test_wishart(is_inverse):
    rng, scale = np.random.default_rng(0), np.array([[2, 0.8], [0.8, 1]])
    draws = np.tile(scale, (1000, 1, 1))
    for matrix in draws:
        routine("_wishart")(rng, 9.0, matrix, is_inverse)
    np.testing.assert_allclose(draws.mean(axis=0), scale / 6 if is_inverse else 9 * np.linalg.inv(scale), rtol=0.08)


def test_functions():
    for x, steps in [(0.3, 0), (0.3, 5), (2.5, 0.5), (7.0, -3), (1e12, 0.5), (3e4, 20)]:
        assert routine("_log_rising")(x, steps) == pytest.approx(np.log(special.poch(x, steps)), rel=1e-11)
    for x in (-3.0, 2.0, 31.0, 500.0):
        assert routine("_log_normal_tail")(x) == pytest.approx(special.log_ndtr(-x), rel=1e-12)
    for order, x in [(0.0, 0.1), (1.0, 8.0), (0.5, 900.0)]:
        assert routine("_log_besseli")(order, x) == pytest.approx(np.log(special.ive(order, x)) + x, rel=1e-11)


@pytest.mark.parametrize("weight", [0.7, -0.2])
def test_a_rank_one_change(weight):
    matrix, vector = np.array([[3, 1, 0.5], [1, 2, 0.2], [0.5, 0.2, 1]]), np.array([1, -0.5, 0.8])
    factor = np.linalg.cholesky(matrix)
    assert routine("_add_square")(factor, weight, vector.copy())
    np.testing.assert_allclose(factor @ factor.T, matrix + weight * np.outer(vector, vector))


def test_a_sweep_in_a_wrong_order_is_refused():
    spec = load("finite_mixture_of_poissons").spec
    words = Vocabulary(spec)
    planner = Planner(words, deriving(spec, 10))
    sweep = planner.named(("p",))
    with pytest.raises(NoSampler, match="would use p while integrated out"):
        require_invariant(words, replace(sweep, moves=[*sweep.moves, planner.move("z")]))
    with pytest.raises(NoSampler, match="never drawn again"):
        require_invariant(words, replace(sweep, afterwards=[]))


def test_variables_that_could_never_move_are_refused():
    N = Plate("N")
    on, total = N.vector("on", Binary), scalar("total", Count)
    model = Joint(Family(on, 2**-N.size), Family(total, delta(total, N.sum(on[N.i]))), observed=[total])
    with pytest.raises(ModelError, match="an equality ties on"):
        source(model)


def test_other_refusals():
    coin = scalar("coin", Binary)
    with pytest.raises(ModelError, match="nothing to sample"):
        source(Joint(Family(coin, (1 + coin) / 3), observed=[coin]))
    with pytest.raises(ModelError, match="'y' cannot be integrated out"):
        source("pump_failures", ["y"])
    with pytest.raises(ModelError, match="only the sampler of a joint model"):
        source("poisson_gamma", ["rate"])
