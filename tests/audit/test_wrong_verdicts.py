"""Wrong verdicts that version 0.1 gave. Each is stated as plain data, so that the second checker alone must stop it."""

from dataclasses import replace

import pytest
from sympy import Interval, KroneckerDelta, exp, gamma, oo, pi, sqrt

from workbench import (
    Binary,
    Dirichlet,
    Family,
    Levy,
    Model,
    MultivariateNormal,
    Partitions,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    SetPartitions,
    Simplex,
    Subsets,
    Unit,
    scalar,
)
from workbench.audit import recheck
from workbench.syntax import terms as t
from workbench.syntax.spec import LINE, Domain, Spec, Variable
from workbench.syntax.statements import AtAllSizes, Diagram, Map, Prediction, Pullback, Space, Statement, Witness

PROVED, WHOLE_LINE = AtAllSizes(), {"ends": (None, None), "closed": (False, False)}


def objection(statement, finding=PROVED):
    opinion = recheck(statement, finding)
    assert opinion.objection and not opinion.sizes, opinion
    return opinion.objection


def in_i(text, **names):
    table = {t.sym("i"): t.INDEX, t.sym("n"): t.SAMPLE_SIZE, t.sym("size"): t.SIZE}
    return t.replace(t.formula(text), table | {t.sym(name): term for name, term in names.items()})


@pytest.mark.parametrize("claim", ["family.normalized", "family.projective"])
def test_a_sure_tie_is_no_null_set(claim):
    D = Prefixes()
    x = D.vector("x", Positive)
    second = D.sum(KroneckerDelta(D.i, 2) * x[D.i], start=2)
    ties = D.sum((D.size - D.i) * KroneckerDelta(x[D.i - 1], second), start=2)
    found = objection(Statement(Family(x, D.prod(exp(-x[D.i])) * (1 + ties)).spec, claim))
    assert found.size == 4 and float(found.values[0]) / float(found.values[1]) == pytest.approx(2)


def test_a_map_that_leaves_its_space():
    x, y, z, w = scalar("x", Real), scalar("y", Positive), scalar("z", Real), scalar("w", Real)
    spec = Family((x, y, z, w), exp(-y), normalize=True).spec
    spaces = {name: Space((variable,), False) for name, variable in zip("ABCE", "xyzw", strict=True)}
    maps = [("A", "B", {"y": t.var("x")}), ("B", "C", {"z": ("abs", t.var("y"))})]
    maps += [("B", "E", {"w": t.var("y")}), ("E", "C", {"z": t.var("w")})]
    diagram = Diagram(spaces, tuple(Map(*arrow, "") for arrow in maps))
    assert "from A to B takes y out of its domain" in str(
        objection(Statement(spec, "diagram.commutes", diagram=diagram))
    )
    without_a = replace(diagram, maps=diagram.maps[1:])
    assert recheck(Statement(spec, "diagram.commutes", diagram=without_a), PROVED).sizes == (1,)


def test_a_projector_that_leaves_its_space():
    D = Partitions()
    share = D.vector("share", Unit)
    spaces = {"fine": Space(("share",), False), "coarse": Space(("share",), True)}
    diagram = Diagram(spaces, (Map("fine", "coarse", None, ""),))
    statement = Statement(Family(share, 1).spec, "diagram.commutes", diagram=diagram)
    assert "takes share[" in str(objection(statement))


def test_an_update_that_changes_a_known_variable():
    D = SetPartitions()
    m, (theta, a, b) = D.blocks("m"), (scalar(name, Positive) for name in ("theta", "a", "b"))
    likelihood = Family(m, D.prod(theta * gamma(m[D.i] + a)) * exp(-theta))
    model = Model(likelihood, Family(theta, theta ** (a - 1) * exp(-b * theta), normalize=True))
    update = {"a": t.add(t.var("a"), t.datasum(t.SIZE)), "b": t.add(t.var("b"), t.SAMPLE_SIZE)}
    assert "the update changes a" in str(objection(Statement(model.spec, "update.conjugate", update=update)))


def test_a_free_scalar_whose_domain_uses_the_size():
    D = Prefixes()
    x, p = D.vector("x", Real), scalar("p", Interval.open(-1, 3 * D.size / (2 * D.size - 1)))
    v = D.i ** (p - 2)
    spec = Family(x, D.prod(exp(-(x[D.i] ** 2) / (2 * v)) / sqrt(2 * pi * v))).spec
    pullback = Pullback("square-summable", t.at("x"), {}, **WHOLE_LINE)
    found = objection(Statement(spec, "pullback.criterion", pullback=pullback))
    assert "diverges" in found.fault and 1 <= float(dict(found.point)["p"]) <= 1.5


def test_a_merge_that_is_associative_at_three_blocks_only():
    D = Partitions()
    x, c = D.vector("x", Positive), scalar("c", Interval(0, (D.size - 3) ** 2))
    x, c = (Family(x, D.prod(exp(-c * x[D.i]))).spec[name] for name in "xc")
    merge = t.replace(t.formula("u + v + c*(u - v)**2"), {t.sym("c"): t.var("c")})
    spec = Spec("Partitions", (c, Variable("x", "vector", x.domain, merge)), {})
    assert objection(Statement(spec, "projectors.compose")).size == 4


def test_a_constant_covariance_has_no_jump():
    D = Subsets()
    x, m, Sigma = D.vector("x", Real), D.vector("m", Real), D.matrix("Sigma", PositiveDefinite)
    spec = Family(x, MultivariateNormal(x, m, covariance=Sigma)).spec
    jump = Witness("escapes", 0, time=t.HALF, step=t.formula("1/100"))

    def statement(covariance):
        values = {"m": t.ZERO, "Sigma": t.formula(covariance)}
        return Statement(
            spec,
            "pullback.criterion",
            pullback=Pullback("continuous", t.at("x"), values, (t.ZERO, t.ONE), (True, True)),
        )

    assert "shows no fault" in str(objection(statement("1"), jump))
    assert recheck(statement("eq(s, t)"), jump).sizes and recheck(statement("min(s, t)"), PROVED).sizes
    assert "stays above 0" in str(objection(statement("eq(s, t)")))


def charge(base, low, high):
    D = Partitions()
    theta, a = D.vector("theta", Simplex), D.vector("a", Positive)
    ends = (t.formula(low), t.formula(high))
    pullback = Pullback("countably additive", t.at("theta"), {"a": in_i(base)}, ends, (True, True))
    return Statement(Family(theta, Dirichlet(theta, a)).spec, "pullback.criterion", pullback=pullback)


def test_a_jump_after_an_irrational_end_loses_no_mass():
    objection(charge("gt(i, sqrt(2))*i", "sqrt(2)", "2"), Witness("escapes", 0))
    assert recheck(charge("gt(i, 3/2)*i", "1", "2"), Witness("escapes", 0)).sizes
    assert "mass escapes just after 3/2" in str(objection(charge("gt(i, 3/2)*i", "1", "2")))


def test_a_distribution_function_is_not_the_masses_of_blocks():
    objection(charge("i - 1", "1", "2"), Witness("improper", 2))


def test_a_proof_for_another_pullback():
    D = Prefixes()
    x, v = D.vector("x", Real), D.vector("v", Positive)
    spec = Family(x, D.prod(exp(-(x[D.i] ** 2) / (2 * v[D.i])) / sqrt(2 * pi * v[D.i]))).spec

    def statement(variance):
        pullback = Pullback("square-summable", t.at("x"), {"v": in_i(variance)}, **WHOLE_LINE)
        return Statement(spec, "pullback.criterion", pullback=pullback)

    objection(statement("1/i"))
    objection(statement("1/i**2"), Witness("escapes", 0))
    for variance in ("1/i**2", "2**-i", "1/(i*log(i + 1)**2)"):
        assert recheck(statement(variance), PROVED).sizes, variance
    assert not recheck(statement("1/(i*log(i + 1))"), Witness("escapes", 0)).objection


def test_a_predictive_rule_with_the_position_for_the_size():
    D = Subsets()
    x, w, z = D.vector("x", Interval(0, oo)), scalar("w", Unit), scalar("z", Binary)
    c, g = scalar("c", Positive), scalar("g", Positive)
    spec = Model(Family(z, w**z * (1 - w) ** (1 - z)), Levy(x, w, g * D.size * (1 - w) ** (c - 1) / w)).spec

    def statement(new, old="k/(c + n)"):
        rule = Prediction(*(in_i(text, c=t.var("c"), g=t.var("g")) for text in (new, old)))
        return Statement(spec, "update.predictive", prediction=rule)

    assert "new atoms" in objection(statement("g*i/(c + n)")).fault
    assert "have seen" in objection(statement("g*size/(c + n)", "k/(c + n + 1)")).fault
    assert recheck(statement("g*size/(c + n)"), PROVED).sizes


def test_a_remedy_that_forgets_the_initial_value():
    """The remedy "all a[i] are equal", stated as it reads: a[0] stays 0."""
    D = Prefixes()
    x, a = D.vector("x", Real), D.vector("a", Real, initial=0)
    family = Family(x, D.prod(exp(-((x[D.i] - D.size * (a[D.i] - a[D.i - 1])) ** 2) / 2) / sqrt(2 * pi)))
    common, spec = Variable("common", "scalar", LINE), family.spec
    equal = replace(spec["a"], domain=Domain("real", common.term, common.term))
    mended = replace(spec, variables=(common, spec["x"], equal))
    assert dict(objection(Statement(mended, "family.projective")).point)["common"] != "0"


def test_a_cited_theorem_without_its_hypothesis():
    x, s, r = scalar("x", Real), scalar("s", Real), scalar("r", Positive)
    c, w, e = scalar("c", Real), scalar("w", Positive), scalar("e", Positive)
    model = Model(Family(x, exp(s * x - r * x**2)), Family((s, r), exp(w * (s * c - r * c**2) - e * r), normalize=True))
    assert objection(Statement(model.spec, "prior.normalized")).fault == "the mass is infinite"
