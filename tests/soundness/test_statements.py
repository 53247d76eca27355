"""What lies around the algebra: how a claim becomes lemmas, what a result says, and what a remedy means."""

import json
from fractions import Fraction

import pytest
from sympy import (
    Abs,
    FiniteSet,
    Interval,
    Max,
    Min,
    Piecewise,
    Range,
    Rational,
    S,
    exp,
    gamma,
    log,
    oo,
    pi,
    sqrt,
)
from verdicts import establish, stored

import workbench as w
from workbench import Diagram, Family, Model, Positive, Real, check, scalar
from workbench.cli.main import main
from workbench.kernel.claims.updates import Conjugate
from workbench.kernel.failures import Unable
from workbench.language.rendering import Renderer
from workbench.prover import search
from workbench.prover.attempts import InternalFault
from workbench.rules.limits.commuting import Routes
from workbench.rules.limits.masking import Masked
from workbench.rules.limits.parameters import in_doubt
from workbench.rules.systems.index_by_index import IndexByIndex
from workbench.syntax import amendments as amend
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.theory.obligations import Remedy


def normal(x, mean, variance):
    return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def with_pullback(model, pullback):
    model.pullback = pullback
    return check(model, seconds=0.5)


def test_two_pullbacks_of_one_model_have_two_hashes():
    D = w.Prefixes()
    x, v = D.vector("x", Real), D.vector("v", Positive)
    model = Family(x, D.prod(normal(x[D.i], 0, v[D.i])))
    theorems = [with_pullback(model, w.SquareSummable(x, v=D.i**-p))["pullback.criterion"].theorem for p in (2, 3)]
    assert theorems[0].spec == theorems[1].spec and stored(theorems[0])["hash"] != stored(theorems[1])["hash"]


def test_a_merge_is_not_cleared_by_the_domain_at_three_blocks():
    """The merge is a sum below 4, which is all that three blocks reach. Five blocks pass that."""
    D = w.Partitions()
    merge = lambda u, v: Piecewise((u + v, u + v <= 4), (u + v + u * v, True))  # noqa: E731
    x, a = D.vector("x", Real), D.vector("a", Interval.open(0, D.size / 3), merge=merge)
    try:
        verdict = check(Family(x, D.prod(normal(x[D.i], 0, a[D.i]))), seconds=0.3)["projectors.compose"].verdict
    except ModelError:
        verdict = "refuted"
    assert verdict != "proved"


def test_a_projector_must_land_in_its_target():
    """Merged blocks leave (0, 1), and beyond 1 the two maps from the coarse space differ."""
    D = w.Partitions()
    p, y = D.vector("p", w.Unit), scalar("y", Real)
    d = Diagram("d").space("fine", p).space("coarse", p, coarse=True).space("line", y).map("fine", "coarse")
    d.map("coarse", "line", {y: D.sum(Abs(1 - p[D.i]))}).map("coarse", "line", {y: D.sum(1 - p[D.i])})
    assert "leaves the space coarse" in d.check(seconds=0.3).reason


def test_a_space_that_depends_on_another_is_compared_along_whole_paths():
    x, z = scalar("x", Positive), scalar("z", Real)
    y = scalar("y", Interval.open(0, x))
    d = Diagram("d").space("A", x).space("B", y).space("C", z)
    d.map("A", "B", {y: x / 2}).map("B", "C", {z: y}).map("B", "C", {z: Abs(y)})
    theorem = d.check(seconds=0.3).theorem
    assert theorem.verdict == "proved"
    assert Routes(theorem.spec, theorem.statement.diagram).parallel() == [((1,), (2,)), ((0, 1), (0, 2))]


def test_an_update_at_one_index_may_not_change_what_the_likelihood_uses_at_another():
    D = w.SetPartitions()
    m, theta = D.blocks("m"), scalar("theta", Positive)
    a, b = scalar("a", Positive), scalar("b", Positive)
    likelihood = Family(m, theta**D.size * exp(-theta) * D.prod(a, start=3))
    spec = Model(likelihood, Family(theta, theta ** (a - 1) * exp(-b * theta), normalize=True)).spec
    update = {"a": t.add(t.var("a"), t.SAMPLE_SIZE), "b": t.add(t.var("b"), t.SAMPLE_SIZE)}
    with pytest.raises(Unable, match="would change a"):
        establish(spec, "update.conjugate", IndexByIndex(last=2, conjugate=(Conjugate(update=update),) * 2))


def test_the_factors_of_a_censored_likelihood_are_checked():
    honest = check("gaussian_process")["censored.conjugate"].theorem
    assert honest.spec == check("gaussian_process").spec and honest.statement.mask == "seen"
    wrong = Masked(outside=honest.rule.outside, each=t.ONE, mask="seen", in_masked=Conjugate(update={}))
    with pytest.raises(Unable, match="two sides"):
        establish(honest.spec, honest.claim, wrong)


def test_the_predictive_rule_keeps_the_size_apart_from_the_block():
    D = w.Subsets()
    x, p, z = D.vector("x", Interval(0, oo)), scalar("p", w.Unit), scalar("z", w.Binary)
    c, g = scalar("c", Positive), scalar("g", Positive)
    model = Model(Family(z, p**z * (1 - p) ** (1 - z)), w.Levy(x, p, g * D.size * (1 - p) ** (c - 1) / p))
    statement = check(model, seconds=0.5)["update.predictive"].theorem.statement
    assert t.SIZE in t.walk(statement.prediction.new) and not t.has_index(statement.prediction.new)
    mean = Renderer(model.spec)(t.replace(statement.prediction.new, {t.SIZE: t.num(3), t.SAMPLE_SIZE: t.num(4)}))
    assert mean.subs(dict.fromkeys(mean.free_symbols, 2)) == Rational(2 * 3, 2 + 4)


def test_equal_coordinates_leave_the_initial_value_alone():
    """With every a[i] = c the first mean is size * c, so that is no remedy."""
    D = w.Prefixes()
    x, a = D.vector("x", Real), D.vector("a", Real, initial=0)
    claim = check(Family(x, D.prod(normal(x[D.i], D.size * (a[D.i] - a[D.i - 1]), 1))))["family.projective"]
    assert (claim.verdict, claim.remedies) == ("refuted", ())


@pytest.mark.parametrize(
    ("domain", "amendment"),
    [
        (lambda k: Range(-3, 4), amend.Fixed("c", Fraction(1, 2))),
        (lambda k: FiniteSet(-1, 1), amend.Fixed("c", Fraction(0))),
        (lambda k: Interval(k, oo), amend.Fixed("c", Fraction(0))),
        (lambda k: Interval(2, 3), amend.Narrowed("c", "low", Fraction(1))),
        (lambda k: Interval(k, oo), amend.Narrowed("c", "low", Fraction(1))),
    ],
)
def test_a_remedy_stays_inside_the_domain(domain, amendment):
    x, k = scalar("x", Real), scalar("k", Interval(2, oo))
    with pytest.raises(ModelError):
        amendment.applied_to(Family(x, normal(x, scalar("c", domain(k)), 1)).spec)


def test_a_remedy_is_refused_unless_its_theorem_is_about_the_amended_model():
    report = check("gaussian_process")
    (remedy,) = report["update.projective"].remedies
    with pytest.raises(ValueError, match="amended model"):
        Remedy(report.spec, amend.AllEqual("m"), remedy.theorem)


@pytest.mark.parametrize(
    ("system", "declare", "verdict"),
    [
        (w.Subsets, lambda D: scalar("c", Interval.open(D.size, oo)), "inapplicable"),
        (w.Subsets, lambda D: scalar("c", Interval.open(0, 1 + 1 / D.size)), "proved"),
        (w.Subsets, lambda D: scalar("c", Interval.open(0, 1 / D.size)), "unknown"),
        (w.Partitions, lambda D: D.vector("c", S.Naturals)[D.i], "inapplicable"),
        (w.Partitions, lambda D: D.vector("c", Interval(1, oo), merge=Max)[D.i], "proved"),
    ],
    ids=["runs away", "keeps a value", "shrinks to nothing", "cannot be split", "splits into equals"],
)
def test_a_limit_needs_a_parameter_that_fits_every_size(system, declare, verdict):
    D = system()
    c, x = declare(D), D.vector("x", Real)
    adds_up = system is w.Subsets or verdict == "inapplicable"
    a = D.vector("a", Positive)[D.i]
    report = check(Family(x, D.prod(normal(x[D.i], 0, c if adds_up else a * gamma(c + 1) / (c * gamma(c))))), 0.5)
    assert (report["limit.marginals"].verdict, report["limit.exists"].verdict) == ("proved", verdict)
    assert report.exit_status == (3 if verdict == "unknown" else 0)


@pytest.mark.parametrize(("domain", "verdict"), [(w.Count, "unknown"), (Positive, "proved")])
def test_a_base_of_whole_numbers_is_no_smooth_distribution_function(domain, verdict):
    D = w.Partitions()
    k, n = D.vector("k", w.Count), D.vector("n", domain)
    model = Family(k, D.prod(exp(-n[D.i] * 2) * (n[D.i] * 2) ** k[D.i] / gamma(k[D.i] + 1)))
    pullback = w.CountablyAdditive(k, Interval(0, 1), n=lambda u: 3 * u)
    assert with_pullback(model, pullback)["pullback.criterion"].verdict == verdict


def test_a_fault_in_the_prover_is_not_hidden(monkeypatch):
    monkeypatch.setattr(search, "mass_rules", lambda *arguments: iter([None.rule]))
    x = scalar("x", Positive)
    with pytest.raises(InternalFault, match="AttributeError"):
        check(Family(x, exp(-x)))


def test_certificates_of_an_earlier_version_of_a_model_are_removed(tmp_path):
    head = "from sympy import *\nfrom workbench import *\nx = scalar('x', Positive)\n"
    model, folder = tmp_path / "m.py", tmp_path / "certificates"
    model.write_text(head + "model = Family(x, 2 * exp(-x))")
    main(["check", str(model), "--certificates", str(folder)])
    assert (folder / "m.family.normalized.remedy1.json").exists()
    (folder / "m.notes.json").write_text("{}")
    model.write_text(head + "model = Family(x, exp(-x))")
    main(["check", str(model), "--certificates", str(folder)])
    assert sorted(path.name for path in folder.iterdir()) == [
        "m.family.normalized.json",
        "m.family.projective.json",
        "m.notes.json",
    ]
    assert json.loads((folder / "m.family.normalized.json").read_text())["verdict"] == "proved"


@pytest.mark.parametrize("merge", [Min, Max])
def test_no_limit_is_claimed_where_a_bound_shrinks_with_the_blocks(merge):
    """Some block has a mass below any bound, so the least b is not positive, and the largest is not finite."""
    D = w.Partitions()
    a, y = D.vector("a", Positive), D.vector("y", w.Count)
    b = D.vector("b", Interval.open(0, a[D.i]) if merge is Min else Interval.open(1 / a[D.i], oo), merge=merge)
    report = check(Family(y, w.Poisson(y, a) * Piecewise((1, D.sum(b[D.i]) > 0), (0, True))), seconds=0.3)
    assert "proved" not in (report["parameters.exist"].verdict, report["limit.exists"].verdict)


def test_a_graphs_parameter_may_have_no_room():
    D = w.Graphs()
    x, p = D.vector("x", w.Count), D.vector("p", Interval.open(1, scalar("c", w.Unit)))
    assert [variable.name for variable in in_doubt(Family(x, w.Poisson(x, p)).spec)] == ["p"]


@pytest.mark.parametrize(
    ("variance", "verdict"),
    [
        (lambda i: log(i + 1) ** 5 * i ** Rational(-1001, 1000), "proved"),
        (lambda i: 1 / (1 + i / 10**30) ** 2, "proved"),
        (lambda i: 1 / i**2 + Rational(1, 10**30) / i, "refuted"),
    ],
)
def test_a_series_that_turns_late_draws_no_objection(variance, verdict):
    D = w.Prefixes()
    x, v = D.vector("x", Real), D.vector("v", Positive)
    report = with_pullback(Family(x, D.prod(normal(x[D.i], 0, v[D.i]))), w.SquareSummable(x, v=variance(D.i)))
    assert report["pullback.criterion"].verdict == verdict


def test_a_remedy_keeps_its_letters_apart_from_the_models():
    D = w.Partitions()
    v, x, a = scalar("v", Positive), D.vector("x", w.Count), D.vector("a", Positive)
    (remedy,) = check(Family(x, D.prod(w.Poisson(x[D.i], a[D.i] + v))))["family.projective"].remedies
    letters, formula = remedy.text.removeprefix("a merges as ").split(" -> ")
    assert sorted(formula.split(" + ")) == sorted([*letters.strip("()").split(", "), "v"])
    assert len(set(formula.split(" + "))) == 3


def test_a_covariate_of_each_subject_is_not_taken_for_a_shared_one():
    """Under proportional hazards, a seen atom's likelihood is a product over the subjects, and no power."""
    D, data = w.Partitions(), w.Sample()
    mass, a, z = D.vector("m", Interval(0, oo)), D.vector("a", Positive), scalar("z", w.Binary)
    s, e, b = (scalar(name, Positive) for name in "seb")
    likelihood = Family(z, (1 - exp(-e * s)) ** z * exp(-e * s) ** (1 - z))
    report = check(Model(likelihood, w.Levy(mass, s, a[D.i] * exp(-b * s) / s), update={b: b + data.sum(e)}))
    assert report["update.predictive"].reason.startswith("if all observations have the same e, then")
    assert "update.fixed_jumps" not in [claim.id for claim in report if claim.verdict == "proved"]
