"""What pages say to a newcomer. tests/test_bundled.py reads every bundled model's in the same way."""

import pytest
from report.examples import example
from report.reading import document_faults, text_faults, words_of_html, words_of_latex

from workbench.cli.main import main
from workbench.report.document import Claim, Document, Fold, Formula, Reference, say
from workbench.report.figures import posteriors
from workbench.report.formulas.nodes import equation, name
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.unicode import unicode
from workbench.report.symbol_notes import explained, glossary
from workbench.runtime import Posterior
from workbench.syntax import terms as t

SQUARE = Formula(("pow", name("g"), ("num", 2, 1)))


def faults(*blocks):
    return document_faults(Document("m", "", blocks))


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


def test_a_wrong_model_opens_with_what_fails_and_its_repair():
    opening = example("dirichlet_update_as_printed").words.partition("The model The model is given")[0]
    assert "What fails: the claimed update is wrong. Repair (proved): the right update is" in opening


def test_a_conclusion_about_a_subspace_states_its_values():
    shown = example("erratum_a6").words
    assert "With λ = 1, γⱼ = 3 log(j − 1), the prior is improper" in shown
    assert "outside the domains of the parameters" in shown


def test_a_page_has_one_statistic():
    assert "S(k) = 𝟏[j ≠ kⱼ]" in example("cayley").words


def test_the_seating_step_shows_its_factors():
    assert "opens a new block, the probability is multiplied by (θ + d σ)/(θ + ∑ᵢ mᵢ)" in example("pitman_yor").words


def test_a_wide_prior_does_not_flatten_its_posterior():
    prior = Posterior("normal_known_variance", m=0, v=1e6, noise=1)
    low, high = posteriors.coordinates(prior, prior.update([1.0] * 100)).axes[0].get_ylim()
    assert low < 0.8 and 1.2 < high < low + 3  # the posterior's deviation is 0.1, and the prior's 1000


def test_a_site_links_a_wrong_model_to_its_right_version(tmp_path):
    assert main(["explain", "sparse_graph", "erdos_renyi", "--out", str(tmp_path)]) == 0
    assert '<a href="erdos_renyi.html">The Erdős-Rényi graph</a>' in (tmp_path / "sparse_graph.html").read_text("utf-8")
    index = (tmp_path / "index.html").read_text("utf-8")
    assert '<h2 id="Graphs">' in index and index.index("limitation</span></h3>") < index.index("fails</span></h3>")


def test_a_technical_word_is_explained_once():
    shown = example("dirichlet_process").words
    for note in (
        "Φ is the",
        "The base measure",
        "outer probability 1 if",
        "lives on a set if",
        "The evidence is the",
    ):
        assert shown.count(note) == 1


def test_every_special_function_has_a_note():
    school = {"exp", "log", "factorial", "abs", "cos", "sin", "atan", "binomial", "max", "min"}
    spec = example("gamma_poisson").spec
    for function in set(t.FUNCTIONS) - school:
        formula = Formula(Notation(spec)(t.node(function, *[t.var("b")] * t.FUNCTIONS[function])))
        assert len(explained([formula], glossary(spec, variables=False))) == 2, function


def test_a_deletion_is_told_in_multiples_of_the_smaller_density():
    """The chances of a black and of a red ball at draw d, which add up to 1."""
    black, red = "(d + black − 1 − ∑[i = 1, …, d − 1] xᵢ)", "(red + ∑[i = 1, …, d − 1] xᵢ)"
    assert f"{black} Q/(d + black + red − 1) + {red} Q/(d + black + red − 1) = Q" in example("polya_urn").words


def test_cases_that_read_alike_are_told_once():
    assert example("dirichlet_process").words.count("say the first") == 1
    assert example("erratum_a1").words.count("so they are the same law") == 1


def test_a_law_on_partitions_says_what_its_formula_and_its_size_are():
    shown = example("uniform_set_partitions").words
    assert all(part in shown for part in ("size is the number of items", "each single partition", "finitely many"))


def test_a_series_says_what_its_terms_are():
    assert "the chance of the event at position j" in example("erratum_a7").words
    assert "it is enough that the variances have no finite sum. The terms are 1," in example("erratum_a4").words


def test_a_point_of_a_base_is_not_called_i():
    reason = str(example("dirichlet_process").report["pullback.concentrates"].reason)
    assert "sqrt(2)*t/2" in reason and "*i" not in reason


def test_a_sum_that_stops_early_keeps_its_limits():
    so_far = t.fold("prod", t.fold("sum", t.at("x"), t.ONE, t.INDEX))
    assert unicode(Notation(example("polya_urn").spec)(so_far)) == "∏ᵢ ∑[j = 1, …, i] xⱼ"
