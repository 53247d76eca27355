"""Imports point one way, and the light entry points stay light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "workbench"
ROOMS = ["syntax", "language", "kernel", "rules", "prover", "audit", "theory", "codegen", "report", "cli"]
KERNEL = ["errors", "normal_form", "lemmas", "analysis", "claims"]


def imported_rooms(room, within="workbench."):
    for path in (PACKAGE / room).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names]
                yield from (name.removeprefix(within).split(".")[0] for name in names if name.startswith(within))


@pytest.mark.parametrize("room", ROOMS)
def test_imports_point_down(room):
    allowed = {"files", "display", *ROOMS[: ROOMS.index(room) + 1], *(["runtime"] if room in ROOMS[7:] else [])}
    assert set(imported_rooms(room)) <= allowed | ({"rules"} if room == "kernel" else set())


@pytest.mark.parametrize("part", KERNEL[1:])
def test_imports_point_down_in_the_kernel(part):
    assert (
        {"errors"} <= set(imported_rooms(f"kernel/{part}", "workbench.kernel.")) <= {*KERNEL[: KERNEL.index(part) + 1]}
    )


def test_the_second_checker_shares_only_the_syntax():
    assert set(imported_rooms("audit")) == {"audit", "syntax"}


def test_the_runtime_stands_alone():
    assert set(imported_rooms("runtime")) <= {"runtime", "generated", "files", "display"}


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
