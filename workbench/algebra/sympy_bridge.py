"""Scalar terms as SymPy expressions, to cancel and factor them. What SymPy need not see becomes a symbol."""

import sympy as sp

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.sign_bounds import Signs
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


class Bridge:
    """Sums, products and whole powers are translated. Every other term becomes a symbol, and comes back as it was."""

    def __init__(self, signs: Signs) -> None:
        self.signs = signs
        self.atoms: dict[Term, sp.Symbol] = {}

    def symbol(self, term: Term) -> sp.Symbol:
        if term not in self.atoms:
            self.atoms[term] = sp.Symbol(
                f"a{len(self.atoms):03}", real=True, positive=self.signs.positive(term) or None
            )
        return self.atoms[term]

    def to_sympy(self, term: Term) -> sp.Expr:
        match term:
            case ("num", top, bottom):
                return sp.Rational(top, bottom)
            case ("add", *summands):
                return sp.Add(*map(self.to_sympy, summands))
            case ("mul", *factors):
                return sp.Mul(*map(self.to_sympy, factors))
            case ("pow", base, ("num", power, 1)):
                return self.to_sympy(base) ** power
        return self.symbol(term)

    def to_term(self, expression: sp.Expr) -> Term:
        known = {symbol: term for term, symbol in self.atoms.items()}
        operators = {sp.Add: "add", sp.Mul: "mul", sp.Pow: "pow"}

        def read(part: sp.Expr) -> Term:
            if part.is_Rational:
                return ("num", int(part.p), int(part.q))
            if part not in known and part.func not in operators:
                raise Unsupported(f"{part.func} is not a term")
            return known[part] if part in known else t.node(operators[part.func], *map(read, part.args))

        return tidy(read(sp.sympify(expression)))

    def factored(self, expression: sp.Expr) -> Term:
        return self.to_term(sp.factor(expression))


def expanded(term: Term, signs: Signs) -> Term:
    bridge = Bridge(signs)
    return bridge.to_term(sp.expand(bridge.to_sympy(term)))


def multiplied_out(term: Term, signs: Signs) -> Term:
    """A scalar term, expanded also within its sums over the coordinates."""
    if t.tag(term) in ("add", "mul", "sum"):
        term = tidy(t.rebuild(term, lambda child: multiplied_out(child, signs)))
    return expanded(term, signs)


def factored(term: Term, signs: Signs) -> Term:
    bridge = Bridge(signs)
    return bridge.factored(bridge.to_sympy(term))
