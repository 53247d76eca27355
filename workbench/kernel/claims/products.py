"""The mass of a density whose coordinates are independent, given the drawn scalars."""

from collections.abc import Sequence
from typing import Any

from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.claims.projection import Fibre
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term


def check_independent(spec: Spec, drawn: tuple[str, ...], outside: Term, each: Term) -> None:
    """Raise unless `outside` uses no drawn vector, `each` only their coordinate i, and no domain joins two."""
    vectors = {name for name in drawn if spec[name].shape != "scalar"}
    check_term(spec, outside)

    def own_coordinate(term: Term) -> bool:
        match term:
            case ("at", _, t.INDEX):
                return True
        is_plain = t.tag(term) not in ("at", "matrix", *t.BINDERS) and all(map(own_coordinate, t.children(term)))
        return is_plain or not t.names(term) & vectors

    ends = [(name, end) for name in drawn for end in spec[name].domain.terms]
    coupled = any(spec[name].domain.total or spec[name].shape == "matrix" for name in drawn)
    coupled |= any(not own_coordinate(end) if name in vectors else t.names(end) & vectors for name, end in ends)
    if coupled or t.names(outside) & vectors or not own_coordinate(each):
        raise Unable("the coordinates are not independent")


def product_mass(proof: Proof, role: str, view: View, outside: Term, each: Term, order: Sequence[str] = ()) -> Value:
    """By Tonelli's theorem: the drawn scalars outermost, and inside them a product of integrals."""
    fibre = Fibre(proof, role, view, None, order)
    scalars = [name for name in fibre.order if proof.spec[name].shape == "scalar"]
    vectors = [name for name in fibre.order if name not in scalars]

    def one(chosen: dict[Any, Any], position: Value) -> Value:
        local = Fibre(proof, role, view, None, fibre.order)
        group = next((group for group in view.scope.groups if group.atom.bit & position.mask), None)
        local.integrator = Integrator(proof, view.scope, group)
        present = [name for name in vectors if (position - proof.spec[name].start).decide(s.NONNEGATIVE)]
        slots = [local.coordinate(name, position) for name in present]
        return local.nested(slots, lambda values: local.at(values).number(each, position), chosen)

    def inside(chosen: dict[Any, Any]) -> Value:
        product = view.fold("prod", lambda position: one(chosen, position), view.algebra.one, view.size)
        return fibre.at(chosen).number(outside) * product

    return fibre.nested([fibre.coordinate(name, None) for name in scalars], inside, {})
