"""Sums of products over the observations, without any rounding.

An exact sum is a tuple of arrays that add up to it, each entry the nearest float to what the earlier ones leave. So it
is the same however the observations were ordered or cut into batches.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from workbench.codegen.support.inputs import Array

_SLICED_ROWS = 4096  # so many products of 40 bits add up within a float
_TOO_LARGE = "the sums of products of the data are too large for float64"


def _slices(table: Array, bits: int) -> Iterator[tuple[Array, Array]]:
    """Whole numbers of so many bits, with a power of two for each row. Together they add up to the table."""
    while table.any():
        exponents = np.frexp(abs(table).max(1, keepdims=True))[1] - bits
        whole = np.trunc(np.ldexp(table, -exponents))
        yield whole, exponents
        table = table - np.ldexp(whole, exponents)


def _exact_total(parts: Sequence[Array]) -> tuple[Array, ...]:
    """The exact sum of arrays of one shape."""
    stacked, terms = np.array(parts, float), list[Array]()
    if not (abs(stacked) < 1e300).all():
        raise ValueError(_TOO_LARGE)
    while True:
        entries = np.concatenate([stacked, *(-term[None] for term in terms)]).reshape(len(parts) + len(terms), -1)
        term = np.reshape(list(map(math.fsum, entries.T.tolist())), stacked.shape[1:])
        if terms and not term.any():
            return tuple(terms)
        terms.append(term)


@np.errstate(all="ignore")
def _exact_products(left: Array, right: Array, weights: Array) -> tuple[Array, ...]:
    """The exact sum, over the rows, of the weight times the outer product of the two tables' rows."""
    parts = [np.zeros((left.shape[1], right.shape[1]))]
    for start in range(0, len(left), _SLICED_ROWS):
        rows = slice(start, start + _SLICED_ROWS)
        is_plain = (weights[rows] == 1).all()
        bits = 20 if is_plain else 13
        counts = [(1.0, 0)] if is_plain else _slices(weights[None, rows], bits)
        firsts, seconds = (list(_slices(table[rows].T.copy(), bits)) for table in (left, right))
        for (w, power), (a, of_rows) in itertools.product(counts, firsts):
            weighted = w * a
            parts += [np.ldexp(weighted @ b.T, power + of_rows + of_columns.T) for b, of_columns in seconds]
        parts = list(_exact_total(parts)) if len(parts) > 400 else parts
    return _exact_total(parts)
