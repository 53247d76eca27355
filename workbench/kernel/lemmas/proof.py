"""Proofs: lists of steps. The kernel states each lemma and checks each step; an advisor only chooses the steps."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Generic, TypeVar

from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.steps import (
    Cases,
    CaseStart,
    Classes,
    EmptyCase,
    Holds,
    Identity,
    LemmaStart,
    Step,
    StoredStep,
)
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.assumptions import assume
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.sign_search import USUAL_EFFORT
from workbench.kernel.normal_form.sums import Conditions
from workbench.kernel.normal_form.values import Value
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

SIGNS = {-1: s.NEGATIVE, 0: s.NULL, 1: s.POSITIVE}
MOST_CLASSES = 40
Result = TypeVar("Result")
Setup = Callable[[Reader], Callable[[], object]]  # declares a lemma's variables, and returns its check
Point = Mapping[Term, Fraction]


class Goal(ABC, Generic[Result]):
    """A place in a proof where there is a choice. Each kind of goal has a method for each way to go on."""

    proof: "Proof"

    @abstractmethod
    def follow(self, planned: StoredStep) -> Result:
        """Go on in the way that a certificate has at this place."""


class Advisor:
    """Reads each choice from a finished list of steps, and tries nothing twice.

    The prover has a subclass that searches. What comes of that is a draft, which must then pass with this one.
    """

    def __init__(self, plan: Sequence[StoredStep] = ()) -> None:
        self.plan = plan

    def settle(self, goal: Goal[Result]) -> Result:
        return goal.follow(self._next(goal.proof))

    def effort(self, proof: "Proof") -> int:
        """How hard the next lemma looks for signs. A certificate states it, so no setting of the prover matters."""
        return int(self._next(proof).get("effort", USUAL_EFFORT))

    def require_followed(self, proof: "Proof") -> None:
        """Refuse a plan whose steps are not those that the proof went through."""
        made = [_outline(step.stored()) for step in proof.steps[: len(self.plan)]]
        if made != [_outline(step) for step in self.plan]:
            raise Unable("its steps are not those of the proof")

    def _next(self, proof: "Proof") -> StoredStep:
        return self.plan[len(proof.steps)] if len(proof.steps) < len(self.plan) else {"rule": None}


def _outline(step: StoredStep) -> list[object]:
    """What the kernel writes into a step. The rest it reads from the step, and checks."""
    return [step.get(key) for key in ("rule", "name", "layout", "sign", "conditions")]


class Proof:
    def __init__(
        self, spec: Spec, advisor: Advisor, proved: dict[Hashable, Any] | None = None, steps: list[Step] | None = None
    ) -> None:
        """`proved` lets the proofs about one model share their lemmas. `steps` continues another proof's."""
        self.spec, self.advisor, self.proved = spec, advisor, {} if proved is None else proved
        self.steps = [] if steps is None else steps

    def record(self, step: Step) -> None:
        self.steps.append(step)

    def identity(self, left: Value, right: Value, **about: Any) -> None:
        """Check that two values are equal throughout the case. `about` fills the other fields of the `Identity`."""
        if left.algebra.pins:  # some may be newer than the values
            left, right = (substitute(side, left.algebra.pins, equal=True) for side in (left, right))
        if not equal(left, right):
            raise Unable("the two sides could not be shown equal", left, right)
        self.record(Identity(left, right, **about))

    def lemma(self, name: str, layout: Layout, setup: Setup, key: Hashable = None, point: Point | None = None) -> None:
        """Check a statement at every point of a layout. With a `key`, it is checked once for the model.

        With a witness's `point`, only the variables that are declared `free` range over their domains.
        """
        key = None if key is None else (name, layout, key)
        if key in self.proved:
            self.steps += self.proved[key]
            return
        mark, start = len(self.steps), self._start(name, layout, key)
        self.advisor.settle(LemmaGoal(self, start, setup, point))
        if key is not None:
            self.proved[key] = tuple(self.steps[mark:])

    def size_free_lemma(self, name: str, coordinates: int, setup: Setup, key: Hashable = None) -> None:
        """Check a statement about any few coordinates, at every size at once.

        Evaluating the size, a total, a sum or product over the coordinates, or a matrix raises `Unable`. So does
        declaring one of these coordinates if its domain depends on its position.
        """
        self.lemma(name, Layout(coordinates, size_free=True), setup, key)

    def at_point(
        self, name: str, layout: Layout, point: Point, setup: Callable[[Reader], Callable[[], Result]]
    ) -> Result:
        """Check a statement at one point, which must exist."""
        scope = Scope(self.spec, layout, point, self._start(name, layout).effort)
        try:
            scope.divide([()])
            return setup(Reader(scope))()
        except Impossible:
            raise Unable("the point lies outside a domain") from None

    def _start(self, name: str, layout: Layout, key: Hashable = None) -> LemmaStart:
        start = LemmaStart(name, layout, self.advisor.effort(self), self.spec, key)
        self.record(start)
        return start


@dataclass
class LemmaGoal(Goal[None]):
    """A lemma, with its rest sorted into `classes` so far. It may sort them further, or go on to its cases."""

    proof: Proof
    start: LemmaStart
    setup: Setup
    point: Point | None
    classes: tuple[Conditions, ...] = ((),)

    def follow(self, planned: StoredStep) -> None:
        if planned["rule"] == Classes.rule:
            self.by_classes(Classes(planned["number"], planned["pivot"]))
        else:
            self.by_its_cases()

    def by_classes(self, step: Classes) -> None:
        if not 0 <= step.number < len(self.classes) < MOST_CLASSES:
            raise Unable("too many classes of coordinates")
        self.proof.record(step)
        classes = list(self.classes)
        classes[step.number : step.number + 1] = [(*classes[step.number], (step.pivot, k)) for k in SIGNS.values()]
        self.proof.advisor.settle(replace(self, classes=tuple(classes)))

    def by_its_cases(self) -> None:
        self.proof.advisor.settle(CaseGoal(self.proof, self, ()))


@dataclass
class CaseGoal(Goal[None]):
    """A lemma under some assumptions on signs. It may be checked as it is, or split into three cases."""

    proof: Proof
    lemma: LemmaGoal
    assumptions: Conditions

    def follow(self, planned: StoredStep) -> None:
        if planned["rule"] == Cases.rule:
            self.by_cases(Cases(planned["pivot"]))
        else:
            self.check(self.new_scope())

    def by_cases(self, step: Cases) -> None:
        self.proof.record(step)
        for number, sign in SIGNS.items():
            self.proof.record(CaseStart(step.pivot, number))
            self.proof.advisor.settle(replace(self, assumptions=(*self.assumptions, (step.pivot, sign))))

    def new_scope(self) -> Scope:
        return Scope(self.proof.spec, self.lemma.start.layout, self.lemma.point, self.lemma.start.effort)

    def check(self, scope: Scope) -> None:
        """Declare the lemma's variables in a new scope, make the assumptions, and run the lemma's check."""
        try:
            scope.divide(self.lemma.classes)
            check = self.lemma.setup(Reader(scope))
            self._assume(scope)
            check()
        except Impossible:
            self.proof.record(EmptyCase())
        else:
            self.proof.record(Holds())

    def _assume(self, scope: Scope) -> None:
        for group in scope.groups:
            try:
                for pivot, sign in group.conditions:
                    scope.restrict(pivot, sign, group)
            except Impossible:  # no coordinate can be in this class
                assume(scope.current(group.count), s.NULL)
                scope.refresh()
        for pivot, sign in self.assumptions:
            scope.restrict(pivot, sign)
