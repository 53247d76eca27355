import pytest
from prover.families import FAMILIES
from prover.pairs import PAIRS
from verdicts import assert_decided, assert_not_wrong

# The limits that docs/prover.md lists.
UNDECIDED = {"quartic rational", "laplace prior with a centre", "kumaraswamy prior"}


@pytest.mark.parametrize("name", FAMILIES)
def test_family(name):
    build, normalized, projective = FAMILIES[name]
    check = assert_not_wrong if name in UNDECIDED else assert_decided
    check(build(), {"family.normalized": normalized, "family.projective": projective})


def test_binomials_merge_at_the_ends_of_their_probability():
    assert_decided(PAIRS["binomials_with_closed_ends"][0](), {"likelihood.projective": True})


@pytest.mark.parametrize("name", PAIRS)
def test_pair(name):
    build, conjugate, projective = PAIRS[name]
    check = assert_not_wrong if name in UNDECIDED else assert_decided
    check(build(), {"update.conjugate": conjugate, "update.projective": projective})
