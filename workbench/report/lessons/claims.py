"""One obligation for a reader: its statement in the paper's notation, and its proof, witness or reason."""

from dataclasses import replace

from workbench.report.document import (
    Block,
    Claim,
    Code,
    Fold,
    Formula,
    Inline,
    Items,
    Reference,
    say,
    sentence,
    series,
)
from workbench.report.formulas.nodes import DOTS, Display, call, children, equation, listed, rel
from workbench.report.formulas.notation import Notation
from workbench.report.joint.claim_blocks import claim_of
from workbench.report.lessons.integral_items import routine
from workbench.report.lessons.openings import new_values
from workbench.report.lessons.outline import Lemma, outline
from workbench.report.lessons.proofs import Owners, Telling
from workbench.report.meanings import ROLES, statement
from workbench.report.refutations import counterexample, meaning, repair
from workbench.report.results import for_sample, law_of
from workbench.report.witnesses.script import script
from workbench.syntax import terms as t
from workbench.syntax.kinds import form_of
from workbench.theory.obligations import Obligation, Report


def claim(report: Report, obligation: Obligation, told: Owners | None = None) -> Claim:
    if obligation.is_joint:
        return claim_of(report, obligation)
    argument = _argument(report, obligation, told) + _sources(obligation) + _afterwords(report, obligation)
    return Claim(obligation.id, statement(obligation.id), obligation.verdict, _statement(report, obligation), argument)


def _statement(report: Report, obligation: Obligation) -> list[Block]:
    laws, show, (role, _, kind) = report.spec.laws, Notation(report.spec), obligation.id.partition(".")
    if role in laws and kind in ("normalized", "projective"):
        return _normalization(show, role) if kind == "normalized" else _projectivity(show, role)
    if obligation.id == "update.conjugate" and "prior" in laws:
        return _conjugacy(report, obligation)
    if obligation.id == "update.projective" and "likelihood" in laws:
        return _update_square(show)
    return [say("{}", sentence(obligation.reason))] if obligation.verdict == "proved" and obligation.reason else []


def _normalization(show: Notation, role: str) -> list[Block]:
    law = show.spec.laws[role]
    if not form_of(law).has_density:
        return [say("At every index and all parameter values, the {} gives a probability law.", form_of(law).title)]
    mass = "finite, positive mass" if law.normalize else "mass 1"
    return [say("At every index and all parameter values, {} is non-negative with {}.", law_of(show, role), mass)]


def _indices(show: Notation) -> tuple[Display, Display]:
    return show.letter("block", "I", "A"), show.letter("fine", "J", "B")


def _projectivity(show: Notation, role: str) -> list[Block]:
    I, J = _indices(show)
    f, g, P = (show.letter(key, key, "phi", "psi", "Q") for key in ("ghP" if role == "prior" else "fgP"))
    names = listed(*(("name", name) for name in show.spec.parameters(role)))
    fine, coarse = (
        call(("sub", P, index), ("given", ("glyph", "dot"), given)) if children(names) else ("sub", P, index)
        for index, given in ((J, names), (I, call(_between(g, J, I), names)))
    )
    words = "For all indices {}, the law of {} at {} has as its marginal the law at {} (Definition 2):"
    drawn = series([("name", name) for name in show.spec.laws[role].drawn])
    return [say(words, rel(I, "below", J), drawn, J, I), Formula(equation(("mul", _between(f, J, I), fine), coarse))]


def _update_square(show: Notation) -> list[Block]:
    (I, J), (f, h, T) = _indices(show), (show.letter(key, key, "phi", "psi", "U") for key in "fhT")
    x, y = listed(*(("name", name) for name in show.spec.laws["likelihood"].drawn)), show.letter("hyper", *"yYz")
    left = call(_between(h, J, I), call(("sub", T, J), x, y))
    right = call(("sub", T, I), call(_between(f, J, I), x), call(_between(h, J, I), y))
    words = "For all indices {}, data {} and hyperparameters {}, the update {} makes the square (6.3) commute:"
    return [say(words, rel(I, "below", J), x, y, T), Formula(equation(left, right))]


def _between(letter: Display, fine: Display, coarse: Display) -> Display:
    return ("sub", letter, ("juxtaposed", fine, coarse))


def _conjugacy(report: Report, obligation: Obligation) -> list[Block]:
    spec = report.spec
    update = spec.update or (obligation.theorem.statement.update if obligation.theorem else None)
    show = Notation(spec)
    data = [("sup", ("name", spec.laws["likelihood"].drawn[0]), end) for end in (t.ONE, show.count)]
    seen: list[Inline] = ["after any ", show.count, " observations ", listed(data[0], DOTS, data[1])]
    if not update:
        return [say("At every index and {}, the posterior is a member of the prior's family.", seen)]
    words = "At every index and {}, the posterior is the prior at the {}hyperparameters"
    rules = new_values(for_sample(replace(spec, update=dict(update))), update)
    return [say(words, seen, "claimed " if spec.update else ""), *map(Formula, rules)]


def _argument(report: Report, obligation: Obligation, told: Owners | None) -> list[Block]:
    theorem, blocks = obligation.theorem, list[Block]()
    stated = obligation.verdict == "proved" and not obligation.id.startswith((*ROLES, "update.conj", "update.proj"))
    if obligation.reason and not stated and obligation.verdict != "refuted":
        blocks.append(say("{}", sentence(obligation.reason)))
    if obligation.left:
        left = [Notation(report.spec).tidy(term) for term in obligation.left]
        blocks += [
            say("What was left:" if len(left) == 1 else "These could not be shown equal:"),
            *routine("Show", *left),
        ]
    if theorem and theorem.verdict == "refuted":
        blocks += counterexample(report.spec, obligation)
        blocks += _computation(Telling(theorem, obligation.id)) + _pasted(script(theorem))
    elif theorem:
        blocks += Telling(theorem, obligation.id, told).blocks()
    return blocks


def _sources(obligation: Obligation) -> list[Block]:
    """A computed claim tells what it cites among its steps."""
    hypotheses = series(list(map(Reference, obligation.rests_on)))
    if obligation.verdict != "proved":
        return []
    if obligation.cites and not obligation.theorem:
        return [say("By {}{}.", obligation.cites, [", applied to ", *hypotheses] if hypotheses else [])]
    return [say("It rests on {}.", hypotheses)] if hypotheses else []


def _afterwords(report: Report, obligation: Obligation) -> list[Block]:
    """What a refutation means, and what would mend it."""
    blocks = meaning(report, obligation)
    for remedy in obligation.remedies:
        proof = Telling(remedy.theorem, obligation.id).blocks()
        blocks += [*repair(obligation, remedy), Fold(say("The proof for the changed model"), proof, algebra=True)]
    return blocks


def _computation(telling: Telling) -> list[Block]:
    """The steps of the witness's own lemma, which is the last."""
    lemmas = [part for part in outline(telling.theorem.steps) if isinstance(part, Lemma)]
    items = telling.steps(lemmas[-1]) if lemmas else []
    return [Fold(say("How the sides are computed"), [Items(items, numbered=True)])] if items else []


def _pasted(source: str | None) -> list[Block]:
    summary = say("Python that recomputes both sides without the workbench")
    return [Fold(summary, [Code(source)], algebra=True)] if source else []
