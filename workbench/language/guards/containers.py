"""Sets and dicts in a model file. They find a formula by its spelling, so `{0: 1}.get(k, 0)` would always be 0.

A formula may still be a key among formulas, as in an update. What depends on its value is refused.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from typing import Any

import sympy as sp

from workbench.language.guards.ties import has_formula, has_number, has_point_masses, is_formula, unseen
from workbench.language.guards.variables_used import FreeSymbols

_OF_TWO_SETS = {"isdisjoint", "issubset", "issuperset", "intersection", "difference", "symmetric_difference"}


def counted(members: Any, blind: str = "The length of a set") -> Any:
    """What `len` or a loop is given. How many members a set of counts has depends on their values."""
    if isinstance(members, Set | Counter | sp.FiniteSet) and not isinstance(members, FreeSymbols) and len(members) > 1:
        counts = [each for each in members if is_formula(each) and has_point_masses(each)]
        if counts and (counts[1:] or any(map(has_number, members))):
            raise unseen(blind, counts[0])
    return members


def calling(function: Any) -> Any:
    """What is called in place of a function. One that merges or matches its arguments checks them first."""
    if function is Counter:
        return lambda *given, **named: counted(Counter(*given, **named), "A Counter")
    if not (isinstance(members := getattr(function, "__self__", None), Set) and function.__name__ in _OF_TWO_SETS):
        return function

    def checked(*others: Any) -> object:
        others = tuple(list(each) if isinstance(each, Iterator) else each for each in others)
        for other in others:
            refuse_ties("A set", members, other)
        return function(*others)

    return checked


def table(value: object) -> object:
    """What a key is looked up in, such as a dict or a series of pandas."""
    return _ByNumber(value) if hasattr(type(value), "keys") else value


class _ByNumber:
    """A mapping that refuses a lookup whose answer depends on the value of a formula."""

    def __init__(self, entries: Any) -> None:
        self.entries = entries

    def __getattr__(self, name: str) -> Callable[..., object]:
        """A method such as `get` or `pop`, whose first argument is a key."""
        method = getattr(self.entries, name)

        def checked(*arguments: object, **options: object) -> object:
            for key in filter(_may_tie, arguments[:1]):
                if key not in self.entries:
                    refuse_ties("A dict", [key], self.entries.keys())
            return method(*arguments, **options)

        return checked if callable(method) else method

    def __getitem__(self, key: object) -> object:
        return self.__getattr__("__getitem__")(key)


def refuse_ties(blind: str, keys: Collection[object], members: Collection[object]) -> None:
    """Refuse to look for a formula among numbers, or for a number among formulas."""
    suspects = [*filter(has_formula, members)] if any(map(has_number, keys)) else []
    if any(map(has_formula, keys)) and any(map(has_number, members)):
        suspects += filter(has_formula, keys)
    if suspects:
        raise unseen(blind, suspects[0])


def refuse_ties_of_sets(left: Any, right: Any) -> None:
    """The operators `&`, `-` and `^` match the members of two sets. A dict's keys may also be matched with a list."""
    has_set = isinstance(left, Set) or isinstance(right, Set)
    if has_set and all(isinstance(side, Set | Mapping | list | tuple | range) for side in (left, right)):
        refuse_ties("A set", left, right)


def _may_tie(key: object) -> bool:
    """Whether it is made of numbers and formulas. A list of names or a slice, as a frame takes them, is not."""
    parts = key if isinstance(key, tuple) else [key]
    return not any(isinstance(part, list | slice) for part in parts) and (has_number(key) or has_formula(key))
