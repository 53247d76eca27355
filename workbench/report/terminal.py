"""Reports and derivations as plain text."""

import textwrap
from collections.abc import Iterable, Iterator

from workbench.report.formulas.nodes import Display
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.text import text
from workbench.report.grounds import grounds
from workbench.report.meanings import IF_REFUTED, ROLES
from workbench.report.results import change, derived
from workbench.report.stating import printable
from workbench.report.witnesses.script import script
from workbench.report.witnesses.two_sides import Witness, witness_of
from workbench.syntax.kinds import system_of
from workbench.theory.derivation import Derivation
from workbench.theory.obligations import Obligation, Report

WIDTH = 118
LONGEST_LEFT = 600  # characters of what an unfinished proof left


def report_text(report: Report) -> str:
    """A table of verdicts, and then whatever is to be said about each claim that was not proved."""
    width = max(len(obligation.id) for obligation in report)
    lines = [_heading(report.name, report.title)]
    lines += [f"  {o.id:{width}}  {o.verdict:12}  {_remark(report, o)}".rstrip() for o in report]
    for obligation in report:
        details = list(_details(report, obligation))
        lines += ["", *details] if details else []
    notes = [line for note in report.notes for line in wrapped(f"Note: {note}")]
    return printable("\n".join([*lines, *([""] if notes else []), *notes]))


def claim_text(report: Report, obligation: Obligation) -> str:
    """Why a claim was not proved."""
    return printable("\n".join(_details(report, obligation)))


def derivation_text(derivation: Derivation) -> str:
    lines = [_heading(derivation.name, derivation.title)]
    for title, formulas in derived(derivation):
        lines += ["", f"{title}:", *(line for formula in formulas for line in wrapped(text(formula), "  ", "      "))]
    return printable("\n".join([*lines, *(f"\nNote: {note}" for note in derivation.notes)]))


def wrapped(words: str, first: str = "", later: str | None = None) -> list[str]:
    later = first + "  " if later is None else later
    return textwrap.wrap(
        words, WIDTH, initial_indent=first, subsequent_indent=later, break_long_words=False, break_on_hyphens=False
    )


def _heading(name: str, title: str) -> str:
    return f"{name}: {title.splitlines()[0]}" if title else name


def _is_inherited(obligation: Obligation) -> bool:
    """Undecided only because a hypothesis is."""
    return obligation.verdict == "unknown" and bool(obligation.cites and obligation.rests_on)


def _remark(report: Report, obligation: Obligation) -> str:
    if obligation.verdict == "inapplicable" or _is_inherited(obligation):
        return obligation.reason
    remarks = ["as `refutes` expects" if obligation.verdict == "refuted" else "but listed in `refutes`"]
    remarks = remarks if obligation.id in report.refutes else []
    return "; ".join([*remarks, *grounds(report.spec, obligation)])


def _details(report: Report, obligation: Obligation) -> Iterator[str]:
    if obligation.is_joint:
        from workbench.report.joint.verdicts import joint_details

        yield from (
            line for indent, words in joint_details(obligation) for line in wrapped(words, indent, indent + "    ")
        )
        return
    if obligation.verdict == "proved" and obligation.reason and obligation.id.startswith((*ROLES, "update.")):
        yield from wrapped(f"{obligation.id}: {obligation.reason}.")  # what the proof found besides
    if obligation.verdict in ("proved", "inapplicable") or _is_inherited(obligation):
        return
    witness = witness_of(obligation.theorem)
    where = f" at size {witness.size}" if witness and system_of(witness.spec).indexed else ""
    why = obligation.reason or (witness.summary if witness else "")
    yield from wrapped(f"{obligation.id} is {obligation.verdict}{where}: {why}".rstrip(".: ") + ".")
    yield from _witness(witness) if witness else ()
    labels = ["left over"] if len(obligation.left) == 1 else ["one side", "the other"]
    yield from _aligned(zip(labels, map(Notation(report.spec).tidy, obligation.left), strict=False), LONGEST_LEFT)
    if obligation.verdict == "refuted" and obligation.id in IF_REFUTED:
        yield from wrapped(IF_REFUTED[obligation.id], "  ", "  ")
    for remedy in obligation.remedies:
        words, formulas = change(remedy)
        yield from wrapped(f"Remedy (proved): it holds if {words}{':' if formulas else '.'}", "  ", "      ")
        yield from (line for formula in formulas for line in wrapped(text(formula), "      "))
    if source := script(obligation.theorem):
        yield from ("  To see both sides without the workbench, paste this into Python:", "", source)


def _witness(witness: Witness) -> Iterator[str]:
    yield from _aligned([*witness.settings, *((side.label, side.formula) for side in witness.sides)])


def _aligned(rows: Iterable[tuple[str, Display]], longest: int | None = None) -> Iterator[str]:
    rows = list(rows)
    width = max((len(label) for label, _ in rows), default=0) + 2
    for label, formula in rows:
        shown = textwrap.shorten(text(formula), longest, placeholder=" ...") if longest else text(formula)
        yield from wrapped(shown, f"  {label + ':':{width}}", " " * (width + 4))
