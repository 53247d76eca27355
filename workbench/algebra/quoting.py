"""From values back to terms, for certificates and for display. No verdict rests on this."""

from fractions import Fraction

from flint import fmpq

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.scope import REST
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import OBSERVATION, Atom
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.ratios import Ratio
from workbench.kernel.normal_form.sums import Conditions
from workbench.kernel.normal_form.values import Algebra, Value
from workbench.kernel.normal_form.words import Combination, Letter, Word, transposed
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


def _number(number: fmpq) -> Term:
    return t.num(Fraction(int(number.p), int(number.q)))


def quote_ratio(algebra: Algebra, ratio: Ratio) -> Term:
    """A rational function as a term: in factors, so that reading it back finds each sign again."""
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


def membership(conditions: Conditions, body: Term) -> Term:
    """The body where a coordinate is in a class, and 0 elsewhere."""
    for pivot, sign in reversed(conditions):
        test = {s.NULL: t.eq(pivot, t.ZERO), s.POSITIVE: t.gt(pivot, t.ZERO), s.NEGATIVE: t.gt(t.ZERO, pivot)}
        body = t.if_else(test[sign], body, t.ZERO)
    return body


def quote_atom(algebra: Algebra, atom: Atom) -> Term:
    if ("quoted", atom) not in algebra.memo:
        algebra.memo["quoted", atom] = _spell(algebra, atom)
    return algebra.memo["quoted", atom]


def _spell(algebra: Algebra, atom: Atom) -> Term:
    if atom.op == "variable":
        return atom.term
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
    return t.node(atom.op, *arguments)


def _matrix_atom(algebra: Algebra, op: str, word: Word) -> Term:
    if op == "dot":
        return ("dot", quote_word(algebra, transposed(word[:1])), quote_word(algebra, word[1:]))
    if op == "diagonal":
        return t.at(t.name_of(quote_word(algebra, word)))
    return t.entry(quote_word(algebra, word)) if op == "entry" else t.node(op, quote_word(algebra, word))


def quote_word(algebra: Algebra, word: Word) -> Term:
    return t.mul(*(_letter(algebra, letter) for letter in word)) if word else ("eye",)


def quote_combination(algebra: Algebra, combination: Combination, identity: Term = t.EYE) -> Term:
    parts = ((quote(weight), quote_word(algebra, word) if word else identity) for word, weight in combination.items())
    return t.add(*(t.mul(*part) for part in parts))


def _letter(algebra: Algebra, letter: Letter) -> Term:
    if letter.kind == "matrix":
        return letter.content.term
    if letter.kind == "inverse":
        return ("inverse", quote_combination(algebra, letter.content, letter.identity))
    if letter.kind == "data":
        return ("datasum", t.mul(quote_ratio(algebra, letter.content[0]), quote_word(algebra, letter.content[1])))
    entry = quote_ratio(algebra, letter.content)
    return ("transpose", ("column", entry)) if letter.kind == "row" else t.node(letter.kind, entry)


def with_rest_as(term: Term, count: Term) -> Term:
    """A quoted term, with a formula for the number of coordinates that the proof did not single out."""
    changed = count if term == REST else t.rebuild(term, lambda part: with_rest_as(part, count))
    return t.add(*t.children(changed)) if t.tag(term) == "add" else changed


def at_the_point(value: Value) -> Value:
    """A witness's value, with each Lebesgue variable replaced by its number."""
    near = {a.index: value.algebra.of(a.near) for a in value.algebra.atoms.of(value.uses) if a.near is not None}
    return substitute(value, near)
