"""Users' diagrams, and censored observations."""

import json
from fractions import Fraction

import numpy as np
import pytest
from report.inspection import check_script
from sympy import exp, factorial, log

from workbench import (
    Count,
    Diagram,
    Family,
    ModelError,
    Partitions,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    Simplex,
    Subsets,
    check,
    load,
    scalar,
)
from workbench.kernel.certificates import certify, replay
from workbench.kernel.claims.updates import updated
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Reader
from workbench.rules.limits.masking import masked
from workbench.syntax import terms as t
from workbench.theory.censoring import censored
from workbench.theory.study import study


def square(source, target, formulas):
    diagram = Diagram("square").space("X_J", source).space("Y_J", target)
    diagram.space("X_I", source, coarse=True).space("Y_I", target, coarse=True)
    return diagram.map("X_J", "X_I").map("Y_J", "Y_I").map("X_J", "Y_J", formulas).map("X_I", "Y_I", formulas)


@pytest.mark.parametrize(
    ("system", "domain", "formula", "merge", "verdict"),
    [
        (Partitions, Simplex, lambda D, x: x[D.i] / D.sum(x[D.i]), {}, "proved"),
        (Subsets, Positive, lambda D, x: x[D.i] / D.sum(x[D.i]), {}, "refuted"),
        (Partitions, Positive, lambda D, x: x[D.i] ** 2, {}, "refuted"),
        (Partitions, Positive, lambda D, x: exp(x[D.i]), {"merge": lambda u, v: u * v}, "proved"),
        (Prefixes, Positive, lambda D, x: D.sum(x[D.i], stop=D.i), {}, "proved"),
        (Prefixes, Real, lambda D, x: x[D.i] - x[D.size], {}, "refuted"),
        (Prefixes, Positive, lambda D, x: log(x[D.i]), {}, "unknown"),
    ],
    ids=["shares merge", "shares change", "squares", "exp", "partial sums", "from the last", "leaves its space"],
)
def test_a_map_against_the_projector(system, domain, formula, merge, verdict):
    D = system()
    x, y = D.vector("x", Positive), D.vector("y", domain, **merge)
    obligation = square(x, y, {y[D.i]: formula(D, x)}).check()
    assert obligation.verdict == verdict
    assert not obligation.theorem or replay(json.loads(json.dumps(certify(obligation.theorem, "d")))).verdict == verdict
    if verdict == "refuted":
        check_script(obligation.theorem)


def test_a_block_of_an_inverse_is_not_the_inverse_of_the_block():
    D = Subsets()
    A, B = D.matrix("A", PositiveDefinite), D.matrix("B", PositiveDefinite)
    assert [square(A, B, {B: f}).check().verdict for f in (A**-1, 2 * A + D.eye)] == ["refuted", "proved"]


def test_a_models_diagrams_become_its_obligations():
    D = Partitions()
    x, a, s = D.vector("x", Count), D.vector("a", Positive), scalar("s", Count)
    model = Family(x, D.prod(a[D.i] ** x[D.i] * exp(-a[D.i]) / factorial(x[D.i])))

    def triangle(name, formula):
        diagram = Diagram(name).space("fine", x).space("coarse", x, coarse=True).space("value", s)
        return diagram.map("fine", "coarse").map("fine", "value", {s: formula}).map("coarse", "value", {s: formula})

    model.diagrams = [triangle("total", D.sum(x[D.i])), triangle("blocks", D.size)]
    report = check(model)
    assert (report["diagram.total"].verdict, report["diagram.blocks"].verdict) == ("proved", "refuted")
    assert report.exit_status == 1


u, v = scalar("u", Positive), scalar("v", Positive)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda d: d.map("U", "V", {v: u}), "no two paths"),
        (lambda d: d.map("U", "W", {v: u}), "no space 'W'"),
        (lambda d: d.map("U", "V", {v: u}).map("V", "U", {u: v}), "cycle"),
        (lambda d: d.map("U", "V", {v: v}), "not in its source"),
        (lambda d: d.map("U", "V", {u: u}), "one formula for each"),
        (lambda d: d.map("U", "V"), "projector"),
        (lambda d: Diagram("../d"), "letters"),
    ],
)
def test_bad_diagrams_are_refused(build, message):
    with pytest.raises(ModelError, match=message):
        build(Diagram("d").space("U", u).space("V", v)).check()


@pytest.fixture(scope="module")
def process():
    return check("gaussian_process")


def test_gaussian_process_regression_is_conjugate_though_theorem_3_does_not_apply(process):
    expected = {
        "update.projective": "refuted",
        "posterior.commutes": "refuted",
        "limit.conjugate": "inapplicable",
        "censored.commutes": "proved",
        "censored.conjugate": "proved",
        "censored.projective": "proved",
    }
    assert {claim: process[claim].verdict for claim in expected} == expected
    assert (process["limit.conjugate"].reason, process.exit_status) == ("update.projective is refuted", 0)


def test_the_censored_update_is_the_gain_formula(process):
    theorem, size = process["censored.conjugate"].theorem, 3
    mean, covariance = np.array([1, 0, -1]), 2.0 ** -abs(np.subtract.outer(range(size), range(size)))
    readings = [(0, 1), (0, 2), (1, -1)]
    point = {("at", "m", t.num(a + 1)): mean[a] for a in range(size)}
    point |= {
        ("cell", "Sigma", t.num(a + 1), t.num(b + 1)): covariance[a, b] for b in range(size) for a in range(b + 1)
    }
    for r, (place, value) in enumerate(readings):
        for a in range(size):
            point[("copy", str(r), ("at", "seen", t.num(a + 1)))] = int(a == place)
            point[("copy", str(r), ("at", "x", t.num(a + 1)))] = value if a == place else 99
    scope = Scope(
        masked(theorem.spec, t.ONE, "seen"),
        Layout(size),
        {term: Fraction(float(value)) for term, value in point.items()},
    )
    view = Declaring(Reader(scope), ["m", "Sigma"])
    sample = tuple(Declaring(view, ["x", "seen"], tag=str(r)) for r in range(len(readings)))
    after = updated(view, theorem.statement.update, Observations(None, sample))

    H, x = np.eye(size)[[place for place, _ in readings]], np.array([value for _, value in readings])
    gain = covariance @ H.T @ np.linalg.inv(H @ covariance @ H.T + np.eye(len(x)))
    found = [
        [float(Fraction(str(after.array(("matrix", "Sigma")).number(a, b).constant))) for b in range(size)]
        for a in range(size)
    ]
    assert np.allclose(
        [float(Fraction(str(after.scalar("m", p).constant))) for p in after.explicit], mean + gain @ (x - H @ mean)
    )
    assert np.allclose(found, covariance - gain @ H @ covariance)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("gaussian_sequence", "proved"), ("dirichlet_process", "refuted"), ("gamma_poisson", "refuted")],
)
def test_whether_censoring_leaves_the_family(name, verdict):
    obligation = next(censored(study(load(name)).prover))
    assert replay(json.loads(json.dumps(certify(obligation.theorem, name)))).verdict == obligation.verdict == verdict
