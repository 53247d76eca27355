"""Completes squares, so that a location far from 0 costs no digits, and an item meets each block in one difference."""

from itertools import combinations, product

import sympy as sp

from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coordinates import COORDINATES
from workbench.codegen.samplers.formulas.logarithms import Evident
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

_RATIONAL = {"add", "mul", "pow", "num", "item", "index"}


def completed(term: Term, signs: Evident, unit: tuple[Term, ...] = ()) -> Term:
    """Each quadratic as squares: first in the data of the item at `unit`, then in the means of groups."""

    def visit(part: Term) -> Term:
        if t.tag(part) == "mean":
            return part
        part = n.mapped(part, visit, n.closed)
        if t.tag(part) == "log_det":
            return _by_the_determinant_lemma(part, unit)
        return _Quadratic(part, signs, unit).completed() if t.tag(part) == "add" else part

    return visit(term)


def factored(term: Term, signs: Evident) -> Term:
    rational = _Quadratic(term, signs, ())
    return rational.written(sp.factor(rational.expression(term)))


def one_square(entry: Term, row: Term, column: Term) -> tuple[Term, Term] | None:
    """The weight c and the entry u(row), if the entry of a matrix is c * u(row) * u(column)."""
    left, rest = n.split(t.factors(entry), lambda factor: n.uses(factor, row))
    right, weight = n.split(rest, lambda factor: n.uses(factor, column))
    is_square = left and n.put(n.mul(*left), {row: column}) == n.tidy(n.mul(*right))
    return (n.mul(*weight), n.mul(*left)) if is_square and not n.uses(n.mul(*left), column) else None


def _by_the_determinant_lemma(log_det: Term, unit: tuple[Term, ...]) -> Term:
    """det(A + c u u') = det(A) (1 + c u' A^-1 u), where only the square depends on the item."""
    (row, column), entry = n.entries_of(t.children(t.children(log_det)[0])[0], 2)
    own, others = n.split(t.summands(entry), lambda part: n.uses(part, *unit))
    square = one_square(own[0], row, column) if len(own) == 1 and others else None
    if square is None:
        return log_det
    factor = t.node("factor", n.array_of([row, column], n.add(*others)))
    length = t.node("whitened", factor, n.array_of([row], square[1]))
    return n.add(t.node("log_det", factor), t.log(n.add(t.ONE, n.mul(square[0], length))))


class _Quadratic:
    """A sum as a rational function of its other parts. Those that may have either sign are its locations."""

    def __init__(self, term: Term, signs: Evident, unit: tuple[Term, ...]) -> None:
        self.term, self.signs, self.unit = term, signs, unit
        self.in_matrix = sum(p.plate_of(index) == COORDINATES for index in p.free_indices(term)) > 1
        self.means = {t.children(part)[0]: part for part in t.walk(term) if t.tag(part) == "mean"}
        self.symbols: dict[Term, sp.Symbol] = {}
        self.weights: set[sp.Symbol] = set()  # the symbols in the weights of the squares

    def rank(self, atom: Term) -> int:
        """3 for the item's data, 2 for a mean, 1 for another location, and 0 for the rest."""
        if t.tag(atom) == "mean" or atom in self.means:
            return 2
        is_datum = t.tag(atom) in ("item", "log") and not t.contains(atom, "sum_over", "label", "add")
        if is_datum and n.uses(atom, *self.unit) and p.names(atom).isdisjoint(self.signs.spec.latent):
            return 3
        is_value = t.tag(atom) == "item" or (t.tag(atom) == "sum_over" and not t.contains(atom, "deviations"))
        return int(is_value and not self.signs.is_nonnegative(atom))

    def degree(self, term: Term, least_rank: int) -> int:
        match term:
            case ("add", *parts):
                return max(self.degree(part, least_rank) for part in parts)
            case ("mul", *parts):
                return sum(self.degree(part, least_rank) for part in parts)
            case ("pow", base, ("num", times, 1)):
                return times * self.degree(base, least_rank) if times > 0 else 0
        return int(self.rank(term) >= least_rank)

    def completed(self) -> Term:
        if sum(self.degree(part, 2) > 0 for part in t.summands(self.term)) < 2 or self.degree(self.term, 2) != 2:
            return self.term
        parts, others = n.split(
            t.summands(self.term), lambda part: self.degree(part, 1) or t.tags_in(part) <= _RATIONAL
        )
        rest = sp.Add(*map(self.expression, parts))
        allowed = {factor for base in rest.atoms(sp.Pow) if base.exp < 0 for factor in _factors(base.base)}
        squares = []
        for u, v in self.pivots():
            weight = sp.cancel(rest.diff(u, v) / (2 if u == v else 1))
            if weight == 0 or weight.has(u, v) or (u != v and (rest.diff(u, 2), rest.diff(v, 2)) != (0, 0)):
                continue
            left, right = (sp.cancel(rest.diff(each) / weight / (2 if u == v else 1)) for each in (v, u))
            below = {factor for each in (left, right) for factor in _factors(sp.denom(each))}
            if all(self.signs.is_positive(self.written(factor)) for factor in below - allowed):
                self.weights |= weight.free_symbols
                gaps = (n.add(self.written(w), self.spread(gap - w)) for w, gap in ((u, left), (v, right)))
                squares.append(n.mul(self.written(sp.factor(weight)), *gaps))
                rest = sp.cancel(rest - weight * left * right)
        return n.add(*others, *squares, self.spread(rest)) if squares else self.term

    def pivots(self) -> list[tuple[sp.Symbol, sp.Symbol]]:
        found: list[tuple[sp.Symbol, sp.Symbol]] = []
        for rank, is_pair in product((3, 2, 1), (True, False)):
            symbols = [symbol for atom, symbol in self.symbols.items() if self.rank(atom) == rank]
            if not is_pair or self.in_matrix:
                found += combinations(symbols, 2) if is_pair else [(symbol, symbol) for symbol in symbols]
        return found

    def expression(self, term: Term) -> sp.Expr:
        match term:
            case ("num", top, bottom):
                return sp.Rational(top, bottom)
            case ("add", *parts):
                return sp.Add(*map(self.expression, parts))
            case ("mul", *parts):
                return sp.Mul(*map(self.expression, parts))
            case ("pow", base, ("num", times, 1)):
                return self.expression(base) ** times
        if mean := self.means.get(term):
            return self.expression(mean) * self.expression(t.children(mean)[1])
        return self.symbols.setdefault(term, sp.Symbol(f"s{len(self.symbols):03}"))

    def spread(self, expression: sp.Expr) -> Term:
        """A term for each product of the symbols that are in no weight, with its own weight in factors."""
        top, bottom = sp.fraction(sp.cancel(expression))
        outer = sorted(top.free_symbols - bottom.free_symbols - self.weights, key=str)
        terms = sp.Poly(top, *outer).terms() if outer else [((), top)]
        monomials = [sp.Mul(*map(sp.Pow, outer, powers)) for powers, _ in terms]
        pairs = zip(terms, monomials, strict=True)
        return n.add(*(n.mul(self.written(sp.factor(weight / bottom)), self.written(m)) for (_, weight), m in pairs))

    def written(self, expression: sp.Expr) -> Term:
        if expression.is_Rational:
            return ("num", int(expression.p), int(expression.q))
        if expression.is_Symbol:
            return next(atom for atom, symbol in self.symbols.items() if symbol == expression)
        build = n.add if expression.is_Add else n.mul if expression.is_Mul else n.power
        return build(*map(self.written, expression.args))


def _factors(polynomial: sp.Expr) -> list[sp.Expr]:
    return [factor for factor, _ in sp.factor_list(sp.numer(sp.together(polynomial)))[1]]
