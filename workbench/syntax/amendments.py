"""Amendments: the changes to a model that a remedy may make. Each means exactly what its docstring says.

An amendment that could mean something else for a given model refuses it, with a `ModelError`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.operators import VARIABLES
from workbench.syntax.point_masses import with_atom
from workbench.syntax.spec import HALF_LINE, Domain, Equations, Spec, Variable
from workbench.syntax.statements import Update
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class OtherUpdate:
    """The update is this one."""

    update: Update

    def applied_to(self, spec: Spec) -> Spec:
        return replace(spec, update=dict(self.update))


@dataclass(frozen=True)
class Divided:
    """The density of the law `role` is divided by a constant."""

    role: str
    constant: Term

    def applied_to(self, spec: Spec) -> Spec:
        law = spec.laws[self.role]
        return replace(spec, laws={**spec.laws, self.role: replace(law, density=t.div(law.density, self.constant))})


@dataclass(frozen=True)
class OtherMerges:
    """These vectors merge by these formulas."""

    merges: Mapping[str, Term]

    def applied_to(self, spec: Spec) -> Spec:
        variables = (replace(v, merge=self.merges.get(v.name, v.merge)) for v in spec.variables)
        return replace(spec, variables=tuple(variables))


@dataclass(frozen=True)
class Diagonal:
    """The matrix `name` is diagonal."""

    name: str

    def applied_to(self, spec: Spec) -> Spec:
        vector = Variable(self.name, "vector", HALF_LINE)
        return _rewritten(spec, self.name, vector, lambda use: t.diag(vector.term) if t.tag(use) == "matrix" else use)


@dataclass(frozen=True)
class AllEqual:
    """All the coordinates of the vector `name` are equal, on merged blocks too. Its `initial` value stays."""

    name: str

    def applied_to(self, spec: Spec) -> Spec:
        vector = spec[self.name]
        if vector.shape != "vector" or vector.domain.total:
            raise ModelError(f"the coordinates of {self.name} cannot be made one scalar")
        common = Variable(self.name, "scalar", vector.domain)

        def value(use: Term) -> Term:
            (position,) = t.children(use)
            anchor, shift = t.offset(position) or (t.ZERO, 0)
            if vector.initial is None or shift + (anchor != t.ZERO) >= vector.start:
                return common.term
            return t.if_else(t.ge(position, t.num(vector.start)), common.term, vector.initial)

        return _rewritten(spec, self.name, common, value)


@dataclass(frozen=True)
class Fixed:
    """The scalar `name` has a value that lies inside its domain."""

    name: str
    value: Fraction

    def applied_to(self, spec: Spec) -> Spec:
        domain, value = spec[self.name].domain, t.num(self.value)
        low, high = _numeric_ends(spec, self.name)
        is_member = value in domain.values if domain.values else self.value.denominator == 1 or not domain.discrete
        is_between = (low is None or low < self.value) and (high is None or self.value < high)
        if spec[self.name].shape != "scalar" or not (is_member and is_between):
            raise ModelError(f"{self.value} is not inside the domain of {self.name}")
        return _rewritten(spec, self.name, None, lambda use: value)


@dataclass(frozen=True)
class Narrowed:
    """The real variable `name` has a new, open end on one `side`, which cuts off a part of its domain."""

    name: str
    side: Literal["low", "high"]
    cut: Fraction

    def applied_to(self, spec: Spec) -> Spec:
        domain, (low, high) = spec[self.name].domain, _numeric_ends(spec, self.name)
        is_above = low is None or low < self.cut or (low == self.cut and self.side == "low")
        is_below = high is None or self.cut < high or (high == self.cut and self.side == "high")
        if domain.kind != "real" or not (is_above and is_below):
            raise ModelError(f"{self.cut} does not cut the domain of {self.name}")
        if self.side == "low":
            return _with_domain(spec, self.name, replace(domain, low=t.num(self.cut), low_open=True))
        return _with_domain(spec, self.name, replace(domain, high=t.num(self.cut), high_open=True))


@dataclass(frozen=True)
class Opened:
    """The real variable `name` does not take the ends of its domain."""

    name: str

    def applied_to(self, spec: Spec) -> Spec:
        return _with_domain(spec, self.name, replace(spec[self.name].domain, low_open=True, high_open=True))


@dataclass(frozen=True)
class Unbounded:
    """The variable `name` has no upper end."""

    name: str

    def applied_to(self, spec: Spec) -> Spec:
        domain = spec[self.name].domain
        return _with_domain(spec, self.name, replace(domain, high=None, high_open=not domain.discrete))


@dataclass(frozen=True)
class InTheLikelihood:
    """The likelihood's formula has `value` in place of the scalar `name`, and the update is derived anew."""

    name: str
    value: Term

    def applied_to(self, spec: Spec) -> Spec:
        law = spec.laws["likelihood"]
        changed = replace(law, density=t.replace(law.density, {t.var(self.name): self.value}))
        return replace(spec, laws={**spec.laws, "likelihood": changed}, update=None)


@dataclass(frozen=True)
class Lowered:
    """The real scalar `name` is lowered `by` a formula in the size at each use, and its domain rises to match."""

    name: str
    by: Term

    def applied_to(self, spec: Spec) -> Spec:
        old = spec[self.name]
        if old.shape != "scalar" or old.domain.kind != "real" or t.names(self.by):
            raise ModelError(f"{self.name} cannot be moved with the size")
        low, high = (end and t.add(end, self.by) for end in (old.domain.low, old.domain.high))
        new = replace(old, domain=replace(old.domain, low=low, high=high))
        return _rewritten(spec, self.name, new, lambda use: t.sub(use, self.by))


@dataclass(frozen=True)
class Assuming:
    """The family's unknown function satisfies these equations, in place of any that were given."""

    equations: Equations

    def applied_to(self, spec: Spec) -> Spec:
        return replace(spec, laws={"family": replace(spec.laws["family"], given=self.equations)})


@dataclass(frozen=True)
class Atoms:
    """Each of these real variables has an atom at the point beside it."""

    points: tuple[tuple[str, Term], ...]

    def applied_to(self, spec: Spec) -> Spec:
        for name, point in self.points:
            spec = _with_domain(spec, name, with_atom(spec[name].domain, point))
        return spec


Amendment = (
    OtherUpdate | Divided | OtherMerges | Diagonal | AllEqual | Fixed | Narrowed | Opened | Unbounded | InTheLikelihood
    | Atoms | Assuming | Lowered
)  # fmt: skip


def _numeric_ends(spec: Spec, name: str) -> tuple[Fraction | None, Fraction | None]:
    """The ends of a domain that is about to shrink. No other domain may become empty by that."""
    domain = spec[name].domain
    if domain.total or None in map(t.number, domain.terms):
        raise ModelError(f"the ends of the domain of {name} are not numbers")
    drawn = {each for law in spec.laws.values() for each in law.drawn}
    for other in (v for v in spec.variables if v.name not in drawn and v.domain.low and v.domain.high):
        if other.name != name and name in spec.closure([other.name]):
            raise ModelError(f"the domain of {other.name} could become empty")
    return domain.low and t.number(domain.low), domain.high and t.number(domain.high)


def _with_domain(spec: Spec, name: str, domain: Domain) -> Spec:
    return replace(spec, variables=tuple(replace(v, domain=domain) if v.name == name else v for v in spec.variables))


def _rewritten(spec: Spec, name: str, new: Variable | None, value: Callable[[Term], Term]) -> Spec:
    """The model with a variable declared anew or removed, and the `value` of each of its uses put in everywhere."""
    if name in (spec.update or ()):
        raise ModelError(f"the model claims an update of {name}")

    def term(part: Term) -> Term:
        return value(part) if t.tag(part) in VARIABLES and t.name_of(part) == name else t.rebuild(part, term)

    def variable(old: Variable) -> Variable:
        domain = old.domain
        low, high, total, initial = (end and term(end) for end in (domain.low, domain.high, domain.total, old.initial))
        domain = replace(domain, low=low, high=high, total=total)
        return replace(old, domain=domain, initial=initial, merge=term(old.merge))

    variables = (new if old.name == name else variable(old) for old in spec.variables)
    laws = {role: replace(law, density=term(law.density)) for role, law in spec.laws.items()}
    update = spec.update and {key: term(rule) for key, rule in spec.update.items()}
    return replace(spec, variables=tuple(filter(None, variables)), laws=laws, update=update)
