"""Certificates as JSON, and their replay. Nothing in one is run or evaluated as code."""

import hashlib
import json
import pkgutil
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from workbench.kernel.claims import law_witnesses, masses, update_witnesses  # noqa: F401 (they define the core's rules)
from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.inference import CORE, AnyRule, Choice, Rule
from workbench.kernel.theorems import Argument, Theorem, run
from workbench.syntax import records, statements
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.terms import from_json

FORMAT, VERSION = "conjugate-workbench certificate", 2
_PLUGINS = (
    "workbench.rules"  # the packs, and the reader of version 1, are loaded only for a certificate that needs them
)
_PLAIN = {kind.__name__: kind for kind in (Domain, Variable, *statements.RECORDS)}


class CertificateError(ValueError):
    """A certificate that does not hold. The message names the cause."""


def checksum(certificate: Mapping[str, object]) -> str:
    """Detects damage, and edits that happen to leave a valid proof. Soundness does not rest on it."""
    body = {key: value for key, value in certificate.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def certify(theorem: Argument, name: str) -> dict[str, Any]:
    """The certificate of a theorem about the model with this name, ready for `json.dump`."""
    certificate = {
        "format": FORMAT,
        "version": VERSION,
        "name": name,
        "hash": theorem.statement.digest,
        "claim": theorem.claim,
        "verdict": theorem.verdict,
        "model": theorem.spec.to_json(),
        "details": theorem.statement.details(),
        "rule": records.to_json(theorem.rule, _name_of),
        "steps": [step.stored() for step in theorem.steps],
    }
    return {**certificate, "checksum": checksum(certificate)}


def replay(certificate: object) -> Theorem:
    """Recheck a certificate, as `json.load` gives it."""
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise CertificateError("not a certificate")
    if certificate.get("version") not in (1, VERSION):
        raise CertificateError(f"format version {certificate.get('version')!r}; this release reads 1 and {VERSION}")
    if certificate.get("checksum") != checksum(certificate):
        raise CertificateError("it was changed after it was written: the checksum differs")
    theorem = theorem_of(certificate)
    if certificate["version"] == 1:  # it hashed the model alone
        is_as_stated = certificate.get("hash") == theorem.spec.digest
    else:
        shown = theorem.statement
        is_as_stated = (certificate.get("hash"), certificate.get("details")) == (shown.digest, shown.details())
    if not is_as_stated:
        raise CertificateError("what it proves is not the statement that the hash names")
    return theorem


def theorem_of(certificate: Mapping[str, Any]) -> Theorem:
    """What a certificate's rule and steps show about its model, whatever its hash says."""
    try:
        spec, claim = _model_of(certificate["model"]), certificate["claim"]
        theorem = run(spec, claim, _rule(spec, claim, certificate), from_json(certificate["steps"]))
        verdict = certificate["verdict"]
    except (Unable, Impossible, ModelError) as failure:
        raise CertificateError(f"a step does not hold: {failure}") from None
    except (LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, ValueError) as failure:
        raise CertificateError(f"malformed: {failure!r}") from None
    if certificate["version"] > 1 and len(theorem.steps) != len(certificate["steps"]):  # version 1 had fewer lemmas
        raise CertificateError("a step does not hold: its steps are not those of the proof")
    if theorem.verdict != verdict:
        raise CertificateError(f"its steps give the verdict {theorem.verdict}, not {verdict}")
    return theorem


def _model_of(tree: dict[str, Any]) -> Spec:
    if "plates" not in tree:
        return Spec.from_json(tree)
    from workbench.syntax.joint.model import JointSpec

    return JointSpec.from_json(tree)


def _rule(spec: Spec, claim: str, certificate: Mapping[str, Any]) -> AnyRule:
    if certificate["version"] == 1:
        return import_module(f"{_PLUGINS}.version_1").rule_of(spec, claim, from_json(certificate["method"]))
    rule = records.from_json(certificate["rule"], _class_of)
    if not isinstance(rule, Rule):
        raise TypeError("it names no rule")
    return rule


def _name_of(kind: type) -> str:
    return f"{kind.pack}.{kind.__name__}" if issubclass(kind, Choice) else kind.__name__


def _class_of(name: str) -> type:
    pack, dot, _ = name.partition(".")
    if not dot:
        return _PLAIN.get(name) or import_module("workbench.syntax.joint.model").RECORDS[name]
    if name not in Choice.by_name and pack != CORE:
        _load(pack)
    return Choice.by_name[name]


def _load(pack: str) -> None:
    packs = [found.name for found in pkgutil.iter_modules(import_module(_PLUGINS).__path__) if found.ispkg]
    if pack not in packs:
        raise Unable(f"it needs the pack of rules {pack!r}, which this release does not have")
    for module in pkgutil.iter_modules(import_module(f"{_PLUGINS}.{pack}").__path__):
        import_module(f"{_PLUGINS}.{pack}.{module.name}")
