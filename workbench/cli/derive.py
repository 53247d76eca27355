"""`workbench derive`."""

import sys
from argparse import Namespace
from pathlib import Path

from workbench.cli import targets
from workbench.cli.parallel import each_file
from workbench.language.errors import ModelError
from workbench.report.terminal import derivation_text
from workbench.theory.derivation import derive


def run(arguments: Namespace) -> int:
    status = 0
    for number, result in enumerate(each_file(_derive_file, targets.files(arguments))):
        if isinstance(result, ModelError):
            print(f"workbench: {result}", file=sys.stderr)
            status = 2
        else:
            print("\n" * bool(number) + result, flush=True)
    return status


def _derive_file(path: Path) -> str:
    return derivation_text(derive(path))
