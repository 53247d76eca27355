"""The normal form. A value is a rational function of atoms, times positive bases raised to rational functions.

Every operation checks that it is defined throughout the current case, so a value is a real number at each of
the case's points, and each rewrite is an identity there.
"""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq

from workbench.kernel.errors import Unable, Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.ratios import ONE, ZERO, Number, Ratio, remembered

if TYPE_CHECKING:
    from workbench.kernel.normal_form.algebra import Algebra

E = ZERO  # stands for the base e
Powers = dict[Ratio, Ratio]  # exponents, by base
Operand: TypeAlias = "Value | Ratio | Number"
LARGEST_POWER = 5000  # of anything, that is multiplied out
LARGEST_POWER_OF_A_SUM = 200  # beyond it, a power of a positive sum keeps its exponent
LARGEST_SHIFT = 24  # the same for the whole part of a symbolic exponent, or of the argument of a gamma function


class Value:
    """A real number at each point of a case: `ratio` times each base to its exponent.

    `hint` holds the signs that the way it was built allows. It may rest on the ranges of the generic members at
    `level`, and so says nothing where their classes are empty.
    """

    __slots__ = ("algebra", "ratio", "powers", "hint", "level", "constant", "mask", "key")
    constant: Any  # the rational number that it is, or None
    mask: int  # the atoms that occur in it
    key: Hashable  # the same for two values just if their normal forms are

    def __init__(self, algebra: "Algebra", ratio: Ratio, powers: Powers, hint: int = s.ANY, level: int = 0) -> None:
        self.algebra, self.ratio, self.hint = algebra, ratio, hint
        self.level, self.mask = level, ratio.mask
        if not powers or ratio is ZERO:
            self.powers: Powers = {}
            self.constant, self.key = ratio.constant, ratio
            return
        self.powers, self.constant, self.key = powers, None, (ratio, frozenset(powers.items()))
        for base, exponent in powers.items():
            self.mask |= base.mask | exponent.mask

    @property
    def whole(self) -> int | None:
        """The whole number that it is, or None."""
        is_whole = self.constant is not None and self.ratio.has_whole_coefficients()
        return self.ratio.whole_part() if is_whole else None

    @property
    def atom(self) -> Atom:
        """The atom of a value that is one variable."""
        (atom,) = self.algebra.atoms.of(self.mask)
        return atom

    @property
    def uses(self) -> int:
        """The atoms that it depends on, at any depth."""
        return self.algebra.atoms.uses(self.mask)

    @property
    def sign(self) -> int:
        if self.hint in s.STRICT:
            return self.hint
        return self.hint & self.algebra.signs.of(self.ratio) or self.hint

    def __bool__(self) -> bool:
        return self.ratio is not ZERO

    def __add__(self, other: Operand) -> "Value":
        other = other if type(other) is Value else self.algebra.of(other)
        if self.ratio is ZERO or other.ratio is ZERO:
            return other if self.ratio is ZERO else self
        hint, level = s.PLUS[self.hint][other.hint], self.level | other.level
        if self.powers == other.powers and not (
            self.algebra.exponentials and self.algebra.exponentials & (self.ratio.mask | other.ratio.mask)
        ):
            return Value(self.algebra, self.ratio + other.ratio, self.powers, hint, level)
        common = {base: exponent for base, exponent in self.powers.items() if base in other.powers}
        left, right = (self.algebra.flat(v.ratio, merged(v.powers, common, -1)) for v in (self, other))
        return self.algebra.value(left + right, common, hint, level)

    def __mul__(self, other: Operand) -> "Value":
        other = other if type(other) is Value else self.algebra.of(other)
        hint, level = s.TIMES[self.hint][other.hint], self.level | other.level
        ratio = self.ratio * other.ratio
        if (self.powers and other.powers) or self.algebra.atoms.related & ratio.mask:
            return self.algebra.value(ratio, merged(self.powers, other.powers), hint, level)
        return Value(self.algebra, ratio, self.powers or other.powers, hint, level)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Value":
        return Value(self.algebra, -self.ratio, self.powers, s.flip(self.hint), self.level)

    def __sub__(self, other: Operand) -> "Value":
        return self + -other

    def __rsub__(self, other: Operand) -> "Value":
        return -self + other

    def __truediv__(self, other: Operand) -> "Value":
        if isinstance(other, int):
            return self * (ONE / other)
        return self * self.algebra.of(other) ** -1

    def __rtruediv__(self, other: Operand) -> "Value":
        return self**-1 * other

    def __pow__(self, exponent: Operand) -> "Value":
        algebra, exponent = self.algebra, self.algebra.of(exponent)
        whole = exponent.whole
        if whole is None:
            return algebra.power(self, exponent)
        if whole in (0, 1):
            return self if whole else algebra.one
        if abs(whole) > LARGEST_POWER_OF_A_SUM and self.sign == s.POSITIVE and not expands(self.ratio, exponent.ratio):
            return algebra.power(self, exponent)
        if abs(whole) > LARGEST_POWER:
            raise Unable(f"a whole power beyond {LARGEST_POWER}")
        if whole < 0:
            self.require(s.NONZERO, "a division by zero")
        powers = {base: power * exponent.ratio for base, power in self.powers.items()}
        hint = s.raised(self.hint, whole) & (s.NONZERO if whole < 0 else s.ANY)
        return algebra.value(self.ratio**whole, powers, hint, self.level)

    def decide(self, allowed: int) -> bool:
        """Whether the sign is among `allowed`. Raises `Undecided` unless the answer is the same throughout the case."""
        if not self.hint & ~allowed:
            return True
        sign = self.sign
        if sign & allowed and sign & ~allowed:
            two_cases = self.is_integer and sign == s.ANY and allowed not in (s.NULL, s.NONZERO)
            cut = fmpq(1 if allowed in (s.POSITIVE, s.NONPOSITIVE) else -1, 2) if two_cases else 0
            raise Undecided("a sign could not be decided", self - cut)
        return bool(sign & allowed)

    def require(self, allowed: int, otherwise: str) -> None:
        if not self.decide(allowed):
            raise Unable(otherwise, self)

    def knowing(self, sign: int) -> "Value":
        """This value, which the caller has shown to have one of these signs."""
        known = Value(self.algebra, self.ratio, self.powers, self.hint & sign or sign, self.level)
        if known.hint != s.ANY and self.ratio.mask and not self.level & ~self.algebra.atoms.level(self.ratio.mask):
            self.algebra.signs.learn(self.ratio, known.hint)
        return known

    def resting_on(self, level: int) -> "Value":
        """This value, with a hint that need only be right where the generic members at `level` exist."""
        if not level & ~self.level:
            return self
        return Value(self.algebra, self.ratio, self.powers, self.hint, self.level | level)

    @property
    def flat(self) -> Ratio:
        """As a rational function alone, with atoms for the powers."""
        return self.algebra.flat(self.ratio, self.powers) if self.powers else self.ratio

    @property
    def is_integer(self) -> bool:
        whole = not self.powers and self.ratio.has_whole_coefficients()
        return whole and not self.ratio.mask & ~self.algebra.atoms.integers


@remembered
def expands(base: Ratio, exponent: Ratio) -> bool:
    """Whether the whole part of an exponent is small enough to multiply out, unlike that of (1 - p)**(2000 - k)."""
    if len(base.top) == 1 and base.bottom is None:
        return abs(exponent.whole_part()) <= LARGEST_POWER
    return abs(exponent.whole_part()) <= (LARGEST_SHIFT if exponent.mask else LARGEST_POWER_OF_A_SUM)


def merged(left: Powers, right: Mapping[Ratio, Ratio], weight: int = 1) -> Powers:
    """The powers of left * right**weight."""
    merged = dict(left)
    for base, exponent in right.items():
        merged[base] = merged.get(base, ZERO) + (exponent if weight == 1 else exponent * weight)
    return merged
