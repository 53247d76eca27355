"""`workbench list`."""

import ast
from argparse import Namespace
from pathlib import Path

from workbench.finding import BUNDLED, BUNDLED_JOINTS, model_files
from workbench.generated import why_no_module


def run(arguments: Namespace) -> int:
    paths = [*model_files(BUNDLED), *model_files(BUNDLED_JOINTS)]
    width = max(len(path.stem) for path in paths)
    for path in paths:
        reason = why_no_module(path.stem).partition(":")[0]
        print(f"{path.stem:{width}}  {title_of(path)}" + f" [No module: {reason}.]" * bool(reason))
    return 0


def title_of(path: Path) -> str:
    """The first line of a model file's docstring. A file that cannot be read has none; loading it will say why."""
    try:
        return (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]
    except (SyntaxError, ValueError, OSError, RecursionError):
        return ""
