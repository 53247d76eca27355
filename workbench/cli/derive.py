"""`workbench derive`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from workbench.cli import targets
from workbench.cli.parallel import print_each
from workbench.report.terminal import derivation_text
from workbench.theory.derivation import derive


def run(arguments: Namespace) -> int:
    return print_each(partial(_derive_file, arguments), targets.files(arguments), gap="\n")


def _derive_file(arguments: Namespace, path: Path) -> str:
    return derivation_text(derive(targets.loaded(arguments, path), targets.seconds(arguments)))
