"""The mass of a density that is a product times a function of one sum, as in a spherical or a Liouville family."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.analysis.ranges import Range, new_variable
from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.claims.products import check_independent, product_mass
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.gammas import gamma
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, Spec, Variable
from workbench.syntax.terms import Term

RADIUS, RATE = "the sum", "the rate"  # variables added to the model's


def with_radius(spec: Spec) -> Spec:
    return replace(spec, variables=(*spec.variables, *(Variable(name, "scalar", HALF_LINE) for name in (RADIUS, RATE))))


def tilt(each: Term, summand: Term) -> Term:
    """One coordinate's factor of w(x) exp(-s Q(x))."""
    return t.mul(each, ("exp", t.neg(t.mul(("var", RATE), summand))))


@dataclass(frozen=True, kw_only=True)
class OneSum(MassRule):
    """The density is w(x) times a `profile`, a formula in RADIUS, at the sum Q(x); so its mass is one integral.

    The weight w is the product of `each`, and Q is the sum of `summand`. If the integral of w(x) exp(-s Q(x)) is
    C s**-A for every s > 0, where A is the `power`, then Q has the density C r**(A - 1)/gamma(A) under w, since a
    Laplace transform determines its measure.
    """

    each: Term
    summand: Term
    profile: Term
    power: Term

    def proposed(self) -> Iterable[Term | None]:
        return (self.each,)

    def find_mass(self, law: LawProof) -> None:
        each, summand, profile = self.each, self.summand, self.profile
        if {RADIUS, RATE} & {variable.name for variable in law.spec.variables} or t.names(profile) & set(law.drawn):
            raise Unable("the density is not a function of one sum")
        spec = with_radius(law.spec)
        proof = Proof(spec, law.proof.advisor, steps=law.proof.steps)
        tilted = tilt(each, summand)
        check_independent(spec, law.drawn, t.ONE, tilted)
        if any(spec[name].shape == "scalar" for name in law.drawn) or {RADIUS, RATE} & t.names(t.mul(each, summand)):
            raise Unable("the density is not a function of one sum")

        def at(view: View, name: str, value: Value) -> View:
            return View(view, {name: lambda _: value})

        def factorises(reader: Reader) -> Callable[[], None]:
            view = law.everything(reader)

            def check() -> None:
                for position in view.explicit + view.generic:
                    for term in (each, summand):
                        view.number(term, position).require(s.NONNEGATIVE, "a weight or a summand may be negative")
                radius, weight = view.number(t.fold("sum", summand)), view.number(t.fold("prod", each))
                proof.identity(view.number(law.density), weight * at(view, RADIUS, radius).number(profile))

            return check

        def integrates(reader: Reader) -> Callable[[], None]:
            given = Declaring(reader, law.parameters)

            def check() -> None:
                integrator, order = Integrator(proof, reader.scope), given.number(law.of_parameters(self.power))
                half_line = Range(given.algebra.zero, None)
                rate = new_variable(integrator.scope, t.sym("s"), half_line)
                transform = product_mass(proof, law.role, at(given, RATE, rate), t.ONE, tilted)
                constant = transform * rate**order
                if (constant.uses | reader.scope.assumed) & rate.mask:
                    raise Unable("the Laplace transform of the sum is not a power", transform)
                order.require(s.POSITIVE, "the Laplace transform of the sum does not decrease")

                def shell(r: Value) -> Value:
                    return at(given, RADIUS, r).number(profile) * r ** (order - 1)

                law.is_mass(constant / gamma(order) * integrator.integrate(shell, t.sym("r"), half_line))

            return check

        terms: list[Term] = [each, summand, profile]
        for name, setup in (("factorisation", factorises), ("mass by one sum", integrates)):
            for layout in covering(law.spec, law.parameters + law.drawn, extra=[*terms, law.density]):
                proof.lemma(name, layout, setup)
