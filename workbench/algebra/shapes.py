"""A value as a function of one variable, whatever its spelling: its factors, its exponent, its term ratio."""

from dataclasses import dataclass

from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.kernel.normal_form.values import Value


def whole(ratio: Ratio) -> int | None:
    return int(ratio.constant) if ratio.constant is not None and ratio.constant.q == 1 else None


@dataclass
class TermRatio:
    """f(x + 1)/f(x) = z * prod(x + a for a in tops) / prod(x + b for b in bottoms)."""

    z: Value
    tops: list[Ratio]
    bottoms: list[Ratio]


class Shape:
    """The value is exp(`exponent`) times each of `bases` to its power, times something free of x."""

    def __init__(self, value: Value, x: Value) -> None:
        self.value, self.x, self.algebra, self.atom = value, x, value.algebra, x.atom
        self.bases: dict[Ratio, Ratio] = {}
        exponent = ZERO
        for base, power in [*value.powers.items(), *((f, Ratio.of(k)) for f, k in value.ratio.factor()[1].items())]:
            if self.varies(base):
                base = base / base.top.leading_coefficient()
                self.bases[base] = self.bases.get(base, ZERO) + power
            elif self.varies(power):
                exponent = exponent + (power * self.algebra.log(self.algebra.of(base)).flat if base else power)
        if not self.varies(exponent.denominator):
            exponent = (
                sum((m * c for m, c in exponent.collect(self.varies(exponent)) if m.mask), ZERO) / exponent.denominator
            )
        self.exponent = exponent
        self.bases = {base: power for base, power in self.bases.items() if power}

    def varies(self, ratio: Ratio) -> int:
        return self.algebra.atoms.varying(ratio.mask, self.atom.bit)

    @property
    def inner(self) -> list[Atom]:
        """The functions of x that occur."""
        mask = union((self.exponent, *self.bases, *self.bases.values()))
        return self.algebra.atoms.of(self.algebra.atoms.varying(mask, self.atom.bit) & ~self.atom.bit)

    def polynomial(self, ratio: Ratio) -> list[Ratio] | None:
        """The coefficients, if it is a polynomial in x."""
        if self.varies(ratio) & ~self.atom.bit or self.varies(ratio.denominator):
            return None
        return [c / ratio.denominator for c in ratio.coefficients(self.atom.index)] if ratio else []

    def root(self, ratio: Ratio) -> Ratio | None:
        """Where it is 0, if it is linear in x."""
        terms = self.polynomial(ratio)
        return -terms[0] / terms[1] if terms and len(terms) == 2 else None

    def laurent(self) -> dict[int, Ratio] | None:
        """The exponent by powers of x, without its constant."""
        shift = self.exponent.denominator.degree(self.atom.index)
        terms = self.polynomial(self.exponent * self.x.ratio**shift)
        return None if terms is None else {k - shift: c for k, c in enumerate(terms) if c and k != shift}

    def parts(self, mask: int) -> list[Value]:
        """The value as a sum, by the monomials of its one factor that is a sum in the atoms of `mask`."""
        factors = self.value.ratio.factor()[1]
        sums = [f**k for f, k in factors.items() if k > 0 and len(f.collect(mask)) > 1]
        expanded = ONE
        for factor in sums:
            expanded = expanded * factor
        return self.split(expanded, [m * c for m, c in expanded.collect(mask)]) if sums else []

    def split(self, factor: Ratio, summands: list[Ratio]) -> list[Value]:
        """The value as a sum, from a factor of it as a sum."""
        return [
            self.algebra.value(self.value.ratio / factor * part, self.value.powers, s.ANY) for part in summands if part
        ]

    def term_ratio(self) -> TermRatio | None:
        """None unless the value is hypergeometric with linear factors."""
        laurent, x, ratio = self.laurent(), self.x.ratio, ONE
        if laurent is None or set(laurent) - {1}:
            return None
        for base, power in self.bases.items():
            (atom, *others), count = self.algebra.atoms.of(self.varies(base)), whole(power)
            if count is None or others:
                return None
            if atom is self.atom:
                ratio = ratio * (base.compose(atom.index, x + 1) / base) ** count
                continue
            if atom.op == "parity" and base == atom.ratio and atom.args[0].ratio == x:
                ratio = ratio * (-1) ** (count % 2)
                continue
            line = self.polynomial(atom.args[0].flat) if atom.op == "gamma" and base == atom.ratio else None
            slope = whole(line[1]) if line and len(line) == 2 else None
            if slope is None:
                return None
            for k in range(min(slope, 0), max(slope, 0)):
                ratio = ratio * (atom.args[0].flat + k) ** (count if slope > 0 else -count)
        found = TermRatio(self.algebra.exp(self.algebra.of(laurent.get(1, ZERO))), [], [])
        for factor, count in ratio.factor()[1].items():
            if self.varies(factor):
                root = self.root(factor)
                if root is None:
                    return None
                (found.tops if count > 0 else found.bottoms).extend([-root] * abs(count))
                ratio = ratio / (x - root) ** count
        found.z = found.z * ratio
        return found
