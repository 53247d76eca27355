"""The search for a verdict on a hypothesis of the limit theorems."""

from collections.abc import Iterable

from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule
from workbench.prover.attempts import Outcome
from workbench.prover.search import Prover

TRIALS = 12  # points at each size, in the search for a witness
TWO_STEPS = (3, 2)  # a size and a number of steps, for a system in which one step does not reach an index


def search(prover: Prover, claim: str, *stages: Iterable[AnyRule]) -> Outcome:
    """The first rule that the kernel accepts. Each stage has the prover's time, and all share its lemmas."""
    failures: list[Unable] = []
    certificate = next(filter(None, (prover.first(claim, stage, failures, patient=True) for stage in stages)), None)
    return Outcome(certificate, failures[0] if failures else None)
