"""Censored observations (Sec. 4.4): each is seen at an index of its own, below that of the parameter."""

from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import factorises, with_constant
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.update_witnesses import NoSupport, Posterior, SeparatingSum
from workbench.kernel.claims.updates import Conjugate, agree, both_ways
from workbench.kernel.claims.witnesses import at_witness, density
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Refutation, Result, Rule, about, premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check, local
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Witness
from workbench.syntax.terms import Term


def masked(spec: Spec, each: Term, mask: str) -> Spec:
    """The model in which the likelihood's factor `each` counts at coordinate i only if a known `mask[i]` is 1."""
    data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
    if step_of(spec) != "delete" or any(spec[name].shape != "vector" for name in data) or spec.in_order([mask]):
        raise Unable("a censored update is derived where an observation has coordinates to leave out")
    if set(latent) & set(spec.closure(data)):
        raise Unable("the support of an observation depends on the parameter")
    seen = Variable(mask, "vector", Domain("real", t.ZERO, t.ONE))  # fractions do no harm, and need no cases
    law = Law(data, t.fold("prod", ("pow", local(each), seen.term)))
    return replace(spec, variables=(*spec.variables, seen), laws={**spec.laws, "likelihood": law}, update=None)


@dataclass(frozen=True, kw_only=True)
class Masked(Rule[AtAllSizes]):
    """Censored observations are whole observations of the masked model, if the likelihood is a product.

    It must be `outside`, which is free of the parameter, times the product of `each`; `mass` gives it its constant.
    The rule `in_masked` then shows the masked model to be conjugate, or its update to commute.
    """

    claims = ("censored.conjugate", "censored.projective")
    outside: Term
    each: Term
    mask: str
    in_masked: AnyRule
    mass: AnyRule | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec, other = proof.spec, masked(proof.spec, self.each, self.mask)
        if spec.reads(self.outside) & set(spec.laws["prior"].drawn):
            raise Unable("the likelihood is no product over the coordinates")
        likelihood = Law(spec.laws["likelihood"].drawn, with_constant(proof, "likelihood", self.mass))
        whole = about(proof, replace(spec, laws={**spec.laws, "likelihood": likelihood}))
        factorises(LawProof(whole, "likelihood", proposed=[self.outside, self.each]), self.outside, self.each)
        is_conjugacy = claim == "censored.conjugate"
        shown = premise(self.in_masked, about(proof, other), "update.conjugate" if is_conjugacy else claim)
        if not is_conjugacy and shown.mask != self.mask:
            raise Unable("the square was shown for another mask")
        return Result(Statement(spec, claim, update=shown.update, mask=self.mask), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class UnseenIsDeleted(Rule[AtAllSizes]):
    """In a model with a `mask`, the `conjugate` update commutes with deleting a coordinate that no observation sees."""

    claims = ("censored.projective",)
    mask: str
    conjugate: Conjugate

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        if step_of(proof.spec) != "delete":
            raise Unable("a mask is for coordinates that are deleted")
        premise(self.conjugate, proof, "update.conjugate")
        update = self.conjugate.lemmas(proof)

        def statement(reader: Reader) -> Check:
            view = Declaring(reader, update.names)
            generic = update.many_observations(reader, view)
            if self.mask not in generic.rules:
                raise Unable("the update needs the same coordinates seen in every observation")

            def seen(place: Value) -> Value:
                return view.algebra.zero if (view.size - place).decide(s.NULL) else generic.scalar(self.mask, place)

            ways = both_ways(view, update.update, Observations(View(generic, {**generic.rules, self.mask: seen})))
            return lambda: agree(proof, list(update.update), *ways)

        update.lemma("censored update commutes", statement, tail=1, least=2)
        return Result(Statement(proof.spec, claim, update=update.update, mask=self.mask), EVERY_SIZE)


class _SeenCoarser(Posterior):
    """Each observation is seen one step coarser than the parameter."""

    def __init__(self, proof: Proof, witness: Witness, likelihood: Term) -> None:
        super().__init__(proof, witness)
        self.likelihood = likelihood

    def at(self, view: View, sample: list[Declaring]) -> Value:
        value = density(view, "prior")
        for observation in sample if value else ():
            coarse = projected(view.taking(observation, observation.rules), step_of(self.spec))
            value *= density(coarse, "likelihood", self.likelihood)
        return value


@dataclass(frozen=True, kw_only=True)
class LeavesTheFamily(Refutation):
    """A censored posterior is no prior of the family, by the `test` that would show this of an ordinary one.

    The observations are seen one step coarser than the parameter. `mass` gives the likelihood its constant.
    """

    claims = ("censored.conjugate",)
    test: NoSupport | SeparatingSum
    mass: AnyRule | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        if not isinstance(self.test, NoSupport | SeparatingSum):
            raise Unable("this kind of witness does not speak of censored observations")
        witness = self.test.witness()
        posterior = _SeenCoarser(proof, witness, with_constant(proof, "likelihood", self.mass))
        at_witness(proof, witness, partial(self.test.check, posterior), tail_of(step_of(proof.spec)))
        return Result(Statement(proof.spec, claim), witness)
