"""Joint models whose entries have atoms as well as a density: the traps, and the branches that must be refused."""

from dataclasses import replace
from pathlib import Path

import pytest
from sympy import Abs, Eq, Interval, Ne, Piecewise, Rational, exp, oo, sqrt
from sympy import KroneckerDelta as delta

from workbench import (
    Conditional,
    Expectation,
    Family,
    Joint,
    Marginal,
    Mixture,
    Model,
    ModelError,
    Normal,
    Phi,
    Plate,
    Positive,
    Real,
    Unit,
    WithAtoms,
    check,
    load,
    scalar,
)
from workbench.audit import recheck
from workbench.cli.main import main
from workbench.kernel.failures import Unable
from workbench.prover.joint.eliminating import scratch_proof
from workbench.rules.joint.lemmas import require_equal
from workbench.rules.joint.moving_domains import fixed
from workbench.rules.joint.shares import AtAtom
from workbench.rules.joint.shares import Unit as Entry
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointStatement
from workbench.syntax.statements import AtAllSizes

MODELS = Path(__file__).parents[1] / "models"
N = Plate("N")
n, HALF = N.i, Rational(1, 2)
x = N.vector("x", WithAtoms(Positive, 0))
HURDLE = N.prod(Piecewise((HALF, Eq(x[n], 0)), (exp(-x[n]) / 2, True)))


def verdicts(*families, **claims):
    report = check(Joint(*families, claims=claims), seconds=0.5)
    assert not [each.id for each in report if each.opinion and each.opinion.objection]
    return {each.id.removeprefix("claim."): each.verdict for each in report}


def test_a_density_that_does_not_mention_the_atom_has_its_mass_there_too():
    assert verdicts(Family(x, N.prod(exp(-x[n]))))["joint.normalized"] == "refuted"
    assert verdicts(Family(x, N.prod(exp(-x[n]) / 2)))["joint.normalized"] == "proved"


def test_a_density_that_is_negative_only_at_its_atom_is_refuted():
    negative = N.prod(Piecewise((-1, Eq(x[n], 0)), (2 * exp(-x[n]), True)))
    assert verdicts(Family(x, negative))["joint.normalized"] == "refuted"


def test_a_claim_that_is_wrong_only_at_the_atom_is_refuted():
    u = scalar("u", Unit)
    found = verdicts(
        Family(x, HURDLE),
        Family(u, 1),
        marginal=Marginal([u], N.prod(Piecewise((Rational(1, 3), Eq(x[n], 0)), (exp(-x[n]) / 2, True)))),
        kernel=Conditional(x, lambda r: Piecewise((0, Eq(x[r], 0)), (exp(-x[r]), True)), normalize=True),
        constant=Conditional(x, lambda r: exp(-x[r])),
        all_positive=Expectation(N.sum(Piecewise((1, x[n] > 0), (0, True))), N.size),
    )
    assert {found[key] for key in ("marginal", "kernel", "constant", "all_positive")} == {"refuted"}


def test_two_entries_with_atoms_may_be_equal():
    first, second = (scalar(name, WithAtoms(Positive, 0)) for name in "uv")
    families = [Family(each, exp(-each) / 2) for each in (first, second)]
    found = verdicts(*families, never=Expectation(delta(first, second), 0))
    assert found["never"] != "proved"


def test_a_tobit_law_with_the_wrong_tail_at_its_atom_is_refuted():
    mean, noise = scalar("mean", Real), scalar("noise", Positive)
    law = Piecewise((Phi(mean / sqrt(noise)), Eq(x[n], 0)), (Normal(x[n], mean, variance=noise), True))
    assert verdicts(Family(x, N.prod(law)))["joint.normalized"] == "refuted"


def test_two_atoms_that_may_coincide_are_not_counted_twice():
    """Where the end is 0, the mass is 1/2."""
    end = scalar("end", Interval(0, 1))
    u = N.vector("u", WithAtoms(Interval(0, end), 0, end))
    family = Family(u, N.prod(Piecewise((HALF, Eq(u[n], 0)), (HALF, Eq(u[n], end)), (0, True))))
    assert verdicts(family)["joint.normalized"] != "proved"
    setting, entry = fixed(Joint(family).spec).setting, p.item("u", p.index("N"))
    with pytest.raises(Unable):  # it holds only where the interval has a length
        require_equal(setting, t.mul(t.eq(entry, t.ZERO), t.eq(entry, p.item("end"))), t.ZERO)


def test_only_an_atom_has_a_share_of_its_own():
    setting = fixed(Joint(Family(x, HURDLE)).spec).setting
    with pytest.raises(Unable, match="no atom"):
        AtAtom(point=t.ONE).integrand_and_mass(
            scratch_proof(setting), setting, Entry(setting.spec["x"], (p.index("N"),))
        )


@pytest.mark.parametrize("key", ["spike_without_its_likelihood", "share_without_the_zeros", "evidence_of_the_slab"])
def test_the_second_checker_sees_the_atoms(key):
    spec = load(MODELS / "joint" / "sparse_means.py").spec
    assert recheck(JointStatement(spec, f"claim.{key}", says=spec.claims[key]), AtAllSizes()).objection


def test_the_second_checker_adds_the_mass_of_an_atom():
    spec = Joint(Family(x, N.prod(exp(-x[n])))).spec
    assert recheck(JointStatement(spec, "joint.normalized"), AtAllSizes()).objection
    plain = replace(spec["x"], domain=replace(spec["x"].domain, atoms=()))
    assert not recheck(JointStatement(replace(spec, variables=(plain,)), "joint.normalized"), AtAllSizes()).objection


IGNORED = [
    (Positive, lambda v: Piecewise((exp(-v), Eq(v, 0)), (2, True))),
    (Positive, lambda v: Piecewise((exp(-v), Ne(v, 0)), (2, True))),
    (Interval(0, oo), lambda v: Piecewise((exp(-v) / 2, v > 0), (HALF, True))),
    (Real, lambda v: delta(v, 0) / 2 + Normal(v, 0, variance=1) / 2),
    (Real, lambda v: Piecewise((HALF, Eq(Abs(2 * v - 1), 0)), (Normal(v, 0, variance=1), True))),
    (Real, lambda v: Piecewise((Normal(v, 0, variance=1) / 2, Abs(v) > 0), (HALF, True))),
    (Real, lambda v: Piecewise((HALF, v**2 <= 0), (Normal(v, 0, variance=1) / 2, True))),
    (Interval(0, oo), lambda v: Piecewise((exp(-v), (v > 0) & (v < 1)), (HALF, True))),
    (WithAtoms(Positive, 0), lambda v: Piecewise((HALF, Eq(v, 1)), (exp(-v) / 2, True))),
]


@pytest.mark.parametrize(("domain", "density"), IGNORED)
def test_a_branch_for_a_value_with_no_mass_is_refused(domain, density):
    v = N.vector("v", domain)
    with pytest.raises(ModelError, match="probability 0.*WithAtoms"):
        Joint(Family(v, N.prod(density(v[n]))))


def test_so_is_one_in_another_family_in_a_claim_or_in_a_mixture():
    v, y = N.vector("v", Positive), N.vector("y", Real)
    family, child = Family(v, N.prod(exp(-v[n]))), Family(y, N.prod(Normal(y[n], delta(v[n], 1), variance=1)))
    with pytest.raises(ModelError, match="the family of y singles out a value of v"):
        Joint(family, child)
    with pytest.raises(ModelError, match="the claim 'ones' singles out"):
        Joint(family, claims={"ones": Expectation(N.sum(delta(v[n], 1)), 0)})
    amount, chance = scalar("amount", Positive), scalar("chance", Unit)
    hurdle = Family(amount, Piecewise((chance, Eq(amount, 0)), ((1 - chance) * exp(-amount), True)))
    with pytest.raises(ModelError, match="probability 0"):
        Mixture("chinese_restaurant", Model(hurdle, Family(chance, 1)))


def test_nothing_drawn_may_move_an_atom():
    top = scalar("top", Positive)
    u = N.vector("u", WithAtoms(Interval.open(0, top), top))
    with pytest.raises(ModelError, match="may not use top"):
        Joint(Family(top, exp(-top)), Family(u, N.prod(1 / (1 + top))))


def test_the_appendix_states_the_atom_and_the_slab(capsys):
    main(["derive", str(MODELS / "joint" / "sparse_means.py")])
    text = " ".join(capsys.readouterr().out.split())
    assert "μⱼ ∈ ℝ, with an atom at 0" in text
    assert "p(μⱼ = 0 | …) ∝ w" in text
    assert "Elsewhere, it is normal" in text
