"""Rigorous enclosures of values whose atoms all have numbers. A ball that is not finite decides nothing."""

from collections.abc import Callable
from typing import Protocol

from flint import arb, ctx

from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom, Atoms
from workbench.kernel.normal_form.ratios import Ratio

_FUNCTIONS: dict[str, Callable[..., arb]] = {
    "pi": arb.pi,
    "abs": abs,
    "digamma": arb.digamma,
    "besseli": lambda order, z: z.bessel_i(order),
    # K falls as its argument grows, and its values at the ends are far tighter than that of a wide ball.
    "besselk": lambda order, z: z.upper().bessel_k(order).union(z.lower().bessel_k(order)) if z > 0 else arb.nan(),
    "lowergamma": lambda a, z: z.gamma_lower(a),
    "hyp1f1": lambda a, b, z: z.hypgeom_1f1(a, b),
    "hyp2f1": lambda a, b, c, z: z.hypgeom_2f1(a, b, c),
    "hyperu": lambda a, b, z: z.hypgeom_u(a, b),
    **{op: getattr(arb, op) for op in ["log", "gamma", "sqrt", "cos", "sin", "atan", "erf", "zeta", "max", "min"]},
}


class Factored(Protocol):
    """What is read of a `Value`."""

    ratio: Ratio
    powers: dict[Ratio, Ratio]


class Balls:
    """Encloses at the current precision. `given` holds balls for some atoms, by index."""

    def __init__(self, atoms: Atoms, given: dict[int, arb] | None = None) -> None:
        self.atoms, self.known = atoms, dict(given or {})

    def value(self, value: Factored) -> arb:
        result = self.ratio(value.ratio)
        for base, exponent in value.powers.items():
            result *= self._power(base, exponent)
        return result

    def ratio(self, ratio: Ratio) -> arb:
        total = arb(0)
        for coefficient, powers in ratio.monomials():
            term = arb(coefficient)
            for index, exponent in powers:
                term *= _whole_power(self.atom(self.atoms[index]), exponent)
            total += term
        return total if ratio.bottom is None else total / self.ratio(ratio.denominator)

    def _power(self, base: Ratio, exponent: Ratio) -> arb:
        return (self.ratio(exponent) * (self.ratio(base).log() if base else 1)).exp()

    def atom(self, atom: Atom) -> arb:
        if atom.index not in self.known:
            self.known[atom.index] = self._enclose(atom)
        return self.known[atom.index]

    def _enclose(self, atom: Atom) -> arb:
        if atom.near is not None:
            return arb(atom.near)
        if atom.op == "pow":
            return self._power(*atom.args)
        if atom.op == "sum" and atom.numeric:
            body, group, last = atom.args
            positions = range(group.first, int(last.constant) + 1)
            return sum((Balls(self.atoms, {group.atom.index: arb(k)}).ratio(body) for k in positions), arb(0))
        if atom.op in _FUNCTIONS:
            return _FUNCTIONS[atom.op](*map(self.value, atom.args))
        return arb.nan()  # a jump, or a variable without a value


def _whole_power(ball: arb, exponent: int) -> arb:
    return ball**exponent if ball > 0 or ball < 0 or exponent == 1 else ball * _whole_power(ball, exponent - 1)


def sign_by_balls(atoms: Atoms, ratio: Ratio) -> int:
    for precision in (64, 256, 2048):
        with ctx.workprec(precision):
            ball = Balls(atoms).ratio(ratio)
        if ball > 0 or ball < 0:
            return s.of_number(ball)
    return s.ANY
