"""Models and forged proofs on which the kernel was once wrong, or easily could be."""

import runpy
from pathlib import Path

import pytest
from soundness.mutation import Hasty
from sympy import Range, Rational, exp

from workbench import Binary, Family, FinitelyMany, OneHot, Permutations, Positive, Prefixes, load, scalar
from workbench.kernel.errors import Unable
from workbench.kernel.goals import establish
from workbench.kernel.proof import Step
from workbench.language import terms as t
from workbench.prover.advisor import Search

TRAPS = Path(__file__).parent / "traps"
CASES = Path(__file__).parents[1] / "cases"


def at(name, position, tag=""):
    term = ("at", name, t.INDEX if position is None else t.num(position))
    return ("copy", tag, term) if tag else term


def refused(spec, claim, method, advisor=None, lemmas=None):
    with pytest.raises(Unable) as failure:
        establish(spec, claim, method, advisor or Search(), lemmas)
    return failure.value.reason


@pytest.mark.parametrize("path", sorted(TRAPS.glob("*.py")), ids=lambda path: path.stem)
def test_no_trap_gets_the_wrong_verdict(path):
    case = runpy.run_path(str(path))
    prover = Hasty(case["model"].spec, seconds=0.2)
    for claim, true in case["expect"].items():
        assert prover.decide(claim).verdict != ("refuted" if true else "proved"), claim


def test_a_coordinate_that_does_not_exist_makes_no_case_impossible():
    class Phantom(Search):
        def recover(self, failure, scope):
            return Step("cases", {"pivot": t.sub(at("a", 0), t.ONE)})

    D = Permutations()
    k, a = D.permutation("k"), D.vector("a", Range(1, D.i + 1))
    assert "non-negative" in refused(Family(k, -D.prod(a[D.i])).spec, "family.normalized", {"by": "delete"}, Phantom())


def test_a_mixture_over_a_reversed_range_does_not_lose_half_the_mass():
    class Reversed(Search):
        moves = 0

        def move(self, integrand, variable, span, scope):
            self.moves += 1
            ends = {"l": scope.algebra.one, "h": scope.algebra.of(-9) / 2}
            script = {
                1: Step("parts", {"parts": [integrand / 2, integrand / 2]}),
                2: Step("mixture", {"entry": "cosine", "parameters": ends}),
            }
            return script.get(self.moves) or super().move(integrand, variable, span, scope)

    y = scalar("y", Positive)
    assert "range" in refused(Family(y, 2 * exp(-y)).spec, "family.normalized", {}, Reversed())


def test_the_square_is_not_refuted_for_an_update_that_was_never_proved():
    update = {"a": t.add(at("a", None), t.ONE)}
    point = [(at("a", None), t.ONE), (at("theta", 1), ("num", 1, 2)), (at("x", 1, "observation 1"), t.ONE)]
    witness = {"kind": "square", "variable": "a", "place": (1,), "size": 2, "observations": 1, "point": point}
    method = {**witness, "conjugate": {"update": update, "up_to": 0}}
    assert "sizes" in refused(load(CASES / "dirichlet_process.py").spec, "update.projective", method)


def test_a_lemma_that_the_mass_is_positive_is_not_reused_for_mass_one():
    y, lemmas = scalar("y", Positive), {}
    spec = Family(y, 2 * exp(-y), normalize=True).spec
    assert establish(spec, "family.normalized", {}, Search(), lemmas).verdict == "proved"
    assert "equal" in refused(spec, "family.normalized", {"constant": t.ONE}, lemmas=lemmas)


def test_a_negative_count_is_no_witness_though_the_total_is_right():
    D = Prefixes()
    x = D.vector("x", OneHot)
    witness = {"kind": "marginal", "size": 3, "point": [(at("x", 1), t.num(2)), (at("x", 2), t.MINUS_ONE)]}
    assert "unequal" in refused(Family(x, x[1]).spec, "family.projective", witness)


def test_the_empty_statistic_is_not_sufficient_for_a_one_hot_parameter():
    assert "equal" in refused(load(TRAPS / "one_hot_parameter.py").spec, "statistic.sufficient", {"statistic": []})


def test_a_factor_that_vanishes_at_the_first_coordinate_describes_no_law():
    D = Prefixes()
    x = D.vector("x", Binary, start=2)
    spec = Family(x, Rational(1, 2) ** (D.size - 1)).spec
    never_heads = ("if", ("gt", t.INDEX, t.ONE), t.sub(t.ONE, at("x", None)), t.ZERO)
    assert refused(spec, "pullback.criterion", {**FinitelyMany(x[D.i]).statement(spec), "factors": [never_heads]})


def test_a_statistic_that_is_not_sufficient_refutes_nothing():
    total = {"value": ("sum", at("x", None), t.ONE, t.SIZE), "weight": t.ONE, "start": None}
    point = [(at("x", 1), t.ONE), (at("x", 2, "other"), t.ONE)]
    point += [(term, t.ZERO) for term in (at("x", None), at("theta", None), at("x", None, "other"))]
    witness = {"statistic": [total], "kind": "forgets", "size": 2, "component": 0, "entry": 0, "point": point}
    assert refused(load(CASES / "gaussian_process.py").spec, "statistic.projective", witness)


@pytest.mark.parametrize("corner", [None, "low", "high", "", 0])
def test_counting_shows_no_mass_where_the_density_is_zero(corner):
    D = Prefixes()
    x = D.vector("x", Binary)
    spec = Family(x, D.sum(x[D.i] * (1 - x[D.i])), normalize=True).spec
    with pytest.raises((Unable, ValueError)):
        establish(spec, "family.normalized", {"by": "counting", "corner": corner}, Search())


def test_counting_shows_no_mass_where_the_support_is_empty():
    assert refused(load(TRAPS / "support_empty_off_the_corner.py").spec, "family.normalized", {"by": "counting"})
