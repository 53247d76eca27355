"""Modules for a prior with a Levy density, whose likelihood gives a count to each of its atoms."""

from collections.abc import Iterable, Sequence

from workbench.algebra.collecting import tidy
from workbench.algebra.log_expansion import log_of
from workbench.codegen.derive.quadrature_hints import at_borders, at_summands
from workbench.codegen.derive.recognised_laws import factorise
from workbench.codegen.derive.segments import Segment
from workbench.codegen.emit.argument_checks import Arguments
from workbench.codegen.emit.sections import Section
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, Line, assign, call, quoted, result, text
from workbench.codegen.lower.guarding import guarded_if_needed
from workbench.codegen.lower.lowering import Lowering
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import ZERO, Term


class Atoms(Section):
    """Writes the functions of such a module. `arguments` are those of the model of one atom's jump.

    That model has no censoring. With a vector `risk`, each block has its own number of observations.
    """

    def __init__(self, arguments: Arguments, risk: Variable | None = None) -> None:
        super().__init__(arguments)
        self.risk = {self.names[risk.name]: e.name(self.names[risk.name])} if risk else {}
        self.everything = self.spec.in_order(self.spec.hyperparameters + self.spec.known)
        self.count, self.jump = (self.spec[name] for name in self.problem.observed + self.problem.latent)
        self.bounding = tuple(name for name in self.spec.closure([self.count.name]) if name != self.count.name)
        sample = [f"{arguments.x}: Array"]
        plain, placed = (self.signature(sample, self.everything, *more, "weights", "size") for more in ([], ["blocks"]))
        doc = "The hyperparameters of the atoms that no observation has counted."
        blocks = arguments.own("blocks")
        parameters, where = (placed, blocks) if risk else (plain, text(0))
        self.define("update", parameters, "Hyperparameters", doc, lambda: self._asked(where, ".hyperparameters"))
        doc = "The log density of the atoms that were seen, as a point process of blocks and columns."
        self.define("log_evidence", placed, "float", doc, lambda: self._asked(blocks, ".log_evidence"))
        doc = "The posterior of the atoms, both seen and unseen, and their predictive rule."
        self.define("posterior", placed, "Atoms", doc, self._posterior)
        parameters = self.signature(sample, self.bounding, "blocks", "weights", "size")
        self.define("tally", parameters, "_Seen", "How often each atom was given each count.", self._tally)
        if risk and self.count.domain.high == t.ONE:
            counts = [f"{self.names.own(name)}: Array" for name in ("deaths", "survivors")]
            doc = "`posterior`, from how many died at one time in each block, and how many lived through it."
            parameters = super().signature(counts, self.everything, "size")
            self.define("survival_posterior", parameters, "Atoms", doc, self._from_counts)

    def signature(self, leading: Sequence[str], variables: Iterable[str], *options: str) -> list[str]:
        own = super().signature(leading, variables, *options)
        first = own.index("*") + 1
        return [*own[:first], *(f"{name}: Array" for name in self.risk), *own[first:]]

    def _call(self, function: str, variables: tuple[str, ...], blocks: Expr) -> Expr:
        arguments, weights = self.arguments, self.arguments.own("weights")
        options = {self.names.own("blocks"): blocks, weights.form: weights} | self.sized | self.risk
        return call(function, e.name(arguments.x), **arguments.passed(variables), **options)

    def _asked(self, blocks: Expr, question: str) -> list[Line]:
        return [result(e.suffixed(self._call("posterior", self.everything, blocks), question))]

    def _tally(self) -> list[Line]:
        arguments = self.arguments
        domain = arguments.domain(self.count.name, set(self.bounding), arguments.plain)
        data = quoted(arguments.x), e.name(arguments.x), arguments.own("blocks"), arguments.own("weights")
        lines = [*arguments.find_size(()), *arguments.checks(self.bounding)]
        watched = [e.grouped(quoted(name), value) for name, value in self.risk.items()]
        return [*lines, result(call("_seen", *data, arguments.size, *watched, **domain))]

    def _posterior(self) -> list[Line]:
        arguments, seen = self.arguments, self.arguments.own("seen")
        lines = [*arguments.find_size(self.everything), *arguments.checks(self.everything)]
        lines.append(assign(seen.form, self._call("tally", self.bounding, arguments.own("blocks"))))
        return [*lines, result(call("Atoms", seen, self._new(seen), self._model()))]

    def _from_counts(self) -> list[Line]:
        arguments, seen = self.arguments, self.arguments.own("seen")
        counted = call("_seen_deaths", arguments.own("deaths"), arguments.own("survivors"), arguments.size)
        lines = [*arguments.find_size(self.everything), *arguments.checks(self.everything), assign(seen.form, counted)]
        return [*lines, result(call("_SurvivalAtoms", seen, self._new(seen), self._model()))]

    def _new(self, seen: Expr) -> Expr:
        lower = Lowering(self.problem.signs, self.names)
        lower.from_statistic = lambda term, span: e.suffixed(seen, ".at_risk" if self.risk else ".n")
        rules = {name: self.problem.rules.get(name, self.spec[name].term) for name in self.spec.hyperparameters}
        values = {name: guarded_if_needed(lower(rule), lower.formula(), 1e-10) for name, rule in rules.items()}
        new = {self.names[name]: self.arguments.returned(name, value) for name, value in values.items()}
        return call("Hyperparameters", **new)

    def _model(self) -> Expr:
        """The arguments of `_Jumps`. In the intensity, a vector's name stands for its entries in some blocks."""
        lower, likelihood = self.arguments.plain, self.problem.log_density("likelihood")
        body = log_of(t.children(self.spec.laws["prior"].density)[0], self.problem.signs)
        vectors = [name for name in self.spec.in_order(t.names(body)) if self.spec[name].shape == "vector"]
        intensity, _, high = Segment(self.jump, body).numeric(hinted=False)
        chance = Segment(self.jump, likelihood).numeric(hinted=False)[0]
        missed = tidy(t.replace(likelihood, {self.count.term: ZERO}))
        (count,) = factorise(self.problem, "likelihood", projective=False)
        functions: dict[str, Term] = {
            "log_intensity": t.node("kernel", *t.children(intensity), *map(t.sym, vectors)),
            "log_chance": t.node("kernel", *t.children(chance), t.sym(self.count.name)),
            "log_missed": ("kernel", missed, t.sym(self.jump.name)),
            "count_law": ("kernel", count.law, t.sym(self.jump.name)),
        }
        self.hints |= {lower(function): name for name, function in functions.items()}
        ends = {"largest": lower(high), "most": lower(tidy(self.count.domain.high or ("text", "None")))}
        given = e.grouped(*(self.arguments[name] for name in vectors))
        formula, *point = t.children(intensity)
        if hints := at_borders(formula, point) + at_summands(formula, point):
            ends["hints"] = e.grouped(*(lower(t.node("kernel", h, *point, *map(t.sym, vectors))) for h in hints))
        return call("_Jumps", *map(lower, functions.values()), vectors=given, **ends)
