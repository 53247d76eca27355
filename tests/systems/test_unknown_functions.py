"""An unknown function in a law on set partitions, and the functions that have a name."""

from pathlib import Path

import numpy as np
import pytest
from sympy import Eq, Function, Rational, rf
from sympy.functions.combinatorial.numbers import stirling
from verdicts import establish

from workbench import Family, ModelError, Positive, SetPartitions, Unit, check, derive, explain, load, scalar
from workbench.audit import recheck
from workbench.codegen.support.stirling_numbers import _log_stirling1, _log_stirling2
from workbench.generated import number_of_tables
from workbench.kernel.failures import Unable
from workbench.report.witnesses.script import script
from workbench.rules.systems.gibbs_type import ForOneFunction
from workbench.syntax.statements import EVERY_SIZE, Statement

MODELS = Path(__file__).parents[1] / "models" / "forms"
D, V, sigma = SetPartitions(), Function("V"), scalar("sigma", Unit)
m, n, k = D.blocks("m"), D.items, D.size
GIBBS = V(n, k) * D.prod(rf(1 - sigma, m[D.i] - 1))
RECURSION = Eq(V(n, k), (n - sigma * k) * V(n + 1, k) + V(n + 1, k + 1))


def test_the_remedy_is_the_recursion_of_gnedin_and_pitman():
    claim = check(MODELS / "gibbs_any_weights.py")["family.projective"]
    assert claim.remedies[0].text.startswith("V(N, d) = (N - d*sigma)*V(N + 1, d) + V(N + 1, d + 1),")
    found = {}
    exec(script(claim.theorem), found)
    assert (found["left"], found["right"]) == (2, 1)


def test_the_recursion_follows_the_other_factors():
    (remedy,) = check(Family(m, V(n, k) * D.prod(sigma * rf(2, m[D.i] - 1))))["family.normalized"].remedies
    assert remedy.text.startswith("V(N, d) = sigma*V(N + 1, d + 1) + (N + d)*V(N + 1, d) and V(1, 1) = 1/sigma")


@pytest.mark.parametrize("start", [[], [Eq(V(1, 1), Rational(1, 2))]])
def test_the_recursion_alone_does_not_give_the_mass(start):
    report = check(Family(m, GIBBS, given=[RECURSION, *start]))
    assert (report["family.normalized"].verdict, report["family.projective"].verdict) == ("refuted", "proved")


def test_a_function_that_misses_the_equations_refutes_nothing():
    wrong, right = check(MODELS / "gibbs_any_weights.py")["family.projective"].theorem, load("gibbs_type").spec
    assert isinstance(wrong.rule, ForOneFunction)
    with pytest.raises(Unable):
        establish(right, wrong.claim, wrong.rule)
    assert "miss a given equation" in str(recheck(Statement(right, wrong.claim), wrong.finding).objection)


def test_a_wrong_recursion_is_stopped_twice():
    wrong, rule = load(MODELS / "gibbs_wrong_recursion.py").spec, check("gibbs_type")["family.projective"].theorem.rule
    with pytest.raises(Unable):
        establish(wrong, "family.projective", rule)
    assert recheck(Statement(wrong, "family.projective"), EVERY_SIZE).objection


def test_other_uses_of_an_unknown_function_are_refused():
    x = scalar("x", Positive)
    for drawn, density in ((x, V(x, 1)), (m, GIBBS + 1), (m, V(k, n)), (m, GIBBS * V(n, k))):
        with pytest.raises(ModelError, match="V is an unknown function"):
            Family(drawn, density)
    with pytest.raises(ModelError, match="one equation may give"):
        Family(m, GIBBS, given=[Eq(V(n, k), V(n + 2, k))])


def test_such_a_family_is_derived_and_explained(tmp_path):
    assert derive("gibbs_type").spec.laws["family"].given
    assert "positive function" in explain("gibbs_type", tmp_path / "page.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize(("kind", "routine"), [(1, _log_stirling1), (2, _log_stirling2)])
def test_stirling_numbers_are_sympys(kind, routine):
    items, parts = np.meshgrid([0, 1, 2, 7, 40], [0, 1, 2, 6, 40])
    expected = np.vectorize(lambda a, b: float(stirling(int(a), int(b), kind=kind)))(items, parts)
    np.testing.assert_allclose(np.exp(routine(items, parts)), expected, rtol=1e-12)


def test_the_tables_module_has_antoniaks_law():
    chances = np.exp(number_of_tables.log_likelihood([1, 2, 3], n=3, theta=2))
    np.testing.assert_allclose(chances, np.array([2 * 2, 3 * 4, 8]) / 24)
