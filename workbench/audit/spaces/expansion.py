"""The value of a term at one index, with every sum, product and matrix written out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial, reduce
from itertools import combinations
from operator import add, matmul
from typing import TypeAlias

from flint import arb, fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import FUNCTIONS, NAN, ONE, ZERO, Number, Undefined, whole
from workbench.audit.numbers.deferred import Deferred, Value, apply, product, total
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.numbers.elimination import Matrix, dot
from workbench.audit.spaces import combinatorics
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

Key = tuple[str, tuple[int, ...]]  # a variable, and its place: none, a position, or a row and a column
Values = Mapping[Key, Value]
Place: TypeAlias = int | Number | tuple[int, ...] | None  # the value of i; within a sum over sets, the vertices
_TERM_COST = 8  # of evaluating one operation of a term, in multiplications
_fraction = lru_cache(maxsize=1024)(fmpq)


@dataclass
class Assignment:
    """Values for some of a model's variables. The `index` counts coordinates, vertices, items or listed indices.

    One is never changed. It is not frozen only because a check makes many thousands, and that would take longer.
    """

    spec: Spec
    index: int
    effort: Effort
    values: Values = field(default_factory=dict)
    sample: Sequence[Values] = ()  # what each observation has of its own
    symbols: Mapping[str, Value] = field(default_factory=dict)
    skipped: int = 0  # this many positions come before the first, and are left out of every sum and product

    def having(self, values: Values) -> "Assignment":
        values = {**self.values, **values}
        return Assignment(self.spec, self.index, self.effort, values, self.sample, self.symbols, self.skipped)

    def naming(self, **symbols: Value) -> "Assignment":
        return replace(self, symbols=symbols)

    @property
    def positions(self) -> range:
        """What i runs over."""
        count = self.index
        if self.spec.system == "Graphs":
            count = len(combinatorics.pairs(self.index))
        elif self.spec.system == "SetPartitions":
            count = len(self._blocks)
        return range(self.skipped + 1, self.skipped + count + 1)

    def along(self, axis: Term) -> range:
        """The places on one side of a vector or a matrix."""
        return self.positions if axis == t.SIZE else range(1, as_integer(self(axis)) + 1)

    @cached_property
    def _blocks(self) -> combinatorics.Blocks:
        chosen = [self.values.get((variable.name, ())) for variable in self.spec.variables if variable.code]
        return (
            combinatorics.set_partitions(self.index)[as_integer(chosen[0])] if chosen and chosen[0] is not None else ()
        )

    @cached_property
    def _matrices(self) -> dict[Term, Matrix]:
        """Those that have been computed, since an update asks for each entry in turn."""
        return {}

    def __call__(self, term: Term, i: Place = None) -> Value:
        value = self._evaluate(term, i)
        if isinstance(value, Matrix):
            (value,) = value.entries
        return value

    def matrix(self, term: Term, i: Place = None) -> Matrix:
        if term in self._matrices:
            return self._matrices[term]
        self.effort.spend(_TERM_COST * self.index**3)
        value = self._evaluate(term, i)
        if not isinstance(value, Matrix):
            raise Unsure("a number stands where a matrix belongs")
        if not t.has_index(term):
            self._matrices[term] = value
        return value

    def _evaluate(self, term: Term, i: Place) -> Value | Matrix:
        self.effort.spend(_TERM_COST)
        match term:
            case ("num", top, bottom):
                return _fraction(top, bottom)
            case ("at", name, ("i",)) if isinstance(i, int):
                return self._coordinate(name, i)
            case ("at", name, subscript):
                return self._coordinate(name, self._position(subscript, i))
            case ("var", name):
                return self._known((name, ()))
            case ("mul", *parts):
                return product_of([self._evaluate(part, i) for part in parts])
            case ("add", *parts):
                return total_of([self._evaluate(part, i) for part in parts])
            case ("pow", ("gamma" | "factorial" as function, argument), ("num", top, bottom)) if top < 0:
                shifted = self(argument, i) if function == "gamma" else total([self(argument, i), ONE])
                return apply(arithmetic.power, apply(arithmetic.reciprocal_gamma, shifted), _fraction(-top, bottom))
            case (function, *_) if function in FUNCTIONS:
                return apply(FUNCTIONS[function], *[self(argument, i) for argument in t.children(term)])
            case ("sum" | "prod" as fold, body, start, stop):
                first = max(self._position(start, i), self.skipped + 1)
                values = [self(body, k) for k in range(first, self._position(stop, i) + 1)]
                return total(values) if fold == "sum" else product(values)
            case ("i",):
                return _fraction(i) if isinstance(i, int) else i
            case ("size",):
                return fmpq(self.positions.stop - 1)
            case ("n",):
                return fmpq(len(self.sample))
            case ("pi",):
                return arb.pi()
            case ("sym", name):
                return self.symbols[name]
            case ("if", condition, first_case, second_case):
                return self._cases(self(condition, i), first_case, second_case, i)
            case ("datasum", body):
                return total_of([self.having(observation)._evaluate(body, i) for observation in self.sample])
            case ("datamax" | "datamin" as fold, body):
                extreme = partial(apply, arithmetic.maximum if fold == "datamax" else arithmetic.minimum)
                return reduce(extreme, [self.having(observation)(body, i) for observation in self.sample])
            case ("ranked", ranking, place):
                position, code = self._position(place, i), self.matrix(ranking).entries
                if any(isinstance(entry, Deferred) for entry in code):
                    raise Unsure("the item at a place is asked of a ranking that is not written out")
                return fmpq(combinatorics.line_of(self.spec.system, list(map(as_integer, code)))[position - 1])
        return self._of_matrices(term, i)

    def _of_matrices(self, term: Term, i: Place) -> Value | Matrix:
        positions = self.positions
        match term:
            case ("matrix", name):
                return Matrix([[self.entry(name, j, k) for k in positions] for j in positions])
            case ("array", name):
                return self._array(name)
            case ("identity", axis):
                return Matrix.diagonal([ONE] * len(self.along(axis)))
            case ("column", body):
                return Matrix([[self(body, k)] for k in positions])
            case ("diag", body):
                return Matrix.diagonal([self(body, k) for k in positions])
            case ("eye",):
                return Matrix.diagonal([ONE] * len(positions))
            case ("entry", vector, subscript):
                return self.matrix(vector, i).entries[positions.index(self._position(subscript, i))]
            case ("inverse", matrix):
                return self.matrix(matrix, i).inverse()
            case ("transpose", matrix):
                return self.matrix(matrix, i).transposed()
            case ("dot", left, right):
                return dot(self.matrix(left, i).entries, self.matrix(right, i).entries)
            case ("det", matrix):
                return self.matrix(matrix, i).determinant()
            case ("trace", matrix):
                return total(row[k] for k, row in enumerate(self.matrix(matrix, i).rows))
            case ("multigamma", argument):
                return _multigamma(self(argument, i), len(positions))
            case ("multigamma_of", argument, axis):
                return _multigamma(self(argument, i), len(self.along(axis)))
            case ("gram", body, nugget, site):
                sites = [self(site, k) for k in positions]
                covariances = Matrix([[self.naming(u=u, v=v)(body) for v in sites] for u in sites])
                return covariances + Matrix.diagonal([self(nugget)] * len(sites))
        return self._of_structures(term)

    def _array(self, name: str) -> Matrix:
        rows, *others = map(self.along, self.spec[name].domain.axes)
        self.effort.spend(_TERM_COST * len(rows) ** 2)
        if not others:
            return Matrix([[self._known((name, (j,)))] for j in rows])
        return Matrix([[self.entry(name, j, k) for k in others[0]] for j in rows])

    def _of_structures(self, term: Term) -> Value:
        match term:
            case ("order",):
                return fmpq(self.index)
            case ("apply", name, items, blocks):
                return self.symbols[applied(name, as_integer(self(items)), as_integer(self(blocks)))]
            case ("table", point, *rows):
                return self(t.children(rows[self.index - 1])[as_integer(self(point))])
            case ("sets", fold, count, body):
                values = [self(body, vertices) for vertices in combinations(range(1, self.index + 1), count)]
                return total(values) if fold == "sum" else product(values)
            case ("inversions" | "cycles" as statistic, code):
                measure = combinatorics.inversions if statistic == "inversions" else combinatorics.cycles

                def counted(*entries: Number) -> Number:
                    return fmpq(measure(combinatorics.line_of(self.spec.system, list(map(as_integer, entries)))))

                return apply(counted, *[self(code, k) for k in self.positions])
        raise Unsure("a formula has an operation that the second checker does not know")

    def _cases(self, weight: Value, first: Term, second: Term, i: Place) -> Value | Matrix:
        if not isinstance(weight, Deferred):
            if weight == 1 or weight == 0:
                return self._evaluate(first if weight == 1 else second, i)
            if not arithmetic.is_finite(weight):
                return NAN
        return apply(arithmetic.choose, weight, self._if_defined(first, i), self._if_defined(second, i))

    def _if_defined(self, term: Term, i: Place) -> Value:
        try:
            return self(term, i)
        except Undefined:
            return NAN

    def _position(self, subscript: Term, i: Place) -> int:
        match subscript, i:
            case ("i",), int(position):
                return position
            case ("num", position, 1), _:
                self.effort.spend(_TERM_COST)
                return position
            case ("end", side, _), int(position):
                return combinatorics.pairs(self.index)[position - 1][side]
            case ("vertex", k), tuple(vertices):
                return vertices[k]
            case ("pair", j, k), tuple(vertices):
                return combinatorics.pairs(self.index).index((vertices[min(j, k)], vertices[max(j, k)])) + 1
        return as_integer(self(subscript, i))

    def _coordinate(self, name: str, position: int) -> Value:
        variable = self.spec[name]
        if variable.code == "blocks":
            return fmpq(len(self._blocks[position - 1]))
        if position < variable.start and variable.initial:
            return self(variable.initial)
        return self.entry(name, position, position) if variable.shape == "matrix" else self._known((name, (position,)))

    def entry(self, name: str, row: int, column: int) -> Value:
        if row == column and self.spec[name].domain.kind == "correlation":
            return ONE
        return self._known(cell_key(self.spec, name, row, column))

    def _known(self, key: Key) -> Value:
        value = self.values.get(key)
        if value is None:
            raise Unsure(f"a formula uses {name_of(key)}, which has no value here")
        return value


def cell_key(spec: Spec, name: str, row: int, column: int) -> Key:
    """A symmetric matrix has one value for an entry and its mirror image."""
    return name, (row, column) if row <= column or spec[name].domain.kind == "real" else (column, row)


def _multigamma(value: Value, size: int) -> Value:
    gammas = [apply(arithmetic.gamma, total([value, fmpq(-k, 2)])) for k in range(size)]
    return product([arb.pi() ** fmpq(size * (size - 1), 4), *gammas])


def name_of(key: Key) -> str:
    name, place = key
    return f"{name}[{', '.join(map(str, place))}]" if place else name


def applied(function: str, items: int, blocks: int) -> str:
    """The symbol for one value of an unknown function."""
    return f"{function}({items}, {blocks})"


def as_integer(value: Value) -> int:
    number = None if isinstance(value, Deferred) else whole(value)
    if number is None:
        raise Unsure("a subscript is no whole number")
    return number


def total_of(values: list[Value | Matrix]) -> Value | Matrix:
    if Matrix not in map(type, values):
        return total(values)
    matrices = [value for value in values if isinstance(value, Matrix)]
    if any(not isinstance(value, Matrix) and value != ZERO for value in values):
        raise Unsure("a number is added to a matrix")
    return reduce(add, matrices)


def product_of(values: list[Value | Matrix]) -> Value | Matrix:
    if Matrix not in map(type, values):
        return product(values)
    matrices = [value for value in values if isinstance(value, Matrix)]
    return reduce(matmul, matrices).scaled(product(value for value in values if not isinstance(value, Matrix)))
