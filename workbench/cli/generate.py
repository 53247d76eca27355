"""`workbench generate`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from workbench.cli import targets
from workbench.cli.parallel import print_each
from workbench.codegen import generate, obstacle
from workbench.generated import NOTES
from workbench.language.loading import load


def run(arguments: Namespace) -> int:
    paths = targets.files(arguments)
    targets.check_folder(arguments.out, paths)
    return print_each(partial(_generate_file, arguments), paths)


def _generate_file(arguments: Namespace, path: Path) -> str:
    """With --all, a bundled model that can have no module gets a note of the reason, for `list` and the runtime."""
    model, note = load(path), Path(arguments.out, NOTES, f"{path.stem}.txt")
    if arguments.targets or not (reason := obstacle(model)):
        return str(generate(model, arguments.out, arguments.collapse))
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(reason + "\n", encoding="utf-8")
    return ""
