"""Domains as users write them."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

from sympy import FiniteSet, Interval, Range, S, oo, sympify

from workbench.language.symbols import OnPlates
from workbench.language.translation import Translator
from workbench.syntax.errors import ModelError
from workbench.syntax.point_masses import with_atom
from workbench.syntax.spec import Domain
from workbench.syntax.terms import ONE, ZERO, Term, num, number

LARGEST_FINITE_SET = 1000

Real = S.Reals
Positive = Interval.open(0, oo)
Unit = Interval.open(0, 1)
Count = S.Naturals0
Binary = FiniteSet(0, 1)
Simplex = Domain("real", ZERO, None, low_open=True, total=ONE)
OneHot = Domain("integer", ZERO, None, total=ONE)
PositiveDefinite = Domain("definite")
Correlation = Domain("correlation")  # positive definite, with 1 on the diagonal


@dataclass(frozen=True)
class Total:
    """Counts that add up to `total`."""

    total: Any


class WithAtoms:
    """An interval with some points that have a probability of their own: ends of it, or numbers inside it.

    At such a point, the density is that probability.
    """

    def __init__(self, interval: Interval, *points: Any) -> None:
        if not isinstance(interval, Interval) or not points:
            raise ModelError("WithAtoms takes an interval and one or more points, as in WithAtoms(Positive, 0)")
        self.interval, self.points = interval, points


def read_domain(domain: Any, translate: Translator) -> Domain:
    def end(value: Any) -> Term | None:
        return None if value in (oo, -oo) else translate(value)

    if isinstance(domain, Domain):
        return domain
    if isinstance(domain, OnPlates):
        return domain.as_domain(translate)
    if isinstance(domain, WithAtoms):
        return reduce(with_atom, map(translate, domain.points), read_domain(domain.interval, translate))
    if isinstance(domain, Total):
        total = sympify(domain.total, strict=True)
        if not total.is_integer or total.is_negative:
            raise ModelError("a Total is a whole number, and is not negative")
        return Domain("integer", ZERO, None, total=translate(domain.total))
    if isinstance(domain, Interval):
        return Domain("real", end(domain.start), end(domain.end), bool(domain.left_open), bool(domain.right_open))
    if domain is S.Integers or domain is S.Naturals or domain is S.Naturals0:
        return Domain("integer", end(domain.inf))
    if isinstance(domain, Range) and domain.step == 1:
        return Domain("integer", end(domain.start), end(domain.stop - 1))
    if domain is S.EmptySet:
        raise ModelError("the domain is empty")
    if isinstance(domain, FiniteSet | Range) and not domain.free_symbols and domain.is_finite_set:
        return _finite(domain, translate)
    raise ModelError(f"{domain!r} is no domain: use an Interval, a Range, a FiniteSet of numbers or a named domain")


def _finite(domain: FiniteSet | Range, translate: Translator) -> Domain:
    if not 0 < len(domain) <= LARGEST_FINITE_SET:
        raise ModelError(f"a finite domain has between 1 and {LARGEST_FINITE_SET} values")
    numbers = [number(translate(value)) for value in domain]
    ordered = sorted({each for each in numbers if each is not None})
    if None in numbers:
        raise ModelError("the values of a finite domain are rational numbers")
    values = tuple(map(num, ordered))
    if all(each.denominator == 1 for each in ordered) and ordered[-1] - ordered[0] + 1 == len(ordered):
        return Domain("integer", values[0], values[-1])
    return Domain("finite", values[0], values[-1], values=values)
