"""Functions that statisticians write by name, and for which SymPy has no symbol."""

from typing import Any

from sympy import Expr, Function, erf, sqrt, sympify
from sympy.functions.combinatorial.numbers import stirling


def Phi(x: Any) -> Expr:
    """The standard normal distribution function."""
    return (1 + erf(sympify(x, strict=True) / sqrt(2))) / 2


class _Stirling(Function):
    nargs, kind_of_number = 2, 0
    is_real = True

    @classmethod
    def eval(cls, n: Expr, k: Expr) -> Expr | None:
        if n.is_Integer and k.is_Integer and 0 <= n <= 100:
            return stirling(n, k, kind=cls.kind_of_number) if k >= 0 else sympify(0)
        return None


class stirling1(_Stirling):
    """stirling1(n, k): the number of permutations of n items that have k cycles."""

    kind_of_number = 1


class stirling2(_Stirling):
    """stirling2(n, k): the number of partitions of n items into k blocks."""

    kind_of_number = 2
