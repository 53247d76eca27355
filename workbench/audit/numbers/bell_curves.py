"""The integral over the line of exp(a + b*x + c*x**2), which spares quadrature an inner integral at each node."""

from itertools import zip_longest
from operator import add, mul

from flint import arb, fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import NAN, ONE, ZERO, Number
from workbench.audit.numbers.deferred import (
    Deferred,
    Value,
    apply,
    difference,
    factors,
    product,
    quotient,
    total,
    unknowns,
)
from workbench.audit.numbers.one_variable import Infinite

Coefficients = list[Value]  # of a polynomial, from the constant term up


def bell_integral(integrand: Value, x: Deferred) -> Value | None:
    """None unless the integrand is written as a product of exponentials of quadratics in x."""
    exponents = []
    for factor in factors(integrand):
        if not isinstance(factor, Deferred) or factor.function is not arithmetic.exp:
            return None
        exponents.append(factor.arguments[0])
    quadratic = _quadratic(total(exponents), x, {})
    if quadratic is None or len(quadratic) < 3:
        return None
    a, b, c = quadratic
    width = apply(_width, c)
    peak = difference(a, quotient(product([b, b]), product([fmpq(4), c])))
    return product([width, apply(arithmetic.exp, peak)])


def _width(c: Number) -> Number:
    if c >= 0:
        raise Infinite
    return (arb.pi() / -c).sqrt() if c < 0 else NAN


def _quadratic(value: Value, x: Deferred, known: dict[Deferred, Coefficients | None]) -> Coefficients | None:
    """None if the value is not written as a polynomial of degree 2 at most. `known` has the parts seen so far."""
    if not isinstance(value, Deferred) or x not in unknowns(value):
        return [value]
    if value is x:
        return [ZERO, ONE]
    if value not in known:
        parts = [_quadratic(argument, x, known) for argument in value.arguments]
        known[value] = _combined(value, *parts) if len(parts) == 2 else None
    return known[value]


def _combined(operation: Deferred, left: Coefficients | None, right: Coefficients | None) -> Coefficients | None:
    if left is None or right is None:
        return None
    if operation.function is add:
        return list(map(total, zip_longest(left, right, fillvalue=ZERO)))
    if operation.function is arithmetic.power and right == [2]:
        return _times(left, left)
    return _times(left, right) if operation.function is mul else None


def _times(left: Coefficients, right: Coefficients) -> Coefficients | None:
    summands: list[list[Value]] = [[] for _ in range(len(left) + len(right) - 1)]
    if len(summands) > 3:
        return None
    for j, first in enumerate(left):
        for k, second in enumerate(right):
            summands[j + k].append(product([first, second]))
    return list(map(total, summands))
