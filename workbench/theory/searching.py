"""The search for a verdict on a hypothesis of the limit theorems."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.kernel.errors import Unable
from workbench.prover.attempts import Method
from workbench.prover.search import Outcome, Prover
from workbench.theory.obligations import Obligation

TRIALS = 12  # points at each size, in the search for a witness
TWO_STEPS = {"size": 3, "steps": 2}  # for a system in which one step does not reach an index


def search(prover: Prover, claim: str, *stages: Iterable[Method]) -> Outcome:
    """The first method that the kernel accepts. Each stage has the prover's time, and all share its lemmas."""
    failures: list[Unable] = []
    theorem = next(filter(None, (prover.first(claim, stage, failures) for stage in stages)), None)
    return Outcome(theorem, failures[0] if failures else None)


def told(claim: str, outcome: Outcome, proved: str, refuted: str = "") -> Obligation:
    """The obligation, with words for what its verdict says."""
    obligation = Obligation.of(claim, outcome)
    return replace(obligation, reason={"proved": proved, "refuted": refuted}.get(obligation.verdict, obligation.reason))


def constant_method(prover: Prover) -> Method:
    """What a method needs to say of a likelihood that was given without its constant."""
    if not prover.spec.laws["likelihood"].normalize:
        return {}
    theorem = prover.with_constant("likelihood")
    if theorem is None:
        raise Unable("the likelihood's normalising constant has no closed form")
    return {"mass": dict(theorem.method)}
