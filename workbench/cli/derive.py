"""`workbench derive`."""

from argparse import Namespace

from workbench.cli import targets
from workbench.report.terminal import derivation_text
from workbench.theory.derivation import derive


def run(arguments: Namespace) -> int:
    print("\n\n".join(derivation_text(derive(path)) for path in targets.files(arguments)))
    return 0
