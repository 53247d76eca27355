"""The lines with which a generated function reads and checks its arguments."""

from collections.abc import Iterable, Sequence
from functools import cache

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.term_parts import mentions
from workbench.codegen.derive.dependence import watched_steps
from workbench.codegen.derive.problem import Problem
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.array_layouts import Data, Layout, coding_of, layout_of, uncoded
from workbench.codegen.lower.code_graph import Expr, Line, assign, call, quoted, text
from workbench.codegen.lower.guarding import Formula, guarded_if_needed
from workbench.codegen.lower.identifiers import Names
from workbench.codegen.lower.lowering import Lowering, Span
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.terms import ONE, Term

# Routines that take `size` times the memory of a row.
_WIDE = ("_one_hot(", "_paths(", "_path_sums(", "_outer(", "_shrunk", "_Inverse(", "_scaled(", "_diag(")
_QUADRATURES = ("_log_integral(", "_log_series(")
_NODES = 300  # in a quadrature, roughly


class Arguments:
    def __init__(self, problem: Problem, names: Names) -> None:
        self.problem, self.spec, self.names = problem, problem.spec, names
        self.indexed = system_of(self.spec).indexed
        if reason := uncoded(self.spec):
            raise Unsupported(reason)
        self.codings = {name: coding_of(self.spec[name]) for name in problem.observed}
        self.plain = Lowering(problem.signs, names)
        self.size, self.rows = self.plain.size, e.name(names.own("rows"))
        self.x = names[problem.observed[0]] if problem.observed == ("x",) else names.own("x")
        self.samples = {name: self.x if len(problem.observed) == 1 else names[name] for name in problem.observed}

    def __getitem__(self, variable: str) -> Expr:
        return e.name(self.names[variable])

    def own(self, wish: str) -> Expr:
        return e.name(self.names.own(wish))

    def passed(self, variables: Iterable[str]) -> dict[str, Expr]:
        return {self.names[name]: self[name] for name in variables}

    def shape(self, name: str) -> list[Expr]:
        variable = self.spec[name]
        if (layout := layout_of(variable)) != Layout():
            return [self.plain(layout.last)]
        axes = ("scalar", "vector", "matrix").index(variable.shape)
        return [self.plain.shifted_size(1 - variable.start)] * axes

    def returned(self, name: str, value: Expr) -> Expr:
        """A hyperparameter's new value, as a float or a fresh array."""
        routine = "_as_scalar" if self.spec[name].shape == "scalar" else "_as_array"
        return call(routine, quoted(self.names[name]), value, *self.shape(name))

    def read_sample(self, variables: Sequence[str]) -> list[Line]:
        """Read `x`, and find the size from it or from the other variables."""
        arrays = [e.name(sample) for sample in self.samples.values()]
        lines = []
        if len(arrays) > 1:
            parts = call("_parts", quoted(self.x), e.name(self.x), text(len(arrays)))
            lines.append(assign(", ".join(self.samples.values()), parts))
        for array, coding in zip(arrays, self.codings.values(), strict=True):
            lines.append(assign(array.form, call("_observations", quoted(array.form), array, text(coding.axes))))
        lines += self.find_size(variables, [name for name, coding in self.codings.items() if coding.axes])
        for array, (name, coding) in zip(arrays, self.codings.items(), strict=True):
            if coding.axes or len(arrays) > 1:
                shape = self.shape(name) if coding.axes else [text(1)]
                lines.append(assign(array.form, call("_shaped", quoted(array.form), array, self.count, *shape)))
        return lines

    @property
    def count(self) -> Expr:
        return e.suffixed(e.name(next(iter(self.samples.values()))), ".shape[0]")

    def find_size(self, variables: Sequence[str], observed: Sequence[str] = (), routine: str = "_size") -> list[Line]:
        if not self.indexed:
            return []
        shown = [(self.samples[name], name) for name in observed]
        plain = [name for name in variables if layout_of(self.spec[name]) == Layout()]
        ranked = sorted(plain, key=lambda name: name in self.spec.known)
        shown += [(self.names[name], name) for name in ranked if self.spec[name].shape != "scalar"]
        arrays = [e.grouped(quoted(array), e.name(array), text(self.spec[name].start)) for array, name in shown]
        return [assign(self.size.form, call(routine, self.size, *arrays))]

    def checks(self, variables: Iterable[str], rows: dict[str, Expr] | None = None, closed: bool = False) -> list[Line]:
        """Shape and check each variable. Those in `rows` may have that many rows.

        If `closed`, a mixing weight may be 0 or 1, to which strong evidence rounds it.
        """
        variables, rows, lines = self.spec.in_order(variables), rows or {}, []
        for position, name in enumerate(variables):
            variable, label = self.spec[name], quoted(self.names[name])
            usable = set(variables[: position + 1])
            domain = self.domain(name, usable, self.plain) if variable.shape != "matrix" else {}
            if closed and self.problem.is_mixing_weight(name):
                domain = {"at_least": text(0), "at_most": text(1)}
            own = {key: end for key, end in domain.items() if self.names[name] in end.free}
            extra = [rows[name]] if name in rows else []
            options = {key: end for key, end in domain.items() if key not in own}
            if variable.shape == "matrix" and name in self.spec.hyperparameters:
                options["singular"] = text(True)
            read = call(f"_{variable.shape}", label, self[name], *self.shape(name)[:1], *extra, **options)
            lines.append(assign(self.names[name], read))
            lines += [Line("{}", call("_check", label, self[name], **own))] * bool(own)
        return lines

    def ends(self, name: str) -> dict[str, Term]:
        domain = self.spec[name].domain
        low, high = "above" if domain.low_open else "at_least", "below" if domain.high_open else "at_most"
        ends = {low: domain.low, high: domain.high, "total": domain.total}
        return {key: tidy(end) for key, end in ends.items() if end}

    def domain(self, name: str, usable: set[str], lower: Lowering) -> dict[str, Expr]:
        """The keywords of `_check`, without the ends that use variables which are not at hand."""
        variable, found = self.spec[name], {}
        end: Term | None
        for key, end in self.ends(name).items():
            side = "above" if key in ("above", "at_least") else "below"
            while key != "total" and end and not t.names(end) <= usable and t.tag(end) in ("var", "at"):
                wider = self.spec[t.name_of(end)].domain  # an end that is a parameter: the parameter's own end holds
                end = (wider.low if side == "above" else wider.high) if end == self.spec[t.name_of(end)].term else None
            if end and set(self.spec.in_order(t.names(end))) <= usable:
                found[key] = lower(end, Span(variable.start))
        if variable.domain.values:
            return {"among": e.grouped(*map(lower, variable.domain.values))}
        return found | ({"whole": text(True)} if variable.domain.kind == "integer" else {})

    def support(self, drawn: Iterable[str], parameters: Iterable[str]) -> Term:
        """1 where the drawn variables respect those ends of their domains that use these parameters, else 0."""
        found: list[Term] = []
        for name in drawn:
            own = self.spec[name].term
            for key, end in self.ends(name).items():
                if mentions(end, parameters):
                    sides = (own, end) if key in ("above", "at_least") else (end, own)
                    test = t.node("gt" if key in ("above", "below") else "ge", *sides)
                    if key == "total":
                        found.append(("eq", ("sum", own, ONE, t.SIZE), end))
                    else:
                        found.append(t.fold("prod", test, t.num(self.spec[name].start)) if t.tag(own) == "at" else test)
        return t.mul(*found)


class Block:
    """A nested function that works on one block of rows."""

    def __init__(self, arguments: Arguments, by_row: Sequence[str], at_hand: Iterable[str]) -> None:
        self.arguments, self.by_row, self.at_hand = arguments, list(by_row), set(at_hand)
        self.first = e.suffixed(arguments.rows, ".first")
        self.data: dict[str, Data] = {
            name: coding.read(quoted(sample), e.name(sample), self.first, arguments.size)
            for (name, coding), sample in zip(arguments.codings.items(), arguments.samples.values(), strict=True)
        }
        self.lower = Lowering(arguments.problem.signs, arguments.names, [*self.data, *by_row], self.data)
        self.arrays = [e.name(sample) for sample in arguments.samples.values()] + [arguments[n] for n in by_row]

    def formula(self) -> Formula:
        return self.lower.formula(array.form for array in self.arrays)

    def accurate(self, summand: Expr, is_log: bool) -> Expr:
        """A summand, whose total may cancel against others later, and so needs nearly all its digits."""
        tolerance, floor = (1e-13, 10_000) if is_log else (1e-11, 0)
        return guarded_if_needed(summand, self.formula(), tolerance, floor)

    def hints(self) -> dict[Expr, str]:
        return {data.values: f"{self.arguments.names[name]}_values" for name, data in self.data.items()}

    def checks(self, first_use: Expr | None) -> list[Line]:
        """Check the block. A coding that checks as it reads is made to read, unless `first_use` does so."""
        arguments, lines = self.arguments, []
        used = set(first_use.walk(set())) if first_use else set()
        watched = watched_steps(arguments.problem)
        for name in arguments.spec.in_order(self.data):
            sample, data = arguments.samples[name], self.data[name]
            if watched in self.at_hand:
                histories = e.name(sample), arguments[watched], self.first, quoted(arguments.names[name])
                lines.append(Line("{}", call("_require_histories", quoted(sample), *histories)))
            domain = arguments.domain(name, self.at_hand | set(self.data), self.lower)
            checked = arguments.codings[name].check(quoted(sample), e.name(sample), self.first, arguments.size, domain)
            if checked:
                lines.append(assign(sample, checked))
            elif used.isdisjoint([data.values, data.at_own_position]):
                lines.append(Line("{}", data.at_own_position or data.values))
        return lines

    def function(
        self, wish: str, lines: list[Line], returns: str = "Array", unguarded: Expr | None = None
    ) -> tuple[Expr, dict[str, Expr]]:
        """The function, and the keywords that tell its caller how much memory a row takes.

        If its value is guarded, `unguarded` is that value as plain code, which shows the work done for each row.
        """
        parameters = [(self.arguments.rows.form, "_Rows"), *((array.form, "Array") for array in self.arrays)]
        checks = [check for check in self.checks(lines[0].value) if not _is_checked_by_counting(check, lines)]
        function = e.closure(wish, parameters, [*checks, *lines], returns)
        by_row = [node for node in (unguarded or function).walk(set()) if node.free & function.local]
        width = min(coding.width for coding in self.arguments.codings.values())
        width *= _NODES ** max(map(_depth, by_row), default=0)
        if any(node.form.startswith(_WIDE) for node in by_row):
            size = self.arguments.size
            return function, {"width": size if width <= 1 else e.binary(text(width), "*", size)}
        return function, {"width": text(width)} if width != 1 else {}


def _is_checked_by_counting(check: Line, lines: list[Line]) -> bool:
    """Whether the line checks labels that are only counted, and first of all, by a routine that checks them itself."""
    if not (check.value and check.value.op == "_labels" and lines[0].value):
        return False
    labels = check.value.arguments[1]
    first, *later = ([n for n in line.value.walk(set()) if labels in n.arguments] for line in lines if line.value)
    return bool(first) and all(node.op == "_label_counts" for uses in (first, *later) for node in uses)


@cache
def _depth(node: Expr) -> int:
    """Of nested quadratures."""
    return node.form.startswith(_QUADRATURES) + max(map(_depth, node.arguments), default=0)
