"""Restricting a case to the points where a value has a given sign. Dropping any part of this is sound."""

from workbench.kernel.failures import Impossible
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.elementary import HALF
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.ratios import Ratio, union
from workbench.kernel.normal_form.values import Algebra, Value


def assume(value: Value, sign: int, level: int = 0) -> None:
    """At a `level`, the assumption is about the members of a class, and may restrict their atoms only."""
    algebra = value.algebra
    if not value.sign & sign:
        raise Impossible
    if (value + HALF).is_integer and value.constant is None:  # never 0, and at least 1/2 away from it
        if sign == s.NULL:
            raise Impossible
        if sign != s.NONZERO:
            assume(value - (HALF if sign & s.POSITIVE else -HALF), sign | s.NULL, level)
        return
    unknown = {f: count for f, count in value.ratio.factor()[1].items() if algebra.signs.of(f) not in s.STRICT}
    if level & ~algebra.atoms.level(union(unknown)) or not unknown:
        return
    pivot = next(iter(unknown))
    others = algebra.signs.of(value.ratio / pivot) if list(unknown.values()) == [1] else s.ANY
    if others not in s.STRICT or not _solve(algebra, pivot, s.TIMES[sign][others], level):
        algebra.signs.learn(value.ratio, sign)


def _solve(algebra: Algebra, pivot: Ratio, sign: int, level: int) -> bool:
    """Turn the assumption into a value or a bound for the highest atom, if it is linear in that atom."""
    atom = max(algebra.atoms.of(pivot.mask), key=lambda candidate: candidate.rank)
    terms = pivot.coefficients(atom.index)
    if atom.numeric or len(terms) != 2 or algebra.signs.of(terms[1]) not in s.STRICT or sign == s.NONZERO:
        return False
    root, sign = -terms[0] / terms[1], s.TIMES[sign][algebra.signs.of(terms[1])]
    if sign == s.NULL:
        return atom.op not in ("pow", "log") and _pin(algebra, atom, root, level)
    upward, strict = bool(sign & s.POSITIVE), not sign & s.NULL
    if atom.integer and root.constant is not None:
        below, above = root.constant.floor(), root.constant.ceil()
        root, strict = Ratio.of((below + 1 if upward else above - 1) if strict else above if upward else below), False
    elif atom.integer and strict and algebra.of(root).is_integer:
        root, strict = root + (1 if upward else -1), False
    side = (s.POSITIVE if upward else s.NEGATIVE) | (0 if strict else s.NULL)
    old, other = (atom.low, atom.high) if upward else (atom.high, atom.low)
    if atom.scale is not None or (old is not None and algebra.signs.of(root - old) & ~(side | s.NULL)):
        algebra.signs.learn(atom.ratio - root, side)
        is_met = atom.op == "sum" and algebra.signs.of(atom.ratio - root) == s.NULL
        return not is_met or _pin(algebra, atom, root, level)
    other_open = atom.high_open if upward else atom.low_open
    if upward:
        atom.low, atom.low_open = root, strict or (old == root and atom.low_open)
    else:
        atom.high, atom.high_open = root, strict or (old == root and atom.high_open)
    atom.uses |= algebra.atoms.uses(root.mask)
    algebra.signs.forget()
    if old is not None and (root - old).mask and not level & ~algebra.atoms.level((root - old).mask):
        algebra.signs.learn(root - old, side | s.NULL)  # it may have been known through the old bound alone
    if other is not None:
        assume(algebra.of(other - root), side & ~s.NULL if other_open else side, level)
    return _narrow(algebra, atom, root, side, level)


def _narrow(algebra: Algebra, atom: Atom, root: Ratio, side: int, level: int) -> bool:
    if atom.values:
        atom.values = tuple(value for value in atom.values if algebra.signs.of(value - root) & side)
        if not atom.values:
            raise Impossible
    only = atom.values[0] if len(atom.values) == 1 else root if algebra.signs.of(atom.ratio - root) == s.NULL else None
    return only is None or atom.op in ("pow", "log") or _pin(algebra, atom, only, level)


def _pin(algebra: Algebra, atom: Atom, root: Ratio, level: int) -> bool:
    if atom.integer and root.constant is not None and root.constant.q != 1:
        raise Impossible
    if atom.values and not any(algebra.signs.of(value - root) & s.NULL for value in atom.values):
        raise Impossible
    scale = Ratio.of(1) if atom.scale is None else atom.scale
    ends = [(atom.low, atom.low_open, s.POSITIVE), (atom.high, atom.high_open, s.NEGATIVE)]
    image = substitute(algebra.of(root), algebra.pins, equal=True)
    algebra.pins = {index: substitute(old, {atom.index: image}, equal=True) for index, old in algebra.pins.items()}
    algebra.pins[atom.index] = image
    strict = algebra.signs.of(scale) == s.POSITIVE
    consequences = [
        (root - end * scale, side | (0 if open_ and strict else s.NULL)) for end, open_, side in ends if end is not None
    ]
    consequences += [
        (fact.compose(atom.index, root), sign)
        for fact, sign in algebra.signs.facts.items()
        if fact.mask & atom.bit and algebra.atoms.level(fact.mask) == atom.level
    ]
    atom.low = atom.high = root
    atom.low_open = atom.high_open = False
    atom.scale, atom.lebesgue = None, False
    atom.uses |= algebra.atoms.uses(root.mask)
    algebra.signs.forget()
    for ratio, sign in consequences:
        assume(substitute(algebra.of(ratio), algebra.pins, equal=True), sign, level)
    return True
