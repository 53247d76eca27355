"""How a sampler's functions are compiled."""

import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numba
import numpy as np

DIGEST = "support"  # each sampler has its own


def _compiled(function: Callable[..., Any], inline: bool = False, may_reorder: bool = False) -> Any:
    """Compile on the first call, and keep the machine code beside this file.

    Numba's cache finds a function by the name of its module, so that name is made unique and importable.
    A support routine for arrays is only called from compiled code, so it needs no wrapper.
    """
    function.__module__ = f"_sampler_{DIGEST[:16]}"
    sys.modules.setdefault(function.__module__, ModuleType(function.__module__))
    liberties = {"contract", "reassoc", "nsz"} if may_reorder else {"contract"}
    cache = os.path.isfile(function.__code__.co_filename)
    is_inner = function.__name__.startswith("_") and np.ndarray in function.__annotations__.values()
    options = {"no_cpython_wrapper": is_inner, "no_cfunc_wrapper": True, "forceinline": inline, "fastmath": liberties}
    return numba.njit(function, cache=cache and function.__name__[0] != "_", nogil=True, error_model="numpy", **options)


def _inlined(function: Callable[..., Any]) -> Any:
    return _compiled(function, inline=True)


def _reordered(function: Callable[..., Any]) -> Any:
    """The terms of a sum may be added in any order, so that the processor can add several at once."""
    return _compiled(function, may_reorder=True)
