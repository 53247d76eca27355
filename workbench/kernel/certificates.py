"""Certificates: a theorem as JSON, and its replay by the kernel alone. Nothing in one is run or evaluated as code."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from workbench.kernel.errors import Impossible, Unable
from workbench.kernel.goals import Theorem, establish
from workbench.kernel.lemmas.proof import Advisor, Step
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec
from workbench.syntax.terms import from_json
from workbench.syntax.validation import validate

FORMAT, VERSION = "conjugate-workbench certificate", 1


class CertificateError(ValueError):
    """A certificate that does not hold. The message names the cause."""


def checksum(certificate: Mapping[str, Any]) -> str:
    """Detects damage, and edits that happen to leave a valid proof. Soundness does not rest on it."""
    body = {key: value for key, value in certificate.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def certify(theorem: Theorem, name: str) -> dict[str, Any]:
    certificate = {
        "format": FORMAT,
        "version": VERSION,
        "name": name,
        "hash": theorem.spec.digest,
        "claim": theorem.claim,
        "verdict": theorem.verdict,
        "model": theorem.spec.to_json(),
        "method": dict(theorem.method),
        "steps": [step.stored() for step in theorem.steps],
    }
    return {**certificate, "checksum": checksum(certificate)}


class _Recorded(Advisor):
    def __init__(self, steps: tuple[dict[str, Any], ...]) -> None:
        self.steps = [
            Step(step["rule"], {key: value for key, value in step.items() if key != "rule"}) for step in steps
        ]

    def planned(self, number: int) -> Step | None:
        return self.steps[number] if number < len(self.steps) else None


def replay(certificate: Any) -> Theorem:
    """Recheck a certificate, as `json.load` gives it."""
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise CertificateError("not a certificate")
    if certificate.get("version") != VERSION:
        raise CertificateError(f"format version {certificate.get('version')!r}; this release reads version {VERSION}")
    if certificate.get("checksum") != checksum(certificate):
        raise CertificateError("it was changed after it was written: the checksum differs")
    try:
        return _recheck(from_json(certificate))
    except (Unable, Impossible, ModelError) as failure:
        raise CertificateError(f"a step does not hold: {failure}") from None
    except CertificateError:
        raise
    except (LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, ValueError) as failure:
        raise CertificateError(f"malformed: {failure!r}") from None


def _recheck(certificate: dict[str, Any]) -> Theorem:
    spec = Spec.from_json(certificate["model"])
    if spec.digest != certificate["hash"]:
        raise CertificateError("the model is not the one that the hash names")
    validate(spec)
    theorem = establish(spec, certificate["claim"], certificate["method"], _Recorded(certificate["steps"]))
    if theorem.verdict != certificate["verdict"]:
        raise CertificateError(f"its steps give the verdict {theorem.verdict}, not {certificate['verdict']}")
    stored = [_outline(step["rule"], step) for step in certificate["steps"]]
    if [_outline(step.rule, step.args) for step in theorem.steps] != stored:
        raise CertificateError("its steps are not those of the proof")
    return theorem


def _outline(rule: str, args: Mapping[str, Any]) -> tuple[Any, ...]:
    """What the kernel writes into a step; the rest it reads and checks."""
    return rule, *(args.get(key) for key in ("name", "layout", "sign", "conditions"))
