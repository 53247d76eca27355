"""The search for the steps of a proof: try a goal as it stands, and on failure go back and split it.

Nothing here is trusted. What comes of it is a list of steps, which the kernel then replays from the start.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar, cast

from workbench.algebra.quoting import quote
from workbench.kernel.analysis.bounding_moves import DIVERGES_APART, NOT_POSITIVE, Compare
from workbench.kernel.analysis.integrals import Integrator, MoveGoal, RangeGoal, ShortSumGoal
from workbench.kernel.analysis.integrands import Integral, Move
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.failures import Divergent, Impossible, Unable, Undecided, Unreadable
from workbench.kernel.lemmas.proof import Advisor, CaseGoal, Goal, LemmaGoal, Proof, Result
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.lemmas.steps import Cases, Classes
from workbench.kernel.normal_form.values import Algebra, Value
from workbench.prover.integral_moves import Proposal
from workbench.syntax.terms import Term

SIGN_EFFORT = 250  # each lemma of a certificate states the figure that it was found with
MOST_CASES = 1000  # of one lemma
ALWAYS_WRITTEN_OUT = 24  # a longer sum is first looked for in the table
Answer = TypeVar("Answer")


class _Reclassify(Exception):
    """A case has failed for want of a split into classes, with which the lemma must start again."""

    def __init__(self, step: Classes) -> None:
        self.step = step


class Driver(Advisor):
    """Does the trying and the going back. A subclass proposes the steps; this one has none to offer."""

    _cases = 0  # tried in the current lemma
    left_open = False  # whether some integral was not in the table

    def recover(self, failure: Unable, scope: Scope) -> Cases | Classes | None:
        """How to split a case whose check has failed."""
        return None

    def breakpoint(self, failure: Unable, variable: Value) -> Value | None:
        """Where to split a range whose integral has failed."""
        return None

    def move(self, integrand: Value, variable: Value, span: Range, scope: Scope) -> Proposal | None:
        """The next move on an integral."""
        return None

    def effort(self, proof: Proof) -> int:
        return SIGN_EFFORT

    def settle(self, goal: Goal[Result]) -> Result:
        match goal:
            case LemmaGoal():
                return cast(Result, self._lemma(goal))
            case CaseGoal():
                return cast(Result, self._case(goal))
            case ShortSumGoal():
                return cast(Result, self._short_sum(goal))
            case RangeGoal():
                return cast(Result, self._range(goal))
            case MoveGoal():
                return cast(Result, self._move(goal))
        raise TypeError(f"no search for {goal!r}")

    def _lemma(self, goal: LemmaGoal) -> None:
        """A lemma that has failed for this model is not tried again."""
        failed, known = ("failed", goal.start.key), goal.proof.proved
        if failed in known:
            raise known[failed]
        try:
            self._with_classes(goal)
        except Unable as failure:
            if goal.start.key is not None:
                known[failed] = failure
            raise

    def _with_classes(self, goal: LemmaGoal) -> None:
        mark, self._cases = len(goal.proof.steps), 0
        try:
            return goal.by_its_cases()
        except _Reclassify as request:
            step = request.step
        del goal.proof.steps[mark:]
        return goal.by_classes(step)

    def _case(self, goal: CaseGoal) -> None:
        mark, scope = len(goal.proof.steps), goal.new_scope()
        self._cases += 1
        try:
            return goal.check(scope)
        except Unable as failure:
            failure.case = goal.assumptions
            step = self.recover(failure, scope) if self._cases < MOST_CASES else None
            if step is None or (isinstance(step, Cases) and step.pivot in dict(goal.assumptions)):
                raise
            cause = failure
        if isinstance(step, Classes):
            raise _Reclassify(step)
        del goal.proof.steps[mark:]
        try:
            return goal.by_cases(step)
        except Unreadable:  # the split could not be stated, so the first failure stands
            raise cause from None

    def _short_sum(self, goal: ShortSumGoal) -> Value:
        """The table's closed form is taken only if it is exact. A witness has numbers, which add up quickly."""
        mark, scope = len(goal.proof.steps), goal.whole.integrator.scope
        if goal.count > ALWAYS_WRITTEN_OUT and scope.point is None:
            try:
                result = goal.whole.open()
                if not any(atom.op == "series" for atom in scope.algebra.atoms.of(result.uses)):
                    return result
            except Unable:
                pass
            del goal.proof.steps[mark:]
        return goal.written_out()

    def _range(self, goal: RangeGoal) -> Value:
        mark, x = len(goal.proof.steps), goal.new_variable()
        try:
            return goal.whole(x)
        except Divergent:
            raise
        except Unable as failure:
            cut = _asked(goal.integrator, partial(self._cut, failure, x))
            if cut is None:
                raise
        del goal.proof.steps[mark:]
        return goal.split(cut)

    def _cut(self, failure: Unable, x: Value) -> Term | None:
        point = self.breakpoint(failure, x)
        return None if point is None else quote(point)

    def _proposal(self, integral: Integral) -> Move[Term] | None:
        move = self.move(integral.integrand, integral.x, integral.span, integral.scope)
        return move.map(lambda item: quote(integral.scope.algebra.of(item))) if move else None

    def _move(self, goal: MoveGoal) -> Value:
        move = _asked(goal.integrator, partial(self._proposal, goal.integral))
        if move is None:
            raise goal.no_move()
        mark = len(goal.proof.steps)
        try:
            return goal.take(move)
        except Unable as failure:
            is_of_a_part = failure.reason in (DIVERGES_APART, NOT_POSITIVE) and not isinstance(move, Compare)
            if not is_of_a_part or goal.integral.signed:
                raise
        del goal.proof.steps[mark:]  # the whole may be finite, though its terms are not
        self.left_open = True
        return goal.take(Compare())


def _asked(integrator: Integrator, question: Callable[[], Answer | None]) -> Answer | None:
    """Ask for a proposal, in terms. Its arithmetic must leave no trace, since a replay will not have done it."""
    with _scratch(integrator.scope.algebra):
        try:
            return question()
        except Undecided as doubt:
            pivot = quote(doubt.left)
        except (Unable, Impossible):
            return None
    raise Undecided("a sign could not be decided", integrator.read(pivot))


@contextmanager
def _scratch(algebra: Algebra) -> Iterator[None]:
    """Forget, afterwards, every atom made and every fact found in here."""
    parts, size = (algebra, algebra.signs, algebra.atoms), len(algebra.atoms)
    states = [{k: v.copy() if isinstance(v, dict) else v for k, v in vars(part).items()} for part in parts]
    try:
        yield
    finally:
        del algebra.atoms[size:]
        for part, state in zip(parts, states, strict=True):
            vars(part).update(state)
