"""The ways in which a kernel step can fail. None of them is evidence against a claim."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any


class Unable(Exception):
    """The step is not justified. `left` is the value that remained, and `right` what it should have equalled."""

    def __init__(self, reason: str, left: Any = None, right: Any = None) -> None:
        super().__init__(reason)
        self.reason, self.left, self.right = reason, left, right
        self.case: Any = ()  # the assumptions under which it failed


class Undecided(Unable):
    """The step needs the sign of `left`, which a split into cases may settle."""


class Impossible(Exception):
    """No point satisfies the assumptions of the current case."""


class Divergent(Unable):
    """An integral was shown to be infinite."""


class OutOfTime(Exception):
    """The time allowed by `time_limit` has passed."""


_deadline = ContextVar("deadline", default=float("inf"))


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """In processor time of this thread, so that a busy machine changes no verdict."""
    token = _deadline.set(min(_deadline.get(), time.thread_time() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def check_clock() -> None:
    if time.thread_time() > _deadline.get():
        raise OutOfTime
