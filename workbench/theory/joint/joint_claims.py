"""The obligations of a joint model, and those that the `claims` of an ordinary model add."""

from dataclasses import dataclass, field, replace

from workbench.kernel.theorems import Theorem
from workbench.language.joint.joining import joint_of
from workbench.language.models import Checkable
from workbench.syntax.errors import ModelError
from workbench.syntax.joint.claims import Claim, Conditional, Expectation, Marginal, Normalized, Seating
from workbench.syntax.joint.model import NORMALIZED, JointStatement, JointWitness
from workbench.theory.joint.derived_steps import EntryStep, JointDerivation
from workbench.theory.joint.deriving import Deriving, deriving
from workbench.theory.obligations import Obligation, Report
from workbench.theory.reasons import in_plain_words

_FAULTS = {
    "ratio": "between two values of the entry, the true density changes by the factor {0}, and the claimed one by {1}",
    "mass": "the claimed density has mass {1}",
    "seating": "of two places for the item, the first has the chance {0}, and the claim gives it {1}",
    "value": "the true value is {0}, and the claimed one is {1}",
    "order": "swapping two entries changes the density from {1} to {0}",
}


@dataclass(frozen=True)
class RightFormula:
    """A remedy for a refuted claim: the same kind of claim, with the formula that was derived. `theorem` proves it."""

    theorem: Theorem = field(repr=False)
    text: str = "the claim has the formula that was derived"

    @property
    def says(self) -> Claim:
        assert isinstance(self.theorem.statement, JointStatement) and self.theorem.statement.says is not None
        return self.theorem.statement.says


def check_joint(model: Checkable, seconds: float, thorough: bool) -> Report:
    work = deriving(joint_of(model), seconds)
    normalized = _decided(work, NORMALIZED, Normalized()).rechecked(thorough)
    conditionals = [_conditional(work, name).rechecked(thorough) for name in work.spec.latent]
    obligations = [normalized, *conditionals, *_claims(work, normalized, thorough)]
    for claim in sorted(set(model.refutes) - {obligation.id for obligation in obligations}):
        raise ModelError(f"{model.name}: `refutes` names {claim!r}, which is no claim of this model")
    return Report(model.name, model.title, work.spec, obligations, model.refutes)


def own_claims(model: Checkable, seconds: float, thorough: bool) -> list[Obligation]:
    """Those of an ordinary `Family` or `Model`. An expectation rests on the joint's being normalized."""
    work = deriving(joint_of(model), seconds)
    if not any(isinstance(says, Expectation) for says in work.spec.claims.values()):
        return _claims(work, None, thorough)
    normalized = _decided(work, NORMALIZED, Normalized()).rechecked(thorough)
    return [normalized, *_claims(work, normalized, thorough)]


def derive_joint(model: Checkable, seconds: float) -> JointDerivation:
    return deriving(joint_of(model), seconds).derivation(model.name, model.title)


def _claims(work: Deriving, normalized: Obligation | None, thorough: bool) -> list[Obligation]:
    found = []
    for key, says in work.spec.claims.items():
        needs = [normalized] if normalized and isinstance(says, Expectation) else []
        if any(each.verdict != "proved" for each in needs):
            found.append(Obligation(f"claim.{key}", "unknown").given(*needs))
        else:
            found.append(_decided(work, f"claim.{key}", says).given(*needs).rechecked(thorough))
    return found


def _decided(work: Deriving, claim: str, says: Claim) -> Obligation:
    outcome = work.prover.decide(claim, says)
    theorem = outcome.theorem
    if theorem is None:
        return Obligation(
            claim, "unknown", f"no proof and no witness were found: {in_plain_words(str(outcome.failure))}"
        )
    if not isinstance(theorem.finding, JointWitness):
        return Obligation(claim, "proved", theorem=theorem)
    right = _right_formula(work, says)
    remedies = (RightFormula(right),) if right else ()
    return Obligation(claim, "refuted", _fault(says, theorem.finding), theorem, remedies=remedies)  # type: ignore[arg-type]


def _fault(says: Claim, witness: JointWitness) -> str:
    if isinstance(says, Normalized):
        fault = "is negative: {0}" if witness.kind == "negative" else "has mass {0}"
        return f"the family of {witness.variable} {fault.format(*witness.sides)}"
    return _FAULTS[witness.kind].format(*witness.sides)


def _right_formula(work: Deriving, says: Claim) -> Theorem | None:
    match says:
        case Conditional(name, without=without) | Seating(name, without=without):
            step = work.unchecked_step(name, without)
            return step.theorem if step else None
        case Marginal(without):
            density = work.marginal(without)
            return density and work.proved(replace(says, density=density)).theorem
        case Expectation(formula):
            value = work.mean(formula)
            return value and work.proved(replace(says, value=value)).theorem
    return None


def _conditional(work: Deriving, name: str) -> Obligation:
    """A partition whose blocks' variables cannot be integrated out has no seating rule in closed form."""
    claim, without = f"conditional.{name}", work.usual_without(name)
    step = work.unchecked_step(name, without)
    if step is None:
        return Obligation(claim, "unknown", in_plain_words(work.failures[name, work.spec.in_order(without)]))
    is_open = isinstance(step, EntryStep) and step.constant is None
    return Obligation(claim, "proved", "up to a constant, for which no closed form was found" * is_open, step.theorem)
