"""A proof as numbered steps: each lemma's purpose, its typical case in full, and the rest folded away."""

from collections.abc import Iterable

from workbench.kernel.goals import Theorem
from workbench.kernel.projection import step_of
from workbench.kernel.proof import Step
from workbench.kernel.scope import Layout
from workbench.language import terms as t
from workbench.report.document import Block, Fold, Inline, Items, Paragraph, Reference, say, series
from workbench.report.formulas.display import equation, rel
from workbench.report.formulas.notation import Notation
from workbench.report.lessons.integrals import Item
from workbench.report.lessons.openings import CHECKS, opening
from workbench.report.lessons.outline import Case, Lemma, outline
from workbench.report.lessons.reading import Reading
from workbench.report.lessons.steps import assumptions, case_items, generic

MOST_CASES = 8  # told for one lemma
MOST_PARTS = 12  # lemmas and remarks told for one proof
Owners = dict[int, str]  # for each lemma, the claim under which it is told
_OF_A_STEP = ("delete", "merge", "parameters project", "values project")


def owners(theorems: Iterable[tuple[str, Theorem]]) -> Owners:
    """A shared lemma is told once: the step between sizes under projectivity, any other where it first occurs."""
    found: Owners = {}
    for claim, theorem in theorems:
        for step in (step for step in theorem.steps if step.rule == "lemma"):
            own = claim.endswith(".projective") and step.args["name"] in _OF_A_STEP and theorem.verdict != "refuted"
            if id(step) not in found or (own and not found[id(step)].endswith(".projective")):
                found[id(step)] = claim
    return found


class Telling:
    def __init__(self, theorem: Theorem, claim: str, told: Owners | None = None) -> None:
        self.theorem, self.claim, self.told = theorem, claim, told or {}
        self.show, role = Notation(theorem.spec), theorem.claim.partition(".")[0]
        self.law = theorem.spec.laws.get(role)
        self.exact = not (self.law and self.law.normalize) or "constant" in theorem.method

    def blocks(self) -> list[Block]:
        items: list[Item] = []
        checks: list[Item] = []
        elsewhere: dict[str, list[str]] = {}
        parts = outline(self.theorem.steps)
        for part in parts[-MOST_PARTS:]:
            if isinstance(part, Step):
                items.append(generic(self._reading(Case(Layout(1), (), ())), part))
            elif (owner := self.told.get(id(part.first), self.claim)) != self.claim:
                elsewhere.setdefault(owner, []).append(part.name)
            elif part.name in CHECKS:
                checks.append([block for item in self.lemma(part) for block in item])
            else:
                items += self.lemma(part)
        borrowed = [[_borrowed(owner, names)] for owner, names in elsewhere.items()]
        earlier = [[say(f"The certificate has the first {len(parts) - MOST_PARTS} parts.")]] * (len(parts) > MOST_PARTS)
        items = earlier + (items + borrowed if self.claim.endswith("normalized") else borrowed + items)
        if not items:
            return [Items(checks, numbered=True)] if checks else []
        names = [CHECKS[p.name] for p in parts if isinstance(p, Lemma) and p.name in CHECKS and self._owns(p)]
        side = [Fold(say("Also checked: {}.", series(list(dict.fromkeys(names)))), [Items(checks)])] if checks else []
        return [Items(items, numbered=True), *side]

    def _owns(self, lemma: Lemma) -> bool:
        return self.told.get(id(lemma.first), self.claim) == self.claim

    def _reading(self, case: Case, name: str = "") -> Reading:
        coarse = self.law is not None and name in ("merge", "marginal")
        return Reading(self.show, case, self.law.drawn if self.law and coarse else ())

    def steps(self, lemma: Lemma) -> list[Item]:
        """Of its typical case, with no opening."""
        return case_items(self._reading(lemma.typical, lemma.name), lemma.name, self.exact)

    def lemma(self, lemma: Lemma) -> list[Item]:
        read, others = self._reading(lemma.typical, lemma.name), [c for c in lemma.cases if c is not lemma.typical]
        first = opening(self.theorem, lemma.name, read)
        first += [say("Take first the case {}.", self._setting(read))] if others and self._setting(read) else []
        if read.case.classes:
            words = "The untouched coordinates are sorted by the sign of {}, and each kind is treated on its own."
            first.append(say(words, series(list(map(read, read.case.classes)))))
        items = [first, *case_items(read, lemma.name, self.exact)]
        if not any(step.rule == "integrate" for step in read.case.steps):
            items = [[block for item in items for block in item]]
        if others:
            summary = say("The other case" if len(others) == 1 else f"The other {len(others)} cases")
            items[-1].append(Fold(summary, [self._cases(lemma, others)]))
        return items

    def _cases(self, lemma: Lemma, cases: list[Case]) -> Items:
        items: list[Item] = []
        for read in (self._reading(case, lemma.name) for case in cases[:MOST_CASES]):
            steps = [block for item in case_items(read, lemma.name, self.exact) for block in item]
            items.append([say("The case {}.", self._setting(read) or "of any size"), *(steps or [say("It holds.")])])
        left = len(cases) - MOST_CASES
        return Items(items + [[say(f"The certificate has the other {left} cases.")]] * (left > 0))

    def _setting(self, read: Reading) -> list[Inline]:
        """The size if it is fixed, the coordinates that are set apart, and the assumptions."""
        layout, spec, parts = read.case.layout, self.theorem.spec, list[list[Inline]]()
        hot = [v for v in spec.variables if v.domain.one_hot]
        if layout.least is None and spec.system != "None":
            parts.append([self.show(equation(t.SIZE, read.size))])
        elif layout.tail and hot and not layout.head:
            blocks = "two merged blocks" if step_of(spec) == "merge" else "last coordinate"
            parts.append(["that the 1 of ", *series([("name", v.name) for v in hot]), f" is in the {blocks}"])
        elif layout.head and layout.tail:
            least = layout.head + layout.tail + (layout.least or 0)
            parts.append([self.show(rel(t.SIZE, ">=", t.num(least)))])
        parts += [assumptions(read)] if read.case.conditions else []
        return [piece for part in parts for piece in (", with ", *part)][1:]


def _borrowed(owner: str, names: list[str]) -> Paragraph:
    if set(names) & set(_OF_A_STEP):
        words = "One step to a coarser index keeps the mass, by the computation under {}. Induction does the rest."
    elif owner.endswith("normalized"):
        words = "The mass is finite and positive, as shown under {}."
    else:
        words = "Start from what was shown under {}."
    return say(words, Reference(owner))
