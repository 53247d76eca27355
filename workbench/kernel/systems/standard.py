"""The rules for densities on coordinates, to which the other systems are reduced."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from workbench.kernel import laws, limits, updates, witnesses
from workbench.kernel.errors import Unable
from workbench.kernel.laws import Method
from workbench.kernel.proof import Proof
from workbench.kernel.scope import Layout
from workbench.kernel.views import Declaring, Reader, View
from workbench.language.spec import Spec


def run(proof: Proof, claim: str, method: Method) -> None:
    role, _, property_ = claim.partition(".")
    if claim in limits.CLAIMS:
        limits.run(proof, claim, method)
    elif "kind" in method:
        witnesses.refute(proof, claim, method)
    elif role == "update":
        {"conjugate": updates.conjugate, "projective": updates.update_projective}[property_](proof, method)
    else:
        {"normalized": laws.normalized, "projective": laws.projective}[property_](proof, role, method)


def about(proof: Proof, spec: Spec) -> Proof:
    """The same proof, continued on a model that the kernel has made from the given one."""
    return Proof(spec, proof.advisor, proof.proved.setdefault(("about", spec.digest), {}), proof.steps)


def through(proof: Proof, spec: Spec, claim: str, method: Method, why: str) -> None:
    """Prove the claim of a model for which it implies the given one."""
    proof.record("reduce", text=why)
    run(about(proof, spec), claim, method)


def at_witness(
    proof: Proof, method: Method, tail: int, check: Callable[[Reader], Any], size: int | None = None
) -> None:
    """Run a check at the method's `values`, with every coordinate written out."""
    size = method["size"] if size is None else size
    if not isinstance(size, int) or not 1 + bool(tail) <= size <= witnesses.WRITTEN_OUT:
        raise Unable("a witness needs a small size")
    point = {term: Fraction(value[1], value[2]) for term, value in method["values"]}
    proof.at_point(method["kind"], Layout(size - tail, None, tail), point, lambda reader: lambda: check(reader))


def declare(parent: View, names: Iterable[str], drawn: Iterable[str] = ()) -> Declaring:
    """Variables anywhere in their domains; in a witness, at values that are shown to lie there."""
    view = Declaring(parent, names, drawn)
    if view.point is not None and not all(map(view.in_domain, view.rules)):
        raise Unable("the point lies outside a domain")
    return view


def differ(proof: Proof, left: Any, right: Any, **shown: Any) -> None:
    witnesses.Witness(proof, "", {}).differ(left, right, **shown)
