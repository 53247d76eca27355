"""The function that gives the ends of the domains of a model's hyperparameters and known variables."""

from workbench.codegen.emit.argument_checks import Arguments
from workbench.codegen.emit.sections import Section
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Line, quoted, result, text


class Domains(Section):
    def __init__(self, arguments: Arguments) -> None:
        super().__init__(arguments)
        self.given = self.spec.in_order(self.spec.hyperparameters + self.spec.known)
        doc = (
            "The lower and upper end of each variable that ranges over an interval, in the order in which they depend."
        )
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
                entries.append(e.grouped(quoted(self.names[name]), e.grouped(low, high)))
        return [result(e.operation(f"dict([{', '.join(['{}'] * len(entries))}])", e.ATOM, (), *entries))]
