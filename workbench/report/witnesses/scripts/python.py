"""A model's terms as Python on mpmath. A vector is a dict from position to value; a matrix is mpmath's."""

import builtins
import keyword
import re
from itertools import count

from workbench.report.formulas.arranging import arranged
from workbench.report.formulas.display import ATOM, PRODUCT, SUM
from workbench.report.formulas.extensions import MATRICES
from workbench.report.formulas.text import text
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term

_SPELLED = {
    "pi": "mp.pi", "abs": "abs({})", "max": "max({}, {})", "min": "min({}, {})", "root": "mp.sqrt({})",
    "eq": "int({} == {})", "ne": "int({} != {})", "gt": "int({} > {})", "ge": "int({} >= {})",
    "if": "({1} if {0} else {2})", "dot": "mp.fdot({}, {})", "trace": "mp.fsum(({0})[_, _] for _ in range({d}))",
    "lowergamma": "mp.gammainc({}, 0, {})",
    "floor": "int(mp.floor({}))", "eye": "mp.eye({d})", "size": "{d}", "n": "len({data})", "entry": "({})[{} - 1]",
    "multigamma": "mp.fprod(mp.pi**(_/2)*mp.gamma({} - _/2) for _ in range({d}))",
}  # fmt: skip
_COLUMN = "def {}(vector, size):\n    return mp.matrix([vector[k + 1] for k in range(size)])\n"


class Unwritable(Exception):
    """A term has no counterpart in mpmath."""


class Python:
    """Calling it gives the source of an expression."""

    def __init__(self, spec: Spec) -> None:
        self.spec, self._names = spec, dict[object, str]()
        self._taken = {*dir(builtins), *keyword.kwlist, "mp", "left", "right", "_"}
        self.names = {variable.name: self.own(variable.name, variable.name) for variable in spec.variables}
        self.helpers: dict[str, str] = {}  # the definitions that the expressions so far need
        self.size, self.data, self.index = map(self.own, ("d", "data", "i"))

    def own(self, wish: str, key: str | None = None) -> str:
        """An identifier that is the same for the same wish, and shadows nothing."""
        if (wish, key) not in self._names:
            stem = re.sub(r"\W", "_", wish, flags=re.ASCII).strip("_") or "v"
            stem = "v" * stem[0].isdigit() + stem
            name = next(name for k in count() if (name := stem + "_" * k) not in self._taken)
            self._taken.add(name)
            self._names[wish, key] = name
        return self._names[wish, key]

    def __call__(self, term: Term) -> str:
        return text(self._exact(arranged(self._lower(term))))

    def _exact(self, term: Term) -> Term:
        """Python would divide two integers in floating point."""
        term = t.rebuild(term, self._exact)
        if term[0] == "frac" and not any(part[0] == "code" and part[3] for part in t.walk(term)):
            return ("frac", _code(f"mp.mpf({text(term[1])})"), term[2])
        return _code(f"mp.sqrt({text(term[1])})") if term[0] == "root" else term

    def _lower(self, term: Term) -> Term:
        op = term[0]
        if op in ("num", "code"):
            return term
        if op == "pow" and term[1][0] in ("gamma", "factorial") and term[2] == t.MINUS_ONE:
            argument = t.add(term[1][1], t.num(int(term[1][0] == "factorial")))
            if any(part[0] == "num" and part[1] < 0 for part in t.walk(argument)):  # it may be at a pole
                return _code(f"mp.rgamma({self(argument)})")
        if op in ("add", "mul", "pow", "inverse", "transpose"):
            return t.rebuild(term, self._lower)
        code = _code(self._source(term), op not in ("i", "sym", "size", "n", "eq", "ne", "gt", "ge", "if", "floor"))
        return ("whole", code) if op in ("matrix", "column", "diag", "eye", "datasum", *MATRICES) else code

    def _source(self, term: Term) -> str:
        op, each = term[0], f"for {self.index} in range(1, {self.size} + 1)"
        if op in ("var", "matrix"):
            return self.names[term[1]]
        if op == "at":
            square = self.spec[term[1]].shape == "matrix"
            place = self(t.add(term[2], t.MINUS_ONE) if square else term[2])
            return f"{self.names[term[1]]}[{', '.join([place] * (1 + square))}]"
        if op in ("sum", "prod"):
            return f"mp.f{op}({self(term[1])} for {self.index} in {self.positions(*term[2:])})"
        if op == "column" and term[1][::2] == ("at", t.INDEX) and self.spec[term[1][1]].shape == "vector":
            self.helpers["column"] = _COLUMN.format(self.own("column"))
            return f"{self.own('column')}({self.names[term[1][1]]}, {self.size})"
        if op == "exp" and "exp" in (part[0] for part in t.walk(term[1])):  # far out, mpmath would take hours
            return f"mp.exp(max(-10**6, {self(term[1])}))"
        if op == "sym":
            return self.own(term[1])
        if op in MATRICES:
            row, column = t.sym("j"), t.sym("k")
            return self.matrix(MATRICES[op](row, column, *term[1:]), row, column)
        if op in ("column", "diag"):
            return f"mp.{'matrix' if op == 'column' else op}([{self(term[1])} {each}])"
        if op in t.OVER_DATA:
            observed = ", ".join(self.names[name] for name in self.spec.laws["likelihood"].drawn)
            return f"{op.removeprefix('data')}({self(term[1])} for {observed} in {self.data})"
        if op not in (*_SPELLED, *t.FUNCTIONS, "i", "det"):
            raise Unwritable(op)
        parts = [self(part) for part in term[1:]]
        spelled = self.index if op == "i" else _SPELLED.get(op, f"mp.{op}({', '.join(['{}'] * len(parts))})")
        return spelled.format(*parts, d=self.size, data=self.data)

    def matrix(self, entry: Term, row: Term, column: Term) -> str:
        """From a formula in two symbols."""
        rows, columns = (f"for {self(symbol)} in range(1, {self.size} + 1)" for symbol in (row, column))
        return f"mp.matrix([[{self(entry)} {columns}] {rows}])"

    def positions(self, first: Term, last: Term) -> str:
        return f"range({self(first)}, {self(t.add(last, t.ONE))})"

    def inside(self, variable: Variable) -> str:
        """That a variable lies in its domain; "" if every value does."""
        domain, value = variable.domain, self(variable.term)
        if variable.shape == "matrix":
            return f"all(mp.det({value}[:_, :_]) > 0 for _ in range(1, {self.size} + 1))"
        above = f"{self(domain.low)} {'<' if domain.low_open else '<='} " if domain.low else ""
        below = f" {'<' if domain.high_open else '<='} {self(domain.high)}" if domain.high else ""
        tests = [above + value + below] if above or below else []
        tests += [f"{value} % 1 == 0"] if domain.kind == "integer" else []
        test = f"{value} in [{', '.join(map(self, domain.values))}]" if domain.values else " and ".join(tests)
        if test and variable.shape == "vector":
            test = f"all({test} for {self.index} in {self.positions(t.num(variable.start), t.SIZE)})"
        if domain.total:
            total = f"mp.almosteq({self(('sum', variable.term, t.ONE, t.SIZE))}, {self(domain.total)}, 1e-12)"
            return f"{test} and {total}" if test else total
        return test


def _code(source: str, precise: bool = True, binding: int = ATOM) -> Term:
    """`precise` says that the value is mpmath's, and not a Python integer."""
    return ("code", source, binding, precise)


def code(source: str) -> Term:
    """Source as a term, to stand in another."""
    return _code(source, binding=ATOM if re.fullmatch(r"[\w.\[\]]+", source) else SUM if " " in source else PRODUCT)
