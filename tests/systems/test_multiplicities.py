"""Densities that only look like laws of the numbers of blocks of each size."""

import pytest
from sympy import KroneckerDelta, factorial, rf

from workbench import Count, Family, Positive, Prefixes, scalar
from workbench.kernel.failures import Unable
from workbench.rules.systems.multiplicities import of_one_partition

D = Prefixes()
i, d = D.i, D.size
a, theta = D.vector("a", Count), scalar("theta", Positive)
ITEMS, EACH = KroneckerDelta(D.sum(i * a[i]), d), (theta / i) ** a[i] / factorial(a[i])


@pytest.mark.parametrize(
    "weights",
    [
        KroneckerDelta(D.sum(a[i]), d) * D.prod(EACH),
        ITEMS * D.prod(EACH, start=2),
        ITEMS * D.prod(EACH * factorial(a[i])),
        ITEMS * D.prod(EACH / factorial(a[i])),
        ITEMS * D.prod(EACH * (1 + i)),
        ITEMS * D.prod(EACH * 2 ** (a[i] ** 2)),
        ITEMS * D.prod(EACH) * (1 + a[1]),
        ITEMS * D.prod(EACH) * D.sum(a[i] ** 2),
        ITEMS * D.prod(EACH) * D.prod(theta + i),
    ],
)
def test_it_is_not_read_as_a_law_on_set_partitions(weights):
    with pytest.raises(Unable):
        of_one_partition(Family(a, weights * factorial(d) / rf(theta, d)).spec, "family")
