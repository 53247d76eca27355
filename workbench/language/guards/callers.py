"""Whose code a frame runs. The guards on Python and SymPy apply to the user's code alone."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

COMPARE = "__compare__"  # the name of its `Comparisons` in a model file, which no other namespace has


def is_library(frame: FrameType) -> bool:
    """Whether it runs SymPy or the workbench, on their own behalf."""
    is_theirs = frame.f_globals.get("__name__", "").startswith(("sympy.", "workbench."))
    return is_theirs and frame.f_code is not for_the_user.__code__


def is_users(frame: FrameType) -> bool:
    """Whether it runs the user's code, or a package such as NumPy to which the user may have given a formula."""
    return not is_library(frame) and frame.f_globals.get("__name__", "").split(".")[0] not in sys.stdlib_module_names


def for_the_user(operation: Callable[..., Any], *operands: object) -> Any:
    """Apply an operation that the user wrote, so that the guards apply to it."""
    return operation(*operands)
