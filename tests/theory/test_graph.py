"""Cited nodes follow their hypotheses, and the exit status follows the verdicts."""

import subprocess
import sys

import networkx
import pytest
from report.inspection import check_script
from sympy import exp, factorial, log, pi, sqrt

from workbench import Count, Family, Model, ModelError, Partitions, Positive, Real, Subsets, check, load, scalar
from workbench.theory.obligations import Obligation
from workbench.theory.squares import squares

LIMITS = ("limit.exists", "limit.sufficient", "limit.conjugate", "posterior.commutes", "censored.commutes")


def common_mean(refutes=()):
    D = Subsets()
    x, theta, m, tau = D.vector("x", Real), scalar("theta", Real), scalar("m", Real), scalar("tau", Positive)
    model = Model(
        Family(x, D.prod(exp(-((x[D.i] - theta) ** 2) / 2) / sqrt(2 * pi))),
        Family(theta, sqrt(tau / (2 * pi)) * exp(-tau * (theta - m) ** 2 / 2)),
    )
    model.refutes = refutes
    return model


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
def test_an_expected_failure_covers_its_echoes(refutes, status):
    report = check(common_mean(refutes))
    assert report["posterior.commutes"].verdict == report["statistic.projective"].verdict == "refuted"
    assert report.exit_status == status


def test_an_unknown_claim_in_refutes_is_refused():
    with pytest.raises(ModelError, match="pullback.concentrates"):
        check(common_mean(("pullback.concentrates",)))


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


def test_checking_does_not_load_networkx():
    code = "import sys, workbench; workbench.check('gamma_poisson'); sys.exit('networkx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
