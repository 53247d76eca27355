"""The analyses that release 0.1.0 saved in this folder, one for each class and structure.

Each is (the prior, a function that adds its data, a function that asks it something). `answers.json` holds what that
release answered. Running this file writes the folder again, so run it only with that release.
"""

import json
from pathlib import Path

import numpy as np
from scipy import stats

from workbench import runtime

FOLDER = Path(__file__).parent


def kernel(s, t):
    return np.exp(-(np.subtract.outer(s, t) ** 2) / 2)


ANALYSES = {
    "posterior": (
        lambda: runtime.Posterior("linear_regression", m=[0, 1], V=np.eye(2), a=2, b=1, z=[1, 2]),
        lambda p: p.update([1, 2, 4], z=[[1, 0], [1, 1], [1, 3]]),
        lambda p: [*p.hyperparameters, p.log_evidence, p.log_predictive([3]), p.update([5]).log_evidence],
    ),
    "draws": (
        lambda: runtime.PartitionProcess("dirichlet_process", a={"yes": 1, "no": 2}),
        lambda p: p.update(["yes", "maybe"], weights=[2, 1]).update([]).update(["no"]),
        lambda p: p.at(blocks=["yes", ...]).hyperparameters,
    ),
    "patterns": (
        lambda: runtime.PartitionProcess("gamma_poisson", a=runtime.Measure(stats.uniform(0, 9), 3), b=1),
        lambda p: p.update([1.5, 7.0], marks=[2, 1]).update(np.array([3], np.int8)),
        lambda p: [*p.at(cuts=[3]).hyperparameters, p.at(cuts=[3]).log_evidence],
    ),
    "atoms": (
        lambda: runtime.AtomProcess("beta_process", a=runtime.Measure(stats.uniform(), 4), c=1),
        lambda p: p.update([[0.1, 0.7], [0.7], []]).update([{0.9: 1}], weights=[2]),
        lambda p: [p.atoms, p.at(cuts=[0.5]).mean(), p.at(cuts=[0.5]).log_evidence],
    ),
    "sites": (
        lambda: runtime.SubsetProcess("gaussian_regression", m=0, Sigma=kernel, noise=1),
        lambda p: p.update(np.array([0, 1], np.int16), [1, 2], noise=[0.5, 2]).update([0], [3]),
        lambda p: [*p.at([0, 0.5]).hyperparameters, p.log_evidence],
    ),
    "prefixes": (
        lambda: runtime.PrefixProcess("gaussian_sequence", m=0, v=lambda j: 1 / j),
        lambda p: p.update([[1, 2, 3], [4]], weights=[1, 2]),
        lambda p: [*p.at(4).hyperparameters, p.log_evidence],
    ),
    "rankings": (
        lambda: runtime.PermutationProcess("cayley", lam=2, gamma=-1).about(ordering=["tea", "coffee", "water"]),
        lambda p: p.update(orderings=[["coffee", "water", "tea"]], weights=[3]),
        lambda p: [*p.at(3).hyperparameters, p.log_evidence],
    ),
    "tree": (
        lambda: runtime.TreeProcess("polya_tree", a=1, b=1).about(stats.norm(1, 2)),
        lambda p: p.update([-1.0, 0.2, 3.0]).update([1.5], weights=[2]),
        lambda p: [*p.at(2).hyperparameters, p.at(2).log_evidence],
    ),
    "graphs": (
        lambda: runtime.GraphProcess("erdos_renyi", a=1, b=1),
        lambda p: p.update([1 - np.eye(3), np.zeros((2, 2), bool)]),
        lambda p: [*p.at(5).hyperparameters, p.log_evidence],
    ),
}


def numbers(answers):
    return np.concatenate([np.ravel(answer) for answer in answers]).tolist()


if __name__ == "__main__":
    answered = {}
    for name, (prior, fed, asked) in ANALYSES.items():
        posterior = fed(prior())
        posterior.save(FOLDER / f"{name}.zip")
        answered[name] = numbers([posterior.n, *asked(posterior)])
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(values)}" for name, values in answered.items())
    (FOLDER / "answers.json").write_text(f"{{\n{lines}\n}}\n")
