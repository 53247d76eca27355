"""Finding and running model files."""

import ast
import traceback
from pathlib import Path

from workbench.language.models import Checkable
from workbench.language.running import run_model_file
from workbench.syntax.errors import ModelError

_PACKAGE = Path(__file__).parents[1]
BUNDLED = _PACKAGE / "proofs" if (_PACKAGE / "proofs").is_dir() else _PACKAGE.parent / "proofs"  # wheel or checkout
BUNDLED_JOINTS = BUNDLED / "joint"
_HINTS = {
    "Cannot convert expression to float": "take exp, log and sqrt from sympy, not from math",
    "loop of ufunc": "take exp, log and sqrt from sympy, not from numpy",
    "for ^": "a power is written **, not ^",
    "expecting bool or Boolean": "a power is written **, not ^",
    "RecursionError": "an expression is nested too deeply, or a function calls itself",
    "null bytes": "save the file as UTF-8",
    "truth value of Relational": "use sympy's Piecewise, Max or Min in place of Python's if, max or min",
}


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


def load(target: str | Path) -> Checkable:
    """Run a model file, given by path or bundled name, and return its `model`."""
    path, *others = model_files(target)
    if others:
        raise ModelError(f"{target}: expected one model, found {len(others) + 1}")
    try:
        namespace = run_model_file(path)
    except (Exception, SystemExit) as error:
        raise ModelError(_located(error, path)) from None
    model, refutes = namespace.get("model"), namespace.get("refutes", ())
    last = f"{path}:{max(1, len(path.read_bytes().splitlines()))}"
    if not isinstance(model, Checkable):
        raise ModelError(f"{last}: the file must define `model`, as a Model or a Family")
    if not isinstance(refutes, list | tuple | set) or not all(isinstance(claim, str) for claim in refutes):
        raise ModelError(f'{last}: `refutes` must be a list of claims, such as ["update.projective"]')
    model.name, model.title, model.refutes = path.stem, (namespace["__doc__"] or "").strip(), tuple(refutes)
    model.pullback, model.diagrams = namespace.get("pullback", model.pullback), namespace.get("diagrams", ())
    return model


def _located(error: BaseException, path: Path) -> str:
    """An error's message, with the line of the model file that caused it and a hint at the usual cause."""
    if isinstance(error, SyntaxError):
        place, message = f"{error.filename or path}:{error.lineno or 1}", f"syntax error: {error.msg}"
    else:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}:{lines[-1] if lines else 1}"
        message = str(error) if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"
    hint = next((f" ({hint})" for symptom, hint in _HINTS.items() if symptom in message), "")
    return f"{place}: {message}{hint}"
