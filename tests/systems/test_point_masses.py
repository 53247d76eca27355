"""Laws with atoms and a density."""

from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats
from sympy import Eq, Interval, Piecewise, exp, oo
from verdicts import establish

from workbench import (
    Family,
    Gamma,
    Model,
    ModelError,
    Normal,
    Positive,
    Prefixes,
    Real,
    Sample,
    Unit,
    WithAtoms,
    check,
    generate,
    load,
    scalar,
)
from workbench.audit import recheck
from workbench.generated import censored_exponential, hurdle_exponential, spike_and_slab_mean
from workbench.kernel.failures import Unable
from workbench.report.witnesses.script import script
from workbench.rules.systems.coordinatewise import CoordinateByCoordinate
from workbench.syntax.statements import EVERY_SIZE, Statement

MODELS = Path(__file__).parents[1] / "models" / "forms"


def test_an_ignored_branch_is_reported_and_the_remedy_keeps_the_hurdle():
    report = check(MODELS / "hurdle_without_its_atom.py")
    (remedy,) = report["family.normalized"].remedies
    assert "x has an atom at 0" in remedy.text
    assert "singles out x = 0" in report.notes[0]


def test_an_ignored_branch_gets_no_module(tmp_path):
    x, p = scalar("x", Interval(0, oo)), scalar("p", Unit)
    rate, a, b = (scalar(name, Positive) for name in ("rate", "a", "b"))
    likelihood = Family(x, Piecewise((p, Eq(x, 0)), ((1 - p) * rate * exp(-rate * x), True)))
    with pytest.raises(ModelError, match="WithAtoms"):
        generate(Model(likelihood, Family(rate, Gamma(rate, a, rate=b))), tmp_path)


def test_a_density_that_is_negative_only_at_its_atom_is_refuted():
    x = scalar("x", WithAtoms(Positive, 0))
    model = Family(x, Piecewise((-1, Eq(x, 0)), (2 * exp(-x), True)))
    assert check(model)["family.normalized"].verdict == "refuted"


def test_two_atoms_that_may_coincide_are_not_counted_twice():
    end = scalar("end", Interval(0, 1))
    x = scalar("x", WithAtoms(Interval(0, end), 0, end))
    assert check(Family(x, 1 / (2 + end)))["family.normalized"].verdict != "proved"


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("hurdle_counted_twice", "family.normalized"),
        ("hurdle_blocks", "family.projective"),
        ("censored_as_if_seen", "update.conjugate"),
        ("spike_that_keeps_its_weight", "update.conjugate"),
    ],
)
def test_the_second_checker_objects_to_a_false_proof(name, claim):
    assert recheck(Statement(load(MODELS / f"{name}.py").spec, claim), EVERY_SIZE).objection


def test_a_script_counts_the_atom():
    theorem, found = check(MODELS / "hurdle_counted_twice.py")["family.normalized"].theorem, {}
    exec(script(theorem), found)
    assert float(found["left"]) == pytest.approx(1.5)


def test_atoms_lie_in_an_interval_that_nothing_moves():
    with pytest.raises(ModelError, match="an atom is an end"):
        Family(x := scalar("x", WithAtoms(Unit, 2)), x)
    top, a = scalar("top", Positive), scalar("a", Positive)
    x = scalar("x", WithAtoms(Interval(0, top), top))
    with pytest.raises(ModelError, match="drawn or updated"):
        Model(Family(x, 1 / (1 + top)), Family(top, Gamma(top, a, rate=1)))


def test_one_coordinate_does_not_stand_for_others_that_differ():
    D = Prefixes()
    x, mu, m = (D.vector(name, Real) for name in ("x", "mu", "m"))
    v, i, data = D.vector("v", Positive), D.i, Sample()
    update = {m[i]: (m[i] + v[i] * data.sum(x[i])) / (1 + data.size * v[i]), v[i]: v[i] / (1 + data.size * v[i])}

    def conjugate(scale):
        likelihood = Family(x, D.prod(exp(-scale * (x[i] - mu[i]) ** 2 / 2)))
        spec = Model(likelihood, Family(mu, Normal(mu, m, variance=v)), update).spec
        return establish(spec, "update.conjugate", CoordinateByCoordinate(update=spec.update))

    assert conjugate(1).verdict == "proved"
    for right_only_at_size_one in (i, D.size):
        with pytest.raises(Unable, match="not separate"):
            conjugate(right_only_at_size_one)


def test_the_hurdle_module_counts_zeros_and_draws_them():
    assert hurdle_exponential.update([0, 1.5, 0, 2], a=1, b=1, c=1, d=1) == (3, 3, 3, 4.5)
    draws = hurdle_exponential.sample_likelihood(4000, p=0.25, rate=2, rng=0)
    assert (draws == 0).mean() == pytest.approx(0.25, abs=0.03)
    assert stats.kstest(draws[draws > 0], stats.expon(scale=0.5).cdf).pvalue > 1e-3


def test_each_lifetime_may_be_censored_at_its_own_time():
    assert censored_exponential.update([2, 1.5, 0.25, 2], end=[2, 2, 3, 4], a=1, b=1) == (4, 6.75)
    draws = censored_exponential.sample_likelihood(4000, rate=0.5, end=2, rng=0)
    assert (draws == 2).mean() == pytest.approx(np.exp(-1), abs=0.03)


def test_the_spike_gets_its_posterior_probability():
    x, prior = np.array([0.3, 1.1, -0.2]), {"w": 0.4, "m": 1, "v": 2}
    spike = 0.4 * stats.norm.pdf(x).prod()
    slab = 0.6 * integrate.quad(lambda mu: stats.norm.pdf(x, mu).prod() * stats.norm.pdf(mu, 1, 2**0.5), -20, 20)[0]
    assert spike_and_slab_mean.update(x, noise=1, **prior).w == pytest.approx(spike / (spike + slab))
    assert spike_and_slab_mean.log_evidence(x, noise=1, **prior) == pytest.approx(np.log(spike + slab))
    assert spike_and_slab_mean.mean(**prior).mu == pytest.approx(0.6)
    assert spike_and_slab_mean.variance(**prior).mu == pytest.approx(0.6 * 3 - 0.36)
