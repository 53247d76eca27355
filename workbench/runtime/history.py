"""The batches of data that a process has seen."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


class History(Generic[Item]):
    """An immutable sequence that grows in constant time, because a longer one points to the shorter one it extends."""

    __slots__ = ("_before", "_length", "first", "last")
    first: Item
    last: Item
    _before: "History[Item]"

    def __init__(self) -> None:
        self._length = 0

    def added(self, item: Item) -> "History[Item]":
        longer = History[Item]()
        longer._before, longer.last, longer._length = self, item, self._length + 1
        longer.first = self.first if self else item
        return longer

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Item]:
        newest_first, history = [], self
        while history:
            newest_first.append(history.last)
            history = history._before
        return reversed(newest_first)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickled and copied as a flat list, since following the chain would exhaust the stack."""
        return _history_of, (list(self),)


def _history_of(items: Iterable[Item]) -> History[Item]:
    history = History[Item]()
    for item in items:
        history = history.added(item)
    return history
