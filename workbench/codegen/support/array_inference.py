"""Statistics, updates and log densities of a model whose vectors and matrices have several sizes."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from workbench.codegen.support.array_arguments import _OF_THE_INDEX, _ArrayArguments
from workbench.codegen.support.exact_sums import _exact_products, _exact_total
from workbench.codegen.support.inputs import Array, _check, _float
from workbench.codegen.support.linear_algebra import _symmetric, _transposed
from workbench.codegen.support.reductions import _columns, _own
from workbench.codegen.support.shaken_arithmetic import _with_enough_digits
from workbench.runtime.intake import _array

_MOST_IN_A_SUM = 1 << 20  # entries of one sum
_ENTRIES_AT_ONCE = 1 << 18  # in the matrices of the rows that are evaluated together
# A sum is given by its factors, each a variable and whether it is transposed, and by whether a matrix stands between.
_Sum = tuple[list[tuple[str, bool]], bool]


def _row_weights(weights: Array, rows: int) -> Array:
    if weights is None:
        return np.ones(rows)
    array = _float(_array("weights", weights))
    if array.shape != (rows,):
        raise ValueError(f"weights has shape {array.shape}, but must have one entry for each of the {rows} rows")
    return _check("weights", array, 0, 1, at_least=0)


def _summed_rows(arguments: _ArrayArguments, wanted: _Sum, weights: Array) -> tuple[Array, ...]:
    """Of one matrix; of a product of two; or, if another will stand between, of all the products of their entries."""
    factors, is_apart = wanted
    ones, count = np.ones((len(weights), 1, 1)), len(weights)
    matrices = [_transposed(arguments.each(name)) if flip else arguments.each(name) for name, flip in factors]
    left, right = [*matrices, ones, ones][:2]
    if len(factors) == 2 and not is_apart:
        first, second = (side.reshape(-1, side.shape[2]) for side in (_transposed(left), right))
        return _exact_products(first, second, np.repeat(weights, right.shape[1]))
    shape = left.shape[1:] + right.shape[1:] * is_apart
    if math.prod(shape) > _MOST_IN_A_SUM:
        raise ValueError(f"a statistic with {math.prod(shape)} entries is too large: the limit is {_MOST_IN_A_SUM}")
    first, second = (side.reshape(count, side.shape[1] * side.shape[2]) for side in (left, right))
    return tuple(term.reshape(shape) for term in _exact_products(first, second, weights))


def _array_statistic(
    build: Callable, digest: str, arguments: _ArrayArguments, sums: Mapping[str, _Sum], weights: Array
) -> Any:
    counts = _row_weights(weights, arguments.rows)
    fields = [_summed_rows(arguments, wanted, counts) for wanted in sums.values()]
    return build(digest, arguments.fixed.get(_OF_THE_INDEX, 1), fields[0][0].item(), *fields)


def _merged_array_statistics(build: Callable, digest: str, statistics: tuple[Any, ...]) -> Any:
    _, sizes, _, *columns = _columns(statistics, digest)
    for shapes in ({np.shape(terms[0]) for terms in column} for column in columns):
        if len(shapes) > 1:
            raise ValueError(f"the statistics have sums of different shapes: {sorted(shapes)}")
    fields = [_exact_total([term for terms in column for term in terms]) for column in columns]
    return build(digest, sizes[0], fields[0][0].item(), *fields)


def _take_statistic(arguments: _ArrayArguments, statistic: Any, digest: str, sums: Mapping[str, _Sum]) -> None:
    """Add the statistic's sums to the arguments, whose sizes must be its own."""
    size = _own(statistic, digest)
    if any(_OF_THE_INDEX in variable["axes"] for variable in arguments.variables.values()):
        arguments.require_length(_OF_THE_INDEX, size, "the statistic")
    for (field, (factors, is_apart)), terms in zip(sums.items(), statistic[3:], strict=True):
        sides = [[*arguments.variables[name]["axes"], "", ""][:2][:: -1 if flip else 1] for name, flip in factors]
        axes = [axis for pair in sides for axis in pair]
        axes = [axes[0], axes[3]] if len(sides) == 2 and not is_apart else axes
        for axis, length in zip(axes, np.shape(terms[0]), strict=False) if terms is not None else ():
            if axis:
                arguments.require_length(axis, length, "the statistic")
        arguments.fixed[field] = terms


def _still_definite(matrices: Array) -> Array:
    """With the diagonal rounded up where rounding the entries could have made a matrix singular."""
    matrices, size = _symmetric(matrices), matrices.shape[-1]
    margin, scale = size * (size + 1) * 2.0**-51, np.sqrt(matrices.diagonal(0, -2, -1))[..., None]
    if not (scale > 0).all():
        raise ValueError("a positive definite matrix is too small for float64")
    least = np.linalg.eigvalsh(matrices / scale / _transposed(scale))[..., :1, None]
    return matrices * (1 + np.where(least < margin, margin, 0) * np.eye(size))


def _array_update(build: Any, formula: Callable, arguments: _ArrayArguments, total: float) -> Any:
    values = [arguments.fixed[name] for name in build._fields]
    if total:
        values = [result[0] for result in _with_enough_digits(formula, arguments.fixed, {})]
    is_definite = [total and arguments.variables[name].get("definite") for name in build._fields]
    values = [_still_definite(value) if wanted else value for value, wanted in zip(values, is_definite, strict=True)]
    return build(*map(arguments.plain, build._fields, values))


def _array_evidence(formula: Callable, arguments: _ArrayArguments) -> float:
    """With digits to spare, since a predictive density may be taken as a difference of two."""
    return _with_enough_digits(formula, arguments.fixed, {}, is_log=True, tolerance=1e-12)[0].item()


def _array_logs(formula: Callable, arguments: _ArrayArguments) -> Array:
    """A log density for each row, or one float if nothing is given by row."""
    longest = max((length for length in arguments.fixed.values() if isinstance(length, int)), default=1)
    step, logs = max(_ENTRIES_AT_ONCE // longest**2, 1), np.empty(arguments.rows)
    for start in range(0, len(logs), step):
        block = {name: rows[start : start + step] for name, rows in arguments.by_row.items()}
        logs[start : start + step] = _with_enough_digits(formula, arguments.fixed, block, is_log=True)[0][:, 0, 0]
    return logs if arguments.by_row else logs.item()


def _kept_entries(arguments: _ArrayArguments, names: Iterable[str], projector: Callable, index: Any) -> list[Array]:
    """Some values, each with only the places that an index keeps along the axes of the coordinates."""
    kept, values = projector(index, arguments.length(_OF_THE_INDEX)).kept, []
    for name in names:
        value = arguments.plain(name, (arguments.fixed | arguments.by_row)[name])
        for from_the_end, axis in enumerate(reversed(arguments.variables[name]["axes"]), 1):
            value = np.take(value, kept, -from_the_end) if axis == _OF_THE_INDEX else value
        values.append(value)
    return values


def _one_or_all(arrays: list[Array]) -> Array:
    """A sample is a tuple only if it has several variables."""
    return tuple(arrays) if arrays[1:] else arrays[0]
