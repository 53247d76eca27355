"""Copies the support routines that a module calls into it."""

import ast
import re
from dataclasses import dataclass
from functools import cache, cached_property
from graphlib import TopologicalSorter
from pathlib import Path

_SUPPORT = Path(__file__).parent.parent / "support"
INTAKE = Path(__file__).parents[2] / "runtime" / "intake.py"  # the door for data, which the runtime uses too


@dataclass(frozen=True)
class _Definition:
    source: str
    node: ast.AST

    @cached_property
    def uses(self) -> frozenset[str]:
        """Found only when asked for, since a module needs few of the routines."""
        return names_in(self.node)


def names_in(tree: ast.AST) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _sources() -> list[str]:
    """The support files, each after those that it imports."""
    sources = {path.stem: path.read_text(encoding="utf-8") for path in sorted(_SUPPORT.glob("*.py"))}
    imports = {stem: re.findall(r"^from \S+\.support\.(\w+)", source, re.M) for stem, source in sources.items()}
    return [INTAKE.read_text(encoding="utf-8"), *(sources[stem] for stem in TopologicalSorter(imports).static_order())]


@cache
def _definitions(files: tuple[Path, ...]) -> dict[str, _Definition]:
    found: dict[str, _Definition] = {}
    for source in [path.read_text(encoding="utf-8") for path in files] or _sources():
        lines = source.splitlines()
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign):
                name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else node.name
                first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
                definition = _Definition("\n".join(lines[first - 1 : node.end_lineno]), node)
                found |= dict.fromkeys(name.strip("()").split(", "), definition)
    return found


def support_for(code: str, files: tuple[Path, ...] = ()) -> tuple[list[str], set[str]]:
    """The source of each routine that the code needs, and every name that it and they use.

    The routines are those of these files, by default the support of the NumPy modules.
    """
    definitions, used, waiting = _definitions(files), set(), set(names_in(ast.parse(code)))
    while waiting:
        used |= waiting
        waiting = {name for known in waiting & definitions.keys() for name in definitions[known].uses} - used
    sources = (definition.source for name, definition in definitions.items() if name in used and name != "Array")
    return list(dict.fromkeys(sources)), used
