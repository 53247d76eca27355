"""Finding the model files that a target names. Nothing is run, so `workbench list` needs no SymPy."""

import ast
from pathlib import Path

from workbench.syntax.errors import ModelError

_PACKAGE = Path(__file__).parent
BUNDLED = _PACKAGE / "proofs" if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent / "proofs"  # wheel or checkout
BUNDLED_JOINTS = BUNDLED / "joint"


def model_files(target: str | Path) -> list[Path]:
    """The files that a target names: itself, a folder's, or a bundled model's."""
    path = Path(target)
    if path.is_file():
        if path.suffix.lower() not in (".py", ""):
            raise ModelError(
                f"{target}: a model file is Python, and ends in .py (`workbench replay` reads certificates)"
            )
        return [path]
    bundled = BUNDLED / f"{target}.py"
    bundled = bundled if bundled.is_file() else BUNDLED_JOINTS / f"{target}.py"
    files = sorted(p for p in path.glob("*.[pP][yY]") if not p.name.startswith(("_", ".")))
    files = _without_helpers(files)
    if not files and path.name == str(target) and bundled.is_file():
        return [bundled]
    if not files:
        problem = "the folder has no model files" if path.is_dir() else "no such file, folder or bundled model"
        raise ModelError(f"{target}: {problem} (`workbench list` shows the bundled ones)")
    return files


def _without_helpers(files: list[Path]) -> list[Path]:
    """Leave out each file that another of them imports, unless it defines a `model` too."""
    imported: set[str] = set()
    helpers: set[Path] = set()
    for file in files:
        try:
            nodes = list(ast.walk(ast.parse(file.read_bytes())))
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
            continue  # `load` will say what is wrong with it
        imported.update(alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names)
        imported.update(node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module)
        if not any(map(_binds_model, nodes)):
            helpers.add(file)
    return [file for file in files if not (file in helpers and file.stem in imported)]


def _binds_model(node: ast.AST) -> bool:
    match node:
        case ast.Name("model", ast.Store()) | ast.alias("model", None) | ast.alias(_, "model"):
            return True
    return False
