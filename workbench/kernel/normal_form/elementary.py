"""Elementary functions of values: indicators, extremes, the floor, and the trigonometric functions."""

from functools import partial, reduce

from flint import fmpq

from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.ratios import ONE, ZERO
from workbench.kernel.normal_form.values import Algebra, Value

HALF = fmpq(1, 2)
# sin(pi*z)**2 by z, and atan(z)/(pi/2) by z**2, where both are rational.
SQUARED_SINES = {fmpq(k, n): fmpq(square, 4) for n, square in ((6, 1), (4, 2), (3, 3)) for k in (1, n - 1)}
_ARCTANGENTS = {fmpq(1, 3): fmpq(1, 3), fmpq(1): HALF, fmpq(3): fmpq(2, 3)}
_CLOSED = {"low_open": False, "high_open": False}


def pi(algebra: Algebra) -> Value:
    return algebra.function("pi", low=ZERO)


def indicator(op: str, difference: Value) -> Value:
    """1 where the difference is 0 ("eq") or positive ("gt"), else 0."""
    algebra, wanted, sign = difference.algebra, s.NULL if op == "eq" else s.POSITIVE, difference.sign
    if not (sign & wanted and sign & ~wanted):
        return algebra.of(int(bool(sign & wanted)))
    pivot = difference.ratio.numerator if op == "eq" else difference.ratio
    lead = pivot.top.leading_coefficient()
    pivot = pivot / (lead if op == "eq" else abs(lead))
    known = {"low": ZERO, "high": ONE, "integer": True, "pivot": pivot, "branches": (ZERO, ONE), **_CLOSED}
    value = algebra.function(op, algebra.of(pivot), algebra.zero, **known)
    for atom in algebra.atoms.of(value.mask):
        if atom.pivot == pivot and atom.op == op:
            atom.relation = (2, atom.ratio)
            algebra.atoms.related |= atom.bit
    return value


def extreme(op: str, left: Value, right: Value) -> Value:
    """The larger ("max") or smaller ("min"). Nested ones are put in one order."""

    def members(value: Value) -> list[Value]:
        inner = [a for a in value.algebra.atoms.of(value.mask) if a.op == op and a.ratio is value.key]
        return [member for part in inner[0].args for member in members(part)] if inner else [value]

    found = {member.flat.key: member for member in members(left) + members(right)}
    return reduce(partial(_extreme_of_two, op), (found[key] for key in sorted(found)))


def _extreme_of_two(op: str, left: Value, right: Value) -> Value:
    algebra, gap = left.algebra, (left - right) * (1 if op == "max" else -1)
    if gap.sign & s.NONZERO != s.NONZERO:
        return right if gap.sign & s.NEGATIVE else left
    left, right = sorted((left, right), key=lambda value: value.flat.key)
    known = {"pivot": (left - right).ratio, "branches": (left.flat, right.flat)}
    result = algebra.function(op, left, right, integer=left.is_integer and right.is_integer, **known)
    for side in (left, right):
        (result - side).knowing(s.NONNEGATIVE if op == "max" else s.NONPOSITIVE)
    return result


def floor(value: Value) -> Value:
    if value.is_integer or value.constant is not None:
        return value if value.constant is None else value.algebra.of(value.constant.floor())
    ratio = value.flat
    for whole in (ratio.whole_part(), ratio.whole_part() - 1):
        if not (value - whole).sign & s.NEGATIVE and (value - whole - 1).sign == s.NEGATIVE:
            return value.algebra.of(whole)
    return value.algebra.function("floor", value, low=ratio - 1, high=ratio, high_open=False, integer=True)


def cos_and_sin(angle: Value) -> tuple[Value, Value]:
    """Expand both by the addition formulas, until each atom is a function of one monomial of the angle."""
    algebra, ratio = angle.algebra, angle.flat
    cos, sin = algebra.one, algebra.zero
    for monomial, coefficient in ratio.collect(ratio.mask):
        unit, multiple = algebra.of(monomial / ratio.denominator), coefficient.constant
        if unit.key == pi(algebra).key and (2 * multiple).q == 1:
            steps, c, d = int(2 * multiple) % 4, algebra.zero, algebra.one
        elif unit.key == pi(algebra).key and (square := SQUARED_SINES.get(fmpq(1, multiple.q))):
            steps, c, d = int(multiple.p % (2 * multiple.q)), algebra.of(1 - square) ** HALF, algebra.of(square) ** HALF
        else:
            steps = abs(int(multiple.p)) if abs(multiple.p) <= 8 else 1
            unit = unit * abs(multiple) / steps
            c = algebra.function("cos", unit, low=-ONE, high=ONE, **_CLOSED)
            d = algebra.function("sin", unit, low=-ONE, high=ONE, relation=(2, ONE - c.flat**2), **_CLOSED)
            if unit.sign == (pi(algebra) - unit).sign == s.POSITIVE:
                d = d.knowing(s.POSITIVE)
            if (pi(algebra) + 2 * unit).sign == (pi(algebra) - 2 * unit).sign == s.POSITIVE:
                c = c.knowing(s.POSITIVE)
            d = d if multiple > 0 else -d
        for _ in range(steps):
            cos, sin = cos * c - sin * d, sin * c + cos * d
    return cos, sin


def cosine(angle: Value) -> Value:
    return _at_most_one(cos_and_sin(angle)[0])


def sine(angle: Value) -> Value:
    return _at_most_one(cos_and_sin(angle)[1])


def _at_most_one(result: Value) -> Value:
    """Record that a sine or cosine lies between -1 and 1, which its expansion may hide."""
    if len(result.ratio.top) > 1:
        (1 - result).knowing(s.NONNEGATIVE)
        (1 + result).knowing(s.NONNEGATIVE)
    return result


def odd_function(op: str, z: Value, limit: Value) -> Value:
    """The arctangent or the error function: each is odd, increases, and tends to `limit`."""
    if z.sign == s.NULL:
        return z.algebra.zero
    if z.ratio.top.leading_coefficient() < 0:
        return -odd_function(op, -z, limit)
    if op == "atan" and z.sign == s.POSITIVE and (z**2).constant in _ARCTANGENTS:
        return limit * _ARCTANGENTS[(z**2).constant]
    return z.algebra.function(op, z, low=-limit.flat, high=limit.flat).knowing(z.sign)
