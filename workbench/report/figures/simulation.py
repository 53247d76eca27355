"""Prior against posterior for any conjugate model, on data simulated through its generated module."""

from types import ModuleType
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from workbench.codegen.emit.assembly import module_source
from workbench.codegen.lower.identifiers import Names
from workbench.prover.attempts import FAILURES
from workbench.prover.points import Point
from workbench.report.figures import posteriors
from workbench.runtime.posterior import Posterior
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import permutes, system_of
from workbench.syntax.spec import Spec
from workbench.syntax.terms import name_of
from workbench.theory.derivation import Derivation
from workbench.theory.obligations import Report

OBSERVATIONS = 20


def draw(report: Report, derivation: Derivation) -> Figure | None:
    """None where the generated code cannot simulate from the model."""
    spec, module = derivation.spec, ModuleType("simulated")
    size, indexed = system_of(spec).example, system_of(spec).indexed
    try:
        exec(module_source(spec, claims={o.id: o.verdict for o in report}), vars(module))
        keywords = Names(variable.name for variable in spec.variables)
        options = {module.MODEL["options"]["size"]: size} if indexed else {}
        with np.errstate(all="ignore"):
            prior = Posterior(
                module, **{keywords[name]: value for name, value in _simple_values(spec, size).items()}, **options
            )
            posterior = prior.update(_first(prior.sample_predictive(1, n=OBSERVATIONS, rng=1)))
            return _kind(spec)(prior, posterior)
    except (*FAILURES, ModelError, NotImplementedError, ValueError):
        return None


def _first(draws: Any) -> Any:
    return tuple(part[0] for part in draws) if isinstance(draws, tuple) else draws[0]


def _simple_values(spec: Spec, size: int) -> dict[str, Any]:
    """The simplest in each domain; a matrix has correlations that fade with the distance."""
    names = spec.closure(spec.hyperparameters + spec.known)
    point, span = Point(spec, size, 0), np.arange(size)
    point.draw(point.reader, names)
    values: dict[str, Any] = {}
    for variable in map(spec.__getitem__, spec.hyperparameters + spec.known):
        own = [float(value) for term, value in point.values.items() if name_of(term) == variable.name]
        smooth = 0.8 ** abs(np.subtract.outer(span, span))
        values[variable.name] = {"scalar": own[0], "vector": np.array(own), "matrix": smooth}[variable.shape]
    return values


def _kind(spec: Spec) -> Any:
    """By the domains: of rankings, a measure, hazards for data that only fall, a function, or anything else."""
    parameter, data = (spec[spec.laws[role].drawn[0]] for role in ("prior", "likelihood"))
    domain, before = parameter.domain, ("at", data.name, t.add(t.INDEX, t.MINUS_ONE))
    if any(map(permutes, spec.variables)):
        return posteriors.ranking_probabilities
    if parameter.shape == "vector" and domain.total == t.ONE:
        return posteriors.distribution_function
    if (
        parameter.shape == "vector"
        and (domain.low, domain.high) == (t.ZERO, t.ONE)
        and before in t.walk(data.domain.high or t.ONE)
    ):
        return posteriors.survival_curve
    return posteriors.regression if parameter.shape == "vector" and not domain.terms else posteriors.coordinates
