"""One job for each model file, on every core, with the results in order."""

import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TypeVar

from workbench.language.errors import ModelError

Result = TypeVar("Result")
FEW = 2  # so many files are done sooner than workers start


def each_file(job: Callable[[Path], Result], paths: list[Path]) -> Iterator[Result | ModelError]:
    """A bad model, or one whose worker dies twice, gives its error in place of a result."""
    guarded = partial(_guarded, job)
    results = map(guarded, paths) if len(paths) <= FEW else _surviving(guarded, paths)
    for done, path in enumerate(paths):
        _progress(f"{done} of {len(paths)} done; now {path.stem}" * (len(paths) > FEW))
        result = next(results)
        _progress("")
        yield result


def _guarded(job: Callable[[Path], Result], path: Path) -> Result | ModelError:
    try:
        with redirect_stdout(sys.stderr):  # a model file may print
            return job(path)
    except ModelError as error:
        return error
    except OSError as error:
        return ModelError(str(error))
    except Exception:  # the other files are still done
        return ModelError(f"{path}: an error in the workbench itself\n{traceback.format_exc().rstrip()}")


def _progress(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)


def _surviving(job: Callable[[Path], Result], paths: list[Path]) -> Iterator[Result | ModelError]:
    """A dead worker takes its pool with it. The next file is then tried alone, and the others in a new pool."""
    from loky import BrokenProcessPool

    done, alone = 0, False
    while done < len(paths):
        try:
            for result in _in_pool(job, paths[done : done + 1 if alone else None]):
                done += 1
                yield result
            alone = False
        except BrokenProcessPool:
            if alone:
                yield ModelError(f"{paths[done]}: its process was killed, perhaps for want of memory")
            done, alone = done + alone, not alone


def _in_pool(job: Callable[[Path], Result], paths: list[Path]) -> Iterator[Result]:
    from loky import ProcessPoolExecutor, cpu_count

    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # workers inherit this, and leave Ctrl-C to us
    try:
        pool = ProcessPoolExecutor(min(cpu_count(), len(paths)))
        futures = [pool.submit(job, path) for path in paths]
    finally:
        signal.signal(signal.SIGINT, handler)
    try:
        yield from (future.result() for future in futures)
    finally:
        pool.shutdown(kill_workers=True)
