"""From terms to ordinary SymPy, for display. Nothing is decided from these expressions."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from workbench.language.symbols import Inner
from workbench.language.translation import SYMPY_FUNCTIONS
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec
from workbench.syntax.terms import INDEX, OF_WHOLE_VECTORS, Term, has_index, names

_RELATIONS = {"eq": sp.Eq, "gt": sp.Gt, "ge": sp.Ge}
_SIGNS = {1: sp.Lt, 2: sp.Eq, 4: sp.Gt}


class Renderer:
    """Writes one model's terms in its own variable names, choosing other letters where `i` or `n` is taken."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._taken = {variable.name for variable in spec.variables}
        self.size = self._letter(["d", "p", "size"])
        self.sample_size = self._letter(["n", "N", "n_obs"])
        self.indices = [self._letter(system_of(spec).letters + "hqs") for _ in range(2)]
        self.observations = [self._letter("rstw") for _ in range(2)]
        self._symbols: dict[str, sp.Symbol] = {}

    def _letter(self, wishes: Sequence[str], **assumptions: bool) -> sp.Symbol:
        spare = (wishes[0] + "'" * primes for primes in range(1, len(self._taken) + 2))
        name = next(name for name in (*wishes, *spare) if name not in self._taken)
        self._taken.add(name)
        return sp.Symbol(name, **(assumptions or {"integer": True, "positive": True}))

    def __call__(self, term: Term) -> Any:
        return self._render(term, self.indices[0] if has_index(term) else None, None)

    def _render(self, term: Term, index: Any, observation: Any) -> Any:
        op = term[0]
        if op == "num":
            return sp.Rational(term[1], term[2])
        if op == "sym":
            if term[1] not in self._symbols:
                self._symbols[term[1]] = self._letter([term[1]], real=True)
            return self._symbols[term[1]]
        if op in ("bound", "order"):
            return self._render(term[1] if op == "bound" else ("sym", "N"), index, observation)
        if op == "copy":  # a second value of a variable
            tag = term[1].rpartition(" ")[2]
            return self._variable(term[2], index, observation, f"^({self.observations[0] if tag == 'each' else tag})")
        if op == "members":  # how many untouched coordinates are in a class
            tests = [_SIGNS[sign](self._render(pivot, self.indices[0], observation), 0) for pivot, sign in term[1]]
            return sp.Function("count")(*tests)
        if op in ("var", "at", "matrix", "cell"):
            return self._variable(term, index, observation)
        if op in ("sum", "prod"):
            inner = self.indices[index == self.indices[0]]
            limits = (inner, *(self._render(limit, index, observation) for limit in term[2:]))
            return (sp.Sum if op == "sum" else sp.Product)(self._render(term[1], inner, observation), limits)
        if op in ("column", "diag"):
            return self._vector(term, observation)
        if op.startswith("data"):
            return self._over_data(term, index, observation)
        if op == "if":
            condition, then, otherwise = (self._render(part, index, observation) for part in term[1:])
            if term[1][0] in _RELATIONS:
                condition = _RELATIONS[term[1][0]](*(self._render(side, index, observation) for side in term[1][1:]))
                return sp.Piecewise((then, condition), (otherwise, True))
            return sp.Piecewise((then, sp.Eq(condition, 1)), (otherwise, True))
        if op in OF_WHOLE_VECTORS:  # the last argument names the vector; a covariance is a matrix named by its formula
            shown = sp.Function(op)(*map(self, term[1:-1]), sp.Symbol(self._name(term[-1][1], observation)))
            return sp.MatrixSymbol(str(shown), self.size, self.size) if op == "gram" else shown
        leaves = {"pi": sp.pi, "i": index, "size": self.size, "n": self.sample_size, "infinite": sp.oo}
        if op in leaves or op == "eye":
            return leaves.get(op, sp.Identity(self.size))
        parts = [self._render(p, index, observation) if isinstance(p, tuple) else sp.Symbol(str(p)) for p in term[1:]]
        return self._apply(op, parts)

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

    def _variable(self, term: Term, index: Any, observation: Any, tag: str = "") -> Any:
        name = term[1] + tag if tag else self._name(term[1], observation)
        if term[0] == "var":
            return sp.Symbol(name, real=True)
        if term[0] == "matrix":
            return sp.MatrixSymbol(name, self.size, self.size)
        positions = tuple(self._render(place, index, observation) for place in term[2:])
        twice = term[0] == "at" and any(v.name == term[1] and v.shape == "matrix" for v in self.spec.variables)
        return sp.IndexedBase(sp.Symbol(name), real=True)[positions * (1 + twice)]

    def _vector(self, term: Term, observation: Any) -> sp.MatrixExpr:
        body = term[1]
        if body[0] == "at" and body[2] == INDEX:
            name = self._name(body[1], observation)
        else:
            name = f"({self._render(body, self.indices[0], observation)})"
        if term[0] == "diag":
            return sp.MatrixSymbol(f"diag({name})", self.size, self.size)
        return sp.MatrixSymbol(name, self.size, 1)

    def _over_data(self, term: Term, index: Any, observation: Any) -> Any:
        inner = self.observations[observation == self.observations[0]]
        body = self._render(term[1], index, inner)
        if isinstance(body, sp.MatrixExpr):
            return MatrixSum(body, inner, self.sample_size)
        if term[0] == "datasum":
            return sp.Sum(body, (inner, 1, self.sample_size)) if names(term[1]) else body * self.sample_size
        return sp.Function(f"{term[0][4:]}_{inner}", real=True)(body)


class MatrixSum(sp.MatrixExpr):
    """MatrixSum(body, r, n): the sum of a matrix formula over r = 1..n."""

    @property
    def shape(self) -> tuple[Any, Any]:
        return self.args[0].shape

    def _sympystr(self, printer: Any) -> str:
        return "Sum({}, ({}, 1, {}))".format(*map(printer.doprint, self.args))
