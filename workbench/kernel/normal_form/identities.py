"""The exact zero test. False means that no identity was found, not that the two sides differ."""

from itertools import product

from workbench.kernel.normal_form import automaton
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import OBSERVATION, Atom
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.gammas import distant_shifts
from workbench.kernel.normal_form.ratios import ZERO, Ratio, union
from workbench.kernel.normal_form.relations import through_relatives
from workbench.kernel.normal_form.values import Algebra, Value, merged
from workbench.kernel.normal_form.words import added, flipped, transposed


def equal(left: Value, right: Value) -> bool:
    if left.key == right.key or _same_normal_form(left, right):
        return True
    for rewriting in (through_relatives, distant_shifts):
        if images := rewriting(left.algebra, left.uses | right.uses):
            left, right = (substitute(side, images, equal=True) for side in (left, right))
            if _same_normal_form(left, right):
                return True
    has_nested_root = any(_is_a_surd(left.algebra, base) for base in (*left.powers, *right.powers))
    return has_nested_root and left.sign == right.sign in s.STRICT and _same_normal_form(left**2, right**2)


def _is_a_surd(algebra: Algebra, base: Ratio) -> bool:
    """Whether it is a sum of roots of numbers. The root of such a sum may be another, which its square shows."""
    return len(base.top) > 1 and all(atom.op == "pow" and atom.numeric for atom in algebra.atoms.of(base.mask))


def _same_normal_form(left: Value, right: Value) -> bool:
    algebra = left.algebra
    if left and right and left.powers != right.powers:
        gaps = merged(left.powers, right.powers, -1)
        unequal = {base: gap for base, gap in gaps.items() if not _vanishes(algebra, gap, 2)}
        left, right = algebra.value(left.ratio, unequal, s.ANY), Value(algebra, right.ratio, {})
    return _vanishes(algebra, (left - right).ratio, 2)


def _vanishes(algebra: Algebra, ratio: Ratio, depth: int) -> bool:
    """Regroup by powers, which atoms may have named in two ways."""
    ratio = algebra.of(ratio).ratio.numerator
    if not ratio or (algebra.signs.facts and algebra.signs.of(ratio) == s.NULL):
        return True
    for body, _, rest in algebra.signs.as_one_sum(ratio) if depth else ():
        if _vanishes(algebra, body, depth - 1) and _vanishes(algebra, rest, depth - 1):
            return True
    if depth and ratio.mask & algebra.exponentials:
        groups: dict[frozenset, Ratio] = {}
        for monomial, coefficient in ratio.collect(algebra.exponentials):
            power = algebra.value(monomial, {})
            key = frozenset(power.powers.items())
            groups[key] = groups.get(key, ZERO) + power.ratio * coefficient
        return all(_vanishes(algebra, group, depth - 1) for group in groups.values())
    return _forms_vanish(algebra, ratio)


def _forms_vanish(algebra: Algebra, polynomial: Ratio) -> bool:
    """A linear combination of numbers u'Wv, as a matrix identity. Each is half of itself plus its transpose."""
    atoms = algebra.atoms.of(algebra.atoms.uses(polynomial.mask))
    words = {atom.ratio: atom.args[0] for atom in atoms if atom.op == "dot"}
    columns = {atom.ratio: atom.args[0] for atom in atoms if atom.op == "entry" and atom.args[0][-1].kind == "column"}
    ends = [word[-1] for word in (*words.values(), *map(transposed, words.values()), *columns.values())]
    columns |= {end.content: (end,) for end in ends}
    totals = {atom.args[0]: atom.ratio for atom in atoms if atom.op == "sum" and _is_over_the_rest(atom)}
    for (first, u), (second, v) in product(columns.items(), repeat=2):
        words |= {totals[first * second]: transposed(u) + v} if first * second in totals else {}
    pairs = polynomial.collect(union(words))
    if not words or any(monomial not in words for monomial, _ in pairs):
        return False
    combination = added(*({words[monomial]: algebra.of(coefficient)} for monomial, coefficient in pairs))
    symmetric = added(combination, flipped(combination))
    return not symmetric or automaton.vanishes(symmetric)


def _is_over_the_rest(total: Atom) -> bool:
    _, group, last = total.args
    return group.level != OBSERVATION and not group.conditions and last.key == group.last.key
