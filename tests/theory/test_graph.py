"""Cited nodes follow their hypotheses, and the exit status follows the verdicts."""

import subprocess
import sys
from dataclasses import replace

import networkx
import pytest
from report.inspection import check_script
from sympy import Interval, exp, factorial, log, oo, pi, sqrt

from workbench import (
    Binary,
    Count,
    Family,
    Levy,
    Model,
    ModelError,
    Partitions,
    Positive,
    Real,
    Sample,
    Subsets,
    System,
    Unit,
    check,
    load,
    scalar,
)
from workbench.theory.obligations import Obligation
from workbench.theory.squares import squares

LIMITS = ("limit.exists", "limit.sufficient", "limit.conjugate", "posterior.commutes", "censored.commutes")


def common_mean():
    D = Subsets()
    x, theta, m, tau = D.vector("x", Real), scalar("theta", Real), scalar("m", Real), scalar("tau", Positive)
    return Model(
        Family(x, D.prod(exp(-((x[D.i] - theta) ** 2) / 2) / sqrt(2 * pi))),
        Family(theta, sqrt(tau / (2 * pi)) * exp(-tau * (theta - m) ** 2 / 2)),
    )


@pytest.fixture(scope="module")
def echoing():
    return check(common_mean())


def poisson(mean, merge=None, domain=Positive):
    D = Partitions()
    x, a = D.vector("x", Count), D.vector("a", domain, **({"merge": merge} if merge else {}))
    return Family(x, D.prod(mean(a[D.i]) ** x[D.i] * exp(-mean(a[D.i])) / factorial(x[D.i])))


@pytest.mark.parametrize("name", ["dirichlet_process", "gamma_poisson", "gaussian_sequence", "cayley"])
def test_the_papers_models_have_conjugate_limits(name):
    report = check(name)
    assert {report[claim].verdict for claim in LIMITS} == {"proved"}
    assert report["statistic.sufficient"].theorem and report["statistic.projective"].theorem
    assert report.exit_status == 0
    if name == "gamma_poisson":
        assert "finitely additive" in report.notes[0]
    else:
        assert report["pullback.concentrates"].verdict == report["pullback.conjugate"].verdict == "proved"
        assert not report.notes


@pytest.mark.parametrize(
    ("hypotheses", "verdict", "reason"),
    [
        (("proved", "proved"), "proved", "so"),
        (("proved", "bounded"), "unknown", "h1 is bounded"),
        (("unknown", "refuted"), "inapplicable", "h1 is refuted"),
    ],
)
def test_a_cited_result_needs_every_hypothesis(hypotheses, verdict, reason):
    node = Obligation.citing("c", "Lemma", "so", *(Obligation(f"h{k}", v) for k, v in enumerate(hypotheses)))
    assert (node.verdict, node.reason, node.rests_on) == (verdict, reason, ("h0", "h1"))
    assert Obligation.citing("d", "Theorem", "so", node).reason == reason


def test_support_is_the_graphs_ancestors_in_order():
    report = check("cayley")
    graph, ids = report.graph, [o.id for o in report.support("pullback.conjugate")]
    assert set(ids) == networkx.ancestors(graph, "pullback.conjugate") | {"pullback.conjugate"}
    assert all(ids.index(a) < ids.index(b) for a, b in graph.subgraph(ids).edges)
    assert all(graph.in_degree(o.id) == 0 for o in report if o.theorem)
    cited = " ".join(result for _, result in graph.nodes(data="cited"))
    results = ["Lemma 3", "Lemma 9", "Theorems 1 and 4", "Theorem 2", "Theorem 3(1)", "Corollary 2"]
    assert all(result in cited for result in [*results, "Proposition 1", "Proposition 2", "Proposition 4"])


def test_no_limit_without_projective_marginals():
    report = check(poisson(lambda a: a**2))
    assert (report["limit.exists"].verdict, report["limit.exists"].reason) == (
        "inapplicable",
        "family.projective is refuted",
    )
    assert not report.notes


@pytest.mark.parametrize(
    ("refutes", "status"),
    [
        ((), 1),
        (("update.projective",), 0),
        (("update.projective", "posterior.commutes", "statistic.projective"), 0),
        (("posterior.commutes",), 1),
        (("update.projective", "limit.exists"), 1),
    ],
)
def test_an_expected_failure_covers_its_echoes(echoing, refutes, status):
    report = replace(echoing, refutes=refutes)
    assert report["posterior.commutes"].verdict == report["statistic.projective"].verdict == "refuted"
    assert report.exit_status == status


def test_an_unknown_claim_in_refutes_is_refused():
    model = load("polya_urn")
    model.refutes = ("pullback.concentrates",)
    with pytest.raises(ModelError, match="pullback.concentrates"):
        check(model)


def test_a_merge_of_ones_own_is_proved_to_compose():
    report = check(poisson(exp, lambda u, v: log(exp(u) + exp(v)), Real))
    assert report["projectors.compose"].theorem.verdict == report["limit.exists"].verdict == "proved"


def test_a_merge_that_depends_on_the_order_is_refuted():
    c = scalar("c", Positive)  # the language's sample values miss this: at c = 3/4 it is a sum
    report = check(poisson(lambda a: a, lambda u, v: u + v + (4 * c - 3) ** 2 * u), seconds=0.3)
    assert report["projectors.compose"].verdict == "refuted"
    check_script(report["projectors.compose"].theorem)


def test_the_papers_diagrams_name_their_obligations():
    names = {name: {d.name for d in squares(check(name))} for name in ("dirichlet_process", "cayley")}
    common = {"(2.1)", "(4.2)", "(A.2)", "(6.3)", "(4.3)"}
    assert names == {"dirichlet_process": common | {"(7.5)"}, "cayley": common | {"(7.8)"}}
    assert {d.name for d in squares(check(load("polya_urn")))} == {"(2.1)", "(4.2)"}


def test_the_statistics_have_no_limit_if_the_projectors_do_not_compose():
    D = System(range(3), lambda _: (0, 1), lambda bit, fine, coarse: 1 - bit)
    x, p = D.point("x"), scalar("p", Unit)
    report = check(Model(Family(x, D.table(x, lambda bit, _: p if bit else 1 - p)), Family(p, 1)), seconds=0.3)
    assert (report["limit.statistic"].verdict, report["limit.statistic"].reason) == (
        "inapplicable",
        "projectors.compose is refuted",
    )


def test_lemma_3_is_cited_for_densities_on_coordinates_only():
    cited = [check(name)["limit.marginals"].cites for name in ("polya_urn", "stable_measure", "chinese_restaurant")]
    assert cited == ["Lemma 3", "Definition 2", "Definition 2"]


def test_atoms_whose_law_depends_on_their_block_give_no_conjugate_limit():
    """An atom seen in a block has a law in proportion to a + b*p there, and in the merged block to the sums'."""
    D, c, p, z = Partitions(), scalar("c", Positive), scalar("p", Unit), scalar("z", Binary)
    x, a, b = D.vector("x", Interval(0, oo)), D.vector("a", Positive), D.vector("b", Positive)
    prior = Levy(x, p, (a[D.i] + b[D.i] * p) * (1 - p) ** (c - 1) / p)
    report = check(Model(Family(z, p**z * (1 - p) ** (1 - z)), prior, {c: c + Sample.size}), seconds=0.5)
    assert report["update.conjugate"].verdict == "proved"
    assert "proved" not in (report["posterior.commutes"].verdict, report["limit.conjugate"].verdict)
    if report["update.projective"].verdict == "refuted":
        check_script(report["update.projective"].theorem)


def test_checking_does_not_load_networkx():
    code = "import sys, workbench; workbench.check('gamma_poisson'); sys.exit('networkx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
