"""Rules of the kernel that the prover's breadth rests on, against mpmath; and what each must refuse."""

import mpmath as mp
import pytest
from soundness.precise import evaluate, from_kernel, reader
from sympy import exp, pi, sqrt
from verdicts import establish

from workbench import Family, Positive, PositiveDefinite, Prefixes, Real, Subsets, det, dot
from workbench.algebra.quoting import quote
from workbench.kernel.analysis.enclosures import enclose, tail_bound
from workbench.kernel.analysis.exact_moves import Antiderivative
from workbench.kernel.analysis.growth import Growth
from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.analysis.ranges import Range, new_variable
from workbench.kernel.claims.masses import Induction
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.proof import Advisor, Proof
from workbench.kernel.normal_form.derivatives import slope
from workbench.prover.references import quadratic_forms
from workbench.rules.rare.changes_of_variables import Reversed, Whitened
from workbench.syntax import terms as t
from workbench.syntax.terms import formula, sym

X = sym("x")


def running(low, high=None, discrete=False, advisor=None):
    """A view, an integrator in it, and a variable that runs from `low` to `high`."""
    view = reader()
    integrator = Integrator(Proof(view.scope.spec, advisor or Advisor()), view.scope)
    span = Range(*(None if end is None else view.algebra.of(end) for end in (low, high)), discrete)
    return view, integrator, new_variable(integrator.scope, X, span), span


def numeric(text):
    return lambda x: evaluate(formula(text), {X: x})


@pytest.mark.parametrize(
    "text",
    [
        "x*(1 - exp(-2/x))",
        "x**2*(1 - cos(1/x))",
        "x**3*(1/x - sin(1/x))",
        "x*(pi/2 - atan(x))",
        "x*(log(x + 3) - log(x))",
        "log(x + 1) - log(2*x**2 + 1)/2 + atan(x)",
        "x*((1 + 1/x)**(1/3) - 1)",
        "x*(sqrt(x**2 + 1) - x)",
        "x*erf(1/x)",
        "x**5*exp(-x**2) + erf(x)",
        "(1 - erf(x))**(1/3) + 2",
    ],
)
def test_limit(text):
    view, _, x, _ = running(3)
    with mp.workdps(120):
        expected = numeric(text)(mp.mpf(10) ** 12)
    assert mp.almosteq(from_kernel(Growth(x).finite_limit(view.apply(formula(text), x=x))), expected, 1e-9)


@pytest.mark.parametrize("text", ["x**2*(1 - exp(-1/x))", "log(x + 1) - log(x**2 + 1)", "cos(x)", "exp(x**2)/x"])
def test_no_finite_limit(text):
    view, _, x, _ = running(3)
    with pytest.raises(Unable):
        Growth(x).finite_limit(view.apply(formula(text), x=x))


@pytest.mark.parametrize("text", ["x**x*erf(x)", "atan(x**2)/log(x)", "sin(2*x)*cos(x)*sqrt(1 + x)", "exp(-exp(x))"])
def test_slope(text):
    view, _, x, _ = running(1)
    ours = t.replace(quote(slope(view.apply(formula(text), x=x), x)), {("bound", X): X})
    assert mp.almosteq(evaluate(ours, {X: 1.5}), mp.diff(numeric(text), 1.5), 1e-9)


def by_antiderivative(integrand, antiderivative, low, high):
    move = Antiderivative(t.replace(formula(antiderivative), {X: t.bound(X)}))
    view, integrator, _, span = running(low, high, advisor=Advisor([{"rule": "integrate"}, move.stored()]))
    return from_kernel(integrator.integrate(lambda x: view.apply(formula(integrand), x=x), X, span))


def test_antiderivative():
    assert mp.almosteq(by_antiderivative("1/(1 + x**2)", "-atan(1/x)", 0, 1), mp.pi / 4)


@pytest.mark.parametrize(
    "arguments",
    [
        ("1/(1 + x**2)", "-atan(1/x)", -1, 1),  # it jumps at 0
        ("1/x**2", "-1/x", -1, 1),
        ("1/x**2", "-1/x", 0, 1),
        ("1", "x + floor(x)", 0, 3),
        ("x", "x**2", 0, 1),
    ],
)
def test_antiderivative_is_refused(arguments):
    with pytest.raises(Unable):
        by_antiderivative(*arguments)


@pytest.mark.parametrize("text", ["exp(-x**4 + x)", "1/(1 + x**2)", "exp(-sqrt(1 + x**2))/(2 + x)**2"])
def test_enclosure_with_its_tail(text):
    view, _, x, _ = running(0)
    zero, edge = view.algebra.zero, view.algebra.of(20)
    least, most = enclose(view.apply(formula(text), x=x), x, zero, edge, 300)
    most += tail_bound(lambda y: view.apply(formula(text), x=y), x, edge, zero)
    true = mp.quad(numeric(text), [0, 1, 20, mp.inf])
    assert 0.9 * true < from_kernel(view.algebra.of(least)) < true < from_kernel(view.algebra.of(most)) < 1.1 * true


@pytest.mark.parametrize(
    ("text", "discrete"), [("1/(1 + x)", False), ("exp(-(x - 50)**2)", False), ("1/(1 + x)**2", True)]
)
def test_a_slow_or_rising_tail_has_no_bound(text, discrete):
    view, _, x, _ = running(0, discrete=discrete)
    assert tail_bound(lambda y: view.apply(formula(text), x=y), x, view.algebra.of(20), view.algebra.zero) is None


@pytest.mark.parametrize(
    "text",
    [
        "gamma(5/6) + gamma(7/4) + gamma(8/3)",
        "gamma(x)*gamma(3 - x)/gamma(x + 1)/gamma(1 - x)*gamma(2 + x)",
        "sin(5*pi/6) + 2*cos(4*pi/3) + 3*sin(-3*pi/4 + x)",
        "atan(sqrt(3)) + 2*atan(-1/sqrt(3))",
        "zeta(2, 1) + zeta(6, 1)",
        "hyp2f1(x, x + 1/2, 2*x + 1, 1/3) + hyp2f1(x + 1, x + 1/2, 2*x + 1, -2)",
    ],
)
def test_closed_forms(text):
    view, _, x, _ = running(0, 1)
    ours = t.replace(quote(view.apply(formula(text), x=x)), {("bound", X): X})
    assert mp.almosteq(evaluate(ours, {X: 0.3}), numeric(text)(0.3), 1e-12)


def test_a_chain_with_rates_by_position_is_not_reversed():
    D = Prefixes()
    x, rate = D.vector("x", Positive), D.vector("rate", Positive)
    spec = Family(x, D.prod(rate[D.i] * exp(-rate[D.i] * x[D.i]))).spec
    with pytest.raises(Unable, match="all alike"):
        establish(spec, "family.normalized", Reversed(mass=Induction(step="delete")))


def test_whitening_checks_its_matrix():
    D = Subsets()
    x, K = D.vector("x", Real), D.matrix("K", PositiveDefinite)
    spec = Family(x, exp(-dot(x, K * x) / 2) / sqrt((2 * pi) ** D.size * det(K))).spec  # its mass is 1/det(K)
    ((form, matrix, centre),) = quadratic_forms(spec, spec.laws["family"])
    method = Whitened(form=form, matrix=t.inverse(matrix), centre=centre, mass=Induction(step="delete"))
    with pytest.raises(Unable, match="two sides"):
        establish(spec, "family.normalized", method)
