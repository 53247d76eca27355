"""`explain`: a model's derivations, written to a file."""

from collections.abc import Mapping
from pathlib import Path

from workbench.files import write_text
from workbench.language.loading import load
from workbench.language.models import Checkable
from workbench.prover.search import SECONDS
from workbench.syntax.errors import ModelError
from workbench.theory.checking import check
from workbench.theory.derivation import derive
from workbench.theory.obligations import Report


def explain(model: Checkable | str | Path, out: str | Path, fragment: bool = False, seconds: float = SECONDS) -> Path:
    """Write `out`, which ends in .html or .tex. With `fragment`, the LaTeX has no preamble."""
    write(model, Path(out), fragment, seconds)
    return Path(out)


def write(
    model: Checkable | str | Path,
    out: Path,
    fragment: bool = False,
    seconds: float = SECONDS,
    site: Mapping[str, str] | None = None,
) -> Report:
    """`site` has the title of each model that has a page in the same folder."""
    from workbench.report.lessons.pages import lesson
    from workbench.report.writers.html import html
    from workbench.report.writers.latex import latex

    if out.suffix not in (".html", ".tex"):
        raise ModelError(f"{out}: the name of the output must end in .html or .tex")
    if fragment and out.suffix != ".tex":
        raise ModelError(f"{out}: only LaTeX can be written as a fragment")
    model = load(model) if isinstance(model, str | Path) else model
    report = check(model, seconds)
    document = lesson(report, derive(model, seconds))
    write_text(out, html(document, site) if out.suffix == ".html" else latex(document, fragment))
    return report
