"""Whole analyses against their peers: python benchmarks/analyses.py [ROW...]

The method is that of numerics.py. The peer for survival comes with the extra `benchmarks`.
"""

import sys

from numerics import missed, race, report, seconds  # first, since it sets the number of BLAS threads

# isort: split
import numpy as np
import pandas as pd
from conjugate import distributions as laws
from conjugate import models as peer
from scipy.special import gammaln
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from workbench.runtime import Posterior, SubsetProcess, SurvivalProcess


def groups():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"group": rng.integers(0, 100_000, 1_000_000), "value": rng.normal(3, 2, 1_000_000)})
    prior = Posterior("normal_inverse_gamma", m=0, k=1, a=1, b=1)

    def theirs():
        n, mean, variance = frame.groupby("group").value.agg(["count", "mean", "var"]).to_numpy().T
        return n * mean / (1 + n), 1 + n, 1 + n / 2, 1 + (np.nan_to_num(variance) * (n - 1) + n * mean**2 / (1 + n)) / 2

    def ours():
        return prior.update(frame.value, by=frame.group).hyperparameters

    race("normal posteriors of 1e5 groups, 1e6 values", "pandas", theirs, ours, 2, 11)


def survival():
    from lifelines import KaplanMeierFitter

    rng, days = np.random.default_rng(0), np.arange(1, 1826)
    death, dropout = rng.geometric(1 / 1500, 20_000), np.minimum(rng.integers(1, 3000, 20_000), 1825)
    time, event = np.minimum(death, dropout), death <= dropout
    prior = SurvivalProcess("beta_hazards", a=1e-10, b=1e-10)

    def theirs():
        return KaplanMeierFitter().fit(time, event, timeline=days).survival_function_.to_numpy()

    race(
        "survival curve, 20,000 subjects over 1,825 days",
        "lifelines",
        theirs,
        lambda: prior.update(time, event).survival(days),
        2,
        11,
    )


def thompson():
    """Each contender pulls from the same state. The draws differ, so the update is compared on its own."""
    rng, count = np.random.default_rng(0), 10_000
    by, rewards = rng.integers(0, count, 200_000), rng.random(200_000) < 0.3
    arms = Posterior("bernoulli_beta", a=1, b=1).groups(range(count)).update(rewards, by=by)
    table = laws.Beta(*map(np.array, arms.hyperparameters))

    def theirs(arm=None):
        pulled = np.zeros(count)
        pulled[table.dist.rvs(random_state=rng).argmax() if arm is None else arm] = 1
        return peer.binomial_beta(n=pulled, x=pulled, prior=table)

    def ours(arm=None):
        return arms.update([1], by=[arms.sample(1, rng).p.argmax() if arm is None else arm])

    np.testing.assert_array_equal(ours(7).hyperparameters, (theirs(7).alpha, theirs(7).beta))
    times = np.min([[seconds(pull, 20) for pull in (theirs, ours)] for _ in range(15)], 0)
    report("Thompson sampling, 10,000 arms, one pull", "conjugate-models", 1, *times)


def change_points():
    rng = np.random.default_rng(0)
    values, chance = rng.normal(np.repeat(rng.normal(0, 3, 20), 250)), 1 / 250
    prior = Posterior("normal_inverse_gamma", m=0, k=0.1, a=1, b=1)

    def by_hand(prune):
        start = np.array([[0], [0.1], [1], [1], [np.log(chance)]])
        state, evidence = np.array([[0], [0.1], [1], [1], [0]]), 0.0
        for x in values:
            m, k, a, b, logs = state
            gain = k * (x - m) ** 2 / (2 * (k + 1))
            logs = (
                logs
                + gammaln(a + 0.5)
                - gammaln(a)
                - np.log(2 * np.pi * b * (k + 1) / k) / 2
                - (a + 0.5) * np.log1p(gain / b)
            )
            total = logs.max() + np.log(np.exp(logs - logs.max()).sum())
            state = np.array([(k * m + x) / (k + 1), k + 1, a + 0.5, b + gain, logs - total + np.log1p(-chance)])
            state = np.concatenate([state[:, logs - total > np.log(prune)] if prune else state, start], 1)
            evidence += total
        return evidence

    for prune, name in (1e-30, "pruned"), (0, "unpruned"):
        stream = prior.change_points(chance, prune=prune)
        contenders = lambda p=prune: by_hand(p), lambda s=stream: s.update(values).log_evidence
        race(f"online change points, 5,000 values, {name}", "plain NumPy", *contenders, 0.5, 2)


def fitted_kernel():
    rng = np.random.default_rng(0)
    sites = rng.uniform(0, 50, (1000, 1))
    values, kernel = 2 * np.sin(sites[:, 0]) + rng.normal(0, 0.3, 1000), 1.0 * RBF(1.0) + WhiteKernel(1.0)
    found = {}

    def theirs():
        found["theirs"] = GaussianProcessRegressor(kernel, alpha=1e-6).fit(sites, values).log_marginal_likelihood_value_

    def ours():
        prior = SubsetProcess("gaussian_regression", m=0, Sigma=kernel, noise=1e-6)
        found["ours"] = prior.update(sites, values).fit().log_evidence

    times = np.min([[seconds(fit, 1) for fit in (theirs, ours)] for _ in range(2)], 0)
    np.testing.assert_allclose(found["ours"], found["theirs"], rtol=0, atol=1e-4)
    report("GP with fitted kernel, 1,000 sites", "scikit-learn", 1, *times)


if __name__ == "__main__":
    rows = {row.__name__: row for row in (groups, survival, thompson, change_points, fitted_kernel)}
    print("| Work | Peer | Peer's time | Ours | Ratio | Target | By hand |\n|---|---|---|---|---|---|---|")
    for name in sys.argv[1:] or rows:
        rows[name]()
    sys.exit(bool(missed))
