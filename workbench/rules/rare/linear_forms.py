"""The mass of a Gaussian density times a function of one linear form, as in a probit or an extended skew normal."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.steps import Cited
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import LEFT, LINE
from workbench.syntax.terms import Term

CITED = "A linear form w'(x - m) of a normal vector with the mean m and the covariance K is normal, with variance w'Kw"
_STANDARD = t.formula("exp(-u**2/2)/sqrt(2*pi)")


@dataclass(frozen=True, kw_only=True)
class OneLinearForm(MassRule):
    """A normal density times a function of one linear form has the mean of that function as its mass: one integral.

    The normal law has this `mean` and `covariance`, and the `profile` is a formula in u = `weights`' (x - mean).
    """

    mean: Term
    covariance: Term
    weights: Term
    profile: Term

    def proposed(self) -> Iterable[Term | None]:
        return self.mean, self.covariance, self.weights, t.replace(self.profile, {LEFT: t.ONE})

    def find_mass(self, law: LawProof) -> None:
        x, *others = map(law.spec.__getitem__, law.drawn)
        if others or (x.shape, x.domain, x.start) != ("vector", LINE, 1):
            raise Unable("a normal vector ranges over the whole space")
        gap = t.column(t.sub(x.term, law.of_parameters(self.mean, 1)))
        weights = t.column(law.of_parameters(self.weights, 1))
        law.of_parameters(t.mul(t.det(self.covariance), t.replace(self.profile, {LEFT: t.ONE})))
        volume = t.mul(t.power(t.mul(t.num(2), t.PI), t.SIZE), t.det(self.covariance))
        exponent = t.mul(t.neg(t.HALF), t.dot(gap, t.mul(t.inverse(self.covariance), gap)))
        normal = t.mul(t.exp(exponent), t.power(volume, t.neg(t.HALF)))

        def factorises(view: View) -> None:
            if not view.array(self.covariance).is_definite():
                raise Unable("the covariance could not be shown to be positive definite")
            profile = view.apply(self.profile, u=view.number(t.dot(weights, gap)))
            law.proof.identity(view.number(law.density), view.number(normal) * profile)

        def integrates(view: View) -> None:
            variance = view.number(t.dot(weights, t.mul(self.covariance, weights))).knowing(s.NONNEGATIVE)

            def integrand(z: Value) -> Value:
                return view.apply(_STANDARD, u=z) * view.apply(self.profile, u=z * variance ** (view.algebra.one / 2))

            law.is_mass(Integrator(law.proof, view.scope).integrate(integrand, t.sym("z"), Range(None, None)))

        law.lemma("linear form", lambda reader: partial(factorises, law.everything(reader)), repr(self))
        law.lemma("mean of a form", lambda reader: partial(integrates, Declaring(reader, law.parameters)), repr(self))
        law.proof.record(Cited(CITED))
