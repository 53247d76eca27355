"""The functions of the model language, on values. Each is reduced to canonical atoms, where it is defined."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from flint import fmpq, fmpz

from workbench.kernel.errors import Unable, Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.algebra import Algebra
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio
from workbench.kernel.normal_form.values import Value

HALF = fmpq(1, 2)
LONGEST_PRODUCT = 2000
_SINES = {fmpq(k, n): fmpq(square, 4) for n, square in ((6, 1), (4, 2), (3, 3)) for k in (1, n - 1)}  # sin(pi*z)**2
_ARCTANGENTS = {fmpq(1, 3): fmpq(1, 3), fmpq(1): HALF, fmpq(3): fmpq(2, 3)}  # by the square: shares of pi/2
_CLOSED: dict[str, Any] = {"low_open": False, "high_open": False}


def pi(algebra: Algebra) -> Value:
    return algebra.function("pi", low=ZERO)


def rising(start: Value, count: int) -> Value:
    """start*(start + 1)*..., with `count` factors; a negative count divides."""
    if abs(count) > LONGEST_PRODUCT:
        raise Unable(f"a product of more than {LONGEST_PRODUCT} factors")
    product = start.algebra.product(start + k for k in range(min(count, 0), max(count, 0)))
    return product if count >= 0 else 1 / product


def _whole(value: Value) -> int | None:
    return int(value.constant) if value.constant is not None and value.constant.q == 1 else None


def gamma(z: Value) -> Value:
    """Arguments that differ by a whole number share one atom, and duplication and reflection are applied."""
    algebra = z.algebra
    if z.sign != s.POSITIVE:
        shift = max(1, 1 - z.flat.whole_part())
        for steps in (shift, shift + 1, shift + 2) if not z.sign & s.POSITIVE or z.sign == s.NONZERO else ():
            if (z + steps).sign == s.POSITIVE:
                return gamma(z + steps) / rising(z, steps)
        z.require(s.POSITIVE, "the gamma function at a number that may be a pole")
    if z.constant is not None:
        whole = int(z.constant.ceil()) - 1
        rest = z - whole
        if rest.constant == 1 and whole <= 10 * LONGEST_PRODUCT:
            return algebra.of(fmpz.fac_ui(whole))
        if rest.constant in _SINES and rest.constant > HALF:
            return rising(rest, whole) * _reflected(rest)
        return rising(rest, whole) * (pi(algebra) ** HALF if rest.constant == HALF else _new_gamma(rest))
    if z.level & ~algebra.atoms.level(z.mask) and algebra.signs.of(z.ratio) != s.POSITIVE:
        raise Undecided("the gamma function at a number that may be a pole", algebra.of(z.ratio))
    ratio = z.flat
    if _family(ratio) not in algebra.memo:
        if _family(ratio * HALF) in algebra.memo or _family((ratio + 1) * HALF) in algebra.memo:
            return gamma(z / 2) * gamma((z + 1) / 2) * algebra.of(2) ** (z - 1) / pi(algebra) ** HALF
        if _family(ratio * 2) in algebra.memo and _family(ratio + HALF) in algebra.memo:
            return gamma(2 * z) / gamma(z + HALF) * algebra.of(2) ** (1 - 2 * z) * pi(algebra) ** HALF
        steps = z.flat.whole_part()
        for start in (z - steps, z - steps + 1) if _family(-ratio) in algebra.memo else ():
            if start.sign == (1 - start).sign == s.POSITIVE:
                return (_reflected(start) * rising(start, int((z - start).constant))).knowing(s.POSITIVE)
        algebra.memo[_family(ratio)] = z
        return _new_gamma(z)
    first = algebra.memo[_family(ratio)]
    steps = int((z.flat - first.flat).constant)
    return (_new_gamma(first) * (rising(first, steps) if steps >= 0 else 1 / rising(z, -steps))).knowing(s.POSITIVE)


def _reflected(z: Value) -> Value:
    """Euler's reflection formula, for 0 < z < 1."""
    return pi(z.algebra) / (cosine(pi(z.algebra) * z, 1).knowing(s.POSITIVE) * gamma(1 - z))


def _family(z: Ratio) -> tuple[str, str]:
    return "gamma family", (z - z.whole_part()).key


def _new_gamma(z: Value) -> Value:
    return z.algebra.function("gamma", z, low=ZERO)


def reciprocal_gamma(z: Value) -> Value:
    """1/gamma(z), which is 0 at the poles."""
    if z.is_integer and z.algebra.atoms.level(z.mask) and z.sign & s.POSITIVE and z.sign != s.POSITIVE:
        return indicator("gt", z) / gamma(extreme("max", z, z.algebra.one))  # no need to sort the coordinates
    return z.algebra.zero if z.is_integer and z.decide(s.NONPOSITIVE) else 1 / gamma(z)


def rising_factorial(start: Value, count: Value) -> Value:
    if _whole(count) is not None:
        return rising(start, int(count.constant))
    if count.is_integer and not start.decide(s.POSITIVE):
        if count.decide(s.NULL):
            return start.algebra.one
        if count.decide(s.POSITIVE) and (start.is_integer or (start + count - 1).decide(s.NEGATIVE)):
            return start.algebra.parity(count) * gamma(1 - start) * reciprocal_gamma(1 - start - count)
    return gamma(start + count) / gamma(start)


def falling_factorial(start: Value, count: Value) -> Value:
    if count.is_integer and start.sign == s.NEGATIVE and not count.sign & s.NEGATIVE:
        return start.algebra.parity(count) * rising_factorial(-start, count)
    if _whole(count) is None and (start + 1).decide(s.POSITIVE):
        return gamma(start + 1) * reciprocal_gamma(start + 1 - count)
    return rising_factorial(start - count + 1, count)


def binomial(top: Value, bottom: Value) -> Value:
    if bottom.is_integer and bottom.decide(s.NEGATIVE):
        return top.algebra.zero
    return falling_factorial(top, bottom) / gamma(bottom + 1)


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
            algebra.related |= atom.bit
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
    """By the addition formulas, down to monomials."""
    algebra, ratio = angle.algebra, angle.flat
    cos, sin = algebra.one, algebra.zero
    for monomial, coefficient in ratio.collect(ratio.mask):
        unit, multiple = algebra.of(monomial / ratio.denominator), coefficient.constant
        if unit.key == pi(algebra).key and (2 * multiple).q == 1:
            steps, c, d = int(2 * multiple) % 4, algebra.zero, algebra.one
        elif unit.key == pi(algebra).key and (square := _SINES.get(fmpq(1, multiple.q))):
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


def cosine(angle: Value, part: int = 0) -> Value:
    result = cos_and_sin(angle)[part]
    if len(result.ratio.top) > 1:
        (1 - result).knowing(s.NONNEGATIVE)
        (1 + result).knowing(s.NONNEGATIVE)
    return result


def _odd(op: str, z: Value, limit: Value) -> Value:
    """An odd increasing function that tends to `limit`."""
    if z.sign == s.NULL:
        return z.algebra.zero
    if z.ratio.top.leading_coefficient() < 0:
        return -_odd(op, -z, limit)
    if op == "atan" and z.sign == s.POSITIVE and (z**2).constant in _ARCTANGENTS:
        return limit * _ARCTANGENTS[(z**2).constant]
    return z.algebra.function(op, z, low=-limit.flat, high=limit.flat).knowing(z.sign)


def bessel_k(order: Value, z: Value) -> Value:
    z.require(s.POSITIVE, "a Bessel function K of a number that is not positive")
    order = -order if order and order.ratio.top.leading_coefficient() < 0 else order
    if order.constant is not None and order.constant.q == 2 and order.constant < 50:
        if order.constant == HALF:
            return (pi(z.algebra) / (2 * z)) ** HALF * z.algebra.exp(-z)
        lower, upper = (bessel_k(z.algebra.of(HALF), z),) * 2
        for k in range(int(order.constant - HALF)):
            lower, upper = upper, lower + (2 * k + 1) / z * upper
        return upper
    return z.algebra.function("besselk", order, z, low=ZERO)


def bessel_i(order: Value, z: Value) -> Value:
    algebra = z.algebra
    if order.is_integer and order:  # the function is even in a whole order
        inner = [a.args[0] for a in algebra.atoms.of(order.mask) if a.op == "abs" and a.ratio == order.ratio]
        order = inner[0] if inner and inner[0].is_integer else order
        z.require(s.POSITIVE, "a Bessel function I of a number that is not positive")
        return algebra.function("besseli", order if order.ratio.top.leading_coefficient() > 0 else -order, z, low=ZERO)
    if not order:
        return algebra.function("besseli", order, algebra.magnitude(z), low=ZERO) if z else algebra.one
    (order + 1).require(s.POSITIVE, "a Bessel function I of order -1 or less")
    z.require(s.POSITIVE, "a Bessel function I of a number that is not positive")
    if order.constant in (HALF, -HALF):
        return (algebra.exp(z) - 2 * order * algebra.exp(-z)) / (2 * pi(algebra) * z) ** HALF
    return algebra.function("besseli", order, z, low=ZERO)


def _special(op: str, positive: Callable[..., list[Value]], args: tuple[Value, ...]) -> Value:
    """A function that is kept whole, on a region where it is finite and positive."""
    for condition in positive(*args):
        condition.require(s.POSITIVE, f"{op} outside the region that the kernel knows")
    return args[0].algebra.function(op, *args, low=ZERO)


_REGIONS: dict[str, Callable[..., list[Value]]] = {
    "zeta": lambda power, start: [power - 1, start],
    "lowergamma": lambda a, z: [a, z],
    "hyp1f1": lambda a, b, z: [a, b - a] if (b - a).sign == s.POSITIVE else [a, b, z],
    "hyp2f1": lambda a, b, c, z: [b, c - b, 1 - z] if (c - b).sign == s.POSITIVE else [a, b, c, z, 1 - z],
    "hyperu": lambda a, b, z: [a, z],
}


def lower_gamma(a: Value, z: Value) -> Value:
    algebra, whole = z.algebra, _whole(a)
    if whole is not None and 0 < whole < 100:
        return gamma(a) * (1 - algebra.exp(-z) * sum(z**k / gamma(algebra.of(k + 1)) for k in range(whole)))
    result = _special("lowergamma", _REGIONS["lowergamma"], (a, z))
    (gamma(a) - result).knowing(s.POSITIVE)
    return result


def zeta(power: Value, start: Value) -> Value:
    """Euler's values at the even numbers."""
    k = _whole(power)
    if k is None or k % 2 or not 0 < k < 100 or start.constant != 1:
        return _special("zeta", _REGIONS["zeta"], (power, start))
    return (2 * pi(power.algebra)) ** k * (abs(fmpq.bernoulli(k)) / (2 * fmpz.fac_ui(k)))


def hypergeometric(a: Value, b: Value, c: Value, z: Value) -> Value:
    """Elementary where a and b differ by 1/2, and c is 1/2 away from their sum."""
    whole, gaps = _special("hyp2f1", _REGIONS["hyp2f1"], (a, b, c, z)), ((a - b).constant, (c - a - b).constant)
    if any(gap not in (HALF, -HALF) for gap in gaps):
        return whole
    root = (1 - z) ** HALF
    return (2 / (1 + root)) ** (c - 1) * root ** (gaps[1] - HALF)


def log_gamma(z: Value) -> Value:
    z.require(s.POSITIVE, "loggamma of a number that is not positive")
    return z.algebra.log(gamma(z))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "exp": lambda z: z.algebra.exp(z),
    "log": lambda z: z.algebra.log(z),
    "sqrt": lambda z: z**HALF,
    "abs": lambda z: z.algebra.magnitude(z),
    "parity": lambda k: (-k.algebra.one) ** k,
    "gamma": gamma,
    "loggamma": log_gamma,
    "factorial": lambda k: gamma(k + 1),
    "beta": lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    "binomial": binomial,
    "rf": rising_factorial,
    "ff": falling_factorial,
    "eq": lambda a, b: indicator("eq", a - b),
    "gt": lambda a, b: indicator("gt", a - b),
    "ge": lambda a, b: 1 - indicator("gt", b - a),
    "sign": lambda z: indicator("gt", z) - indicator("gt", -z),
    "max": lambda a, b: extreme("max", a, b),
    "min": lambda a, b: extreme("min", a, b),
    "floor": floor,
    "cos": cosine,
    "sin": lambda z: cosine(z, 1),
    "atan": lambda z: _odd("atan", z, pi(z.algebra) / 2),
    "erf": lambda z: _odd("erf", z, z.algebra.one),
    "besselk": bessel_k,
    "besseli": bessel_i,
    **{op: lambda *args, op=op: _special(op, _REGIONS[op], args) for op in _REGIONS},  # type: ignore[misc]
    "lowergamma": lower_gamma,
    "hyp2f1": hypergeometric,
    "zeta": zeta,
}


def substitute(value: Value, images: dict[int, Value], equal: bool = False) -> Value:
    """Put values for atoms, by index. With `equal` they are equal already, so a sum that hides one may stay."""
    algebra, source, done = value.algebra, sum(1 << index for index in images), dict(images)

    def image(index: int) -> Value:
        atom = algebra.atoms[index]
        if index not in done:
            if atom.op == "pow":
                done[index] = power(*atom.args)
            elif atom.op in FUNCTIONS:
                done[index] = FUNCTIONS[atom.op](*map(whole, atom.args))
            elif equal:
                done[index] = algebra.of(atom.ratio)
            else:
                raise Unable("the variable stands inside a sum or a matrix product", value)
        return done[index]

    def function(ratio: Ratio) -> Value:
        moved = algebra.atoms.varying(ratio.mask, source)
        if not moved:
            return algebra.of(ratio)
        top = algebra.zero
        for monomial, coefficient in ratio.collect(moved):
            top += algebra.product(image(k) ** n for k, n in monomial.monomials()[0][1]) * coefficient
        return top if ratio.bottom is None else top / factored(ratio.denominator)

    def factored(ratio: Ratio) -> Value:
        """Factor by factor, so that each keeps the sign that it is known to have."""
        if not ratio:
            return algebra.zero
        lead, found = ratio.factor()
        return algebra.product(function(factor) ** count for factor, count in found.items()) * lead

    def power(base: Ratio, exponent: Ratio) -> Value:
        return function(base) ** function(exponent) if base else algebra.exp(function(exponent))

    def whole(item: Value) -> Value:
        if not item.uses & source:
            return item
        return algebra.product([factored(item.ratio), *(power(*pair) for pair in item.powers.items())])

    return whole(value)


def decided_extreme(op: str, left: Value | None, right: Value | None) -> Value | None:
    """The tighter of two ends of a range, where None is no end."""
    if left is None or right is None:
        return right if left is None else left
    gap = (left - right) * (1 if op == "max" else -1)
    if gap.sign & s.NONZERO == s.NONZERO:
        gap.decide(s.NONNEGATIVE)
    return right if gap.sign & s.NEGATIVE else left
