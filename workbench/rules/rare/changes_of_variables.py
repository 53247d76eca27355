"""Changes of all the variables at once. Each gives another family that has the same mass at every size."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, about, premise
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form.values import Value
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


@dataclass(frozen=True, kw_only=True)
class Symmetrised(MassRule):
    """A density has the mass of `even`, the mean of itself and its mirror image. The rule `mass` finds that.

    The mirror takes each variable x that has a `centre` c to 2*c - x. It ranges over the whole line, and no other
    drawn variable's domain uses it.
    """

    centre: Mapping[str, Term]
    even: Term
    mass: AnyRule

    def proposed(self) -> Iterable[Term | None]:
        return self.even, *self.centre.values()

    def find_mass(self, law: LawProof) -> None:
        spec, other = law.spec, family(law.spec, Law(law.drawn, self.even, not law.exact))
        for name, centre in self.centre.items():
            is_a_bound = name in spec.closure(set(law.drawn) - {name})
            if name not in law.drawn or spec[name].domain != LINE or is_a_bound:
                raise Unable("a reflection needs a drawn variable that ranges over the whole line")
            law.of_parameters(centre, spec[name].start if spec[name].shape == "vector" else None)
        if set(other.parameters("family")) - set(law.parameters):
            raise Unable("the even part has other parameters")

        def setup(reader: Reader) -> Callable[[], None]:
            view = law.everything(reader)

            def reflected(name: str, position: Value | None) -> Value:
                return 2 * view.number(self.centre[name], position) - view.scalar(name, position)

            sides = view, View(view, {name: partial(reflected, name) for name in self.centre})
            return lambda: law.proof.identity(
                sides[0].number(law.density) + sides[1].number(law.density), 2 * view.number(self.even)
            )

        law.lemma("mirror image", setup, self.centre, self.even)
        premise(self.mass, about(law.proof, other), "family.normalized")


def whitened(spec: Spec, law: Law, form: Term, matrix: Term) -> Spec:
    """The family in which the quadratic form has become x' x."""
    x, *others = map(spec.__getitem__, law.drawn)
    if others or x.name in spec.reads(t.replace(law.density, {form: t.ONE})) or t.has_index(form):
        raise Unable("the density is not a function of one quadratic form")
    if (x.shape, x.domain, x.start) != ("vector", LINE, 1):
        raise Unable("a linear change of variables needs the whole space")
    profile = t.replace(law.density, {form: ("sum", t.power(x.term, t.num(2)), t.ONE, t.SIZE)})
    return family(spec, replace(law, density=t.mul(profile, t.power(t.det(matrix), t.neg(t.HALF)))))


def in_reverse(spec: Spec, law: Law) -> Spec:
    """The family with x[size + 1 - j] in place of x[j]."""
    for variable in (spec[name] for name in spec.closure([*law.drawn, *t.names(law.density)])):
        varies = any(t.has_index(end) or t.uses_size(end) for end in variable.domain.terms)
        plain = variable.name in law.drawn and (variable.shape, variable.start, variable.initial) == ("vector", 1, None)
        if varies or not (plain or variable.shape == "scalar") or any(map(t.names, variable.domain.terms)):
            raise Unable("only coordinates that are all alike can be taken in reverse")
    return family(spec, replace(law, density=_mirrored(law.density, 1)))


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


def family(spec: Spec, law: Law) -> Spec:
    """The model that has the same variables, and this one law."""
    other = replace(spec, laws={"family": law}, update=None)
    validate(other)
    return other
