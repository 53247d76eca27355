"""Scratch work: evaluating a model at symbolic size, to make proposals that the kernel then checks."""

from workbench.algebra.quoting import with_rest_as
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.layouts import head_length
from workbench.kernel.lemmas.scope import REST, Layout, Scope
from workbench.kernel.lemmas.views import Reader
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def scratch(spec: Spec, tail: int = 0, layout: Layout | None = None) -> Reader:
    """At a size past the first coordinates that a formula singles out."""
    scope = Scope(spec, layout or (Layout(1) if spec.system == "None" else Layout(head_length(spec), 1, tail)))
    scope.divide([()])
    return Reader(scope)


def loosely(view: Declaring) -> Declaring:
    """With the coordinates of joint domains left independent, so that formulas keep their symmetry."""
    view.keeps_totals = False
    return view


def as_model_term(term: Term, layout: Layout) -> Term:
    """A term of the proof's, with the size of the rest written by the model's own size."""
    return with_rest_as(term, t.add(t.SIZE, t.num(-layout.head - layout.tail)))


def about_all_coordinates(term: Term) -> Term:
    """A term of the proof's, in the last coordinate and the others, as one in coordinate i and all of them."""
    match term:
        case ("at", name, _):
            return t.at(name)
        case ("sum", body, _, _):
            return t.sub(t.fold("sum", about_all_coordinates(body)), about_all_coordinates(body))
        case ("prod", body, _, _):
            return t.div(t.fold("prod", about_all_coordinates(body)), about_all_coordinates(body))
    if term == REST:
        return t.add(t.SIZE, t.MINUS_ONE)
    changed = t.rebuild(term, about_all_coordinates)
    return t.add(*t.children(changed)) if t.tag(term) == "add" else changed
