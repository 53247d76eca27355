"""Scalar terms in mpmath, and a way into the kernel's normal form and back."""

from fractions import Fraction

import mpmath as mp

from workbench.algebra.quoting import quote
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Reader
from workbench.syntax.spec import Spec


def close(a, b):
    return mp.almosteq(a, b, mp.eps * 1000, mp.eps * 1000)


def whole(z):
    """A number that rounding has moved off an integer, put back."""
    return mp.nint(z) if close(z, mp.nint(z)) else z


FUNCTIONS = {
    "add": lambda *parts: mp.fsum(parts), "mul": lambda *parts: mp.fprod(parts), "pi": lambda: +mp.pi,
    "pow": mp.power, "abs": abs, "max": max, "min": min, "floor": lambda z: mp.floor(whole(z)),
    "sign": lambda z: mp.sign(whole(z)), "eq": lambda a, b: mp.mpf(close(a, b)),
    "gt": lambda a, b: mp.mpf(a > b and not close(a, b)), "ge": lambda a, b: mp.mpf(a > b or close(a, b)),
    "binomial": lambda n, k: mp.mpf(0) if k < 0 and k == int(k) else mp.ff(n, k) / mp.factorial(k),
    "besseli": lambda n, z: mp.besseli(abs(n) if n == int(n) else n, z),  # mpmath stalls at negative whole orders
    "stirling1": lambda n, k: abs(mp.stirling1(int(n), int(k))),
    "lowergamma": lambda a, z: mp.hyp1f1(a, a + 1, -z) * z**a / a,
}  # fmt: skip


def evaluate(term, values):
    """`values` gives numbers for symbols and variables, by term. Other functions are mpmath's of the same name."""
    if term[0] == "num":
        return mp.mpf(term[1]) / term[2]
    if term[0] in ("sym", "var"):
        value = values[term]
        return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else mp.mpf(value)
    if term[0] == "if":
        return evaluate(term[2] if evaluate(term[1], values) else term[3], values)
    return (FUNCTIONS.get(term[0]) or getattr(mp, term[0]))(*(evaluate(part, values) for part in term[1:]))


def reader(variables=()):
    """The kernel's view of some scalars, each anywhere in its domain."""
    scope = Scope(Spec("None", tuple(variables), {}), Layout(1))
    return Declaring(Reader(scope), [variable.name for variable in variables])


def from_kernel(value, values=None):
    return evaluate(quote(value), values or {})
