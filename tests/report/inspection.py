"""Inspections of what the reports write. The tests apply them to a few models, and a benchmark to all."""

import io
import os
import re
import shutil
import subprocess
from contextlib import contextmanager, redirect_stdout

import mpmath
import pytest

from workbench.algebra.quoting import at_the_point
from workbench.kernel.normal_form.balls import Balls
from workbench.report.witnesses.script import script
from workbench.report.witnesses.two_sides import witness_of

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))
PDFLATEX = shutil.which("pdflatex")
WIDTHS = (1280, 390)
LEAKS = r"\\[a-zA-Z]{2,}|[_^]\{|\('\w+',|\bNone\b|Dummy|\b(bound|copy|sym|datasum|cell|members|column)\("
# Each leaf that is drawn outside its paragraph, formula, figure or the window.
OVERFLOWING = """() => [...document.querySelectorAll("math, img, pre, table, p, h1, h3")].filter(element => {
    const box = element.getBoundingClientRect();
    const holder = element.parentElement.closest("p, div, td, summary, figure, body").getBoundingClientRect();
    const right = Math.min(holder.right, document.documentElement.clientWidth);
    return box.width > 0 && (box.right > right + 1 || box.left < holder.left - 1);
}).map(element => element.textContent.slice(0, 80))"""


def check_script(theorem):
    """Run a witness's script: mpmath must find unequal sides, and those that the kernel found. Returns the left."""
    source, witness, namespace = script(theorem), witness_of(theorem), {}
    assert "import workbench" not in source and "from workbench" not in source
    with mpmath.workdps(15), redirect_stdout(io.StringIO()) as printed:
        exec(source, namespace)
    left, right = namespace["left"], namespace["right"]
    assert left != right
    last = theorem.steps[-1]
    partial = [mpmath.mpf(line.split()[-1]) for line in printed.getvalue().splitlines() if line.startswith("cutoff")]
    if last.rule == "infinite":
        assert partial[2] - partial[1] > 0.9 * (partial[1] - partial[0]) > 0
    elif last.rule == "series":  # log log n is the slowest growth that the kernel decides
        assert partial[2] - partial[1] > 0.45 * (partial[1] - partial[0]) > 0
        if "quadrature" in namespace:
            assert abs(namespace["quadrature"] / namespace["term"](mpmath.mpf(namespace["d"])) - 1) < 0.05
    elif last.rule == "two images":
        assert (left, right) == tuple(last.images)
    elif witness is None:
        _check_values(vars(last), left, right)
    elif all(side.decimal for side in witness.sides):
        with mpmath.workdps(60):
            first, second = (mpmath.mpf(side.decimal) for side in witness.sides)
            digits = max(len(side.decimal.partition("e")[0]) for side in witness.sides)
            rounding = max(map(abs, (first, second))) / 10 ** (digits - 3)
            allowed = max(abs(first - second) / 20, min(rounding, abs(first - second) / 2))
            assert abs(left - first) <= allowed and abs(right - second) <= allowed
    return left


def scripts_of(report):
    """The left side of each refuted claim, from its script."""
    return {each.id: check_script(each.theorem) for each in report if each.verdict == "refuted"}


def _check_values(shown, left, right):
    """Against the kernel's two sides, or the gap between them. A gap that is infinite has no value."""

    def number(value):
        return float(Balls(value.algebra.atoms).value(at_the_point(value)))

    if "left" in shown:
        assert [left, right] == pytest.approx([number(shown["left"]), number(shown["right"])], rel=1e-4, abs=1e-12)
    elif shown["value"] is not None:
        assert abs(left - right) == pytest.approx(abs(number(shown["value"])), rel=0.01)


@contextmanager
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


def page_faults(chromium, path):
    """Requests for anything else, errors, raw TeX or internal names, and overflow, with every fold open."""
    page, faults = chromium.new_page(), []
    page.on("request", lambda r: r.url == path.as_uri() or r.url.startswith("data:") or faults.append(r.url))
    page.on("requestfailed", lambda request: faults.append(f"failed: {request.url[:80]}"))
    page.on("console", lambda message: faults.append(message.text))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true); document.fonts.ready")
    faults += page.evaluate("[...document.images].filter(image => !image.naturalWidth).map(image => image.alt)")
    faults += page.evaluate("[...document.fonts].filter(font => font.status != 'loaded').map(font => font.family)")
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 900})
        faults += [f"overflows at {width}: {words}" for words in page.evaluate(OVERFLOWING)]
        faults += [f"scrolls at {width}"] * (page.evaluate("document.documentElement.scrollWidth") > width)
    page.evaluate("document.querySelectorAll('pre').forEach(code => code.remove())")
    faults += [f"shows {found[0]}" for found in re.finditer(LEAKS, page.evaluate("document.body.textContent"))]
    page.close()
    return faults


def latex_faults(path):
    """Errors, and lines that run more than 5 points into the margin."""
    command = [PDFLATEX, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace")
    if done.returncode:
        return [done.stdout[-600:]]
    overfull = re.finditer(r"Overfull \\hbox \(([\d.]+)pt.*", done.stdout)
    return [found[0] for found in overfull if float(found[1]) > 5]
