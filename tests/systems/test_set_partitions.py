import pytest
import sympy as sp
from sympy import factorial, gamma, rf
from sympy.utilities.iterables import multiset_partitions

from systems.deciding import decided, judged
from workbench import Family, Model, ModelError, Positive, SetPartitions, Unit, scalar

# Of the number of items, the number of blocks, a product over the block sizes, and two parameters.
DENSITIES = {
    "ewens": (lambda n, k, prod, t, s: t**k * prod(gamma) / rf(t, n), False),
    "ewens, no constant": (lambda n, k, prod, t, s: t**k * prod(gamma), True),
    "ewens, factorials": (lambda n, k, prod, t, s: t**k * prod(factorial) / rf(t, n), False),
    "factorials, no constant": (lambda n, k, prod, t, s: t**k * prod(factorial), True),
    "ewens, doubled": (lambda n, k, prod, t, s: 2 * t**k * prod(gamma) / rf(t, n), False),
    "ewens, growing weight": (lambda n, k, prod, t, s: (t * n) ** k * prod(gamma), True),
    "blocks alone": (lambda n, k, prod, t, s: t**k, True),
    "two parameters": (
        lambda n, k, prod, t, s: s**k * rf(t / s, k) * prod(lambda m: rf(1 - s, m - 1)) / rf(t, n),
        False,
    ),
    "two parameters, wrong sign": (
        lambda n, k, prod, t, s: s**k * rf(t / s, k) * prod(lambda m: rf(1 + s, m - 1)) / rf(t, n),
        False,
    ),
    "stable": (lambda n, k, prod, t, s: s ** (k - 1) * gamma(k) * prod(lambda m: rf(1 - s, m - 1)) / gamma(n), False),
    "gnedin": (
        lambda n, k, prod, t, s: (
            gamma(k) * rf(1 - s, k - 1) * rf(s, n - k) * prod(factorial) / (gamma(n) * rf(1 + s, n - 1))
        ),
        False,
    ),
}


def law(density, normalize, n):
    found = {}
    for blocks in multiset_partitions(list(range(n))):
        over = lambda f, blocks=blocks: sp.prod(f(len(block)) for block in blocks)  # noqa: E731
        found[frozenset(map(frozenset, blocks))] = density(n, len(blocks), over, sp.Rational(5, 3), sp.Rational(2, 7))
    return {blocks: p / (sum(found.values()) if normalize else 1) for blocks, p in found.items()}


@pytest.mark.parametrize("name", DENSITIES)
def test_verdicts_agree_with_enumeration(name):
    density, normalize = DENSITIES[name]
    laws = {n: law(density, normalize, n) for n in range(1, 6)}
    projective = all(
        sum(p for x, p in laws[n + 1].items() if {block - {n} for block in x} - {frozenset()} == y) == q
        for n in range(1, 5)
        for y, q in laws[n].items()
    )
    D = SetPartitions()
    m = D.blocks("m")
    term = density(D.sum(m[D.i]), D.size, lambda f: D.prod(f(m[D.i])), scalar("t", Positive), scalar("s", Unit))
    judged(Family(m, term, normalize), all(sum(each.values()) == 1 for each in laws.values()), projective)


def test_a_product_may_number_the_blocks():
    D = SetPartitions()
    i, m, s = D.i, D.blocks("m"), scalar("s", Unit)
    t = scalar("t", sp.Interval.open(-s, sp.oo))
    rest = D.prod(rf(1 - s, m[i] - 1)) / rf(t + 1, D.sum(m[i]) - 1)
    judged(Family(m, D.prod(t + (i - 1) * s, start=2) * rest), True, True)
    judged(Family(m, D.prod(t + i * s, start=2) * rest), False, False)


def test_mass_one_without_projectivity_is_bounded():
    D = SetPartitions()
    m = D.blocks("m")
    n = D.sum(m[D.i])
    found = decided(Family(m, n**D.size * D.prod(gamma(m[D.i])) / rf(n, n)))
    assert [obligation.verdict for obligation in found.values()] == ["bounded", "refuted"]


def test_the_uniform_law_gives_two_fifths_against_a_half():
    reason = decided("uniform_set_partitions")["family.projective"].reason
    assert reason == "size 3 to size 2, at 12: the marginal gives 2/5, against 1/2"


def test_bad_formulas_are_refused():
    D = SetPartitions()
    m, t = D.blocks("m"), scalar("t", Unit)
    with pytest.raises(ModelError, match="the rest are scalars"):
        Family(m, D.prod(D.vector("a", Positive)[D.i]))
    with pytest.raises(ModelError, match="blocks are observed"):
        Model(Family(m, t**D.size, normalize=True), Family(t, t**D.size))
    with pytest.raises(ModelError, match="blocks are observed"):
        a = scalar("a", Positive)
        Model(Family(m, t**D.size, normalize=True), Family(t, a * t ** (a - 1)), {a: a + D.size})
    with pytest.raises(ModelError, match="no order"):
        Family(m, D.prod(D.i ** m[D.i]))
