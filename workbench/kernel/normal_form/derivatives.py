"""The derivative of a value. Only smooth functions have one, so it is right wherever the value is defined."""

from collections.abc import Callable

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.elementary import HALF, cosine, pi, sine
from workbench.kernel.normal_form.ratios import ZERO, Ratio
from workbench.kernel.normal_form.values import Value

_SLOPES: dict[str, Callable[[Value], Value]] = {
    "log": lambda z: 1 / z,
    "cos": lambda z: -sine(z),
    "sin": cosine,
    "atan": lambda z: 1 / (1 + z**2),
    "erf": lambda z: 2 * z.algebra.exp(-(z**2)) / pi(z.algebra) ** HALF,
}


def slope(value: Value, x: Value) -> Value:
    """By the chain rule, through each atom that varies with x."""
    algebra, ratio = value.algebra, value.flat
    top, bottom, total = ratio.numerator, ratio.denominator, algebra.zero
    for atom in algebra.atoms.of(algebra.atoms.varying(ratio.mask, x.mask)):
        outer = (_partial(top, atom) * bottom - _partial(bottom, atom) * top) / bottom**2
        total += algebra.of(outer) * _of_atom(atom, x)
    return total


def _partial(polynomial: Ratio, atom: Atom) -> Ratio:
    return Ratio(polynomial.top.derivative(atom.index)) if polynomial.mask & atom.bit else ZERO


def _of_atom(atom: Atom, x: Value) -> Value:
    algebra = x.algebra
    if atom.op == "variable":
        return algebra.of(int(atom.bit == x.mask))
    if atom.op == "pow":
        base, exponent = atom.args
        return slope(algebra.of(exponent * algebra.log_atom(base) if base else exponent), x) * atom.ratio
    if atom.op not in _SLOPES:
        raise Unable("the derivative of a function is not known", algebra.of(atom.ratio))
    return _SLOPES[atom.op](atom.args[0]) * slope(atom.args[0], x)
