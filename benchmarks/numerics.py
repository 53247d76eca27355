"""Generated code and the runtime against their peers: python benchmarks/numerics.py [GROUP...]

Contenders take turns, the best CPU time of each counts, and their answers must agree. BLAS gets one thread.
"By hand" is the ratio of the fastest plain NumPy that we found for the same answer, which validates nothing.
The exit status is 1 if a row misses its target.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import math
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from conjugate import distributions as laws
from conjugate import helpers
from conjugate import models as peer
from scipy.linalg import lapack
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from workbench.runtime import SubsetProcess

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from models.zoo import module_of

rng = np.random.default_rng(0)
BLOCK = 1 << 15
missed = []


def flat(answer):
    return np.concatenate([np.ravel(part) for part in (answer if isinstance(answer, tuple) else [answer])])


def seconds(function, loops):
    start = time.process_time()
    for _ in range(loops):
        function()
    return (time.process_time() - start) / loops


def report(work, against, target, theirs, ours, by_hand=None):
    ratio, limit = float(theirs / ours), f"{theirs / by_hand:.3g}" if by_hand else ""
    missed.extend([work] * (ratio < target))
    times = " | ".join(f"{t * 1e3:.3g} ms" if t < 1 else f"{t:.3g} s" for t in (theirs, ours))
    verdict = "" if ratio >= target else " (missed)"
    print(f"| {work} | {against} | {times} | {ratio:.3g}{verdict} | {target} | {limit} |", flush=True)


def race(work, against, theirs, ours, target, rounds=21, by_hand=None):
    contenders = [theirs, ours, by_hand] if by_hand else [theirs, ours]
    for function in contenders[1:]:
        np.testing.assert_allclose(flat(function()), flat(theirs()), rtol=1e-6, atol=1e-7)
    loops = [max(1, int(0.02 / max(seconds(function, 1), 1e-5))) for function in contenders]
    report(work, against, target, *np.min([list(map(seconds, contenders, loops)) for _ in range(rounds)], 0))


def predictive():
    poisson, normal, coin, labels, joint = map(
        module_of, ["poisson", "normal_inverse_gamma", "bernoulli", "dirichlet", "normal_inverse_wishart"]
    )
    weights, Psi, centre = np.arange(1.0, 11), np.eye(10) + 0.3, np.zeros(10)
    gamma, beta, dirichlet = laws.Gamma(31.0, 11.0), laws.Beta(3.0, 5.0), laws.Dirichlet(weights)
    nig, niw = (
        laws.NormalInverseGamma(mu=0.5, alpha=6.0, beta=7.0, nu=11.0),
        laws.NormalInverseWishart(centre, 5.0, 20.0, Psi),
    )

    def at(count):
        k, y, z, fewer = rng.poisson(3, count), rng.normal(size=count), rng.integers(0, 2, count), min(count, 100_000)
        label, rows = rng.integers(0, 10, fewer), rng.normal(size=(fewer, 10))
        one_hot = np.eye(10, dtype=int)[label]
        contests = {
            f"Poisson, {count:,}": (
                lambda: peer.poisson_gamma_predictive(distribution=gamma).dist.logpmf(k),
                lambda: poisson.log_predictive(k, a=31.0, b=11.0),
            ),
            f"normal, {count:,}": (
                lambda: peer.normal_predictive(distribution=nig).dist.logpdf(y),
                lambda: normal.log_predictive(y, m=0.5, kappa=11.0, a=6.0, b=7.0),
                lambda: scalar_student(y, 0.5, 2 * 7.0 * 12 / 11, 12),
            ),
            f"Bernoulli, {count:,}": (
                lambda: peer.bernoulli_beta_predictive(distribution=beta).dist.logpmf(z),
                lambda: coin.log_predictive(z, a=3.0, b=5.0),
            ),
            f"categorical, {fewer:,}": (
                lambda: peer.categorical_dirichlet_predictive(distribution=dirichlet).dist.logpmf(one_hot),
                lambda: labels.log_predictive(label, a=weights),
                lambda: np.log(weights / weights.sum())[label],
            ),
        }
        for work, (theirs, ours, *by_hand) in contests.items():
            target = 8 if work == "categorical, 1" else 20
            race(f"predictive density: {work}", "conjugate-models", theirs, ours, target, 9, *by_hand)

        def theirs():
            return peer.multivariate_normal_predictive(distribution=niw).dist.logpdf(rows)

        def ours():
            return joint.log_predictive(rows, m=centre, kappa=5.0, nu=20.0, Psi=Psi)

        def by_hand():
            return student(rows, centre, Psi * (6 / 5), 11)

        work = f"predictive density: normal in 10 dimensions, {fewer:,}"
        if count == 1:
            race(work, "conjugate-models", theirs, ours, 2, 9, by_hand)
        else:
            race(work, "hand-written", by_hand, ours, 1, 9)

    at(1)
    at(1_000_000)


def scalar_student(values, centre, spread, freedom):
    """In blocks and in place, and with the plain log, which is faster than log1p."""
    power, logs = (freedom + 1) / 2, np.empty(len(values))
    constant = math.lgamma(power) - math.lgamma(freedom / 2) - math.log(math.pi * spread) / 2
    for first in range(0, len(values), BLOCK):
        part = np.subtract(values[first : first + BLOCK], centre, out=logs[first : first + BLOCK])
        part *= part
        part += spread
        np.log(part, out=part)
        part *= -power
        part += constant + power * math.log(spread)
    return logs


def student(rows, centre, spread, freedom):
    root, size = lapack.dpotrf(spread, lower=1)[0], len(centre)
    white, power = (rows - centre) @ lapack.dtrtri(root, lower=1)[0].T, (freedom + size) / 2
    constant = math.lgamma(power) - math.lgamma(freedom / 2) - size / 2 * math.log(math.pi)
    return constant - np.log(root.diagonal()).sum() - power * np.log1p(np.einsum("ij,ij->i", white, white))


def updates():
    flags, ones = rng.random((100_000, 100)) < 0.3, np.ones(100)
    race(
        "Bernoulli, 1e5 × 100 booleans",
        "conjugate-models",
        lambda: peer.binomial_beta(n=len(flags), x=flags.sum(0), prior=laws.Beta(ones, ones)).alpha,
        lambda: module_of("features").update(flags, a=ones, b=ones).a,
        8,
    )
    x, prior = rng.normal(3, 2, 10_000_000), laws.NormalInverseGamma(mu=0.0, alpha=1.0, beta=1.0, nu=1.0)
    race(
        "normal-inverse-gamma, 1e7",
        "conjugate-models",
        lambda: peer.normal(prior=prior, **helpers.normal_inputs(x)).beta,
        lambda: module_of("normal_inverse_gamma").update(x, m=0.0, kappa=1.0, a=1.0, b=1.0).b,
        2,
    )
    counts = rng.multinomial(20, [0.1] * 10, 1_000_000)
    race(
        "multinomial, 1e6 × 10",
        "hand-written, validating",
        lambda: 1 + sum(shares(counts[k : k + BLOCK], 20) for k in range(0, len(counts), BLOCK)),
        lambda: module_of("multinomial").update(counts, a=ones[:10], trials=20).a,
        0.8,
    )
    labels, events = rng.integers(0, 100, 10_000_000), rng.poisson(3, 10_000_000)
    race(
        "categorical, 1e7",
        "hand-written, validating",
        lambda: ones + sum(counted(labels[k : k + BLOCK]) for k in range(0, len(labels), BLOCK)),
        lambda: module_of("dirichlet").update(labels, a=ones).a,
        0.8,
    )
    race(
        "Poisson, 1e7",
        "hand-written, validating",
        lambda: 1 + sum(summed(events[k : k + BLOCK]) for k in range(0, len(events), BLOCK)),
        lambda: module_of("poisson").update(events, a=1.0, b=1.0).a,
        0.8,
    )
    grid, rows = np.linspace(0, 1, 1000), rng.normal(size=(20, 1000))
    Sigma, eye = np.exp(-5 * abs(grid[:, None] - grid)), np.eye(1000)

    def example():
        prior = laws.MultivariateNormal(0 * grid, Sigma)
        found = peer.multivariate_normal_known_covariance(n=20, x_bar=rows.mean(0), cov=eye, prior=prior)
        return found.mu, found.cov

    process = module_of("gaussian_process")
    race("Example 3, size 1000", "conjugate-models", example, lambda: process.update(rows, m=0, Sigma=Sigma), 4, 4)


def counted(labels):
    counts = np.bincount(labels, minlength=100)
    if len(counts) > 100:
        raise ValueError("a label is out of range")
    return counts


def summed(counts):
    if counts.min() < 0:
        raise ValueError("a count is negative")
    return int(counts.sum())


def shares(counts, total):
    if (np.einsum("ij->i", counts) != total).any() or counts.view(np.uint64).max() > total:
        raise ValueError("a row has a negative count, or another total")
    return counts.reshape(-1, 64, counts.shape[1]).sum(0).sum(0)


def regression():
    kernel, asked = RBF(0.2), rng.random((500, 2))
    prior = SubsetProcess(module_of("noisy_process"), m=0, Sigma=kernel, noise=0.01)

    def fitted(sites, values):
        return GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None).fit(sites, values)

    def fit_and_predict(work, sites, target):
        values = np.sin(6 * sites.sum(1)) + 0.1 * rng.normal(size=len(sites))

        def ours():
            mean, variance = prior.update(sites, values).moments(asked)
            return mean.theta, np.sqrt(variance.theta)

        race(work, "scikit-learn", lambda: fitted(sites, values).predict(asked, return_std=True), ours, target, 4)

    fit_and_predict("GP, fit 2000 and predict 500", rng.random((2000, 2)), 1.7)
    sites, values = rng.random((2050, 2)), rng.normal(size=2050)
    before = prior.update(sites[:2000], values[:2000])
    race(
        "GP, add 50 points to 2000",
        "scikit-learn",
        lambda: fitted(sites, values).log_marginal_likelihood_value_,
        lambda: before.update(sites[2000:], values[2000:]).log_evidence,
        15,
        4,
    )
    fit_and_predict("GP, 1000 sites × 4 repeats", rng.permutation(np.repeat(rng.random((1000, 2)), 4, 0)), 30)


def moved_by_loop(rows):
    moved = []
    for row in rows.tolist():
        seen = bytearray(len(row))
        for item, successor in enumerate(row):
            while not seen[item] and successor != item:
                seen[successor], successor = 1, row[successor]
        moved.append(seen)
    return np.frombuffer(b"".join(moved), np.uint8).reshape(rows.shape).sum(0)[1:]


def permutations():
    def contest(count, size, target):
        rows, cayley = rng.permuted(np.tile(np.arange(size), (count, 1)), axis=1), module_of("cayley")
        work = f"Cayley statistic, {count:,} × {size:,}"
        race(
            work,
            "a plain loop",
            lambda: moved_by_loop(rows),
            lambda: -1 - cayley.update(rows, lam=2, gamma=-1).gamma,
            target,
            7,
        )

    contest(100_000, 10, 50)
    contest(10_000, 100, 5)
    contest(100, 10_000, 5)


def imports():
    def cost(module, folder):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-c", f"import {module}"], cwd=folder, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "counts.py").write_text(module_of("gamma_poisson").__source__)
        best = np.min([[cost(module, folder) for module in ("conjugate.models", "counts")] for _ in range(4)], 0)
    report("import, in a new interpreter", "conjugate-models", 4, *best)


def memory():
    module, chunk = module_of("normal_inverse_gamma"), rng.normal(size=1_000_000)
    tracemalloc.start()
    statistic = module.statistic([])
    for seen in range(1, 101):
        statistic = module.merge(statistic, module.statistic(chunk))
        if seen in (1, 10, 100):
            print(f"extra memory at {statistic.n:.0e} values: {tracemalloc.get_traced_memory()[1] / 1e6:.2f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    groups = {group.__name__: group for group in (predictive, updates, regression, permutations, imports, memory)}
    print("| Work | Peer | Peer's time | Ours | Ratio | Target | By hand |\n|---|---|---|---|---|---|---|")
    for name in sys.argv[1:] or groups:
        groups[name]()
    sys.exit(bool(missed))
