"""From a statement to an opinion: which trials are made, and how much each may cost."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING, cast

from workbench.audit import proposals, witness_points
from workbench.audit.claims.choosing import Test, chosen_test, with_own_variables
from workbench.audit.numbers.effort import Effort
from workbench.audit.opinions import Objection, Opinion
from workbench.audit.second_look import judge_witness, look
from workbench.audit.spaces.combinatorics import below
from workbench.audit.trials import Trial
from workbench.syntax.arrays import has_arrays
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Finding, Statement, UpToSize, Witness

if TYPE_CHECKING:
    from workbench.syntax.joint.model import JointStatement


@dataclass(frozen=True)
class _Budget:
    """In operations, of which about ten million take a second."""

    rounds: int  # through the sizes
    usual: int  # once so much is spent on a claim that is confirmed somewhere, no further round begins
    trial: int  # for one trial
    hard: int  # for the first trial at the smallest size, for a witness, and for a size that a landmark points at
    nesting: int


_DEFAULT = _Budget(rounds=10, usual=120_000, trial=60_000, hard=1_500_000, nesting=2)
_THOROUGH = _Budget(rounds=60, usual=5_000_000, trial=2_000_000, hard=20_000_000, nesting=3)


def recheck(statement: Statement, finding: Finding, thorough: bool = False) -> Opinion:
    """The same arguments always give the same opinion."""
    if statement.model.is_joint:
        from workbench.audit.joint.plans import recheck_joint

        return recheck_joint(cast("JointStatement", statement), finding, thorough)
    test, budget = chosen_test(statement), _THOROUGH if thorough else _DEFAULT
    if test is None:
        return Opinion(reason=f"the second checker has no test of {statement.claim}")
    statement = with_own_variables(statement)
    if has_arrays(statement.model):  # each node of an outer integral takes a normal one in several variables
        budget = replace(budget, hard=4 * budget.hard)
    if isinstance(finding, Witness):
        return _of_a_witness(statement, test, finding, budget)
    sizes = proposals.sizes(statement, thorough)
    sizes = [size for size in sizes if size >= test.least and (below(statement.model, size) or not test.projects)]
    if isinstance(finding, UpToSize):
        sizes = [size for size in sizes if size <= finding.size]
    if not system_of(statement.model).indexed:  # there is one size, and a projection changes nothing
        budget = replace(budget, rounds=0 if test.projects else 2 * budget.rounds)
    return _of_a_proof(statement, test, sizes, budget)


@dataclass(frozen=True)
class _Plan:
    """For one trial. One that is `needed` is made however much has been spent."""

    size: int
    coarse: int
    style: proposals.Style
    work: int
    needed: bool = True


def _plans(spec: Spec, sizes: list[int], budget: _Budget) -> Iterator[_Plan]:
    """Each size once; then the ends of the domains; then mixed values, more often at the small sizes."""
    for rank, size in enumerate(sizes):
        work = budget.hard if rank == 0 or proposals.is_large(spec, size) else budget.trial * (4 if rank == 1 else 1)
        for distance, coarse in enumerate(sorted(below(spec, size) or [size], reverse=True)):
            yield _Plan(size, coarse, "ordinary", work, needed=distance < 3)
    styles: list[proposals.Style] = ["lowest", "highest"]
    styles += ["mixed"] * budget.rounds
    for number, style in enumerate(styles):
        for rank, size in enumerate(size for size in sizes if not proposals.is_large(spec, size)):
            if rank < 2 or number % (rank + 1) == 0:
                coarser, needed = below(spec, size) or [size], rank == 0 and style != "mixed"
                yield _Plan(size, coarser[number % len(coarser)], style, budget.trial * (4 if needed else 1), needed)


def _of_a_proof(statement: Statement, test: Test, sizes: list[int], budget: _Budget) -> Opinion:
    numbers = proposals.landmarks(statement)
    landmarks = [mark for mark in numbers if mark.height_bits() <= 24]  # a longer number is a constant factor
    rounded = any(mark.q > 1000 for mark in numbers)  # a decimal may stand for a constant, to many digits
    confirmed, too_hard, reasons, spent = set[int](), set[int](), Counter[str](), 0
    for seed, plan in enumerate(_plans(statement.model, sizes, budget)):
        size, work = plan.size, plan.work
        if size in too_hard or (not plan.needed and spent > (budget.usual if confirmed else budget.hard)):
            continue
        effort = Effort(work, tolerance=1e-20 if rounded and not seed else Effort.tolerance, nesting=budget.nesting)
        trial = Trial(statement, size, plan.coarse, Random(seed), effort, landmarks, plan.style)
        outcome, cost = look(test, trial, seed)
        spent += cost
        if isinstance(outcome, Objection):
            return Opinion(objection=outcome)
        if outcome is None:
            confirmed.add(size)
        else:
            reasons[str(outcome)] += 1
        if effort.work < 0 and plan.style == "ordinary":
            too_hard.update(larger for larger in sizes if size <= larger <= proposals.SMALL)
    if confirmed:
        return Opinion(tuple(sorted(confirmed)))
    return Opinion(reason=max(reasons, key=reasons.__getitem__, default="the claim speaks of no small size"))


def _of_a_witness(statement: Statement, test: Test, witness: Witness, budget: _Budget) -> Opinion:
    index, coarse = witness_points.indices(statement.model, witness)
    if not index or (test.projects and coarse < 1):
        return Opinion(reason="the witness lies at no index of the system")
    if index > proposals.LARGEST:
        return Opinion(reason="the size of the witness is too large to be written out")
    given, effort = witness_points.given_by(statement.model, witness), Effort(budget.hard, nesting=budget.nesting)
    trial = Trial(statement, index, coarse, Random(0), effort, witness=witness, given=given)
    return judge_witness(test, trial, index)
