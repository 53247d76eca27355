"""Making values: atoms, normalisation, factors, powers, exponentials and logarithms."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any

from flint import fmpq, fmpz

from workbench.kernel.errors import Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom, Atoms
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.kernel.normal_form.sign_search import USUAL_EFFORT, Signs, sign_of_constant
from workbench.kernel.normal_form.values import E, Operand, Powers, Value, expands, merged


class Algebra:
    """The values of one case of one lemma."""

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

    def factors(self, value: Value) -> Powers:
        """A positive value as positive bases with exponents."""
        value.require(s.POSITIVE, "a logarithm or fractional power of a number that is not positive")
        lead, found = self._factor(value.ratio)
        if any(self.signs.of(factor) not in s.STRICT for factor in found):
            value.knowing(s.POSITIVE)
        result = merged(value.powers, _primes(lead.p, lead.q))
        for factor, count in found.items():
            if factor.mask & self.exponentials and len(factor.top) == 1:
                result = merged(result, dict([self.atoms.of(factor.mask)[0].args]), count)
                continue
            if self.signs.of(factor) not in s.STRICT:
                if self.signs.of(factor) & s.NULL or count % 2:
                    raise Undecided("the sign of a factor could not be decided", self.of(factor))
                factor = self.magnitude(self.of(factor)).knowing(s.POSITIVE).ratio
            result = merged(result, {factor if self.signs.of(factor) == s.POSITIVE else -factor: ONE}, count)
        return result

    def _factor(self, ratio: Ratio) -> tuple[fmpq, Mapping[Ratio, int]]:
        """Factor with u written as sqrt(u)**2, where that root occurs: u + 2*sqrt(u) + 1 is a square."""
        for root in self.atoms.of(self.atoms.related & ratio.mask):
            degree, power = root.relation  # type: ignore[misc]
            if root.low is not None and not power.mask & root.bit and power.mask.bit_count() == 1:
                (atom,) = self.atoms.of(power.mask)
                ratio = ratio.compose(atom.index, root.ratio**degree) if power == atom.ratio else ratio
        lead, found = ratio.factor()
        if not self.atoms.related & ratio.mask:
            return lead, found
        lowered: dict[Ratio, int] = {}
        for factor, count in found.items():
            scale, parts = (self._reduced(factor, keep=True)).factor()
            lead *= scale**count
            for part, times in parts.items():
                lowered[part] = lowered.get(part, 0) + times * count
        return lead, lowered

    def magnitude(self, value: Value) -> Value:
        """The absolute value."""
        if value.sign & s.NONZERO != s.NONZERO:
            return -value if value.sign & s.NEGATIVE else value
        lead, found = value.ratio.factor()
        result = Value(self, Ratio.of(abs(lead)), value.powers, s.POSITIVE)
        for factor, count in found.items():
            part, sign = self.of(factor), self.signs.of(factor)
            if sign & s.NONZERO == s.NONZERO and count % 2:
                known = {"pivot": factor, "branches": (factor, -factor), "relation": (2, factor**2)}
                part = self.function(
                    "abs", part, low=ZERO, low_open=not sign & s.NULL, integer=part.is_integer, **known
                )
            elif not sign & s.POSITIVE:
                part = -part
            if count < 0:  # the value is defined, but perhaps only where its generic coordinate exists
                part = part.resting_on(value.level | self.atoms.level(value.mask)).knowing(s.NONZERO)
            result = result * part**count
        return result

    def power(self, base: Value, exponent: Value) -> Value:
        """A power that is not multiplied out: its exponent is a fraction, a symbol or very large. 0**0 is 1."""
        if base.hint != s.POSITIVE:
            base = Value(self, base.ratio, base.powers, base.sign, self.atoms.level(base.mask) | base.level)
        if base.sign == s.NULL:
            exponent.require(s.NONNEGATIVE, "a negative power of zero")
            return self.one if exponent.decide(s.NULL) else self.zero
        if base.sign == s.NONNEGATIVE and (exponent.constant or 0) > 0 and exponent.constant.q == 2:
            return self._square_root(base) ** exponent.constant.p
        if base.sign == s.NEGATIVE and exponent.is_integer:
            return self.parity(exponent) * self.power(-base, exponent)
        base.decide(s.NULL)
        scale = exponent.flat
        if scale.mask & self.logs:
            return self.exp(self.log(base) * exponent)
        powers = {factor: power * scale for factor, power in self.factors(base).items()}
        return self.value(ONE, powers, s.POSITIVE, base.level | self.atoms.level(base.mask))

    def parity(self, exponent: Value) -> Value:
        """(-1)**exponent, for a whole number."""
        odd = [m for m, coefficient in exponent.ratio.collect(exponent.mask) if coefficient.constant.p % 2]
        known = {"values": (-ONE, ONE), "low": -ONE, "high": ONE, "low_open": False, "high_open": False}
        signs = [self.function("parity", self.of(m), relation=(2, ONE), **known) if m.mask else -self.one for m in odd]
        return self.product(signs)

    def _square_root(self, base: Value) -> Value:
        """The square root of a value that may be 0, and so cannot be the base of a power."""
        lead, found = base.ratio.factor()
        square = self.product(self.of(factor) ** (count // 2) for factor, count in found.items())
        rest = self.product(self.of(factor) for factor, count in found.items() if count % 2) * (1 if lead > 0 else -1)
        if rest.sign != s.POSITIVE:
            rest.require(s.NONNEGATIVE, "a square root of a negative number")
            rest = self.function("sqrt", rest, low=ZERO, low_open=False, relation=(2, rest.flat))
        else:
            rest = rest ** fmpq(1, 2)
        return self.magnitude(square) * rest * Value(self, Ratio.of(abs(lead)), base.powers, s.POSITIVE) ** fmpq(1, 2)

    def exp(self, value: Value) -> Value:
        ratio = value.flat
        if not ratio.mask & self.logs or ratio.denominator.mask & self.logs:
            return self.value(ONE, {E: ratio})
        powers: Powers = {}
        for monomial, coefficient in ratio.collect(self.logs):
            weight = coefficient / ratio.denominator
            if monomial.top.total_degree() == 1:
                powers = merged(powers, {self.atoms.of(monomial.mask)[0].args[0].flat: weight})
            else:
                powers = merged(powers, {E: weight * monomial})
        return self.value(ONE, powers, s.POSITIVE, self.atoms.level(ratio.mask & self.logs))

    def log(self, value: Value) -> Value:
        total = ZERO
        for base, exponent in self.factors(value).items():
            total = total + (exponent * self.log_atom(base) if base else exponent)
        result = self.of(total)
        if len(total.top) > 1 and value.mask.bit_count() <= 2 and not value.powers and result.sign == s.ANY:
            return result.resting_on(value.level).knowing((value - 1).sign)
        return result

    def log_atom(self, base: Ratio) -> Ratio:
        """The atom for the logarithm of one positive factor."""

        def build() -> Atom:
            side, atom = self.signs.of(base - 1), Atom("log", (Value(self, base, {}, s.POSITIVE),))
            if not side & s.NEGATIVE:
                atom.low, atom.low_open = ZERO, side == s.POSITIVE
            elif not side & s.POSITIVE:
                atom.high, atom.high_open = ZERO, side == s.NEGATIVE
            return atom

        known = ("log", base) in self.memo
        logarithm = self.atom(("log", base), build, base.mask).ratio
        for atom in self.atoms.of(base.mask) if not known and len(base.top) == 1 else ():
            for end, is_open, side in ((atom.low, atom.low_open, 1), (atom.high, atom.high_open, -1)):
                if (
                    base == atom.ratio
                    and atom.scale is None
                    and end
                    and end.mask & self.exponentials
                    and self.signs.of(end) == s.POSITIVE
                ):
                    gap = (logarithm - self.log(self.of(end)).ratio) * side  # the variable's bound, in logarithms
                    self.signs.learn(gap, s.POSITIVE if is_open else s.NONNEGATIVE)
        return logarithm


@lru_cache(maxsize=1024)
def _primes(top: fmpz, bottom: fmpz) -> Mapping[Ratio, Ratio]:
    """Large numbers are factored only in part, which loses identities but never makes one."""
    sides = [(side, abs(part)) for side, part in ((1, top), (-1, bottom)) if abs(part) > 1]
    primes = {Ratio.of(p): Ratio.of(k * side) for side, part in sides for p, k in part.factor_smooth(16)}
    return MappingProxyType(primes)
