"""The factors of one entry, collected into powers and the exponential of a polynomial: its exponential family form."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from workbench.algebra.like_parts import E
from workbench.prover.joint.factoring import Factor, factors_of, under
from workbench.prover.joint.tidy_terms import mentions, tidy
from workbench.rules.joint.shares import OWN
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.spec import Domain
from workbench.syntax.terms import Term

Polynomial = dict[Term, Term]  # for each function of the entry, a coefficient that is free of it
HIGHEST_POWER = 8
REST = tidy(t.sub(t.ONE, OWN))
BINARY = Domain("integer", t.ZERO, t.ONE)


def expanded(term: Term) -> Polynomial:
    if not mentions(term, OWN):
        return {} if term == t.ZERO else {t.ONE: term}
    match term:
        case ("add", *parts):
            return _added(pair for part in parts for pair in expanded(part).items())
        case ("mul", *parts):
            return multiplied(map(expanded, parts))
        case ("pow", base, exponent) if not mentions(exponent, OWN):
            inner, count = expanded(base), t.number(exponent)
            if len(inner) == 1:
                ((function, coefficient),) = inner.items()
                return {tidy(t.power(function, exponent)): tidy(t.power(coefficient, exponent))}
            if count in range(HIGHEST_POWER + 1):
                return multiplied([inner] * int(count or 0))
        case ("if", condition, then, otherwise) if not mentions(condition, OWN):
            first, second = expanded(then), expanded(otherwise)
            return _added(
                (f, t.if_else(condition, first.get(f, t.ZERO), second.get(f, t.ZERO))) for f in first | second
            )
    fold = p.as_fold(term)
    if fold and fold.kind == "sum_over" and not any(mentions(limit, OWN) for limit in fold.limits):
        inner = expanded(fold.body)
        if not any(mentions(function, fold.index) for function in inner):
            return _added((function, fold._replace(body=each).term) for function, each in inner.items())
    return {term: t.ONE}


def _added(pairs: Iterable[tuple[Term, Term]]) -> Polynomial:
    found: dict[Term, list[Term]] = {}
    for function, coefficient in pairs:
        found.setdefault(function, []).append(coefficient)
    return {function: total for function, parts in found.items() if (total := tidy(t.add(*parts))) != t.ZERO}


def multiplied(polynomials: Iterable[Polynomial]) -> Polynomial:
    found: Polynomial = {t.ONE: t.ONE}
    for other in polynomials:
        pairs = (
            (tidy(t.mul(*sorted((f, g), key=repr))), t.mul(a, b)) for f, a in found.items() for g, b in other.items()
        )
        found = _added(pairs)
    return found


@dataclass
class Collected:
    """constant * (each base to its power) * exp(the features) * multiplier * the others."""

    constant: Term = t.ONE
    powers: Polynomial = field(default_factory=dict)
    features: Polynomial = field(default_factory=dict)
    multiplier: Polynomial = field(default_factory=lambda: {t.ONE: t.ONE})
    others: list[Term] = field(default_factory=list)

    @property
    def shape(self) -> Term:
        """The powers and the features."""
        exponent = t.add(*(t.mul(coefficient, function) for function, coefficient in self.features.items()))
        return tidy(t.mul(*(t.power(base, power) for base, power in self.powers.items()), t.exp(exponent)))


def collected(spec: JointSpec, factors: Iterable[Factor], is_signed: bool = False) -> Collected:
    """Where the entry `is_signed`, its whole powers go to the multiplier."""
    found = Collected()
    for factor in (part for whole in factors for part in _by_switches(spec, whole)):
        in_base, in_exponent = mentions(factor.base, OWN), mentions(factor.exponent, OWN)
        if any(
            mentions(part, OWN) for part in (factor.guard, *(each for fold in factor.folds for each in fold.limits))
        ):
            found.others.append(factor.term)
        elif not in_base and not in_exponent:
            found.constant = t.mul(found.constant, factor.term)
        elif (in_base and in_exponent) or not (_take_power if in_base else _take_features)(found, factor, is_signed):
            found.others.append(factor.term)
    if t.log(OWN) in found.features:
        found.powers = _added([*found.powers.items(), (OWN, found.features.pop(t.log(OWN)))])
    found.constant = tidy(found.constant)
    return found


def _by_switches(spec: JointSpec, factor: Factor) -> list[Factor]:
    """A base such as p*x + (1 - p)*(1 - x), where x is binary or an equation, as one power for each value of x."""
    if t.tag(factor.base) == "add" and mentions(factor.base, OWN) and not t.contains(factor.base, *p.FOLDS):
        switches = [p.item(name, *places) for name, places in p.items(factor.base) if spec[name].domain == BINARY]
        switches += [part for part in t.walk(factor.base) if t.tag(part) == "eq" and not mentions(part, OWN)]
        for switch in switches:
            branches = ((t.ONE, switch), (t.ZERO, t.sub(t.ONE, switch)))
            parts = t.mul(*(t.power(t.replace(factor.base, {switch: value}), weight) for value, weight in branches))
            whole = replace(factor, base=parts)
            return [each for part in factors_of(whole.term) for each in _by_switches(spec, part)]
    return [factor]


def _is_outside(term: Term, factor: Factor) -> bool:
    return not any(mentions(term, fold.index) for fold in factor.folds)


def _take_features(found: Collected, factor: Factor, is_signed: bool) -> bool:
    polynomial = expanded(factor.exponent)
    if not all(_is_outside(function, factor) for function in polynomial):
        return False
    if t.ONE in polynomial:
        each = polynomial.pop(t.ONE)
        part = t.exp(factor.summed(each)) if factor.base == E else replace(factor, exponent=each).term
        found.constant = t.mul(found.constant, part)
    sums = ((function, factor.summed(t.mul(each, t.log(factor.base)))) for function, each in polynomial.items())
    found.features = _added([*found.features.items(), *sums])
    return True


def _take_power(found: Collected, factor: Factor, is_signed: bool) -> bool:
    polynomial, base, scale = expanded(factor.base), factor.base, t.ONE
    if len(polynomial) == 1:
        ((base, scale),) = polynomial.items()
    elif set(polynomial) == {t.ONE, OWN} and tidy(t.add(*polynomial.values())) == t.ZERO:
        base, scale = REST, polynomial[t.ONE]
    is_plain = base == REST or all(part.base in (OWN, REST) for part in factors_of(base))
    is_polynomial = all(part.base in (OWN, t.log(OWN), t.log(REST)) for each in polynomial for part in factors_of(each))
    if (
        is_polynomial
        and (is_signed or not is_plain)
        and not factor.folds
        and t.number(factor.exponent) in range(HIGHEST_POWER)
    ):
        found.multiplier = multiplied([found.multiplier, expanded(tidy(factor.body))])
        return True
    if not _is_outside(base, factor) or t.contains(base, "gt", "ge", "eq"):
        return False
    found.constant = t.mul(found.constant, _constant_part(replace(factor, base=scale)))
    powers = ((part.base, factor.summed(t.mul(part.exponent, factor.exponent))) for part in factors_of(base))
    found.powers = _added([*found.powers.items(), *((_as_rest(each), power) for each, power in powers)])
    return True


def _as_rest(base: Term) -> Term:
    return REST if tidy(t.sub(base, REST)) == t.ZERO else base


def _constant_part(factor: Factor) -> Term:
    if _is_outside(factor.base, factor):
        return t.power(factor.base, factor.summed(factor.exponent))
    return under(factor.folds, factor.body, "prod_over")
