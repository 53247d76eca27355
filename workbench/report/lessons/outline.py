"""A proof's flat list of steps, as lemmas with their cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from workbench.kernel.lemmas.proof import Step
from workbench.kernel.lemmas.scope import Layout
from workbench.syntax.terms import Term


@dataclass
class Case:
    layout: Layout
    conditions: tuple[tuple[Term, int], ...]  # each a term, and its sign: -1, 0 or 1
    classes: tuple[Term, ...]  # the terms by whose signs the untouched coordinates were sorted
    steps: list[Step] = field(default_factory=list)


@dataclass
class Lemma:
    """One statement, over all its layouts. `first` is the step that opens it."""

    name: str
    first: Step
    cases: list[Case] = field(default_factory=list)

    @property
    def typical(self) -> Case:
        """The case to show in full: at symbolic size, with the fewest coordinates set apart, and the most to do."""
        return min(self.cases, key=lambda case: (case.layout.least is None, case.layout.head, -len(case.steps)))


def outline(steps: Sequence[Step]) -> list[Lemma | Step]:
    """Cases that cannot occur are dropped, and so are lemmas with no other."""
    parts: list[Lemma | Step] = []
    waiting = list({id(step): step for step in steps}.values())[::-1]  # a shared lemma may stand in it twice
    while waiting:
        step = waiting.pop()
        if step.rule != "lemma":
            parts += [step] * (step.rule != "holds")
            continue
        last = parts[-1] if parts else None
        if not isinstance(last, Lemma) or last.name != step.args["name"]:
            parts.append(last := Lemma(step.args["name"], step))
        classes = []
        while waiting and waiting[-1].rule == "classes":
            classes.append(waiting.pop().args["pivot"])
        last.cases += _cases(waiting, Case(Layout(*step.args["layout"]), (), tuple(dict.fromkeys(classes))))
    return [part for part in parts if not isinstance(part, Lemma) or part.cases]


def _cases(waiting: list[Step], case: Case) -> Iterator[Case]:
    if waiting and waiting[-1].rule == "cases":
        pivot = waiting.pop().args["pivot"]
        for _ in range(3):
            conditions = (*case.conditions, (pivot, waiting.pop().args["sign"]))
            yield from _cases(waiting, Case(case.layout, conditions, case.classes))
        return
    while waiting and waiting[-1].rule not in ("holds", "impossible", "lemma"):
        case.steps.append(waiting.pop())
    if not waiting or waiting[-1].rule == "lemma" or waiting.pop().rule == "holds":
        yield case
