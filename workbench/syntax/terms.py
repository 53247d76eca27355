"""Terms: formulas as nested tuples, which hash, compare and turn into JSON without being evaluated.

`operators.py` lists the nodes. Build a term with the constructors here, and read it with `match` or an accessor:

    match term:
        case ("pow", base, exponent): ...
        case ("add" | "mul", *parts): ...
"""

import ast
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain
from typing import Any, cast

from workbench.syntax.operators import BINDERS as BINDERS
from workbench.syntax.operators import FUNCTIONS as FUNCTIONS
from workbench.syntax.operators import OF_WHOLE_VECTORS as OF_WHOLE_VECTORS
from workbench.syntax.operators import OVER_DATA as OVER_DATA
from workbench.syntax.operators import Fold
from workbench.syntax.operators import Term as Term

ZERO: Term = ("num", 0, 1)
ONE: Term = ("num", 1, 1)
MINUS_ONE: Term = ("num", -1, 1)
HALF: Term = ("num", 1, 2)
PI: Term = ("pi",)
INDEX: Term = ("i",)
SIZE: Term = ("size",)
SAMPLE_SIZE: Term = ("n",)
EYE: Term = ("eye",)
ORDER: Term = ("order",)
INFINITE: Term = ("infinite",)
PARENT: Term = ("floor", ("mul", HALF, INDEX))  # of node i, in a binary tree numbered level by level

# Constructors


def node(tag: str, *parts: Term) -> Term:
    """The node with exactly these parts, for a tag that is only known at run time or a sum that must not be tidied."""
    return cast("Term", (tag, *parts))


def num(value: int | Fraction) -> Term:
    return ("num", value.numerator, value.denominator)


def sym(name: str) -> Term:
    return ("sym", name)


def var(name: str) -> Term:
    return ("var", name)


def at(name: str, index: Term = INDEX) -> Term:
    return ("at", name, index)


def matrix(name: str) -> Term:
    return ("matrix", name)


def add(*terms: Term) -> Term:
    """The sum, with nested sums flattened and the numbers added up at the end."""
    flat = [part for term in terms for part in summands(term)]
    constant = _sum_of_numbers(flat)
    rest = [part for part in flat if part[0] != "num"] + ([num(constant)] if constant else [])
    return node("add", *rest) if len(rest) > 1 else rest[0] if rest else ZERO


def mul(*terms: Term) -> Term:
    """The product, in order, with nested products flattened and factors of 1 left out."""
    rest = [part for term in terms for part in factors(term) if part != ONE]
    return node("mul", *rest) if len(rest) > 1 else rest[0] if rest else ONE


def neg(term: Term) -> Term:
    match term:
        case ("num", numerator, denominator):
            return ("num", -numerator, denominator)
    return mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def power(base: Term, exponent: Term) -> Term:
    return base if exponent == ONE or base == ONE else ("pow", base, exponent)


def div(top: Term, bottom: Term) -> Term:
    return mul(top, power(bottom, MINUS_ONE))


def exp(argument: Term) -> Term:
    return ("exp", argument)


def log(argument: Term) -> Term:
    return ("log", argument)


def eq(left: Term, right: Term) -> Term:
    return ("eq", left, right)


def gt(left: Term, right: Term) -> Term:
    return ("gt", left, right)


def ge(left: Term, right: Term) -> Term:
    return ("ge", left, right)


def if_else(condition: Term, then: Term, otherwise: Term) -> Term:
    return ("if", condition, then, otherwise)


def fold(tag: Fold, body: Term, start: Term = ONE, stop: Term = SIZE) -> Term:
    """The sum or the product of the body, for i from `start` to `stop`."""
    return (tag, body, start, stop)


def datasum(body: Term) -> Term:
    return ("datasum", body)


def column(body: Term) -> Term:
    return ("column", body)


def diag(body: Term) -> Term:
    return ("diag", body)


def entry(vector: Term, index: Term = INDEX) -> Term:
    return ("entry", vector, index)


def inverse(square: Term) -> Term:
    return ("inverse", square)


def transpose(array: Term) -> Term:
    return ("transpose", array)


def det(square: Term) -> Term:
    return ("det", square)


def trace(square: Term) -> Term:
    return ("trace", square)


def dot(left: Term, right: Term) -> Term:
    return ("dot", left, right)


def copy(tag: str, variable: Term) -> Term:
    return ("copy", tag, variable)


def cell(name: str, row: Term, col: Term) -> Term:
    return ("cell", name, row, col)


def bound(variable: Term) -> Term:
    return ("bound", variable)


def call(routine: str, *arguments: Term) -> Term:
    return cast("Term", ("call", routine, *arguments))


def at_within(name: str, index: Term, vector: Term) -> Term:
    """A coordinate of a variable that has been given the value `vector`, which keeps the variable's own start."""
    return cast("Term", ("at", name, index, vector))


# Accessors


def tag(term: Term) -> str:
    """The name of the outermost node, for a look-up in a table."""
    return term[0]


def number(term: Term) -> Fraction | None:
    """The value of a term that is a plain number."""
    match term:
        case ("num", numerator, denominator):
            return Fraction(numerator, denominator)
    return None


def name_of(term: Term) -> str:
    """The name of a variable, symbol or routine, or of the variable that the term is a coordinate or a copy of."""
    match term:
        case ("var" | "matrix" | "array" | "sym", name) | ("at" | "cell" | "call", name, *_):
            return name
        case ("copy", _, variable) | ("bound", variable):
            return name_of(variable)
    raise TypeError(f"{term} is not a variable")


def summands(term: Term) -> tuple[Term, ...]:
    return term[1:] if term[0] == "add" else (term,)


def factors(term: Term) -> tuple[Term, ...]:
    return term[1:] if term[0] == "mul" else (term,)


def base_and_exponent(term: Term) -> tuple[Term, Term]:
    """The two parts of a power. Any other term is its own first power."""
    match term:
        case ("pow", base, exponent):
            return base, exponent
    return term, ONE


def argument(term: Term) -> Term:
    """The first part of a node: a function's argument, or the body of a sum."""
    return children(term)[0]


def children(term: Term) -> list[Term]:
    """The parts of a node that are terms themselves."""
    parts: tuple[Any, ...] = term
    return [part for part in parts if isinstance(part, tuple)]


def _sum_of_numbers(terms: Iterable[Term]) -> int | Fraction:
    total: int | Fraction = 0
    for term in terms:
        match term:
            case ("num", numerator, denominator):
                total += numerator if denominator == 1 else Fraction(numerator, denominator)
    return total


# Traversals


@lru_cache(maxsize=1 << 14)
def walk(term: Term) -> tuple[Term, ...]:
    """The term and all its subterms, outermost first."""
    return (term, *chain.from_iterable(map(walk, children(term))))


def contains(term: Term, *tags: str) -> bool:
    """Whether some node of the term has one of these tags."""
    return not tags_in(term).isdisjoint(tags)


@lru_cache(maxsize=1 << 14)
def tags_in(term: Term) -> frozenset[str]:
    """The names of all the nodes of a term."""
    return frozenset([part[0] for part in walk(term)])


def rebuild(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same node over changed children."""
    parts: tuple[Any, ...] = term
    return tuple([change(part) if isinstance(part, tuple) else part for part in parts])  # type: ignore[return-value]


def bottom_up(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Apply a rule to every node, after it has been applied to the node's children."""
    return rule(rebuild(term, lambda child: bottom_up(child, rule)))


def replace(term: Term, table: Mapping[Term, Term]) -> Term:
    """Replace subterms everywhere, under binders too."""
    return table[term] if term in table else rebuild(term, lambda child: replace(child, table))


def at_index(term: Term, index: Term) -> Term:
    """Put `index` for the free i."""
    if term == INDEX:
        return index
    if tag(term) in OF_WHOLE_VECTORS:
        return term
    if tag(term) in BINDERS:
        body, *limits = children(term)
        return node(tag(term), body, *(at_index(limit, index) for limit in limits))
    changed = rebuild(term, lambda child: at_index(child, index))
    return add(*children(changed)) if tag(term) == "add" and changed != term else changed


def for_one(rule: Term) -> Term:
    """An update for a single observation."""
    match rule:
        case ("datasum" | "datamax" | "datamin", body):
            return for_one(body)
        case ("n",):
            return ONE
    return rebuild(rule, for_one)


@cache
def has_index(term: Term) -> bool:
    """Whether i is free in the term."""
    op = tag(term)
    if op in OF_WHOLE_VECTORS or op == "num":
        return False
    return op == "i" or any(map(has_index, children(term)[1:] if op in BINDERS else children(term)))


@cache
def names(term: Term) -> frozenset[str]:
    """The model variables that a term mentions."""
    match term:
        case ("var" | "matrix" | "array", name):
            return frozenset([name])
        case ("at", name, index):
            return names(index) | {name}
    return frozenset[str]().union(*map(names, children(term)))


@cache
def uses_size(term: Term) -> bool:
    """Whether a term's value may change with the number of coordinates alone."""
    return contains(term, "size", "multigamma", "column", "diag", "eye", "matrix", "array")


@cache
def uses_positions(term: Term) -> bool:
    """Whether a term's value may change when the coordinates are put in another order."""
    match term:
        case ("i",):
            return True
        case ("at", _, index):
            return index != INDEX
        case ("entry", vector, index):
            return index != INDEX or uses_positions(vector)
        case ("sum" | "prod", _, start, stop) if (start, stop) != (ONE, SIZE):
            return True
    return any(map(uses_positions, children(term)))


def offset(index: Term) -> tuple[Term, int] | None:
    """A subscript as its anchor (i, the size or 0) and a whole number added to that, if it has this form."""
    anchors = [part for part in summands(index) if tag(part) != "num"]
    shift = _sum_of_numbers(summands(index))
    if shift.denominator == 1 and anchors in ([], [INDEX], [SIZE]):
        return (anchors[0] if anchors else ZERO), int(shift)
    return None


# Reading terms from text


def from_json(tree: Any) -> Any:
    """Undo JSON's change of tuples into lists."""
    if isinstance(tree, dict):
        return {key: from_json(value) for key, value in tree.items()}
    return tuple(map(from_json, tree)) if isinstance(tree, list | tuple) else tree


@cache
def formula(text: str) -> Term:
    """Read one of the project's own formulas, such as a table entry. Names become symbols; nothing is run."""
    operators: dict[type, Callable[[Term, Term], Term]] = {
        ast.Add: add,
        ast.Sub: sub,
        ast.Mult: mul,
        ast.Div: div,
        ast.Pow: power,
    }

    def read(syntax: ast.expr) -> Term:
        match syntax:
            case ast.Constant(value=int(value)):
                return num(value)
            case ast.Name(id=name):
                return PI if name == "pi" else sym(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return neg(read(operand))
            case ast.BinOp(left=left, op=op, right=right):
                return operators[type(op)](read(left), read(right))
            case ast.Call(func=ast.Name(id="sqrt"), args=[argument]):
                return power(read(argument), HALF)
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return node(name, *map(read, arguments))
        raise SyntaxError(f"not a formula: {text}")

    return read(ast.parse(text, mode="eval").body)
