"""What every witness's script is made of: values, functions of the model's variables, projections and printed sides."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from workbench.kernel.theorems import Argument
from workbench.report.witnesses.point import Entries, Values, matrix_rows, value_sets
from workbench.report.witnesses.scripts.integration import Integration
from workbench.report.witnesses.scripts.python import Python, code
from workbench.report.witnesses.two_sides import witness_of
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import LEFT, RIGHT, Spec, Variable
from workbench.syntax.statements import Witness
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Function:
    """One that the script defines. It takes these variables, then `more`, and then the size."""

    script: "Script"
    name: str
    variables: tuple[str, ...]
    more: tuple[str, ...]

    def __call__(self, changed: Mapping[str, str] | None = None, *more: str, steps: int = 0) -> str:
        """The source of a call, so many `steps` coarser. The variables that are not `changed` are projected there."""
        script, changed = self.script, changed or {}
        given = [changed.get(name) or script.projected(name, steps=steps) for name in self.variables]
        size = [script.d + f" - {steps}" * bool(steps)] * system_of(script.spec).indexed
        return f"{self.name}({', '.join([*given, *(more or self.more), *size])})"


class Script:
    """The model's variables are globals, which begin with the witness's values."""

    def __init__(self, theorem: Argument, spec: Spec | None = None) -> None:
        assert isinstance(theorem.finding, Witness)
        self.theorem, self.spec, self.found = theorem, spec or theorem.spec, theorem.finding
        self.role, self.size = theorem.claim.partition(".")[0], self.found.size
        self.witness, self.values = witness_of(theorem), value_sets(self.spec, self.found.point)
        self.python = python = Python(self.spec)
        self.names, self.d, self.own = python.names, python.size, python.own
        digits = max((len(side.decimal or "") + 5 for side in self.witness.sides), default=0) if self.witness else 0
        self.lines = [f"mp.dps = {digits}"] if digits > 18 else []
        self.lines += [f"{self.d} = {self.size}"] if self.size and system_of(self.spec).indexed else []
        self.integration = Integration(python, self.lines, theorem.steps[-1].rule == "infinite")

    @property
    def source(self) -> str:
        lines = ["from mpmath import mp\n", *self.python.helpers.values(), *self.lines]
        return re.sub(r"\n+def ", "\n\ndef ", "\n".join(lines))

    def begin(self, unused: Sequence[str] = ()) -> None:
        """The first set of values. A vector that starts late may have no coordinate at the coarser size."""
        given = {name: entries for name, entries in self.values[""].items() if name not in unused}
        self.assign(given, [v.name for v in self.spec.variables if v.start >= max(self.size, 2)])

    def assign(self, values: Values, also: Iterable[str] = ()) -> None:
        """The variables in `also` are set up empty, to be integrated over or to have no coordinate."""
        for name in self.spec.in_order([*values, *also]):
            if name in values or self.spec[name].shape != "scalar":
                self.lines.append(f"{self.names[name]} = {self.literal(name, values.get(name, {}))}")

    def let(self, wish: str, source: str) -> str:
        """Names a value."""
        self.lines.append(f"{self.own(wish)} = {source}")
        return self.own(wish)

    def literal(self, name: str, entries: Entries) -> str:
        variable = self.spec[name]
        if variable.shape == "scalar":
            return _number(entries[()])
        if variable.shape == "matrix" and not entries:
            return f"mp.eye({self.d})"
        if variable.shape == "matrix":
            rows = (f"[{', '.join(map(self.python, row))}]" for row in matrix_rows(entries))
            return f"mp.matrix([{', '.join(rows)}])"
        own = [f"{k}: {self.python(variable.initial)}" for k in self._before(variable) if variable.initial]
        own += [f"{position[0]}: {_number(value)}" for position, value in entries.items() if position]
        if None not in entries:
            return f"{{{', '.join(own)}}}"
        shared = f"dict.fromkeys(range({variable.start}, {self.d} + 1), {_number(entries[None])})"
        return f"{shared} | {{{', '.join(own)}}}" if own else shared

    def _before(self, variable: Variable) -> range:
        """The positions before the first to which a formula may look back."""
        parts = [part for term in self.spec.terms() for part in t.walk(term) if t.tag(part) == "at"]
        places = [place for part in parts if t.name_of(part) == variable.name for place in t.children(part)]
        least_shift = min((shift for _, shift in filter(None, map(t.offset, places))), default=0)
        return range(min(0, 1 + least_shift), variable.start)

    def whole(self, name: str, rule: Term) -> str:
        """The value that a rule gives to a variable. A vector's rule is its coordinate i."""
        variable, python = self.spec[name], self.python
        if variable.shape != "vector":
            return python(rule)
        positions = python.positions(t.num(variable.start), t.SIZE)
        return f"{{{python.index}: {python(rule)} for {python.index} in {positions}}}"

    def projected(self, name: str, source: str = "", steps: int = 1) -> str:
        """A vector keeps its last coordinates, which are not read at the coarser size."""
        variable, source = self.spec[name], source or self.names[name]
        if variable.shape == "matrix" and steps:
            return f"{source}[:{self.size - steps}, :{self.size - steps}]"
        for last in range(self.size, self.size - steps, -1):
            if variable.shape == "vector" and system_of(self.spec).merges:
                blocks = {LEFT: code(f"{source}[{last - 1}]"), RIGHT: code(f"{source}[{last}]")}
                source = f"({source} | {{{last - 1}: {self.python(t.replace(variable.merge, blocks))}}})"
        return source

    def entry(self, name: str, source: str, place: Sequence[int]) -> str:
        """One number of a variable's value, by its position from 1."""
        shape = self.spec[name].shape
        subscript = [] if shape == "scalar" else place[:1] if shape == "vector" else [k - 1 for k in place]
        return source + (str(list(subscript)) if subscript else "")

    def define(self, wish: str, body: str, variables: Iterable[str], *more: str, support: str = "") -> Function:
        """It is 0 unless the condition `support` holds."""
        function = Function(self, self.own(wish), tuple(variables), more)
        guard = f"    if not ({support}):\n        return 0\n" if support else ""
        self.lines.append(f"def {function()}:\n{guard}    return {body}\n")
        return function

    def formula(self, wish: str, term: Term, *more: str) -> Function:
        return self.define(wish, self.python(term), self.spec.in_order(t.names(term)), *more)

    def density(self, role: str, term: Term | None = None) -> Function:
        law = self.spec.laws[role]
        support = " and ".join(filter(None, (self.python.inside(self.spec[name]) for name in law.drawn)))
        variables, body = (*law.drawn, *self.spec.parameters(role)), self.python(term or law.density)
        return self.define("density" if role == "family" else role, body, variables, support=support)

    def mass(self, integrand: str, names: Sequence[str]) -> str:
        self.assign({}, names)
        return self.integration.mass(integrand, self.spec.in_order(names), self.size)

    def fibre(self, integrand: str, names: Sequence[str], merges: bool) -> tuple[dict[str, str], str]:
        """The names under which the coarser point that these variables hold is kept, and the integral above it."""
        kept = {}
        for name in (name for name in self.spec.in_order(names) if self.spec[name].shape != "scalar"):
            fine = self.names[name]
            kept[name] = self.let(f"coarse_{name}", f"{fine}.copy()")
            self.lines += [f"{fine}.rows = {fine}.cols = {self.d}"] if self.spec[name].shape == "matrix" else []
        merged = {name: f"{coarse}[{self.size - 1}]" for name, coarse in kept.items() if merges}
        return kept, self.integration.marginal(integrand, self.spec.in_order(names), self.size, merged)

    def show(self, left: str, right: str, *labels: str) -> None:
        """Sets and prints the two sides. An infinite left side is shown to grow."""
        own = [side.label for side in self.witness.sides] if self.witness else ["one side", "the other"]
        first, second = labels or own
        if self.integration.truncated:
            return self.approach(left, right, f"{first} so far", second)
        self.lines += [f"left = {left}", f"right = {right}"]
        self.lines += [f"print({first + ':'!r}, left)", f"print({second + ':'!r}, right)"]
        return None

    def approach(self, left: str, right: str, first: str, second: str) -> None:
        """The left side is a limit, as the cutoff grows."""
        cutoff = self.own("cutoff")
        self.lines += [f"for {cutoff} in {self.integration.cutoffs}:", f"    left = {left}"]
        self.lines += [f"    print('cutoff', {cutoff}, {'- ' + first + ':'!r}, left)\n"]
        self.lines += [f"right = {right}", f"print({second + ':'!r}, right)"]


def _number(value: Term) -> str:
    numerator, denominator = (t.number(value) or 0).as_integer_ratio()
    return f"mp.mpf({numerator})" + f"/{denominator}" * (denominator != 1)
