"""What would make a refuted claim true. Each candidate is an amendment, and is reported only once it is proved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from workbench.kernel.failures import OutOfTime, time_limit
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, role_of
from workbench.prover.attempts import FAILURES, Outcome, reporting_faults
from workbench.prover.changes import induced_changes
from workbench.prover.search import Prover
from workbench.prover.systems.choice import prover_for
from workbench.prover.systems.weight_recursions import needed_equations
from workbench.rules.limits.merges import MergesInAnyOrder
from workbench.rules.systems.seen_atoms import EndlessObservation
from workbench.syntax import amendments as amend
from workbench.syntax import terms as t
from workbench.syntax.amendments import Amendment
from workbench.syntax.arrays import dimensions, has_arrays
from workbench.syntax.errors import ModelError
from workbench.syntax.extensions import draws_correlations
from workbench.syntax.kinds import formula_of, system_of
from workbench.syntax.point_masses import ignored_points
from workbench.syntax.spec import ADD, LEFT, MAX, MIN, RIGHT, Spec, Variable
from workbench.syntax.unknown_functions import unknown_function
from workbench.syntax.validation import validate
from workbench.theory.obligations import Remedy

SECONDS = 1.5  # for all the candidates of one claim


def remedies(prover: Prover, claim: str) -> tuple[Remedy, ...]:
    """The first candidate that is proved, the mildest first."""
    with suppress(OutOfTime, *FAILURES), time_limit(SECONDS), reporting_faults():
        for amendment in _candidates(prover, claim):
            spec = amended(prover.spec, amendment)
            if spec is None:
                continue
            changed = prover_for(spec, SECONDS / 2)
            changed.wants_only_proofs = True
            if isinstance(amendment, amend.OtherMerges) and not _composes(changed):
                continue
            if theorem := Outcome(changed.prove(claim, attempts=2)).theorem:
                return (Remedy(prover.spec, amendment, theorem),)
    return ()


def amended(spec: Spec, amendment: Amendment) -> Spec | None:
    """The changed model, if the amendment applies and leaves a valid one."""
    try:
        changed = amendment.applied_to(spec)
        validate(changed)
    except ModelError:
        return None
    return changed


def _composes(prover: Prover) -> bool:
    return Outcome(prover.first("projectors.compose", [MergesInAnyOrder()], [])).theorem is not None


def _candidates(prover: Prover, claim: str) -> Iterator[Amendment]:
    spec, role = prover.spec, role_of(claim)
    if ignored := [(name, point) for own, name, point in ignored_points(spec) if role in (own, "update")]:
        yield amend.Atoms(tuple(ignored))
        return  # any other remedy would mend the model that is left without those branches
    if role == "family" and unknown_function(spec.laws[role]):
        equations = needed_equations(spec)
        yield amend.Assuming(equations if claim in NORMALIZED else equations[:1])
        return
    if draws_correlations(spec) and claim in PROJECTIVE:  # the exponent must fall by 1/2 with each further row
        yield from (amend.Lowered(name, t.mul(t.HALF, t.sub(t.SIZE, t.ONE))) for name in spec.parameters(role))
        return
    refuted = prover.decide(claim).certificate
    if refuted and isinstance(refuted.rule, EndlessObservation):
        yield from _fewer_atoms(spec)
    if claim == "update.conjugate":
        if spec.update is not None and prover.derived_update is not None:
            yield amend.OtherUpdate(prover.derived_update)
        yield from (amend.Unbounded(n) for n in spec.hyperparameters if spec[n].domain.low and spec[n].domain.high)
        return
    parameters = [spec[name] for name in (spec.hyperparameters if role == "update" else spec.parameters(role))]
    parameters = [v for v in parameters if v.name not in dimensions(spec) and not v.domain.axes]
    parameters = [v for v in parameters if all(v.name not in law.drawn for law in spec.laws.values())]
    if claim in NORMALIZED and not spec.laws[role].normalize:
        yield from _narrower_domains(parameters)
        free = replace(spec, laws={**spec.laws, role: replace(spec.laws[role], normalize=True)})
        found = prover_for(free, SECONDS / 3).with_constant(role)
        if found and found.statement.constant:
            yield amend.Divided(role, found.statement.constant)
        return
    if system_of(spec).merges and claim in PROJECTIVE:
        yield from _other_merges(spec, role, parameters)
    for variable in (variable for variable in parameters if variable.shape != "scalar" and not has_arrays(spec)):
        yield amend.Diagonal(variable.name) if variable.shape == "matrix" else amend.AllEqual(variable.name)
    yield from (amend.Fixed(v.name, Fraction(value)) for value in ("0", "1", "1/2") for v in parameters)
    yield from _narrower_domains(parameters)


def _fewer_atoms(spec: Spec) -> Iterator[Amendment]:
    """Small jumps are counted rarely if the jump is read the other way round, or a background is dropped.

    Or else the prior may have fewer small jumps.
    """
    _, argument = formula_of(spec.laws["prior"])
    for name in (name for name in spec.known if spec[name].shape == "scalar"):
        own, high = spec[name].term, spec[name].domain.high
        turned = t.sub(high, own) if high else t.div(t.ONE, own)
        yield amend.InTheLikelihood(name, turned if own == argument else t.ZERO)
    yield from _narrower_domains([spec[name] for name in spec.hyperparameters])


def _other_merges(spec: Spec, role: str, parameters: list[Variable]) -> Iterator[Amendment]:
    """Sec. 4.2: a projective family induces the projector on its parameter."""
    try:
        induced = induced_changes(spec, role, "merge")
    except FAILURES:
        induced = {}
    blocks = {name: {t.at(name, t.add(t.SIZE, t.MINUS_ONE)): LEFT, t.at(name, t.SIZE): RIGHT} for name in induced}
    if induced and all(spec[name].shape == "vector" for name in induced):
        yield amend.OtherMerges({name: t.replace(term, blocks[name]) for name, term in induced.items()})
    for variable in (v for v in parameters if v.shape == "vector" and v.merge != ADD):
        yield from (amend.OtherMerges({variable.name: merge}) for merge in (ADD, MAX, MIN) if merge != variable.merge)


def _narrower_domains(parameters: list[Variable]) -> Iterator[Amendment]:
    for variable in (v for v in parameters if v.domain.kind == "real" and not v.domain.total):
        domain = variable.domain
        if (domain.low and not domain.low_open) or (domain.high and not domain.high_open):
            yield amend.Opened(variable.name)
        for cut in (cut for cut in (Fraction(0), Fraction(1)) if t.num(cut) not in domain.terms):
            yield from (amend.Narrowed(variable.name, "low", cut), amend.Narrowed(variable.name, "high", cut))
