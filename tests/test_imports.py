"""Imports point one way, and the light entry points stay light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "workbench"
ROOMS = ["language", "kernel", "prover", "theory", "codegen", "report", "cli"]


def imported_rooms(room):
    for path in (PACKAGE / room).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names]
                yield from (name.split(".")[1] for name in names if name.startswith("workbench."))


@pytest.mark.parametrize("room", ROOMS)
def test_imports_point_down(room):
    allowed = {"files", *ROOMS[: ROOMS.index(room) + 1], *(["runtime"] if room in ROOMS[4:] else [])}
    assert set(imported_rooms(room)) <= allowed


def test_the_runtime_stands_alone():
    assert set(imported_rooms("runtime")) <= {"runtime", "generated", "files"}


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("workbench.runtime", ["sympy", "flint"]),
        ("workbench.cli.replay", ["sympy", "workbench.prover"]),
        ("workbench.cli.check", ["numpy", "networkx", "matplotlib", "jinja2"]),
    ],
)
def test_what_is_not_loaded(module, absent):
    script = f"import sys, {module}; print([name for name in {absent} if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
