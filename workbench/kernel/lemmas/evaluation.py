"""The meaning of terms: their values at one index, given the values of the variables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import add
from typing import Any

from flint import fmpq

from workbench.kernel.failures import Unable, Undecided, Unreadable
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form import sums
from workbench.kernel.normal_form.elementary import pi
from workbench.kernel.normal_form.functions import FUNCTIONS
from workbench.kernel.normal_form.gammas import gamma, reciprocal_gamma
from workbench.kernel.normal_form.matrices import Matrix
from workbench.kernel.normal_form.ratios import Ratio, remembered
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import added
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

Index = Value | None  # the position that a free i stands for
AtPosition = Callable[[Value], Value]


@dataclass(frozen=True)
class Observations:
    """A sample: the scope's first n, seen through the view `generic` (if any), and then the `explicit` ones."""

    generic: "Evaluator | None"
    explicit: tuple["Evaluator", ...] = ()


class Evaluator(ABC):
    """Evaluates terms at the index that has the scope's head and rest, and then `tail` more coordinates."""

    def __init__(self, scope: Scope, tail: int, sample: Observations | None = None) -> None:
        self.scope, self.algebra, self.tail, self.sample = scope, scope.algebra, tail, sample
        self._memo: dict[Hashable, Any] = {}

    @abstractmethod
    def scalar(self, name: str, position: Value | None) -> Value:
        """The value of a scalar variable, or of one coordinate."""

    @abstractmethod
    def matrix(self, name: str) -> Matrix:
        """The value of a matrix variable."""

    @abstractmethod
    def observing(self, observation: Any) -> "Evaluator":
        """This evaluator, with the observed variables taken from `observation`."""

    def forget(self) -> None:
        """Drop the values found so far, which a new assumption may simplify."""
        self._memo.clear()

    @property
    def size(self) -> Value:
        self.scope.require_size("a formula or a domain")
        return self.scope.position(self.tail)

    @property
    def explicit(self) -> list[Value]:
        """The positions of the coordinates of the head and of the tail."""
        return self.scope.positions(self.tail)

    @property
    def generic(self) -> list[Value]:
        """The position of the generic member of each class of the rest that may have members."""
        return [self.algebra.named(group.atom) for group in self.scope.live_groups]

    def number(self, term: Term, index: Index = None) -> Value:
        value = self(term, index)
        if not isinstance(value, Value):
            raise Unable("a matrix stands where a number belongs")
        return value

    def array(self, term: Term, index: Index = None) -> Matrix:
        value = self(term, index)
        if not isinstance(value, Matrix):
            raise Unable("a number stands where a matrix belongs")
        return value

    def __call__(self, term: Term, index: Index = None) -> Value | Matrix:
        match term:
            case ("num", top, bottom):
                return self.algebra.of(top if bottom == 1 else _fraction(top, bottom))
            case ("i",) if index is not None:
                return index
        key = (term, index.ratio) if index is not None and t.has_index(term) else term
        value: Value | Matrix | None = self._memo.get(key)
        if value is None:
            value = self._memo[key] = self._evaluate(term, index)
        return value

    def _evaluate(self, term: Term, index: Index) -> Value | Matrix:
        match term:
            case ("at", name, subscript):
                return self.scalar(name, self.number(subscript, index))
            case ("mul", *factors):
                return self._product([self(factor, index) for factor in factors])
            case ("add", *summands):
                return _sum([self(summand, index) for summand in summands])
            case ("pow", base, exponent):
                return self._power(base, self.number(exponent, index), index)
            case ("var", name):
                return self.scalar(name, None)
            case (op, *_) if op in FUNCTIONS:
                return self.algebra.shared(FUNCTIONS[op], *[self.number(part, index) for part in t.children(term)])
            case ("sum" | "prod" as op, body, start, stop):
                first, last = self.number(start, index), self.number(stop, index)
                if stop == t.SIZE and _counts_down(body):  # in reverse, a step may leave the rest's terms as they are
                    return self.fold(op, lambda position: self.number(body, first + last - position), first, last)
                return self.fold(op, lambda position: self.number(body, position), first, last)
            case ("size",):
                return self.size
            case ("pi",):
                return pi(self.algebra)
            case ("i",):
                raise Unable("the index i outside a sum or product")
            case ("if", condition, then, otherwise):
                return self._either(self.number(condition, index), then, otherwise, index)
            case ("multigamma", argument):
                return self._multigamma(self.number(argument, index))
            case ("n",):
                return self._sample_size()
            case ("datasum", body):
                return self._sum_over_data(body, index)
            case ("datamax" | "datamin" as op, body):
                return self._extreme_over_data(op, body, index)
        return self._matrix_formula(term, index)

    def _product(self, parts: list[Value | Matrix]) -> Value | Matrix:
        numbers = [part for part in parts if isinstance(part, Value)]
        number = self.algebra.product(numbers)
        if len(numbers) == len(parts):
            return number
        matrices = [part for part in parts if isinstance(part, Matrix)]
        product = reduce(lambda right, left: left @ right, reversed(matrices))
        is_outer_square = len(matrices) == 2 and not matrices[0].shape[1] and matrices[0].T.same_as(matrices[1])
        return (replace(product, sign=s.NONNEGATIVE) if is_outer_square else product).scaled(number)

    def _power(self, base: Term, exponent: Value, index: Index) -> Value:
        """The reciprocal of a gamma function or a factorial has the value 0 at the poles."""
        match base:
            case ("gamma" | "factorial" as op, argument) if exponent.constant is not None and exponent.constant < 0:
                return reciprocal_gamma(self.number(argument, index) + int(op == "factorial")) ** -exponent
        return self.algebra.shared(pow, self.number(base, index), exponent)

    def _either(self, condition: Value, then: Term, otherwise: Term, index: Index) -> Value:
        if condition.constant in (0, 1):
            return self.number(then if condition else otherwise, index)
        try:
            return condition * self.number(then, index) + (1 - condition) * self.number(otherwise, index)
        except Unable:
            raise Undecided("the condition of a Piecewise could not be decided", condition) from None

    def _multigamma(self, argument: Value) -> Value:
        if self.algebra.atoms.level(argument.mask):
            raise Unable("multigamma of a number that varies with the coordinate")
        # Either order of the factors is right; this one leaves those of the rest unchanged by a step, if any does.
        grows = argument.mask & self.size.mask
        origin, step = (argument - self.size / 2, 1) if grows else (argument + fmpq(1, 2), -1)
        gammas = self.fold("prod", lambda place: gamma(origin + step * place / 2), self.algebra.one, self.size)
        return pi(self.algebra) ** (self.size * (self.size - 1) / 4) * gammas

    def fold(self, op: str, body: AtPosition, start: Value, stop: Value) -> Value:
        """The sum or product of `body` over the positions from `start`, which is not in the rest, to `stop`."""
        scope, over = self.scope, sums.total if op == "sum" else sums.product
        scope.require_size("a sum or product over the coordinates")
        first = start.whole
        if first is None or (scope.groups and first > scope.layout.head + 1):
            raise Unable("a sum or product that starts within the untouched coordinates")
        to_the_end = stop.key == self.size.key
        positions = [p for p in self.explicit if first <= 1 or (p - start).decide(s.NONNEGATIVE)]
        parts = [body(p) for p in positions if to_the_end or (stop - p).decide(s.NONNEGATIVE)]
        if to_the_end or not (stop - scope.rest_end).sign & s.NEGATIVE:
            entire: Callable[..., Value] = sums.closed_product if scope.closes_products and op == "prod" else over
            parts += [self.algebra.shared(entire, body(self.algebra.named(g.atom)), g) for g in scope.live_groups]
        elif scope.live_groups and (stop - scope.layout.head).sign & s.POSITIVE:
            parts += self._partial(over, body, stop)
        return sum(parts, self.algebra.zero) if op == "sum" else self.algebra.product(parts)

    def _partial(self, over: Callable[[Value, sums.Group, Value], Value], body: AtPosition, stop: Value) -> list[Value]:
        """The parts of a sum or product that ends within the rest. One up to i is one up to i - 1, and a last term."""
        if len(self.scope.groups) > 1:
            raise Unable("a partial sum over coordinates that were split into cases")
        (group,) = self.scope.groups
        (stop - self.scope.layout.head).require(s.NONNEGATIVE, "a partial sum ends before the untouched coordinates")
        (group.last - stop).require(s.NONNEGATIVE, "a partial sum ends after the untouched coordinates")
        each = body(self.algebra.named(group.atom))
        return [over(each, group, stop - 1), each] if stop.ratio == group.atom.ratio else [over(each, group, stop)]

    def _observations(self) -> Observations:
        if self.sample is None or not (self.sample.generic or self.sample.explicit):
            raise Unable("a sum over observations outside an update")
        return self.sample

    def _first_n(self) -> sums.Group:
        self.scope.sample.count = self.scope.current(self.scope.sample.count)
        return self.scope.sample

    def _sample_size(self) -> Value:
        sample = self.sample or self._observations()
        return (self._first_n().count if sample.generic else self.algebra.zero) + len(sample.explicit)

    def _sum_over_data(self, body: Term, index: Index) -> Value | Matrix:
        sample = self._observations()
        parts = [self.observing(observation)(body, index) for observation in sample.explicit]
        if sample.generic:
            each = self.observing(sample.generic)(body, index)
            if isinstance(each, Matrix):
                blocks = [[each.words.over_data(block, self._first_n()) for block in row] for row in each.blocks]
                parts.append(replace(each, blocks=blocks, sign=s.summed(each.sign)))
            else:
                parts.append(sums.total(each, self._first_n()))
        return _sum(parts)

    def _extreme_over_data(self, op: str, body: Term, index: Index) -> Value:
        sample = self._observations()
        parts = [self.observing(observation).number(body, index) for observation in sample.explicit]
        if sample.generic:
            parts.append(sums.extreme(op, self.observing(sample.generic).number(body, index), self._first_n()))
        return reduce(FUNCTIONS[op.removeprefix("data")], parts)

    def _matrix_formula(self, term: Term, index: Index) -> Value | Matrix:
        match term:
            case ("matrix", name):
                return self.matrix(name)
            case ("column", body):
                return self.column(lambda position: self.number(body, position))
            case ("diag", body):
                return self._diagonal_matrix(body)
            case ("eye",):
                return self.array(t.diag(t.ONE))
            case ("transpose", array):
                return self.array(array, index).T
            case ("inverse" | "det" as op, square):
                if t.has_index(square):  # an outer i would be taken for the matrix's own generic coordinate
                    raise Unable("the inverse or determinant of a matrix that varies with i")
                return self.array(square).inverse if op == "inverse" else self.array(square).determinant()
            case ("entry", vector, subscript):
                return self._entry(self.array(vector), self.number(subscript, index))
            case ("trace", square):
                return self._trace(square, index)
            case ("dot", left, right):
                return self._dot(left, right, index)
        raise Unreadable("the formula has a part that this method of proof cannot evaluate")

    def column(self, entry: AtPosition, positions: Sequence[Value] | None = None) -> Matrix:
        """The vector with these entries: on the rest, and at `positions`, which are all the explicit ones if None."""
        words = self.scope.words
        rest = [words.column(entry(self.algebra.named(words.group.atom)))] if words.has_rest else []
        explicit = [added({(): entry(position)}) for position in (self.explicit if positions is None else positions)]
        return Matrix(words, [[block] for block in rest + explicit], (True, False))

    def _diagonal_matrix(self, body: Term) -> Matrix:
        words = self.scope.words
        rest = [self.number(body, self.algebra.named(words.group.atom))] if words.has_rest else []
        explicit = [self.number(body, position) for position in self.explicit]
        if not rest + explicit:
            raise Unable("a matrix with no rows")
        diagonal = [words.diag(entry) for entry in rest] + [added({(): entry}) for entry in explicit]
        signs = [entry.sign for entry in rest + explicit]
        blocks = [[block if j == k else {} for j in range(len(diagonal))] for k, block in enumerate(diagonal)]
        return Matrix(words, blocks, (True, True), reduce(lambda a, b: s.PLUS[a][b] | a | b, signs))

    def block_of(self, position: Value) -> int | None:
        """Which line of a matrix is at an explicit position; None for the generic coordinate."""
        words = self.scope.words
        for number, explicit in enumerate(self.explicit):
            if explicit.key == position.key:
                return number + words.has_rest
        if not words.has_rest or position.ratio != words.group.atom.ratio:
            raise Unable("an entry of a matrix formula at a shifted position")
        return None

    def _entry(self, vector: Matrix, position: Value) -> Value:
        line = self.block_of(position)
        if vector.shape != (True, False):
            raise Unable("a subscript on something other than a vector")
        return vector.words.entry(vector.blocks[0][0]) if line is None else vector.number(line)

    def _trace(self, square: Term, index: Index) -> Value:
        """That of a positive definite matrix, or of a product of two, is positive unless the matrix has no rows."""
        value, factors = self.array(square, index).trace(), [self(factor, index) for factor in t.factors(square)]
        if len(factors) > 2 or not all(isinstance(part, Matrix) and part.sign == s.POSITIVE for part in factors):
            return value
        rows = sum((group.count for group in self.scope.groups), self.algebra.of(len(self.explicit)))
        return value.knowing(s.summed(s.POSITIVE, rows.sign))

    def _dot(self, left: Term, right: Term, index: Index) -> Value:
        """A quadratic form u'Mu has the sign of M, or is 0."""
        value = self.array(left, index).dot(self.array(right, index))
        *between, last = t.factors(right)
        if last != left or len(between) > 1:
            return value
        middle = self(between[0], index) if between else self.algebra.one
        return value.knowing(middle.sign | s.NULL)


@remembered
def _fraction(top: int, bottom: int) -> Ratio:
    """FLINT's fractions are slow to hash, and a ratio is not."""
    return Ratio.of(top) / bottom


def _sum(parts: list[Value | Matrix]) -> Value | Matrix:
    if len(set(map(type, parts))) > 1:
        raise Unable("a sum of a number and a matrix")
    return reduce(add, parts)


@cache
def _counts_down(body: Term) -> bool:
    """Whether it is a formula in numbers alone, which adds i to the size."""
    both = any(t.tag(part) == "add" and t.has_index(part) and t.SIZE in t.walk(part) for part in t.walk(body))
    return both and not t.contains(body, "at", "entry", *t.BINDERS)
