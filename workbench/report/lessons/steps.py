"""The steps of one case of a lemma, told in order."""

from collections.abc import Iterator
from typing import Any

from workbench.kernel.lemmas.proof import Step
from workbench.kernel.normal_form.values import Value
from workbench.report.document import Block, Fold, Formula, Inline, Items, joined, say, sentence, series
from workbench.report.formulas.breaking import width
from workbench.report.formulas.display import equation
from workbench.report.lessons.integrals import Integrals, Item, routine
from workbench.report.lessons.reading import Reading
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

MOST_ITEMS = 7  # in the open, for one case
MOST_STEPS = 40  # told at all
_FOUND = {
    "series": "The series has the terms {}",
    "covariance": "The covariance between two times is {}",
    "holder": "Between two times the covariance is given by {}, which is locally Hölder",
    "discontinuous": "As the step shrinks, the mean square of the increment tends to {}",
    "escaping mass": "The mass that escapes at the ends and jumps is {}",
}
_WITH_VALUES = {  # words, and the keys of what a step shows in them
    "index": ("At the index {}:", "index"),
    "jensen": ("The second derivative {} keeps its sign, so by Jensen's inequality {} has it too.", "curvature", "gap"),
    "hull": ("The prior is the likelihood of the observation {} to the power {}, tilted by {} towards the inside.",
             "centre", "weight", "excess"),
}  # fmt: skip
_IDENTITIES = {
    "delete": "Collecting the factors gives the density at the coarser index{}:",
    "merge": "Collecting the factors gives the density at the coarser index{}:",
    "mass": "The mass is 1.",
    "mass of a product": "The product of these is 1.",
}


def case_items(read: Reading, lemma: str, exact: bool = True) -> list[Item]:
    """`exact` is false where the density lacks its constant."""
    integrates = any("depth" in step.shown for step in read.case.steps)
    integrates |= any(variable.domain.total for variable in read.spec.variables)
    lemma = "" if lemma in ("delete", "merge") and not integrates else lemma
    steps, integrals = read.case.steps[:MOST_STEPS], Integrals(read)
    values = [value for step in steps for key in ("integrand", "result") if (value := step.shown.get(key)) is not None]
    letters = read.abbreviate(values)
    items: list[Item] = [[say("For short, write"), *map(Formula, letters)]] if letters else []
    for number, step in enumerate(steps):
        told = integrals.items(step, steps[number + 1 :])
        items += [item for item in (told if told is not None else [_other(read, step, lemma, exact)]) if item]
    items += _agreements(read, steps, lemma)
    items = _distinct(items)
    if len(read.case.steps) > len(steps):
        items.append([say(f"The certificate has the other {len(read.case.steps) - len(steps)} steps.")])
    if len(items) <= MOST_ITEMS:
        return items
    middle = items[MOST_ITEMS - 3 : -1]
    return [*items[: MOST_ITEMS - 3], [Fold(say(f"{len(middle)} more steps"), [Items(middle)])], items[-1]]


def _distinct(items: list[Item]) -> list[Item]:
    """A lone sentence is not said twice."""
    return [item for number, item in enumerate(items) if len(item) > 1 or item not in items[:number]]


def assumptions(read: Reading) -> list[Inline]:
    """What sets a case apart, as the end of a sentence."""
    tests = [(pivot, t.ZERO) if sign >= 0 else (t.ZERO, pivot) for pivot, sign in read.case.conditions]
    ops = ["gt" if sign else "eq" for _, sign in read.case.conditions]
    return series([read((op, *sides))[1] for op, sides in zip(ops, tests, strict=True)])


def _place(read: Reading, shown: dict[str, Any]) -> Term:
    name, position = shown["variable"], shown.get("position")
    return read(("copy", "new", ("var", name) if position is None else ("at", name, read.term(position))))


def _agreements(read: Reading, steps: list[Step], lemma: str) -> list[Item]:
    """The identities that a textbook would leave to the reader, all at once."""
    identities = [step.shown for step in steps if step.rule == "identity" and "product" not in step.shown]
    named = [equation(_place(read, shown), read(shown["left"])) for shown in identities if "variable" in shown]
    matrices = [("name", step.shown["variable"]) for step in steps if step.rule == "matrix identity"]
    words = "For {}, both ways give the same rational expression in matrices, which need not commute."
    items: list[Item] = [[say(words, series(matrices))]] if matrices else []
    if named and lemma != "one more observation":
        items.append([say("Both ways give"), *routine("The common values", *dict.fromkeys(named))])
    elif identities and lemma not in _IDENTITIES:
        values = list(dict.fromkeys(named or [read(shown["left"]) for shown in identities]))
        worked: list[Block] = [say("Each side reduces to"), *map(Formula, values)]
        points = [shown["at"] for shown in identities if shown.get("at")]
        where = f" at each of the points {', '.join(points[:8])}{', ...' * (len(points) > 8)}" if points else ""
        items.append([say("The two sides agree{}.", where), Fold(say("The algebra"), worked, algebra=True)])
    return items


def _other(read: Reading, step: Step, lemma: str, exact: bool) -> Item:
    shown = step.shown
    if step.rule in ("identity", "matrix identity"):
        return [] if "variable" in shown else _identity(read, step, lemma, exact)
    if step.rule == "domain" and lemma == "one observation":
        return [say("The two have the same support.")]
    if step.rule == "domain":
        return [say("The result satisfies {}.", read.show.domain(v)) for v in read.spec.in_order([shown["variable"]])]
    if step.rule == "sign":
        value, mass = read(shown["value"]), lemma.startswith("mass")
        if width(value) < 12:
            return [say("The mass is {}, which is finite and positive." if mass else "It comes to {}.", value)]
        words = "So the mass is finite and positive:" if mass else "The domains fix the sign of"
        return [say(words), *routine("The formula", value)]
    if step.rule in ("unequal", "negative", "outside"):
        return []  # the witness shows these
    if step.rule == "infinite":
        return [say("Towards one end it is too large, so the whole is infinite.")]
    return generic(read, step)


def _identity(read: Reading, step: Step, lemma: str, exact: bool) -> Item:
    shown = step.shown
    if "product" in shown:
        sides: list[Block] = [say("Prior times likelihood, multiplied out:"), Formula(read(shown["product"]))]
        sides += [say("The prior at the new values, multiplied out:"), Formula(read(shown["updated"]))]
        words = "Multiplied out, the two differ by a factor that is free of {}, so they are the same law."
        latent = series([("name", name) for name in read.spec.laws["prior"].drawn])
        return [say(words, latent), Fold(say("The algebra"), sides, algebra=True)]
    if lemma not in ("delete", "merge"):
        return [say(_IDENTITIES[lemma])] if lemma in _IDENTITIES else []
    scaled = "" if exact else ", times a factor that depends on the parameters alone"
    return [say(_IDENTITIES[lemma], scaled), Formula(read(shown["left"]))]


def generic(read: Reading, step: Step) -> Item:
    """A rule that has no words of its own: its name, and whatever it found."""
    if isinstance(step.shown.get("text"), str):
        return [say("{}{}", "Cited, not computed: " * (step.rule == "cite"), sentence(step.shown["text"]))]
    if step.rule in _WITH_VALUES:
        words, *keys = _WITH_VALUES[step.rule]
        return [say(words, *(read(v) if isinstance(v, Value) else str(v) for v in map(step.shown.get, keys)))]
    if step.rule in _FOUND and isinstance(value := step.shown.get("value", step.shown.get("term")), Value):
        outcome = {True: ", and it converges", False: ", and it diverges", None: ""}[step.shown.get("converges")]
        return [say(_FOUND[step.rule] + outcome + ".", read(value))]
    found = list(_findings(read, {**step.args, **step.shown}))
    return [
        say("{}{}", step.rule.capitalize() + (": " if found else "."), [*joined(found, "; "), *["."] * bool(found)])
    ]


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
