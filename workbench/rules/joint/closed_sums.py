"""Sums over a run of positions that have closed forms."""

from flint import fmpq_poly

from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.ratios import Ratio
from workbench.kernel.normal_form.values import Value
from workbench.rules.joint.elements import Elements, Run
from workbench.rules.joint.spelling import spelled
from workbench.syntax import terms as t


def closed_sum(read: Elements, run: Run, position: Atom, monomial: Ratio) -> Value | None:
    """Of a power of the position k, of 1/(k + c), of log(k + c), and of the indicator that k lies before some place."""
    algebra = read.algebra
    (own, *others), k = algebra.atoms.of(algebra.atoms.at_level(monomial.mask, position.level)), algebra.named(position)

    def between(function: str, shift: Value) -> Value:
        last, before = (read(t.node(function, spelled(end + shift + 1))) for end in (run.last, run.before))
        return last - before

    def is_shift(gap: Value) -> bool:
        return not read.varies(gap) & position.level

    if others:
        return None
    if monomial == position.ratio ** monomial.degree(position.index):
        degree = monomial.degree(position.index) + 1
        coefficients = list(enumerate(fmpq_poly.bernoulli_poly(degree).coeffs()))
        ends = [sum(((end + 1) ** n * c for n, c in coefficients), algebra.zero) for end in (run.last, run.before)]
        return (ends[0] - ends[1]) / degree
    if own is position and not monomial.numerator.mask & position.bit and monomial.denominator.degree(own.index) == 1:
        shift, slope = (algebra.of(each) for each in monomial.denominator.coefficients(position.index))
        if (run.before + shift / slope + 1).sign == s.POSITIVE:
            return between("digamma", shift / slope) * algebra.of(monomial.numerator) / slope
    if monomial != own.ratio:
        return None
    if own.op == "log" and own.args[0].ratio.bottom is None and own.args[0].ratio.degree(position.index) == 1:
        shift, slope = (algebra.of(each) for each in own.args[0].ratio.coefficients(position.index))
        if is_shift(shift) and is_shift(slope) and slope.sign == (run.before + shift / slope + 1).sign == s.POSITIVE:
            return between("loggamma", shift / slope) + run.count * algebra.log(slope)
    if own.op == "gt" and read.is_position(gap := own.args[0]):
        count = gap + k - 1 - run.before if is_shift(gap + k) else run.last + gap - k
        if is_shift(count) and not (count.sign | (run.count - count).sign) & s.NEGATIVE:
            return count
    return None
