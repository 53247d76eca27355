"""The appendix of a joint model: what it shows has the value of what was proved, and reads as an author's would."""

from functools import cache
from pathlib import Path
from random import Random

import pytest
from flint import ctx
from sympy import exp

from workbench import Family, Joint, Plate, Positive, check, derive, load
from workbench.audit import recheck
from workbench.audit.joint.trial_points import JointTrial
from workbench.audit.numbers.effort import Effort
from workbench.report.document import Document
from workbench.report.joint.appendix import sections
from workbench.report.joint.named_counts import use_of
from workbench.report.joint.plate_layout import PlateDiagram
from workbench.report.joint.plate_notation import PlateNotation
from workbench.report.joint.presenting import presented
from workbench.report.joint.slicing import of_one_entry
from workbench.report.terminal import derivation_text, report_text
from workbench.report.writers.html import html
from workbench.report.writers.latex import latex
from workbench.report.writers.plain import markdown
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Conditional, formulas_of
from workbench.syntax.joint.model import JointStatement
from workbench.syntax.statements import AtAllSizes

FOLDER = Path(__file__).parents[1] / "models" / "joint"
NAMES = ["normal_mixture", "topics", "hidden_markov", "stochastic_blocks", "crossed_effects", "pitman_yor_poissons"]


@cache
def model(name):
    return load(FOLDER / f"{name}.py")


def words(text):
    return " ".join(text.split())


def assert_same_value(spec, left, right):
    """At a random point with three elements on each plate, and at every value of the free indices."""

    def without_ne(part):
        return t.sub(t.ONE, t.eq(*t.children(part))) if t.tag(part) == "ne" else part

    sizes = {plate.name: 3 for plate in spec.plates if not plate.partition}
    trial = JointTrial(JointStatement(spec, ""), 2, 0, Random(1), Effort(10**8), sizes=sizes)
    indices, right = sorted(p.free_indices(left)), t.bottom_up(right, without_ne)
    with ctx.workprec(128):
        world = trial.world(spec.laws[role] for role in spec.parents_first)
        for place in world.tuples(map(p.plate_of, indices)):
            assert not trial.differ(world.at(indices, place)(left), world.at(indices, place)(right))


@pytest.mark.parametrize("name", NAMES)
def test_setting_a_formula_out_and_naming_its_sums_keeps_its_value(name):
    spec = model(name).spec
    formulas = [spec.density, *(term for claim in spec.claims.values() for term in formulas_of(claim).values())]
    formulas += [getattr(step, "kernel", t.ONE) for step in derive(model(name)).steps.values()]

    def written_out(part):
        use = use_of(spec, part)
        if use is None:
            return t.rebuild(part, written_out)
        whole = p.put(use.tally.term, dict(zip(use.tally.parameters, use.arguments, strict=True)))
        return p.as_fold(whole)._replace(skipped=use.skipped).term

    for formula in formulas:
        assert_same_value(spec, formula, presented(spec, formula))
        assert_same_value(spec, formula, written_out(formula))


@pytest.mark.parametrize("name", NAMES)
def test_the_factors_that_are_kept_for_an_entry_are_its_conditional(name):
    spec = model(name).spec
    for variable in (each for each in spec.latent if not spec.is_partition(each)):
        indices = spec[variable].unit_indices
        kept = of_one_entry(spec.density, (variable,), indices)
        says = Conditional(variable, indices, kept, normalize=True)
        assert len(t.walk(kept)) < len(t.walk(spec.density))
        assert 3 in recheck(JointStatement(spec, "derived.kept", says=says), AtAllSizes()).sizes


def test_a_step_names_its_law_and_its_counts():
    """The formulas are those of Griffiths and Steyvers (2004)."""
    text = words(derivation_text(derive(model("topics"))))
    assert "φₖ is Dirichlet, and its component φₖ,ᵥ has the concentration = β + mₖ,ᵥ" in text
    assert "(β + m[zᵢ, wordᵢ]⁽⁻ⁱ⁾) (α + n[documentᵢ, zᵢ]⁽⁻ⁱ⁾)/(β V + c[zᵢ]⁽⁻ⁱ⁾)" in text
    assert "cₖ⁽⁻ⁱ⁾ = ∑[j ≠ i] 𝟏[zⱼ = k]" in text
    assert "**" not in text and ".size" not in text


def test_a_law_on_set_partitions_gets_its_predictive_rule_and_its_mean():
    text = words(derivation_text(derive("chinese_restaurant")))
    assert "p(r joins i | …) = mᵢ⁽⁻ʳ⁾/(N + θ − 1) p(r is alone | …) = θ/(N + θ − 1)" in text
    assert "ψ is the digamma function" in text


def test_a_refuted_claim_shows_its_witness_and_the_right_formula():
    text = words(report_text(check(model("pitman_yor_species"))))
    wrong = text[text.index("(claim.discount_not_returned is refuted)") :]
    assert (
        wrong.index("∝ θ") < wrong.index("Take N = 2, z = {") < wrong.index("In truth") < wrong.index("∝ σ K⁽⁻ⁱ⁾ + θ")
    )


@pytest.mark.parametrize("name", ["topics", "poisson_factorisation"])
def test_a_box_holds_exactly_variables_of_its_plate(name):
    show = PlateNotation(model(name).spec)
    diagram = PlateDiagram(show)
    for plate, members in diagram.members.items():
        boxes = [box for box in diagram.boxes if box.label == show.extent(plate)]
        inside = {
            variable
            for variable, node in diagram.nodes.items()
            if any(box.left < node.x < box.right and box.top < node.y < box.bottom for box in boxes)
        }
        assert inside == set(members)


def test_names_stay_text_in_every_format():
    N = Plate(r"<b>\input{x}$")
    rate = N.vector(r"<i>\relax%", Positive)
    blocks = sections(derive(Joint(Family(rate, N.prod(exp(-rate[N.i]))))))
    page, source = html(Document("m", "", blocks)), latex(Document("m", "", blocks))
    assert "<b>" not in page and "<i>" not in page and "<img" in page
    assert r"\input" not in source and r"\relax" not in source and "tikzpicture" in source
    assert "<b>" not in markdown(blocks)
