"""Time and memory of each interface, at a usual size and at ten times that: python benchmarks/scaling.py [GROUP...]

A command counts as a whole process with its workers: CPU time, and the resident memory of the largest. A call counts
by its best CPU time of three, and by the most memory that it allocates beyond its input. BLAS gets one thread.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np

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

WORKBENCH = Path(sys.executable).with_name("workbench")
rng = np.random.default_rng(0)
# A child's peak memory starts from its parent's, so a small interpreter starts each command.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
"""
COUNTS = """
from sympy import Mul, exp, factorial, gamma
from workbench import Count, Family, Model, Positive, Subsets, scalar

D = Subsets()
i, a, b = D.i, D.vector("a", Positive)[D.i], scalar("b", Positive)
rate = D.vector("rate", Positive)
counts = {{D.vector(f"x{{k}}", Count): (k + {exposure}) * rate[i] for k in range({factors})}}
model = Model(
    Family(tuple(counts), D.prod(Mul(*(mean ** x[i] * exp(-mean) / factorial(x[i]) for x, mean in counts.items())))),
    Family(rate, D.prod(b**a * rate[i] ** (a - 1) * exp(-b * rate[i]) / gamma(a))),
)
"""
CHAIN = """
from workbench import Family, Gamma, Model, Normal, Positive, Prefixes, Real, scalar

D = Prefixes()
x, (tau, a, b) = D.vector("x", Real), (scalar(name, Positive) for name in ("tau", "a", "b"))
steps = D.prod(Normal(x[D.i], D.sum(x[D.i], stop=D.i - 1) / D.i, variance=1 / tau))
model = Model(Family(x, steps), Family(tau, Gamma(tau, a, rate=b)))
"""
RANKINGS = """
from workbench import Family, Model, Positive, Rankings, Unit, scalar

D = Rankings()
r, q, a, b = D.ranking("r"), scalar("q", Unit), scalar("a", Positive), scalar("b", Positive)
constant = D.prod((1 - q) / (1 - q**D.i))
model = Model(Family(r, q ** D.inversions(r) * constant), Family(q, q ** (a - 1) * constant**b, normalize=True))
"""


def process_cost(*command):
    output = subprocess.run([sys.executable, "-c", LAUNCHER, *command], stdout=subprocess.PIPE, check=True).stdout
    return tuple(map(float, output.split()))


def call_cost(function):
    seconds = min(timeit.repeat(function, timer=time.process_time, number=1, repeat=3))
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def report(work, *costs):
    cells = [f"{s * 1e3:.3g} ms" if s < 0.9995 else f"{s:.3g} s" for s, _ in costs]
    cells = [f"{cell}, {peak / 1e6:.{int(peak < 1e7)}f} MB" for cell, (_, peak) in zip(cells, costs, strict=True)]
    growth = [f"{costs[1][0] / costs[0][0]:.1f}"] if len(costs) == 2 else []
    print("|", " | ".join([work, *cells, *growth]), "|", flush=True)


def grow(work, usual, prepare):
    """`prepare` makes the input of a given size, and returns the call to measure."""
    report(work, *(call_cost(prepare(size)) for size in (usual, 10 * usual)))


def counts_model(path, factors=1, exposure=1):
    """Poisson counts at several exposures, which share their gamma rates."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(COUNTS.format(factors=factors, exposure=exposure))
    return path


def commands():
    print("\n| Process | CPU time, memory |\n|---|---|")
    for code in ("import sympy", "import workbench; workbench.check('dirichlet_process')"):
        report(f'`python -c "{code}"`', min(process_cost(sys.executable, "-c", code) for _ in range(3)))
    for line in (
        "check dirichlet_process --certificates proved",
        "derive dirichlet_process",
        "explain dirichlet_process --out page.html",
        "generate dirichlet_process",
        "replay proved",
        "list",
    ):
        report(f"`workbench {line}`", min(process_cost(WORKBENCH, *line.split()) for _ in range(3)))


def factors():
    paths = [counts_model(Path(f"factors_{count}.py"), count) for count in (3, 30)]
    for command, *options in (["check"], ["generate"], ["explain", "--out", "page.html"]):
        report(f"`{command}`, 3 Poisson factors", *(process_cost(WORKBENCH, command, p, *options) for p in paths))


def folders():
    for count in (50, 500):
        for k in range(count):
            counts_model(Path(f"folder_{count}", f"model_{k}.py"), exposure=k + 1)
    report("`check`, a folder of 50 models", *(process_cost(WORKBENCH, "check", f"folder_{n}") for n in (50, 500)))


def observations():
    normal, prior = load_module("normal_inverse_gamma"), {"m": 0, "k": 1, "a": 1, "b": 1}
    for function in (normal.update, normal.log_evidence, normal.log_predictive):
        work = f"normal `{function.__name__}`, 1e6 values"
        grow(work, 10**6, lambda n, function=function: partial(function, rng.normal(size=n), **prior))
    grow("normal `sample_predictive`, 1e6 draws", 10**6, lambda n: partial(normal.sample_predictive, n, **prior))

    def learn(process, draw, **index):
        return lambda n: partial(lambda x: process.update(x).at(**index), draw(n))

    dirichlet = PartitionProcess("dirichlet_process", a=Measure(lambda x: x))
    grow("Dirichlet process, 1e6 values", 10**6, learn(dirichlet, rng.random, edges=np.linspace(0, 1, 101)))
    grow("Pólya tree, 1e6 values", 10**6, learn(TreeProcess("polya_tree", a=1, b=1), rng.random, depth=10))
    cayley = PermutationProcess("cayley", lam=2, gamma=-1)
    grow("Cayley process, 1e6 permutations of 5", 10**6, learn(cayley, lambda n: shuffled(n, 5), size=5))
    curve = SubsetProcess("gaussian_regression", m=0, Sigma=lambda s, t: np.exp(-abs(s[:, None] - t)), noise=1)
    grow(
        "Gaussian process, 1e6 readings at 100 sites",
        10**6,
        lambda n: partial(lambda *data: curve.update(*data).moments([0.5]), rng.integers(0, 100, n), rng.random(n)),
    )


def streams():
    def fed(process, ask, *data):
        def run(count):
            posterior = process
            for _ in range(count):
                posterior = posterior.update(*data)
            return ask(posterior)

        return lambda count: partial(run, count)

    buffet = AtomProcess("beta_process", a=Measure(lambda x: x), c=1)
    cayley = PermutationProcess("cayley", lam=2, gamma=-1)
    curve = SubsetProcess("gaussian_regression", m=0, Sigma=lambda s, t: np.exp(-abs(s[:, None] - t)), noise=1e-5)
    sites = np.arange(500.0)
    grow("beta process, 100 updates", 100, fed(buffet, lambda p: p.at(edges=[0, 1]), [[0.1]]))
    grow("Cayley process, 100 updates", 100, fed(cayley, lambda p: p.at(3), [[1, 0, 2]]))
    grow("Gaussian process, 100 updates at the same 500 sites", 100, fed(curve, lambda p: p.log_evidence, sites, sites))
    grow(
        "beta process, 1e4 observations, each with a new atom",
        10**4,
        lambda n: partial(lambda x: buffet.update(x).at(edges=[0, 1]), rng.random((n, 1)).tolist()),
    )
    fitted = curve.update(sites, sites)
    grow("`moments` at 1e4 sites, given 500", 10**4, lambda n: partial(fitted.moments, 500 * rng.random(n)))


def shuffled(count, size):
    return rng.permuted(np.tile(np.arange(size), (count, 1)), axis=1)


def sizes():
    def on(name, function, draw, **prior):
        call = getattr(load_module(name), function)
        grow(
            f"`{Path(name).stem}.{function}`, size 1e4",
            10**4,
            lambda size: partial(call, draw(size), size=size, **prior),
        )

    def labels(size):
        return rng.integers(0, size, 1000)

    for function in ("log_evidence", "log_predictive"):
        on("gamma_poisson", function, lambda size: rng.poisson(3, (100, size)), a=1, b=1)
        on("dirichlet_process", function, labels, a=1)
        on("polya_tree", function, labels, a=1, b=1)
        on("cayley", function, partial(shuffled, 10), lam=2, gamma=-1)
    on("polya_tree", "sample_predictive", lambda size: 10, a=1, b=1)
    on("cayley", "sample_predictive", lambda size: 10, lam=2, gamma=-1)
    for name, text in (("running_mean", CHAIN), ("mallows", RANKINGS)):
        Path(f"{name}.py").write_text(text)
        process_cost(WORKBENCH, "generate", f"{name}.py", "--out", "modules")
    on("modules/running_mean.py", "sample_likelihood", lambda size: 10, tau=1)
    on("modules/mallows.py", "sample_likelihood", lambda size: 10, q=0.99)
    on("modules/mallows.py", "update", partial(shuffled, 10), a=1, b=1)

    def halved(size):
        return partial(Posterior("dirichlet_process", a=np.ones(size)).project, np.arange(size).reshape(-1, 2).tolist())

    grow("`Posterior.project`, 1e4 blocks in pairs", 10**4, halved)
    sequence = PrefixProcess("gaussian_sequence", m=0, v=lambda j: 1 / j**2)
    grow(
        "Gaussian sequence, 10 rows of 1e4",
        10**4,
        lambda size: partial(lambda x: sequence.update(x).moments(size), rng.normal(size=(10, size))),
    )


def dask():
    import dask.array as da

    prior = Posterior("normal_inverse_gamma", m=0, k=1, a=1, b=1)
    draws = da.random.default_rng(0)
    grow(
        "Dask, 1e7 values drawn in chunks of 1e6", 10**7, lambda n: partial(prior.update, draws.random(n, chunks=10**6))
    )


if __name__ == "__main__":
    groups = {group.__name__: group for group in (factors, folders, observations, streams, sizes, dask, commands)}
    print("| Work, at its usual size | Usual | Ten times that | Growth in time |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in sys.argv[1:] or groups:
            groups[name]()
