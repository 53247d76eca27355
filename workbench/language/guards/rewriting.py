"""Rewrites a model file, so that its `Comparisons` see each place where Python might settle a condition."""

import ast

from workbench.language.guards.callers import COMPARE
from workbench.language.guards.conditions import IN_PYTHON

_LOOPING = {"sum", "prod", "reduce", "list", "tuple", "sorted", "map", "filter", "zip", "enumerate", "iter"}


def stays_as_written(node: ast.AST) -> bool:
    """A pattern can hold no call. Nor can Numba compile ours, and no formula enters a function that it compiles."""
    decorators = [ast.unparse(getattr(each, "func", each)) for each in getattr(node, "decorator_list", ())]
    return isinstance(node, ast.pattern) or any(name.endswith("jit") for name in decorators)


class Rewriting(ast.NodeTransformer):
    """Sends each comparison, lookup, loop and sum through the file's `Comparisons`."""

    def __init__(self) -> None:
        self.tests: set[ast.AST] = set()  # the expressions whose truth decides what Python does next
        self.scopes: list[ast.AST] = []  # the classes and functions around the present node

    def visit(self, node: ast.AST) -> ast.AST:
        if stays_as_written(node):
            return node
        match node:
            case ast.If() | ast.IfExp() | ast.While() | ast.Assert():
                self.tests.add(node.test)
            case ast.comprehension():
                self.tests.update(node.ifs)
            case ast.match_case(guard=ast.expr() as guard):
                self.tests.add(guard)
            case ast.BoolOp() | ast.UnaryOp(ast.Not()) if node in self.tests:
                self.tests.update(ast.iter_child_nodes(node))
            case ast.ClassDef() | ast.FunctionDef() | ast.Lambda():
                self.scopes.append(node)
                self.generic_visit(node)
                return self.scopes.pop()
        return super().visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """An annotation stays as it is, since a dataclass reads its spelling."""
        annotation, node.annotation = node.annotation, ast.Constant(None)
        self.generic_visit(node)
        node.annotation = annotation
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Python's `len` and its sets go by spelling, and a sum binds its index under every name."""
        has_body = node.args and not isinstance(node.args[0], ast.Lambda)
        arguments, others = self._names_in(node.args[0]) if has_body else ((), ())
        self.generic_visit(node)
        match node.func:
            case ast.Name(name) | ast.Attribute(attr=name) if name in _LOOPING:
                node.args = [each if isinstance(each, ast.Starred) else _looped_over(each) for each in node.args]
        match node:
            case ast.Call(ast.Name("len"), [members]):
                node.args = [_asking("counted", members)]
            case ast.Call(ast.Attribute(owner, "sum" | "prod") as method) if arguments:
                method.value = _asking("summing", owner, _as_tuple(arguments), _as_tuple(others))
        node.func = _asking("calling", node.func)
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _looped_over(node.iter)
        return node

    visit_comprehension = visit_For

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _looped_over(node.value)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr in ("get", "pop", "setdefault") and isinstance(node.ctx, ast.Load):
            node.value = _asking("table", node.value)
        return node

    def visit_Match(self, node: ast.Match) -> ast.AST:
        self.generic_visit(node)
        node.subject = _asking("plain", node.subject, ast.Constant("Python's `match`"))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """A `defaultdict` would always give its default."""
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _asking("table", node.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        signs = [type(sign).__name__ for sign in node.ops]
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [ast.Constant(bool())]):
                node.left = _asking("plain", left, ast.Constant("Python's `is`"))
        if not IN_PYTHON.keys() >= set(signs):
            return node
        second, *later = node.comparators
        put_off = map(self._put_off, later)
        arguments = [ast.Constant(" ".join(signs)), ast.Constant(node in self.tests), node.left, second, *put_off]
        return ast.copy_location(ast.Call(ast.Name(COMPARE, ast.Load()), arguments, []), node)

    def _put_off(self, side: ast.expr) -> ast.expr:
        """A function that gives the side. One that has its meaning only where it stands is evaluated at once."""
        is_local = any(isinstance(part, ast.NamedExpr) or _is_name(part, "super") for part in ast.walk(side))
        if is_local or (self.scopes and isinstance(self.scopes[-1], ast.ClassDef)):
            as_default = ast.arguments([], [ast.arg("side")], None, [], [], None, [side])
            return ast.Lambda(as_default, ast.Name("side", ast.Load()))
        return ast.Lambda(ast.arguments([], [], None, [], [], None, []), side)

    def _names_in(self, body: ast.expr) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those that are arguments of the functions around it, and the others. `D.i` counts as one."""
        functions = [scope for scope in self.scopes if isinstance(scope, ast.FunctionDef | ast.Lambda)]
        arguments = {each.arg for scope in functions for each in ast.walk(scope.args) if isinstance(each, ast.arg)}
        names = {part.id for part in ast.walk(body) if isinstance(part, ast.Name)}
        names |= {".i" for part in ast.walk(body) if isinstance(part, ast.Attribute) and part.attr == "i"}
        return tuple(names & arguments), tuple(names - arguments)


def _looped_over(members: ast.expr) -> ast.expr:
    """A loop would meet both members of `{j, k}`, even where they are equal."""
    return _asking("counted", members, ast.Constant("A loop over a set (use a tuple instead)"))


def _as_tuple(names: tuple[str, ...]) -> ast.expr:
    return ast.Tuple([ast.Constant(name) for name in names], ast.Load())


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _asking(method: str, about: ast.expr, *details: ast.expr) -> ast.expr:
    """A call of that method of the file's `Comparisons`. An error in it names the line of what it is about."""
    call = ast.Call(ast.Attribute(ast.Name(COMPARE, ast.Load()), method, ast.Load()), [about, *details], [])
    return ast.copy_location(call, about)
