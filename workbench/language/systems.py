"""Index systems, and the variables that live on them."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import Any

from sympy import Add, Expr, Identity, KroneckerDelta, MatrixExpr, Range, Rational, S, Set, Symbol, sympify

from workbench.language.domains import read_domain
from workbench.language.symbols import Array, Axis, Declared, MatrixOver, Over
from workbench.language.translation import Translator
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.extensions import coded_domain
from workbench.syntax.spec import LEFT, RIGHT, Listing, Variable
from workbench.syntax.terms import INDEX, SIZE, Term


class IndexSystem(Axis):
    """A directed set of finite indices. `i` runs over the `size` coordinates of one of them."""

    listing: Listing | None = None

    def __init__(self) -> None:
        self.name = type(self).__name__
        self.i = Declared("i", INDEX, self, integer=True, positive=True)
        self.size = Declared("size", SIZE, self, integer=True, positive=True)
        self.eye = Identity(self.size)

    def vector(self, name: str, domain: Any, merge: Callable = Add, start: int = 1, initial: Any = None) -> Array:
        """One value for each coordinate from `start` on.

        A `domain` that uses earlier coordinates is a function of the vector; `initial` is the value before the first.
        """
        whole = initial is None or bool(sympify(initial, strict=True).is_integer)
        if callable(domain):
            domain = self._looking_back(name, domain, whole)
        symbol = _declare(name, "vector", domain, self, whole)
        translate = Translator()
        if int(start) != start:
            raise ModelError(f"{name}: start is a whole number, not {start!r}")
        _amend(
            symbol,
            merge=translate(merge(*_two_arguments())),
            start=int(start),
            initial=None if initial is None else translate(initial),
        )
        symbol.needs |= translate.used
        if merge is not Add:
            _check_merge(name, merge, domain)
        return Array(symbol, self.size, 1)

    def matrix(self, name: str, domain: Any, columns: Axis | None = None) -> Array:
        """A row for each coordinate, and a column too, unless the `columns` run over a `Dimension`."""
        if columns in (None, self) and domain != S.Reals:
            return Array(_declare(name, "matrix", domain, self), self.size, self.size)
        return _array(name, domain, self, columns or self)

    def sum(self, body: Any, start: int = 1, stop: Any = None) -> Expr:
        """The sum over the coordinates from `start` to `stop`, both included."""
        return self._over("sum", body, start, stop)

    def prod(self, body: Any, start: int = 1, stop: Any = None) -> Expr:
        """The product over the coordinates from `start` to `stop`, both included."""
        return self._over("prod", body, start, stop)

    def diag(self, entries: Any) -> MatrixExpr:
        """The diagonal matrix of a vector, or of a formula in i."""
        return MatrixOver(Symbol("diag"), sympify(entries, strict=True), self.size, self.size)

    def covariance(self, function: Callable, sites: Array, nugget: Any = 0) -> MatrixExpr:
        """The matrix of `function` at each two of the `sites`, with `nugget` added to its diagonal."""
        if not isinstance(sites, Array) or sites.cols != 1:
            raise ModelError("the sites of a covariance are a D.vector")
        translate = Translator()
        term: Term = ("gram", translate(function(*_two_arguments())), translate(nugget), translate(sites[self.i]))
        return Array(self._standing_for(term, translate), self.size, self.size)

    def _looking_back(self, name: str, domain: Callable, whole: bool) -> Any:
        """SymPy may take earlier coordinates for whole numbers only if the domain then has nothing else."""

        def given(**assumptions: bool) -> Any:
            return domain(Array(Declared(name, t.at(name), self, **assumptions), self.size, 1))

        hoped = given(integer=True)
        return hoped if whole and isinstance(hoped, Range) else given(real=True)

    def _standing_for(self, term: Term, translate: Translator, **assumptions: bool) -> Declared:
        """A symbol for a term whose parts `translate` has read."""
        return Declared(t.tag(term), term, self, **assumptions).standing_for(translate.used)

    def _coded(self, name: str, code: str, domain: Any = None) -> Array:
        """A vector whose values stand for a structure, such as a path or a ranking."""
        vector = IndexSystem.vector(self, name, domain or coded_domain(code, name))
        _amend(vector.args[0], code=code)
        return vector

    def _over(self, name: str, body: Any, start: int, stop: Any) -> Expr:
        body, first, last = (sympify(part, strict=True) for part in (body, start, self.size if stop is None else stop))
        if isinstance(body, MatrixExpr):
            raise ModelError(f"D.{name} takes a formula in the coordinates, such as x[i], not a whole vector")
        return Over(Symbol(name), body, first, last, self.size)


class Subsets(IndexSystem):
    """Finite subsets of a countable set. A projection deletes any coordinates."""


class Prefixes(IndexSystem):
    """The sets [1..n]. A projection deletes the last coordinates."""


class Partitions(IndexSystem):
    """Finite partitions, ordered by refinement. A projection merges any blocks."""


class _Symmetric(Prefixes):
    """The symmetric groups, under some projector."""

    def inversions(self, permutation: Array) -> Expr:
        """Kendall's distance from the identity."""
        return self._count("inversions", permutation)

    def cycles(self, permutation: Array) -> Expr:
        """The number of cycles: the size less Cayley's distance from the identity."""
        return self._count("cycles", permutation)

    def _count(self, what: str, permutation: Array) -> Expr:
        if not isinstance(permutation, Array):
            raise ModelError(f"D.{what} takes a whole permutation")
        translate = Translator()
        return self._standing_for(t.node(what, translate(permutation[self.i])), translate, integer=True)


class Rankings(_Symmetric):
    """The symmetric groups. A projection deletes the last item from the ranking, and keeps the others' order."""

    def ranking(self, name: str) -> Array:
        """A ranking by its inversion code: r[i], in 0..i - 1, counts the earlier items that item i is ranked above."""
        return self._coded(name, "ranking")

    def inversions(self, permutation: Array) -> Expr:
        return self.sum(permutation[self.i])

    def item(self, ranking: Array, place: Any = None) -> Expr:
        """The item at a place, counted from the top; by default at place i. It may be a subscript."""
        if not isinstance(ranking, Array):
            raise ModelError("D.item takes a whole ranking")
        translate = Translator()
        term = t.node("ranked", translate(ranking), translate(self.i if place is None else place))
        return self._standing_for(term, translate, integer=True, positive=True)


class Permutations(_Symmetric):
    """The symmetric groups. A projection deletes the last item from its cycle (7.8)."""

    def permutation(self, name: str) -> Array:
        """The code (7.7) of a permutation, with k[i] in 1..i."""
        code = self.vector(name, Range(1, self.i + 1))
        _amend(code.args[0], permutation=True)
        return code

    def cycles(self, permutation: Array) -> Expr:
        return self.sum(KroneckerDelta(permutation[self.i], self.i))


class Dimension(Axis):
    """A further size, which may be 1, 2, 3, ... and which no projection changes. Claims speak of all its values."""

    is_indexed = False

    def __init__(self, name: str) -> None:
        self.size = _declare(name, "scalar", S.Naturals, self)
        self.eye = Identity(self.size)

    def vector(self, name: str, domain: Any) -> Array:
        """A real vector of this size."""
        return _array(name, domain, self)

    def matrix(self, name: str, domain: Any, columns: Axis | None = None) -> Array:
        """So many rows, and as many columns, unless the `columns` run over an index system or another dimension."""
        return _array(name, domain, self, columns or self)

    @property
    def i(self) -> Declared:
        raise ModelError(f"the entries on the Dimension {self.size} have no index: write the law with matrices")


def _array(name: str, domain: Any, *axes: Axis) -> Array:
    """A variable whose domain names its axes."""
    if not all(isinstance(axis, Axis) for axis in axes):
        raise ModelError(f"{name}: the columns run over an index system or a Dimension, as in columns=D")
    symbol, translate = _declare(name, "matrix" if axes[1:] else "vector", domain, None), Translator()
    assert isinstance(symbol.meaning, Variable)
    _amend(symbol, domain=replace(symbol.meaning.domain, axes=tuple(translate(axis.size) for axis in axes)))
    symbol.needs |= translate.used
    return Array(symbol, axes[0].size, axes[1].size if axes[1:] else 1)


def scalar(name: str, domain: Any) -> Declared:
    """A variable that is the same at every index."""
    return _declare(name, "scalar", domain, None)


def required_arguments(function: Callable) -> int:
    """How many arguments a user's function must be given. One that has a default, as in lambda t, c=2, is no point."""
    parameters = signature(function).parameters.values()
    return sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)


def _two_arguments() -> list[Declared]:
    """The symbols u and v, which stand for the blocks in a merge and for the sites in a covariance function."""
    return [Declared(t.name_of(term), term, real=True) for term in (LEFT, RIGHT)]


def _amend(symbol: Declared, **fields: Any) -> None:
    """Fill in further fields of the variable that has just been declared."""
    assert isinstance(symbol.meaning, Variable)
    symbol.meaning = replace(symbol.meaning, **fields)


def _check_merge(name: str, merge: Callable, domain: Any) -> None:
    """Refuse a merge that some sample values show not to be commutative and associative."""
    numbers = [Rational(k, 7) for k in (2, 3, 5, 7, 14, 23, 35, -4, -7, -21, 0)]
    inside = [x for x in numbers if not isinstance(domain, Set) or domain.contains(x) == S.true] or numbers
    for u, v, w in zip(inside, inside[1:] + inside[:1], inside[2:] + inside[:2], strict=True):
        for gap in (merge(u, v) - merge(v, u), merge(merge(u, v), w) - merge(u, merge(v, w))):
            gap = sympify(gap)
            gap = gap.xreplace(dict.fromkeys(gap.free_symbols, Rational(3, 4))).evalf(30)
            if gap.is_real and abs(gap) > 1e-20:
                raise ModelError(f"the merge of {name} is not commutative and associative: try {u}, {v} and {w}")


def _declare(name: str, shape: str, domain: Any, system: Axis | None, whole: bool = True) -> Declared:
    """SymPy takes the values for whole numbers if the domain has no others, unless `whole` is False."""
    if not isinstance(name, str) or not name.strip():
        raise ModelError("a variable's name is a non-empty string")
    translate = Translator()
    variable = Variable(name, shape, read_domain(domain, translate))
    kind = "integer" if whole and variable.domain.kind in ("integer", "label") else "real"
    symbol = Declared(name, variable, system, **{kind: True})
    symbol.needs = translate.used
    return symbol
