"""Changes of all the variables at once. Each gives another family that has the same mass at every size."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, about, premise
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.views import Reader
from workbench.syntax import terms as t
from workbench.syntax.spec import LINE, Law, Spec
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate


@dataclass(frozen=True, kw_only=True)
class Whitened(MassRule):
    """A function of one quadratic `form` has the mass of the same function of x' x, over sqrt(det(`matrix`)).

    The form is (x - `centre`)' matrix (x - centre), with a positive definite matrix. The rule `mass` finds the mass.
    """

    form: Term
    matrix: Term
    centre: Term
    mass: AnyRule

    def find_mass(self, law: LawProof) -> None:
        other = whitened(law.spec, Law(law.drawn, law.density, not law.exact), self.form, self.matrix)
        gap: Term = ("column", t.sub(law.spec[law.drawn[0]].term, law.of_parameters(self.centre, 1)))
        law.of_parameters(("det", self.matrix))

        def setup(reader: Reader) -> Callable[[], None]:
            view = law.everything(reader)

            def check() -> None:
                if not view.array(self.matrix).is_definite():
                    raise Unable("the quadratic form could not be shown to be positive definite")
                law.proof.identity(view.number(self.form), view.number(("dot", gap, t.mul(self.matrix, gap))))

            return check

        for layout in covering(law.spec, law.parameters + law.drawn, extra=[self.form, self.matrix, self.centre]):
            law.proof.lemma("quadratic form", layout, setup)
        premise(self.mass, about(law.proof, other), "family.normalized")


@dataclass(frozen=True, kw_only=True)
class Reversed(MassRule):
    """Coordinates that are all alike have the same mass when taken in reverse, which the rule `mass` finds."""

    mass: AnyRule

    def find_mass(self, law: LawProof) -> None:
        other = in_reverse(law.spec, Law(law.drawn, law.density, not law.exact))
        premise(self.mass, about(law.proof, other), "family.normalized")


def whitened(spec: Spec, law: Law, form: Term, matrix: Term) -> Spec:
    """The family in which the quadratic form has become x' x."""
    x, *others = map(spec.__getitem__, law.drawn)
    if others or x.name in spec.reads(t.replace(law.density, {form: t.ONE})) or t.has_index(form):
        raise Unable("the density is not a function of one quadratic form")
    if (x.shape, x.domain, x.start) != ("vector", LINE, 1):
        raise Unable("a linear change of variables needs the whole space")
    profile = t.replace(law.density, {form: ("sum", t.power(x.term, t.num(2)), t.ONE, t.SIZE)})
    return _family(spec, law, t.mul(profile, t.power(("det", matrix), ("num", -1, 2))))


def in_reverse(spec: Spec, law: Law) -> Spec:
    """The family with x[size + 1 - j] in place of x[j]."""
    for variable in (spec[name] for name in spec.closure([*law.drawn, *t.names(law.density)])):
        varies = any(t.has_index(end) or t.uses_size(end) for end in variable.domain.terms)
        plain = variable.name in law.drawn and (variable.shape, variable.start, variable.initial) == ("vector", 1, None)
        if varies or not (plain or variable.shape == "scalar") or any(map(t.names, variable.domain.terms)):
            raise Unable("only coordinates that are all alike can be taken in reverse")
    return _family(spec, law, _mirrored(law.density, 1))


def _mirrored(term: Term, start: int) -> Term:
    """Within a sum from `start`, which then runs over size + start - i in place of i."""
    match term:
        case ("at", name, index) if place := t.offset(index):
            anchor, shift = place
            other = t.add(t.INDEX, t.num(-start)) if anchor == t.INDEX else t.ZERO if anchor == t.SIZE else t.SIZE
            return ("at", name, t.add(other, t.num(1 - shift)))
        case ("sum" | "prod", body, ("num", first, 1), ("size",)):
            return t.rebuild(term, lambda part: _mirrored(body, first) if part is body else part)
        case (operator, *_) if operator in ("i", "at", *t.BINDERS):
            raise Unable("a formula that uses positions cannot be taken in reverse")
    return t.rebuild(term, lambda part: _mirrored(part, start))


def _family(spec: Spec, law: Law, density: Term) -> Spec:
    other = replace(spec, laws={"family": replace(law, density=density)}, update=None)
    validate(other)
    return other
