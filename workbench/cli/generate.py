"""`workbench generate`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from workbench.cli import targets
from workbench.cli.parallel import print_each
from workbench.codegen import generate, obstacle
from workbench.language.loading import load


def run(arguments: Namespace) -> int:
    paths = targets.files(arguments)
    targets.check_folder(arguments.out, paths)
    return print_each(partial(_generate_file, arguments), paths)


def _generate_file(arguments: Namespace, path: Path) -> str:
    """With --all, the bundled models that can have no module are passed over."""
    model = load(path)
    return str(generate(model, arguments.out, arguments.collapse)) if arguments.targets or not obstacle(model) else ""
