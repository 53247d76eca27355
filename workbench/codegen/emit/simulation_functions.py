"""The functions that draw from a model and summarise its parameter."""

from functools import cached_property, partial

from workbench.codegen.derive.recognised_laws import Step, factor_apart, factorise, marginal_laws
from workbench.codegen.derive.sequential import by_position, last_used, reads_only_parent
from workbench.codegen.emit.argument_checks import Arguments
from workbench.codegen.emit.sections import Section
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.array_layouts import Cells, coding_of
from workbench.codegen.lower.code_graph import Expr, Line, assign, call, quoted, result, text
from workbench.codegen.lower.lowering import Span
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


class Simulation(Section):
    """Writes the samplers and summaries. `projective` are the roles whose projectivity was proved."""

    def __init__(self, arguments: Arguments, projective: list[str]) -> None:
        super().__init__(arguments)
        self.projective = projective
        self.prior, self.likelihood = (self.spec.parameters(role) for role in ("prior", "likelihood"))
        self.latent = self.spec.in_order(self.problem.latent)
        self.draws, self.rng, self.leading = (arguments.own(wish) for wish in ("draws", "rng", "leading"))
        self.in_logs = ["log"] * (
            len(self.latent) == 1 and self.problem.signs.nonnegative(self.spec[self.latent[0]].term)
        )
        self._write_summaries()
        self._write_samplers()

    def _write_summaries(self) -> None:
        parameters, level = self.signature([], self.prior, "size"), self.names.own("level")
        note = "\nGive the posterior's hyperparameters to get the posterior's."
        self.define("_marginals", parameters, "list[tuple[Any, tuple[int, ...]]]", "", self._marginals)
        for name in ("mean", "variance"):
            doc = f"The prior {name} of each entry of the parameter.{note}"
            self.define(name, parameters, "Parameters", doc, partial(self._summary, quoted(name)))
        arguments = quoted("quantile"), call("_level", e.name(level))
        doc, leading = f"The prior quantile of each entry of the parameter.{note}", [f"{level}: float"]
        self.define(
            "quantile",
            self.signature(leading, self.prior, "size"),
            "Parameters",
            doc,
            lambda: self._summary(*arguments),
        )
        doc = f"The law of each parameter as a scipy.stats object, or None where none fits.{note}"
        self.define("distributions", parameters, "Parameters", doc, lambda: self._summary(quoted("frozen")))

    def _write_samplers(self) -> None:
        count, spec = [f"{self.draws.form}: int"], self.spec
        everything, private = spec.hyperparameters + spec.known, [f"{self.leading.form}: tuple[int, ...]"]
        private += [f"{size}: int" for size in self.sized]
        parameters = self.signature(private, self.prior, "rng", *self.in_logs)
        self.define("_draw_parameters", parameters, "tuple[Array, ...]", "", self._draw_parameters)
        self.define("_draw_data", self.signature(private, self.likelihood, "rng"), "Array", "", self._draw_data)
        doc = "Parameters drawn from the prior, along a first axis." + " With `log`, their logs." * bool(self.in_logs)
        parameters = self.signature(count, self.prior, "size", "rng", *self.in_logs)
        self.define("sample_prior", parameters, "Parameters", doc, self._sample_prior)
        parameters = self.signature([f"{self.arguments.x}: Array", *count], everything, "weights", "size", "rng")
        self.define("sample_posterior", parameters, "Parameters", "Parameters drawn given the data.", self._posterior)
        parameters = self.signature(count, self.likelihood, "size", "rng")
        self.define("sample_likelihood", parameters, "Array", "Observations, given the parameter.", self._observations)
        doc = "For each of `draws` parameters from the prior, `n` observations: the first two axes are (draws, n)."
        self.define(
            "sample_predictive", self.signature(count, everything, "n", "size", "rng"), "Array", doc, self._predictive
        )

    @cached_property
    def prior_steps(self) -> list[Step]:
        return factorise(self.problem, "prior", "prior" in self.projective)

    def _law(self, name: str, law: Term) -> Expr:
        return self.arguments.plain(factor_apart(law), Span(self.spec[name].start))

    def _marginals(self) -> list[Line]:
        (lines, laws), checks = self.marginals(), self.arguments.checks(self.prior, closed=True)
        return [*self.arguments.find_size(self.prior), *checks, *lines, result(laws)]

    def marginals(self) -> tuple[list[Line], Expr]:
        """The lines that name each variable's law, and the list of those laws with their shapes."""
        arguments, laws = self.arguments, marginal_laws(self.problem, self.prior_steps)
        lines = [assign(self.names.own(f"{self.names[name]}_law"), self._law(name, laws[name])) for name in self.latent]
        pairs = [
            e.grouped(e.name(line.assigns[0]), e.grouped(*arguments.shape(n)))
            for n, line in zip(self.latent, lines, strict=True)
        ]
        return lines, e.operation("[" + ", ".join(["{}"] * len(pairs)) + "]", e.ATOM, (), *pairs)

    def _summary(self, *question: Expr) -> list[Line]:
        self.require("_marginals")
        laws = call("_marginals", **self.arguments.passed(self.prior), **self.sized)
        return [result(call("Parameters._make", call("_summaries", laws, *question)))]

    def drawn(self, steps: list[Step], in_logs: bool = False) -> list[Line]:
        lines = [assign(self.rng.form, call("np.random.default_rng", self.rng))]
        for step in steps:
            name, lengths = step.variable.name, self.arguments.shape(step.variable.name) or [text(1)]
            if step.variable.start > 2:
                lengths = [call("np.maximum", lengths[0], text(0))]
            shape = e.operation("(*{}" + ", {}" * len(lengths) + ")", e.ATOM, (), self.leading, *lengths)
            if step.chained:
                lines += [assign(self.names[name], call("np.ones", shape)), Line("{}", self._chain(step))]
            else:
                options = [quoted(self.names[name]), *[self.arguments.own("log")] * in_logs]
                lines.append(
                    assign(self.names[name], call("_draw", self._law(name, step.law), self.rng, shape, *options))
                )
        return lines

    def _laws_by_position(self, step: Step) -> list[Expr]:
        laws = [self.arguments.plain(by_position(law, step.variable)) for law in t.children(step.law)]
        self.hints |= dict.fromkeys(laws, "law")
        return laws

    def _chain(self, step: Step) -> Expr:
        variable, laws = step.variable, self._laws_by_position(step)
        used = self.arguments.plain.filled(last_used(step.law, variable), Span(variable.start))
        label = quoted(self.names[variable.name])
        return call("_chain", self.arguments[variable.name], self.rng, label, text(variable.start), used, *laws)

    def _draw_parameters(self) -> list[Line]:
        lines = self.drawn(self.prior_steps, bool(self.in_logs))
        return [
            *self.arguments.checks(self.prior, closed=True),
            *lines,
            result(e.grouped(*(self.arguments[n] for n in self.latent))),
        ]

    def _labels(self, step: Step) -> Expr | None:
        """Draws of a variable that a label stands for, without the long vector that each label means."""
        variable = step.variable
        if variable.domain.one_hot:
            return e.method(self._law(variable.name, step.law), "labels", self.rng, self.leading)
        if isinstance(coding_of(variable), Cells) and step.chained and reads_only_parent(step.law, variable):
            return call("_walked", self.rng, self.leading, self.arguments.size, *self._laws_by_position(step))
        return None

    def _draw_data(self) -> list[Line]:
        steps = factorise(self.problem, "likelihood", "likelihood" in self.projective)
        if len(steps) == 1 and (labels := self._labels(steps[0])):
            return [*self.drawn([]), result(labels)]
        lines = self.drawn(steps)
        raw = [coding.write(self.arguments[name]) for name, coding in self.arguments.codings.items()]
        return [*lines, result(e.grouped(*raw) if len(raw) > 1 else raw[0])]

    def _call(self, function: str, leading: list[Expr], variables: tuple[str, ...], *options: str) -> Expr:
        self.require(function)
        own = {self.names.own(option): self.arguments.own(option) for option in ("rng", *options)}
        return call(function, e.grouped(*leading), *self.sized.values(), **self.arguments.passed(variables), **own)

    def _count(self, count: Expr) -> Line:
        return assign(count.form, call("_whole", quoted(count.form), count, text(0)))

    def _unpacked(self, value: Expr) -> Line:
        targets = [self.names[name] for name in self.latent]
        return Line(f"{'(' + targets[0] + ',)' if len(targets) == 1 else ', '.join(targets)} = {{}}", value)

    def _sample_prior(self) -> list[Line]:
        drawn = self._unpacked(self._call("_draw_parameters", [self.draws], self.prior, *self.in_logs))
        values = [
            e.suffixed(self.arguments[n], "[:, 0]" if self.spec[n].shape == "scalar" else "") for n in self.latent
        ]
        return [
            self._count(self.draws),
            *self.arguments.find_size(self.prior),
            drawn,
            result(call("Parameters", *values)),
        ]

    def _posterior(self) -> list[Line]:
        self.require("sample_prior")
        arguments, spec = self.arguments, self.spec
        new, weights = arguments.own("posterior"), arguments.own("weights")
        everything = spec.in_order(spec.hyperparameters + spec.known)
        updated = call(
            "update", e.name(arguments.x), **arguments.passed(everything), **{weights.form: weights}, **self.sized
        )
        keywords = arguments.passed(self.prior) | {
            self.names[n]: e.suffixed(new, "." + self.names[n]) for n in spec.hyperparameters
        }
        sample = call("sample_prior", self.draws, **keywords, **self.sized, **{self.rng.form: self.rng})
        reading = arguments.read_sample(everything) if arguments.indexed and len(arguments.samples) == 1 else []
        return [*reading, assign(new.form, updated), result(sample)]

    def _by_row(self, variables: tuple[str, ...], count: Expr) -> list[Line]:
        rows = {name: count for name in variables if self.spec[name].shape != "matrix" and name not in self.prior}
        return self.arguments.checks(variables, rows)

    def _observations(self) -> list[Line]:
        lines = [
            self._count(self.draws),
            *self.arguments.find_size(self.likelihood),
            *self._by_row(self.likelihood, self.draws),
        ]
        return [*lines, result(self._call("_draw_data", [self.draws], self.likelihood))]

    def _predictive(self) -> list[Line]:
        arguments, n = self.arguments, self.arguments.own("n")
        lines = [self._count(self.draws), self._count(n), *arguments.find_size(self.prior + self.spec.known)]
        lines.append(assign(self.rng.form, call("np.random.default_rng", self.rng)))
        lines.append(self._unpacked(self._call("_draw_parameters", [self.draws, text(1)], self.prior)))
        lines += self._by_row(self.spec.known, n)
        return [*lines, result(self._call("_draw_data", [self.draws, n], self.likelihood))]
