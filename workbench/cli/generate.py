"""`workbench generate`."""

import sys
from argparse import Namespace

from workbench.cli import targets
from workbench.codegen import generate
from workbench.language.errors import ModelError
from workbench.language.loading import load
from workbench.theory.study import study


def run(arguments: Namespace) -> int:
    """With --all, the bundled models that are not conjugate are passed over."""
    paths, status = targets.files(arguments), 0
    targets.distinct_names(paths)
    for path in paths:
        try:
            model = load(path)
            if arguments.targets or _conjugate(model):
                print(generate(model, arguments.out))
        except ModelError as error:
            print(f"workbench: {error}", file=sys.stderr)
            status = 2
    return status


def _conjugate(model: object) -> bool:
    prover = study(model).prover  # type: ignore[arg-type]
    return "prior" in prover.spec.laws and prover.decide("update.conjugate").verdict == "proved"
