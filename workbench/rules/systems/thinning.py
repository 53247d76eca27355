"""A prior with a Levy density, under observations that give a count to each of its atoms.

After n observations, the atoms that none has counted have the intensity times P(count 0)**n, and each other atom has
a law proportional to the intensity times its counts' likelihood. The update is conjugate if the first is in the family.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.analysis.integrals import Integrator
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.claims.masses import Induction
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.updates import UpdateProof, updated
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare, differ
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Refutation, Result, Rule, about, premise, refuted_premise
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.ratios import ONE
from workbench.kernel.normal_form.values import Value
from workbench.rules.systems.intensities import SmallJumpsAddUp
from workbench.rules.systems.jumps import Jumps, has_form
from workbench.rules.systems.system_steps import NewByCount, Predictive
from workbench.syntax import terms as t
from workbench.syntax.counts import SEEN, at_risk, chance, law_of_count
from workbench.syntax.kinds import of_one_atom
from workbench.syntax.spec import Spec
from workbench.syntax.statements import (
    EVERY_SIZE,
    AtAllSizes,
    Prediction,
    Statement,
    Update,
    Witness,
)
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term


class _Atoms(UpdateProof):
    """The lemmas about an update of the intensity. The chance of being counted may be `summed` over the counts."""

    def __init__(self, proof: Proof, update: Update, summed: bool = False) -> None:
        super().__init__(proof, update)
        self.summed = summed
        self.prior, self.missed = Jumps(proof, "prior"), chance(proof.spec, 0)
        if self.spec.update is not None and dict(self.spec.update) != dict(self.update):
            raise Unable("the model claims another update")

    def after(self, reader: Reader, observations: int | None = None) -> tuple[View, View]:
        """Before and after the update on this many observations, or on any n >= 1."""
        view = declare(reader, self.given, [self.prior.argument])
        sample = Observations(None, (view,) * observations) if observations else Observations(view)
        reader.sample = sample
        return View(view, {}, sample=sample), View(updated(view, self.update, sample), {}, sample=sample)

    def sides(self, before: View, after: View) -> tuple[Value, Value]:
        thinned = t.mul(self.prior.body, ("pow", self.missed, t.SAMPLE_SIZE))
        return before.number(thinned, before.size), after.number(self.prior.body, after.size)

    def thins(self) -> None:
        """If the update adds up a variable that each observation has of its own, they are taken one at a time."""
        if not any(t.contains(rule, "datasum") for rule in self.update.values()):
            return self.lemma("unseen atoms", self.stays_in_family, tail=1)
        self.lemma("unseen atoms", partial(self.stays_in_family, observations=1), tail=1)
        return self.lemma("one more observation", self.composes)

    def stays_in_family(self, reader: Reader, observations: int | None = None) -> Callable[[], None]:
        before, after = self.after(reader, observations)

        def check() -> None:
            self.require_domain(after, self.depending(self.given, self.update), "the update takes {} out of its domain")
            self.proof.identity(*self.sides(before, after))

        return check

    def seen_anywhere(self, reader: Reader) -> Callable[[], None]:
        """An atom that has been seen has the same law, whichever block holds it: the intensities are proportional."""
        body, jump, how = self.prior.body, [self.prior.argument], step_of(self.spec)
        here = Declaring(reader, self.given, jump)
        views = here, Declaring(here, jump, jump, tag="other")

        def check() -> None:
            coarse = [projected(view, how) for view in views]
            merged = [(here.size, coarse[0].size)] * (how == "merge")
            for block, image in [*((place, place) for place in coarse[0].places(self.latent[0])), *merged]:
                (a, b), (c, d) = [v.number(body, block) for v in views], [v.number(body, image) for v in coarse]
                if not equal(a * d, b * c):
                    raise Unable("the law of an atom that has been seen may change with the index", a * d, b * c)

        return check

    def without_jump(self, reader: Reader) -> Declaring:
        return Declaring(reader, [name for name in self.given if name != self.prior.argument])

    def new_atoms(self, view: View) -> Value:
        """The mean number of atoms that one observation counts for the first time."""
        if risk := at_risk(self.spec):
            view.number(risk.term, view.size).decide(s.POSITIVE)  # so that each of its two values is a case
        if not self.summed:
            return self.prior.integral(view, lambda there: 1 - there.number(self.missed, view.size))
        (count,) = self.data
        counts = Range(view.algebra.one, view.ends(count, None)[1], discrete=True)
        return Integrator(self.proof, view.scope).integrate(partial(self.with_count, view), t.var(count), counts)

    def with_count(self, view: View, count: Value) -> Value:
        """The mean number of those to which it gives this count."""
        rules, density = {self.data[0]: lambda _: count}, law_of_count(self.spec)
        return self.prior.integral(view, lambda there: View(there, rules).number(density, view.size))

    def by_count(self, formula: Term | None, reader: Reader) -> Callable[[], None]:
        """After n observations, the mean number of new atoms that get any one count other than 0."""
        view = self.without_jump(reader)
        reader.sample = sample = Observations(view)
        counting = Declaring(view, self.data)

        def check() -> None:
            count = counting.scalar(self.data[0], None)
            if count.decide(s.POSITIVE):
                mean = self.with_count(updated(view, self.update, sample), count)
                self.proof.record(NewByCount(mean))
                if formula is not None:
                    check_term(self.spec, t.replace(formula, {t.var(self.data[0]): t.ONE}), first=1, data=True)
                    if t.contains(formula, *t.OVER_DATA):
                        raise Unable("the formula may use the data through their number only")
                    self.proof.identity(View(counting, {}, sample=sample).number(formula, view.size), mean)

        return check

    def predictive(self, prediction: Prediction | None, reader: Reader) -> Callable[[], None]:
        """After n observations: the Poisson rate of new atoms, and the chance of a binary count at an old one."""
        view = self.without_jump(reader)
        reader.sample = sample = Observations(view)
        seen = view.scope.bound[SEEN] = view.scope.count(SEEN, ONE, view.scope.sample.count.ratio)

        def mass(more: int) -> Value:
            ones, size = view.scope.current(seen), View(view, {}, sample=sample).number(t.SAMPLE_SIZE)
            hit = chance(self.spec, 1)
            return self.prior.integral(
                view, lambda v: v.number(hit) ** (ones + more) * v.number(self.missed) ** (size - ones)
            )

        def of_the_last_block(formula: Term) -> Value:
            check_term(self.spec, t.replace(formula, {SEEN: t.ONE}), first=1, data=True)
            term = t.replace(t.at_index(formula, t.SIZE), {t.SAMPLE_SIZE: t.sym("n")})
            return view.apply(term, k=view.scope.current(seen), n=View(view, {}, sample=sample).number(t.SAMPLE_SIZE))

        def check() -> None:
            rule = {"new": self.new_atoms(updated(view, self.update, sample))}
            if self.spec[self.data[0]].domain.high == t.ONE:
                rule["old"] = mass(1) / mass(0)
            self.proof.record(Predictive(**rule))
            stated = {"new": prediction.new, "old": prediction.old} if prediction else {}
            for key, formula in stated.items():
                if (formula is None) != (key not in rule):
                    raise Unable("an old atom has a chance of being seen again just where counts are binary")
                if formula is not None:
                    self.proof.identity(of_the_last_block(formula), rule[key])

        return check


@dataclass(frozen=True, kw_only=True)
class Thinning(Rule[AtAllSizes]):
    """A Levy prior is conjugate if an observation sees finitely many atoms, and the unseen ones follow the `update`.

    That update is projective if it commutes with a step, and a seen atom has the same law in any block. The
    `prediction` holds if it is the next observation's likelihood, integrated against the seen and the unseen atoms.
    """

    claims = ("update.conjugate", "update.projective", "update.predictive")
    update: Update
    summed: bool = False
    by_counts: bool = False  # whether the prediction is of the new atoms with each count
    prediction: Prediction | None = None

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, "prior", "levy")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        premise(Induction(step="delete"), proof, "likelihood.normalized")
        premise(SmallJumpsAddUp(), proof, "prior.normalized")
        atoms, tail = _Atoms(proof, self.update, self.summed), tail_of(step_of(proof.spec))
        counting = partial(atoms.prior.lemma, tail=1)
        choices = self.update, self.summed
        counting("finitely many atoms are seen", lambda r: partial(atoms.new_atoms, atoms.without_jump(r)), choices)
        atoms.thins()
        atoms.prior.cite("posterior of a Poisson process")
        if claim == "update.projective":
            atoms.lemma("update commutes", atoms.commutes, tail=tail, least=2)
            atoms.lemma("seen atoms", atoms.seen_anywhere, tail=tail, least=2)
        if claim != "update.predictive":
            return Result(atoms.statement(claim), EVERY_SIZE)
        if at_risk(proof.spec):
            raise Unable("the predictive rule depends on who is at risk")
        stated = self.prediction or Prediction()
        if self.by_counts:
            if stated.new or stated.old:
                raise Unable("a rule by counts states nothing else")
            counting("new atoms by count", partial(atoms.by_count, stated.by_count), choices, repr(self.prediction))
        elif stated.by_count:
            raise Unable("the rule was not taken by counts")
        else:
            counting("predictive rule", partial(atoms.predictive, self.prediction), choices, repr(self.prediction))
        return Result(replace(atoms.statement(claim), prediction=self.prediction), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class WrongThinning(AtAPoint):
    """The claimed update fails if, after a few `observations`, it gives the unseen atoms another intensity."""

    claims = ("update.conjugate",)
    observations: int

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, "prior", "levy")

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        if proof.spec.update is None or self.observations not in (1, 2, 3):
            raise Unable("this witness refutes a claimed update, with one to three observations")
        atoms, witness = _Atoms(proof, proof.spec.update), Witness("ratio", self.size, self.point, self.observations)
        at_witness(proof, witness, lambda reader: differ(proof, *atoms.sides(*atoms.after(reader, self.observations))))
        return Result(Statement(proof.spec, claim), witness)


def one_atom(spec: Spec) -> Spec:
    """The model, at size 1, of the jump of an atom that is never counted, with the intensity as its prior."""
    (count,) = spec.laws["likelihood"].drawn
    variables = (replace(v, domain=replace(v.domain, high=t.ZERO)) if v.name == count else v for v in spec.variables)
    return replace(of_one_atom(spec), variables=tuple(variables))


@dataclass(frozen=True, kw_only=True)
class OneAtom(Refutation):
    """No update of the intensity is conjugate if, by the rule `inside`, none is for the jump of one unseen atom."""

    claims = ("update.conjugate",)
    inside: AnyRule

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_form(spec, "prior", "levy")

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        witness = refuted_premise(self.inside, about(proof, one_atom(proof.spec)), claim).finding
        if witness.size != 1:
            raise Unable("one atom lies in one block")
        return Result(Statement(proof.spec, claim), witness)
