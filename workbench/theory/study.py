"""The provers for one model, shared by everything that is asked about it."""

from dataclasses import dataclass, replace
from pathlib import Path

from workbench.kernel.errors import OutOfTime, Unable, time_limit
from workbench.language.loading import load
from workbench.language.models import Checkable
from workbench.prover.attempts import FAILURES
from workbench.prover.search import SECONDS, Outcome, Prover
from workbench.prover.systems.search import prover_for, with_derived_prior
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import Claim, claims_of
from workbench.theory.diagnosis import remedies
from workbench.theory.obligations import Obligation

_OF_A_GUESS = ("prior.normalized", "update.conjugate")  # true of the canonical prior, if its range was found rightly


@dataclass(frozen=True)
class Study:
    """`prover` works on the model with its canonical prior, if it was given none. `no_prior` says why that failed."""

    model: Checkable
    prover: Prover
    no_prior: str = ""

    def obligations(self) -> list[Obligation]:
        """The claims that the kernel decides from the densities."""
        found = ((claim, self._obligation(claim)) for claim in claims_of(self.prover.spec))
        return [obligation for claim, obligation in found if obligation.verdict == "proved" or not claim.remark]

    def _verdict(self, claim: str) -> str:
        verdict, guessed = self.prover.decide(claim).verdict, "prior" not in self.model.spec.laws
        return "unknown" if verdict == "refuted" and guessed and claim in _OF_A_GUESS else verdict

    def _obligation(self, claim: Claim) -> Obligation:
        if self.no_prior and claim.id.startswith(("prior", "update")):
            return Obligation(claim.id, "unknown", self.no_prior)
        if claim.remark:
            return self._told(claim, Outcome(self.prover.prove(claim.id)))
        if claim.needs and self._verdict(claim.needs) == "refuted":
            return Obligation(claim.id, "inapplicable", f"{claim.needs} is refuted")
        if self.prover.decide(claim.id).verdict != self._verdict(claim.id):
            return Obligation(claim.id, "unknown", "the derived prior fails this, which says nothing of the model")
        return self._told(claim, self.prover.decide(claim.id))

    def _told(self, claim: Claim, outcome: Outcome) -> Obligation:
        """With its remedies, what its proof found, and the theorem that this last cited."""
        mendable = outcome.verdict == "refuted" and claim.of_the_laws
        obligation = Obligation.of(claim.id, outcome, remedies(self.prover, claim.id) if mendable else ())
        if outcome.theorem is None:
            return obligation
        cited = next((step.shown["text"] for step in reversed(outcome.theorem.steps) if step.rule == "cite"), "")
        return replace(obligation, reason=self.prover.finding(outcome.theorem) or obligation.reason, cites=cited)


def study(model: Checkable | str | Path, seconds: float = SECONDS) -> Study:
    """`model` may also be a path or a bundled name."""
    model = load(model) if isinstance(model, str | Path) else model
    if not isinstance(model, Checkable):
        raise ModelError(f"expected a Model, a Family or the path of a model file, not {type(model).__name__}")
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
        with time_limit(2 * seconds):
            return Study(model, prover_for(with_derived_prior(prover, density), seconds))
    except (*FAILURES, OutOfTime) as failure:
        return Study(model, prover, f"no canonical prior was derived: {str(failure) or 'the search took too long'}")
