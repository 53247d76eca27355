"""The rules for composite laws refuse a wrong twin, each by the side condition that the twin breaks."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from sympy import Abs, Interval, erf, exp, oo, pi, sqrt
from verdicts import establish

from workbench import Binary, Family, MultivariateNormal, Positive, Prefixes, Real, Subsets, Unit, load, scalar
from workbench.kernel.claims.masses import WholeMass
from workbench.kernel.failures import Unable
from workbench.rules.rare.changes_of_variables import Symmetrised
from workbench.rules.rare.composite_masses import Components, InTurn, Predictives
from workbench.rules.rare.telescoping import telescoped
from workbench.rules.systems.grams import NotDefinite
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE
from workbench.theory.study import study

MODELS = Path(__file__).parents[1] / "models" / "proofs"
MASS, CONJUGATE = "family.normalized", "update.conjugate"


@cache
def found(name, claim):
    return study(load(MODELS / f"{name}.py")).prover.decide(claim).theorem


def refuses(spec, claim, rule, reason):
    with pytest.raises(Unable, match=reason):
        establish(spec, claim, rule)


def with_variable(spec, name, **changes):
    return replace(spec, variables=tuple(replace(v, **changes) if v.name == name else v for v in spec.variables))


@pytest.mark.parametrize(
    ("name", "claim", "reason"),
    [("urn_overdrawn", MASS, "negative"), ("urn_that_sees_the_end", "family.projective", "not a product")],
)
def test_predictives_are_not_negative_and_do_not_look_ahead(name, claim, reason):
    refuses(load(MODELS / f"{name}.py").spec, claim, Predictives(), reason)


def test_a_predictive_has_mass_one_at_the_first_position_and_at_later_ones():
    D = Prefixes()
    x = D.vector("x", Binary)
    for factor in (1 / (2 + D.sum(x[D.i], stop=D.i - 1)), 1 / (2 + x[D.i])):
        refuses(Family(x, D.prod(factor)).spec, MASS, Predictives(), "equal")


def test_a_reflection_needs_the_whole_line():
    x = scalar("x", Positive)
    half_normal = sqrt(2 / pi) * exp(-(x**2) / 2)
    even = Family(x, half_normal).spec.laws["family"].density
    rule = Symmetrised(centre={"x": t.ZERO}, even=even, mass=WholeMass())
    refuses(Family(x, half_normal * (1 + erf(x))).spec, MASS, rule, "whole line")


def test_a_reflection_needs_the_right_centre():
    honest = found("skew_symmetric_with_a_logistic", MASS)
    refuses(honest.spec, MASS, replace(honest.rule, centre={"x": t.ZERO}), "equal")


def test_a_linear_form_has_the_weights_that_the_density_gives_it():
    honest = found("extended_skew_normal_vector", MASS)
    refuses(honest.spec, MASS, replace(honest.rule, weights=t.ZERO), "equal")
    refuses(with_variable(honest.spec, "x", domain=HALF_LINE), MASS, honest.rule, "whole space")


def test_a_variable_that_bounds_another_is_not_integrated_first():
    x = scalar("x", Unit)
    y = scalar("y", Interval.open(0, x))  # the triangle has the area 1/2
    rule = InTurn(inner=("x",), inner_mass=WholeMass(constant=t.ONE), outer_mass=WholeMass())
    refuses(Family((x, y), 1 + 0 * x).spec, MASS, rule, "integrated first")


def test_the_constant_of_a_conditional_counts():
    honest = found("normal_wishart_mass", MASS)
    twin = load(MODELS / "normal_wishart_lost_determinant.py").spec
    refuses(twin, MASS, honest.rule, "equal")


def test_components_add_up_to_the_density_and_draw_scalars():
    honest = found("gamma_kernels_with_a_background", MASS)
    refuses(load(MODELS / "mixture_of_squared_weights.py").spec, MASS, honest.rule, "equal")
    D = Subsets()
    x = D.vector("x", Unit)
    refuses(Family(x, D.sum(2 * x[D.i])).spec, MASS, Components(apart=t.ZERO, each=t.at("x")), "scalars only")


def test_a_factor_that_uses_the_size_does_not_telescope():
    spec = load(MODELS / "stick_weights_with_counts.py").spec
    factor = t.power(t.fold("sum", t.at("p")), t.SIZE)
    with pytest.raises(Unable, match="outside plain sums"):
        telescoped(spec, factor, factor)


def test_a_recursion_passes_the_right_message_and_keeps_its_domains():
    honest = found("local_level_smoothing", CONJUGATE)
    spec, rule = honest.spec, honest.rule
    refuses(spec, CONJUGATE, replace(rule, passed={**rule.passed, "P": t.ZERO}), "equal")
    refuses(with_variable(spec, "c", domain=HALF_LINE), CONJUGATE, rule, "leaves a domain")
    refuses(with_variable(spec, "theta", domain=HALF_LINE), CONJUGATE, rule, "leaves a domain")  # it starts at 0
    refuses(spec, CONJUGATE, replace(rule, update={**rule.update, "f": t.ONE}), "of the prior alone")


def test_only_a_positive_scalar_is_recalled_to_be_positive():
    honest = found("two_slopes_and_a_variance", CONJUGATE)
    assert set(honest.rule.positive) == {"k1", "k2"}
    refuses(honest.spec, CONJUGATE, replace(honest.rule, positive=("k1", "k2", "r")), "stay positive")


def test_a_hyperbolic_exponent_has_no_negative_weight():
    honest = found("hyperbolic_tangent_process", MASS)
    (exponent,) = honest.rule.inner
    flipped = replace(honest.rule, inner=(replace(exponent, weight=t.neg(exponent.weight)),))
    refuses(honest.spec, MASS, flipped, "negative")


def test_a_covariance_that_noise_makes_definite_is_not_refuted():
    honest = found("cubic_exponential_covariance", MASS)
    D = Prefixes()
    site = D.vector("site", lambda site: Interval.open(site[D.i - 1], oo), initial=0)
    f, length = D.vector("f", Real), scalar("length", Positive)
    K = D.covariance(lambda u, v: exp(-((Abs(u - v) / length) ** 3)), site)
    spec = Family(f, MultivariateNormal(f, 0, covariance=K + D.size * D.eye)).spec
    assert isinstance(honest.rule, NotDefinite)
    refuses(spec, MASS, honest.rule, "no root")
