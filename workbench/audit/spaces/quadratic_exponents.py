"""Integrals over the many entries of a real matrix, where the log of the integrand is a quadratic in them.

The quadratic is found from values of the integrand, entry by entry, so nothing here knows of a Kronecker product.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

from flint import arb, fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import NAN, ONE, ZERO, Number
from workbench.audit.numbers.deferred import Deferred, Value, apply, difference, product, quotient, total
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.elimination import Matrix, dot
from workbench.audit.spaces.expansion import Assignment, Key
from workbench.syntax.arrays import has_arrays
from workbench.syntax.spec import LINE

_HALF = fmpq(1, 2)


def normal_entries(point: Assignment, free: Sequence[Key]) -> list[Key]:
    """In a model with arrays, the entries of real vectors and matrices, if there are several variables in all."""
    if len(free) < 2 or not has_arrays(point.spec):
        return []
    real = [v.name for v in point.spec.variables if v.shape != "scalar" and replace(v.domain, axes=()) == LINE]
    return [(name, place) for name, place in free if name in real]


def normal_integral(point: Assignment, entries: Sequence[Key], integrand: Callable[[Assignment], Value]) -> Value:
    """For the log c + b'x - x'Ax/2 with a definite A, it is exp(c + b' inverse(A) b/2) / sqrt(det(A/(2 pi)))."""
    count = len(entries)

    def log_at(values: Sequence[Number]) -> Value:
        return apply(arithmetic.log, integrand(point.having(dict(zip(entries, values, strict=True)))))

    def after_steps(*places: int) -> Value:
        return log_at([fmpq(places.count(k)) for k in range(count)])

    c, once = after_steps(), [after_steps(k) for k in range(count)]
    curvature = {
        (j, k): difference(total([once[j], once[k]]), total([after_steps(j, k), c]))
        for j, k in combinations_with_replacement(range(count), 2)
    }
    A = Matrix([[curvature[min(j, k), max(j, k)] for k in range(count)] for j in range(count)])
    b = [total([difference(once[k], c), product([_HALF, curvature[k, k]])]) for k in range(count)]
    point.effort.spend(10 * count**3)

    def form(matrix: Matrix, vector: Sequence[Value]) -> Value:
        return product([_HALF, dot(vector, (matrix @ Matrix([[entry] for entry in vector])).entries)])

    checks = [apply(_if_positive, minor) for minor in A.leading_minors()]
    for scale in (fmpq(3, 7), fmpq(-41, 3)):  # two further points, one of them far out
        probe = [scale * fmpq((-1) ** k * (2 * k + 3), k + 2) for k in range(count)]
        checks.append(apply(_if_equal, total([log_at(probe), form(A, probe)]), total([c, dot(b, probe)])))
    if any(not isinstance(check, Deferred) and check is not ONE for check in checks):
        raise Unsure("an integral has too many dimensions, and its integrand is no normal density")
    volume = apply(arithmetic.power, quotient((2 * arb.pi()) ** count, A.determinant()), _HALF)
    return product([*checks, volume, apply(arithmetic.exp, total([c, form(A.inverse(), b)]))])


def _if_positive(value: Number) -> Number:
    return ONE if value > 0 else NAN


def _if_equal(left: Number, right: Number) -> Number:
    gap = arb(left - right)
    return ONE if gap.is_finite() and gap.contains(ZERO) else NAN
