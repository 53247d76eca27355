"""The appendix of a joint model: the model, its full conditionals, a collapsed sampler, and the author's claims."""

from collections.abc import Iterator, Sequence
from itertools import chain

from workbench.report import document as d
from workbench.report.document import Block, Formula, Inline, Section, Table, say, sentence
from workbench.report.figures import picture
from workbench.report.formulas.nodes import DOTS, equation, name, rel
from workbench.report.formulas.notation import values_in
from workbench.report.formulas.unicode import unicode
from workbench.report.joint.claim_blocks import checked, claim_of
from workbench.report.joint.cluster_laws import by_constants, cluster_law, published_step
from workbench.report.joint.passages import Passage, commas, names, size_in_words, with_notes
from workbench.report.joint.plate_layout import PlateDiagram, tied
from workbench.report.joint.plate_notation import PlateNotation
from workbench.report.joint.sampler_steps import partition_law, step_blocks
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec, JointVariable, Plate
from workbench.theory.joint.derived_steps import Collapse, EntryStep, JointDerivation, Step
from workbench.theory.obligations import Obligation, Report

_AFTER_INTEGRATING_OUT = (
    "A step that integrates variables out leaves their old values stale. Before another step uses them, they must be "
    "drawn afresh and together, from their conditional law given that step's result."
)


def sections(derivation: JointDerivation, report: Report | None = None) -> list[Section]:
    """Without a report, there is only what is derived."""
    show = PlateNotation(derivation.spec)
    claims = [each for each in report or () if not each.id.startswith("conditional.")]
    parts: dict[str, Sequence[Block]] = {
        "The model": [*model_blocks(derivation.spec), _plate_diagram(show)],
        "Full conditionals": _full_conditionals(show, derivation, report),
        "A collapsed sampler": _collapsed(show, derivation),
        "The partition on its own": _partitions(show, derivation),
        "Claims": [claim_of(report, each, show) for each in claims],
    }
    blocks = with_notes(show, [Section(title, blocks) for title, blocks in parts.items() if blocks])
    return [block for block in blocks if isinstance(block, Section)]


def model_blocks(spec: JointSpec) -> list[Block]:
    show = PlateNotation(spec)
    blocks: list[Block] = [_plate(show, plate) for plate in spec.plates]
    if any(not plate.partition for plate in spec.plates):
        blocks.insert(0, say("A plate is a set of indices over which variables are repeated."))
    if spec.system != "None":
        blocks.append(say("{} is the dimension of the vectors and matrices.", show.size))
    rows = [[say("{}", name(v.name)), say("{}", [_role(spec, v.name), *_range(show, v)])] for v in spec.variables]
    blocks += [Table((), rows), say("The joint density is the product of these laws, called its families:")]
    passage = Passage(show)
    for role in spec.parents_first:
        law = spec.laws[role]
        given = [name(each) for each in spec.parameters(role) if each in spec.drawn]
        density = passage.show.changed(uses=None)(law.density)
        blocks.append(Formula(rel(show.law(map(name, law.drawn), given), "prop" if law.normalize else "=", density)))
    if any(spec[each].domain.atoms for each in spec.drawn):
        blocks.append(say("At an atom, a density gives the probability of that one value."))
    return blocks


def _plate(show: PlateNotation, plate: Plate) -> d.Paragraph:
    index = p.index(plate.name)
    at = show.at(index)
    size = size_in_words(show, plate)
    if plate.partition:
        return say("{}. Block {} has {} items.", size, at(index), at(p.block_size(index)))
    return say("{}, with the {}elements {}.", size, "ordered " * plate.ordered, at.ranging(index))


def _role(spec: JointSpec, variable: str) -> str:
    return "observed" if variable in spec.observed else "latent" if variable in spec.drawn else "known"


def _range(notation: PlateNotation, variable: JointVariable) -> list[Inline]:
    show, domain = notation.at(*variable.indices), variable.domain
    entry = show.entry(variable.name, variable.indices)
    if show.spec.is_partition(variable.name):
        return [": a partition, in which ", entry, " is the block of item ", show(variable.indices[0])]
    if variable.shape == "matrix":
        return [": ", entry, " is a positive definite matrix"]
    one = p.item(variable.name, *variable.indices, *[t.INDEX] * (variable.shape == "vector"))
    parts: list[Inline] = [": ", show(rel(one, "in", values_in(domain)))]
    if variable.shape == "vector":
        parts = [": ", entry, " is a vector, with each coordinate ", show(rel(one, "in", values_in(domain)))]
    if domain.atoms:
        parts += [", with an atom at ", *d.series([show(point) for point in domain.points])]
    if domain.total:
        whole = p.total(variable.indices[-1], one) if variable.has_rows else t.fold("sum", one)
        parts += [", with ", show(equation(whole, domain.total))]
    for index in (
        each for each in variable.indices if each != p.index(p.plate_of(each))
    ):  # a second letter for a plate
        parts += ["; ", show(index), " runs over the same elements as ", show(p.index(p.plate_of(index)))]
    return parts + (["; ", show(t.INDEX), " runs over the coordinates"] if variable.shape == "vector" else [])


def _plate_diagram(show: PlateNotation) -> Block:
    diagram, spec = PlateDiagram(show), show.spec
    words = "Each arrow leads to a variable from one that its family uses. A shaded variable is observed, and one "
    words += "without a ring is known. A box repeats its contents as often as its corner says."
    together = [[" ", *names(law.drawn), " are drawn together."] for law in spec.laws.values() if law.drawn[1:]]
    chains = [each for each in spec.drawn if tied(spec, each)]
    notes = [*(part for parts in together for part in parts)]
    notes += [" The entries of ", *names(chains), " depend on one another."] if chains else []
    return picture(say(words + "{}", notes), "plate_diagram", diagram, diagram=diagram)


def _step(
    show: PlateNotation, found: JointDerivation, claim: str, title: str, step: Step, checks: Obligation | None = None
) -> Block:
    law = cluster_law(step.theorem)
    if law is None and step.without and show.spec[step.variable].labels:
        again = found.by_clusters(step.variable, step.without)
        law = cluster_law(again.theorem if again else None)
    result, derivation = published_step(show, step, law) if law else step_blocks(show, step)
    closing = [say("{}", checked(checks).strip())] if checks else []
    return d.Claim(claim, title, "proved", result, [*derivation, *closing])


def _full_conditionals(show: PlateNotation, derivation: JointDerivation, report: Report | None) -> list[Block]:
    spec, decided = derivation.spec, {obligation.id: obligation for obligation in report or ()}
    words = "A Gibbs sampler draws each latent entry in turn, given the rest. In {}, the last dots stand for the rest."
    blocks: list[Block] = [say(words, show.law([("glyph", "dot")], [DOTS]))] if spec.latent else []
    if any(step and step.without for step in derivation.steps.values()):
        blocks.append(say(_AFTER_INTEGRATING_OUT))
    for variable in spec.latent:
        claim, step = f"conditional.{variable}", derivation.steps.get(variable)
        obligation = decided.get(claim)
        if step and (obligation is None or obligation.verdict == "proved"):
            blocks.append(_step(show, derivation, claim, _title(spec, variable), step, obligation))
        else:
            reasons = [say("{}", sentence(obligation.reason))] if obligation else []
            lead = [say("No conditional law of {} was proved.", name(variable))]
            blocks.append(d.Claim(claim, _title(spec, variable), "unknown", lead, reasons))
    return [*blocks, *_drawn_together(show, derivation)]


def _drawn_together(show: PlateNotation, derivation: JointDerivation) -> Iterator[Block]:
    """Where the latent variables of one family have no named law each, they may have one together."""
    for first, *others in (law.drawn for law in show.spec.laws.values() if set(law.drawn) <= set(show.spec.latent)):
        alone = derivation.steps.get(first)
        step = derivation.step(first, others) if others and isinstance(alone, EntryStep) and not alone.law else None
        if isinstance(step, EntryStep) and step.together:
            title = " and ".join(unicode(name(each)) for each in (first, *step.together))
            yield _step(show, derivation, f"together.{first}", f"The conditional law of {title} together", step)


def _title(spec: JointSpec, variable: str, collapsed: bool = False) -> str:
    what = "seating rule" if spec.is_partition(variable) else "step" if collapsed else "conditional law"
    return f"The {'collapsed ' * collapsed}{what} of {unicode(name(variable))}"


def _collapsed(show: PlateNotation, derivation: JointDerivation) -> list[Block]:
    """The most variables are integrated out that leave every step in closed form, or else the most that can be."""
    sets, transitions = derivation.collapsible(), _transitions(derivation.spec)
    preferred = sorted(sets, key=transitions.issuperset)[::-1]
    candidates = chain(_with_closed_steps(derivation, preferred), preferred)
    collapse = next(filter(None, map(derivation.collapsed, candidates)), None)
    if collapse is None:
        return []
    passage, spec = Passage(show), derivation.spec
    left = show.law(name(each) for each in spec.drawn if each not in collapse.without)
    blocks: list[Block] = [
        say("Integrating {} out of the joint density leaves the collapsed density", names(collapse.without))
    ]
    law = cluster_law(collapse.theorem)
    if law and law.clusters.blocks and law.clusters.items:
        blocks += by_constants(show, left, law)
    else:
        blocks += [Formula(equation(left, passage.formula(collapse.marginal))), *passage.definitions()]
    for variable in (each for each in spec.latent if each not in collapse.without):
        step, full = collapse.steps.get(variable), derivation.steps.get(variable)
        if full and _stays(full, step, collapse):
            blocks.append(say("The step for {} is the one above.", name(variable)))
        elif step is None:
            blocks.append(say("No step for {} was proved from this density.", name(variable)))
        else:
            blocks.append(_step(show, derivation, f"collapsed.{variable}", _title(spec, variable, True), step))
    others = [["{", *commas(map(name, each)), "}"] for each in sets if each != collapse.without]
    if others:
        words = "Other collapsed samplers, not shown here, integrate out one of these sets instead: {}."
        blocks.append(say(words, d.joined(others, ", ")))
    return blocks


def _transitions(spec: JointSpec) -> set[str]:
    """What a chain of labels moves by. These are integrated out by themselves, since any more multiply the cases."""
    chains = [each for each in spec.latent if spec[each].labels and tied(spec, each)]
    return {used for each in chains for used in spec.reads(spec.law_of(each).density)}


def _stays(full: Step, step: Step | None, collapse: Collapse) -> bool:
    """Whether a full conditional is the collapsed step too, as it is if it uses nothing that is integrated out."""
    if step is None:
        return _ignores(full, collapse.without)
    return step.without == full.without or step.factors == full.factors


def _ignores(full: Step, without: tuple[str, ...]) -> bool:
    return not full.without and p.names(t.mul(*full.factors)).isdisjoint(without)


def _with_closed_steps(derivation: JointDerivation, sets: Sequence[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """The sets without which every step has a closed form. A variable that has failed once is tried first."""

    def is_closed(step: Step | None) -> bool:
        return step is not None and (not isinstance(step, EntryStep) or step.constant is not None)

    def step(variable: str, without: tuple[str, ...]) -> Step | None:
        full = derivation.steps.get(variable)
        return full if full and _ignores(full, without) else derivation.step(variable, without)

    order = sorted(derivation.spec.latent, key=lambda each: is_closed(derivation.steps.get(each)))
    for without in sets:
        left = (each for each in order if each not in without)
        failed = next((each for each in left if not is_closed(step(each, without))), None)
        if failed is None:
            yield without
        order.sort(key=lambda each: each != failed)


def _partitions(show: PlateNotation, derivation: JointDerivation) -> list[Block]:
    spec = derivation.spec
    alone = [each for each in spec.drawn if spec.is_partition(each) and spec.law_of(each).drawn == (each,)]
    return [block for law in map(derivation.partition_law, alone) if law for block in partition_law(show, law)]
