"""What a command's arguments name: model files, a time limit, and a folder to write to."""

from argparse import Namespace
from pathlib import Path

from workbench.cli.main import TIMEOUT
from workbench.language.loading import BUNDLED, model_files
from workbench.prover.search import SECONDS
from workbench.syntax.errors import ModelError


def files(arguments: Namespace) -> list[Path]:
    targets = [*arguments.targets, *([BUNDLED] if arguments.all else [])]
    if not targets:
        raise ModelError("name a model file, a folder or a bundled model, or pass --all")
    return list({path.resolve(): path for target in targets for path in model_files(target)}.values())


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
