"""A proof as numbered steps: each lemma's purpose, its typical case in full, and the rest folded away."""

from collections.abc import Container, Iterable
from dataclasses import replace

from workbench.kernel.analysis.integrals import IntegralStart
from workbench.kernel.claims.masses import Projective
from workbench.kernel.inference import CORE, Rule
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import Cited, LemmaStart, Reduced, Step
from workbench.kernel.theorems import Argument
from workbench.report.document import Block, Fold, Formula, Inline, Items, Paragraph, joined, say, sentence, series
from workbench.report.formulas.nodes import equation, rel
from workbench.report.formulas.notation import Notation
from workbench.report.lessons.case_items import assumptions, case_items, generic
from workbench.report.lessons.case_values import SMALLER, Reading
from workbench.report.lessons.docstrings import described
from workbench.report.lessons.integral_items import Item
from workbench.report.lessons.openings import CHECKS, has_lesson, opening
from workbench.report.lessons.outline import Case, Lemma, outline
from workbench.report.lessons.series_items import what_is_summed
from workbench.report.meanings import ROLES
from workbench.report.phrases import referred
from workbench.report.results import likelihood_constant
from workbench.rules.systems.gibbs_type import GivenRecursion
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Variable
from workbench.theory.index_words import counted
from workbench.theory.obligations import Obligation

MOST_CASES = 8  # told for one lemma
MOST_PARTS = 12  # lemmas and remarks told for one proof
Owners = dict[object, str]  # for each lemma, the claim under which it is told
_OF_A_STEP = ("delete", "merge", "parameters project", "values project")
_OF_A_MASS = ("non-negative", "mass", "factorisation", "mass of a product", "finite support")


def identity(lemma: LemmaStart) -> object:
    """What is the same for one lemma in every proof that has it."""
    return id(lemma) if lemma.key is None else (lemma.spec.digest, lemma.key)


def owners(theorems: Iterable[tuple[str, Argument]]) -> Owners:
    """A shared lemma, and a cited result, is told where it first occurs."""
    found: Owners = {}
    for claim, theorem in theorems:
        for step in theorem.steps:
            if isinstance(step, LemmaStart | Cited):
                found.setdefault(identity(step) if isinstance(step, LemmaStart) else step.text, claim)
    return found


def in_order(obligations: list[Obligation]) -> list[Obligation]:
    """A law's projectivity comes before its mass, if the proof of the mass is an induction on that very step."""

    def steps(obligation: Obligation) -> set[object]:
        own = obligation.theorem.steps if obligation.theorem and obligation.verdict != "refuted" else ()
        return {identity(step) for step in own if isinstance(step, LemmaStart) and _is_step(step)}

    ordered, places = list(obligations), {obligation.id: number for number, obligation in enumerate(obligations)}
    for role in ROLES:
        mass, step = (places.get(f"{role}.{kind}") for kind in ("normalized", "projective"))
        if mass is not None and step is not None and mass < step and steps(ordered[mass]) & steps(ordered[step]):
            ordered[mass], ordered[step] = ordered[step], ordered[mass]
    return ordered


def _idea(theorem: Argument) -> str:
    """For a proof with a lemma that has no lesson: what its rules say of themselves. The core's have lessons."""
    rules = [rule for rule in theorem.rule.parts(Rule) if rule.pack != CORE] or [theorem.rule]
    return " ".join(dict.fromkeys(filter(None, map(described, rules))))


def _added_variables(theorem: Argument) -> list[Variable]:
    """Those that its lemmas have beyond the model's. One such as x[1,2] is only a coordinate of the model's own."""
    specs = (step.spec for step in theorem.steps if isinstance(step, LemmaStart))
    known = {variable.name for variable in theorem.spec.variables}
    return list({v.name: v for spec in specs for v in spec.variables if v.name.partition("[")[0] not in known}.values())


def _divides(theorem: Argument) -> bool:
    """Whether the proof is about the density over a constant that it has found."""
    own = next(theorem.rule.parts(Projective), None)
    return bool(own.constant if own else theorem.statement.constant)


def _is_step(lemma: LemmaStart) -> bool:
    """Whether a lemma is about two indices, so that it sets the last coordinates apart."""
    return lemma.name in _OF_A_STEP or (lemma.layout.tail > 0 and lemma.name not in _OF_A_MASS)


def _run_together(blocks: list[Block]) -> list[Block]:
    """Sentences that follow one another make one paragraph."""
    joined: list[Block] = []
    for block in blocks:
        if joined and isinstance(block, Paragraph) and isinstance(last := joined[-1], Paragraph):
            joined[-1] = Paragraph([*last.parts, " ", *block.parts])
        else:
            joined.append(block)
    return joined


def _under_their_indices(items: list[Item]) -> list[Item]:
    """An item that only announces what follows, with a colon, is no step of its own."""
    merged: list[Item] = []
    for item in items:
        match merged[-1:]:
            case [[Paragraph([*_, str(last)])]] if last.endswith(":"):
                merged[-1] = _run_together([*merged[-1], *item])
            case _:
                merged.append(item)
    return merged


def _in_the_open(items: list[Item]) -> list[Item]:
    """Without the routine algebra."""
    return [[block for block in item if not (isinstance(block, Fold) and block.algebra)] for item in items]


class Telling:
    def __init__(self, theorem: Argument, claim: str, told: Owners | None = None) -> None:
        self.theorem, self.claim, self.told = theorem, claim, told or {}
        self.widened = _added_variables(theorem)
        variables = (*theorem.spec.variables, *self.widened)
        self.show, self.role = Notation(replace(theorem.spec, variables=variables)), theorem.claim.partition(".")[0]
        self.of_a_law = self.role in theorem.spec.laws
        if not self.of_a_law:  # a lemma about a law is then about the likelihood's constant, or the prior's mass
            self.role = "likelihood" if "likelihood" in theorem.spec.laws and likelihood_constant(theorem) else "prior"
        self.law = theorem.spec.laws.get(self.role)
        has_constant = _divides(theorem) or (self.role == "likelihood" and not self.of_a_law)
        self.exact = has_constant or not (self.law and self.law.normalize)

    def blocks(self) -> list[Block]:
        parts = outline(self.theorem.steps)
        untold = len(parts) - MOST_PARTS
        items: list[Item] = [[say("The first parts of this long proof were checked, and are left out.")]] * (untold > 0)
        checks: dict[str, list[Item]] = {}
        elsewhere: dict[str, list[Lemma]] = {}
        for part in parts[-MOST_PARTS:]:
            if isinstance(part, Reduced):
                continue  # it opens the proof, with the wider model
            if isinstance(part, Step):
                remark = self._remark(part, elsewhere)
                items += [remark] * (bool(remark) and remark not in items)
            elif (owner := self.told.get(identity(part.first), self.claim)) != self.claim:
                elsewhere.setdefault(owner, []).append(part)
            elif topic := self._as_check(part.name):
                checks.setdefault(topic, []).extend(self.lemma(part))
            else:
                items += self.lemma(part)
        borrowed: list[Item] = [[self._borrowed(elsewhere)]] if elsewhere else []
        items = items + borrowed if self.claim.endswith("normalized") else borrowed + items
        items = _under_their_indices(items)
        items[:0] = self._wider_model(parts[-MOST_PARTS:])
        if not all(has_lesson(part.name) for part in parts if isinstance(part, Lemma)):
            items[:0] = [[say("The argument is this. {}", idea)] for idea in [_idea(self.theorem)] if idea]
        routine = Items([item for group in checks.values() for item in group], numbered=not items)
        if not items:
            return [routine] if checks else []
        return [
            Items(items, numbered=True),
            *[Fold(say("Also checked: {}.", "; ".join(checks)), [routine], summed_up=True)] * bool(checks),
        ]

    def _wider_model(self, parts: list[Lemma | Step]) -> list[Item]:
        """Where a rule has passed to a model with further variables: those variables, and that model's density."""
        if isinstance(self.theorem.rule, GivenRecursion):  # its variables are only the unknown function's values
            return []
        specs = [part.first.spec for part in parts if isinstance(part, Lemma)]
        wider = next((spec for spec in specs if set(spec.variables) & set(self.widened)), None)
        why = "".join(dict.fromkeys(f"{sentence(part.text)} " for part in parts if isinstance(part, Reduced)))
        if wider is None:
            is_other = why and any(spec.system != self.theorem.spec.system for spec in specs)
            return [[say("It is enough to show the claim for a simpler model. {}", why.strip())]] if is_other else []
        domains = series([self.show.domain(variable.name) for variable in self.widened])
        own = [law.density for law in self.theorem.spec.laws.values()]
        changed = [law.density for law in wider.laws.values() if law.density not in own]
        words = "The model is a special case of a wider one, in which the following may take any value: {}. {}"
        words += "The steps below show the claim there" + (", where the density is" if changed else ".")
        return [[say(words, domains, why), *(Formula(self.show.tidy(density)) for density in changed)]]

    def _remark(self, step: Step, built_on: Container[str]) -> Item:
        """A result is not cited again if it belongs to a proof that this one builds on."""
        if isinstance(step, Cited) and (owner := self.told.get(step.text, self.claim)) != self.claim:
            return [] if owner in built_on else [say("Cited again: {}.", step.text.partition(": ")[0])]
        return generic(self._reading(Case(Layout(1), (), ())), step)

    def _as_check(self, name: str) -> str:
        """The topic of a lemma that is folded away; "" for one that is the point of the proof."""
        if self.claim.endswith(".projective") and self.of_a_law and name in _OF_A_MASS[1:]:
            return "the mass at the smallest size" if name == "mass" else "the mass"
        if name == "finitely many atoms are seen" and self.claim != "update.conjugate":
            return "an observation counts finitely many atoms"
        if name == "positive" and self.claim.endswith("normalized") and system_of(self.theorem.spec).groups_items:
            return ""
        beside = not self.of_a_law and name in (*_OF_A_STEP, *_OF_A_MASS)
        return f"the {self.role}'s mass and marginals" if beside else CHECKS.get(name, "")

    def _borrowed(self, lemmas: dict[str, list[Lemma]]) -> Paragraph:
        """Refers to the earlier claims under which these were told."""
        steps = any(_is_step(lemma.first) for group in lemmas.values() for lemma in group)
        if self.claim.endswith("normalized") and steps:
            effect = "keeps the mass" if self.exact else "changes the mass by a finite, positive factor"
            words = f"The proof that {{}} shows that one step of projection {effect}. Now use induction on the size."
            if any(lemma.name == "mass" for group in lemmas.values() for lemma in group):
                words = words.replace(". Now", ". It also checks the mass at the smallest size. Now")
        elif self.of_a_law and not steps and all(owner.endswith("normalized") for owner in lemmas):
            words = "The mass is finite and positive, since {}."
        else:
            words = "This builds on the proof that {}."
        claims = [[referred(claim, self.theorem.spec)] for claim in lemmas]
        return say(words, joined(claims, ", and that "))

    def _reading(self, case: Case, name: str = "") -> Reading:
        coarse = self.law is not None and name in ("merge", "marginal")
        return Reading(self.show, case, self.law.drawn if self.law and coarse else ())

    def computation(self, lemma: Lemma) -> list[Block]:
        """Of a witness. A series is the counterexample itself, so it stands in the open."""
        read = self._reading(lemma.typical, lemma.name)
        items = case_items(read, lemma.name, self.exact)
        if summed := what_is_summed(self.theorem, read):
            return _run_together([*summed, *(block for item in items for block in item)])
        return [Fold(say("How this is computed"), [Items(items, numbered=True)])] if items else []

    def lemma(self, lemma: Lemma) -> list[Item]:
        read = self._reading(lemma.typical, lemma.name)
        steps = case_items(read, lemma.name, self.exact)
        cases = [case for case in lemma.cases if case is not lemma.typical]
        readings = [self._reading(case, lemma.name) for case in cases[:MOST_CASES]]
        others = self._other_cases(lemma.name, readings, steps)
        if left := len(cases[MOST_CASES:]):
            others.append([say("Checked, and left out: {}.", counted(left, "cases"))])
        first = opening(self.theorem, self.role, lemma.name, read)
        if any(each.uses_smaller for each in (read, *readings)):
            words = "Write {} for the density at the smaller size, which is a factor of the density at this one."
            first.append(say(words, read(SMALLER)))
        if others and (setting := self._setting(read, with_size=lemma.name != "mass")):  # that opening has the size
            first.append(say("Take first the case {}.", setting))
        if read.case.classes:
            words = "The other coordinates are sorted by the sign of {}, and each kind is treated on its own."
            first.append(say(words, series(list(map(read, read.case.classes)))))
        items = [_run_together(first), *steps]
        if lemma.name == "series" or not any(isinstance(step, IntegralStart) for step in read.case.steps):
            items = [_run_together([block for item in items for block in item])]
        if others:
            items[-1].append(Fold(say("The other case" + "s" * (len(others) > 1)), [Items(others)]))
        return items

    def _other_cases(self, lemma: str, readings: list[Reading], typical: list[Item]) -> list[Item]:
        """Cases that read alike are told together. If they all read like the typical one, none is told."""
        groups: list[tuple[list[Item], list[list[Inline]]]] = [(typical, [])]
        differ = False
        for read in readings:
            steps = case_items(read, lemma, self.exact)
            settings = next((settings for told, settings in groups if _in_the_open(told) == _in_the_open(steps)), None)
            differ |= steps != typical
            if settings is None:
                groups.append((steps, settings := []))
            if not (steps == typical and self._is_typical_again(read)):
                settings.append(self._setting(read) or ["of a larger size"])
        (_, alike), *different = groups
        items: list[Item] = []
        for steps, settings in different:
            blocks = [block for item in steps for block in item] or [say("It holds.")]
            items.append(_run_together([say("The case {}.", joined(settings, ", or ")), *blocks]))
        return items + [[say("The case {} goes as the first does.", joined(alike, ", or "))]] * bool(differ and alike)

    def _is_about(self, read: Reading, variable: Variable) -> bool:
        return all(pivot == t.at(variable.name, t.ONE) for pivot, _ in read.case.conditions)

    def _is_typical_again(self, read: Reading) -> bool:
        """A proof may set the first coordinate of a one-hot vector apart, only to find that the 1 is not there."""
        is_hot = any(variable.domain.one_hot for variable in self.theorem.spec.variables)
        return is_hot and bool(read.case.layout.head) and all(sign == 0 for _, sign in read.case.conditions)

    def _setting(self, read: Reading, with_size: bool = True) -> list[Inline]:
        """The size if it is fixed, the coordinates that are set apart, and the assumptions."""
        layout, spec, parts = read.case.layout, self.theorem.spec, list[list[Inline]]()
        hot = [v for v in spec.variables if v.domain.one_hot]
        one: list[Inline] = ["that the 1 of ", *series([("name", v.name) for v in hot])]
        if layout.least is None and system_of(spec).indexed:
            parts += [[self.show(equation(t.SIZE, read.size))]] * with_size
        elif layout.tail and hot and not layout.head:
            parts.append([*one, " is in the ", "two merged blocks" if system_of(spec).merges else "last coordinate"])
        elif layout.tail and hot:
            where = f"in one of the other {system_of(spec).coordinates}, say the first"
            if [sign for _, sign in read.case.conditions] == [1] and len(hot) == 1 and self._is_about(read, hot[0]):
                return [*one, f" is {where}"]
            parts.append([*one, f" may be {where}"])
        elif layout.head and layout.tail:
            least = layout.head + layout.tail + (layout.least or 0)
            parts.append([self.show(rel(t.SIZE, ">=", t.num(least)))])
        parts += [assumptions(read)] if read.case.conditions else []
        return joined(parts, ", with ")
