"""Processes read and answer on the scale of the data: raw values, windows, dates, gaps and tables of atoms."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from workbench.report.figures import posteriors
from workbench.runtime import (
    AtomProcess,
    Measure,
    PartitionProcess,
    PermutationProcess,
    Posterior,
    PrefixProcess,
    SubsetProcess,
    TreeProcess,
    load_module,
)


def test_a_tree_predicts_values():
    base = stats.norm(70, 15)
    prior = TreeProcess("polya_tree", a=1, b=1).about(base)
    tree, asked = prior.update([55, 58, 65, 80]), np.array([55, 67, 80])
    cells = np.array([4 / 6 * 3 / 5, 4 / 6 * 2 / 5, 2 / 6 * 2 / 3, 2 / 6 * 1 / 3])
    densities = cells[[0, 1, 2]] * 4 * base.pdf(asked)
    np.testing.assert_allclose(
        np.exp([tree.log_predictive(asked, depth=2), tree.at(2).log_predictive(asked)]), [densities] * 2
    )
    exact = np.interp(base.cdf(asked), np.arange(5) / 4, np.r_[0, cells.cumsum()])
    np.testing.assert_allclose(tree.predictive_cdf(asked, depth=2), exact)
    np.testing.assert_allclose(np.exp(tree.at(2).cells.log_predictive(range(4))), cells)
    np.testing.assert_array_equal(prior.at(2).update([55, 58, 65, 80]).hyperparameters, tree.at(2).hyperparameters)
    assert stats.kstest(tree.at(2).sample_predictive(3000, rng=0).ravel(), tree.at(2).predictive_cdf).pvalue > 1e-3
    line = posteriors.distribution_function(prior.at(3), tree.at(3)).axes[0].lines[1]
    assert 0.5 < line.get_ydata().max() <= 1 and line.get_xdata()[3] == 70


def test_a_dirichlet_process_predicts_values():
    process = PartitionProcess("dirichlet_process", a=Measure(stats.norm(), 2)).update([0.5, 0.5, 1])
    asked = np.array([1, -30, 0.5, 0.7])
    np.testing.assert_allclose(process.predictive_cdf(asked), (2 * stats.norm.cdf(asked) + [3, 0, 2, 2]) / 5, rtol=1e-9)
    np.testing.assert_allclose(np.exp(process.log_predictive([0.5, 0.7])), [2 / 5, 2 / 5 * stats.norm.pdf(0.7)])
    counts = PartitionProcess("dirichlet_process", a=stats.poisson(2)).update([1])
    np.testing.assert_allclose(counts.predictive_cdf([0, 1]), (stats.poisson.cdf([0, 1], 2) + [0, 1]) / 2)
    words = PartitionProcess("dirichlet_process", a={"yes": 1, "no": 1}).update(["yes", "maybe"])
    assert np.exp(words.log_predictive(["yes", "maybe", "never"])).tolist() == pytest.approx([0.5, 0.25, 0])


def test_an_unwatched_block_keeps_its_prior(tmp_path):
    prior = PartitionProcess("gamma_poisson", a=Measure(lambda year: year / 10), b=0.1)
    prior.update([1951, 1952, 1957], window=(1950, 1960)).save(tmp_path / "events.zip")
    events = prior.load(tmp_path / "events.zip")
    decades = events.at(edges=[1950, 1960, 1970])
    np.testing.assert_allclose(decades.mean().theta, [4 / 1.1, 10])
    assert decades.log_evidence == pytest.approx(stats.nbinom.logpmf(3, 1, 0.1 / 1.1))
    partly = events.at(edges=[1955, 1965])
    np.testing.assert_allclose([partly.mean().theta[0], partly.variance().theta[0]], [1.5 / 1.1 + 5, 1.5 / 1.21 + 50])
    assert partly.sample(20_000, 0).theta.mean() == pytest.approx(1.5 / 1.1 + 5, abs=0.25)
    with pytest.raises(ValueError, match="watched in part.*1960"):
        partly.interval()
    both = events.update([1961], window=(1960, 1970)).at(edges=[1955, 1965])
    assert np.hstack(both.hyperparameters) == pytest.approx([3, 1.1])
    with pytest.raises(ValueError, match=r"x\[0\] is 1949, but must be in the window"):
        prior.update([1949], window=(1950, 1960))


DAYS = ["2020-01-01", "2020-01-03", "2020-01-08"]


@pytest.mark.parametrize(
    "dates",
    [
        DAYS,
        pd.Series(pd.to_datetime(DAYS)).astype("M8[ns]"),
        pd.to_datetime(DAYS, utc=True).tz_convert("Asia/Tokyo"),
        pl.Series(list(map(datetime.date.fromisoformat, DAYS))),
        np.array(DAYS, "M8[D]"),
    ],
)
def test_sites_may_be_dates(dates):
    prior = SubsetProcess("gaussian_regression", m=0, Sigma=RBF(0.5), noise=0.1)
    dated, plain = prior.dated("week", "2020-01-01").update(dates, [1, 2, 3]), prior.update([0, 2 / 7, 1], [1, 2, 3])
    np.testing.assert_allclose(dated.moments(["2020-01-15"]), plain.moments([2]))
    assert dated.summary()["site"].tolist() == list(map(datetime.date.fromisoformat, DAYS))


def test_dates_are_never_mixed_with_numbers(tmp_path):
    prior = PartitionProcess("gamma_poisson", a=Measure(lambda day: day), b=1)
    events = prior.dated().update(DAYS, window=("2020-01-01", "2020-01-11"))
    assert events.at(edges=["2020-01-01", "2020-01-05", "2020-01-11"]).hyperparameters.a.tolist() == [6, 7]
    events.save(tmp_path / "events.zip")
    for attempt, message in [
        (lambda: events.at(cuts=[2020]), "must be a date"),
        (lambda: prior.dated().update(pd.to_datetime([DAYS[0], None])), r"x\[1\]"),
        (lambda: prior.update(pd.to_datetime(DAYS)), "dated"),
        (lambda: prior.dated("year").load(tmp_path / "events.zip"), "dated"),
    ]:
        with pytest.raises(ValueError, match=message):
            attempt()


def test_a_gaussian_process_with_gaps_predicts_as_scikit_learn():
    kernel, sites, values = RBF(1.0) + WhiteKernel(0.1), np.arange(5.0), np.array([1, np.nan, 0, 2, np.nan])
    process = SubsetProcess("gaussian_regression", m=0, Sigma=kernel).update(
        sites, values, noise=[0.2, np.nan, 0.2, 0.2, 1]
    )
    theirs = GaussianProcessRegressor(kernel, alpha=0.2, optimizer=None).fit(sites[[0, 2, 3], None], values[[0, 2, 3]])
    assert process.log_evidence == pytest.approx(theirs.log_marginal_likelihood_value_)
    mean, sd = theirs.predict([[1.0], [4.0]], return_std=True)
    law = stats.norm(mean, np.hypot(sd, 0.5))
    np.testing.assert_allclose(process.log_predictive([1, 4], [0.5, 3], noise=0.25), law.logpdf([0.5, 3]))
    np.testing.assert_allclose(process.predictive_cdf([1, 4], [0.5, 3], noise=0.25), law.cdf([0.5, 3]))


def test_missing_entries_of_sequences():
    module = load_module("gaussian_sequence")
    names = module.Hyperparameters._fields
    rows = [[1, np.nan, 3], [np.nan, np.nan, 1], [2, 4, np.nan]]
    process = PrefixProcess(module, **dict(zip(names, (0, 1), strict=True))).update(rows)
    np.testing.assert_allclose(process.at(4).mean()[0], [1, 2, 4 / 3, 0])
    pair = stats.multivariate_normal(cov=np.eye(2) + 1)
    assert process.log_evidence == pytest.approx(pair.logpdf([[1, 2], [3, 1]]).sum() + stats.norm.logpdf(4, 0, 2**0.5))
    hazards = PrefixProcess("beta_hazards", a=1, b=1, watched=1)
    assert hazards.update([[1, 1, np.nan]]).at(3).hyperparameters.b.tolist() == [2, 2, 1]
    with pytest.raises(ValueError, match=r"x\[0, 1\] is nan.*only the last entries"):
        hazards.update([[1, np.nan, 0]])


def test_a_ballot_that_omits_only_its_last_item_is_whole():
    votes = PermutationProcess("cayley", lam=2, gamma=-1).about(ordering=["b", "a", "c"])
    whole = votes.update(orderings=[["c", "a", "b"], ["a", "b", "c"]]).at(3).hyperparameters.gamma
    for ballots in [
        {"orderings": [["c", "a"], ["a", "b", "c"]]},
        {"orderings": pd.DataFrame([["c", "a", None], ["a", "b", "c"]])},
        {"rankings": [[2, np.nan, 1], [1, 2, 3]]},
        {"rankings": pd.DataFrame({"c": [0, None], "a": [1, 0], "b": [None, 1]})},
    ]:
        np.testing.assert_array_equal(votes.update(**ballots).at(3).hyperparameters.gamma, whole)
    for ballots in [{"orderings": [["c"]]}, {"rankings": [[1, None, None]]}, {"rankings": [[1, None, 3]]}]:
        with pytest.raises(ValueError, match="partial ranking|not a full ranking"):
            votes.update(**ballots)


def test_atoms_take_a_matrix():
    matrix, prior = np.array([[1, 0, 1], [1, 0, 0], [1, 0, 0]]), AtomProcess("beta_process", a=stats.uniform(0, 3), c=1)
    for process in [prior.update(form(matrix)) for form in (np.asarray, pd.DataFrame, sparse.csr_array)]:
        assert process.atoms.tolist() == [0, 2] and process.n == 3
        np.testing.assert_allclose(
            process.at(cuts=[]).interval(0.9), stats.beta([3, 1], [1, 3]).interval(0.9), rtol=1e-6
        )
    assert prior.update(matrix.tolist(), atoms=[2.5, 1, 0.5]).summary()["count"].tolist() == [1, 3]


def test_a_bundled_model_without_a_module_says_why():
    with pytest.raises(ValueError, match="erratum_a9 is a bundled model.*update.conjugate is refuted"):
        Posterior("erratum_a9")
