"""The mass of a density that is an instance of a more general family, or is bounded by one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, about, premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import HasSign
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.syntax.spec import Law, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate


@dataclass(frozen=True, kw_only=True)
class Instance(MassRule):
    """A density has mass 1 if it is a `reference` density of mass 1, at `arguments` in that family's domains.

    The reference has further `variables`, and the rule `mass` shows it normalized. A positive density without its
    constant has a finite mass if it is at most `bound` times the reference.
    """

    reference: Term
    variables: tuple[Variable, ...]
    arguments: Mapping[str, Term]
    mass: AnyRule
    bound: Term | None = None

    def find_mass(self, law: LawProof) -> None:
        spec, added = law.spec, [variable.name for variable in self.variables]
        family = Law(law.drawn, self.reference, normalize=not law.exact)
        general = replace(spec, variables=spec.variables + self.variables, laws={"family": family}, update=None)
        validate(general)
        for variable in self.variables:
            law.of_parameters(self.arguments[variable.name], variable.start if variable.shape == "vector" else None)
        if set(general.parameters("family")) - {*law.parameters, *added}:
            raise Unable("the reference family has other parameters")
        proof = about(law.proof, general)
        premise(self.mass, proof, "family.normalized")
        terms = [*spec.terms(), law.density, *self.arguments.values()]
        for name, setup in (("arguments in their domains", self._in_domain), ("instance", self._compares)):
            for layout in covering(general, law.parameters + law.drawn, extra=terms):
                proof.lemma(name, layout, partial(setup, law, proof))

    def _at_arguments(self, view: View) -> View:
        return View(view, {v.name: partial(view, self.arguments[v.name]) for v in self.variables})

    def _in_domain(self, law: LawProof, proof: Proof, reader: Reader) -> Callable[[], None]:
        instance = self._at_arguments(Declaring(reader, law.parameters))

        def check() -> None:
            if not all(instance.in_domain(variable.name) for variable in self.variables):
                raise Unable("the reference family is used outside its domain")

        return check

    def _compares(self, law: LawProof, proof: Proof, reader: Reader) -> Callable[[], None]:
        view = law.everything(reader)
        instance = self._at_arguments(view)

        def check() -> None:
            density, reference = view.number(law.density), instance.number(self.reference)
            if law.exact:
                proof.identity(density, reference)
                return
            if self.bound is None:
                raise Unable("a density without its constant needs a bound")
            bound = view.number(law.of_parameters(self.bound))
            bound.require(s.POSITIVE, "the bound is not positive")
            if equal(density, reference * bound):
                proof.identity(density, reference * bound)
                return
            density.require(s.POSITIVE, "the density is not positive")
            share = density / (reference * bound)
            view.algebra.log(share).require(s.NONPOSITIVE, "the reference family is no upper bound")
            proof.record(HasSign(share))

        return check
