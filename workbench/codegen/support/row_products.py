"""Products R'R and R'r that remember their factors, so that a solve can be a least-squares fit by QR."""

import numpy as np

from workbench.codegen.support.inputs import Array


class _RowProduct(np.ndarray):
    """An array that equals scale * rows' right. Scaling it keeps that knowledge; any other operation drops it."""

    rows: Array = None
    right: Array = None
    scale: float = 1.0

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Array, **options: Array) -> Array:
        plain = [np.asarray(each) if isinstance(each, _RowProduct) else each for each in inputs]
        if "out" in options:
            options["out"] = tuple(map(np.asarray, options["out"]))
        result = getattr(ufunc, method)(*plain, **options)
        scales = ufunc is np.multiply or (ufunc is np.divide and inputs[0] is self)
        if not scales or method != "__call__" or self.rows is None or np.shape(result) != self.shape:
            return result
        factor = plain[1] if inputs[0] is self else plain[0]
        if np.size(factor) > 1:
            return result
        return _remembering(result, self.rows, self.right, float(ufunc(self.scale, np.ravel(factor)[0])))


def _remembering(values: Array, rows: Array, right: Array, scale: float = 1.0) -> _RowProduct:
    product = values.view(_RowProduct)
    product.rows, product.right, product.scale = rows, right, scale
    return product


def _row_product(rows: Array, right: Array) -> Array:
    """rows' right, for a vector or a matrix on the right."""
    values = rows.T @ right
    return _remembering(values, rows, right) if values.dtype == float else values


def _column_sizes(rows: Array) -> Array:
    """In place of each entry, the size of the largest in its column."""
    return np.broadcast_to(abs(rows).max(0, initial=0), rows.shape)
