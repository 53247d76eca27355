"""Functions of one entry, or of one row, whose integrals are known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Choice, about, premise
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Reduced
from workbench.kernel.normal_form import signs as s
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.lemmas import require_equal, require_sign, require_whole
from workbench.rules.joint.moving_domains import within
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.from_pairs import changed
from workbench.syntax.joint.model import JointVariable
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

OWN = t.sym("own")  # the value of the entry, in a formula that is summed over it


@dataclass(frozen=True)
class Unit:
    """The entry of a variable at these indices; or, with one index too few, the row."""

    variable: JointVariable
    indices: tuple[Term, ...]

    @property
    def is_row(self) -> bool:
        return len(self.indices) < len(self.variable.plates)

    def entry(self, *coordinate: Term) -> Term:
        return p.item(self.variable.name, *self.indices, *coordinate)

    def domain(self, *coordinate: Term) -> Domain:
        own = dict(zip(self.variable.indices, (*self.indices, *coordinate), strict=True))
        return changed(self.variable.domain, lambda end: p.put(end, own))


@dataclass(frozen=True, kw_only=True)
class Share(Choice):
    """A function of the unit. Its `weight`, and all its other terms, are free of the unit."""

    weight: Term = t.ONE

    def integrand_and_mass(self, proof: Proof, setting: Setting, unit: Unit) -> tuple[Term, Term]:
        """The function, which is absolutely integrable over the unit's domain, and its integral.

        Only `AtAtom` knows of atoms. Any other share gives its integral against Lebesgue or counting measure.
        """
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Summed(Share):
    """A formula in `OWN`, over a finite domain. Over the positions of a plate, `partial` may give its partial sums."""

    body: Term
    partial: Term | None = None

    def integrand_and_mass(self, proof: Proof, setting: Setting, unit: Unit) -> tuple[Term, Term]:
        if unit.is_row or setting.spec.is_partition(unit.variable.name):
            raise Unable("a finite sum is over the values of one entry")
        return t.mul(self.weight, p.put(self.body, {OWN: unit.entry()})), t.mul(self.weight, self.total(setting, unit))

    def total(self, setting: Setting, unit: Unit) -> Term:
        plate = unit.variable.labels
        if not plate:
            return t.add(*(t.replace(self.body, {OWN: value}) for value in values_of(unit.domain())))
        label = p.fresh(plate, self.body, self.partial or t.ONE, *unit.indices)
        if self.partial is None:
            return p.total(label, t.replace(self.body, {OWN: label}))
        if not setting.spec.plate(plate).ordered:
            raise Unable("partial sums are for an ordered plate")
        here, before, last, first = (
            t.replace(self.partial, {OWN: place}) for place in (label, t.sub(label, t.ONE), p.extent(plate), t.ZERO)
        )
        require_equal(setting, t.sub(here, before), t.replace(self.body, {OWN: label}))
        return t.sub(last, first)


@dataclass(frozen=True, kw_only=True)
class OneValue(Share):
    """The indicator that a whole number has this `value`, which lies in its domain."""

    value: Term

    def integrand_and_mass(self, proof: Proof, setting: Setting, unit: Unit) -> tuple[Term, Term]:
        if unit.is_row or unit.variable.labels or unit.variable.domain.kind != "integer":
            raise Unable("only a whole number has atoms")
        _require_in(setting, self.value, unit.domain())
        return t.mul(self.weight, t.eq(unit.entry(), self.value)), self.weight


@dataclass(frozen=True, kw_only=True)
class AtAtom(Share):
    """The indicator that a real number is at this `point`, one of its atoms, to which its carrier gives the mass 1.

    The interval must have a positive length, or else an atom at one end could be cut off by the other.
    """

    point: Term

    def integrand_and_mass(self, proof: Proof, setting: Setting, unit: Unit) -> tuple[Term, Term]:
        domain = unit.domain()
        if unit.is_row or self.point not in domain.points:
            raise Unable("the point is no atom")
        if domain.low and domain.high:
            require_sign(setting, t.sub(domain.high, domain.low), s.POSITIVE, "an interval with atoms may be empty")
        return t.mul(self.weight, t.eq(unit.entry(), self.point)), self.weight


def is_finite(variable: JointVariable) -> bool:
    domain = variable.domain
    return domain.discrete and domain.low is not None and (domain.total or domain.high) is not None


def values_of(domain: Domain) -> list[Term]:
    """The values of a finite domain whose ends are numbers."""
    low, high = (end and t.number(end) for end in (domain.low, domain.high))
    if not domain.discrete or domain.total or low is None or high is None or low % 1 or high - low > 1000:
        if domain.values:
            return list(domain.values)
        raise Unable("the domain is not a short list of numbers")
    return list(domain.values) or [t.num(value) for value in range(int(low), int(high // 1) + 1)]


@dataclass(frozen=True, kw_only=True)
class Instance(Share):
    """An ordinary family, at these `arguments`, has mass 1 if the rule `mass` shows that it always has.

    It draws the last of its `variables`. For a row, its coordinates are the last plate, and a vector's argument is a
    formula in the index `coordinate`. Outside its domain, it is 0.
    """

    variables: tuple[Variable, ...]
    density: Term
    arguments: Mapping[str, Term]
    mass: AnyRule | None = None
    coordinate: Term | None = None

    @property
    def family(self) -> Spec:
        law = Law((self.variables[-1].name,), self.density)
        return Spec("Subsets" if self.coordinate else "None", self.variables, {"family": law})

    def integrand_and_mass(self, proof: Proof, setting: Setting, unit: Unit) -> tuple[Term, Term]:
        validate(self.family)
        if self.mass is None:
            raise Unable("the family has no proof of its mass")
        integrand = self.integrand(setting, unit)
        proof.record(Reduced(f"The integral over {unit.variable.name} is that of an ordinary family."))
        if premise(self.mass, about(proof, self.family), "family.normalized").constant is not None:
            raise Unable("the family's mass is not 1")
        return integrand, self.weight

    def integrand(self, setting: Setting, unit: Unit) -> Term:
        *parameters, drawn = self.variables
        coordinate = [self.coordinate] if self.coordinate else []
        is_apart = all(each not in unit.indices and p.plate_of(each) == unit.variable.plates[-1] for each in coordinate)
        if not (is_apart and unit.is_row == bool(coordinate) == (drawn.shape == "vector")):
            raise Unable("the family does not draw what is integrated")
        values = {**self.arguments, drawn.name: unit.entry(*coordinate)}
        for parameter in parameters:
            if parameter.shape != "vector" and not p.free_indices(values[parameter.name]).isdisjoint(coordinate):
                raise Unable("a scalar argument varies along the row")
            _require_in(setting, values[parameter.name], self._domain(parameter, values))
        support, whole = self._domain(drawn, values), unit.domain(*coordinate)
        _require_part_of(setting, support, whole, bool(unit.variable.labels))
        inside = [p.product(coordinate, within(values[drawn.name], support))]
        if support.total and not whole.total:
            inside.append(t.eq(support.total, p.total(coordinate[0], values[drawn.name])))
        return t.mul(self.weight, t.if_else(t.mul(*inside), self._written(self.density, values), t.ZERO))

    def _domain(self, variable: Variable, values: Mapping[str, Term]) -> Domain:
        return changed(variable.domain, lambda end: self._written(end, values))

    def _written(self, term: Term, values: Mapping[str, Term]) -> Term:
        match term:
            case ("var", name) | ("at", name, t.INDEX):
                return values[name]
            case ("size",) if self.coordinate:
                return p.extent(p.plate_of(self.coordinate))
            case ("sum" | "prod", body, t.ONE, t.SIZE) if self.coordinate:
                each = self._written(body, values)
                return p.total(self.coordinate, each) if t.tag(term) == "sum" else p.product([self.coordinate], each)
            case ("size" | "matrix" | "column" | "diag" | "eye" | "multigamma", *_):
                raise Unable("the family uses matrices")
        return t.rebuild(term, lambda part: self._written(part, values))


def _require_in(setting: Setting, value: Term, domain: Domain) -> None:
    if domain.kind not in ("real", "integer"):
        raise Unable("a parameter of the family is neither real nor whole")
    if domain.discrete:
        require_whole(setting, value)
    if domain.total:
        raise Unable("a parameter of the family has a total")
    require_sign(setting, value, s.ANY, "an argument is not defined")
    for above, below, is_open in ((value, domain.low, domain.low_open), (domain.high, value, domain.high_open)):
        if above and below:
            sign = s.POSITIVE if is_open else s.NONNEGATIVE
            require_sign(setting, t.sub(above, below), sign, "a parameter of an integral may leave its domain")


def _require_part_of(setting: Setting, support: Domain, whole: Domain, is_label: bool) -> None:
    is_cut = support.total and not whole.total
    if is_label or support.kind != whole.kind or support.values or (is_cut and not support.discrete):
        raise Unable("the family has another kind of domain")
    if whole.total:
        if support.total is None:
            raise Unable("the family has no total")
        require_equal(setting, support.total, whole.total)
    for inner, outer, side in ((support.low, whole.low, s.NONNEGATIVE), (support.high, whole.high, s.NONPOSITIVE)):
        if outer:
            if inner is None:
                raise Unable("the family reaches beyond the domain")
            require_sign(setting, t.sub(inner, outer), side, "the family reaches beyond the domain")


# For a law of x with the parameters a and b: its ends, its density, a function of x, and its mean and variance.
_BETA, _SPREAD = "x**(a - 1)*(1 - x)**(b - 1)/beta(a, b)", "zeta(2, {}) - zeta(2, a + b)"
_MOMENTS = {
    "normal": ((None, None), "sqrt(b/(2*pi))*exp(-b*(x - a)**2/2)", "x", "a", "1/b"),
    "gamma": ((t.ZERO, None), "b**a*x**(a - 1)*exp(-b*x)/gamma(a)", "log(x)", "digamma(a) - log(b)", "zeta(2, a)"),
    "inverse gamma": ((t.ZERO, None), "b**a*x**(-a - 1)*exp(-b/x)/gamma(a)",
        "log(x)", "log(b) - digamma(a)", "zeta(2, a)"),
    "beta": ((t.ZERO, t.ONE), _BETA, "log(x)", "digamma(a) - digamma(a + b)", _SPREAD.format("a")),
    "beta of the rest": ((t.ZERO, t.ONE), _BETA, "log(1 - x)", "digamma(b) - digamma(a + b)", _SPREAD.format("b")),
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Moment(Share):
    """A law of the table times a power of its function. Beyond the second, the moments are the normal law's only."""

    law: Literal["normal", "gamma", "inverse gamma", "beta", "beta of the rest"]
    a: Term
    b: Term
    order: int

    def integrand_and_mass(self, proof: Proof, setting: Setting, unit: Unit) -> tuple[Term, Term]:
        ends, *formulas = _MOMENTS[self.law]
        domain = unit.variable.domain
        if unit.is_row or (domain.kind, domain.low, domain.high) != ("real", *ends):
            raise Unable("the law has another domain")
        if not 0 <= self.order <= (16 if self.law == "normal" else 2):
            raise Unable("no such moment is known")
        require_sign(setting, self.a, s.ANY if self.law == "normal" else s.POSITIVE, "a shape is not positive")
        require_sign(setting, self.b, s.POSITIVE, "a parameter is not positive")
        values = {t.sym("x"): unit.entry(), t.sym("a"): self.a, t.sym("b"): self.b}
        density, function = (t.replace(t.formula(text), values) for text in formulas[:2])
        return t.mul(self.weight, density, t.power(function, t.num(self.order))), self.mass

    @property
    def mass(self) -> Term:
        values = {t.sym("a"): self.a, t.sym("b"): self.b}
        mean, variance = (t.replace(t.formula(text), values) for text in _MOMENTS[self.law][-2:])
        before, moment = t.ZERO, t.ONE
        for order in range(self.order):
            before, moment = moment, t.add(t.mul(mean, moment), t.mul(t.num(order), variance, before))
        return t.mul(self.weight, moment)


@dataclass(frozen=True, kw_only=True)
class LogOfShare(Share):
    """Under a Dirichlet law, log p[j] has the mean digamma(a[j]) - digamma(sum of a).

    The `concentration` is a formula in the index `coordinate`, and j is `element`.
    """

    concentration: Term
    coordinate: Term
    element: Term

    def integrand_and_mass(self, proof: Proof, setting: Setting, unit: Unit) -> tuple[Term, Term]:
        k, a, plate = self.coordinate, self.concentration, p.plate_of(self.coordinate)
        is_simplex = unit.is_row and unit.variable.domain == replace(unit.variable.domain, kind="real", total=t.ONE)
        if (
            not is_simplex
            or k in unit.indices
            or {plate, setting.spec.sort_of(self.element)} != {unit.variable.plates[-1]}
        ):
            raise Unable("this mean is for one element of a simplex")
        if k in p.free_indices(self.element):
            raise Unable("the element varies along the row")
        require_sign(setting, a, s.POSITIVE, "a concentration is not positive")
        each = t.div(t.power(unit.entry(k), t.sub(a, t.ONE)), ("gamma", a))
        integrand = t.mul(("gamma", p.total(k, a)), p.product([k], each), t.log(unit.entry(self.element)))
        return t.mul(self.weight, integrand), t.mul(self.weight, self.mean)

    @property
    def mean(self) -> Term:
        k, a = self.coordinate, self.concentration
        return t.sub(("digamma", p.at(a, k, self.element)), ("digamma", p.total(k, a)))
