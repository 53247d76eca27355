"""Prior against posterior for any conjugate model, on data simulated through its generated module."""

from types import ModuleType
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from workbench.codegen.emit.assembly import module_source
from workbench.codegen.lower.identifiers import Names
from workbench.prover.attempts import FAILURES
from workbench.report.figures import posteriors
from workbench.report.figures.example_sizes import CORRELATION, OBSERVATIONS
from workbench.runtime.posterior import Posterior
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import permutes, system_of
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.derivation import Derivation
from workbench.theory.obligations import Report


def draw(report: Report, derivation: Derivation, values: dict[str, list[Term]]) -> Figure | None:
    """None where the generated code cannot simulate from the model."""
    spec, module = derivation.spec, ModuleType("simulated")
    size, indexed = system_of(spec).example, system_of(spec).indexed
    try:
        exec(module_source(spec, claims={o.id: o.verdict for o in report}), vars(module))
        keywords = Names(variable.name for variable in spec.variables)
        options = {module.MODEL["options"]["size"]: size} if indexed else {}
        with np.errstate(all="ignore"):
            given = {keywords[name]: _array(spec[name].shape, entries, size) for name, entries in values.items()}
            prior = Posterior(module, **given, **options)
            posterior = prior.update(_first(prior.sample_predictive(1, n=OBSERVATIONS, rng=1)))
            return _kind(spec)(prior, posterior)
    except (*FAILURES, ModelError, NotImplementedError, ValueError):
        return None


def _first(draws: Any) -> Any:
    return tuple(part[0] for part in draws) if isinstance(draws, tuple) else draws[0]


def _array(shape: str, entries: list[Term], size: int) -> Any:
    """A matrix has correlations that fade with the distance."""
    numbers, span = [float(t.number(entry) or 0) for entry in entries], np.arange(size)
    if shape == "matrix":
        return CORRELATION ** abs(np.subtract.outer(span, span))
    return numbers[0] if shape == "scalar" else np.array(numbers)


def _kind(spec: Spec) -> Any:
    """By the domains: of rankings, a measure, hazards for data that only fall, a function, or anything else."""
    parameter, data = (spec[spec.laws[role].drawn[0]] for role in ("prior", "likelihood"))
    domain, before = parameter.domain, ("at", data.name, t.add(t.INDEX, t.MINUS_ONE))
    if any(map(permutes, spec.variables)):
        return posteriors.ranking_probabilities
    if system_of(spec).is_tree and parameter.shape == "vector":
        return posteriors.tree_splits
    if parameter.shape == "vector" and domain.total == t.ONE:
        return posteriors.distribution_function
    if (
        parameter.shape == "vector"
        and (domain.low, domain.high) == (t.ZERO, t.ONE)
        and before in t.walk(data.domain.high or t.ONE)
    ):
        return posteriors.survival_curve
    return posteriors.regression if parameter.shape == "vector" and not domain.terms else posteriors.coordinates
