"""Showing that a function of two times is a covariance function: symmetric and positive semidefinite."""

from collections.abc import Callable

from workbench.kernel.analysis.calculus import running, varies
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

S, T = t.sym("s"), t.sym("t")
UNKNOWN, SEMIDEFINITE, DEFINITE = range(3)  # grades; the last means positive definite at distinct times
_MATERN = ("1 + r", "1 + r + r**2/3", "1 + r + 2*r**2/5 + r**3/15")  # times exp(-r): orders 3/2, 5/2 and 7/2


def increasing_times(
    proof: Proof, view: View, low: Value | None, high: Value | None, whole: bool = False
) -> list[Value]:
    """Any three times, in rising order."""
    found: list[Value] = []
    for name in (S, T, t.sym("u")):
        found.append(running(view.scope, name, found[-1] + whole if found else low, high, whole))
    return found


def _graded(semidefinite: object, definite: bool = False) -> int:
    return (DEFINITE if definite else SEMIDEFINITE) if semidefinite else UNKNOWN


def _of_a_sum(grades: list[int]) -> int:
    return _graded(all(grades), DEFINITE in grades)


class Covariances:
    """Each rule is a classical sufficient condition, and returns the grade that it shows."""

    def __init__(self, view: View, times: list[Value]) -> None:
        self.view, self.times = view, times

    def require(self, k: Term) -> int:
        if grade := self._grade(k):
            return grade
        raise Unable("the covariance function could not be shown to be positive semidefinite")

    def _at(self, k: Term, first: int = 0, second: int = 1) -> Value:
        return self.view.apply(k, s=self.times[first], t=self.times[second])

    def _fixed(self, value: Value, sign: int = s.ANY) -> bool:
        """Whether a value is the same at all times, and has one of these signs."""
        return not any(value.uses & time.mask for time in self.times) and not value.sign & ~sign

    def _has_variance(self, k: Term) -> bool:
        return self._at(k, 0, 0).sign == s.POSITIVE

    def _best(self, k: Term, *rules: Callable[[Term], int]) -> int:
        grade = UNKNOWN
        for rule in rules:
            try:
                if grade < DEFINITE and equal(self._at(k), self._at(k, 1, 0)):
                    self._at(k, 0, 0)  # it has a value on the diagonal too
                    grade = max(grade, rule(k))
            except Unable:
                continue
        return grade

    def _grade(self, k: Term) -> int:
        return self._best(k, self._built, self._white, self._markov, self._matern, self._fractional)

    def _built(self, k: Term) -> int:
        """Sums, products (Schur) and power series of covariances, and Schoenberg's functions of a distance."""
        if not varies(k):
            return _graded(self._fixed(self._at(k), s.NONNEGATIVE))
        match k:
            case ("add", *summands):
                return _of_a_sum([*map(self._grade, summands)])
            case ("mul", *_):
                return self._product(k)
            case ("exp", exponent):
                return self._distance(t.neg(exponent)) or self._grade(exponent)
            case ("pow", base, exponent) if not varies(base):
                return self._built(t.exp(t.mul(t.log(base), exponent)))
            case ("pow", base, exponent) if not varies(exponent):
                if self._at(exponent).is_integer and self._fixed(self._at(exponent), s.POSITIVE):
                    return self._grade(base)
                return self._has_variance(base) and self._fixed(self._at(exponent), s.NEGATIVE) and self._distance(base)
            case ("cos", angle):
                return _graded(self._is_lag(angle))
        return UNKNOWN

    def _product(self, k: Term) -> int:
        """f(s)*f(t) is a covariance for any f. One definite factor will do, if no variance is 0."""
        uses = {factor: frozenset({S, T} & set(t.walk(factor))) for factor in t.factors(k)}
        constant, left, right = (t.mul(*(f for f in t.factors(k) if uses[f] == own)) for own in (set(), {S}, {T}))
        joint = [(factor, self._grade(factor)) for factor in t.factors(k) if len(uses[factor]) == 2]
        grades = [self._built(constant), *(grade for _, grade in joint if grade)]
        if unknown := [factor for factor, grade in joint if not grade]:  # with one more, they may be a Matern function
            grades += [
                max((self._best(t.mul(*unknown, f), self._matern) for f, grade in joint if grade), default=UNKNOWN)
            ]
        mirrored = equal(self._at(left, 0, 0), self._at(right, 0, 0))
        return _graded(mirrored and all(grades), DEFINITE in grades and self._has_variance(k))

    def _white(self, k: Term) -> int:
        return _graded(self._at(k).sign == s.NULL and not self._at(k, 0, 0).sign & s.NEGATIVE, self._has_variance(k))

    def _markov(self, k: Term) -> int:
        """Correlations of at most 1 that multiply along the line: those of a Gauss-Markov process."""
        first, second, between = self._at(k, 0, 0), self._at(k, 1, 1), self._at(k)
        if first.sign != s.POSITIVE or not equal(self._at(k, 0, 2) * second, between * self._at(k, 1, 2)):
            return UNKNOWN
        gaps = [first * second - between**2]
        gaps += [first * second / between**2 - 1] if between.sign in s.STRICT else []
        return max(_graded(not gap.sign & s.NEGATIVE, gap.sign == s.POSITIVE) for gap in gaps)

    def _matern(self, k: Term) -> int:
        variance = self._at(k, 0, 0)
        for rate in (t.neg(*t.children(factor)) for factor in t.factors(k) if t.tag(factor) == "exp"):
            if self._fixed(variance, s.NONNEGATIVE) and self._exponent(rate).constant == 1:
                r = self._at(rate)
                shapes = [self.view.apply(t.formula(shape), r=r) * r.algebra.exp(-r) for shape in _MATERN]
                return _graded(any(equal(self._at(k), variance * shape) for shape in shapes), self._has_variance(k))
        return UNKNOWN

    def _fractional(self, k: Term) -> int:
        """Fractional Brownian motion, at positive times."""
        first, second = self.times[:2]
        here, there, between = (self.view.apply(k, s=time, t=time) for time in (first, second, second - first))
        exponent = self._power_of(first, here)
        stationary = equal(between, here * ((second - first) / first) ** exponent)
        fits = stationary and equal(2 * self._at(k), here + there - between) and self._at_most(exponent, 2)
        return _graded(fits, (2 - exponent).sign == s.POSITIVE)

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
        """f(s) - f(t), for any f, up to its sign."""
        value = self._at(term)
        mirrored = equal(value**2, self._at(term, 1, 0) ** 2) and self._at(term, 0, 0).sign == s.NULL
        return mirrored and equal(self._at(term, 0, 2), value + self._at(term, 1, 2))

    def _distance(self, g: Term) -> int:
        """The grade that exp(-r*g) has for every r > 0, where g is not negative."""
        return self._best(g, lambda g: _graded(self._at_most(self._exponent(g), 2), True), self._built_distance)

    def _built_distance(self, g: Term) -> int:
        weight, moving = t.mul(*(f for f in t.factors(g) if not varies(f))), list(filter(varies, t.factors(g)))
        match moving:
            case []:
                return _graded(self._built(weight))
            case [("add", *summands)]:
                return _of_a_sum([self._distance(t.mul(weight, part)) for part in summands])
            case [("abs", base) | ("pow", base, ("num", 2, 1))] if self._built(weight):  # the first is a square's root
                return _graded(self._is_lag(t.children(base)[0] if t.tag(base) == "sin" else base))
            case [("pow", base, exponent)] if self._built(weight):
                grade = not varies(exponent) and self._at_most(self._at(exponent), 1) and self._distance(base)
                return _graded(grade, grade == DEFINITE and self._has_variance(weight))
        return UNKNOWN
