"""`workbench explain`."""

import gc
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from workbench.cli import targets
from workbench.cli.parallel import each_file
from workbench.language.errors import ModelError
from workbench.report.explaining import explain, save, write
from workbench.report.writers.site import Card, index, page_name


def run(arguments: Namespace) -> int:
    gc.set_threshold(200_000)  # collecting while matplotlib and SciPy load would take a fifth of the time
    paths, out = targets.files(arguments), arguments.out
    if not out.suffix or out.is_dir():
        return _site(paths, arguments)
    if len(paths) > 1:
        raise ModelError(f"{out} can hold one model, and there are {len(paths)}; give a folder as --out for a site")
    print(explain(paths[0], out, arguments.fragment))
    return 0


def _site(paths: list[Path], arguments: Namespace) -> int:
    """A bad model is reported and left out."""
    if arguments.fragment:
        raise ModelError("--fragment is for an output that ends in .tex")
    targets.distinct_names(paths)
    results = list(each_file(partial(_page, arguments.out), paths))
    errors = [result for result in results if isinstance(result, ModelError)]
    for error in errors:
        print(f"workbench: {error}", file=sys.stderr)
    save(arguments.out / "index.html", index([result for result in results if isinstance(result, Card)]))
    print(arguments.out / "index.html")
    return 2 if errors else 0


def _page(folder: Path, path: Path) -> Card:
    return Card.of(write(path, folder / page_name(path.stem), in_site=True))
