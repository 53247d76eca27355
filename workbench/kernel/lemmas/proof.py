"""Proofs: lists of steps. The kernel sets each lemma and checks each step; an advisor only chooses the steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

from workbench.kernel.errors import Impossible, Unable
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.assumptions import assume
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.quoting import quote
from workbench.kernel.normal_form.sums import Conditions
from workbench.kernel.normal_form.values import Value
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

SIGNS = (s.NEGATIVE, s.NULL, s.POSITIVE)
MOST_CASES = 1000
Setup = Callable[[Reader], Callable[[], Any]]  # declares a lemma's variables, and returns its check


@dataclass
class Step:
    """`args` are the choices that a certificate stores. `shown` is what the kernel found, for explanations."""

    rule: str
    args: dict[str, Any] = field(default_factory=dict)
    shown: dict[str, Any] = field(default_factory=dict)

    def stored(self) -> dict[str, Any]:
        return {"rule": self.rule, **as_terms(self.args)}


def as_terms(item: Any) -> Any:
    """With every value in it written as a term."""
    if isinstance(item, dict):
        return {key: as_terms(part) for key, part in item.items()}
    return quote(item) if isinstance(item, Value) else tuple(map(as_terms, item)) if isinstance(item, list) else item


class Advisor:
    """Chooses steps. This one has none to offer."""

    def planned(self, number: int) -> Step | None:
        """The step with this number, where the proof is known in advance."""
        return None

    def recover(self, failure: Unable, scope: Scope) -> Step | None:
        """A "cases" or "classes" step, after a lemma's check has failed."""
        return None

    def breakpoint(self, failure: Unable, variable: Value) -> Step | None:
        """A "split" step, after an integral has failed."""
        return None

    def move(self, integrand: Value, variable: Value, span: Any, scope: Scope) -> Step | None:
        """The next step of an integral."""
        return None


class _Reclassify(Exception):
    def __init__(self, step: Step) -> None:
        self.step = step


class Proof:
    def __init__(
        self, spec: Spec, advisor: Advisor, proved: dict[Any, Any] | None = None, steps: list[Step] | None = None
    ) -> None:
        """`proved` lets the proofs about one model share their lemmas. `steps` continues another proof's."""
        self.spec, self.advisor, self.proved = spec, advisor, {} if proved is None else proved
        self.steps = [] if steps is None else steps
        self._cases = 0

    def record(self, rule: str, args: dict[str, Any] | None = None, **shown: Any) -> Step:
        self.steps.append(Step(rule, args or {}, shown))
        return self.steps[-1]

    def planned(self, *rules: str) -> Step | None:
        step = self.advisor.planned(len(self.steps))
        return step if step and step.rule in rules else None

    def identity(self, left: Value, right: Value, **shown: Any) -> None:
        if left.algebra.pins:  # some may be newer than the values
            left, right = (substitute(side, left.algebra.pins, equal=True) for side in (left, right))
        if not equal(left, right):
            raise Unable("the two sides could not be shown equal", left, right)
        self.record("identity", left=left, right=right, **shown)

    def lemma(self, name: str, layout: Layout, setup: Setup, key: Any = None, point: Any = None) -> None:
        """Check a statement at every point of a layout. With a `key`, it is checked once for the model."""
        key = None if key is None else (name, layout, key)
        if isinstance(self.proved.get(key), Unable):
            raise self.proved[key]
        if key in self.proved:
            self.steps += self.proved[key]
            return
        mark = len(self.steps)
        try:
            self.record(
                "lemma",
                {"name": name, "layout": (layout.head, layout.least, layout.tail)},
                key=(self.spec.digest, key) if key else None,
            )
            self._by_classes(partial(Scope, self.spec, layout, point), setup)
        except Unable as failure:
            self.proved.update({key: failure} if key else {})
            raise
        self.proved.update({key: self.steps[mark:]} if key else {})

    def size_free_lemma(self, name: str, coordinates: int, setup: Setup, key: Any = None) -> None:
        """Check a statement about any few coordinates, at every size at once.

        Evaluating the size, a total, a sum or product over the coordinates, or a matrix raises `Unable`. So does
        declaring one of these coordinates if its domain depends on its position.
        """
        self.lemma(name, Layout(coordinates, size_free=True), setup, key)

    def at_point(self, name: str, layout: Layout, point: Mapping[Term, Fraction], setup: Setup) -> Any:
        """Check a statement at one point, which must exist."""
        self.record("lemma", {"name": name, "layout": (layout.head, layout.least, layout.tail)})
        try:
            return self._open(Scope(self.spec, layout, point), setup, [()], ())()
        except Impossible:
            raise Unable("the point lies outside a domain") from None

    def _by_classes(self, start: Callable[[], Scope], setup: Setup) -> None:
        """Sort the untouched coordinates by the sign of something, as often as needed."""
        classes: list[Conditions] = [()]
        while True:
            step, mark, self._cases = self.planned("classes"), len(self.steps), 0
            if step is None:
                try:
                    return self._by_cases(start, setup, classes, ())
                except _Reclassify as request:
                    step = request.step
            number, pivot = step.args["number"], step.args["pivot"]
            if not 0 <= number < len(classes) < 40:
                raise Unable("too many classes of coordinates")
            self.steps[mark:] = [Step("classes", {"number": number, "pivot": pivot})]
            classes[number : number + 1] = [(*classes[number], (pivot, sign)) for sign in SIGNS]

    def _by_cases(self, start: Callable[[], Scope], setup: Setup, classes: list[Conditions], case: Conditions) -> None:
        step, mark, scope = self.planned("cases"), len(self.steps), start()
        self._cases += 1
        if step is None:
            try:
                self._open(scope, setup, classes, case)()
                self.record("holds")
                return
            except Impossible:
                self.record("impossible")
                return
            except Unable as failure:
                failure.case = case
                step = self.advisor.recover(failure, scope) if self._cases < MOST_CASES else None
                if step is None or any(step.args["pivot"] == pivot for pivot, _ in case if step.rule == "cases"):
                    raise
        if step.rule == "classes":
            raise _Reclassify(step)
        self.steps[mark:] = [Step("cases", {"pivot": step.args["pivot"]})]
        for sign in SIGNS:
            self.record("case", {"sign": SIGNS.index(sign) - 1}, pivot=step.args["pivot"])
            self._by_cases(start, setup, classes, (*case, (step.args["pivot"], sign)))

    def _open(self, scope: Scope, setup: Setup, classes: list[Conditions], case: Conditions) -> Callable[[], Any]:
        scope.divide(classes)
        check = setup(Reader(scope))
        for group in scope.groups:
            try:
                for pivot, sign in group.conditions:
                    scope.restrict(pivot, sign, group)
            except Impossible:
                assume(scope.current(group.count), s.NULL)
                scope.refresh()
        for pivot, sign in case:
            scope.restrict(pivot, sign)
        return check
