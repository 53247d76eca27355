"""What a module's functions should return, from the proved formulas in ball arithmetic. Nothing here is lowered."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from flint import arb, ctx, fmpq

from workbench.audit.numbers.arithmetic import Number, Undefined
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.spaces.coordinate_ranges import atoms, density, keys
from workbench.audit.spaces.expansion import Assignment, Key, Values
from workbench.audit.spaces.fibres import over
from workbench.codegen.verify.exact_integrals import summaries
from workbench.codegen.verify.hard_points import as_float, exactly, nudged
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

_WEIGHT = " weight"  # no variable's name


@dataclass(frozen=True)
class Sample:
    """A point, with a value for every variable but those that each of the `rows` has for itself."""

    point: Assignment
    rows: Sequence[Values]
    weights: Sequence[float]
    masses_work: int = 0  # the operations that may be spent on a constant without a closed form

    def nudges(self) -> Iterator["Sample"]:
        """The sample with each of its real inputs moved in turn, as rounding might move it."""
        for key in self.point.values:
            if _may_be_rounded(self.point, key):
                yield replace(self, point=nudged(self.point, key))
        for number, row in enumerate(self.rows):
            for key in row:
                if _may_be_rounded(self.point.having(row), key):
                    moved = nudged(replace(self.point, values=row), key).values
                    yield replace(self, rows=[*self.rows[:number], moved, *self.rows[number + 1 :]])
        for number, weight in enumerate(self.weights):
            if weight % 1:
                yield replace(
                    self, weights=[*self.weights[:number], weight * (1 - 2**-51), *self.weights[number + 1 :]]
                )

    def log_density(self, point: Assignment, role: str) -> arb:
        law = point.spec.laws[role]
        has_total = any(point.spec[name].domain.total for name in law.drawn)  # which a nudged vector misses
        value = point(law.density) if has_total else density(point, role)
        return arb("-inf") if value == 0 else arb(value).log() - (self._log_mass(point, role) if law.normalize else 0)

    def _log_mass(self, point: Assignment, role: str) -> arb:
        law = point.spec.laws[role]
        limited = replace(point, effort=Effort(self.masses_work, tolerance=1e-9, careful=True, nesting=1))
        return arb(over(limited, keys(point, law.drawn), lambda inner: inner(law.density))).log()

    def updated(self) -> Assignment:
        """The point after the rows, taken one at a time, each as often as its weight says."""
        point, rules = self.point, self.point.spec.update or {}
        for row, weight in zip(self.rows, self.weights, strict=True):
            seeing = replace(point.having(row), sample=[{(_WEIGHT, ()): exactly(weight)}])
            point = point.having({key: new_value(seeing, key, _weighted(rules[key[0]])) for key in keys(point, rules)})
        return point

    def hyperparameters(self) -> list[Number]:
        point = self.updated()
        return [point.values[key] for key in keys(point, point.spec.hyperparameters)]

    def log_likelihoods(self) -> list[Number]:
        return [self.log_density(self.point.having(row), "likelihood") for row in self.rows]

    def log_prior(self) -> list[Number]:
        return [self.log_density(self.point, "prior")]

    def log_evidence(self) -> list[Number]:
        """By Bayes' rule, at the point's own parameter."""
        parts = [exactly(weight) * value for weight, value in zip(self.weights, self.log_likelihoods(), strict=True)]
        parts += [*self.log_prior(), -self.log_density(self.updated(), "prior")]
        if not all(part.is_finite() for part in parts):
            raise Unsure("the parameter is impossible")
        return [sum(parts)]

    def log_predictives(self) -> list[Number]:
        return [replace(self, rows=[row], weights=[1]).log_evidence()[0] for row in self.rows]

    def summaries(self, cut: float, spread: float) -> list[Number]:
        """For a parameter that is one real number: its mean, variance and probability below the cut, and its mass."""
        law = self.point.spec.laws["prior"]
        (key,) = keys(self.point, law.drawn)
        return [*summaries(self.point, key, cut, spread, lambda there: arb(there(law.density)))]


def _may_be_rounded(point: Assignment, key: Key) -> bool:
    """Whole numbers are exact. So are atoms, and all that says where they lie."""
    name, _ = key
    with_atoms = [variable.name for variable in point.spec.variables if variable.domain.atoms]
    if name in with_atoms:
        return point.values[key] not in atoms(point, key)
    return not point.spec[name].domain.discrete and name not in point.spec.closure(with_atoms)


def _weighted(rule: Term) -> Term:
    """A rule for a sample of equal observations."""
    match rule:
        case ("n",):
            return t.datasum(t.var(_WEIGHT))
        case ("datasum", body):
            return t.datasum(t.mul(t.var(_WEIGHT), _weighted(body)))
    return t.rebuild(rule, _weighted)


def new_value(point: Assignment, key: Key, rule: Term) -> Number:
    """What a rule makes of one coordinate of a hyperparameter."""
    name, place = key
    if point.spec[name].shape == "matrix" or point.spec[name].domain.axes:
        row, column = (*place, 1)[:2]
        return point.matrix(rule).rows[row - 1][column - 1]
    return point(rule, *place)


def settled(answer: Callable[[], list[Number]], accuracy: float) -> list[arb]:
    """The answer at the least precision that makes each of its balls tight."""
    for bits in (256, 1400):
        try:
            with ctx.workprec(bits):
                balls = [arb(value) for value in answer()]
        except (Undefined, ZeroDivisionError):
            break
        if all(as_float(ball) == -math.inf or ball.rad() <= accuracy * abs(ball) + fmpq(1, 10**40) for ball in balls):
            return balls
    raise Unsure("the formula could not be evaluated at this point")
