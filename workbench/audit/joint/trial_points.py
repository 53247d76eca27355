"""One test of a joint statement: the sizes of the plates, and a world that is drawn or that a witness gives."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from flint import fmpq

from workbench.audit import proposals
from workbench.audit.joint.joint_density import Integrator
from workbench.audit.joint.written_out import World, is_zero
from workbench.audit.numbers.arithmetic import Number, is_finite, shown
from workbench.audit.numbers.deferred import Curve, product, settled, unknown, unknowns
from workbench.audit.numbers.effort import Unsure
from workbench.audit.opinions import Objection
from workbench.audit.spaces.expansion import Key, name_of
from workbench.audit.trials import BadWitness, Trial
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec, JointStatement, JointWitness
from workbench.syntax.spec import Law
from workbench.syntax.statements import Point

_AT_AN_ATOM = 0.4  # the chance that an entry with atoms is put at one
_MOST_REDRAWS = 60  # in search of a point where a family's density is not 0


def values_at(point: Point) -> dict[Key, fmpq]:
    values = {}
    for term, value in point:
        entry, number = p.as_item(term), t.number(value)
        if entry is None or number is None:
            raise Unsure("the witness has a value that is no plain number")
        place = tuple(int(t.number(subscript) or 0) for subscript in entry.subscripts)
        values[entry.name, place] = fmpq(number.numerator, number.denominator)
    return values


@dataclass
class JointTrial(Trial):
    """Its `index` is the size of the entries that are vectors or matrices."""

    statement: JointStatement
    witness: JointWitness | None = None
    sizes: Mapping[str, int] = field(default_factory=dict)

    @property
    def spec(self) -> JointSpec:
        return self.statement.model

    @cached_property
    def integrator(self) -> Integrator:
        return Integrator(self.effort)

    @cached_property
    def stated(self) -> dict[Key, fmpq]:
        """The values that the witness gives."""
        return values_at(self.witness.point) if self.witness else {}

    def world(self, laws: Iterable[Law] = (), likely: bool = True) -> World:
        """Values for the known variables and for those of these families, which come with all their parents.

        If `likely`, the search is for a point where no family's density is 0.
        """
        world = self.filled(World(self.spec, self.index, self.effort, sizes=self.sizes), self.spec.known, self.stated)
        for law in laws:
            world = self.filled(world, law.drawn, self.stated)
            if likely and not self.witness:
                world = self._in_support(world, law)
        self.show(world)
        return world

    def filled(self, world: World, names: Collection[str], given: Mapping[Key, fmpq]) -> World:
        """With new values for these variables."""
        world = world.lacking({key for key in world.values if key[0] in names})
        for name in self.spec.in_order(names):
            keys = world.keys(name)
            is_partition = self.spec.is_partition(name)
            world = self._seated(world, keys, given) if is_partition else self.redrawn(world, keys, given)
        return world

    def redrawn(self, world: World, keys: Sequence[Key], given: Mapping[Key, fmpq]) -> World:
        values = dict(world.values)
        world = replace(world, values=values)
        for key in keys:
            self.effort.spend(200)
            values[key] = self._value(world, key, given.get(key))
            if (key in given or self.style != "ordinary") and not world.admits(key) == 1:  # noqa: SIM201
                if key in given and world.admits(key) == 0 and self._is_plain(key):
                    raise BadWitness(f"the witness has {name_of(key)} outside its domain")
                if key not in given:
                    values[key] = self._ordinary(world, key)
                elif self._is_plain(key) or key[0] in self.spec.known:
                    raise Unsure("a value cannot be told from an end of its domain")
        return world

    def _is_plain(self, key: Key) -> bool:
        """Whether its domain is the same whatever is drawn. Outside any other, the density is just 0."""
        return not any(self.spec.reads(end) & set(self.spec.drawn) for end in self.spec[key[0]].domain.terms)

    def _seated(self, world: World, keys: Sequence[Key], given: Mapping[Key, fmpq]) -> World:
        """Each item that has no label yet joins a block, or starts the next one."""
        labels = {key: int(given[key].floor()) for key in keys if key in given}
        if set(labels.values()) != set(range(1, len(set(labels.values())) + 1)):
            raise Unsure("the blocks of the witness are not numbered from 1 without gaps")
        for key in (key for key in keys if key not in labels):
            labels[key] = self.rng.randint(1, max(labels.values(), default=0) + 1)
        return world.having({key: fmpq(label) for key, label in labels.items()})

    def _is_lebesgue(self, key: Key) -> bool:
        return key[0] in self.spec.drawn and not self.spec[key[0]].domain.discrete

    def _value(self, world: World, key: Key, given: fmpq | None) -> Number:
        """A statement holds for almost all values of a drawn real, so a given one that is no atom is moved a little."""
        variable = self.spec[key[0]]
        if atoms := world.atoms(key):
            if given in atoms:
                return given
            if given is None and self.rng.random() < _AT_AN_ATOM:
                return self.rng.choice(atoms)
        if world.is_determined(key) and (given is None or self._is_lebesgue(key)):
            return world.ends(key)[1]
        if given is not None:
            shift = (abs(given) or 1) * fmpq(self.rng.randrange(2**19, 2**20), 2**80)
            return given + shift if self._is_lebesgue(key) else given
        if self.style == "ordinary" or variable.domain.values or variable.domain.total or variable.shape == "matrix":
            return self._ordinary(world, key)
        unusual = None if variable.labels else self._unusual(variable.domain, *world.ends(key), self._is_lebesgue(key))
        return self._ordinary(world, key) if unusual is None else unusual

    def _ordinary(self, world: World, key: Key) -> Number:
        domain = self.spec[key[0]].domain
        if domain.values:
            return world.in_domain_of(key, self.rng.choice(domain.values))
        low, high = world.ends(key)
        known = all(end is None or is_finite(end) for end in (low, high))
        if not known or not (
            low is None or high is None or settled(low) < settled(high) or (domain.discrete and low == high)
        ):
            raise Unsure("a domain is empty at the points that were tried")
        if world.is_determined(key):
            return high
        return proposals.ordinary(domain, low, high, self.rng, self._is_lebesgue(key))

    def _in_support(self, world: World, law: Law) -> World:
        """Entries are redrawn one by one, and a change is kept unless it makes more factors 0."""

        def zeros(at: World) -> int:
            return sum(map(is_zero, at.factors(law.density)))

        if not is_zero(world(law.density)):
            return world
        for key in world.keys(*law.drawn):
            world = self._solved(world, law, key)
        count = zeros(world)
        is_whole = any(self.spec.is_partition(name) or self.spec.needs(name) & set(law.drawn) for name in law.drawn)
        for _ in range(_MOST_REDRAWS):
            if not count:
                return world
            unit = self.rng.choice(world.units(self.rng.choice(law.drawn)))
            other = self.filled(world, law.drawn, {}) if is_whole else self.redrawn(world, unit, {})
            if (fewer := zeros(other)) <= count:
                world, count = other, fewer
        raise Unsure("the density is 0 at the points that were tried")

    def _solved(self, world: World, law: Law, key: Key) -> World:
        """With a count at which its own factors are not 0, if there is a small one. A total may allow only one."""
        variable = self.spec[key[0]]
        if variable.domain.kind != "integer" or variable.labels or variable.domain.total:
            return world
        own = [factor for factor in world.having({key: unknown()}).factors(law.density) if unknowns(factor)]
        counts = [world.values[key], *map(fmpq, range(_MOST_REDRAWS // 2))]
        for count, value in zip(counts, Curve(product(own), self.effort)(counts), strict=True):
            if value > 0 and world.having({key: count}).admits(key) == 1:
                return world.having({key: count})
        return world

    def show(self, world: World, tag: str = "", among: Collection[Key] | None = None) -> None:
        """Put values into the point that an objection shows, in place of those that had this tag."""
        self.forget(tag)
        self.drawn.update({(tag, key): world.values[key] for key in (world.values if among is None else among)})

    def hide(self, names: Collection[str]) -> None:
        """Keep variables that are integrated out from the point that an objection shows."""
        if names:
            self.forget("", names=names)

    def objection(self, fault: str, values: Sequence[Number]) -> Objection:
        sizes = [f"{plate} = {size}" for plate, size in self.sizes.items()]
        sizes += [f"dimension {self.index}"] * (self.spec.system != "None")
        size = max([self.index, *self.sizes.values()])
        return replace(super().objection(fault, values), size=size, where=", ".join(sizes))

    def _in_words(self, tag: str, key: Key, value: Number) -> tuple[str, str]:
        return name_of(key) + (f" ({tag})" if tag else ""), shown(value)
