import math
from itertools import combinations

import pytest
import sympy as sp
from soundness.by_numbers import assignment

from systems.deciding import certificate, decided, judged, verdicts
from workbench import Binary, Count, Family, Graphs, Model, ModelError, Positive, Real, Sample, Unit, check, scalar
from workbench.kernel.certificates import replay
from workbench.theory.study import study


class Symbolic:
    def __init__(self):
        self.D = D = Graphs()
        self.order, self.size, self.sum_sets = D.order, D.size, D.sum_sets
        self.x, self.b, self.p = D.vector("x", Binary), D.vertices("b", Positive), scalar("p", Unit)

    def pairwise(self, f):
        u, v = self.D.ends
        return self.D.prod(f(self.x[u, v], self.b[u], self.b[v]))


def bernoulli(x, p):
    return p**x * (1 - p) ** (1 - x)


DENSITIES = {
    "independent": (lambda g: g.pairwise(lambda x, u, v: bernoulli(x, g.p)), False),
    "degrees": (lambda g: g.pairwise(lambda x, u, v: (u * v) ** x / (1 + u * v)), False),
    "degrees, wrong constant": (lambda g: g.pairwise(lambda x, u, v: (u * v) ** x / (1 + u * u)), False),
    "degrees, no constant": (lambda g: g.pairwise(lambda x, u, v: (u / v) ** x), True),
    "by vertices": (lambda g: g.pairwise(lambda x, u, v: bernoulli(x, g.p / g.order)), False),
    "by pairs": (lambda g: g.pairwise(lambda x, u, v: bernoulli(x, g.p / g.size)), False),
    "half the mass": (lambda g: g.pairwise(lambda x, u, v: bernoulli(x, g.p)) / 2, False),
    "triangles": (lambda g: g.p ** g.sum_sets(lambda u, v, w: g.x[u, v] * g.x[v, w] * g.x[u, w]), True),
    "two-stars": (lambda g: g.p ** g.sum_sets(lambda u, v, w: g.x[u, v] * g.x[u, w]), True),
    "four-cliques": (
        lambda g: g.p ** g.sum_sets(lambda u, v, w, z: sp.prod(g.x[e] for e in combinations((u, v, w, z), 2))),
        True,
    ),
    "vertex total": (
        lambda g: g.pairwise(lambda x, u, v: bernoulli(x, g.p / (1 + g.sum_sets(lambda w: g.b[w]) ** 2))),
        False,
    ),
}


@pytest.mark.parametrize("name", DENSITIES)
def test_verdicts_agree_with_enumeration(name):
    density, normalize = DENSITIES[name]
    g = Symbolic()
    judged(Family(g.x, density(g), normalize))


def test_a_step_is_a_vertex_and_not_a_pair():
    """No graph has two pairs, so a density that is wrong only there must not be refuted."""
    g = Symbolic()
    density = g.pairwise(lambda x, u, v: bernoulli(x, g.p)) * (1 + sp.KroneckerDelta(g.size, 2))
    assert set(verdicts(Family(g.x, density)).values()) == {"bounded"}


def test_an_argument_with_a_default_is_no_vertex():
    g = Symbolic()
    assert g.sum_sets(lambda u, power=2: g.b[u] ** power).meaning == g.sum_sets(lambda u: g.b[u] ** 2).meaning


def test_weighted_graphs():
    D = Graphs()
    (u, v), counts, weights, b = D.ends, D.vector("x", Count), D.vector("w", Real), D.vertices("b", Positive)
    for rate, projective in ((b[u] * b[v], True), (b[u] * b[v] / D.order, False)):
        judged(
            Family(counts, D.prod(rate ** counts[u, v] * sp.exp(-rate) / sp.factorial(counts[u, v]))), True, projective
        )
        judged(Family(weights, D.prod(sp.exp(-((weights[u, v] - rate) ** 2)) / sp.sqrt(sp.pi))), True, projective)


@pytest.mark.parametrize(
    ("label", "edge", "normalized", "projective"),
    [
        (lambda z, D: sp.S.Half, lambda p, D: p, True, True),
        (lambda z, D: (1 + z) / 3, lambda p, D: p, True, True),
        (lambda z, D: (1 + z) / 2, lambda p, D: p, False, False),
        (lambda z, D: bernoulli(z, 1 / D.order), lambda p, D: p, True, False),
        (lambda z, D: sp.S.Half, lambda p, D: p / D.order, True, False),
    ],
)
def test_a_block_model_draws_the_vertices_first(label, edge, normalized, projective):
    D = Graphs()
    (u, v), z, x = D.ends, D.vertices("z", Binary), D.vector("x", Binary)
    pairs = D.prod(bernoulli(x[u, v], edge(scalar("p", Unit) / (1 + z[u] + z[v]), D)))
    judged(Family((z, x), D.prod_sets(lambda w: label(z[w], D)) * pairs), normalized, projective)


def test_known_vertex_weights_enter_the_update():
    D, data = Graphs(), Sample()
    (u, v), x, w = D.ends, D.vector("x", Count), D.vertices("w", Positive)
    rate, a, b = (scalar(name, Positive) for name in ("rate", "a", "b"))
    mean = rate * w[u] * w[v]
    likelihood = Family(x, D.prod(mean ** x[u, v] * sp.exp(-mean) / sp.factorial(x[u, v])))
    prior = Family(rate, b**a * rate ** (a - 1) * sp.exp(-b * rate) / sp.gamma(a))
    assert verdicts(Model(likelihood, prior))["update.conjugate"] == "proved"
    for exposure, verdict in ((w[u] * w[v], "proved"), (w[u] ** 2, "refuted")):
        update = {a: a + data.sum(D.sum(x[u, v])), b: b + data.size * D.sum(exposure)}
        assert verdicts(Model(likelihood, prior, update))["update.conjugate"] == verdict


def test_a_canonical_prior_is_derived_with_the_vertex_weights():
    D = Graphs()
    (u, v), x, w, rate = D.ends, D.vector("x", Count), D.vertices("w", Positive), scalar("rate", Positive)
    mean = rate * w[u] * w[v]
    model = Model(Family(x, D.prod(mean ** x[u, v] * sp.exp(-mean) / sp.factorial(x[u, v]))), known=[w])
    found, spec = verdicts(model), study(model).prover.spec
    assert (found["prior.normalized"], found["update.conjugate"]) == ("proved", "proved")
    point = assignment(spec, 3, {("w", 1): 1.0, ("w", 2): 2.0, ("w", 3): 3.0, "lam": 0.5, "gamma": 4.0, "rate": 1.5})
    assert float(point(spec.laws["prior"].density)) == pytest.approx(1.5**3 * math.exp(-0.5 * 1.5 * (2 + 3 + 6)))


def test_a_subgraph_has_another_posterior():
    witness = decided("erdos_renyi")["update.projective"].theorem
    assert (witness.verdict, witness.finding.size, witness.finding.coarse) == ("refuted", 3, 2)
    report = check("erdos_renyi")
    for claim in ("statistic.projective", "posterior.commutes"):
        assert replay(certificate(report[claim].theorem)).verdict == "refuted"


def test_a_probability_for_each_pair_commutes_with_projection():
    D = Graphs()
    x, p = D.vector("x", Binary), D.vector("p", Unit)
    assert check(Model(Family(x, D.prod(bernoulli(x[D.i], p[D.i]))))).exit_status == 0


@pytest.mark.parametrize(
    ("density", "message"),
    [
        (lambda g: g.D.prod(g.b[g.D.i]), "on the vertices"),
        (lambda g: g.D.prod(g.x[g.D.ends[0]]), "subscript"),
        (lambda g: g.b[g.D.ends[0]], "outside D.prod"),
        (lambda g: g.sum_sets(lambda u, v: g.x[u, u]), "pair of two"),
        (lambda g: g.sum_sets(lambda u: g.sum_sets(lambda v: g.b[u] * g.b[v])), "may not contain another"),
        (lambda g: g.sum_sets(g.p), "takes a function"),
        (lambda g: g.sum_sets(lambda *vertices: 1), "takes a function"),
    ],
)
def test_bad_formulas_are_refused(density, message):
    g = Symbolic()
    with pytest.raises(ModelError, match=message):
        Family(g.x, density(g))
