"""From SymPy expressions to terms."""

from functools import reduce
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions import Determinant, Identity, Inverse, MatPow, Trace, Transpose

from workbench.language.guards.floats import read_float
from workbench.language.named_functions import stirling1, stirling2
from workbench.language.symbols import Array, Axis, Coordinate, Declared, Inner, MatrixOver, Over, Pieces, Within
from workbench.syntax import terms as t
from workbench.syntax.arrays import identity
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import LARGEST_FORMULA, TOO_LARGE, check_bulk

SYMPY_FUNCTIONS = {
    "exp": sp.exp, "log": sp.log, "gamma": sp.gamma, "loggamma": sp.loggamma, "factorial": sp.factorial,
    "abs": sp.Abs, "sign": sp.sign, "floor": sp.floor, "cos": sp.cos, "sin": sp.sin, "atan": sp.atan, "erf": sp.erf,
    "beta": sp.beta, "binomial": sp.binomial, "rf": sp.RisingFactorial, "ff": sp.FallingFactorial,
    "eq": sp.KroneckerDelta, "besseli": sp.besseli, "besselk": sp.besselk, "zeta": sp.zeta,
    "lowergamma": sp.lowergamma, "inverse": Inverse, "transpose": Transpose, "det": Determinant, "trace": Trace,
    "dot": Inner, "stirling1": stirling1, "stirling2": stirling2, "expint": sp.expint,
}  # fmt: skip
_OPERATORS = {function: name for name, function in SYMPY_FUNCTIONS.items()} | {
    sp.ITE: "if",
    sp.Eq: "eq",
    sp.StrictGreaterThan: "gt",
    sp.GreaterThan: "ge",
}
_ARCSINE = "2*atan(a/(1 + sqrt(1 - a**2)))"
_INCOMPLETE_BETA = "(d**a*hyp2f1(1 - b, a, a + 1, d) - c**a*hyp2f1(1 - b, a, a + 1, c))/a"
_SPELLED_OUT = {  # by class and number of arguments, which are a, b, c and d
    (sp.cosh, 1): "(exp(a) + exp(-a))/2", (sp.sinh, 1): "(exp(a) - exp(-a))/2", (sp.sech, 1): "2/(exp(a) + exp(-a))",
    (sp.tanh, 1): "(exp(2*a) - 1)/(exp(2*a) + 1)", (sp.tan, 1): "sin(a)/cos(a)", (sp.erfc, 1): "1 - erf(a)",
    (sp.atanh, 1): "log((1 + a)/(1 - a))/2", (sp.asinh, 1): "log(a + sqrt(a**2 + 1))", (sp.ceiling, 1): "-floor(-a)",
    (sp.zeta, 1): "zeta(a, 1)", (sp.beta, 1): "beta(a, a)", (sp.uppergamma, 2): "gamma(a) - lowergamma(a, b)",
    (sp.Heaviside, 2): "gt(a, 0) + b*eq(a, 0)", (sp.Mod, 2): "a - b*floor(a/b)", (sp.Ne, 2): "1 - eq(a, b)",
    (sp.StrictLessThan, 2): "gt(b, a)", (sp.LessThan, 2): "ge(b, a)", (sp.Not, 1): "1 - a",
    (sp.cot, 1): "cos(a)/sin(a)", (sp.sec, 1): "1/cos(a)", (sp.csc, 1): "1/sin(a)", (sp.frac, 1): "a - floor(a)",
    (sp.coth, 1): "(exp(2*a) + 1)/(exp(2*a) - 1)", (sp.csch, 1): "2/(exp(a) - exp(-a))",
    (sp.acosh, 1): "log(a + sqrt(a**2 - 1))", (sp.asin, 1): _ARCSINE, (sp.acos, 1): f"pi/2 - {_ARCSINE}",
    (sp.catalan, 1): "gamma(2*a + 1)/(gamma(a + 1)*gamma(a + 2))", (sp.betainc, 4): _INCOMPLETE_BETA,
    (sp.betainc_regularized, 4): f"{_INCOMPLETE_BETA}/beta(a, b)",
}  # fmt: skip


class Translator:
    """Translates expressions, and remembers the declarations that they use."""

    assumes_domains = True  # whether each variable is known to lie in its domain

    def __init__(self) -> None:
        self.used: set[Declared] = set()
        self._visits = 0

    def __call__(self, expression: Any) -> Term:
        self._visits = 0
        try:
            term = self._term(sp.sympify(expression, strict=True))
        except sp.SympifyError:
            raise ModelError(f"expected a SymPy expression, not {type(expression).__name__}") from None
        check_bulk(term)
        return term

    def _term(self, e: sp.Basic) -> Term:
        self._visits += 1
        if self._visits > 2 * LARGEST_FORMULA:  # SymPy shares subexpressions, so a short file can make a huge formula
            raise ModelError(TOO_LARGE)
        if isinstance(e, Declared):
            self.used.add(e)
            return e.meaning.term if isinstance(e.meaning, Variable) else e.meaning
        if e.is_Atom:
            return _constant(e)
        if isinstance(e, Array):
            whole = self._term(e.args[0])
            return t.column(whole) if t.tag(whole) == "at" else whole
        if isinstance(e, Coordinate):
            vector, index = map(self._term, e.args)
            return t.at(t.name_of(vector), index)
        if hasattr(e, "as_term"):  # the entries, sums and products of plates
            return e.as_term(self._term)
        if isinstance(e, Over | MatrixOver):
            return self._binder(e)
        if isinstance(e, Identity):
            if not isinstance(getattr(e.rows, "owner", None), Axis) or e.rows != e.rows.owner.size:
                raise ModelError("the identity matrix is D.eye")
            return identity(self._term(e.rows))
        if isinstance(e, sp.Piecewise | Pieces):
            return self._pieces(e.args)
        if isinstance(e, Within):
            is_redundant = (self.assumes_domains or e.args[1].is_number) and self.is_implied(e)
            return t.ONE if is_redundant else self._term(e.indicator)
        if isinstance(e, sp.hyper):
            return self._hypergeometric(e)
        if isinstance(e, sp.Sum | sp.Product):
            raise ModelError("use D.sum, D.prod and dot in place of SymPy's Sum and Product")
        if isinstance(e, sp.Derivative | sp.Integral):
            raise ModelError(f"SymPy has left {e} unevaluated: write out its value")
        if isinstance(e, Inverse):
            return t.inverse(self._term(e.arg))
        return _compound(e, [self._term(argument) for argument in e.args])

    def is_implied(self, within: Within) -> bool:
        """Whether the variable's domain has that very end."""
        x, end, side = within.args
        declared = getattr(x.args[0] if isinstance(x, Coordinate) else x, "meaning", None)
        if not isinstance(declared, Variable) or declared.term != self._term(x):
            return False
        return bool(getattr(declared.domain, side.name) == self._term(end))

    def _binder(self, e: Over | MatrixOver) -> Term:
        name, body = e.args[0].name, self._term(e.args[1])
        if name == "diag":
            return t.diag(_entry(body))
        if name in t.OVER_DATA:
            return t.node(name, body)
        limits = [self._term(limit) for limit in e.args[2:]]  # the last is the size, which names the index system
        if name == "multigamma":
            return ("multigamma", body) if limits == [t.SIZE] else ("multigamma_of", body, limits[0])
        start, stop, _ = limits
        anchor, shift = t.offset(stop) or (t.ZERO, 0)
        if anchor == t.SIZE and shift < 0 and t.contains(body, "ranked"):  # its places keep their numbers
            neutral = t.ZERO if name == "sum" else t.ONE
            return t.fold(name, t.if_else(t.ge(stop, t.INDEX), body, neutral), start)
        if anchor == t.SIZE and shift < 0:  # renumber, so that the last term is at the last coordinate
            return t.fold(name, t.at_index(body, t.add(t.INDEX, t.num(shift))), t.add(start, t.num(-shift)))
        return t.fold(name, body, start, stop)

    def _hypergeometric(self, e: sp.hyper) -> Term:
        """SymPy cancels an upper parameter against an equal lower one, which leaves 1F0 of 2F1, and 0F0 of 1F1."""
        upper, lower, argument = list(map(self._term, e.ap)), list(map(self._term, e.bq)), self._term(e.argument)
        match len(upper), len(lower):
            case 0, 0:
                return t.exp(argument)
            case 1, 0:
                return ("pow", t.sub(t.ONE, argument), t.neg(upper[0]))
            case (1, 1) | (2, 1):
                return t.node(f"hyp{len(upper)}f1", *upper, *lower, argument)
        raise ModelError(f"hyper must be a 1F1 or a 2F1, and this one is a {len(upper)}F{len(lower)}")

    def _pieces(self, pieces: tuple[Any, ...]) -> Term:
        if not pieces:
            raise ModelError("a Piecewise must end with a piece whose condition is True")
        if pieces[0].cond.binary_symbols:
            raise ModelError(f"the condition {pieces[0].cond} is no comparison: write one, such as Eq(z, 1)")
        value, condition = map(self._term, pieces[0].args)
        return value if condition == t.ONE else t.if_else(condition, value, self._pieces(pieces[1:]))


def _constant(e: sp.Basic) -> Term:
    if e.is_Rational:
        return ("num", int(e.p), int(e.q))
    if e.is_Float:
        return t.num(read_float(e))
    known: dict[sp.Basic, Term] = {sp.pi: t.PI, sp.E: t.exp(t.ONE), sp.true: t.ONE, sp.false: t.ZERO}
    if e in known:
        return known[e]
    if e.is_Symbol:
        raise ModelError(f"the symbol {e} is not declared: make it with scalar(...) or D.vector(...)")
    raise ModelError(f"a formula contains {e}, which is not a real number")


def _compound(e: sp.Basic, parts: list[Term]) -> Term:
    """The term for an expression whose arguments have the terms `parts`. A condition becomes 1 or 0."""
    if isinstance(e, sp.Add):
        return t.add(*parts)
    if isinstance(e, sp.Mul | sp.And):
        return t.mul(*parts)
    if isinstance(e, sp.Or):
        return t.gt(t.add(*parts), t.ZERO)
    if isinstance(e, MatPow) and e.exp.is_Integer and 0 < abs(e.exp) <= 8:
        factor = parts[0] if e.exp > 0 else t.inverse(parts[0])
        return t.mul(*[factor] * abs(int(e.exp)))
    if isinstance(e, sp.Pow):
        return t.node("pow", *parts)
    if isinstance(e, sp.Max | sp.Min):
        return reduce(lambda left, right: t.node(e.func.__name__.lower(), left, right), parts)
    if (e.func, len(parts)) in _SPELLED_OUT:
        arguments = dict(zip(map(t.sym, "abcd"), parts, strict=False))
        return t.replace(t.formula(_SPELLED_OUT[e.func, len(parts)]), arguments)
    if isinstance(e, AppliedUndef) and len(parts) == 2:
        return ("apply", e.func.__name__, parts[0], parts[1])
    if e.func in _OPERATORS:
        return t.node(_OPERATORS[e.func], *parts)
    raise ModelError(f"{e.func.__name__} is not part of the model language; docs/language.md lists its functions")


def _entry(vector: Term) -> Term:
    """Coordinate i of a linear combination of vectors."""
    match vector:
        case ("column", body):
            return body
        case ("add" | "mul" | "datasum", *_):
            return t.rebuild(vector, _entry)
        case ("matrix" | "array" | "inverse" | "transpose" | "diag" | "gram", *_):
            raise ModelError("D.diag takes a linear combination of vectors, or a formula in i")
        case ("eye",):
            return t.ONE
    return vector
