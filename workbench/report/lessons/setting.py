"""The model for a reader who has not seen its file: what an index is, the variables, and the laws."""

import re
from collections.abc import Container

from workbench.report.document import Block, Formula, Inline, OtherModel, Paragraph, Table, say, series
from workbench.report.formulas.nodes import equation, name
from workbench.report.formulas.notation import Notation
from workbench.report.published.law_names import NamedLaw, named_law
from workbench.report.results import density_of, primed, update_rules
from workbench.report.symbol_notes import role_of_variable
from workbench.rules.systems.seating import draws_blocks
from workbench.syntax import terms as t
from workbench.syntax.arrays import dimensions
from workbench.syntax.extensions import coded_domain
from workbench.syntax.kinds import form_of, formula_of, meaning_of, system_of
from workbench.syntax.spec import ADD, LEFT, RIGHT, Spec

_PROJECTIVE = (
    "A law is projective if projecting a draw gives a draw from the same law at the smaller size. Only then do the "
    "laws at all sizes describe one infinite object, their limit."
)


def about(text: str, spec: Spec) -> list[Paragraph]:
    """The paragraphs of a model's docstring. A name in backticks is one of its variables, or another model."""

    def quoted(words: str) -> Inline:
        if spec.in_order([words]):
            return name(words)
        return OtherModel(words) if re.fullmatch(r"\w+", words) else words

    pieces = (re.split(r"`([^`]+)`", " ".join(paragraph.split())) for paragraph in text.split("\n\n"))
    paragraphs = ([quoted(words) if k % 2 else words for k, words in enumerate(each) if words] for each in pieces)
    return [Paragraph(parts) for parts in paragraphs if parts]


def indices(spec: Spec) -> list[Block]:
    show, system = Notation(spec), system_of(spec)
    if not system.indexed:
        return []
    where, projecting = system.given_on, system.projecting or system.step
    if any(variable.merge != ADD for variable in spec.variables):
        projecting += " unless the table says otherwise"
    letters = say("{} is the number of {}, and {} runs over them. ", show.size, system.coordinates, show.indices[0])
    size = f"Its size is the number of {system.counts}. Below, " if system.counts else "Below, the size "
    counts = [size, *letters.parts] if system.coordinates else []
    if "end" in spec.operators:
        ends = [show(("end", side, t.INDEX)) for side in (0, 1)]
        counts += say("That pair joins the vertices {} and {}. ", *ends).parts
    return [say("The model is given on {}. {}To project is to {}. {}", where, counts, projecting, _PROJECTIVE)]


def model_blocks(spec: Spec, canonical: bool = False) -> list[Block]:
    """With `canonical`, the prior was derived."""
    show = Notation(spec)
    rows = [[say("{}", role_of_variable(spec, v.name)), say("{}", _range(show, v.name))] for v in spec.variables]
    blocks: list[Block] = [*indices(spec), Table(("Role", "Variable and domain"), rows)]
    for role in spec.laws:
        blocks += _law(show, role, derived=canonical and role == "prior")
        blocks += _what_it_measures(show, role) + _assumptions(show, role)
    if spec.update:
        blocks += [say("The model's author claims that {} observations update the prior by", show.count)]
        blocks += map(Formula, update_rules(spec))
    return blocks


def _law(show: Notation, role: str, derived: bool) -> list[Block]:
    spec, law = show.spec, show.spec.laws[role]
    formula, argument = formula_of(law)
    if argument is not None and form_of(law).transform:
        return [say("The {} is given by its Laplace transform:", role), Formula(density_of(show, role))]
    if argument is not None:
        words = (
            "The {} is a random measure made of atoms, and {} is the sum of their weights in block {}. The weights {} "
            "there are the points of a Poisson process, whose intensity is the Lévy density"
        )
        total = show(spec[law.drawn[0]].term)
        return [say(words, role, total, show.indices[0], show(argument)), Formula(show.tidy(formula))]
    opening = f"The {role} is"
    if derived:
        opening = "The file gives no prior, so the natural conjugate one was derived. It is"
    elif role == "likelihood" and "prior" in spec.laws and not form_of(spec.laws["prior"]).has_density:
        opening = "Each observation gives every atom a count, whose law is"
    named = named_law(spec, role)
    return [say("{}{}", opening, [" ", *in_words(show, named), ":"] if named else []), Formula(density_of(show, role))]


def _what_it_measures(show: Notation, role: str) -> list[Block]:
    """Where a formula is easily taken for something else: for the law of the blocks' sizes, or for a plain density."""
    drawn = [show.spec[each] for each in show.spec.laws[role].drawn]
    of_one = "This is the chance of each single partition whose blocks have the sizes {}, not of all of them together."
    mixed = "At an atom of {} the formula is the probability of that point, and elsewhere it is a density."
    notes: list[Block] = [say(of_one, name(each.name)) for each in drawn if draws_blocks(show.spec, role)]
    return notes + [say(mixed, name(each.name)) for each in drawn if each.domain.points]


def _assumptions(show: Notation, role: str) -> list[Block]:
    """All that is known of a function that the model leaves open."""
    law = show.spec.laws[role]
    if not law.given:
        return []
    functions: dict[Inline, None] = {}
    for part in t.walk(law.density):
        match part:
            case ("apply", function, _, _):
                functions[name(function)] = None
    equations = [Formula(show(equation(left, right))) for left, right in law.given]
    return [say("Every result below assumes that {} is a positive function, with", series(list(functions))), *equations]


def in_words(show: Notation, law: NamedLaw, changed: Container[str] = ()) -> list[Inline]:
    """As it follows "is". The `changed` hyperparameters get primes."""
    parameters = [show.tidy(primed(parameter, changed)) for parameter in law.parameters]
    each = " in each coordinate, independently" * law.each
    return [law.name, each, ", with ", *say(law.words, *parameters).parts]


def _range(show: Notation, variable_name: str) -> list[Inline]:
    variable = show.spec[variable_name]
    if coded_domain(variable.code, variable_name):  # the code fixes it, and words say it better
        return [name(variable_name), f", {meaning_of(variable)}"]
    parts: list[Inline] = [show.domain(variable_name)]
    if variable.merge != ADD:
        parts += ["; the values ", show(LEFT), " and ", show(RIGHT), " of two blocks merge to ", show(variable.merge)]
    parts += ["; before the first coordinate it is ", show(variable.initial)] if variable.initial else []
    if variable_name in dimensions(show.spec):
        parts += ["; no projection changes it"]
    return parts + [f"; {meaning_of(variable)}"] * bool(meaning_of(variable))
