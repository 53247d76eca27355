"""SymPy's questions of which variables a formula uses, as in `[f for f in factors if f.has(x)]`.

To SymPy, the x that a user holds is no part of x[i], and x[k] has nothing to do with x[z[n]]. A factor would then be
dropped without a trace. So a whole variable is found in its entries, and a doubtful question of one entry is refused.
"""

import sys
from functools import wraps
from typing import Any

import sympy as sp

from workbench.language.guards.callers import is_users
from workbench.language.guards.hidden_parts import as_entry, other_spelling
from workbench.language.symbols import Array, Declared, Subscripted, is_ours, symbol_of
from workbench.syntax.errors import ModelError


def _staying_free(method: str) -> Any:
    """An operator of sets. Its result is still about variables, and not their values, if it holds nothing else."""

    def combined(symbols: set[Any], other: object) -> object:
        members = getattr(set, method)(symbols, other)
        are_variables = members is not NotImplemented and all(isinstance(symbol_of(m), sp.Symbol) for m in members)
        return FreeSymbols(members) if are_variables else members

    return combined


class FreeSymbols(set[Any]):
    """Those of a formula, with each variable as its user holds it. For an entry, `in` answers as `has` does."""

    formula: sp.Basic | None = None  # None after an operation of sets

    __and__, __rand__ = _staying_free("__and__"), _staying_free("__rand__")
    __or__, __ror__ = _staying_free("__or__"), _staying_free("__ror__")
    __sub__, __rsub__ = _staying_free("__sub__"), _staying_free("__rsub__")

    def __contains__(self, item: object) -> bool:
        if (found := super().__contains__(item)) or not isinstance(item, Array | Subscripted):
            return found
        if self.formula is None and isinstance(entry := as_entry(item), Subscripted):
            raise ModelError(f"a set of variables holds no entry such as {entry}: ask for all of it, {entry.args[0]}")
        return self.formula is not None and _has(self.formula, item)


def _refuse_other_entries(formula: sp.Basic, patterns: list[object]) -> None:
    for pattern in patterns:
        if isinstance(pattern, sp.Basic) and (other := other_spelling(formula, pattern, patterns)) is not None:
            entry = as_entry(pattern)
            raise ModelError(
                f"SymPy cannot see whether {other} uses {entry}: ask for the whole variable, {entry.args[0]}"
            )


def _has(formula: sp.Basic, *given: object) -> bool:
    patterns = [symbol_of(each) for each in given]
    if not (found := formula.has(*patterns)):
        _refuse_other_entries(formula, patterns)
    return found


def _as_independent(formula: sp.Expr, *given: object, **options: object) -> object:
    patterns = [symbol_of(each) for each in given]
    _refuse_other_entries(formula, patterns)
    holders = [part for part in formula.atoms(Declared, Array) if part.has(*patterns)]
    return formula.as_independent(*patterns, *holders, **options)


def _free_symbols(formula: sp.Basic) -> FreeSymbols:
    symbols = {symbol_of(each) for each in formula.free_symbols}
    symbols = symbols.union(*(getattr(each, "hides", ()) for each in symbols))
    found = FreeSymbols(getattr(each, "whole", each) for each in symbols)
    found.formula = formula
    return found


def _for_users(original: Any, answer: Any) -> Any:
    """SymPy's own method, except where a user asks it of a formula in declared variables."""

    @wraps(original)
    def asked(formula: sp.Basic, *given: object, **options: object) -> object:
        is_users_question = is_users(sys._getframe(1)) and is_ours(formula)
        return (answer if is_users_question else original)(formula, *given, **options)

    return asked


def find_whole_variables() -> None:
    sp.Basic.has = _for_users(sp.Basic.has, _has)
    sp.Expr.as_independent = _for_users(sp.Expr.as_independent, _as_independent)
    sp.Basic.free_symbols = property(_for_users(sp.Basic.free_symbols.fget, _free_symbols))
