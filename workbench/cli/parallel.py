"""One job for each model file, on every core, with the results in order."""

import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TypeVar

from workbench.cli.notices import BAD_USAGE, complain, progress
from workbench.syntax.errors import ModelError

Result = TypeVar("Result")
FEW = 2  # so many files are done sooner than workers start


def each_file(job: Callable[[Path], Result], paths: list[Path]) -> Iterator[Result | None]:
    """A bad model, or one whose worker dies twice, has its error printed and gives None."""
    guarded, many = partial(_guarded, job), len(paths) > FEW
    with closing(_surviving(guarded, paths) if many else (guarded(path) for path in paths)) as results:  # type: ignore[type-var]
        for done, path in enumerate(paths):
            with progress(f"{done} of {len(paths)} done; now {path.stem}" * many):
                result = next(results)
            if isinstance(result, Exception):
                complain(result)
            yield None if isinstance(result, Exception) else result


def print_each(job: Callable[[Path], str], paths: list[Path], gap: str = "") -> int:
    """Prints each job's text, if it has any, and returns the exit status."""
    status, before = 0, ""
    for text in each_file(job, paths):
        if text:
            print(before + text, flush=True)
            before = gap
        status = BAD_USAGE if text is None else status
    return status


def _guarded(job: Callable[[Path], Result], path: Path) -> Result | Exception:
    try:
        with redirect_stdout(sys.stderr):  # a model file may print
            return job(path)
    except (ModelError, OSError) as error:
        return error
    except Exception:  # the other files are still done
        return ModelError(f"{path}: an error in the workbench itself\n{traceback.format_exc().rstrip()}")


def _surviving(job: Callable[[Path], Result], paths: list[Path]) -> Iterator[Result | Exception]:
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
    """The results from new worker processes. `kill` unwinds this one as Ctrl-C does, so that it stops them first."""
    from loky import ProcessPoolExecutor, cpu_count

    workers = min(cpu_count(), len(paths))
    warnings.filterwarnings("ignore", "A worker", module="loky")  # it replaces one that has grown, and loses no job
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),))
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with _interrupts_held():  # a worker takes a while to reach its initializer
            futures = [pool.submit(job, path) for path in paths]
        yield from (future.result() for future in futures)
    finally:
        pool.shutdown(kill_workers=True)  # needs psutil, or else the program pgrep
        signal.signal(signal.SIGTERM, before)


def _start_worker(command: int) -> None:
    """A worker leaves Ctrl-C to the command's process, and ends if that is killed before it can stop its workers."""
    import psutil

    def watch() -> None:
        while (parent := psutil.Process().parent()) and parent.pid == command:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C waits until the end of this block, and for good in a process that starts in it."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it would let Ctrl-C through again
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
