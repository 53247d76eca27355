"""The provers for one model, shared by everything that is asked about it."""

from dataclasses import dataclass
from pathlib import Path

from workbench.kernel.errors import OutOfTime, Unable, time_limit
from workbench.kernel.systems.trees import split_of
from workbench.language.errors import ModelError
from workbench.language.extensions import uses
from workbench.language.loading import load
from workbench.language.models import Checkable
from workbench.prover.canonical import with_canonical_prior
from workbench.prover.search import FAILURES, SECONDS, Prover
from workbench.prover.systems.search import prover_for
from workbench.theory.diagnosis import remedies
from workbench.theory.findings import with_findings
from workbench.theory.obligations import Obligation

_OF_AN_UPDATE = ("update.projective", "update.predictive")
_OF_A_GUESS = ("prior.normalized", "update.conjugate")  # true of the canonical prior, if its range was found rightly


@dataclass(frozen=True)
class Study:
    """`prover` works on the model with its canonical prior, if it was given none. `no_prior` says why that failed."""

    model: Checkable
    prover: Prover
    no_prior: str = ""

    def obligations(self) -> list[Obligation]:
        """The claims that the kernel decides from the densities."""
        spec = self.prover.spec
        roles = ["family"] if "family" in spec.laws else ["likelihood", "prior"]
        claims = [f"{role}.{kind}" for role in roles for kind in ("normalized", "projective")]
        claims += ["update.conjugate", "update.projective"] if len(roles) > 1 else []
        claims += ["update.predictive"] if len(roles) > 1 and uses(spec, "levy") else []
        found = [self._obligation(claim) for claim in ["projectors.compose"] * bool(spec.listing) + claims]
        return found + self._conditions(roles[-1])

    def _conditions(self, role: str) -> list[Obligation]:
        """The condition for a Dirichlet process, where the law is one to which it applies."""
        claim, spec = f"{role}.beta_splits", self.prover.spec
        theorem = role in spec.laws and split_of(spec, role) and self.prover.prove(claim)
        return [with_findings(Obligation(claim, "proved", theorem=theorem), theorem)] if theorem else []

    def _verdict(self, claim: str) -> str:
        verdict, guessed = self.prover.decide(claim).verdict, "prior" not in self.model.spec.laws
        return "unknown" if verdict == "refuted" and guessed and claim in _OF_A_GUESS else verdict

    def _obligation(self, claim: str) -> Obligation:
        if self.no_prior and claim.startswith(("prior", "update")):
            return Obligation(claim, "unknown", self.no_prior)
        if claim in _OF_AN_UPDATE and self._verdict("update.conjugate") == "refuted":
            return Obligation(claim, "inapplicable", "update.conjugate is refuted")
        outcome = self.prover.decide(claim)
        if outcome.verdict != self._verdict(claim):
            return Obligation(claim, "unknown", "the derived prior fails this, which says nothing of the model")
        mendable = outcome.verdict == "refuted" and claim != "projectors.compose"
        obligation = Obligation.of(claim, outcome, remedies(self.prover, claim) if mendable else ())
        return with_findings(obligation, outcome.theorem) if outcome.theorem else obligation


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
            return Study(model, prover_for(with_canonical_prior(model.spec, density), seconds))
    except (*FAILURES, OutOfTime) as failure:
        return Study(model, prover, f"no canonical prior was derived: {str(failure) or 'the search took too long'}")
