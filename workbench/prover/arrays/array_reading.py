"""A model with arrays at any values of its variables, and the way from such values back to formulas."""

from workbench.algebra.quoting import quote, quote_combination, with_rest_as
from workbench.kernel.claims.updates import observed_by
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.lemmas.views import Reader
from workbench.rules.arrays.array_masses import ANY_SIZE
from workbench.rules.arrays.array_updates import with_a_sample
from workbench.rules.arrays.array_values import ArrayView
from workbench.rules.arrays.typed_words import Array
from workbench.syntax import terms as t
from workbench.syntax.arrays import identity
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Update
from workbench.syntax.terms import Term


def free_view(spec: Spec, own: tuple[str, ...] | None = None) -> ArrayView:
    """With a sample in which each observation has its `own` variables: by default, all that it may."""
    scope = Scope(spec, ANY_SIZE)
    scope.divide([()])
    if own is None:
        own = observed_by(spec) if "prior" in spec.laws else ()
    return with_a_sample(Reader(scope), own)


def integration_order(spec: Spec, role: str) -> tuple[str, ...]:
    """The drawn vectors and matrices: first the real ones, which are usually normal given the definite ones."""
    arrays = [name for name in reversed(spec.laws[role].drawn) if spec[name].shape != "scalar"]
    return tuple(sorted(arrays, key=lambda name: spec[name].domain.kind == "definite"))


def as_formula(quoted: Term) -> Term:
    """A quoted value of a free view, in the model's own terms."""
    return with_rest_as(quoted, t.SIZE)


def multiplied_out(view: ArrayView, update: Update) -> list[Term]:
    """The rules of an update, with nothing in their sums over the observations but what varies."""
    values = [view.new_value(name, rule) for name, rule in update.items()]
    return [formula_of_array(value) if isinstance(value, Array) else as_formula(quote(value)) for value in values]


def formula_of_array(array: Array) -> Term:
    """It is the number 0 if the array is."""
    return as_formula(quote_combination(array.rows.length.algebra, array.parts, identity(array.rows.axis)))
