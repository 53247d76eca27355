"""The kernel's rules, read from its source, and those that a replay runs."""

import ast
import sys
from pathlib import Path

from workbench import kernel
from workbench.kernel.certificates import replay

PACKAGE = Path(kernel.__file__).parents[1]
TRUSTED = (PACKAGE / "kernel", PACKAGE / "rules")
STEPS = {"record", "lemma", "identity", "differ", "at_point", "at_witness", "at_every_size", "prove"}


def _takes_a_step(function):
    calls = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
    return function.name.startswith("_by_") or any(getattr(f, "attr", getattr(f, "id", "")) in STEPS for f in calls)


def _name(path, function):
    return f"{Path(path).relative_to(PACKAGE).with_suffix('').as_posix()}:{function}"


def stated():
    """Each function or method that takes a step or sets a lemma."""
    for path in sorted(path for room in TRUSTED for path in room.rglob("*.py")):
        for node in ast.parse(path.read_text()).body:
            prefix, members = (f"{node.name}.", node.body) if isinstance(node, ast.ClassDef) else ("", [node])
            functions = (member for member in members if isinstance(member, ast.FunctionDef))
            yield from (_name(path, prefix + function.name) for function in functions if _takes_a_step(function))


def run_by(certificate):
    """The kernel's functions that its replay calls."""
    called, before = set(), sys.gettrace()
    sys.settrace(lambda frame, event, _: called.add(frame.f_code))
    try:
        replay(certificate)
    finally:
        sys.settrace(before)
    return {
        _name(code.co_filename, code.co_qualname) for code in called if {*TRUSTED} & {*Path(code.co_filename).parents}
    }
