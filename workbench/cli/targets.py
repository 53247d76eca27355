"""The model files that a command's arguments name."""

from argparse import Namespace
from pathlib import Path

from workbench.language.errors import ModelError
from workbench.language.loading import BUNDLED, model_files


def files(arguments: Namespace) -> list[Path]:
    targets = [*arguments.targets, *([BUNDLED] if arguments.all else [])]
    if not targets:
        raise ModelError("name a model file, a folder or a bundled model, or pass --all")
    return list({path.resolve(): path for target in targets for path in model_files(target)}.values())


def distinct_names(paths: list[Path]) -> None:
    """Output files are named after the models, so two of one name would overwrite each other's."""
    seen: dict[str, Path] = {}
    for path in paths:
        if seen.setdefault(path.stem, path) != path:
            raise ModelError(f"{seen[path.stem]} and {path} have the same name; write them to different folders")
