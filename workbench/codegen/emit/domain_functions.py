"""The function that gives the ends of the domains of a model's hyperparameters and known variables."""

from workbench.codegen.emit.argument_checks import Arguments
from workbench.codegen.emit.sections import Section
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Line, quoted, result, text


class Domains(Section):
    def __init__(self, arguments: Arguments) -> None:
        super().__init__(arguments)
        self.given = self.spec.in_order(self.spec.hyperparameters + self.spec.known)
        doc = "The two ends of each variable that ranges over an interval, after those on which they depend."
        parameters = self.signature([], self.spec.hyperparameters, "size")
        self.define("domains", parameters, "dict[str, tuple[Array, Array]]", doc, self._domains)

    def _domains(self) -> list[Line]:
        arguments, hyperparameters, entries = self.arguments, set(self.spec.hyperparameters), []
        for name in self.given:
            variable = self.spec[name]
            if variable.shape != "matrix" and not (variable.domain.discrete or variable.domain.total):
                ends = arguments.domain(name, hyperparameters - {name}, arguments.plain)
                low = ends.get("above") or ends.get("at_least") or text("-np.inf")
                high = ends.get("below") or ends.get("at_most") or text("np.inf")
                entries += [quoted(self.names[name]), e.grouped(low, high)]
        form = "{{" + ", ".join(["{}: {}"] * (len(entries) // 2)) + "}}"
        return [result(e.operation(form, e.ATOM, (), *entries))]
