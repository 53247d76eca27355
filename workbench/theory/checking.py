"""Deciding every obligation of a model. The code for pullbacks and diagrams loads only if the model states some."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.language.models import Checkable
from workbench.prover.search import SECONDS
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import claims_of
from workbench.theory.obligations import Obligation, Report, is_picked
from workbench.theory.proof_graph import ProofGraph
from workbench.theory.prose import StatedValues
from workbench.theory.study import loaded, study
from workbench.theory.wording import censored_update

_BY_THEMSELVES = ("family", "likelihood", "prior", "update")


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


def check_only(model: Checkable, patterns: Sequence[str], seconds: float = SECONDS, thorough: bool = False) -> Report:
    """Decide the claims that the patterns pick, and all that those rest on.

    A claim about one law or about the update is decided by itself. Any other needs the whole model checked.
    """
    if not model.is_joint and all(pattern.partition(".")[0] in _BY_THEMSELVES for pattern in patterns):
        work = study(model, seconds)
        own = [claim.id for claim in claims_of(work.prover.spec)]
        if all(any(is_picked(claim, [pattern]) for claim in own) for pattern in patterns):
            found = work.obligations(thorough, patterns)
            if found and all(obligation.verdict != "unknown" for obligation in found):  # else another may explain it
                return Report(model.name, model.title, work.prover.spec, found, model.refutes)
    report = check(model, seconds, thorough)
    for pattern in (pattern for pattern in patterns if not any(is_picked(o.id, [pattern]) for o in report)):
        raise ModelError(
            f"{report.name}: {pattern!r} is no claim of this model; it has {', '.join(o.id for o in report)}"
        )
    return report.restricted(patterns)


def _add_pullback(graph: ProofGraph, pullback: Any) -> None:
    from workbench.theory.pullback_criteria import CLAIM, Criterion

    if graph.study.no_prior and hasattr(pullback, "space"):
        return graph.pullback(Obligation(CLAIM, "unknown", graph.study.no_prior), pullback.space, of_prior=False)
    try:
        criterion = Criterion(pullback, graph.spec, graph.prover.seconds)
        values = StatedValues(criterion.spec, criterion.pullback)
        return graph.pullback(criterion.decide(), pullback.space, "prior" in criterion.member.roles, values)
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
