"""The provers for one model, shared by everything that is asked about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.kernel.failures import OutOfTime, Unable, time_limit
from workbench.language.loading import load
from workbench.language.models import Checkable
from workbench.prover.attempts import FAILURES, Outcome, as_unable, reporting_faults
from workbench.prover.search import SECONDS, Prover
from workbench.prover.systems.choice import prover_for
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import Claim, claims_of
from workbench.theory.obligations import Obligation, is_picked
from workbench.theory.prose import Cause, Prose
from workbench.theory.reasons import why_undecided

_OF_A_GUESS = ("prior.normalized", "update.conjugate")  # true of the canonical prior, if its range was found rightly


@dataclass(frozen=True)
class Study:
    """`prover` works on the model with its canonical prior, if it was given none. `no_prior` says why that failed."""

    model: Checkable
    prover: Prover
    no_prior: str = ""

    def obligations(self, thorough: bool = False, only: Sequence[str] = ("*",)) -> list[Obligation]:
        """The claims that the kernel decides from the densities, each with the second checker's opinion."""
        found: dict[str, Obligation] = {}
        claims = claims_of(self.prover.spec)
        needed = [claim.needs for claim in claims if claim.needs and is_picked(claim.id, only)]
        for claim in (claim for claim in claims if is_picked(claim.id, [*only, *needed])):
            is_moot = claim.needs in found and found[claim.needs].verdict == "refuted"
            moot = Obligation(claim.id, "inapplicable", Prose(Cause(claim.needs, "refuted")))
            obligation = moot if is_moot else self._obligation(claim).rechecked(thorough)
            is_disputed = obligation.opinion is not None and obligation.opinion.objection is not None
            if obligation.verdict == "proved" or is_disputed or not claim.remark:
                found[claim.id] = obligation
        return list(found.values())

    def _obligation(self, claim: Claim) -> Obligation:
        if self.no_prior and claim.id.startswith(("prior", "update")):
            return Obligation(claim.id, "unknown", self.no_prior)
        outcome = Outcome(self.prover.prove(claim.id)) if claim.remark else self.prover.decide(claim.id)
        if outcome.verdict != "refuted":
            return Obligation.of(claim.id, outcome)
        if claim.id in _OF_A_GUESS and "prior" not in self.model.spec.laws:
            return Obligation(claim.id, "unknown", "the derived prior fails this, which says nothing of the model")
        from workbench.theory.diagnosis import remedies

        return Obligation.of(claim.id, outcome, remedies(self.prover, claim.id) if claim.of_the_laws else ())


def loaded(model: Checkable | str | Path) -> Checkable:
    """`model` may also be a path or a bundled name."""
    model = load(model) if isinstance(model, str | Path) else model
    if not isinstance(model, Checkable):
        raise ModelError(f"expected a Model, a Family or the path of a model file, not {type(model).__name__}")
    return model


def study(model: Checkable | str | Path, seconds: float = SECONDS) -> Study:
    model = loaded(model)
    if model.is_joint:
        raise ModelError(f"{model.name} is a joint model, and this is for a Model or a Family")
    known = model.__dict__.setdefault("_studies", {})
    if seconds not in known:
        known[seconds] = _begin(model, seconds)
    return known[seconds]


def _begin(model: Checkable, seconds: float) -> Study:
    prover = prover_for(model.spec, seconds)
    if "likelihood" not in model.spec.laws or "prior" in model.spec.laws:
        return Study(model, prover)
    try:
        density = prover.density("likelihood")
        if density is None:
            raise Unable("the likelihood's normalising constant has no closed form")
        with time_limit(2 * seconds), reporting_faults():
            return Study(model, prover_for(prover.with_canonical_prior(density), seconds))
        raise Unable("the search failed")
    except OutOfTime:
        return Study(model, prover, "no canonical prior was derived: the search took too long")
    except FAILURES as failure:
        return Study(model, prover, f"no canonical prior was derived: {why_undecided(as_unable(failure))}")
