"""The table of the model language's functions on values, the special functions in it, and substitution."""

from collections.abc import Callable
from functools import partial

from flint import fmpq, fmpz

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.elementary import HALF, cosine, extreme, floor, indicator, odd_function, pi, sine
from workbench.kernel.normal_form.gammas import binomial, falling_factorial, gamma, log_gamma, rising_factorial
from workbench.kernel.normal_form.ratios import ZERO, Ratio
from workbench.kernel.normal_form.values import Value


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


def _kept_whole(op: str, *args: Value) -> Value:
    """An atom for a special function, on a region where the function is finite and positive."""
    for condition in _REGIONS[op](*args):
        condition.require(s.POSITIVE, f"{op} outside the region that the kernel knows")
    return args[0].algebra.function(op, *args, low=ZERO)


# For each special function, the values that are positive on such a region.
_REGIONS: dict[str, Callable[..., list[Value]]] = {
    "zeta": lambda power, start: [power - 1, start],
    "lowergamma": lambda a, z: [a, z],
    "hyp1f1": lambda a, b, z: [a, b - a] if (b - a).sign == s.POSITIVE else [a, b, z],
    "hyp2f1": lambda a, b, c, z: [b, c - b, 1 - z] if (c - b).sign == s.POSITIVE else [a, b, c, z, 1 - z],
    "hyperu": lambda a, b, z: [a, z],
}


def lower_gamma(a: Value, z: Value) -> Value:
    algebra, whole = z.algebra, a.whole
    if whole is not None and 0 < whole < 100:
        return gamma(a) * (1 - algebra.exp(-z) * sum(z**k / gamma(algebra.of(k + 1)) for k in range(whole)))
    result = _kept_whole("lowergamma", a, z)
    (gamma(a) - result).knowing(s.POSITIVE)
    return result


def exponential_integral(order: Value, z: Value) -> Value:
    """The integral of exp(-z u)/u**order over u > 1. It is written with Tricomi's U, as the table's integrals are."""
    z.require(s.POSITIVE, "an exponential integral of a number that is not positive")
    return z.algebra.exp(-z) * _kept_whole("hyperu", z.algebra.one, 2 - order, z)


def zeta(power: Value, start: Value) -> Value:
    """Hurwitz's zeta function. Riemann's has Euler's closed form at the even numbers."""
    k = power.whole
    if k is None or k % 2 or not 0 < k < 100 or start.constant != 1:
        return _kept_whole("zeta", power, start)
    return (2 * pi(power.algebra)) ** k * (abs(fmpq.bernoulli(k)) / (2 * fmpz.fac_ui(k)))


def digamma(z: Value) -> Value:
    z.require(s.POSITIVE, "the digamma function of a number that is not positive")
    return z.algebra.function("digamma", z)


def confluent(a: Value, b: Value, z: Value) -> Value:
    """Kummer's 1F1. It is the exponential function where its parameters are equal."""
    return z.algebra.exp(z) if not a - b and a.sign == s.POSITIVE else _kept_whole("hyp1f1", a, b, z)


def _is_better_swapped(a: Value, b: Value, c: Value, z: Value) -> bool:
    """2F1 is symmetric in a and b. Swap them to meet an atom that has the other order, or to reach the region."""

    def in_region(*upper: Value) -> bool:
        return all(condition.sign == s.POSITIVE for condition in _REGIONS["hyp2f1"](*upper, c, z))

    met_swapped = ("hyp2f1", b.key, a.key, c.key, z.key) in z.algebra.memo
    return in_region(b, a) and (met_swapped or not in_region(a, b))


def hypergeometric(a: Value, b: Value, c: Value, z: Value) -> Value:
    """Gauss's 2F1. It is elementary where a and b differ by 1/2, and c is 1/2 away from their sum.

    So it is where c equals a or b.
    """
    for same, other in ((a, b), (b, a)):
        if not c - same and c.sign == (1 - z).sign == s.POSITIVE:
            return (1 - z) ** -other
    if _is_better_swapped(a, b, c, z):
        a, b = b, a
    whole, gaps = _kept_whole("hyp2f1", a, b, c, z), ((a - b).constant, (c - a - b).constant)
    if any(gap not in (HALF, -HALF) for gap in gaps):
        return whole
    root = (1 - z) ** HALF
    return (2 / (1 + root)) ** (c - 1) * root ** (gaps[1] - HALF)


def stirling(op: str, n: Value, k: Value) -> Value:
    """The number of permutations of n items with k cycles, or of their partitions into k blocks."""
    if not (n.is_integer and k.is_integer):
        raise Unable("a Stirling number of something that is not a whole number")
    n.require(s.NONNEGATIVE, "a Stirling number of a negative number of items")
    algebra = n.algebra
    if (k - n).decide(s.POSITIVE) or not k.decide(s.POSITIVE):
        return algebra.zero if k.decide(s.NONZERO) or n.decide(s.POSITIVE) else algebra.one
    if n.whole is not None and k.whole is not None and n.whole <= 2000:
        number = fmpz.stirling_s1(n.whole, k.whole) if op == "stirling1" else fmpz.stirling_s2(n.whole, k.whole)
        return algebra.of(abs(int(number)))
    return algebra.function(op, n, k, low=ZERO)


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
    "sin": sine,
    "atan": lambda z: odd_function("atan", z, pi(z.algebra) / 2),
    "erf": lambda z: odd_function("erf", z, z.algebra.one),
    "besselk": bessel_k,
    "besseli": bessel_i,
    "hyp1f1": confluent,
    "hyperu": partial(_kept_whole, "hyperu"),
    "lowergamma": lower_gamma,
    "expint": exponential_integral,
    "hyp2f1": hypergeometric,
    "zeta": zeta,
    "digamma": digamma,
    **{op: partial(stirling, op) for op in ("stirling1", "stirling2")},
}


def substitute(value: Value, images: dict[int, Value], equal: bool = False) -> Value:
    """Replace atoms, given by index, with values, and evaluate each function of them again.

    An atom inside a sum over the rest cannot be replaced. With `equal`, each atom equals its image, so it may stay.
    """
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
