"""Densities with a feature so narrow that a scan steps over it, against the moments of their parts."""

import math

import numpy as np
import pytest
from models.zoo import compiled
from models.zoo.parts import n, normal, scalars, total
from sympy import Abs, And, Eq, Interval, Max, Piecewise, exp, oo

from workbench import Count, Family, Levy, Model, Partitions, Poisson, Positive, Real, scalar
from workbench.codegen import module_source

x, mu, c, pull = scalars("x mu c pull", Real)
width, precision = scalars("width precision")


def with_prior(base):
    """A normal mean under the base, times a normal kernel."""
    prior = Family(mu, base * exp(pull * mu - precision * mu**2 / 2), normalize=True)
    model = Model(Family(x, normal(x, mu, 1)), prior, {pull: pull + total(x), precision: precision + n})
    return compiled(module_source(model.spec))


def box(condition):
    return Piecewise((1 / width, condition), (0, True))


# Each has the mass 1 at each of its places, given in units of c.
FEATURES = {
    "two conditions": (box(And(mu > c, mu < c + width)), [1]),
    "a distance": (box(Abs(mu - c) < width / 2), [1]),
    "a square": (box((mu - c) ** 2 < width**2 / 4), [1]),
    "two boxes": (box(Abs(Abs(mu) - c) < width / 2), [-1, 1]),
    "a triangle": (Max(0, width - Abs(mu - c)) / width**2, [1]),
    "two peaks in one summand": (2 * c * normal(mu**2, c**2, width**2), [-1, 1]),
    "a peak within a case": (Piecewise((normal(mu, c, width**2), mu > 0), (0, True)), [1]),
}


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize("background", [1, 0])
def test_a_narrow_feature_keeps_its_mass(name, background):
    feature, places = FEATURES[name]
    module = with_prior(background + feature)
    for centre in (0.7317, 2.9):
        points = centre * np.array(places)
        masses = np.exp(0.4 * points - points**2 / 2)
        wide = background * math.sqrt(2 * math.pi) * math.exp(0.4**2 / 2)
        found = module.mean(c=centre, width=1e-7, pull=0.4, precision=1).mu
        assert found == pytest.approx((masses @ points + 0.4 * wide) / (masses.sum() + wide), rel=1e-6)


@pytest.mark.parametrize("kind", ["one value", "a range"])
def test_far_counts_that_a_condition_singles_out(kind):
    k, rate, y, far = scalar("k", Count), scalar("rate", Positive), scalar("y", Positive), scalar("far", Count)
    condition, places = (Eq(k, far), [0]) if kind == "one value" else (And(k > far, k < far + 3), [1, 2])
    prior = Family(k, Piecewise((1, condition), (exp(-k), True)) * exp(-rate * k) * (k + 1) ** width, normalize=True)
    likelihood = Family(y, (k + 1) * exp(-(k + 1) * y))
    module = compiled(module_source(Model(likelihood, prior, {rate: rate + total(y), width: width + n}).spec))
    near, special = np.arange(200.0), 123_457.0 + np.array(places)
    weights = np.r_[np.exp(-near), np.ones(len(places))] * np.exp(-1e-4 * np.r_[near, special])
    weights *= np.r_[near, special] + 1
    wanted = np.average(np.r_[near, special], weights=weights)
    assert module.mean(far=123_457, rate=1e-4, width=1).k == pytest.approx(wanted, rel=1e-6)


def test_a_narrow_box_in_a_levy_density():
    D, s, b = Partitions(), scalar("s", Positive), scalar("b", Positive)
    i, counts, jumps, a = D.i, scalar("counts", Count), D.vector("jumps", Interval(0, oo)), D.vector("a", Positive)
    intensity = a[i] * exp(-b * s) * (1 / s + box(Abs(s - c) < width / 2))
    likelihood = Family(counts, Poisson(counts, s))
    module = compiled(module_source(Model(likelihood, Levy(jumps, s, intensity), {b: b + n}).spec))
    atoms = module.posterior([[1]], a=[1], b=1, c=0.7317, width=1e-7)
    in_box = 0.7317 * math.exp(-2 * 0.7317)
    assert atoms.mean() == pytest.approx([(1 / 4 + 0.7317 * in_box) / (1 / 2 + in_box)], rel=1e-6)
    assert atoms.new_atoms() == pytest.approx([math.log(1.5) + math.exp(-2 * 0.7317) * -math.expm1(-0.7317)], rel=1e-6)
