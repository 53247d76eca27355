"""The prior or posterior at one index."""

import copy
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.runtime import storage
from workbench.runtime.arrays import floats
from workbench.runtime.modules import Generated, ModelLike
from workbench.runtime.sharding import is_sharded, sharded_statistic


class Immutable:
    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; `update` returns a new one")

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """Nothing of the reports loads until a notebook displays this object."""
        return import_module("workbench.report.notebook").mimebundle(self)

    def _with(self, **changes: Any) -> Self:
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed


class Summaries(Immutable):
    """Summaries of a parameter, entry by entry. Each is a named tuple with the prior's drawn variables as fields."""

    def _ask(self, function: str, *arguments: Any, **options: Any) -> Any:
        raise NotImplementedError

    def _summary(self, function: str, *arguments: Any) -> Any:
        found = self._ask(function, *arguments)
        return found._make(np.where(abs(part) < 1e-300, 0.0, part) if np.ndim(part) else part for part in found)

    def mean(self) -> Any:
        return self._summary("mean")

    def variance(self) -> Any:
        return self._summary("variance")

    def quantile(self, level: float) -> Any:
        return self._summary("quantile", level)

    def interval(self, level: float = 0.95) -> Any:
        """Equal-tailed credible intervals: for each variable, (lower, upper)."""
        if not 0 < level < 1:
            raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
        lower, upper = (self.quantile((1 + sign * float(level)) / 2) for sign in (-1, 1))
        return lower._make(zip(lower, upper, strict=True))

    def sample(self, draws: int, rng: np.random.Generator | int | None = None, log: bool = False) -> Any:
        """Draws along a first axis. With `log`, the logs of a positive parameter, which cannot underflow."""
        return self._ask("sample_prior", draws, rng=np.random.default_rng(rng), log=log or None)


class Posterior(Summaries):
    """`Posterior(model, **hyperparameters)` is the prior. Known variables given here hold for all later data.

    `size`, the number of coordinates, is needed if the model has vectors and no value shows their length.
    """

    model: Generated
    hyperparameters: Any
    known: dict[str, Any]
    size: int | None
    n: float  # the total weight of the observations
    _evidence: float | str  # or why there is none

    def __init__(self, model: ModelLike | Generated, /, **values: Any) -> None:
        model = Generated(model)
        model.require_atoms(False)
        size = values.pop(model.options["size"], None)
        needed = [name for name in model.having("hyperparameter", "known") if not model.variables[name].get("varies")]
        model.accept(values, ("hyperparameter", "known"), needed)
        size = _size(model, values) if size is None else size
        if size is not None and not (isinstance(size, int | np.integer) and size > 0):
            raise ValueError(f"size is {size!r}, but must be a positive integer")
        size = size and int(size)  # a narrow NumPy integer would wrap around
        sums = [None] * (len(model.module.Statistic._fields) - 3)
        nothing = model.module.Statistic(model.digest, size or 1, 0.0, *sums)
        checked = model.call("update_from", [nothing], values)
        known = {name: _frozen(floats(values[name])) for name in model.having("known") if name in values}
        vars(self).update(model=model, hyperparameters=_sealed(checked), known=known, size=size, n=0.0, _evidence=0.0)

    def __repr__(self) -> str:
        return f"<Posterior of {self.model.name} after {self.n:g} observations: {self.hyperparameters}>"

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood of all the observations so far."""
        if isinstance(self._evidence, str):
            raise ValueError(self._evidence)
        return self._evidence

    def _values(self, known: Mapping[str, Any]) -> dict[str, Any]:
        self.model.accept(self.known | dict(known), ("known",), self.model.having("known"))
        return self.hyperparameters._asdict() | self.known | dict(known)

    def update(self, x: Any, /, **known: Any) -> "Posterior":
        """The posterior after more rows of data, which may be a Dask collection. `weights` counts each row."""
        weights = known.pop(self.model.options["weights"], None)
        values = self._values(known)
        if is_sharded(x):
            return self._absorb(sharded_statistic(self.model, x, values, weights, self.size), values)
        return self._absorb(self.model.call("statistic", [x], values, weights=weights, size=self.size), values)

    def update_from(self, statistic: Any, /) -> "Posterior":
        """The same from a statistic of the module's, such as merged shards."""
        if self.size not in (None, getattr(statistic, "size", self.size)):
            raise ValueError(f"the statistic has {statistic.size} coordinates, and the posterior {self.size}")
        return self._absorb(statistic, self.hyperparameters._asdict() | self.known)

    def _absorb(self, statistic: Any, values: dict[str, Any]) -> "Posterior":
        hyperparameters = _sealed(self.model.call("update_from", [statistic], values))
        try:
            evidence: float | str = self.log_evidence + self.model.call("log_evidence_from", [statistic], values)
        except (NotImplementedError, ValueError) as error:
            evidence = str(error)
        return self._with(hyperparameters=hyperparameters, n=self.n + float(statistic.n), _evidence=evidence)

    def project(self, index: Any) -> "Posterior":
        """The marginal at a smaller index: positions to keep, a size, or groups of blocks, as the system has it."""
        values = self.hyperparameters._asdict() | self.known
        hyperparameters = self.model.call("project", [index], values, size=self.size)
        self.model.require("a marginal", "prior.projective")
        known = self.known
        if any(self.model.variables[name]["shape"] != "scalar" for name in known):
            projected = self.model.call("project_known", [index], self._values({}), size=self.size)._asdict()
            known = {name: _frozen(np.array(projected[name])) for name in known}
        size = self.size and self.model.module.project_size(index, self.size)
        return self._with(hyperparameters=_sealed(hyperparameters), known=known, size=size)

    def _ask(self, function: str, *arguments: Any, **options: Any) -> Any:
        return self.model.call(
            function, arguments, self.hyperparameters._asdict() | self.known, size=self.size, **options
        )

    def distributions(self) -> Any:
        """A scipy.stats object for each variable of the parameter, or None where none fits."""
        return self._ask("distributions")

    def log_predictive(self, x: Any, /, **known: Any) -> np.ndarray:
        """The log predictive density of each row on its own."""
        return self.model.call("log_predictive", [x], self._values(known), size=self.size)

    def sample_predictive(self, draws: int, /, **known: Any) -> Any:
        """For each of `draws` parameters, `n` new observations that share it (keywords `n`, `rng`): axes (draws, n)."""
        options = {key: known.pop(self.model.options[key], None) for key in ("n", "rng", "size")}
        options["size"] = options["size"] or self.size
        return self.model.call("sample_predictive", [draws], self._values(known), **options)

    def save(self, path: str | Path) -> None:
        values = self.hyperparameters._asdict() | self.known
        state = {"values": values, "size": self.size, "n": self.n, "evidence": self._evidence}
        storage.save(path, self.model, "Posterior", state)

    @classmethod
    def load(cls, path: str | Path, model: ModelLike) -> "Posterior":
        generated = Generated(model)
        state = storage.load(path, generated, "Posterior")
        prior = cls(generated, **state["values"], **{generated.options["size"]: state["size"]})
        return prior._with(n=state["n"], _evidence=state["evidence"])


def _size(model: Generated, values: dict[str, Any]) -> int | None:
    """The size that the values show. With scalar hyperparameters only, samples may have any size."""
    arrays = [name for name in model.having("hyperparameter", "known") if model.variables[name]["shape"] != "scalar"]
    for name in arrays:
        if (shape := np.shape(values.get(name, 0))) and model.variables[name].get("vertices"):
            return shape[-1] * (shape[-1] - 1) // 2
        if shape:
            return shape[-1] + model.variables[name]["start"] - 1
    if any(not model.variables[name].get("varies") for name in arrays):
        raise ValueError(f"no value shows the number of coordinates: give {model.options['size']}=...")
    return None


def _frozen(array: Any) -> Any:
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return array


def _sealed(values: Any) -> Any:
    return values._make(map(_frozen, values))
