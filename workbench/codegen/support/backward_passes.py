"""An update that passes messages along a chain, from the last position to the first.

Errors may grow from link to link, so the pass is made in decimals, with as many digits as it needs.
"""

import decimal
import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from workbench.codegen.support.decimal_arithmetic import _in_decimals
from workbench.codegen.support.inputs import Array


class _Stage(NamedTuple):
    """A formula of an arithmetic and of the values with these names, and the names of what it returns."""

    formula: Callable
    reads: tuple[str, ...]
    writes: tuple[str, ...]


class _ToNearest:
    """An arithmetic whose functions round to the nearest, whatever the context: their series end only then."""

    def __init__(self, xp: Any) -> None:
        self.xp = xp

    def __getattr__(self, name: str) -> Any:
        def nearest(function: Callable, *arguments: Any) -> Any:
            with decimal.localcontext() as context:
                context.rounding = decimal.ROUND_HALF_EVEN
                return function(*arguments)

        found = nearest(getattr, self.xp, name)
        return functools.partial(nearest, found) if callable(found) else found


def _passed_back(xp: Any, link: _Stage, values: dict[str, Array], size: int) -> dict[str, Array]:
    """The message that each position receives. The last receives zeros."""
    messages = {name: np.full(size, decimal.Decimal(0)) for name in link.writes}
    columns = [np.broadcast_to((values | messages)[name], size) for name in link.reads]
    for position in range(size - 1, 0, -1):
        sent = link.formula(xp, *[column[position] for column in columns])
        for name, weight in zip(link.writes, sent, strict=True):
            messages[name][position - 1] = weight
    return messages


def _after_the_pass(
    size: int,
    link: _Stage,
    stages: tuple[_Stage, ...],
    given: Mapping[str, Array],
    sums: Mapping[str, Array],
    floor: int,
) -> Array:
    """The results of the last stage, a row for each. The rounding of the `sums` must not matter to them.

    The pass is made twice, rounding down and then up. The gap between the two stands for its error.
    """

    def run(xp: Any, values: dict[str, Array], rounding: str) -> Array:
        with decimal.localcontext() as context:
            context.rounding = rounding
            values = values | _passed_back(xp, link, values, size)
            for stage in stages:
                results = stage.formula(xp, *[values[name] for name in stage.reads])
                values |= dict(zip(stage.writes, results, strict=True))
            return np.array(np.broadcast_arrays(*results))

    def formula(xp: Any, *inputs: Array) -> tuple[Array, ...]:
        named = zip((*given, *sums), inputs, strict=True)
        values = {name: np.atleast_1d(xp.roughly(each) if name in sums else xp.given(each)) for name, each in named}
        below = run(_ToNearest(xp), values, decimal.ROUND_FLOOR)
        if xp.shaken or xp.nudged:
            return (below,)
        above, context = run(_ToNearest(xp), values, decimal.ROUND_CEILING), decimal.getcontext()
        context.flags[decimal.Inexact] = True
        return below, (above - below) * decimal.Decimal(10) ** context.prec

    inputs = [each if np.ndim(each) else np.asanyarray(each, float) for each in (*given.values(), *sums.values())]
    return _in_decimals(formula, tuple(inputs), (), 1e-8, floor)


def _row_by_row(log_evidence: Callable, *samples: Array, **values: Array) -> Array:
    """The log evidence of each row on its own."""
    rows = [tuple(sample[k : k + 1] for sample in samples) for k in range(len(samples[0]))]
    return np.array([log_evidence(row if len(samples) > 1 else row[0], **values) for row in rows], float)
