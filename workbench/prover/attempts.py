"""Attempts at a proof, and the failures that end one attempt but not the search."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.inference import AnyRule, infer
from workbench.kernel.lemmas.proof import Advisor, Proof
from workbench.kernel.theorems import Certificate, Theorem, recheck
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec

Proposal = TypeVar("Proposal")
# A search that trips over an odd formula has no proposal, which is no reason to end the check.
FAILURES = (Unable, Impossible, ArithmeticError, LookupError, RuntimeError, ValueError)


class InternalFault(RuntimeWarning):
    """A fault in the workbench itself. It costs the user one attempt, and it fails the tests."""


@contextmanager
def reporting_faults() -> Iterator[None]:
    """Turn an error that only a fault in the prover can cause into a warning, and give up the attempt."""
    try:
        yield
    except (TypeError, AttributeError) as fault:
        warnings.warn(f"an attempt was given up after a fault in the prover: {fault!r}", InternalFault, stacklevel=3)


def as_unable(failure: Exception) -> Unable:
    """A failure whose reason a user can read."""
    if isinstance(failure, Unable):
        return failure
    if not isinstance(failure, ModelError):
        return Unable("the prover has no method for a formula of this model")
    if "not part of the model language" in str(failure):
        return Unable("a formula that the proof needs has no closed form")
    return Unable(f"the formula that was derived cannot be used, since {failure}")


def safely(proposals: Iterable[Proposal], failures: list[Unable]) -> Iterator[Proposal]:
    """The proposals made before the search that makes them fails."""
    try:
        for proposal in proposals:  # noqa: UP028 (`yield from` would close a search that a later stage resumes)
            yield proposal
    except FAILURES as failure:
        failures.extend([failure] if isinstance(failure, Unable) else [])


def attempt(spec: Spec, claim: str, rule: AnyRule, advisor: Advisor, lemmas: dict | None = None) -> Certificate:
    """Try a rule, with the advisor choosing each step. The attempts on one model may share their `lemmas`."""
    proof = Proof(spec, advisor, lemmas)
    result = infer(rule, proof, claim)
    return Certificate(result.statement, result.finding, rule, tuple(step.stored() for step in proof.steps))


@dataclass(frozen=True)
class Outcome:
    """A certificate if one was found, and what stopped the first attempt at a proof for every size, if anything did."""

    certificate: Certificate | None
    failure: Unable | None = None

    @cached_property
    def theorem(self) -> Theorem | None:
        """What the kernel makes of the certificate, in a replay that shares nothing with the search."""
        try:
            return recheck(self.certificate) if self.certificate else None
        except FAILURES as failure:
            warnings.warn(f"a certificate of the prover's did not replay: {failure!r}", InternalFault, stacklevel=3)
            return None

    @property
    def verdict(self) -> str:
        return self.theorem.verdict if self.theorem else "unknown"
