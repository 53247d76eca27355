"""One step of a sampler, as an author derives it: the factors that matter, the algebra, and the law that results."""

from collections.abc import Mapping

from workbench.prover.joint.tidy_terms import tidy
from workbench.report.document import Block, Formula, Inline, say
from workbench.report.formulas.arranging import arranged
from workbench.report.formulas.breaking import width
from workbench.report.formulas.nodes import DOTS, Display, as_term, equation, listed, name, phrase, rel, word
from workbench.report.formulas.notation import Notation
from workbench.report.joint.passages import Passage, integrated_out, names, with_notes
from workbench.report.joint.plate_notation import PlateNotation
from workbench.report.joint.slicing import of_one_entry
from workbench.report.symbol_notes import glossary
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.point_masses import off_the_atoms
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import EntryStep, Masses, PartitionLaw, SeatingStep, StandardLaw, Step

_LAWS = {  # what a variable with the law is said to be, and the words for parameters that have only a letter
    "normal": ("normal", {}),
    "gamma": ("gamma", {}),
    "inverse gamma": ("inverse gamma", {}),
    "beta": ("beta", {"a": "first shape", "b": "second shape"}),
    "poisson": ("Poisson", {}),
    "dirichlet": ("Dirichlet", {}),
    "generalized inverse gaussian": ("generalized inverse Gaussian", {"p": "order", "a": "rate", "b": "scale"}),
}
_WIDEST_SQUARE = 45  # in digits
_LONGEST_CONSTANT = 120  # nodes of a constant that is worth showing


def step_blocks(notation: PlateNotation, step: Step) -> tuple[list[Block], list[Block]]:
    """The result, and its derivation."""
    return _seating(notation, step) if isinstance(step, SeatingStep) else _entry(notation, step)


def conditional(show: PlateNotation, variables: tuple[str, ...], indices: tuple[Term, ...]) -> Display:
    """p(entry | ...)."""
    return show.law([show.entry(variable, indices) for variable in variables], [DOTS])


def _entry(notation: PlateNotation, step: EntryStep) -> tuple[list[Block], list[Block]]:
    passage = Passage(notation, *step.indices)
    show, variables = passage.show, (step.variable, *step.together)
    entries = [show.entry(variable, step.indices) for variable in variables]
    subject: list[Inline] = [entries[0], *(part for entry in entries[1:] for part in (" together with ", entry))]
    law = conditional(show, variables, step.indices)
    given = say("Given the rest{}{},", integrated_out(step.without), [",", *passage.for_each()] * bool(step.indices))
    if step.masses:
        result = _with_atoms(passage, step, step.masses, [*given.parts, " ", *subject])
        return result, _algebra_of_atoms(passage, step, law)
    if step.law and (step.law.name in _LAWS or step.law.name == "conjugate"):
        result = _named(passage, step, step.law, [*given.parts, " ", *subject])
    else:
        result = _unnamed(passage, step, [*given.parts], law, subject)
    return result, _algebra(passage, step, law, subject)


def _with_atoms(passage: Passage, step: EntryStep, masses: Masses, opening: list[Inline]) -> list[Block]:
    show, entry = passage.show, p.item(step.variable, *step.indices)
    events = {equation(show(entry), show(point)): mass for point, mass in masses.atoms.items()}
    points = [show(point) for point in masses.atoms]
    elsewhere = ("not in", listed(*points, brackets="{}")) if points[1:] else ("!=", points[0])
    events[rel(show(entry), *elsewhere)] = masses.slab
    lines = [Formula(rel(show.law([event], [DOTS]), "prop", passage.formula(mass))) for event, mass in events.items()]
    blocks: list[Block] = [say("{} is at an atom, or elsewhere, with the probabilities", opening), *lines]
    blocks += passage.definitions()
    if step.law and step.law.name in _LAWS:
        return [*blocks, *_named(passage, step, step.law, ["Elsewhere, it"])]
    if masses.slab == t.ZERO:
        return blocks
    slab = tidy(off_the_atoms(entry, show.spec[step.variable].domain, step.kernel))
    blocks += [say("Elsewhere, its density is proportional to"), Formula(passage.formula(slab))]
    return [*blocks, *passage.definitions()]


def _algebra_of_atoms(passage: Passage, step: EntryStep, law: Display) -> list[Block]:
    entry = passage.show.entry(step.variable, step.indices)
    lead = say("Keep the factors that involve {}, and collect their terms:", entry)
    closing = say("An atom's weight is the value of this there. The last weight is its integral over other values.")
    return [lead, Formula(rel(law, "prop", passage.formula(step.kernel))), *passage.definitions(), closing]


def _named(passage: Passage, step: EntryStep, law: StandardLaw, opening: list[Inline]) -> list[Block]:
    variable = passage.show.spec[step.variable]
    show = passage.show.at(*variable.indices[len(step.indices) :])
    if law.name == "conjugate":
        lines = [Formula(show(equation(("mark", name(key), "'"), value))) for key, value in law.parameters.items()]
        return [say("{} has a law of its prior's family, with", opening), *lines, *passage.definitions()]
    called, words = _LAWS[law.name]
    values = _by_the_precision(law.parameters) if law.name == "normal" else law.parameters
    lines = [Formula(equation(word(words.get(key, key)), show(value))) for key, value in values.items()]
    if variable.has_rows:
        component = show(p.item(step.variable, *variable.indices))
        return [
            say("{} is {}, and its component {} has the", opening, called, component),
            *lines,
            *passage.definitions(),
        ]
    return [say("{} is {}, with", opening, called), *lines, *passage.definitions()]


def _by_the_precision(parameters: Mapping[str, Term]) -> Mapping[str, Term]:
    """A normal law's precision comes first if it is a sum, and the mean then has the word in its place."""
    precision = parameters["precision"]
    if t.tag(precision) != "add":
        return parameters
    return {"precision": precision, "mean": t.replace(parameters["mean"], {precision: as_term(word("precision"))})}


def _unnamed(passage: Passage, step: EntryStep, given: list[Inline], law: Display, entry: list[Inline]) -> list[Block]:
    variable = passage.show.spec[step.variable]
    is_finite = bool(variable.labels) or bool(step.law and step.law.name == "categorical")
    if step.constant is not None and not is_finite and len(t.walk(step.constant)) <= _LONGEST_CONSTANT:
        exact = Formula(equation(law, passage.formula(t.div(step.kernel, step.constant))))
        return [say("{} {} has the density", given, entry), exact, *passage.definitions()]
    weights = Formula(rel(law, "prop", passage.formula(step.kernel)))
    if is_finite:
        return [say("{} each value of {} has the probability", given, entry), weights, *passage.definitions()]
    words = "No closed form was found for its normalizing constant. A slice or Metropolis step needs none."
    unknown = [say(words)] if step.constant is None else []
    return [say("{} {} has a density", given, entry), weights, *passage.definitions(), *unknown]


def _algebra(passage: Passage, step: EntryStep, law: Display, entry: list[Inline]) -> list[Block]:
    show, source = passage.show, "collapsed density" if step.without else "joint density"
    whole = t.mul(*step.factors)
    if p.names(whole) & set(step.without):
        closing = say("Cancelling all that does not change with {} then leaves the formula above.", entry)
        return [*_to_integrate(Passage(show), whole, step.without), closing]
    own = of_one_entry(whole, (step.variable, *step.together), step.indices)
    is_named = bool(step.law and step.law.name != "categorical")
    if not is_named and show(own) == show(step.kernel):
        return [say("This comes from just those factors of the {} that involve {}.", source, entry)]
    blocks: list[Block] = [say("Keep the factors of the {} that involve {}:", source, entry)]
    blocks += [Formula(rel(law, "prop", passage.formula(own))), *passage.definitions()]
    if not is_named:
        return [*blocks, say("Cancelling all that does not change with {} leaves the formula above.", entry)]
    if step.law and step.law.name == "conjugate":
        return [*blocks, say("This is a conjugate prior times its likelihood, so the prior's update applies.")]
    if step.law and step.law.name == "normal":
        blocks += [say("Completing the square in {} gives", entry), Formula(rel(law, "prop", _square(show, step)))]
    elif show(own) != show(step.kernel):
        blocks += [say("Collecting the terms in {} gives", entry), Formula(rel(law, "prop", show(step.kernel)))]
    return [*blocks, *passage.definitions(), say("Up to a constant factor, this is the density of the stated law.")]


def _square(show: PlateNotation, step: EntryStep) -> Display:
    """The kernel of a normal law. If it is long, words stand for the mean and the precision."""
    if width(kernel := show(step.kernel)) <= _WIDEST_SQUARE:
        return kernel
    mean, precision = (as_term(word(each)) for each in ("mean", "precision"))
    gap = t.sub(as_term(show.entry(step.variable, step.indices)), mean)
    return arranged(t.exp(t.mul(t.neg(t.HALF), precision, t.power(gap, t.num(2)))))


def _to_integrate(passage: Passage, factors: Term, without: tuple[str, ...]) -> list[Block]:
    lead = say("These factors of the joint density matter, and {} can be integrated out of them:", names(without))
    return [lead, Formula(passage.formula(factors)), *passage.definitions()]


def seat_weights(passage: Passage, old: Term, new: Term, sign: str = "prop") -> list[Block]:
    """The passage's indices are the item and the block."""
    show, (item, block) = passage.show, passage.indices
    seats = [phrase(show(item), word("joins"), show(block)), phrase(show(item), word("is alone"))]
    formulas = [
        Formula(rel(show.law([seat], [DOTS]), sign, passage.formula(w)))
        for seat, w in zip(seats, (old, new), strict=True)
    ]
    lead = say(
        "Take item {} out. {} is the number of blocks that the other items form. The item joins one of them, {}, or "
        "starts a block alone:",
        *map(show, (item, p.extent(p.plate_of(block)), block)),
    )
    return [lead, *formulas, *passage.definitions()]


def _seating(notation: PlateNotation, step: SeatingStep) -> tuple[list[Block], list[Block]]:
    passage, seated = Passage(notation, step.item, step.block, apart=step.item), Passage(notation)
    show, spec = passage.show, notation.spec
    result = seat_weights(passage, step.old, step.new)
    if step.without:
        result.insert(0, say("Integrate {} out.", names(step.without)))
    whole, source = t.mul(*step.factors), "collapsed density" if step.without else "joint density"
    if p.names(whole) & set(step.without):
        blocks = _to_integrate(seated, whole, step.without)
    else:
        blocks = [say("Keep the factors of the {} that change with the partition:", source)]
        blocks += [Formula(seated.formula(whole)), *seated.definitions()]
    words = "Each weight is the value of that with item {} in its place, divided by a factor that all places share."
    blocks.append(say(words, show(step.item)))
    if (step.prior_old, step.prior_new) not in ((t.ONE, t.ONE), (step.old, step.new)):
        words = "The law of the partition gives {} to an old block, and {} to a new one. The rest is due to the {}."
        rest = "other families" if len(spec.laws) > 2 else "other family"
        blocks += [say(words, show(step.prior_old), show(step.prior_new), rest), *passage.definitions()]
    if carried := [each for each in spec.on_blocks(step.variable) if each not in step.without]:
        blocks.append(say("For a new block, the weight is integrated over that block's own {}.", names(carried)))
    return result, blocks


def partition_law(notation: PlateNotation, law: PartitionLaw) -> list[Block]:
    """The predictive rule of a partition's law on its own, and the mean number of blocks."""
    step = law.seating
    passage = Passage(notation, step.item, step.block, apart=step.item)
    items, blocks = (notation(p.extent(p.plate_of(index))) for index in (step.item, step.block))
    is_short = not t.contains(law.total, *p.FOLDS)
    old, new = (t.div(weight, law.total) if is_short else weight for weight in (step.old, step.new))
    found: list[Block] = [say("{} is the number of items. Each is predicted from the others by this rule.", items)]
    found += seat_weights(passage, old, new, "=" if is_short else "prop")
    if law.mean_blocks is None:
        return [*found, say("No closed form was found for the mean number of blocks.")]
    mean = equation(("call", word("E"), blocks), notation(law.mean_blocks))
    return [*found, say("{} is the number of blocks of all {} items, and has the mean", blocks, items), Formula(mean)]


def of_a_partition_law(law: PartitionLaw, page: Notation) -> list[Block]:
    """For an ordinary law on set partitions, in the letters of its page. Its variable has the sizes of the blocks."""
    step, spec = law.seating, law.seating.theorem.spec
    assert isinstance(spec, JointSpec)
    items, blocks = p.plate_of(step.item), p.plate_of(step.block)
    letters: dict[object, Display] = {("extent", items): page.order, ("element", items, 0): page.observation}
    letters |= {("extent", blocks): page.size, ("element", blocks, 0): page.indices[0]}
    show = PlateNotation(spec, letters | {"first count": name(step.variable), "density": page.density})
    return with_notes(show, partition_law(show, law), {page.density, page.size, *glossary(spec)})
