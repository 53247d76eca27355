"""Survival from times and events, against the table of histories and Kaplan and Meier's estimate."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from workbench.runtime import Measure, NeutralProcess, Posterior, PrefixProcess, SurvivalProcess

RNG = np.random.default_rng(0)
TIME, EVENT, ARM = RNG.integers(1, 9, 80), RNG.random(80) < 0.7, RNG.choice(["drug", "placebo"], 80)
STEPS = np.arange(1, 9)


def test_counts_at_risk_give_the_posterior_of_the_histories():
    entry, weights = RNG.integers(0, TIME), RNG.random(80)
    process = SurvivalProcess("beta_hazards", a=lambda step: 1 / step, b=2)
    process = process.update(TIME[:30], EVENT[:30], entry=entry[:30], weights=weights[:30])
    process = process.update(TIME[30:], EVENT[30:], entry=entry[30:], weights=weights[30:])
    watched, alive = (entry[:, None] < STEPS) & (TIME[:, None] >= STEPS), ~EVENT[:, None] | (TIME[:, None] > STEPS)
    table = Posterior("beta_hazards", a=1 / STEPS, b=2).update(alive, watched=watched, weights=weights)
    np.testing.assert_allclose(np.squeeze(process.at(8).hyperparameters), table.hyperparameters, rtol=1e-12)
    assert process.log_evidence == pytest.approx(table.log_evidence, rel=1e-10)
    np.testing.assert_allclose(process.survival([0, *STEPS]), np.r_[1, np.cumprod(1 - table.mean().hazard)])


def test_a_vague_prior_gives_kaplan_meier(tmp_path):
    prior = SurvivalProcess("beta_hazards", a=1e-10, b=1e-10)
    prior.update(TIME, EVENT, by=ARM).save(tmp_path / "trial.zip")
    trial = prior.load(tmp_path / "trial.zip")
    for k, arm in enumerate(trial.labels):
        own = stats.ecdf(stats.CensoredData.right_censored(TIME[arm == ARM], ~EVENT[arm == ARM])).sf
        np.testing.assert_allclose(trial.survival(STEPS)[k], own.evaluate(STEPS), atol=1e-9)
        np.testing.assert_allclose(trial[arm].survival(STEPS), own.evaluate(STEPS), atol=1e-9)
        assert trial.medians(draws=10)["median"][k] == STEPS[own.evaluate(STEPS) <= 0.5][0]
    assert trial.summary([3], draws=10)["at risk"].tolist() == [(TIME[arm == ARM] >= 3).sum() for arm in trial.labels]


def test_bands_and_contrasts_at_the_first_step_are_those_of_betas():
    trial = SurvivalProcess("beta_hazards", a=1, b=1).update(TIME, EVENT, by=ARM)
    died = np.array([(EVENT & (TIME == 1))[arm == ARM].sum() for arm in trial.labels])
    lived = np.array([(arm == ARM).sum() for arm in trial.labels]) - died
    table = trial.summary([1], draws=40_000)
    np.testing.assert_allclose(
        [table["lower"], table["upper"]], stats.beta(1 + lived, 1 + died).interval(0.95), atol=4e-3
    )
    exact = Posterior("bernoulli_beta", a=1 + lived, b=1 + died).best()["chance"][0]
    assert trial.contrast("drug", "placebo", [1], draws=40_000)["chance"] == pytest.approx(exact, abs=0.01)


def test_steps_of_any_width():
    prior = SurvivalProcess("beta_hazards", a=1, b=1)
    whole = prior.update([3, 2, 4], [1, 0, 1]).survival([1, 2, 3, 4])
    tenths = prior.in_steps(0.1).update([0.1 + 0.2, 0.29, 0.35], [1, 0, 1])
    np.testing.assert_allclose(tenths.survival([0.1, 0.2, 0.3, 0.4]), whole)
    weeks = prior.in_steps("week").update(pd.to_timedelta([21, 15, 22], "D"), [1, 0, 1])
    np.testing.assert_allclose(weeks.survival(pd.to_timedelta([7, 14, 21, 28], "D")), whole)


@pytest.mark.parametrize(
    ("time", "event", "message"),
    [
        ([1.5], [1], "whole number of steps"),
        ([2, 0], [1, 1], "subject 1 dies at step 0"),
        ([2], [2], "1 for a death"),
        ([np.nan], [1], r"time\[0\] is nan"),
        (pd.to_timedelta([1], "D"), [1], "in_steps"),
    ],
)
def test_bad_times_are_refused(time, event, message):
    with pytest.raises(ValueError, match=message):
        SurvivalProcess("beta_hazards", a=1, b=1).update(time, event)


def test_errors_speak_of_subjects():
    rows, watched = [[1], [1, 0], [1] * 12 + [0]], [[1], [1, 1], [1] * 12 + [0]]
    with pytest.raises(ValueError, match="subject 2 is censored at step 13, so `alive` must stay 1"):
        PrefixProcess("beta_hazards", a=1, b=1).update(rows, watched=watched)
    with pytest.raises(ValueError, match="subject 0 died at step 2, so `alive` must stay 0"):
        Posterior("beta_hazards", a=1, b=1, size=3).update([[1, 0, 1]], watched=1)


def test_there_is_no_table_of_subjects_by_times():
    time, prior = RNG.integers(1, 1826, 20_000), SurvivalProcess("beta_hazards", a=0.01, b=1)
    tracemalloc.start()
    prior.update(time, time % 3 > 0).survival(np.arange(1826))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 1825 / 4


TIMES, DIED = np.array([0.5, 1.2, 1.2, 2.0, 3.1]), np.array([1, 1, 0, 0, 1])


def test_the_beta_process_has_hjort_s_mean_and_second_moment():
    """With the base hazard t/2 and c = 2, a death among y at risk has a Beta(1, c + y - 1) jump."""
    process = NeutralProcess("beta_process_survival", a=Measure(lambda t: t / 2), c=2).update(TIMES, DIED)
    widths, at_risk = np.array([0.5, 0.7, 0.8, 0.5]), np.array([5, 4, 2, 1])

    def surviving(more):
        return np.exp(-(widths / (2 + at_risk + more)).sum()) * (1 - 1 / (2 + at_risk[:2] + more)).prod()

    assert process.survival([0, 2.5]) == pytest.approx([1, surviving(0)], rel=1e-6)
    drawn = process.sample(3000, [2.5], 0)
    assert [drawn.mean(), (drawn**2).mean()] == pytest.approx([surviving(0), surviving(0) * surviving(1)], abs=0.01)


def test_a_gamma_process_prior_has_gamma_bands():
    table = NeutralProcess("gamma_process_survival", a=Measure(lambda t: 3 * t), b=4).summary([1.0], draws=8000)
    assert table["mean"] == pytest.approx(0.8**3, rel=1e-6)
    assert [table["upper"][0], table["lower"][0]] == pytest.approx(
        np.exp(-np.array(stats.gamma(3, scale=1 / 4).interval(0.95))), abs=0.01
    )


def test_a_vague_beta_stacy_process_gives_kaplan_meier_by_group(tmp_path):
    prior = NeutralProcess("beta_stacy_process", a=Measure(stats.expon(), 1e-7), b=1e-7)
    prior.update(TIME / 3, EVENT, by=ARM).save(tmp_path / "trial.zip")
    trial = prior.load(tmp_path / "trial.zip")
    own = stats.ecdf(stats.CensoredData.right_censored(TIME[ARM == "drug"] / 3, ~EVENT[ARM == "drug"])).sf
    np.testing.assert_allclose(trial["drug"].survival([0.1, 1, 2.1]), own.evaluate([0.1, 1, 2.1]), atol=1e-6)
    assert len(trial.contrast("drug", "placebo", draws=50)) == 5


@pytest.mark.parametrize(
    "given", [{"a": 1, "c": 1}, {"a": stats.poisson(2), "c": 1}, {"a": stats.expon(), "c": np.exp}]
)
def test_what_would_depend_on_the_steps_is_refused(given):
    with pytest.raises(TypeError, match="Measure"):
        NeutralProcess("beta_process_survival", **given)


def test_a_median_between_the_times_in_the_data():
    """With one subject at risk and c = 1, the mean hazard is half of the prior's."""
    process = NeutralProcess("beta_process_survival", a=Measure(lambda t: t), c=1).update(time=[40.0], event=[0])
    assert process.medians(draws=10)["median"] == pytest.approx([2 * np.log(2)], rel=1e-6)
