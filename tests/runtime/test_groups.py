"""Groups give what one posterior for each gives, and their comparisons and change points agree with closed forms."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

from workbench.runtime import Posterior, Posteriors, load_module

RNG = np.random.default_rng(0)
COUNT = 60
CASES = {
    "bernoulli_beta": ({"a": 2, "b": 3}, RNG.integers(0, 2, COUNT), {}),
    "normal_inverse_gamma": ({"m": 1, "k": 0.5, "a": 3, "b": 2}, RNG.normal(3, 2, COUNT), {}),
    "gamma_poisson": ({"a": [1, 2, 3], "b": 0.5}, RNG.poisson(3, (COUNT, 3)), {}),
    "dirichlet_process": ({"a": [1, 2, 3, 0.5]}, RNG.integers(0, 4, COUNT), {}),
    "polya_tree": ({"a": [1, 2, 3], "b": 2}, RNG.integers(0, 4, COUNT), {}),
    "cayley": ({"lam": 2, "gamma": [-1, -0.5, -1]}, np.argsort(RNG.random((COUNT, 4)), 1), {}),
    "gaussian_regression": (
        {"m": [0, 1], "Sigma": [[2, 1], [1, 2]]},
        RNG.normal(size=(COUNT, 2)),
        {"noise": RNG.uniform(1, 2, (COUNT, 2))},
    ),
}
CASES["uniform_pareto"] = (
    dict.fromkeys(load_module("uniform_pareto").Hyperparameters._fields, 3.0),
    RNG.uniform(0, 5, COUNT),
    {},
)
BY, WEIGHTS = RNG.choice(["x", "y", "z"], COUNT), RNG.integers(0, 3, COUNT) / 2


def rows(known, chosen):
    return {name: value[chosen] for name, value in known.items()}


@pytest.mark.parametrize("name", CASES)
def test_each_group_is_its_own_posterior(name, tmp_path):
    given, x, known = CASES[name]
    prior, late = Posterior(name, **given), (np.arange(COUNT) >= 25) | (BY == "z")
    groups = prior.update(x[~late], by=BY[~late], weights=WEIGHTS[~late], **rows(known, ~late))
    groups.save(tmp_path / "half.zip")
    groups = pickle.loads(pickle.dumps(Posterior.load(tmp_path / "half.zip", name)))
    groups = groups.update(x[late], by=BY[late], weights=WEIGHTS[late], **rows(known, late))
    assert list(groups) == ["x", "y", "z"]
    own, each = groups.log_predictive(x, by=BY, **known), groups.log_predictive(x, **known)
    for k, label in enumerate(groups):
        chosen = label == BY
        alone = prior.update(x[chosen], weights=WEIGHTS[chosen], **rows(known, chosen))
        for question in (lambda p: p.hyperparameters, lambda p: p.mean(), lambda p: p.quantile(0.1)):
            for many, member, one in zip(question(groups), question(groups[label]), question(alone), strict=True):
                np.testing.assert_allclose([many[k], member], [one, one], rtol=1e-10)
        assert [groups.log_evidence[k], groups[label].log_evidence] == pytest.approx([alone.log_evidence] * 2)
        assert groups.n[k] == alone.n
        np.testing.assert_allclose(each[k], alone.log_predictive(x, **known), rtol=1e-9)
        np.testing.assert_allclose(own[chosen], each[k, chosen], rtol=1e-12)
    for drawn, mean, variance in zip(groups.sample(2000, 0), groups.mean(), groups.variance(), strict=True):
        assert (abs(drawn.mean(0) - mean) < 5 * np.sqrt(variance / 2000)).all()
    assert groups.sample_predictive(2, n=5, rng=0, **rows(known, 0)).shape[:3] == (2, 3, 5)


def test_a_leading_axis_gives_each_group_its_prior():
    arms = Posterior("bernoulli_beta", a=pd.Series({"new": 2, "old": 30}), b=pd.Series({"old": 70, "new": 3}))
    assert isinstance(arms, Posteriors)
    after = arms.update([1], by=["new"])
    assert after.hyperparameters.a.tolist() == [3, 30] and after.hyperparameters.b.tolist() == [3, 70]
    assert arms.hyperparameters.a.tolist() == [2, 30]
    with pytest.raises(ValueError, match="there is no group 'other'"):
        arms.update([1], by=["other"])
    with pytest.raises(ValueError, match=r"a\[1\] is -1.0"):
        Posterior("bernoulli_beta", a=[1, -1], b=1)


def test_groups_keep_their_digits():
    prior = Posterior("normal_inverse_gamma", m=1e8, k=1, a=1, b=1)
    groups = prior.update(1e8 + np.array([-1, 0, 1, -2, 2]), by=[0, 0, 0, 1, 1])
    assert groups.hyperparameters.b.tolist() == [2, 5]
    many = Posterior("exponential_gamma", a=1, b=1e-9).update(np.full(200_000, 0.1), by=np.arange(200_000) % 2)
    assert many.hyperparameters.b == pytest.approx(math.fsum([0.1] * 100_000) + 1e-9, rel=1e-15, abs=0)
    huge = Posterior("poisson_gamma", a=1e6, b=1e-1).update([10**7, 10**7 + 5, 3], by=[0, 0, 1])
    alone = Posterior("poisson_gamma", a=1e6, b=1e-1).update([10**7, 10**7 + 5])
    assert huge.log_evidence[0] == pytest.approx(alone.log_evidence, rel=1e-8)


@pytest.mark.parametrize(
    ("by", "message"),
    [
        (["a", None, "b"], r"by\[1\] is None"),
        ([1, np.nan, 2], r"by\[1\] is nan"),
        ([1, 2], "2 labels, but there are 3"),
        (pd.Series([1, 1, 2], index=[2, 1, 0]), "different places"),
    ],
)
def test_bad_labels_are_refused(by, message):
    with pytest.raises(ValueError, match=message):
        Posterior("bernoulli_beta", a=1, b=1).update(pd.Series([0, 1, 1]), by=by)


def test_labels_of_every_kind():
    prior, days = Posterior("bernoulli_beta", a=1, b=1), pd.to_datetime(["2020-01-02", "2020-01-01", "2020-01-02"])
    assert prior.update([1, 0, 1], by=days)["2020-01-02"].hyperparameters == (3, 1)
    assert prior.update([1, 0, 1], by=pd.Categorical(["b", "a", "b"]))["b"].n == 2
    assert list(prior.update([1, 0, 1], by=iter([True, False, True]))) == [False, True]
    assert list(prior.update([1, 0], by=[2**62 + 1, -(2**62)])) == [-(2**62), 2**62 + 1]
    with pytest.raises(ValueError, match=r"x\[2\] is 2"):
        prior.update([1, 0, 2], by=[1, 0, 0])


def test_groups_load_whole_after_their_statistic_has_changed(tmp_path, monkeypatch):
    prior = Posterior("poisson_gamma", a=2, b=1)
    prior.update([1, 4], by=[0, 1]).save(tmp_path / "g.zip")
    monkeypatch.setattr("workbench.runtime.groups.group_statistics.Together.layout", ["another"])
    later, whole = Posterior.load(tmp_path / "g.zip", "poisson_gamma"), prior.update([1, 4, 2], by=[0, 1, 1])
    later = later.update([2], by=[1])
    np.testing.assert_allclose([*later.hyperparameters, later.n], [*whole.hyperparameters, whole.n])
    np.testing.assert_allclose(later.log_evidence, whole.log_evidence)


@pytest.mark.parametrize("a, b", [((3, 5), (8, 6)), ((120, 150), (900, 880)), ((1, 2), (0.5, 1e5))])
def test_the_better_of_two_betas(a, b):
    def exceeds(a0, b0, a1, b1):
        """P(second > first), as a finite sum over a whole a1."""
        k = np.arange(a1)
        return np.exp(
            special.betaln(a0 + k, b0 + b1) - np.log(b1 + k) - special.betaln(1 + k, b1) - special.betaln(a0, b0)
        ).sum()

    best = Posterior("bernoulli_beta", a=a, b=b).best()
    assert best["chance"][1] == pytest.approx(exceeds(a[0], b[0], a[1], b[1]), abs=1e-7)
    means = np.divide(a, np.add(a, b))
    loss = means[1] * exceeds(a[0], b[0], a[1] + 1, b[1]) - means[0] * exceeds(a[0] + 1, b[0], a[1], b[1])
    assert best["loss"][0] == pytest.approx(loss, abs=1e-8)


def test_the_least_of_exponentials_and_a_coordinate():
    rates = np.array([1e-3, 1, 2, 1e4])
    best = Posterior("poisson_gamma", a=1, b=rates).best(smallest=True)
    np.testing.assert_allclose(best["chance"], rates / rates.sum(), atol=1e-8)
    np.testing.assert_allclose(best["loss"], 1 / rates - 1 / rates.sum(), rtol=1e-6, atol=1e-9)
    shares = Posterior("dirichlet_process", a=[[2, 1, 1], [1, 1, 3]]).best(coordinate=0)
    exact = integrate.quad(lambda x: stats.beta.pdf(x, 2, 2) * stats.beta.cdf(x, 1, 4), 0, 1)[0]
    assert shares["chance"][0] == pytest.approx(exact, abs=1e-8)
    assert Posterior("bernoulli_beta", a=[0.01, 0.02], b=1).best()["chance"] == pytest.approx([1 / 3, 2 / 3], abs=1e-6)
    with pytest.raises(ValueError, match="floats cannot tell"):  # most of both laws rounds to 1
        Posterior("bernoulli_beta", a=1, b=[0.01, 0.02]).best()
    assert Posterior("bernoulli_beta", a=[900.5, 900.5], b=0.5).best()["chance"] == pytest.approx([0.5, 0.5], abs=1e-6)
    with pytest.raises(ValueError, match="too heavy"):
        Posterior("normal_inverse_gamma", m=[0, 1], k=1, a=0.4, b=1).best("mu")


@pytest.mark.parametrize("name", ["normal_inverse_gamma", "dirichlet_process", "gaussian_regression"])
def test_change_points_sum_over_every_segmentation(name):
    (given, x, known), count, chance = CASES[name], 6, 0.3
    prior = Posterior(name, **given)
    evidence = {
        (s, t): prior.update(x[s:t], **rows(known, slice(s, t))).log_evidence
        for s, t in itertools.combinations(range(count + 1), 2)
    }
    logs = {
        cuts: sum(map(evidence.get, itertools.pairwise((0, *cuts, count))))
        + k * np.log(chance)
        + (count - 1 - k) * np.log1p(-chance)
        for k in range(count)
        for cuts in itertools.combinations(range(1, count), k)
    }
    stream = prior.change_points(chance, prune=0).update(x[:2], **rows(known, slice(2)))
    stream = stream.update(x[2:count], **rows(known, slice(2, count)))
    total = special.logsumexp(list(logs.values()))
    assert stream.log_evidence == pytest.approx(total, rel=1e-10)
    assert tuple(stream.changes) == max(logs, key=logs.get)
    last = [sum(np.exp(v - total) for cuts, v in logs.items() if max(cuts, default=0) == s) for s in range(count)]
    np.testing.assert_allclose(stream.starts()["chance"], last, rtol=1e-9)
    assert stream.current()[3].log_evidence == pytest.approx(evidence[3, count])


def test_pruning_keeps_the_answer_and_bounds_the_work():
    x = np.random.default_rng(1).normal(np.repeat([0, 6, -3, 4], 100))
    prior = Posterior("normal_inverse_gamma", m=0, k=0.1, a=1, b=1)
    exact, pruned = (prior.change_points(0.01, prune=prune).update(x) for prune in (0, 1e-30))
    assert pruned.changes.tolist() == [100, 200, 300] and pruned.run_lengths[149] == 50
    assert pruned.log_evidence == pytest.approx(exact.log_evidence, rel=1e-12)
    assert len(pruned.starts()) < 150 and len(exact.starts()) == 400
    assert len(prior.change_points(0.01, most=20).update(x).starts()) == 20


def test_a_mean_that_cancels_against_the_prior_is_not_refused():
    x = np.array([-0.3 + 1e-9, 5.0])
    groups = Posterior("normal_inverse_gamma", m=0.3, k=1, a=1, b=1).update(x, by=[0, 1])
    np.testing.assert_allclose(groups.hyperparameters.m, (0.3 + x) / 2, rtol=1e-12)


def test_bins_and_periods_label_groups_by_their_text():
    prior, counts = Posterior("poisson_gamma", a=1, b=1), pd.Series([1, 2, 4, 8])
    bins = pd.cut(pd.Series([5, 15, 7, 19]), [0, 10, 20])
    months = pd.Series(pd.PeriodIndex(["2020-01", "2020-02", "2020-01", "2020-02"], freq="M"))
    assert prior.update(counts, by=bins)["(10, 20]"].hyperparameters == (11, 3)
    assert prior.update(counts, by=months)["2020-01"].hyperparameters == (6, 3)
    with pytest.raises(ValueError, match="by"):
        prior.update(counts, by=pd.cut(pd.Series([5, 15, 7, 99]), [0, 10, 20]))
