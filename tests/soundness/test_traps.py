"""Models and forged proofs on which the kernel was once wrong, or easily could be."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from sympy import FiniteSet, KroneckerDelta, Max, Range, Rational, exp
from verdicts import assert_decided, establish

from workbench import (
    Binary,
    Diagram,
    Exponential,
    Family,
    FinitelyMany,
    Gamma,
    Model,
    ModelError,
    Normal,
    OneHot,
    Permutations,
    Positive,
    Prefixes,
    Real,
    Sample,
    Subsets,
    Unit,
    check,
    dot,
    load,
    scalar,
)
from workbench.kernel.analysis.exact_moves import Mixture, Parts
from workbench.kernel.claims.law_witnesses import WrongMarginal
from workbench.kernel.claims.masses import FiniteSupport, Induction, WholeMass
from workbench.kernel.claims.update_witnesses import OrderMatters
from workbench.kernel.claims.updates import Conjugate
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.steps import Cases
from workbench.prover.advisor import Search
from workbench.prover.search import Prover
from workbench.rules.limits.commuting import PathsDiffer
from workbench.rules.limits.members import Independent
from workbench.rules.limits.sequences import SeriesConverge, SeriesTest
from workbench.rules.limits.sufficiency import Factorisation, StatisticForgets
from workbench.rules.rare.instances import Instance
from workbench.rules.rare.tails import NoMember
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Variable
from workbench.syntax.statements import Component, Map, Space, UpToSize

TRAPS = Path(__file__).parents[1] / "models" / "traps"
CASES = Path(__file__).parents[1] / "models" / "cases"


def at(name, position, tag=""):
    term = ("at", name, t.INDEX if position is None else t.num(position))
    return ("copy", tag, term) if tag else term


def refused(spec, claim, rule, advisor=None, lemmas=None):
    with pytest.raises(Unable) as failure:
        establish(spec, claim, rule, advisor, lemmas)
    return failure.value.reason


@pytest.mark.parametrize("path", sorted(TRAPS.glob("*.py")), ids=lambda path: path.stem)
def test_no_trap_gets_the_wrong_verdict(path):
    case = runpy.run_path(str(path))
    report = check(path, seconds=0.2)
    for claim, true in case["expect"].items():
        assert report[claim].verdict != ("refuted" if true else "proved"), claim
        assert not (report[claim].opinion and report[claim].opinion.objection), "the kernel itself was wrong"


def test_a_coordinate_that_does_not_exist_makes_no_case_impossible():
    class Phantom(Search):
        def recover(self, failure, scope):
            return Cases(t.sub(at("a", 0), t.ONE))

    D = Permutations()
    k, a = D.permutation("k"), D.vector("a", Range(1, D.i + 1))
    assert "non-negative" in refused(
        Family(k, -D.prod(a[D.i])).spec, "family.normalized", Induction(step="delete"), Phantom()
    )


def test_a_mixture_over_a_reversed_range_does_not_lose_half_the_mass():
    class Backwards(Search):
        moves = 0

        def move(self, integrand, variable, span, scope):
            self.moves += 1
            ends = {"l": scope.algebra.one, "h": scope.algebra.of(-9) / 2}
            script = {
                1: Parts((integrand / 2, integrand / 2)),
                2: Mixture("cosine", ends),
            }
            return script.get(self.moves) or super().move(integrand, variable, span, scope)

    y = scalar("y", Positive)
    assert "range" in refused(Family(y, 2 * exp(-y)).spec, "family.normalized", WholeMass(), Backwards())


def test_the_square_is_not_refuted_for_an_update_that_was_never_proved():
    update = {"a": t.add(at("a", None), t.ONE)}
    point = [(at("a", None), t.ONE), (at("theta", 1), ("num", 1, 2)), (at("x", 1, "observation 1"), t.ONE)]
    spec = replace(load(CASES / "dirichlet_process.py").spec, update=None)
    nowhere = Conjugate(update=update, sizes=UpToSize(0))
    rule = OrderMatters(size=2, point=point, observations=1, variable="a", place=(1,), conjugate=nowhere)
    assert "sizes" in refused(spec, "update.projective", rule)


def test_a_lemma_that_the_mass_is_positive_is_not_reused_for_mass_one():
    y, lemmas = scalar("y", Positive), {}
    spec = Family(y, 2 * exp(-y), normalize=True).spec
    assert establish(spec, "family.normalized", WholeMass(), lemmas=lemmas).verdict == "proved"
    assert "equal" in refused(spec, "family.normalized", WholeMass(constant=t.ONE), lemmas=lemmas)


def test_a_negative_count_is_no_witness_though_the_total_is_right():
    D = Prefixes()
    x = D.vector("x", OneHot)
    witness = WrongMarginal(size=3, point=((at("x", 1), t.num(2)), (at("x", 2), t.MINUS_ONE)))
    assert "unequal" in refused(Family(x, x[1]).spec, "family.projective", witness)


def test_the_empty_statistic_is_not_sufficient_for_a_one_hot_parameter():
    assert "equal" in refused(
        load(TRAPS / "one_hot_parameter.py").spec, "statistic.sufficient", Factorisation(statistic=())
    )


def test_a_factor_that_vanishes_at_the_first_coordinate_describes_no_law():
    D = Prefixes()
    x = D.vector("x", Binary, start=2)
    spec = Family(x, Rational(1, 2) ** (D.size - 1)).spec
    never_heads = ("if", ("gt", t.INDEX, t.ONE), t.sub(t.ONE, at("x", None)), t.ZERO)
    test = SeriesTest(form=Independent(factors=(never_heads,)))
    assert refused(spec, "pullback.criterion", SeriesConverge(pullback=FinitelyMany(x[D.i]).statement(spec), test=test))


def test_a_statistic_that_is_not_sufficient_refutes_nothing():
    total = Component(t.ONE, t.fold("sum", at("x", None)), None)
    point = [(at("x", 1), t.ONE), (at("x", 2, "other"), t.ONE)]
    point += [(term, t.ZERO) for term in (at("x", None), at("theta", None), at("x", None, "other"))]
    witness = StatisticForgets(statistic=(total,), size=2, component=0, entry=0, point=point)
    assert refused(load(CASES / "gaussian_process.py").spec, "statistic.projective", witness)


@pytest.mark.parametrize("corner", [None, "low", "high", "", 0])
def test_counting_shows_no_mass_where_the_density_is_zero(corner):
    D = Prefixes()
    x = D.vector("x", Binary)
    spec = Family(x, D.sum(x[D.i] * (1 - x[D.i])), normalize=True).spec
    with pytest.raises((Unable, ValueError)):
        establish(spec, "family.normalized", FiniteSupport(corner=corner))


def test_counting_shows_no_mass_where_the_support_is_empty():
    assert refused(load(TRAPS / "support_empty_off_the_corner.py").spec, "family.normalized", FiniteSupport())


def two_maps(vector, first, second):
    y = scalar("y", Real)
    return Diagram("d").space("A", vector).space("B", y).map("A", "B", {y: first}).map("A", "B", {y: second})


def test_the_one_of_a_one_hot_vector_may_stand_in_a_late_place():
    D = Prefixes()
    x = D.vector("x", OneHot)
    assert two_maps(x, D.sum(x[D.i] * Max(D.i - 2, 0)), 0).check().verdict == "refuted"


def test_a_sum_of_coordinates_that_are_never_zero_may_be_zero():
    D = Subsets()
    w, y = D.vector("w", FiniteSet(-1, 1)), scalar("y", Positive)
    rate = D.sum(w[D.i]) ** 2
    assert Prover(Family(y, rate * exp(-rate * y)).spec).prove("family.normalized") is None


def test_a_sum_over_observations_that_are_never_zero_may_be_zero():
    x, y, rate = scalar("x", FiniteSet(-1, 1)), scalar("y", Positive), scalar("rate", Positive)
    a, b, data = scalar("a", Positive), scalar("b", Positive), Sample()
    update = {a: a + data.size + KroneckerDelta(data.sum(x), 0), b: b + data.sum(y)}
    model = Model(Family((x, y), rate * exp(-rate * y) / 2), Family(rate, Gamma(rate, a, rate=b)), update)
    assert Prover(model.spec).decide("update.conjugate").verdict != "proved"


def test_size_zero_is_no_witness():
    D = Prefixes()
    x = D.vector("x", Positive)
    spec = Family(scalar("y", Real), x[1]).spec
    maps = tuple(Map("A", "B", {"y": y}, "") for y in (("sign", t.SIZE), t.ONE))
    diagram = statements.Diagram({"A": Space(("x",), False), "B": Space(("y",), False)}, maps)
    witness = PathsDiffer(diagram=diagram, size=0, pair=0, variable="y", point=((t.var("y"), t.ONE),))
    assert "size" in refused(spec, "diagram.commutes", witness)


def test_the_trace_of_an_empty_rest_is_not_positive():
    class Traces(Search):
        def recover(self, failure, scope):
            return super().recover(failure, scope) if failure.case else Cases(t.trace(t.EYE))

    D = Prefixes()
    x, a = D.vector("x", Binary), D.vector("a", Positive, start=2)
    spec = Family(x, (D.size - Rational(3, 2)) * D.prod(a[D.i], start=2), normalize=True).spec
    assert refused(spec, "family.normalized", FiniteSupport(), Traces())


def test_an_outer_index_is_not_captured_by_a_sum_over_observations():
    D, data = Subsets(), Sample()
    i, (x, theta, m, u, w) = D.i, (D.vector(name, Real) for name in ("x", "theta", "m", "u", "w"))
    likelihood = Family(x, exp(D.sum(theta[i]) * D.sum(u[i] * w[i] * x[i])))
    model = Model(likelihood, Family(theta, Normal(theta, m, variance=1)), {m[i]: m[i] + dot(u, data.sum(w[i] * x))})
    true = Model(likelihood, model.prior, {m[i]: m[i] + D.sum(u[i] * data.sum(w[i] * x[i]))})
    assert establish(true.spec, "update.conjugate", Conjugate(update=true.spec.update)).verdict == "proved"
    assert refused(model.spec, "update.conjugate", Conjugate(update=true.spec.update))


def test_counting_shows_no_mass_between_ends_that_hold_no_whole_number():
    D, a = Subsets(), scalar("a", Unit)
    k = D.vector("k", Range(a, a + 1))
    assert "whole" in refused(Family(k, 1, normalize=True).spec, "family.normalized", FiniteSupport())


def test_a_walk_that_starts_at_the_parameter_informs_it_by_its_first_step():
    case, data = runpy.run_path(str(TRAPS / "walk_from_the_parameter.py")), Sample()
    x, m, v, laws = case["x"], case["m"], case["v"], (case["model"].likelihood, case["model"].prior)
    update = {m: (m + v * data.sum(x[1])) / (1 + v * data.size), v: v / (1 + v * data.size)}
    assert_decided(Model(*laws, update), {"update.conjugate": True})
    assert_decided(Model(*laws), {"update.conjugate": True})
    with pytest.raises(ModelError, match="theta, which is not observed"):
        Model(*laws, {m: data.sum(x[0])})


def test_an_update_may_not_change_what_the_likelihood_reads_before_a_first_coordinate():
    D, data = Prefixes(), Sample()
    a, b, x = D.vector("a", Positive), scalar("b", Positive), D.vector("x", Positive)
    rate = D.vector("rate", Positive, initial=b)
    laws = Family(x, Exponential(x, rate=rate[0] * rate[D.i])), Family(rate, Gamma(rate, a, rate=b))
    with pytest.raises(ModelError, match="the update changes b"):
        Model(*laws, {b: b * 2**data.size})


def test_a_reference_family_cannot_bring_a_domain_whose_ends_hide_a_value():
    D = Subsets()
    x = D.vector("x", Binary)
    hiding = Domain("finite", t.ONE, t.ONE, values=(t.ONE, t.num(2)))
    method = Instance(
        variables=(Variable("c", "scalar", hiding),),
        reference=t.mul(t.var("c"), t.power(t.num(2), t.neg(t.SIZE))),
        arguments={"c": t.num(2)},
        mass=Induction(step="delete"),
    )
    with pytest.raises(ModelError):
        establish(Family(x, 2 / 2**D.size).spec, "family.normalized", method)


def test_a_likelihood_that_is_changed_at_one_parameter_value_leaves_no_family():
    theta, x = scalar("theta", Real), scalar("x", Real)
    likelihood = Family(x, (1 + 0 ** (theta**2)) * Normal(x, 0, variance=1))
    point = [(("var", "theta"), t.ONE), (("copy", "observation 1", ("var", "x")), t.ONE)]
    paths = [{"theta": t.ZERO}, {"theta": t.ONE}]
    witness = NoMember(size=1, observations=1, point=point, paths=paths)
    assert refused(Model(likelihood, Family(theta, Normal(theta, 0, variance=1))).spec, "update.conjugate", witness)
