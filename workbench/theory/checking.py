"""Deciding every obligation of a model. The code for pullbacks and diagrams loads only if the model states some."""

from pathlib import Path
from typing import Any

from workbench.language.models import Checkable
from workbench.prover.search import SECONDS
from workbench.syntax.errors import ModelError
from workbench.theory.obligations import Obligation, Report
from workbench.theory.proof_graph import ProofGraph
from workbench.theory.study import loaded, study
from workbench.theory.wording import censored_update


def check(model: Checkable | str | Path, seconds: float = SECONDS, thorough: bool = False) -> Report:
    """Decide every claim of a model.

    `seconds` limits the processor time of each stage of the search, for each claim. With `thorough`, the second
    checker tests each verdict at more points and larger sizes.
    """
    model = loaded(model)
    if model.is_joint:
        from workbench.theory.joint.joint_claims import check_joint

        return check_joint(model, seconds, thorough)
    work = study(model, seconds)
    model, graph = work.model, ProofGraph(work, thorough)
    graph.limit()
    if "likelihood" in graph.spec.laws:
        graph.conjugacy()
    try:
        if model.pullback is None:
            graph.no_pullback()
        else:
            _add_pullback(graph, model.pullback)
        diagrams = _add_diagrams(graph, model.diagrams) if model.diagrams else ()
        if model.claims:
            from workbench.theory.joint.joint_claims import own_claims

            graph.add(*own_claims(model, seconds, thorough))
        for claim in sorted(set(model.refutes) - set(graph.nodes)):
            raise ModelError(f"`refutes` names {claim!r}, which is no claim of this model")
    except ModelError as error:
        raise ModelError(f"{model.name}: {error}") from None
    obligations = list(graph.nodes.values())
    return Report(model.name, model.title, graph.spec, obligations, model.refutes, tuple(graph.notes), diagrams)


def _add_pullback(graph: ProofGraph, pullback: Any) -> None:
    from workbench.theory.pullback_criteria import CLAIM, Criterion

    if graph.study.no_prior and hasattr(pullback, "space"):
        return graph.pullback(Obligation(CLAIM, "unknown", graph.study.no_prior), pullback.space, of_prior=False)
    try:
        criterion = Criterion(pullback, graph.spec, graph.prover.seconds)
        return graph.pullback(criterion.decide(), pullback.space, of_prior="prior" in criterion.member.roles)
    except ModelError as error:
        raise ModelError(f"`pullback`: {error}") from None


def _add_diagrams(graph: ProofGraph, diagrams: Any) -> tuple[Any, ...]:
    from workbench.theory.censoring import censored
    from workbench.theory.diagrams import CENSORED, Diagram

    if not isinstance(diagrams, list | tuple) or not all(isinstance(diagram, Diagram) for diagram in diagrams):
        raise ModelError("`diagrams` must be a list of Diagram objects")
    for diagram in diagrams:
        if diagram.claim in graph.nodes:
            raise ModelError(f"the claim {diagram.claim} is made twice")
        if diagram.claim != CENSORED:
            graph.add(diagram.check(graph.prover.seconds, graph.thorough))
        elif "prior" not in graph.spec.laws:
            raise ModelError("censoring is for a model with a likelihood and a prior")
        else:
            graph.add(*(obligation.given(graph.nodes["limit.marginals"]) for obligation in censored(graph.prover)))
            theorem = graph.nodes[CENSORED].theorem
            graph.notes += [censored_update(theorem.statement)] if theorem and theorem.verdict == "proved" else []
    return tuple(diagrams)
