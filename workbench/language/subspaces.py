"""Statements that a projective limit lives on a subspace. A model file names one `pullback`.

Keywords give the parameters their values, by name: a number, a formula in `D.i`, or a function of one or two points.
A formula may use scalars, and the claim is then made for all their values.
"""

from dataclasses import replace
from typing import Any

from sympy import Interval, Lambda, S

from workbench.language.domains import read_domain
from workbench.language.symbols import Array, Declared, declared_with
from workbench.language.systems import required_arguments
from workbench.language.translation import Translator
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

_S, _T = t.sym("s"), t.sym("t")
_POINTS: dict[int, list[Term]] = {1: [t.INDEX], 2: [_S, _T]}  # what stands for the points, by their number


class Pullback:
    """A subspace, and the values of the parameters for which the limit is claimed to live on it."""

    space: statements.Subspace
    by_index = True  # whether formulas may use D.i; else they are functions of a point of the interval

    def __init__(self, of: Any, interval: Any, values: dict[str, Any]) -> None:
        self._translate = Translator()
        if not isinstance(interval, Interval):
            raise ModelError(f"{type(self).__name__} takes a SymPy Interval, not {interval!r}")
        self.of, self.interval = self._translate(of), read_domain(interval, self._translate)
        self.values = {name: self._formula(name, value) for name, value in values.items()}
        self._of_two_points = {name for name, value in values.items() if _count_points(value) == 2}

    def _formula(self, name: str, value: Any) -> Term:
        """The value of one parameter, as a formula in i or, if it is a function of two points, in s and t."""
        count = _count_points(value)
        if count is None:
            term = self._translate(value)
            if t.has_index(term) and not self.by_index:
                raise ModelError(f"give {name} as a function of the point, such as lambda t: t")
            return term
        if count not in _POINTS:
            raise ModelError(f"the function for {name} takes one point, or two for a matrix")
        points = [Declared("st"[k] if k < 2 else str(k), t.sym(f"point {k}"), real=True) for k in range(count)]
        term = self._translate(value(*points))
        if t.contains(term, *t.BINDERS) or (t.has_index(term) and (count == 2 or not self.by_index)):
            raise ModelError(f"the function for {name} may use its points and scalars, and not D.i, D.sum or D.prod")
        return t.replace(term, {t.sym(f"point {k}"): point for k, point in enumerate(_POINTS[count])})

    def extended(self, spec: Spec) -> Spec:
        """The model, with the scalars that only this statement uses."""
        declared = [s.meaning for s in declared_with(self._translate.used) if isinstance(s.meaning, Variable)]
        extended = replace(spec, variables=(*spec.variables, *(v for v in declared if v not in spec.variables)))
        validate(extended)
        return extended

    def statement(self, spec: Spec) -> statements.Pullback:
        """As plain data. A formula in one index, for a matrix, is its diagonal."""
        shapes = {variable.name: variable.shape for variable in spec.variables}
        for name in sorted(set(self.values) - set(shapes)):
            raise ModelError(f"the model has no variable {name!r}; it has {', '.join(shapes)}")
        values = {name: self._value_of(spec[name]) for name in self.values}
        ends, closed = (
            (self.interval.low, self.interval.high),
            (not self.interval.low_open, not self.interval.high_open),
        )
        return statements.Pullback(self.space, self.of, values, ends, closed)

    def _value_of(self, variable: Variable) -> Term:
        name, term = variable.name, self.values[variable.name]
        if t.contains(term, "column", "diag", "eye", "matrix", "gram"):
            raise ModelError(f"give {name} by its entries: as a number, a formula in D.i or a function of points")
        if name in self._of_two_points and variable.shape != "matrix":
            raise ModelError(f"{name} is a {variable.shape}, and only a matrix is a function of two points")
        if variable.shape == "scalar" and t.has_index(term):
            raise ModelError(f"{name} is a scalar, and has the same value at every point")
        if variable.shape == "matrix" and name not in self._of_two_points:
            return t.mul(t.at_index(term, _S), t.eq(_S, _T))
        return term


def _count_points(value: Any) -> int | None:
    """How many points a parameter's value takes, if it is a function."""
    if isinstance(value, Lambda):
        return len(value.signature)
    return required_arguments(value) if callable(value) and not hasattr(value, "free_symbols") else None


def _coordinate(vector: Any) -> Any:
    if not isinstance(vector, Array) or vector.cols != 1:
        raise ModelError(f"{vector} is not a vector made by D.vector(...)")
    return vector.args[0]


class SquareSummable(Pullback):
    """The vector lies in l2."""

    space = "square-summable"

    def __init__(self, vector: Array, /, **values: Any) -> None:
        super().__init__(_coordinate(vector), S.Reals, values)


class FinitelyMany(Pullback):
    """The event, a condition on coordinate i or a formula that is then not 0, happens at finitely many i."""

    space = "finitely many"

    def __init__(self, event: Any, /, **values: Any) -> None:
        if isinstance(event, Array | bool):
            raise ModelError("an event is a formula in one coordinate, such as x[i] > 0 or sympy.Ne(k[i], i)")
        super().__init__(event, S.Reals, values)


class ContinuousPaths(Pullback):
    """The vector, indexed by the rational points of the interval, extends to a continuous function on it."""

    space, by_index = "continuous", False

    def __init__(self, vector: Array, interval: Interval = S.Reals, /, **values: Any) -> None:
        super().__init__(_coordinate(vector), interval, values)


class CountablyAdditive(Pullback):
    """The masses of the blocks, which are unions of intervals (s, t] with rational ends, come from a measure.

    The base measure is given by its distribution function: the mass up to and including t.
    """

    space, by_index = "countably additive", False

    def __init__(self, vector: Array, interval: Interval = S.Reals, /, **values: Any) -> None:
        super().__init__(_coordinate(vector), interval, values)
