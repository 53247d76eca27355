"""Proposals, and the failures that end one attempt but not the search."""

from collections.abc import Iterable, Iterator
from typing import Any

from workbench.kernel.errors import Impossible, Unable

Method = dict[str, Any]
# A search that trips over an odd formula has no proposal, which is no reason to end the check.
FAILURES = (Unable, Impossible, ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


def safely(methods: Iterable[Method], failures: list[Unable]) -> Iterator[Method]:
    """The proposals made before the search that makes them fails."""
    try:
        for method in methods:  # noqa: UP028 (`yield from` would close a search that a later stage resumes)
            yield method
    except FAILURES as failure:
        failures.extend([failure] if isinstance(failure, Unable) else [])
