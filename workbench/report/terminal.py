"""Reports and derivations as text for a terminal: the answer first, then the claims, then each one that failed."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from workbench.report.document import Block, Code, Formula, Inline, Paragraph, Reference, Table, say, series
from workbench.report.formulas.breaking import width
from workbench.report.formulas.notation import Notation
from workbench.report.grounds import second_check
from workbench.report.meanings import in_a_sentence
from workbench.report.phrases import as_sentence, worded
from workbench.report.results import derived
from workbench.report.standing import (
    answer,
    heading,
    is_conclusion,
    is_inherited,
    is_limitation,
    limitations,
    mistakes,
    shown,
    title,
)
from workbench.report.stating import printable
from workbench.report.symbol_notes import explained, glossary
from workbench.report.writers.plain import plain
from workbench.syntax.spec import Spec
from workbench.theory.derivation import Derivation
from workbench.theory.obligations import Obligation, Report

if TYPE_CHECKING:
    from workbench.theory.joint.derived_steps import JointDerivation

LONGEST_LEFT = 400  # the width up to which what an unfinished proof left is printed
_MAIN_CONCLUSIONS = ("limit.exists", "limit.sufficient", "limit.conjugate", "pullback.concentrates")


def report_text(report: Report, scripts: bool = False) -> str:
    """With `scripts`, each counterexample is followed by Python that recomputes it without the workbench."""
    claims, text = shown(report), _Text(report.spec)
    computed = [obligation for obligation in claims if not is_conclusion(obligation)]
    groups = [_heading(report.name, report.title) + "\n" + text(answer(report))]
    rows = [_row(report, obligation) for obligation in computed]
    groups.append(
        text([*[Table((), rows)] * bool(rows), *_conclusions(report, claims), *_grounds(report, computed)], "  ")
    )
    for obligation in computed:
        if not is_limitation(obligation) or obligation in limitations(report) or scripts:
            groups.append(_details(report, obligation, scripts, text))
    groups += [text([as_sentence(note, report.spec)]) for note in report.notes if not mistakes(report)]
    return "\n\n".join(group.rstrip() for group in groups if group)


def claim_text(report: Report, obligation: Obligation) -> str:
    """Why a claim was not proved."""
    return "" if is_inherited(obligation) else _details(report, obligation, False, _Text(report.spec))


def derivation_text(derivation: "Derivation | JointDerivation") -> str:
    if not isinstance(derivation, Derivation):
        from workbench.report.joint.appendix import sections

        return f"{_heading(derivation.name, derivation.title)}\n\n{plain(sections(derivation))}"
    text = _Text(derivation.spec)
    groups = [f"{part}:\n{text(blocks, '  ')}" for part, blocks in derived(derivation)]
    notes = [text([say("Note: {}", worded(note, derivation.spec))]) for note in derivation.notes]
    return "\n\n".join([_heading(derivation.name, derivation.title), *groups, *notes])


class _Text:
    """Writes blocks, and explains each symbol once. The model's own names are those of the reader's file."""

    def __init__(self, spec: Spec) -> None:
        self.entries, self.known = glossary(spec, variables=False), set[tuple]()

    def __call__(self, blocks: Sequence[Block], indent: str = "") -> str:
        return plain(explained(blocks, self.entries, self.known), indent)


def _heading(name: str, title: str) -> str:
    return printable(f"{name}: {title.splitlines()[0]}" if title else name)


def _row(report: Report, obligation: Obligation) -> list[Paragraph]:
    remark = ", with a cited step" * bool(obligation.cites)
    if obligation.id in report.refutes:
        remark += ", as the file expects" if obligation.verdict == "refuted" else ", but listed in refutes"
    cells = title(report, obligation.id), obligation.id, obligation.verdict + remark
    return [say("{}", cell) for cell in cells]


def _conclusions(report: Report, claims: list[Obligation]) -> Iterator[Paragraph]:
    """A line for all that follows by citation, and one for each cause that keeps some conclusions from following."""
    conclusions = list(filter(is_conclusion, claims))
    decided = [o for o in conclusions if o.verdict in ("proved", "refuted")]
    if any(o.id.startswith(("limit.", "pullback.")) or report.surprises(o) for o in decided) or decided == claims:
        yield say("Cited, not computed: {}.", _in_short(report, decided))
    for reason in dict.fromkeys(o.reason for o in conclusions if o not in decided):
        group = [o for o in conclusions if o not in decided and o.reason == reason]
        yield say("Since {}, it does not follow that {}.", worded(reason, report.spec), _in_short(report, group))


def _in_short(report: Report, obligations: list[Obligation]) -> list[Inline]:
    main = [o for o in obligations if o.id in _MAIN_CONCLUSIONS or report.surprises(o)] or obligations[:1]
    more = len(obligations) - len(main)
    clauses = [in_a_sentence(heading(report, obligation)) for obligation in main]
    if all(clause.startswith("the limit ") for clause in clauses):
        clauses[1:] = [clause.removeprefix("the limit ") for clause in clauses[1:]]
    return [*series(clauses), f" ({more} more in --json)" * bool(more)]


def _grounds(report: Report, computed: list[Obligation]) -> Iterator[Paragraph]:
    """What the second checker found, and which packs of rules were trusted besides the core."""
    opinions = {o.id: o.opinion for o in computed if o.theorem and o.opinion}
    missed = {claim: opinion for claim, opinion in opinions.items() if not opinion.sizes}
    count = f"{len(opinions) - len(missed)} of {len(opinions)}"
    packs = sorted({pack for o in computed if o.theorem for pack in o.theorem.packs})
    further = f" Further rules used: {', '.join(packs)}." * bool(packs)
    if opinions:
        yield say("A second, numerical check confirms {} verdicts.{}", count, further)
    for claim, opinion in missed.items():
        yield say("{} is {}.", Reference(claim), second_check(report.spec, opinion))


def _details(report: Report, obligation: Obligation, scripts: bool, text: _Text) -> str:
    spec = report.spec
    if obligation.is_joint:
        return _joint_details(report, obligation, text)
    if obligation.verdict == "proved":  # some claims state a formula that was found
        has_formula = obligation.id.startswith(("family.", "likelihood.", "prior.", "update.")) and obligation.reason
        return text([as_sentence(obligation.reason, spec)]) if has_formula else ""
    return _not_proved(report, obligation, scripts, text)


def _not_proved(report: Report, obligation: Obligation, scripts: bool, text: _Text) -> str:
    from workbench.report.refutations import counterexample, meaning, repair
    from workbench.report.witnesses.script import script

    spec = report.spec
    opening = say("{} ({} is {}).", _title(report, obligation), Reference(obligation.id), obligation.verdict)
    blocks = [*counterexample(spec, obligation), *_left_over(spec, obligation), *meaning(report, obligation)]
    blocks += [block for remedy in obligation.remedies for block in repair(obligation, remedy)]
    if scripts and (source := script(obligation.theorem)):
        blocks += [say("To see both sides without the workbench, paste this into Python:"), Code(source)]
    return f"{text([opening])}\n{text(blocks, '  ')}"


def _joint_details(report: Report, obligation: Obligation, text: _Text) -> str:
    """A derived conditional is shown although it is proved."""
    from workbench.report.joint.claim_blocks import in_brief

    is_proved = obligation.verdict == "proved"
    if obligation.verdict == "inapplicable" or (is_proved and not obligation.id.startswith("conditional.")):
        return ""
    words = heading(report, obligation) if is_proved else _title(report, obligation)
    opening = say("{} ({} is {}).", words, Reference(obligation.id), obligation.verdict)
    return f"{text([opening])}\n{plain(in_brief(report, obligation, text.known), '  ')}"


def _title(report: Report, obligation: Obligation) -> str:
    words = heading(report, obligation)
    return words if obligation.verdict == "refuted" else f"It is not decided whether {in_a_sentence(words)}"


def _left_over(spec: Spec, obligation: Obligation) -> list[Block]:
    left = [Notation(spec).tidy(term) for term in obligation.left]
    if not left or sum(map(width, left)) > LONGEST_LEFT:
        return [say("The formula that was left is long; --json has it.")] if left else []
    return [say("These could not be shown equal:" if left[1:] else "What was left:"), *map(Formula, left)]
