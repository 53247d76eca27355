"""What the rules for the limit theorems' hypotheses share."""

from collections.abc import Callable, Iterable

from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof, Setup
from workbench.kernel.lemmas.views import View
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

Check = Callable[[], object]
_OF_ALL_COORDINATES = (*t.BINDERS, "size", "multigamma", "matrix", "eye")


def at_every_size(
    proof: Proof,
    name: str,
    statement: Setup,
    names: Iterable[str],
    terms: Iterable[Term] = (),
    tail: int = 0,
    key: Term | None = None,
) -> None:
    """A lemma about these terms and variables, each named once for each copy. With a `tail`, about one step."""
    for layout in covering(proof.spec, list(names), tail, 2 if tail else 1, extra=list(terms)):
        proof.lemma(name, layout, statement, key)


def witness_tail(spec: Spec, size: int, steps: int) -> int:
    """The number of coordinates that a witness touches, when it projects by so many steps."""
    if not isinstance(steps, int) or not 1 <= steps < size:
        raise Unable("a witness projects to a smaller index")
    return tail_of(step_of(spec)) + steps - 1


def coarser(view: View, steps: int) -> View:
    for _ in range(steps):
        view = projected(view, step_of(view.scope.spec))
    return view


def is_local(term: Term) -> bool:
    """Whether a formula speaks of coordinate i alone, so that it means the same at every index."""
    match term:
        case ("at", _, index):
            return index == t.INDEX
    return t.tag(term) not in _OF_ALL_COORDINATES and all(map(is_local, t.children(term)))


def local(term: Term) -> Term:
    """The formula, if it is local."""
    if not is_local(term):
        raise Unable("the law of a coordinate depends on the others, or on their number")
    return term
