"""The second checker's functions, integrals and sums, against mpmath and against closed forms."""

import random
from fractions import Fraction

import mpmath as mp
import pytest
from flint import arb, ctx, fmpq
from soundness.precise import evaluate

from workbench.audit.numbers.arithmetic import FUNCTIONS, Undefined
from workbench.audit.numbers.deferred import unknown
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.numbers.one_variable import Infinite
from workbench.audit.numbers.several_variables import Axis, integrate
from workbench.audit.spaces.expansion import Assignment
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec


def value(text, effort=None, **symbols):
    return Assignment(Spec("None", (), {}), 1, effort or Effort(10**8)).naming(**symbols)(t.formula(text))


def total(text, low, high, discrete=False, careful=False):
    effort, x = Effort(10**8, careful=careful), unknown()
    with ctx.workprec(effort.bits):
        ends = [None if end is None else value(str(end)) for end in (low, high)]
        return arb(integrate(value(text, effort, x=x), [Axis(x, *ends, discrete)], effort))


def is_close(estimate, text):
    with ctx.workprec(192):
        true = arb(value(text))
        return estimate.overlaps(true) and estimate.rad() < 1e-5 * abs(true)


def test_every_function_of_the_language_is_known():
    assert set(t.FUNCTIONS) - set(FUNCTIONS) == {"multigamma"}


@pytest.mark.parametrize("name", sorted(set(t.FUNCTIONS) - {"multigamma"}))
def test_a_function_agrees_with_mpmath(name):
    rng = random.Random(name)
    for _ in range(12):
        numbers = [Fraction(rng.randint(1, 24), rng.choice([1, 1, 4, 7])) for _ in range(t.FUNCTIONS[name])]
        numbers[0] += name == "zeta"
        numbers = [Fraction(x.numerator) for x in numbers] if name.startswith("stirling") else numbers
        numbers[-1] /= 25 if name == "hyp2f1" else 1
        with ctx.workprec(192), mp.workdps(30):
            ours = arb(FUNCTIONS[name](*(fmpq(x.numerator, x.denominator) for x in numbers)))
            theirs = evaluate((name, *map(t.num, numbers)), {})
            assert mp.almosteq(mp.mpf(ours.mid().str(30, radius=False)), theirs, 1e-20, 1e-20), numbers


@pytest.mark.parametrize("text", ["1/0", "log(0)", "gamma(-2)", "sqrt(-1/4)", "0**(-1/2)", "beta(0, 1)"])
def test_what_has_no_value(text):
    with pytest.raises(Undefined):
        value(text)


@pytest.mark.parametrize(
    ("text", "expected"), [("0**0", 1), ("1/gamma(-2)", 0), ("binomial(2, 5)", 0), ("rf(-3, 2)", 6), ("ff(3, 5)", 0)]
)
def test_exact_values_at_the_edges(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    ("integrand", "low", "high", "expected"),
    [
        ("x**(-3/4)*(1 - x)**(-1/2)", 0, 1, "beta(1/4, 1/2)"),  # infinite at both ends
        ("x**499*exp(-x)", 0, None, "gamma(500)"),  # it would overflow in floating point
        ("exp(-10**12*(x - 1/3)**2)", None, None, "sqrt(pi)/10**6"),  # a narrow peak
        ("exp(-(x - 5000)**2)", None, None, "sqrt(pi)"),  # a far one
        ("1/(1 + x**2)", None, None, "pi"),
        ("exp(-abs(x - 1/3))", None, None, "2"),
        ("gt(x, 2)*gt(3, x)*x", 0, None, "5/2"),
        ("exp(x)", None, "-1/3", "exp(-1/3)"),
        ("(1 - exp(-x))*x**(-3/2)", 0, None, "2*sqrt(pi)"),  # it cancels near 0
        ("(1 + 7*eq(x, 1))*exp(-x)", 0, None, "1"),  # changed on a null set
    ],
)
def test_integrals(integrand, low, high, expected):
    assert is_close(total(integrand, low, high), expected)


@pytest.mark.parametrize(
    ("summand", "low", "high", "expected"),
    [
        ("40**x/factorial(x)", 0, None, "exp(40)"),
        ("(99/100)**x", 0, None, "100"),
        ("x**-2", 1, None, "pi**2/6"),
        ("2**-abs(x)", None, None, "3"),
        ("(1 + cos(pi*x))*(9/10)**x", 0, None, "10 + 10/19"),  # its integral is not its sum
        ("(-1/2)**x", 0, None, "2/3"),
        ("3**x", None, -1, "1/2"),
        ("binomial(9, x)", "-1/2", "19/2", "512"),
    ],
)
@pytest.mark.parametrize("careful", [False, True])
def test_sums(summand, low, high, expected, careful):
    assert is_close(total(summand, low, high, True, careful), expected)


@pytest.mark.parametrize(
    ("text", "low", "high", "discrete"),
    [
        ("1/x", 0, 1, False),
        ("1/(1 + x)", 0, None, False),
        ("exp(x**2)", None, None, False),
        ("(x - 1/3)**-2", 0, 1, False),
        ("1/x", 1, None, True),
        ("(11/10)**x", 0, None, True),
    ],
)
def test_divergence(text, low, high, discrete):
    with pytest.raises(Infinite):
        total(text, low, high, discrete, careful=True)


@pytest.mark.parametrize("text", ["x**(-1001/1000)", "1/(x*log(x)**(11/10))", "x**9*exp(-x/10**900)"])
def test_slow_convergence_is_not_taken_for_divergence(text):
    with pytest.raises(Unsure):
        total(text, 2, None, careful=True)


def test_care_finds_a_second_peak_that_the_usual_grid_misses():
    mixture = "exp(-x**2) + exp(-(x - 700)**2)"
    assert is_close(total(mixture, None, None), "sqrt(pi)")
    assert is_close(total(mixture, None, None, careful=True), "2*sqrt(pi)")


def test_an_integral_within_an_integral():
    effort, x, y = Effort(10**7), unknown(), unknown()
    with ctx.workprec(effort.bits):
        axes = [Axis(x, fmpq(0), None), Axis(y, fmpq(0), x)]
        assert abs(integrate(value("exp(-x)*y**2", effort, x=x, y=y), axes, effort) - 2) < 1e-3
        with pytest.raises(Unsure, match="too much work"):
            integrate(value("exp(-x)*y**2", x=x, y=y), axes, Effort(1000))


def over_x_and_y(text):
    """With y on (1, 2) outside, and x on the line within."""
    effort, x, y = Effort(10**9), unknown(), unknown()
    with ctx.workprec(effort.bits):
        axes = [Axis(y, fmpq(1), fmpq(2)), Axis(x, None, None)]
        return arb(integrate(value(text, effort, x=x, y=y), axes, effort))


@pytest.mark.parametrize(
    "text",
    [
        "exp(-(x - y)**2/y)*exp(x/3)",
        "y*exp(x*(1 - y*x))",
        "exp(-x**4*y)",
        "(1 + x**2)*exp(-y*x**2)",
        "exp(-x**2*y - x**2*x**2)",
    ],
)
def test_an_inner_bell_curve_has_the_integral_that_quadrature_finds(text):
    def integrand(y, x):
        return eval(text, {"exp": mp.fp.exp, "x": x, "y": y})

    expected = mp.fp.quad(integrand, [1, 2], [-12, -3, 0, 3, 12])
    assert float(over_x_and_y(text)) == pytest.approx(expected, rel=1e-3)


def test_an_inner_quadratic_that_rises_is_infinite():
    with pytest.raises(Infinite):
        over_x_and_y("exp(x**2*(y - 3/2))")
