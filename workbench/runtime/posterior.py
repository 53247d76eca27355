"""The prior or posterior at one index."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.runtime import saved_files
from workbench.runtime.fitting.hyperparameters import Bounds, fitted_values
from workbench.runtime.groups.change_points import ChangePoints
from workbench.runtime.groups.group_statistics import InTurn, statistics_of
from workbench.runtime.groups.grouped_posterior import Posteriors
from workbench.runtime.intake import _admitted, _array, _has
from workbench.runtime.kept_data import Columns, Data, floats, in_known_order, whole_number
from workbench.runtime.modules import OF_THE_INDEX, Fields, Generated, ModelLike
from workbench.runtime.rounded_ends import call_at_learnt, inside, neighbours, require_same
from workbench.runtime.rounded_matrices import with_inverses
from workbench.runtime.run_predictions import log_predictive
from workbench.runtime.sharding import is_sharded, sharded_statistic
from workbench.runtime.summaries import Summaries, frozen, plots, sealed
from workbench.runtime.update_runs import Run, loaded_run, run_from


class Posterior(Summaries):
    """`Posterior(model, **hyperparameters)` is the prior. Known variables given here hold for all later data.

    `size`, the number of coordinates, is needed if the model has vectors and no value shows their length.
    A hyperparameter with one more axis than its variable gives each of several groups a prior: see `groups`.
    """

    model: Generated
    known: dict[str, np.ndarray]
    columns: Columns  # the names that frames have given the coordinates
    size: int | None
    n: float  # the total weight of the observations
    _run: Run | None = None
    _latest_size: int | None = None  # of a sample that no run holds, for summaries if there is no `size`
    _indexed: dict[str, Any]  # known values by row that came with a pandas index, which the data's must match

    def __new__(cls, model: ModelLike | Generated | None = None, /, **given: Data) -> Any:
        if model is not None:
            generated = Generated(model)
            names = [name for name in generated.having("hyperparameter") if name in given]
            arrays = {name: _array(name, given[name]) for name in names if not isinstance(given[name], Iterator)}
            own = {n: a for n, a in arrays.items() if a.ndim == generated.axes(n) + 1 and (a.ndim > 1 or len(a) > 1)}
            if own and all(map(len, own.values())):
                first = cls(generated, **given | {name: array[0] for name, array in own.items()})
                return first.groups(**{name: given[name] for name in own})
        return super().__new__(cls)

    def __init__(self, model: ModelLike | Generated, /, **given: Data) -> None:
        model = Generated(model)
        model.require_atoms(False)
        stated_size = given.pop(model.options["size"], None)
        needed = [name for name in model.having("hyperparameter", "known") if not model.variables[name].get("varies")]
        model.accept(given, ("hyperparameter", "known"), needed)
        _, values, columns = _admitted(model.module.MODEL, {}, given, {})
        size = _size(model, values) if stated_size is None else stated_size
        size = None if size is None else whole_number("size", size, 1)
        checked = model.checked(values, size)
        known = {name: frozen(floats(name, values[name])) for name in model.having("known") if name in values}
        vars(self).update(model=model, hyperparameters=sealed(checked), known=known, size=size, columns=columns)
        by_row = [name for name in known if known[name].ndim > model.axes(name) and _has(given[name], "reindex")]
        vars(self).update(n=0.0, _evidence=0.0, _indexed={name: deepcopy(given[name]) for name in by_row})

    def __repr__(self) -> str:
        return f"<Posterior of {self.model.name} after {self.n:g} observations: {self.hyperparameters}>"

    def _values(self, known: Mapping[str, object]) -> dict[str, Any]:
        """The hyperparameters and every known variable. Those given here replace those given to the constructor."""
        self.model.accept(self.known | dict(known), ("known",), self.model.having("known"))
        return self.hyperparameters._asdict() | self.known | self._indexed | dict(known)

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

    def _sized(self, x: Any, values: dict[str, Any]) -> Self:
        """With the size of an admitted sample, if it had none."""
        if self.size is not None or self.model.system == "None":
            return self
        sample, given = self.model.rows_of(x, values, np.arange(min(self.model.count_rows(x), 1)))
        return self._with(size=self.model.call("statistic", [sample], given).size)

    def _restarted(self, values: Mapping[str, Any]) -> Self:
        """The prior with these hyperparameters, and no observations."""
        checked = sealed(
            self.model.checked(self.known | dict(self._run.start if self._run else {}) | dict(values), self.size)
        )
        return self._with(hyperparameters=checked, n=0.0, _evidence=0.0, _run=None)

    def groups(self, labels: Data | None = None, /, **own: Data) -> Posteriors:
        """Independent groups that start from this law. A hyperparameter given here has an entry for each group."""
        return Posteriors(self._with(n=0.0, _evidence=0.0, _run=None), labels, own)

    def change_points(self, chance: float, *, prune: float = 1e-30, most: int | None = None) -> ChangePoints:
        """A stream in which, with this chance before each observation, the parameter is drawn afresh from this law.

        A possible start of the current segment is dropped once its chance is below `prune`, or not among the `most`.
        """
        return ChangePoints(self._with(n=0.0, _evidence=0.0, _run=None), chance, prune, most)

    def _whole_run(self, purpose: str) -> Run:
        """The run that holds all the observations."""
        run = self._run
        if not (run and run.led_to(self.hyperparameters, self._evidence) and run.statistic[2] == self.n > 0):
            raise ValueError(
                f"{purpose} needs observations that `update` took at one size, with the same common values"
            )
        return run

    @property
    def prior(self) -> "Posterior":
        """The law before the observations, which `fit` may have chosen."""
        return self._restarted(self._whole_run("the prior").start) if self.n else self

    def fit(self, *names: str, bounds: Bounds | None = None) -> "Posterior":
        """The same data under the prior that maximises their evidence, by these hyperparameters or else by all.

        The search starts from the present prior, and keeps within the domains and the `bounds`, {name: (low, high)}.
        """
        run, model = self._whole_run("fitting"), self.model
        statistic = model.module.merge(run.statistic)
        statistics = statistics_of(model, statistic.size)
        table = statistics.as_table([statistic]) if isinstance(statistics, InTurn) else _as_table(statistic)
        found = fitted_values(
            statistics, table, run.start, names or self.hyperparameters._fields, bounds or {}, not names
        )
        return self._restarted(run.start | found)._absorb(statistic, run.start | found)

    def update(self, x: Data, /, **known: Data) -> Any:
        """The posterior after more rows of data, which may be a Dask collection. `weights` counts each row.

        With `by`, a label for each row, each label's rows update a group of their own, which gives `Posteriors`.
        """
        if known.get(self.model.options["by"]) is not None:
            return self.groups().update(x, **known)
        known.pop(self.model.options["by"], None)
        weights = {self.model.options["weights"]: known.pop(self.model.options["weights"], None)}
        x, known = self._by_name(x, known)
        given = self._values(known) | weights
        if is_sharded(x):
            statistic, values, columns = sharded_statistic(self.model, x, given, self.columns, self.size)
            return self._absorb(statistic, values)._with(columns=columns)
        x, values, columns = self._admit(x, given)
        statistic = self.model.call("statistic", [x], values, size=self.size)
        try:
            return self._absorb(statistic, values, x)._with(columns=columns)
        except getattr(self.model.module, "_LostDigits", ()):
            if self.n and any(np.ndim(value) > 1 for value in self.hyperparameters):  # a matrix may be rounded badly
                raise
            return self._from_rows(x, values, float(statistic.n))._with(columns=columns, _latest_size=statistic.size)

    def _from_rows(self, x: Any, values: dict[str, Any], weight: float) -> "Posterior":
        """The update from the rows themselves, which have digits that their statistic has lost."""
        hyperparameters, evidence = self._call("update", [x], values, size=self.size), self._evidence
        try:
            if not isinstance(evidence, str):
                evidence += self._call("log_evidence", [x], values, size=self.size)
        except (NotImplementedError, ValueError) as error:
            evidence = str(error)
        return self._with(hyperparameters=sealed(hyperparameters), n=self.n + weight, _evidence=evidence, _run=None)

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
        elif self.n and (pair := neighbours(self.model, values, self.size)):
            run, other = (run_from(self.model, each, self._evidence, statistic) for each in pair)
            require_same(self.model, pair, *((*each.hyperparameters, each.evidence) for each in (run, other)))
        else:
            run = run_from(self.model, values, self._evidence, statistic)
        if isinstance(run.evidence, str) and not isinstance(self._evidence, str):
            function, data = ("log_evidence_from", statistic) if x is None else ("log_evidence", x)
            size = None if x is None else self.size
            with suppress(NotImplementedError, ValueError):
                run = run._replace(evidence=self._evidence + self.model.call(function, [data], values, size=size))
        hyperparameters = sealed(self.hyperparameters._make(run.hyperparameters))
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
            known = {name: frozen(np.array(projected[name])) for name in known}
        size = self.size and self.model.module.project_size(index, self.size)
        columns = self._columns_at(index)
        return self._with(
            hyperparameters=sealed(hyperparameters),
            known=known,
            size=size,
            columns=columns,
            _run=None,
            _indexed={name: value for name, value in self._indexed.items() if value.ndim == 1},
            _coordinates=None,
        )

    def _columns_at(self, index: Any) -> Columns:
        """The names of the coordinates that a projection keeps as they are."""
        model = self.model  # names of the same length may be those of another axis
        others = {n: labels for n, labels in self.columns.items() if model.has_axes and not model.is_projected(n)}
        named = {n: labels for n, labels in self.columns.items() if n not in others and len(labels) == self.size}
        if model.system == "Subsets":
            kept = floats("index", index).astype(int).tolist()
            return others | {name: [labels[position] for position in kept] for name, labels in named.items()}
        return others | {name: labels[:index] for name, labels in named.items() if model.system == "Prefixes"}

    def _ask(self, function: str, *arguments: object, **options: object) -> Fields:
        size = self.size or (self._run.statistic[1] if self._run else self._latest_size)
        return self._call(function, arguments, self.hyperparameters._asdict() | self.known, size=size, **options)

    def _call(self, function: str, arguments: Iterable[object], values: Mapping[str, Any], **options: object) -> Any:
        call = call_at_learnt if self.n else Generated.call
        if (run := self._run) and run.led_to(self.hyperparameters, self._evidence):
            values = with_inverses(self.model, values, run.statistic, run.start)
        return call(self.model, function, arguments, values, **options)

    def distributions(self) -> Fields:
        """A scipy.stats object for each variable of the parameter, or None where none fits."""
        return self._ask("distributions")

    def log_predictive(self, x: Data, /, **known: Data) -> np.ndarray:
        """The log predictive density of each row on its own."""
        x, known = self._by_name(x, known)
        x, values, _ = self._admit(x, self._values(known))
        if self._run and self._run.led_to(self.hyperparameters, self._evidence):
            return log_predictive(self.model, self._run, x, values, self.size)
        return self._call("log_predictive", [x], values, size=self.size)

    def sample_predictive(
        self, draws: int, /, **known: Data | np.random.Generator
    ) -> np.ndarray | tuple[np.ndarray, ...]:
        """For each of `draws` parameters, `n` new observations that share it (keywords `n`, `rng`): axes (draws, n)."""
        options = {key: known.pop(self.model.options[key], None) for key in ("n", "rng", "size")}
        options["size"] = options["size"] or self.size
        _, values, _ = _admitted(self.model.module.MODEL, {}, self._values(known), self.columns)
        return self._call("sample_predictive", [draws], values, **options)

    def _laws(self, name: str, coordinate: int | None) -> list[Any]:
        return [getattr(self.distributions(), name) if self.model.has("distributions") else None]

    def _coordinate_names(self, count: int) -> np.ndarray | None:
        if self.model.has_axes:  # two axes may have the same length, so entries go by their positions
            return None
        named = (np.array(labels) for labels in self.columns.values() if len(labels) == count)
        return next(named, None) if self._coordinates is None else super()._coordinate_names(count)

    def plot(self, ax: Any = None, *, data: Data | None = None, **options: Any) -> Any:
        """As for any posterior. Given `data` that are numbers, it draws the predictive law over their histogram."""
        if data is None:
            return super().plot(ax, **options)
        values = floats("data", data)
        self.log_predictive(values)  # the model must take them
        if values.ndim != 1 or not len(values):
            raise ValueError("only observations that are single numbers can be drawn")
        places, whole = np.linspace(values.min(), values.max(), 400), False
        try:
            heights = self.log_predictive(np.r_[places, places[0] + 0.5 * (places[0] == places[-1])])[:-1]
        except ValueError:  # the observations are discrete
            places, whole = np.unique(np.r_[values, np.rint(places) if (values % 1 == 0).all() else []]), True
            heights = self.log_predictive(places)
        ax = plots().histogram(ax, values, whole=whole)
        plots().curve(ax, places, np.exp(heights), options.get("label") or "predictive", whole)
        return plots().finished(ax, self.model.having("observed")[0], "probability" if whole else "density")

    def _state(self) -> dict[str, Any]:
        values = self.hyperparameters._asdict() | self.known
        state = {"values": values, "size": self.size, "n": self.n, "evidence": self._evidence}
        if self._run and self._run.led_to(self.hyperparameters, self._evidence):
            state["run"] = self._run.saved(self.model)
        return state | {"columns": list(self.columns.items())}

    def save(self, path: str | Path) -> None:
        saved_files.save(path, self.model, "Posterior", self._state())

    @staticmethod
    def load(path: str | Path, model: ModelLike) -> Any:
        """The `Posterior`, or the `Posteriors`, that a file holds."""
        generated = Generated(model)
        whole = saved_files.load(path, generated, "Posterior", "Posteriors")
        state = whole.get("single", whole)
        values, size = state["values"], state["size"]
        prior = Posterior(generated, **inside(generated, values, size), **{generated.options["size"]: size})
        fields = prior.hyperparameters
        prior = prior._with(hyperparameters=sealed(fields._make(values[name] for name in fields._fields)))
        run = loaded_run(generated, state.get("run"), prior.hyperparameters, state["evidence"])
        found = prior._with(n=state["n"], _evidence=state["evidence"], columns=dict(state.get("columns", ())), _run=run)
        return found if state is whole else found.groups()._restored(whole)


def _as_table(statistic: tuple[Any, ...]) -> tuple[np.ndarray, ...]:
    """A statistic as that of one group."""
    fields = [part for field in statistic[2:] for part in (field if isinstance(field, tuple) else [field])]
    return tuple(np.reshape(part, (1, -1)) for part in fields)


def _size(model: Generated, values: dict[str, Any]) -> int | None:
    """The size that the values show. With scalar hyperparameters only, samples may have any size."""
    arrays = [name for name in model.having("hyperparameter", "known") if model.variables[name]["shape"] != "scalar"]
    if model.has_axes:
        lengths = (
            zip(model.variables[name]["axes"][::-1], np.shape(values.get(name, 0))[::-1], strict=False)
            for name in arrays
        )
        return next((length for pairs in lengths for axis, length in pairs if axis == OF_THE_INDEX), None)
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
    if type(index) is int or not isinstance(index, list | tuple | Iterator):  # the first test is much the faster
        return index
    return list(map(_read_once, index))
