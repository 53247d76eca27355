"""Taking terms apart and putting formulas into them, with no simplification."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal

from workbench.syntax import terms as t
from workbench.syntax.terms import INDEX, ZERO, Term

Kind = Literal["scalar", "column", "row", "matrix"]
MATRICES = ("gram",)  # the positive definite matrices that further systems add
OVER_ROWS = (*t.OVER_DATA, "mean", "scatter")
_TRANSPOSED: dict[Kind, Kind] = {"column": "row", "row": "column"}
_PRODUCTS: dict[tuple[Kind, Kind], Kind] = {
    ("matrix", "column"): "column",
    ("column", "row"): "matrix",
    ("row", "column"): "scalar",
}


@cache
def kind(term: Term) -> Kind:
    match term:
        case ("column", _):
            return "column"
        case ("inverse" | "hold" | "datasum", inner) | ("mean", _, inner):
            return kind(inner)
        case ("transpose", inner):
            return _TRANSPOSED.get(kind(inner), kind(inner))
        case ("scatter", _, left, right):
            return "matrix" if kind(right) == "column" else kind(left)
        case ("add" | "mul" as operation, *parts):
            result: Kind = "scalar"
            for other in map(kind, parts):
                if "scalar" in (result, other):
                    result = other if result == "scalar" else result
                elif operation == "mul":
                    result = _PRODUCTS.get((result, other), result)
            return result
    return "matrix" if t.tag(term) in ("diag", "matrix", "eye", "shrunk", *MATRICES) else "scalar"


def summands(term: Term) -> tuple[Term, ...]:
    """Those of a sum. Zero has none."""
    return () if term == ZERO else t.summands(term)


def scalar_part(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """A product as its scalar factors, and its word of vectors and matrices."""
    parts = t.factors(term)
    return t.mul(*(p for p in parts if kind(p) == "scalar")), tuple(p for p in parts if kind(p) != "scalar")


def tags(terms: Iterable[Term]) -> list[str]:
    return [t.tag(term) for term in terms]


def rank_one(matrix: Term) -> tuple[Term, Term] | None:
    """(c, u) if the matrix is c u u'."""
    match scalar_part(matrix):
        case factor, (left, ("transpose", right)) if left == right:
            return factor, left
    return None


def unsigned(term: Term) -> Term:
    """The x of |x|. Any other term stays."""
    return t.argument(term) if t.tag(term) == "abs" else term


def mentions(term: Term, variables: Iterable[str]) -> bool:
    return not t.names(term).isdisjoint(variables)


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Put formulas for variables; a vector's formula is its coordinate i."""
    if not mentions(term, values):
        return term
    match term:
        case ("var" | "matrix", name):
            return values[name]
        case ("at", name, index):
            value = values[name]
            if kind(value) == "matrix":
                return t.entry(value, index)
            return value if index == INDEX or not t.has_index(value) else t.at_within(name, index, t.column(value))
    return t.rebuild(term, lambda child: substitute(child, values))


def replace_free(term: Term, old: Term, new: Term) -> Term:
    """Replace a subterm, but not where a binder gives its i another meaning."""
    if term == old or (t.tag(term) in t.BINDERS and t.has_index(old)):
        return new if term == old else term
    return t.rebuild(term, lambda child: replace_free(child, old, new))


def total(body: Term, start: int = 1) -> Term:
    return t.fold("sum", body, t.num(start))
