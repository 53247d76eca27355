"""A literal count of 100 or a million is no harder than a symbol, and no easier to get wrong."""

import pytest
from sympy import Range, beta, binomial, factorial, gamma, oo, rf
from verdicts import assert_decided, assert_not_wrong

from workbench import Beta, Family, Model, Positive, Unit, scalar

p, a, b = scalar("p", Unit), scalar("a", Positive), scalar("b", Positive)
COUNTS = [30, 100, 2000, 10**6]


@pytest.mark.parametrize("n", COUNTS)
def test_a_binomial_is_conjugate_to_a_beta(n):
    k = scalar("k", Range(n + 1))
    model = Model(Family(k, binomial(n, k) * p**k * (1 - p) ** (n - k)), Family(p, Beta(p, a, b)))
    assert_decided(model, {"likelihood.normalized": True, "update.conjugate": True})


@pytest.mark.parametrize("n", COUNTS[:3])
def test_a_beta_binomial_and_a_negative_binomial_have_mass_one(n):
    k, j = scalar("k", Range(n + 1)), scalar("j", Range(oo))
    assert_decided(Family(k, binomial(n, k) * beta(a + k, b + n - k) / beta(a, b)), {"family.normalized": True})
    assert_decided(Family(j, binomial(j + n - 1, j) * p**j * (1 - p) ** n), {"family.normalized": True})
    assert_decided(Family(j, rf(n, j) / factorial(j) * p**j * (1 - p) ** n), {"family.normalized": True})


@pytest.mark.parametrize("n", COUNTS[:3])
def test_a_beta_with_a_large_shift_has_mass_one(n):
    density = p ** (a - 1) * (1 - p) ** (b + n - 1) * gamma(a + b + n) / (gamma(a) * gamma(b + n))
    assert_decided(Family(p, density), {"family.normalized": True})
    assert_decided(Family(p, density / (1 - p)), {"family.normalized": False})


def test_distant_gammas_still_cancel_against_their_product():
    density = a * p ** (a - 1) * gamma(b + 30) / gamma(b) / rf(b, 30)
    assert_decided(Family(p, density), {"family.normalized": True})


@pytest.mark.parametrize("n", COUNTS[1:3])
def test_a_count_that_is_off_by_one_is_not_proved(n):
    k = scalar("k", Range(n + 1))
    assert_not_wrong(Family(k, binomial(n, k) * p**k * (1 - p) ** (n + 1 - k)), {"family.normalized": False})
