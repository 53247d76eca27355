"""How a model stands: which claims matter to a reader, which refutations are mistakes, and the answer in words."""

from workbench.report.document import Inline, Paragraph, Reference, Verdict, joined, say
from workbench.report.meanings import LIMITATIONS, ROLES, SUBSPACES, denial, in_a_sentence, statement
from workbench.syntax.kinds import system_of
from workbench.theory.index_words import counted
from workbench.theory.obligations import Obligation, Report

_ABOUT_INDICES = ("limit", "projectors", "pullback", "posterior", "censored", "parameters")


def shown(report: Report) -> list[Obligation]:
    """Without an index system, the claims about projections and limits say nothing, unless one of them fails."""
    if system_of(report.spec).indexed:
        return list(report)

    def is_idle(obligation: Obligation) -> bool:
        role, _, kind = obligation.id.partition(".")
        is_moot = obligation.verdict in ("proved", "inapplicable") or is_inherited(obligation)
        return (role in _ABOUT_INDICES or kind == "projective") and is_moot and not report.surprises(obligation)

    return [obligation for obligation in report if not is_idle(obligation)] or list(report)


def is_inherited(obligation: Obligation) -> bool:
    """Whether it is undecided only because a hypothesis is."""
    return obligation.verdict == "unknown" and bool(obligation.cites and obligation.rests_on)


def is_conclusion(obligation: Obligation) -> bool:
    """Whether its verdict comes from the others', and nothing was computed for it."""
    return obligation.theorem is None and (bool(obligation.cites) or obligation.verdict == "inapplicable")


def is_limitation(obligation: Obligation) -> bool:
    """Whether it is refuted, as it may be for a correct model."""
    return obligation.verdict == "refuted" and obligation.id in LIMITATIONS


def verdict(obligation: Obligation) -> Verdict:
    return Verdict(obligation.verdict, is_limitation(obligation))


def title(report: Report, claim: str) -> str:
    """What a claim says of this model."""
    return _with_subspace(report, statement(claim, report.spec))


def heading(report: Report, obligation: Obligation) -> str:
    """What was found: the claim, or its denial."""
    return _with_subspace(
        report, (denial if obligation.verdict == "refuted" else statement)(obligation.id, report.spec)
    )


def _with_subspace(report: Report, words: str) -> str:
    stated = (o.theorem.statement.pullback for o in report if o.theorem)
    return next((words.replace("the subspace", SUBSPACES[each.space]) for each in stated if each), words)


def mistakes(report: Report) -> list[Obligation]:
    return [o for o in report if o.verdict == "refuted" and not is_limitation(o) and not is_conclusion(o)]


def limitations(report: Report) -> list[Obligation]:
    """Those that are not another face of an earlier one."""
    found = list(filter(is_limitation, report))
    return [o for o in found if not set(o.echoes) & {other.id for other in found}]


def undecided(report: Report) -> list[Obligation]:
    return [o for o in report if o.verdict in ("unknown", "bounded") and not is_inherited(o)]


def answer(report: Report) -> list[Paragraph]:
    """The verdicts in a few sentences, the worst first. They speak of computed claims only."""

    def found(obligations: list[Obligation]) -> list[Inline]:
        return joined([[Reference(o.id, words=in_a_sentence(heading(report, o)))] for o in obligations], "; ")

    has_sizes = system_of(report.spec).indexed or report.spec.is_joint
    scope = " at every index" if report.spec.listing else " for every size" * has_sizes
    unexpected = [o for o in report if o.verdict == "proved" and report.surprises(o)]
    lists = {
        "What fails: {}.": found(mistakes(report)),
        "Not decided: whether {}.": found(undecided(report)),
        f"Proved{scope}: {{}}.": joined([[clause] for clause in _proved(report)], "; "),
        "A limitation, and no mistake: {}.": found(limitations(report)),
        "The file expects a refutation, but {}.": found(unexpected),
    }
    return [say(words, parts) for words, parts in lists.items() if parts]


def _proved(report: Report) -> list[str]:
    """The main results, each in a clause."""
    claims = [o.id for o in shown(report) if o.verdict == "proved" and o.theorem]
    clauses: list[str] = []
    laws = {role: [kind for kind in ("normalized", "projective") if f"{role}.{kind}" in claims] for role in ROLES}
    if laws["likelihood"] == laws["prior"] != []:
        both = "projective " * ("projective" in laws["prior"]) + "probability laws" * ("normalized" in laws["prior"])
        clauses.append(f"the likelihood and the prior are {both.strip()}")
    else:
        for role, kinds in laws.items():
            whole = f"the {role} is a projective probability law"
            clauses += [whole] if kinds[1:] else [in_a_sentence(title(report, f"{role}.{kind}")) for kind in kinds]
    main = [claim for claim in claims if claim in ("update.conjugate", "update.projective")]
    main += [claim for claim in claims if claim.startswith("joint.")]
    clauses += [in_a_sentence(title(report, claim)) for claim in main]
    if conditionals := sum(claim.startswith("conditional.") for claim in claims):
        clauses.append(counted(conditionals, "conditionals").replace(" ", " full "))
    if own := sum(claim.startswith("claim.") for claim in claims):
        clauses.append(f"{counted(own, 'claims')} of the model's author")
    return clauses or [in_a_sentence(title(report, claim)) for claim in claims]
