"""Generated samplers against their peers: python benchmarks/samplers.py [GROUP...]

Contenders take turns on one thread, and the best CPU time for a sweep counts. Compilation is timed apart, from an
empty cache. The peers are Debian's `jags`, PyPI's `lda` and `tomotopy`, and the Numba of hand_samplers.py.
The groups are hierarchy, finite, dirichlet, multivariate, topics, splitting and scaling.
`quick` leaves out JAGS on the finite mixture, which takes minutes to set up.
The exit status is 1 if a target is missed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import logging
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import hand_samplers as by_hand
import numpy as np

from workbench import generate
from workbench.runtime import Clusters, Run, load_module
from workbench.runtime.sampling.diagnostics import effective_size

MODELS = Path(__file__).parents[1] / "tests" / "models" / "joint"
FOLDER = tempfile.TemporaryDirectory()
NORMAL_BASE = {"theta": 1, "m": 0, "k": 0.1, "a": 2, "b": 1}
rng = np.random.default_rng(0)
missed = []


def timed(function):
    start = time.process_time()
    return function(), time.process_time() - start


def require(what, value, holds):
    print(f"  {what}: {value}{'' if holds else '   MISSED'}", flush=True)
    missed.extend([what] * (not holds))


@cache
def module_of(model):
    return load_module(generate(model, FOLDER.name))


def started(model, warmup, keep, **values):
    """One chain after its warm-up. The first run of a model reports its time to compile."""
    module = module_of(model)
    if not module.SAMPLER.steps[-1][0].signatures:
        seconds = timed(lambda: module.sample(1, warmup=0, chains=1, **values))[1]
        require("compiling, under 20 s", f"{seconds:.1f} s", seconds < 20)
    return Run(module, 1, warmup=warmup, chains=1, rng=1, keep=keep, progress=False, **values)


def race(sweeps, turns=3, **contenders):
    """The least time for a sweep of each contender, which is a function of the number of sweeps."""
    times = [{name: timed(lambda f=f: f(sweeps))[1] / sweeps for name, f in contenders.items()} for _ in range(turns)]
    best = {name: min(turn[name] for turn in times) for name in contenders}
    print("  " + ", ".join(f"{name} {1e3 * seconds:.3g} ms" for name, seconds in best.items()))
    return best


def effective(name, draws, seconds):
    """Effective draws per second, from one chain's draws and the time for a sweep."""
    rate = effective_size(np.reshape(draws, (1, -1)).astype(float)) / (np.size(draws) * seconds)
    print(f"  effective draws per second, {name}: {rate:,.0f}")
    return rate


def jags(model, data, start, monitor, sweeps):
    """The time for a sweep and the draws of one node. JAGS is asked for its own clock, to leave out its set-up."""
    with tempfile.TemporaryDirectory() as folder:
        for name, values in (("data", data), ("start", start)):
            lines = (f"{key} <- c({', '.join(map(str, np.ravel(value)))})\n" for key, value in values.items())
            Path(folder, name).write_text("".join(lines))
        Path(folder, "model").write_text(model)
        Path(folder, "clock").write_text('pid=$1; cut -d" " -f1 /proc/$pid/schedstat >> times\n')
        process = subprocess.Popen("jags", cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
        clock = f"system sh clock {process.pid}\n"
        setup = 'model in "model"\ndata in "data"\ncompile\nparameters in "start"\ninitialize\nupdate 20\n'
        setup += f"monitor {monitor}\n"
        process.communicate(f"{setup}{clock}update {sweeps}\n{clock}coda *\nexit\n")
        before, after = np.loadtxt(Path(folder, "times"))
        return (after - before) / 1e9 / sweeps, np.loadtxt(Path(folder, "CODAchain1.txt"))[:, 1]


def against_jags(ours, theirs, hand, least):
    require(
        f"times as fast as JAGS ({1e3 * theirs:.3g} ms), at least {least}",
        f"{theirs / ours:.0f}",
        theirs >= least * ours,
    )
    print(f"  by hand: {theirs / hand:.0f}")


def hierarchy():
    print("Normal hierarchy, 1,000 groups of 10")
    group = np.repeat(np.arange(1000), 10)
    y = rng.normal(1, 1, 1000)[group] + rng.normal(size=len(group))
    run = started(MODELS / "normal_hierarchy.py", 100, ["mu", "tau", "omega"], y=y, group=group, t=0.01)
    best = race(10_000, ours=run.extend, hand=lambda sweeps: by_hand.normal_hierarchy(y, group, sweeps, rng))
    model = """model {
        for (n in 1:10000) { y[n] ~ dnorm(theta[group[n]], tau) }
        for (j in 1:1000) { theta[j] ~ dnorm(mu, omega) }
        mu ~ dnorm(0, 0.01); tau ~ dgamma(1, 1); omega ~ dgamma(1, 1) }"""
    theirs, draws = jags(model, {"y": y, "group": group + 1}, {"mu": 0}, "mu", 3000)
    assert abs(draws.mean() - run["mu"].mean()) < 0.2 * draws.std()
    against_jags(best["ours"], theirs, best["hand"], 15)
    effective("mu, ours", run["mu"], best["ours"])
    effective("mu, JAGS", draws, theirs)


def finite():
    print("Three normals, 10,000 points")
    centres = np.array([-3.0, 0, 3])
    x = rng.choice(centres, 10_000) + rng.normal(size=10_000)
    run = started(MODELS / "normal_mixture.py", 100, ["mu"], x=x, a=1, t=0.01, start={"mu": centres, "tau": 1})
    best = race(500, ours=run.extend, hand=lambda sweeps: by_hand.finite_mixture(x, centres, sweeps, rng))
    effective("the first mean, ours", run["mu"][..., 0], best["ours"])
    if "quick" not in sys.argv:
        model = """model {
            for (n in 1:10000) { z[n] ~ dcat(p); x[n] ~ dnorm(mu[z[n]], tau[z[n]]) }
            for (k in 1:3) { mu[k] ~ dnorm(0, 0.01); tau[k] ~ dgamma(1, 1) }
            p ~ ddirch(a) }"""
        start = {"mu": centres, "z": abs(x[:, None] - centres).argmin(axis=1) + 1}
        theirs, draws = jags(model, {"x": x, "a": np.ones(3)}, start, "mu[1]", 300)
        assert abs(draws.mean() - run["mu"][..., 0].mean()) < 2 * draws.std()
        against_jags(best["ours"], theirs, best["hand"], 35)
        effective("the first mean, JAGS", draws, theirs)


def against_hand(run, hand, sweeps):
    traces = []
    best = race(sweeps, ours=run.extend, hand=lambda sweeps: traces.append(hand(sweeps)))
    ratio = best["ours"] / best["hand"]
    require("time over that by hand, at most 1.5", f"{ratio:.2f}", ratio <= 1.5)
    counts, theirs = Clusters(run).counts, np.concatenate([trace[sweeps // 10 :] for trace in traces])
    print(f"  mean number of clusters: ours {counts.mean():.2f}, by hand {theirs.mean():.2f}")
    if np.ptp(counts) and np.ptp(theirs):
        effective("number of clusters, ours", counts, best["ours"])
        effective("number of clusters, by hand", theirs, best["hand"])


def two_normals(size):
    return rng.choice([-2.5, 2.5], size, p=[0.75, 0.25]) + rng.normal(size=size)


def dirichlet():
    for size, sweeps in ((100, 20_000), (1000, 3000), (10_000, 600)):
        print(f"Dirichlet process mixture, {size:,} points")
        x = two_normals(size)
        run = started("dirichlet_mixture_of_normals", 200, ["z"], x=x, **NORMAL_BASE)
        against_hand(run, lambda sweeps, x=x: by_hand.normal_mixture(x, 1.0, 0.0, 0.1, 2.0, 1.0, sweeps, rng), sweeps)


def four_clusters(dimensions):
    labels = rng.integers(4, size=1000)
    centres = np.tile([[1, 1], [1, -1], [-1, 1], [-1, -1]], dimensions // 2) * 3.0
    base = {"theta": 1, "m": 0, "k": 0.1, "delta": 3, "Psi": 1}
    return labels, centres[labels] + rng.normal(size=(1000, dimensions)), base


def multivariate():
    for d in (2, 10):
        print(f"Dirichlet process mixture in {d} dimensions, 1,000 points")
        z, x, base = four_clusters(d)
        run = started("dirichlet_mixture_of_multivariate_normals", 200, ["z"], x=x, start={"z": z}, **base)
        prior = (1.0, np.zeros(d), 0.1, d + 2.0, np.eye(d))
        against_hand(run, lambda sweeps, x=x, z=z, h=prior: by_hand.multivariate_mixture(x, *h, z, sweeps, rng), 1000)


def splitting():
    print("From one cluster to four, in 10 dimensions")
    sweeps = []
    for seed in range(20):
        z, x, base = four_clusters(10)
        module = module_of("dirichlet_mixture_of_multivariate_normals")
        draws = module.sample(200, warmup=0, chains=1, rng=seed, keep=["z"], x=x, **base)["z"][0]
        is_found = [draw.max() == 3 and len(np.unique(4 * draw + z)) == 4 for draw in draws]
        sweeps.append(np.argmax(is_found) + 1 if any(is_found) else np.inf)
    found = f"median {np.median(sweeps):.0f}, most {max(sweeps)}"
    require("sweeps to the true partition in 20 data sets, at most 200", found, max(sweeps) <= 200)


def topics():
    import lda
    import tomotopy

    logging.disable(logging.INFO)
    counts = lda.datasets.load_reuters()
    word, document = (each.astype(np.int64) for each in lda.utils.matrix_to_lists(counts))
    for size in (20, 100):
        print(f"Latent Dirichlet allocation, {len(word):,} tokens, {size} topics")
        values = {"word": word, "document": document, "alpha": 0.1, "beta": 0.01}
        run = started("latent_dirichlet_allocation", 50, [], sizes={"K": size, "V": counts.shape[1]}, **values)
        theirs = tomotopy.LDAModel(k=size, alpha=0.1, eta=0.01, seed=1)
        for number in range(len(counts)):
            theirs.add_doc(list(map(str, word[document == number])))
        theirs.optim_interval = 0
        theirs.train(50, workers=1)
        plain = lda.LDA(size, n_iter=50, random_state=1, refresh=1000).fit(counts)
        plain._initialize(counts)
        best = race(
            30,
            ours=run.extend,
            lda=lambda sweeps, model=plain: [model._sample_topics(model._rands) for _ in range(sweeps)],
            tomotopy=lambda sweeps, model=theirs: model.train(sweeps, workers=1),
            hand=lambda sweeps, size=size: by_hand.topics(word, document, size, 0.1, 0.01, sweeps, rng),
        )
        ratio = best["lda"] / best["ours"]
        require("times as fast as lda, at least 2", f"{ratio:.1f}", ratio >= 2)
        print(f"  times as fast as tomotopy ({tomotopy.isa}): {best['tomotopy'] / best['ours']:.2f}")


def scaling():
    print("Dirichlet process mixture at ten times the data")
    times = {}
    for size in (10_000, 100_000, 1_000_000):
        x = two_normals(size)
        run = started("dirichlet_mixture_of_normals", 0, ["z"], x=x, start={"z": x > 0}, **NORMAL_BASE)
        times[size] = timed(lambda run=run: run.extend(16))[1] / 16
        print(f"  {size:,} points: {1e3 * times[size]:.3g} ms, {Clusters(run).counts.mean():.1f} clusters")
    ratios = [times[10 * size] / times[size] for size in (10_000, 100_000)]
    require("cost of ten times the data, at most 15", ", ".join(f"{r:.1f}" for r in ratios), max(ratios) <= 15)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    require("peak memory of this process, under 1 GB", f"{peak:.0f} MB", peak < 1000)


if __name__ == "__main__":
    groups = (hierarchy, finite, dirichlet, scaling, multivariate, splitting, topics)
    for group in groups:
        if group.__name__ in sys.argv or set(sys.argv[1:]) <= {"quick"}:
            group()
    sys.exit(bool(missed))
