"""The audit that `generate` makes of a module before it writes it."""

import random
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType

import numpy as np

from workbench.codegen.verify.atom_probes import AtomProbing
from workbench.codegen.verify.derived_probes import DerivedProbing
from workbench.codegen.verify.exact_answers import Sample
from workbench.codegen.verify.group_probes import GroupProbing
from workbench.codegen.verify.hard_points import Region
from workbench.codegen.verify.module_calls import Calls
from workbench.codegen.verify.probing import CRASHES, Probe, Probing, draw_sample
from workbench.codegen.verify.sampler_probes import of_samplers
from workbench.syntax.spec import Spec
from workbench.theory.derivation import Derivation

ORDINARY = Region()
HARD = [
    Region(scales=(12, 15), shared=True, typical=True),
    Region(scales=(6, 9), weights=(0, 9), shared=True, typical=True),
    Region(scales=(-8, -6), shared=True),
    Region(scales=(1, 3), weights=(1, 3)),
    Region(scales=(-8, 15), weights=(8, 9)),
    Region(scales=(-8, 15)),
]
UNEVEN = Region(scales=(-5, -3), weights=(-6, 9), shared=True, uneven=True)
_MASSES_WORK = 60_000
_LONGEST_CHAIN = 3
# What is built on a function, and so cannot be trusted without it.
BUILT_ON = {
    "log_evidence": ("log_evidence_from",),
    "log_evidence_from": ("log_evidence",),
    "update_from": ("update",),
    "group_update": ("group_statistic",),
    "sample_prior": ("sample_posterior", "sample_predictive", "group_sample"),
    "sample_likelihood": ("sample_predictive",),
    **dict.fromkeys(("mean", "variance", "quantile"), ("distributions", "group_summary")),
}


def as_audited(derived: Derivation) -> Spec:
    """The completed model. An update that is a recursion is written out, for the sizes at which modules are probed."""
    return (
        replace(derived.spec, update=derived.recursion.unrolled(_LONGEST_CHAIN)) if derived.recursion else derived.spec
    )


def loaded(source: str) -> ModuleType:
    module = ModuleType("generated")
    exec(compile(source, "<generated module>", "exec"), vars(module))
    return module


def probes_at(calls: Calls, sample: Sample) -> Iterator[Probe]:
    """Of the functions that have an exact answer at any point."""
    probing = Probing(calls, sample)
    yield from probing.of_updates_of_atoms() if calls.has("tally") else probing.of_formulas()
    yield from probing.of_projections()
    if calls.has("group_statistic"):
        yield from GroupProbing(calls, sample).of_group_formulas()


def _or_crashed(function: str, probes: Iterator[Probe]) -> Iterator[Probe]:
    """A function counts as crashed if one that its probes call does, since it then has had no audit."""
    try:
        yield from probes
    except CRASHES as error:
        yield Probe(function, "crashed", repr(error))


def probes_of_summaries(calls: Calls, region: Region, rng: random.Random, level: float) -> Iterator[Probe]:
    """Of the functions whose exact answers are integrals, at the least size."""
    has_atoms = calls.has("tally")
    sample = draw_sample(calls, replace(region, typical=False), rng, count=1 + has_atoms, least=True)
    if sample and has_atoms:
        yield from AtomProbing(calls, sample).of_atoms()
        yield from AtomProbing(calls, sample).of_draws() if region is ORDINARY else ()
    elif sample:
        yield from _or_crashed("quantile", Probing(calls, sample).of_summaries(level))


def audit_probes(spec: Spec, module: ModuleType) -> Iterator[Probe]:
    calls, rng = Calls(spec, module), random.Random(0)
    for region in (ORDINARY, *HARD):
        if sample := draw_sample(calls, region, rng, count=2):
            is_ordinary = region is ORDINARY
            yield from probes_at(calls, replace(sample, masses_work=_MASSES_WORK * is_ordinary))
            if is_ordinary:
                yield from _or_crashed("sample_prior", of_samplers(calls, sample, seed=0))
                yield from GroupProbing(calls, sample).of_group_laws()
                yield from DerivedProbing(calls, sample).of_derived_functions()
    if sample := draw_sample(calls, UNEVEN, rng, count=4):  # a difference of counts is small for only one heavy row
        first, *others = sample.rows
        pair = [first, next((row for row in others if row != first), first)]
        for rows in (pair, pair[::-1]):
            yield from probes_at(calls, replace(sample, rows=rows, weights=sample.weights[:2]))
    for region, level in (ORDINARY, 0.9), (HARD[1], 0.01):
        yield from probes_of_summaries(calls, region, rng, level)


def faults(spec: Spec, source: str) -> dict[str, str]:
    """The functions of a module that crash or give a wrong number, or are built on one, each with the evidence."""
    found: dict[str, str] = {}
    with np.errstate(all="ignore"):
        for probe in audit_probes(spec, loaded(source)):
            if probe.outcome in ("wrong", "crashed"):
                for function in (probe.function, *BUILT_ON.get(probe.function, ())):
                    found.setdefault(function, f"{probe.function} failed its audit: {probe.detail}")
    return found
