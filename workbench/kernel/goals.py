"""The one door to a verdict: run a proof of a claim, or of its negation, and return it only if every step holds."""

from dataclasses import dataclass
from typing import Any

from workbench.kernel import laws, updates, witnesses
from workbench.kernel.errors import Unable
from workbench.kernel.laws import Method
from workbench.kernel.proof import Advisor, Proof, Step
from workbench.language.spec import Spec


@dataclass(frozen=True)
class Theorem:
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
    proof, (role, _, property_) = Proof(spec, advisor, lemmas), claim.partition(".")
    if "up_to" in method and not (isinstance(method["up_to"], int) and method["up_to"] >= 2):
        raise Unable("a bound on the size is at least 2")
    if role not in spec.laws and not (role == "update" and "prior" in spec.laws):
        raise Unable(f"the model has no {role}")
    if "kind" in method:
        witnesses.refute(proof, claim, method)
    elif role == "update":
        {"conjugate": updates.conjugate, "projective": updates.update_projective}[property_](proof, method)
    else:
        {"normalized": laws.normalized, "projective": laws.projective}[property_](proof, role, method)
    verdict = "refuted" if "kind" in method else "bounded" if "up_to" in method else "proved"
    return Theorem(spec, claim, verdict, method, proof.steps)
