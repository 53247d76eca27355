"""Showing that a function of two times is a covariance function: symmetric and positive semidefinite."""

from collections.abc import Callable

from workbench.kernel import signs as s
from workbench.kernel.calculus import varies
from workbench.kernel.errors import Unable
from workbench.kernel.identities import equal
from workbench.kernel.values import Value
from workbench.kernel.views import View
from workbench.language import terms as t
from workbench.language.terms import Term

S, T = t.sym("s"), t.sym("t")
_MATERN = ("1 + r", "1 + r + r**2/3", "1 + r + 2*r**2/5 + r**3/15")  # times exp(-r): orders 3/2, 5/2 and 7/2


class Covariances:
    """`times` are any three times in increasing order. Each rule is a classical sufficient condition."""

    def __init__(self, view: View, times: list[Value]) -> None:
        self.view, self.times = view, times

    def _at(self, k: Term, first: int = 0, second: int = 1) -> Value:
        return self.view.apply(k, s=self.times[first], t=self.times[second])

    def _fixed(self, value: Value, sign: int = s.ANY) -> bool:
        """Whether a value is the same at all times, and has one of these signs."""
        return not any(value.uses & time.mask for time in self.times) and not value.sign & ~sign

    def _any(self, k: Term, *rules: Callable[[Term], bool]) -> bool:
        for rule in rules:
            try:
                if equal(self._at(k), self._at(k, 1, 0)) and rule(k):
                    return True
            except Unable:
                continue
        return False

    def is_definite(self, k: Term) -> bool:
        return self._any(k, self._built, self._white, self._markov, self._matern, self._fractional)

    def _built(self, k: Term) -> bool:
        """Sums, products (Schur) and power series of covariances, and Schoenberg's functions of a distance."""
        if not varies(k):
            return self._fixed(self._at(k), s.NONNEGATIVE)
        if k[0] == "add":
            return all(map(self.is_definite, k[1:]))
        if k[0] == "mul":
            return self._product(k[1:])
        if k[0] == "exp":
            return self._is_distance(t.neg(k[1])) or self.is_definite(k[1])
        if k[0] == "pow" and not varies(k[1]):
            return self._built(("exp", t.mul(("log", k[1]), k[2])))
        if k[0] == "pow" and not varies(k[2]):
            if self._at(k[2]).is_integer and self._fixed(self._at(k[2]), s.POSITIVE):
                return self.is_definite(k[1])
            positive = self._at(k[1], 0, 0).sign == s.POSITIVE
            return positive and self._fixed(self._at(k[2]), s.NEGATIVE) and self._is_distance(k[1])
        return k[0] == "cos" and self._is_lag(k[1])

    def _product(self, factors: tuple[Term, ...]) -> bool:
        """f(s)*f(t) is a covariance for any f."""
        uses = {factor: frozenset({S, T} & set(t.walk(factor))) for factor in factors}
        constant, left, right = (t.mul(*(f for f in factors if uses[f] == own)) for own in (set(), {S}, {T}))
        mirrored = equal(self._at(left, 0, 0), self._at(right, 0, 0))
        return mirrored and self._built(constant) and all(self.is_definite(f) for f in factors if len(uses[f]) == 2)

    def _white(self, k: Term) -> bool:
        return self._at(k).sign == s.NULL and not self._at(k, 0, 0).sign & s.NEGATIVE

    def _markov(self, k: Term) -> bool:
        """Correlations of at most 1 that multiply along the line: those of a Gauss-Markov process."""
        first, second, between = self._at(k, 0, 0), self._at(k, 1, 1), self._at(k)
        gaps = [first * second - between**2]
        gaps += [first * second / between**2 - 1] if between.sign in s.STRICT else []
        chain = equal(self._at(k, 0, 2) * second, between * self._at(k, 1, 2))
        return first.sign == s.POSITIVE and chain and any(not gap.sign & s.NEGATIVE for gap in gaps)

    def _matern(self, k: Term) -> bool:
        variance = self._at(k, 0, 0)
        for rate in (t.neg(factor[1]) for factor in t.factors(k) if factor[0] == "exp"):
            if self._fixed(variance, s.NONNEGATIVE) and self._exponent(rate).constant == 1:
                r = self._at(rate)
                shapes = [self.view.apply(t.formula(shape), r=r) * r.algebra.exp(-r) for shape in _MATERN]
                return any(equal(self._at(k), variance * shape) for shape in shapes)
        return False

    def _fractional(self, k: Term) -> bool:
        """Fractional Brownian motion, at positive times."""
        first, second = self.times[:2]
        here, there, between = (self.view.apply(k, s=time, t=time) for time in (first, second, second - first))
        exponent = self._power_of(first, here)
        stationary = equal(between, here * ((second - first) / first) ** exponent)
        return stationary and equal(2 * self._at(k), here + there - between) and self._at_most(exponent, 2)

    def _power_of(self, base: Value, value: Value) -> Value:
        """The p for which a value is c * base**p, with c > 0."""
        base.require(s.POSITIVE, "a power of a time that is not positive")
        exponent = base.algebra.of(base.algebra.factors(value).get(base.ratio, 0))
        if not (self._fixed(exponent) and self._fixed(value / base**exponent, s.POSITIVE)):
            raise Unable("no power law")
        return exponent

    def _at_most(self, exponent: Value, bound: int) -> bool:
        return self._fixed(exponent, s.POSITIVE) and self._fixed(bound - exponent, s.NONNEGATIVE)

    def _exponent(self, distance: Term) -> Value:
        """The p for which a function is c*|s - t|**p."""
        if not equal(self._at(distance), self._at(distance, 1, 0)) or self._at(distance, 0, 0).sign != s.NULL:
            raise Unable("no function of the distance")
        return self._power_of(self.times[1] - self.times[0], self._at(distance))

    def _is_lag(self, term: Term) -> bool:
        """c*(s - t) or c*|s - t|."""
        value = self._at(term)
        mirrored = equal(value**2, self._at(term, 1, 0) ** 2) and self._at(term, 0, 0).sign == s.NULL
        return mirrored and self._fixed(value / (self.times[1] - self.times[0]))

    def _is_distance(self, term: Term) -> bool:
        """Not negative, and conditionally negative definite."""
        return self._any(term, self._built_distance, lambda term: self._at_most(self._exponent(term), 2))

    def _built_distance(self, term: Term) -> bool:
        weight, moving = t.mul(*(f for f in t.factors(term) if not varies(f))), list(filter(varies, t.factors(term)))
        if len(moving) == 1 and moving[0][0] == "add":
            return all(self._is_distance(t.mul(weight, part)) for part in moving[0][1:])
        if not self._built(weight) or len(moving) != 1:
            return not moving and self._built(weight)
        if moving[0][0] != "pow":
            return False
        base, exponent = moving[0][1:]
        if base[0] == "sin" and exponent == t.num(2):
            return self._is_lag(base[1])
        return not varies(exponent) and self._at_most(self._at(exponent), 1) and self._is_distance(base)
