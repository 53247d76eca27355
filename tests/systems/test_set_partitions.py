import pytest
import sympy as sp
from soundness.by_numbers import assignment
from sympy import factorial, gamma, rf

from systems.deciding import decided, judged
from workbench import Family, Model, ModelError, Positive, Sample, SetPartitions, Unit, scalar
from workbench.audit.spaces.fibres import mass
from workbench.theory.derivation import derive
from workbench.theory.study import study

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
}


@pytest.mark.parametrize("name", DENSITIES)
def test_verdicts_agree_with_enumeration(name):
    density, normalize = DENSITIES[name]
    D = SetPartitions()
    m = D.blocks("m")
    term = density(D.sum(m[D.i]), D.size, lambda f: D.prod(f(m[D.i])), scalar("t", Positive), scalar("s", Unit))
    judged(Family(m, term, normalize))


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
    assert reason.startswith("from 3 items to 2 items, at the partition {1, 2}: the marginal gives 2/5, against 1/2")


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


def test_a_derived_constant_is_the_sum_over_all_partitions():
    D = SetPartitions()
    m, t, s = D.blocks("m"), scalar("t", Positive), scalar("s", Unit)
    for density in (D.prod(t * gamma(m[D.i])), D.prod((t + (D.i - 1) * s) * rf(1 - s, m[D.i] - 1))):
        family = Family(m, density, normalize=True)
        point = assignment(family.spec, 5, {"t": 1.75, "s": 0.25})
        assert float(point(derive(family).constants["family"])) == pytest.approx(float(mass(point, "family")))


def test_a_constant_of_independent_coordinates_is_not_one_of_a_partition():
    D = SetPartitions()
    m, t = D.blocks("m"), scalar("t", Positive)
    assert not derive(Family(m, D.prod(t / factorial(m[D.i])), normalize=True)).constants


def test_a_product_that_numbers_the_blocks_is_no_power_of_their_number():
    """With one block the two agree."""
    D, data = SetPartitions(), Sample()
    m, t, a = D.blocks("m"), scalar("t", Positive), scalar("a", Positive)
    model = Model(Family(m, D.prod(t**D.i)), Family(t, t**a * sp.exp(-t), normalize=True), {a: a + data.size})
    assert study(model).prover.decide("update.conjugate").verdict == "refuted"


def test_each_observation_has_its_own_number_of_blocks():
    """The square of the total is not the total of the squares, though they agree where all counts are equal."""
    D, data = SetPartitions(), Sample()
    m, t, a, b = D.blocks("m"), *(scalar(name, Positive) for name in "tab")
    likelihood = Family(m, D.prod(t * gamma(m[D.i])) / rf(t, D.items))
    prior = Family(t, t**a * sp.exp(-t) / rf(t, D.items) ** b, normalize=True)
    total = data.sum(D.size)
    for blocks, verdict in ((total, "proved"), (data.size * data.sum(D.size**2) / total, "refuted")):
        model = Model(likelihood, prior, {a: a + blocks, b: b + data.size})
        assert study(model).prover.decide("update.conjugate").verdict == verdict
