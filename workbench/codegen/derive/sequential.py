"""A vector whose coordinates use earlier ones, drawn a few coordinates at a time."""

from functools import reduce

from workbench.algebra.collecting import tidy
from workbench.algebra.term_parts import mentions
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import SIZE, ZERO, Term

_POSITION = t.sym("position")


def by_position(law: Term, variable: Variable) -> Term:
    """A law in i as a function of positions and of the draws so far, at a cost that is free of the size."""
    return t.node("kernel", t.at_index(_kept_running(law, variable), _POSITION), _POSITION, t.sym(variable.name))


def _kept_running(term: Term, variable: Variable) -> Term:
    """A sum or product over what has been drawn so far is kept up to date, not computed anew."""
    match term:
        case ("sum" | "prod" as fold, body, start, stop) if mentions(term, [variable.name]):
            operator: Term = ("text", "np.add" if fold == "sum" else "np.multiply")
            running = t.call("_Running", operator, by_position(body, variable), start, SIZE)
            return t.call("_Running.up_to", running, stop, t.sym(variable.name))
    return t.rebuild(term, lambda child: _kept_running(child, variable))


def last_used(law: Term, variable: Variable) -> Term:
    """The position of the latest coordinate that the law of coordinate i uses."""
    if not mentions(law, [variable.name]):
        return ZERO
    if t.tag(law) in ("at", "sum", "prod"):
        return t.children(law)[-1]
    found = dict.fromkeys(last_used(child, variable) for child in t.children(law))
    return tidy(reduce(lambda left, right: t.node("max", left, right), [each for each in found if each != ZERO]))


def reads_only_parent(law: Term, variable: Variable) -> bool:
    """Whether the law of a node of a tree uses no coordinate but its parent's."""
    match law:
        case ("at", variable.name, subscript):
            return subscript in (t.PARENT, t.INDEX)
        case (binder, *_) if binder in t.BINDERS:
            return not mentions(law, [variable.name])
    return all(reads_only_parent(child, variable) for child in t.children(law))
