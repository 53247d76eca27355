"""The catalogue page follows the bundled models."""

import re
import runpy
from pathlib import Path

from workbench.finding import BUNDLED, model_files

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "catalogue.md").read_text(encoding="utf-8")


def test_every_bundled_model_has_a_row():
    listed = re.findall(r"^\| \[(\w+)\]", PAGE, flags=re.MULTILINE)
    assert sorted(listed) == sorted(path.stem for path in model_files(BUNDLED)), "run python docs/catalogue.py"


def test_rows_are_what_the_script_writes():
    tables = runpy.run_path(str(DOCS / "catalogue.py"))["tables"]
    lines = tables([BUNDLED / f"{name}.py" for name in ("bernoulli_beta", "polya_urn")]).splitlines()
    assert sum(line.startswith("| [") for line in lines) == 2
    assert set(lines) <= set(PAGE.splitlines()), "run python docs/catalogue.py"
