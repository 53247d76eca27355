"""Claims about a posterior: that an update gives it, that none does, and that it commutes with projection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.audit.numbers.arithmetic import ONE, ZERO, Number, log, power
from workbench.audit.numbers.deferred import Deferred, Value, product, quotient, settled, total
from workbench.audit.numbers.effort import Unsure
from workbench.audit.spaces import fibres
from workbench.audit.spaces.coordinate_ranges import keys, outside, projected, values_of
from workbench.audit.spaces.expansion import Assignment, Key, name_of
from workbench.audit.spaces.scalar_names import updated_one_by_one
from workbench.audit.trials import BadWitness, Failure, Trial
from workbench.syntax import terms as t
from workbench.syntax.arrays import dimensions
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.statements import Update

LONGEST_UNROLLED = 3  # positions of a recursion, whose closed form grows fast


def assigned(point: Assignment, formulas: Update, target: Assignment) -> Assignment:
    """The target, with each variable that has a formula at the value of that formula at the point."""

    def value(key: Key) -> Value:
        name, place = key
        if point.spec[name].shape == "matrix" or point.spec[name].domain.axes:
            row, column = (*place, 1)[:2]
            return point.matrix(formulas[name]).rows[row - 1][column - 1]
        return point(formulas[name], *place)

    return target.having({key: value(key) for key in keys(target, formulas)})


@dataclass
class Bayes:
    """A prior and a sample in one trial. Subclasses say what is observed in other ways."""

    trial: Trial

    @property
    def data(self) -> tuple[str, ...]:
        return self.trial.spec.laws["likelihood"].drawn

    @property
    def latent(self) -> tuple[str, ...]:
        return self.trial.spec.laws["prior"].drawn

    def observed(self, tags: Sequence[str] = ()) -> Assignment:
        """Everything but the data, and a sample with one observation for each tag."""
        trial, point = self.trial, self.trial.start()
        for name in (variable.name for variable in trial.spec.variables if variable.name not in self.data):
            point = trial.draw(point, [name], lebesgue=name in self.latent)
        count = (trial.witness.observations or 1) if trial.witness else trial.rng.choice([1, 2, 2, 3])
        sample = [self.observation(point, tag) for tag in tags or [f"observation {k + 1}" for k in range(count)]]
        return replace(point, sample=sample * (trial.witness.repeat if trial.witness else 1))

    def observation(self, point: Assignment, tag: str) -> dict[Key, Value]:
        return values_of(self.trial.draw(point, self.data, tag, lebesgue=True), self.data)

    def prior(self, point: Assignment) -> Value:
        law = point.spec.laws["prior"]
        return fibres.within(point, keys(point, law.drawn), lambda at: at(law.density))

    def likelihood(self, point: Assignment) -> Value:
        """Of one observation, which the point holds, without a constant that the model leaves out."""
        return fibres.within(point, keys(point, self.data), lambda at: at(point.spec.laws["likelihood"].density))

    def constant(self, point: Assignment) -> Value:
        return fibres.mass(point, "likelihood") if point.spec.laws["likelihood"].normalize else ONE

    def posterior(self, point: Assignment) -> Value:
        """Prior times likelihoods."""
        value = self.prior(point)
        if not isinstance(value, Deferred) and value == 0:
            return ZERO
        value = product([value, *(self.likelihood(point.having(observation)) for observation in point.sample)])
        if not isinstance(value, Deferred) and value == 0:
            return ZERO
        return quotient(value, product([self.constant(point)] * len(point.sample)))

    def possible(self, tags: Sequence[str] = ()) -> tuple[Assignment, Number]:
        """A point at which the posterior is positive, and its value there."""
        for _ in self.trial.repeats(4):
            point = self.observed(tags)
            if (posterior := settled(self.posterior(point))) > 0:
                return point, posterior
        if self.trial.witness and posterior == 0 and all(each in self.trial.given for each in self.trial.drawn):
            raise BadWitness("the data of the witness are impossible")
        raise Unsure("no possible data were found")

    def updated(self, point: Assignment) -> Assignment:
        statement = self.trial.statement
        update = statement.model.update if statement.update is None else statement.update
        if statement.updates:
            is_coarse, rank = point.index != self.trial.index, point.index - system_of(point.spec).least
            number = is_coarse if self.trial.witness else rank
            after = point.having(updated_one_by_one(point, statement.updates[number]))
        elif statement.recursion and point.index <= LONGEST_UNROLLED:
            after = assigned(point, statement.recursion.unrolled(point.index), point)
        elif update is not None:
            after = assigned(point, update, point)
        else:
            raise Unsure("the statement has no update")
        for key in (key for key, value in point.values.items() if after.values[key] is not value):
            name, _ = key
            if name in point.spec.hyperparameters:
                continue
            what = f"the update changes {name_of(key)}, which is no hyperparameter of the prior alone. Its values"
            self.trial.require_equal(point.values[key], after.values[key], what)
        return after

    def within_domains(self, after: Assignment) -> None:
        if key := outside(after, set(after.spec.parameters("prior")) - set(self.latent)):
            raise Failure(f"the update takes {name_of(key)} out of its domain", after.values[key])

    def elsewhere(self, point: Assignment, tag: str, support: Assignment, lebesgue: bool = True) -> Assignment:
        """With another value of the parameter, from the prior's domain at `support`."""
        other = self.trial.draw(support, self.latent, tag, lebesgue, anywhere=True)
        return point.having(values_of(other, self.latent))

    def conjugate(self) -> None:
        trial = self.trial
        if trial.kind.startswith("no "):
            return self._no_update()
        here, posterior = self.possible()
        after = self.updated(here)
        if trial.kind != "ratio":
            self.within_domains(after)
        if trial.kind == "domain":
            return None
        claimed = self.prior(after)
        if not trial.witness:
            trial.require_sign(claimed, "the posterior is positive, and the updated prior", strict=True)
        for number in trial.repeats(2):
            there = self.elsewhere(here, "other", after if number else here)
            claimed_there = self.prior(after.having(values_of(there, self.latent)))
            sides = self.posterior(there) / posterior * claimed, claimed_there
            trial.require_equal(*sides, "at the other value of the parameter, the rescaled posterior and the new prior")
        return None

    def _no_update(self) -> None:
        """A witness speaks of every prior of the family. It is tried against a few."""
        trial, witness = self.trial, self.trial.witness
        if witness is None or witness.kind == "no member":
            raise Unsure("the witness is a limit along a path, which no single point shows")
        here, _ = self.possible()
        fixed = self.latent + dimensions(trial.spec)
        hyperparameters = [name for name in trial.spec.hyperparameters if name not in fixed]
        members = [here, *(trial.draw(here, hyperparameters, "new") for _ in range(6))]
        if witness.kind == "no support":
            there = self.elsewhere(here, "other", here)
            for member in members:
                if self.prior(member.having(values_of(there, self.latent))) == 0:
                    raise BadWitness("a prior of the family vanishes where the witness needs all to be positive")
            if not trial.differ(self.posterior(there), ZERO):
                raise Failure("the posterior vanishes where every prior is positive")
            raise BadWitness("the posterior does not vanish where the witness says so")
        weights, exponent = [here(weight) for weight in witness.weights], here(witness.power or t.ZERO)
        points = [self.elsewhere(here, f"value {k + 1}", here, lebesgue=False) for k in range(len(weights))]

        def weighted(densities: list[Number]) -> Number:
            measures = [log(value) if exponent == 0 else power(value, exponent) for value in densities]
            return total(map(product, zip(weights, measures, strict=True)))

        posterior = weighted([self.posterior(point) for point in points])
        priors = []
        for member in members:
            densities = [settled(self.prior(member.having(values_of(point, self.latent)))) for point in points]
            priors += [weighted(densities)] if all(value > 0 for value in densities) else []
        if any(trial.differ(each, ZERO) for each in ([total(weights)] if exponent == 0 else priors)):
            raise BadWitness("the weighted sum of the witness depends on the constant of proportionality")
        if not priors:
            raise Unsure("no prior of the family is positive at the points of the witness")
        if all(trial.differ(posterior, each) for each in priors):
            if len({posterior > each for each in priors}) > 1:
                raise BadWitness("the weighted sum for the posterior lies between those for two priors", posterior)
            raise Failure("a weighted sum tells the posterior from the priors", posterior, priors[0])

    def projective(self) -> None:
        """The square (6.3)."""
        trial, fine = self.trial, self.observed()
        first = projected(self.updated(fine), trial.coarse)
        second = self.updated(projected(fine, trial.coarse))
        for key in keys(first, trial.spec.hyperparameters):
            what = f"{name_of(key)} after updating and projecting, and after projecting and updating,"
            trial.require_equal(first.values[key], second.values[key], what)

    def commutes(self) -> None:
        """The square (4.3), by the odds between two values of the coarse parameter."""
        trial = self.trial
        fine, _ = self.possible([""] if trial.witness else ())
        coarse = projected(fine, trial.coarse)
        first = self.elsewhere(coarse, "value 1", coarse) if trial.kind == "posteriors" else coarse
        second = self.elsewhere(coarse, "other" if trial.kind == "odds" else "value 2", coarse)
        a, c = (settled(fibres.marginal(fine, point, self.latent, self.posterior)) for point in (first, second))
        b, d = settled(self.posterior(first)), settled(self.posterior(second))
        if b > 0 and a > 0:
            a, b, c, d = ONE, ONE, c / a, d / b
        trial.require_equal(c * b, d * a, "the posterior odds from the fine data, and from their projections,")


class Censored(Bayes):
    """Each observation has some coordinates only. In a witness, it is seen one step coarser than the parameter."""

    @property
    def mask(self) -> str:
        return self.trial.statement.mask or ""

    def observation(self, point: Assignment, tag: str) -> dict[Key, Value]:
        values = super().observation(point, tag)
        if self.mask:
            values |= values_of(self.trial.draw(point, [self.mask], tag), [self.mask])
        if self.trial.statement.claim == "censored.projective":
            values[self.mask, (point.index,)] = ZERO
        return values

    def likelihood(self, point: Assignment) -> Value:
        if not self.mask:
            return super().likelihood(projected(point, self.trial.coarse))
        every = keys(point, self.data)
        unseen = [(name, place) for name, place in every if point.values[self.mask, place] == 0]
        seen, law = [key for key in every if key not in unseen], point.spec.laws["likelihood"]
        return fibres.over(point, unseen, lambda at: fibres.within(at, seen, lambda at: at(law.density)))

    def constant(self, point: Assignment) -> Value:
        return super().constant(point if self.mask else projected(point, self.trial.coarse))


def with_mask(spec: Spec, mask: str) -> Spec:
    return replace(spec, variables=(*spec.variables, Variable(mask, "vector", Domain("integer", t.ZERO, t.ONE))))


def with_any_covariances(spec: Spec) -> Spec:
    """With the matrices K_1, K_2, ... for the covariances, in the order in which these first occur."""
    covariances = dict.fromkeys(part for term in spec.terms() for part in t.walk(term) if t.tag(part) == "gram")
    matrices, taken = [], {variable.name for variable in spec.variables}
    for number in range(1, len(covariances) + 1):
        name = f"K_{number}"
        while name in taken:
            name += "'"
        matrices.append(Variable(name, "matrix", Domain("definite")))
    table = {covariance: matrix.term for covariance, matrix in zip(covariances, matrices, strict=True)}
    laws = {role: replace(law, density=t.replace(law.density, table)) for role, law in spec.laws.items()}
    return replace(spec, variables=(*matrices, *spec.variables), laws=laws, update=None)
