"""One member of a family, given by formulas for its parameters, and the law of one of its coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.kernel.claims.products import check_independent
from workbench.kernel.claims.projection import Chosen, Fibre
from workbench.kernel.claims.updates import kernel_of, updated
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Choice
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.definiteness import S, T
from workbench.rules.limits.hypotheses import Check, at_every_size, local
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.statements import Pullback
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term


class OutsideDomain(Unable):
    """A stated value is not in its domain. `left` is the position."""


@dataclass(frozen=True, kw_only=True)
class Gaussian(Choice):
    """The law is Gaussian with this `mean` and `variance` at i; or its covariance is that multiple of a `matrix`."""

    mean: Term
    variance: Term
    matrix: str | None = None


@dataclass(frozen=True, kw_only=True)
class Independent(Choice):
    """Each law in play is proportional to the product of its factor over the coordinates."""

    factors: tuple[Term, ...]


@dataclass(frozen=True, kw_only=True)
class Dirichlet(Choice):
    """The law is Dirichlet, with `scale` times the base measure as its parameter."""

    scale: Term


Form = Gaussian | Independent | Dirichlet


class Member:
    """The member of a family that a pullback names by its parameters' values. Other scalars stay `free`.

    The laws in play, the `roles`, are the one that draws the variables and, if its own parameters have no values,
    the prior. A statement that makes no sense is refused.
    """

    def __init__(self, spec: Spec, pullback: Pullback) -> None:
        self.spec, self.values, self.of = spec, pullback.values, local(pullback.of)
        roles = [role for role in ("family", "prior", "likelihood") if role in spec.laws]
        self.roles = [role for role in roles if t.names(self.of) & set(spec.laws[role].drawn)]
        if self.roles == ["likelihood"] and "prior" in roles and not set(spec.laws["prior"].drawn) & set(self.values):
            self.roles = roles
        self.drawn = tuple(name for role in self.roles for name in spec.laws[role].drawn)
        needed = {*t.names(self.of), *(name for role in self.roles for name in spec.parameters(role))}
        given = set(spec.closure(needed)) - set(self.drawn)
        self.free = spec.closure(given.union(*map(t.names, self.values.values())) - set(self.values))
        self.free = spec.closure({*self.free, *(n for end in pullback.ends if end for n in t.names(end))})
        self._check(given)

    def _check(self, given: set[str]) -> None:
        if not self.roles:
            raise Unable("it speaks of no variable that the model draws")
        for name in sorted(set(self.values) - given):
            raise Unable(f"{name} is no parameter of the {self.roles[0]}")
        for name in self.free:
            if name in self.values or name in self.drawn:
                raise Unable(f"a free parameter depends on {name}")
            if self.spec[name].shape != "scalar":
                raise Unable(f"{name} needs a formula")
        for name, term in self.values.items():
            symbols = {part for part in t.walk(local(term)) if t.tag(part) in ("sym", "i")}
            by_shape: dict[str, set[Term]] = {"scalar": set(), "vector": {t.INDEX}, "matrix": {S, T}}
            allowed = by_shape[self.spec[name].shape]
            if t.names(term) & set(self.values) or symbols - allowed:
                raise Unable(f"the formula for {name} may use its index and free scalars only")
            for end in self.spec[name].domain.terms:
                local(end)

    @property
    def vector(self) -> Variable:
        """The vector that is said to lie in a subspace."""
        match self.of:
            case ("at", name, _):
                return self.spec[name]
        raise Unable("this subspace is one of a vector")

    def view(self, free: View, values: Mapping[str, Term] | None = None) -> View:
        return updated(free, values or self.values, Observations(None))

    def filled(self, term: Term, index: Term) -> Term:
        """With the formulas put in, and `index` for i."""
        table = {self.spec[name].term: value for name, value in self.values.items()}
        return t.at_index(t.replace(local(term), table), index)

    def require_domain(self, view: View, position: Value | None = None) -> None:
        """Of the scalars' values, or of the vectors' at a position or a time."""
        for variable in map(self.spec.__getitem__, self.values):
            name = variable.name
            if variable.shape != ("scalar" if position is None else "vector"):
                continue
            if position is not None and variable.start > 1 and (position - variable.start).sign == s.NEGATIVE:
                continue
            if variable.domain.total:
                raise Unable(f"the coordinates of {name} are not independent")
            if not view.admits(name, position, view.scalar(name, position)):
                where = f" at i = {position.constant}" if position is not None and position.constant else ""
                raise OutsideDomain(f"the formula for {name} leaves its domain{where}", position)

    def recognise(self, proof: Proof, role: str, reference: Term) -> None:
        """The law's density is a multiple of a positive reference, at every index and parameter."""
        drawn = self.spec.laws[role].drawn
        names, density = self.spec.closure(self.spec.parameters(role) + drawn), self.spec.laws[role].density
        check_term(self.spec, reference)
        density = kernel_of(density, set(drawn))

        def statement(reader: Reader) -> Check:
            view = Declaring(reader, names, drawn)
            other = Declaring(view, drawn, drawn, tag="other")

            def check() -> None:
                here, there = view.number(reference), other.number(reference)
                here.require(s.POSITIVE, "the density could not be shown to be positive")
                proof.identity(view.number(density) * there, other.number(density) * here)

            return check

        at_every_size(proof, "form of the density", statement, names + drawn, [reference])

    def gaussian(self, proof: Proof, form: Gaussian) -> tuple[Term, Term]:
        """The mean at s and the covariance at (s, t), once the law is shown to have this form."""
        variable, mean, variance = self.vector, local(form.mean), local(form.variance)
        real = variable.domain.kind == "real" and not variable.domain.terms
        if self.drawn != (variable.name,) or not real or variable.name in t.names(t.add(mean, variance)):
            raise Unable("the law is not Gaussian")
        gap = t.sub(variable.term, mean)
        if form.matrix is not None:
            if t.has_index(variance) or self.spec[form.matrix].shape != "matrix":
                raise Unable("the covariance is no multiple of a matrix")
            square = t.dot(t.column(gap), t.mul(t.inverse(t.matrix(form.matrix)), t.column(gap)))
            square, shape = t.div(square, variance), self.values[form.matrix]
        else:
            square, shape = t.fold("sum", t.div(t.mul(gap, gap), variance), t.num(variable.start)), t.eq(S, T)
        self.recognise(proof, self.roles[0], ("exp", t.mul(("num", -1, 2), square)))
        return self.filled(mean, S), t.mul(self.filled(variance, S), shape)

    def independent(self, proof: Proof, factors: Sequence[Term]) -> None:
        """Each law in play is a product over the coordinates, of its factor."""
        if any(self.spec[name].shape != "vector" for name in self.drawn):
            raise Unable("the coordinates are not independent")
        for role, factor in zip(self.roles, factors, strict=True):
            check_independent(self.spec, self.drawn, t.ONE, local(factor))
            self.recognise(proof, role, ("prod", factor, t.ONE, t.SIZE))
        for end in (end for name in self.drawn for end in self.spec[name].domain.terms):
            local(end)

    def expectation(self, proof: Proof, view: View, factors: Sequence[Term], term: Term, position: Value) -> Value:
        """At one of the independent coordinates. `factors` are those of the last laws in play."""
        if not factors:
            return view.number(term, position)
        fibre = Fibre(proof, self.roles[-len(factors)], view, None, ())
        slots = [fibre.coordinate(name, position) for name in fibre.order]

        def weight(chosen: Chosen) -> Value:
            return fibre.at(chosen).number(factors[0], position)

        def weighted(chosen: Chosen) -> Value:
            return weight(chosen) * self.expectation(proof, fibre.at(chosen), factors[1:], term, position)

        mean = fibre.nested(slots, weighted, {}) / fibre.nested(slots, weight, {})
        if any(atom.op in ("integral", "series") for atom in view.algebra.atoms.of(mean.uses)):
            raise Unable("an expectation has no closed form", mean)
        return mean
