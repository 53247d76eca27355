"""Recognising integrals of Bessel functions: a pair as a convolution, and one as a mixture."""

from collections.abc import Iterator

from workbench.algebra.shapes import Shape
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.elementary import HALF
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio
from workbench.kernel.normal_form.values import Value
from workbench.prover.integral_moves import Proposal, mixture, substitution, table


def _factors(shape: Shape, op: str) -> list[Atom]:
    """The Bessel functions of a fixed order that are factors of the integrand."""
    plain = [atom for atom in shape.inner if atom.op == op and shape.bases.get(atom.ratio) == ONE]
    return [atom for atom in plain if not shape.varies(atom.args[0].flat)]


def mixtures(shape: Shape) -> Iterator[Proposal]:
    for order, z in (atom.args for atom in _factors(shape, "besselk")):
        yield mixture("bessel", p=order, a=z**2 / 4, b=1)
    for order, z in (atom.args for atom in _factors(shape, "besseli")):
        yield mixture("bessel series", a=order + 1, z=z**2 / 4)


def convolutions(shape: Shape, span: Range) -> Iterator[Proposal]:
    """Of two Bessel functions of the roots of polynomials."""
    pair = _factors(shape, "besselk" if span == Range(None, None) else "besseli")
    squares = [shape.polynomial((atom.args[1] ** 2).flat) or [] for atom in pair]
    if span == Range(None, None) and list(map(len, squares)) == [3, 3]:
        yield _on_the_line(shape, pair, squares)
    elif span.low is not None and span.high is not None and list(map(len, squares)) == [2, 2]:
        if span.low or span.high.constant != 1:
            yield substitution("linear", a=span.low, b=span.high - span.low)
            return
        first, second = (1, 0) if squares[0][0] else (0, 1)
        a, b = (shape.algebra.of(square) ** HALF for square in (squares[first][1], squares[second][0]))
        yield table("sonine", p=pair[first].args[0], q=pair[second].args[0], a=a, b=b)


def _on_the_line(shape: Shape, pair: list[Atom], squares: list[list[Ratio]]) -> Proposal:
    centres = [-terms[1] / terms[2] / 2 for terms in squares]
    widths = [shape.algebra.of(terms[0] / terms[2] - centre**2) for terms, centre in zip(squares, centres, strict=True)]
    shared = {"m": centres[0], "k": centres[1], "c": shape.algebra.of(squares[0][2]) ** HALF}
    if all(widths):
        return table("two roots", a=widths[0] ** HALF, b=widths[1] ** HALF, **shared)
    return table("two distances", a=_power(shape, pair[0]) + HALF, b=_power(shape, pair[1]) + HALF, **shared)


def _power(shape: Shape, bessel: Atom) -> Value:
    """Of the distance in its argument. The order itself is known only up to its sign."""
    (distance,) = shape.algebra.atoms.of(shape.varies(bessel.args[1].ratio))
    return shape.algebra.of(shape.bases.get(distance.ratio, ZERO) + shape.bases.get(distance.pivot or ZERO, ZERO))
