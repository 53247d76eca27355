import numpy as np
import pytest
from models.zoo import module_of
from report.examples import example
from scipy import stats

import workbench
from workbench import Family, Positive, scalar
from workbench.report.figures import posteriors, simulation
from workbench.report.lessons.findings import simple_values
from workbench.runtime import Measure, PartitionProcess, Posterior


def shown(thing):
    return thing._repr_mimebundle_()["text/markdown"]


def test_models_reports_and_derivations_display_as_mathematics():
    wrong = example("dirichlet_update_as_printed").model
    report = example("dirichlet_update_as_printed").report
    assert r"\prod_{i = 1}^{d}" in shown(wrong) and r"\propto" in shown(wrong.prior)
    assert "| **✗ refuted** |" in shown(report) and "<details>" in shown(report)
    assert "beta integral" in shown(report["prior.projective"]) and r"\int_{0}^{1}" in shown(
        report["prior.projective"].theorem
    )
    assert r"\frac{5}{3}" in shown(report["update.conjugate"].theorem)
    assert "Theorems 1 and 4" in shown(report["limit.exists"])
    assert r"c^{\prime} = c + n" in shown(workbench.derive(wrong))


def test_posteriors_and_processes_display():
    assert "$$a = {(4 , 2.5)}$$" in shown(Posterior("gamma_poisson", a=[1, 2.5], b=1).update([[3, 0]]))
    assert "pmatrix" in shown(Posterior("gaussian_process", m=np.zeros(20), Sigma=np.eye(20)))
    assert "after 2 observations" in shown(PartitionProcess("dirichlet_process", a={"x": 1}).update(["x", "x"]))


def test_plain_forms_are_short():
    report = example("gamma_poisson").report
    assert "prior.projective proved" in repr(report)
    assert all(
        len(text) < 3000 for text in (repr(report), repr(list(report)[:9]), report._repr_mimebundle_()["text/plain"])
    )


def test_a_picture_displays_without_pyplot():
    prior = Posterior("gamma_poisson", a=[1, 2.5], b=1)
    assert posteriors.coordinates(prior, prior)._repr_png_().startswith(b"\x89PNG")


def test_a_title_is_not_markup():
    family = Family(scalar("x", Positive), 1)
    family.title = "<script>*$a$*"
    assert shown(family).startswith("&#60;script&#62;&#42;<span>&#36;</span>a")


def test_the_band_of_a_distribution_function_is_the_beta_interval():
    prior = PartitionProcess("dirichlet_process", a=Measure(stats.norm(), mass=4))
    cuts = [-1, 0, 1]
    axes = posteriors.distribution_function(
        prior.at(cuts=cuts), prior.update([-0.5, 0.2, 0.3]).at(cuts=cuts), cuts
    ).axes[0]
    band = axes.collections[1].get_paths()[0].vertices
    at_zero = band[band[:, 0] == 0, 1]
    assert [at_zero.min(), at_zero.max()] == pytest.approx(stats.beta(2 + 1, 2 + 2).interval(0.9), abs=0.03)


def test_a_survival_curve_multiplies_the_chances():
    prior = Posterior("beta_hazards", a=[1000] * 3, b=[3000] * 3)
    assert posteriors.survival_curve(prior, prior).axes[0].lines[1].get_ydata() == pytest.approx(
        0.75 ** np.arange(1, 4), abs=0.01
    )


@pytest.mark.parametrize(("name", "label"), [("beta_hazards", "chance of survival"), ("binomial_beta", "p")])
def test_the_picture_of_a_page_suits_the_domains(name, label):
    derivation = example(name).derivation
    figure = simulation.draw(example(name).report, derivation, simple_values(derivation.spec))
    assert figure.axes[0].get_ylabel() == label


def test_ranking_probabilities_follow_the_data():
    prior = Posterior("cayley", lam=2, gamma=[-1, -1])
    figure = posteriors.ranking_probabilities(prior, prior.update([[0, 1, 2]] * 200), items=["$a", "b", "c"])
    chances = figure.axes[1].collections[0].get_array().reshape(3, 3)
    assert np.allclose(chances, np.eye(3), atol=0.03)


def test_ranking_probabilities_have_a_row_for_each_item():
    module = module_of("ranking_by_insertion")
    places = module.sample_predictive(4 * posteriors.DRAWS, a=9, b=1, size=3, rng=0)[:, 0]
    prior = Posterior(module, a=9, b=1, size=3)
    shown = posteriors.ranking_probabilities(prior, prior).axes[1].collections[0].get_array().reshape(3, 3)
    assert not np.allclose(shown, shown.T, atol=1e-3)
    np.testing.assert_allclose(shown, [np.bincount(item, minlength=3) / len(item) for item in places.T])
