"""Vectors and matrices in blocks: the untouched rest first, if any, then a line for each explicit coordinate."""

from dataclasses import dataclass, replace
from functools import cached_property

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import automaton
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import Combination, Words, added, flipped, scaled

Blocks = list[list[Combination]]


@dataclass(frozen=True, eq=False)
class Matrix:
    words: Words
    blocks: Blocks
    shape: tuple[bool, bool]  # whether it has a row for each coordinate, and a column; else just one
    sign: int = s.ANY  # of its quadratic form, where it is known to be symmetric

    @staticmethod
    def inverse_of(other: "Matrix") -> "Matrix":
        """An inverse that is formed, and shown to exist, only when its blocks are read."""
        result = object.__new__(Matrix)
        sign = other.sign if other.sign == s.POSITIVE else s.ANY
        result.__dict__.update(words=other.words, shape=other.shape, sign=sign, inverse=other)
        return result

    def __getattr__(self, name: str) -> Blocks:
        if name != "blocks":
            raise AttributeError(name)
        return self.inverse.inverse.blocks

    @property
    def _deferred(self) -> bool:
        return "blocks" not in self.__dict__

    def __add__(self, other: "Matrix") -> "Matrix":
        if not isinstance(other, Matrix) or self.shape != other.shape:
            raise Unable("a sum of matrices of different shapes")
        blocks = [list(map(added, mine, theirs)) for mine, theirs in zip(self.blocks, other.blocks, strict=True)]
        return Matrix(self.words, blocks, self.shape, s.PLUS[self.sign][other.sign])

    def scaled(self, factor: Value) -> "Matrix":
        blocks = [[scaled(block, factor) for block in row] for row in self.blocks]
        return Matrix(self.words, blocks, self.shape, s.ANY if self.sign == s.ANY else s.TIMES[self.sign][factor.sign])

    def __matmul__(self, other: "Matrix") -> "Matrix":
        if self.shape[1] != other.shape[0]:
            raise Unable("a product of matrices whose shapes do not fit")
        columns = list(zip(*other.blocks, strict=True))
        blocks = [[added(*map(self.words.times, row, column)) for column in columns] for row in self.blocks]
        return Matrix(self.words, blocks, (self.shape[0], other.shape[1]))

    @cached_property
    def T(self) -> "Matrix":
        columns = zip(*self.blocks, strict=True)
        blocks = [[flipped(block) for block in column] for column in columns]
        return Matrix(self.words, blocks, (self.shape[1], self.shape[0]), self.sign)

    def number(self, row: int = 0, column: int = 0) -> Value:
        return self.blocks[row][column].get((), self.words.algebra.zero)

    def dot(self, other: "Matrix") -> Value:
        if self.shape != (True, False) or other.shape != self.shape:
            raise Unable("an inner product of something other than two vectors")
        return (self.T @ other).number()

    def same_as(self, other: "Matrix") -> bool:
        """Two deferred inverses are the same if either exists."""
        if self._deferred and other._deferred:
            return self.inverse.same_as(other.inverse)
        gap, zero = self + other.scaled(-self.words.algebra.one), self.words.algebra.zero
        blocks = [{w: c for w, c in block.items() if not equal(c, zero)} for row in gap.blocks for block in row]
        return all(not block or automaton.vanishes(block) for block in blocks)

    def _square(self) -> int:
        if self.shape != (True, True):
            raise Unable("the inverse, determinant or trace of a vector")
        return len(self.blocks)

    def _has_rest(self) -> bool:
        return self.words.has_rest

    def trace(self) -> Value:
        first = self.words.trace(self.blocks[0][0]) if self._has_rest() else self.number()
        return sum((self.number(k, k) for k in range(1, self._square())), first)

    @cached_property
    def _peeled(self) -> tuple["Matrix", "Matrix", "Matrix", Value]:
        """For [[A, b], [c, d]]: A, inverse(A) b, c inverse(A), and the Schur complement d - c inverse(A) b."""
        sign = self.sign if self.sign == s.POSITIVE else s.ANY
        inner = Matrix(self.words, [row[:-1] for row in self.blocks[:-1]], (True, True), sign)
        right = inner.inverse @ Matrix(self.words, [row[-1:] for row in self.blocks[:-1]], (True, False))
        bottom = Matrix(self.words, [self.blocks[-1][:-1]], (False, True))
        return inner, right, bottom @ inner.inverse, (self.number(-1, -1) - (bottom @ right).number()).knowing(sign)

    @cached_property
    def inverse(self) -> "Matrix":
        sign = self.sign if self.sign == s.POSITIVE else s.ANY
        if self._square() == 1 and self._has_rest():
            sign = s.POSITIVE if s.POSITIVE in (sign, self.words.sign(self.blocks[0][0])) else sign
            return replace(self, blocks=[[self.words.inverse(self.blocks[0][0], sign == s.POSITIVE)]], sign=sign)
        if self._square() == 1:
            return replace(self, blocks=[[{(): 1 / self.number().knowing(sign)}]], sign=sign)
        inner, right, bottom, schur = self._peeled
        corner = inner.inverse + (right @ bottom).scaled(1 / schur)
        upper = [a + b for a, b in zip(corner.blocks, right.scaled(-1 / schur).blocks, strict=True)]
        result = replace(self, blocks=[*upper, [*bottom.scaled(-1 / schur).blocks[0], {(): 1 / schur}]], sign=sign)
        result.__dict__["inverse"] = self
        return result

    def determinant(self) -> Value:
        if self._square() > 1:
            return self._peeled[0].determinant() * self._peeled[3]
        if self._has_rest():
            return self.words.determinant(self.blocks[0][0], self.sign == s.POSITIVE)
        return self.number().knowing(self.sign)

    def is_definite(self) -> bool:
        """Whether it is symmetric and positive definite; raises where that cannot be decided."""
        if self.sign == s.POSITIVE or self._deferred:
            return self.sign == s.POSITIVE or self.inverse.is_definite()
        if self._square() > 1:
            if not self.same_as(self.T):
                raise Unable("a matrix could not be shown to be symmetric")
            return self._peeled[0].is_definite() and self._peeled[3].decide(s.POSITIVE)
        if self._has_rest() and self.words.sign(self.blocks[0][0]) != s.POSITIVE:
            raise Unable("a matrix could not be shown to be positive definite")
        return self._has_rest() or self.number().decide(s.POSITIVE)

    def conditioned(self) -> "Matrix":
        """For a positive definite [[A, b], [b', d]], the positive definite A - b b'/d."""
        side = Matrix(self.words, [row[-1:] for row in self.blocks[:-1]], (True, False))
        return replace(self._peeled[0] + (side @ side.T).scaled(-1 / self.number(-1, -1)), sign=self.sign)

    def bordered(self, side: "Matrix", corner: Value) -> "Matrix":
        """The positive definite matrix [[self, side], [side', corner]]; the caller has made it so."""
        upper = [a + b for a, b in zip(self.blocks, side.blocks, strict=True)]
        return replace(self, blocks=[*upper, [*side.T.blocks[0], added({(): corner})]])
