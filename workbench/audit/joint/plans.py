"""The sizes at which a joint statement is tried, the work that each trial may take, and the opinion."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from random import Random

from flint import fmpq

from workbench.audit import proposals
from workbench.audit.claims.choosing import Test
from workbench.audit.joint.claim_tests import checks_of
from workbench.audit.joint.trial_points import JointTrial, values_at
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.opinions import Objection, Opinion
from workbench.audit.second_look import judge_witness, look
from workbench.syntax import terms as t
from workbench.syntax.joint.claims import Claim, Exchangeable, Normalized, Seating
from workbench.syntax.joint.model import NORMALIZED, JointSpec, JointStatement, JointWitness
from workbench.syntax.joint.well_formed import exchanged_plate
from workbench.syntax.statements import Finding, UpToSize

Sizes = Mapping[str, int]
DIMENSION = ""  # among the sizes, that of the entries that are vectors or matrices
_LARGEST = 40  # size of a plate that is written out


@dataclass(frozen=True)
class _Budget:
    """In operations, of which about ten million take a second."""

    largest: int  # size of a plate, unless a number in the statement points at a larger one
    rounds: int  # of sizes and values at random
    usual: int  # once so much is spent on a claim that is confirmed with two elements, no further trial begins
    trial: int  # for one trial
    hard: int  # for a vital trial; a witness may take five times as much
    nesting: int


_DEFAULT = _Budget(largest=4, rounds=8, usual=200_000, trial=150_000, hard=700_000, nesting=2)
_THOROUGH = _Budget(largest=6, rounds=40, usual=1_500_000, trial=1_000_000, hard=6_000_000, nesting=3)


@dataclass(frozen=True)
class _Plan:
    sizes: Sizes
    style: proposals.Style = "ordinary"
    needed: bool = False  # whether it is made however much has been spent
    is_vital: bool = False  # whether it may take much work


@dataclass
class _Record:
    """Of the trials of one test."""

    confirmed: set[int] = field(default_factory=set)
    too_hard: list[Sizes] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)

    def is_beyond_reach(self, sizes: Sizes) -> bool:
        return any(all(sizes[plate] >= size for plate, size in hard.items()) for hard in self.too_hard)


def recheck_joint(statement: JointStatement, finding: Finding, thorough: bool) -> Opinion:
    """A size of the opinion is that of the largest plate in a trial."""
    spec, budget = statement.model, _THOROUGH if thorough else _DEFAULT
    claim = _claim_of(statement)
    if claim is None:
        return Opinion(reason=f"the second checker has no test of {statement.claim}")
    statement = replace(statement, says=claim)
    if isinstance(finding, JointWitness):
        return _of_a_witness(statement, claim, finding, budget)
    most = finding.size if isinstance(finding, UpToSize) else _LARGEST
    plans = [plan for plan in _plans(statement, claim, budget) if max(plan.sizes.values(), default=1) <= most]
    tests = _tests(spec, claim)
    records = []
    for test in tests:
        records.append(record := _Record())
        if objection := _try(statement, test, plans, budget, budget.usual // len(tests), record):
            return Opinion(objection=objection)
    if confirmed := set.intersection(*(record.confirmed for record in records)):
        return Opinion(tuple(sorted(confirmed)))
    reasons = min(records, key=lambda record: len(record.confirmed)).reasons
    return Opinion(reason=max(reasons, key=reasons.__getitem__, default="it takes too much work"))


def _claim_of(statement: JointStatement) -> Claim | None:
    """Where the id decides what is claimed, the model is asked, and not the proof."""
    kind, _, key = statement.claim.partition(".")
    if statement.claim == NORMALIZED:
        return Normalized()
    return statement.model.claims.get(key) if kind == "claim" else statement.says


def _tests(spec: JointSpec, claim: Claim, variable: str = "") -> list[Test]:
    """A density that has no value is a fault of the model, and not of a claim about it."""
    return [Test(check, needs_values=isinstance(claim, Normalized)) for check in checks_of(spec, claim, variable)]


def _trial(statement: JointStatement, sizes: Sizes, seed: int, effort: Effort) -> JointTrial:
    plates = {plate: size for plate, size in sizes.items() if plate != DIMENSION}
    return JointTrial(statement, sizes.get(DIMENSION, 1), 0, Random(seed), effort, sizes=plates)


def _try(
    statement: JointStatement, test: Test, plans: list[_Plan], budget: _Budget, usual: int, record: _Record
) -> Objection | None:
    landmarks, spent = [mark for mark in proposals.landmarks(statement) if mark.height_bits() <= 24], 0
    for seed, plan in enumerate(plans):
        allowed = usual if max(record.confirmed, default=0) > 1 else max(usual, budget.hard)
        if record.is_beyond_reach(plan.sizes) or (spent > allowed and not plan.needed):
            continue
        effort = Effort(budget.hard if plan.is_vital else budget.trial, nesting=budget.nesting)
        trial = _trial(statement, plan.sizes, seed, effort)
        trial.landmarks, trial.style = landmarks, plan.style
        outcome, cost = look(test, trial, seed)
        spent += cost
        if isinstance(outcome, Objection):
            return outcome
        if outcome is None:
            record.confirmed.add(max(plan.sizes.values(), default=1))
        else:
            record.reasons[str(outcome)] += 1
        if effort.work < 0 and plan.style == "ordinary":
            record.too_hard.append(plan.sizes)
    return None


def _free_plates(spec: JointSpec) -> list[str]:
    return [plate.name for plate in spec.plates if not plate.partition] + [DIMENSION] * (spec.system != "None")


def _plans(statement: JointStatement, claim: Claim, budget: _Budget) -> Iterator[_Plan]:
    """The smallest sizes; two of each; sizes past each turning point; each plate the largest; then at random."""
    spec, rng = statement.model, Random(0)
    plates, least = _free_plates(spec), dict[str, int]()
    if isinstance(claim, Seating | Exchangeable):
        least[exchanged_plate(spec, claim.variable)] = 2
    small = {DIMENSION, *(variable.labels for variable in spec.variables)}  # each further element adds an integral
    small.update(variable.plates[-1] for variable in spec.variables if variable.has_rows)

    def sized(items: int, labels: int) -> Sizes:
        return {plate: max(labels if plate in small else items, least.get(plate, 1)) for plate in plates}

    yield _Plan(sized(1, 1), needed=True, is_vital=True)
    yield _Plan({**sized(2, 2), **dict.fromkeys({DIMENSION} & set(plates), 1)}, needed=True, is_vital=True)
    yield _Plan(sized(3, 2), needed=True)
    for size in _turning_sizes(statement):
        yield from (_Plan(sized(size, 2), needed=True, is_vital=True), _Plan(sized(2, size)))
    for plate in plates if len(plates) > 1 else ():  # one size must not stand in for another
        yield _Plan({**sized(2, 2), plate: 3}, "mixed" if plate in small else "ordinary")
    yield from (_Plan(sized(4, 2)), _Plan(sized(1, 2), "lowest"), _Plan(sized(2, 1), "highest"), _Plan(sized(3, 3)))
    for number in range(budget.rounds):
        sizes = {plate: rng.randint(least.get(plate, 1), budget.largest - (plate in small)) for plate in plates}
        yield _Plan(sizes, "mixed" if number % 2 else "ordinary")


def _turning_sizes(statement: JointStatement) -> list[int]:
    """Just past each whole number that something is compared with, or at which a sum starts."""
    turning = ("eq", "gt", "ge", "max", "min", "sum_over", "prod_over")
    parts = (part for term in proposals.terms_of(statement) for part in t.walk(term) if t.tag(part) in turning)
    numbers = {t.number(side) or 0 for part in parts for side in t.children(part)}
    return sorted({int(number) + step for number in numbers if 2 < number < _LARGEST for step in (1, 2)})


def _of_a_witness(statement: JointStatement, claim: Claim, witness: JointWitness, budget: _Budget) -> Opinion:
    spec, stated = statement.model, dict(witness.sizes)
    try:
        given = values_at(witness.point)
    except Unsure as unsure:
        return Opinion(reason=str(unsure))
    dimension = max((place[-1] for name, place in given if place and spec[name].shape != "scalar"), default=1)
    sizes = {plate: stated.get(plate, dimension if plate == DIMENSION else 1) for plate in _free_plates(spec)}
    size = max(sizes.values(), default=1)
    if size > _LARGEST or min(sizes.values(), default=1) < 1:
        return Opinion(reason="the sizes of the witness cannot be written out")
    trial = _trial(statement, sizes, 0, Effort(5 * budget.hard, nesting=budget.nesting))
    trial.witness, trial.given = witness, {("", key): fmpq(value) for key, value in given.items()}
    tests = _tests(spec, claim, witness.variable)
    if len(tests) != 1:
        return Opinion(reason="the witness names no family")
    return judge_witness(tests[0], trial, size)
