"""The rules for densities on coordinates, to which the other systems are reduced, and what those systems share."""

from collections.abc import Callable
from typing import Any

from workbench.kernel.claims import laws, refutations, updates, witnesses
from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader
from workbench.rules import limits
from workbench.syntax.spec import Spec


def run(proof: Proof, claim: str, method: Method) -> None:
    role, _, property_ = claim.partition(".")
    if claim in limits.CLAIMS:
        limits.run(proof, claim, method)
    elif "kind" in method:
        refutations.refute(proof, claim, method)
    elif role == "update":
        {"conjugate": updates.conjugate, "projective": updates.update_projective}[property_](proof, method)
    else:
        {"normalized": laws.normalized, "projective": laws.projective}[property_](proof, role, method)


def only(method: Method, *choices: str) -> None:
    """The verdict, the constant and the update are read off a method, so a rule must refuse what it does not check."""
    if unread := set(method) - set(choices):
        raise Unable(f"this rule takes no choice of {min(unread)!r}")


def about(proof: Proof, spec: Spec) -> Proof:
    """The same proof, continued on a model that the kernel has made from the given one."""
    return Proof(spec, proof.advisor, proof.proved.setdefault(("about", spec.digest), {}), proof.steps)


def at_witness(proof: Proof, method: Method, check: Callable[[Reader], Any], tail: int = 0) -> None:
    """At the method's `values`, which unlike a `point` leave out what is enumerated or has no density."""
    witnesses.at_witness(proof, {**method, "point": method["values"]}, check, tail)
