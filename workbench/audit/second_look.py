"""The outcome of one trial. What would be an objection is first tried again, with more care."""

from dataclasses import replace
from random import Random

from flint import arb, ctx

from workbench.audit import proposals
from workbench.audit.claims.choosing import Test
from workbench.audit.numbers.arithmetic import Undefined
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.numbers.one_variable import Infinite
from workbench.audit.opinions import Objection, Opinion
from workbench.audit.trials import BadWitness, Failure, Trial

_CAREFUL_WORK, _CAREFUL_BITS = 20_000_000, 384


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


def look(test: Test, trial: Trial, seed: int) -> tuple[Objection | Unsure | None, int]:
    """What a trial with this seed says of a proved statement, which is None if it holds there; and the work spent."""
    work = trial.effort.work
    outcome = _outcome(test, trial)
    spent = work - trial.effort.work
    if isinstance(outcome, Failure):
        trial = _again(trial, seed, tolerance=min(1e-10, trial.effort.tolerance))
        outcome = _outcome(test, trial)
        spent += _CAREFUL_WORK - trial.effort.work
    return trial.objection(outcome.fault, outcome.values) if isinstance(outcome, Failure) else outcome, spent


def judge_witness(test: Test, trial: Trial, size: int) -> Opinion:
    """Whether the witness of a trial with the seed 0 shows a failure."""
    work = trial.effort.work
    outcome = _outcome(test, trial)
    if outcome is None or isinstance(outcome, BadWitness):
        trial = _again(trial, 0, tolerance=1e-22, work=work)
        outcome = _outcome(test, trial)
    if isinstance(outcome, BadWitness):
        return Opinion(objection=trial.objection(outcome.fault, outcome.values))
    if isinstance(outcome, Failure):
        return Opinion((size,))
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
