"""The steps of one case of a lemma, told in order."""

from collections.abc import Iterator

from workbench.kernel.analysis.integrals import Enumerated, IntegralStart, Moved
from workbench.kernel.claims.projection import GaussianRow
from workbench.kernel.lemmas.steps import (
    Cited,
    HasSign,
    Identity,
    InDomain,
    Infinite,
    MatrixIdentity,
    Negative,
    Outside,
    Reduced,
    Step,
    Unequal,
)
from workbench.kernel.normal_form.values import Value
from workbench.report.document import Block, Fold, Formula, Inline, Items, joined, say, sentence, series
from workbench.report.formulas.breaking import width
from workbench.report.formulas.nodes import Display, equation
from workbench.report.formulas.notation import statement_in
from workbench.report.lessons.array_items import array_item
from workbench.report.lessons.case_values import SMALLER, Reading
from workbench.report.lessons.docstrings import described
from workbench.report.lessons.integral_items import ROUTINE, Integrals, Item, routine
from workbench.report.lessons.series_items import OUTCOMES, outcomes
from workbench.rules.arrays.array_masses import SameConditional
from workbench.rules.arrays.array_updates import TracesCancel
from workbench.rules.arrays.matrix_integrals import NormalMatrix, WishartMatrix
from workbench.rules.limits.criterion_steps import Covariance, Discontinuous, EscapingMass, Holder
from workbench.rules.rare.hulls import InsideHull, JensenGap
from workbench.rules.systems.system_steps import AtIndex, Predictive
from workbench.syntax import terms as t
from workbench.syntax.counts import SEEN
from workbench.syntax.terms import Term
from workbench.theory.index_words import counted, point_in_words

MOST_ITEMS = 7  # in the open, for one case
MOST_STEPS = 40  # told at all
LONGEST = 200  # the width of an integrand beyond which only the route of a computation is told
_OUTCOMES = {  # of lemmas whose two sides would say nothing to a reader
    "one more observation": "Both give the same hyperparameters.",
    "claimed update": "They are equal.",
    "factorisation": "",
    "form of the density": "",
    "Hölder continuity": "",
    "likelihood of a jump": "",
    "nothing is counted when not at risk": "",
    "independent beta splits": "They are equal.",
    "the chances of one choice": "They add up to 1.",
    "mass of the determinant": "The mass is 1.",
    "an item joins a block": "",
    "the ways to add an item": "",
    "predictive rule": "",
    "statistic inverts": "",
    "statistic projects": "They are equal.",
    "one law": "",
}
_IDENTITIES = {
    "delete": "Collecting the factors gives the density at the smaller size{}:",
    "merge": "Collecting the factors gives the density at the smaller size{}:",
    "mass": "The mass is 1.",
    "mass of arrays": "So the mass is 1.",
    "blocks of arrays": "So the marginal is the density at the smaller size.",
    "mass of a product": "The product of these is 1.",
}


def case_items(read: Reading, lemma: str, exact: bool = True) -> list[Item]:
    """`exact` is false where the density lacks its constant. Very long working is folded away behind its route."""
    values = [value for step in read.case.steps[:MOST_STEPS] for value in _worked_values(step) if value is not None]
    if ends := outcomes(read, read.case.steps):
        working = _abbreviations(read, values) + _items(read, lemma, exact)
        return [[*ends, *[Fold(say("How the terms are found"), [Items(working)], algebra=True)] * bool(working)]]
    if lemma == "delete" and exact and read.set_smaller_density_apart(values):
        return _items(read, lemma, exact)
    if max((width(read(value)) for value in values), default=0) > LONGEST:
        route = _items(read, lemma, exact, brief=True)
        working = _abbreviations(read, values) + _items(read, lemma, exact)
        return [*route[:-1], [*route[-1], Fold(say("The working in full"), [Items(working)], algebra=True)]]
    items = _abbreviations(read, values) + _items(read, lemma, exact)
    if len(items) <= MOST_ITEMS:
        return items
    middle = items[MOST_ITEMS - 3 : -1]
    return [*items[: MOST_ITEMS - 3], [Fold(say(f"{len(middle)} more steps"), [Items(middle)])], items[-1]]


def _abbreviations(read: Reading, values: list[Value]) -> list[Item]:
    letters = read.abbreviate(values)
    return [[say("For short, write"), *map(Formula, letters)]] if letters else []


def _items(read: Reading, lemma: str, exact: bool, brief: bool = False) -> list[Item]:
    """With `brief`, each move is named, and the integrands are not written out."""
    integrates = any(isinstance(step, IntegralStart | Enumerated) for step in read.case.steps)
    integrates |= any(variable.domain.total for variable in read.spec.variables)
    lemma = "" if lemma in ("delete", "merge") and not integrates else lemma
    steps, integrals, items = read.case.steps[:MOST_STEPS], Integrals(read, brief), list[Item]()
    for number, step in enumerate(steps):
        told = integrals.items(step, steps[number + 1 :])
        items += [item for item in (told if told is not None else [_other(read, step, lemma, exact)]) if item]
    items = _distinct(items + _agreements(read, steps, lemma))
    if left := len(read.case.steps) - len(steps):
        items.append([say("Checked, and left out: {}.", counted(left, "steps"))])
    return items or [[say("It holds.")]] * brief


def _worked_values(step: Step) -> tuple[Value | None, ...]:
    match step:
        case IntegralStart() | Moved() | GaussianRow():
            return step.integrand, step.result
        case Enumerated(result=value) | Infinite(integrand=value):
            return (value,)
    return ()


def _distinct(items: list[Item]) -> list[Item]:
    """A lone sentence is not said twice."""
    return [item for number, item in enumerate(items) if len(item) > 1 or item not in items[:number]]


def assumptions(read: Reading) -> list[Inline]:
    """What sets a case apart, as the end of a sentence."""
    return series([statement_in(read(_assumption(read, *condition))) for condition in read.case.conditions])


def _assumption(read: Reading, pivot: Term, sign: int) -> Term:
    """A whole number that is positive and at most 1 is said to be 1."""
    variables = read.spec.in_order(t.names(pivot)) if t.tag(pivot) in ("var", "at", "copy") else ()
    domains = [read.spec[name].domain for name in variables]
    if sign > 0 and any(each.discrete and t.ONE in (each.high, each.total) for each in domains):
        return t.node("eq", pivot, t.ONE)
    return t.node("gt", t.ZERO, pivot) if sign < 0 else t.node("gt" if sign else "eq", pivot, t.ZERO)


def _place(read: Reading, name: str, position: Value | None) -> Display:
    return read(t.copy("new", t.var(name) if position is None else t.at(name, read.term(position))))


def _agreements(read: Reading, steps: list[Step], lemma: str) -> list[Item]:
    """The identities that a textbook would leave to the reader, all at once."""
    identities = [step for step in steps if isinstance(step, Identity) and step.product is None]
    named = [
        equation(_place(read, i.variable, i.position), read(i.left)) for i in _news(read, identities) if i.variable
    ]
    matrices = [("name", step.variable) for step in steps if isinstance(step, MatrixIdentity)]
    words = "For {}, both ways give the same matrix, once the products are multiplied out and any inverses cancelled."
    items: list[Item] = [[say(words, series(matrices))]] if matrices else []
    if named and lemma != "one more observation":
        items.append([say("Both ways give"), *routine("The common values", *dict.fromkeys(named))])
    elif identities and (lemma in _OUTCOMES or lemma.startswith("factorisation")):
        outcome = _OUTCOMES.get(lemma, "The quotient is the same at both.")
        items += [[say(outcome)]] * bool(outcome)
    elif identities and lemma not in _IDENTITIES:
        items.append(_common_values(read, identities))
    return items


def _news(read: Reading, identities: list[Identity]) -> list[Identity]:
    """Without those at a fixed coordinate that say what the one at any coordinate says."""
    places = {id(each): read.term(each.position) for each in identities if each.position is not None}
    general = {each.variable: read.term(each.left) for each in identities if places.get(id(each)) == t.INDEX}

    def repeats(step: Identity) -> bool:
        place = places.get(id(step), t.INDEX)
        is_fixed = t.tag(place) == "num" and step.variable in general
        return is_fixed and read(t.at_index(general[step.variable], place)) == read(step.left)

    return [each for each in identities if not repeats(each)]


def _common_values(read: Reading, identities: list[Identity]) -> Item:
    values = list(dict.fromkeys(read(step.left) for step in identities))
    points = [point_in_words(read.spec, step.at) for step in identities if step.at]
    where = f" at the points {', '.join(points[:8])}{' and so on' * (len(points) > 8)}" if points else ""
    if sum(map(width, values)) <= ROUTINE:
        return [say("Both come to the same{}:", where), *map(Formula, values)]
    worked: list[Block] = [say("Each side comes to"), *map(Formula, values)]
    return [say("Multiplied out, both are the same formula{}.", where), Fold(say("The algebra"), worked, algebra=True)]


def _other(read: Reading, step: Step, lemma: str, exact: bool) -> Item:
    match step:
        case Identity(variable=None):
            return _identity(read, step, lemma, exact)
        case _ if isinstance(step, OUTCOMES) or (isinstance(step, HasSign) and lemma == "positive"):
            return []  # `outcomes` tells these, and the opening that
        case Covariance() if any(isinstance(other, Holder) for other in read.case.steps):
            return []
        case Identity() | MatrixIdentity():
            return []  # `_agreements` tells these
        case Unequal() | Negative() | Outside():
            return []  # the witness shows these
        case InDomain() if lemma == "one observation":
            return [say("The two have the same support.")]
        case InDomain() if lemma == "all observations":
            return []  # the lemma's opening says it of them all
        case InDomain(variable=name):
            return [say("The new {} lies in its domain.", ("name", v)) for v in read.spec.in_order([name])]
        case HasSign(value=value):
            return _sign(read(value), lemma.startswith("mass"))
        case Infinite():
            return [say("Towards one end it is too large, so the whole is infinite.")]
    return generic(read, step)


def _sign(value: Display, is_mass: bool) -> Item:
    if width(value) < 12:
        return [say("The mass is {}, which is finite and positive." if is_mass else "It comes to {}.", value)]
    words = "So the mass is finite and positive:" if is_mass else "The domains fix the sign of"
    return [say(words), *routine("The formula", value)]


def _identity(read: Reading, step: Identity, lemma: str, exact: bool) -> Item:
    if step.product is not None and step.updated is not None:
        sides: list[Block] = [say("Prior times likelihood, multiplied out:"), Formula(read(step.product))]
        sides += [say("The prior at the new values, multiplied out:"), Formula(read(step.updated))]
        words = "Multiplied out, the two differ by a factor that is free of {}, so they are the same law."
        latent = series([("name", name) for name in read.spec.laws["prior"].drawn])
        return [say(words, latent), Fold(say("The algebra"), sides, algebra=True)]
    if lemma not in ("delete", "merge"):
        return [say(_IDENTITIES[lemma])] if lemma in _IDENTITIES else []
    scaled = "" if exact else ", times a factor that depends on the parameters alone"
    if read.term(step.left) == SMALLER:
        return [say("That leaves {}, as it should.", read(SMALLER))]
    if width(density := read(step.left)) > LONGEST:
        return [say(_IDENTITIES[lemma].replace(":", "."), scaled)]
    return [say(_IDENTITIES[lemma], scaled), Formula(density)]


def generic(read: Reading, step: Step) -> Item:
    """A step that is told in one sentence. One that has no words of its own gives its name and what it found."""
    match step:
        case Cited(text=text):
            return [say("Cited, not computed: {}", sentence(text))]
        case Reduced(text=text):
            return [say("{}", sentence(text))]
        case NormalMatrix() | WishartMatrix() | SameConditional() | TracesCancel():
            return array_item(read, step)
        case AtIndex(index=index):
            return [say("At the index “{}”:", index)]
        case Predictive(new=new, old=old):
            again: list[Inline] = []
            if old:
                words = ". For an atom that was seen {} times, the ratio of the last two integrals gives the chance {}"
                again = list(say(words, read(SEEN), read(old)).parts)
            return [say("In the last block, the mean number of new atoms is {}{}.", read(new), again)]
        case JensenGap(curvature=curvature, gap=gap):
            words = "As a function of {}, the second derivative {} keeps its sign, so by Jensen's inequality {} has it."
            own = [part for part in t.walk(read.term(curvature)) if t.tag(part) == "sym"]
            return [say(words, read(own[0]) if own else "the point", read(curvature), read(gap))]
        case InsideHull(centre=centre, weight=weight, excess=excess):
            words = (
                "The prior is the likelihood of the observation {} to the power {}, tilted by {} towards the inside."
            )
            return [say(words, read(centre), read(weight), read(excess))]
        case Covariance(value=value):
            return [say("The covariance between two times is {}.", read(value))]
        case Holder(value=value):
            return [say("Between two times the covariance is {}, and that is locally Hölder.", read(value))]
        case Discontinuous(value=Value() as value):
            return [say("As the step shrinks, the mean square of the increment tends to {}.", read(value))]
        case EscapingMass(value=value):
            return [say("The mass that the base loses, at its ends and its jumps, is {}.", read(value))]
    found = list(_findings(read, vars(step)))
    opening = described(step) or sentence(step.rule)
    return [say("{} Here {}.", opening, joined(found, "; ")) if found else say("{}", opening)]


def _findings(read: Reading, found: dict[str, object]) -> Iterator[list[Inline]]:
    for key, value in found.items():
        if isinstance(value, Value):
            yield [f"the {key} is ", read(value)]
        elif isinstance(value, bool):
            yield [f"it {key}" if value else f"it is false that it {key}"]
        elif isinstance(value, str | int):
            yield [str(value) if key == "name" else f"{key} {value}"]
        elif isinstance(value, list | tuple) and all(isinstance(part, str) for part in value):
            yield [f"{key} {', '.join(value)}"]
