"""Published forms against SciPy and the textbooks, and the kernel's refusal of a wrong one."""

from dataclasses import replace

import numpy as np
import pytest
import sympy
from report.examples import example
from scipy import integrate, special, stats

from workbench import Binary, Family, Levy, Model, Partitions, Positive, Real, WithAtoms, scalar
from workbench.language.rendering import Renderer
from workbench.report.lessons.claim_statements import seen_atoms
from workbench.report.lessons.evidence import closed_forms
from workbench.report.published.gamma_shifts import as_powers
from workbench.report.published.law_names import is_proportional, named_law, named_predictive
from workbench.report.published.new_atoms import by_digammas
from workbench.report.results import update_blocks
from workbench.report.writers.plain import plain
from workbench.runtime import Posterior
from workbench.syntax import terms as t


def words(blocks):
    return " ".join(plain(blocks).split())


def number(term, **values):
    """The value of a sum or product of variables and digammas."""
    match term:
        case ("num", top, bottom):
            return top / bottom
        case ("var" | "at", name, *_):
            return values[name]
    operation = {"add": sum, "mul": np.prod, "digamma": lambda parts: special.digamma(*parts)}[t.tag(term)]
    return operation([number(part, **values) for part in t.children(term)])


def predictive(name):
    derivation = example(name).derivation
    return named_predictive(derivation.spec, closed_forms(derivation.spec).get("predictive"))


def test_the_normal_inverse_wishart_update_is_the_textbooks():
    shown = words(update_blocks(example("normal_inverse_wishart").derivation.spec))
    assert "Ψ′ = Ψ + S + (k n/(k + n)) (x̄ − m) (x̄ − m)ᵀ" in shown
    assert "S = ∑ᵣ (x⁽ʳ⁾ − x̄) (x⁽ʳ⁾ − x̄)ᵀ" in shown


def test_an_update_that_only_resembles_the_textbooks_keeps_its_own_form():
    spec = example("normal_inverse_gamma").derivation.spec
    assert "b′ = b + S/2" in words(update_blocks(spec))
    slipped = replace(spec, update={**spec.update, "b": t.add(spec.update["b"], t.div(t.ONE, t.SAMPLE_SIZE))})
    assert "S" not in words(update_blocks(slipped))


def test_the_student_t_predictive_has_the_parameters_of_its_density():
    law, values = predictive("normal_inverse_gamma"), {"m": 0.5, "k": 2, "a": 3, "b": 1.5}
    show = Renderer(example("normal_inverse_gamma").spec)
    formulas = [sympy.sympify(show(parameter)) for parameter in law.parameters]
    freedom, centre, square = (float(f.subs({s: values[s.name] for s in f.free_symbols})) for f in formulas)
    evidence = Posterior("normal_inverse_gamma", **values).update([1.7]).log_evidence
    assert law.name == "Student t"
    assert stats.t.logpdf(1.7, freedom, centre, np.sqrt(square)) == pytest.approx(evidence)


def test_the_dirichlet_predictive_is_a_share_of_the_weights():
    weight = t.at("a")
    assert predictive("dirichlet_process").parameters == (t.div(weight, t.fold("sum", weight)),)


def test_a_seen_atom_of_the_beta_process_is_beta():
    assert "beta, with shapes k and c + n − k" in words(seen_atoms(example("beta_process").spec))


def test_dependent_coordinates_are_not_called_independent():
    assert named_law(example("brownian_motion").spec, "family") is None


def test_the_kernel_refuses_a_wrong_name():
    spec = example("bernoulli_beta").spec

    def is_the_prior(formula):
        kernel = t.replace(t.formula(formula), {t.sym(name): t.var(name) for name in "pab"})
        return is_proportional(spec, "p", lambda view: view.number(spec.laws["prior"].density), kernel)

    assert is_the_prior("p**(a - 1)*(1 - p)**(b - 1)") and not is_the_prior("p**(b - 1)*(1 - p)**(a - 1)")


@pytest.mark.parametrize("name", ["beta_negative_binomial_process", "beta_binomial_process"])
def test_the_mean_number_of_new_atoms_is_a_difference_of_digammas(name):
    """Each observation misses an atom of weight p with the chance (1 - p)**r, under both likelihoods."""
    found = example(f"systems/{name}")
    assert "aᵢ (ψ(c′ + " in found.words
    c, r = 1.7, 3
    by_quadrature = integrate.quad(lambda p: 2 * (1 - p) ** (c - 1) / p * (1 - (1 - p) ** r), 0, 1)[0]
    assert number(by_digammas(found.spec), a=2, c=c, r=r, trials=r) == pytest.approx(by_quadrature)


def test_digammas_on_the_half_line_and_none_for_another_integral():
    D, s, z = Partitions(), scalar("s", Positive), scalar("z", Binary)
    x, c, r = D.vector("x", sympy.Interval(0, sympy.oo)), scalar("c", Positive), scalar("r", Positive)
    counts = Family(z, (1 - sympy.exp(-r * s)) ** z * sympy.exp(-r * s * (1 - z)))

    def mean(intensity):
        return by_digammas(Model(counts, Levy(x, s, D.vector("a", Positive)[D.i] * intensity)).spec)

    by_quadrature = integrate.quad(lambda s: np.exp(-2 * s) * np.expm1(-s / 2) / np.expm1(-s), 0, np.inf)[0]
    assert number(mean(sympy.exp(-c * s) / (1 - sympy.exp(-s))), a=1, c=2, r=0.5) == pytest.approx(by_quadrature)
    assert mean(sympy.exp(-c * s) / s) is None


def test_a_ratio_of_gammas_is_a_power_only_where_the_shift_is_0_or_1():
    assert "b′ᵢ^𝟏[xᵢ = 2] a′ᵢ^𝟏[xᵢ = 1]/(b′ᵢ + a′ᵢ)^(𝟏[xᵢ = 2] + 𝟏[xᵢ = 1])" in example("polya_tree").words
    ratio = t.div(t.node("gamma", t.add(t.var("a"), t.var("x"))), t.node("gamma", t.var("a")))
    assert as_powers(example("bernoulli_beta").spec, ratio) == t.power(t.var("a"), t.var("x"))
    assert t.contains(as_powers(example("poisson_gamma").spec, ratio), "gamma")


def test_the_weights_of_normal_clusters_are_student_t():
    """The parameters of the first are held to SciPy above."""
    shown = example("dirichlet_mixture_of_normals").words
    assert "p(i joins j | …) ∝ nⱼ⁽⁻ⁱ⁾ qⱼ(xᵢ) p(i is alone | …) ∝ θ q₀(xᵢ)" in shown
    assert "Student t, with 2 a′ degrees of freedom, centre m′ and squared scale b′ (k′ + 1)/(a′ k′)" in shown
    shown = example("finite_mixture_of_multivariate_normals").words
    assert "Student t, with δ′ degrees of freedom, centre m′ and scale matrix ((c′ + 1)/(c′ δ′)) Ψ′" in shown
    assert "Ψ′ = Ψ + S + (c n/(c + n)) (x̄ − m) (x̄ − m)ᵀ" in shown and "m mᵀ" not in shown


@pytest.mark.parametrize(
    ("domain", "kernel", "called"),
    [
        (Real, lambda x, a: 1 / (1 + x**2), "Student t"),
        (WithAtoms(Real, 0), lambda x, a: 1 / (1 + x**2), None),
        (Real, lambda x, a: (1 + x**2) ** sympy.Rational(-1, 4), None),
        (Positive, lambda x, a: x ** (a - 1) * sympy.exp(-x), "gamma"),
        (WithAtoms(Positive, 1), lambda x, a: x ** (a - 1) * sympy.exp(-x), None),
        (Positive, lambda x, a: x ** (a - 2) * sympy.exp(-x), None),
    ],
)
def test_a_law_with_an_atom_or_with_infinite_mass_has_no_name(domain, kernel, called):
    x = scalar("x", domain)
    law = named_law(Family(x, kernel(x, scalar("a", Positive)), normalize=True).spec, "family")
    assert (law and law.name) == called
