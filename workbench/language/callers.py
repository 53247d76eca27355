"""Whose code a frame runs. The guards on Python and SymPy apply to the user's code alone."""

from types import FrameType

COMPARE = "__compare__"  # the name of its `Comparisons` in a model file, which no other namespace has


def is_users(frame: FrameType) -> bool:
    """Whether it runs a model file, a script or a notebook."""
    return COMPARE in frame.f_globals or frame.f_globals.get("__name__") == "__main__"


def is_library(frame: FrameType) -> bool:
    """Whether it runs SymPy or the workbench."""
    return frame.f_globals.get("__name__", "").startswith(("sympy.", "workbench."))
