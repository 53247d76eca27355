"""Changes of all the variables at once. Each gives another family that has the same mass at every size."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.views import Reader
from workbench.syntax import terms as t
from workbench.syntax.spec import LINE, Law, Spec
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

if TYPE_CHECKING:
    from workbench.kernel.claims.laws import LawProof


def transformed(spec: Spec, law: Law, method: Mapping[str, Any]) -> Spec:
    """With a quadratic `form`, that form becomes x' x. Without one, the coordinates are taken in reverse."""
    density = _whitened(spec, law, method) if "form" in method else _reversed(spec, law)
    other = replace(spec, laws={"family": replace(law, density=density)}, update=None)
    validate(other)
    return other


def _whitened(spec: Spec, law: Law, method: Mapping[str, Any]) -> Term:
    (x,), form = map(spec.__getitem__, law.drawn), method["form"]
    if x.name in spec.reads(t.replace(law.density, {form: t.ONE})) or t.has_index(form):
        raise Unable("the density is not a function of one quadratic form")
    if (x.shape, x.domain, x.start) != ("vector", LINE, 1):
        raise Unable("a linear change of variables needs the whole space")
    profile = t.replace(law.density, {form: ("sum", t.power(x.term, t.num(2)), t.ONE, t.SIZE)})
    return t.mul(profile, t.power(("det", method["matrix"]), ("num", -1, 2)))


def check_form(law: "LawProof") -> None:
    """The `form` is (x - `centre`)' `matrix` (x - `centre`), with a positive definite matrix."""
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

    for layout in covering(law.spec, law.parameters + law.drawn, extra=[form, matrix, centre]):
        law.proof.lemma("quadratic form", layout, setup)


def _reversed(spec: Spec, law: Law) -> Term:
    """Put x[size + 1 - j] for x[j]; a sum from `start` then runs over size + start - i in place of i."""
    for variable in (spec[name] for name in spec.closure([*law.drawn, *t.names(law.density)])):
        varies = any(t.has_index(end) or t.uses_size(end) for end in variable.domain.terms)
        plain = variable.name in law.drawn and (variable.shape, variable.start, variable.initial) == ("vector", 1, None)
        if varies or not (plain or variable.shape == "scalar") or any(map(t.names, variable.domain.terms)):
            raise Unable("only coordinates that are all alike can be taken in reverse")

    def mirrored(term: Term, start: int = 1) -> Term:
        if term[0] == "at" and (place := t.offset(term[2])):
            anchor, shift = place
            other = {t.INDEX: t.add(t.INDEX, t.num(-start)), t.SIZE: t.ZERO, t.ZERO: t.SIZE}[anchor]
            return ("at", term[1], t.add(other, t.num(1 - shift)))
        if term[0] in ("sum", "prod") and term[2][::2] == ("num", 1) and term[3] == t.SIZE:
            return (term[0], mirrored(term[1], term[2][1]), *term[2:])
        if term == t.INDEX or term[0] in ("at", *t.BINDERS):
            raise Unable("a formula that uses positions cannot be taken in reverse")
        return t.rebuild(term, lambda part: mirrored(part, start))

    return mirrored(law.density)
