"""Laplace exponents that are hyperbolic functions of a square root, as that of the Polya-Gamma law is."""

from dataclasses import dataclass
from functools import partial

from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.steps import Cited, HasSign
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.rules.systems.jumps import Jumps
from workbench.rules.systems.laplace import Exponent, require_one_coordinate
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

_COSH, _SINH = "((exp(r) + exp(-r))/2)", "((exp(r) - exp(-r))/2)"
EXPONENTS = {  # at r = sqrt(u). Each tends to 0 with u
    "log cosh": f"log({_COSH})",
    "log sinh": f"log({_SINH}/r)",
    "log coth": f"log(r*{_COSH}/{_SINH})",
    "tanh": f"r*{_SINH}/{_COSH}",
    "coth": f"r*{_COSH}/{_SINH} - 1",
}
CITED = (
    "By Euler's products for sinh and cosh, each of log(cosh(r)), log(sinh(r)/r), log(r*coth(r)), r*tanh(r) and "
    "r*coth(r) - 1, at r = sqrt(u), is the Laplace exponent in u of a Levy density made of exponentials"
)


@dataclass(frozen=True, kw_only=True)
class Hyperbolic(Exponent):
    """If f is a Laplace exponent, so is `weight` * (f(`shift` + `scale` * s) - f(`shift`)): it is tilted and scaled.

    `function` names f among the EXPONENTS. None of the three numbers is negative, and none uses s.
    """

    function: str
    weight: Term
    shift: Term
    scale: Term

    def formula(self, argument: Term) -> Term:
        def at(u: Term) -> Term:
            root = {t.sym("r"): t.power(u, t.HALF)}
            return t.ZERO if u == t.ZERO else t.replace(t.formula(EXPONENTS[self.function]), root)

        return t.mul(self.weight, t.sub(at(t.add(self.shift, t.mul(self.scale, argument))), at(self.shift)))

    def checked(self, law: Jumps) -> Term:
        numbers = (self.weight, self.shift, self.scale)
        require_one_coordinate(law, t.add(*numbers), law.others)

        def has_signs(view: View) -> None:
            for value in (view.number(term, view.size) for term in numbers):
                value.require(s.NONNEGATIVE, "a weight, a tilt or a scale of a Laplace exponent is negative")
                law.proof.record(HasSign(value))

        law.lemma("tilt", lambda reader: partial(has_signs, Declaring(reader, law.others)), repr(self), tail=1)
        law.proof.record(Cited(CITED))
        return self.formula(law.jump)
