"""What pages say to a newcomer. tests/test_bundled.py reads every bundled model's in the same way."""

import pytest
from report.reading import document_faults, text_faults, words_of_html, words_of_latex

import workbench
from workbench.cli.main import main
from workbench.report.document import Claim, Document, Fold, Formula, Reference, say
from workbench.report.figures import posteriors
from workbench.report.formulas.nodes import equation, name
from workbench.report.lessons.pages import lesson
from workbench.report.writers.plain import plain
from workbench.runtime import Posterior

SQUARE = Formula(("pow", name("g"), ("num", 2, 1)))


def faults(*blocks):
    return document_faults(Document("m", "", blocks))


def page(model):
    return " ".join(plain(lesson(workbench.check(model), workbench.derive(model)).blocks, scripts=False).split())


def test_the_reader_finds_a_symbol_that_is_not_explained():
    definition = Formula(equation(name("g"), ("num", 2, 1)))
    assert faults(SQUARE) and faults(Fold(say("shut"), [definition]), SQUARE)
    assert not faults(definition, SQUARE) and not faults(SQUARE, say("Here {} is a number.", name("g")))


def test_the_reader_finds_proofs_that_rest_on_each_other():
    first, second = (Claim(a, "", "proved", [], [say("By {}.", Reference(b))]) for a, b in ("ab", "ba"))
    assert faults(first, second) == ["a rests on b, which does not come before it"]


@pytest.mark.parametrize("words", ["a[2*i] + b", "Sigma**(-1)", "adds n to lam", "`a`", "s_1", "The certificate has"])
def test_the_reader_finds_source_code_and_internal_names(words):
    assert text_faults(words_of_html(f"<body><p>{words}</p><math>x**2</math>")) and text_faults(words_of_latex(words))
    assert not text_faults(words_of_html("<body><p>Plain words.</p><math>x**2</math>"))


def test_a_wrong_model_opens_with_what_fails_and_its_repair(model):
    opening = page(model("dirichlet_update_as_printed")).partition("The model The model is given")[0]
    assert "What fails: the claimed update is wrong. Repair (proved): the right update is" in opening


def test_a_conclusion_about_a_subspace_states_its_values(model):
    shown = page(model("erratum_a6"))
    assert "With λ = 1, γⱼ = 3 log(j − 1), the prior is improper" in shown
    assert "outside the domains of the parameters" in shown


def test_a_page_has_one_statistic(model):
    assert "S(k) = 𝟏[j ≠ kⱼ]" in page(model("cayley"))


def test_the_seating_step_shows_its_factors(model):
    assert "opens a new block, the probability is multiplied by (θ + d σ)/(θ + ∑ᵢ mᵢ)" in page(model("pitman_yor"))


def test_a_wide_prior_does_not_flatten_its_posterior():
    prior = Posterior("normal_known_variance", m=0, v=1e6, noise=1)
    low, high = posteriors.coordinates(prior, prior.update([1.0] * 100)).axes[0].get_ylim()
    assert low < 0.8 and 1.2 < high < low + 3  # the posterior's deviation is 0.1, and the prior's 1000


def test_a_site_links_a_wrong_model_to_its_right_version(tmp_path):
    assert main(["explain", "sparse_graph", "erdos_renyi", "--out", str(tmp_path)]) == 0
    assert '<a href="erdos_renyi.html">The Erdős-Rényi graph</a>' in (tmp_path / "sparse_graph.html").read_text("utf-8")
    index = (tmp_path / "index.html").read_text("utf-8")
    assert '<h2 id="Graphs">' in index and index.index("limitation</span></h3>") < index.index("fails</span></h3>")
