"""Rewrite the tables of catalogue.md from the bundled models: `python docs/catalogue.py`."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from workbench import check, derive
from workbench.finding import BUNDLED, model_files
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.text import text
from workbench.report.grounds import label
from workbench.report.results import density_of, update_rules
from workbench.theory.obligations import Report

PAGE = Path(__file__).with_suffix(".md")
MARK = "<!-- The rest is written by `python docs/catalogue.py`. -->"
COLUMNS = {
    "Models with a prior": ("Model", "System", "Likelihood", "Prior", "Update", "Verdicts"),
    "Single families": ("Model", "System", "Density", "Verdicts"),
}


def code(formula: str) -> str:
    return "`" + formula.replace("|", "\\|") + "`"


def verdicts(report: Report) -> str:
    """How many claims are proved or inapplicable, and each of the others by name."""
    counts = Counter(label(o) for o in report if o.verdict in ("proved", "inapplicable"))
    cells = [f"{count} {verdict}" for verdict, count in sorted(counts.items(), reverse=True)]
    others = sorted((o for o in report if label(o) not in counts), key=lambda o: o.verdict)
    for verdict, group in groupby(others, key=lambda o: o.verdict):
        cells.append(f"{verdict}: {', '.join(code(o.id) for o in group)}")
    return "<br>".join(cells)


def row(path: Path) -> list[str]:
    report = check(path)
    spec = report.spec
    cells = [f"[{path.stem}](../proofs/{path.name})", "none" if spec.system == "None" else spec.system]
    cells += [code(text(density_of(Notation(spec), role))) for role in spec.laws]
    if "prior" in spec.laws:
        derived = None if spec.update else derive(path)
        rules = [code(text(rule)) for rule in update_rules(derived.spec if derived else spec)]
        rules += ["a backward recursion"] * bool(derived and derived.recursion)
        cells.append("<br>".join(["claimed:"] * bool(spec.update) + rules) or "none")
    return [*cells, verdicts(report)]


def tables(paths: list[Path]) -> str:
    rows, lines = [row(path) for path in paths], []
    for title, columns in COLUMNS.items():
        table = [columns, ["---"] * len(columns), *(cells for cells in rows if len(cells) == len(columns))]
        lines += ["", f"## {title}", "", *(f"| {' | '.join(cells)} |" for cells in table)]
    return "\n".join(lines)


if __name__ == "__main__":
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    PAGE.write_text(f"{introduction}{MARK}\n{tables(model_files(BUNDLED))}\n", encoding="utf-8")
