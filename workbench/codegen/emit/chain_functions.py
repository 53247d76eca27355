"""The update and the evidence of a Markov chain whose update is a recursion along the coordinates."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.log_expansion import log_of
from workbench.algebra.sign_bounds import Signs
from workbench.codegen.derive.problem import inside
from workbench.codegen.emit.argument_checks import Arguments
from workbench.codegen.emit.inference_functions import Inference
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, Line, assign, call, quoted, result, text
from workbench.codegen.lower.identifiers import Names
from workbench.codegen.lower.lowering import Lowering, Span
from workbench.syntax import terms as t
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import LINE, Domain, Spec, Variable, fresh
from workbench.syntax.terms import Term


class ChainInference(Inference):
    """Writes the functions of `Inference`. Each sum over the data gets a name, by which the formulas read it."""

    def __init__(self, arguments: Arguments, refuted: list[str], stated: Spec, recursion: Recursion) -> None:
        self.stated = stated
        self.wider = replace(stated, variables=(*stated.variables, *recursion.carried))
        self.sums: dict[str, Term] = {}
        apart = {name: arguments.problem.separate(tidy(rule)) for name, rule in recursion.absorbed.items()}
        absorbed = {t.at(name): self._with_named_sums(rule) for name, rule in apart.items()}
        self.passed, self.update = (
            {name: t.replace(rule, absorbed) for name, rule in rules.items()}
            for rules in (recursion.passed, recursion.update)
        )
        super().__init__(arguments, refuted)

    def _write(self) -> None:
        """The sums so far are those of the update, which every statistic must hold."""
        self.fields.for_evidence = False
        self.fields.lowered([(total, Span()) for total in self.sums.values()])
        self.fields.for_evidence = True
        super()._write()

    def _new_variable(self, wish: str, shape: str, domain: Domain = LINE) -> Variable:
        variable = fresh(self.wider, wish, shape, domain, "_")
        self.wider = replace(self.wider, variables=(*self.wider.variables, variable))
        return variable

    def _with_named_sums(self, rule: Term) -> Term:
        if t.tag(rule) not in ("n", "mean", "scatter", *t.OVER_DATA):
            return t.rebuild(rule, self._with_named_sums)
        if rule not in self.sums.values():
            wish = "count" if rule == t.SAMPLE_SIZE else f"total_{len(self.sums) + 1}"
            self.sums[self._new_variable(wish, "vector" if t.has_index(rule) else "scalar").name] = rule
        return next(self.wider[name].term for name, own in self.sums.items() if own == rule)

    def _update_from(self) -> list[Line]:
        rows, hyperparameters = self.arguments.own("new"), self.spec.hyperparameters
        found = assign(rows.form, self._after_the_pass([self.update]))
        values = self.arguments.passed(hyperparameters)
        values |= {self.names[name]: e.suffixed(rows, f"[{row}]") for row, name in enumerate(self.update)}
        new = {self.names[name]: self.arguments.returned(name, values[self.names[name]]) for name in hyperparameters}
        unchanged = call("_unchanged", text("Hyperparameters"), *(self.arguments[name] for name in hyperparameters))
        empty = [Line(f"if {self.statistic.form}.n == 0:"), Line("    return {}", unchanged)]
        return [*self._opening(), *empty, found, result(call("Hyperparameters", **new))]

    def _evidence_from(self) -> list[Line]:
        """By Bayes' rule, at a path that stays at one simple value of the state."""
        for role in self.refuted:
            raise Unsupported(f"{role}.normalized is refuted")
        prior, state = self.stated.laws["prior"], self.stated[self.problem.latent[0]]
        if prior.normalize:
            raise Unsupported("no closed form was found for the constant of the prior")
        value, is_first = inside(state), self._new_variable("is_first", "vector")
        before = t.add(value, t.mul(is_first.term, t.sub(state.initial or t.ZERO, value)))
        path = {state.term: value, t.at(state.name, t.add(t.INDEX, t.MINUS_ONE)): before}
        fit = self._with_named_sums(t.datasum(tidy(t.replace(self.problem.log_density("likelihood"), path))))
        new = {name: self._new_variable(f"new_{name}", "vector", self.stated[name].domain) for name in self.update}
        log_prior = t.replace(log_of(prior.density, Signs(self.stated)), path)
        log_posterior = t.replace(log_prior, {t.at(name): variable.term for name, variable in new.items()})
        stages = [{new[name].name: rule for name, rule in self.update.items()}]
        stages.append({"log_evidence": t.add(fit, t.sub(log_prior, log_posterior))})
        marks = {is_first.name: e.suffixed(call("np.eye", text(1), self.arguments.size), "[0]")}
        found = self._after_the_pass(stages, is_log=True, further=marks)
        empty = [Line(f"if {self.statistic.form}.n == 0:"), Line("    return 0.0")]
        return [*self._opening(), *empty, result(call("_as_log", found, self.statistic))]

    def _predictive(self) -> list[Line]:
        self.require("log_evidence")
        samples = map(e.name, self.arguments.samples.values())
        each = call("_row_by_row", text("log_evidence"), *samples, **self.arguments.passed(self.everything))
        return [*self.read(self.everything, ()), result(each)]

    def _after_the_pass(
        self, stages: list[dict[str, Term]], is_log: bool = False, further: Mapping[str, Expr] | None = None
    ) -> Expr:
        """The rounding of a sum moves an update as rounding the data would. In a log evidence, squares may cancel."""
        used = t.names(t.add(*(rule for rules in (self.passed, *stages) for rule in rules.values())))
        given = {name: self.arguments[name] for name in self.stated.in_order(used)}
        given |= {name: value for name, value in (further or {}).items() if name in used}
        rounded: dict[str, Expr] = {}
        for name, total in self.sums.items():
            if name in used:
                is_excused = not is_log or self.problem.signs.whole(total)
                (given if is_excused else rounded)[name] = self.fields.lowered([(total, Span())])[0]
        link, *later = map(self._stage, (self.passed, *stages))
        parts = (self.arguments.size, link, e.grouped(*later), _table(given), _table(rounded), text(int(is_log)))
        return call("_after_the_pass", *parts)

    def _stage(self, rules: Mapping[str, Term]) -> Expr:
        """The rules as one function of an arithmetic and of whole variables."""
        names = Names(variable.name for variable in self.wider.variables)
        lower = Lowering(Signs(self.wider), names)
        function, inputs, _ = lower.formula().function([lower(tidy(rule)) for rule in rules.values()])
        variables = {code: name for name, code in names.variables.items()}
        if function.free or not all(each.form in variables for each in inputs):
            raise Unsupported("a step of the recursion has no code in decimals")
        return call("_Stage", function, _words(variables[each.form] for each in inputs), _words(rules))


def _words(names: Iterable[str]) -> Expr:
    return e.grouped(*map(quoted, names))


def _table(values: Mapping[str, Expr]) -> Expr:
    parts = (part for name, value in values.items() for part in (quoted(name), value))
    return e.operation("{{" + ", ".join(["{}: {}"] * len(values)) + "}}", e.ATOM, (), *parts)
