"""A formula by way of the kernel's normal form, in which sums and ratios of gamma functions cancel."""

from workbench.algebra.quoting import quote
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.sympy_bridge import factored
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.scope import Layout
from workbench.prover.exploring import as_model_term, loosely, scratch
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def reduced(spec: Spec, term: Term, layout: Layout | None = None) -> Term:
    """The same value, at any size past the coordinates that the model singles out. Raises `Unable` if it has none."""
    view = loosely(Declaring(scratch(spec, layout=layout), [variable.name for variable in spec.variables]))
    value = view.number(term, view.generic[0] if t.has_index(term) else None)
    plain = as_model_term(quote(value), view.scope.layout)
    return plain if t.tag(plain) == "add" else factored(plain, Signs(spec))
