"""Every rule of the kernel is run by a certificate that replays, and that fails once it is altered."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from soundness import rules
from verdicts import establish, forged, stored

from workbench import check, load
from workbench.kernel.inference import Choice
from workbench.prover.attempts import FAILURES
from workbench.rules.limits.projected_posteriors import SameLaw
from workbench.syntax import terms as t
from workbench.syntax.kinds import claims_of, formula_of
from workbench.syntax.statements import UpToSize
from workbench.theory.study import study

# Model files, and claims about them. A new rule needs a row here.
EXERCISES = {
    "proofs/beta_process": "update.predictive",
    "proofs/beta_process_survival": "update.predictive update.fixed_jumps",
    "proofs/chinese_restaurant": "family.projective",
    "proofs/continuous_paths": "pullback.criterion",
    "proofs/dirichlet_censored": "censored.conjugate",
    "proofs/dirichlet_process": "pullback.criterion",
    "proofs/erratum_a1": "statistic.projective update.projective",
    "proofs/erratum_a4": "pullback.criterion",
    "proofs/erratum_a5": "likelihood.normalized likelihood.projective",
    "proofs/erratum_a9": "parameters.exist",
    "proofs/erratum_a6": "pullback.criterion",
    "proofs/exponential_gamma": "statistic.projective",
    "proofs/gamma_shape_and_rate": "prior.normalized update.conjugate",
    "proofs/gaussian_process": "censored.projective",
    "proofs/gibbs_type": "family.normalized",
    "proofs/lkj_correlations": "family.normalized family.projective",
    "proofs/mallows_kendall_conjugate": "prior.normalized",
    "proofs/matrix_normal": "family.normalized family.projective",
    "proofs/matrix_normal_exponents_swapped": "family.normalized",
    "proofs/multivariate_regression_known_covariance": "update.conjugate update.projective",
    "proofs/plackett_luce": "family.projective",
    "proofs/mallows_kendall_cycle_deletion": "family.normalized",
    "proofs/squared_exponential_process": "family.projective",
    "proofs/uniform_set_partitions": "family.projective",
    "tests/models/cases/binary_sum_leaks": "family.normalized",
    "tests/models/cases/dirichlet_update_as_printed": "posterior.commutes",
    "tests/models/cases/exponential_race_by_means": "projectors.compose",
    "tests/models/cases/gaussian_process_as_printed": "posterior.commutes",
    "tests/models/cases/normalized_inverse_gaussian": "family.projective",
    "tests/models/cases/poisson_zero_mean_allowed": "family.normalized",
    "tests/models/cases/signed_mixture_negative_late": "family.normalized",
    "tests/models/cases/sparse_beta_leaves_unit_interval": "update.conjugate",
    "tests/models/cases/wishart_shifted_dof": "family.normalized",
    "tests/models/cases/wrong_past_position_thousand": "family.normalized",
    "tests/models/forms/features_turned_round": "update.conjugate",
    "tests/models/forms/gibbs_wrong_recursion": "family.projective",
    "tests/models/forms/sparse_sequence": "update.conjugate",
    "tests/models/proofs/boxcar_covariance": "family.normalized",
    "tests/models/proofs/extended_skew_normal_vector": "family.normalized",
    "tests/models/proofs/friedman_urn": "family.projective",
    "tests/models/proofs/gamma_kernels_with_a_background": "family.normalized",
    "tests/models/proofs/local_level_smoothing": "update.conjugate",
    "tests/models/proofs/polya_gamma_tilted": "family.normalized",
    "tests/models/proofs/power_of_a_distribution_function": "update.conjugate",
    "tests/models/proofs/skew_symmetric_with_a_logistic": "family.normalized",
    "tests/models/proofs/stick_weights_with_counts": "update.conjugate",
    "tests/models/rare/by_antiderivative": "family.normalized",
    "tests/models/rare/elliptical": "family.normalized",
    "tests/models/rare/heavier_tails": "posterior.commutes",
    "tests/models/rare/inverted_statistic": "statistic.projective",
    "tests/models/rare/jump_in_the_mean": "pullback.criterion",
    "tests/models/rare/kink_that_stays": "update.conjugate",
    "tests/models/rare/levy_in_the_wrong_order": "prior.normalized prior.projective update.conjugate",
    "tests/models/rare/lost_mass": "pullback.criterion",
    "tests/models/rare/merge_by_order": "projectors.compose",
    "tests/models/rare/projectors_clash": "projectors.compose",
    "tests/models/rare/quadrature_merge": "parameters.exist",
    "tests/models/rare/transform_too_large": "family.normalized family.projective",
    "tests/models/rare/no_closed_mass": "family.normalized",
    "tests/models/rare/skew_normal": "family.normalized",
    "tests/models/rare/spherical": "family.projective",
    "tests/models/rare/support_narrows": "update.conjugate",
    "tests/models/rare/telescoping": "family.normalized",
    "tests/models/rare/two_diagrams": "diagram.square diagram.double",
    "tests/models/traps/uniform_block_without_constant": "family.normalized",
    "tests/models/traps/walk_from_the_parameter": "update.conjugate",
    "tests/models/systems/beta_binomial_process": "update.predictive",
    "tests/models/systems/degree_model_wrong_constant": "family.normalized",
    "tests/models/systems/dickman_measure": "family.projective",
    "tests/models/systems/edges_as_sets_of_two": "family.normalized",
    "tests/models/systems/listed_tosses_beta": "projectors.compose",
    "tests/models/systems/negative_drift": "family.normalized",
    "tests/models/systems/poisson_measure": "family.normalized",
    "tests/models/systems/polya_tree_known_shapes": "family.beta_splits",
    "tests/models/systems/small_jumps_diverge": "family.normalized",
    "tests/models/systems/stable_poisson_process": "update.conjugate",
    "tests/models/systems/ewens_multiplicities": "family.normalized",
    "tests/models/systems/ewens_without_its_cycles": "family.normalized",
    "tests/models/systems/too_few_boxes": "family.normalized",
}
JOINT_EXERCISES = {
    "proofs/joint/dirichlet_mixture_of_multivariate_normals": "conditional.z",
    "tests/models/joint/pitman_yor_species": "claim.discount_not_returned",
    "tests/models/published/improper_location": "joint.normalized conditional.mu",
    "tests/models/published/switched_off_counts": "claim.rate",
    "tests/models/rare/sums_over_positions": "claim.positions",
    "tests/models/rare/vectors_on_a_plate": "joint.normalized claim.mean",
}
ROWS = [(path, claim) for path, claims in EXERCISES.items() for claim in claims.split()]


@cache
def theorem(path, claim):
    model = load(Path(__file__).parents[2] / f"{path}.py")
    computed = claim in (own.id for own in claims_of(model.spec))
    return study(model).prover.decide(claim).theorem if computed else check(model)[claim].theorem


def is_refused(certificate):
    return forged(certificate) is None


def with_a_number_raised(tree):
    """Each copy of a JSON tree in which one of the numbers in its terms is larger by 1."""
    if isinstance(tree, list) and tree[:1] == ["num"]:
        yield ["num", tree[1] + tree[2], tree[2]]
    elif isinstance(tree, dict | list):
        for key, child in tree.items() if isinstance(tree, dict) else enumerate(tree):
            for new in with_a_number_raised(child):
                changed = tree.copy()
                changed[key] = new
                yield changed


def other_models(spec):
    """With each law changed, or the projectors."""
    for role, law in spec.laws.items():
        formula, argument = formula_of(law)
        yield replace(spec, laws={**spec.laws, role: replace(law, normalize=not law.normalize)})
        for new in (t.mul(t.num(2), formula), t.neg(formula), t.power(formula, t.num(2)), t.ONE, t.ZERO):
            density = (law.density[0], new, argument) if argument else new
            yield replace(spec, laws={**spec.laws, role: replace(law, density=density)})
    yield replace(spec, variables=tuple(replace(v, merge=t.formula("u + v")) for v in spec.variables))
    if listing := spec.listing:
        *maps, (fine, coarse, images) = listing.maps
        yield replace(spec, listing=replace(listing, maps=(*maps, (fine, coarse, images[1:] + images[:1]))))


def test_every_rule_is_run_by_a_certificate():
    prior, update = (theorem("tests/models/rare/one_law_twice", c) for c in ("prior.projective", "update.conjugate"))
    one_law = establish(prior.spec, "posterior.commutes", SameLaw(prior=prior.rule, conjugate=update.rule))
    reports = {path: check(Path(__file__).parents[2] / f"{path}.py") for path in JOINT_EXERCISES}
    of_joints = [reports[path][claim].theorem for path, claims in JOINT_EXERCISES.items() for claim in claims.split()]
    theorems = [one_law, *of_joints, *(theorem(*row) for row in ROWS)]
    run = set().union(*(rules.run_by(stored(each)) for each in theorems))
    stated = set(rules.stated())
    assert len(stated) > 100
    assert sorted(stated - run) == []


@pytest.mark.parametrize("row", ROWS, ids=" ".join)
def test_the_steps_do_not_serve_another_statement(row):
    """The statement is the model, and for a diagram or a pullback a part of the rule."""
    honest = theorem(*row)
    moved = ({**stored(honest), "model": json.loads(json.dumps(spec.to_json()))} for spec in other_models(honest.spec))
    assert any(map(is_refused, moved)) or any(
        is_refused({**stored(honest), "rule": rule}) for rule in with_a_number_raised(stored(honest)["rule"])
    )


def test_the_choices_of_each_kind_of_step_are_checked():
    """Another choice may be right too, so one refusal for each rule is asked."""
    with_choices, refused = set(), set()
    for honest in (stored(theorem(*row)) for row in ROWS):
        steps = honest["steps"]
        for rule, k in {step["rule"]: k for k, step in enumerate(steps)}.items():
            assert is_refused({**honest, "steps": steps[:k] + steps[k + 1 :]})
            changed = [[*steps[:k], step, *steps[k + 1 :]] for step in with_a_number_raised(steps[k])]
            with_choices.update([rule] * bool(changed))
            if rule not in refused and any(is_refused({**honest, "steps": new}) for new in changed):
                refused.add(rule)
    assert len(refused) >= 6 and refused == with_choices


@pytest.mark.parametrize("row", ROWS, ids=" ".join)
def test_a_rule_gives_no_other_verdict_and_no_unchecked_constant(row):
    honest = theorem(*row)
    for verdict in {"proved", "bounded", "refuted"} - {honest.verdict}:
        assert is_refused({**stored(honest), "verdict": verdict})
    if hasattr(honest.rule, "constant"):
        with pytest.raises(FAILURES):
            establish(honest.spec, honest.claim, replace(honest.rule, constant=t.num(7)))


def test_every_rule_is_frozen_and_states_its_inference():
    assert len(Choice.by_name) > 70
    for name, kind in Choice.by_name.items():
        assert kind.__dataclass_params__.frozen and "__dataclass_params__" in vars(kind), name
        assert kind.__name__.startswith("_") or not kind.__doc__.startswith(f"{kind.__name__}("), name


def test_only_a_replay_makes_a_theorem():
    honest = theorem(*ROWS[0])
    with pytest.raises(TypeError, match="only by replaying"):
        type(honest)(honest.statement, honest.finding, honest.rule, honest.steps, object())
    with pytest.raises((TypeError, ValueError)):
        replace(honest, finding=UpToSize(2))
    with pytest.raises(AttributeError):
        honest.finding = UpToSize(2)
