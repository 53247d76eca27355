"""The exact zero test. False means that no identity was found, not that the two sides differ."""

from workbench.kernel import signs as s
from workbench.kernel.algebra import Algebra
from workbench.kernel.ratios import ZERO, Ratio
from workbench.kernel.values import Value


def equal(left: Value, right: Value) -> bool:
    algebra = left.algebra
    if left.key == right.key:
        return True
    if left and right and left.powers != right.powers:
        gaps = {base: left.powers.get(base, ZERO) - right.powers.get(base, ZERO) for base in left.powers | right.powers}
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
    return False
