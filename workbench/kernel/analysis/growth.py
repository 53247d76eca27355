"""Convergence by comparison with 1/w, as w grows. A scale (e, p, l) stands for exp(e*w) * w**p * log(w)**l."""

from workbench.kernel.failures import Unable, Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.derivatives import slope
from workbench.kernel.normal_form.elementary import pi
from workbench.kernel.normal_form.functions import FUNCTIONS
from workbench.kernel.normal_form.ratios import ZERO, Ratio, union
from workbench.kernel.normal_form.values import Value

Scale = tuple[Value, ...]
Limit = Value | int  # 1 and -1 are the infinities
MOST_DERIVATIVES = 6


class Growth:
    """Asymptotics in the variable `w`, which is unbounded above."""

    def __init__(self, w: Value) -> None:
        self.w, self.algebra, self.atom = w, w.algebra, w.atom
        self.bounded: Scale = (self.algebra.zero,) * 3
        self._derivatives = 0

    def _varies(self, mask: int) -> int:
        return self.algebra.atoms.varying(mask, self.atom.bit)

    def compare(self, left: Scale, right: Scale) -> int:
        """POSITIVE if the left scale grows faster than the right, NEGATIVE if slower, and NULL if they are equal."""
        for mine, theirs in zip(left, right, strict=True):
            if not (mine - theirs).decide(s.NULL):
                return s.POSITIVE if (mine - theirs).decide(s.POSITIVE) else s.NEGATIVE
        return s.NULL

    def leading(self, ratio: Ratio) -> tuple[Value, Scale]:
        """A coefficient that is not 0, and a scale, whose product the function is asymptotic to."""
        if ratio.bottom is not None:
            (top, high), (bottom, low) = self.leading(ratio.numerator), self.leading(ratio.denominator)
            return top / bottom, tuple(a - b for a, b in zip(high, low, strict=True))
        terms: list[tuple[Value, Scale, Ratio]] = []
        for monomial, coefficient in ratio.collect(self._varies(ratio.mask)):
            lead, scale = self.algebra.of(coefficient), self.bounded
            if lead.sign == s.NULL:
                continue
            for index, count in monomial.monomials()[0][1]:
                factor, part = self._leading_atom(self.algebra.atoms[index])
                lead, scale = lead * factor**count, tuple(a + b * count for a, b in zip(scale, part, strict=True))
            terms.append((lead, scale, monomial))
        if not terms:
            raise Unable("the growth of zero")
        _, best, largest = terms[0]
        for _, scale, monomial in terms:
            best, largest = (scale, monomial) if self.compare(scale, best) == s.POSITIVE else (best, largest)
        lead = sum((c for c, scale, _ in terms if self.compare(scale, best) == s.NULL), self.algebra.zero)
        if not lead.decide(s.NULL):
            return lead, best
        for split in (split for split in ratio.factor()[1] if self._varies((ratio / split).mask)):
            return _times(self.leading(split), self.leading(ratio / split))
        if all(m.top.total_degree() <= 1 and not m.mask & ~self.algebra.logs for _, _, m in terms):
            return self._leading_log(self.algebra.exp(self.algebra.of(ratio)))
        power = self.atom.ratio ** ratio.degree(self.atom.index)  # which leaves the simpler derivative, if it will do
        divisor = largest if self.compare(best, self.leading(power)[1]) == s.POSITIVE else power
        return _times(self._vanishing(ratio / divisor), self.leading(divisor))

    def _vanishing(self, ratio: Ratio) -> tuple[Value, Scale]:
        """L'Hopital's rule: a function that tends to 0 is minus the integral of its derivative's tail."""
        if self._derivatives >= MOST_DERIVATIVES:
            raise Unable("the leading terms cancel", self.algebra.of(ratio))
        self._derivatives += 1
        try:
            lead, (e, p, l) = self.leading(slope(self.algebra.of(ratio), self.w).flat)
        finally:
            self._derivatives -= 1
        return (lead / (p + 1), (e, p + 1, l)) if e.decide(s.NULL) else (lead / e, (e, p, l))

    def _leading_atom(self, atom: Atom) -> tuple[Value, Scale]:
        one, zero = self.algebra.one, self.algebra.zero
        if atom is self.atom:
            return one, (zero, one, zero)
        if atom.op == "log":
            return self._leading_log(atom.args[0])
        if atom.op in ("cos", "sin", "atan", "erf"):
            value = self._limit_of_atom(atom)
            return self._vanishing(atom.ratio) if value.decide(s.NULL) else (value, self.bounded)
        if atom.op == "pow" and not self._varies(atom.args[1].mask):
            lead, scale = self.leading(atom.args[0])
            power = self.algebra.of(atom.args[1])
            return lead**power, tuple(part * power for part in scale)
        if atom.op == "pow" and not self._varies(atom.args[0].mask):
            base, exponent = atom.args[0], self.algebra.of(atom.args[1])
            exponent = exponent * self.algebra.log(self.algebra.of(base)) if base else exponent
            lead, scale = self.leading(exponent.flat)
            if self.compare(scale, self.bounded) != s.POSITIVE:
                return self.algebra.exp(lead if self.compare(scale, self.bounded) == s.NULL else zero), self.bounded
            if not self._varies((exponent / self.w).mask):
                return one, (exponent / self.w, zero, zero)
        raise Unable("the growth of a function is not known", self.algebra.of(atom.ratio))

    def _leading_log(self, value: Value) -> tuple[Value, Scale]:
        """The leading term of the logarithm of a positive value."""
        (lead, (e, p, l)), one, zero = self.leading(value.flat), self.algebra.one, self.algebra.zero
        if not e.decide(s.NULL):
            return e, (zero, one, zero)
        if not p.decide(s.NULL):
            return p, (zero, zero, one)
        l.require(s.NULL, "the growth of a repeated logarithm is not known")
        return self.leading((value - 1).flat) if (lead - 1).decide(s.NULL) else (self.algebra.log(lead), self.bounded)

    def _limit_of_atom(self, atom: Atom) -> Value:
        """The limit of a sine, cosine, arctangent or error function, from that of its argument."""
        lead, scale = self.leading(atom.args[0].flat)
        order = self.compare(scale, self.bounded)
        if order != s.POSITIVE:
            return FUNCTIONS[atom.op](lead if order == s.NULL else self.algebra.zero)
        if atom.op in ("cos", "sin"):
            raise Unable("the function oscillates", self.algebra.of(atom.ratio))
        return (self.algebra.one if atom.op == "erf" else pi(self.algebra) / 2) * (1 if lead.decide(s.POSITIVE) else -1)

    def limit(self, value: Value) -> Limit:
        """The limit as w grows, by the leading term."""
        if not self._varies(value.mask):
            return value
        lead, scale = self.leading(value.flat)
        order = self.compare(scale, self.bounded)
        return infinity(lead) if order == s.POSITIVE else lead if order == s.NULL else self.algebra.zero

    def finite_limit(self, value: Value) -> Value:
        """The limit as w grows, which must be finite."""
        try:
            limit = self.limit(value)
        except Undecided:
            raise
        except Unable:
            return self._limit_of_parts(value)
        if isinstance(limit, int):
            raise Unable("the limit is infinite", value)
        return limit

    def _limit_of_parts(self, value: Value) -> Value:
        """With no leading term: a sum is taken term by term, and a product tends to 0 if its logarithm falls."""
        algebra, terms = self.algebra, value.ratio.collect(self._varies(value.ratio.mask) & ~self.atom.bit)
        logs = sum((m * c for m, c in terms if m.mask & algebra.logs), ZERO)  # whose infinities may cancel
        parts = [part for part in (logs, *(m * c for m, c in terms if not m.mask & algebra.logs)) if part]
        if len(parts) > 1:
            rest = algebra.value(value.ratio.denominator**-1, value.powers, s.ANY)
            return sum((self.finite_limit(rest * part) for part in parts), algebra.zero)
        size = algebra.magnitude(value)
        (base, power), *others = (pair for pair in algebra.factors(size).items() if self._varies(union(pair)))
        if not others and len(base.top) > 1 and algebra.of(power).sign == s.POSITIVE and not self._varies(power.mask):
            self.finite_limit(algebra.of(base)).require(s.NULL, "the limit is not known")
            return algebra.zero
        lead, scale = self.leading(self.logarithm(size)[0].flat)
        if self.compare(scale, (algebra.zero, algebra.zero, algebra.one)) == s.NEGATIVE or lead.decide(s.POSITIVE):
            raise Unable("the limit is not known", value)
        return algebra.zero

    def _logarithm(self, base: Ratio, exponent: Value) -> tuple[Value, Value]:
        """exponent*log(base), up to a bounded function: its part without log(log(w)), and that term's coefficient."""
        algebra, log_w = self.algebra, self.algebra.log(self.w)
        if not self._varies(base.mask):
            return exponent * (algebra.log(algebra.of(base)) if base else 1), algebra.zero
        (atom, *others) = algebra.atoms.of(self._varies(base.mask))
        if atom.op == "gamma" and base == atom.ratio and not self._varies(exponent.mask):
            z = atom.args[0]  # Stirling's formula
            if self.compare(self.leading(z.flat)[1], self.bounded) != s.POSITIVE:
                return self._logarithm(z.flat, -exponent)
            main, _ = self._logarithm(z.flat, z - algebra.one / 2)
            return (main - z) * exponent, algebra.zero
        if (
            atom.op in ("besseli", "besselk")
            and base == atom.ratio
            and not self._varies(exponent.mask | atom.args[0].mask)
        ):
            order, z = atom.args
            size = self.compare(self.leading(z.flat)[1], self.bounded)
            if size == s.POSITIVE:  # both are like exp(z)/sqrt(z), or exp(-z)/sqrt(z)
                main, slow = self._logarithm(z.flat, -exponent / 2)
                return main + exponent * (z if atom.op == "besseli" else -z), slow
            if size == s.NULL or atom.op == "besseli":
                return self._logarithm(z.flat, exponent * (algebra.magnitude(order) if order.is_integer else order))
            if not order.decide(s.NULL):
                return self._logarithm(z.flat, -exponent * algebra.magnitude(order))
        lead, (e, p, l) = self.leading(base)
        main = (e * self.w + p * log_w + algebra.log(lead)) * exponent
        if self._varies(exponent.mask):  # the error, exponent*O(1/w) for a rational base, must stay bounded
            linear = (algebra.zero, algebra.one, algebra.zero)
            if atom is not self.atom or others or self.compare(self.leading(exponent.flat)[1], linear) == s.POSITIVE:
                raise Unable("the growth of a power is not known", algebra.of(base))
        return main, l * exponent

    def logarithm(self, value: Value) -> tuple[Value, Value]:
        """The logarithm of a positive value up to a bounded function, in the same two parts as `_logarithm`."""
        parts = [self._logarithm(b, self.algebra.of(e)) for b, e in self.algebra.factors(value).items()]
        return sum((main for main, _ in parts), self.algebra.zero), sum((l for _, l in parts), self.algebra.zero)

    def integrable(self, value: Value) -> bool:
        """Whether the integral, and the sum, of a positive value are finite towards infinity."""
        main, slow = self.logarithm(value)
        excess = (main + self.algebra.log(self.w)).flat
        varying = sum((m * c for m, c in excess.collect(self._varies(excess.mask)) if m.mask), Ratio.of(0))
        excess = excess if self._varies(excess.denominator.mask) else varying / excess.denominator
        if excess and (self._varies(excess.denominator.mask) or self.algebra.of(excess).sign != s.NULL):
            lead, scale = self.leading(excess)
            if self.compare(scale, (self.algebra.zero, self.algebra.zero, self.algebra.one)) != s.NEGATIVE:
                return lead.decide(s.NEGATIVE)
            if self.compare(scale, self.bounded) == s.POSITIVE:
                raise Unable("a growth too slow to compare", value)
        return (slow + 1).decide(s.NEGATIVE)


def infinity(sign: Value) -> int:
    """The infinity that has the sign of a value."""
    sign.require(s.NONZERO, "a limit of the form zero times infinity")
    return 1 if sign.decide(s.POSITIVE) else -1


def _times(left: tuple[Value, Scale], right: tuple[Value, Scale]) -> tuple[Value, Scale]:
    return left[0] * right[0], tuple(a + b for a, b in zip(left[1], right[1], strict=True))
