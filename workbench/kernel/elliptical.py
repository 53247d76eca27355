"""The mass of a function of one quadratic form: a linear change of variables makes the form a sum of squares."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.kernel.errors import Unable
from workbench.kernel.layouts import covering
from workbench.kernel.views import Reader
from workbench.language import terms as t
from workbench.language.spec import LINE, Law, Spec
from workbench.language.terms import Term
from workbench.language.validation import validate

if TYPE_CHECKING:
    from workbench.kernel.laws import LawProof


def whitened(spec: Spec, law: Law, method: Any) -> Spec:
    """The family with the same mass, in which the form (x - `centre`)' `matrix` (x - `centre`) is x' x."""
    (x,) = map(spec.__getitem__, law.drawn)
    profile = t.replace(law.density, {method["form"]: ("sum", t.power(x.term, t.num(2)), t.ONE, t.SIZE)})
    if x.name in spec.reads(t.replace(law.density, {method["form"]: t.ONE})) or t.has_index(method["form"]):
        raise Unable("the density is not a function of one quadratic form")
    if (x.shape, x.domain, x.start) != ("vector", LINE, 1):
        raise Unable("a linear change of variables needs the whole space")
    density = t.mul(profile, t.power(("det", method["matrix"]), ("num", -1, 2)))
    spherical = replace(spec, laws={"family": replace(law, density=density)}, update=None)
    validate(spherical)
    return spherical


def check_form(law: "LawProof") -> None:
    """The `form` is what the method says, with a positive definite matrix."""
    form, matrix, centre = (law.method[key] for key in ("form", "matrix", "centre"))
    gap = ("column", t.sub(law.spec[law.drawn[0]].term, law.of_parameters(centre, 1)))
    law.of_parameters(("det", matrix))

    def setup(reader: Reader) -> Callable[[], None]:
        view = law.everything(reader)

        def check() -> None:
            if not view.array(matrix).is_definite():
                raise Unable("the quadratic form could not be shown to be positive definite")
            law.proof.identity(view.number(form), view.number(("dot", gap, t.mul(matrix, gap))))

        return check

    terms: list[Term] = [form, matrix, centre]
    for layout in covering(law.spec, law.parameters + law.drawn, extra=terms):
        law.proof.lemma("quadratic form", layout, setup)
