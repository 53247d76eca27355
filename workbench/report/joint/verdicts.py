"""The verdicts on joint claims, as plain data for JSON."""

from typing import Any

from workbench.report.joint.spelled_out import Spelling
from workbench.syntax.joint.model import JointStatement, JointWitness
from workbench.theory.joint.joint_claims import RightFormula
from workbench.theory.obligations import Obligation


def _remedies(obligation: Obligation, show: Spelling) -> list[str]:
    return [show.claim(remedy.says) for remedy in obligation.remedies if isinstance(remedy, RightFormula)]


def joint_fields(obligation: Obligation) -> dict[str, Any]:
    """The fields of an obligation's summary that are written in a joint model's terms."""
    theorem = obligation.theorem
    if theorem is None or not isinstance(theorem.statement, JointStatement):
        return {"says": None, "left": [], "remedies": [], "witness": None}
    show, found = Spelling(theorem.statement.model), theorem.finding
    witness = isinstance(found, JointWitness) and {
        "kind": found.kind,
        "size": found.size,
        "sizes": dict(found.sizes),
        "element": list(found.place),
        "values": {"given": show.point(found.point), "changed": show.point(found.other)},
        "sides": [
            {"label": label, "decimal": side} for label, side in zip(("true", "claimed"), found.sides, strict=True)
        ],
    }
    says = show.claim(theorem.statement.says)
    return {"says": says, "left": [], "remedies": _remedies(obligation, show), "witness": witness or None}
