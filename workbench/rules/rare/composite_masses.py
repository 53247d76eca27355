"""The mass of a density that is built from simpler laws: one drawn given another, or a mixture of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.claims.projection import Fibre, projected, step_of
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, AnyRule, Result, Rule, about, premise, role_of
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import HasSign
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.rare.changes_of_variables import family
from workbench.syntax import terms as t
from workbench.syntax.spec import Law, Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term


@dataclass(frozen=True, kw_only=True)
class Predictives(Rule[AtAllSizes]):
    """A product of predictive densities is normalized, and projective.

    The density is a product over the positions, and neither its factor nor a domain uses the size. So factor i uses
    the first i coordinates only. At each size the last factor is not negative, and has mass 1 given all earlier ones.
    """

    claims = (*NORMALIZED, *PROJECTIVE)
    order: tuple[str, ...] = ()

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        law = LawProof(proof, role_of(claim))
        last = t.at_index(predictive_factor(law.spec, law.role), t.SIZE)

        def not_negative(view: View) -> None:
            view.number(last).require(s.NONNEGATIVE, "a predictive density may be negative")
            proof.record(HasSign(view.number(last)))

        def has_mass_one(reader: Reader) -> Callable[[], None]:
            fine = Declaring(reader, law.parameters)
            earlier = Declaring(projected(fine, "delete"), law.drawn, law.drawn)
            return lambda: law.is_mass(Fibre(proof, law.role, fine, earlier, self.order).marginal(last, "delete"))

        law.lemma("predictive is non-negative", lambda reader: partial(not_negative, law.everything(reader)), tail=1)
        law.whole_mass(1, self.order)
        law.lemma("predictive mass", has_mass_one, self.order, tail=1, least=2)
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


def predictive_factor(spec: Spec, role: str) -> Term:
    """The factor at position i, of a density that has the form which `Predictives` needs."""
    law, bodies = spec.laws[role], []
    for factor in t.factors(law.density):
        match factor:
            case ("prod", body, t.ONE, t.SIZE) if not t.uses_size(body):
                bodies.append(body)
            case _:
                raise Unable("the density is not a product of predictive densities")
    used = [spec[name] for name in spec.closure([*law.drawn, *spec.parameters(role)])]
    if law.normalize or step_of(spec) != "delete" or any(v.domain.total or v.shape == "matrix" for v in used):
        raise Unable("the density is not a product of predictive densities")
    if any(t.uses_size(end) for variable in used for end in variable.domain.terms):
        raise Unable("a domain changes with the size")
    if any((spec[name].shape, spec[name].start) != ("vector", 1) for name in law.drawn):
        raise Unable("a drawn variable does not have one coordinate at each position")
    return t.mul(*bodies)


@dataclass(frozen=True, kw_only=True)
class InTurn(MassRule):
    """Integrate the variables `inner` first, and then the others, whose domains do not use them (Tonelli).

    The factors that use the inner variables have, whatever the others are, the constant that the rule `inner_mass`
    shows. The rule `outer_mass` finds the mass of that constant times the remaining factors.
    """

    inner: tuple[str, ...]
    inner_mass: AnyRule
    outer_mass: AnyRule

    def find_mass(self, law: LawProof) -> None:
        whole = Law(law.drawn, law.density, not law.exact)
        first = about(law.proof, conditional(law.spec, whole, self.inner))
        constant = premise(self.inner_mass, first, "family.normalized").constant
        if constant is None:
            raise Unable("the constant of a conditional density is not known")
        premise(self.outer_mass, about(law.proof, marginal(law.spec, whole, self.inner, constant)), "family.normalized")


def conditional(spec: Spec, law: Law, inner: tuple[str, ...]) -> Spec:
    """The family, without its constant, of some drawn variables given the others."""
    outer = [name for name in law.drawn if name not in inner]
    if not outer or not set(inner) <= set(law.drawn) or set(spec.closure(outer)) & set(inner):
        raise Unable("these variables cannot be integrated first")
    kernel = t.mul(*(factor for factor in t.factors(law.density) if t.names(factor) & set(inner)))
    return family(spec, Law(inner, kernel, normalize=True))


def marginal(spec: Spec, law: Law, inner: tuple[str, ...], constant: Term) -> Spec:
    """The family of the other drawn variables, given the constant of the conditional one."""
    rest = (factor for factor in t.factors(law.density) if not t.names(factor) & set(inner))
    outer = tuple(name for name in law.drawn if name not in inner)
    return family(spec, replace(law, drawn=outer, density=t.mul(*rest, constant)))


@dataclass(frozen=True, kw_only=True)
class Components(MassRule):
    """The density of some scalars is `apart` plus the sum of `each` over the coordinates, so it integrates by terms.

    Each term must have a finite integral.
    """

    apart: Term
    each: Term
    order: tuple[str, ...] = ()

    def proposed(self) -> Iterable[Term | None]:
        return self.apart, self.each

    def find_mass(self, law: LawProof) -> None:
        whole = t.add(self.apart, t.fold("sum", self.each))
        check_term(law.spec, whole)
        if any(law.spec[name].shape != "scalar" for name in law.drawn):
            raise Unable("a mixture over the coordinates draws scalars only")

        def is_the_sum(view: View) -> None:
            law.proof.identity(view.number(law.density), view.number(whole))

        def integrates(view: View) -> None:
            terms = view.fold("sum", partial(self._mass, law, view, self.each), view.algebra.one, view.size)
            law.is_mass(terms + self._mass(law, view, self.apart, None))

        law.lemma("components", lambda reader: partial(is_the_sum, law.everything(reader)), whole)
        law.lemma("mixture mass", lambda reader: partial(integrates, Declaring(reader, law.parameters)), repr(self))

    def _mass(self, law: LawProof, view: View, term: Term, position: Value | None) -> Value:
        fibre = Fibre(law.proof, law.role, view, None, self.order)
        group = next((group for group in view.scope.groups if position and group.atom.bit & position.mask), None)
        fibre.integrator = Integrator(law.proof, view.scope, group, signed=True)
        slots = [fibre.coordinate(name, None) for name in fibre.order]
        return fibre.nested(slots, lambda values: fibre.at(values).number(term, position), {})
