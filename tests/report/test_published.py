"""Published forms against SciPy and the textbooks, and the kernel's refusal of a wrong one."""

from dataclasses import replace

import numpy as np
import pytest
import sympy
from scipy import stats

import workbench
from workbench.language.rendering import Renderer
from workbench.report.lessons.claim_statements import seen_atoms
from workbench.report.lessons.evidence import closed_forms
from workbench.report.published.law_names import is_proportional, named_law, named_predictive
from workbench.report.results import update_blocks
from workbench.report.writers.plain import plain
from workbench.runtime import Posterior
from workbench.syntax import terms as t


def words(blocks):
    return " ".join(plain(blocks).split())


def predictive(model):
    derivation = workbench.derive(model)
    return named_predictive(derivation.spec, closed_forms(derivation.spec).get("predictive"))


def test_the_normal_inverse_wishart_update_is_the_textbooks(model):
    shown = words(update_blocks(workbench.derive(model("normal_inverse_wishart")).spec))
    assert "Ψ′ = Ψ + S + (k n/(k + n)) (x̄ − m) (x̄ − m)ᵀ" in shown
    assert "S = ∑ᵣ (x⁽ʳ⁾ − x̄) (x⁽ʳ⁾ − x̄)ᵀ" in shown


def test_an_update_that_only_resembles_the_textbooks_keeps_its_own_form(model):
    spec = workbench.derive(model("normal_inverse_gamma")).spec
    assert "b′ = b + S/2" in words(update_blocks(spec))
    slipped = replace(spec, update={**spec.update, "b": t.add(spec.update["b"], t.div(t.ONE, t.SAMPLE_SIZE))})
    assert "S" not in words(update_blocks(slipped))


def test_the_student_t_predictive_has_the_parameters_of_its_density(model):
    law, values = predictive(model("normal_inverse_gamma")), {"m": 0.5, "k": 2, "a": 3, "b": 1.5}
    show = Renderer(model("normal_inverse_gamma").spec)
    formulas = [sympy.sympify(show(parameter)) for parameter in law.parameters]
    freedom, centre, square = (float(f.subs({s: values[s.name] for s in f.free_symbols})) for f in formulas)
    evidence = Posterior("normal_inverse_gamma", **values).update([1.7]).log_evidence
    assert law.name == "Student t"
    assert stats.t.logpdf(1.7, freedom, centre, np.sqrt(square)) == pytest.approx(evidence)


def test_the_dirichlet_predictive_is_a_share_of_the_weights(model):
    weight = t.at("a")
    assert predictive(model("dirichlet_process")).parameters == (t.div(weight, t.fold("sum", weight)),)


def test_a_seen_atom_of_the_beta_process_is_beta(model):
    assert "beta, with shapes k and c + n − k" in words(seen_atoms(model("beta_process").spec))


def test_dependent_coordinates_are_not_called_independent(model):
    assert named_law(model("brownian_motion").spec, "family") is None


def test_the_kernel_refuses_a_wrong_name(model):
    spec = model("bernoulli_beta").spec

    def is_the_prior(formula):
        kernel = t.replace(t.formula(formula), {t.sym(name): t.var(name) for name in "pab"})
        return is_proportional(spec, "p", lambda view: view.number(spec.laws["prior"].density), kernel)

    assert is_the_prior("p**(a - 1)*(1 - p)**(b - 1)") and not is_the_prior("p**(b - 1)*(1 - p)**(a - 1)")
