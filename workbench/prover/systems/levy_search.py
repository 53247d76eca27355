"""The prover for laws without a density, and the update of a Levy density."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from workbench.algebra.factorising import log_linear
from workbench.algebra.quoting import quote
from workbench.kernel.claims.projection import step_of, tail_of
from workbench.kernel.claims.updates import updated
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, infer, role_of
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.theorems import Certificate
from workbench.prover import refuting
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES, safely
from workbench.prover.exploring import about_all_coordinates, scratch
from workbench.prover.points import Point
from workbench.prover.search import Prover, Rules
from workbench.prover.systems.jump_laws import jump_powers
from workbench.prover.systems.levy_forms import levy_forms
from workbench.prover.update_matching import derive_update
from workbench.rules.systems import intensities, laplace
from workbench.rules.systems.jumps import has_form
from workbench.rules.systems.seen_atoms import EndlessObservation, FixedJumps, ThoseAtRisk
from workbench.rules.systems.system_steps import NewByCount, Predictive
from workbench.rules.systems.thinning import OneAtom, Thinning, WrongThinning, one_atom
from workbench.syntax import terms as t
from workbench.syntax.counts import all_at_risk, among_those_at_risk, at_risk, chance
from workbench.syntax.spec import Law, Spec, Variable
from workbench.syntax.statements import Prediction, Sizes, Update
from workbench.syntax.terms import Term


class MeasureProver(Prover):
    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        role = role_of(claim)
        if role == "likelihood":
            yield from super().proofs(claim, sizes)
        elif claim == "update.predictive" and at_risk(self.spec):
            uncensored = MeasureProver(replace(all_at_risk(self.spec), update=None), self.seconds)
            yield from (ThoseAtRisk(inside=rule) for rule in uncensored.proofs(claim, sizes))
        elif claim == "update.fixed_jumps":
            if found := self.proved("update.conjugate"):
                yield from (FixedJumps(powers=jump_powers(self.spec), conjugate=r) for r in found.rule.parts(Thinning))
        elif role == "update":
            update = self.derived_update if self.spec.update is None else self.spec.update
            if update is None:
                raise Unable("no update was found that keeps the unseen atoms in the prior's family")
            rules = [Thinning(update=update, summed=summed) for summed in (True, False)]
            for rule in [*rules[::-1], replace(rules[0], by_counts=True)] if claim == "update.predictive" else ():
                yield from safely(self._predicting(rule), [])
            yield from rules
        elif has_form(self.spec, role, "levy"):
            yield intensities.SmallJumpsAddUp() if claim in NORMALIZED else intensities.IntensitiesAdd()
        else:
            yield from levy_forms(self.spec) if claim in NORMALIZED else [laplace.TransformsAgree()]

    def _predicting(self, rule: Thinning) -> Iterator[Thinning]:
        """The rule with the formulas that its own integrals give, in the first case that it meets."""
        proof = Proof(self.spec, Search(), self._lemmas)
        infer(rule, proof, "update.predictive")
        for found in [step for step in proof.steps if isinstance(step, Predictive)][:1]:
            old = None if found.old is None else about_all_coordinates(quote(found.old))
            yield replace(rule, prediction=Prediction(new=about_all_coordinates(quote(found.new)), old=old))
        for step in [step for step in proof.steps if isinstance(step, NewByCount)][-1:]:
            yield replace(rule, prediction=Prediction(by_count=about_all_coordinates(quote(step.mean))))

    @cached_property
    def derived_update(self) -> Update | None:
        try:
            update = _thinning_update(replace(all_at_risk(self.spec), update=None))
            return {name: among_those_at_risk(self.spec, rule) for name, rule in update.items()}
        except FAILURES:
            return None

    def _bounded(self, claim: str) -> Certificate | None:
        return None

    def _large_witnesses(self, claim: str) -> Rules:
        return iter(())

    def _witnesses(self, claim: str) -> Rules:
        for trial in range(4) if claim == "update.conjugate" else ():
            yield from safely(self._endless(trial), [])
        if role_of(claim) == "likelihood":
            yield from super()._witnesses(claim)
        elif claim == "update.conjugate" and self.spec.update is None:
            for trial in range(8):
                witnesses = safely(refuting.no_update_witnesses(one_atom(self.spec), 1, trial), [])
                yield from (OneAtom(inside=rule) for rule in witnesses)
        elif claim == "update.conjugate" or role_of(claim) != "update":
            for trial in range(30):
                for size in (2, 3) if claim in PROJECTIVE else (1, 2):
                    yield from safely(self._at_a_point(claim, size, trial), [])

    def _endless(self, trial: int) -> Rules:
        point, (_, jump) = Point(self.spec, 1, trial), t.children(self.spec.laws["prior"].density)
        given = {*self.spec.known, *self.spec.hyperparameters} - {t.name_of(jump)}
        point.draw(point.reader, self.spec.closure(given))
        yield from (EndlessObservation(size=1, point=point.pairs(), ones=ones) for ones in (False, True))

    def _at_a_point(self, claim: str, size: int, trial: int) -> Rules:
        spec, role = self.spec, "family" if "family" in self.spec.laws else "prior"
        law, point = spec.laws[role], Point(spec, size, trial, tail_of(step_of(spec)) if claim in PROJECTIVE else 0)
        argument = t.name_of(t.children(law.density)[1])
        point.draw(point.reader, [v.name for v in spec.variables if v.name not in law.drawn], drawn=[argument])
        if claim == "update.conjugate":
            yield WrongThinning(size=size, point=point.pairs(), observations=1 + trial % 2)
        kinds = intensities.WITNESSES if has_form(spec, role, "levy") else laplace.WITNESSES
        yield from (kind(size=size, point=point.pairs()) for kind in kinds if claim in kind.claims)


def _same_each_time(term: Term) -> Term:
    match term:
        case ("datasum", body):
            return t.mul(t.SAMPLE_SIZE, body)
    return t.rebuild(term, _same_each_time)


def _thinning_update(spec: Spec) -> dict[str, Term]:
    """The update of one atom that is never counted, as a plain model; then one hyperparameter absorbs the constant."""
    intensity, jump = t.children(spec.laws["prior"].density)
    scalars = {v.term: t.var(v.name) for v in spec.variables}
    back, density = {new: old for old, new in scalars.items()}, t.replace(intensity, scalars)
    variables = [v for v in spec.variables if v.name not in spec.laws["prior"].drawn]
    laws = {
        "likelihood": replace(spec.laws["likelihood"], density=chance(spec, 0)),
        "prior": Law((t.name_of(jump),), density),
    }
    atom = Spec("None", tuple(Variable(v.name, "scalar", replace(v.domain, total=None)) for v in variables), laws)
    missed = log_linear(spec, chance(spec, 0), {t.name_of(jump)}, set(spec.known))
    update = {name: _same_each_time(rule) for name, rule in derive_update(atom, missed).items()}
    view = Declaring(scratch(atom), [v.name for v in variables])
    thinned = View(view, {}, sample=Observations(view)).number(t.mul(density, ("pow", missed, t.SAMPLE_SIZE)))
    gap = quote(thinned / updated(view, update, Observations(view)).number(density))
    scales = [name for name in atom.hyperparameters if name not in update and t.var(name) in t.factors(density)]
    if gap != t.ONE and scales:
        scale = max(scales, key=lambda name: spec[name].shape == "vector" and not spec[name].domain.total)
        update[scale] = t.mul(t.var(scale), gap)
    return {name: t.replace(rule, back) for name, rule in update.items()}
