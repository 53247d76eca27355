"""A density as a sum of logs, with its gamma functions paired off, and what is evident of its signs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import permutations

from workbench.algebra.like_parts import coefficient
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coordinates import scalar_form
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import ONE, ZERO, Term

_MOST_FACTORS = 4  # of a power or a rising factorial that is multiplied out


def log_density(spec: JointSpec, density: Term) -> Term:
    return log_of(scalar_form(spec, density))


def log_of(term: Term) -> Term:
    """log |term|, with products, powers and gamma functions taken apart."""
    match term:
        case ("num", top, bottom):
            return n.tidy(t.sub(t.log(t.num(abs(top))), t.log(t.num(bottom))))
        case ("mul", *parts):
            return n.add(*map(log_of, parts))
        case ("pow", base, exponent):
            return spread(t.mul(exponent, log_of(base)))
        case ("exp", argument):
            return spread(argument)
        case ("abs", argument):
            return log_of(argument)
        case ("if", condition, then, otherwise):
            return n.choice(condition, log_of(then), log_of(otherwise))
        case ("eq" | "gt" | "ge", _, _):
            return t.if_else(term, ZERO, n.IMPOSSIBLE)
        case ("gamma", x):
            return _log_gamma(x)
        case ("factorial", x):
            return _log_gamma(x, ONE)
        case ("beta", a, b):
            return n.sub(n.add(_log_gamma(a), _log_gamma(b)), _log_gamma(a, b))
        case ("binomial", top, bottom):
            return n.sub(log_of(("ff", top, bottom)), _log_gamma(bottom, ONE))
        case ("rf", x, steps):
            return _log_rising(x, steps)
        case ("ff", x, steps):
            return _log_rising(n.add(n.sub(x, steps), ONE), steps)
    if (fold := p.as_fold(term)) and fold.kind == "prod_over":
        fold = n.opened(fold)
        return n.summed(fold._replace(kind="sum_over", body=log_of(fold.body)))
    return t.log(term)


def _log_gamma(*parts: Term) -> Term:
    return n.tidy(("loggamma", n.add(*parts)))


def _log_rising(x: Term, steps: Term) -> Term:
    count = t.number(steps)
    if count is not None and count.denominator == 1 and 0 <= count <= _MOST_FACTORS:
        return n.add(*(log_of(n.add(x, t.num(step))) for step in range(int(count))))
    return t.node("log_rising", x, steps)


def spread(term: Term) -> Term:
    """A log density with each product that holds logs or sums over plates multiplied out, so that terms can cancel."""
    term = n.tidy(term)
    parts = []
    for part in t.summands(term):
        holders, rest = n.split(t.factors(part), _holds_logs)
        if len(holders) == 1 and t.tag(holders[0]) == "add":
            parts += [spread(t.mul(*rest, each)) for each in t.summands(holders[0])]
        else:
            parts.append(part)
    return n.add(*parts)


def _holds_logs(term: Term) -> bool:
    return t.tag(term) == "add" and t.contains(term, "log", "loggamma", "log_rising", "log_det", "whitened")


def with_gamma_ratios(term: Term, signs: "Evident") -> Term:
    """Two log gammas whose arguments differ by a whole number become the log of a rising factorial."""
    term = n.mapped(term, lambda part: with_gamma_ratios(part, signs), n.closed)
    gammas = {
        part: (t.children(found[0])[0], n.mul(*rest))
        for part in t.summands(term)
        for found, rest in [n.split(t.factors(part), lambda factor: t.tag(factor) == "loggamma")]
        if len(found) == 1
    }
    ratios = []
    for upper, lower in permutations(gammas, 2):
        (top, weight), (bottom, other_weight) = gammas[upper], gammas[lower]
        steps = n.sub(top, bottom)
        is_step = signs.is_whole(steps) and not t.contains(steps, "sum_over", "extent") and not _is_falling(steps)
        if is_step and n.add(weight, other_weight) == ZERO:
            ratios.append((len(t.walk(steps)), upper, lower, spread(t.mul(weight, _log_rising(bottom, steps)))))
    parts = list(t.summands(term))
    for _, upper, lower, ratio in sorted(ratios, key=lambda each: each[0]):
        if upper in parts and lower in parts:
            parts = [*(part for part in parts if part not in (upper, lower)), ratio]
    return n.add(*parts) if ratios else term


def without_overflow(term: Term, signs: "Evident") -> Term:
    """The log of a sum of exponentials in the logs of its terms, and that of a normal tail without its cancellation."""
    match term:
        case ("log", ("add", tail, ("num", _, _) as half)) if t.tag(coefficient(tail)[1]) == "erf":
            weight, function = coefficient(tail)
            if t.num(abs(weight)) == half:
                beyond = n.mul(t.num(-weight / abs(weight)), t.power(n.TWO, t.HALF), t.argument(function))
                return n.add(log_of(n.mul(n.TWO, half)), t.node("log_normal_tail", beyond))
        case ("log", ("add", *parts)):
            large, rest = n.split(parts, lambda part: "exp" in map(t.tag, t.factors(part)))
            if large and all(map(signs.is_nonnegative, (large[0], other := n.add(*large[1:], *rest)))):
                return t.node("log_of_sum", log_of(large[0]), without_overflow(log_of(other), signs))
    return term


def _is_falling(steps: Term) -> bool:
    """Whether a difference is better taken the other way round: its number, or else its first term, is negative."""
    return coefficient(t.summands(steps)[-1])[0] < 0


def as_product(log: Term) -> Term | None:
    """The exponential of a sum of logs with small whole weights, up to its sign. None for any other term."""
    factors = []
    for part in t.summands(log):
        match coefficient(part):
            case 0, _:
                continue
            case weight, ("log", argument) if weight.denominator == 1 and abs(weight) <= _MOST_FACTORS:
                factors.append(n.power(argument, t.num(weight)))
            case _:
                return None
    return n.mul(*factors)


@dataclass(frozen=True)
class Evident:
    """What the domains show of a term. An answer of False only means that it was not seen."""

    spec: JointSpec
    tables: Mapping[str, Term] = field(default_factory=dict)  # the formula behind each name that is no variable

    def is_positive(self, term: Term) -> bool:
        return self._sign(term) == 2

    def is_nonnegative(self, term: Term) -> bool:
        return self._sign(term) >= 1

    def _sign(self, term: Term) -> int:
        """2 if it is positive, 1 if it is not negative, and else 0."""
        match term:
            case ("num", top, _):
                return 2 if top > 0 else int(top == 0)
            case ("add", *parts) if self._is_up_to_its_end(term):
                return 1
            case ("add", *parts):
                signs = list(map(self._sign, parts))
                return max(signs) if all(signs) else 0
            case ("mul", *parts) | ("if", _, *parts):
                return min(map(self._sign, parts))
            case ("pow", base, ("num", times, 1)) if times % 2 == 0:
                return max(self._sign(base), 1)
            case ("pow", base, ("num", _, 2)):
                return max(self._sign(base), 1)
            case ("pow", base, _) | ("gamma" | "factorial", base):
                return self._sign(base)
        if fold := p.as_fold(term):
            return min(self._sign(fold.body), 2 if fold.is_whole else 1)
        if found := p.as_item(term):
            return self._sign(self.tables[found.name]) if found.name in self.tables else self._of_variable(found.name)
        if t.tag(term) == "deviations":
            return int(len(set(t.children(term))) == 1)
        if t.tag(term) in ("eq", "gt", "ge", "abs", "whitened", "position"):
            return 1
        return 2 if t.tag(term) in ("pi", "exp", "extent", "index", "label") else 0

    def _is_up_to_its_end(self, total: Term) -> bool:
        """Whether a sum is a number less an entry that never exceeds it, as 1 - p is."""
        number, rest = n.split(t.summands(total), t.number)
        found = p.as_item(n.mul(t.MINUS_ONE, t.add(*rest)))
        return bool(found and found.name not in self.tables and [self.spec[found.name].domain.high] == number)

    def _of_variable(self, name: str) -> int:
        domain = self.spec[name].domain
        if domain.values:
            return min(self._sign(scalar_form(self.spec, value)) for value in domain.values)
        sign = self._sign(scalar_form(self.spec, domain.low)) if domain.low else 0
        is_inside = domain.low_open or (name in self.spec.latent and not domain.discrete and not domain.atoms)
        return 2 if sign and is_inside else sign

    def is_whole(self, term: Term) -> bool:
        match term:
            case ("num", _, bottom):
                return bottom == 1
            case ("add" | "mul", *parts):
                return all(map(self.is_whole, parts))
        if fold := p.as_fold(term):
            return self.is_whole(fold.body)
        if (found := p.as_item(term)) and found.name not in self.tables:
            return self.spec[found.name].domain.kind == "integer"
        return n.is_condition(term) or t.tag(term) in ("extent", "index", "label")

    def may_be_infinite(self, term: Term) -> bool:
        """Whether the term has the log of something that may be 0."""
        for part in t.walk(term):
            found = p.as_item(part)
            if t.tag(part) in ("log", "loggamma", "log_rising") and not self.is_positive(t.children(part)[0]):
                return True
            if found and found.name in self.tables and self.may_be_infinite(self.tables[found.name]):
                return True
        return False
