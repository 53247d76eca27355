"""A model file means what it says: its floats, its comparisons, its pullback, and the files that it imports."""

import sys
from fractions import Fraction

import pytest
import sympy as sp
from verdicts import assert_decided

from workbench import (
    ContinuousPaths,
    Count,
    Family,
    Gamma,
    Model,
    ModelError,
    MultivariateNormal,
    Normal,
    Poisson,
    Positive,
    PositiveDefinite,
    Real,
    Sample,
    SquareSummable,
    Subsets,
    Unit,
    check,
    exact_floats,
    load,
    scalar,
)
from workbench.cli.main import main
from workbench.finding import model_files
from workbench.language.translation import Translator
from workbench.syntax import terms as t

HEADER = "import math\nfrom sympy import *\nfrom workbench import *\n"


def written(folder, source, name="m.py"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(HEADER + source)
    return folder / name


def family(folder, domain, density):
    return load(written(folder, f'x = scalar("x", {domain})\nmodel = Family(x, {density})'))


@pytest.mark.parametrize(
    ("domain", "density"),
    [
        ("Interval(0.5, oo)", "exp(0.5 - x)"),
        ("Count", "2.5**x * exp(-2.5) / factorial(x)"),
        ("Positive", "x**1.5 * exp(-x) / gamma(2.5)"),
        ("Positive", "exp(-x / 1.2345) / 1.2345"),
        ("Real", "(2 * pi) ** -0.5 * exp(-0.5 * x**2)"),
        ("Interval(0, 50)", "exp(-x) / (1 - exp(-50.0))"),  # in floats, the divisor is exactly 1
        ("Positive", "0.1234567890123456 * exp(-0.1234567890123456 * x)"),
        ("Binary", "Piecewise((0.3, x == 0), (0.7, True))"),
        ("Binary", "Piecewise((0.3, x != 1), (0.7, True))"),
    ],
)
def test_a_true_density_in_a_file_is_proved(tmp_path, domain, density):
    assert_decided(family(tmp_path, domain, density), {"family.normalized": True})


@pytest.mark.parametrize(
    ("density", "message"),
    [
        ("exp(-(x**2) / 2) / math.sqrt(2 * math.pi)", "looks rounded"),
        ("exp(-(x**2) / 2) * exp(Float(0.5))", "looks rounded"),
        ("exp(-(x**2)) * 0.3333333333333333", r"write Rational\(1, 3\)"),
        ("1 if x == 0 else 2", "use sympy's Piecewise"),
    ],
)
def test_what_python_has_already_changed_is_refused(tmp_path, density, message):
    with pytest.raises(ModelError, match=f"m.py:5: .*{message}"):
        family(tmp_path, "Real", density)


def test_other_comparisons_in_a_file_are_pythons(tmp_path):
    source = 'x, y = scalar("x", Unit), scalar("y", Unit)\nassert x != y and x == x and (1, 2) == (1, 2) and x != "x"\n'
    assert load(written(tmp_path, source + "model = Family(x, 1)")).spec.laws["family"].density == t.ONE


def test_outside_a_file_a_rounded_float_is_refused_and_exact_floats_prevents_it():
    n = scalar("n", Count)
    with pytest.raises(ModelError, match="looks rounded.*exact_floats"):
        Family(n, 2.5**n * sp.exp(-2.5) / sp.factorial(n))
    with exact_floats():
        law = Family(n, 2.5**n * sp.exp(-2.5) / sp.factorial(n))
    assert_decided(law, {"family.normalized": True})
    assert sp.exp(-2.5).is_Float


def test_a_named_density_takes_any_float_as_its_parameter():
    rate = 0.7310585786300049
    assert t.num(Fraction(str(rate))) in t.walk(Translator()(Poisson(scalar("n", Count), rate)))


@pytest.mark.parametrize("names", ["abc", "bac"])
def test_the_names_of_the_parameters_of_2f1_do_not_matter(names):
    a, b, c = (scalar(name, Positive) for name in names)
    u, z = scalar("u", Unit), scalar("z", Unit)
    mass = sp.beta(b, c) * sp.hyper([a, b], [b + c], z)
    assert_decided(Family(u, u ** (b - 1) * (1 - u) ** (c - 1) * (1 - z * u) ** -a / mass), {"family.normalized": True})


def test_each_model_imports_the_files_beside_itself(tmp_path, monkeypatch):
    source = 'from common import K\nfrom parts.ends import END\nx = scalar("x", Interval(0, END))\nmodel = Family(x, K)'
    for name, rate in (("one", "exp(0.5)"), ("two", "2")):
        written(tmp_path / name, f"K = {rate}", "common.py")
        written(tmp_path / name, "from common import K\nEND = 1 / S(K)", "parts/ends.py")
        written(tmp_path / name, source)
    monkeypatch.setitem(sys.modules, "common", t)  # the session's own
    own = sys.modules["common"]
    first, second = (load(tmp_path / name / "m.py") for name in ("one", "two"))
    assert [law.spec.laws["family"].density for law in (first, second)] == [t.exp(t.HALF), t.num(2)]
    assert second.spec["x"].domain.high == t.HALF
    assert sys.modules["common"] is own and "parts" not in sys.modules
    assert model_files(tmp_path / "one") == [tmp_path / "one" / "m.py"]


def test_a_file_that_nothing_imports_is_a_model_even_if_it_is_a_bad_one(tmp_path):
    files = [written(tmp_path, "modle = 1", "a.py"), written(tmp_path, "model = 1", "b.py")]
    files += [written(tmp_path, "from b import model", "c.py"), written(tmp_path, "import", "d.py")]
    assert model_files(tmp_path) == files


def test_a_constant_of_thousands_of_digits_crashes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    likelihood = "Family(y, r**2000 * y**1999 * exp(-r * y) / factorial(1999))"
    declarations = 'y, r, a, b = (scalar(name, Positive) for name in "yrab")\n'
    written(tmp_path, f"{declarations}model = Model({likelihood}, Family(r, Gamma(r, a, rate=b)))")
    for command in ("check m.py --certificates c", "derive m.py", "generate m.py", "explain m.py --out m.tex"):
        assert main(command.split()) == 0
    assert main(["replay", *map(str, tmp_path.glob("c/**/*.json"))]) == 0


def gaussian(pullback, *arguments, **values):
    D = Subsets()
    x, m, Sigma = D.vector("x", Real), D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)
    model = Family(x, MultivariateNormal(x, scalar("c", Real) * m, covariance=Sigma))
    given = {name: value(D) if name == "Sigma" else value for name, value in values.items()}
    return pullback(x, *arguments, **given).statement(model.spec).values


def test_a_function_of_two_points_is_never_taken_for_a_diagonal():
    assert gaussian(ContinuousPaths, Sigma=lambda D: lambda s, t: 1)["Sigma"] == t.ONE
    assert gaussian(SquareSummable, Sigma=lambda D: 1)["Sigma"] == t.eq(t.sym("s"), t.sym("t"))


def test_a_random_constant_has_continuous_paths():
    D = Subsets()
    x, m, Sigma = D.vector("x", Real), D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)
    model = Family(x, MultivariateNormal(x, m, covariance=Sigma))
    model.pullback = ContinuousPaths(x, sp.Interval(0, 1), m=0, Sigma=lambda s, t: 1)
    assert check(model)["pullback.concentrates"].verdict == "proved"


def test_an_argument_with_a_default_is_no_point():
    assert gaussian(ContinuousPaths, m=lambda time, slope=2: slope * time)["m"] == t.mul(t.num(2), t.INDEX)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"m": lambda s, t: s}, "only a matrix is a function of two points"),
        ({"c": lambda t: t}, "c is a scalar"),
        ({"Sigma": lambda D: lambda s, t: D.i}, "may use its points and scalars"),
        ({"Sigma": lambda D: lambda s: D.sum(s)}, "may use its points and scalars"),
        ({"Sigma": lambda D: D.eye}, "by its entries"),
    ],
)
def test_a_value_of_the_wrong_shape_is_refused(values, message):
    with pytest.raises(ModelError, match=message):
        gaussian(SquareSummable, **values)


def test_a_given_variable_may_not_be_bounded_by_a_drawn_one():
    theta, a, b = (scalar(name, Positive) for name in ("theta", "a", "b"))
    x, link = scalar("x", Real), scalar("link", sp.Interval.open(0, theta))
    prior = Family(theta, Gamma(theta, a, rate=b))
    for bounded in (link, scalar("w", sp.Interval.open(0, link))):
        with pytest.raises(ModelError, match="is known, but the domain of .* uses theta, which is drawn"):
            Model(Family(x, Normal(x, bounded, variance=1 / theta)), prior)
    above = scalar("above", sp.Interval.open(x, sp.oo))
    with pytest.raises(ModelError, match="the domain of above uses x, which is drawn"):
        Model(Family(x, Normal(x, 0, variance=1 / theta)), prior, {a: a + Sample().size * above})
