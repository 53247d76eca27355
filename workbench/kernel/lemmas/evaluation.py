"""The meaning of terms: their values at one index, given the values of the variables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import add
from typing import Any

from flint import fmpq

from workbench.kernel.errors import Unable, Undecided
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form import sums
from workbench.kernel.normal_form.functions import FUNCTIONS, pi
from workbench.kernel.normal_form.gammas import gamma, reciprocal_gamma
from workbench.kernel.normal_form.matrices import Matrix
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import added
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Observations:
    """A sample: the scope's first n, seen through the view `generic` (if any), and then the `explicit` ones."""

    generic: "Evaluator | None"
    explicit: tuple["Evaluator", ...] = ()


class Evaluator:
    """Subclasses say what the variables are, through `scalar` and `matrix`."""

    def __init__(self, scope: Scope, tail: int, sample: Observations | None = None) -> None:
        self.scope, self.algebra, self.tail, self.sample = scope, scope.algebra, tail, sample
        self._memo: dict[Any, Any] = {}

    def scalar(self, name: str, position: Value | None) -> Value:
        raise NotImplementedError

    def matrix(self, name: str) -> Matrix:
        raise NotImplementedError

    def observing(self, observation: "Evaluator") -> "Evaluator":
        """This evaluator, with the observed variables taken from `observation`."""
        raise NotImplementedError

    def forget(self) -> None:
        self._memo.clear()

    @property
    def size(self) -> Value:
        self.scope.require_size("a formula or a domain")
        return self.scope.position(self.tail)

    @property
    def explicit(self) -> list[Value]:
        return self.scope.positions(self.tail)

    @property
    def generic(self) -> list[Value]:
        return [self.algebra.named(group.atom) for group in self.scope.live_groups]

    @property
    def _lines(self) -> Value:
        """Of a matrix. It differs from the size in a view that sees the rest alone."""
        return sum((group.count for group in self.scope.groups), self.algebra.of(len(self.explicit)))

    def number(self, term: Term, index: Value | None = None) -> Value:
        value = self(term, index)
        if not isinstance(value, Value):
            raise Unable("a matrix stands where a number belongs")
        return value

    def array(self, term: Term, index: Value | None = None) -> Matrix:
        value = self(term, index)
        if not isinstance(value, Matrix):
            raise Unable("a number stands where a matrix belongs")
        return value

    def __call__(self, term: Term, index: Value | None = None) -> Any:
        if term[0] == "num":
            if term not in self.algebra.memo:
                self.algebra.memo[term] = self.algebra.of(fmpq(term[1], term[2]))
            return self.algebra.memo[term]
        key = (term, index.ratio) if index is not None and t.has_index(term) else term
        value = self._memo.get(key)
        if value is None:
            value = self._memo[key] = getattr(self, "_on_" + term[0], self._function)(term, index)
        return value

    def _function(self, term: Term, index: Value | None) -> Value:
        if term[0] not in FUNCTIONS:
            raise Unable(f"{term[0]!r} has no meaning here")
        return self.algebra.shared(FUNCTIONS[term[0]], *[self.number(part, index) for part in term[1:]])

    def _on_pi(self, term: Term, index: Value | None) -> Value:
        return pi(self.algebra)

    def _on_i(self, term: Term, index: Value | None) -> Value:
        if index is None:
            raise Unable("the index i outside a sum or product")
        return index

    def _on_size(self, term: Term, index: Value | None) -> Value:
        return self.size

    def _on_var(self, term: Term, index: Value | None) -> Value:
        return self.scalar(term[1], None)

    def _on_at(self, term: Term, index: Value | None) -> Value:
        return self.scalar(term[1], self.number(term[2], index))

    def _on_matrix(self, term: Term, index: Value | None) -> Matrix:
        return self.matrix(term[1])

    def _on_add(self, term: Term, index: Value | None) -> Any:
        parts = [self(part, index) for part in term[1:]]
        if len(set(map(type, parts))) > 1:
            raise Unable("a sum of a number and a matrix")
        return reduce(add, parts)

    def _on_mul(self, term: Term, index: Value | None) -> Any:
        parts = [self(part, index) for part in term[1:]]
        if Matrix not in map(type, parts):
            return self.algebra.product(parts)
        number = self.algebra.product(part for part in parts if isinstance(part, Value))
        matrices = [part for part in parts if isinstance(part, Matrix)]
        product = reduce(lambda right, left: left @ right, reversed(matrices))
        if len(matrices) == 2 and not matrices[0].shape[1] and matrices[0].T.same_as(matrices[1]):
            product = replace(product, sign=s.NONNEGATIVE)
        return product.scaled(number)

    def _on_pow(self, term: Term, index: Value | None) -> Value:
        exponent = self.number(term[2], index)
        if term[1][0] in ("gamma", "factorial") and exponent.constant is not None and exponent.constant < 0:
            return reciprocal_gamma(self.number(term[1][1], index) + int(term[1][0] == "factorial")) ** -exponent
        return self.algebra.shared(pow, self.number(term[1], index), exponent)

    def _on_if(self, term: Term, index: Value | None) -> Value:
        condition = self.number(term[1], index)
        if condition.constant in (0, 1):
            return self.number(term[2] if condition else term[3], index)
        try:
            return condition * self.number(term[2], index) + (1 - condition) * self.number(term[3], index)
        except Unable:
            raise Undecided("the condition of a Piecewise could not be decided", condition) from None

    def _on_multigamma(self, term: Term, index: Value | None) -> Value:
        argument = self.number(term[1], index)
        if self.algebra.atoms.level(argument.mask):
            raise Unable("multigamma of a number that varies with the coordinate")
        # Either order of the factors is right; this one leaves those of the rest unchanged by a step, if any does.
        grows = argument.mask & self.size.mask
        origin, step = (argument - self.size / 2, 1) if grows else (argument + fmpq(1, 2), -1)
        gammas = self.fold("prod", lambda place: gamma(origin + step * place / 2), self.algebra.one, self.size)
        return pi(self.algebra) ** (self.size * (self.size - 1) / 4) * gammas

    def _on_sum(self, term: Term, index: Value | None) -> Value:
        start, stop = (self.number(limit, index) for limit in term[2:])
        if term[3] == t.SIZE and _counts_down(term[1]):  # in reverse, the terms of the rest may not change with a step
            return self.fold(term[0], lambda position: self.number(term[1], start + stop - position), start, stop)
        return self.fold(term[0], lambda position: self.number(term[1], position), start, stop)

    _on_prod = _on_sum

    def fold(self, op: str, body: Callable[[Value], Value], start: Value, stop: Value) -> Value:
        """The sum or product of `body` over the positions from `start`, which is not in the rest, to `stop`."""
        self.scope.require_size("a sum or product over the coordinates")
        scope, over = self.scope, sums.total if op == "sum" else sums.product
        if start.constant is None or (scope.groups and start.constant > scope.layout.head + 1):
            raise Unable("a sum or product that starts within the untouched coordinates")
        whole = stop.key == self.size.key
        positions = [p for p in self.explicit if start.constant <= 1 or (p - start).decide(s.NONNEGATIVE)]
        parts = [body(p) for p in positions if whole or (stop - p).decide(s.NONNEGATIVE)]
        if whole or not (stop - scope.rest_end).sign & s.NEGATIVE:
            entire: Callable[..., Value] = sums.closed_product if scope.closes_products and op == "prod" else over
            parts += [self.algebra.shared(entire, body(self.algebra.named(g.atom)), g) for g in scope.live_groups]
        elif scope.live_groups and (stop - scope.layout.head).sign & s.POSITIVE:
            parts += self._partial(over, body, stop)
        return sum(parts, self.algebra.zero) if op == "sum" else self.algebra.product(parts)

    def _partial(self, over: Callable[..., Value], body: Callable[[Value], Value], stop: Value) -> list[Value]:
        """Up to a position within the rest. A sum up to i is the sum up to i - 1, and one term."""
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

    def _bulk(self) -> sums.Group:
        self.scope.sample.count = self.scope.current(self.scope.sample.count)
        return self.scope.sample

    def _on_n(self, term: Term, index: Value | None) -> Value:
        sample = self.sample or self._observations()
        return (self._bulk().count if sample.generic else self.algebra.zero) + len(sample.explicit)

    def _on_datasum(self, term: Term, index: Value | None) -> Any:
        sample = self._observations()
        parts = [self.observing(observation)(term[1], index) for observation in sample.explicit]
        if sample.generic:
            each = self.observing(sample.generic)(term[1], index)
            if isinstance(each, Matrix):
                blocks = [[each.words.over_data(block, self._bulk()) for block in row] for row in each.blocks]
                parts.append(replace(each, blocks=blocks, sign=s.summed(each.sign)))
            else:
                parts.append(sums.total(each, self._bulk()))
        return reduce(add, parts)

    def _on_datamax(self, term: Term, index: Value | None) -> Value:
        sample = self._observations()
        parts = [self.observing(observation).number(term[1], index) for observation in sample.explicit]
        if sample.generic:
            parts.append(sums.extreme(term[0], self.observing(sample.generic).number(term[1], index), self._bulk()))
        return reduce(FUNCTIONS[term[0].removeprefix("data")], parts)

    _on_datamin = _on_datamax

    def column(self, entry: Callable[[Value], Value], positions: list[Value] | None = None) -> Matrix:
        words = self.scope.words
        rest = [words.column(entry(self.algebra.named(words.group.atom)))] if words.group else []
        explicit = [added({(): entry(position)}) for position in (self.explicit if positions is None else positions)]
        return Matrix(words, [[block] for block in rest + explicit], (True, False))

    def _on_column(self, term: Term, index: Value | None) -> Matrix:
        return self.column(lambda position: self.number(term[1], position))

    def _on_diag(self, term: Term, index: Value | None) -> Matrix:
        words = self.scope.words
        rest = [self.number(term[1], self.algebra.named(words.group.atom))] if words.group else []
        explicit = [self.number(term[1], position) for position in self.explicit]
        diagonal = [words.diag(entry) for entry in rest] + [added({(): entry}) for entry in explicit]
        signs = [entry.sign for entry in rest + explicit]
        blocks = [[block if j == k else {} for j in range(len(diagonal))] for k, block in enumerate(diagonal)]
        return Matrix(words, blocks, (True, True), reduce(lambda a, b: s.PLUS[a][b] | a | b, signs))

    def _on_eye(self, term: Term, index: Value | None) -> Matrix:
        return self.array(("diag", t.ONE))

    def block_of(self, position: Value) -> int | None:
        """Which line of a matrix is at an explicit position; None for the generic coordinate."""
        group = self.scope.words.group
        for number, explicit in enumerate(self.explicit):
            if explicit.key == position.key:
                return number + bool(group)
        if not group or position.ratio != group.atom.ratio:
            raise Unable("an entry of a matrix formula at a shifted position")
        return None

    def _on_entry(self, term: Term, index: Value | None) -> Value:
        vector, line = self.array(term[1]), self.block_of(self.number(term[2], index))
        if vector.shape != (True, False):
            raise Unable("a subscript on something other than a vector")
        return vector.words.entry(vector.blocks[0][0]) if line is None else vector.number(line)

    def _closed(self, term: Term) -> Matrix:
        """An outer i in it would be taken for the matrix's own generic coordinate."""
        if t.has_index(term):
            raise Unable("the inverse or determinant of a matrix that varies with i")
        return self.array(term)

    def _on_inverse(self, term: Term, index: Value | None) -> Matrix:
        return self._closed(term[1]).inverse

    def _on_transpose(self, term: Term, index: Value | None) -> Matrix:
        return self.array(term[1], index).T

    def _on_det(self, term: Term, index: Value | None) -> Value:
        return self._closed(term[1]).determinant()

    def _on_trace(self, term: Term, index: Value | None) -> Value:
        value, parts = self.array(term[1], index).trace(), t.factors(term[1])
        definite = len(parts) <= 2 and all(
            isinstance(m := self(p, index), Matrix) and m.sign == s.POSITIVE for p in parts
        )
        return value.knowing(s.summed(s.POSITIVE, self._lines.sign) if definite else s.ANY)

    def _on_dot(self, term: Term, index: Value | None) -> Value:
        value = self.array(term[1], index).dot(self.array(term[2], index))
        *between, last = t.factors(term[2])
        if last == term[1] and len(between) <= 1:
            middle = self(between[0], index) if between else self.algebra.one
            return value.knowing(middle.sign | s.NULL)
        return value


@cache
def _counts_down(body: Term) -> bool:
    """Whether it is a formula in numbers alone, which adds i to the size."""
    both = any(part[0] == "add" and t.has_index(part) and t.SIZE in t.walk(part) for part in t.walk(body))
    return both and not any(part[0] in ("at", "entry", *t.BINDERS) for part in t.walk(body))
