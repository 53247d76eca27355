"""A model's terms as Python on mpmath. A vector is a dict from position to value; a matrix is mpmath's."""

import builtins
import keyword
import re
from itertools import count

from workbench.algebra.term_parts import MATRICES
from workbench.report.formulas.arranging import arranged
from workbench.report.formulas.nodes import ATOM, PRODUCT, SUM, Display, as_term, node, rebuild, walk
from workbench.report.formulas.system_nodes import gram_entry
from workbench.report.formulas.text import text
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term

_SPELLED = {
    "pi": "mp.pi", "abs": "abs({})", "max": "max({}, {})", "min": "min({}, {})", "root": "mp.sqrt({})",
    "eq": "int({} == {})", "ne": "int({} != {})", "gt": "int({} > {})", "ge": "int({} >= {})",
    "if": "({1} if {0} else {2})", "dot": "mp.fdot({}, {})", "trace": "mp.fsum(({0})[_, _] for _ in range({d}))",
    "lowergamma": "mp.gammainc({}, 0, {})",
    "stirling1": "abs(mp.stirling1({}, {}))",
    "stirling2": "mp.stirling2({}, {})",
    "floor": "int(mp.floor({}))", "eye": "mp.eye({d})", "size": "{d}", "n": "len({data})", "entry": "({})[{} - 1]",
    "multigamma": "mp.fprod(mp.pi**(_/2)*mp.gamma({} - _/2) for _ in range({d}))",
}  # fmt: skip
_INTEGERS = ("i", "sym", "size", "n", "eq", "ne", "gt", "ge", "if", "floor")  # these may be Python's, not mpmath's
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

    def _exact(self, shown: Display) -> Display:
        """Make mpmath take each root, and each quotient that Python would compute in floating point."""
        shown = rebuild(shown, self._exact)
        match shown:
            case ("frac", top, bottom) if not any(map(_is_precise, walk(shown))):
                return ("frac", _code(f"mp.mpf({text(top)})"), bottom)
            case ("root", part):
                return _code(f"mp.sqrt({text(part)})")
        return shown

    def _lower(self, shown: Display) -> Display:
        """The arithmetic of a term, over pieces of source."""
        term = as_term(shown)
        kind = t.tag(term)
        match term:
            case ("pow", ("gamma" | "factorial" as function, given), ("num", -1, 1)):
                argument = t.add(given, t.num(int(function == "factorial")))
                if any((t.number(part) or 0) < 0 for part in t.walk(argument)):  # it may be at a pole
                    return _code(f"mp.rgamma({self(argument)})")
        if kind in ("num", "code"):
            return shown
        if kind in ("add", "mul", "pow", "inverse", "transpose"):
            return rebuild(shown, self._lower)
        source = _code(self._source(term), precise=kind not in _INTEGERS)
        return node("whole", source) if kind in ("matrix", "column", "diag", "eye", "datasum", *MATRICES) else source

    def _source(self, term: Term) -> str:
        """The source of a node that is not arithmetic."""
        match term:
            case ("i",):
                return self.index
            case ("sym", name):
                return self.own(name)
            case ("var" | "matrix", name):
                return self.names[name]
            case ("at", name, position) if self.spec[name].shape == "matrix":
                place = self(t.add(position, t.MINUS_ONE))
                return f"{self.names[name]}[{place}, {place}]"
            case ("at", name, position):
                return f"{self.names[name]}[{self(position)}]"
            case ("sum" | "prod" as fold, body, first, last):
                return f"mp.f{fold}({self(body)} for {self.index} in {self.positions(first, last)})"
            case ("column", ("at", name, ("i",))) if self.spec[name].shape == "vector":
                self.helpers["column"] = _COLUMN.format(self.own("column"))
                return f"{self.own('column')}({self.names[name]}, {self.size})"
            case ("column" | "diag" as shape, body):
                entries = f"[{self(body)} for {self.index} in range(1, {self.size} + 1)]"
                return f"mp.matrix({entries})" if shape == "column" else f"mp.diag({entries})"
            case ("exp", exponent) if t.contains(exponent, "exp"):  # far out, mpmath would take hours
                return f"mp.exp(max(-10**6, {self(exponent)}))"
            case _ if t.tag(term) in MATRICES:
                row, column = t.sym("j"), t.sym("k")
                return self.matrix(gram_entry(row, column, *t.children(term)), row, column)
            case ("datasum" | "datamax" | "datamin" as over, body):
                observed = ", ".join(self.names[name] for name in self.spec.laws["likelihood"].drawn)
                return f"{over.removeprefix('data')}({self(body)} for {observed} in {self.data})"
        kind = t.tag(term)
        if kind not in (*_SPELLED, *t.FUNCTIONS, "det"):
            raise Unwritable(kind)
        parts = [self(part) for part in t.children(term)]
        if kind in _SPELLED:
            return _SPELLED[kind].format(*parts, d=self.size, data=self.data)
        return f"mp.{kind}({', '.join(parts)})"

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
            total = f"mp.almosteq({self(t.fold('sum', variable.term))}, {self(domain.total)}, 1e-12)"
            return f"{test} and {total}" if test else total
        return test


def _code(source: str, precise: bool = True, binding: int = ATOM) -> Display:
    """`precise` says that the value is mpmath's, and not a Python integer."""
    return ("code", source, binding, precise)


def _is_precise(shown: Display) -> bool:
    match shown:
        case ("code", _, _, precise):
            return precise
    return False


def code(source: str) -> Term:
    """Source as a term, to stand in another."""
    binding = ATOM if re.fullmatch(r"[\w.\[\]]+", source) else SUM if " " in source else PRODUCT
    return as_term(_code(source, binding=binding))
