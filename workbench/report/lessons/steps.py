"""The steps of one case of a lemma, told in order."""

from collections.abc import Iterator

from workbench.kernel.proof import Step
from workbench.kernel.values import Value
from workbench.language import terms as t
from workbench.language.terms import Term
from workbench.report.document import Fold, Formula, Inline, Items, say, sentence, series
from workbench.report.formulas.display import equation
from workbench.report.lessons.integrals import Integrals, Item, routine
from workbench.report.lessons.reading import Reading

MOST_ITEMS = 7  # in the open, for one case
MOST_STEPS = 40  # told at all
_IDENTITIES = {
    "delete": "Collecting the factors gives the density at the coarser index{}:",
    "merge": "Collecting the factors gives the density at the coarser index{}:",
    "mass": "So the mass is 1{}.",
    "mass of a product": "The product of these is 1{}.",
}


def case_items(read: Reading, lemma: str, exact: bool = True) -> list[Item]:
    """`exact` is false where the density lacks its constant."""
    steps, integrals = read.case.steps[:MOST_STEPS], Integrals(read)
    values = [value for step in steps for key in ("integrand", "result") if (value := step.shown.get(key)) is not None]
    letters = read.abbreviate(values)
    items: list[Item] = [[say("For short, write"), *map(Formula, letters)]] if letters else []
    for number, step in enumerate(steps):
        told = integrals.items(step, steps[number + 1 :])
        items += [item for item in (told if told is not None else [_other(read, step, lemma, exact)]) if item]
    items = _distinct(items)
    if len(read.case.steps) > len(steps):
        items.append([say(f"The certificate has the other {len(read.case.steps) - len(steps)} steps.")])
    if len(items) <= MOST_ITEMS:
        return items
    middle = items[MOST_ITEMS - 3 : -1]
    return [*items[: MOST_ITEMS - 3], [Fold(say(f"{len(middle)} more steps"), [Items(middle)])], items[-1]]


def _distinct(items: list[Item]) -> list[Item]:
    return [item for number, item in enumerate(items) if item not in items[:number]]


def assumptions(read: Reading) -> list[Inline]:
    """What sets a case apart, as the end of a sentence."""
    tests = [(pivot, t.ZERO) if sign >= 0 else (t.ZERO, pivot) for pivot, sign in read.case.conditions]
    ops = ["gt" if sign else "eq" for _, sign in read.case.conditions]
    return series([read((op, *sides))[1] for op, sides in zip(ops, tests, strict=True)])


def _place(read: Reading, step: Step) -> Term:
    name, position = step.shown["variable"], step.shown.get("position")
    return read(("copy", "new", ("var", name) if position is None else ("at", name, read.term(position))))


def _other(read: Reading, step: Step, lemma: str, exact: bool) -> Item:
    shown = step.shown
    if step.rule == "identity":
        return _identity(read, step, lemma, exact)
    if step.rule == "matrix identity":
        words = "The two formulas for {} are equal as rational expressions in matrices that need not commute."
        return [say(words, ("name", shown["variable"]))]
    if step.rule == "domain":
        return (
            [say("The new value satisfies {}.", read.show.domain(shown["variable"]))]
            if read.spec.in_order([shown["variable"]])
            else []
        )
    if step.rule == "sign":
        words = "So the mass is finite and positive:" if lemma.startswith("mass") else "The domains fix the sign of"
        return [say(words), *routine("The formula", read(shown["value"]))]
    if step.rule in ("unequal", "negative", "outside"):
        return []  # the witness shows these
    if step.rule == "infinite":
        return [say("Towards one end it is too large, so the whole is infinite.")]
    return generic(read, step)


def _identity(read: Reading, step: Step, lemma: str, exact: bool) -> Item:
    shown = step.shown
    if "variable" in shown:
        return [say("Both ways give"), *routine("The common value", equation(_place(read, step), read(shown["left"])))]
    if "product" in shown:
        sides = [say("Prior times likelihood, multiplied out:"), Formula(read(shown["product"]))]
        sides += [say("The prior at the new values, multiplied out:"), Formula(read(shown["updated"]))]
        return [say("The quotient of the two does not depend on the parameter."), Fold(say("The algebra"), sides, True)]
    words = _IDENTITIES.get(lemma, "The two sides are equal{}:")
    at = f" at the point {shown['at']}" if shown.get("at") else ""
    scaled = "" if exact or lemma not in ("delete", "merge") else ", times a factor that is free of its variables"
    sides = equation(read(shown["left"]), read(shown["right"]))
    if words.endswith("."):
        return [say(words, at)]
    result = sides[1] if len(sides) == 2 else sides
    return [say(words, at + scaled), *([Formula(result)] if lemma in _IDENTITIES else routine("Their value", result))]


def generic(read: Reading, step: Step) -> Item:
    """A rule that has no words of its own: its name, and whatever it found."""
    if isinstance(step.shown.get("text"), str):
        return [say("{}{}", "Cited, not computed: " * (step.rule == "cite"), sentence(step.shown["text"]))]
    found = list(_findings(read, {**step.args, **step.shown}))
    return [say("{}{}", step.rule.capitalize() + (": " if found else "."), [*series_of(found), *["."] * bool(found)])]


def series_of(groups: list[list[Inline]]) -> list[Inline]:
    return [part for group in groups for part in ("; ", *group)][1:]


def _findings(read: Reading, found: dict[str, object]) -> Iterator[list[Inline]]:
    for key, value in found.items():
        if isinstance(value, Value):
            yield [f"the {key} is ", read(value)]
        elif isinstance(value, bool):
            yield [f"it {key}" if value else f"it is false that it {key}"]
        elif isinstance(value, str | int):
            yield [str(value) if key in ("name", "index") else f"{key} {value}"]
        elif isinstance(value, list | tuple) and all(isinstance(part, str) for part in value):
            yield [f"{key} {', '.join(value)}"]
