import pytest
from models.tables.families import FAMILIES
from models.tables.pairs import PAIRS
from verdicts import assert_decided

from workbench.prover import refuting
from workbench.rules.rare.tails import NoMember
from workbench.theory.study import study


@pytest.mark.parametrize("name", FAMILIES)
def test_family(name):
    build, normalized, projective = FAMILIES[name]
    assert_decided(build(), {"family.normalized": normalized, "family.projective": projective})


def test_binomials_merge_at_the_ends_of_their_probability():
    assert_decided(PAIRS["binomials_with_closed_ends"][0](), {"likelihood.projective": True})


@pytest.mark.parametrize("name", PAIRS)
def test_pair(name):
    build, conjugate, projective = PAIRS[name]
    assert_decided(build(), {"update.conjugate": conjugate, "update.projective": projective})


@pytest.mark.parametrize("name", [name for name, (_, conjugate, _) in PAIRS.items() if conjugate][::2])
def test_no_path_tells_a_conjugate_posterior_from_its_family(name):
    prover = study(PAIRS[name][0](), seconds=0.3).prover
    witnesses = (m for m in refuting.no_update_witnesses(prover.spec, 1, 2) if isinstance(m, NoMember))
    assert prover.first("update.conjugate", witnesses, []) is None
