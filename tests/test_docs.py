"""Each page's Python examples run in order, in one namespace."""

import re
import subprocess
import sys
from math import log
from pathlib import Path

import pytest

from workbench.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LINK = r"\]\((?!https?:)([^)#\s]+\.\w+|(?=#))#?([^)]*)\)"  # to a file, to a heading, or to both


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for target, anchor in re.findall(LINK, page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists() and (not anchor or anchor in anchors(path)), f"{target}#{anchor}"


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text(encoding="utf-8")] == []


@pytest.mark.slow
def test_first_run(tmp_path):
    command = [sys.executable, ROOT / "docs" / "first_run.py"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    urn = (1 / 3) * (1 / 4) * (2 / 5) * (1 / 6) * (3 / 7)
    assert "[2. 2. 4.]" in output
    assert f"log evidence: {log(urn):.6f}" in output


def test_the_readme_quotes_what_check_prints(tmp_path, capsys):
    (model := tmp_path / "noise.py").write_text(examples(PAGES[0])[0])
    (quoted,) = re.findall(r"^```text\n(.*?)^```", PAGES[0].read_text(encoding="utf-8"), flags=re.S | re.M)
    assert main(["check", str(model)]) == 1
    assert set(quoted.splitlines()) <= set(capsys.readouterr().out.splitlines())


def test_ci_runs_the_readme_command():
    (command,) = [line for line in PAGES[0].read_text(encoding="utf-8").splitlines() if "bin/pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
