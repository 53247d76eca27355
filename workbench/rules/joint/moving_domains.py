"""Domains that use drawn variables. They become indicators in the densities, so that no domain moves in an integral."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.lemmas import has_sign
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec, JointVariable
from workbench.syntax.spec import Domain
from workbench.syntax.terms import Term


def within(value: Term, domain: Domain) -> Term:
    """The condition that a value lies between the ends of a domain."""
    above = [(t.gt if domain.low_open else t.ge)(value, domain.low)] if domain.low else []
    below = [(t.gt if domain.high_open else t.ge)(domain.high, value)] if domain.high else []
    return t.mul(*above, *below)


@dataclass(frozen=True)
class Fixed:
    """A joint model over domains that use known variables only, or drawn ones that are `held` at their values."""

    given: JointSpec
    held: frozenset[str] = frozenset()

    def _moves(self, end: Term | None) -> bool:
        return end is not None and not self.given.reads(end).isdisjoint(set(self.given.drawn) - self.held)

    def around(self, *names: str) -> "Fixed":
        """For a claim in which only these variables vary, so that a lemma may use the other domains as declared."""
        totals = [variable.domain.total for variable in self.given.variables if variable.domain.total]
        with_atoms = [variable.name for variable in self.given.variables if variable.domain.atoms]
        moving = {*names, *with_atoms}.union(*map(self.given.reads, totals))
        return Fixed(self.given, frozenset(self.given.drawn) - moving)

    @cached_property
    def setting(self) -> Setting:
        setting = Setting(replace(self.given, variables=(), claims={}), frozenset(self.given.drawn))
        for variable in self.given.variables:
            spec = replace(setting.spec, variables=(*setting.spec.variables, self._widened(setting, variable)))
            setting = replace(setting, spec=spec)
        return setting

    def _widened(self, earlier: Setting, variable: JointVariable) -> JointVariable:
        domain = variable.domain
        if variable.labels:  # a label ranges over its plate, whatever that is
            return variable
        if variable.shape != "scalar" and any(map(self._moves, domain.terms)):
            raise Unable(f"the domain of the vector {variable.name} uses a drawn variable")
        if self._moves(domain.total):
            if not domain.discrete:
                raise Unable(f"the total of {variable.name} uses a drawn variable")
            domain = replace(domain, total=None)
        if domain.low and self._moves(domain.low):
            is_above_zero = has_sign(earlier, domain.low, s.NONNEGATIVE)
            domain = replace(domain, low=t.ZERO if is_above_zero else None, low_open=not domain.discrete)
        if self._moves(domain.high):
            domain = replace(domain, high=None, high_open=not domain.discrete)
        return replace(variable, domain=domain)

    def unit_inside(self, name: str) -> Term:
        """The indicator of the declared domain, for the entry or row at the variable's own indices."""
        variable = self.given[name]
        domain, entry = variable.domain, p.item(name, *variable.indices)
        if variable.labels:
            return t.ONE
        if domain.total and self._moves(domain.total):
            return t.eq(domain.total, p.total(variable.indices[-1], entry))
        low, high = (end if self._moves(end) else None for end in (domain.low, domain.high))
        return within(entry, replace(domain, low=low, high=high))

    def inside(self, name: str) -> Term:
        """The indicator for the whole variable."""
        each = self.unit_inside(name)
        return t.ONE if each == t.ONE else p.product(self.given[name].unit_indices, each)

    def family(self, role: str) -> Term:
        law = self.given.laws[role]
        return t.mul(law.density, *map(self.inside, law.drawn))

    def density(self, exact: bool = True) -> Term:
        """The joint density. Unless it must be `exact`, it may lack a constant that uses known variables only."""
        for role, law in self.given.laws.items():
            if law.normalize and (exact or not set(self.given.parameters(role)).isdisjoint(self.given.drawn)):
                raise Unable(f"the family {role} was given without its constant")
        return t.mul(*map(self.family, self.given.laws))


fixed = lru_cache(maxsize=32)(Fixed)
