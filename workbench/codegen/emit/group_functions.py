"""The functions for many groups at once. A group is to their formulas what an observation is to the others'."""

from collections.abc import Callable, Iterator
from functools import cache

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.term_parts import MATRICES
from workbench.codegen.derive.evidence_gradient import gradient
from workbench.codegen.derive.marginal_likelihood import log_predictive
from workbench.codegen.emit.argument_checks import Block
from workbench.codegen.emit.inference_functions import Inference
from workbench.codegen.emit.sections import Section
from workbench.codegen.emit.simulation_functions import Simulation
from workbench.codegen.emit.statistic_fields import Field, RootField
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, Line, assign, call, quoted, result, text
from workbench.codegen.lower.guarding import QUADRATURES, Formula, guarded, guarded_if_needed
from workbench.codegen.lower.lowering import Span
from workbench.syntax import terms as t

_REDUCTIONS = ("_total", "_largest", "_smallest", "_moments", "_label_counts", "_turn_counts")  # each has a twin
_PAIRED = {"datasum": "np.add", "datamax": "np.maximum", "datamin": "np.minimum"}
_TABLE = "tuple[Floats, ...]"


class Grouped(Section):
    """A table holds the statistics of groups: a tuple of arrays, each with a row for every group.

    A model whose formulas cannot take such rows gets none of these functions, and the runtime takes its groups in turn.
    """

    def __init__(self, inference: Inference, simulation: Simulation) -> None:
        super().__init__(inference.arguments)
        self.inference, self.simulation, self.fields = inference, simulation, list(inference.fields.found.values())
        self.table, self.count = self.arguments.own("table"), self.arguments.own("count")
        self.hyperparameters = self.spec.hyperparameters
        self.hints |= simulation.hints
        if self._takes_rows():
            self._write_inference()
            self._write_simulation()

    def _takes_rows(self) -> bool:
        """Matrix routines and quadratures work on one group. The pass over the data must not need the prior."""
        has_matrices = any(variable.shape == "matrix" for variable in self.spec.variables) or any(
            t.contains(term, "column", *MATRICES) for term in (*self.spec.terms(), *(f.term for f in self.fields))
        )
        is_plain = not any(isinstance(field, RootField) for field in self.fields)
        has_constants = not any(law.normalize for law in self.spec.laws.values())
        reads_prior = not set(self.inference.in_pass).isdisjoint(self.hyperparameters)
        return is_plain and has_constants and not (has_matrices or reads_prior)

    def define(self, name: str, parameters: list[str], returns: str, doc: str, build: Callable[[], list[Line]]) -> None:
        """A function that cannot be derived is left out."""
        super().define(name, parameters, returns, doc, build)
        if self.missing.pop(name, None) is not None:
            self.functions.pop()

    def _write_inference(self) -> None:
        inference, sample = self.inference, f"{self.arguments.x}: Array"
        leading = [sample, f"{self.names.own('groups')}: Array", f"{self.count.form}: int"]
        doc = "The table of the statistics of `count` groups, given each row's group, from 0."
        parameters = self.signature(leading, inference.in_pass, "weights", "size")
        self.define("group_statistic", parameters, _TABLE, doc, self._statistic)
        sides = [f"{self.names.own(side)}: {_TABLE}" for side in ("first", "second")]
        self.define("_merge_groups", sides, _TABLE, "", self._merge)
        later = self.signature([f"{self.table.form}: {_TABLE}"], inference.afterwards, "size")
        doc = "`update_from` for each group. A hyperparameter may have a first axis of groups."
        self.define("group_update", later, "Hyperparameters", doc, self._update)
        self.define("group_log_evidence", later, "Floats", "`log_evidence_from` for each group.", self._evidence)
        doc = "The derivative of each group's log evidence in each entry of each hyperparameter."
        self.define("group_gradient", later, "Hyperparameters", doc, self._gradient)
        doc = "`log_predictive`, where each row may have hyperparameters of its own."
        parameters = self.signature([sample], inference.everything, "size")
        self.define("group_log_predictive", parameters, "Floats", doc, self._predictive)

    def _write_simulation(self) -> None:
        count, prior = f"{self.count.form}: int", self.simulation.prior
        leading = [count, f"{self.names.own('question')}: str", f"{self.names.own('levels')}: tuple[float, ...]"]
        doc = 'The "mean", "variance", "quantile" at one level, or "frozen" scipy.stats law of each entry, by group.'
        self.define("group_summary", self.signature(leading, prior, "size"), "Parameters", doc, self._summary)
        parameters = self.signature(
            [count, f"{self.simulation.draws.form}: int"], prior, "size", "rng", *self.simulation.in_logs
        )
        self.define("group_sample", parameters, "Parameters", "`sample_prior`, with axes (draws, count).", self._sample)

    def _statistic(self) -> list[Line]:
        inference, arguments = self.inference, self.arguments
        block = Block(arguments, self.problem.varying, inference.in_pass)
        self.hints |= block.hints()
        columns = [_by_group(field.computed(block.lower, arguments.rows, block.accurate)) for field in self.fields]
        lines = [*inference.require_possible(block), result(self._flat(e.suffixed(arguments.rows, ".n"), columns))]
        function, width = block.function("summarise", lines, "tuple")
        grouping = arguments.own("groups"), self.count, arguments.own("weights")
        reduced = call("_reduce_groups", function, text("_merge_groups"), *grouping, *block.arrays, **width)
        return [*inference.read(inference.in_pass, self.problem.varying), result(reduced)]

    def _flat(self, weights: Expr, columns: list[Expr]) -> Expr:
        slots = ["*{}" if _is_moments(field) else "{}" for field in self.fields]
        return e.operation(f"({', '.join(['{}', *slots])}{',' * (not slots)})", e.ATOM, (), weights, *columns)

    def _columns(self, table: Expr) -> Iterator[Expr]:
        """Each field's part of a table. Moments take four columns."""
        position = 1
        for field in self.fields:
            yield e.suffixed(table, f"[{position}:{position + 4}]" if _is_moments(field) else f"[{position}]")
            position += 4 if _is_moments(field) else 1

    def _merge(self) -> list[Line]:
        first, second = self.arguments.own("first"), self.arguments.own("second")
        pairs = zip(self.fields, self._columns(first), self._columns(second), strict=True)
        merged = [call(_PAIRED.get(t.tag(field.term), "_paired_moments"), one, other) for field, one, other in pairs]
        return [result(self._flat(e.binary(e.suffixed(first, "[0]"), "+", e.suffixed(second, "[0]")), merged))]

    def _checks(self, variables: tuple[str, ...] | list[str]) -> list[Line]:
        """The size is given, and each hyperparameter may have a row for every group."""
        rows = dict.fromkeys(self.hyperparameters, self.count)
        return [*self.arguments.find_size(list(variables)), *self.arguments.checks(variables, rows)]

    def _opening(self) -> list[Line]:
        pairs = zip(self.fields, self._columns(self.table), strict=True)
        fields = [call("_Moments._make", part) if _is_moments(field) else part for field, part in pairs]
        size = self.arguments.size if self.arguments.indexed else text(1)
        statistic = call("Statistic", text("DIGEST"), size, e.suffixed(self.table, "[0]"), *fields)
        counted = assign(self.count.form, call("_group_count", self.table))
        return [counted, *self._checks(self.inference.afterwards), assign(self.inference.statistic.form, statistic)]

    @property
    def _with_rows(self) -> list[str]:
        return [self.inference.statistic.form, *(self.names[name] for name in self.hyperparameters)]

    def _formula(self) -> Formula:
        return self.inference.fields.lower.formula(self._with_rows)

    def _lowered(self, term: t.Term, span: Span) -> Expr:
        fields = self.inference.fields
        value = fields.lower(term, span)
        if len(fields.found) > len(self.fields):
            fields.found = {key: field for key, field in fields.found.items() if field in self.fields}
            fields.lower.forget()
            raise Unsupported("it needs a sum that the statistic does not keep")
        if any(node.op in QUADRATURES for node in value.walk(set())):
            raise Unsupported("a quadrature takes one group at a time")
        return value

    def _hyperparameters(self, values: dict[str, Expr]) -> list[Line]:
        shaped = {
            self.names[name]: call(
                "_for_groups", quoted(self.names[name]), value, self.count, *self.arguments.shape(name)
            )
            for name, value in values.items()
        }
        return [*self._opening(), result(call("Hyperparameters", **shaped))]

    def _update(self) -> list[Line]:
        new = {name: self.arguments[name] for name in self.hyperparameters}
        for name, rule in self.inference.updates.items():
            value = self._lowered(rule, Span(self.spec[name].start))
            new[name] = guarded_if_needed(value, self.inference.update_formula(self._with_rows), 1e-10)
        return self._hyperparameters(new)

    def _evidence(self) -> list[Line]:
        self.inference.require("log_evidence_from")
        value = guarded(self._lowered(self.inference.evidence_from_statistic, Span()), self._formula())
        return [*self._opening(), result(call("_logs_for_groups", value, self.table))]

    def _gradient(self) -> list[Line]:
        self.inference.require("log_evidence_from")
        slopes = {}
        for name in self.hyperparameters:
            term = gradient(self.inference.evidence_from_statistic, self.spec[name])
            slope = self._lowered(term, Span(self.spec[name].start))
            slopes[name] = guarded(slope, self._formula()) if slope.free else slope
        return self._hyperparameters(slopes)

    def _predictive(self) -> list[Line]:
        inference = self.inference
        inference.require("log_predictive")
        by_row = (*self.problem.varying, *self.hyperparameters)
        block = Block(self.arguments, by_row, inference.everything)
        self.hints |= block.hints()
        value = block.lower(tidy(log_predictive(self.problem, inference.evidence)))
        function, width = block.function("log_density", [result(guarded(value, block.formula()))], unguarded=value)
        return [*inference.read(inference.everything, by_row), result(call("_each", function, *block.arrays, **width))]

    def _summary(self) -> list[Line]:
        lines, laws = self.simulation.marginals()
        levels = e.operation("*map(_level, {})", e.ATOM, (), self.arguments.own("levels"))
        answers = call("_group_summaries", laws, self.count, self.arguments.own("question"), levels)
        return [*self._checks(self.simulation.prior), *lines, result(call("Parameters._make", answers))]

    def _sample(self) -> list[Line]:
        simulation = self.simulation
        if any(step.chained for step in simulation.prior_steps):
            raise Unsupported("coordinates that are drawn in turn take one group at a time")
        leading = assign(simulation.leading.form, e.grouped(simulation.draws, self.count))
        drawn = simulation.drawn(simulation.prior_steps, bool(simulation.in_logs))
        values = [
            e.suffixed(self.arguments[name], "[..., 0]" if self.spec[name].shape == "scalar" else "")
            for name in simulation.latent
        ]
        return [*self._checks(simulation.prior), leading, *drawn, result(call("Parameters", *values))]


def _is_moments(field: Field) -> bool:
    return t.tag(field.term) == "scatter"


@cache
def _by_group(node: Expr) -> Expr:
    """The code of a field, with each reduction over the rows replaced by its twin for groups."""
    if isinstance(node, e.Closure) or not node.arguments:
        return node
    arguments = [_by_group(argument) for argument in node.arguments]
    return call(f"_group{node.op}", *arguments) if node.op in _REDUCTIONS else e.with_arguments(node, *arguments)
