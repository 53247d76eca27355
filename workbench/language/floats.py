"""Floats in a formula. One that the user wrote is the decimal that it prints as; one that was rounded is refused."""

import ast
import io
import tokenize
from collections.abc import Container, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from math import isfinite

import sympy as sp
from sympy.core.cache import clear_cache
from sympy.core.sympify import converter

from workbench.syntax.errors import ModelError

MOST_DIGITS = 12  # significant ones; rounding leaves 15 to 17 in all but about one float in 10,000


class Misleading(float):
    """A float that looks exact, although Python has rounded it. See `python_arithmetic.py`."""


def read_float(number: float | sp.Float, written: bool = False) -> Fraction:
    """The decimal that a float prints as. A long one is taken for rounded, unless it is known to be `written` so."""
    _refuse_if_misleading(number)
    text = str(number) if isinstance(number, sp.Float) and number._prec != 53 else repr(float(number))
    if not Decimal(text).is_finite() or bool(Decimal(text)) != bool(number):
        raise ModelError(f"{number} is beyond the range of floats: write each float as a Rational")
    decimal = Fraction(text)
    _refuse_if_nearly_simple(decimal)
    if not written and is_long(text):
        raise ModelError(
            f"the float {text} looks rounded, and a verdict would be about the rounded number. Compute it in SymPy, "
            'from exact numbers, as in exp(-Rational("2.5")), or within `with workbench.exact_floats():`. '
            f'If you mean this very decimal, write Rational("{text}")'
        )
    return decimal


def _refuse_if_misleading(number: object) -> None:
    if isinstance(number, Misleading):
        raise ModelError(
            f"Python's arithmetic has rounded a number to {number!r}, as it rounds 1 + 1e-20 to 1.0. "
            'Compute it in SymPy, from exact numbers such as Rational("1e-20")'
        )


def is_long(text: str) -> bool:
    """Whether a decimal has so many digits that it is taken for rounded."""
    return len("".join(map(str, Decimal(text).as_tuple().digits)).rstrip("0")) > MOST_DIGITS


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
        elif not is_long(repr(value)):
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


@contextmanager
def exact_floats(literals: Container[float] = ()) -> Iterator[None]:
    """Within this block a float becomes its decimal as it enters SymPy, so that exp(-2.5) is not rounded.

    `literals` are the floats that stand in the user's source. Any other long float stays one, and is refused if it
    reaches a formula.
    """

    def convert(number: float) -> sp.Expr:
        _refuse_if_misleading(number)
        try:
            return sp.Rational(read_float(number, abs(number) in literals)) if isfinite(number) else sp.Float(number)
        except ModelError:
            return sp.Float(number)

    before = dict(converter)
    converter[float] = convert
    clear_cache()  # SymPy remembers exp(-2.5) by its float
    try:
        yield
    finally:
        converter.clear()
        converter.update(before)
        clear_cache()
