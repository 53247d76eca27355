"""From trials to an opinion. What would be an objection is first tried again, with more care."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from flint import arb, ctx

from workbench.audit import proposals, witness_points
from workbench.audit.claims.choosing import Test, chosen_test, with_own_variables
from workbench.audit.numbers.arithmetic import Undefined
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.numbers.one_variable import Infinite
from workbench.audit.opinions import Opinion
from workbench.audit.spaces.combinatorics import below
from workbench.audit.trials import BadWitness, Failure, Trial
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Finding, Statement, UpToSize, Witness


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
_CAREFUL_WORK, _CAREFUL_BITS = 20_000_000, 384


def recheck(statement: Statement, finding: Finding, thorough: bool = False) -> Opinion:
    """The same arguments always give the same opinion."""
    test, budget = chosen_test(statement), _THOROUGH if thorough else _DEFAULT
    if test is None:
        return Opinion(reason=f"the second checker has no test of {statement.claim}")
    statement = with_own_variables(statement)
    if isinstance(finding, Witness):
        return _of_a_witness(statement, test, finding, budget)
    sizes = proposals.sizes(statement, thorough)
    sizes = [size for size in sizes if size >= test.least and (below(statement.model, size) or not test.projects)]
    if isinstance(finding, UpToSize):
        sizes = [size for size in sizes if size <= finding.size]
    if not system_of(statement.model).indexed:  # there is one size, and a projection changes nothing
        budget = replace(budget, rounds=0 if test.projects else 2 * budget.rounds)
    return _of_a_proof(statement, test, sizes, budget)


def _outcome(test: Test, trial: Trial) -> Failure | Unsure | None:
    """None if the statement holds in the trial."""
    try:
        with ctx.workprec(trial.effort.bits):
            test.run(trial)
    except (Failure, Unsure) as outcome:
        return outcome
    except Undefined as undefined:
        fault = f"a formula has no value, since it takes {undefined}"
        return Failure(fault) if test.needs_values else Unsure(fault)
    except Infinite:
        return Unsure("an integral that the test needs is infinite")
    except RecursionError:
        return Unsure("it takes too much work")
    return None


def _again(trial: Trial, seed: int, tolerance: float, work: int = _CAREFUL_WORK) -> Trial:
    """The same point, in higher precision and on finer grids."""
    effort = Effort(work, _CAREFUL_BITS, tolerance, careful=True, nesting=trial.effort.nesting)
    return replace(trial, rng=Random(seed), effort=effort, drawn={}, sides=(), doubt=arb(0))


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
        outcome = _outcome(test, trial)
        spent += work - effort.work
        if isinstance(outcome, Failure):
            trial = _again(trial, seed, tolerance=min(1e-10, effort.tolerance))
            outcome = _outcome(test, trial)
            spent += _CAREFUL_WORK - trial.effort.work
        if isinstance(outcome, Failure):
            return Opinion(objection=trial.objection(outcome.fault, outcome.values))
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
    outcome = _outcome(test, trial)
    if outcome is None or isinstance(outcome, BadWitness):
        trial = _again(trial, 0, tolerance=1e-22, work=budget.hard)
        outcome = _outcome(test, trial)
    if isinstance(outcome, BadWitness):
        return Opinion(objection=trial.objection(outcome.fault, outcome.values))
    if isinstance(outcome, Failure):
        return Opinion((index,))
    if isinstance(outcome, Unsure):
        return Opinion(reason=str(outcome))
    if not trial.doubt <= _smallest_likely_gap(trial):
        return Opinion(reason="the two sides of the witness agree as closely as they could be computed")
    return Opinion(objection=trial.objection("the witness shows no fault, since the claim holds there", trial.sides))


def _smallest_likely_gap(trial: Trial) -> arb:
    """A rounded constant errs by the inverse of its denominator, and a Gaussian that is cut at h by exp(-h*h/2)."""
    heights = [max(mark.p, mark.q) for mark in proposals.landmarks(trial.statement)]
    heights += [max(abs(value), 1 / abs(value)) for value in trial.given.values() if value]
    height = arb(max(heights, default=1))
    return (-height * height).exp().max(arb(1e-110)).min(arb(1e-15))
