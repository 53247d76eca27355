"""SymPy's substitution and calculus, where they would miss a part of a formula.

To SymPy, a covariance function or an entry h[t] of vectors is one symbol, and the i of a sum is as free as any other.
So `subs` would pass over the first and rewrite the second, and leave no trace. Nor does it know that x[i] is part of x.
Such a call is refused.
"""

import sys
from collections.abc import Collection, Iterator, Mapping
from functools import wraps
from typing import Any

import sympy as sp
from sympy.functions.elementary import piecewise

from workbench.language.guards.callers import is_library
from workbench.language.symbols import Array, Declared, Subscripted, symbol_of
from workbench.syntax.errors import ModelError


def _out_of_reach(formula: sp.Basic) -> Iterator[set[Declared]]:
    """For each part that has some, the declarations that it hides or binds."""
    for part in sp.preorder_traversal(formula):
        if hidden := getattr(part, "hides", None):
            yield hidden


def other_spelling(formula: sp.Basic, target: sp.Basic, targets: list[object]) -> sp.Basic | None:
    """A part that stays, although it may have an entry in common with the target, as x, x[1] and x[i] in a sum do."""
    is_of_vectors = as_entry(target) is not target  # then the variable's entries hide their subscripts, but bind none
    target, targets = as_entry(target), list(map(as_entry, targets))
    variable = _variable_of(target)
    if variable is None or variable in targets:
        return None
    bound = set().union(*(hidden for hidden in _out_of_reach(formula) if variable not in hidden or not is_of_vectors))
    for part in map(as_entry, sp.preorder_traversal(formula)):
        if _variable_of(part) == variable and part not in targets:
            is_shifted = not (part.is_Matrix or target.is_Matrix) and any(
                (here - there).is_nonzero for here, there in zip(part.args[1:], target.args[1:], strict=True)
            )
            if not is_shifted or part.has(*bound):
                return part
    return None


def as_entry(part: Any) -> Any:
    """An entry h[t] of vectors with its subscript in sight, as an entry of numbers has it. Anything else stays."""
    return getattr(symbol_of(part), "entry", part)


def _variable_of(part: sp.Basic) -> Declared | None:
    """That of a whole vector or matrix, or of one entry."""
    is_variable = isinstance(part, Array | Subscripted)
    return part.args[0] if is_variable else None


def _require_reachable(formula: object, targets: list[object]) -> None:
    if not isinstance(formula, sp.Basic):
        return
    symbols = formula.atoms(sp.Symbol)
    by_name = {str(target) for target in targets if type(target) in (str, sp.Symbol)}
    by_name -= {symbol.name for symbol in symbols if not isinstance(symbol, Declared)}
    for name in by_name & {symbol.name for symbol in symbols}:
        raise ModelError(f"SymPy cannot replace or vary {name} by its name: give the variable that you declared")
    for target in (target for target in targets if isinstance(target, sp.Basic)):
        if (missed := other_spelling(formula, target, targets)) is not None:
            raise ModelError(
                f"SymPy cannot replace or vary {target} here: it would pass over {missed}. "
                f"Write the formula as a Python function of {target}, and call that"
            )
        wanted = target.atoms(Declared)
        if wanted and any(wanted <= hidden for hidden in _out_of_reach(formula)):
            raise ModelError(
                f"SymPy cannot replace or vary {target} here: a sum binds it, or it stands within a covariance "
                "function, a sum over sets or the subscript of a vector. Write the formula as a Python function "
                f"of {target}, and call that"
            )


def _replaced(first: object, *others: object, **_: object) -> list[object]:
    """The old expressions, in any of the ways in which they can be given."""
    if others:
        return [first]
    if isinstance(first, Mapping | sp.Dict):
        return list(first)
    return [pair[0] for pair in first] if isinstance(first, Collection) else []


def _guard_replacing(kind: type, method: str) -> None:
    """SymPy itself may treat such a symbol as independent of all others, since that only loses knowledge."""
    original = getattr(kind, method)

    @wraps(original)
    def checked(formula: sp.Basic, *arguments: Any, **options: Any) -> Any:
        if arguments and not is_library(sys._getframe(1)):
            arguments = tuple(list(each) if isinstance(each, Iterator) else each for each in arguments)
            _require_reachable(formula, _replaced(*arguments))
        return original(formula, *arguments, **options)

    setattr(kind, method, checked)


def _guard_varying(kind: type, formula_at: int, variables_at: slice) -> None:
    """The two positions are among the arguments that make an expression of this kind."""
    original = kind.__new__

    def checked(cls: type, *arguments: Any, **options: Any) -> Any:
        if formula_at < len(arguments):
            variables = [part for each in arguments[variables_at] for part in _variables(each, kind)]
            _require_reachable(arguments[formula_at], variables)
        return original(cls, *arguments, **options)

    kind.__new__ = checked  # type: ignore[assignment]


def _variables(given: object, kind: type) -> list[object]:
    """A tuple has the arguments of a Lambda; otherwise a variable, and then its limits or its order."""
    if isinstance(given, tuple | list | sp.Tuple):
        return list(given) if kind is sp.Lambda else list(given)[:1]
    return [given]


def _keep_pieces(step: str) -> None:
    """SymPy's `simplify` puts the equations of a condition into its piece, and would rewrite the i of a sum there."""
    original = getattr(piecewise, step)

    def cautious(pieces: list[sp.Basic]) -> list[sp.Basic]:
        is_fragile = any(any(_out_of_reach(piece)) for piece in pieces)
        return pieces if is_fragile else original(pieces)

    setattr(piecewise, step, cautious)


def _leave_constancy_open() -> None:
    """SymPy's `simplify` asks whether a formula is constant, by varying each symbol, even the i of a sum."""
    original = sp.Expr.is_constant

    @wraps(original)
    def cautious(formula: sp.Expr, *variables: object, **options: object) -> object:
        return None if any(_out_of_reach(formula)) else original(formula, *variables, **options)

    sp.Expr.is_constant = cautious


def refuse_partial_changes() -> None:
    _leave_constancy_open()
    for step in ("_piecewise_simplify_eq_and", "_piecewise_simplify_equal_to_next_segment"):
        _keep_pieces(step)
    for method in ("subs", "xreplace", "replace"):
        _guard_replacing(sp.Basic, method)
    _guard_replacing(sp.Atom, "xreplace")
    for kind in (sp.Derivative, sp.Integral, sp.Sum, sp.Product):
        _guard_varying(kind, 0, slice(1, None))
    _guard_varying(sp.Limit, 0, slice(1, 2))
    _guard_varying(sp.Lambda, 1, slice(0, 1))
