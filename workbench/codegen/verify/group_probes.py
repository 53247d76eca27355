"""Probes of the functions for groups: the sample is one group among others that differ from it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from flint import arb

from workbench.audit.numbers.arithmetic import Number
from workbench.audit.spaces.coordinate_ranges import keys
from workbench.codegen.verify.exact_answers import Sample
from workbench.codegen.verify.probing import Probe, Probing

_COUNT, _OWN = 7, 2  # no size that is probed is 7, so an axis of groups cannot pass for one of coordinates
_DRAWS = 400
_FAILURES = (ValueError, TypeError, ArithmeticError, LookupError)


class GroupProbing(Probing):
    """Each other group has seen the first row, and starts from the sample's posterior."""

    @cached_property
    def _by_group(self) -> dict[str, Any]:
        try:
            others = self.calls("update", self.x, given=self.given)._asdict()
            self.calls("update", self.x, given=self.given | others)  # a posterior may be rounded out of its domain
        except ValueError:
            others = {name: self.given[name] for name in self.calls.module.Hyperparameters._fields}
        rows = {name: np.array([value] * _COUNT) for name, value in others.items()}
        for name, values in rows.items():
            values[_OWN] = self.given[name]
        return self.given | rows

    def _of_group(self, group: int) -> dict[str, Any]:
        return self.given | {name: self._by_group[name][group] for name in self.calls.module.Hyperparameters._fields}

    def _table(self) -> tuple[Any, ...]:
        """The first row of every group in one call, merged with the sample's other rows from another."""
        calls, point, (first, *rest) = self.calls, self.sample.point, self.sample.rows
        parts = [
            ([first] * _COUNT, np.arange(_COUNT), [self.sample.weights[0]] * _COUNT),
            (rest or [first], np.full(max(len(rest), 1), _OWN), self.sample.weights[1:] or [0.0]),
        ]
        tables = [
            calls("group_statistic", calls.data(point, rows), groups, _COUNT, given=calls.given(point, rows), weights=w)
            for rows, groups, w in parts
        ]
        return calls.module._merge_groups(*tables)

    def _from_table(self, function: str) -> Any:
        answer = self.calls(function, self._table(), given=self._by_group)
        return self._entries([part[_OWN] for part in answer]) if isinstance(answer, tuple) else answer[_OWN]

    def _predictives(self) -> Any:
        """Each row under the sample's prior, among copies of the first under the other groups'."""
        calls, point, rows = self.calls, self.sample.point, [*self.sample.rows, *[self.sample.rows[0]] * _COUNT]
        groups = [_OWN] * len(self.sample.rows) + [0] * _COUNT
        own = {name: self._by_group[name][groups] for name in calls.module.Hyperparameters._fields}
        given = calls.given(point, rows) | own
        return calls("group_log_predictive", calls.data(point, rows), given=given)[: len(self.sample.rows)]

    def of_group_formulas(self) -> Iterator[Probe]:
        answers = {"group_update": Sample.hyperparameters, "group_log_evidence": Sample.log_evidence}
        for function, answer in (answers | {"group_gradient": _gradient}).items():
            yield from self._compare(function, answer, partial(self._from_table, function))
        yield from self._compare("group_log_predictive", Sample.log_predictives, self._predictives)

    def of_group_laws(self) -> Iterator[Probe]:
        """Summaries and draws are held against those of one group at a time, which have their own audit."""
        for function, agrees in ("group_summary", self._summaries_agree), ("group_sample", self._draws_agree):
            if self.calls.has(function):
                try:
                    is_right = all(agrees(group) for group in (0, _OWN))
                except (*_FAILURES, NotImplementedError):
                    is_right = False
                detail = f"it differs from the answer for one group at {self._where()}"
                yield Probe(function, "right") if is_right else Probe(function, "wrong", detail)

    def _summaries_agree(self, group: int) -> bool:
        for question, levels in ("mean", ()), ("variance", ()), ("quantile", (0.2,)):
            try:
                alone = self.calls(question, *levels, given=self._of_group(group))
            except ValueError:  # the law has no such summary
                continue
            together = self.calls("group_summary", _COUNT, question, levels, given=self._by_group)
            if not all(np.allclose(a[group], b, 1e-9, 0, equal_nan=True) for a, b in zip(together, alone, strict=True)):
                return False
        return True

    def _draws_agree(self, group: int) -> bool:
        """The shares of draws below the median differ by under seven standard errors."""
        together = self.calls("group_sample", _COUNT, _DRAWS, given=self._by_group, rng=0)
        alone = self.calls("sample_prior", _DRAWS, given=self._of_group(group), rng=1)
        for many, one in zip(together, alone, strict=True):
            median = np.median(one, 0)
            if not (abs((many[:, group] <= median).mean(0) - (one <= median).mean(0)) < 0.25).all():
                return False
        return True


def _gradient(sample: Sample) -> list[Number]:
    """Central differences of the exact log evidence, with a step so short that they are the derivative."""
    point, slopes = sample.point, []
    for key in keys(point, point.spec.hyperparameters):
        value = arb(point.values[key])
        step = (abs(value) if value != 0 else arb(1)) * arb(2) ** -80
        above, below = (replace(sample, point=point.having({key: value + side})) for side in (step, -step))
        slopes.append((above.log_evidence()[0] - below.log_evidence()[0]) / (2 * step))
    return slopes
