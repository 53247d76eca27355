"""Finding a generated module, and calling it with a pool of named values."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, Self, TypedDict

import numpy as np

from workbench.generated import why_no_module
from workbench.runtime.intake import _array

FORMAT = 1  # of a module's MODEL, and of the functions that are called here
OF_THE_INDEX = "#size"  # among the axes of a variable, that of the coordinates
ModelLike = str | Path | ModuleType


class Variable(TypedDict, total=False):
    """What a module's MODEL says of one variable."""

    role: str  # observed, latent, hyperparameter or known
    shape: str  # scalar, vector or matrix
    start: int  # the first coordinate that it has, from 1
    coding: str  # how observations of it are written
    additive: bool  # whether it adds up when blocks merge
    varies: bool  # whether it may differ by observation
    may_reach_an_end: bool  # whether an update can round it against an end of its domain
    vertices: bool  # whether it runs over a graph's vertices, not its pairs
    axes: list[str]  # in a model with several sizes, the size along each axis
    definite: bool  # in such a model, whether it is a positive definite matrix


class Fields(Protocol):
    """One of a module's named tuples, whose fields are variables of its model."""

    @property
    def _fields(self) -> tuple[str, ...]: ...

    def _make(self, values: Iterable[object]) -> Self: ...

    def _asdict(self) -> dict[str, Any]: ...

    def __iter__(self) -> Iterator[Any]: ...

    def __getattr__(self, name: str) -> Any: ...


def load_module(model: ModelLike) -> ModuleType:
    """A generated module, given as itself, as the name of a bundled model, or as the path of its file."""
    if isinstance(model, ModuleType):
        module = model
    elif not isinstance(model, str | Path):
        raise TypeError(f"expected a generated module, its path or a bundled name, not a {type(model).__name__}")
    elif isinstance(model, str) and model.isidentifier() and find_spec(f"workbench.generated.{model}"):
        module = import_module(f"workbench.generated.{model}")
    elif Path(model).is_file():
        module = _run(Path(model).read_text(encoding="utf-8-sig"), str(Path(model).resolve()))
    elif reason := why_no_module(str(model)):
        raise ValueError(f"{model} is a bundled model to check, but has no module to run: {reason}")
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
def _keywords(function: Callable[..., object]) -> frozenset[str]:
    parameters = inspect.signature(function).parameters.values()
    return frozenset(parameter.name for parameter in parameters if parameter.kind == parameter.KEYWORD_ONLY)


class Generated:
    """A generated module with its description. It travels to other processes as its source."""

    def __init__(self, model: "ModelLike | Generated") -> None:
        self.module: ModuleType = model.module if isinstance(model, Generated) else load_module(model)
        description = self.module.MODEL
        self.name, self.system, self.digest = description["name"], description["system"], self.module.DIGEST
        self.identity: str = description["identity"]  # of the model as it was stated, whatever was derived from it
        self.variables: dict[str, Variable] = description["variables"]
        self.structure: dict[str, str] = description["structure"]
        self.options: dict[str, str] = dict(description["options"])  # the keyword for `weights`, `size`, ...
        for option in ("by", "window"):  # the runtime's own, which yield to a variable in the same way
            self.options[option] = next(name for k in count() if (name := option + "_" * k) not in self.variables)
        self._by_roles: dict[tuple[str, ...], list[str]] = {}
        self.sample_name = "x"  # in messages; like a keyword, it yields to another variable of that name
        while self.sample_name in self.having("latent", "hyperparameter", "known"):
            self.sample_name += "_"

    def __reduce__(self) -> tuple[object, ...]:
        source = getattr(self.module, "__source__", None) or inspect.getsource(self.module)
        return _from_source, (source, self.module.__file__)

    def having(self, *roles: str) -> list[str]:
        """The names of the variables that have one of these roles."""
        if roles not in self._by_roles:
            self._by_roles[roles] = [name for name, variable in self.variables.items() if variable["role"] in roles]
        return self._by_roles[roles]

    @property
    def has_axes(self) -> bool:
        """Whether its vectors and matrices have several sizes."""
        return any("axes" in variable for variable in self.variables.values())

    def is_projected(self, name: str) -> bool:
        """In such a model, whether a projection may change the columns of a variable, its transpose or the sample."""
        plain = name.removeprefix("the transpose of ")
        axes = self.variables.get(plain, self.variables[self.having("observed")[0]]).get("axes", [])
        return OF_THE_INDEX in (axes[-1:] if plain == name else axes[:1])

    def has(self, function: str) -> bool:
        return hasattr(self.module, function) and function not in self.module.MODEL["unavailable"]

    def axes(self, name: str) -> int:
        """The number of axes that one value of a variable has."""
        return ("scalar", "vector", "matrix").index(self.variables[name]["shape"])

    def checked(self, values: Mapping[str, Any], size: int | None) -> Fields:
        """The hyperparameters in their full shapes, if they lie in their domains."""
        sums = [None] * (len(self.module.Statistic._fields) - 3)
        return self.call("update_from", [self.module.Statistic(self.digest, size or 1, 0.0, *sums)], values)

    @staticmethod
    def count_rows(x: Any) -> int:
        """Of an admitted sample."""
        return (np.shape(x[0] if isinstance(x, tuple) else x) or (1,))[0]

    def rows_of(self, x: Any, values: Mapping[str, Any], rows: np.ndarray) -> tuple[Any, dict[str, Any]]:
        """Some rows of an admitted sample, and of the weights and known variables that have a value for each row."""
        given, weights = dict(values), self.options["weights"]
        for name in self.having("known"):
            if np.ndim(given[name]) > self.axes(name) and len(given[name]) > 1:
                given[name] = given[name][rows]
        if given.get(weights) is not None:
            given[weights] = given[weights][rows]
        parts = [np.atleast_1d(_array("x", part))[rows] for part in (x if isinstance(x, tuple) else [x])]
        return tuple(parts) if isinstance(x, tuple) else parts[0], given

    def call(self, function: str, arguments: Iterable[object], values: Mapping[str, object], **options: object) -> Any:
        """Call a function with those of the values that it takes. An option is dropped if it is None."""
        target = getattr(self.module, function)
        given = {self.options[key]: value for key, value in options.items() if value is not None}
        if self.system == "None":
            given.pop(self.options["size"], None)
        return target(*arguments, **{key: values[key] for key in _keywords(target) & values.keys()}, **given)

    def keywords(self, function: str) -> frozenset[str]:
        return _keywords(getattr(self.module, function))

    def accept(self, values: Iterable[str], roles: tuple[str, ...], needed: Iterable[str] = ()) -> None:
        """Refuse names that are not variables in these roles, and the absence of needed ones."""
        allowed = self.having(*roles)
        for name in values:
            if name not in allowed:
                raise TypeError(f"{name!r} is not one of the {' or '.join(roles)} variables of {self.name}: {allowed}")
        if missing := [name for name in needed if name not in values]:
            raise TypeError(f"{self.name} needs a value for {', '.join(missing)}")

    def require(self, purpose: str, *claims: str) -> None:
        """Refuse a purpose unless the claims that it rests on were proved."""
        for claim in claims:
            verdict = self.module.MODEL["claims"].get(claim, "not checked")
            if verdict != "proved":
                raise ValueError(f"{purpose} needs {claim}, which is {verdict} for {self.name}")

    def require_atoms(self, wanted: bool) -> None:
        """Refuse a prior with a Levy density where none is wanted, and the other way round."""
        if self.structure["kind"] == "sampler":
            raise ValueError(f"{self.name} is the sampler of a joint model: use a Run")
        if wanted != (self.structure["kind"] == "atoms"):
            advice = "no Levy density" if wanted else "a Levy density: use an AtomProcess, or the module's `posterior`"
            raise ValueError(f"the prior of {self.name} has {advice}")


def _from_source(source: str, path: str) -> Generated:
    return Generated(_run(source, path))
