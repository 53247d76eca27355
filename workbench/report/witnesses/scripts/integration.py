"""Python that integrates an expression over some coordinates, by mpmath's quadrature: one small function for each."""

from collections.abc import Iterable

from workbench.report.witnesses.scripts.python import Python, Unwritable, code
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, Variable
from workbench.syntax.terms import Term

CUTOFFS = [(10, 100, 1000), (10, 40, 160), (3, 9, 27), (2, 4, 8)]  # for one sum, and for more within it
TRUNCATED = '''\
def {name}(f, low, high, whole=False):
    """The integral or sum, stopped short of each end; as the cutoff grows, it tends to the whole."""
    if whole:
        return mp.fsum(f(k) for k in mp.arange(max(low, -{cutoff}), min(high, {cutoff}) + 1))
    centre = (low + high) / 2 if high - low < mp.inf else max(low + 1, min(high - 1, 0))
    steps = [mp.cbrt({cutoff}) ** k for k in range(4)]
    cuts = {{centre + mp.sign(e) * s if mp.isinf(e) else e + (centre - e) / s for s in steps for e in (low, high)}}
    return mp.quad(f, sorted({{centre, *cuts}}), method="gauss-legendre", maxdegree=2)
'''


class Integration:
    """Each method takes the source of an integrand, defines a function in `lines`, and returns the integral's source.

    The functions write into the variables, which are global. With `truncated`, integrals stop short of their ends.
    """

    def __init__(self, python: Python, lines: list[str], truncated: bool = False) -> None:
        self.python, self.spec, self.lines, self.truncated = python, python.spec, lines, truncated
        self.u, self.options, self.cutoffs = python.own("u"), "", CUTOFFS[0]
        if truncated:
            python.helpers["truncated"] = TRUNCATED.format(name=python.own("truncated"), cutoff=python.own("cutoff"))

    def mass(self, integrand: str, names: Iterable[str], size: int) -> str:
        """Over every coordinate."""
        variables = [self.spec[name] for name in names]
        slots = [(v, k) for v in variables for k in ([0] if v.shape == "scalar" else range(v.start, size + 1))]
        self._plan(slots, size)
        for variable, position in reversed(slots):
            integrand = self._coordinate(integrand, variable, position, size)
        return integrand

    def marginal(self, integrand: str, names: Iterable[str], size: int, merged: dict[str, str]) -> str:
        """Over the last coordinate; or over the splits of a block, whose value for each variable is in `merged`."""
        variables = [v for v in map(self.spec.__getitem__, names) if v.shape != "scalar" and v.start <= size]
        self._plan([(variable, size) for variable in variables], size)
        for variable in reversed(variables):
            if variable.name in merged:
                integrand = self._split(integrand, variable, size, code(merged[variable.name]))
            else:
                integrand = self._coordinate(integrand, variable, size, size)
        return integrand

    def _plan(self, slots: list[tuple[Variable, int]], size: int) -> None:
        """A coarser rule for nested integrals, which would otherwise take minutes."""
        free = [(v, k) for v, k in slots if not v.domain.discrete and not (v.domain.total and k == size)]
        series = sum(v.domain.kind == "integer" and not (v.domain.high or v.domain.total) for v, _ in slots)
        self.cutoffs = CUTOFFS[min(max(series, 1), len(CUTOFFS)) - 1]
        depth = sum(k if v.shape == "matrix" else 1 for v, k in free)
        rule = ', method="gauss-legendre"' * any(v.shape == "matrix" for v, _ in slots)
        self.options = rule + (f", maxdegree={max(7 - depth if rule else 6 - depth, 2)}" if depth > 1 else "")

    def _function(self, label: str, body: list[str], integrand: str) -> str:
        name = self.python.own(f"over_{label}", str(len(self.lines)))
        self.lines.append("\n    ".join([f"def {name}({self.u}):", *body, f"return {integrand}"]) + "\n")
        return name

    def _over(self, function: str, variable: Variable, low: Term | None, high: Term | None) -> str:
        python, domain = self.python, variable.domain
        ends = f"{python(low) if low else '-mp.inf'}, {python(high) if high else 'mp.inf'}"
        if domain.values:
            return f"mp.fsum(map({function}, map(mp.mpf, [{', '.join(map(python, domain.values))}])))"
        if domain.discrete and low and high:
            return f"mp.fsum(map({function}, mp.arange({python(low)}, {python(t.add(high, t.ONE))})))"
        if self.truncated:
            return f"{python.own('truncated')}({function}, {ends}{', whole=True' * domain.discrete})"
        return f"mp.nsum({function}, [{ends}])" if domain.discrete else f"mp.quad({function}, [{ends}]{self.options})"

    def _coordinate(self, integrand: str, variable: Variable, position: int, size: int) -> str:
        name, (low, high) = self.python.names[variable.name], _ends(variable, position)
        if variable.shape == "matrix":
            return self._line(integrand, variable, position - 1)
        if variable.shape == "scalar":
            function = self._function(name, [f"global {name}", f"{name} = {self.u}"], integrand)
        else:
            function = self._function(f"{name}_{position}", [f"{name}[{position}] = {self.u}"], integrand)
        if variable.domain.total:
            high = t.sub(variable.domain.total, t.add(*(t.at(variable.name, t.num(k)) for k in range(1, position))))
            if position == size:
                return f"{function}({self.python(high)})"
        points = [self.python(t.at_index(point, t.num(position))) for point in variable.domain.points]
        parts = [self._over(function, variable, low, high), *(f"{function}(mp.mpf({point}))" for point in points)]
        return f"({' + '.join(parts)})" if points else parts[0]

    def _split(self, integrand: str, variable: Variable, size: int, union: Term) -> str:
        python, name, u = self.python, self.python.names[variable.name], code(self.u)
        low, high = _ends(variable, size)

        def over(pair: tuple[Term, Term], low: Term | None, high: Term | None) -> str:
            assignment = f"{name}[{size - 1}], {name}[{size}] = {python(pair[0])}, {python(pair[1])}"
            return self._over(self._function(f"{name}_split", [assignment], integrand), variable, low, high)

        if variable.domain.atoms:
            raise Unwritable("blocks with atoms")
        if variable.merge == ADD:
            least, most = (end and t.sub(union, end) for end in (high, low))
            return over((u, t.sub(union, u)), _extreme("max", low, least), _extreme("min", high, most))
        ties = t.num(int(variable.domain.discrete))
        if variable.merge == MAX:
            return f"({over((union, u), low, union)} + {over((u, union), low, t.sub(union, ties))})"
        return f"({over((union, u), union, high)} + {over((u, union), t.add(union, ties), high)})"

    def _line(self, integrand: str, variable: Variable, line: int) -> str:
        """The entries above the diagonal, and on it the least that they allow plus any positive number."""
        name = self.python.names[variable.name]
        side = f"{name}[:{line}, {line}]"
        least = f" + mp.fdot({side}, {name}[:{line}, :{line}]**-1 * {side})" * bool(line)
        corner = self._function(f"{name}_{line}{line}", [f"{name}[{line}, {line}] = {self.u}{least}"], integrand)
        integrand = self._over(corner, variable, t.ZERO, None)
        for row in range(line):
            assignment = f"{name}[{row}, {line}] = {name}[{line}, {row}] = {self.u}"
            integrand = self._over(self._function(f"{name}_{row}{line}", [assignment], integrand), variable, None, None)
        return integrand


def _ends(variable: Variable, position: int) -> tuple[Term | None, Term | None]:
    low, high = (end and t.at_index(end, t.num(position)) for end in (variable.domain.low, variable.domain.high))
    return low, high


def _extreme(op: str, first: Term | None, second: Term | None) -> Term | None:
    return t.node(op, first, second) if first and second else first or second
