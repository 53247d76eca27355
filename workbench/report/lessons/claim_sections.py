"""One claim for a reader: what it says, and its proof, its counterexample, or why it is not decided."""

from workbench.kernel.theorems import Argument
from workbench.report.document import Block, Claim, Code, Fold, joined, say
from workbench.report.figures import picture
from workbench.report.formulas.notation import Notation
from workbench.report.lessons.claim_statements import result, stated
from workbench.report.lessons.integral_items import routine
from workbench.report.lessons.outline import Lemma, outline
from workbench.report.lessons.proofs import Owners, Telling
from workbench.report.phrases import as_sentence, referred
from workbench.report.refutations import counterexample, meaning, repair
from workbench.report.standing import heading, is_limitation, shown
from workbench.report.witnesses.script import script
from workbench.report.witnesses.two_sides import as_checked, witness_of
from workbench.theory.obligations import Obligation, Report

_TOLD_OTHERWISE = ("no update", "ratio", "domain")  # witnesses whose two numbers are not what a reader is shown


def claim(report: Report, obligation: Obligation, told: Owners | None = None) -> Claim:
    if obligation.is_joint:
        from workbench.report.joint.claim_blocks import claim_of

        return claim_of(report, obligation)
    statement, verdict = stated(report, obligation), obligation.verdict
    if verdict == "proved":
        argument = _proof(report, obligation, told)
    elif verdict == "refuted":
        statement = [say("The following statement is false:"), *statement] if statement else []
        argument = _refutation(report, obligation)
    else:
        argument = _obstacle(report, obligation, told)
    return Claim(obligation.id, heading(report, obligation), verdict, statement, argument, is_limitation(obligation))


def _proof(report: Report, obligation: Obligation, told: Owners | None) -> list[Block]:
    used = obligation.rests_on
    if obligation.theorem and used:  # the cited conclusions come after all proofs, so name what they rest on
        used = tuple(each.id for each in report.support(obligation.id)[:-1] if each.theorem)
    visible = {each.id for each in shown(report)}
    known = joined([[referred(each, report.spec)] for each in used if each in visible], "; ")
    hypotheses: list[Block] = [say("This uses that {}.", known)] if known else []
    if obligation.theorem is None:
        return [*hypotheses, say("The claim follows by {}, which is cited and not computed.", obligation.cites)]
    return [*hypotheses, *Telling(obligation.theorem, obligation.id, told).blocks(), *result(report, obligation)]


def _obstacle(report: Report, obligation: Obligation, told: Owners | None) -> list[Block]:
    blocks: list[Block] = [as_sentence(obligation.reason, report.spec)] if obligation.reason else []
    if left := [Notation(report.spec).tidy(term) for term in obligation.left]:
        blocks += [say("These could not be shown equal:" if left[1:] else "What was left:"), *routine("Show", *left)]
    return blocks + (Telling(obligation.theorem, obligation.id, told).blocks() if obligation.theorem else [])


def _refutation(report: Report, obligation: Obligation) -> list[Block]:
    blocks, witness = counterexample(report.spec, obligation), witness_of(obligation.theorem)
    if witness and witness.kind not in _TOLD_OTHERWISE:
        blocks.append(picture(say("The last two rows of the table, which should be equal."), "sides", witness))
    blocks += _computation(obligation.theorem) if obligation.theorem else []
    blocks += meaning(report, obligation)
    for remedy in obligation.remedies:
        proof = Telling(remedy.theorem, obligation.id).blocks()
        blocks += [*repair(obligation, remedy), Fold(say("The proof for the changed model"), proof, algebra=True)]
    return blocks


def _computation(theorem: Argument) -> list[Block]:
    """The steps of the witness's own lemma, which is the last, and a script that repeats them."""
    lemmas, source = [part for part in outline(theorem.steps) if isinstance(part, Lemma)], script(theorem)
    blocks = Telling(as_checked(theorem), theorem.claim).computation(lemmas[-1]) if lemmas else []
    pasted = say("Python that recomputes it without the workbench")
    return blocks + ([Fold(pasted, [Code(source)], algebra=True)] if source else [])
