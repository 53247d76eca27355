"""The arguments of a model whose vectors and matrices have several sizes: their shapes, and their domains."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from workbench.codegen.support.inputs import Array, _array, _check, _float, _whole
from workbench.codegen.support.linear_algebra import _definite
from workbench.codegen.support.shaken_arithmetic import _at_precision

_OF_THE_INDEX = "#size"  # a name that no variable has


class _ArrayArguments:
    """The values of one call, as matrices. `fixed` also has the sizes, and `by_row` the values that have a first axis.

    `model` is the module's MODEL, whose variables name their axes. The variables in `with_rows` may have a first axis.
    """

    def __init__(
        self, model: dict[str, Any], given: Mapping[str, Array], size: int | None, with_rows: Sequence[str] = ()
    ) -> None:
        self.variables = model["variables"]
        self.fixed: dict[str, Any] = {} if size is None else {_OF_THE_INDEX: _whole("size", size, 1)}
        self.by_row: dict[str, Array] = {}
        self._shown_by = {_OF_THE_INDEX: "size"}
        self._arrays = {name: _float(_array(name, value)) for name, value in given.items()}
        for name, array in self._arrays.items():
            self._measure(name, array, name in with_rows)

    def _measure(self, name: str, array: Array, may_have_rows: bool) -> None:
        axes = self.variables[name]["axes"]
        is_observed = self.variables[name]["role"] == "observed"
        if (array.shape == (0,) and may_have_rows) or (array.ndim == 0 and not is_observed and self._is_real(name)):
            return  # an empty sample, or one number for all the entries
        if array.ndim - len(axes) not in ([1] if is_observed else [0, 1] if may_have_rows else [0]):
            wanted = ", ".join(["n"] * is_observed + [axis.lstrip("#") for axis in axes])
            raise ValueError(f"{name} has shape {array.shape}, but must have shape ({wanted})")
        for axis, length in zip(axes, array.shape[array.ndim - len(axes) :], strict=True):
            self.require_length(axis, length, f"{name} of shape {array.shape}")

    def require_length(self, axis: str, length: int, source: str) -> None:
        if length < 1 or self.fixed.setdefault(axis, length) != length:
            other = f"{self._shown_by[axis]} makes it {self.fixed[axis]}" if length else "it must be at least 1"
            raise ValueError(f"{source} makes {axis.lstrip('#')} equal to {length}, but {other}")
        self._shown_by.setdefault(axis, source)

    def _is_real(self, name: str) -> bool:
        return not self.variables[name].get("definite")

    def length(self, axis: str) -> int:
        if axis not in self.fixed:
            raise ValueError(f"no argument shows {axis.lstrip('#')}: give a whole array that has this size")
        return self.fixed[axis]

    def shape(self, name: str) -> tuple[int, ...]:
        """Of one value of a variable."""
        return tuple(map(self.length, self.variables[name]["axes"]))

    def check(self, ends: Callable) -> None:
        """Hold each value to its domain, and keep it. `ends` gives those of a scalar, from the values before it."""
        for name in (name for name in self.variables if name in self._arrays):
            array, shape = self._arrays[name], self.shape(name)
            is_empty = array.shape == (0,) and len(shape) > 0 and array.shape != shape
            array = array.reshape(0, *shape) if is_empty else np.broadcast_to(array, array.shape or shape)
            if not shape:
                array = _check(name, array, 0, 1, **ends(self._evaluated, name))
            else:
                array = _check(name, array, 0, 3) if self._is_real(name) else _definite(name, array)
            has_rows = array.ndim > len(shape)
            matrices = array.reshape(array.shape + (1,) * (2 - len(shape)))
            (self.by_row if has_rows else self.fixed)[name] = matrices
        counts = {name: len(rows) for name, rows in self.by_row.items()}
        if len(set(counts.values())) > 1:
            raise ValueError(f"the arguments have different numbers of rows: {counts}")

    def _evaluated(self, formula: Callable) -> float:
        return _at_precision(formula, self.fixed, np.float64, None)[0].item()

    def intervals(self, names: Iterable[str], ends: Callable) -> dict[str, tuple[float, float]]:
        """The ends of those of the variables that are real numbers or vectors."""
        limits = {name: ends(self._evaluated, name) for name in names if len(self.shape(name)) < 2}
        return {
            name: (own.get("above", own.get("at_least", -np.inf)), own.get("below", own.get("at_most", np.inf)))
            for name, own in limits.items()
            if not own.get("whole")
        }

    @property
    def rows(self) -> int:
        return max(map(len, self.by_row.values()), default=1)

    def require_rows(self, count: int) -> None:
        for name in (name for name, rows in self.by_row.items() if len(rows) != count):
            raise ValueError(f"{name} has {len(self.by_row[name])} rows, but must be one value, or have {count} rows")

    def drawn(self, names: Iterable[str], *leading: int) -> list[Array]:
        """Values that have rows, with these axes in place of that of the rows."""
        return [self.by_row[name].reshape(*leading, *self.shape(name)) for name in names]

    def each(self, name: str) -> Array:
        """A matrix for each row."""
        value = self.by_row[name] if name in self.by_row else self.fixed[name]
        return np.broadcast_to(value, (self.rows, *value.shape[-2:]))

    def plain(self, name: str, matrices: Array) -> Array:
        """A value as its variable has it, with any axes before."""
        array = np.array(matrices).reshape(matrices.shape[:-2] + self.shape(name))
        return array if array.ndim else float(array)
