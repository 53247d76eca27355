"""The normal form. A value is a rational function of atoms, times positive bases raised to rational functions.

Every operation checks that it is defined throughout the current case, so a value is a real number at each of
the case's points, and each rewrite is an identity there.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeAlias

from flint import fmpq

from workbench.kernel.failures import Unable, Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom, Atoms
from workbench.kernel.normal_form.ratios import ONE, ZERO, Number, Ratio, remembered, union
from workbench.kernel.normal_form.sign_search import USUAL_EFFORT, Signs, sign_of_constant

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
        """A base that both have stays outside the sum, with its exponent in `self`. Other powers become atoms."""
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


class Algebra(ABC):
    """The values of one case of one lemma, and how they are normalised. `powers.py` has the abstract operations."""

    def __init__(self, effort: int = USUAL_EFFORT) -> None:
        self.atoms = Atoms()
        self.signs = Signs(self.atoms, self._reduced, effort)
        self.exponentials = self.logs = 0  # the masks of the atoms for powers, and for logarithms
        self.pins: dict[int, Value] = {}  # atoms that the case sets equal to something
        self.gamma_families: dict[Ratio, tuple[Value, ...]] = {}  # the arguments that have a gamma atom
        self.memo: dict[Hashable, Any] = {}  # atoms by their keys, and what else stays true as the case narrows
        self.results: dict[Hashable, Value] = {}  # of `shared`, until the next assumption
        self._numbers: dict[Ratio | int, Value] = {}
        self.zero, self.one = self.of(0), self.of(1)

    def of(self, item: Operand) -> Value:
        """A number or a rational function of the atoms, as a value."""
        if isinstance(item, Value):
            return item
        if not isinstance(item, int):
            item = Ratio.of(item)
            if item.mask:
                return self.value(item, {}, s.ANY, self.atoms.level(item.mask))
        if item not in self._numbers:
            ratio = Ratio.of(item)
            self._numbers[item] = Value(self, ratio, {}, sign_of_constant(ratio))
        return self._numbers[item]

    def atom(self, key: Hashable, build: Callable[[], Atom], mask: int, binds: int = 0) -> Atom:
        """The atom with this key, made on first use. It depends on the atoms of `mask`."""
        if key not in self.memo:
            atom = self.memo[key] = self.atoms.enter(build(), mask, binds)
            self.atoms.related |= atom.bit if atom.relation else 0
            self.exponentials |= atom.bit if atom.op == "pow" else 0
            self.logs |= atom.bit if atom.op == "log" else 0
        return self.memo[key]

    def named(self, atom: Atom) -> Value:
        """An atom as a value; or what the case has pinned it to."""
        if atom.index in self.pins:
            return self.pins[atom.index]
        return Value(self, atom.ratio, {}, self.signs.of_atom(atom), atom.level)

    def function(self, op: str, *args: Value, **known: Any) -> Value:
        """The atom for a function of values."""
        mask = union((*args, known.get("low"), known.get("high"), *known.get("branches", ())))
        result = self.named(self.atom((op, *(a.key for a in args)), lambda: Atom(op, args, **known), mask))
        for argument in args:
            result = result.resting_on(argument.level)
        return result

    def shared(self, function: Callable[..., Value], *args: Hashable) -> Value:
        """A function of values, computed once: the two sides of a lemma have most of their factors in common."""
        key = (function, *[(a.key, a.hint, a.level) if type(a) is Value else a for a in args])
        if key not in self.results:
            self.results[key] = function(*args)
        return self.results[key]

    def product(self, factors: Iterable[Value]) -> Value:
        result = self.one
        for factor in factors:
            result = factor if result is self.one else result * factor
        return result

    def value(self, ratio: Ratio, powers: Powers, hint: int = s.POSITIVE, level: int = 0) -> Value:
        """Normalise: whole parts of exponents go to the ratio, and the ratio's monomial powers to the exponents."""
        if ratio is ZERO:
            return self.zero
        if not powers and not (self.atoms.related | self.exponentials) & ratio.mask:
            return Value(self, ratio, powers, hint, level)
        kept = {}
        for base, exponent in powers.items():
            whole = 0 if base is E else exponent.whole_part()
            if whole and expands(base, exponent):
                ratio, exponent = ratio * base**whole, exponent - whole
            if exponent is not ZERO:
                kept[base] = exponent
        if self.atoms.related & ratio.mask:
            ratio = self._reduced(ratio.numerator) / self._reduced(ratio.denominator, keep=True)
        if self.exponentials and self.exponentials & ratio.mask:
            content = Ratio(ratio.top.term_content()) / Ratio(ratio.denominator.top.term_content())
            for factor, count in content.factor()[1].items():
                if factor.mask & self.exponentials:
                    base, exponent = self.atoms.of(factor.mask)[0].args
                    return self.value(ratio / factor**count, merged(kept, {base: exponent}, count), hint, level)
        return Value(self, ratio, kept, hint, level)

    def _reduced(self, polynomial: Ratio, keep: bool = False) -> Ratio:
        """Lower the powers of atoms by their relations, such as b**2 = b. With `keep`, never down to 0."""
        for atom in reversed(self.atoms.of(self.atoms.related & polynomial.mask)) if self.atoms.related else ():
            degree, power = atom.relation  # type: ignore[misc]
            if polynomial.degree(atom.index) >= degree:
                terms = enumerate(polynomial.coefficients(atom.index))
                lowered = sum((c * power ** (k // degree) * atom.ratio ** (k % degree) for k, c in terms), ZERO)
                if lowered or not keep:
                    return self._reduced(lowered.numerator, keep) / lowered.denominator
        return polynomial

    def flat(self, ratio: Ratio, powers: Powers) -> Ratio:
        """Name each power by atoms, one for each monomial of its exponent, so that exp(a + b) = exp(a)*exp(b)."""
        for base, exponent in powers.items():
            whole = Ratio.of(exponent.whole_part() if base else 0)
            if whole and expands(base, whole):
                ratio, exponent = ratio * base ** exponent.whole_part(), exponent - whole
            for monomial, coefficient in exponent.collect(exponent.mask):
                unit = monomial / exponent.denominator
                lead = unit.top.leading_coefficient()
                ratio = ratio * self._power_atom(base, unit / lead, coefficient.constant * lead)
        return ratio

    def _power_atom(self, base: Ratio, unit: Ratio, multiple: fmpq) -> Ratio:
        """base**(multiple*unit), as a small whole power of an atom. A finer atom is related to the coarser ones."""
        known = self.memo.get(("steps", base, unit), {fmpq(1): base} if base and not unit.mask else {})
        for step, power in known.items():
            if (multiple / step).q == 1 and abs(multiple / step) <= 16:
                return power ** int(multiple / step)
        step = fmpq(1, multiple.q) if abs(multiple.p) <= 16 else abs(multiple)
        relations = [(int(old / step), p) for old, p in known.items() if (old / step).q == 1 and old / step <= 64]
        growth = s.TIMES[self.signs.of(unit)][self.signs.of(base - 1) if base else s.POSITIVE]
        atom = Atom("pow", (base, unit * step), low=ZERO, relation=relations[-1] if relations else None)
        if not growth & s.NEGATIVE:
            atom.low, atom.low_open = ONE, growth == s.POSITIVE
        elif not growth & s.POSITIVE:
            atom.high, atom.high_open = ONE, growth == s.NEGATIVE
        mask = base.mask | unit.mask | (atom.relation[1].mask if atom.relation else 0)
        power = self.atom(("pow", base, unit * step), lambda: atom, mask).ratio
        self.memo["steps", base, unit] = {**known, step: power}
        return power ** int(multiple / step)

    @abstractmethod
    def factors(self, value: Value) -> Powers:
        """A positive value as positive bases with exponents."""

    @abstractmethod
    def magnitude(self, value: Value) -> Value:
        """The absolute value."""

    @abstractmethod
    def power(self, base: Value, exponent: Value) -> Value:
        """A power that is not multiplied out: its exponent is a fraction, a symbol or very large. 0**0 is 1."""

    @abstractmethod
    def parity(self, exponent: Value) -> Value:
        """(-1)**exponent, for a whole number."""

    @abstractmethod
    def exp(self, value: Value) -> Value:
        """The exponential, in which a multiple of a logarithm becomes a power."""

    @abstractmethod
    def log(self, value: Value) -> Value:
        """The logarithm of a positive value, as a sum over its factors."""

    @abstractmethod
    def log_atom(self, base: Ratio) -> Ratio:
        """The atom for the logarithm of one positive factor."""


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
