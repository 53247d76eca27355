"""The statistic of an exponential family: the factorisation, and the square (A.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare, differ
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Result, Rule
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check, at_every_size, coarser, witness_tail
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Component, Statement, Witness
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term

STATISTIC = t.sym("S")  # in an inverse


def latent_of(spec: Spec) -> tuple[str, ...]:
    """With no prior, every parameter that is not declared known."""
    free = (name for name in spec.parameters("likelihood") if name not in spec.fixed)
    return spec.laws["prior"].drawn if "prior" in spec.laws else tuple(free)


def observed(spec: Spec, components: Sequence[Component]) -> list[Component]:
    """The components that vary with the data. The others belong to the normalising constant."""
    return [component for component in components if t.names(component.value) & set(spec.laws["likelihood"].drawn)]


def entries(view: View, component: Component) -> list[Value]:
    """The values of one component of the statistic."""
    start = component.start
    places = [p for p in view.explicit + view.generic if (p - start).decide(s.NONNEGATIVE)] if start else [None]
    return [view.number(component.value, place) for place in places]


class _Statistic:
    """The lemmas about a proposed statistic."""

    def __init__(self, proof: Proof, components: Sequence[Component]) -> None:
        self.proof, self.spec, self.components = proof, proof.spec, observed(proof.spec, components)
        self.data, self.latent = self.spec.laws["likelihood"].drawn, latent_of(self.spec)
        self.names = self.spec.closure(self.data + self.latent + self.spec.parameters("likelihood"))
        if set(self.spec.closure(self.data)) & set(self.latent):
            raise Unable("the support depends on the parameter")
        reads = self.spec.reads
        if any(reads(c.value) & set(self.latent) or reads(c.weight) & set(self.data) for c in components):
            raise Unable("the data and the parameter do not separate")
        products = [(t.mul(c.weight, c.value), c.start) for c in components]
        self.pairing = t.add(*(t.fold("sum", term, t.num(start)) if start else term for term, start in products))
        check_term(self.spec, self.pairing)

    def factorises(self, reader: Reader) -> Check:
        """Without the exponential of weights times values, the likelihood is free of the parameter."""
        density = kernel_of(self.spec.laws["likelihood"].density, self.spec.carriers(self.latent))
        rest = t.mul(density, ("exp", t.neg(self.pairing)))
        view = Declaring(reader, self.names, self.data)
        other = Declaring(view, self.latent, tag="other")
        return lambda: self.proof.identity(view.number(rest), other.number(rest))

    def projects(self, reader: Reader, merges: Sequence[Term]) -> Check:
        """The coarse statistic is the fine one without its last entry, or with its last two merged."""
        fine, how = Declaring(reader, self.names), step_of(self.spec)
        coarse = projected(fine, how)

        def check() -> None:
            for component, merge in zip(self.components, merges, strict=True):
                value, start = component.value, component.start
                for place in coarse.explicit + coarse.generic if start else [None]:
                    if place is not None and (place - start).decide(s.NEGATIVE):
                        continue
                    image = fine.number(value, place)
                    if how == "merge" and place is not None and place.key == coarse.size.key:
                        image = fine.apply(merge, u=image, v=fine.number(value, fine.size))
                    self.proof.identity(coarse.number(value, place), image)

        return check

    def determines(self, reader: Reader, inverses: Mapping[str, tuple[int, Term]]) -> Check:
        """Each observed variable is a function of one component, so that every function of the data is."""
        view = Declaring(reader, self.names)

        def check() -> None:
            for name in self.data:
                variable, (number, inverse) = self.spec[name], inverses[name]
                component = self.components[number]
                if self.spec.reads(inverse) & {*self.data, *self.latent} or (component.start or 0) > variable.start:
                    raise Unable(f"the inverse for {name} is no function of the statistic")
                term = t.replace(inverse, {STATISTIC: component.value})
                if variable.shape == "matrix" or t.contains(inverse, *t.BINDERS):
                    raise Unable("an inverse acts on one entry at a time")
                for place in view.places(name):
                    self.proof.identity(view.number(term, place), view.scalar(name, place))

        return check

    def forgets(self, reader: Reader, steps: int, number: int, entry: int) -> None:
        """Two observations with one statistic, whose projections have different statistics."""
        first = declare(reader, self.names)
        views = first, declare(first, self.data, tag="other")
        for component in self.components:
            if not all(map(equal, *(entries(view, component) for view in views))):
                raise Unable("the two observations have different statistics")
        left, right = (entries(coarser(view, steps), self.components[number]) for view in views)
        differ(self.proof, left[entry], right[entry])


def _factorised(proof: Proof, components: Sequence[Component]) -> _Statistic:
    statistic = _Statistic(proof, components)
    names, pairing = statistic.names + statistic.latent, statistic.pairing
    at_every_size(proof, "factorisation in a statistic", statistic.factorises, names, [pairing], key=pairing)
    return statistic


@dataclass(frozen=True, kw_only=True)
class Factorisation(Rule[AtAllSizes]):
    """A statistic is sufficient if the data meet the parameter only in the exponential of its weights times values."""

    claims = ("statistic.sufficient",)
    allows_atoms = True
    statistic: tuple[Component, ...]

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        _factorised(proof, self.statistic)
        return Result(Statement(proof.spec, claim, statistic=self.statistic), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class StatisticMerges(Rule[AtAllSizes]):
    """A sufficient statistic is projective if a step deletes its last entries, or combines them by these `merges`."""

    claims = ("statistic.projective",)
    allows_atoms = True
    statistic: tuple[Component, ...]
    merges: tuple[Term, ...]

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        statistic, tail = _factorised(proof, self.statistic), tail_of(step_of(proof.spec))
        if not set(self.merges) <= {ADD, MAX, MIN}:
            raise Unable("the entries of a statistic merge by Add, Max or Min")
        setup = partial(statistic.projects, merges=self.merges)
        at_every_size(proof, "statistic projects", setup, statistic.names, [statistic.pairing], tail)
        return Result(Statement(proof.spec, claim, statistic=self.statistic), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class StatisticInverts(Rule[AtAllSizes]):
    """A sufficient statistic is projective if it determines the observation.

    `inverses` gives each observed variable the number of a component, and a formula in that component, STATISTIC.
    """

    claims = ("statistic.projective",)
    allows_atoms = True
    statistic: tuple[Component, ...]
    inverses: Mapping[str, tuple[int, Term]]

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        statistic = _factorised(proof, self.statistic)
        terms = [statistic.pairing, *(inverse for _, inverse in self.inverses.values())]
        setup = partial(statistic.determines, inverses=self.inverses)
        at_every_size(proof, "statistic inverts", setup, statistic.names, terms)
        return Result(Statement(proof.spec, claim, statistic=self.statistic), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class StatisticForgets(AtAPoint):
    """A statistic is not projective if two observations share it, while their projections differ in one `entry`."""

    claims = ("statistic.projective",)
    allows_atoms = True
    statistic: tuple[Component, ...]
    steps: int = 1
    component: int
    entry: int

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        statistic = _factorised(proof, self.statistic)
        witness = Witness("same statistic", self.size, self.point, steps=self.steps, place=(self.component, self.entry))
        check = partial(statistic.forgets, steps=self.steps, number=self.component, entry=self.entry)
        at_witness(proof, witness, check, witness_tail(proof.spec, self.size, self.steps))
        return Result(Statement(proof.spec, claim, statistic=self.statistic), witness)
