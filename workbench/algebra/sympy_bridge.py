"""Scalar terms as SymPy expressions, to cancel and factor them. What SymPy need not see becomes a symbol."""

from typing import Any

import sympy as sp

from workbench.algebra.collecting import replace_free, tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.sign_bounds import Signs
from workbench.syntax import terms as t
from workbench.syntax.terms import Term, number

_FUNCTIONS = {"exp": sp.exp, "log": sp.log, "cos": sp.cos, "sin": sp.sin, "loggamma": sp.Function("loggamma")}


class Bridge:
    """With `variable`, functions of that term are translated too."""

    def __init__(self, signs: Signs, variable: Term | None = None) -> None:
        self.signs, self.variable = signs, variable
        self.atoms: dict[Term, Any] = {}

    def symbol(self, term: Term) -> Any:
        if term not in self.atoms:
            self.atoms[term] = sp.Symbol(
                f"a{len(self.atoms):03}", real=True, positive=self.signs.positive(term) or None
            )
        return self.atoms[term]

    def to_sympy(self, term: Term) -> Any:
        op = term[0]
        if op == "num":
            return sp.Rational(term[1], term[2])
        if op in ("add", "mul"):
            return (sp.Add if op == "add" else sp.Mul)(*map(self.to_sympy, term[1:]))
        varies = self.variable not in (None, term) and replace_free(term, self.variable or term, t.ZERO) != term
        if op == "pow" and (varies or getattr(number(term[2]), "denominator", 0) == 1):
            return self.to_sympy(term[1]) ** self.to_sympy(term[2])
        if not varies:
            return sp.log(self.symbol(term[1])) if op == "log" and self.variable else self.symbol(term)
        if op == "log" and term[1][0] == "abs":  # only derivatives and differences of logs are used
            return self.to_sympy(("log", term[1][1]))
        if op == "log" and term[1][0] == "ff":
            top = t.add(term[1][1], t.ONE)
            return self.to_sympy(t.sub(("loggamma", top), ("loggamma", tidy(t.sub(top, term[1][2])))))
        if op not in _FUNCTIONS:
            raise Unsupported(f"{op} is in no known kernel")
        return _FUNCTIONS[op](self.to_sympy(term[1]))

    def to_term(self, expression: Any) -> Term:
        known = {symbol: term for term, symbol in self.atoms.items()}
        operators = {sp.Add: "add", sp.Mul: "mul", sp.Pow: "pow"} | {f: name for name, f in _FUNCTIONS.items()}

        def read(e: Any) -> Term:
            if e.is_Rational:
                return ("num", int(e.p), int(e.q))
            if e == sp.E:
                return ("exp", t.ONE)
            if e not in known and e.func not in operators:
                raise Unsupported(f"{e.func} is not a term")
            return known[e] if e in known else (operators[e.func], *map(read, e.args))

        return tidy(read(sp.sympify(expression)))

    def factored(self, expression: Any) -> Term:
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
