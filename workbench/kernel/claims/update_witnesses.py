"""The rules that refute an update: a claimed one, or every one."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from workbench.kernel.analysis.bounding_moves import JUMPS
from workbench.kernel.claims.projection import Fibre, step_of, tail_of
from workbench.kernel.claims.updates import both_ways, kernel_of, the_update, updated
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare, density, differ
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Result
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Outside, Unequal
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.statements import Statement, Update, UpToSize, Witness
from workbench.syntax.terms import Term

MOST_OBSERVATIONS = 5000


class Posterior:
    """Prior times likelihoods, at a witness's hyperparameters and observations."""

    def __init__(self, proof: Proof, witness: Witness) -> None:
        self.proof, self.spec, self.witness = proof, proof.spec, witness
        self.data, self.latent = self.spec.laws["likelihood"].drawn, self.spec.laws["prior"].drawn

    def sample(self, reader: Reader) -> tuple[Declaring, list[Declaring]]:
        """The given variables with a first value of the parameter, and the observations."""
        data, count, repeat = self.data, self.witness.observations, self.witness.repeat
        view = declare(reader, [v.name for v in self.spec.variables if v.name not in data], self.latent)
        if count < 1 or not 1 <= count * repeat <= MOST_OBSERVATIONS:
            raise Unable("a witness needs an observation")
        return view, [declare(view, data, data, f"observation {k + 1}") for k in range(count)] * repeat

    def at(self, view: View, sample: list[Declaring]) -> Value:
        """Its value at the view's parameter."""
        value = density(view, "prior")
        for observation, times in Counter(sample if value else ()).items():
            value *= density(view.taking(observation, observation.rules), "likelihood") ** times
        law = self.spec.laws["likelihood"]
        if value and law.normalize:
            mass = Fibre(self.proof, "likelihood", view, None, ()).mass(law.density)
            if not all(atom.numeric for atom in mass.algebra.atoms.of(mass.mask)):
                raise Unable("the likelihood's constant has no closed form")
            value /= mass ** len(sample)
        return value

    def possible(self, reader: Reader) -> tuple[Declaring, list[Declaring], Value]:
        """The sample, and the posterior at the first value of the parameter, where it must be positive."""
        view, sample = self.sample(reader)
        value = self.at(view, sample)
        value.require(s.POSITIVE, "the data are impossible here")
        return view, sample, value

    def elsewhere(self, view: View, tag: str) -> Declaring:
        """Another value of the parameter."""
        return Declaring(view, self.latent, self.latent, tag=tag)

    def any_prior(self, view: View) -> Declaring:
        """Any new hyperparameters."""
        return Declaring(view, self.spec.hyperparameters, tag="new", free=True)


@dataclass(frozen=True, kw_only=True)
class AgainstTheClaimed(AtAPoint):
    """A witness against the model's own update, after some `observations` that are each made `repeat` times."""

    claims = ("update.conjugate",)
    allows_atoms = True
    observations: int
    repeat: int = 1

    def witness(self) -> Witness:
        raise NotImplementedError

    def check(self, posterior: Posterior, update: Update, reader: Reader) -> None:
        raise NotImplementedError

    def survives_ties(self, update: Update) -> bool:
        """Whether the failure at repeated continuous observations, a null set, carries over to those near them."""
        return False

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        spec, witness = proof.spec, self.witness()
        if spec.update is None:
            raise Unable("the model claims no update")
        discrete = all(spec[name].domain.discrete for name in spec.laws["likelihood"].drawn)
        if self.repeat > 1 and not discrete and not self.survives_ties(spec.update):
            raise Unable("repeated continuous observations refute only an update that is continuous")
        at_witness(proof, witness, partial(self.check, Posterior(proof, witness), spec.update), large=True)
        return Result(Statement(spec, claim), witness)


@dataclass(frozen=True, kw_only=True)
class LeavesDomain(AgainstTheClaimed):
    """An update is not conjugate if, for data that are possible, it takes `variable` out of its domain."""

    variable: str

    def witness(self) -> Witness:
        return Witness("domain", self.size, self.point, self.observations, self.repeat, variable=self.variable)

    def check(self, posterior: Posterior, update: Update, reader: Reader) -> None:
        spec, name = posterior.spec, self.variable
        view, sample, _ = posterior.possible(reader)
        after = updated(view, update, Observations(None, tuple(sample)))
        if name not in spec.parameters("prior") or after.in_domain(name):
            raise Unable("the update stays in its domain here")
        values = [] if spec[name].shape == "matrix" else [after.scalar(name, place) for place in after.places(name)]
        posterior.proof.record(Outside(variable=name, values=tuple(values)))


@dataclass(frozen=True, kw_only=True)
class WrongRatio(AgainstTheClaimed):
    """An update is not conjugate if the posterior and the updated prior differ in their ratio between two points."""

    def witness(self) -> Witness:
        return Witness("ratio", self.size, self.point, self.observations, self.repeat)

    def survives_ties(self, update: Update) -> bool:
        return not any(_may_jump(part) for rule in update.values() for part in t.walk(rule))

    def check(self, posterior: Posterior, update: Update, reader: Reader) -> None:
        view, sample, first = posterior.possible(reader)
        after, other = updated(view, update, Observations(None, tuple(sample))), posterior.elsewhere(view, "other")
        here, there = (density(each, "prior") for each in (after, after.taking(other, other.rules)))
        second = posterior.at(other, sample)
        differ(posterior.proof, second * here, there * first, ratios=((second, first), (there, here)))


def _may_jump(term: Term) -> bool:
    match term:
        case ("pow", _, exponent):
            return t.number(exponent) is None  # 0**0 is 1
        case (operator, *_):
            return operator in (*JUMPS, "ge", "sign", "if")


@dataclass(frozen=True, kw_only=True)
class AgainstEveryUpdate(AtAPoint):
    """A witness that, after some `observations`, the posterior is no member of the prior's family."""

    claims = ("update.conjugate",)
    kind: ClassVar[str]
    observations: int

    def witness(self) -> Witness:
        return Witness(self.kind, self.size, self.point, self.observations)

    def check(self, posterior: Posterior, reader: Reader) -> None:
        raise NotImplementedError

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        if proof.spec.update is not None:
            raise Unable("the model claims an update")
        witness = self.witness()
        at_witness(proof, witness, partial(self.check, Posterior(proof, witness)), large=True)
        return Result(Statement(proof.spec, claim), witness)


@dataclass(frozen=True, kw_only=True)
class NoSupport(AgainstEveryUpdate):
    """No update exists if the posterior vanishes around a point where every prior of the family is positive."""

    allows_atoms = True
    kind = "no support"

    def check(self, posterior: Posterior, reader: Reader) -> None:
        view, sample, _ = posterior.possible(reader)
        other = posterior.elsewhere(view, "other")
        prior = density(posterior.any_prior(view).taking(other, other.rules), "prior")
        prior.require(s.POSITIVE, "some prior vanishes here")
        posterior.at(other, sample).require(s.NULL, "the posterior does not vanish here")
        posterior.proof.record(Unequal(left=prior.algebra.zero, right=prior))


@dataclass(frozen=True, kw_only=True)
class SeparatingSum(AgainstEveryUpdate):
    """No update exists if a weighted sum over some values of the parameter tells the posterior from every prior.

    The constant of proportionality must drop out. So it is a sum of logarithms whose `weights` add up to 0, or a sum
    of the densities to some other `power` that is 0 for every prior. The power 0 stands for the logarithm.
    """

    allows_atoms = True
    kind = "no update"
    weights: tuple[Term, ...]
    power: Term

    def witness(self) -> Witness:
        return replace(super().witness(), weights=self.weights, power=self.power)

    def check(self, posterior: Posterior, reader: Reader) -> None:
        view, sample, _ = posterior.possible(reader)
        new, zero, latent = posterior.any_prior(view), view.algebra.zero, posterior.latent
        kernel = kernel_of(posterior.spec.laws["prior"].density, set(latent))
        if any(map(t.names, self.weights)) or t.number(self.power) is None:
            raise Unable("the weights and the power are numbers")
        weights, of_the_family, of_the_posterior = list(map(view.number, self.weights)), zero, zero
        for number, weight in enumerate(weights):
            point = posterior.elsewhere(view, f"value {number + 1}")
            of_the_family += weight * self._measure(new.taking(point, latent).number(kernel), view, latent)
            of_the_posterior += weight * self._measure(posterior.at(point, sample), view, latent)
        if not equal(sum(weights, zero) if self.power == t.ZERO else of_the_family, zero):
            raise Unable("the sum depends on the constant of proportionality")
        differ(posterior.proof, of_the_posterior, of_the_family)

    def _measure(self, value: Value, view: View, latent: tuple[str, ...]) -> Value:
        """The logarithm or the power of a density that is continuous at the parameter's value."""
        algebra, atoms = value.algebra, value.algebra.atoms.of(value.uses)
        value.require(s.POSITIVE, "a density vanishes at one of the points")
        if any(atom.op in JUMPS for atom in atoms):
            raise Unable("a density may jump at one of the points")
        there = substitute(value, {a.index: algebra.of(a.near) for a in atoms if a.name in latent and a.numeric})
        return algebra.log(there) if self.power == t.ZERO else there ** view.number(self.power)


@dataclass(frozen=True, kw_only=True)
class OrderMatters(AtAPoint):
    """The square (6.3) fails if updating and projecting give two values of `variable` at `place`, by their order.

    An update that the model does not claim is first shown conjugate up to this size, by the rule `conjugate`.
    """

    claims = ("update.projective",)
    allows_atoms = True
    observations: int
    variable: str
    place: tuple[int, ...]
    conjugate: AnyRule | None = None

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        spec, update = proof.spec, the_update(proof, self.conjugate, UpToSize(self.size))
        witness = Witness("square", self.size, self.point, self.observations, variable=self.variable, place=self.place)
        check = partial(self._check, Posterior(proof, witness), update)
        at_witness(proof, witness, check, tail_of(step_of(spec)), large=True)
        return Result(Statement(spec, claim, update=update if spec.update is None else None), witness)

    def _check(self, posterior: Posterior, update: Update, reader: Reader) -> None:
        spec, name, (row, *_, column) = posterior.spec, self.variable, self.place * 2
        view, sample = posterior.sample(reader)
        ways = both_ways(view, update, Observations(None, tuple(sample)))
        if name not in spec.hyperparameters or min(row, column) < spec[name].start:
            raise Unable(f"{name} is no hyperparameter, or has no such entry")
        if spec[name].shape == "matrix":
            left, right = (way.array(spec[name].term).number(row - 1, column - 1) for way in ways)
        else:
            position = ways[0].places(name)[row - spec[name].start]
            left, right = (way.scalar(name, position) for way in ways)
        differ(posterior.proof, left, right, variable=name)
