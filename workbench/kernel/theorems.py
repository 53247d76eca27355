"""The one door to a verdict: a theorem is made by a fresh run of a certificate, and in no other way."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from typing import Any, cast

from workbench.display import Displayed
from workbench.kernel.failures import Unable
from workbench.kernel.inference import CORE, AnyRule, Choice, infer
from workbench.kernel.lemmas.proof import Advisor, Proof
from workbench.kernel.lemmas.steps import Cited, Step, StoredStep
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Finding, Statement, UpToSize, Verdict, verdict_of
from workbench.syntax.validation import validate

_SEAL = object()


@dataclass(frozen=True)
class Certificate:
    """What the prover hands over: a statement, what it claims to have found, and how. None of it is trusted."""

    statement: Statement
    finding: Finding
    rule: AnyRule
    steps: tuple[StoredStep, ...]

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.finding)


@dataclass(frozen=True, eq=False)
class Argument:
    """A statement, what was found out about it, and how. Reports tell arguments; only a theorem gives a verdict."""

    statement: Statement
    finding: Finding
    rule: AnyRule
    steps: tuple[Step, ...]

    @property
    def spec(self) -> Spec:
        return self.statement.model

    @property
    def claim(self) -> str:
        return self.statement.claim

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.finding)

    @property
    def packs(self) -> tuple[str, ...]:
        """The packs of rules, beyond the core, that it trusts."""
        return tuple(sorted({part.pack for part in self.rule.parts(Choice)} - {CORE}))

    @property
    def citations(self) -> tuple[str, ...]:
        """The published results that its steps apply without proof."""
        return tuple(dict.fromkeys(step.text for step in self.steps if isinstance(step, Cited)))


@dataclass(frozen=True, eq=False)
class Theorem(Argument, Displayed):
    """A statement that the kernel has proved or refuted. Only `run` can make one."""

    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("a Theorem is made only by replaying a certificate")


def run(spec: Spec, claim: str, rule: AnyRule, steps: Sequence[StoredStep]) -> Theorem:
    """The theorem that a rule gives with these steps, in a proof that shares nothing with any other."""
    _validate(spec)
    plan = Advisor(steps)
    proof = Proof(spec, plan)
    result = infer(rule, proof, claim)
    if isinstance(result.finding, UpToSize) and result.finding.size < 2:
        raise Unable("a bound on the size is at least 2")
    plan.require_followed(proof)
    return Theorem(result.statement, result.finding, rule, tuple(proof.steps), _SEAL)


def _validate(spec: Spec) -> None:
    if not spec.is_joint:
        return validate(spec)
    from workbench.syntax.joint.well_formed import validate_joint

    return validate_joint(cast("Any", spec))


def recheck(certificate: Certificate) -> Theorem:
    """The theorem that a certificate announces. Raises `Unable` unless every step holds."""
    statement = certificate.statement
    theorem = run(statement.model, statement.claim, certificate.rule, certificate.steps)
    if (theorem.statement, theorem.finding) != (statement, certificate.finding):
        raise Unable("the proof is of another statement")
    return theorem
