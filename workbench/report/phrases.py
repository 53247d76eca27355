"""The sentences of reasons, notes and remedies, with their formulas typeset and their claims put in words."""

from dataclasses import replace

from workbench.report.document import Inline, Paragraph, Reference, joined, say, sentence, series
from workbench.report.formulas.nodes import Display, as_term, call, equation, listed, name, rel
from workbench.report.formulas.nodes import replace as put
from workbench.report.formulas.notation import Notation
from workbench.report.meanings import denial, in_a_sentence, statement
from workbench.report.results import update_rules
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, RIGHT, Spec
from workbench.syntax.statements import Pullback
from workbench.syntax.terms import Term
from workbench.theory.prose import Cause, Math, Merge, Part, Rules, StatedValues, parts_of


def worded(words: Part, spec: Spec) -> list[Inline]:
    """`spec` is the model whose claims the words may name."""
    return [each for part in parts_of(words) if part != "" for each in _inline(part, spec)]


def as_sentence(words: str, spec: Spec) -> Paragraph:
    """With a capital and a full stop."""
    parts = worded(words, spec)
    if parts and isinstance(first := parts[0], str):
        parts[0] = sentence(first)[0] + first[1:]
    elif parts and isinstance(first, Reference):
        parts[0] = replace(first, words=first.words[:1].upper() + first.words[1:])
    return say("{}" if words.endswith(".") else "{}.", parts)


def referred(claim: str, spec: Spec) -> Reference:
    """A link that reads as the claim itself, to follow "that" or "since"."""
    return Reference(claim, words=in_a_sentence(statement(claim, spec)))


def _inline(part: Part, spec: Spec) -> list[Inline]:
    match part:
        case Math(own, (term,)) if not isinstance(term, str):
            return [Notation(own).tidy(term)]
        case Math(own, chain):
            return [Notation(own).tidy(rel(*chain))]
        case Rules(own, update):
            return joined([[rule] for rule in update_rules(replace(own, update=dict(update)))], "; ")
        case Merge(own, variable):
            return [Notation(own)(rel(listed(LEFT, RIGHT, brackets="()"), "->", own[variable].merge))]
        case StatedValues(own, pullback):
            show = Notation(own)
            values = joined([_stated(show, pullback, *pair) for pair in pullback.values.items()], ", ")
            free = own.in_order(t.names(t.add(*pullback.values.values())))
            return values + ([" for any ", *series([show.domain(each) for each in free])] if free else [])
        case Cause(claim, "refuted"):
            return [Reference(claim, words=in_a_sentence(denial(claim, spec)))]
        case Cause(claim, _):
            return ["it is not decided whether ", referred(claim, spec)]
    return [str(part)]


def _stated(show: Notation, pullback: Pullback, variable: str, value: Term) -> list[Inline]:
    """A matrix is a function of two points. A vector is one of a position or a time, or it is a measure."""
    shape, first, second = show.spec[variable].shape, t.sym("s"), t.sym("t")

    def at(*points: Display) -> Display:
        return show.tidy(equation(call(name(variable), *points), as_term(put(value, {t.INDEX: second}))))

    if shape == "matrix":
        return [at(first, second), " at any two points ", show(first), " and ", show(second)]
    if shape == "scalar" or pullback.space in ("square-summable", "finitely many"):
        return [show.tidy(equation(show.spec[variable].term, value))]
    if pullback.space == "continuous":
        return [at(second), " at each time ", show(second)]
    return ["the base measure ", at(listed(t.neg(t.INFINITE), second, brackets="(]")), " at each point ", show(second)]
