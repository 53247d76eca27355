"""The ways in which a kernel step can fail, and the clock. No failure is evidence against a claim."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from workbench.syntax.terms import Term


class Unable(Exception):
    """The step is not justified. `left` is the value that remained, and `right` what it should have equalled.

    Both are a `Value` or None. That type cannot be named here, since values raise these errors.
    """

    def __init__(self, reason: str, left: Any = None, right: Any = None) -> None:
        super().__init__(reason)
        self.reason, self.left, self.right = reason, left, right
        self.case: tuple[tuple[Term, int], ...] = ()  # the signs that were assumed where it failed


class Undecided(Unable):
    """The step needs the sign of `left`, which a split into cases may settle."""


class Unreadable(Unable):
    """A term has a part that has no value in this lemma."""


class Impossible(Exception):
    """No point satisfies the assumptions of the current case."""


class Divergent(Unable):
    """An integral was shown to be infinite."""


class OutOfTime(Exception):
    """The time allowed by `time_limit` has passed."""


@dataclass
class _Deadline:
    processor_time: float
    next_reading: float = 0.0  # on the wall clock


_deadline: ContextVar[_Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Allow this much processor time of this thread, so that a busy machine changes no verdict.

    The garbage collector waits meanwhile. In a large program, one of its passes can take longer than a whole search.
    """
    outer, end = _deadline.get(), time.thread_time() + seconds
    soonest = _Deadline(end, time.monotonic() + seconds)
    token = _deadline.set(outer if outer and outer.processor_time < end else soonest)
    if was_collecting := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        _deadline.reset(token)
        if was_collecting:
            gc.enable()


def check_clock() -> None:
    """Processor time is slow to read, and never outruns the wall clock. So it is read only once it may be used up."""
    deadline = _deadline.get()
    if deadline is not None and time.monotonic() >= deadline.next_reading:
        left = deadline.processor_time - time.thread_time()
        if left < 0:
            raise OutOfTime
        deadline.next_reading = time.monotonic() + left
