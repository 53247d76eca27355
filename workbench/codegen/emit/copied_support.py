"""Copies the support routines that a module calls into it."""

import ast
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_ORDER = """inputs outputs reductions functions matrices inverses permutations projections structures quadrature special
    laws numerical_laws joint_laws chains atoms"""


@dataclass(frozen=True)
class _Definition:
    source: str
    uses: frozenset[str]


def names_in(tree: ast.AST) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


@cache
def _definitions() -> dict[str, _Definition]:
    found = {}
    for stem in _ORDER.split():
        source = (Path(__file__).parents[1] / "support" / f"{stem}.py").read_text(encoding="utf-8")
        lines = source.splitlines()
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign):
                name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else node.name
                first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
                found[name] = _Definition("\n".join(lines[first - 1 : node.end_lineno]), names_in(node))
    return found


def support_for(code: str) -> tuple[list[str], set[str]]:
    """The source of each routine that the code needs, and every name that it and they use."""
    definitions, used, waiting = _definitions(), set(), set(names_in(ast.parse(code)))
    while waiting:
        used |= waiting
        waiting = {name for known in waiting & definitions.keys() for name in definitions[known].uses} - used
    return [definition.source for name, definition in definitions.items() if name in used and name != "Array"], used
