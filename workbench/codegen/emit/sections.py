"""One function of a generated module, and the base of the classes that write them."""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from workbench.algebra.differentiation import Unsupported
from workbench.codegen.emit.argument_checks import Arguments
from workbench.codegen.emit.door import door_decorator
from workbench.codegen.lower.code_graph import WIDTH, Expr, Line, Writer, listed

_OPTIONS = {
    "blocks": "Array = None",
    "weights": "Array = None",
    "size": "int | None = None",
    "rng": "np.random.Generator | int | None = None",
    "log": "bool = False",
    "n": "int = 1",
}


@dataclass
class Function:
    name: str
    parameters: list[str]
    returns: str
    doc: str
    body: list[str] = field(default_factory=list)
    is_guarded: bool = False  # all its arithmetic runs under the guard, which silences NumPy itself

    @property
    def source(self) -> str:
        quiet = ['@np.errstate(all="ignore")'] * (len(self.body) > 3 and not self.is_guarded)
        head = listed(f"def {self.name}", self.parameters, f" -> {self.returns}:", "")
        return "\n".join(
            [*door_decorator(self.name, self.parameters), *quiet, *head, *docstring(self.doc, "    "), *self.body]
        )


def docstring(doc: str, indent: str) -> list[str]:
    first, *others = doc.split("\n")
    if not others:
        return [f'{indent}"""{first}"""'] if first else []
    rest = textwrap.wrap(" ".join(others), WIDTH, initial_indent=indent, subsequent_indent=indent)
    return [f'{indent}"""{first}', "", *rest, f'{indent}"""']


class Section:
    """A group of related functions."""

    def __init__(self, arguments: Arguments) -> None:
        self.arguments, self.names = arguments, arguments.names
        self.problem, self.spec = arguments.problem, arguments.spec
        self.functions: list[Function] = []
        self.missing: dict[str, str] = {}
        self.guarded: set[str] = set()
        self.hints: dict[Expr, str] = {}
        self.sized = {arguments.size.form: arguments.size} if arguments.indexed else {}

    def signature(self, leading: Sequence[str], variables: Iterable[str], *options: str) -> list[str]:
        keywords = [f"{self.names[name]}: Array" for name in self.spec.in_order(variables)]
        keywords += [f"{self.names.own(o)}: {_OPTIONS[o]}" for o in options if o != "size" or self.arguments.indexed]
        return [*leading, *["/"] * bool(leading), *["*"] * bool(keywords), *keywords]

    def define(self, name: str, parameters: list[str], returns: str, doc: str, build: Callable[[], list[Line]]) -> None:
        """Add a function. If its formula cannot be derived, it raises an error that says why."""
        try:
            lines = build()
            body = Writer(self.names, lines, self.hints).lines
        except Unsupported as error:
            self.missing[name] = str(error)
            body = [f'    raise _unavailable("{name}")']
        self.functions.append(Function(name, parameters, returns, doc, body, name in self.guarded))

    def withhold(self, reasons: Mapping[str, str]) -> None:
        """Make these functions raise, as their numbers are not to be trusted."""
        for function in self.functions:
            if function.name in reasons:
                self.missing[function.name] = reasons[function.name]
                function.body = [f'    raise _unavailable("{function.name}")']

    def require(self, *functions: str) -> None:
        for name in functions:
            if name in self.missing:
                raise Unsupported(self.missing[name])
