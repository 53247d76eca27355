"""What the commands say on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

BAD_USAGE = 2  # the exit status after a complaint


def complain(problem: Exception | str) -> None:
    if isinstance(problem, OSError) and problem.filename:
        problem = f"{problem.filename}: {problem.strerror}"
    print(f"workbench: {problem}", file=sys.stderr)


@contextmanager
def progress(line: str) -> Iterator[None]:
    """On a terminal, the line stands while the block runs."""
    shown = bool(line) and sys.stderr.isatty()
    print(line * shown, end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print("\r\033[K" * shown, end="", file=sys.stderr, flush=True)
