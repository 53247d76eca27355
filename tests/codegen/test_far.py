"""Data far from the origin, against the proved formulas in 50 digits."""

import numpy as np
import pytest
import sympy as sp
from codegen.floating_reference import Point, Probe, mp
from codegen.oracle import Case
from models.zoo import ZOO, compiled, module_of
from models.zoo.parts import n, normal, scalars, total, with_gamma_prior

from workbench import Family, Model, PositiveDefinite, Prefixes, Real, Subsets, Unit, det, dot, scalar
from workbench.codegen import module_source

FAR = 10**7


def changed(spec, module, changes):
    """The probe's first point, with a function applied to each entry of some variables."""

    def new(name, value):
        change = changes.get(name, lambda same: same)
        if isinstance(value, dict):
            return {j: new(name, entry) for j, entry in value.items()}
        return change(value) if hasattr(value, "rows") else mp.mpf(float(change(value)))

    point = Probe(spec, [name for name in spec.known if module.MODEL["variables"][name]["varies"]]).points[1]
    values, *rows = ({name: new(name, value) for name, value in row.items()} for row in (point.values, *point.rows))
    return Case(spec, module, Point(point.size, values, rows))


def assert_exact(spec, module, changes, tolerance=1e-8):
    case = changed(spec, module, changes)
    found, wanted = module.update(case.x(), **case.everything()), case.posterior()
    for name in spec.hyperparameters:
        exact = case.number(name, wanted[name])
        np.testing.assert_allclose(getattr(found, name), exact, rtol=0, atol=tolerance * np.max(abs(exact)))
    assert module.log_evidence(case.x(), **case.everything()) == pytest.approx(case.log_evidence(), rel=tolerance)
    found = module.log_likelihood(case.x(), **case.given(spec.parameters("likelihood")))
    np.testing.assert_allclose(found, list(map(float, case.log_likelihoods())), rtol=tolerance)


def shifted(value):
    return value + FAR


def scaled(value):
    return value * 2**24


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("natural_parameter", {"x": shifted, "th": shifted, "lam": lambda _: 2, "g": lambda g: g + 2 * FAR}),
        ("natural_parameter", {"g": scaled, "lam": scaled}),
        ("normal_gamma_multiplied_out", {"x": shifted, "mu": shifted, "m": shifted}),
        ("unknown_covariance", {"x": shifted}),
        ("unknown_covariance", {"x": scaled}),
        ("normal_inverse_wishart", {"m": scaled}),
        ("normal_inverse_wishart", {"x": scaled}),
        ("normal_wishart", {"x": shifted, "W": scaled}),
        ("regression", {"z": shifted}),
        ("regression", {"z": shifted, "y": shifted, "V": scaled}),
        ("regression_by_precision", {"z": shifted}),
    ],
)
def test_a_normal_model(name, changes):
    assert_exact(ZOO[name]().spec, module_of(name), changes)


def test_a_normal_vector_in_natural_parameters():
    D = Subsets()
    x, theta, g = (D.vector(name, Real) for name in ("x", "theta", "g"))
    P, circle = D.matrix("P", PositiveDefinite), (2 * sp.pi) ** D.size
    likelihood = Family(x, sp.exp(dot(theta, x) - dot(x, x) / 2 - dot(theta, theta) / 2) / sp.sqrt(circle))
    kernel = sp.exp(dot(g, theta) - dot(theta, P * theta) / 2 - dot(g, P**-1 * g) / 2)
    spec = Model(likelihood, Family(theta, kernel * sp.sqrt(det(P) / circle)), {g: g + total(x), P: P + n * D.eye}).spec
    changes = {"x": shifted, "theta": shifted, "g": shifted, "P": lambda P: mp.eye(P.rows)}
    assert_exact(spec, compiled(module_source(spec)), changes)


def test_a_power_that_is_nearly_one():
    x, (k, rate) = scalar("x", Unit), scalars("k rate")
    spec = with_gamma_prior(
        x, rate, k * rate * x ** (k - 1) * (1 - x**k) ** (rate - 1), n, -total(sp.log(1 - x**k))
    ).spec
    assert_exact(spec, compiled(module_source(spec)), {"k": lambda k: k / 10**15}, 1e-12)


def test_a_power_of_a_power_that_overflows():
    x, k, rate = scalars("x k rate")
    density = rate * k * x ** (k - 1) * sp.exp(-((x * rate ** (1 / k)) ** k))
    spec = with_gamma_prior(x, rate, density, n, total(x**k)).spec
    assert_exact(spec, compiled(module_source(spec)), {"k": lambda k: k / 10**4, "rate": lambda _: 3})


def test_a_sum_with_an_exponential_that_overflows():
    x, rate = scalar("x", sp.Range(2, 5)), scalar("rate", sp.Interval.open(0, sp.oo))
    module = compiled(module_source(with_gamma_prior(x, rate, 1 / (x - 1 + sp.exp(rate)), 0, 0).spec))
    assert module.log_likelihood([3], rate=1000) == -1000


def test_a_vague_prior_whose_hyperparameters_are_raw_sums():
    (x, mu, s), (tau, k) = scalars("x mu s", Real), scalars("tau k")
    q = scalar("q", sp.Interval.open(s**2 / k, sp.oo))
    constant = sp.sqrt(k / (2 * sp.pi)) * ((q - s**2 / k) / 2) ** ((k + 1) / 2) / sp.gamma((k + 1) / 2)
    prior = Family((mu, tau), constant * tau ** (k / 2) * sp.exp(-tau * (q - 2 * mu * s + k * mu**2) / 2))
    spec = Model(Family(x, normal(x, mu, 1 / tau)), prior, {k: k + n, s: s + total(x), q: q + total(x**2)}).spec
    changes = {"x": shifted, "mu": shifted, "k": lambda _: 1e-14, "s": lambda _: 0}
    assert_exact(spec, compiled(module_source(spec)), changes)


def test_a_difference_of_logs_that_nearly_cancel():
    x, u, rate = scalars("x u rate")
    spec = with_gamma_prior(
        x, rate, rate / u * (1 + x / u) ** (-rate - 1), n, total(sp.log(u + x)) - total(sp.log(u))
    ).spec
    assert_exact(spec, compiled(module_source(spec)), {"u": shifted, "b": lambda b: b / FAR}, 1e-12)


def test_a_walk_whose_squared_steps_are_multiplied_out():
    D, (tau,) = Prefixes(), scalars("tau")
    i, x = D.i, D.vector("x", Real)
    raw = [total(D.sum(part, start=2)) for part in (x[i] ** 2 / 2, -x[i] * x[i - 1], x[i - 1] ** 2 / 2)]
    density = normal(x[1], 0, FAR**2) * D.prod(normal(x[i], x[i - 1], 1 / tau), start=2)
    spec = with_gamma_prior(x, tau, density, n * (D.size - 1) / 2, sum(raw)).spec
    assert_exact(spec, compiled(module_source(spec)), {"x": shifted})
