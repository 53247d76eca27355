from pathlib import Path

import pytest

from workbench import check

CASES = Path(__file__).parents[1] / "models" / "cases"


@pytest.mark.parametrize(
    ("case", "claim", "remedy"),
    [
        ("gaussian_process", "update.projective", "Sigma is diagonal"),
        ("gaussian_by_precision_matrix", "family.projective", "Q is diagonal"),
        ("ising_chain_in_field", "family.projective", "h = 0"),
        ("gamma_poisson_blockwise_rate", "prior.projective", "all rate[i] are equal"),
        ("gamma_poisson_exponent_slip", "prior.projective", "a merges as (u, v) -> u + v + 1"),
        ("geometric_closed_endpoint", "family.normalized", "q ranges over (0, 1)"),
        ("inverse_gaussian_any_drift", "family.normalized", "b ranges over (0, oo)"),
        ("sparse_beta_leaves_unit_interval", "update.conjugate", "a ranges over (0, oo)"),
        ("uniform_pareto_support_ignored", "update.conjugate", "c[i] -> Max("),
    ],
)
def test_a_remedy_is_found_and_proved(case, claim, remedy):
    (found,) = check(CASES / f"{case}.py")[claim].remedies
    assert remedy in found.text
    assert (found.theorem.claim, found.theorem.verdict) == (claim, "proved")


def test_no_remedy_is_made_up():
    assert check(CASES / "geometric_counts.py")["family.projective"].remedies == ()
