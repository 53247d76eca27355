"""The condition under which a refuted claim would hold, in words."""

from functools import partial

from workbench.kernel.inference import role_of
from workbench.syntax import amendments as amend
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import ADD, MAX, MIN, Spec
from workbench.syntax.statements import Statement
from workbench.theory.prose import Merge, Prose, Rules, math, prose, separated
from workbench.theory.wording import equations_in_words

_MERGES = {ADD: "Add", MAX: "Max", MIN: "Min"}


def amendment_text(amendment: amend.Amendment, statement: Statement) -> Prose:
    """The condition under which a claim holds. The statement is the one about the amended model."""
    spec, show = statement.model, partial(math, statement.model)
    match amendment:
        case amend.OtherUpdate(update):
            return prose("the update is {}", Rules(spec, update))
        case amend.Divided(_, constant):
            return prose("the density is divided by {}", show(constant))
        case amend.OtherMerges(merges):
            return separated(" and ", [_merge(spec, name) for name in merges])
        case amend.Diagonal(name):
            return prose("{} is diagonal: no entry joins a kept coordinate to a deleted one", show(t.var(name)))
        case amend.AllEqual(name):
            return prose("all {} are equal" + ", on merged blocks too" * system_of(spec).merges, show(t.at(name)))
        case amend.Fixed(name, value):
            return Prose(show(t.var(name), "=", t.num(value)))
        case amend.InTheLikelihood(name, value):
            return prose("the likelihood has {} in place of {}", show(value), show(t.var(name)))
        case amend.Assuming(equations):
            return equations_in_words(spec, equations)
        case amend.Lowered(name, by):
            own = t.var(name)
            words = "{} falls as the size grows: the law has {} in its place, at the sizes where that is in its domain"
            return prose(words, show(own), show(t.sub(own, by)))
        case amend.Atoms(points):
            words = "{} has an atom at {}, which the domain WithAtoms declares"
            return separated(" and ", [prose(words, show(spec[name].term), show(point)) for name, point in points])
        case amend.Narrowed(name, side, cut) if role_of(statement.claim) == "pullback":
            return Prose(show(t.var(name), ">" if side == "low" else "<", t.num(cut)))
    domain = spec[amendment.name].domain
    low, high = show(domain.low or t.neg(t.INFINITE)), show(domain.high or t.INFINITE)
    opening, closing = "(" if domain.low_open else "[", ")" if domain.high_open or not domain.high else "]"
    return prose("{} ranges over {}{}, {}{}", show(t.var(amendment.name)), opening, low, high, closing)


def _merge(spec: Spec, name: str) -> Prose:
    merge, variable = spec[name].merge, math(spec, t.var(name))
    if merge in _MERGES:
        return prose("{} merges by {}", variable, _MERGES[merge])
    return prose("{} merges as {}", variable, Merge(spec, name))
