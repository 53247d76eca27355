"""A vector whose coordinates use earlier ones, drawn a few coordinates at a time."""

from functools import reduce

from workbench.algebra.collecting import mentions, tidy
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import SIZE, ZERO, Term

_POSITION = t.sym("position")


def by_position(law: Term, variable: Variable) -> Term:
    """A law in i as a function of positions and of the draws so far, at a cost that is free of the size."""
    return ("kernel", t.at_index(_kept_running(law, variable), _POSITION), _POSITION, t.sym(variable.name))


def _kept_running(term: Term, variable: Variable) -> Term:
    """A sum or product over what has been drawn so far is kept up to date, not computed anew."""
    if term[0] not in ("sum", "prod") or not mentions(term, [variable.name]):
        return t.rebuild(term, lambda child: _kept_running(child, variable))
    operator = ("text", "np.add" if term[0] == "sum" else "np.multiply")
    running = ("call", "_Running", operator, by_position(term[1], variable), term[2], SIZE)
    return ("call", "_Running.up_to", running, term[3], t.sym(variable.name))


def last_used(law: Term, variable: Variable) -> Term:
    """The position of the latest coordinate that the law of coordinate i uses."""
    if not mentions(law, [variable.name]):
        return ZERO
    if law[0] in ("at", "sum", "prod"):
        return law[-1]
    found = dict.fromkeys(last_used(child, variable) for child in t.children(law))
    return tidy(reduce(lambda left, right: ("max", left, right), [each for each in found if each != ZERO]))


def reads_only_parent(law: Term, variable: Variable) -> bool:
    """Whether the law of a node of a tree uses no coordinate but its parent's."""
    match law:
        case ("at", variable.name, subscript):
            return subscript in (t.PARENT, t.INDEX)
        case (binder, *_) if binder in t.BINDERS:
            return not mentions(law, [variable.name])
    return all(reads_only_parent(child, variable) for child in t.children(law))
