"""Draws and summaries of vectors and matrices that are normal, Wishart or inverse Wishart, each given those before."""

from collections.abc import Callable, Sequence

import numpy as np

from workbench.codegen.support.array_arguments import _ArrayArguments
from workbench.codegen.support.array_inference import _still_definite
from workbench.codegen.support.continuous_laws import _Gamma, _Normal, _Student
from workbench.codegen.support.inputs import Array
from workbench.codegen.support.joint_laws import _InverseWishart, _Wishart
from workbench.codegen.support.law_interface import _draw, _Law, _summaries
from workbench.codegen.support.linear_algebra import _cholesky, _diagonal, _outer, _transposed
from workbench.codegen.support.quantiles import _Level
from workbench.codegen.support.shaken_arithmetic import _with_enough_digits

# A variable, its kind of law, and a formula for the parameters. Those of "normal" are the mean and the covariances of
# the rows and of the columns; those of "wishart" and "inverse wishart" are the degrees of freedom and the scale.
_ArrayLaw = tuple[str, str, Callable]


def _spread_law(kind: str, is_scalar: bool, freedom: Array, scale: Array) -> _Law:
    """A scalar is gamma or inverse gamma."""
    if is_scalar:
        rate, power = (1 / (2 * scale), 1) if kind == "wishart" else (scale / 2, -1)
        return _Gamma(freedom.item() / 2, rate.item(), power)
    return (_Wishart if kind == "wishart" else _InverseWishart)(freedom.item(), scale)


def _array_draws(laws: Sequence[_ArrayLaw], arguments: _ArrayArguments, count: int, rng: np.random.Generator) -> None:
    """Add `count` draws of each variable to the arguments, as rows. A Wishart law must be the same for all rows."""
    for name, kind, formula in laws:
        shape = (count, *arguments.shape(name), 1, 1)[:3]
        if not count:
            arguments.by_row[name] = np.empty(shape)
        elif kind == "normal":
            mean, *covariances = _with_enough_digits(formula, arguments.fixed, arguments.by_row)
            rows, columns = (_cholesky(_still_definite(covariance)) for covariance in covariances)
            arguments.by_row[name] = mean + rows @ rng.standard_normal(shape) @ _transposed(columns)
        else:
            (freedom,), (scale,) = _with_enough_digits(formula, arguments.fixed, {})
            law = _spread_law(kind, not arguments.shape(name), freedom, _still_definite(scale))
            arguments.by_row[name] = _draw(law, rng, shape, name)


def _predictive_draws(
    prior: Sequence[_ArrayLaw],
    likelihood: Sequence[_ArrayLaw],
    arguments: _ArrayArguments,
    count: int,
    each: int,
    rng: np.random.Generator,
) -> None:
    """The same for `each` observations under each of `count` parameters. Known values may have a row for each."""
    arguments.require_rows(each)
    known, arguments.by_row = arguments.by_row, {}
    _array_draws(prior, arguments, count, rng)
    arguments.by_row = {name: np.repeat(rows, each, 0) for name, rows in arguments.by_row.items()}
    arguments.by_row |= {name: np.tile(rows, (count, 1, 1)) for name, rows in known.items()}
    _array_draws(likelihood, arguments, count * each, rng)


def _array_summaries(laws: Sequence[_ArrayLaw], arguments: _ArrayArguments, question: str, *level: _Level) -> dict:
    """Of each entry. There is at most one Wishart law, and a normal variable after it is drawn given that variable.

    A covariance must then be a multiple of the variable that is inverse Wishart, or of the inverse of the one that is
    Wishart. Each of its diagonal entries is inverse gamma, so each entry of the normal variable is a Student t.
    """
    values, answers, shape_of_gamma = dict(arguments.fixed), {}, None
    for name, kind, formula in laws:
        parameters, shape = [result[0] for result in _with_enough_digits(formula, values, {})], arguments.shape(name)
        law: _Law
        if kind == "normal":
            mean, rows, columns = parameters
            mean, spread = mean.reshape(shape), _outer(_diagonal(rows), _diagonal(columns)).reshape(shape)
            law = _Normal(mean, spread) if shape_of_gamma is None else _Student(mean, spread, shape_of_gamma, 0.5)
        else:
            freedom, values[name] = parameters
            law = _spread_law(kind, not shape, *parameters)
            shape_of_gamma = (freedom.item() - len(values[name]) + 1) / 2
        (answers[name],) = _summaries([(law, shape)], question, *level)
    return answers
