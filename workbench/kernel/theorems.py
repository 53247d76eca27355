"""The one door to a verdict: a theorem is made by a fresh run of a certificate, and in no other way."""

from collections.abc import Mapping, Sequence
from dataclasses import InitVar, dataclass

from workbench.display import Displayed
from workbench.kernel.errors import Unable
from workbench.kernel.inference import CORE, AnyRule, Choice, infer
from workbench.kernel.lemmas.proof import Advisor, Proof, Step
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Finding, Statement, UpToSize, Verdict, verdict_of
from workbench.syntax.validation import validate

StoredStep = Mapping[str, object]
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
        return tuple(dict.fromkeys(step.shown["text"] for step in self.steps if step.rule == "cite"))


@dataclass(frozen=True, eq=False)
class Theorem(Argument, Displayed):
    """A statement that the kernel has proved or refuted. Only `run` can make one."""

    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("a Theorem is made only by replaying a certificate")


class _Recorded(Advisor):
    def __init__(self, steps: Sequence[StoredStep]) -> None:
        self.steps = [Step(str(step["rule"]), {k: v for k, v in step.items() if k != "rule"}) for step in steps]

    def planned(self, number: int) -> Step | None:
        return self.steps[number] if number < len(self.steps) else None


def run(spec: Spec, claim: str, rule: AnyRule, steps: Sequence[StoredStep]) -> Theorem:
    """The theorem that a rule gives with these steps, in a proof that shares nothing with any other."""
    validate(spec)
    proof = Proof(spec, _Recorded(steps))
    result = infer(rule, proof, claim)
    if isinstance(result.finding, UpToSize) and result.finding.size < 2:
        raise Unable("a bound on the size is at least 2")
    if [_outline(step.rule, step.args) for step in proof.steps[: len(steps)]] != [
        _outline(s["rule"], s) for s in steps
    ]:
        raise Unable("its steps are not those of the proof")
    return Theorem(result.statement, result.finding, rule, tuple(proof.steps), _SEAL)


def recheck(certificate: Certificate) -> Theorem:
    """The theorem that a certificate announces. Raises `Unable` unless every step holds."""
    statement = certificate.statement
    theorem = run(statement.model, statement.claim, certificate.rule, certificate.steps)
    if (theorem.statement, theorem.finding) != (statement, certificate.finding):
        raise Unable("the proof is of another statement")
    return theorem


def _outline(rule: object, args: StoredStep) -> tuple[object, ...]:
    """What the kernel writes into a step; the rest it reads and checks."""
    return rule, *(args.get(key) for key in ("name", "layout", "sign", "conditions"))
