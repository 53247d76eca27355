"""Samplers of models with atoms: their draws against exact posteriors, large data, and what could never move."""

import numpy as np
import pytest
from samplers.exact_posteriors import exact_means, uncompiled, worst_score
from sympy import Eq, Piecewise, Rational, exp, factorial, log
from sympy import KroneckerDelta as delta

from workbench import (
    Binary,
    Count,
    Family,
    Joint,
    Mixture,
    ModelError,
    Normal,
    Plate,
    Positive,
    Real,
    Unit,
    WithAtoms,
    array,
    load,
)
from workbench.codegen import source

N, P = Plate("N"), Plate("P")
n, j, HALF = N.i, P.i, Rational(1, 2)
SIZES, DESIGN = {"N": 3, "P": 2}, [[1, 0.5], [-1, -1], [0.3, 1]]
LARGEST_SCORE = 4.5


def spike_and_slab_regression():
    return load("spike_and_slab_regression"), {
        "X": DESIGN,
        "y": [1, -1.5, 0.2],
        "slab": 1.5,
        "a": 1.5,
        "b": 2,
        "c": 3,
        "d": 2,
    }


def tobit_regression():
    return load("tobit_regression"), {"X": DESIGN, "y": [1, 0, 0.2], "v": 1.5, "a": 3, "b": 2}


def indicators():
    X, y, on = array("X", Real, N, P), N.vector("y", Real), P.vector("on", Binary)
    beta = P.vector("beta", WithAtoms(Real, 0))
    prior = P.prod(Piecewise((1 - on[j], Eq(beta[j], 0)), (on[j] * Normal(beta[j], 0, variance=1), True)))
    fit = Family(y, N.prod(Normal(y[n], P.sum(X[n, j] * beta[j]), variance=HALF)))
    return Joint(Family(on, 2**-P.size), Family(beta, prior), fit, observed=[y]), {"X": DESIGN, "y": [1, -1.5, 0.2]}


def shares_with_two_atoms():
    share, y = P.vector("share", WithAtoms(Unit, 0, 1)), P.vector("y", Real)
    prior = P.prod(Piecewise((HALF / 4, Eq(share[j], 0)), (3 * HALF / 4, Eq(share[j], 1)), (share[j], True)))
    fit = Family(y, P.prod(Normal(y[j], share[j], variance=HALF)))
    return Joint(Family(share, prior), fit, observed=[y]), {"y": [-0.4, 1.1]}


def rates_that_may_vanish():
    rate, y = N.vector("rate", WithAtoms(Positive, 0)), N.vector("y", Count)
    prior = N.prod(Piecewise((HALF, Eq(rate[n], 0)), (rate[n] * exp(-rate[n]) / 2, True)))
    fit = Family(y, N.prod(rate[n] ** y[n] * exp(-rate[n]) / factorial(y[n])))
    return Joint(Family(rate, prior), fit, observed=[y]), {"y": [0, 0, 2]}


def log_normal_hurdle():
    x, z, m = N.vector("x", WithAtoms(Positive, 0)), N.vector("z", P), P.vector("m", Real)
    fit = N.prod(Piecewise((HALF, Eq(x[n], 0)), (Normal(log(x[n]), m[z[n]], variance=1) / (2 * x[n]), True)))
    priors = Family(m, P.prod(Normal(m[j], 0, variance=2))), Family(z, P.size**-N.size)
    return Joint(*priors, Family(x, fit), observed=[x]), {"x": [0, 4, 0.5]}


def spiked_clusters():
    model = Mixture("chinese_restaurant", "spike_and_slab_mean")
    return model, {model.spec.known[0]: 1, "x": [0, 2, 0.5], "noise": 0.7, "w": 0.4, "m": 0.3, "v": 1.5}


def score(model, values, text):
    sizes = {plate.name: SIZES[plate.name] for plate in model.spec.plates if not plate.partition}
    draws = uncompiled(text).sample(700, warmup=20, chains=2, rng=1, sizes=sizes, **values)
    return worst_score(model.spec, draws, exact_means(model.spec, values, sizes, 1 << 14))[0]


@pytest.mark.parametrize(
    ("build", "right", "wrong"),
    [
        (spike_and_slab_regression, "if chosen == 0:", "if chosen == 1:"),
        (shares_with_two_atoms, "float(1) + 2", "float(1) + 1.5"),
        (tobit_regression, "", ""),
        (indicators, "", ""),
        (rates_that_may_vanish, "", ""),
        (log_normal_hurdle, "", ""),
        (spiked_clusters, "", ""),
    ],
)
def test_the_draws_have_the_exact_posterior_and_a_planted_error_is_seen(build, right, wrong):
    model, values = build()
    text = source(model)
    assert score(model, values, text) < LARGEST_SCORE
    if right:
        assert right in text
        assert score(model, values, text.replace(right, wrong)) > LARGEST_SCORE


def test_overwhelming_evidence_against_an_atom_does_not_overflow():
    model, values = spiked_clusters()
    values |= {"x": [-60, -60.5, 60, 60.5], "v": 4000}
    draws = uncompiled(source(model)).sample(40, warmup=10, chains=1, rng=1, **values)
    assert np.mean((draws["z"] == [0, 0, 1, 1]).all(axis=-1)) > 0.8


def test_a_censored_value_far_in_the_tail_still_counts():
    """The zero lies 20 deviations below the mean, and pulls on it almost as an observed 0 does: from 30 to 20."""
    known = {"X": [[1], [1], [1]], "y": [30, 30, 0], "v": 1e6, "a": 1e8, "b": 1e8}
    module = uncompiled(source(load("tobit_regression")))
    assert module.sample(200, warmup=100, chains=1, rng=1, **known)["beta"].mean() == pytest.approx(20, abs=0.3)


def test_entries_that_hold_each_other_at_their_atoms_are_refused():
    u, v = (N.vector(name, WithAtoms(Positive, 0)) for name in "uv")
    follower = Piecewise((delta(u[n], 0), Eq(v[n], 0)), ((1 - delta(u[n], 0)) * exp(-v[n]), True))
    with pytest.raises(ModelError, match="an equality ties"):
        source(Joint(Family(u, N.prod(exp(-u[n]) / 2)), Family(v, N.prod(follower))))
    with pytest.raises(ModelError, match="an equality ties on"):
        source(indicators()[0], [])
