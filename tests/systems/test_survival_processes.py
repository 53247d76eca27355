"""Priors with a Levy density under censoring, the laws of their fixed jumps, and their predictive rules."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats
from sympy import Interval, Rational, oo
from verdicts import establish

from workbench import Binary, Family, Levy, Model, ModelError, Partitions, Positive, Subsets, Unit, check, load, scalar
from workbench.audit import recheck
from workbench.generated import beta_process_survival, beta_stacy_process, gamma_process_survival
from workbench.kernel.failures import Unable
from workbench.report.witnesses.script import script
from workbench.rules.systems.seen_atoms import EndlessObservation
from workbench.syntax import terms as t
from workbench.syntax.statements import EVERY_SIZE, Statement
from workbench.theory.study import study

MODELS = Path(__file__).parents[1] / "models"
# Five subjects and four blocks. Two die at the end of block 0 and one at the end of block 2; nobody reaches block 3.
AT_RISK = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 0]])
DIED = np.array([[1, 0], [1, 0], [0, 0], [0, 1], [0, 0]])
DATA = {"at_risk": AT_RISK, "blocks": [0, 2], "size": 4}
NUMBERS, DEATHS = np.array([5, 3, 2, 0]), np.array([2, 1])


def theorem(model, claim):
    return study(load(model)).prover.decide(claim).theorem


def test_the_beta_process_has_beta_jumps():
    atoms = beta_process_survival.posterior(DIED, a=0.5, c=2, **DATA)
    jumps = stats.beta(DEATHS, 2 + NUMBERS[[0, 2]] - DEATHS)
    np.testing.assert_allclose(atoms.hyperparameters, [1 / (2 + NUMBERS), 2 + NUMBERS])
    np.testing.assert_allclose([atoms.mean(), atoms.quantile(0.9)], [jumps.mean(), jumps.ppf(0.9)])
    np.testing.assert_allclose(atoms.new_atoms(), 1 / (2 + NUMBERS))
    unseen = (special.digamma(2 + NUMBERS) - special.digamma(2)).sum()
    assert atoms.log_evidence == pytest.approx(special.betaln(*jumps.args).sum() - unseen)


def test_a_vague_beta_stacy_process_gives_the_product_limit_estimate():
    atoms = beta_stacy_process.posterior(DIED, a=1e-9, b=1e-9, **DATA)
    np.testing.assert_allclose(np.exp(atoms.log_predictive(0)), [3 / 5, 1 / 2], rtol=1e-7)


def test_the_gamma_process_has_frullanis_means():
    atoms = gamma_process_survival.posterior(DIED, a=0.5, b=2, **DATA)
    np.testing.assert_allclose(atoms.new_atoms(), 0.5 * np.log((3 + NUMBERS) / (2 + NUMBERS)))
    assert atoms.mean()[1] == pytest.approx((1 / 3 - 1 / 4) / np.log(4 / 3))


def test_a_death_without_being_at_risk_is_refused():
    with pytest.raises(ValueError, match=r"x\[0, 0\] counts an atom, but at_risk\[0, 1\] is 0"):
        beta_process_survival.update(DIED, a=1, c=1, **DATA | {"blocks": [1, 2]})


def test_wrong_powers_of_a_jump_are_stopped_twice():
    right = theorem("beta_process_survival", "update.fixed_jumps")
    uncensored = tuple(replace(p, value=t.replace(p.value, {t.at("at_risk"): t.ONE})) for p in right.rule.powers)
    with pytest.raises(Unable):
        establish(right.spec, right.claim, replace(right.rule, powers=uncensored))
    assert recheck(replace(right.statement, jump_powers=uncensored), EVERY_SIZE).objection


def test_a_rule_that_counts_the_censored_is_objected_to():
    right = theorem("beta_process_survival", "update.predictive").statement
    everyone = t.replace(right.prediction.new, {t.datasum(t.at("at_risk")): t.SAMPLE_SIZE})
    assert recheck(right, EVERY_SIZE).sizes
    assert recheck(replace(right, prediction=replace(right.prediction, new=everyone)), EVERY_SIZE).objection


def censored(chance, system=Subsets):
    D = system()
    hazard, s = D.vector("hazard", Interval(0, oo)), scalar("s", Unit)
    z, y, c = D.vector("z", Binary), D.vector("y", Binary), D.vector("c", Positive)
    hit = chance(y[D.i], s)
    likelihood = Family(z, D.prod(hit ** z[D.i] * (1 - hit) ** (1 - z[D.i])))
    return Model(likelihood, Levy(hazard, s, (1 - s) ** (c[D.i] - 1) / s))


def test_an_indicator_that_does_not_mean_being_at_risk_gets_no_rule_by_the_number_at_risk():
    rule = theorem("beta_process_survival", "update.predictive").rule
    spec = censored(lambda y, s: s * (1 + y) * Rational(1, 2)).spec
    with pytest.raises(Unable, match="could not be shown equal"):
        establish(spec, "update.predictive", rule)


def test_blocks_that_merge_have_no_at_risk_variable():
    with pytest.raises(ModelError, match="needs Subsets"):
        censored(lambda y, s: y * s, Partitions)


def test_endless_observations_are_named_with_a_remedy():
    claim = check(MODELS / "forms" / "features_turned_round.py")["update.conjugate"]
    assert "infinitely many atoms" in claim.reason
    assert claim.remedies[0].text == "the likelihood has 1 - p in place of p"
    assert "one observation counts" in script(claim.theorem)
    background = load(MODELS / "forms" / "counts_with_a_background.py").spec
    assert "infinitely many" in str(recheck(Statement(background, claim.id, update={}), EVERY_SIZE).objection)


def test_a_difference_of_two_infinite_integrals_is_no_endless_observation():
    point = tuple((t.at(name, t.ONE), t.ONE) for name in ("a", "b", "at_risk"))
    with pytest.raises(Unable):
        establish(load("gamma_process_survival").spec, "update.conjugate", EndlessObservation(size=1, point=point))


@pytest.mark.parametrize("name", ["beta_binomial_process", "beta_negative_binomial_process"])
def test_unbounded_counts_have_a_stated_rule(name):
    right = theorem(MODELS / "systems" / f"{name}.py", "update.predictive")
    assert recheck(right.statement, EVERY_SIZE).sizes
    stated = right.rule.prediction
    key = "new" if stated.new else "by_count"
    doubled = replace(stated, **{key: t.mul(t.num(2), getattr(stated, key))})
    with pytest.raises(Unable):
        establish(right.spec, right.claim, replace(right.rule, prediction=doubled))
    assert recheck(replace(right.statement, prediction=doubled), EVERY_SIZE).objection
