"""The verdicts on joint claims, as text for a terminal and as plain data for JSON."""

from collections.abc import Iterator
from typing import Any

from workbench.report.joint.spelled_out import Spelling
from workbench.syntax.joint.model import JointStatement, JointWitness
from workbench.theory.joint.joint_claims import RightFormula
from workbench.theory.obligations import Obligation


def joint_details(obligation: Obligation) -> Iterator[tuple[str, str]]:
    """Lines about a derived conditional, or a claim that was not proved, each with its indent."""
    theorem = obligation.theorem
    if theorem is None or not isinstance(theorem.statement, JointStatement):
        if obligation.verdict != "inapplicable":
            yield "", f"{obligation.id} is {obligation.verdict}: {obligation.reason.rstrip('.')}."
        return
    show = Spelling(theorem.statement.model)
    if obligation.id.startswith("conditional."):
        remark = "; no closed form was found for its constant" * bool(obligation.reason)
        yield "", f"{obligation.id}: {show.claim(theorem.statement.says)}{remark}."
    if isinstance(theorem.finding, JointWitness):
        yield "", f"{obligation.id} is refuted: {obligation.reason}."
        yield from (("  ", f"{label}: {text}") for label, text in show.witness(theorem.finding))
        yield from (("  ", f"Remedy (proved): {text}.") for text in _remedies(obligation, show))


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
