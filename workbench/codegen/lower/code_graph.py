"""Python expressions as a shared graph, and the writer that turns them into statements.

The writer names what is used twice, and moves what a nested function does not need to repeat out of it.
"""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from itertools import count

from workbench.codegen.lower.identifiers import Names

COMPARISON, SUM, PRODUCT, NEGATION, POWER, ATOM = range(6)
WIDTH = 120
_LONGEST_PART = 84


@dataclass(frozen=True, eq=False)
class Expr:
    """`form` has a {} for each argument; an argument that binds less tightly than its `needs` gets parentheses.

    `op` says what the node does: a routine's name, an operator, "[]" or ".attribute". A literal has its exact `number`.
    """

    form: str
    arguments: tuple["Expr", ...] = ()
    rank: int = ATOM
    needs: tuple[int, ...] = ()
    is_name: bool = False
    op: str = ""
    number: Fraction | None = None

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset([self.form] * self.is_name).union(*(argument.free for argument in self.arguments))

    def walk(self, seen: set["Expr"]) -> Iterator["Expr"]:
        if self not in seen:
            seen.add(self)
            yield self
            for argument in self.arguments:
                yield from argument.walk(seen)


@dataclass(frozen=True)
class Line:
    """A statement: `form` has a {} for the value, if there is one."""

    form: str
    value: Expr | None = None
    assigns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Closure(Expr):
    """A nested function. `form` is the name it would like, and `arguments` are the values of its lines."""

    parameters: tuple[tuple[str, str], ...] = ()
    lines: tuple[Line, ...] = ()
    returns: str = "Array"

    @cached_property
    def local(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.parameters).union(*(line.assigns for line in self.lines))

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset[str]().union(*(argument.free for argument in self.arguments)) - self.local


def closure(wish: str, parameters: Sequence[tuple[str, str]], lines: Sequence[Line], returns: str = "Array") -> Closure:
    values = tuple(line.value for line in lines if line.value)
    return Closure(wish, values, parameters=tuple(parameters), lines=tuple(lines), returns=returns)


@cache
def operation(form: str, rank: int, needs: tuple[int, ...], *arguments: Expr, op: str = "") -> Expr:
    return Expr(form, arguments, rank, needs, op=op)


def with_arguments(node: Expr, *arguments: Expr) -> Expr:
    return operation(node.form, node.rank, node.needs, *arguments, op=node.op)


@cache
def _literal(form: str, value: Fraction) -> Expr:
    return Expr(form, rank=PRODUCT if "/" in form else NEGATION if value < 0 else ATOM, number=value)


def literal(value: Fraction) -> Expr:
    """An exact constant, written as the nearest float where that is shorter."""
    if max(abs(value.numerator), value.denominator) <= 10**6 and value.denominator not in (2, 4, 5, 10, 100):
        return _literal(str(value).replace("/", " / "), value)
    if abs(value) < 1e308:
        return _literal(repr(float(value)).replace("e+", "e"), value)
    return _literal("np.inf" if value > 0 else "-np.inf", value)


@cache
def name(text: str) -> Expr:
    return Expr(text, is_name=True)


def text(code: object) -> Expr:
    """A literal, or a module-level name."""
    if isinstance(code, int | float) and not isinstance(code, bool):
        return _literal(str(code), Fraction(code))
    return operation(str(code).replace("{", "{{").replace("}", "}}"), NEGATION if str(code)[0] == "-" else ATOM, ())


def quoted(word: str) -> Expr:
    """A string literal, whatever the word holds."""
    return text(json.dumps(word, ensure_ascii=not word.isprintable()))


def call(function: str, /, *arguments: Expr, **keywords: Expr) -> Expr:
    slots = ["{}"] * len(arguments) + [f"{key}={{}}" for key in keywords]
    return operation(f"{function}({', '.join(slots)})", ATOM, (), *arguments, *keywords.values(), op=function)


def method(owner: Expr, function: str, /, *arguments: Expr, **keywords: Expr) -> Expr:
    plain = call(function, *arguments, **keywords)
    return suffixed(owner, "." + plain.form, *plain.arguments)


def suffixed(value: Expr, suffix: str, *arguments: Expr) -> Expr:
    """A subscript, an attribute or a method call."""
    op = "[]" if suffix.startswith("[") else suffix.partition("(")[0]
    return operation("{}" + suffix, ATOM, (ATOM,), value, *arguments, op=op)


def binary(left: Expr, symbol: str, right: Expr) -> Expr:
    rank = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "@": PRODUCT, "**": POWER}.get(symbol, COMPARISON)
    needs = (ATOM, ATOM) if rank == POWER else (max(rank, SUM), rank + 1)
    return operation(f"{{}} {symbol} {{}}", rank, needs, left, right, op=symbol)


def negated(value: Expr) -> Expr:
    return operation("-{}", NEGATION, (ATOM,), value, op="neg")


def grouped(*parts: Expr) -> Expr:
    return operation("(" + ", ".join(["{}"] * len(parts)) + "," * (len(parts) == 1) + ")", ATOM, (), *parts)


def assign(target: str, value: Expr) -> Line:
    return Line(f"{target} = {{}}", value, tuple(target.split(", ")))


def result(value: Expr) -> Line:
    return Line("return {}", value)


def listed(head: str, items: Sequence[str], tail: str, indent: str) -> list[str]:
    """head(items)tail on one line, or on three, or with an item to a line."""
    joined = ", ".join(items)
    if len(line := f"{indent}{head}({joined}){tail}") <= WIDTH:
        return [line]
    inner = [joined] if len(indent + joined) + 4 <= WIDTH else [f"{item}," for item in items]
    return [f"{indent}{head}(", *(f"{indent}    {item}" for item in inner), f"{indent}){tail}"]


@dataclass
class _Scope:
    indent: str
    local: frozenset[str] = frozenset()
    parent: "_Scope | None" = None
    lines: list[str] = field(default_factory=list)
    bound: dict[Expr, str] = field(default_factory=dict)

    def owner(self, value: Expr) -> "_Scope":
        return self if self.parent is None or self.local & value.free else self.parent.owner(value)


class Writer:
    """Writes the body of one function. `hints` are the names that some values should get."""

    def __init__(self, names: Names, lines: Sequence[Line], hints: dict[Expr, str]) -> None:
        self.names, self.hints, self.taken = names, hints, set(names.taken)
        if len(lines) > 1 and (last := lines[-1].value) and last.is_name and lines[-2].assigns == (last.form,):
            lines = [*lines[:-2], Line("return {}", lines[-2].value)]
        seen: set[Expr] = set()
        roots = [line.value for line in lines if line.value]
        self.uses = Counter([*roots, *(part for root in roots for node in root.walk(seen) for part in node.arguments)])
        self.lines = self._body(_Scope("    "), lines)

    def _body(self, scope: _Scope, lines: Sequence[Line]) -> list[str]:
        for position, line in enumerate(lines):
            later = {name for other in lines[position + 1 :] if other.value for name in other.value.free}
            if line.value is None:
                scope.lines.append(scope.indent + line.form)
            elif line.assigns and later.isdisjoint(line.assigns):  # it is there for its checks
                self._statement(scope, "", line.value, shared=False)
            else:
                self._statement(scope, line.form.removesuffix("{}"), line.value, shared=True)
        return scope.lines

    def _statement(self, scope: _Scope, head: str, value: Expr, shared: bool) -> None:
        is_last_use = head == "return " and scope.owner(value) is scope and value not in scope.bound
        if isinstance(value, Closure) or (shared and self._is_named(scope, value) and not is_last_use):
            named = self._part(scope, value)
            scope.lines += [scope.indent + head + named] * bool(head)
            return
        function, _, slots = self.names.unshadowed(value.form).partition("(")
        if value.form.startswith("{}.") and value.arguments[0].is_name and len(value.arguments) > 1:
            value = Expr(value.arguments[0].form + value.form[2:], value.arguments[1:])
            function = value.form.partition("(")[0]
        if value.arguments and "{" not in function and function and value.rank == ATOM and slots.endswith("})"):
            parts = [self._part(scope, argument) for argument in value.arguments]
            items = [slot.format(part) for slot, part in zip(slots[:-1].split(", "), parts, strict=True)]
            nesting = head[: len(head) - len(head.lstrip())]  # of a statement within `try` or `if`
            scope.lines += listed(head.lstrip() + function, items, "", scope.indent + nesting)
            return
        code = self._code(scope, value)
        if len(scope.indent + head + code) <= WIDTH:
            scope.lines.append(scope.indent + head + code)
        else:
            inner = textwrap.wrap(code, WIDTH - 4 - len(scope.indent), break_long_words=False, break_on_hyphens=False)
            scope.lines += [f"{scope.indent}{head}(", *(f"{scope.indent}    {i}" for i in inner), f"{scope.indent})"]

    def _is_named(self, scope: _Scope, value: Expr) -> bool:
        if isinstance(value, Closure) or value in scope.owner(value).bound:
            return True
        if not value.free or value.is_name or (value.form.startswith("{}.") and "(" not in value.form):
            return False
        return self.uses[value] > 1 or scope.owner(value) is not scope

    def _part(self, scope: _Scope, value: Expr) -> str:
        return self._bind(scope.owner(value), value) if self._is_named(scope, value) else self._code(scope, value)

    def _code(self, scope: _Scope, value: Expr) -> str:
        if value.is_name:
            return value.form
        parts = [self._part(scope, argument) for argument in value.arguments]
        while True:
            shown = list(parts)
            for k, need in enumerate(value.needs):
                if value.arguments[k].rank < need and not parts[k].isidentifier():
                    shown[k] = f"({parts[k]})"
            form = self.names.unshadowed(value.form)
            if value.rank == POWER and all(part.replace(".", "_").isidentifier() or part.isdigit() for part in shown):
                form = form.replace(" ", "")
            code = form.format(*shown)
            loose = [k for k, part in enumerate(parts) if len(part) > 12 and not part.isidentifier()]
            if len(code) <= _LONGEST_PART or not loose:
                return code
            longest = max(loose, key=lambda k: len(parts[k]))
            parts[longest] = self._bind(scope, value.arguments[longest])

    def _bind(self, scope: _Scope, value: Expr) -> str:
        if value not in scope.bound:
            if isinstance(value, Closure):
                scope.bound[value] = self._define(scope, value)
            else:
                self._code(scope, value)  # name its parts first, so that temporaries are numbered in order
                target = self._fresh(self.hints.get(value))
                self._statement(scope, f"{target} = ", value, shared=False)
                scope.bound[value] = target
        return scope.bound[value]

    def _define(self, scope: _Scope, function: Closure) -> str:
        target = self._fresh(self.hints.get(function, function.form))
        body = self._body(_Scope(scope.indent + "    ", function.local, scope), function.lines)
        parameters = [f"{parameter}: {annotation}" for parameter, annotation in function.parameters]
        head = listed(f"def {target}", parameters, f" -> {function.returns}:", scope.indent)
        scope.lines += [""] * (scope.lines[-1:] != [""]) + [*head, *body, ""]
        return target

    def _fresh(self, wish: str | None) -> str:
        options = (f"{wish or 't'}{k if k > 1 or not wish else ''}" for k in count(1))
        chosen = next(option for option in options if option not in self.taken)
        self.taken.add(chosen)
        return chosen
