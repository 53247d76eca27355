"""Imports point one way, room by room and module by module, and the light entry points stay light."""

import ast
import subprocess
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import networkx as nx
import pytest

PACKAGE = Path(__file__).parents[1] / "workbench"
PATHS = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
# Each room may import those before it. The first three are single modules that import nothing of ours.
ROOMS = ["files", "generated", "display", "runtime", "syntax", "finding", "language", "kernel", "rules"]
ROOMS += ["audit", "algebra", "prover", "theory", "codegen", "report", "cli", "testing"]
ONLY = {"audit": {"syntax"}, "runtime": {"files", "generated", "display"}, "display": set()}
WITH_THE_RUNTIME = {"runtime", "codegen", "report", "cli", "testing"}
KERNEL = ["normal_form", "lemmas", "analysis", "claims"]
# The only imports that point up. All are made on demand, by name.
PLUG_IN_POINTS = {
    ("workbench.kernel.certificates", "rules"),
    ("workbench.display", "report"),
}


def imports_in(source, module, is_package=False):
    """The modules of ours that a source imports anywhere: at the top, lazily, for types only, or by `import_module`."""
    tree, package = ast.parse(source), module if is_package else module.rpartition(".")[0]
    constants = {"__name__": module}
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant(str(text))):
                constants[name] = text
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                found |= {alias.name for alias in names}
            case ast.ImportFrom(parent, names, level):
                parent = resolve_name("." * level + (parent or ""), package)
                found |= {f"{parent}.{alias.name}" if f"{parent}.{alias.name}" in PATHS else parent for alias in names}
            case ast.Call(ast.Name("import_module") | ast.Attribute(_, "import_module"), [name, *_]):
                start, complete = known_start(name, constants)
                found |= {start} if complete else {each for each in PATHS if each.startswith(start)}
    return (found & PATHS.keys()) - {module}


def known_start(name, constants):
    """The text with which a computed name begins, and whether that is all of it."""
    start = ""
    for part in name.values if isinstance(name, ast.JoinedStr) else [name]:
        match part:
            case ast.Constant(text):
                start += text
            case ast.Name(key) | ast.FormattedValue(ast.Name(key)) if key in constants:
                start += constants[key]
            case _:
                return start, False
    return start, True


def room_of(module):
    return module.split(".")[1] if "." in module else ""


@cache
def graph():
    """The package's front door, which loads each public name on demand, is above every room and is left out."""
    edges = nx.DiGraph()
    for module, path in PATHS.items():
        if room_of(module) not in ("", "__main__"):
            targets = imports_in(path.read_bytes(), module, path.stem == "__init__")
            edges.add_edges_from((module, target) for target in targets)
    return edges


def downward():
    return [(module, target) for module, target in graph().edges if (module, room_of(target)) not in PLUG_IN_POINTS]


@pytest.mark.parametrize(
    "source",
    [
        "import workbench.report.notebook",
        "def lazy():\n    from workbench.report import notebook",
        "if TYPE_CHECKING:\n    from workbench.report.notebook import mimebundle",
        "from ..report import notebook",
        "importlib.import_module('workbench.report.notebook')",
        "ROOM = 'workbench.report'\nimport_module(f'{ROOM}.{name}')",
        "import_module(name)",
    ],
)
def test_every_kind_of_import_is_seen(source):
    assert "workbench.report.notebook" in imports_in(source, "workbench.kernel.failures")


def may_import(room):
    below = ONLY.get(room, set(ROOMS[: ROOMS.index(room)]))
    return {room} | (below if room in WITH_THE_RUNTIME else below - {"runtime"})


def test_imports_point_down_the_rooms():
    upward = [(a, b) for a, b in downward() if room_of(b) not in may_import(room_of(a))]
    assert [(a, b) for a, b in upward if b != "workbench" or room_of(a) != "testing"] == []


def test_each_plug_in_point_is_in_use():
    assert {(module, room_of(target)) for module, target in graph().edges} >= PLUG_IN_POINTS


def test_imports_point_down_in_the_kernel():
    def floor(module):
        return next((k for k, part in enumerate(KERNEL) if module.startswith(f"workbench.kernel.{part}.")), None)

    inside = [(a, b) for a, b in downward() if None not in (floor(a), floor(b))]
    assert inside
    assert [(a, b) for a, b in inside if floor(a) < floor(b)] == []


def test_no_module_is_in_a_cycle():
    assert [sorted(group) for group in nx.strongly_connected_components(nx.DiGraph(downward())) if len(group) > 1] == []


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("workbench.runtime", ["sympy", "flint", "matplotlib", "pandas"]),
        ("workbench.syntax.validation", ["sympy", "flint"]),
        ("workbench.cli.replay", ["sympy", "workbench.prover"]),
        ("workbench.cli.list", ["sympy", "flint"]),
        ("workbench.cli.check", ["numpy", "networkx", "matplotlib", "jinja2"]),
        ("workbench.cli.check", ["workbench.rules.systems.index_by_index", "workbench.syntax.joint"]),
    ],
)
def test_what_is_not_loaded(module, absent):
    script = f"import sys, {module}; print([name for name in {absent} if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
