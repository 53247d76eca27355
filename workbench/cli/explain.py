"""`workbench explain`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from workbench.cli import targets
from workbench.cli.list import title_of
from workbench.cli.notices import BAD_USAGE
from workbench.cli.parallel import each_file, print_each
from workbench.files import write_text
from workbench.report.explaining import explain, write
from workbench.report.writers.html import page_name
from workbench.report.writers.site import Card, index, is_foreign
from workbench.syntax.errors import ModelError


def run(arguments: Namespace) -> int:
    paths, out = targets.files(arguments), arguments.out
    if not out.suffix or out.is_dir():
        return _site(paths, arguments)
    if len(paths) > 1:
        raise ModelError(f"{out} can hold one model, and there are {len(paths)}; give a folder as --out for a site")
    return print_each(partial(_explain_file, arguments), paths)


def _explain_file(arguments: Namespace, path: Path) -> str:
    return str(explain(targets.loaded(arguments, path), arguments.out, arguments.fragment, targets.seconds(arguments)))


def _site(paths: list[Path], arguments: Namespace) -> int:
    """A bad model is reported and left out."""
    if arguments.fragment:
        raise ModelError("--fragment is for an output that ends in .tex")
    front = arguments.out / "index.html"
    for page in filter(is_foreign, [front, *(arguments.out / page_name(path.stem) for path in paths)]):
        raise ModelError(f"{page} exists and was not written by `workbench explain`; choose another folder")
    targets.check_folder(arguments.out, paths)
    titles = {path.stem: title_of(path).removesuffix(".") for path in paths}
    cards = [card for card in each_file(partial(_page, arguments, titles), paths) if card]
    if cards:
        write_text(front, index(cards))
        print(front)
    return 0 if len(cards) == len(paths) else BAD_USAGE


def _page(arguments: Namespace, titles: dict[str, str], path: Path) -> Card:
    model, page = targets.loaded(arguments, path), arguments.out / page_name(path.stem)
    return Card.of(write(model, page, seconds=targets.seconds(arguments), site=titles))
