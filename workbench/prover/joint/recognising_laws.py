"""From the factors of one entry to shares whose integrals the rules know, and to the name of a standard law."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, cast

from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule
from workbench.kernel.normal_form import signs as s
from workbench.prover.joint.collecting_powers import REST, Collected, collected
from workbench.prover.joint.factoring import Factor, factors_of, product_of
from workbench.prover.joint.named_kernels import COUNT, FACTORIAL, KERNELS, exponential, named_kernel
from workbench.prover.joint.shorter_spellings import shortest
from workbench.prover.joint.tidy_terms import as_gammas, mentions, solved, tidy
from workbench.prover.search import Prover
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.lemmas import has_sign
from workbench.rules.joint.shares import OWN, Instance, LogOfShare, Moment, OneValue, Share, Summed, Unit, values_of
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.from_pairs import changed
from workbench.syntax.spec import HALF_LINE, LINE, Domain, Law, Spec, Variable
from workbench.syntax.terms import Term

MOST_VALUES = 12
_A, _X = t.at("a"), t.at("x")
DIRICHLET = t.mul(("gamma", t.fold("sum", _A)), t.fold("prod", t.div(t.power(_X, t.sub(_A, t.ONE)), ("gamma", _A))))


@dataclass(frozen=True)
class Recognised:
    """The factors are the sum of the `shares`. They are proportional to `kernel`, whose integral is `constant`."""

    shares: tuple[Share, ...]
    mass: Term
    kernel: Term
    constant: Term
    name: str = ""
    parameters: Mapping[str, Term] | None = None


def recognised(setting: Setting, unit: Unit, factors: list[Factor]) -> Recognised:
    """Raises `Unable` if no integral is found. The entry is written `OWN` in the factors, and in the kernel."""
    variable, domain = unit.variable, unit.domain()
    if variable.labels or _is_short(domain):
        return _finite(setting, unit, tidy(product_of(factors)))
    for factor in factors:
        value = (
            _other_than_own(factor.base)
            if t.tag(factor.base) == "eq" and domain.kind == "integer" and factor.guard == t.ONE
            else None
        )
        if value and not factor.folds:
            weight = tidy(t.replace(product_of(each for each in factors if each is not factor), {OWN: value}))
            return Recognised((OneValue(weight=weight, value=value),), weight, factor.base, t.ONE)
    return _by_intervals(setting, domain, factors)


def _is_short(domain: Domain) -> bool:
    try:
        return len(values_of(domain)) <= MOST_VALUES or bool(domain.values)
    except Unable:
        return False


def _finite(setting: Setting, unit: Unit, body: Term) -> Recognised:
    share = Summed(body=body)
    total = share.total(setting, unit)
    if unit.variable.labels and setting.spec.plate(unit.variable.labels).ordered:
        plate = unit.variable.labels
        later = [part for part in t.factors(body) if t.tag(part) == "prod_over" and mentions(part, OWN)]
        tail = t.replace(
            t.mul(*later, *(each for each in t.factors(body) if not mentions(each, OWN))), {OWN: t.add(OWN, t.ONE)}
        )
        breaking = Summed(body=body, partial=t.if_else(t.gt(p.extent(plate), OWN), t.neg(tail), t.ZERO))
        with suppress(Unable):
            share, total = (breaking, breaking.total(setting, unit)) if later else (share, total)
    return Recognised((share,), total, body, total, "categorical", {})


def _by_intervals(setting: Setting, domain: Domain, factors: list[Factor]) -> Recognised:
    """A comparison of the entry with something else cuts its domain in two."""
    whole = tidy(product_of(factors))
    for part in (part for part in t.walk(whole) if t.tag(part) in ("gt", "ge") and domain.kind == "real"):
        cut = _other_than_own(part)
        if cut and p.free_indices(cut) <= p.free_indices(whole):
            is_above = mentions(t.children(part)[0], OWN)
            halves = [
                _by_intervals(setting, half, factors_of(side))
                for above, half in ((True, _from(setting, domain, cut)), (False, _up_to(setting, domain, cut)))
                if (side := tidy(t.replace(whole, {part: t.num(int(above == is_above))}))) != t.ZERO
            ]
            mass = t.add(*(half.mass for half in halves))
            return Recognised(tuple(share for half in halves for share in half.shares), mass, whole, mass)
    for factor in (each for each in factors if domain.kind == "integer" and each == Factor(each.base)):
        match factor.base:
            case ("ge", own, least) if own == OWN and not mentions(least, OWN) and domain.high is None:
                others = factors_of(as_gammas(product_of(each for each in factors if each is not factor)))
                tail = _by_intervals(setting, replace(domain, low=least), others)
                return Recognised(tail.shares, tail.mass, whole, tail.mass)
    form = collected(setting.spec, factors, is_signed=domain == LINE or domain.discrete)
    if form.others:
        raise Unable("no integral of these factors is known")
    for base, power in form.powers.items():
        if base != OWN and t.contains(power, "gt", "ge", "eq"):
            form.powers[base] = shortest(setting, power)
    found = [_of_one_term(setting, domain, form, function) for function in form.multiplier]
    if list(form.multiplier) == [t.ONE]:
        return found[0]
    shares, mass = tuple(share for each in found for share in each.shares), t.add(*(each.mass for each in found))
    multiplier = t.add(*(t.mul(coefficient, function) for function, coefficient in form.multiplier.items()))
    return Recognised(shares, mass, tidy(t.mul(multiplier, form.shape)), tidy(t.div(mass, form.constant)))


def _other_than_own(comparison: Term) -> Term | None:
    others = [side for side in t.children(comparison) if side != OWN]
    return others[0] if len(others) == 1 and not mentions(others[0], OWN) else None


def _from(setting: Setting, domain: Domain, cut: Term) -> Domain:
    keeps = domain.low is not None and has_sign(setting, t.sub(domain.low, cut), s.NONNEGATIVE)
    return domain if keeps else replace(domain, low=cut, low_open=True)


def _up_to(setting: Setting, domain: Domain, cut: Term) -> Domain:
    keeps = domain.high is not None and has_sign(setting, t.sub(cut, domain.high), s.NONNEGATIVE)
    return domain if keeps else replace(domain, high=cut, high_open=True)


def _of_one_term(setting: Setting, domain: Domain, form: Collected, function: Term) -> Recognised:
    """The collected factors, with one function of the multiplier and its coefficient."""
    weight, powers, moment = t.mul(form.constant, form.multiplier[function]), dict(form.powers), (t.ONE, t.ZERO)
    for part in factors_of(function):
        if part.base == OWN and domain != LINE:
            powers[OWN] = tidy(t.add(powers.get(OWN, t.ZERO), part.exponent))
        else:
            moment = (part.base, part.exponent)
    form = replace(form, powers=powers)
    named = named_kernel(domain, form)
    if named is None:
        if moment[1] != t.ZERO:
            raise Unable("no such moment is known")
        return _by_the_kernel(setting, domain, form, weight)
    name, parameters = named.name, named.parameters
    own_domain, *texts = KERNELS[name]
    values = {t.sym("x"): OWN, **{t.sym(key): value for key, value in parameters.items()}}
    kernel, constant = (tidy(t.replace(t.formula(text), values)) for text in texts)
    weight = tidy(t.mul(weight, named.excess, constant))
    if moment[1] != t.ZERO:
        law = "beta of the rest" if moment[0] == t.log(REST) else name
        share = Moment(
            weight=weight,
            law=cast("Any", law),  # only the laws that `Moment` lists have a moment
            a=[*parameters.values()][0],
            b=[*parameters.values()][-1],
            order=int(t.number(moment[1]) or 0),
        )  # type: ignore[arg-type]
        return Recognised((share,), share.mass, kernel, constant)
    signed = {"normal": "mean", "generalized inverse gaussian": "p"}.get(name)
    variables = (
        *(Variable(key, "scalar", LINE if key == signed else HALF_LINE) for key in parameters),
        Variable("x", "scalar", own_domain),
    )
    density = t.replace(t.div(*map(t.formula, texts)), {t.sym(each.name): each.term for each in variables})
    return Recognised((_instance(variables, density, parameters, weight),), weight, kernel, constant, name, parameters)


def _instance(
    variables: tuple[Variable, ...],
    density: Term,
    arguments: Mapping[str, Term],
    weight: Term,
    coordinate: Term | None = None,
) -> Instance:
    share = Instance(weight=weight, variables=variables, density=density, arguments=arguments, coordinate=coordinate)
    return replace(share, mass=_mass_rule(variables, density, share.family.system))


@lru_cache(maxsize=256)
def _mass_rule(variables: tuple[Variable, ...], density: Term, system: str) -> AnyRule:
    found = Prover(Spec(system, variables, {"family": Law(("x",), density)})).prove("family.normalized")
    if found is None:
        raise Unable("the mass of a family was not found")
    return found.rule


@lru_cache(maxsize=256)
def _constant(variables: tuple[Variable, ...], kernel: Term) -> Term:
    found = Prover(Spec("None", variables, {"family": Law(("x",), kernel, True)}), 1.0).with_constant("family")
    if found is None or found.statement.constant is None:
        raise Unable("the integral has no closed form that the kernel knows")
    return found.statement.constant


class _Abstraction:
    """Gives each part that is free of the entry a parameter, whose domain says what is known of its sign."""

    def __init__(self, setting: Setting, is_discrete: bool) -> None:
        self.setting, self.is_discrete = setting, is_discrete
        self.parameters: dict[Term, Variable] = {}

    def __call__(self, term: Term) -> Term:
        if term == OWN:
            return t.var("x")
        if not p.names(term) and not t.contains(term, "index", "extent", *p.FOLDS) and not mentions(term, OWN):
            return term
        if not mentions(term, OWN):
            return self._parameter(term)
        if p.as_fold(term) or p.as_item(term):
            raise Unable("the entry stands inside a sum or a subscript")
        if t.tag(term) in ("add", "mul"):
            free = [part for part in t.children(term) if not mentions(part, OWN)]
            parts = [t.node(t.tag(term), *free) if len(free) > 1 else free[0]] if free else []
            return t.node(t.tag(term), *map(self, (*parts, *(part for part in t.children(term) if part not in free))))
        return t.rebuild(term, self)

    def _parameter(self, term: Term) -> Term:
        found = p.as_item(term)
        own = self.setting.spec[found.name].domain if found else None
        if own and not own.values and not own.total and all(t.number(end) is not None for end in own.terms):
            return self._named(term, own)
        match term:
            case ("add" | "mul" | "pow" | "log" | "exp", *_) if self.is_discrete and not t.contains(term, *p.FOLDS):
                return t.rebuild(term, self)
        for sign, shift in ((1, 0), (1, 1), (-1, -1), (-1, 0)):
            shifted = tidy(t.add(t.mul(t.num(sign), term), t.num(shift)))
            if has_sign(self.setting, shifted, s.POSITIVE):
                return t.mul(t.num(sign), t.sub(self._named(shifted, HALF_LINE), t.num(shift)))
        return self._named(term, LINE)

    def _named(self, term: Term, domain: Domain) -> Term:
        return self.parameters.setdefault(term, Variable(f"a{len(self.parameters)}", "scalar", domain)).term


def _by_the_kernel(setting: Setting, domain: Domain, form: Collected, weight: Term) -> Recognised:
    """Any other integral in one variable is left to the prover for ordinary families."""
    kernel = form.shape
    if domain.discrete and OWN in form.features:
        features = {function: each for function, each in form.features.items() if function != OWN}
        kernel = t.mul(replace(form, features=features).shape, t.power(exponential(form.features[OWN]), OWN))
    if domain.discrete and domain.high and t.number(form.powers.get(OWN, t.ZERO)) in (1, 2):
        # The range may hold 0 alone, where the sum would be 0. So it is taken as the difference of two positive sums.
        power = t.power(OWN, form.powers[OWN])
        plain = tidy(t.div(kernel, power))
        more = _of_any_kernel(setting, domain, t.mul(t.add(power, t.ONE), plain), weight)
        less = _of_any_kernel(setting, domain, plain, t.neg(weight))
        constant = t.sub(more.constant, less.constant)
        return Recognised((*more.shares, *less.shares), t.add(more.mass, less.mass), kernel, constant)
    return _of_any_kernel(setting, domain, kernel, weight)


def _of_any_kernel(setting: Setting, domain: Domain, kernel: Term, weight: Term) -> Recognised:
    abstract = _Abstraction(setting, domain.discrete)
    own, density = changed(domain, abstract), abstract(kernel)
    variables = (*abstract.parameters.values(), Variable("x", "scalar", own))
    arguments = {variable.name: term for term, variable in abstract.parameters.items()}
    found = _constant(variables, density)
    constant = tidy(t.replace(found, {t.var(name): term for name, term in arguments.items()}))
    weight = tidy(t.mul(weight, constant))
    return Recognised((_instance(variables, t.div(density, found), arguments, weight),), weight, kernel, constant)


def recognised_row(setting: Setting, unit: Unit, coordinate: Term, factors: list[Factor], total: Term) -> Recognised:
    """For a row with this total. The factors are those of its entry at `coordinate`, which is written `OWN`."""
    logs = [factor for factor in factors if factor.base == t.log(OWN)]
    form = collected(setting.spec, [factor for factor in factors if factor not in logs])
    each, a, x = p.product([coordinate], form.constant), _A, _X
    is_simplex = not unit.variable.domain.discrete
    if form.others or list(form.multiplier) != [t.ONE] or len(logs) > is_simplex:
        raise Unable("no integral of this row is known")
    if is_simplex and total == t.ONE and set(form.powers) <= {OWN} and not form.features:
        shape = tidy(t.add(form.powers.get(OWN, t.ZERO), t.ONE))
        constant = tidy(t.div(p.product([coordinate], ("gamma", shape)), ("gamma", p.total(coordinate, shape))))
        weight, kernel = tidy(t.mul(each, constant)), p.product([coordinate], form.shape)
        if logs:
            return _with_a_logarithm(unit, coordinate, logs[0], shape, weight)
        variables = (Variable("a", "vector", HALF_LINE), Variable("x", "vector", unit.variable.domain))
        share = _instance(variables, DIRICHLET, {"a": shape}, weight, coordinate)
        return Recognised((share,), weight, kernel, constant, "dirichlet", {"concentration": shape})
    is_one_hot = total == t.ONE and not form.powers
    if is_simplex or not (is_one_hot or form.powers == {FACTORIAL: t.MINUS_ONE}) or not set(form.features) <= {OWN}:
        raise Unable("no integral of this row is known")
    rate, count = exponential(form.features.get(OWN, t.ZERO)), t.var("n")
    constant = t.div(t.power(shortest(setting, p.total(coordinate, rate)), total), ("factorial", total))
    with_total = (
        Variable("a", "vector", HALF_LINE),
        Variable("n", "scalar", COUNT),
        Variable("x", "vector", replace(COUNT, total=count)),
    )
    scale = t.div(("factorial", count), t.power(t.fold("sum", a), count))
    density = t.mul(scale, t.fold("prod", t.div(t.power(a, x), ("factorial", x))))
    weight = tidy(t.mul(each, constant))
    share = _instance(with_total, density, {"a": rate, "n": total}, weight, coordinate)
    return Recognised((share,), weight, p.product([coordinate], form.shape), tidy(constant))


def _with_a_logarithm(unit: Unit, coordinate: Term, factor: Factor, shape: Term, weight: Term) -> Recognised:
    conditions = t.factors(factor.guard)
    element = next(filter(None, (solved(each, coordinate) for each in conditions)), None)
    if element is None or factor.folds or factor.exponent != t.ONE:
        raise Unable("no such moment is known")
    here = t.mul(*(each for each in conditions if not mentions(each, coordinate)))
    log = LogOfShare(weight=t.mul(here, weight), concentration=shape, coordinate=coordinate, element=element)
    variables = (Variable("a", "vector", HALF_LINE), Variable("x", "vector", unit.variable.domain))
    plain = _instance(variables, DIRICHLET, {"a": shape}, t.mul(t.sub(t.ONE, here), weight), coordinate)
    mass = t.mul(weight, t.if_else(here, log.mean, t.ONE))
    return Recognised((log, plain) if here != t.ONE else (log,), mass, t.ONE, t.ONE)
