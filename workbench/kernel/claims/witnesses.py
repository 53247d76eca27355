"""What every refutation has: a size, exact values, and two sides that are shown unequal exactly or by balls.

A variable with a Lebesgue density stays a symbol whose signs are read at its value, and must be strict there. So the
sides differ on a neighbourhood of the point, and a change on a null set refutes nothing.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

WRITTEN_OUT = 12  # beyond this size, all coordinates but the last few have the same value


def layout_of(size: int, tail: int) -> Layout:
    if size <= WRITTEN_OUT:
        return Layout(size - tail, None, tail)
    return Layout(WRITTEN_OUT, size - WRITTEN_OUT - tail, tail, exact=True)


def at_witness(
    proof: Proof, method: Method, check: Callable[[Reader], Any], tail: int = 0, large: bool = False
) -> None:
    """A check at the method's `size` and `point`, which is pairs of a term and a number."""
    size, point = method["size"], {term: Fraction(value[1], value[2]) for term, value in method["point"]}
    if not isinstance(size, int) or size < 1 + bool(tail) or (size > WRITTEN_OUT and not large):
        raise Unable("a witness needs a small size")
    if size > WRITTEN_OUT:
        bare = [term[2] if term[0] == "copy" else term for term in point]
        own = [t.number(term[2]) or 0 for term in bare if term[0] == "at" and term[2] != t.INDEX]
        if size - tail <= WRITTEN_OUT or any(position <= size - tail for position in own):
            raise Unable("a large witness gives one value to all coordinates but the last")
    proof.at_point(method["kind"], layout_of(size, tail), point, lambda reader: lambda: check(reader))


def declare(parent: View, names: Iterable[str], drawn: Iterable[str] = (), tag: str = "") -> Declaring:
    """Variables anywhere in their domains; in a witness, at values that are shown to lie there."""
    view = Declaring(parent, names, drawn, tag=tag)
    for name in () if view.point is None else view.rules:
        if not view.in_domain(name):
            raise Unable(f"{name} lies outside its domain")
    return view


def density(view: View, role: str, term: Term | None = None) -> Value:
    """Zero outside the domain."""
    spec = view.scope.spec
    inside = all(map(view.in_domain, spec.in_order(spec.laws[role].drawn)))
    return view.number(term or spec.laws[role].density) if inside else view.algebra.zero


def differ(proof: Proof, left: Value, right: Value, **shown: Any) -> None:
    if equal(left, right) or (left - right).sign not in s.STRICT:
        raise Unable("the two sides could not be shown unequal", left, right)
    proof.record("unequal", left=left, right=right, **shown)
