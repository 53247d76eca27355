"""Sums over the observations as raw moments, with all that is the same in every row outside them.

The kernel takes a sum of (z'w) z for an unknown of its own. Written as (sum z z') w, it can be compared with others.
Only distributivity and the linearity of sums are used, so the result is the same number.
"""

from collections.abc import Callable
from itertools import product

from workbench.algebra.collecting import tidy
from workbench.algebra.term_parts import kind, scalar_part, summands
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, SIZE, Term, has_index

Varies = Callable[[Term], bool]


def in_raw_moments(term: Term, varies: Varies) -> Term:
    """`varies` tells the terms that differ by observation."""
    term = t.rebuild(term, lambda child: in_raw_moments(child, varies))
    if t.tag(term) != "datasum":
        return term
    return t.add(*(_summed(tidy(monomial), varies) for monomial in _monomials(tidy(t.argument(term)), varies)))


def _monomials(term: Term, varies: Varies) -> list[Term]:
    """Terms that add up to this one, with the products of what varies multiplied out."""
    if not varies(term):
        return [term]
    match term:
        case ("add", *parts):
            return [monomial for part in parts for monomial in _monomials(part, varies)]
        case ("mul", *factors):
            return [t.mul(*choice) for choice in product(*(_monomials(factor, varies) for factor in factors))]
        case ("pow", base, ("num", 2, 1)) if t.tag(base) == "add":
            return _monomials(t.node("mul", base, base), varies)
        case ("sum", body, start, stop):
            return [t.fold("sum", monomial, start, stop) for monomial in _monomials(body, varies)]
    return list(summands(term))


def _summed(monomial: Term, varies: Varies) -> Term:
    """The sum of a product that has inner products of a fixed vector and a varying one, as a moment times those."""
    scale, word = scalar_part(monomial)
    inner, others = list[tuple[Term, Term]](), list[Term]()
    for factor in t.factors(scale):
        base, exponent = t.base_and_exponent(factor)
        if (sides := _sides(base, varies)) and exponent in (ONE, t.num(2)):
            inner += [sides] * (1 if exponent == ONE else 2)
        else:
            others.append(factor)
    indexed = [factor for factor in others if has_index(factor)]
    weight = t.mul(*(factor for factor in others if factor not in indexed))

    def moment(left: Term, right: Term) -> Term:
        return t.datasum(t.mul(weight, left, t.transpose(right)))

    match inner:
        case [(fixed, moving)] if indexed and not word:
            return t.entry(t.mul(moment(t.column(t.mul(*indexed)), moving), fixed))
        case [(fixed, moving)] if len(word) == 1 and kind(word[0]) == "column" and not indexed:
            return t.mul(moment(word[0], moving), fixed)
        case [(fixed, moving)] if not (word or indexed):
            return t.dot(fixed, t.datasum(t.mul(weight, moving)))
        case [(fixed, moving), (other_fixed, other_moving)] if not (word or indexed):
            return t.dot(fixed, t.mul(moment(moving, other_moving), other_fixed))
    return t.datasum(monomial)


def _sides(term: Term, varies: Varies) -> tuple[Term, Term] | None:
    """An inner product's two columns: the one that is the same in every row, and the one that is not."""
    match term:
        case ("sum", body, start, stop) if (start, stop) == (ONE, SIZE):
            fixed, moving = ([factor for factor in t.factors(body) if varies(factor) == flag] for flag in (False, True))
            return (t.column(t.mul(*fixed)), t.column(t.mul(*moving))) if fixed and moving else None
        case ("dot", left, right) if varies(left) != varies(right):
            return (right, left) if varies(left) else (left, right)
    return None
