"""The second checker on joint models, against their labels and against witnesses that were worked out on paper."""

import runpy
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from sympy import KroneckerDelta, Piecewise, exp, factorial, gamma, rf

from workbench import (
    Binary,
    Conditional,
    Exchangeable,
    Expectation,
    Family,
    Joint,
    Marginal,
    Mixture,
    Plate,
    Positive,
    Seating,
    Unit,
    check,
    scalar,
)
from workbench.audit import recheck
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointStatement, JointWitness
from workbench.syntax.statements import AtAllSizes

MODELS = sorted((Path(__file__).parents[1] / "models" / "joint").glob("*.py"))
NEEDS_THOROUGH = {"claim.large_blocks_left_out", "claim.exposure_of_nonzero_cells_only"}


@pytest.mark.parametrize("path", MODELS[1::2], ids=lambda path: path.stem)
def test_a_true_claim_is_confirmed_and_a_false_one_objected_to(path):
    case = runpy.run_path(str(path))
    for claim, is_true in case.get("expect", {}).items():
        if not claim.startswith("conditional.") and claim not in NEEDS_THOROUGH:
            opinion = recheck(JointStatement(case["model"].spec, claim), AtAllSizes())
            assert bool(opinion.sizes if is_true else opinion.objection), (claim, opinion)


@cache
def coins():
    """Beta-Bernoulli draws, and a Chinese restaurant beside them. Every claim but the last is false."""
    N = Plate("N", ordered=True)
    n, x, z = N.i, N.vector("x", Binary), N.partition("z")
    q, a = scalar("q", Unit), scalar("a", Positive)
    heads, B = N.sum(x[n]), z.blocks
    evidence = gamma(heads + 1) * gamma(N.size - heads + 1) / gamma(N.size + 2)
    restaurant = a**B.size * B.prod(factorial(z.sizes[B.i] - 1)) / rf(a, N.size)
    claims = {
        "no_tails": Conditional(q, q**heads, normalize=True),
        "no_constant": Conditional(q, q**heads * (1 - q) ** (N.size - heads)),
        "alone": Marginal([q], restaurant * evidence * Piecewise((2, N.size < 2), (1, True))),
        "even": Seating(z, lambda r, b: 1, lambda r: a),
        "exchangeable": Exchangeable(x, without=[q]),
    }
    likelihood = N.prod(q ** x[n] * (1 - q) ** (1 - x[n]))
    return Joint(Family(q, 1), Family(x, likelihood), Family(z, restaurant), observed=[x], claims=claims).spec


def point(**values):
    entries = {p.item(name): value for name, value in values.items() if not isinstance(value, list)}
    for name in (name for name, value in values.items() if isinstance(value, list)):
        entries |= {p.item(name, t.num(k)): entry for k, entry in enumerate(values[name], 1)}
    return tuple((entry, t.num(Fraction(value))) for entry, value in entries.items())


def opinion_of(key, kind, size, place=(), other=(), **values):
    witness = JointWitness(kind, size, point(a=2, **values), place=place, sizes=(("N", size),), other=other)
    return recheck(JointStatement(coins(), f"claim.{key}"), witness)


@pytest.mark.parametrize(
    ("key", "kind", "good", "bad"),
    [
        ("no_tails", "ratio", {"x": [1, 0]}, {"x": [1, 1]}),
        ("alone", "value", {"x": [1]}, {"x": [1, 0]}),
    ],
)
def test_a_witness_counts_only_where_the_claim_fails(key, kind, good, bad):
    def opinion(x):
        return opinion_of(key, kind, len(x), other=point(q="1/4"), q="1/2", x=x, z=[1] * len(x))

    assert opinion(**good).sizes == (len(good["x"]),)
    assert "shows no fault" in str(opinion(**bad).objection)


def test_a_witness_of_a_seating_rule_needs_a_block_of_two():
    assert opinion_of("even", "seating", 3, (3,), q="1/2", x=[0, 0, 1], z=[1, 1]).sizes == (3,)
    assert opinion_of("even", "seating", 3, (3,), q="1/2", x=[0, 0, 1], z=[1, 2]).objection


def test_a_witness_must_keep_its_own_conditions():
    assert opinion_of("no_constant", "mass", 1, q="1/2", x=[1], z=[1]).sizes == (1,)
    assert "outside its domain" in str(opinion_of("no_constant", "mass", 1, q="1/2", x=[2], z=[1]).objection)
    changed = opinion_of("no_tails", "ratio", 1, other=point(q="1/4", x=[0]), q="1/2", x=[1], z=[1])
    assert "more than the one entry" in str(changed.objection)
    assert opinion_of("exchangeable", "order", 2, (1,), q="1/2", x=[0, 1], z=[1, 2]).objection


def test_a_fault_at_one_element_or_past_a_number_of_the_claim_is_found():
    assert recheck(JointStatement(coins(), "claim.alone"), AtAllSizes()).objection.size == 1
    N = Plate("N")
    x = N.vector("x", Binary)
    late = Expectation(N.sum(x[N.i]), Piecewise((N.size / 2, N.size <= 11), (0, True)))
    spec = Joint(Family(x, 2**-N.size), claims={"late": late}).spec
    assert recheck(JointStatement(spec, "claim.late"), AtAllSizes()).objection.size == 12


def test_a_claim_is_read_from_the_model_and_not_from_its_proof():
    true = coins().claims["exchangeable"]
    assert recheck(JointStatement(coins(), "derived.step", says=true), AtAllSizes()).sizes
    assert recheck(JointStatement(coins(), "claim.no_tails", says=true), AtAllSizes()).objection


def test_a_conditional_says_nothing_where_its_condition_has_density_zero():
    N = Plate("N")
    x, y, rate = N.vector("x", Binary), N.vector("y", Binary), scalar("rate", Positive)
    copied = Conditional(x, lambda r: KroneckerDelta(x[r], y[r]) / KroneckerDelta(N.sum(x[N.i] - y[N.i], but=r), 0))
    families = Family(rate, exp(-rate)), Family(x, 2**-N.size), Family(y, N.prod(KroneckerDelta(x[N.i], y[N.i])))
    spec = Joint(*families, claims={"copied": copied}).spec
    assert 3 in recheck(JointStatement(spec, "claim.copied"), AtAllSizes()).sizes


def test_vectors_and_matrices_on_blocks():
    spec = Mixture("chinese_restaurant", "normal_inverse_wishart").spec
    assert recheck(JointStatement(spec, "joint.normalized"), AtAllSizes()).sizes
    doubled = {role: replace(law, density=t.mul(t.num(2), law.density)) for role, law in spec.laws.items()}
    last = list(doubled)[-1]
    wrong = replace(spec, laws={**spec.laws, last: doubled[last]})
    assert recheck(JointStatement(wrong, "joint.normalized"), AtAllSizes()).objection


def test_the_seating_in_a_mixture_with_unknown_variances_is_confirmed():
    assert check("dirichlet_mixture_of_normals")["conditional.z"].opinion.sizes
