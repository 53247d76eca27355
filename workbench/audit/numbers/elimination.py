"""Small matrices, by Gauss and Jordan's elimination. Their entries may be deferred."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, fmpq

from workbench.audit.numbers.arithmetic import LONGEST, ONE, ZERO, Undefined
from workbench.audit.numbers.deferred import Deferred, Value, difference, product, quotient, total


@dataclass(frozen=True)
class Matrix:
    rows: Sequence[Sequence[Value]]

    @classmethod
    def diagonal(cls, entries: Sequence[Value]) -> "Matrix":
        return cls([[entry if j == k else ZERO for k in range(len(entries))] for j, entry in enumerate(entries)])

    @property
    def entries(self) -> list[Value]:
        return [entry for row in self.rows for entry in row]

    def transposed(self) -> "Matrix":
        return Matrix(list(zip(*self.rows, strict=True)))

    def scaled(self, factor: Value) -> "Matrix":
        return Matrix([[product([factor, entry]) for entry in row] for row in self.rows])

    def __add__(self, other: "Matrix") -> "Matrix":
        return Matrix([list(map(total, zip(*rows, strict=True))) for rows in zip(self.rows, other.rows, strict=True)])

    def __matmul__(self, other: "Matrix") -> "Matrix":
        columns = other.transposed().rows
        return Matrix([[dot(row, column) for column in columns] for row in self.rows])

    def inverse(self) -> "Matrix":
        size = len(self.rows)
        identity = Matrix.diagonal([ONE] * size).rows
        rows = [[*row, *unit] for row, unit in zip(self.rows, identity, strict=True)]
        if _is_zero(_eliminate(rows)):
            raise Undefined("the inverse of a singular matrix")
        return Matrix([row[size:] for row in rows])

    def determinant(self) -> Value:
        return _eliminate([list(row) for row in self.rows])

    def leading_minors(self) -> list[Value]:
        """A symmetric matrix is positive definite exactly if they are all positive."""
        sizes = range(1, len(self.rows) + 1)
        return [Matrix([row[:size] for row in self.rows[:size]]).determinant() for size in sizes]


def dot(left: Sequence[Value], right: Sequence[Value]) -> Value:
    return total(map(product, zip(left, right, strict=True)))


def _is_zero(value: Value) -> bool:
    return not isinstance(value, Deferred) and value == 0


def _shortened(value: Value) -> Value:
    """A ball in place of a very long fraction. Digits may double with each row, and work is counted in operations."""
    return arb(value) if isinstance(value, fmpq) and value.height_bits() > LONGEST else value


def _eliminate(rows: list[list[Value]]) -> Value:
    """Turn the leading square into the identity, in place, and return its determinant."""
    determinant: Value = ONE
    for k in range(len(rows)):
        chosen = next((j for j in range(k, len(rows)) if not _is_zero(rows[j][k])), None)
        if chosen is None:
            return ZERO
        rows[k], rows[chosen] = rows[chosen], rows[k]
        determinant = product([determinant, rows[k][k], ONE if chosen == k else -ONE])
        scale = quotient(ONE, rows[k][k])
        pivot_row = rows[k][k + 1 :] = [product([scale, entry]) for entry in rows[k][k + 1 :]]
        for row in rows[:k] + rows[k + 1 :]:
            pairs = zip(row[k + 1 :], pivot_row, strict=True)
            row[k + 1 :] = [_shortened(difference(a, product([row[k], b]))) for a, b in pairs]
    return determinant
