"""The claims about a joint model: what each says and, if it is false, a witness and the right formula beside it."""

from itertools import dropwhile, takewhile

from workbench.report import document as d
from workbench.report.document import Block, Formula, Inline, Paragraph, Table, say, sentence
from workbench.report.formulas.nodes import Display, call, equation, listed, name, rel, subscript, word
from workbench.report.joint.passages import Passage, commas, integrated_out, names, with_notes
from workbench.report.joint.plate_notation import PlateNotation
from workbench.report.joint.sampler_steps import conditional, seat_weights
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Claim, Conditional, Exchangeable, Expectation, Marginal, Normalized, Seating
from workbench.syntax.joint.model import JointSpec, JointStatement, JointWitness
from workbench.syntax.statements import Point
from workbench.theory.joint.joint_claims import RightFormula
from workbench.theory.obligations import Obligation, Report

_KINDS = {
    Normalized: "The model is a probability law",
    Conditional: "A conditional law",
    Seating: "A seating rule",
    Marginal: "A marginal density",
    Expectation: "A mean",
    Exchangeable: "Exchangeability",
}
_PROOFS = {
    Normalized: "The variables of each family were integrated out of it in closed form, and that leaves 1.",
    Conditional: "The ratio of the density to this formula is free of the entry.",
    Seating: "The density with the item in each place, over that place's weight, is the same for all places.",
    Marginal: "The integrals were taken in closed form, and what they leave equals this formula.",
    Expectation: "The formula times the joint density was integrated in closed form, and the result equals this value.",
    Exchangeable: "A swap of two entries leaves the density unchanged, and every permutation is a series of swaps.",
}


def title_of(claim: str, says: Claim) -> str:
    """The kind of claim, and the author's own name for it."""
    kind, _, key = claim.partition(".")
    return f"{_KINDS[type(says)]}: “{key.replace('_', ' ')}”" if kind == "claim" else _KINDS[type(says)]


def stated(notation: PlateNotation, says: Claim) -> list[Block]:
    """What a claim says."""
    spec, passage = notation.spec, Passage(notation, *getattr(says, "indices", ()))
    show = passage.show
    match says:
        case Conditional(variable, indices, density, without, normalize, together):
            law = conditional(show, (variable, *together), indices)
            lead = say("Given the rest{}{},", integrated_out(without), [",", *passage.for_each()] * bool(indices))
            return [
                lead,
                Formula(rel(law, "prop" if normalize else "=", passage.formula(density))),
                *passage.definitions(),
            ]
        case Seating(_, item, block, old, new, without):
            weights = seat_weights(Passage(notation, item, block, apart=item), old, new)
            return [say("Integrate {} out.", names(without)), *weights] if without else weights
        case Marginal(without, density):
            kept = [name(each) for each in spec.drawn if each not in without]
            formula = equation(show.law(kept), passage.formula(density)) if kept else show(density)
            lead = say("Integrating {} out leaves", names(without)) if without else say("The joint density is")
            return [lead, Formula(formula), *passage.definitions()]
        case Expectation(formula, value):
            mean = Formula(equation(call("E", show(formula)), show(value)))
            return [say("Under the joint law,"), mean, *passage.definitions()]
        case Exchangeable(variable, without):
            things = "items" if spec.is_partition(variable) else "entries"
            words = "The order of the {} of {} does not change the density{}."
            return [say(words, things, name(variable), integrated_out(without))]
    return [say("Each family is not negative, and has mass 1 given the variables that it depends on.")]


def _subject(report: Report | None, obligation: Obligation) -> tuple[PlateNotation, Claim] | None:
    """A theorem has its own statement. Without one, only a joint model knows what its claims say."""
    statement = obligation.theorem and obligation.theorem.statement
    if isinstance(statement, JointStatement) and statement.says:
        return PlateNotation(statement.model), statement.says
    if report and isinstance(report.spec, JointSpec) and not obligation.id.startswith("conditional."):
        return PlateNotation(report.spec), report.spec.claims.get(obligation.id.removeprefix("claim."), Normalized())
    return None


def claim_of(report: Report | None, obligation: Obligation, page: PlateNotation | None = None) -> d.Claim:
    """A claim as a page tells it, in that page's notation if it has one."""
    subject = _subject(report, obligation)
    if subject is None:
        return d.Claim(obligation.id, obligation.id, obligation.verdict, [], _undecided(obligation))
    notation, says = page or subject[0], subject[1]
    argument = _refutation(notation, says, obligation) or _undecided(obligation)
    if obligation.verdict == "proved":
        has_mass = isinstance(says, Conditional) and not says.normalize
        argument = [say("{}{}{}", _PROOFS[type(says)], " The formula has mass 1." * has_mass, checked(obligation))]
    claim = d.Claim(obligation.id, title_of(obligation.id, says), obligation.verdict, stated(notation, says), argument)
    if page:
        return claim
    (with_its_own_notes,) = with_notes(notation, [claim])
    assert isinstance(with_its_own_notes, d.Claim)
    return with_its_own_notes


def in_brief(report: Report, obligation: Obligation, known: set[Display]) -> list[Block]:
    """For a terminal: a derived conditional, or why a claim was not proved. `known` symbols need no note."""
    subject = _subject(report, obligation)
    if subject is None or obligation.theorem is None:
        return _undecided(obligation)
    notation, says = subject
    blocks = [] if isinstance(says, Normalized) else stated(notation, says)
    if obligation.verdict == "refuted":
        blocks = [*[say("The file claims this.")] * bool(blocks), *blocks, *_refutation(notation, says, obligation)]
    elif obligation.reason:
        blocks.append(say("No closed form was found for its normalizing constant."))
    return with_notes(notation, blocks, known)


def _refutation(notation: PlateNotation, says: Claim, obligation: Obligation) -> list[Block]:
    finding = obligation.theorem and obligation.theorem.finding
    if not isinstance(finding, JointWitness):
        return []
    return [*witnessed(notation, says, finding), *_remedies(notation, says, obligation)]


def _undecided(obligation: Obligation) -> list[Block]:
    if obligation.verdict == "inapplicable":
        return [say("A mean needs a probability law, and the model is not one.")]
    return [say("{}", sentence(obligation.reason or "neither a proof nor a witness was found"))]


def checked(obligation: Obligation) -> str:
    """A sentence to follow a proof."""
    opinion = obligation.opinion
    if opinion is None or not opinion.sizes:
        left_out = f" A further check by numbers was left out, since {opinion.reason}." if opinion else ""
        return f" This is proved for every size.{left_out}"
    plates = "one element" if max(opinion.sizes) == 1 else f"up to {max(opinion.sizes)} elements"
    return f" This holds at every size, and was checked by numbers on plates of {plates}."


def _remedies(notation: PlateNotation, says: Claim, obligation: Obligation) -> list[Block]:
    """The right formula. The words that lead up to it, and the names in it, are not repeated from the claim."""
    claimed, blocks = stated(notation, says), list[Block]()
    for remedy in (remedy for remedy in obligation.remedies if isinstance(remedy, RightFormula)):
        right = list(dropwhile(lambda block: isinstance(block, Paragraph), stated(notation, remedy.says)))
        formulas = list(takewhile(lambda block: isinstance(block, Formula), right))
        is_defined = all(block in claimed for block in right[len(formulas) :])
        blocks += [say("The right formula, which is proved, is"), *(formulas if is_defined else right)]
    return blocks


def witnessed(notation: PlateNotation, says: Claim, witness: JointWitness) -> list[Block]:
    """Where the claim fails, and then the claimed and the true number side by side."""
    sizes = [equation(notation.extent(plate), t.num(size)) for plate, size in witness.sizes]
    values = commas([*sizes, *_values(notation.spec, witness.point)])
    setting: list[Inline] = ["Take ", *values, ". "] if values else []
    true, claimed = (_number(side) for side in witness.sides)
    compared = say("{}{}", setting, list(_compared(notation, says, witness).parts))
    if isinstance(says, Exchangeable):
        rows = [("Before the swap", claimed), ("After the swap", true)]
    elif isinstance(says, Normalized):
        rows = [("It is", true), ("It must be at least" if witness.kind == "negative" else "It must be", claimed)]
    else:
        rows = [("By the claim", claimed), ("In truth", true)]
    return [compared, Table((), [[say(label), say("{}", value)] for label, value in rows])]


def _compared(notation: PlateNotation, says: Claim, witness: JointWitness) -> Paragraph:
    """Which number it is that comes out wrong."""
    spec, place = notation.spec, list(map(t.num, witness.place))
    match says:
        case Conditional(variable):
            entry = subscript(name(variable), *place) if place else name(variable)
            if witness.kind == "mass":
                return say("The conditional law of {} has this total mass:", entry)
            changed = commas(_values(spec, witness.other, whole=False))
            return say("The change to {} multiplies the conditional density of {} by this factor:", changed, entry)
        case Seating(variable):
            if len({value for entry, value in witness.point if p.names(entry) == {variable}}) == 1:
                return say("Item {} joins the one block of the others with this chance:", *place)
            return say("Given that item {} takes one of a pair of its places, it takes the first with chance:", *place)
        case Exchangeable(variable):
            swapped = place[0], t.num(witness.place[0] + 1)
            return say("Swapping the positions {} and {} of {} changes the density:", *swapped, name(variable))
        case Normalized():
            what = "density" if witness.kind == "negative" else "total mass"
            return say("There the {} of the family of {} is wrong:", what, names(spec.law_of(witness.variable).drawn))
    return say("The {} is then:", "mean" if isinstance(says, Expectation) else "density")


def _number(text: str) -> Display:
    """A witness may also give a side in words."""
    if text[:1].isalpha():
        return word(text)
    top, _, bottom = text.removeprefix("-").partition("/")
    shown: Display = ("decimal", top if top.isdigit() else f"{float(top):.6g}")
    shown = ("frac", shown, ("decimal", bottom)) if bottom else shown
    return ("neg", shown) if text.startswith("-") else shown


def _values(spec: JointSpec, point: Point, whole: bool = True) -> list[Display]:
    """If the point has `whole` variables, a partition is written as its blocks, and an array as nested lists."""
    entries: dict[str, dict[tuple[int, ...], t.Term]] = {}
    for term, value in point:
        if entry := p.as_item(term):
            entries.setdefault(entry.name, {})[tuple(int(t.number(k) or 0) for k in entry.subscripts)] = value
    found = []
    for variable in spec.in_order(entries):
        values = dict(sorted(entries[variable].items()))
        if spec.is_partition(variable) and whole:
            blocks = [
                [t.num(item) for (item,), own in values.items() if own == b] for b in sorted(set(values.values()))
            ]
            found.append(equation(name(variable), ("juxtaposed", *(listed(*block, brackets="{}") for block in blocks))))
        elif whole and spec[variable].shape != "matrix":
            found.append(equation(name(variable), _nested(values)))
        else:
            for place, value in values.items():
                shown = subscript(name(variable), *map(t.num, place)) if place else name(variable)
                found.append(equation(shown, _nested({(): value})))
    return found


def _nested(values: dict[tuple[int, ...], t.Term]) -> Display:
    if () in values:
        return _number(str(t.number(values[()])))
    rows = sorted({place[0] for place in values})
    parts = ({place[1:]: value for place, value in values.items() if place[0] == row} for row in rows)
    return listed(*map(_nested, parts), brackets="()")
