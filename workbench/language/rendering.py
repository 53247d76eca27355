"""From terms to ordinary SymPy, for display. Nothing is decided from these expressions."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

from workbench.language.symbols import Inner
from workbench.language.translation import SYMPY_FUNCTIONS
from workbench.syntax import terms as t
from workbench.syntax.arrays import axes_of_variable, dimensions
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

_RELATIONS = {"eq": sp.Eq, "gt": sp.Gt, "ge": sp.Ge}
_SIGNS = {1: sp.Lt, 2: sp.Eq, 4: sp.Gt}
_VERTICES = "uvwxyz"


class Renderer:
    """Writes one model's terms in its own variable names, choosing other letters where `i` or `n` is taken."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._taken = {variable.name for variable in spec.variables}
        self.size = self._letter(["d", "p", "size"])
        self.sample_size = self._letter(["n", "N", "n_obs"])
        self.indices = [self._letter(system_of(spec).letters + "hqs") for _ in range(2)]
        self.observations = [self._letter("rstw") for _ in range(2)]
        self._dimensions = dimensions(spec)
        self._symbols: dict[str, sp.Symbol] = {}

    def _letter(self, wishes: Sequence[str], **assumptions: bool) -> sp.Symbol:
        spare = (wishes[0] + "'" * primes for primes in range(1, len(self._taken) + 2))
        name = next(name for name in (*wishes, *spare) if name not in self._taken)
        self._taken.add(name)
        return sp.Symbol(name, **(assumptions or {"integer": True, "positive": True}))

    def __call__(self, term: Term) -> Any:
        return self._render(term, self.indices[0] if t.has_index(term) else None, None)

    def _render(self, term: Term, index: Any, observation: Any) -> Any:
        """`index` is the letter for the term's free i, and `observation` that of the sum over data around it."""

        def render(part: Term) -> Any:
            return self._render(part, index, observation)

        match term:
            case ("num", numerator, denominator):
                return sp.Rational(numerator, denominator)
            case ("sym", name):
                if name not in self._symbols:
                    self._symbols[name] = self._letter([name], real=True)
                return self._symbols[name]
            case ("order",):
                return render(t.sym("N"))
            case ("apply", name, items, blocks):
                return sp.Function(name)(render(items), render(blocks))
            case ("ranked", ranking, place):
                return sp.Function("item", integer=True)(sp.Symbol(str(render(ranking))), render(place))
            case ("vertex", number):
                return render(t.sym(_VERTICES[number]))
            case ("end", side, pair):
                return sp.Function(_VERTICES[side], integer=True)(render(pair))
            case ("pair", first, second):
                return sp.Function("pair", integer=True)(render(("vertex", first)), render(("vertex", second)))
            case ("sets", fold, count, body):
                vertices = " < ".join(str(render(("vertex", number))) for number in range(count))
                return sp.Function("Sum" if fold == "sum" else "Product")(render(body), sp.Symbol(vertices))
            case ("bound", variable):
                return render(variable)
            case ("copy", label, variable):
                last_word = label.rpartition(" ")[2]
                superscript = self.observations[0] if last_word == "each" else last_word
                return self._variable(variable, f"{t.name_of(variable)}^({superscript})", render)
            case ("members", conditions, _):
                pivots = [(self._render(pivot, self.indices[0], observation), sign) for pivot, sign in conditions]
                return sp.Function("count")(*(_SIGNS[sign](pivot, 0) for pivot, sign in pivots))
            case ("array", name):
                return sp.MatrixSymbol(self._name(name, observation), *map(render, axes_of_variable(self.spec[name])))
            case ("identity", size):
                return sp.Identity(render(size))
            case ("multigamma_of", argument, size):
                return sp.Function(f"Gamma_{render(size)}")(render(argument))
            case ("var", name) if name in self._dimensions:
                return sp.Symbol(name, integer=True, positive=True)
            case ("var" | "at" | "matrix" | "cell", *_):
                return self._variable(term, self._name(t.name_of(term), observation), render)
            case ("sum" | "prod" as fold, body, start, stop):
                inner = self.indices[index == self.indices[0]]
                limits = (inner, render(start), render(stop))
                return (sp.Sum if fold == "sum" else sp.Product)(self._render(body, inner, observation), limits)
            case ("column", body):
                return sp.MatrixSymbol(self._vector_name(body, observation), self.size, 1)
            case ("diag", body):
                return sp.MatrixSymbol(f"diag({self._vector_name(body, observation)})", self.size, self.size)
            case ("datasum" | "datamax" | "datamin" as over, body):
                return self._over_data(over.removeprefix("data"), body, index, observation)
            case ("if", ("eq" | "gt" | "ge" as relation, left, right), then, otherwise):
                holds = _RELATIONS[relation](render(left), render(right))
                return sp.Piecewise((render(then), holds), (render(otherwise), True))
            case ("if", condition, then, otherwise):
                return sp.Piecewise((render(then), sp.Eq(render(condition), 1)), (render(otherwise), True))
        tag = t.tag(term)
        if tag in t.OF_WHOLE_VECTORS:  # the last part names the vector; a covariance is a matrix named by its formula
            *formulas, vector = t.children(term)
            shown = sp.Function(tag)(*map(self, formulas), sp.Symbol(self._name(t.name_of(vector), observation)))
            return sp.MatrixSymbol(str(shown), self.size, self.size) if tag == "gram" else shown
        leaves = {"pi": sp.pi, "i": index, "size": self.size, "n": self.sample_size, "infinite": sp.oo}
        if tag in leaves or tag == "eye":
            return leaves.get(tag, sp.Identity(self.size))
        parts: tuple[Any, ...] = term[1:]  # an extension also has plain numbers and words among its parts
        return self._apply(tag, [render(part) if isinstance(part, tuple) else sp.Symbol(str(part)) for part in parts])

    def _apply(self, op: str, parts: list[Any]) -> Any:
        if op in ("add", "mul"):
            matrices = any(isinstance(part, sp.MatrixExpr) for part in parts)
            build = {"add": (sp.Add, sp.MatAdd), "mul": (sp.Mul, sp.MatMul)}[op][matrices]
            return build(*parts, evaluate=False) if matrices else build(*parts)
        if op == "pow":
            return sp.Pow(*parts)
        if op in ("gt", "ge"):
            return sp.Piecewise((1, _RELATIONS[op](*parts)), (0, True))
        if op in ("max", "min"):
            return (sp.Max if op == "max" else sp.Min)(*parts, evaluate=False)
        if op in ("hyp1f1", "hyp2f1"):
            return sp.hyper(parts[:-2], parts[-2:-1], parts[-1])
        if op == "multigamma":
            return sp.Function("Gamma_" + self.size.name)(*parts)
        if op in ("integral", "series"):
            body, variable, low, high = parts
            return (sp.Integral if op == "integral" else sp.Sum)(body, (variable, -low if low == sp.oo else low, high))
        if op == "entry":
            return sp.IndexedBase(sp.Symbol(f"({parts[0]})"), real=True)[parts[1]]
        if op == "dot":
            return Inner(*parts)
        return (SYMPY_FUNCTIONS[op] if op in SYMPY_FUNCTIONS else sp.Function("U" if op == "hyperu" else op))(*parts)

    def _name(self, name: str, observation: Any) -> str:
        observed = observation is not None and name in self.spec.laws["likelihood"].drawn
        return f"{name}^({observation})" if observed else name

    def _variable(self, term: Term, name: str, render: Callable[[Term], Any]) -> Any:
        """A variable or one of its entries, written as `name`."""
        match term:
            case ("var", _):
                return sp.Symbol(name, real=True)
            case ("matrix", _):
                return sp.MatrixSymbol(name, self.size, self.size)
            case ("at", own, position) if any(v.name == own and v.shape == "matrix" for v in self.spec.variables):
                term = t.cell(own, position, position)
        return sp.IndexedBase(sp.Symbol(name), real=True)[tuple(map(render, t.children(term)))]

    def _vector_name(self, body: Term, observation: Any) -> str:
        """The name of the vector whose coordinate i is `body`."""
        match body:
            case ("at", name, ("i",)):
                return self._name(name, observation)
        return f"({self._render(body, self.indices[0], observation)})"

    def _over_data(self, operation: str, body: Term, index: Any, observation: Any) -> Any:
        inner = self.observations[observation == self.observations[0]]
        shown = self._render(body, index, inner)
        if isinstance(shown, sp.MatrixExpr):
            return MatrixSum(shown, inner, self.sample_size)
        if operation == "sum":
            return sp.Sum(shown, (inner, 1, self.sample_size)) if t.names(body) else shown * self.sample_size
        return sp.Function(f"{operation}_{inner}", real=True)(shown)


class MatrixSum(sp.MatrixExpr):
    """MatrixSum(body, r, n): the sum of a matrix formula over r = 1..n."""

    @property
    def shape(self) -> tuple[Any, Any]:
        return self.args[0].shape

    def _sympystr(self, printer: Any) -> str:
        return "Sum({}, ({}, 1, {}))".format(*map(printer.doprint, self.args))
