"""One obligation for a reader: its statement in the paper's notation, and its proof, witness or reason."""

from dataclasses import replace
from functools import partial

from workbench.language import terms as t
from workbench.language.kinds import form_of, system_of
from workbench.language.terms import Term
from workbench.report.document import (
    Block,
    Claim,
    Code,
    Fold,
    Formula,
    Inline,
    Items,
    Picture,
    Reference,
    say,
    sentence,
    series,
)
from workbench.report.formulas.display import DOTS, call, equation, listed, rel
from workbench.report.formulas.notation import Notation
from workbench.report.lessons.integrals import routine
from workbench.report.lessons.openings import new_values
from workbench.report.lessons.outline import Lemma, outline
from workbench.report.lessons.proofs import Owners, Telling
from workbench.report.meanings import IF_REFUTED, ROLES, statement
from workbench.report.results import change, for_sample, law_of
from workbench.report.witnesses.reading import Witness, witness_of
from workbench.report.witnesses.script import script
from workbench.theory.obligations import Obligation, Report


def claim(report: Report, obligation: Obligation, told: Owners | None = None) -> Claim:
    stated = _statement(report, obligation)
    return Claim(
        obligation.id, statement(obligation.id), obligation.verdict, stated, _argument(report, obligation, told)
    )


def _statement(report: Report, obligation: Obligation) -> list[Block]:
    spec, show, (role, _, kind) = report.spec, Notation(report.spec), obligation.id.partition(".")
    I, J = show.letter("block", "I", "A"), show.letter("fine", "J", "B")
    if role in spec.laws and kind == "normalized" and not (form := form_of(spec.laws[role])).has_density:
        return [say("At every index and all parameter values, the {} gives a probability law.", form.title)]
    if role in spec.laws and kind == "normalized":
        mass = "finite, positive mass" if spec.laws[role].normalize else "mass 1"
        return [say("At every index and all parameter values, {} is non-negative with {}.", law_of(show, role), mass)]
    if role in spec.laws and kind == "projective":
        f, g, P = (show.letter(key, key, "phi", "psi", "Q") for key in ("ghP" if role == "prior" else "fgP"))
        names = listed(*(("name", name) for name in spec.parameters(role)))
        fine, coarse = (
            call(("sub", P, index), ("given", ("glyph", "dot"), given)) if names[3:] else ("sub", P, index)
            for index, given in ((J, names), (I, call(_between(g, J, I), names)))
        )
        words = "For all indices {}, the law of {} at {} has as its marginal the law at {} (Definition 2):"
        drawn = series([("name", name) for name in spec.laws[role].drawn])
        return [
            say(words, rel(I, "below", J), drawn, J, I),
            Formula(equation(("mul", _between(f, J, I), fine), coarse)),
        ]
    if obligation.id == "update.conjugate" and "prior" in spec.laws:
        return _conjugacy(report, obligation)
    if obligation.id == "update.projective" and "likelihood" in spec.laws:
        f, h, T = (show.letter(key, key, "phi", "psi", "U") for key in "fhT")
        x, y = listed(*(("name", name) for name in spec.laws["likelihood"].drawn)), show.letter("hyper", "y", "Y", "z")
        left = call(_between(h, J, I), call(("sub", T, J), x, y))
        right = call(("sub", T, I), call(_between(f, J, I), x), call(_between(h, J, I), y))
        words = "For all indices {}, data {} and hyperparameters {}, the update {} makes the square (6.3) commute:"
        return [say(words, rel(I, "below", J), x, y, T), Formula(equation(left, right))]
    return [say("{}", sentence(obligation.reason))] if obligation.verdict == "proved" and obligation.reason else []


def _between(letter: Term, fine: Term, coarse: Term) -> Term:
    return ("sub", letter, ("juxtaposed", fine, coarse))


def _conjugacy(report: Report, obligation: Obligation) -> list[Block]:
    spec = report.spec
    update = spec.update or (obligation.theorem.method.get("update") if obligation.theorem else None)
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
    if obligation.reason and not stated:
        blocks.append(say("{}", sentence(obligation.reason)))
    if obligation.left:
        left = [Notation(report.spec).tidy(term) for term in obligation.left]
        blocks += [
            say("What was left:" if len(left) == 1 else "These could not be shown equal:"),
            *routine("Show", *left),
        ]
    if theorem and (witness := witness_of(theorem)):
        blocks += refutation(witness, explained=bool(obligation.reason))
    elif theorem and theorem.verdict == "refuted":
        blocks += _computation(Telling(theorem, obligation.id)) + _pasted(script(theorem))
    elif theorem:
        blocks += Telling(theorem, obligation.id, told).blocks()
    if obligation.rests_on and obligation.verdict == "proved":
        words = "By {}, applied to {}." if obligation.cites and not theorem else "{}It rests on {}."
        blocks.append(
            say(words, "" if theorem else obligation.cites, series(list(map(Reference, obligation.rests_on))))
        )
    elif obligation.cites and not theorem and obligation.verdict == "proved":
        blocks.append(say("By {}.", obligation.cites))
    if obligation.verdict == "refuted" and obligation.id in IF_REFUTED:
        blocks.append(say(IF_REFUTED[obligation.id]))
    for remedy in obligation.remedies:
        words, formulas = change(report.spec, remedy)
        blocks += [say("A remedy: the claim holds if {}{}", words, ":" if formulas else "."), *map(Formula, formulas)]
        blocks.append(
            Fold(say("The proof for the changed model"), Telling(remedy.theorem, obligation.id).blocks(), True)
        )
    return blocks


def refutation(witness: Witness, explained: bool = False) -> list[Block]:
    """With `explained`, the obligation's own reason has been given already."""
    where = f"At size {witness.size}" if system_of(witness.spec).indexed else "At these values"
    opening = f"{where}:" if explained else f"{where}, {witness.summary}."
    rows = [*witness.settings, *((side.label, side.formula) for side in witness.sides)]
    blocks: list[Block] = [
        say("{}", opening),
        Items([[say("{}: {}", label[0].upper() + label[1:], term)] for label, term in rows]),
    ]
    blocks.append(Picture(say("The two sides at the witness."), partial(_draw_sides, witness)))
    return blocks + _computation(Telling(witness.theorem, witness.theorem.claim)) + _pasted(script(witness.theorem))


def _draw_sides(witness: Witness) -> object:
    from workbench.report.figures.sides import draw_sides

    return draw_sides(witness)


def _computation(telling: Telling) -> list[Block]:
    """The steps of the witness's own lemma, which is the last."""
    lemmas = [part for part in outline(telling.theorem.steps) if isinstance(part, Lemma)]
    items = telling.steps(lemmas[-1]) if lemmas else []
    return [Fold(say("How the sides are computed"), [Items(items, numbered=True)])] if items else []


def _pasted(source: str | None) -> list[Block]:
    return (
        [Fold(say("Python that recomputes both sides without the workbench"), [Code(source)], True)] if source else []
    )
