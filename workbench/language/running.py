"""Running a model file so that its formulas mean what they say, and so that it can import the files beside it."""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from workbench.language.guards.callers import COMPARE
from workbench.language.guards.conditions import Comparisons
from workbench.language.guards.floats import exact_floats, written_floats
from workbench.language.guards.python_arithmetic import COMPUTE, LITERAL, PLAIN, Watching, compute, literal, plain
from workbench.language.guards.rewriting import Rewriting


def run_model_file(path: Path) -> dict[str, Any]:
    """The names that the file defines. The modules that it imports from its folder are forgotten afterwards."""
    literals: set[float] = set()
    module = ModuleType(f"{path.stem}_model")
    module.__file__ = str(path)
    loader = partial(_Loader, literals=literals, comparisons=Comparisons())
    with exact_floats(), _Folder(path.resolve().parent, loader).importable(module):
        loader(module.__name__, str(path)).exec_module(module)
    return vars(module)


class _Loader(SourceFileLoader):
    """Compiles a user's file afresh, notes the floats that stand in it, and rewrites its comparisons and arithmetic."""

    def __init__(self, name: str, path: str, literals: set[float], comparisons: Comparisons) -> None:
        super().__init__(name, path)
        self.literals, self.comparisons = literals, comparisons

    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(source := self.get_data(self.path), self.path)
        self.literals.update(written_floats(source, self.path))
        Watching().visit(tree)
        Rewriting().visit(tree)
        return compile(ast.fix_missing_locations(tree), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        arithmetic = {COMPUTE: compute, LITERAL: partial(literal, self.literals), PLAIN: plain}
        vars(module).update(arithmetic | {COMPARE: self.comparisons})
        super().exec_module(module)


class _Folder:
    """Finds the modules and packages in a model's folder, before any other but those of the standard library."""

    def __init__(self, path: Path, loader: Callable[[str, str], _Loader]) -> None:
        self.path, self.loader = path, loader
        self.found: set[str] = set()

    def find_spec(self, name: str, within: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in sys.stdlib_module_names or (within and name.partition(".")[0] not in self.found):
            return None
        spec = PathFinder.find_spec(name, within or [str(self.path)])
        if spec is None or (not spec.origin and not within and PathFinder.find_spec(name)):
            return None  # as in Python, a folder without __init__.py yields to an installed package
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = self.loader(name, spec.loader.path)
        self.found.add(name)
        return spec

    @contextmanager
    def importable(self, model: ModuleType) -> Iterator[None]:
        """Within this block, a file of the folder also hides any namesake that the session has already imported."""
        names = {file.stem for file in self.path.glob("*.py")} - sys.stdlib_module_names
        namesakes = [name for name in names & set(sys.modules) if self._hides(sys.modules[name])]
        hidden = {name: sys.modules.pop(name) for name in namesakes}
        sys.path_importer_cache.pop(str(self.path), None)  # its list of files may be out of date
        sys.modules[model.__name__] = model
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            for name in (model.__name__, *self.found):
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def _hides(self, module: ModuleType) -> bool:
        """Packages such as SymPy stay. So does the folder's own file, since the session may use its variables."""
        file = getattr(module, "__file__", None)
        return file is not None and not hasattr(module, "__path__") and Path(file).resolve().parent != self.path
