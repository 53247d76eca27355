"""Claims about laws that have no density: Levy densities and Laplace transforms."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from flint import fmpq

from workbench.audit.claims.of_densities import coarser_parameters
from workbench.audit.claims.of_updates import Bayes
from workbench.audit.numbers.arithmetic import ONE, ZERO, Number
from workbench.audit.numbers.deferred import Value, difference, product, quotient, settled, total
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.one_variable import Infinite
from workbench.audit.spaces import fibres
from workbench.audit.spaces.coordinate_ranges import keys, outside, projected, values_of
from workbench.audit.spaces.expansion import Assignment, Key
from workbench.audit.trials import Failure, Trial
from workbench.syntax import terms as t
from workbench.syntax.counts import at_risk, law_of_count
from workbench.syntax.kinds import system_of
from workbench.syntax.terms import Term


def _parts(trial: Trial, role: str) -> tuple[Term, str, tuple[str, ...]]:
    """A law's formula, the name of that formula's argument, and its other variables."""
    formula, argument = t.children(trial.spec.laws[role].density)
    name = t.name_of(argument)
    return formula, name, tuple(other for other in trial.spec.closure(trial.spec.parameters(role)) if other != name)


def _blocks(trial: Trial) -> list[tuple[int, list[int]]]:
    """Each coarse coordinate, with the fine ones that make it up."""
    last = [trial.index] if system_of(trial.spec).merges else []
    return [(k, [k, *last] if k == trial.coarse else [k]) for k in range(1, trial.index)]


def levy_normalized(trial: Trial, role: str) -> None:
    intensity, jump, others = _parts(trial, role)
    point = trial.draw(trial.start(), others)
    for block in point.positions:
        if trial.kind != "mass":
            trial.require_sign(trial.draw(point, [jump], lebesgue=True)(intensity, block), "the Levy density")

        def small_jumps(at: Assignment, block: int = block) -> Value:
            size = at.values[jump, ()]
            return product([at(intensity, block), quotient(size, total([ONE, size]))])

        try:
            if trial.kind != "negative":
                trial.require_sign(fibres.whole_integral(point, [jump], small_jumps), "the mass of the jumps")
        except Infinite:
            raise Failure(f"min(1, {jump}) is not integrable in block {block}") from None


def levy_projective(trial: Trial, role: str) -> None:
    intensity, jump, others = _parts(trial, role)
    fine = trial.draw(trial.draw(trial.start(), others), [jump], lebesgue=True)
    coarse = coarser_parameters(trial, fine, others)
    for block, parts in _blocks(trial):
        added = total(fine(intensity, part) for part in parts)
        trial.require_equal(added, coarse(intensity, block), f"the fine and the coarse intensity of block {block}")


def laplace_normalized(trial: Trial, role: str) -> None:
    """Along a ray, a transform starts at 1, is completely monotone, and is log-convex."""
    transform, argument, others = _parts(trial, role)
    point = trial.draw(trial.draw(trial.start(), others), [argument])
    direction = values_of(point, [argument])
    multiples = ({key: k * settled(value) for key, value in direction.items()} for k in range(9))
    ray = [settled(point.having(multiple)(transform)) for multiple in multiples]
    trial.require_equal(ray[0], ONE, "the transform at 0 and the mass 1")
    trial.require_sign(ray[2] - ray[1] * ray[1], "the variance of exp(-dot(s, x))")
    for order in range(len(ray)):
        trial.require_sign(ray[0], f"the mean of (1 - exp(-dot(s, x)))**{order}")
        ray = [near - far for near, far in pairwise(ray)]


def laplace_projective(trial: Trial, role: str) -> None:
    transform, argument, others = _parts(trial, role)
    fine = trial.draw(trial.start(), others)
    coarse = trial.draw(coarser_parameters(trial, fine, others), [argument], lebesgue=True)
    lifted: dict[Key, Value] = {(argument, (trial.index,)): ZERO}
    for block, parts in _blocks(trial):
        lifted |= {(argument, (part,)): coarse.values[argument, (block,)] for part in parts}
    trial.require_equal(fine.having(lifted)(transform), coarse(transform), "the fine and the coarse transform")


class UnseenAtoms(Bayes):
    """Under a Levy prior, the parameter is the jump of an atom to which every observation gives the count 0."""

    @property
    def latent(self) -> tuple[str, ...]:
        _, jump, _ = _parts(self.trial, "prior")
        return (jump,)

    def observation(self, point: Assignment, tag: str) -> dict[Key, Value]:
        own = [] if self.trial.witness else self._varying()
        return dict.fromkeys(keys(point, self.data), ZERO) | values_of(self.trial.draw(point, own, tag), own)

    def _varying(self) -> list[str]:
        """The vector that says who is at risk differs by observation, unless an update reads it outside its sums."""
        spec, risk = self.trial.spec, at_risk(self.trial.spec)
        rules = self.trial.statement.update or spec.update or {}
        whole = t.node("add", *rules.values())
        shared = t.names(t.replace(whole, {part: t.ONE for part in t.walk(whole) if t.tag(part) == "datasum"}))
        return [] if risk is None or risk.name in shared else [risk.name]

    def intensity(self, point: Assignment, block: int) -> Value:
        formula, _, _ = _parts(self.trial, "prior")
        return point(formula, block)

    def prior(self, point: Assignment) -> Value:
        return ZERO if outside(point, self.latent) else self.intensity(point, 1)

    def counted(self, point: Assignment, count: int) -> Assignment:
        return point.having(dict.fromkeys(keys(point, self.data), fmpq(count)))

    def chance(self, point: Assignment, count: int, block: int) -> Value:
        return self.counted(point, count)(law_of_count(point.spec), block)

    def seen_at_once(self, point: Assignment) -> None:
        """One observation counts finitely many atoms of the last block."""
        block = point.positions[-1]

        def seen(at: Assignment) -> Value:
            return product([self.intensity(at, block), difference(ONE, self.chance(at, 0, block))])

        try:
            fibres.whole_integral(point, self.latent, seen)
        except Infinite:
            raise Failure("one observation counts infinitely many atoms") from None

    def conjugate(self) -> None:
        trial = self.trial
        if trial.kind.startswith("no "):
            return super().conjugate()
        here = self.observed()
        if trial.kind == "endless":
            return self.seen_at_once(here)
        if not trial.witness and trial.index == 1:
            with suppress(Unsure):
                self.seen_at_once(here)
        after = self.updated(here)
        self.within_domains(after)
        for before in (here, self.elsewhere(here, "other", here)):
            for block in here.positions:
                missed = product(self.chance(before.having(observation), 0, block) for observation in here.sample)
                claimed = self.intensity(after.having(values_of(before, self.latent)), block)
                what = f"the intensity of the unseen atoms of block {block}, and the updated one,"
                trial.require_equal(product([self.intensity(before, block), missed]), claimed, what)
        return None

    def projective(self) -> None:
        """The law of an atom that has been seen is its block's intensity, up to a constant, times a likelihood."""
        super().projective()
        here = self.observed()
        there = self.elsewhere(here, "other", here)
        coarse_here, coarse_there = (projected(point, self.trial.coarse) for point in (here, there))
        for block, parts in _blocks(self.trial):
            for part in parts:
                left = product([self.intensity(here, part), self.intensity(coarse_there, block)])
                right = product([self.intensity(there, part), self.intensity(coarse_here, block)])
                self.trial.require_equal(left, right, f"the fine and the coarse law of a seen atom of block {part}")

    def fixed_jumps(self) -> None:
        """Between two jumps, the likelihood of some counts has the ratio that the stated powers give."""
        trial, here = self.trial, self.observed()
        there, block = self.elsewhere(here, "other", here), trial.rng.choice(here.positions)
        for observation in here.sample:
            own = {**observation, **values_of(trial.draw(here, self.data, "counts"), self.data)}
            sides = []
            for first, second in ((here, there), (there, here)):
                powers = [t.node("pow", each.weight, each.value) for each in trial.statement.jump_powers or ()]
                stated = second.having(own)(t.mul(*powers), block)
                sides.append(product([first.having(own)(law_of_count(trial.spec), block), stated]))
            trial.require_equal(sides[0], sides[1], "the true and the stated likelihood of a jump")

    def predictive(self) -> None:
        trial, prediction, point = self.trial, self.trial.statement.prediction, self.observed()
        if prediction is None:
            raise Unsure("the statement has no predictive rule")
        block, risk = trial.rng.choice(point.positions), at_risk(trial.spec)
        watching = point.sample
        if risk:  # the first observation is at risk, and so is the next
            exposed: dict[Key, Value] = {(risk.name, (block,)): ONE}
            point = replace(point.having(exposed), sample=[{**point.sample[0], **exposed}, *point.sample[1:]])
            watching = [each for each in point.sample if point.having(each)(risk.term, block) == 1]

        def expected(seen: int, weight: Callable[[Assignment], Value] = lambda at: ONE) -> Number:
            """Over the atoms to which the first few of those at risk gave the count 1, and all the others 0."""
            counts = [int(any(each is other for other in watching[:seen])) for each in point.sample]

            def integrand(at: Assignment) -> Value:
                chances = (self.chance(at.having(each), k, block) for each, k in zip(point.sample, counts, strict=True))
                return product([self.intensity(at, block), weight(at), *chances])

            return fibres.whole_integral(point, self.latent, integrand)

        what = f"after {len(point.sample)} observations, the mean number of new atoms in block {block}"
        if prediction.new is not None:
            new = expected(0, lambda at: difference(ONE, self.chance(at, 0, block)))
            trial.require_equal(new, point(prediction.new, block), f"{what}, and its formula,")
        if prediction.by_count is not None:
            count = trial.rng.randint(1, 3)
            if outside(self.counted(point, count), self.data):
                count = 1
            new = expected(0, lambda at: self.chance(at, count, block))
            stated = self.counted(point, count)(prediction.by_count, block)
            trial.require_equal(new, stated, f"{what} with the count {count}, and its formula,")
        if prediction.old is not None:
            seen = trial.rng.randint(1, len(watching))
            again = expected(seen, lambda at: self.chance(at, 1, block)) / expected(seen)
            what = f"the chance of an atom of block {block} that {seen} of {len(watching)} have seen, and its formula,"
            trial.require_equal(again, point.naming(k=fmpq(seen))(prediction.old, block), what)
