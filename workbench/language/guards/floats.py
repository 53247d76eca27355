"""Floats in a formula. One that the user wrote is the decimal that it prints as; one that was rounded is refused."""

import ast
import io
import sys
import tokenize
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from math import isfinite, log10

import sympy as sp
from sympy.core.cache import clear_cache
from sympy.core.sympify import converter

from workbench.language.guards.callers import is_library
from workbench.syntax.errors import ModelError

MOST_DIGITS = 12  # significant ones; rounding leaves 15 to 17 in all but about one float in 10,000


class Computed(float):
    """A float of a model file, with the `exact` number that it stands for. That is None if it could not be kept."""

    exact: Fraction | None

    def __eq__(self, other: object) -> bool:
        """SymPy's cache must not take 1 + 1e-20 for 1.0."""
        if isinstance(other, Computed) and None not in (self.exact, other.exact):
            return self.exact == other.exact
        return float(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other if isinstance(other, Computed) else float(self) != other

    __hash__ = float.__hash__


def read_float(number: float | sp.Float, written: bool = False) -> Fraction:
    """The decimal that a float prints as. A long one is taken for rounded, unless it is known to be `written` so."""
    bits = number._prec if isinstance(number, sp.Float) else 53
    text = repr(float(number)) if bits == 53 else str(number)
    if not Decimal(text).is_finite() or bool(Decimal(text)) != bool(number):
        raise ModelError(f"{number} is beyond the range of floats: write each float as a Rational")
    decimal = Fraction(text)
    _refuse_if_nearly_simple(decimal)
    if not written and _is_long(text, bits):
        raise ModelError(
            f"the float {text} looks rounded, and a verdict would be about the rounded number. Compute it in SymPy, "
            'from exact numbers, as in exp(-Rational("2.5")), or within `with workbench.exact_floats():`. '
            f'If you mean this very decimal, write Rational("{text}")'
        )
    return decimal


def _is_long(text: str, bits: int = 53) -> bool:
    """Whether a decimal has so many digits that it is taken for rounded. A float of fewer bits is held to fewer."""
    digits = "".join(map(str, Decimal(text).as_tuple().digits)).rstrip("0")
    return len(digits) > min(MOST_DIGITS, max(1, int(bits * log10(2)) - 3))


def written_floats(source: bytes, path: str) -> Iterator[float]:
    """The floats that stand in a source, without those of which Python keeps only some digits.

    Such a float is refused when it reaches a formula, if it is long. A short one would pass, so it is refused here.
    """
    for kind, text, (line, _), _, _ in tokenize.tokenize(io.BytesIO(source).readline):
        value = ast.literal_eval(text) if kind == tokenize.NUMBER else None
        if not isinstance(value, float) or not isfinite(value):
            continue
        if Decimal(text) == Decimal(repr(value)):
            yield value
        elif not _is_long(repr(value)):
            raise SyntaxError(f'Python rounds {text} to {value!r}: write Rational("{text}")', (path, line, 0, None))


def _refuse_if_nearly_simple(decimal: Fraction) -> None:
    """Refuse the float nearest to a simple fraction, or to the root of one, and give the exact spelling."""
    spellings = {1: ("", "Rational{}"), 2: ("the root of ", "sqrt(Rational{}), and sqrt(x) for x**0.5")}
    for power, (meant, spelling) in spellings.items():
        exact = decimal**power
        simple = exact.limit_denominator(1000)
        if simple != exact and abs(simple - exact) < power * abs(exact) / 10**15 < 1e-9:
            fix = spelling.format(simple.as_integer_ratio())
            raise ModelError(f"the float {float(decimal)!r} is not exactly {meant}{simple}: write {fix}")


def _in_sympy(number: float) -> sp.Expr:
    """A float that looks rounded stays one, and is refused if it reaches a formula."""
    if isinstance(number, Computed) and number.exact is not None:
        return sp.Rational(number.exact)
    try:
        decimal = read_float(number)
    except ModelError:
        return sp.Float(number)
    if isinstance(number, Computed):
        raise ModelError(
            f"Python has computed {number!r} from a rounded number, or has rounded it. "
            'Compute it in SymPy, from exact numbers, as in exp(-Rational("2.5"))'
        )
    return sp.Rational(decimal)


def as_parameter(number: float) -> sp.Expr:
    """Of a named density. In a plain session any float may be one, since nothing tells how it was made."""
    is_watched = converter.get(float) is _in_sympy
    return _in_sympy(number) if is_watched else sp.Rational(read_float(number, written=True))


def _reading_decimals(rational: Callable[..., sp.Rational]) -> Callable[..., sp.Rational]:
    """SymPy's Rational(0.1) is the float's binary value. Its user means 1/10."""

    def made(kind: type, *numbers: object, **options: object) -> sp.Rational:
        if any(isinstance(each, float) for each in numbers) and not is_library(sys._getframe(1)):
            numbers = tuple(_as_fraction(each) if isinstance(each, float) else each for each in numbers)
        return rational(kind, *numbers, **options)

    return made


def _as_fraction(number: float) -> sp.Rational:
    found = _in_sympy(number)
    return found if found.is_Rational else sp.Rational(read_float(number))


@contextmanager
def exact_floats() -> Iterator[None]:
    """Within this block a float becomes its decimal as it enters SymPy, so that exp(-2.5) is not rounded."""
    before, rational = dict(converter), sp.Rational.__new__
    converter[float] = _in_sympy
    sp.Rational.__new__ = staticmethod(_reading_decimals(rational))
    clear_cache()  # SymPy remembers exp(-2.5) by its float
    try:
        yield
    finally:
        sp.Rational.__new__ = staticmethod(rational)
        converter.clear()
        converter.update(before)
        clear_cache()
