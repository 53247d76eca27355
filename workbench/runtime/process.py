"""What all processes share: the projective limit of a model, given by functions, with the raw data it has seen."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeAlias, TypeVar

import numpy as np

from workbench.runtime import saved_files
from workbench.runtime.base_measures import Distribution, Measure, is_measure, own_copy
from workbench.runtime.dates import Clock, Date, Duration, clock_of
from workbench.runtime.fitting.maximising import Bounds, Search
from workbench.runtime.fitting.process_parameters import Parameters, numbers_in
from workbench.runtime.history import History
from workbench.runtime.intake import _agreed, _in_same_rows, _labels_of, _listed
from workbench.runtime.kept_data import Columns, Data, floats, points
from workbench.runtime.modules import Generated, ModelLike, Variable
from workbench.runtime.posterior import Posterior
from workbench.runtime.showing.summary_tables import Summary
from workbench.runtime.site_functions import SiteFunction, evaluated, matrix_at
from workbench.runtime.summaries import Immutable, Summaries

Given: TypeAlias = Data | SiteFunction | Measure | Distribution  # how a variable is given for every index at once


class Batch(Protocol):
    """What one call of `update` brought, as a named tuple of arrays. Its fields' names are those in saved files."""

    @property
    def weights(self) -> np.ndarray: ...

    def _asdict(self) -> dict[str, Any]: ...


B = TypeVar("B", bound=Batch)
Index = TypeVar("Index")


class Process(Immutable, Generic[B, Index]):
    """A subclass says which `systems` it serves, turns raw data into batches, and gives the marginal `at` an index."""

    systems: ClassVar[tuple[str, ...]]
    coarsens: ClassVar[bool] = False  # whether `at` loses detail of the data, which then must not matter
    of_atoms: ClassVar[bool] = False  # whether the prior is given by a Levy density
    takes_dates: ClassVar[bool] = False
    batch_type: ClassVar[type]
    model: Generated
    functions: dict[str, Any]
    batches: History[B]
    columns: Columns
    n: float  # the total weight of the observations
    clock: Clock | None = None

    def __init__(self, model: ModelLike, /, **functions: Given) -> None:
        generated = Generated(model)
        if generated.system not in self.systems:
            own = f"a {type(self).__name__} is for {self.systems[0]}"
            raise ValueError(f"{generated.name} lives on {generated.system}; {own}")
        if generated.has_axes:
            raise ValueError(
                f"{generated.name} has matrices of several sizes, which a process does not take: use a Posterior"
            )
        generated.require_atoms(self.of_atoms)
        generated.require("a process", "likelihood.projective", "prior.projective")
        if self.coarsens:
            generated.require("a posterior at an index chosen afterwards", "update.projective")
        generated.accept(functions, ("hyperparameter", "known"), generated.having("hyperparameter"))
        if len(generated.having("observed")) > 1:
            raise ValueError(f"{generated.name} observes several variables at once, which a process does not take")
        kept = {name: _kept(name, given, generated.variables[name]) for name, given in functions.items()}
        vars(self).update(model=generated, functions=kept, batches=History(), columns={}, n=0.0)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.model.name} after {self.n:g} observations>"

    @property
    def observed(self) -> Variable:
        return self.model.variables[self.model.having("observed")[0]]

    def dated(self, unit: Duration = "day", origin: Date = "1970-01-01") -> Self:
        """The process whose sites or points are dates. Its functions get the time since the origin, in this unit."""
        if self.batches or not self.takes_dates:
            raise TypeError("only a SubsetProcess or a PartitionProcess takes dates, and is told so before any data")
        return self._with(clock=clock_of(unit, origin))

    def _placed(self, name: str, values: Data) -> np.ndarray:
        """Sites or points as they are kept."""
        return np.atleast_1d(self.clock.numbers(name, values)) if self.clock else points(name, values)

    def _as_given(self, places: np.ndarray) -> np.ndarray:
        return self.clock.dates(places) if self.clock else places

    def at(self, *index: Any, **keywords: Any) -> Any:
        raise NotImplementedError

    def _usual(self) -> Summaries:
        """The posterior at an index that suits the data."""
        raise NotImplementedError

    def summary(self, *index: Any, level: float = 0.95, **keywords: Any) -> Summary:
        """The table of the posterior at an index, given as to `at`, or else at one that suits the data."""
        return (self.at(*index, **keywords) if index or keywords else self._usual()).summary(level)

    def plot(self, ax: Any = None, *, level: float = 0.95, label: str = "") -> Any:
        """Draw the posterior at an index that suits the data, and return the matplotlib axes."""
        return self._usual().plot(ax, level=level, label=label)

    def fit(self, *names: str, bounds: Bounds | None = None, **index: Any) -> Self:
        """The same data under the prior that maximises their evidence, by these variables or all hyperparameters.

        A process without a `log_evidence` of its own needs an index, as keywords of `at`. `functions` has the result.
        """
        if not index and not hasattr(type(self), "log_evidence"):
            raise TypeError(f"the evidence of a {type(self).__name__} depends on an index: give that as to `at`")
        usual = [name for name in self.model.having("hyperparameter") if numbers_in(name, self.functions[name])]
        parameters = self._parameters(names or usual, bounds)

        def evidence(functions: dict[str, Any]) -> float:
            process: Any = self._refitted(functions)
            return (process.at(**index) if index else process).log_evidence

        found = Search(parameters.chart, parameters.bounds, parameters.at(evidence)).maximum(must_be_sharp=True)
        return self._refitted(parameters.functions(found))

    def _parameters(self, names: Iterable[str], bounds: Bounds | None) -> Parameters:
        if not self.n:
            raise ValueError("there are no observations to fit to: call `update` first")
        self.model.accept(names, ("hyperparameter", "known"))
        return Parameters(self.model, self.functions, names, bounds or {})

    def _refitted(self, functions: dict[str, Any]) -> Self:
        """The same batches under other functions."""
        return self._with(functions=functions)

    def _admit(self, by_row: Mapping[str, Data | None], *tables: str) -> tuple[Self, dict[str, Any]]:
        """Arguments whose rows belong together, after the door's checks, and a process that knows their columns.

        `tables` names the arguments whose columns must be the same in every call.
        """
        values, columns = _listed(dict(by_row)), self.columns
        for name in tables:
            columns = _agreed(columns, name, _labels_of(values[name])[1])
        return self._with(columns=columns), _in_same_rows(values)

    def _values(self, index: Index, size: int, found: Mapping[str, np.ndarray] | None = None) -> dict[str, Any]:
        """Each given variable at an index, unless it has been `found` already. A number stands for itself."""
        values = dict(found or {})
        for name, given in self.functions.items():
            if name not in values:
                constant = self.model.variables[name]["shape"] == "scalar" or isinstance(given, float)
                values[name] = given if constant else self._evaluate(name, given, index)
        return values | {self.model.options["size"]: size}

    def _evaluate(self, name: str, given: Given, index: Index) -> np.ndarray:
        """A vector or a matrix at an index. Unless a subclass has another kind, the index is an array of sites."""
        variable, sites = self.model.variables[name], np.asarray(index)
        if not callable(given):
            raise TypeError(f"{name} must be a function of the coordinates, or one number")
        if variable["shape"] == "matrix":
            return matrix_at(name, given, sites)
        return evaluated(name, given, sites[variable["start"] - 1 :])

    def _prior(self, index: Index, size: int) -> Posterior:
        return Posterior(self.model, **self._values(index, size))

    def _updated(
        self,
        posterior: Posterior,
        rows: np.ndarray,
        weights: np.ndarray | None,
        known: Mapping[str, Data] | None = None,
    ) -> Posterior:
        return posterior.update(rows, **(known or {}), **self._weighting(weights))

    def _weighting(self, weights: np.ndarray | None) -> dict[str, np.ndarray]:
        """The keyword for these weights. It is left out if each is 1, since a module is faster without."""
        return {} if weights is None or (weights == 1).all() else {self.model.options["weights"]: weights}

    def _add(self, batch: B) -> Self:
        """The process with one more batch. A subclass checks the batch here, so that `load` checks it too."""
        return self._with(batches=self.batches.added(batch), n=self.n + float(batch.weights.sum()))

    def _context(self) -> dict[str, object]:
        """What is saved beside the batches because it gives them their meaning, such as a centre."""
        return {"context": None}

    def _require_context(self, path: str | Path, saved: Mapping[str, Any]) -> None:
        own = self._context()["context"]
        if saved["context"] != own:
            raise ValueError(f"{path} was saved about {saved['context']}, and this process is about {own}")

    def save(self, path: str | Path) -> None:
        """Save the observations. The functions that give the prior are code, and are not saved."""
        state = {"batches": [batch._asdict() for batch in self.batches], "columns": list(self.columns.items())}
        saved_files.save(path, self.model, type(self).__name__, state | self._context() | {"clock": self.clock})

    def load(self, path: str | Path) -> Self:
        """This process after the observations in a saved file."""
        state, columns = saved_files.load(path, self.model, type(self).__name__), self.columns
        self._require_context(path, state)
        if (clock := state.get("clock") and Clock(*state["clock"])) != self.clock:
            raise ValueError(
                f"{path} was saved with the dates' {clock}, and this process has {self.clock}: see `dated`"
            )
        for name, labels in state.get("columns", ()):
            columns = _agreed(columns, name, labels)
        process = self._with(columns=columns)
        for batch in state["batches"]:
            process = process._add(self.batch_type(**batch))
        return process


def _kept(name: str, given: Given, variable: Variable) -> Given:
    """A copy of how a variable is given, so that what the caller later does to the original changes nothing."""
    if variable["shape"] != "scalar" and is_measure(given) or callable(given):
        return own_copy(given)
    numbers = floats(name, given)  # type: ignore[arg-type]
    if numbers.ndim == 0 and variable.get("additive"):
        raise TypeError(f"{name} adds up over blocks, so it is a Measure, not a number")
    return numbers if numbers.ndim else float(numbers)
