"""What every refutation has: a size, exact values, and two sides that are shown unequal exactly or by balls.

A variable with a Lebesgue density stays a symbol whose signs are read at its value, and must be strict there. So the
sides differ on a neighbourhood of the point, and a change on a null set refutes nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from workbench.kernel.failures import Unable
from workbench.kernel.inference import Refutation
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import Unequal
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.statements import Point, Witness
from workbench.syntax.terms import Term

WRITTEN_OUT = 12  # beyond this size, all coordinates but the last few have the same value


def layout_of(size: int, tail: int) -> Layout:
    if size <= WRITTEN_OUT:
        return Layout(size - tail, None, tail)
    return Layout(WRITTEN_OUT, size - WRITTEN_OUT - tail, tail, exact=True)


@dataclass(frozen=True, kw_only=True)
class AtAPoint(Refutation):
    """A rule that refutes a claim at one size, where the variables have the values in `point`."""

    size: int
    point: Point = ()


def at_witness(
    proof: Proof, witness: Witness, check: Callable[[Reader], object], tail: int = 0, large: bool = False
) -> None:
    """Run a check at the witness's size and point. Only a `large` witness may pass the sizes that are written out."""
    size, point = witness.size, {term: _rational(value) for term, value in witness.point}
    if not isinstance(size, int) or size < 1 + bool(tail) or (size > WRITTEN_OUT and not large):
        raise Unable("a witness needs a small size")
    if size > WRITTEN_OUT and (size - tail <= WRITTEN_OUT or any(_is_early(term, size - tail) for term in point)):
        raise Unable("a large witness gives one value to all coordinates but the last")
    proof.at_point(witness.kind, layout_of(size, tail), point, lambda reader: lambda: check(reader))


def _rational(term: Term) -> Fraction:
    value = t.number(term)
    if value is None:
        raise Unable("the values of a witness are rational numbers")
    return value


def _is_early(term: Term, last: int) -> bool:
    """Whether it names one coordinate, at a position up to `last`."""
    match term:
        case ("copy", _, variable):
            return _is_early(variable, last)
        case ("at", _, position) if position != t.INDEX:
            return (t.number(position) or 0) <= last
    return False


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


def differ(proof: Proof, left: Value, right: Value, **about: Any) -> None:
    """Check that two values differ. `about` fills the other fields of the `Unequal`."""
    if equal(left, right) or (left - right).sign not in s.STRICT:
        raise Unable("the two sides could not be shown unequal", left, right)
    proof.record(Unequal(left=left, right=right, **about))
