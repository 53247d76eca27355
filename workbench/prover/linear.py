"""Linear dependence among rows of values, by elimination without division."""

from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.normal_form.values import Value


def dependence(rows: list[list[Value]], one: Value) -> list[Value] | None:
    """Weights, not all 0, under which the rows add up to 0. There is one more row than there are columns."""
    work = [row + [one * int(j == k) for j in range(len(rows))] for k, row in enumerate(rows)]
    try:
        for column in range(len(rows[0])):
            pivot = next((row for row in work if row[column]), None)
            if pivot is not None:
                work.remove(pivot)
                work = [[a * pivot[column] - b * row[column] for a, b in zip(row, pivot, strict=True)] for row in work]
    except (Unable, Impossible):
        return None
    return work[0][len(rows[0]) :]
