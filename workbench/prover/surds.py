"""Cancelling a factor that the top and the bottom of an integrand share only through a square root."""

from workbench.algebra.shapes import Shape
from workbench.kernel.analysis.exact_moves import Parts
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.ratios import ONE, Ratio
from workbench.prover.integral_moves import Proposal


def cancelled(shape: Shape) -> Proposal | None:
    """Polynomials do not know that sqrt(3)**2 is 3. A factor below cancels if its norm does, which has no roots."""
    algebra, ratio = shape.algebra, shape.value.ratio
    for factor in ratio.denominator.factor()[1] if ratio.denominator.mask & algebra.atoms.related else ():
        if not shape.varies(factor) or not shape.varies(ratio.numerator):
            continue
        conjugates, norm = _conjugates(shape, factor)
        quotient = algebra.of(ratio.numerator * conjugates).flat / norm if norm else None
        if quotient and not shape.varies(quotient.denominator):
            return Parts((algebra.value(quotient * factor / ratio.denominator, shape.value.powers, s.ANY),))
    return None


def _conjugates(shape: Shape, factor: Ratio) -> tuple[Ratio, Ratio]:
    """A multiplier that clears a polynomial of its constant square roots, and the product."""
    algebra, multiplier, norm = shape.algebra, ONE, factor
    for root in reversed(algebra.atoms.of(factor.mask & algebra.atoms.related)):
        if root.op == "pow" and norm.mask & root.bit and not shape.varies(root.ratio):
            conjugate = norm.compose(root.index, -root.ratio)
            multiplier, norm = multiplier * conjugate, algebra.of(norm * conjugate).flat
    return multiplier, norm
