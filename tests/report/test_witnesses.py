"""Each witness's script is run: mpmath, from the model's formulas, must find the two sides that the kernel found.

The scripts of bundled models run in tests/test_bundled.py, and those of some cases in tests/prover/test_cases.py.
"""

import re
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
from report import inspection
from report.inspection import check_script
from sympy import Interval, Max, Piecewise, S, exp, gamma, oo, pi, sqrt

import workbench
from workbench import (
    Binary,
    Family,
    Laplace,
    Levy,
    Model,
    Partitions,
    Positive,
    Prefixes,
    Real,
    Sample,
    Simplex,
    SquareSummable,
    Subsets,
    System,
    Unit,
    scalar,
)
from workbench.language.rendering import Renderer
from workbench.report.terminal import report_text
from workbench.report.witnesses.scripts.python import Python
from workbench.report.witnesses.two_sides import witness_of
from workbench.syntax import terms as t
from workbench.theory.checking import check_only


def scripts_of(model):
    return inspection.scripts_of(workbench.check(model))


def test_a_witness_against_every_prior_at_once_gives_its_values():
    report = workbench.check(Path(__file__).parents[1] / "models" / "rare" / "kink_that_stays.py")
    assert re.search(r"no member of the prior's family.\n  given .*\n  observation", report_text(report))


def test_names_that_python_uses_do_not_break_a_script():
    D, data = Subsets(), Sample()
    x, theta = D.vector("print", Positive), D.vector("lambda", Positive)
    a, b = scalar("mp", Positive), scalar("a b'); #\n", Positive)
    likelihood = Family(x, D.prod(theta[D.i] * exp(-theta[D.i] * x[D.i])))
    prior = Family(theta, D.prod(b**a * theta[D.i] ** (a - 1) * exp(-b * theta[D.i]) / gamma(a)))
    report = workbench.check(Model(likelihood, prior, {a: a + data.size}))
    check_script(report["update.conjugate"].theorem)


def test_an_integral_without_a_closed_form_is_shown_with_its_bounds():
    x = scalar("x", Unit)
    theorem = workbench.check(Family(x, exp(x**3 + x) / (1 + x**5)))["family.normalized"].theorem
    low, high = (float(end[1]) for end in witness_of(theorem).sides[0].exact[-1][3:])
    assert 1 < low < check_script(theorem) < high < 3


def test_a_script_looks_back_to_the_initial_value():
    D = Prefixes()
    x = D.vector("x", Positive, initial=3)
    report = workbench.check(Family(x, D.prod(exp(-x[D.i] * x[D.i - 1]))))
    assert float(check_script(report["family.normalized"].theorem)) == pytest.approx(1 / 3)


@pytest.mark.parametrize("system", [Partitions, Subsets])
@pytest.mark.parametrize(
    "intensity",
    [lambda a, s, d: a**2 * exp(-s) / (s**2 * d), lambda a, s, d: a * (1 - s) * exp(-s) / d],
    ids=["too many small jumps", "negative"],
)
def test_scripts_for_a_levy_density(system, intensity):
    D, s = system(), scalar("s", Positive)
    x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
    assert set(scripts_of(Levy(x, s, intensity(a[D.i], s, D.size)))) == {"family.normalized", "family.projective"}


@pytest.mark.parametrize("system", [Partitions, Subsets])
@pytest.mark.parametrize("exponent", [lambda s: sqrt(1 + s), lambda s: s**2], ids=["mass", "variance"])
def test_scripts_for_a_laplace_transform(system, exponent):
    D = system()
    x, s, a = D.vector("x", Interval(0, oo)), D.vector("s", Interval(0, oo)), D.vector("a", Positive)
    law = Laplace(x, s, exp(-D.sum(a[D.i] * exponent(s[D.i])) / D.size))
    assert set(scripts_of(law)) == {"family.normalized", "family.projective"}


def test_a_script_for_the_update_of_a_levy_density():
    D, c, p, z = Partitions(), scalar("c", Positive), scalar("p", Unit), scalar("z", Binary)
    x, a = D.vector("x", Interval(0, oo)), D.vector("a", Positive)
    prior = Levy(x, p, c * a[D.i] * (1 - p) ** (c - 1) / p)
    assert "update.conjugate" in scripts_of(Model(Family(z, p**z * (1 - p) ** (1 - z)), prior, {c: c + Sample.size}))


def test_a_script_sums_the_harmonic_series():
    D = Prefixes()
    x, v = D.vector("x", Real), D.vector("v", Positive)
    model = Family(x, D.prod(exp(-(x[D.i] ** 2) / (2 * v[D.i])) / sqrt(2 * pi * v[D.i])))
    model.pullback = SquareSummable(x, v=1 / D.i)
    left = check_script(workbench.check(model)["pullback.criterion"].theorem)
    assert float(left) == pytest.approx(sum(1 / k for k in range(1, 1001)))


def test_a_script_repeats_an_observation_as_often_as_the_witness():
    x, p, a, b = scalar("x", Binary), scalar("p", Unit), scalar("a", Positive), scalar("b", Positive)
    data = Sample()
    prior = Family(p, p ** (a - 1) * (1 - p) ** (b - 1), normalize=True)
    update = {a: a + data.sum(x) + Piecewise((1, data.size > 50), (0, True)), b: b + data.sum(1 - x)}
    theorem = workbench.check(Model(Family(x, p**x * (1 - p) ** (1 - x)), prior, update))["update.conjugate"].theorem
    assert theorem.finding.repeat > 1
    check_script(theorem)


def test_a_script_for_projectors_that_do_not_compose():
    D = System(range(3), lambda _: (0, 1), lambda bit, fine, coarse: 1 - bit)
    x = D.point("x")
    assert "projectors.compose" in scripts_of(Family(x, D.table(x, lambda *_: 0.5)))


@pytest.mark.parametrize("name", sorted(set(t.FUNCTIONS) - {"multigamma"}))
def test_each_function_of_the_language_is_the_same_in_a_script(name):
    spec = Family(scalar("x", Unit), 1).spec
    term = (name, *(t.num(Fraction(k, 7)) for k in (17, 3, 9, 2)[: t.FUNCTIONS[name]]))
    assert float(eval(Python(spec)(term), {"mp": mpmath.mp})) == pytest.approx(float(Renderer(spec)(term)))


def gumbel_maxima():
    D = Partitions()
    x, m = D.vector("x", Real, merge=Max), D.vector("m", Real)
    return Family(x, D.prod(exp(m[D.i] - x[D.i] - exp(m[D.i] - x[D.i]))))


def symmetric_dirichlet():
    D, a = Partitions(), scalar("a", Positive)
    p = D.vector("p", Simplex)
    return Family(p, gamma(a * D.size) * D.prod(p[D.i] ** (a - 1) / gamma(a)))


def flat_on_the_simplex():
    return Family(Partitions().vector("p", Simplex), 1)


def test_a_script_for_ever_heavier_tails():
    """Its other claim would be searched for in vain."""
    D = Prefixes()
    x = D.vector("x", S.Naturals)
    family = Family(x, D.prod(x[D.i] ** (-5 / D.i)), normalize=True)
    assert inspection.scripts_of(check_only(family, ["family.normalized"]))


def support_that_the_prior_ignores():
    theta, a = scalar("theta", Positive), scalar("a", Positive)
    return Model(Family(scalar("x", Interval(0, theta)), 1 / theta), Family(theta, a * exp(-a * theta)))


def one_bias_without_its_constant():
    D, p = Prefixes(), scalar("p", Unit)
    x, a, b = D.vector("x", Binary), scalar("a", Positive), scalar("b", Positive)
    prior = Family(p, p ** (a - 1) * (1 - p) ** (b - 1), normalize=True)
    return Model(Family(x, D.prod((p / (1 - p)) ** x[D.i]), normalize=True), prior)


@pytest.mark.parametrize(
    ("build", "claim"),
    [
        (gumbel_maxima, "family.projective"),
        (symmetric_dirichlet, "family.projective"),
        (flat_on_the_simplex, "family.normalized"),
        (support_that_the_prior_ignores, "update.conjugate"),
        (one_bias_without_its_constant, "posterior.commutes"),
    ],
)
def test_scripts_for_other_domains_and_merges(build, claim):
    assert claim in scripts_of(build())


@pytest.mark.parametrize(("power", "mass"), [(0, 2), (1, 4)])
def test_a_script_for_a_random_matrix_with_a_wrong_mass(power, mass):
    X = Subsets().matrix("X", workbench.PositiveDefinite)
    report = workbench.check(Family(X, workbench.det(X) ** power * exp(-workbench.trace(X) / 2)))
    assert check_script(report["family.normalized"].theorem) == pytest.approx(mass)


def test_a_report_that_cannot_write_its_script_still_gives_its_verdict(monkeypatch):
    monkeypatch.setattr("workbench.report.witnesses.script._written", lambda theorem: 1 / 0)
    x = scalar("x", Positive)
    with pytest.warns(UserWarning, match="no script for family.normalized"):
        shown = report_text(workbench.check(Family(x, 2 * exp(-x))), scripts=True)
    assert "family.normalized is refuted" in shown and "paste this" not in shown
