"""The relations between special functions, against mpmath."""

from fractions import Fraction

import mpmath as mp
import pytest
from soundness.precise import from_kernel, reader

from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.relations import through_relatives
from workbench.syntax.terms import formula

FAMILIES = {
    "hyp1f1": ["1/3, 7/2, 2/5", "7/3, 3/2, 2/5", "4/3, 9/2, 2/5", "10/3, 5/2, 2/5"],
    "hyp2f1": ["1/3, 1/5, 9/2, 2/7", "7/3, 1/5, 7/2, 2/7", "4/3, 11/5, 5/2, 2/7"],
    "besselk": ["1/3, 2", "7/3, 2", "10/3, 2"],
    "besseli": ["1/3, 2", "7/3, 2", "10/3, 2"],
    "lowergamma": ["1/3, 2", "10/3, 2"],
    "zeta": ["3, 5/2", "3, 1/2", "5/2, 7/3", "2, 4"],
    "digamma": ["1/2", "7/3", "2/3", "1/4", "11/4", "1/6", "5/6", "6/5", "3"],
}
BY_MPMATH = {"lowergamma": lambda a, z: mp.gammainc(a, 0, z)}


@pytest.mark.parametrize("name", FAMILIES)
def test_each_member_equals_its_rewriting(name):
    view = reader()
    members = {arguments: view.number(formula(f"{name}({arguments})")) for arguments in FAMILIES[name]}
    images = through_relatives(view.algebra, sum(value.mask for value in members.values()))
    assert images
    for arguments, value in members.items():
        numbers = [mp.mpf(x.numerator) / x.denominator for x in map(Fraction, arguments.split(", "))]
        expected = (BY_MPMATH.get(name) or getattr(mp, name))(*numbers)
        assert mp.almosteq(from_kernel(images.get(value.atom.index, value)), expected, 1e-11)


@pytest.mark.parametrize(
    ("left", "right", "is_equal"),
    [
        ("sqrt(5 + 2*sqrt(6))", "sqrt(2) + sqrt(3)", True),
        ("sqrt(5 - 2*sqrt(6))", "sqrt(2) - sqrt(3)", False),  # the squares agree
        ("digamma(3/4) - digamma(1/4)", "pi", True),
        ("zeta(2, 3/2)", "pi**2/2 - 4", True),
        ("zeta(2, 3/2)", "pi**2/2", False),
    ],
)
def test_constants(left, right, is_equal):
    view = reader()
    assert equal(view.number(formula(left)), view.number(formula(right))) == is_equal
