"""Powers, exponentials and logarithms of values. All of them rest on splitting a value into positive factors."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

from flint import fmpq, fmpz

from workbench.kernel.failures import Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio
from workbench.kernel.normal_form.values import Algebra, E, Powers, Value, merged


class AlgebraWithPowers(Algebra):
    def factors(self, value: Value) -> Powers:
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
