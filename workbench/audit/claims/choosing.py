"""Which test belongs to which claim. A new kind of claim adds its test here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from workbench.audit.claims import of_densities, of_diagrams, of_measures, of_pullbacks, of_statistics
from workbench.audit.claims.of_measures import UnseenAtoms
from workbench.audit.claims.of_updates import Bayes, Censored, with_any_covariances, with_mask
from workbench.audit.trials import Trial
from workbench.syntax import terms as t
from workbench.syntax.statements import Statement


@dataclass(frozen=True)
class Test:
    run: Callable[[Any], None]  # on a `Trial`, or on one of a joint model
    projects: bool = False  # whether it needs an index below its own
    least: int = 1  # the smallest index at which it says something
    needs_values: bool = True  # whether the claim fails where a formula has no value


_OF_A_LAW: dict[tuple[str, str], Callable[[Trial, str], None]] = {
    ("density", "normalized"): of_densities.normalized,
    ("density", "projective"): of_densities.projective,
    ("density", "beta_splits"): of_densities.beta_splits,
    ("levy", "normalized"): of_measures.levy_normalized,
    ("levy", "projective"): of_measures.levy_projective,
    ("laplace", "normalized"): of_measures.laplace_normalized,
    ("laplace", "projective"): of_measures.laplace_projective,
}


def _bayes(trial: Trial) -> Bayes:
    return UnseenAtoms(trial) if "levy" in trial.spec.operators else Bayes(trial)


_OF_A_MODEL = {
    "update.conjugate": Test(lambda trial: _bayes(trial).conjugate()),
    "update.any_covariance": Test(lambda trial: Bayes(trial).conjugate()),
    "update.projective": Test(lambda trial: _bayes(trial).projective(), projects=True),
    "update.predictive": Test(lambda trial: UnseenAtoms(trial).predictive()),
    "update.fixed_jumps": Test(lambda trial: UnseenAtoms(trial).fixed_jumps()),
    "posterior.commutes": Test(lambda trial: Bayes(trial).commutes(), projects=True, needs_values=False),
    "censored.conjugate": Test(lambda trial: Censored(trial).conjugate()),
    "censored.projective": Test(lambda trial: Censored(trial).projective(), projects=True),
    "statistic.sufficient": Test(of_statistics.sufficient, needs_values=False),
    "statistic.projective": Test(of_statistics.projective, projects=True, needs_values=False),
    "parameters.exist": Test(of_densities.parameters_exist, needs_values=False),
    "diagram.commutes": Test(of_diagrams.commutes),
    "pullback.criterion": Test(of_pullbacks.criterion, needs_values=False),
}


def chosen_test(statement: Statement) -> Test | None:
    role, _, property_ = statement.claim.partition(".")
    if statement.claim == "projectors.compose":
        return Test(of_diagrams.projectors_compose, least=1 if statement.model.listing else 3)
    if role not in statement.model.laws:
        return _OF_A_MODEL.get(statement.claim)
    form = t.tag(statement.model.laws[role].density)
    run = _OF_A_LAW.get((form if form in ("levy", "laplace") else "density", property_))
    return Test(lambda trial: run(trial, role), projects=property_ == "projective") if run else None


def with_own_variables(statement: Statement) -> Statement:
    """With those variables in the model that only the statement's update uses."""
    if statement.claim == "update.any_covariance":
        return replace(statement, model=with_any_covariances(statement.model))
    return replace(statement, model=with_mask(statement.model, statement.mask)) if statement.mask else statement
