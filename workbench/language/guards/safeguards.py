"""Safeguards against those steps of SymPy's automatic evaluation that change what a formula means.

SymPy evaluates a formula while the user writes it, and a wrong step leaves no trace in the result. So the steps are
stopped where they would happen. This affects only expressions in declared variables, and nothing else in a session.
`tests/language/test_translation.py` holds random formulas against plain numbers, and is how a new fault would be found.
"""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.core import exprtools
from sympy.functions.elementary.miscellaneous import MinMaxBase

from workbench.language.guards.hidden_parts import refuse_partial_changes
from workbench.language.guards.session_lookups import refuse_lookups_among_numbers
from workbench.language.guards.settling import refuse_settled_conditions
from workbench.language.guards.variables_used import find_whole_variables
from workbench.language.symbols import is_ours

# SymPy answers "no" for these when it means "not always". For example, it denies that binomial(k, 3) is non-negative,
# that gamma(2*k + 3/2) is positive and that rf(1/2, k) is ever a whole number.
_HASTY = (sp.binomial, sp.rf, sp.ff, sp.gamma, sp.loggamma, sp.beta)


def _trust_only_yes(function: Any) -> None:
    """Make the function say "unknown" wherever it would deny a property."""

    def cautious(ask: Callable[[sp.Expr], bool | None]) -> Callable[[sp.Expr], bool | None]:
        def answer(expression: sp.Expr) -> bool | None:
            found = ask(expression)
            return None if found is False and is_ours(expression) else found

        return answer

    for fact, ask in function._prop_handler.items():
        if f"_eval_is_{fact}" in vars(function):
            function._prop_handler[fact] = cautious(ask)


def _keep_as_written(function: Any, when: Callable[..., bool]) -> None:
    """Leave the function unevaluated at the arguments for which `when` holds."""
    evaluate = function.eval
    function.eval = classmethod(lambda _, *parts: None if is_ours(*parts) and when(*parts) else evaluate(*parts))


def _keep_poles(function: Any) -> None:
    """Leave the function unevaluated where SymPy would call it infinite, for one over that is 0 without a trace.

    It says so of binomial(-2, k) unless it knows that k is whole.
    """
    evaluate = function.eval

    def cautious(_: type, *parts: sp.Expr) -> sp.Expr | None:
        found = evaluate(*parts)
        is_infinite = isinstance(found, sp.Basic) and found.has(sp.zoo, sp.oo, -sp.oo, sp.nan)
        return None if is_infinite and is_ours(*parts) else found

    function.eval = classmethod(cautious)


def _keep_nested_extremes() -> None:
    """SymPy takes a bound from deep inside nested Min and Max for a bound on the whole."""
    collapse = MinMaxBase._collapse_arguments.__func__

    def collapse_unless_nested(function: type, parts: frozenset[sp.Expr], **options: bool) -> object:
        nested = any(isinstance(inner, MinMaxBase) for part in parts for inner in part.args)
        return list(sp.ordered(parts)) if nested and is_ours(*parts) else collapse(function, parts, **options)

    MinMaxBase._collapse_arguments = classmethod(collapse_unless_nested)


def _distrust_bounds_of_quotients() -> None:
    """SymPy bounds a formula by its value at the least values of its symbols, even in a denominator.

    So it takes 1/(i + size) for at least 1/2.
    """
    bound = exprtools._monotonic_sign

    def cautious(formula: sp.Expr) -> sp.Expr | None:
        is_compound = formula.is_Add or not formula.as_numer_denom()[1].is_number
        is_suspect = is_compound and len(formula.free_symbols) > 1 and not formula.is_polynomial()
        return None if is_suspect and is_ours(formula) else bound(formula)

    exprtools._monotonic_sign = cautious


def _is_merged_wrongly(dividend: sp.Expr, divisor: sp.Expr) -> bool:
    """Mod(2*Mod(k, 3), 3) would become 2*Mod(k, 3), and Mod(-x/2, x) would become -x/2."""
    ratio = dividend / divisor
    return dividend.has(sp.Mod) or bool(ratio.is_number and ratio.is_negative and not ratio.is_integer)


def _answer_in_sympy(function: type, comparison: str) -> None:
    """Make a comparison give SymPy's true or false. Max and Min crash on Python's."""
    compare = getattr(function, comparison)
    setattr(function, comparison, lambda left, right: sp.sympify(compare(left, right)))


def install() -> None:
    """Put the safeguards in place. This must happen once, before any variable is declared."""
    for function in _HASTY:
        _trust_only_yes(function)
    for function in (*_HASTY, sp.factorial, sp.zeta, sp.besseli, sp.besselk, sp.lowergamma, sp.uppergamma):
        _keep_poles(function)
    _keep_as_written(sp.Mod, _is_merged_wrongly)
    # A minus sign is pulled out of the argument as z**order/(-z)**order, which has no real value, or none at z = 0.
    _keep_as_written(sp.besseli, lambda order, z: not order.is_Integer and z.could_extract_minus_sign())
    _keep_nested_extremes()
    _distrust_bounds_of_quotients()
    refuse_settled_conditions()
    refuse_lookups_among_numbers()
    refuse_partial_changes()
    find_whole_variables()
    for comparison in ("__ge__", "__gt__"):
        _answer_in_sympy(sp.frac, comparison)
