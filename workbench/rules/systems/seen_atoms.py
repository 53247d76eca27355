"""What the observations make of the atoms that they count, under a prior with a Levy density."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.kernel.claims.masses import Induction
from workbench.kernel.claims.updates import observed_by
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare
from workbench.kernel.failures import Divergent, Unable
from workbench.kernel.inference import AnyRule, Result, Rule, about, premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Infinite, Reduced
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.rules.systems.jumps import Jumps, has_form
from workbench.rules.systems.thinning import Thinning
from workbench.syntax import terms as t
from workbench.syntax.counts import all_at_risk, among_those_at_risk, at_risk, chance, count_of, law_of_count
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Component, Prediction, Statement, Witness
from workbench.syntax.validation import check_term, validate


@dataclass(frozen=True, kw_only=True)
class FixedJumps(Rule[AtAllSizes]):
    """The jump of an atom that has been seen has a density proportional to the intensity times its counts' likelihood.

    As a function of the jump, one count's likelihood is a multiple of the product of the `powers`: each has a positive
    base, its weight, that is free of the observation, and an exponent, its value, that is free of the jump. Over a
    sample the exponents add up. The rule `conjugate` shows that the posterior has this form at all.
    """

    claims = ("update.fixed_jumps",)
    powers: tuple[Component, ...]
    conjugate: Thinning

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, "prior", "levy")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec, jump = proof.spec, [Jumps(proof, "prior").argument]
        premise(self.conjugate, proof, "update.conjugate")
        given = set(spec.closure(spec.known))
        shared = {name for name in given if spec[name].shape == "scalar"}
        shared -= set(observed_by(spec, self.conjugate.update))  # each observation may have its own value of these
        for power in self.powers:
            check_term(spec, t.add(power.weight, power.value), first=1)
            is_local = not t.uses_size(t.add(power.weight, power.value)) and power.start is None
            if not is_local or t.names(power.weight) - shared or t.names(power.value) & set(jump):
                raise Unable("the jump and the observation do not separate")
        product = t.mul(*(t.node("pow", power.weight, power.value) for power in self.powers))

        def setup(reader: Reader) -> Callable[[], None]:
            here = Declaring(reader, spec.in_order({*given, count_of(spec).name}), jump)
            views = here, Declaring(here, jump, jump, tag="other")

            def check() -> None:
                for power in self.powers:
                    here.number(power.weight).require(s.POSITIVE, "a base is not positive")
                (a, b), (c, d) = ([v.number(term, here.size) for v in views] for term in (law_of_count(spec), product))
                proof.identity(a * d, b * c)

            return check

        Jumps(proof, "prior").lemma("likelihood of a jump", setup, repr(self.powers), tail=1)
        return Result(Statement(spec, claim, jump_powers=self.powers), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class ThoseAtRisk(Rule[AtAllSizes]):
    """An observation says nothing of a block in which it is not at risk, if it is sure to count no atom there.

    So the predictive rule is that of the model without censoring, by the rule `inside`, with the number at risk in a
    block for the number of observations.
    """

    claims = ("update.predictive",)
    inside: AnyRule

    def reads(self, spec: Spec, claim: str) -> bool:
        return at_risk(spec) is not None

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec, law = proof.spec, Jumps(proof, "prior")
        unwatched = t.replace(chance(spec, 0), {risk.term: t.ZERO for risk in filter(None, [at_risk(spec)])})

        def setup(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, spec.closure(spec.known), [law.argument])
            return lambda: proof.identity(view.number(unwatched), view.algebra.one)

        premise(Induction(step="delete"), proof, "likelihood.normalized")
        law.lemma("nothing is counted when not at risk", setup)
        uncensored = replace(all_at_risk(spec), update=None)
        validate(uncensored)
        proof.record(Reduced("In each block, only the observations that are at risk there count."))
        found = premise(self.inside, about(proof, uncensored), claim).prediction
        if found is None:
            return Result(Statement(spec, claim), EVERY_SIZE)
        counts = {t.var(count_of(spec).name): count_of(spec).term}
        formulas = (found.new, found.old, found.by_count)
        prediction = Prediction(*(each and among_those_at_risk(spec, t.replace(each, counts)) for each in formulas))
        return Result(Statement(spec, claim, prediction=prediction), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class EndlessObservation(AtAPoint):
    """No posterior of this kind exists if one observation counts infinitely many atoms.

    The atoms that it counts are a Poisson process. Their mean number is the integral of the intensity times the chance
    of a count other than 0, and where that is infinite, so is their number. With `ones`, it is so already for
    the count 1.
    """

    claims = ("update.conjugate",)
    ones: bool = False

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, "prior", "levy")

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        spec, law, witness = proof.spec, Jumps(proof, "prior"), Witness("endless", self.size, self.point)
        premise(Induction(step="delete"), proof, "likelihood.normalized")

        def check(reader: Reader) -> None:
            view = declare(reader, [name for name in spec.closure(spec.known + law.others) if name != law.argument])
            if self.ones and not view.admits(count_of(spec).name, None, view.algebra.one):
                raise Unable("1 is no count")
            counted = chance(spec, 1) if self.ones else t.sub(t.ONE, chance(spec, 0))
            try:
                law.integral(view, lambda there: there.number(counted, view.size))
            except Divergent as divergence:
                proof.record(Infinite(divergence.left))
            else:
                raise Unable("an observation counts finitely many atoms here")

        at_witness(proof, witness, check)
        return Result(Statement(spec, claim), witness)
