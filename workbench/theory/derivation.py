"""What follows from the densities alone: constants, the sufficient statistic, the canonical prior and the update."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.display import Displayed
from workbench.kernel.claims.updates import observed_by
from workbench.language.models import Checkable
from workbench.prover.attempts import Outcome
from workbench.prover.search import SECONDS, Prover
from workbench.prover.systems.choice import prover_for
from workbench.syntax import terms as t
from workbench.syntax.arrays import has_arrays
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import system_of
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import Law, Spec
from workbench.syntax.statements import Statement
from workbench.syntax.terms import Term
from workbench.theory.obligations import Obligation, second_opinion
from workbench.theory.study import loaded, study
from workbench.theory.wording import recursion_in_words

if TYPE_CHECKING:
    from workbench.theory.joint.derived_steps import JointDerivation, PartitionLaw


@dataclass(frozen=True)
class Derivation(Displayed):
    """Everything here is proved, and checked a second time. What could not be is left out, and `notes` says why."""

    name: str
    title: str
    spec: Spec  # with constants in the densities where they have a closed form, the prior, and the update
    constants: dict[str, Term]  # by role, for the densities that were given without one
    kernels: dict[str, Term]  # those densities
    statistics: tuple[Term, ...]  # the sums, maxima and minima over the observations that the update uses
    canonical: bool  # whether the prior was derived
    notes: tuple[str, ...] = ()
    partition_law: "PartitionLaw | None" = None  # of a law on set partitions: its predictive rule, and its mean
    recursion: Recursion | None = None  # the update, where it has no closed form


def derive(model: Checkable | str | Path, seconds: float = SECONDS) -> "Derivation | JointDerivation":
    model = loaded(model)
    if model.is_joint:
        from workbench.theory.joint.joint_claims import derive_joint

        return derive_joint(model, seconds)
    work = study(model, seconds)
    prover, spec = work.prover, work.prover.spec
    notes, constants, laws = [work.no_prior] if work.no_prior else [], {}, dict(spec.laws)
    for role, law in spec.laws.items():
        proved = _proved(Outcome(prover.with_constant(role)), notes) if law.normalize else None
        if proved and proved.constant:
            constants[role] = proved.constant
            laws[role] = Law(law.drawn, t.div(law.density, constants[role]))
        elif law.normalize:
            notes.append(f"no closed form was found for the constant of the {role}")
    found = _update(prover, notes) if "prior" in spec.laws else None
    update, recursion = (None, found) if isinstance(found, Recursion) else (found, None)
    rules = _plain_rules(spec, update) if update else []
    sums = [part for term in rules for part in t.walk(term) if t.tag(part) in t.OVER_DATA]
    return Derivation(
        work.model.name,
        work.model.title,
        replace(spec, laws=laws, update=update),
        constants,
        {role: law.density for role, law in spec.laws.items() if law.normalize},
        tuple(dict.fromkeys(sums)),
        "prior" in spec.laws and "prior" not in work.model.spec.laws,
        tuple(notes),
        _partition_law(work.model, seconds),
        recursion,
    )


def _plain_rules(spec: Spec, update: dict[str, Term]) -> list[Term]:
    """The rules, with sums of the data alone. An update with arrays is derived with sums of residuals."""
    if has_arrays(spec):
        from workbench.prover.arrays.array_reading import free_view, multiplied_out

        return multiplied_out(free_view(spec, observed_by(spec, update)), update)
    return list(update.values())


def _partition_law(model: Checkable, seconds: float) -> "PartitionLaw | None":
    if not system_of(model.spec).groups_items:
        return None
    from workbench.language.joint.joining import joint_of
    from workbench.theory.joint.deriving import deriving

    try:
        spec = joint_of(model)
    except ModelError:  # joint models have no unknown functions, and no positions of blocks
        return None
    return deriving(spec, seconds).partition_law(next(filter(spec.is_partition, spec.drawn)))


def _proved(outcome: Outcome, notes: list[str]) -> Statement | None:
    """The statement that the kernel's replay proves, unless the second checker objects to it."""
    if outcome.theorem is None or outcome.verdict != "proved":
        return None
    if objection := second_opinion(outcome.theorem).objection:
        notes.append(f"a formula was withheld, since the second checker disagrees with the kernel. {objection}")
        return None
    return outcome.theorem.statement


def _update(prover: Prover, notes: list[str]) -> dict[str, Term] | Recursion | None:
    """The derived update where there is one, since it lets known variables differ by observation; else the claimed."""
    claimed = prover.spec.update
    free = prover if claimed is None else prover_for(replace(prover.spec, update=None), prover.seconds)
    proved = _proved(Outcome(free.prove("update.conjugate")), notes)
    if claimed is not None:
        verdict = Obligation.of("update.conjugate", prover.decide("update.conjugate")).rechecked().verdict
        notes += [f"the claimed update is {verdict}"] if verdict != "proved" else []
        if proved is None and verdict == "proved":
            return claimed
    if proved and proved.recursion:
        notes.append(recursion_in_words(proved.model, proved.recursion))
        return proved.recursion
    if proved is None or proved.update is None:
        notes.append("no update was found that keeps the posterior in the prior's family")
        return None
    return dict(proved.update)
