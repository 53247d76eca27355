"""From a model file to its model, with errors that name the line."""

import traceback
from pathlib import Path

from workbench.finding import model_files
from workbench.language.models import Checkable
from workbench.language.running import run_model_file
from workbench.syntax.errors import ModelError

_HINTS = {
    "Cannot convert expression to float": "take exp, log and sqrt from sympy, not from math",
    "loop of ufunc": "take exp, log and sqrt from sympy, not from numpy",
    "for ^": "a power is written **, not ^",
    "expecting bool or Boolean": "a power is written **, not ^",
    "RecursionError": "an expression is nested too deeply, or a function calls itself",
    "Untyped global name '__": "in a model file, compile a function by writing @njit above it",
    "'Equality'": "a condition is no number: write Piecewise((1, condition), (0, True)), or KroneckerDelta(a, b)",
    "null bytes": "save the file as UTF-8",
    "truth value of Relational": "use sympy's Piecewise, Max or Min in place of Python's if, max or min; "
    "to see which variable something is, write `is`",
}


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
