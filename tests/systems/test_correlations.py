"""Laws of a correlation matrix."""

import numpy as np
import pytest
from sympy import Interval, beta, gamma, oo, pi, trace

from workbench import (
    LKJ,
    Correlation,
    Family,
    Model,
    ModelError,
    Positive,
    Prefixes,
    Real,
    check,
    derive,
    det,
    explain,
    scalar,
)
from workbench.audit import recheck
from workbench.audit.numbers.effort import Effort
from workbench.audit.spaces.expansion import Assignment
from workbench.syntax.statements import EVERY_SIZE, Statement

D = Prefixes()
R, eta, k = D.matrix("R", Correlation), scalar("eta", Positive), D.i - 1


def verdicts(model):
    report = check(model)
    assert not any(claim.opinion and claim.opinion.objection for claim in report)
    return report["family.normalized"].verdict, report["family.projective"].verdict


def test_lkj_is_normalized_and_projective_only_if_eta_moves(tmp_path):
    report = check("lkj_correlations")
    mass, square = report["family.normalized"], report["family.projective"]
    assert (mass.verdict, square.verdict) == ("proved", "refuted")
    assert 2 in mass.opinion.sizes and square.opinion.sizes == (3,)
    moved = square.remedies[0].theorem
    assert 3 in recheck(moved.statement, moved.finding, thorough=False).sizes
    assert "correlation matrix" in explain("lkj_correlations", tmp_path / "page.tex").read_text(encoding="utf-8")


def test_the_published_constant_is_right():
    constant = D.prod(pi ** (k / 2) * gamma(eta + (D.size - 1 - k) / 2) / gamma(eta + (D.size - 1) / 2))
    assert verdicts(Family(R, det(R) ** (eta - 1) / constant))[0] == "proved"


@pytest.mark.parametrize("j", [k, D.size - k], ids=["rising", "falling"])
def test_the_constant_by_beta_functions_needs_the_duplication_formula(j):
    def family(twos):
        factor = 2 ** (twos * j) * beta(eta + (j - 1) / 2, eta + (j - 1) / 2) ** j
        return Family(R, det(R) ** (eta - 1) / D.prod(factor, start=2))

    assert verdicts(family(2 * eta - 2 + j)) == ("proved", "refuted")
    assert verdicts(family(2 * eta - 1 + (j - 1) ** 2))[0] == "refuted"  # which is right up to size 3


def test_a_wrong_exponent_is_refuted_and_objected_to():
    wrong = Family(R, LKJ(R, eta) * det(R))
    assert verdicts(wrong)[0] == "refuted"
    assert recheck(Statement(wrong.spec, "family.normalized"), EVERY_SIZE).objection


def test_an_exponent_of_minus_one_or_less_has_no_mass():
    power = scalar("power", Interval(-1, oo))
    assert verdicts(Family(R, det(R) ** power, normalize=True))[0] == "refuted"


def test_the_derived_constant_is_the_volume_of_the_elliptope():
    derived = derive(Family(R, 1, normalize=True))
    volumes = [float(Assignment(derived.spec, size, Effort(10**6))(derived.constants["family"])) for size in (2, 3, 4)]
    np.testing.assert_allclose(volumes, [2, np.pi**2 / 2, 32 * np.pi**2 / 27])


def test_other_densities_are_left_open_and_other_roles_refused():
    assert verdicts(Family(R, trace(R * R), normalize=True)) == ("unknown", "unknown")
    x = D.vector("x", Real)
    with pytest.raises(ModelError, match="bare Family"):
        Model(Family(x, det(R)))
