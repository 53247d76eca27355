"""What follows from the densities alone: constants, the sufficient statistic, the canonical prior and the update."""

from dataclasses import dataclass, replace
from pathlib import Path

from workbench.display import Displayed
from workbench.language.models import Checkable
from workbench.prover.search import SECONDS, Prover
from workbench.prover.systems.search import prover_for
from workbench.syntax import terms as t
from workbench.syntax.spec import Law, Spec
from workbench.syntax.terms import Term
from workbench.theory.study import study


@dataclass(frozen=True)
class Derivation(Displayed):
    """Everything here is proved by the kernel. What could not be is left out, and `notes` says why."""

    name: str
    title: str
    spec: Spec  # with constants in the densities where they have a closed form, the prior, and the update
    constants: dict[str, Term]  # by role, for the densities that were given without one
    kernels: dict[str, Term]  # those densities
    statistics: tuple[Term, ...]  # the sums, maxima and minima over the observations that the update uses
    canonical: bool  # whether the prior was derived
    notes: tuple[str, ...] = ()


def derive(model: Checkable | str | Path, seconds: float = SECONDS) -> Derivation:
    work = study(model, seconds)
    prover, spec = work.prover, work.prover.spec
    notes, constants, laws = [work.no_prior] if work.no_prior else [], {}, dict(spec.laws)
    for role, law in spec.laws.items():
        theorem = prover.with_constant(role) if law.normalize else None
        if theorem:
            constants[role] = theorem.method["constant"]
            laws[role] = Law(law.drawn, t.div(law.density, constants[role]))
        elif law.normalize:
            notes.append(f"no closed form was found for the constant of the {role}")
    update = _update(prover, notes) if "prior" in spec.laws else None
    sums = [part for term in (update or {}).values() for part in t.walk(term) if part[0] in t.OVER_DATA]
    return Derivation(
        work.model.name,
        work.model.title,
        replace(spec, laws=laws, update=update),
        constants,
        {role: law.density for role, law in spec.laws.items() if law.normalize},
        tuple(dict.fromkeys(sums)),
        "prior" in spec.laws and "prior" not in work.model.spec.laws,
        tuple(notes),
    )


def _update(prover: Prover, notes: list[str]) -> dict[str, Term] | None:
    """The derived update where there is one, since it lets known variables differ by observation; else the claimed."""
    claimed = prover.spec.update
    free = prover if claimed is None else prover_for(replace(prover.spec, update=None), prover.seconds)
    theorem = free.prove("update.conjugate")
    if claimed is not None:
        verdict = prover.decide("update.conjugate").verdict
        notes += [f"the claimed update is {verdict}"] if verdict != "proved" else []
        if theorem is None and verdict == "proved":
            return claimed
    if theorem is None:
        notes.append("no update was found that keeps the posterior in the prior's family")
    return theorem and dict(theorem.method["update"])  # type: ignore[return-value]
