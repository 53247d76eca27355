from fractions import Fraction
from itertools import product

import pytest
import sympy as sp

from systems.deciding import decided, judged, verdicts
from workbench import Binary, Family, Model, ModelError, Positive, Sample, Trees, Unit, load, scalar
from workbench.language.rendering import Renderer
from workbench.theory.derivation import derive


@pytest.mark.parametrize(
    "factor",
    [
        lambda t, left, right, i: t**left * (1 - t) ** right,
        lambda t, left, right, i: t**left * (1 - t) ** (1 - left),
        lambda t, left, right, i: t ** (left + right),
        lambda t, left, right, i: sp.Rational(1, 2) ** (left + right),
        lambda t, left, right, i: (t / i) ** left * (1 - t / i) ** right,
        lambda t, left, right, i: (t / i) ** left * (1 - t) ** right,
    ],
)
def test_laws_of_a_path_agree_with_enumeration(factor):
    D = Trees()
    x, theta = D.path("x"), D.vector("theta", Unit)
    judged(Family(x, D.prod(factor(theta[D.i], *D.turns(x), D.i))))


def test_a_markov_chain_on_the_tree_uses_the_parent():
    D = Trees()
    x, p = D.vector("x", Binary), scalar("p", Unit)
    same = sp.KroneckerDelta(x[D.i], x[D.parent])
    judged(Family(x, D.prod(p**same * (1 - p) ** (1 - same), start=2) / 2), True, True)
    judged(Family(x, D.prod(p**same, start=2) / 2), False, False)
    with pytest.raises(ModelError, match="root"):
        Family(x, D.prod(p**same))


def test_the_update_counts_the_turns():
    spec = derive("polya_tree").spec
    assert [
        str(Renderer(spec)(spec.update[name])).count(f"KroneckerDelta({k}")
        for name, k in zip("ab", (1, 2), strict=True)
    ] == [1, 1]


def test_an_update_that_swaps_the_turns_is_refuted():
    D, data = Trees(), Sample()
    x, theta, a, b = D.path("x"), D.vector("theta", Unit), D.vector("a", Positive), D.vector("b", Positive)
    (left, right), t, a, b = D.turns(x), theta[D.i], a[D.i], b[D.i]
    likelihood = Family(x, D.prod(t**left * (1 - t) ** right))
    prior = Family(theta, D.prod(t ** (a - 1) * (1 - t) ** (b - 1) / sp.beta(a, b)))
    for turns, verdict in (((left, right), "proved"), ((right, left), "refuted"), ((left, 1 - left), "refuted")):
        update = {a: a + data.sum(turns[0]), b: b + data.sum(turns[1])}
        assert verdicts(Model(likelihood, prior, update))["update.conjugate"] == verdict


@pytest.mark.parametrize(("a", "b"), [((3, 1, 2), (4, 2, 2)), ((3, 1, 2), (4, 2, 3)), ((2, 1, 2), (4, 2, 2))])
def test_the_dirichlet_condition_is_that_of_the_moments(a, b):
    """At depth 2, against the moments of the only Dirichlet law that could match."""
    text = decided(load("polya_tree"))["prior.beta_splits"].reason.split("node i, ")[1]
    names = {"a": (None, *a), "b": (None, *b), "i": 1}
    holds = all(eval(equation.replace("=", "=="), names) for equation in text.split(" and "))

    def moment(weights, counts):
        return Fraction(int(sp.prod(map(sp.rf, weights, counts))), int(sp.rf(sum(weights), sum(counts))))

    def of_the_tree(k):
        return (
            moment((a[0], b[0]), (k[0] + k[1], k[2] + k[3])) * moment((a[1], b[1]), k[:2]) * moment((a[2], b[2]), k[2:])
        )

    leaves = (a[1], b[1], a[2], b[2])
    assert holds == all(of_the_tree(k) == moment(leaves, k) for k in product(range(3), repeat=4))


def test_no_condition_is_given_for_splits_that_are_not_beta():
    D = Trees()
    theta = D.vector("theta", Unit)
    assert "family.beta_splits" not in verdicts(Family(theta, D.prod(theta[D.i] + sp.Rational(1, 2))))
