"""Wider models: each treats something that the given one determines as free, so its claim implies the given one's.

They serve proofs for every size, and never witnesses.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from workbench.kernel.claims.updates import Conjugate, UpdateCommutes
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Result, Rule, about, premise
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Reduced
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Law, Spec, Variable, fresh
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Update
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Wider:
    """The wider model of the law `role` or, for the role "update", of the whole model.

    `table` has the terms that it writes otherwise, and `why` says in words what it leaves free.
    """

    source: Spec
    role: str
    system: str
    why: str
    table: Mapping[Term, Term] = field(default_factory=dict)
    new: Collection[Variable] = ()  # each replaces its namesake, if it has one

    @cached_property
    def spec(self) -> Spec:
        source, first = self.source, [v for v in self.new if not any(map(t.names, v.domain.terms))]
        if any(self.term(end) != end for v in source.variables for end in (*v.domain.terms, v.initial or t.ONE)):
            raise Unable("a domain uses what the proof would leave free")
        variables = {v.name: replace(v, code="", permutation=False) for v in (*first, *source.variables, *self.new)}
        laws = {role: replace(law, density=self.term(law.density)) for role, law in self._laws.items()}
        update = self.update(source.update) if self.role == "update" else None
        whole = Spec(self.system, tuple(variables.values()), laws, update)
        terms = (*(law.density for law in laws.values()), *(update or {}).values())
        used = whole.closure(chain(update or (), *map(t.names, terms), *(law.drawn for law in laws.values())))
        return replace(whole, variables=tuple(map(whole.__getitem__, used)))

    @property
    def _laws(self) -> dict[str, Law]:
        return self.source.laws if self.role == "update" else {"family": self.source.laws[self.role]}

    def claim(self, claim: str) -> str:
        """One law alone is a bare family."""
        return claim if self.role == "update" else "family." + claim.partition(".")[2]

    @cached_property
    def _rewritten(self) -> set[str]:
        return {v.name for v in self.new if any(v.name in t.names(term) for term in self.table.values())}

    def term(self, term: Term) -> Term:
        """A term of the given model's, as the wider one writes it."""
        if others := t.names(t.replace(term, dict.fromkeys(self.table, t.ONE))) & self._rewritten:
            raise Unable(f"a formula uses {min(others)} in a way that the rule for every size does not cover")
        return t.replace(term, self.table)

    def update(self, update: Update | None) -> dict[str, Term] | None:
        """An update of the given model's, as the wider one writes it."""
        return None if update is None else {name: self.term(rule) for name, rule in update.items()}

    def require_given(self, names: Iterable[str] | None = None) -> None:
        """What is left free cannot vary with these variables: by default, those that are drawn."""
        names = [name for law in self._laws.values() for name in law.drawn] if names is None else names
        if moved := set(names) & self._rewritten.union(self.source.closure(chain(*map(t.names, self.table)))):
            raise Unable(f"{min(moved)} is drawn or updated, and the rule for every size holds it fixed")


@dataclass(frozen=True, kw_only=True)
class Widened(Rule[AtAllSizes]):
    """A claim holds if it does in a wider model, by the rule `inside`. Each subclass says which model that is.

    The `constant` or the `update` that the claim names stands in the given model's terms, and must be the one that
    `inside` finds in the wider model's.
    """

    inside: AnyRule
    constant: Term | None = None
    update: Update | None = None

    def in_wider(self, proof: Proof, claim: str, wider: Wider) -> Result[AtAllSizes]:
        spec = proof.spec
        changed = {*(self.update or ()), *(wider.spec.update or ()), *self._proposed()}
        wider.require_given(changed)
        forgotten = [v.name for v in spec.variables if not wider.spec.in_order([v.name])]
        if changed & set(spec.closure(forgotten)):
            raise Unable("a variable that the rule for every size leaves out has a domain that the update changes")
        proof.record(Reduced(wider.why))
        shown = premise(self.inside, about(proof, wider.spec), wider.claim(claim))
        constant = None if self.constant is None else wider.term(self.constant)
        if (constant, wider.update(self.update)) != (shown.constant, shown.update):
            raise Unable("the wider model has another constant, or another update")
        return Result(Statement(spec, claim, constant=self.constant, update=self.update), EVERY_SIZE)

    def _proposed(self) -> set[str]:
        """The variables that an update changes in the wider model's proof, which may not be the claimed update."""
        updates = [rule.update for rule in self.inside.parts(Conjugate)]
        updates += [rule.update for rule in self.inside.parts(UpdateCommutes)]
        return {name for update in updates for name in update}


def added(spec: Spec, name: str, shape: str, domain: Domain) -> Variable:
    """A variable that only the wider model has. Primes tell it from one of the user's."""
    return fresh(spec, name, shape, domain, mark="'")


def parts(spec: Spec, role: str, *operators: str) -> dict[Term, int]:
    """The subterms with these operators in a law, or for the "update" anywhere, numbered through the whole model."""
    every = dict.fromkeys(part for term in spec.terms() for part in t.walk(term) if t.tag(part) in operators)
    return {part: k for k, part in enumerate(every, 1) if role == "update" or part in t.walk(spec.laws[role].density)}
