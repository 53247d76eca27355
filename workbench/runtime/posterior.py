"""The prior or posterior at one index."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.display import Displayed
from workbench.runtime import saved_files
from workbench.runtime.base_measures import NULL_MASS
from workbench.runtime.intake import _admitted
from workbench.runtime.kept_data import Columns, Data, floats, in_known_order, whole_number
from workbench.runtime.modules import Fields, Generated, ModelLike
from workbench.runtime.run_predictions import log_predictive
from workbench.runtime.sharding import is_sharded, sharded_statistic
from workbench.runtime.update_runs import Run, loaded_run, run_from


class Immutable(Displayed):
    """An object whose attributes are set once. A changed one is a copy, which shares the rest."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; `update` returns a new one")

    def _with(self, **changes: object) -> Self:
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed


class Summaries(Immutable):
    """Summaries of a parameter, entry by entry. Each is a named tuple with the prior's drawn variables as fields."""

    hyperparameters: Fields
    about_a_centre = False  # whether observations are the places of a centre's items, which a plot must know

    def _ask(self, function: str, *arguments: object, **options: object) -> Fields:
        """What the module's function of this name gives at these hyperparameters."""
        raise NotImplementedError

    def _summary(self, function: str, *arguments: object) -> Fields:
        """An answer in which a block of measure 0 gets 0, not the trace that `NULL_MASS` leaves."""
        found = self._ask(function, *arguments)
        for null in (value == NULL_MASS for value in self.hyperparameters if np.ndim(value) == 1):
            found = found._make(
                np.where(null & (abs(part) < 1e-150), 0.0, part) if np.shape(part) == null.shape else part
                for part in found
            )
        return found

    def mean(self) -> Fields:
        return self._summary("mean")

    def variance(self) -> Fields:
        return self._summary("variance")

    def quantile(self, level: float) -> Fields:
        return self._summary("quantile", level)

    def interval(self, level: float = 0.95) -> Fields:
        """Equal-tailed credible intervals: for each variable, (lower, upper)."""
        if not 0 < level < 1:
            raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
        lower, upper = (self.quantile((1 + sign * float(level)) / 2) for sign in (-1, 1))
        return lower._make(zip(lower, upper, strict=True))

    def sample(self, draws: int, rng: np.random.Generator | int | None = None, log: bool = False) -> Fields:
        """Draws along a first axis. With `log`, the logs of a positive parameter, which cannot underflow."""
        return self._ask("sample_prior", draws, rng=np.random.default_rng(rng), log=log or None)


class Posterior(Summaries):
    """`Posterior(model, **hyperparameters)` is the prior. Known variables given here hold for all later data.

    `size`, the number of coordinates, is needed if the model has vectors and no value shows their length.
    """

    model: Generated
    known: dict[str, np.ndarray]
    columns: Columns  # the names that frames have given the coordinates
    size: int | None
    n: float  # the total weight of the observations
    _evidence: float | str  # or why there is none
    _run: Run | None = None

    def __init__(self, model: ModelLike | Generated, /, **given: Data) -> None:
        model = Generated(model)
        model.require_atoms(False)
        stated_size = given.pop(model.options["size"], None)
        needed = [name for name in model.having("hyperparameter", "known") if not model.variables[name].get("varies")]
        model.accept(given, ("hyperparameter", "known"), needed)
        _, values, columns = _admitted(model.module.MODEL, {}, given, {})
        size = _size(model, values) if stated_size is None else stated_size
        size = None if size is None else whole_number("size", size, 1)
        sums = [None] * (len(model.module.Statistic._fields) - 3)
        nothing = model.module.Statistic(model.digest, size or 1, 0.0, *sums)
        checked = model.call("update_from", [nothing], values)
        known = {name: _frozen(floats(name, values[name])) for name in model.having("known") if name in values}
        vars(self).update(model=model, hyperparameters=_sealed(checked), known=known, size=size, columns=columns)
        vars(self).update(n=0.0, _evidence=0.0)

    def __repr__(self) -> str:
        return f"<Posterior of {self.model.name} after {self.n:g} observations: {self.hyperparameters}>"

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood of all the observations so far."""
        if isinstance(self._evidence, str):
            raise ValueError(self._evidence)
        return self._evidence

    def _values(self, known: Mapping[str, object]) -> dict[str, Any]:
        """The hyperparameters and every known variable. Those given here replace those given to the constructor."""
        self.model.accept(self.known | dict(known), ("known",), self.model.having("known"))
        return self.hyperparameters._asdict() | self.known | dict(known)

    def _by_name(self, x: Data, known: dict[str, Data]) -> tuple[Data, dict[str, Data]]:
        """A sample and its known variables, with the columns of frames aligned with those seen before."""
        variables, sample = self.model.variables, self.model.sample_name
        vectors = {name: known[name] for name in known if name in variables and variables[name]["shape"] != "scalar"}
        if any(variables[name]["shape"] != "scalar" for name in self.model.having("observed")):
            vectors[sample] = x
        ordered = in_known_order(vectors, self.columns)
        return ordered.pop(sample, x), known | ordered

    def _admit(self, x: Data, given: dict[str, Any]) -> tuple[Any, dict[str, Any], Columns]:
        """A sample and its keywords as arrays, and the column names with theirs added."""
        return _admitted(self.model.module.MODEL, {self.model.sample_name: x}, given, self.columns)

    def update(self, x: Data, /, **known: Data) -> "Posterior":
        """The posterior after more rows of data, which may be a Dask collection. `weights` counts each row."""
        weights = {self.model.options["weights"]: known.pop(self.model.options["weights"], None)}
        x, known = self._by_name(x, known)
        given = self._values(known) | weights
        if is_sharded(x):
            statistic, values, columns = sharded_statistic(self.model, x, given, self.columns, self.size)
            return self._absorb(statistic, values)._with(columns=columns)
        x, values, columns = self._admit(x, given)
        statistic = self.model.call("statistic", [x], values, size=self.size)
        return self._absorb(statistic, values, x)._with(columns=columns)

    def update_from(self, statistic: Any, /) -> "Posterior":
        """The same from a statistic of the module's, such as merged shards."""
        if self.size not in (None, getattr(statistic, "size", self.size)):
            raise ValueError(f"the statistic has {statistic.size} coordinates, and the posterior {self.size}")
        return self._absorb(statistic, self.hyperparameters._asdict() | self.known)

    def _absorb(self, statistic: Any, values: dict[str, Any], x: Any = None) -> "Posterior":
        """The posterior after a statistic. The sample `x` itself may give an evidence where a statistic cannot."""
        run = self._run
        if run and run.led_to(self.hyperparameters, self._evidence) and run.admits(self.model, statistic, values):
            run = run.extended(self.model, statistic)
        else:
            run = run_from(self.model, values, self._evidence, statistic)
        if isinstance(run.evidence, str) and not isinstance(self._evidence, str):
            function, data = ("log_evidence_from", statistic) if x is None else ("log_evidence", x)
            size = None if x is None else self.size
            with suppress(NotImplementedError, ValueError):
                run = run._replace(evidence=self._evidence + self.model.call(function, [data], values, size=size))
        hyperparameters = _sealed(self.hyperparameters._make(run.hyperparameters))
        total = self.n + float(statistic.n)
        return self._with(hyperparameters=hyperparameters, n=total, _evidence=run.evidence, _run=run)

    def project(self, index: Data) -> "Posterior":
        """The marginal at a smaller index: positions to keep, a size, or groups of blocks, as the system has it."""
        values, index = self.hyperparameters._asdict() | self.known, _read_once(index)
        hyperparameters = self.model.call("project", [index], values, size=self.size)
        self.model.require("a marginal", "prior.projective")
        known = self.known
        if any(self.model.variables[name]["shape"] != "scalar" for name in known):
            projected = self.model.call("project_known", [index], self._values({}), size=self.size)._asdict()
            known = {name: _frozen(np.array(projected[name])) for name in known}
        size = self.size and self.model.module.project_size(index, self.size)
        columns = self._columns_at(index)
        return self._with(hyperparameters=_sealed(hyperparameters), known=known, size=size, columns=columns, _run=None)

    def _columns_at(self, index: Any) -> Columns:
        """The names of the coordinates that a projection keeps as they are."""
        named = {name: labels for name, labels in self.columns.items() if len(labels) == self.size}
        if self.model.system == "Subsets":
            kept = floats("index", index).astype(int).tolist()
            return {name: [labels[position] for position in kept] for name, labels in named.items()}
        return {name: labels[:index] for name, labels in named.items()} if self.model.system == "Prefixes" else {}

    def _ask(self, function: str, *arguments: object, **options: object) -> Fields:
        return self.model.call(
            function, arguments, self.hyperparameters._asdict() | self.known, size=self.size, **options
        )

    def distributions(self) -> Fields:
        """A scipy.stats object for each variable of the parameter, or None where none fits."""
        return self._ask("distributions")

    def log_predictive(self, x: Data, /, **known: Data) -> np.ndarray:
        """The log predictive density of each row on its own."""
        x, known = self._by_name(x, known)
        x, values, _ = self._admit(x, self._values(known))
        if self._run and self._run.led_to(self.hyperparameters, self._evidence):
            return log_predictive(self.model, self._run, x, values, self.size)
        return self.model.call("log_predictive", [x], values, size=self.size)

    def sample_predictive(
        self, draws: int, /, **known: Data | np.random.Generator
    ) -> np.ndarray | tuple[np.ndarray, ...]:
        """For each of `draws` parameters, `n` new observations that share it (keywords `n`, `rng`): axes (draws, n)."""
        options = {key: known.pop(self.model.options[key], None) for key in ("n", "rng", "size")}
        options["size"] = options["size"] or self.size
        _, values, _ = _admitted(self.model.module.MODEL, {}, self._values(known), self.columns)
        return self.model.call("sample_predictive", [draws], values, **options)

    def save(self, path: str | Path) -> None:
        values = self.hyperparameters._asdict() | self.known
        state = {"values": values, "size": self.size, "n": self.n, "evidence": self._evidence}
        if self._run and self._run.led_to(self.hyperparameters, self._evidence):
            state["run"] = self._run.saved(self.model)
        saved_files.save(path, self.model, "Posterior", state | {"columns": list(self.columns.items())})

    @classmethod
    def load(cls, path: str | Path, model: ModelLike) -> "Posterior":
        generated = Generated(model)
        state = saved_files.load(path, generated, "Posterior")
        prior = cls(generated, **state["values"], **{generated.options["size"]: state["size"]})
        run = loaded_run(generated, state.get("run"), prior.hyperparameters, state["evidence"])
        return prior._with(n=state["n"], _evidence=state["evidence"], columns=dict(state.get("columns", ())), _run=run)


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


def _read_once(index: Any) -> Any:
    """An index that several functions can read: an iterator, or one of groups, would serve only the first."""
    return [_read_once(part) for part in index] if isinstance(index, Iterator | list | tuple) else index


def _frozen(array: Any) -> Any:
    """The same array, made read-only."""
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return array


def _sealed(values: Fields) -> Fields:
    return values._make(map(_frozen, values))
