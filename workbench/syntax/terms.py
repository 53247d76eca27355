"""Terms: formulas as nested tuples, which hash, compare and turn into JSON without being evaluated.

("num", p, q)  ("pi",)                      constants
("var", name)  ("at", name, index)          a scalar; one coordinate of a vector, or of a matrix's diagonal
("i",)  ("size",)  ("n",)                   running index, number of coordinates, number of observations
("sym", name)                               a symbol of a proof or of a table, never of a model
("add", ...)  ("mul", ...)  ("pow", b, e)   arithmetic; `add` and `mul` also take matrices, in order
(function, ...)                             see FUNCTIONS; `eq`, `gt`, `ge` are 1 or 0; `multigamma` is of the size
("if", c, a, b)                             c*a + (1 - c)*b, where a part that has the weight 0 needs no value
("sum" | "prod", body, start, stop)         binds i in the body; the limits see the outer i
("datasum" | "datamax" | "datamin", body)   over the observations
("column" | "diag", body)                   the vector or diagonal matrix with that entry at i; binds i
("entry", vector, index)                    one coordinate of a vector formula
("matrix", name)  ("eye",)  ("inverse", A)  ("transpose", A)  ("dot", u, v)  ("det", A)  ("trace", A)

Some index systems and laws add terms of their own, which `extensions.py` lists.
"""

import ast
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain
from typing import Any

Term = tuple[Any, ...]

FUNCTIONS = {
    **dict.fromkeys(
        [
            "exp",
            "log",
            "gamma",
            "loggamma",
            "multigamma",
            "factorial",
            "abs",
            "sign",
            "floor",
            "cos",
            "sin",
            "atan",
            "erf",
        ],
        1,
    ),
    **dict.fromkeys(
        ["beta", "binomial", "rf", "ff", "max", "min", "eq", "gt", "ge", "besseli", "besselk", "zeta", "lowergamma"], 2
    ),
    "hyp1f1": 3,
    "hyp2f1": 4,
}
BINDERS = ("sum", "prod", "column", "diag")
OF_WHOLE_VECTORS = ("gram", "inversions", "cycles")  # these name a vector by its coordinate i, and so bind i
OVER_DATA = ("datasum", "datamax", "datamin")


def num(value: int | Fraction) -> Term:
    return ("num", value.numerator, value.denominator)


def sym(name: str) -> Term:
    return ("sym", name)


ZERO, ONE, MINUS_ONE = num(0), num(1), num(-1)
INDEX: Term = ("i",)
SIZE: Term = ("size",)
SAMPLE_SIZE: Term = ("n",)
PARENT: Term = ("floor", ("mul", ("num", 1, 2), INDEX))  # of node i, in a binary tree numbered level by level


def number(term: Term) -> Fraction | None:
    return Fraction(term[1], term[2]) if term[0] == "num" else None


def _total(terms: Iterable[Term]) -> int | Fraction:
    """Of the numbers among them."""
    return sum([term[1] if term[2] == 1 else Fraction(*term[1:]) for term in terms if term[0] == "num"])


def add(*terms: Term) -> Term:
    flat = [part for term in terms for part in (term[1:] if term[0] == "add" else [term])]
    constant = _total(flat)
    rest = [t for t in flat if t[0] != "num"] + ([num(constant)] if constant else [])
    return ("add", *rest) if len(rest) > 1 else rest[0] if rest else ZERO


def mul(*terms: Term) -> Term:
    rest = [part for term in terms for part in factors(term) if part != ONE]
    return ("mul", *rest) if len(rest) > 1 else rest[0] if rest else ONE


def neg(term: Term) -> Term:
    return ("num", -term[1], term[2]) if term[0] == "num" else mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def power(base: Term, exponent: Term) -> Term:
    return base if exponent == ONE or base == ONE else ("pow", base, exponent)


def div(top: Term, bottom: Term) -> Term:
    return mul(top, power(bottom, MINUS_ONE))


def factors(term: Term) -> tuple[Term, ...]:
    return term[1:] if term[0] == "mul" else (term,)


def children(term: Term) -> list[Term]:
    return [part for part in term[1:] if isinstance(part, tuple)]


@lru_cache(maxsize=1 << 14)
def walk(term: Term) -> tuple[Term, ...]:
    """The term and all its subterms, outermost first."""
    return (term, *chain.from_iterable(map(walk, children(term))))


def rebuild(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same node over changed children."""
    return tuple(change(part) if isinstance(part, tuple) else part for part in term)


def replace(term: Term, table: Mapping[Term, Term]) -> Term:
    """Replace subterms everywhere, under binders too."""
    return table[term] if term in table else rebuild(term, lambda child: replace(child, table))


def at_index(term: Term, index: Term) -> Term:
    """Put `index` for the free i."""
    if term == INDEX or term[0] in OF_WHOLE_VECTORS:
        return index if term == INDEX else term
    if term[0] in BINDERS:
        return (*term[:2], *(at_index(limit, index) for limit in term[2:]))
    changed = rebuild(term, lambda child: at_index(child, index))
    return add(*changed[1:]) if term[0] == "add" and changed != term else changed


def for_one(rule: Term) -> Term:
    """An update at n = 1."""
    if rule[0] in OVER_DATA:
        return for_one(rule[1])
    return ONE if rule == SAMPLE_SIZE else rebuild(rule, for_one)


@cache
def has_index(term: Term) -> bool:
    """Whether i is free in the term."""
    free = () if term[0] in OF_WHOLE_VECTORS else term[2:] if term[0] in BINDERS else children(term)
    return term == INDEX or any(map(has_index, free))


@cache
def names(term: Term) -> frozenset[str]:
    """The model variables that a term mentions."""
    own = [term[1]] if term[0] in ("var", "at", "matrix") else []
    return frozenset(own).union(*map(names, children(term)))


@cache
def uses_size(term: Term) -> bool:
    """Whether a term's value may change with the number of coordinates alone."""
    return any(part[0] in ("size", "multigamma", "column", "diag", "eye", "matrix") for part in walk(term))


@cache
def uses_positions(term: Term) -> bool:
    """Whether a term's value may change when the coordinates are put in another order."""
    if term[0] in ("at", "entry"):
        return term[2] != INDEX or term[0] == "entry" and uses_positions(term[1])
    partial = term[0] in ("sum", "prod") and term[2:] != (ONE, SIZE)
    return partial or term == INDEX or any(map(uses_positions, children(term)))


def offset(index: Term) -> tuple[Term, int] | None:
    """A subscript as (i, size or 0; a whole number added to it), if it has that form."""
    parts = index[1:] if index[0] == "add" else (index,)
    anchors = [part for part in parts if part[0] != "num"]
    shift = _total(parts)
    if shift.denominator == 1 and anchors in ([], [INDEX], [SIZE]):
        return (anchors[0] if anchors else ZERO), int(shift)
    return None


def from_json(tree: Any) -> Any:
    """Undo JSON's change of tuples into lists."""
    if isinstance(tree, dict):
        return {key: from_json(value) for key, value in tree.items()}
    return tuple(map(from_json, tree)) if isinstance(tree, list | tuple) else tree


@cache
def formula(text: str) -> Term:
    """Read one of the project's own formulas, such as a table entry. Names become symbols; nothing is run."""
    operators: dict[type, Callable[..., Term]] = {
        ast.Add: add,
        ast.Sub: sub,
        ast.Mult: mul,
        ast.Div: div,
        ast.Pow: power,
    }

    def read(node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int(value)):
                return num(value)
            case ast.Name(id=name):
                return ("pi",) if name == "pi" else sym(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return neg(read(operand))
            case ast.BinOp(left=left, op=op, right=right):
                return operators[type(op)](read(left), read(right))
            case ast.Call(func=ast.Name(id="sqrt"), args=[argument]):
                return power(read(argument), num(Fraction(1, 2)))
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return (name, *map(read, arguments))
        raise SyntaxError(f"not a formula: {text}")

    return read(ast.parse(text, mode="eval").body)
