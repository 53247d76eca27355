"""How a sampler's functions are compiled."""

import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numba

DIGEST = "support"  # each sampler has its own


def _compiled(function: Callable[..., Any], inline: str = "never", may_reorder: bool = False) -> Any:
    """Compile on the first call, and keep the machine code beside this file.

    Numba's cache finds a function by the name of its module, so that name is made unique and importable.
    """
    function.__module__ = f"_sampler_{DIGEST[:16]}"
    sys.modules.setdefault(function.__module__, ModuleType(function.__module__))
    liberties = {"contract", "reassoc", "nsz"} if may_reorder else {"contract"}
    cache = os.path.isfile(function.__code__.co_filename)
    return numba.njit(function, cache=cache, nogil=True, error_model="numpy", fastmath=liberties, inline=inline)


def _inlined(function: Callable[..., Any]) -> Any:
    return _compiled(function, inline="always")


def _reordered(function: Callable[..., Any]) -> Any:
    """The terms of a sum may be added in any order, so that the processor can add several at once."""
    return _compiled(function, may_reorder=True)
