"""The search for a certificate of one claim about a joint model: a proof for every size, or else a small witness."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

from flint import ctx

from workbench.kernel.failures import OutOfTime, Unable, time_limit
from workbench.kernel.inference import AnyRule
from workbench.kernel.normal_form import signs as s
from workbench.kernel.theorems import Certificate
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES, Outcome, as_unable, attempt, reporting_faults
from workbench.prover.joint import small_worlds
from workbench.prover.joint.conditioning import new_block_steps, rests, shares_of_a_claim
from workbench.prover.joint.conjugate_clusters import by_conjugacy, mass_of_one, parameters_with
from workbench.prover.joint.drafts import drafted_and_replayed
from workbench.prover.joint.eliminating import integrate, scratch_proof
from workbench.prover.joint.tidy_terms import multiplied_out
from workbench.prover.search import Prover
from workbench.rules.joint import counterexamples, proving
from workbench.rules.joint.cluster_priors import Clusters
from workbench.rules.joint.counterexamples import AtPoint, swapped_values
from workbench.rules.joint.integrating import parted
from workbench.rules.joint.lemmas import has_sign, lemmas_in, require_equal
from workbench.rules.joint.moving_domains import Fixed, fixed
from workbench.rules.joint.ordinary import Lifted, ordinary_model
from workbench.rules.joint.proving import OfFamily, Steps, Summand, claimed_density, seat_of
from workbench.rules.joint.shares import is_finite
from workbench.rules.joint.special_cases import InOneDimension, WrongLaw, in_one_dimension
from workbench.rules.joint.worlds import BITS, World
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import (
    Claim,
    Conditional,
    Exchangeable,
    Expectation,
    Marginal,
    Normalized,
    Seating,
    formulas_of,
)
from workbench.syntax.joint.model import JointSpec, JointWitness
from workbench.syntax.joint.well_formed import exchanged_plate
from workbench.syntax.terms import Term

Found = TypeVar("Found")
STAGES, TRIALS = 4, 8  # the time of one search, in stages of the prover for ordinary models; points at each size


class JointProver:
    def __init__(self, spec: JointSpec, seconds: float) -> None:
        self.spec, self.seconds, self.model = spec, seconds, fixed(spec)
        self.proved: dict[Hashable, Any] = {}  # the lemmas that the searches about this model share

    def guarded(self, search: Callable[[], Found], failures: list[Unable] | None = None) -> Found | None:
        """What a search finds in time. If it finds nothing, the reason is added to the failures."""
        failures = [] if failures is None else failures
        try:
            with time_limit(STAGES * self.seconds), reporting_faults(), lemmas_in(self.proved):
                return search()
        except OutOfTime:
            failures.append(Unable(f"the search took more than {STAGES * self.seconds:g} seconds"))
        except FAILURES as failure:
            failures.append(Unable(as_unable(failure).reason))
        return None

    def decide(self, claim: str, says: Claim) -> Outcome:
        outcome = self.prove(claim, says)
        if outcome.certificate:
            return outcome
        if isinstance(says, Conditional) and (declared := self.guarded(lambda: self._as_declared(claim, says))):
            return declared
        found = self.guarded(lambda: self.refute(claim, says))
        for role in self.spec.laws if says == Normalized() else ():
            found = found or self.guarded(partial(self._of_a_wrong_law, claim, role))
        return Outcome(found, outcome.failure)

    def prove(self, claim: str, says: Claim) -> Outcome:
        failures: list[Unable] = []
        found = self.guarded(lambda: drafted_and_replayed(self.spec, claim, self._proof(says), self.proved), failures)
        return found or Outcome(None, failures[0] if failures else None)

    def _as_declared(self, claim: str, says: Conditional) -> Outcome | None:
        """A claimed conditional may have no value outside the domains of what it is given."""
        model = self.model.around(says.variable, *says.without)
        if model.setting == self.model.setting:
            return None
        return drafted_and_replayed(
            self.spec, claim, replace(_proportional(model, says), as_declared=True), self.proved
        )

    def certificate(self, claim: str, rule: AnyRule) -> Certificate:
        return attempt(self.spec, claim, rule, Search(), self.proved)

    def marginal(self, without: Iterable[str], exact: bool = False, hope: Term | None = None) -> tuple[Steps, Term]:
        return integrate(self.model.setting, self.model.density(exact), without, hope)

    def _proof(self, says: Claim) -> AnyRule:
        model = self.model
        match says:
            case Normalized():
                return proving.Masses(says=says, steps=tuple(map(self._of_family, self.spec.laws)))
            case Marginal(without) if parameters_with(self.spec, without):
                return by_conjugacy(Clusters(self.spec, without), says)[0]
            case Marginal(without, density):
                try:
                    return proving.Integrated(says=says, steps=self.marginal(without, True, density)[0])
                except Unable as failure:
                    with suppress(*FAILURES):
                        if len(without) > 1:
                            return by_conjugacy(Clusters(self.spec, without), says)[0]
                    raise failure from None
            case Exchangeable(_, without):
                return proving.Swapped(says=says, steps=self.marginal(without)[0])
            case Expectation(formula, value):
                return proving.Averaged(says=says, summands=self.summands(formula, self.spec.drawn, value)[0])
            case Seating(name, without=without):
                steps, density = self.marginal(without)
                of_new_block, _ = new_block_steps(seat_of(model, says), parted(model.setting, density, name)[1])
                return proving.Seated(says=says, steps=steps, of_new_block=of_new_block)
        return _proportional(model, says)

    def _of_family(self, role: str) -> OfFamily:
        setting, law = self.model.setting, self.spec.laws[role]
        try:
            steps, mass = integrate(setting, self.model.family(role), law.drawn, t.ONE)
            if not law.normalize:
                require_equal(setting, mass, t.ONE)
            return OfFamily(steps=steps)
        except Unable as failure:
            with suppress(*FAILURES):
                return OfFamily(of_one=mass_of_one(self.spec, law))
            raise Unable(f"the family {role} was not shown to have mass 1: {failure}") from None

    def summands(
        self, formula: Term, names: tuple[str, ...], hope: Term | None = None
    ) -> tuple[tuple[Summand, ...], Term]:
        """The formula in parts whose means are found, and its mean."""
        setting, density = self.model.setting, self.model.density()

        def whole(part: Term, hope: Term | None = None) -> tuple[Summand, Term]:
            is_safe = proving.is_bounded_on_one_side(setting, part)
            bound = t.mul(density, t.add(t.ONE, t.mul(part, part)))
            steps, mean = integrate(setting, t.mul(density, part), names, hope)
            return Summand(
                formula=part, steps=steps, of_square=None if is_safe else integrate(setting, bound, names)[0]
            ), mean

        parts = multiplied_out(formula)
        is_whole = len(parts) == 1 or any(map(self.spec.is_partition, self.spec.reads(formula)))
        is_whole |= not all(
            any(has_sign(setting, part, sign) for sign in (s.NONNEGATIVE, s.NONPOSITIVE)) for part in parts
        )
        found = [whole(formula, hope)] if is_whole else list(map(whole, parts))
        return tuple(summand for summand, _ in found), t.add(*(mean for _, mean in found))

    def _of_a_wrong_law(self, claim: str, role: str) -> Certificate | None:
        """The prover for ordinary models can show a mass to be infinite, or enclose one that has no closed form."""
        spec, law = self.spec, self.spec.laws[role]
        found = Prover(ordinary_model(spec, {"family": [Lifted(spec, law)]}), self.seconds / 3).decide(
            "family.normalized"
        )
        if found.certificate is None or found.certificate.verdict != "refuted":
            return None
        empty = World(spec, frozenset(), {plate.name: 1 for plate in spec.plates}, {})
        values = small_worlds.random_world(empty, spec.known, small_worlds.Chance(0)).values
        witness = JointWitness("mass", 1, small_worlds.as_point(dict(values)), variable=law.drawn[0])
        return self.certificate(claim, WrongLaw(says=Normalized(), inside=found.certificate.rule, witness=witness))

    def refute(self, claim: str, says: Claim) -> Certificate | None:
        """The rules are tried side by side, so that the first witness is the smallest."""
        if self.spec.system != "None":
            spec, of_numbers = in_one_dimension(self.spec, says)
            found = JointProver(spec, self.seconds).refute("derived.case", of_numbers)
            return found and self.certificate(claim, InOneDimension(says=says, inside=cast("AtPoint", found.rule)))
        rules = []
        for propose in self._refutations(says):
            with suppress(*FAILURES):
                rule = propose()
                rules.append((rule, rule.comparison(scratch_proof(self.model.setting), self.model)))
        setting, formulas = self.model.setting, (self.spec.density, *formulas_of(says).values())
        for empty, random in small_worlds.trials(setting.spec, setting.drawn, formulas, TRIALS) if rules else ():
            for rule, comparison in rules:
                try:
                    with ctx.workprec(BITS):
                        witness = self._witness(rule, empty, random)
                    rule.sides(self.model, comparison, witness)
                except FAILURES:
                    continue
                return self.certificate(claim, replace(rule, witness=witness))
        return None

    def _refutations(self, says: Claim) -> Iterator[Callable[[], AtPoint]]:
        """Each integrates out all that it can at every size; or else only what is not finite."""
        model, setting = self.model, self.model.setting

        def steps_for(formula: Term, names: Iterable[str]) -> dict[str, Steps | tuple[str, ...]]:
            finite = tuple(name for name in names if is_finite(setting.spec[name]))
            with suppress(Unable):
                return {"steps": integrate(setting, formula, names)[0]}
            return {"steps": integrate(setting, formula, set(names) - set(finite))[0], "summed": finite}

        def at_point(kind: type[AtPoint], of: str, **more: object) -> AtPoint:
            found = steps_for(model.density(exact=False), getattr(says, "without", ()))
            return kind(says=says, witness=JointWitness(of, 0), **found, **more)  # type: ignore[arg-type]

        def of_family(role: str, kind: str) -> AtPoint:
            drawn = self.spec.laws[role].drawn
            found = steps_for(model.family(role), drawn) if kind == "mass" else {}
            witness = JointWitness(kind, 0, variable=drawn[0])
            return counterexamples.WrongFamily(says=says, witness=witness, **found)  # type: ignore[arg-type]

        def of_mean(formula: Term, summed: tuple[str, ...]) -> AtPoint:
            summands, _ = self.summands(formula, tuple(name for name in self.spec.drawn if name not in summed))
            witness = JointWitness("value", 0)
            return counterexamples.WrongMean(says=says, witness=witness, summands=summands, summed=summed)  # type: ignore[arg-type]

        def of_seat(seating: Seating) -> AtPoint:
            steps, density = self.marginal(seating.without)
            of_new_block, _ = new_block_steps(seat_of(model, seating), density)
            return counterexamples.WrongSeat(
                says=seating, witness=JointWitness("seating", 0), steps=steps, of_new_block=of_new_block
            )

        match says:
            case Normalized():
                for role in self.spec.laws:
                    yield from (partial(of_family, role, kind) for kind in ("negative", "mass"))
            case Marginal():
                yield lambda: at_point(counterexamples.WrongValue, "value")
            case Exchangeable():
                yield lambda: at_point(counterexamples.WrongOrder, "order")
            case Seating():
                yield partial(of_seat, says)
            case Expectation(formula):
                finite = tuple(name for name in self.spec.drawn if is_finite(setting.spec[name]))
                yield from (partial(of_mean, formula, summed) for summed in dict.fromkeys([(), finite]))
            case Conditional(name):
                yield lambda: at_point(counterexamples.WrongRatio, "ratio")
                if not says.normalize:
                    claimed = claimed_density(model, says)
                    yield lambda: at_point(
                        counterexamples.WrongConstant, "mass", shares=shares_of_a_claim(setting, name, claimed)
                    )

    def _witness(self, rule: AtPoint, empty: World, random: small_worlds.Chance) -> JointWitness:
        says, spec, gone = rule.says, empty.spec, rule.gone(self.model)
        names = [variable.name for variable in spec.variables if variable.name not in gone]
        place: tuple[int, ...] = ()
        other: dict = {}
        if isinstance(says, Seating):
            plate = spec.plate(p.plate_of(says.item))
            place = (random.randint(1, empty.size(plate.name)) if plate.ordered else 1,)
        world = small_worlds.random_world(
            empty, names, random, (says.variable, place) if isinstance(says, Seating) else None
        )
        if isinstance(says, Conditional):
            place = tuple(random.randint(1, world.size(p.plate_of(index))) for index in says.indices)
            for _ in range(4 * (rule.witness.kind == "ratio")):
                if all(world.values[key] == value for key, value in other.items()):
                    other = small_worlds.random_unit(world, says.variable, place, random)
        if isinstance(says, Exchangeable):
            place = (random.randint(1, world.size(exchanged_plate(spec, says.variable)) - 1),)
            other = {
                key: value
                for key, value in swapped_values(world, says.variable, *place).items()
                if value != world.values[key]
            }
        sizes, point = tuple(empty.sizes.items()), small_worlds.as_point(dict(world.values))
        size = max(empty.sizes.values(), default=1)
        return replace(
            rule.witness, size=size, sizes=sizes, point=point, place=place, other=small_worlds.as_point(other)
        )


def _proportional(model: Fixed, says: Conditional) -> proving.Proportional:
    steps, density = integrate(model.setting, model.density(exact=False), says.without)
    claimed, bound = claimed_density(model, says), parted(model.setting, density, says.variable)[1]
    shares = () if says.normalize else shares_of_a_claim(model.setting, says.variable, claimed)
    rest = next(rests(model.setting, bound, says.variable, claimed))
    return proving.Proportional(says=says, steps=steps, rest=rest, shares=shares)
