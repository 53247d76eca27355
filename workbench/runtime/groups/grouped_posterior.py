"""The posteriors of many groups of observations, each with a parameter of its own."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.runtime import saved_files
from workbench.runtime.fitting.hyperparameters import Bounds, fitted_values
from workbench.runtime.groups.comparing import compared
from workbench.runtime.groups.group_statistics import GroupTable, InTurn, Together, of_groups, rows_at, statistics_of
from workbench.runtime.groups.labelling import Labels, distinct_labels, factorised, labels_of
from workbench.runtime.intake import _admitted, _agreed, _in_same_rows, _labels_of, _listed, _sample_parts
from workbench.runtime.kept_data import Data, floats, whole_number
from workbench.runtime.modules import Fields, Generated
from workbench.runtime.rounded_ends import call_at_learnt, differing, neighbours
from workbench.runtime.showing.summary_tables import Summary
from workbench.runtime.summaries import Summaries, frozen, sealed

_ENTRIES = 1 << 20  # of the hyperparameters that a predictive gathers for its rows at a time


class Posteriors(Summaries):
    """What `Posterior.update(x, by=labels)` and `Posterior.groups` give. Answers have an axis of groups."""

    model: Generated
    n: np.ndarray  # the total weight of each group's observations
    _single: Any  # a `Posterior` without data, whose copies stand for single groups
    _labels: Labels
    _start: dict[str, Any]  # the prior's hyperparameters, each shared or by group, and the known values common to all
    _table: GroupTable | None = None
    _earlier: tuple[np.ndarray, np.ndarray | str] | None = None  # weights and log evidences that predate the table

    def __init__(self, single: Any, labels: Data | None, own: Mapping[str, Data]) -> None:
        model = single.model
        model.accept(own, ("hyperparameter",))
        own = _listed(dict(own))
        groups, arrays = _labels_for(model, labels, own)
        for name in (name for name in own if model.axes(name)):
            single = single._with(columns=_agreed(single.columns, name, _labels_of(own[name])[1]))
        start = single.hyperparameters._asdict() | single.known | arrays
        vars(self).update(model=model, _single=single, _labels=groups, _start=start, n=np.zeros(len(groups)))
        vars(self).update(hyperparameters=self._spread(start, len(groups)))
        if arrays:
            self._check_priors()

    def _spread(self, values: Mapping[str, Any], count: int) -> Fields:
        shapes = self._single.hyperparameters._asdict().items()
        return self._single.hyperparameters._make(np.broadcast_to(values[n], (count, *np.shape(v))) for n, v in shapes)

    def _check_priors(self) -> None:
        if self.model.has("group_sample"):
            self.sample(0)
        else:
            for position in range(len(self)):
                self.model.checked(of_groups(self.model, self._start, position), self._single.size)

    def __len__(self) -> int:
        return len(self._labels)

    def __iter__(self) -> Iterator[Any]:
        """The labels, as for a mapping."""
        return iter(self.labels.tolist() if self.labels.dtype.kind != "M" else self.labels)

    def __getitem__(self, label: object) -> Any:
        """One group's `Posterior`."""
        return self._member(self._labels.positions(labels_of("the label", [label]))[0])

    def __repr__(self) -> str:
        return f"<Posteriors of {self.model.name} for {len(self)} groups after {self.n.sum():g} observations>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"text/plain": repr(self)}

    @property
    def labels(self) -> np.ndarray:
        """Those that were named, then those that each update added, in sorted order."""
        return self._labels.values

    @property
    def _statistics(self) -> Together:
        return statistics_of(self.model, self._single.size)

    @property
    def _own_names(self) -> list[str]:
        """The hyperparameters of the prior that differ by group."""
        return [n for n in self.hyperparameters._fields if np.ndim(self._start[n]) > self.model.axes(n)]

    @property
    def prior(self) -> Any:
        """The `Posterior` that all groups started from, or `Posteriors` if each had its own."""
        if self._own_names:
            return Posteriors(self._single, self.labels, {name: self._start[name] for name in self._own_names})
        return self._single

    def _member(self, position: int) -> Any:
        fields, values = self.hyperparameters, of_groups(self.model, self._start, position)
        if isinstance(self._statistics, InTurn) and self._table and self._table[0][position] and not self._earlier:
            statistic = self.model.module.merge(self._table[1][position, 0])
            return self._single._restarted(values)._absorb(statistic, values)
        try:
            evidence: float | str = float(self._log_evidence(np.array([position]))[0])
        except (NotImplementedError, ValueError) as error:
            evidence = str(error)
        own = fields._make(part[position].copy() if part.ndim > 1 else float(part[position]) for part in fields)
        return self._single._with(hyperparameters=sealed(own), n=float(self.n[position]), _evidence=evidence)

    def _admit(self, x: Data, by: Data, known: dict[str, Data], weights: Data | None) -> tuple[Any, ...]:
        """The sample, each row's label, the keywords of the module, and the posterior that knows the column names."""
        single, model = self._single, self.model
        x, known = single._by_name(x, known)
        given = single._values(known) | {model.options["weights"]: weights}
        parts = _sample_parts(model.module.MODEL, {model.sample_name: x})
        by_row = [name for name in (*known, model.options["weights"]) if _has_rows(model, name, given[name])]
        rows = _in_same_rows(_listed({**parts, "the labels": by, **{name: given[name] for name in by_row}}))
        sample = tuple(rows[name] for name in parts) if len(parts) > 1 else rows[model.sample_name]
        x, values, columns = single._admit(sample, given | {name: rows[name] for name in by_row})
        labels = labels_of("by", rows["the labels"])
        if len(labels) != (count := model.count_rows(x)):
            raise ValueError(f"by has {len(labels)} labels, but there are {count} observations")
        return x, labels, values, single._with(columns=columns) if columns != single.columns else single

    def update(self, x: Data, /, **known: Data) -> Self:
        """The posteriors after more rows, with each row's group in `by`. Groups without a row are not recomputed."""
        model = self.model
        by, weights = (known.pop(model.options[option], None) for option in ("by", "weights"))
        if by is None:
            raise TypeError(f"give each row's group, as {model.options['by']}=labels")
        x, row_labels, values, single = self._admit(x, by, known, weights)
        if not len(row_labels):
            return self
        distinct, groups = factorised(row_labels)
        labels, positions = self._labels.joined(distinct)
        if len(labels) > len(self) and (self._own_names or self._earlier):
            raise ValueError(
                f"there is no group {labels.values[len(self)].item()!r}, and no prior that all groups share"
            )
        changed = self._with(_single=single._sized(x, values), _labels=labels, _start=self._with_common(values))
        values |= of_groups(model, changed._start, positions)
        return changed._absorbed(changed._statistics.table(x, groups, len(distinct), values), positions)

    def _with_common(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The start, with the known values that cannot differ by row. Statistics merge only if those stay the same."""
        start = dict(self._start)
        for name in self.model.having("known"):
            if self.model.variables[name]["varies"]:
                start.pop(name, None)
            elif self._table is None:
                start[name] = floats(name, values[name])
            elif not np.array_equal(start[name], values[name]):
                raise ValueError(f"{name} is common to all observations, so each update of these groups needs the same")
        return start

    def _absorbed(self, new: GroupTable, positions: np.ndarray) -> Self:
        """With the statistics of the groups at these positions merged in."""
        statistics, count = self._statistics, len(self)
        if not (is_seen := new[0][:, 0] > 0).all():
            new, positions = rows_at(new, is_seen), positions[is_seen]
        if self._table is None and not self._earlier and np.array_equal(positions, np.arange(count)):  # nothing to keep
            fields = self.hyperparameters._make(statistics.hyperparameters(new, self._start))
            return self._with(hyperparameters=sealed(fields), n=frozen(new[0][:, 0]), _table=new)
        table = _extended(self._table or rows_at(new, slice(0)), count)
        if (again := table[0][positions, 0] > 0).all():
            new = statistics.merged(rows_at(table, positions), new)
        elif again.any():
            new = _replaced(new, again, statistics.merged(rows_at(table, positions[again]), rows_at(new, again)))
        fields = self.hyperparameters
        if len(self.n) < count:
            added = self._spread(self._start, count - len(self.n))
            fields = fields._make(map(np.concatenate, zip(fields, added, strict=True)))
        if len(positions):
            updated = statistics.hyperparameters(new, of_groups(self.model, self._start, positions))
            fields, table = fields._make(_replaced(tuple(fields), positions, updated)), _replaced(table, positions, new)
        total = table[0][:, 0]
        if self._earlier:
            total = total + self._earlier[0]
        return self._with(hyperparameters=sealed(fields), n=frozen(total), _table=table)

    @property
    def log_evidence(self) -> np.ndarray:
        """The log marginal likelihood of each group's observations. Their sum is that of all."""
        return self._log_evidence(np.arange(len(self)))

    def _log_evidence(self, positions: np.ndarray) -> np.ndarray:
        before = self._earlier[1] if self._earlier else np.zeros(len(self))
        if isinstance(before, str):
            raise ValueError(before)
        logs = before[positions]
        if self._table and (is_seen := self._table[0][positions, 0] > 0).any():
            seen = positions[is_seen]
            values = of_groups(self.model, self._start, seen)
            logs[is_seen] += self._statistics.log_evidence(rows_at(self._table, seen), values)
        return logs

    def fit(self, *names: str, bounds: Bounds | None = None) -> Self:
        """The same data under the shared prior that maximises their evidence: empirical Bayes. See `Posterior.fit`."""
        if self._table is None or not self._table[0].any() or self._earlier:
            raise ValueError("there are no observations to fit to: call `update` first")
        if differing := set(names) & set(self._own_names):
            raise ValueError(f"{min(differing)} differs by group, and only what the groups share can be fitted")
        seen = np.flatnonzero(self._table[0])
        table, values = rows_at(self._table, seen), of_groups(self.model, self._start, seen)
        free = names or [name for name in self.hyperparameters._fields if name not in self._own_names]
        found = fitted_values(self._statistics, table, values, free, bounds or {}, is_default=not names)
        single, start = self._single._restarted(self._single.hyperparameters._asdict() | found), self._start | found
        unseen = self._with(_single=single, _start=start, _table=None, hyperparameters=self._spread(start, len(self)))
        return unseen._absorbed(table, seen)

    def _values(self) -> dict[str, Any]:
        return self._single.known | self._start | self.hyperparameters._asdict()

    def _ask(self, function: str, *arguments: object, **options: object) -> Fields:
        model, values, size = self.model, self._values(), self._single.size
        call = partial(call_at_learnt, model) if self._table or self._earlier else model.call
        if function == "sample_prior" and model.has("group_sample"):
            draws = whole_number("draws", arguments[0], 0)
            return call("group_sample", [len(self), draws], values, size=size, **options)
        if function != "sample_prior" and model.has("group_summary"):
            return call("group_summary", [len(self), function, arguments], values, size=size)
        each = [of_groups(model, values, position) for position in range(len(self))]
        answers = [call(function, arguments, own, size=size, **options) for own in each]
        axis = int(function == "sample_prior")
        return model.module.Parameters._make(np.stack(parts, axis) for parts in zip(*answers, strict=True))

    def _summary(self, function: str, *arguments: object) -> Fields:
        return self._ask(function, *arguments)

    def log_predictive(self, x: Data, /, **known: Data) -> np.ndarray:
        """The log predictive density of each row in its own group, given `by`; else in every group: (groups, rows)."""
        by = known.pop(self.model.options["by"], None)
        if by is not None:
            x, labels, values, _ = self._admit(x, by, known, None)
            distinct, groups = factorised(labels)
            return self._predicted(x, values, np.arange(len(labels)), self._labels.positions(distinct)[groups])
        x, known = self._single._by_name(x, known)
        x, values, _ = self._single._admit(x, self._single._values(known))
        groups, rows = np.indices((len(self), self.model.count_rows(x)))
        return self._predicted(x, values, rows.ravel(), groups.ravel()).reshape(rows.shape)

    def _predicted(self, x: Any, values: dict[str, Any], rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        model, logs, size = self.model, np.empty(len(rows)), self._single.size
        values = {name: value for name, value in values.items() if name != model.options["weights"]}
        model.call("log_predictive", [x], values, size=size)  # so that an error names a row of x
        if model.has("group_log_predictive"):
            values |= self.hyperparameters._asdict()
            step = max(_ENTRIES // (size or 1), 1)
            for part in (slice(first, first + step) for first in range(0, len(rows), step)):
                sample, given = model.rows_of(x, of_groups(model, values, groups[part]), rows[part])
                logs[part] = self._predicted_together(sample, given, groups[part])
            return logs
        order = np.argsort(groups, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(rows) else ():
            sample, given = model.rows_of(x, values, rows[own])
            known = {name: given[name] for name in model.having("known")}
            logs[own] = self._member(groups[own[0]]).log_predictive(sample, **known)
        return logs

    def _predicted_together(self, x: Any, values: dict[str, Any], groups: np.ndarray) -> np.ndarray:
        """Where a hyperparameter has lost the digits that a row needs, the row's density is a ratio of evidences."""
        model, size, statistics = self.model, self._single.size, self._statistics
        if not (self._table and (pair := neighbours(model, values, size))):
            return model.call("group_log_predictive", [x], values, size=size)
        logs, others = (model.call("group_log_predictive", [x], each, size=size) for each in pair)
        if len(rows := np.flatnonzero(differing(logs, others) & (self._table[0][groups, 0] > 0))):
            sample, given = model.rows_of(x, values, rows)
            old, start = rows_at(self._table, groups[rows]), of_groups(model, self._start, groups[rows])
            merged = statistics.merged(old, statistics.table(sample, np.arange(len(rows)), len(rows), given))
            logs[rows] = statistics.log_evidence(merged, start) - statistics.log_evidence(old, start)
        return logs

    def sample_predictive(self, draws: int, /, **known: Any) -> np.ndarray | tuple[np.ndarray, ...]:
        """As a `Posterior`'s, with axes (draws, groups, n)."""
        model, single = self.model, self._single
        rng, n = np.random.default_rng(known.pop(model.options["rng"], None)), known.pop(model.options["n"], None)
        _, values, _ = _admitted(model.module.MODEL, {}, single._values(known), single.columns)
        values |= self.hyperparameters._asdict()
        each = [of_groups(model, values, position) for position in range(len(self))]
        options = {"n": n, "rng": rng, "size": single.size}
        drawn = [call_at_learnt(model, "sample_predictive", [draws], own, **options) for own in each]
        if isinstance(drawn[0], tuple):
            return tuple(np.stack(parts, 1) for parts in zip(*drawn, strict=True))
        return np.stack(drawn, 1)

    def best(self, variable: str = "", *, coordinate: int | None = None, smallest: bool = False) -> Summary:
        """Each group's `chance` of having the largest value of a variable, and the expected `loss` of choosing it.

        The loss is how far the group falls short of the best. A vector needs a `coordinate`, from 0.
        """
        latent = self.model.module.Parameters._fields
        if variable not in latent and (variable or len(latent) > 1):
            raise ValueError(f"name the variable to compare, one of {', '.join(latent)}")
        name = variable or latent[0]
        if self.model.axes(name) != (coordinate is not None):
            raise ValueError(
                f"{name} is a {self.model.variables[name]['shape']}: only a vector takes, and needs, a coordinate"
            )

        def picked(answer: Fields) -> np.ndarray:
            return getattr(answer, name) if coordinate is None else getattr(answer, name)[:, coordinate]

        means, laws = picked(self.mean()), self._laws(name, coordinate)
        chance, loss = compared(name, means, lambda level: picked(self.quantile(level)), laws, -1 if smallest else 1)
        return Summary({"group": self.labels}, {"mean": means, "chance": chance, "loss": loss})

    def _laws(self, name: str, coordinate: int | None) -> list[Any]:
        """The scipy.stats laws of one entry: one with a row for each group, or else one for each group."""
        together = self.model.has("group_summary")
        answers = [self._ask("frozen")] if together else [self._member(k).distributions() for k in range(len(self))]
        laws = [getattr(answer, name) for answer in answers]
        if coordinate is None or not all(hasattr(law, "dist") for law in laws):
            return laws
        return [law.dist(*(np.asarray(value)[..., [coordinate]] for value in law.args)) for law in laws]

    def _groups(self) -> tuple[np.ndarray, np.ndarray]:
        return self.labels, self.n

    def _coordinate_names(self, count: int) -> np.ndarray | None:
        return self._single._coordinate_names(count)

    def save(self, path: str | Path) -> None:
        try:
            evidence: np.ndarray | str = self.log_evidence
        except (NotImplementedError, ValueError) as error:
            evidence = str(error)
        state = {"single": self._single._state(), "labels": self.labels, "start": self._start, "n": self.n}
        state |= {"hyperparameters": self.hyperparameters._asdict(), "evidence": evidence, "earlier": self._earlier}
        state |= {"layout": self._statistics.layout, "table": self._table and self._statistics.saved(self._table)}
        saved_files.save(path, self.model, "Posteriors", state)

    def _restored(self, state: Mapping[str, Any]) -> Self:
        """If the module has come to keep another statistic, the groups go on from their saved hyperparameters."""
        fields = sealed(self.hyperparameters._make(state["hyperparameters"].values()))
        restored = self._with(_labels=Labels(state["labels"]), hyperparameters=fields, n=state["n"])
        table = state["table"] and self._statistics.loaded(state["layout"], state["table"])
        if state["table"] and not table:
            return restored._with(_start=state["start"] | fields._asdict(), _earlier=(state["n"], state["evidence"]))
        return restored._with(_start=state["start"], _table=table, _earlier=state["earlier"])


def _labels_for(model: Generated, labels: Data | None, own: dict[str, Data]) -> tuple[Labels, dict[str, np.ndarray]]:
    """The groups' labels, by default a pandas index or the positions, and each hyperparameter in their order."""
    arrays = {name: floats(name, value) for name, value in own.items()}
    indexes = {name: rows for name, value in own.items() if (rows := _labels_of(value)[0]) is not None}
    if labels is None:
        count = max((len(array) for array in arrays.values() if array.ndim), default=0)
        labels = next(iter(indexes.values()), np.arange(count))
    found = distinct_labels("the labels", labels)
    for name, array in arrays.items():
        if array.ndim != model.axes(name) + 1 or len(array) != len(found):
            raise ValueError(f"{name} has shape {array.shape}, but must have a first axis of {len(found)} groups")
        if name in indexes:
            arrays[name] = array[distinct_labels(f"the index of {name}", indexes[name]).positions(found.values)]
    return found, arrays


def _has_rows(model: Generated, name: str, value: object) -> bool:
    """Whether a column or a frame has an entry for each observation. Plain lists need no alignment."""
    return getattr(value, "ndim", 0) == (model.axes(name) if name in model.variables else 0) + 1


def _extended(table: GroupTable, count: int) -> GroupTable:
    """With rows of weight 0 for new groups."""
    if len(table[0]) == count:
        return table
    return tuple(np.concatenate([part, np.zeros((count - len(part), *part.shape[1:]), part.dtype)]) for part in table)


def _replaced(table: GroupTable, index: np.ndarray, rows: GroupTable) -> GroupTable:
    copies = tuple(column.copy() for column in table)
    for column, part in zip(copies, rows, strict=True):
        column[index] = part
    return copies
