"""Finding a generated module, and calling it with a pool of named values."""

import inspect
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

FORMAT = 1  # of a module's MODEL, and of the functions that are called here
ModelLike = str | Path | ModuleType


def load_module(model: ModelLike) -> ModuleType:
    """A generated module, given as itself, as the name of a bundled model, or as the path of its file."""
    if isinstance(model, ModuleType):
        module = model
    elif not isinstance(model, str | Path):
        raise TypeError(f"expected a generated module, its path or a bundled name, not a {type(model).__name__}")
    elif isinstance(model, str) and model.isidentifier() and find_spec(f"workbench.generated.{model}"):
        module = import_module(f"workbench.generated.{model}")
    elif Path(model).is_file():
        module = _run(Path(model).read_text(encoding="utf-8"), str(Path(model).resolve()))
    else:
        raise ValueError(f"{model}: no such file or bundled module; `workbench generate` writes one from a model")
    if getattr(module, "MODEL", {}).get("format") != FORMAT:
        raise ValueError(f"{model} was not written by this version of `workbench generate`")
    return module


@lru_cache(maxsize=64)
def _run(source: str, path: str) -> ModuleType:
    module = ModuleType(Path(path).stem)
    module.__dict__.update(__file__=path, __source__=source)
    exec(compile(source, path, "exec"), module.__dict__)
    return module


@cache
def _keywords(function: Any) -> frozenset[str]:
    parameters = inspect.signature(function).parameters.values()
    return frozenset(parameter.name for parameter in parameters if parameter.kind == parameter.KEYWORD_ONLY)


class Generated:
    """A generated module with its description. It travels to other processes as its source."""

    def __init__(self, model: "ModelLike | Generated") -> None:
        self.module: ModuleType = model.module if isinstance(model, Generated) else load_module(model)
        description = self.module.MODEL
        self.name, self.system, self.digest = description["name"], description["system"], self.module.DIGEST
        self.identity: str = description["identity"]  # of the model as it was stated, whatever was derived from it
        self.variables, self.structure = description["variables"], description["structure"]
        self.options: dict[str, str] = description["options"]  # the module's keyword for `weights`, `size`, ...

    def __reduce__(self) -> tuple[Any, ...]:
        source = getattr(self.module, "__source__", None) or inspect.getsource(self.module)
        return _from_source, (source, self.module.__file__)

    def having(self, *roles: str) -> list[str]:
        return [name for name, variable in self.variables.items() if variable["role"] in roles]

    def call(self, function: str, arguments: Iterable[Any], values: Mapping[str, Any], **options: Any) -> Any:
        """Call a function with those of the values that it takes. An option is dropped if it is None."""
        target = getattr(self.module, function)
        given = {self.options[key]: value for key, value in options.items() if value is not None}
        if self.system == "None":
            given.pop(self.options["size"], None)
        return target(*arguments, **{key: values[key] for key in _keywords(target) & values.keys()}, **given)

    def accept(self, values: Iterable[str], roles: tuple[str, ...], needed: Iterable[str] = ()) -> None:
        """Refuse names that are not variables in these roles, and the absence of needed ones."""
        allowed = self.having(*roles)
        for name in values:
            if name not in allowed:
                raise TypeError(f"{name!r} is not one of the {' or '.join(roles)} variables of {self.name}: {allowed}")
        if missing := [name for name in needed if name not in values]:
            raise TypeError(f"{self.name} needs a value for {', '.join(missing)}")

    def require(self, purpose: str, *claims: str) -> None:
        for claim in claims:
            verdict = self.module.MODEL["claims"].get(claim, "not checked")
            if verdict != "proved":
                raise ValueError(f"{purpose} needs {claim}, which is {verdict} for {self.name}")

    def require_atoms(self, wanted: bool) -> None:
        if wanted != (self.structure["kind"] == "atoms"):
            advice = "no Levy density" if wanted else "a Levy density: use an AtomProcess, or the module's `posterior`"
            raise ValueError(f"the prior of {self.name} has {advice}")


def _from_source(source: str, path: str) -> Generated:
    return Generated(_run(source, path))
