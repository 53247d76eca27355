"""What a command's arguments name: model files, a time limit, and a folder to write to."""

import signal
import sys
import traceback
from argparse import Namespace
from pathlib import Path
from types import FrameType

from workbench.cli import TIMEOUT
from workbench.finding import BUNDLED, BUNDLED_JOINTS, model_files
from workbench.language.loading import load
from workbench.language.models import Checkable
from workbench.prover.search import SECONDS
from workbench.syntax.errors import ModelError

LEAST_FOR_LOADING = 2.0  # processor seconds, which a model file's own imports may need


class _LoadingTooLong(BaseException):
    """It is no `Exception`, so that neither SymPy nor the model file catches it. Its argument is the line reached."""


def files(arguments: Namespace) -> list[Path]:
    """The model files that the targets name, each once."""
    targets = [*arguments.targets, *([BUNDLED, BUNDLED_JOINTS] if arguments.all else [])]
    if not targets:
        raise ModelError("name a model file, a folder or a bundled model, or pass --all")
    return list({path.resolve(): path for target in targets for path in model_files(target)}.values())


def loaded(arguments: Namespace, path: Path) -> Checkable:
    """A file's model, within --timeout. SymPy evaluates what it can as the file runs, which may take without end."""
    if sys.platform == "win32":  # which has no timer for processor time
        return load(path)
    limit = min(max(arguments.timeout, LEAST_FOR_LOADING), 1e8)

    def stop(_: int, frame: FrameType | None) -> None:
        stack = [(each.f_code, line) for each, line in traceback.walk_stack(frame)]
        if any(code is load.__code__ for code, _ in stack):  # a late signal, as huge numbers are freed, does nothing
            raise _LoadingTooLong(next((line for code, line in stack if code.co_filename == str(path)), 1))

    before = signal.signal(signal.SIGPROF, stop)
    try:
        signal.setitimer(signal.ITIMER_PROF, limit, 0.1)  # it repeats, in case a bare `except` swallows it
        return load(path)
    except _LoadingTooLong as stopped:
        raise ModelError(
            f"{path}:{stopped}: loading took more than {limit:g} processor seconds; "
            "look for a huge number that SymPy multiplies out, or raise --timeout"
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def seconds(arguments: Namespace) -> float:
    """For each stage of a claim's search. Together the stages stay within --timeout."""
    return SECONDS * arguments.timeout / TIMEOUT


def check_folder(folder: Path, paths: list[Path]) -> None:
    """For files that are named after the models: two of one name would overwrite each other's."""
    seen: dict[str, Path] = {}
    for path in paths:
        if seen.setdefault(path.stem, path) != path:
            raise ModelError(f"{seen[path.stem]} and {path} have the same name; write them to different folders")
    if folder.is_file():
        raise ModelError(f"{folder} is a file, and the output needs a folder")
