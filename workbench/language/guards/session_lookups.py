"""Lookups of a count among numbers, such as `k in {0}`, in code that no rewriting reaches: that of a session.

Python only asks the variable for its hash, and then finds nothing. So the hash looks at the expression that asks.
"""

import dis
import sys
from collections.abc import Mapping, Set
from functools import lru_cache
from types import CodeType, FrameType

import sympy as sp

from workbench.language.guards.callers import COMPARE, is_users
from workbench.language.guards.ties import has_number, has_point_masses, unseen
from workbench.language.symbols import Declared, RealNode

_LOOKUPS = ("CONTAINS_OP", "BINARY_SUBSCR", "PRECALL", "CALL")
_DISPLAYS = ("BUILD_SET", "BUILD_MAP", "BUILD_CONST_KEY_MAP")


@lru_cache(maxsize=256)
def _steps_of_lookup(code: CodeType, offset: int) -> list[dis.Instruction]:
    """The instructions of the expression that is being evaluated, if that may be a lookup."""
    steps = [step for step in dis.get_instructions(code) if step.offset <= offset and step.positions]
    if steps[-1].opname not in _LOOKUPS:
        return []
    start = _start(steps[-1])
    first = next(place for place, step in enumerate(steps) if _start(step) >= start)
    if steps[first].opname in ("LOAD_METHOD", "LOAD_ATTR"):  # a method on a line of its own, after its owner
        start = _start(steps[first - 1])
    return [step for step in steps if _start(step) >= start]


def _start(step: dis.Instruction) -> tuple[int, int]:
    assert step.positions
    return step.positions.lineno or 0, step.positions.col_offset or 0


def _looks_among_numbers(caller: FrameType) -> bool:
    """Whether the expression writes out a set or dict with numbers, or names one that has them as keys."""
    steps = _steps_of_lookup(caller.f_code, caller.f_lasti)
    constants = [step.argval for step in steps if step.opname == "LOAD_CONST"]
    values = {**caller.f_globals, **caller.f_locals} if steps else {}
    named = [values.get(step.argval) for step in steps if isinstance(step.argval, str)]
    keys = [key for each in constants + named if isinstance(each, Set | Mapping) for key in each]
    if any(step.opname in _DISPLAYS for step in steps):
        keys += constants
    return any(map(has_number, keys))


def _checked_hash(formula: sp.Expr) -> int:
    caller = sys._getframe(1)
    is_unwatched = is_users(caller) and COMPARE not in caller.f_globals
    if is_unwatched and _looks_among_numbers(caller) and has_point_masses(formula):
        raise unseen("A set or dict", formula)
    return sp.Expr.__hash__(formula)


def refuse_lookups_among_numbers() -> None:
    for kind in (Declared, RealNode):
        kind.__hash__ = _checked_hash  # type: ignore[assignment]
