"""What the kernel does for a published form: its normal form, in which gamma functions cancel, and its lemmas."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from workbench.algebra.quoting import quote
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.sympy_bridge import factored
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof, Setup
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader, View
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def holds(
    spec: Spec,
    check: Callable[[Proof, View], None],
    drawn: Sequence[str],
    formulas: Sequence[Term],
    tail: int = 0,
    least: int = 1,
) -> bool:
    """Whether a check of the `formulas` passes at each size from `least` on, for almost all values of `drawn`."""
    proof, names = Proof(spec, Search()), [variable.name for variable in spec.variables]

    def setup(reader: Reader) -> Callable[[], None]:
        return partial(check, proof, Declaring(reader, names, drawn))

    return passes(proof, covering(spec, names, tail, least, extra=formulas), setup)


def passes(proof: Proof, layouts: Iterable[Layout], setup: Setup) -> bool:
    try:
        for layout in layouts:
            proof.lemma("a published form", layout, setup)
    except FAILURES:
        return False
    return True


def reduced(spec: Spec, term: Term, layout: Layout | None = None) -> Term:
    """The same value, at any size past the coordinates that the model singles out. Raises `Unable` if it has none."""
    view = loosely(Declaring(scratch(spec, layout=layout), [variable.name for variable in spec.variables]))
    value = view.number(term, view.generic[0] if t.has_index(term) else None)
    plain = as_model_term(quote(value), view.scope.layout)
    return plain if t.tag(plain) == "add" else factored(plain, Signs(spec))
