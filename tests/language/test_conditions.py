"""Python's own ==, != and `in` never drop a piece of a Piecewise in silence."""

import pytest
from sympy import FiniteSet, Interval, Or, Piecewise, Rational, Symbol, binomial, oo

from workbench import Binary, Family, Levy, ModelError, Partitions, Positive, Unit, WithAtoms, check, scalar

HEAD = """from sympy import Eq, Matrix, Ne, Piecewise, Piecewise as Cases, Rational as Q
from workbench import Family, Levy, Partitions, Unit, WithAtoms, Binary, Family, scalar
j, k = scalar("j", Binary), scalar("k", Binary)
"""


def verdict(tmp_path, body):
    (path := tmp_path / "model.py").write_text(f"{HEAD}{body}\nmodel = Family((j, k), density)\n")
    return check(path)["family.normalized"].verdict


@pytest.mark.parametrize(
    ("condition", "points"),
    [
        ("j == k == 0", 1),
        ("(j, k) == (0, 0)", 1),
        ("j + k in (0, 1)", 3),
        ("j + k not in {1}", 2),
        ("0 < j == 1", 2),
        ("j == (k > 0)", 2),
        ("(j > 0) != (j + k > 0)", 1),
        ("Eq(j + k, k > 0)", 2),
        ("Ne(j * k, True)", 3),
        ("Matrix([j, k]) == Matrix([0, 1])", 1),
    ],
)
def test_a_comparison_is_a_condition_on_values(tmp_path, condition, points):
    """The condition holds at so many of the four points."""
    density = f"density = Piecewise((Q(1, 5), {condition}), ((1 - Q({points}, 5)) / (4 - {points}), True))"
    assert verdict(tmp_path, density) == "proved"
    assert verdict(tmp_path, f"density = Piecewise((Q(1, 5), {condition}), (Q(1, 4), True))") == "refuted"


@pytest.mark.parametrize(
    "body",
    [
        "same = j == k\ndensity = Piecewise((Q(1, 3), same), (Q(1, 6), True))",
        "pieces = [(Q(1, 3), j != k), (Q(1, 6), True)]\ndensity = Piecewise(*pieces)",
        "density = Cases((Q(1, 3), j == k), (Q(1, 6), True))",
        "special = (k == j) | (k == 0)\ndensity = Piecewise((Q(1, 6), special), (Q(1, 2), True))",
        "rare = lambda: (k != j) & (k > 0)\ndensity = Piecewise((Q(1, 2), rare()), (Q(1, 6), True))",
        "others = [v for v in (j, k) if v is not j]\ndensity = (1 + others[0]) / 6",
    ],
)
def test_two_formulas_make_a_condition_wherever_python_needs_no_answer(tmp_path, body):
    assert verdict(tmp_path, body) == "proved"


def test_python_tells_real_variables_apart_in_a_test(tmp_path):
    body = "u, v = scalar('u', Unit), scalar('v', Unit)\ndensity = Q(len([w for w in (u, v) if w != u]), 4)"
    assert verdict(tmp_path, body) == "proved"


def test_a_chain_may_stand_in_a_class(tmp_path):
    assert verdict(tmp_path, "class C:\n    top = 0\n    ok = 0 < 0.5 < top + 1\ndensity = Q(int(C.ok), 4)") == "proved"


def test_a_chain_may_assign_a_name(tmp_path):
    assert verdict(tmp_path, "assert 0 < 1 < (points := 4)\ndensity = Q(1, points)") == "proved"


def test_a_chain_stops_at_its_first_false_link(tmp_path):
    body = "count = 0\ndensity = Q(1, 5) if 0 != count < 1 / count else Q(1, 4)"
    assert verdict(tmp_path, body) == "proved"


def test_pythons_connectives_are_refused(tmp_path):
    with pytest.raises(ModelError, match="model.py:4"):
        verdict(tmp_path, "both = j == k and k > 0\ndensity = Piecewise((1, both), (Q(1, 4), True))")


def test_a_flag_of_pythons_may_choose_a_piece(tmp_path):
    assert verdict(tmp_path, "density = Piecewise((1, len('ab') == 3), (Q(1, 4), True))") == "proved"


@pytest.mark.parametrize(
    "build",
    [
        lambda k, m: Piecewise((Rational(1, 3), k == m), (Rational(1, 2), True)),
        lambda k, m: (k == m) | (k > 0),
        lambda k, m: (k > 0) & (k != m),
        lambda k, m: Or(k == m, k > 0),
    ],
)
@pytest.mark.parametrize(("domain", "cause"), [(Binary, "cannot see the value of k"), (Interval(1, 2), "Write Eq")])
def test_in_a_session_a_settled_condition_is_refused(build, domain, cause):
    with pytest.raises(ModelError, match=cause):
        build(scalar("k", domain), scalar("m", domain))


def test_a_binomial_of_a_negative_number_keeps_its_value():
    k = scalar("k", FiniteSet(0, 2))  # binomial(-2, k) is 1 and 3
    assert check(Family(k, Rational(3, 4) / binomial(-2, k)))["family.normalized"].verdict == "proved"
    assert check(Family(k, Rational(1, 2) + 1 / binomial(-2, k) ** 2))["family.normalized"].verdict == "refuted"


def test_a_jump_has_no_atoms():
    D = Partitions()
    jump, a = scalar("s", WithAtoms(Unit, Rational(1, 2))), D.vector("a", Positive)
    with pytest.raises(ModelError, match="without atoms"):
        Levy(D.vector("x", Interval(0, oo)), jump, a[D.i] / jump)


def test_other_code_keeps_sympys_behaviour():
    assert Piecewise((1, Symbol("z") == 0), (2, True)) == 2
