"""The one door to a verdict: run a proof of a claim, or of its negation, and return it only if every step holds."""

from dataclasses import dataclass
from typing import Any

from workbench.display import Displayed
from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.proof import Advisor, Proof, Step
from workbench.rules.systems import rules
from workbench.syntax.spec import Spec


@dataclass(frozen=True)
class Theorem(Displayed):
    """`verdict` is "proved", "refuted" or "bounded". Only `establish` makes one."""

    spec: Spec
    claim: str
    verdict: str
    method: Method
    steps: list[Step]


def establish(
    spec: Spec, claim: str, method: Method, advisor: Advisor, lemmas: dict[Any, Any] | None = None
) -> Theorem:
    """A method with a `kind` is a witness. Raises `Unable` if anything is not justified."""
    if "up_to" in method and not (isinstance(method["up_to"], int) and method["up_to"] >= 2):
        raise Unable("a bound on the size is at least 2")
    proof = Proof(spec, advisor, lemmas)
    rules.run(proof, claim, method)
    verdict = "refuted" if "kind" in method else "bounded" if "up_to" in method else "proved"
    return Theorem(spec, claim, verdict, method, proof.steps)
