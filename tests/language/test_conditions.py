"""Python's own ==, != and `in` never drop a piece of a Piecewise in silence."""

import pytest
from sympy import Piecewise, Range, Rational, Symbol

from workbench import Binary, Count, ModelError, Positive, check, scalar

HEAD = """from sympy import Piecewise, Piecewise as Cases, Rational as Q
from workbench import Binary, Family, scalar
j, k = scalar("j", Binary), scalar("k", Binary)
"""


def verdict(tmp_path, body):
    (path := tmp_path / "model.py").write_text(f"{HEAD}{body}\nmodel = Family((j, k), density)\n")
    return check(path)["family.normalized"].verdict


@pytest.mark.parametrize(
    ("condition", "points"),
    [("j == k == 0", 1), ("(j, k) == (0, 0)", 1), ("j + k in (0, 1)", 3), ("j + k not in {1}", 2), ("0 < j == 1", 2)],
)
def test_a_comparison_is_a_condition_on_values(tmp_path, condition, points):
    """The condition holds at so many of the four points."""
    density = f"density = Piecewise((Q(1, 5), {condition}), ((1 - Q({points}, 5)) / (4 - {points}), True))"
    assert verdict(tmp_path, density) == "proved"
    assert verdict(tmp_path, f"density = Piecewise((Q(1, 5), {condition}), (Q(1, 4), True))") == "refuted"


@pytest.mark.parametrize(
    "body",
    [
        "same = j == k\ndensity = Piecewise((1, same), (Q(1, 4), True))",
        "pieces = [(Q(1, 4), j != k), (1, True)]\ndensity = Piecewise(*pieces)",
        "density = Cases((1, j == k), (Q(1, 4), True))",
    ],
)
def test_a_condition_that_python_has_settled_is_refused(tmp_path, body):
    with pytest.raises(ModelError, match=r"model.py:\d: .*Write Eq"):
        verdict(tmp_path, body)


def test_a_flag_of_pythons_may_choose_a_piece(tmp_path):
    assert verdict(tmp_path, "density = Piecewise((1, len('ab') == 3), (Q(1, 4), True))") == "proved"


def test_in_a_session_too():
    k = scalar("k", Binary)
    with pytest.raises(ModelError, match="Write Eq"):
        Piecewise((Rational(1, 3), k == 0), (Rational(1, 2), True))


def test_other_code_keeps_sympys_behaviour():
    assert Piecewise((1, Symbol("z") == 0), (2, True)) == 2


def test_a_range_has_whole_ends():
    scalar("k", Range(0, scalar("n", Count) + 1))
    with pytest.raises(ModelError, match="whole numbers"):
        scalar("k", Range(0, scalar("c", Positive)))
