"""How the workbench's objects display in Jupyter: as Markdown with formulas in TeX, or as plain text."""

from functools import singledispatch
from typing import Any

from workbench.kernel.theorems import Theorem
from workbench.language.joint.joining import joint_of
from workbench.language.models import Checkable
from workbench.report.document import Block, Claim, Fold, Formula, say, sentence
from workbench.report.formulas.nodes import DOTS, Display, equation, listed
from workbench.report.joint import appendix
from workbench.report.lessons.claim_sections import claim
from workbench.report.lessons.pages import derivations, verdicts
from workbench.report.lessons.setting import about, model_blocks
from workbench.report.meanings import statement
from workbench.report.phrases import as_sentence
from workbench.report.results import derived
from workbench.report.standing import answer, shown
from workbench.report.symbol_notes import explained, glossary
from workbench.report.writers.plain import markdown, plain
from workbench.theory.derivation import Derivation
from workbench.theory.joint.derived_steps import JointDerivation
from workbench.theory.obligations import Obligation, Report
from workbench.theory.wording import finding

MOST_ENTRIES = 8  # of a vector, or of each side of a matrix


def mimebundle(thing: object) -> dict[str, str]:
    blocks = _blocks(thing)
    return {"text/markdown": markdown(blocks), "text/plain": plain(blocks)}


@singledispatch
def _blocks(thing: Any) -> list[Block]:
    """A posterior, or a process: that has no hyperparameters until it is asked at an index."""
    seen = f"{thing.n:g} observation" + "s" * (thing.n != 1)
    opening = say("{} of {}, after {}.", type(thing).__name__, thing.model.name, seen)
    values = vars(thing)["hyperparameters"]._asdict() if "hyperparameters" in vars(thing) else {}
    return [opening, *(Formula(equation(("name", name.rstrip("_")), _array(value))) for name, value in values.items())]


def _array(value: Any) -> Display:
    if not getattr(value, "ndim", 0):
        return ("decimal", f"{value:.6g}")
    entries = [
        *map(_array, value[:MOST_ENTRIES]),
        *[listed(DOTS) if value.ndim > 1 else DOTS] * (len(value) > MOST_ENTRIES),
    ]
    return ("rows", *entries) if value.ndim > 1 else listed(*entries, brackets="()")


@_blocks.register
def _model(model: Checkable) -> list[Block]:
    blocks = appendix.model_blocks(joint_of(model)) if model.is_joint else model_blocks(model.spec)
    return [*about(model.title, model.spec), *blocks]


@_blocks.register
def _report(report: Report) -> list[Block]:
    failed = derivations(report, [o for o in shown(report) if o.verdict != "proved" and (o.theorem or not o.rests_on)])
    proofs = derivations(report, [o for o in shown(report) if o.verdict == "proved" and o.theorem])
    notes = [as_sentence(note, report.spec) for note in report.notes]
    folded = [Fold(say("The proofs"), proofs, algebra=True)] if proofs else []
    return [
        *about(report.title or report.name, report.spec),
        *answer(report),
        verdicts(report),
        *explained([*notes, *failed, *folded], glossary(report.spec, variables=False)),
    ]


@_blocks.register
def _obligation(obligation: Obligation) -> list[Block]:
    if obligation.theorem:
        return [claim(Report("", "", obligation.theorem.spec, [obligation]), obligation)]
    words = [
        say("{}", sentence(words))
        for words in (obligation.reason, obligation.cites and f"by {obligation.cites}")
        if words
    ]
    return [Claim(obligation.id, statement(obligation.id), obligation.verdict, [], words)]


@_blocks.register
def _theorem(theorem: Theorem) -> list[Block]:
    return _obligation(Obligation(theorem.claim, theorem.verdict, finding(theorem), theorem))


@_blocks.register
def _derivation(derivation: Derivation) -> list[Block]:
    blocks: list[Block] = []
    for title, own in derived(derivation):
        blocks += [say("{}:", title), *own]
    return [*blocks, *(say("{}", sentence(note)) for note in derivation.notes)]


@_blocks.register
def _joint_derivation(derivation: JointDerivation) -> list[Block]:
    return [*appendix.sections(derivation)]
