"""Probes: each number that a module returns at a point, held to the promise of docs/generated-code.md."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Literal

import numpy as np
from flint import arb, ctx

from workbench.algebra.term_parts import MATRICES
from workbench.audit.numbers.arithmetic import Number, Undefined
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.one_variable import Infinite
from workbench.audit.spaces.coordinate_ranges import density, keys, outside, projected
from workbench.audit.spaces.expansion import Assignment, Values
from workbench.codegen.verify.exact_answers import Sample, settled
from workbench.codegen.verify.hard_points import Drawing, Region, as_float, empty_point
from workbench.codegen.verify.module_calls import Calls
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of

Outcome = Literal["right", "wrong", "refused", "beyond floats", "crashed"]
Answer = Callable[[Sample], list[Number]]
NO_ANSWER = (Unsure, Undefined, Infinite, ZeroDivisionError)
CRASHES = (TypeError, ArithmeticError, LookupError, AttributeError, NameError)
_ROUNDINGS = 16  # an error may be this many times what moving the inputs by their last digits does


@dataclass(frozen=True)
class Probe:
    function: str
    outcome: Outcome
    detail: str = ""


def draw_sample(calls: Calls, region: Region, rng: random.Random, count: int = 3, least: bool = False) -> Sample | None:
    """A point at which the joint density is positive, with `count` rows. With `least`, it has the least size."""
    spec, system = calls.spec, system_of(calls.spec)
    folds = [part for term in spec.terms() for part in t.walk(term) if t.tag(part) in ("sum", "prod")]
    starts = [int(t.number(t.children(fold)[1]) or 1) for fold in folds] + [v.start for v in spec.variables]
    for _ in range(12):
        index = max(1 if least else rng.randint(2, 3), *starts) + (not least) * (system.least - 1)
        drawing = Drawing(spec, region, rng)
        with suppress(*NO_ANSWER, ValueError, OverflowError), ctx.workprec(256):
            point = empty_point(spec, max(index, system.least) if system.indexed else 1)
            point = point.having(drawing.values(point, [v.name for v in spec.variables if v.name not in calls.by_row]))
            if region.typical and calls.has("sample_prior"):
                drawn = calls("sample_prior", 1, given=calls.given(point), rng=rng.getrandbits(32))
                point = point.having(calls.values(point, calls.latent, [array[0] for array in drawn]))
            rows = [_draw_row(calls, point, drawing) for _ in range(count)]
            if not outside(point, [name for name in calls.latent if not spec[name].domain.total]):
                return Sample(point, rows, drawing.weights(count))
    return None


def _draw_row(calls: Calls, point: Assignment, drawing: Drawing) -> Values:
    plain = all(calls.entries[name]["coding"] == "values" for name in calls.observed)
    for _ in range(8):
        row = dict(drawing.values(point, calls.by_row))
        if drawing.region.typical and plain and calls.has("sample_likelihood"):
            given = calls.given(point, [row])
            drawn = calls("sample_likelihood", 1, given=given, rng=drawing.rng.getrandbits(32))
            arrays = drawn if len(calls.observed) > 1 else [drawn]
            row |= calls.values(point, calls.observed, [array[0] for array in arrays])
        if density(point.having(row), "likelihood") != 0:
            return row
    raise Unsure("no possible observation was drawn")


class Probing:
    """The probes of one module at one sample. Where the formulas give no tight answer, there is no probe."""

    def __init__(self, calls: Calls, sample: Sample) -> None:
        self.calls, self.sample, self.spec = calls, sample, calls.spec
        self.x, self.given = calls.data(sample.point, sample.rows), calls.given(sample.point, sample.rows)
        self.tolerance = 1e-6 if any(law.normalize for law in self.spec.laws.values()) else 1e-8
        self._exact = cache(lambda answer: settled(partial(answer, sample), self.tolerance / 10))

    def of_formulas(self) -> Iterator[Probe]:
        whole = partial(self.calls, given=self.given, weights=self.sample.weights)
        yield from self._compare("update", Sample.hyperparameters, lambda: self._entries(whole("update", self.x)))
        later = partial(self._from_shards, "update_from")
        yield from self._compare("update_from", Sample.hyperparameters, lambda: self._entries(later()))
        for function, answer, run in [
            ("log_evidence", Sample.log_evidence, partial(whole, "log_evidence", self.x)),
            ("log_evidence_from", Sample.log_evidence, partial(self._from_shards, "log_evidence_from")),
            ("log_predictive", Sample.log_predictives, partial(whole, "log_predictive", self.x)),
            ("log_likelihood", Sample.log_likelihoods, partial(whole, "log_likelihood", self.x)),
            ("log_prior", Sample.log_prior, partial(whole, "log_prior")),
        ]:
            yield from self._compare(function, answer, run)

    def of_updates_of_atoms(self) -> Iterator[Probe]:
        """Under a Levy prior, the new hyperparameters depend on the number of rows alone."""
        counts, weights = np.ones((len(self.sample.rows), 1)), self.sample.weights
        run = partial(self.calls, "update", counts, given=self.given, weights=weights)
        if risk := self.calls.at_risk:  # one more row, which is at risk nowhere, must change nothing
            counts = np.r_[counts, [[0]]]
            given = self.given | {self.calls.names[risk.name]: counts}
            run = partial(self.calls, "update", counts, given=given, weights=[*weights, 1], blocks=0)
        yield from self._compare("update", Sample.hyperparameters, lambda: self._entries(run()))

    def _from_shards(self, function: str) -> Any:
        calls, point, rows = self.calls, self.sample.point, self.sample.rows
        shards = [
            calls("statistic", calls.data(point, rows[part]), given=calls.given(point, rows[part]), weights=weights)
            for part in (slice(1), slice(1, None))
            if (weights := self.sample.weights[part])
        ]
        return calls(function, calls.module.merge(*shards), given=self.given)

    def _entries(self, arrays: Sequence[Any], point: Assignment | None = None) -> list[float]:
        return list(self.calls.flat(point or self.sample.point, self.spec.hyperparameters, arrays).values())

    def of_projections(self) -> Iterator[Probe]:
        """To the next smaller index."""
        calls, point, system = self.calls, self.sample.point, system_of(self.spec)
        smaller = point.index - 1
        if not calls.has("project") or smaller < max(system.least, *(v.start for v in self.spec.variables)):
            return
        index: object = list(range(smaller)) if self.spec.system == "Subsets" else smaller
        if system.merges:
            index = [*([k] for k in range(smaller - 1)), [smaller - 1, smaller]]
        coarse = replace(point, index=smaller)

        def answer(sample: Sample) -> list[Number]:
            values = projected(sample.point.having(sample.rows[0]), smaller).values
            return [values[key] for key in keys(coarse, self.spec.hyperparameters)]

        yield from self._compare(
            "project", answer, lambda: self._entries(calls("project", index, given=self.given), coarse)
        )
        size = calls.module.project_size(index, len(point.positions))
        yield self.verdict("project_size", size == len(coarse.positions), f"it gives {size}")
        if calls.has("project_known"):
            first = point.having(self.sample.rows[0])

            def known(sample: Sample) -> list[Number]:
                values = projected(sample.point.having(sample.rows[0]), smaller).values
                return [values[key] for name in self.spec.known for key in keys(coarse, [name])]

            def found() -> list[float]:
                arrays = calls("project_known", index, given=calls.given(first))
                return list(calls.flat(coarse, self.spec.known, arrays).values())

            yield from self._compare("project_known", known, found)
        if len(calls.observed) == 1 and calls.entries[calls.observed[0]]["coding"] != "cells":

            def data(sample: Sample) -> list[Number]:
                rows = [projected(sample.point.having(row), smaller).values for row in sample.rows]
                return np.ravel(calls.data(coarse, rows)).tolist()

            yield from self._compare(
                "project_data", data, partial(calls, "project_data", self.x, index, given=self.given)
            )

    def of_summaries(self, level: float) -> Iterator[Probe]:
        """For a parameter that is one real number."""
        calls, own = self.calls, keys(self.sample.point, self.calls.latent)
        domain = self.spec[own[0][0]].domain
        if len(own) > 1 or domain.kind != "real" or domain.total or not calls.has("quantile"):
            return
        try:
            cut, low, high = (np.ravel(calls("quantile", q, given=self.given)).item() for q in (level, 0.25, 0.75))
        except ValueError as error:
            yield Probe("quantile", "refused", str(error))
            return
        if not high - low > 1e-9 * abs(cut):  # the floats do not resolve this law
            return
        with suppress(*NO_ANSWER):
            mean, variance, below, mass = settled(partial(self.sample.summaries, cut, high - low), 1e-9)
            if mass.log() < self._log_constant(cut) - 1e-5:
                raise Unsure("the rule has missed a mode")
            for function, exact in (("mean", mean), ("variance", variance)):
                room = 2e-6 * abs(exact) + (1e-9 * variance.sqrt() if function == "mean" else 0)
                yield from self._judge_one(function, exact, partial(calls, function, given=self.given), room)
            spacing = 1e-8 * abs(cut) / (high - low)  # what an allowed error of the quantile does to its level
            is_right = abs(below - level) < 2e-6 * min(level, 1 - level) + 10 * spacing
            detail = f"its {level} quantile {cut!r} has the level {as_float(below)!r} at {self._where()}"
            yield Probe("quantile", "right") if is_right else Probe("quantile", "wrong", detail)

    def _log_constant(self, value: float) -> arb:
        """The log mass of the prior's formula, as the module has it."""
        point, (name,) = self.sample.point, self.calls.latent
        if not self.spec.laws["prior"].normalize:
            return arb(0)
        try:
            log_density = self.calls("log_prior", given=self.given | {self.calls.names[name]: value})
        except (ValueError, NotImplementedError):
            raise Unsure("the module has no constant") from None
        there = point.having(self.calls.values(point, [name], [value]))
        return settled(lambda: [arb(there(self.spec.laws["prior"].density)).log() - log_density], 1e-9)[0]

    def _compare(self, function: str, answer: Answer, run: Callable[[], Any]) -> Iterator[Probe]:
        def rooms(is_needed: bool) -> list[arb]:
            is_log = "log_" in function or function == "group_gradient"
            floors = [1] * len(exact) if is_log else self._floors(exact)
            tolerance = self.tolerance if is_log else 1e-8
            found = [tolerance * abs(value).max(floor) + 1e-300 for value, floor in zip(exact, floors, strict=True)]
            for sample in self.sample.nudges() if is_needed else ():
                moved = settled(partial(answer, sample), self.tolerance / 10)
                found = [room + _ROUNDINGS * abs(a - b) for room, a, b in zip(found, moved, exact, strict=True)]
            return found

        if self.calls.has(function):
            with suppress(*NO_ANSWER):
                exact = self._exact(answer)
                yield from self._judge(function, exact, run, rooms)

    def _floors(self, exact: list[arb]) -> list[float]:
        """What comes from a matrix routine is accurate relative to the largest entry of its array."""
        own = keys(self.sample.point, self.spec.hyperparameters)
        if len(own) != len(exact) or not {"matrix", "inverse", *MATRICES} & self.spec.operators:
            return [0] * len(exact)
        sizes = [(name, abs(as_float(value))) for (name, _), value in zip(own, exact, strict=True)]
        return [max(size for other, size in sizes if other == name) for name, _ in own]

    def _judge(
        self, function: str, exact: list[arb], run: Callable[[], Any], rooms: Callable[[bool], list[arb]]
    ) -> list[Probe]:
        """`rooms` gives the error that each number may have; if asked, with what rounding the inputs adds."""
        wanted = [as_float(value) for value in exact]
        try:
            found = np.ravel(run()).tolist()
        except ValueError as error:
            outcome: Outcome = "refused" if all(map(math.isfinite, wanted)) else "beyond floats"
            return [Probe(function, outcome, f"{error}, at {self._where()}")] * len(exact)
        except CRASHES as error:
            return [Probe(function, "crashed", f"{error!r}, at {self._where()}")] * len(exact)
        for is_needed in (False, True):
            entries = zip(found, wanted, rooms(is_needed), strict=True)
            right = [value == target or abs(value - target) <= as_float(room) for value, target, room in entries]
            if all(right):
                return [Probe(function, "right")] * len(exact)
        detail = f"it gives {found} for {wanted} at {self._where()}"
        return [Probe(function, "right") if each else Probe(function, "wrong", detail) for each in right]

    def _judge_one(self, function: str, exact: arb, run: Callable[[], Any], room: arb) -> list[Probe]:
        """Of a single number, to whose room rounding the inputs adds nothing."""
        return self._judge(function, [exact], run, lambda _: [room])

    def verdict(self, function: str, is_right: bool, fault: str) -> Probe:
        return Probe(function, "right") if is_right else Probe(function, "wrong", f"{fault}, at {self._where()}")

    def _where(self) -> str:
        arguments = {"x": self.x, **dict(sorted(self.given.items())), "weights": self.sample.weights}
        return ", ".join(f"{name}={_plain(value)}" for name, value in arguments.items())


def _plain(value: Any) -> object:
    return tuple(map(_plain, value)) if isinstance(value, tuple) else np.asarray(value).tolist()
