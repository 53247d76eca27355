"""`workbench generate`."""

import sys
from argparse import Namespace

from workbench.cli import targets
from workbench.codegen import generate, obstacle
from workbench.language.errors import ModelError
from workbench.language.loading import load


def run(arguments: Namespace) -> int:
    """With --all, the bundled models that can have no module are passed over."""
    paths, status = targets.files(arguments), 0
    targets.distinct_names(paths)
    for path in paths:
        try:
            model = load(path)
            if arguments.targets or not obstacle(model):
                print(generate(model, arguments.out))
        except ModelError as error:
            print(f"workbench: {error}", file=sys.stderr)
            status = 2
    return status
