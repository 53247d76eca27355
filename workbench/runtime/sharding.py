"""The statistic of a Dask array or DataFrame: one task for each chunk of rows, merged in a tree."""

from typing import Any

import numpy as np

from workbench.runtime.modules import Generated

_FAN_IN = 16


def is_sharded(data: Any) -> bool:
    return any(hasattr(part, "__dask_graph__") for part in (data if isinstance(data, tuple) else [data]))


def sharded_statistic(model: Generated, data: Any, values: dict[str, Any], weights: Any, size: int | None) -> Any:
    """Weights and known variables that differ by observation may be Dask collections or plain arrays."""
    import dask

    arrays = [_array(part) for part in (data if isinstance(data, tuple) else [data])]
    lengths = arrays[0].chunks[0] if len(arrays[0]) else (0,)

    def chunks(name: str, value: Any) -> list[Any]:
        array = _array(value)
        if len(array) != sum(lengths):
            raise ValueError(f"{name} has {len(array)} rows, but there are {sum(lengths)} observations")
        return list(array.rechunk((lengths, *array.shape[1:])).to_delayed().ravel())[: len(lengths)]

    def by_row(name: str) -> bool:
        variable, shape = model.variables[name], getattr(values[name], "shape", None) or np.shape(values[name])
        return variable.get("varies", False) and len(shape) > (variable["shape"] == "vector")

    samples = [chunks("x", array) for array in arrays]
    split = {name: chunks(name, values[name]) for name in values if by_row(name)}
    shares = [None] * len(lengths) if weights is None else chunks("weights", weights)
    common = dask.delayed((model, {name: values[name] for name in values.keys() - split.keys()}), traverse=False)
    tasks = [
        dask.delayed(_summarise)(
            common, [s[k] for s in samples], {n: split[n][k] for n in split}, shares[k], size, first
        )
        for k, first in enumerate(np.cumsum([0, *lengths[:-1]]).tolist())
    ]
    while len(tasks) > 1:
        tasks = [dask.delayed(_merge)(common, *tasks[k : k + _FAN_IN]) for k in range(0, len(tasks), _FAN_IN)]
    return model.module.merge(tasks[0].compute())


def _array(value: Any) -> Any:
    """Chunks are measured on the array: Dask may fuse a frame's partitions on the way to it."""
    import dask.array

    is_frame = hasattr(type(value), "to_dask_array")  # a Delayed object has every attribute
    if is_sharded(value) and not (is_frame or isinstance(value, dask.array.Array)):
        raise TypeError(f"expected a Dask array, Series or DataFrame, not a {type(value).__name__}")
    array = value.to_dask_array() if is_frame else dask.array.asarray(value)
    return array.copy().compute_chunk_sizes() if np.isnan(array.shape).any() else array


def _summarise(common: Any, samples: list, split: dict, weights: Any, size: int | None, first: int) -> Any:
    model, values = common
    data = tuple(samples) if len(samples) > 1 else samples[0]
    try:
        return _plain(model.call("statistic", [data], values | split, weights=weights, size=size))
    except ValueError as error:
        raise ValueError(f"counting from row {first}: {error}") from None


def _merge(common: Any, *statistics: Any) -> Any:
    return _plain(common[0].module.merge(*statistics))


def _plain(value: Any) -> Any:
    """Without the module's own tuple classes, which another process could not import."""
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value
