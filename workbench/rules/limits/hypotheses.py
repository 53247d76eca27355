"""What the rules for the limit theorems' hypotheses share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from workbench.kernel.claims.laws import Method, normalized
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof, Setup
from workbench.kernel.lemmas.views import View
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

Check = Callable[[], Any]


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
    for layout in covering(proof.spec, list(names), tail, 2 if tail else 1, None, list(terms)):
        proof.lemma(name, layout, statement, key)


def witness_tail(spec: Spec, method: Method) -> int:
    """The coordinates that a witness touches. It projects by one step, or by the number of its `steps`."""
    steps = method.get("steps", 1)
    if not isinstance(steps, int) or not 1 <= steps < method["size"]:
        raise Unable("a witness projects to a smaller index")
    return tail_of(step_of(spec)) + steps - 1


def coarser(view: View, method: Method) -> View:
    for _ in range(method.get("steps", 1)):
        view = projected(view, step_of(view.scope.spec))
    return view


def unbounded(method: Method) -> Method:
    """A method that a proof for every size may build on."""
    if "up_to" in method:
        raise Unable("a part of the proof holds at some sizes only")
    for part in method.values():
        if isinstance(part, Mapping):
            unbounded(part)
    return method


def likelihood_of(proof: Proof, method: Method) -> Term:
    """With its constant, which the method `mass` shows to be right."""
    law = proof.spec.laws["likelihood"]
    if not law.normalize:
        return law.density
    normalized(proof, "likelihood", unbounded(method["mass"]))
    return t.div(law.density, method["mass"]["constant"])
