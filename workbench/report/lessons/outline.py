"""A proof's flat list of steps, as lemmas with their cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import Cases, CaseStart, Classes, EmptyCase, Holds, LemmaStart, Step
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
    first: LemmaStart
    cases: list[Case] = field(default_factory=list)

    @property
    def typical(self) -> Case:
        """The case to show in full: at symbolic size, with the fewest coordinates set apart, and the most to do."""

        def rank(case: Case) -> tuple[bool, int, int, int]:
            zeros = sum(sign == 0 for _, sign in case.conditions)
            return case.layout.least is None, case.layout.head, -len(case.steps), zeros

        return min(self.cases, key=rank)


def outline(steps: Sequence[Step]) -> list[Lemma | Step]:
    """Cases that cannot occur are dropped, and so are lemmas with no other."""
    parts: list[Lemma | Step] = []
    waiting = list({id(step): step for step in steps}.values())[::-1]  # a shared lemma may stand in it twice
    while waiting:
        step = waiting.pop()
        if not isinstance(step, LemmaStart):
            parts += [] if isinstance(step, Holds) else [step]
            continue
        last = parts[-1] if parts else None
        if not isinstance(last, Lemma) or last.name != step.name:
            parts.append(last := Lemma(step.name, step))
        classes = []
        while waiting and isinstance(split := waiting[-1], Classes):
            classes.append(split.pivot)
            waiting.pop()
        last.cases += _cases(waiting, Case(step.layout, (), tuple(dict.fromkeys(classes))))
    return [part for part in parts if not isinstance(part, Lemma) or part.cases]


def _cases(waiting: list[Step], case: Case) -> Iterator[Case]:
    if waiting and isinstance(waiting[-1], Cases):
        waiting.pop()
        for _ in range(3):
            start = waiting.pop()
            assert isinstance(start, CaseStart)
            conditions = (*case.conditions, (start.pivot, start.sign))
            yield from _cases(waiting, Case(case.layout, conditions, case.classes))
        return
    while waiting and not isinstance(waiting[-1], Holds | EmptyCase | LemmaStart):
        case.steps.append(waiting.pop())
    if not waiting or isinstance(waiting[-1], LemmaStart) or isinstance(waiting.pop(), Holds):
        yield case
