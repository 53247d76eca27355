"""Statements that a projective limit lives on a subspace. A model file names one `pullback`.

Keywords give the parameters their values, by name: a number, a formula in `D.i`, or a function of one or two points.
A formula may use scalars, and the claim is then made for all their values.
"""

from dataclasses import replace
from inspect import signature
from typing import Any

from sympy import Interval, S

from workbench.language.domains import read_domain
from workbench.language.symbols import Array, Declared
from workbench.language.translation import Translator
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

_ARGUMENTS = {1: [t.INDEX], 2: [t.sym("s"), t.sym("t")]}


class Pullback:
    space: statements.Subspace
    by_index = True  # whether formulas may use D.i; else they are functions of a point of the interval

    def __init__(self, of: Any, interval: Any, values: dict[str, Any]) -> None:
        self._translate = Translator()
        if not isinstance(interval, Interval):
            raise ModelError(f"{type(self).__name__} takes a SymPy Interval, not {interval!r}")
        self.of, self.interval = self._translate(of), read_domain(interval, self._translate)
        self.values = {name: self._formula(name, value) for name, value in values.items()}

    def _formula(self, name: str, value: Any) -> Term:
        if hasattr(value, "free_symbols") and not hasattr(value, "signature") or not callable(value):
            term = self._translate(value)
            if t.has_index(term) and not self.by_index:
                raise ModelError(f"give {name} as a function of the point, such as lambda t: t")
            return term
        count = len(value.signature if hasattr(value, "signature") else signature(value).parameters)
        if count not in _ARGUMENTS:
            raise ModelError(f"the function for {name} takes one point, or two for a matrix")
        return self._translate(value(*(Declared(str(k), term, real=True) for k, term in enumerate(_ARGUMENTS[count]))))

    def extended(self, spec: Spec) -> Spec:
        """The model, with the scalars that only this statement uses."""
        used = set(self._translate.used)
        while more := set().union(*(symbol.needs for symbol in used)) - used:
            used |= more
        declared = [s.meaning for s in sorted(used, key=lambda s: s.serial) if isinstance(s.meaning, Variable)]
        extended = replace(spec, variables=(*spec.variables, *(v for v in declared if v not in spec.variables)))
        validate(extended)
        return extended

    def statement(self, spec: Spec) -> statements.Pullback:
        """As plain data. A formula in one index, for a matrix, is its diagonal."""
        shapes = {variable.name: variable.shape for variable in spec.variables}
        for name in sorted(set(self.values) - set(shapes)):
            raise ModelError(f"the model has no variable {name!r}; it has {', '.join(shapes)}")
        s, other = _ARGUMENTS[2]
        values = {
            name: t.mul(t.at_index(term, s), ("eq", s, other))
            if shapes[name] == "matrix" and not {s, other} & set(t.walk(term))
            else term
            for name, term in self.values.items()
        }
        ends, closed = (
            (self.interval.low, self.interval.high),
            (not self.interval.low_open, not self.interval.high_open),
        )
        return statements.Pullback(self.space, self.of, values, ends, closed)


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
