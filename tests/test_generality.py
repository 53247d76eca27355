"""Theory, code generation and reports serve a further index system by what it declares, and never by its name."""

import ast
from pathlib import Path

import pytest

from workbench.syntax.kinds import CODES, FORMS, SYSTEMS
from workbench.syntax.operators import of_kind

PACKAGE = Path(__file__).parents[1] / "workbench"
TABLES = {
    "report/formulas/system_nodes.py",
    "codegen/lower/added_terms.py",
    "codegen/lower/array_layouts.py",
}  # they list what is added
OF_THE_PAPER = {"None", "Subsets", "Prefixes", "Partitions", "Permutations"}
NAMES = (set(SYSTEMS) - OF_THE_PAPER) | set(FORMS) | {"gram", "inversions", "cycles", "sets"}
WORDS = set(CODES) | set(
    of_kind("extension")
)  # also ordinary words, so they count only in a comparison with a code or operator


def special_cases(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and node.value in NAMES:
            yield node.lineno, node.value
        elif isinstance(node, ast.Name | ast.alias) and (name := getattr(node, "id", None) or node.name) in NAMES:
            yield from [(node.lineno, name)] if name in SYSTEMS else []
        elif isinstance(node, ast.Compare) and ast.unparse(node.left).endswith((".code", "[0]")):
            constants = (part.value for side in node.comparators for part in ast.walk(side) if hasattr(part, "kind"))
            yield from ((node.lineno, word) for word in constants if word in WORDS - NAMES)


@pytest.mark.parametrize("room", ["theory", "codegen", "report"])
def test_no_further_system_is_named(room):
    paths = {path.relative_to(PACKAGE).as_posix(): path for path in (PACKAGE / room).rglob("*.py")}
    found = [(name, *case) for name, path in paths.items() for case in special_cases(path.read_bytes())]
    assert [case for case in found if case[0] not in TABLES] == []


@pytest.mark.parametrize(
    "source",
    ['spec.system == "Graphs"', 'uses(spec, "levy")', 'v.code in ("path", "")', "from workbench import Trees"],
)
def test_a_special_case_is_seen(source):
    assert len(list(special_cases(source))) == 1
