"""The nodes that a term may have: their type for mypy, and the table that gives each one's arity, binding and kind.

To add a function, put its name in the list for its arity, just below. The type, the table and `FUNCTIONS` follow.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

# The functions of numbers. `eq`, `gt` and `ge` are 1 or 0, and the dimension of `multigamma` is the size.
Unary = Literal[
    "exp", "log", "gamma", "loggamma", "multigamma", "factorial", "abs", "sign", "floor", "cos", "sin", "atan", "erf"
]
Binary = Literal[
    "beta", "binomial", "rf", "ff", "max", "min", "eq", "gt", "ge", "besseli", "besselk", "zeta", "lowergamma",
    "stirling1", "stirling2", "expint",
]  # fmt: skip
Ternary = Literal["hyp1f1"]
Quaternary = Literal["hyp2f1"]

Fold = Literal["sum", "prod"]
OverData = Literal["datasum", "datamax", "datamin"]
OfMatrix = Literal["inverse", "transpose", "det", "trace"]
Variadic = Literal["add", "mul", "table", "row", "sum_over", "prod_over", "kernel"]
NumericBinary = Literal["mean", "shrunk", "gain", "rising", "uppergamma"]
NumericTernary = Literal["scatter", "lowerbeta", "span"]
Conditions: TypeAlias = tuple[tuple["Term", int], ...]  # formulas in i, each with the sign that it must have

# mypy cannot tell a tuple of any length from the other nodes in a `match`. So the variadic nodes are declared with two
# and with three parts, which stand for any number: read them with `case ("add", *parts)`, and build them with `node`.
# Nodes of one shape share a line, and each line has a name, because mypy's time grows with the square of their number.
# The long lists of tags have names too, so that mypy does not copy them at each use.
_LeafTag = Literal["pi", "i", "size", "n", "eye", "order", "infinite"]
_NamedTag = Literal["var", "matrix", "array", "sym", "text", "extent"]
_NamedPartTag = Literal["at", "copy", "call", "item"]
_OnePartTag = Literal[
    Unary, OverData, OfMatrix, "hold", "erfc", "column", "diag", "inversions", "cycles", "bound",
    "block_size", "digamma", "identity",
]  # fmt: skip
_TwoPartsTag = Literal[
    Binary, NumericBinary, Variadic, "pow", "ne", "dot", "entry", "levy", "laplace", "ranked", "multigamma_of"
]
_ThreePartsTag = Literal[Ternary, NumericTernary, Variadic, Fold, "if", "gram", "hyperu"]
_Leaf: TypeAlias = tuple[_LeafTag]
_Integers: TypeAlias = tuple[Literal["num", "pair"], int, int]
_Named: TypeAlias = tuple[_NamedTag, str]
_NamedPart: TypeAlias = tuple[_NamedPartTag, str, "Term"]
_OnePart: TypeAlias = tuple[_OnePartTag, "Term"]
_TwoParts: TypeAlias = tuple[_TwoPartsTag, "Term", "Term"]
_ThreeParts: TypeAlias = tuple[_ThreePartsTag, "Term", "Term", "Term"]
_FourParts: TypeAlias = tuple[Literal[Quaternary, "integral", "series"], "Term", "Term", "Term", "Term"]
_Sets: TypeAlias = tuple[Literal["sets"], Fold, int, "Term"]
_End: TypeAlias = tuple[Literal["end"], int, "Term"]
_Vertex: TypeAlias = tuple[Literal["vertex"], int]
_Index: TypeAlias = tuple[Literal["index"], str, int]
_Cell: TypeAlias = tuple[Literal["cell", "apply"], str, "Term", "Term"]
_Members: TypeAlias = tuple[Literal["members"], Conditions, int]
Term: TypeAlias = (
    _Leaf | _Integers | _Named | _NamedPart | _OnePart | _TwoParts | _ThreeParts | _FourParts
    | _Sets | _End | _Vertex | _Index | _Cell | _Members
)  # fmt: skip

Kind = Literal[
    "constant",
    "variable",
    "index",
    "arithmetic",
    "function",
    "fold",
    "data",
    "matrix",
    "array",
    "extension",
    "joint",
    "proof",
    "numeric",
]
Binding = Literal["none", "body", "whole"]


@dataclass(frozen=True)
class Operator:
    """One kind of node.

    `arity` counts the parts after the tag, and is None for any number. `binds` says where the node gives i a meaning
    of its own: nowhere, in its first part only, or in all its parts, because it names a vector by its coordinate i.
    """

    arity: int | None
    kind: Kind
    binds: Binding = "none"


_BY_ARITY = {1: Unary, 2: Binary, 3: Ternary, 4: Quaternary}

OPERATORS: dict[str, Operator] = {
    **{name: Operator(arity, "function") for arity, names in _BY_ARITY.items() for name in get_args(names)},
    "num": Operator(2, "constant"),  # (p, q): the fraction p/q, in lowest terms
    "pi": Operator(0, "constant"),
    "size": Operator(0, "constant"),  # the number of coordinates
    "i": Operator(0, "index"),  # the running index
    "var": Operator(1, "variable"),  # (name): a scalar
    "at": Operator(2, "variable"),  # (name, index): one coordinate of a vector, or of a matrix's diagonal
    "matrix": Operator(1, "variable"),  # (name)
    "add": Operator(None, "arithmetic"),  # also of matrices
    "mul": Operator(None, "arithmetic"),  # also of matrices, in order
    "pow": Operator(2, "arithmetic"),  # (base, exponent)
    "if": Operator(3, "arithmetic"),  # (c, a, b): c*a + (1 - c)*b, where a part with the weight 0 needs no value
    "sum": Operator(3, "fold", "body"),  # (body, start, stop): the limits see the outer i
    "prod": Operator(3, "fold", "body"),
    "n": Operator(0, "data"),  # the number of observations
    "datasum": Operator(1, "data"),  # (body): over the observations
    "datamax": Operator(1, "data"),
    "datamin": Operator(1, "data"),
    "column": Operator(1, "matrix", "body"),  # (body): the vector with that entry at i
    "diag": Operator(1, "matrix", "body"),  # (body): the diagonal matrix with that entry at i
    "entry": Operator(2, "matrix"),  # (vector, index): one coordinate of a vector formula
    "eye": Operator(0, "matrix"),
    "inverse": Operator(1, "matrix"),
    "transpose": Operator(1, "matrix"),
    "det": Operator(1, "matrix"),
    "trace": Operator(1, "matrix"),
    "dot": Operator(2, "matrix"),
    # Only a model with a real matrix or a dimension has these. `arrays.py` says how their sizes must fit.
    "array": Operator(1, "array"),  # (name): a whole variable whose domain has axes
    "identity": Operator(1, "array"),  # (dimension): the identity matrix of that size
    "multigamma_of": Operator(2, "array"),  # (argument, dimension)
    # Only some index systems and laws have these. `extensions.py` says where each has a meaning.
    "order": Operator(0, "extension"),  # the number of vertices of a graph, or of items of a set partition
    "end": Operator(2, "extension"),  # (k, i): as a subscript, the vertex at end k (0 or 1) of the pair i
    "sets": Operator(3, "extension"),  # ("sum" or "prod", k, body): over the sets of k vertices
    "vertex": Operator(1, "extension"),  # (a): as a subscript, vertex a of that set, counted from 0 in rising order
    "pair": Operator(2, "extension"),  # (a, b): as a subscript, the pair of two of those vertices
    "inversions": Operator(1, "extension", "whole"),  # (k[i]): their number, in the whole permutation
    "cycles": Operator(1, "extension", "whole"),
    "ranked": Operator(2, "extension"),  # (column, place): the item at a place of a ranking, counted from the top
    "table": Operator(None, "extension"),  # (point, row, ...): a row for each index of a user's system
    "row": Operator(None, "extension"),  # a formula for each point of that index
    "apply": Operator(3, "extension"),  # (name, items, blocks): an unknown function; see `unknown_functions.py`
    "gram": Operator(3, "extension", "whole"),  # (body, nugget, s[i]): body at the sites u, v; nugget on the diagonal
    "levy": Operator(2, "extension"),  # (intensity, jump): a law whose coordinates are sums over a Poisson process
    "laplace": Operator(2, "extension"),  # (transform, s[i]): a law given by the expectation of exp(-dot(s, x))
    # Only joint models have these. `joint/plated.py` describes them.
    "item": Operator(2, "joint"),  # (name, subscript), which stands for any number of subscripts
    "index": Operator(2, "joint"),
    "extent": Operator(1, "joint"),
    "block_size": Operator(1, "joint"),
    "sum_over": Operator(None, "joint"),
    "prod_over": Operator(None, "joint"),
    "digamma": Operator(1, "joint"),
    # These occur in proofs and in table entries, and never in a density.
    "sym": Operator(1, "proof"),  # (name): a symbol, such as an argument of a merge
    "copy": Operator(2, "proof"),  # (tag, variable): a second value of a variable, such as that in "observation 2"
    "cell": Operator(3, "proof"),  # (name, row, column): one entry of a matrix
    "bound": Operator(1, "proof"),  # (variable): the variable of an integral or a series
    "members": Operator(2, "proof"),  # (conditions, first): how many coordinates from `first` on meet the conditions
    "infinite": Operator(0, "proof"),  # an infinite end of an integral or a series
    "integral": Operator(4, "proof"),  # (body, bound variable, low, high)
    "series": Operator(4, "proof"),
    "ne": Operator(2, "proof"),  # 1 - eq, as a report gathers it
    "hyperu": Operator(3, "proof"),  # Tricomi's function U(a, b, z)
    # These occur only in formulas that have been rewritten for floating point.
    "hold": Operator(1, "numeric"),  # (term): kept in one piece, because it is a difference that must be taken first
    "mean": Operator(2, "numeric"),  # (w, u): the mean of u over the observations, with weight w
    "scatter": Operator(3, "numeric"),  # (w, u, v): the sum over the observations of w (u - mean)(v - mean)'
    "shrunk": Operator(2, "numeric"),  # (S, P): the inverse of S^-1 + P
    "gain": Operator(2, "numeric"),  # (S, P): det(I + S P)
    "rising": Operator(2, "numeric"),  # (a, k): log Gamma(a + k) - log Gamma(a)
    "erfc": Operator(1, "numeric"),
    "uppergamma": Operator(2, "numeric"),
    "lowerbeta": Operator(3, "numeric"),  # (a, b, x): the incomplete beta integral, not regularised
    "span": Operator(3, "numeric"),  # (body, first, onwards): at the coordinate `first`, and at later ones if 1
    "kernel": Operator(None, "numeric"),  # (body, symbol, ...): the body as a function of these symbols
    "call": Operator(2, "numeric"),  # (routine, argument), which stands for any number of arguments
    "text": Operator(1, "numeric"),  # (code): a constant of the generated module
}


def of_kind(*kinds: Kind) -> tuple[str, ...]:
    return tuple(name for name, operator in OPERATORS.items() if operator.kind in kinds)


FUNCTIONS = {name: OPERATORS[name].arity for name in of_kind("function")}
VARIABLES = (*of_kind("variable"), "array")
BINDERS = tuple(name for name, operator in OPERATORS.items() if operator.binds == "body")
OF_WHOLE_VECTORS = tuple(name for name, operator in OPERATORS.items() if operator.binds == "whole")
OVER_DATA = tuple(name for name in of_kind("data") if OPERATORS[name].arity)
