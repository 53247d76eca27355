"""Rational functions over the rationals, in numbered generators, on FLINT's polynomials.

The memos here are all that proofs share. Each maps immutable ratios to an immutable result that depends on them alone:
a generator is only a number, and what it stands for is known in one `Scope`.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, partial
from math import comb
from types import MappingProxyType
from typing import Any, Protocol, TypeAlias, TypeVar, cast
from weakref import ref

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from workbench.kernel.failures import Unable, check_clock

TOO_MANY_TERMS = "a polynomial grew too large"
SMALLEST_RING = 16  # generators; FLINT's cost grows with their number, so rings double as needed
LARGEST_EXPANSION = 200_000  # of the terms in one operation, which no clock can interrupt
LONGEST_REMEMBERED = 20_000  # characters; a longer function empties the memos, which bounds their memory

Number: TypeAlias = int | Fraction | fmpq | fmpz
Method = TypeVar("Method", bound=Callable[..., Any])
_GENERATOR = re.compile(r"g(\d+)")
MEMOS: list[Any] = []
_living: dict[str, "ref[Ratio]"] = {}  # every ratio that exists, by its text


def _afford(terms: int) -> None:
    if terms > 1000:
        check_clock()
        if terms > LARGEST_EXPANSION:
            raise Unable(TOO_MANY_TERMS)


@cache
def _ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("g", size), "lex")


def _ring_for(generators: int) -> fmpq_mpoly_ctx:
    return _ring(max(SMALLEST_RING, 1 << (generators - 1).bit_length()))


@lru_cache(maxsize=4096)
def bits(mask: int) -> tuple[int, ...]:
    return tuple([index for index in range(mask.bit_length()) if mask >> index & 1])


class Masked(Protocol):
    @property
    def mask(self) -> int: ...


def union(items: Iterable[Masked | None]) -> int:
    """The generators that occur in any of the items; None has none."""
    mask = 0
    for item in items:
        mask |= 0 if item is None else item.mask
    return mask


def remembered(method: Method) -> Method:
    """The cases and lemmas of a proof repeat most of each other's arithmetic."""
    MEMOS.append(lru_cache(maxsize=4096)(method))
    return cast(Method, MEMOS[-1])


class Ratio:
    """top / bottom in lowest terms, with a monic bottom. Equal functions are one object, which never changes."""

    __slots__ = ("top", "bottom", "constant", "key", "mask", "__weakref__")
    top: fmpq_mpoly
    bottom: fmpq_mpoly | None  # None for a polynomial
    constant: Any  # the number that it is, or None
    key: str
    mask: int  # the generators that occur, one bit each

    def __new__(cls, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None, mask: int | None = None) -> "Ratio":
        """Use `reduced` unless the pair is in lowest terms. The `mask` is found here if the caller does not know it."""
        key = str(top) if bottom is None else f"({top})/({bottom})"
        reference = _living.get(key)
        if reference is not None and (self := reference()) is not None:
            return self
        if len(key) > LONGEST_REMEMBERED:  # few terms with huge coefficients are slow too
            check_clock()
        self = object.__new__(cls)
        self.key, self.mask = key, _generators_in(key) if mask is None else mask
        self.top, self.bottom, self.constant = top, bottom, None if self.mask else top.leading_coefficient()
        if top.context() is not _SMALLEST:
            self.top, self.bottom = self._parts(_ring_for(self.mask.bit_length()))
        _living[key] = ref(self, partial(_living.pop, key))  # last, so that an interrupt leaves no half-made one
        for memo in MEMOS if len(key) > LONGEST_REMEMBERED else ():
            memo.cache_clear()
        return self

    @staticmethod
    def reduced(top: fmpq_mpoly, bottom: fmpq_mpoly) -> "Ratio":
        _afford(20 * (len(top) + len(bottom)))
        common = top.gcd(bottom)
        if not common.is_one():
            top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return Ratio(top / lead, None if bottom.is_constant() else bottom / lead)

    @staticmethod
    @cache
    def generator(index: int) -> "Ratio":
        return Ratio(_ring_for(index + 1).gen(index))

    @staticmethod
    def of(value: "Ratio | Number") -> "Ratio":
        return value if isinstance(value, Ratio) else _number(value)

    @property
    def numerator(self) -> "Ratio":
        return self if self.bottom is None else Ratio(self.top)

    @property
    def denominator(self) -> "Ratio":
        return ONE if self.bottom is None else Ratio(self.bottom)

    def __repr__(self) -> str:
        return self.key

    def __bool__(self) -> bool:
        return self is not ZERO

    def _parts(self, ring: fmpq_mpoly_ctx) -> tuple[fmpq_mpoly, fmpq_mpoly | None]:
        if self.top.context() is ring:
            return self.top, self.bottom
        if not self.mask:
            return ring.constant(self.constant), None
        places = {index: index for index in bits(self.mask)}
        return self.top.project_to_context(ring, places), self.bottom and self.bottom.project_to_context(ring, places)

    def _beside(self, other: "Ratio") -> tuple[Any, ...]:
        """The tops and bottoms of both, in one ring."""
        if self.top.context() is other.top.context():
            return self.top, self.bottom, other.top, other.bottom
        ring = _ring_for((self.mask | other.mask).bit_length())
        return *self._parts(ring), *other._parts(ring)

    @remembered
    def __add__(self, other: "Ratio | Number") -> "Ratio":
        other = other if isinstance(other, Ratio) else _number(other)
        if self is ZERO or other is ZERO:
            return other if self is ZERO else self
        if not self.mask | other.mask:
            return _number(self.constant + other.constant)
        a, b, c, d = self._beside(other)
        if b is None:
            return Ratio(a + c) if d is None else Ratio(a * d + c, d)
        return Ratio(a + c * b, b) if d is None else Ratio.reduced(a * d + c * b, b * d)

    @remembered
    def __mul__(self, other: "Ratio | Number") -> "Ratio":
        other = other if isinstance(other, Ratio) else _number(other)
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if self is ZERO or other is ZERO:
            return ZERO
        if not self.mask | other.mask:
            return _number(self.constant * other.constant)
        a, b, c, d = self._beside(other)
        if len(a) > 20:
            _afford(len(a) * len(c))
        if not (self.mask and other.mask):  # a constant factor cancels nothing
            return Ratio(a * c, b or d, self.mask | other.mask)
        if b is d is None:
            return Ratio(a * c, None, self.mask | other.mask)
        return Ratio.reduced(a * c, b * d if b and d else b or d)

    @remembered
    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom, self.mask) if self.mask else _number(-self.constant)

    @remembered
    def __sub__(self, other: "Ratio | Number") -> "Ratio":
        return self + -other

    @remembered
    def __truediv__(self, other: "Ratio | Number") -> "Ratio":
        return self if other is ONE else self * Ratio.of(other) ** -1

    @remembered
    def __pow__(self, exponent: int) -> "Ratio":
        if exponent in (0, 1):
            return self if exponent else ONE
        if exponent > 0:
            for part in (self.top, self.bottom):
                if part is not None and len(part) > 1:
                    _afford(comb(len(part) + exponent - 1, exponent))
            return Ratio(self.top**exponent, self.bottom and self.bottom**exponent, self.mask)
        lead = self.top.leading_coefficient()
        top = self.top.context().constant(1 / lead) if self.bottom is None else self.bottom / lead
        return Ratio(top, None if self.top.is_constant() else self.top / lead) ** -exponent

    @remembered
    def degree(self, index: int) -> int:
        """Of the numerator, in one generator."""
        return int(self.top.degrees()[index]) if self.mask >> index & 1 else 0

    @remembered
    def coefficients(self, index: int) -> Sequence["Ratio"]:
        """Of the numerator, as a polynomial in one generator, from the constant term up."""
        if not self.mask >> index & 1:
            return (self.numerator,)
        if self is Ratio.generator(index):
            return ZERO, ONE
        generator, rest, found = self.top.context().gen(index), self.top, []
        while not rest.is_zero():
            rest, remainder = divmod(rest, generator)
            found.append(Ratio(remainder))
        return tuple(found)

    @remembered
    def collect(self, mask: int) -> Sequence[tuple["Ratio", "Ratio"]]:
        """The numerator as (monomial in the generators of `mask`, coefficient in the others)."""
        pairs = [(ONE, self.numerator)] if self else []
        for index in bits(mask & self.mask):
            pairs = [
                (monomial * Ratio.generator(index) ** k, term)
                for monomial, coefficient in pairs
                for k, term in reversed([*enumerate(coefficient.coefficients(index))])
                if term is not ZERO
            ]
        return tuple(pairs)

    @remembered
    def monomials(self) -> Sequence[tuple[fmpq, Sequence[tuple[int, int]]]]:
        """The numerator's terms, as a coefficient and (generator, exponent) pairs."""
        used = bits(self.mask)
        if len(used) == 1 and self is Ratio.generator(used[0]):
            return ((ONE.constant, ((used[0], 1),)),)
        return tuple((c, tuple((k, int(powers[k])) for k in used if powers[k])) for powers, c in self.top.terms())

    @remembered
    def compose(self, index: int, value: "Ratio") -> "Ratio":
        """With `value` for one generator."""
        top = ZERO
        for coefficient in reversed(self.coefficients(index)):
            top = top * value + coefficient
        return top if self.bottom is None else top / self.denominator.compose(index, value)

    @remembered
    def polynomial_part(self) -> "Ratio":
        return self if self.bottom is None else Ratio(self.top // self.bottom)

    @remembered
    def has_whole_coefficients(self) -> bool:
        return self.bottom is None and all(coefficient.q == 1 for coefficient in self.top.coeffs())

    @remembered
    def coefficient_signs(self) -> frozenset[bool]:
        """For each term of the numerator, whether its coefficient is positive."""
        return frozenset(coefficient > 0 for coefficient in self.top.coeffs())

    @remembered
    def whole_part(self) -> int:
        """A whole number that grows by 1 when the function does: the floor of its constant term."""
        if self.constant is not None:
            return int(self.constant.floor())
        top = self.polynomial_part().top
        return 0 if top.is_zero() or any(top.monomial(len(top) - 1)) else int(top.coefficient(len(top) - 1).floor())

    @remembered
    def factor(self) -> tuple[fmpq, Mapping["Ratio", int]]:
        """A constant, and the monic irreducible factors with their multiplicities."""
        return self.top.leading_coefficient(), MappingProxyType(self._irreducible_factors())

    def _irreducible_factors(self) -> dict["Ratio", int]:
        top = self.top
        if self.bottom is not None:
            return {**self.numerator.factor()[1], **{f: -k for f, k in self.denominator.factor()[1].items()}}
        _afford(100 * len(top))
        if len(top) <= 1:
            return {Ratio.generator(index): self.degree(index) for index in bits(self.mask)}
        if top.total_degree() == 1:
            return {Ratio(top / top.leading_coefficient()): 1}
        used = bits(self.mask)  # FLINT's cost grows with the ring, so factor in the smallest
        small = top.project_to_context(_ring(len(used)), {index: place for place, index in enumerate(used)})
        pairs = [(f.project_to_context(top.context(), dict(enumerate(used))), int(k)) for f, k in small.factor()[1]]
        return {Ratio(factor / factor.leading_coefficient()): count for factor, count in pairs}


@remembered
def _fraction(top: int | fmpz, bottom: int | fmpz) -> Ratio:
    return Ratio(_SMALLEST.constant(fmpq(top, bottom)), None, 0)


def _number(value: Number) -> Ratio:
    return _fraction(value.numerator, value.denominator)


def _generators_in(text: str) -> int:
    """Reading a polynomial's text is quicker than asking FLINT for its degree in each generator of the ring."""
    return sum([1 << int(index) for index in set(_GENERATOR.findall(text))])


_SMALLEST = _ring(SMALLEST_RING)
ZERO, ONE = Ratio.of(0), Ratio.of(1)
