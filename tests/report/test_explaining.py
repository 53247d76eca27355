import re
import subprocess
import sys
from dataclasses import dataclass, replace

import matplotlib
import pytest
import sympy
from report.browsers import FIREFOX, WEBKIT, XVFB, firefox, layout_faults, webkit
from report.examples import example
from report.inspection import CHROMIUM, PDFLATEX, browser, latex_faults, page_faults
from scipy import stats

import workbench
from workbench.cli.main import main
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import Holds, LemmaStart, Step
from workbench.kernel.theorems import Argument
from workbench.language.rendering import Renderer
from workbench.report.document import Items
from workbench.report.lessons.claim_sections import claim
from workbench.report.lessons.diagram_layout import carried
from workbench.report.lessons.evidence import closed_forms
from workbench.report.writers.html import html
from workbench.report.writers.latex import latex
from workbench.report.writers.plain import plain
from workbench.theory.squares import squares

MODELS = ["dirichlet_process", "gaussian_process", "cayley", "dirichlet_update_as_printed"]
JOINT = "dirichlet_mixture_of_normals"
TITLE, NAME = r"<script>alert(1)</script> 5% & a_b \input{x} $ # ~ ^ é 字", r"<script>&%_\b"
ODD = f'''r"""{TITLE}"""
from sympy import exp, gamma
from workbench import Diagram, Family, Model, Positive, Sample, Subsets, scalar
D, data = Subsets(), Sample()
x, theta = D.vector("x_&", Positive), D.vector("%}}", Positive)
a, b = D.vector(r"{NAME}", Positive), scalar("$b$", Positive)
i = D.i
prior = Family(theta, D.prod(b ** a[i] * theta[i] ** (a[i] - 1) * exp(-b * theta[i]) / gamma(a[i])))
model = Model(Family(x, D.prod(theta[i] * exp(-theta[i] * x[i]))), prior, {{a[i]: a[i] + data.size}})
odd = Diagram("squares").space("$A&", x).space("B_", theta).space("A%", x, coarse=True).space("}}", theta, coarse=True)
odd.map("$A&", "B_", {{theta[i]: x[i] / D.sum(x[i])}}, label='\\\\"$').map("$A&", "A%").map("B_", "}}")
diagrams = [odd.map("A%", "}}", {{theta[i]: x[i] / D.sum(x[i])}})]
'''
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
needs_latex = pytest.mark.skipif(not PDFLATEX, reason="needs pdflatex")


@pytest.fixture(scope="module")
def chromium():
    with browser() as launched:
        yield launched


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    (path := tmp_path_factory.mktemp("odd") / "odd.py").write_text(ODD, encoding="utf-8")
    return workbench.load(path)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name in [*MODELS, JOINT]:
        (folder / f"{name}.html").write_text(html(example(name).document), encoding="utf-8")
    return [folder / f"{name}.html" for name in [*MODELS, JOINT]]


@needs_chromium
def test_a_page_is_self_contained_and_fits(pages, chromium):
    assert {page.name: page_faults(chromium, page) for page in pages} == {page.name: [] for page in pages}
    assert all(page.read_text("utf-8").count("<img") >= 5 for page in pages[: len(MODELS)])


@pytest.mark.parametrize(
    "start",
    [
        pytest.param(firefox, marks=pytest.mark.skipif(not FIREFOX, reason="needs Firefox")),
        pytest.param(webkit, marks=pytest.mark.skipif(not (WEBKIT and XVFB), reason="needs WebKit's driver and Xvfb")),
    ],
)
def test_pages_fit_in_other_browsers(start, pages, tmp_path):
    (tmp_path / "bad.html").write_text('<p style="width: 500px">wide</p><img src="missing.png" alt="lost">')
    with start(tmp_path) as run:
        assert {page.name: layout_faults(run, page) for page in pages} == {page.name: [] for page in pages}
        assert {"at 390, scrolls", "at 390, no picture: lost"} <= set(layout_faults(run, tmp_path / "bad.html"))


@needs_chromium
def test_the_inspection_of_a_page_can_fail(chromium, tmp_path):
    (tmp_path / "bad.html").write_text(r'<p style="width: 500px">\frac12</p><img src="missing.png" alt="lost">')
    faults = " ".join(page_faults(chromium, tmp_path / "bad.html"))
    assert all(fault in faults for fault in ("missing.png", "overflows at 390", r"shows \frac"))


@needs_latex
def test_fragments_compile_within_their_margins_under_the_preamble_that_they_ask_for(tmp_path):
    """All in one run of LaTeX. A whole document is compiled below."""
    fragments = {name: latex(example(name).document, fragment=True) for name in [*MODELS, JOINT]}
    for name, fragment in fragments.items():
        (tmp_path / f"{name}.tex").write_text(fragment, encoding="utf-8")
        assert "documentclass" not in fragment
    assert all(rf"\begin{{{part}}}" in fragments[name] for part in ("lemma", "proof", "tikzcd") for name in MODELS[:3])
    asked = (line for fragment in fragments.values() for line in re.findall("^%   (.*)", fragment, re.MULTILINE))
    preamble, body = "\n".join(dict.fromkeys(asked)), "".join(rf"\input{{{name}}}" for name in fragments)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}{preamble}\begin{{document}}\appendix{body}\end{{document}}"
    )
    assert latex_faults(tmp_path / "all.tex") == []


@needs_chromium
def test_a_users_words_stay_text_in_html(odd, chromium, tmp_path):
    path, page = workbench.explain(odd, tmp_path / "odd.html"), chromium.new_page()
    page.goto(path.as_uri())
    assert page.locator("script").count() == 0
    assert page.locator("h1").text_content() == TITLE
    assert NAME in page.locator("math mtext").all_text_contents()


@needs_latex
def test_a_users_words_stay_text_in_latex(odd, tmp_path):
    path = workbench.explain(odd, tmp_path / "odd.tex")
    assert latex_faults(path) == []
    assert r"5\% \& a\_b \ensuremath{\backslash}input" in path.read_text()
    assert r"\text{\ensuremath{<}script\ensuremath{>}\&\%\_\ensuremath{\backslash}b}" in path.read_text()


def test_a_page_is_the_same_under_the_users_own_plotting_style(tmp_path):
    usual = workbench.explain(example("polya_urn").model, tmp_path / "usual.html").read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black", "savefig.bbox": "tight"}):
        assert workbench.explain(example("polya_urn").model, tmp_path / "styled.html").read_bytes() == usual


def test_the_dirichlet_aggregation_is_a_few_steps():
    report = example("dirichlet_process").report
    told = claim(report, report["prior.projective"])
    (steps,) = (block for block in told.argument if isinstance(block, Items))
    assert len(steps.items) <= 8
    shown = " ".join(plain([told]).split())
    for part in ("θ̄ = θ[d − 1] + θ[d]", "Substitute θ[d − 1] = θ̄ u", "beta integral", "θ is again Dirichlet"):
        assert part in shown
    assert "α > 0 and β > 0. Take α = a[d − 1] and β = a[d]" in shown


def test_a_lemma_that_a_proof_uses_twice_is_told_once():
    report = example("cayley").report
    shown = plain([claim(report, report["likelihood.projective"])])
    assert shown.count("split the range") == 1 and "other case" not in shown


def test_a_witness_gives_no_value_to_a_variable_of_integration():
    report = example("cases/gamma_poisson_exponent_slip").report
    shown = plain([claim(report, report["prior.projective"])])
    assert "nothing depends" not in shown and shown.count("] θ₁² ") >= 2


def test_a_rule_and_a_lemma_that_are_new_are_still_told():
    report = example("gamma_poisson").report
    theorem = report["prior.projective"].theorem
    value = next(step.left for step in theorem.steps if step.rule == "identity")

    @dataclass(frozen=True, eq=False)
    class Conjure(Step):
        rule = "conjure"
        rabbit: object
        hat: object

    steps = (LemmaStart("fresh idea", Layout(0, 0, 2), 250, report.spec), Conjure(value, object()), Holds())
    argument = Argument(theorem.statement, theorem.finding, theorem.rule, steps)
    changed = replace(report["prior.projective"], theorem=argument)
    shown = " ".join(plain([claim(report, changed)]).split())
    assert "Fresh idea. Conjure. Here the rabbit is " in shown
    assert type(theorem.rule).__doc__.splitlines()[0].replace("`", "") in shown


def test_a_mass_through_one_sum_is_told():
    x = workbench.Subsets().vector("x", workbench.Real)
    report = workbench.check(workbench.Family(x, sympy.exp(-sympy.sqrt(workbench.dot(x, x))), normalize=True), 0.5)
    assert "through one sum" in " ".join(plain([claim(report, report["family.normalized"])]).split())


def test_a_refuted_square_carries_the_witness_to_the_corner():
    report = example("gaussian_process").report
    (square,) = carried(report, [diagram for diagram in squares(report) if diagram.name == "(6.3)"])
    upper, lower = square.values[square.corner]
    assert square.verdict == "refuted" and "[5/8]" in upper and "[2/3]" in lower


def test_the_predictive_density_is_the_negative_binomial():
    derivation = example("gamma_poisson").derivation
    show = Renderer(derivation.spec)
    density = show(closed_forms(derivation.spec)["predictive"]).subs(show.size, 1).doit()
    values = {"a[1]": 2.5, "b": 3, "x[1]": 4}
    density = density.subs({leaf: values[str(leaf)] for leaf in density.free_symbols if str(leaf) in values})
    assert float(density) == pytest.approx(stats.nbinom.pmf(4, 2.5, 3 / 4))


def test_check_explains_a_claim_after_all_that_it_rests_on(capsys):
    assert main(["check", "gamma_poisson", "--explain", "limit.exists"]) == 0
    shown = capsys.readouterr().out
    assert shown.index("binomial theorem") < shown.index("(limit.exists): proved")
    assert "update.conjugate" not in shown
    assert main(["check", "gamma_poisson", "--explain", "prior.nice"]) == 2
    assert "is no claim of this model" in capsys.readouterr().err


def test_plain_check_loads_nothing_heavy():
    code = "from workbench.cli.main import main; import sys; main(['check', 'erratum_a1']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "workbench.report.terminal" in loaded
    assert not {"numpy", "matplotlib", "networkx", "loky", "fontTools", "workbench.report.lessons"} & set(loaded)


def test_a_folder_gives_a_site_without_its_bad_models(tmp_path, capsys):
    folder, family = tmp_path / "models", ODD.split("prior =")[0] + "model = Family(x, D.prod(2 * exp(-x[i])))"
    folder.mkdir()
    (folder / "index.py").write_text(family, encoding="utf-8")
    (folder / "bad.py").write_text("model = 1")
    assert main(["explain", str(folder), "--out", str(tmp_path / "site")]) == 2
    index = (tmp_path / "site" / "index.html").read_text("utf-8")
    assert 'href="index_.html#family.normalized"' in index and "<script>" not in index
    assert 'id="family.normalized"' in (tmp_path / "site" / "index_.html").read_text("utf-8")
    assert "bad.py" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["cayley", "--out", "page.pdf"], "must end in .html or .tex"),
        (["cayley", "--out", "page.html", "--fragment"], "only LaTeX"),
        (["cayley", "gamma_poisson", "--out", "page.html"], "give a folder"),
    ],
)
def test_bad_usage_writes_nothing(arguments, problem, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["explain", *arguments]) == 2
    assert problem in capsys.readouterr().err and not list(tmp_path.iterdir())
