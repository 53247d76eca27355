"""The main job, end to end: check the paper's three models, generate their code, and update on a small sample."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.runtime import Posterior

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
