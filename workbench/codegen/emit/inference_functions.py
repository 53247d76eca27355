"""The functions that learn from data: statistic, merge, update, evidence and predictive density."""

from collections.abc import Iterable
from functools import cached_property, partial

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.term_parts import MATRICES, kind
from workbench.codegen.derive.log_mass import log_mass
from workbench.codegen.derive.marginal_likelihood import log_evidence, log_predictive
from workbench.codegen.derive.possible import possible
from workbench.codegen.derive.recentring import stable_rules
from workbench.codegen.derive.row_sums import outside_sums
from workbench.codegen.emit.argument_checks import Arguments, Block
from workbench.codegen.emit.sections import Section
from workbench.codegen.emit.statistic_fields import DifferenceField, Field, Fields, FractionalField
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, Line, assign, call, quoted, result, text
from workbench.codegen.lower.guarding import Formula, guarded, guarded_if_needed, guarded_in_norm
from workbench.codegen.lower.lowering import Lowering, Span
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, Term

_REFINING = {False: "_refined_for_update", True: "_refined_for_evidence"}


class Inference(Section):
    """Writes these functions. `refuted` are the roles whose densities are known not to have mass 1."""

    def __init__(self, arguments: Arguments, refuted: list[str]) -> None:
        super().__init__(arguments)
        problem, spec = self.problem, self.spec
        self.refuted = refuted
        self.rules, self.location = stable_rules(problem)
        self.fields = Fields(Lowering(problem.signs, self.names, problem.observed + problem.varying), problem)
        spans = {name: Span(spec[name].start) for name in self.rules}
        self.fields.lowered([(rule, spans[name]) for name, rule in self.rules.items()])
        self.updates = {name: self.fields.gathered(rule, spans[name]) for name, rule in self.rules.items()}
        self.new = {name: self.fields.lower(rule, spans[name]) for name, rule in self.updates.items()}
        for name, rule in self.rules.items():
            value, formula = self.new[name], self.update_formula()
            if not t.contains(rule, "matrix", "column", "eye", *MATRICES):
                self.new[name] = guarded_if_needed(value, formula, 1e-10)
            elif spec[name].shape != "matrix" or value.op == ".matrix":  # other matrices add up semidefinite terms
                self.new[name] = guarded_in_norm(value, formula)
        self.hints |= {value: f"{self.names[name]}_new" for name, value in self.new.items()}
        self.fields.for_evidence = True
        self.statistic = self.fields.statistic
        self.everything = spec.in_order(spec.hyperparameters + spec.known)
        self.afterwards = [name for name in self.everything if name not in problem.varying]
        self._write()

    def update_formula(self, row_names: Iterable[str] = ()) -> Formula:
        """Where a prior's term cancels against the data's, rounding the prior would already move the result."""
        formula = self.fields.lower.formula(row_names)
        formula.given = frozenset(self.names[n] for n in self.spec.hyperparameters if not self.spec[n].domain.discrete)
        return formula

    @cached_property
    def evidence(self) -> Term:
        for role in self.refuted:
            raise Unsupported(f"{role}.normalized is refuted")
        return log_evidence(self.problem, self.rules, self.location)

    @cached_property
    def evidence_from_statistic(self) -> Term:
        return self.fields.differences.in_parts(self.fields.gathered(self.evidence, Span()))

    @property
    def in_pass(self) -> tuple[str, ...]:
        """What the pass over the data needs."""
        used = {name for field in self.fields.found.values() for name in t.names(field.term)}
        return self.spec.in_order((used | set(self.spec.known)) - set(self.problem.observed))

    def _write(self) -> None:
        sample, statistic = [f"{self.arguments.x}: Array"], [f"{self.statistic.form}: Statistic"]
        whole = self.signature(sample, self.everything, "weights", "size")
        later = self.signature(statistic, self.afterwards)
        self.define("log_evidence_from", later, "float", "`log_evidence`, from a statistic.", self._evidence_from)
        self.define("update_from", later, "Hyperparameters", "`update`, from a statistic.", self._update_from)
        self.functions.reverse()  # the evidence was written first, as it may add fields to the statistic
        self.define("update", whole, "Hyperparameters", "The posterior's hyperparameters.", lambda: self._whole(False))
        doc = "The log probability or density of all the observations, with the parameter integrated out."
        self.define("log_evidence", whole, "float", doc, lambda: self._whole(True))
        doc = "For each row on its own, its log evidence. Give the posterior's hyperparameters to predict."
        self.define("log_predictive", self.signature(sample, self.everything, "size"), "Floats", doc, self._predictive)
        doc = "All that `update_from` and `log_evidence_from` need of the observations."
        parameters = self.signature(sample, self.in_pass, "weights", "size")
        self.define("statistic", parameters, "Statistic", doc, lambda: [result(self._summary(True))])
        doc = "The statistic of several samples together."
        self.define("merge", [f"*{self.names.own('statistics')}: Statistic"], "Statistic", doc, self._merge)
        parameters = self.signature([*sample, f"{self.names.own('evidence')}: bool"], self.in_pass, "weights", "size")
        self.define("_summarise", parameters, "Statistic", "", self._summarise)
        if self._inverted:
            doc = "The inverses of the new matrices, which their rounded entries may not determine."
            self.define("_inverses_from", later, "dict[str, Floats]", doc, self._inverses_from)
        if self._restorable:
            doc = "The statistic with each difference of counts that it left out because it is exact."
            self.define("_completed", statistic, "Statistic", doc, self._completed)
        parameters = self.signature([*statistic, *sample], self.in_pass, "weights", "size")
        for evidence, name in _REFINING.items():
            if self._rounded_sums(evidence):
                doc = "The statistic with its sums in decimals, for where they cancel."
                self.define(name, parameters, "Statistic", doc, partial(self._with_decimals, evidence))
        self.functions.sort(key=lambda function: function.name.endswith("_from"))  # they were needed first
        self._write_densities(sample)

    def _write_densities(self, sample: list[str]) -> None:
        parameters = self.signature(sample, self.spec.parameters("likelihood"), "size")
        self.define("log_likelihood", parameters, "Floats", "The log density of each row.", self._likelihood)
        parameters = self.signature([], self.problem.latent + self.spec.parameters("prior"), "size")
        doc = "The log density of a parameter, or of each of several along a first axis."
        self.define("log_prior", parameters, "float | Floats", doc, self._prior)

    def _summary(self, evidence: bool) -> Expr:
        arguments, weights = self.arguments, self.arguments.own("weights")
        keywords = arguments.passed(self.in_pass) | {weights.form: weights} | self.sized
        return call("_summarise", e.name(arguments.x), text(evidence), **keywords)

    def _whole(self, evidence: bool) -> list[Line]:
        self.require(function := "log_evidence_from" if evidence else "update_from")
        arguments = self.arguments
        shown = [name for name in self.spec.hyperparameters if self.spec[name].shape != "scalar"]
        lines = arguments.find_size(shown, routine="_size_or_none") if shown else []  # else the sample shows it
        lines.append(assign(self.statistic.form, self._summary(evidence)))
        answer = call(function, self.statistic, **arguments.passed(self.afterwards))
        if not self._rounded_sums(evidence):
            return [*lines, result(answer)]
        weights = arguments.own("weights")
        keywords = arguments.passed(self.in_pass) | {weights.form: weights} | self.sized
        refined = call(_REFINING[evidence], self.statistic, e.name(arguments.x), **keywords)
        precise = arguments.own("refined")
        again = call(function, precise, **arguments.passed(self.afterwards))
        attempt = [Line("try:"), Line("    return {}", answer), Line("except _LostDigits:")]
        return [*lines, *attempt, Line(f"    {precise.form} = {{}}", refined), Line("    return {}", again)]

    def _rounded_sums(self, evidence: bool) -> list[Field]:
        """The fields whose rounding may spoil the evidence, or else the update, and that decimals can sum again."""
        steps = {node.op for value in self.new.values() for node in value.walk(set())}
        if not evidence and steps.isdisjoint(("_Guarded", "_right_in_norm")):
            return []
        return [field for field in self.fields.found.values() if field.summands and evidence >= field.for_evidence]

    @property
    def _restorable(self) -> list[DifferenceField]:
        return [field for field in self.fields.kept_differences if field.can_be_restored]

    def _completed(self) -> list[Line]:
        """A statistic that was taken for an update alone lacks the sums for the evidence's differences."""
        statistic, size, fields = self.statistic, self.arguments.size, self.fields
        plain = {field: fields.lower(field.plain, field.span) for field in self._restorable}
        lines = [assign(statistic.form, e.operation("Statistic(*{})", e.ATOM, (), statistic))]
        if any(size.form in value.free for value in plain.values()):
            lines.append(assign(size.form, e.suffixed(statistic, ".size")))
        core, extra = (
            {f.name: value for f, value in plain.items() if f.for_evidence == flag} for flag in (False, True)
        )
        optional = [f.name for f in fields.found.values() if f.for_evidence and not isinstance(f, DifferenceField)]
        if extra and optional:
            lines.append(assign(statistic.form, call("_with_defaults", statistic, **core)))
            lines += [Line(f"if {statistic.form}.{optional[0]} is None:"), Line("    return {}", statistic)]
            core = {}
        return [*lines, result(call("_with_defaults", statistic, **core, **extra))]

    def _completing(self) -> list[Line]:
        return [assign(self.statistic.form, call("_completed", self.statistic))] if self._restorable else []

    def _with_decimals(self, evidence: bool) -> list[Line]:
        arguments, fields = self.arguments, self._rounded_sums(evidence)
        block = Block(arguments, self.problem.varying, self.in_pass)
        summands = [block.lower(summand, field.span) for field in fields for summand in field.summands]
        formula, fixed, by_row = block.formula().function(summands)
        totals = call("_decimal_totals", formula, arguments.rows, e.grouped(*fixed), e.grouped(*by_row))
        function, width = block.function("totals", [result(totals)], "list", e.grouped(*summands))
        reduced = call("_reduce", function, text("_added_totals"), arguments.own("weights"), *block.arrays, **width)
        named = e.grouped(*map(quoted, ["n", *(field.name for field in fields)]))
        refined = call("_refined", self.statistic, named, reduced)
        return [*self.read(self.in_pass, self.problem.varying), *self._completing(), result(refined)]

    def _opening(self) -> list[Line]:
        size = call("_own", self.statistic, text("DIGEST"))
        return [assign(self.arguments.size.form, size), *self.arguments.checks(self.afterwards)]

    def _update_from(self) -> list[Line]:
        def returned(name: str, value: Expr) -> Expr:
            rounded = self.spec[name].shape == "matrix" and name in self.new and value.form != "{}.matrix()"
            return self.arguments.returned(name, call("_symmetric", value) if rounded else value)

        hyperparameters = self.spec.hyperparameters
        unchanged = call("_unchanged", text("Hyperparameters"), *(self.arguments[name] for name in hyperparameters))
        new = {self.names[name]: returned(name, self.new.get(name, self.arguments[name])) for name in hyperparameters}
        empty = [Line(f"if {self.statistic.form}.n == 0:"), Line("    return {}", unchanged)]
        return [*self._opening(), *empty, *self._completing(), result(call("Hyperparameters", **new))]

    @property
    def _inverted(self) -> list[str]:
        """The matrices that gain semidefinite terms, and that the prior uses as they are: precisions and rates."""
        prior, signs = t.walk(self.problem.log_density("prior")), self.problem.signs
        grown = [name for name, rule in self.updates.items() if kind(rule) == "matrix" and t.tag(rule) == "add"]
        return [n for n in grown if signs.semidefinite(self.updates[n]) and t.inverse(self.spec[n].term) not in prior]

    def _inverses_from(self) -> list[Line]:
        inverses = {name: self.fields.lower(t.inverse(self.updates[name])) for name in self._inverted}
        entries = [
            part
            for name, value in inverses.items()
            for part in (quoted(self.names[name]), guarded_in_norm(value, self.update_formula()))
        ]
        table = e.operation("{{" + ", ".join(["{}: {}"] * len(inverses)) + "}}", e.ATOM, (), *entries)
        return [*self._opening(), *self._completing(), result(table)]

    def _evidence_from(self) -> list[Line]:
        for name in sorted(outside_sums(self.evidence) & set(self.problem.varying)):
            raise Unsupported(f"the evidence uses {name} outside its sums")
        value = guarded(self.fields.lower(self.evidence_from_statistic), self.fields.lower.formula())
        empty = [Line(f"if {self.statistic.form}.n == 0:"), Line("    return 0.0")]
        return [*self._opening(), *empty, *self._completing(), result(call("_as_log", value, self.statistic))]

    def read(self, variables: tuple[str, ...], by_row: tuple[str, ...]) -> list[Line]:
        rows = dict.fromkeys(by_row, self.arguments.count)
        return [*self.arguments.read_sample(variables), *self.arguments.checks(variables, rows)]

    def _summarise(self) -> list[Line]:
        arguments, fields = self.arguments, self.fields.found.values()
        block = Block(arguments, self.problem.varying, self.in_pass)
        self.hints |= block.hints()
        core, extra = (
            {f.name: f.computed(block.lower, arguments.rows, block.accurate) for f in fields if f.for_evidence == flag}
            for flag in (False, True)
        )
        for field in self.fields.kept_differences:
            own = extra if field.for_evidence else core
            own[field.name] = field.unless_exact(own[field.name], self.problem.signs, arguments.rows)
        size = arguments.size if arguments.indexed else text(1)
        summary = call("Statistic", text("DIGEST"), size, e.suffixed(arguments.rows, ".n"), **core)
        lines = [result(summary)]
        if extra:
            part = arguments.own("part")
            lines = [assign(part.form, summary), Line(f"if not {self.names.own('evidence')}:")]
            lines += [Line("    return {}", part), result(e.method(part, "_replace", **extra))]
        function, width = block.function("summarise", [*self.require_possible(block), *lines], "Statistic")
        sums = [
            (core | extra)[field.name] for field in fields if not isinstance(field, DifferenceField | FractionalField)
        ]
        if sums and all(value.op == "_total" and value.arguments[0].is_name for value in sums):
            width["only_adds"] = text(True)
        reduced = call("_reduce", function, text("merge"), arguments.own("weights"), *block.arrays, **width)
        return [*self.read(self.in_pass, self.problem.varying), result(reduced)]

    def require_possible(self, block: Block) -> list[Line]:
        """The line that refuses a row whose likelihood is 0 at every parameter, if there can be one."""
        if (allowed := possible(self.problem)) == ONE:
            return []
        test = block.lower.condition(allowed, Span())
        return [Line("{}", call("_require_possible", quoted(self.arguments.x), test, self.arguments.rows))]

    def _merge(self) -> list[Line]:
        fields, columns = self.fields.found.values(), self.arguments.own("columns")
        merged = [field.merged(e.suffixed(columns, f"[{k}]")) for k, field in enumerate(fields, 3)]
        count = call("_merged", text("np.add"), e.suffixed(columns, "[2]"))
        completed = [text("_completed")] if self._restorable else []
        read = call("_columns", self.arguments.own("statistics"), text("DIGEST"), *completed)
        return [
            assign(columns.form, read),
            result(call("Statistic", text("DIGEST"), e.suffixed(columns, "[1][0]"), count, *merged)),
        ]

    def _by_rows(
        self, term: Term, variables: tuple[str, ...], by_row: tuple[str, ...], soft: tuple[str, ...]
    ) -> list[Line]:
        block = Block(self.arguments, by_row, set(variables) - set(soft))
        self.hints |= block.hints()
        value = block.lower(tidy(term))
        formula = block.formula()
        function, width = block.function("log_density", [result(guarded(value, formula))], unguarded=value)
        if not soft and all(
            node.is_name or node.op in ("_float", "np.float64") and node.arguments[0].is_name for node in formula.inputs
        ):
            self.guarded.add("log_predictive")
        whole = len(self.problem.observed) == 1 and self.spec[self.problem.observed[0]].domain.discrete
        return [
            *self.read(variables, by_row),
            result(call("_tabulated" if whole else "_each", function, *block.arrays, **width)),
        ]

    def _predictive(self) -> list[Line]:
        return self._by_rows(log_predictive(self.problem, self.evidence), self.everything, self.problem.varying, ())

    def _density(self, role: str, soft: tuple[str, ...]) -> Term:
        """A law's log density, which is -inf beyond those ends of its support that use the `soft` variables."""
        value = t.sub(self.problem.log_density(role), log_mass(self.problem, role))
        support = self.arguments.support(self.spec.laws[role].drawn, soft)
        return value if support == ONE else ("if", support, value, ("text", "-np.inf"))

    def _likelihood(self) -> list[Line]:
        parameters, latent = self.spec.parameters("likelihood"), self.problem.latent
        by_row = tuple(name for name in parameters if self.spec[name].shape != "matrix")
        return self._by_rows(self._density("likelihood", latent), parameters, by_row, latent)

    def _prior(self) -> list[Line]:
        latent, parameters = self.problem.latent, self.spec.parameters("prior")
        lower = Lowering(self.problem.signs, self.names, latent)
        value = lower(tidy(self._density("prior", parameters)))
        has_matrix = any(self.spec[name].shape == "matrix" for name in latent)  # its axes would pass for draws
        value = guarded(value, lower.formula([] if has_matrix else [self.names[name] for name in latent]))
        checks = self.arguments.checks(parameters) + self.arguments.checks(latent, dict.fromkeys(latent, text(-1)))
        shaped = [e.grouped(self.arguments[name], text(1 + (self.spec[name].shape == "matrix"))) for name in latent]
        return [*self.arguments.find_size(parameters + latent), *checks, result(call("_per_draw", value, *shaped))]
