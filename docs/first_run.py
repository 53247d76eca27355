"""The main job, end to end: check the paper's three models, generate their code, update, and fit a mixture."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.cbook import get_sample_data

from workbench.runtime import Clusters, Posterior, Run

MODELS = ["dirichlet_process", "gaussian_process", "cayley"]


def workbench(*arguments: str) -> None:
    print("$ workbench", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "workbench", *arguments], check=True)


workbench("check", *MODELS)
with TemporaryDirectory() as folder:
    workbench("generate", *MODELS, "--out", folder)
    prior = Posterior(Path(folder, "dirichlet_process.py"), a=[1, 1, 1])
    posterior = prior.update([0, 2, 2, 1, 2])

print("Dirichlet(1, 1, 1) after the labels 0, 2, 2, 1, 2:", posterior.hyperparameters.a)
print("with the first two blocks merged:", posterior.project([[0, 1], [2]]).hyperparameters.a)
print(f"log evidence: {posterior.log_evidence:.6f}")

print(
    "A Dirichlet process mixture of a share's daily returns in a year, in percent. It compiles once.",
    flush=True,
)
returns = 100 * np.diff(np.log(get_sample_data("goog.npz")["price_data"]["adj_close"]))[:250]
run = Run("dirichlet_mixture_of_normals", 3000, x=returns, theta=1, m=0, k=1, a=2, b=4, thin=4, rng=0)
print(run.summary())
for point, mean, low, high in zip((-5, 0, 5), *Clusters(run).density([-5, 0, 5]), strict=True):
    print(f"density at {point:+}%: {mean:.4f}, with the 95% band {low:.4f} to {high:.4f}")
