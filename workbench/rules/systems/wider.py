"""Wider models: each treats something that the given one determines as free, so its claim implies the given one's.

They serve proofs for every size, and never witnesses.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.rules.systems import standard
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Wider:
    """Of the law `role`, or for the "update" of the whole model. `table` has the terms that it writes otherwise."""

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
        update = translated({"update": source.update}, self.term)["update"] if self.role == "update" else None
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

    def require_given(self, names: Iterable[str] | None = None) -> None:
        """What is left free cannot vary with these variables: by default, those that are drawn."""
        names = [name for law in self._laws.values() for name in law.drawn] if names is None else names
        if moved := set(names) & self._rewritten.union(self.source.closure(chain(*map(t.names, self.table)))):
            raise Unable(f"{min(moved)} is drawn or updated, and the rule for every size holds it fixed")

    def prove(self, proof: Proof, claim: str, method: Method) -> None:
        if method.keys() & {"kind", "up_to"}:
            raise Unable("this rule serves proofs for every size only")
        self.require_given([*method.get("update", ()), *(self.spec.update or ())])
        proof.record("reduce", text=self.why)
        standard.run(standard.about(proof, self.spec), self.claim(claim), translated(method, self.term))


def translated(method: Method, term: Callable[[Term], Term]) -> Method:
    """With its constants and updates rewritten. They are results, so they stand in the given model's terms."""

    def choice(key: str, item: Method) -> object:
        if key == "update":
            return item and {name: term(rule) for name, rule in item.items()}
        if key in ("mass", "prior", "conjugate"):
            return translated(item, term)
        return term(item) if key == "constant" else item  # type: ignore[arg-type]

    return type(method)({key: choice(key, item) for key, item in method.items()})  # type: ignore[call-arg]


def fresh(spec: Spec, name: str, shape: str, domain: Domain) -> Variable:
    taken = any(variable.name == name for variable in spec.variables)
    return fresh(spec, name + "'", shape, domain) if taken else Variable(name, shape, domain)


def parts(spec: Spec, role: str, *operators: str) -> dict[Term, int]:
    """The subterms with these operators in a law, or for the "update" anywhere, numbered through the whole model."""
    every = dict.fromkeys(part for term in spec.terms() for part in t.walk(term) if part[0] in operators)
    return {part: k for k, part in enumerate(every, 1) if role == "update" or part in t.walk(spec.laws[role].density)}
