"""Sums over a group of symbolic size: linear in one atom for each monomial that varies within the group."""

from dataclasses import dataclass

from flint import fmpq_poly

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.elementary import indicator
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio
from workbench.kernel.normal_form.values import Value
from workbench.syntax.terms import Term

LONGEST_ENCLOSED = 100_000  # terms of a sum that ball arithmetic adds up
Conditions = tuple[tuple[Term, int], ...]  # terms, each with the sign that it is assumed to have


@dataclass(eq=False)
class Group:
    """Untouched coordinates, or observations. `atom` is the position of its generic member."""

    atom: Atom
    first: int
    last: Value
    count: Value
    conditions: Conditions = ()  # which of the positions from `first` to `last` belong to it

    @property
    def level(self) -> int:
        return self.atom.level


def separate(value: Value, level: int) -> list[tuple[Ratio, Ratio]]:
    """A value as a sum of (a function that varies at `level`, a coefficient that does not)."""
    ratio = value.flat
    return separate_atoms(ratio, value.algebra.atoms.at_level(ratio.mask, level))


def separate_atoms(ratio: Ratio, local: int) -> list[tuple[Ratio, Ratio]]:
    """Each monomial keeps only the denominator that it needs, so that sums written in two ways share their atoms."""
    below = ratio.denominator.mask & local
    if not below:
        return [(monomial, weight / ratio.denominator) for monomial, weight in ratio.collect(local)]
    pairs = []
    for monomial, weight in ratio.collect(local & ~below):
        part, inner = weight / ratio.denominator, ONE
        for factor, count in part.denominator.factor()[1].items():
            inner = inner * factor**count if factor.mask & local else inner
        outer, whole = part.denominator / inner, (part.numerator / inner).polynomial_part()
        proper = [(m / inner, c) for m, c in (part.numerator - whole * inner).collect(local)]
        pairs += [(monomial * function, c / outer) for function, c in [*whole.collect(local), *proper]]
    return pairs


def total(value: Value, group: Group, last: Value | None = None) -> Value:
    """The sum over a group, or over its members up to the position `last`."""
    algebra = value.algebra
    count = group.count if last is None else last - (group.first - 1)
    result = algebra.zero
    for function, coefficient in separate(value, group.level):
        result += (_sum_atom(function, group, last or group.last, count) if function.mask else count) * coefficient
    hint = s.summed(value.hint, count.sign)
    if hint == s.ANY:
        return result
    level = result.level | value.level & ~group.level | count.level
    return Value(algebra, result.ratio, result.powers, result.hint & hint or hint, level)


def _sum_atom(function: Ratio, group: Group, last: Value, count: Value) -> Value:
    algebra, body = count.algebra, count.algebra.of(function)

    if function.mask == group.atom.bit and function.bottom is None and not group.conditions:  # Faulhaber's formula
        degree = function.degree(group.atom.index) + 1
        ends = [
            sum((end**k * c for k, c in enumerate(fmpq_poly.bernoulli_poly(degree).coeffs())), algebra.zero)
            for end in (last + 1, algebra.of(group.first))
        ]
        return (ends[0] - ends[1]) / degree

    def build() -> Atom:
        atom = Atom("sum", (function, group, last), integer=body.is_integer)
        sign = algebra.signs.of(function)
        if sign & s.NONZERO != s.NONZERO:
            atom.scale = count.ratio
            if sign & s.NEGATIVE:
                atom.high, atom.high_open = ZERO, not sign & s.NULL
            else:
                atom.low, atom.low_open = ZERO, not sign & s.NULL
                bounded = all(part.high is not None for part in algebra.atoms.of(function.mask))
                below = algebra.signs.of(ONE - function) if bounded else s.ANY
                atom.high, atom.high_open = (None if below & s.NEGATIVE else ONE), below == s.POSITIVE
        free = [part for part in algebra.atoms.of(body.uses) if part.op == "variable" and part is not group.atom]
        short = count.constant is not None and count.constant <= LONGEST_ENCLOSED
        atom.numeric = short and not group.conditions and all(part.numeric for part in free)
        return atom

    atom = algebra.atom(("sum", function, group, last.key), build, function.mask | count.mask, group.level)
    atom.level |= algebra.atoms.level(count.mask)
    return algebra.named(atom)


def product(value: Value, group: Group, last: Value | None = None) -> Value:
    algebra = value.algebra
    for factor, count in value.ratio.factor()[1].items() if value.sign == s.NONNEGATIVE else ():
        for switch in (algebra.of(factor), -algebra.of(factor)):  # a factor that is 0 or 1
            if switch.is_integer and switch.sign == (1 - switch).sign == s.NONNEGATIVE and count > 0:
                others = algebra.value(value.ratio / switch.ratio**count, value.powers, s.ANY)
                if others.sign & s.POSITIVE and not others.sign & s.NEGATIVE:
                    return indicator("eq", total(1 - switch, group, last)) * product(others, group, last)
    if value.decide(s.NULL):
        return indicator("eq", total(algebra.one, group, last))
    if value.decide(s.NEGATIVE):
        return algebra.parity(total(algebra.one, group, last)) * product(-value, group, last)
    return algebra.exp(total(algebra.log(value), group, last))


def closed_product(value: Value, group: Group) -> Value:
    """The same, as one atom unless zeros are all that matters: quicker, but equal to nothing else."""
    if value.sign in (s.NULL, s.NONNEGATIVE) or group.conditions:
        return product(value, group)
    mask, low = value.mask | group.count.mask, ZERO if value.sign == s.POSITIVE else None
    atom = value.algebra.atom(("prod", value.key, group), lambda: Atom("prod", (value, group), low), mask, group.level)
    return value.algebra.named(atom)


def extreme(op: str, value: Value, group: Group) -> Value:
    """The largest ("datamax") or smallest ("datamin") value among the observations."""
    algebra = value.algebra
    if not algebra.atoms.level(value.mask) & group.level:
        return value
    if group.count.sign != s.POSITIVE:
        raise Unable("a maximum of no observations")
    atom = algebra.atom((op, value.key), lambda: Atom(op, (value,), integer=value.is_integer), value.mask, group.level)
    return algebra.named(atom).knowing(value.sign)
