"""The functions that carry hyperparameters, known variables and data to a smaller index."""

from functools import partial

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.codegen.derive.dependence import readings
from workbench.codegen.emit.argument_checks import Arguments, Block
from workbench.codegen.emit.sections import Section
from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.array_layouts import PROJECTORS, layout_of
from workbench.codegen.lower.code_graph import Expr, Line, assign, call, quoted, result, text
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, LEFT, MAX, MIN, RIGHT

_MERGES = {MAX: "np.maximum", MIN: "np.minimum"}


class Projecting(Section):
    """Without `data`, observations are not projected: they are no arrays over the coordinates."""

    def __init__(self, arguments: Arguments, data: bool = True) -> None:
        super().__init__(arguments)
        spec, self.projector = self.spec, arguments.own("projector")
        index = f"{self.names.own('index')}: Any"
        note = f"\n`index` is {PROJECTORS[spec.system].index}." if spec.system in PROJECTORS else ""
        groups = [
            ("project", "Hyperparameters", spec.hyperparameters, "hyperparameters"),
            ("project_known", "Known", spec.known, "known variables"),
        ]
        for name, returns, variables, words in groups[: 1 + bool(spec.known)]:
            parameters = self.signature([index], self._with_merges(variables), "size")
            doc = f"The {words} at a smaller index.{note}"
            self.define(name, parameters, returns, doc, partial(self._project, returns, variables))
        if data:
            parameters = self.signature([f"{arguments.x}: Array", index], [], "size")
            self.define("project_data", parameters, "Array", f"The observations at a smaller index.{note}", self._data)
        parameters = [index, f"{arguments.size.form}: int", "/"]
        self.define("project_size", parameters, "int", "The number of coordinates at a smaller index.", self._size)

    def _size(self) -> list[Line]:
        return [self._projector(), result(e.suffixed(self.projector, ".size"))]

    def _with_merges(self, variables: tuple[str, ...]) -> tuple[str, ...]:
        return self.spec.in_order(set(variables).union(*(t.names(self.spec[name].merge) for name in variables)))

    def _projector(self) -> Line:
        if self.spec.system not in PROJECTORS:
            raise Unsupported("no projector is known" if self.arguments.indexed else "the model has no index system")
        routine = PROJECTORS[self.spec.system].routine
        return assign(self.projector.form, call(routine, self.arguments.own("index"), self.arguments.size))

    def _projected(self, name: str, values: Expr) -> Expr:
        variable = self.spec[name]
        if variable.shape != "vector":
            return e.suffixed(self.projector, ".matrix({})", values) if variable.shape == "matrix" else values
        options = {"start": text(variable.start)} if variable.start > 1 else {}
        if variable.merge in _MERGES:
            options["merge"] = text(_MERGES[variable.merge])
        elif variable.merge != ADD:
            blocks = {LEFT: t.sym("left block"), RIGHT: t.sym("right block")}
            body = self.arguments.plain(tidy(t.replace(variable.merge, blocks)))
            parameters = [(self.arguments.plain(block).form, "Array") for block in blocks.values()]
            options["merge"] = e.closure("union", parameters, [result(body)])
        return e.method(self.projector, layout_of(variable).name, values, **options)

    def _project(self, returns: str, variables: tuple[str, ...]) -> list[Line]:
        arguments, projector = self.arguments, self._projector()
        values = {self.names[name]: self._projected(name, arguments[name]) for name in variables}
        needed = self._with_merges(variables)
        rows = {name: text(-1) for name in self.problem.varying if self.spec[name].shape == "vector"}
        scalars = {name for name in self.problem.varying if name not in rows and name in variables}
        lines = [*arguments.find_size(needed), *arguments.checks(set(needed) - scalars, rows, True), projector]
        return [*lines, result(call(returns, **values))]

    def _data(self) -> list[Line]:
        arguments, projector = self.arguments, self._projector()
        block, rows = Block(arguments, (), ()), assign(arguments.rows.form, text("_ALL_ROWS"))
        parts = [
            coding.project(
                block.data[name],
                e.name(arguments.samples[name]),
                arguments.size,
                self.projector,
                partial(self._projected, name),
            )
            for name, coding in arguments.codings.items()
        ]
        value = e.grouped(*parts) if len(parts) > 1 else parts[0]
        return [*arguments.read_sample(()), rows, *block.checks(value), projector, result(value)]


class Readings(Section):
    """For a normal prior observed coordinate by coordinate: what regression at arbitrary sites needs."""

    def __init__(self, arguments: Arguments) -> None:
        super().__init__(arguments)
        self.found = readings(self.problem)
        if self.found:
            parameters = self.signature([f"{arguments.x}: Array"], self.spec.known, "size")
            doc = "Each entry of the data as a normal reading of the parameter: its value and its precision."
            self.define("readings", parameters, "tuple[Array, Array]", doc, self._readings)

    def _readings(self) -> list[Line]:
        arguments, known = self.arguments, self.spec.known
        by_row = dict.fromkeys(known, arguments.count)
        block, rows = Block(arguments, known, known), assign(arguments.rows.form, text("_ALL_ROWS"))
        parts = [block.lower(term) for term in (self.found.value, self.found.precision)] if self.found else []
        shaped = [call("_as_array", quoted("reading"), part, arguments.count, arguments.size) for part in parts]
        lines = [*arguments.read_sample(known), *arguments.checks(known, by_row), rows, *block.checks(shaped[0])]
        return [*lines, result(e.grouped(*shaped))]
