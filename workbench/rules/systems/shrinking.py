"""The mass of a law of scalars whose density has a factor for each coordinate, as a conjugate prior's may."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.claims.projection import projected
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.steps import HasSign
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s


@dataclass(frozen=True, kw_only=True)
class Shrinking(MassRule):
    """A positive density of scalars has a finite mass if it has one at size 1, and no further coordinate raises it."""

    def find_mass(self, law: LawProof) -> None:
        if law.exact or any(law.spec[name].shape != "scalar" for name in law.drawn):
            raise Unable("only a density of scalars that lacks its constant is bounded by that of the size before")

        def shrinks(reader: Reader) -> Callable[[], None]:
            view = law.everything(reader)

            def check() -> None:
                share = view.number(law.density) / projected(view, "delete").number(law.density)
                view.algebra.log(share).require(s.NONPOSITIVE, "a further coordinate may raise the density")
                law.proof.record(HasSign(share))

            return check

        law.same_supports("delete", {})
        if any(law.spec[used].shape != "scalar" for used in law.spec.closure(law.drawn)):
            raise Unable("the support depends on the coordinates")
        law.lemma("the density shrinks", shrinks, tail=1, least=2)
        law.has_sign("positive", s.POSITIVE)
        law.stays_in_domain("parameters project", "delete", law.parameters, {})
        law.whole_mass(1, ())
