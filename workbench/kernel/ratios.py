"""Rational functions over the rationals, in numbered generators, on FLINT's polynomials."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import compress
from math import comb
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from workbench.kernel.errors import Unable, check_clock

SMALLEST_RING = 16  # generators; FLINT's cost grows with their number, so rings double as needed
LARGEST_EXPANSION = 200_000  # of the terms in one operation, which no clock can interrupt


def _afford(terms: int) -> None:
    if terms > 1000:
        check_clock()
        if terms > LARGEST_EXPANSION:
            raise Unable("a polynomial grew too large")


@cache
def _ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("g", size), "lex")


@cache
def _bits(size: int) -> list[int]:
    return [1 << index for index in range(size)]


@lru_cache(maxsize=4096)
def bits(mask: int) -> tuple[int, ...]:
    return tuple(index for index in range(mask.bit_length()) if mask >> index & 1)


def union(items: Iterable[Any]) -> int:
    """The generators that occur in any of the items; None has none."""
    mask = 0
    for item in items:
        mask |= 0 if item is None else item.mask
    return mask


class Ratio:
    """top / bottom in lowest terms, with a monic bottom. Equal functions are equal objects."""

    __slots__ = ("top", "bottom", "constant", "_key", "_mask")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> None:
        """`bottom` is None for a polynomial. Use `reduced` unless the pair is in lowest terms."""
        self.top, self.bottom = top, bottom
        self.constant: Any = top.leading_coefficient() if bottom is None and top.is_constant() else None
        self._key: str | None = None
        self._mask = None if self.constant is None else 0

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
        return Ratio(_ring(max(SMALLEST_RING, 1 << index.bit_length())).gen(index))

    @staticmethod
    def of(value: Any) -> "Ratio":
        return value if isinstance(value, Ratio) else _number(value)

    @property
    def key(self) -> str:
        if self._key is None:
            self._key = str(self.top) if self.bottom is None else f"({self.top})/({self.bottom})"
        return self._key

    @property
    def mask(self) -> int:
        """The generators that occur, one bit each."""
        if self._mask is None:
            self._mask = _support(self.top) | (0 if self.bottom is None else _support(self.bottom))
        return self._mask

    @property
    def numerator(self) -> "Ratio":
        return self if self.bottom is None else Ratio(self.top)

    @property
    def denominator(self) -> "Ratio":
        return ONE if self.bottom is None else Ratio(self.bottom)

    def __hash__(self) -> int:
        return hash(self._key or self.key)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Ratio) and self.key == other.key)

    def __repr__(self) -> str:
        return self.key

    def __bool__(self) -> bool:
        return self.constant is None or bool(self.constant)

    def _beside(self, other: Any) -> tuple["Ratio", "Ratio"]:
        other = other if type(other) is Ratio else _number(other)
        mine, theirs = self.top.context(), other.top.context()
        if mine is theirs:
            return self, other
        return (self._into(theirs), other) if mine.nvars() < theirs.nvars() else (self, other._into(mine))

    def _into(self, ring: fmpq_mpoly_ctx) -> "Ratio":
        if self.constant is not None:
            return Ratio(ring.constant(self.constant))
        places = {index: index for index in bits(self.mask)}
        bottom = None if self.bottom is None else self.bottom.project_to_context(ring, places)
        return Ratio(self.top.project_to_context(ring, places), bottom)

    def __add__(self, other: Any) -> "Ratio":
        if self is ZERO or other is ZERO:
            return Ratio.of(other) if self is ZERO else self
        a, b = self._beside(other)
        if a.bottom is None:
            return Ratio(a.top + b.top) if b.bottom is None else Ratio(a.top * b.bottom + b.top, b.bottom)
        if b.bottom is None:
            return Ratio(a.top + b.top * a.bottom, a.bottom)
        return Ratio.reduced(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom)

    def __mul__(self, other: Any) -> "Ratio":
        if self is ONE or other is ONE:
            return Ratio.of(other) if self is ONE else self
        a, b = self._beside(other)
        if a.constant is None and len(a.top) > 20:
            _afford(len(a.top) * len(b.top))
        if a.bottom is None and b.bottom is None:
            return Ratio(a.top * b.top)
        return Ratio.reduced(
            a.top * b.top, (1 if a.bottom is None else a.bottom) * (1 if b.bottom is None else b.bottom)
        )

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Any) -> "Ratio":
        return self + -other if other else self

    def __truediv__(self, other: Any) -> "Ratio":
        return self if other is ONE else self * Ratio.of(other) ** -1

    def __pow__(self, exponent: int) -> "Ratio":
        if exponent == 1:
            return self
        if exponent >= 0:
            for part in (self.top, self.bottom):
                if part is not None and len(part) > 1:
                    _afford(comb(len(part) + exponent - 1, exponent))
            return Ratio(self.top**exponent, None if self.bottom is None or not exponent else self.bottom**exponent)
        if self.constant is not None:
            return _number(self.constant**exponent)
        lead = self.top.leading_coefficient()
        top = self.top.context().constant(1 / lead) if self.bottom is None else self.bottom / lead
        return Ratio(top, None if self.top.is_constant() else self.top / lead) ** -exponent

    def degree(self, index: int) -> int:
        """Of the numerator, in one generator."""
        return int(self.top.degrees()[index]) if self.mask >> index & 1 else 0

    def coefficients(self, index: int) -> list["Ratio"]:
        """Of the numerator, as a polynomial in one generator, from the constant term up."""
        if not self.mask >> index & 1:
            return [self.numerator]
        generator, rest, found = self.top.context().gen(index), self.top, []
        while not rest.is_zero():
            rest, remainder = divmod(rest, generator)
            found.append(Ratio(remainder))
        return found

    def collect(self, mask: int) -> list[tuple["Ratio", "Ratio"]]:
        """The numerator as (monomial in the generators of `mask`, coefficient in the others)."""
        ring, chosen = self.top.context(), list(bits(mask & self.mask))
        if not chosen:
            return [(ONE, self.numerator)] if self else []
        groups: dict[tuple[int, ...], fmpq_mpoly] = {}
        for exponents, coefficient in self.top.terms():
            powers = tuple(exponents[index] for index in chosen)
            groups[powers] = groups.get(powers, 0) + ring.term(coefficient, exponents)
        pairs = []
        for powers, group in groups.items():
            monomial = ring.constant(1)
            for index, exponent in zip(chosen, powers, strict=True):
                monomial *= ring.gen(index) ** exponent
            pairs.append((Ratio(monomial), Ratio(group / monomial)))
        return pairs

    def monomials(self) -> Iterator[tuple[fmpq, list[tuple[int, int]]]]:
        """The numerator's terms, as a coefficient and (generator, exponent) pairs."""
        used = list(bits(self.mask))
        for exponents, coefficient in self.top.terms():
            yield coefficient, [(index, int(exponents[index])) for index in used if exponents[index]]

    def compose(self, index: int, value: "Ratio") -> "Ratio":
        """With `value` for one generator."""
        top = ZERO
        for coefficient in reversed(self.coefficients(index)):
            top = top * value + coefficient
        return top if self.bottom is None else top / self.denominator.compose(index, value)

    def polynomial_part(self) -> "Ratio":
        return self if self.bottom is None else Ratio(self.top // self.bottom)

    def whole_part(self) -> int:
        """A whole number that grows by 1 when the function does: the floor of its constant term."""
        if self.constant is not None:
            return int(self.constant.floor())
        top = self.polynomial_part().top
        return 0 if top.is_zero() or any(top.monomial(len(top) - 1)) else int(top.coefficient(len(top) - 1).floor())

    def factor(self) -> tuple[fmpq, dict["Ratio", int]]:
        """A constant, and the monic irreducible factors with their multiplicities."""
        found = dict(_factor(self.numerator))
        if self.bottom is not None:
            found.update((factor, -count) for factor, count in _factor(self.denominator))
        return self.top.leading_coefficient(), found


@lru_cache(maxsize=4096)
def _number(value: Any) -> Ratio:
    return Ratio(_ring(SMALLEST_RING).constant(value))


def _support(polynomial: fmpq_mpoly) -> int:
    if polynomial.is_constant():
        return 0
    return sum(compress(_bits(polynomial.context().nvars()), polynomial.degrees()))


@lru_cache(maxsize=4096)
def _factor(polynomial: Ratio) -> list[tuple[Ratio, int]]:
    if not polynomial.mask:
        return []
    top = polynomial.top
    _afford(100 * len(top))
    if len(top) == 1:
        return [(Ratio.generator(index), exponent) for index, exponent in next(polynomial.monomials())[1]]
    if top.total_degree() == 1:
        return [(Ratio(top / top.leading_coefficient()), 1)]
    used = list(bits(polynomial.mask))  # FLINT's cost grows with the ring, so factor in the smallest
    small = top.project_to_context(_ring(len(used)), {index: place for place, index in enumerate(used)})
    pairs = [(f.project_to_context(top.context(), dict(enumerate(used))), int(k)) for f, k in small.factor()[1]]
    return [(Ratio(factor / factor.leading_coefficient()), count) for factor, count in pairs]


ZERO, ONE = Ratio.of(0), Ratio.of(1)
