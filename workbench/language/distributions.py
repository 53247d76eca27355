"""Named distributions. Each returns its density as a formula, so nothing is trusted by name.

The support is the declared domain, as with any density. Only `Uniform` and `Pareto`, whose ends are parameters, vanish
beyond them. A law of one number, given a whole vector, is the product over its coordinates, and a vector parameter then
gives each coordinate its own value. Parameters on which conventions differ are keywords.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from sympy import (
    Add,
    Expr,
    Float,
    MatAdd,
    MatMul,
    MatrixExpr,
    Mul,
    Rational,
    S,
    Symbol,
    besseli,
    binomial,
    cos,
    exp,
    factorial,
    gamma,
    log,
    pi,
    sqrt,
    sympify,
)

from workbench.language.guards.floats import as_parameter, read_float
from workbench.language.symbols import Array, Within, det, dot, multigamma, trace
from workbench.language.translation import Translator
from workbench.syntax.errors import ModelError

Density = Callable[..., Expr]


def _system(x: Any, shape: str) -> Any:
    """The index system of `x`, which must be a whole vector or matrix."""
    if not isinstance(x, MatrixExpr) or (x.cols == 1) != (shape == "vector") or x.rows == 1:
        raise ModelError(f"this distribution needs a whole {shape}, not {x}")
    return x.rows.owner


def _exact(value: Any) -> Any:
    """Each float as the decimal that it prints as, before any arithmetic can round it."""
    value = as_parameter(value) if isinstance(value, float) else sympify(value, strict=True)
    return value.xreplace({number: Rational(read_float(number)) for number in value.atoms(Float)})


def _entry(value: Any, system: Any) -> Expr:
    """Coordinate i of a linear combination of vectors. A number is the same at each coordinate."""
    value = _exact(value)
    if not isinstance(value, MatrixExpr):
        return value
    if isinstance(value, Array) and value.cols == 1:
        return value[system.i]
    if isinstance(value, MatAdd | MatMul) and value.cols == 1:
        return (Add if isinstance(value, MatAdd) else Mul)(*(_entry(part, system) for part in value.args))
    raise ModelError(f"independent coordinates take numbers and linear combinations of vectors, not {value}")


def _coordinatewise(density: Density) -> Density:
    """Let the density of one number take a whole vector too, as the product over its coordinates."""

    @wraps(density)
    def named(x: Any, *parameters: Any, **keywords: Any) -> Expr:
        system = _system(x, "vector") if isinstance(x, MatrixExpr) else None
        if not system and any(isinstance(value, MatrixExpr) for value in (*parameters, *keywords.values())):
            raise ModelError(f"{density.__name__} of one number takes numbers, such as a[i], not whole vectors")
        entries = [_entry(value, system) for value in (x, *parameters)]
        factor = density(*entries, **{name: _entry(value, system) for name, value in keywords.items()})
        return system.prod(factor, start=_start(x)) if system else factor

    return named


def _start(vector: MatrixExpr) -> int:
    return max(array.args[0].meaning.start for array in vector.atoms(Array))


def _inside(x: Expr, end: Expr, side: str) -> Expr:
    """1 where x is on the right side of its "low" or "high" end, which its domain may already say."""
    within = Within(x, end, Symbol(side))
    return within if Translator().is_implied(within) else within.indicator


@_coordinatewise
def Bernoulli(x: Any, p: Any) -> Expr:
    return p**x * (1 - p) ** (1 - x)


@_coordinatewise
def Binomial(x: Any, trials: Any, p: Any) -> Expr:
    return binomial(trials, x) * p**x * (1 - p) ** (trials - x)


@_coordinatewise
def Geometric(x: Any, p: Any) -> Expr:
    """The failures before the first success, from 0."""
    return p * (1 - p) ** x


@_coordinatewise
def NegativeBinomial(x: Any, successes: Any, p: Any) -> Expr:
    """The failures before so many successes, from 0."""
    return gamma(successes + x) / (gamma(successes) * factorial(x)) * p**successes * (1 - p) ** x


@_coordinatewise
def Poisson(x: Any, mean: Any) -> Expr:
    return mean**x * exp(-mean) / factorial(x)


@_coordinatewise
def Beta(x: Any, a: Any, b: Any) -> Expr:
    return gamma(a + b) / (gamma(a) * gamma(b)) * x ** (a - 1) * (1 - x) ** (b - 1)


@_coordinatewise
def Exponential(x: Any, *, rate: Any) -> Expr:
    return rate * exp(-rate * x)


@_coordinatewise
def Gamma(x: Any, shape: Any, *, rate: Any) -> Expr:
    return rate**shape * x ** (shape - 1) * exp(-rate * x) / gamma(shape)


@_coordinatewise
def InverseGamma(x: Any, shape: Any, *, scale: Any) -> Expr:
    return scale**shape * x ** (-shape - 1) * exp(-scale / x) / gamma(shape)


@_coordinatewise
def Weibull(x: Any, shape: Any, *, scale: Any) -> Expr:
    return shape / scale * (x / scale) ** (shape - 1) * exp(-((x / scale) ** shape))


@_coordinatewise
def Normal(x: Any, mean: Any, *, variance: Any) -> Expr:
    return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


@_coordinatewise
def LogNormal(x: Any, mean: Any, *, variance: Any) -> Expr:
    """The mean and the variance are those of log x."""
    return Normal(log(x), mean, variance=variance) / x


@_coordinatewise
def StudentT(x: Any, dof: Any, *, location: Any = S.Zero, scale: Any = S.One) -> Expr:
    constant = gamma((dof + 1) / 2) / (gamma(dof / 2) * sqrt(dof * pi) * scale)
    return constant * (1 + (x - location) ** 2 / (dof * scale**2)) ** (-(dof + 1) / 2)


@_coordinatewise
def VonMises(x: Any, direction: Any, concentration: Any) -> Expr:
    return exp(concentration * cos(x - direction)) / (2 * pi * besseli(0, concentration))


@_coordinatewise
def Uniform(x: Any, low: Any, high: Any) -> Expr:
    return _inside(x, low, "low") * _inside(x, high, "high") / (high - low)


@_coordinatewise
def Pareto(x: Any, shape: Any, *, least: Any) -> Expr:
    return _inside(x, least, "low") * shape * least**shape / x ** (shape + 1)


def Categorical(x: Any, p: Any) -> Expr:
    """For a `OneHot` vector."""
    D = _system(x, "vector")
    return D.prod(_entry(p, D) ** _entry(x, D))


def Multinomial(x: Any, trials: Any, p: Any) -> Expr:
    """For a vector on `Total(trials)`."""
    D = _system(x, "vector")
    return factorial(_exact(trials)) * D.prod(_entry(p, D) ** _entry(x, D) / factorial(_entry(x, D)))


def Dirichlet(x: Any, a: Any) -> Expr:
    D = _system(x, "vector")
    weight = _entry(a, D)
    return gamma(D.sum(weight)) * D.prod(_entry(x, D) ** (weight - 1) / gamma(weight))


def MultivariateNormal(x: Any, mean: Any, *, covariance: Any) -> Expr:
    """`mean` is a vector, or 0."""
    D, _ = _system(x, "vector"), _system(covariance, "matrix")
    covariance = _exact(covariance)
    if mean != 0:
        _system(mean, "vector")
        x = x - _exact(mean)
    return exp(-dot(x, covariance**-1 * x) / 2) / sqrt((2 * pi) ** D.size * det(covariance))


def MatrixNormal(x: Any, mean: Any, *, row_covariance: Any, column_covariance: Any) -> Expr:
    """`mean` is a matrix, or 0. The covariance of two entries is that of their rows times that of their columns."""
    for matrix in (x, row_covariance, column_covariance, *([mean] if mean != 0 else [])):
        _system(matrix, "matrix")
    (rows, columns), U, V = x.shape, _exact(row_covariance), _exact(column_covariance)
    if (U.shape, V.shape) != ((rows, rows), (columns, columns)) or getattr(mean, "shape", x.shape) != x.shape:
        raise ModelError(
            f"{x} is {rows} by {columns}, which its mean, row_covariance or column_covariance does not fit"
        )
    gap = x - _exact(mean) if mean != 0 else x
    constant = (2 * pi) ** (rows * columns / 2) * det(U) ** (columns / 2) * det(V) ** (rows / 2)
    return exp(-trace(V**-1 * gap.T * U**-1 * gap) / 2) / constant


def Wishart(x: Any, dof: Any, *, scale: Any) -> Expr:
    D, _, half = _system(x, "matrix"), _system(scale, "matrix"), _exact(dof) / 2
    scale = _exact(scale)
    constant = 2 ** (half * D.size) * det(scale) ** half * multigamma(half, D.size)
    return det(x) ** (half - (D.size + 1) / 2) * exp(-trace(scale**-1 * x) / 2) / constant


def LKJ(x: Any, eta: Any) -> Expr:
    """For a correlation matrix."""
    D, eta = _system(x, "matrix"), _exact(eta)
    shape = eta + (D.size - 1) / 2
    return gamma(shape) ** D.size / multigamma(shape, D.size) * det(x) ** (eta - 1)


def InverseWishart(x: Any, dof: Any, *, scale: Any) -> Expr:
    D, _, half = _system(x, "matrix"), _system(scale, "matrix"), _exact(dof) / 2
    scale = _exact(scale)
    constant = det(scale) ** half / (2 ** (half * D.size) * multigamma(half, D.size))
    return constant * det(x) ** (-half - (D.size + 1) / 2) * exp(-trace(scale * x**-1) / 2)
