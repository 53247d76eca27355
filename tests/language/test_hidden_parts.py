"""SymPy's substitution and calculus either reach all of a formula, or are refused."""

import pytest
from sympy import Eq, Lambda, Piecewise, Symbol, diff, exp, integrate, limit, simplify

from workbench import Binary, Graphs, ModelError, Plate, Positive, Prefixes, Real, Trees, det, dot, scalar

a, b = scalar("a", Positive), scalar("b", Positive)
D, G, N, T = Prefixes(), Graphs(), Plate("N"), Trees()
m, w, h = D.vector("m", Positive), N.vector("w", Positive), N.each(D.vector("h", Real))
edges = G.vector("edges", Binary)
determinant = det(D.covariance(lambda u, v: exp(-((u - v) ** 2)), m, nugget=a))
over_pairs = G.sum_sets(lambda u, v: a * edges[u, v])
share = m[D.i] / D.sum(m[D.i])


@pytest.mark.parametrize(
    "change",
    [
        lambda: determinant.subs(a, 2 * a),
        lambda: determinant.subs({a: b}),
        lambda: determinant.subs(zip([b, a], [1, 2], strict=True)),
        lambda: determinant.subs({a: b}.items()),
        lambda: over_pairs.xreplace({a: b}),
        lambda: over_pairs.replace(a, b),
        lambda: diff(over_pairs, a),
        lambda: integrate(over_pairs, (a, 0, 1)),
        lambda: limit(over_pairs, a, 0),
        lambda: Lambda(a, over_pairs),
        lambda: share.subs(D.i, 1),
        lambda: (w[N.i] / N.sum(w[N.i])).subs(N.i, 1),
        lambda: dot(h[N.i], m).subs(N.i, 1),
        lambda: (T.i + T.parent).subs(T.i, 2),
        lambda: share.subs(m, 2 * m),
        lambda: share.subs(m[1], 1),
        lambda: diff(share, m[1]),
        lambda: dot(m, m).subs(m[D.i], 1),
        lambda: D.sum(m[D.i] * m[D.i - 1], start=2).subs(m[D.i], 1),
        lambda: N.sum(lambda j: w[j]).subs(w[N.i], 1),
        lambda: N.sum(lambda j: dot(h[j], m)).subs(h[N.i], m),
        lambda: (a * b).subs("a", 1),
        lambda: diff(a * b, Symbol("a")),
    ],
)
def test_a_change_that_would_miss_or_capture_a_part_is_refused(change):
    with pytest.raises(ModelError, match="cannot replace or vary"):
        change()


def test_a_change_that_reaches_every_part_is_made():
    assert (b * determinant).subs(b, a) == a * determinant
    assert share.subs(m[D.i], exp(m[D.i])) == exp(m[D.i]) / D.sum(exp(m[D.i]))
    assert (a * m[D.i]).subs(zip([D.i], [1], strict=True)) == a * m[1]
    assert dot(h[N.i], m).subs(h[N.i], m) == dot(m, m)
    assert dot(h[N.i], h[N.i - 1]).subs(h[N.i], m) == dot(m, h[N.i - 1])
    assert (m[1] * m[2]).subs(m[1], a) == a * m[2]
    assert (m[D.i] * m[D.i - 1]).subs(m[D.i], a) == a * m[D.i - 1]
    assert diff(b * over_pairs, b) == over_pairs


@pytest.mark.parametrize("condition", [Eq(D.i, 1), Eq(m[D.i], 1), Eq(a, D.i)])
def test_simplifying_a_piece_leaves_its_sum_alone(condition):
    total = D.sum(a * m[D.i])
    assert simplify(Piecewise((total, condition), (0, True))).args[0].expr == total


def test_a_formula_may_use_a_vector_under_another_subscript():
    assert dot(h[N.i], m).has(h[N.i]) and not dot(h[N.i - 1], m).has(h[N.i])
    with pytest.raises(ModelError, match="ask for the whole variable, h"):
        dot(h[1], m).has(h[N.i])
