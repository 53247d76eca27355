"""A report as plain data, for JSON."""

from typing import Any

from workbench.audit import Opinion
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.text import text
from workbench.report.witnesses.point import Entries, matrix_rows, shape_of
from workbench.report.witnesses.script import script
from workbench.report.witnesses.two_sides import Witness, sizes_of_arrays, witness_of
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.theory.obligations import Obligation, Report


def summary(report: Report) -> dict[str, Any]:
    show = Notation(report.spec)
    return {
        "name": report.name,
        "title": report.title,
        "hash": report.spec.digest,
        "obligations": [_obligation(obligation, show) for obligation in report],
        "notes": list(map(str, report.notes)),
    }


def _obligation(obligation: Obligation, show: Notation) -> dict[str, Any]:
    witness = None if obligation.is_joint else witness_of(obligation.theorem)
    common = {
        "id": obligation.id,
        "verdict": obligation.verdict,
        "reason": str(obligation.reason or (witness.summary if witness else "")),
        "rests_on": list(obligation.rests_on),
        "basis": obligation.basis,
        "cites": obligation.cites,
        "hash": obligation.theorem and obligation.theorem.statement.digest,
        "packs": list(obligation.theorem.packs if obligation.theorem else ()),
        "second_check": obligation.opinion and _opinion(obligation.opinion),
    }
    if obligation.is_joint:
        from workbench.report.joint.verdicts import joint_fields

        return common | joint_fields(obligation)
    return common | {
        "left": [text(show.tidy(term)) for term in obligation.left],
        "remedies": [str(remedy.text) for remedy in obligation.remedies],
        "witness": _witness(witness) if witness else _bare_witness(obligation),
    }


def _opinion(opinion: Opinion) -> dict[str, Any]:
    objection = opinion.objection and str(opinion.objection)
    return {"confirmed_at": list(opinion.sizes), "not_confirmed": opinion.reason or None, "objection": objection}


def _bare_witness(obligation: Obligation) -> dict[str, Any] | None:
    """One whose values and sides the reason gives."""
    theorem = obligation.theorem
    if theorem is None or not isinstance(theorem.finding, statements.Witness):
        return None
    return {"kind": theorem.finding.kind, "size": theorem.finding.size, "python": script(theorem)}


def _witness(witness: Witness) -> dict[str, Any]:
    values = {
        tag or "given": {name: _value(shape_of(witness.spec, name), entries) for name, entries in part.items()}
        for tag, part in witness.values.items()
    }
    sides = [{"label": s.label, "exact": s.exact and text(s.exact), "decimal": s.decimal} for s in witness.sides]
    sizes = sizes_of_arrays(witness.stated)
    return {
        "kind": witness.kind,
        "size": sizes[0][1] if sizes else witness.size,
        **({"dimensions": dict(sizes[1:])} if sizes else {}),
        "values": values,
        "sides": sides,
        "python": script(witness.stated if sizes else witness.theorem),
    }


def _value(shape: str, entries: Entries) -> Any:
    """Exact fractions, as text. A vector is keyed by position, with "others" for a value that the rest share."""
    if shape == "matrix":
        return [[str(t.number(entry)) for entry in row] for row in matrix_rows(entries)]
    shown = {str(place[0]) if place else "others": str(t.number(value)) for place, value in entries.items()}
    return shown["others"] if shape == "scalar" else shown
