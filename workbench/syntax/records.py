"""Frozen dataclasses as JSON, and back. Reading runs no code but the constructors of the classes that are offered."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import TypeAlias

Json: TypeAlias = None | bool | int | str | list["Json"] | dict[str, "Json"]


def to_json(value: object, name_of: Callable[[type], str] = lambda kind: kind.__name__) -> Json:
    """A record is an object that names its class, and leaves out the fields that have their defaults."""
    if is_dataclass(value) and not isinstance(value, type):
        given = [(field.name, getattr(value, field.name), field.default) for field in fields(value)]
        own = {name: to_json(part, name_of) for name, part, default in given if default is MISSING or part != default}
        return {"record": name_of(type(value)), **own}
    if isinstance(value, Mapping):
        return {"entries": [[key, to_json(part, name_of)] for key, part in value.items()]}
    if isinstance(value, tuple | list):
        return [to_json(part, name_of) for part in value]
    if value is None or isinstance(value, int | str):
        return value
    raise TypeError(f"a {type(value).__name__} is not plain data")


def from_json(tree: object, class_of: Callable[[str], type]) -> object:
    """Undo `to_json`. Sequences become tuples."""
    match tree:
        case {"record": str(name), **own}:
            return class_of(name)(**{str(key): from_json(part, class_of) for key, part in own.items()})
        case {"entries": [*pairs]}:
            return {key: from_json(part, class_of) for key, part in pairs}
        case [*parts]:
            return tuple(from_json(part, class_of) for part in parts)
        case None | int() | str():
            return tree
    raise TypeError(f"{tree!r} is not plain data")
