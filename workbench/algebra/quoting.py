"""From values back to terms, for certificates and for display. No verdict rests on this."""

from fractions import Fraction
from typing import Any

from workbench.kernel.errors import Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.algebra import Algebra
from workbench.kernel.normal_form.atoms import OBSERVATION, Atom
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.ratios import Ratio
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


def quote(value: Value) -> Term:
    powers = [_power(value.algebra, base, exponent) for base, exponent in value.powers.items()]
    return t.mul(quote_ratio(value.algebra, value.ratio), *powers)


def _power(algebra: Algebra, base: Ratio, exponent: Ratio) -> Term:
    return (
        ("pow", _sum(algebra, base), quote_ratio(algebra, exponent))
        if base
        else ("exp", quote_ratio(algebra, exponent))
    )


def _number(number: Any) -> Term:
    return t.num(Fraction(int(number.p), int(number.q)))


def quote_ratio(algebra: Algebra, ratio: Ratio) -> Term:
    """In factors, so that reading it back finds each sign again."""
    if ratio.bottom is None and ratio.top.total_degree() <= 1:
        return _sum(algebra, ratio)
    try:
        lead, factors = ratio.factor()
    except Unable:  # too large to factor
        return t.div(_sum(algebra, ratio.numerator), _sum(algebra, ratio.denominator))
    parts = []
    for factor, count in factors.items():
        if algebra.signs.of(factor) == s.NEGATIVE and len(factor.top) > 1:
            factor, lead = -factor, lead * (-1) ** (count % 2)
        parts.append(t.power(_sum(algebra, factor), t.num(count)))
    return t.mul(_number(lead), *parts)


def _sum(algebra: Algebra, polynomial: Ratio) -> Term:
    if polynomial.bottom is not None:
        return quote_ratio(algebra, polynomial)
    return t.add(
        *(
            t.mul(_number(coefficient), *(t.power(quote_atom(algebra, algebra.atoms[k]), t.num(n)) for k, n in powers))
            for coefficient, powers in polynomial.monomials()
        )
    )


def membership(conditions: Any, body: Term) -> Term:
    """The body where a coordinate is in a class, and 0 elsewhere."""
    for pivot, sign in reversed(conditions):
        test = {s.NULL: ("eq", pivot, t.ZERO), s.POSITIVE: ("gt", pivot, t.ZERO), s.NEGATIVE: ("gt", t.ZERO, pivot)}
        body = ("if", test[sign], body, t.ZERO)
    return body


def quote_atom(algebra: Algebra, atom: Atom) -> Term:
    if ("quoted", atom) not in algebra.memo:
        algebra.memo["quoted", atom] = _spell(algebra, atom)
    return algebra.memo["quoted", atom]


def _spell(algebra: Algebra, atom: Atom) -> Term:
    if atom.op == "variable":
        return atom.args
    if atom.op == "pow":
        return _power(algebra, *atom.args)
    if atom.op == "sum":
        function, group, last = atom.args
        body = membership(group.conditions, quote_ratio(algebra, function))
        return ("datasum", body) if group.level == OBSERVATION else ("sum", body, t.num(group.first), quote(last))
    if atom.op == "prod":
        value, group = atom.args
        return ("prod", quote(value), t.num(group.first), quote(group.last))
    if atom.op in ("dot", "entry", "trace", "det", "diagonal"):
        return _matrix_atom(algebra, atom.op, atom.args[0])
    arguments = [quote(part) if isinstance(part, Value) else part for part in atom.args]
    if atom.op in ("sqrt", "parity"):
        return ("pow", arguments[0], ("num", 1, 2)) if atom.op == "sqrt" else ("pow", t.MINUS_ONE, arguments[0])
    return (atom.op, *arguments)


def _matrix_atom(algebra: Algebra, op: str, word: Any) -> Term:
    if op == "dot":
        return ("dot", quote_word(algebra, (word[0].transposed,)), quote_word(algebra, word[1:]))
    if op == "diagonal":
        return ("at", quote_word(algebra, word)[1], t.INDEX)
    return (op, quote_word(algebra, word), *([t.INDEX] if op == "entry" else []))


def quote_word(algebra: Algebra, word: Any) -> Term:
    return t.mul(*(_letter(algebra, letter) for letter in word)) if word else ("eye",)


def quote_combination(algebra: Algebra, combination: Any) -> Term:
    return t.add(*(t.mul(quote(coefficient), quote_word(algebra, word)) for word, coefficient in combination.items()))


def _letter(algebra: Algebra, letter: Any) -> Term:
    if letter.kind == "matrix":
        return letter.content.args
    if letter.kind == "inverse":
        return ("inverse", quote_combination(algebra, letter.content))
    if letter.kind == "data":
        return ("datasum", t.mul(quote_ratio(algebra, letter.content[0]), quote_word(algebra, letter.content[1])))
    entry = quote_ratio(algebra, letter.content)
    return ("transpose", ("column", entry)) if letter.kind == "row" else (letter.kind, entry)


def at_the_point(value: Value) -> Value:
    """With each Lebesgue variable at its value."""
    near = {a.index: value.algebra.of(a.near) for a in value.algebra.atoms.of(value.uses) if a.near is not None}
    return substitute(value, near)
