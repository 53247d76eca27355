"""The square (4.3): the posterior of the coarse parameter is the same from fine data as from their projections.

The rules take it that both laws are normalized and projective, and a report lists that as a hypothesis.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import with_constant
from workbench.kernel.claims.projection import Fibre, projected, step_of, tail_of
from workbench.kernel.claims.updates import Conjugate, UpdateCommutes, both_ways, kernel_of
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare, differ
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Result, Rule, about, premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check, at_every_size, coarser, witness_tail
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Witness
from workbench.syntax.terms import Term

CLAIMS = ("posterior.commutes",)


@dataclass(frozen=True, kw_only=True)
class SameHyperparameters(Rule[AtAllSizes]):
    """Both posteriors are priors of a projective family, by `prior` and `conjugate`, at the same hyperparameters."""

    claims = CLAIMS
    allows_atoms = True
    prior: AnyRule
    conjugate: Conjugate

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        unclaimed = _without_update(proof)
        premise(self.prior, unclaimed, "prior.projective")
        premise(UpdateCommutes(update=self.conjugate.update, conjugate=self.conjugate), unclaimed, "update.projective")
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class SameLaw(Rule[AtAllSizes]):
    """Both posteriors are priors of a projective family, at two hyperparameters that give proportional densities."""

    claims = CLAIMS
    allows_atoms = True
    prior: AnyRule
    conjugate: Conjugate

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        unclaimed, how = _without_update(proof), step_of(proof.spec)
        premise(self.prior, unclaimed, "prior.projective")
        premise(self.conjugate, unclaimed, "update.conjugate")
        update = self.conjugate.lemmas(unclaimed)
        if update.depending(update.latent, update.update) or any(proof.spec[v].domain.one_hot for v in update.latent):
            raise Unable("two priors are compared on one support, and not a one-hot one")
        prior = kernel_of(proof.spec.laws["prior"].density, set(update.latent))

        def same_law(reader: Reader) -> Check:
            view = Declaring(reader, update.names)
            ways = both_ways(view, update.update, Observations(update.many_observations(reader, view)))
            points = [Declaring(projected(view, how), update.latent, update.latent, tag=f"value {k}") for k in (1, 2)]

            def check() -> None:
                (a, b), (c, d) = ([v.taking(p, update.latent).number(prior) for p in points] for v in ways)
                proof.identity(a * d, b * c)

            return check

        update.lemma("one law", same_law, tail_of(how), 2)
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


def _without_update(proof: Proof) -> Proof:
    """The square is one of posteriors, whatever update the model claims."""
    return proof if proof.spec.update is None else about(proof, replace(proof.spec, update=None))


@dataclass(frozen=True, kw_only=True)
class IndependentStep(Rule[AtAllSizes]):
    """The square commutes if what a step adds to each law is free of the part of the parameter that it keeps.

    `mass` gives the likelihood its constant.
    """

    claims = CLAIMS
    allows_atoms = True
    mass: AnyRule | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        spec, how = proof.spec, step_of(proof.spec)
        data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
        names, arrays = [v.name for v in spec.variables], [name for name in latent if spec[name].shape != "scalar"]
        ends = [end for name in data + latent for end in spec[name].domain.terms]
        coupled = any(spec[name].shape == "matrix" or spec[name].domain.total or how != "delete" for name in arrays)
        if coupled or any(spec.reads(end) & set(latent) for end in ends):
            raise Unable("the coordinates of the parameter are not separate")
        LawProof(proof, "prior").same_supports(how, {})

        def statement(kernel: Term, reader: Reader) -> Check:
            view = Declaring(reader, names, data + latent)
            other = Declaring(view, latent, latent, tag="other")

            def rule(name: str) -> Callable[[Value], Value]:
                return lambda place: (view if (view.size - place).decide(s.NULL) else other).scalar(name, place)

            mixed = View(other, {name: rule(name) for name in arrays})

            def check() -> None:
                a, b, c, d = (v.number(kernel) for v in (view, mixed, projected(view, how), projected(mixed, how)))
                proof.identity(a * d, b * c)

            return check

        for density in (with_constant(proof, "likelihood", self.mass), spec.laws["prior"].density):
            lemma = partial(statement, kernel_of(density, spec.carriers(latent)))
            at_every_size(proof, "step is independent", lemma, names, [density], tail_of(how))
        return Result(Statement(spec, claim), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class DifferentOdds(AtAPoint):
    """The square fails if, after one observation, the two posteriors give different odds to two coarse values."""

    claims = CLAIMS
    allows_atoms = True
    steps: int = 1
    mass: AnyRule | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        witness = Witness("posteriors", self.size, self.point, steps=self.steps)
        check = partial(self._differ, proof, with_constant(proof, "likelihood", self.mass))
        at_witness(proof, witness, check, witness_tail(proof.spec, self.size, self.steps))
        return Result(Statement(proof.spec, claim), witness)

    def _differ(self, proof: Proof, likelihood: Term, reader: Reader) -> None:
        spec, how = proof.spec, step_of(proof.spec)
        data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
        if self.steps > 1 and any(spec[name].shape != "scalar" for name in latent):
            raise Unable("a marginal is taken one step at a time")
        view = declare(reader, [variable.name for variable in spec.variables], data + latent)
        joint = t.mul(_support(spec), spec.laws["prior"].density, likelihood)
        view.number(joint).require(s.POSITIVE, "the data are impossible here")

        def sides(tag: str) -> tuple[Value, Value]:
            coarse = declare(coarser(view, self.steps), latent, latent, tag)
            return Fibre(proof, "prior", view, coarse, ()).marginal(joint, how, checked=True), coarse.number(joint)

        (a, b), (c, d) = sides("value 1"), sides("value 2")
        odds = (a / c, b / d) if c.sign == d.sign == s.POSITIVE else (a * d, b * c)
        differ(proof, *odds, ratios=((a, c), (b, d)))


def _support(spec: Spec) -> Term:
    """1 where the data lie within the ends that the parameter sets."""
    factors: list[Term] = []
    latent = set(spec.laws["prior"].drawn)
    for variable in map(spec.__getitem__, spec.laws["likelihood"].drawn):
        domain, x = variable.domain, variable.term
        if domain.total and spec.reads(domain.total) & latent:
            raise Unable("the total of the data is a parameter")
        for end, is_open, sides in ((domain.low, domain.low_open, 1), (domain.high, domain.high_open, -1)):
            if end and spec.reads(end) & latent:
                inside = (t.gt if is_open else t.ge)(*(x, end)[::sides])
                each = t.fold("prod", inside, t.num(variable.start))
                factors.append(inside if variable.shape == "scalar" else each)
    return t.mul(*factors)
