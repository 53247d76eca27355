"""For each kind of claim, a true statement is confirmed, and the same with one slip is objected to."""

import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import pytest
from flint import ctx, fmpq
from sympy import Interval, KroneckerDelta, Piecewise, Rational, exp, factorial, floor, pi, sqrt

from workbench import (
    Count,
    Family,
    MultivariateNormal,
    Partitions,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    Subsets,
    check,
    scalar,
)
from workbench.audit import Opinion, recheck
from workbench.audit.numbers.effort import Effort
from workbench.audit.trials import Trial
from workbench.syntax import terms as t
from workbench.syntax.statements import AtAllSizes, Statement, UpToSize, Witness

ROOT, PROVED = Path(__file__).parents[2], AtAllSizes()


@cache
def report(name):
    return check(ROOT / name if name.endswith(".py") else name)


def doubled(term):
    return t.mul(t.num(2), term)


def slip_in_update(statement):
    update = dict(statement.model.update if statement.update is None else statement.update)
    name = min(update)
    return replace(statement, update={**update, name: t.mul(t.add(t.SIZE, t.ONE), update[name])})


def slip_in_law(statement):
    role = statement.claim.partition(".")[0] if "posterior" not in statement.claim else "likelihood"
    law = statement.model.laws[role]
    if t.tag(law.density) in ("levy", "laplace"):
        formula, argument = t.children(law.density)
        density = t.node(t.tag(law.density), t.mul(t.sub(t.num(3), t.SIZE), formula), argument)
    else:
        density = t.power(law.density, t.SIZE)
    laws = {**statement.model.laws, role: replace(law, density=density)}
    return replace(statement, model=replace(statement.model, laws=laws))


def slip_in_statistic(statement):
    return replace(statement, statistic=tuple(replace(c, value=t.mul(c.value, c.value)) for c in statement.statistic))


def statistic_added_up(statement):
    totals = (replace(c, value=t.fold("sum", c.value), start=None) for c in statement.statistic if c.start)
    return replace(statement, statistic=tuple(totals))


@pytest.mark.parametrize(
    ("model", "claim", "slip"),
    [
        ("dirichlet_process", "prior.normalized", slip_in_law),
        ("dirichlet_process", "prior.projective", slip_in_law),
        ("brownian_motion", "family.projective", slip_in_law),
        ("chinese_restaurant", "family.projective", slip_in_law),
        ("erdos_renyi", "likelihood.normalized", slip_in_law),
        ("beta_process", "prior.normalized", slip_in_law),
        ("beta_process", "prior.projective", slip_in_law),
        ("stable_measure", "family.normalized", slip_in_law),
        ("stable_measure", "family.projective", slip_in_law),
        ("gamma_poisson", "update.conjugate", slip_in_update),
        ("gamma_poisson", "update.projective", slip_in_update),
        ("beta_process", "update.conjugate", slip_in_update),
        ("gaussian_process", "censored.conjugate", slip_in_update),
        ("gaussian_process", "censored.projective", slip_in_update),
        ("tests/models/systems/kernel_regression.py", "update.any_covariance", slip_in_update),
        ("gamma_poisson", "statistic.sufficient", slip_in_statistic),
        ("bernoulli_beta", "statistic.sufficient", lambda s: replace(s, statistic=s.statistic[:1])),
        ("gaussian_sequence", "statistic.projective", statistic_added_up),
        ("polya_tree", "prior.beta_splits", lambda s: replace(s, weights=tuple(map(doubled, s.weights)))),
    ],
)
def test_a_true_statement_and_one_slip(model, claim, slip):
    theorem = report(model)[claim].theorem
    assert theorem.verdict == "proved" and recheck(theorem.statement, PROVED).sizes
    assert recheck(slip(theorem.statement), PROVED).objection


@pytest.mark.parametrize(
    ("model", "claim"),
    [
        ("dirichlet_update_as_printed", "update.conjugate"),
        ("gaussian_process_as_printed", "update.conjugate"),
        ("gaussian_process", "update.projective"),
        ("gaussian_process", "posterior.commutes"),
        ("erdos_renyi", "update.projective"),
        ("erdos_renyi", "statistic.projective"),
        ("erdos_renyi", "posterior.commutes"),
        ("uniform_set_partitions", "family.projective"),
        ("tests/models/systems/kendall_by_cycles_conjugate.py", "update.projective"),
        ("tests/models/systems/negative_drift.py", "family.normalized"),
    ],
)
def test_a_witness_is_recomputed_and_a_proof_in_its_place_is_stopped(model, claim):
    theorem = report(model)[claim].theorem
    assert theorem.verdict == "refuted" and recheck(theorem.statement, theorem.finding).sizes
    assert theorem.statement.updates or recheck(theorem.statement, PROVED).objection


@pytest.mark.parametrize(
    ("model", "claim"), [("dirichlet_censored", "censored.conjugate"), ("erratum_a5", "update.conjugate")]
)
def test_a_witness_that_no_update_exists_needs_its_own_weights(model, claim):
    theorem = report(model)[claim].theorem
    first, *others = theorem.finding.weights
    assert recheck(theorem.statement, theorem.finding).sizes
    assert recheck(theorem.statement, replace(theorem.finding, weights=(doubled(first), *others))).objection


def exponential(changed=lambda x, density: density):
    D = Prefixes()
    x, rate = D.vector("x", Positive), scalar("rate", Positive)
    return Family(x, D.prod(changed(x[D.i], rate * exp(-rate * x[D.i])))).spec


AT_ONE = ((t.var("rate"), t.ONE), (t.at("x"), t.ONE))


@pytest.mark.parametrize(
    ("claim", "witness"),
    [
        ("family.normalized", Witness("mass", 2, AT_ONE)),
        ("family.normalized", Witness("negative", 1, AT_ONE)),
        ("family.projective", Witness("marginal", 2, AT_ONE)),
        ("family.normalized", Witness("mass", 1, ((t.var("rate"), t.MINUS_ONE),))),  # outside the domain
    ],
)
def test_a_witness_against_a_true_claim(claim, witness):
    assert recheck(Statement(exponential(), claim), witness).objection


def test_a_witness_on_a_null_set_shows_nothing():
    spec = exponential(lambda x, density: Piecewise((-1, (x >= 1) & (x <= 1)), (density, True)))
    assert recheck(Statement(spec, "family.normalized"), Witness("negative", 1, AT_ONE)).objection


def test_no_objection_to_a_gap_that_is_too_small_to_compute():
    x = scalar("x", Interval(-30, 30))
    opinion = recheck(
        Statement(Family(x, exp(-(x**2) / 2) / sqrt(2 * pi)).spec, "family.normalized"), Witness("mass", 1)
    )
    assert opinion == Opinion(reason="the two sides of the witness agree as closely as they could be computed")


def test_no_objection_where_the_usual_grid_misses_a_peak():
    x = scalar("x", Real)
    mixture = Family(x, (exp(-(x**2)) + exp(-((x - 700) ** 2))) / (2 * sqrt(pi)))
    assert recheck(Statement(mixture.spec, "family.normalized"), PROVED) == Opinion((1,))


@pytest.mark.parametrize(
    "density",
    [
        lambda k: 2 ** (-k - 2) + KroneckerDelta(k, 777) / 2,
        lambda k: 2 ** (-k - 2) + KroneckerDelta(k, 77777) / 2,
        lambda k: KroneckerDelta(k, 50 * floor(k / 50)) * 2 ** (-k / 50 - 1),
        lambda k: (exp(-1) + exp(-(10**4)) * 10 ** (4 * k)) / (2 * factorial(k)),
    ],
    ids=["a late atom", "a very late one", "every fiftieth count", "a second peak"],
)
def test_no_objection_where_the_first_terms_of_a_sum_mislead(density):
    k = scalar("k", Count)
    assert not recheck(Statement(Family(k, density(k)).spec, "family.normalized"), PROVED).objection


def test_a_derived_constant_is_the_mass():
    x, rate = scalar("x", Positive), scalar("rate", Positive)
    statement = Statement(Family(x, exp(-rate * x), normalize=True).spec, "family.normalized")
    assert recheck(replace(statement, constant=t.div(t.ONE, t.var("rate"))), PROVED).sizes
    assert recheck(replace(statement, constant=t.var("rate")), PROVED).objection


def test_a_rounded_constant():
    x = scalar("x", Real)
    rounded = Family(x, Rational(3989422804, 10**10) * exp(-(x**2) / 2))
    assert recheck(Statement(rounded.spec, "family.normalized"), PROVED).objection


def test_the_sizes_that_a_model_points_at_are_tried_but_not_past_a_bound():
    D = Prefixes()
    x = D.vector("x", Positive)
    statement = Statement(
        Family(x, D.prod(Piecewise((2, D.i > 40), (1, True)) * exp(-x[D.i]))).spec, "family.projective"
    )
    assert recheck(statement, PROVED).objection.size == 42
    assert recheck(statement, UpToSize(4)) == Opinion((2, 3, 4))


def test_an_objection_reads_as_a_sentence():
    D = Partitions()
    x, q = D.vector("x", Positive), scalar("q", Interval(0, 1))
    found = recheck(Statement(Family(x, D.prod(q * exp(-q * x[D.i]))).spec, "family.normalized"), PROVED).objection
    assert str(found) == "At size 1, where q = 0, the mass and its stated value differ: 0 against 1."


def test_an_opinion_is_reproducible_and_a_thorough_one_goes_further():
    statement = Statement(runpy.run_path(str(ROOT / "proofs/polya_urn.py"))["model"].spec, "family.projective")
    usual = recheck(statement, PROVED)
    assert usual == recheck(statement, PROVED)
    assert set(usual.sizes) < set(recheck(statement, PROVED, thorough=True).sizes)


def test_an_unknown_claim_is_a_reason():
    assert "no test" in recheck(Statement(exponential(), "family.exchangeable"), PROVED).reason


def test_the_fractions_in_a_large_matrix_stay_short():
    """Each diagonal entry is drawn above a bound that has twice the digits of the one before."""
    D = Subsets()
    x, covariance = D.vector("x", Real), D.matrix("covariance", PositiveDefinite)
    spec = Family(x, MultivariateNormal(x, 0, covariance=covariance)).spec
    trial = Trial(Statement(spec, "family.normalized"), 14, 13, Random(0), Effort(10**8))
    with ctx.workprec(1024):
        entries = trial.parameters("family").values.values()
    assert max(entry.height_bits() for entry in entries if isinstance(entry, fmpq)) < 10_000
