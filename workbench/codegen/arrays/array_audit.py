"""The audit of a module for a model with arrays: against the proved formulas in exact arithmetic, at hard points."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from inspect import signature
from types import ModuleType
from typing import Any

import numpy as np
from flint import fmpq

from workbench.audit.numbers.arithmetic import Number
from workbench.audit.numbers.effort import Unsure
from workbench.audit.spaces.coordinate_ranges import keys, projected
from workbench.audit.spaces.expansion import Assignment, Key
from workbench.codegen.arrays.array_formulas import ArrayFormulas
from workbench.codegen.lower.identifiers import Names
from workbench.codegen.verify.exact_answers import Sample, settled
from workbench.codegen.verify.hard_points import Drawing, Region, as_float, empty_point
from workbench.codegen.verify.module_audit import BUILT_ON, HARD, ORDINARY, UNEVEN, loaded
from workbench.codegen.verify.probing import Probe
from workbench.codegen.verify.sampler_probes import overlap
from workbench.syntax.arrays import dimensions, whole
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec

_DRAWS, _TOLERANCE = 500, 1e-8


class ArrayProbing:
    """Calls a module at one seeded point, where the sizes of the axes all differ."""

    def __init__(self, spec: Spec, module: ModuleType, region: Region, rng: random.Random, rows: int = 2) -> None:
        self.spec, self.module, self.of = spec, module, ArrayFormulas(spec)
        self.names, drawing = Names(variable.name for variable in spec.variables), Drawing(spec, region, rng)
        index, *lengths = rng.sample([2, 3], 2) + [1] * len(dimensions(spec))
        keys: list[Key] = [(name, ()) for name in dimensions(spec)]
        sizes = {key: fmpq(length) for key, length in zip(keys, lengths, strict=False)}
        point = empty_point(spec, index if system_of(spec).indexed else 1).having(sizes)
        own = self.of.observed + self.of.varying
        self.point = point.having(drawing.values(point, {v.name for v in spec.variables} - {*own, *dimensions(spec)}))
        values = [drawing.values(self.point, own) for _ in range(rows)]
        self.sample = Sample(self.point, values, drawing.weights(rows))
        self.common = self._arrays(self.point, spec.in_order(name for name, _ in self.point.values))
        by_row = [self._arrays(self.point.having(row), own) for row in values]
        stacked = {name: np.array([row[name] for row in by_row]) for name in by_row[0]}
        observed = [stacked.pop(self.names[name]) for name in self.of.observed]
        self.x, self.given = observed[0] if len(observed) == 1 else tuple(observed), self.common | stacked

    def _arrays(self, point: Assignment, names: Sequence[str]) -> dict[str, Any]:
        def array(name: str) -> Any:
            variable = self.spec[name]
            if variable.shape == "scalar":
                return as_float(point(variable.term))
            matrix = np.array([list(map(as_float, row)) for row in point.matrix(whole(variable)).rows])
            return matrix[:, 0] if variable.shape == "vector" else matrix

        return {self.names[name]: array(name) for name in names}

    def has(self, *functions: str) -> bool:
        return all(hasattr(self.module, f) and f not in self.module.MODEL["unavailable"] for f in functions)

    def call(self, function: str, *leading: Any, given: Mapping[str, Any] | None = None, **options: Any) -> Any:
        target, values = getattr(self.module, function), dict(self.given if given is None else given)
        values |= {self.module.MODEL["options"][option]: value for option, value in options.items()}
        wanted = [name for name, each in signature(target).parameters.items() if each.kind == each.KEYWORD_ONLY]
        return target(*leading, **{name: values[name] for name in wanted if name in values})

    def _compared(self, function: str, found: Callable[[], Any], exact: Callable[[], list[Number]]) -> Iterator[Probe]:
        """Logs are right to 1e-8, absolutely below 1."""
        with suppress(Unsure):
            right = np.array(list(map(as_float, settled(exact, 1e-12)))) if self.has(function) else None
            yield from [] if right is None else [_judged(function, lambda: [found()], [right], floor=1)]

    def of_formulas(self) -> Iterator[Probe]:
        sample, weights, fields = self.sample, list(self.sample.weights), self.of.hyperparameters
        new = list(self._arrays(sample.updated(), fields).values())
        yield _judged("update", lambda: self.call("update", self.x, weights=weights), new)
        yield _judged("update_from", lambda: self.call("update_from", self._merged()), new)
        evidence = partial(self.call, "log_evidence", self.x, weights=weights)
        yield from self._compared("log_evidence", evidence, sample.log_evidence)
        yield from self._compared(
            "log_predictive", partial(self.call, "log_predictive", self.x), sample.log_predictives
        )
        yield from self._compared(
            "log_likelihood", partial(self.call, "log_likelihood", self.x), sample.log_likelihoods
        )
        yield from self._compared("log_prior", partial(self.call, "log_prior"), sample.log_prior)
        if self.has("project"):
            size = self.point.index - 1
            index = size if self.spec.ordered else list(range(size))
            right = list(self._arrays(projected(self.point, size), fields).values())
            yield _judged("project", lambda: self.call("project", index), right)

    def _merged(self) -> Any:
        """The statistics of the rows one by one, by way of weights."""
        shares = np.diag(self.sample.weights)
        return self.module.merge(*(self.call("statistic", self.x, weights=weights) for weights in shares))

    def of_samplers(self, seed: int) -> Iterator[Probe]:
        """Against the module's own log densities, which the other probes hold to the formulas."""
        if not self.has("sample_prior", "log_prior"):
            return
        rng, first = np.random.default_rng(seed), self._arrays(self.point.having(self.sample.rows[0]), self.of.varying)
        before = self.common | first
        after = before | self.call("update", self.x, weights=[0.3] * len(self.sample.rows))._asdict()

        drawn = self.call("sample_prior", _DRAWS, given=after, rng=rng)
        yield self._stretched(
            "sample_prior",
            self.spec.in_order(self.of.latent),
            lambda: self.call("sample_prior", _DRAWS, given=after, rng=rng),
            lambda draws: self.call("log_prior", given=after | dict(zip(drawn._fields, draws, strict=True))),
        )
        if self.has("sample_likelihood", "log_likelihood"):
            given, several = after | {name: draws[0] for name, draws in drawn._asdict().items()}, self.of.observed[1:]

            def observations() -> Sequence[Any]:
                draws = self.call("sample_likelihood", _DRAWS, given=given, rng=rng)
                return draws if several else [draws]

            def log_likelihood(draws: Sequence[Any]) -> Any:
                return self.call("log_likelihood", tuple(draws) if several else draws[0], given=given)

            yield self._stretched("sample_likelihood", self.of.observed, observations, log_likelihood)
        for draws, cut in (
            zip(drawn, self.call("quantile", 0.2, given=after), strict=True) if self.has("quantile") else ()
        ):
            is_off = abs((draws < cut).mean(0) - 0.2) > 6.5 * np.sqrt(0.16 / _DRAWS)
            if not np.isnan(cut).all():
                yield Probe("quantile", "wrong" if is_off.any() else "right", "it disagrees with the draws")

    def _stretched(
        self, function: str, names: Sequence[str], draw: Callable[[], Sequence[Any]], log_density: Callable[[Any], Any]
    ) -> Probe:
        """Compare a law with itself stretched: a real array about its mean, and a positive variable about 0."""
        variables, first = [self.spec[name] for name in names], draw()
        is_real = [variable.shape != "scalar" and variable.domain.kind == "real" for variable in variables]
        centres = [draws.mean(0) * real for draws, real in zip(first, is_real, strict=True)]
        entries = len(keys(self.point, names))

        def moved(draws: Sequence[Any], factor: float) -> list[Any]:
            return [centre + factor * (each - centre) for each, centre in zip(draws, centres, strict=True)]

        return overlap(
            function,
            lambda law: moved(draw(), law["stretch"]),
            lambda draws, law: log_density(moved(draws, 1 / law["stretch"])) - entries * np.log(law["stretch"]),
            {"stretch": 1.0},
            {"stretch": 1.25},
        )


def _judged(function: str, found: Callable[[], Sequence[Any]], right: Sequence[Any], floor: float = 0) -> Probe:
    """Without a floor, each array's error is measured against its largest entry."""
    try:
        results = found()
    except ValueError as error:
        return Probe(function, "refused", str(error))
    for result, exact in zip(results, right, strict=True):
        scale = np.maximum(abs(exact), floor) if floor else np.max(abs(exact))
        if np.size(result) != np.size(exact) or not np.all(abs(result - exact) <= _TOLERANCE * scale):
            return Probe(function, "wrong", f"it gave {np.ravel(result).tolist()} for {np.ravel(exact).tolist()}")
    return Probe(function, "right")


def array_probes(spec: Spec, module: ModuleType, regions: Sequence[Region], rng: random.Random) -> Iterator[Probe]:
    for region in regions:
        with suppress(Unsure):
            probing = ArrayProbing(spec, module, region, rng)
            yield from probing.of_formulas()
            yield from probing.of_samplers(0) if region is ORDINARY else ()


def array_faults(spec: Spec, source: str) -> dict[str, str]:
    """The functions of a module that give a wrong number, or are built on one that does, each with the evidence."""
    found: dict[str, str] = {}
    with np.errstate(all="ignore"):
        for probe in array_probes(spec, loaded(source), (ORDINARY, *HARD, UNEVEN), random.Random(0)):
            for function in (probe.function, *BUILT_ON.get(probe.function, ())) if probe.outcome == "wrong" else ():
                found.setdefault(function, f"{probe.function} failed its audit: {probe.detail}")
    return found
