"""Updates without cancellation.

If the likelihood sees a location parameter only through a residual, the update commutes with moving the origin.
Moved to the prior or posterior mean, raw sums of squares become centred ones.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import sympy as sp

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported, gradient_and_precision
from workbench.algebra.like_parts import coefficient
from workbench.algebra.log_ratios import log_ratio
from workbench.algebra.sympy_bridge import Bridge, factored
from workbench.algebra.term_parts import kind, mentions, scalar_part, substitute, summands, tags
from workbench.codegen.derive.problem import Problem
from workbench.syntax import terms as t
from workbench.syntax.terms import INDEX, ONE, ZERO, Term

Rules = dict[str, Term]


@dataclass(frozen=True)
class Location:
    """The likelihood uses `variable` through `feature + offset`; the prior is centred at the hyperparameter `mean`."""

    variable: str
    feature: Term
    offset: Term
    mean: str | None

    def moved(self, rule: Term, origin: Term, mean: Term) -> Term:
        """The rule, with the data and the prior mean measured from `origin`."""
        mark = t.sym("residual")
        residual = t.node("hold", t.add(self.feature, substitute(self.offset, {self.variable: origin})))
        hidden = t.replace(rule, {self.feature: mark})
        values = {self.mean: t.sub(mean, origin)} if self.mean else {self.variable: ZERO}
        return tidy(t.replace(substitute(hidden, values), {mark: residual}))


def stable_rules(problem: Problem) -> tuple[Rules, Location | None]:
    """The update in centred sums, and the location that it was centred by."""
    rules = {name: _about_known(problem, name, _gathered(problem, rule)) for name, rule in problem.rules.items()}
    rules = {name: _as_in_likelihood(problem, name, rule) for name, rule in rules.items()}
    location = _find_location(problem, rules)
    gaussian = _gaussian(problem, location) if location else {}
    separated = {
        name: problem.separate(_by_shrinking(problem, gaussian.get(name, rule))) for name, rule in rules.items()
    }
    if location and location.mean:
        for name, rule in rules.items():
            if name != location.mean and name not in gaussian and location.feature in t.walk(rule):
                with suppress(Unsupported):
                    separated[name] = _centred(problem, name, rule, location, separated[location.mean])
    return separated, location


def _residuals(problem: Problem, name: str) -> Iterator[tuple[Term, Term]]:
    """Pairs (feature of the data, offset) that the likelihood may add up, where the offset uses the variable."""
    observed, spec = problem.observed, problem.spec
    for node in t.walk(problem.log_density("likelihood")):
        with_variable = [part for part in summands(node) if mentions(part, [name])] if t.tag(node) == "add" else []
        for part in summands(node) if with_variable else ():
            feature = t.mul(*(factor for factor in t.factors(part) if mentions(factor, observed)))
            scale = t.mul(*(factor for factor in t.factors(part) if not mentions(factor, observed)))
            if feature != ONE and not mentions(feature, [name, *problem.latent]) and kind(scale) == "scalar":
                offset = tidy(t.div(t.add(*(p for p in with_variable if p != part)), scale))
                if t.names(offset) & set(problem.latent) <= {name}:
                    yield feature, offset
    for other in observed:
        if spec[other].shape != "matrix":
            yield spec[other].term, t.neg(spec[name].term)


def _find_location(problem: Problem, rules: Rules) -> Location | None:
    spec = problem.spec
    free = [name for name in (*problem.latent, *rules) if spec[name].domain.kind == "real"]
    free = [name for name in free if not spec[name].domain.terms]
    for name, mean in product([name for name in free if name in problem.latent], free):
        if mean not in rules or spec[name].shape != spec[mean].shape:
            continue
        for feature, offset in dict.fromkeys(_residuals(problem, name)):
            location, origin = Location(name, feature, offset, mean), spec[name].term
            moved = {h: location.moved(rule, origin, spec[mean].term) for h, rule in rules.items()}
            moved[mean] = t.add(moved[mean], origin)
            if all(problem.agrees(h, rule) for h, rule in moved.items()):
                return location
    return None


def _about_known(problem: Problem, name: str, rule: Term) -> Term:
    """A rule in raw sums of data and a known mean, in sums of their difference."""
    for known in problem.spec.known:
        if problem.spec[known].shape != "matrix" and mentions(rule, [known]) and _sums_in(rule) > 1:
            for feature, offset in dict.fromkeys(_residuals(problem, known)):
                moved = Location(known, feature, offset, None).moved(rule, problem.spec[known].term, ZERO)
                if problem.agrees(name, moved):
                    return moved
    return rule


def _as_in_likelihood(problem: Problem, name: str, rule: Term) -> Term:
    """A rule that adds up several raw sums, as one sum of what the likelihood's exponent has in a scale's place."""
    own = problem.spec[name].term
    gains = [part for part in summands(rule) if part != own]
    are_counts = all(map(problem.signs.is_count, gains))
    if own not in summands(rule) or len(gains) < 2 or are_counts or kind(own) != "scalar":
        return rule
    for scale in problem.latent:
        exponent = problem.without_scales(problem.using("likelihood", scale), "")
        factor, whole = coefficient(exponent)
        body = t.mul(t.num(factor), t.argument(whole)) if tags([own, whole]) == ["at", "sum"] else exponent
        for multiple in (-1, -2, 1, 2):
            if problem.agrees(name, guess := t.add(own, t.mul(t.num(multiple), ("datasum", body)))):
                return tidy(guess)
    return rule


def _sums_in(term: Term) -> int:
    return len({part for part in t.walk(term) if t.tag(part) == "datasum"})


def _gathered(problem: Problem, term: Term) -> Term:
    """Join sums whose summands add up to what does not cancel: the log of a ratio, or a product with a square."""
    term = tidy(t.rebuild(term, lambda child: _gathered(problem, child)))
    sums = [part for part in summands(term) if t.tag(coefficient(part)[1]) == "datasum" and kind(part) == "scalar"]
    if len(sums) < 2:
        return term
    joined = tidy(t.add(*(t.mul(t.num(c), t.argument(rest)) for c, rest in map(coefficient, sums))))
    ratio = log_ratio(joined, problem.signs)
    body = ratio or factored(joined, problem.signs)
    powers = map(t.base_and_exponent, t.factors(body))
    if not (ratio or any(t.tag(base) == "add" and power == t.num(2) for base, power in powers)):
        return term
    return tidy(t.add(("datasum", body), *(part for part in summands(term) if part not in sums)))


def _by_shrinking(problem: Problem, term: Term) -> Term:
    """(S^-1 + P)^-1, without inverting S."""
    term = t.rebuild(term, lambda child: _by_shrinking(problem, child))
    if t.tag(term) != "inverse" or t.tag(matrix := t.argument(term)) != "add":
        return term
    for part in summands(matrix):
        factor, word = scalar_part(part)
        precision = tidy(t.div(t.sub(matrix, part), factor))
        growing = all(map(problem.signs.semidefinite, (*word, precision)))
        if tags(word) == ["inverse"] and not t.contains(part, "n", "datasum") and growing:
            return t.div(("shrunk", t.argument(word[0]), precision), factor)
    return term


def _gaussian(problem: Problem, location: Location) -> Rules:
    """For a normal prior on a vector, given by its covariance or its precision: the update, read from the densities."""
    spec, name, mean = problem.spec, location.variable, location.mean or ""
    try:
        gradient, precision = gradient_and_precision(problem.using("likelihood", name), spec[name])
        scale, word = scalar_part(gradient_and_precision(problem.using("prior", name), spec[name])[1])
    except Unsupported:
        return {}
    matrix = t.argument(word[0]) if tags(word) == ["inverse"] else t.mul(*word)
    if t.tag(matrix) != "matrix" or t.name_of(matrix) not in problem.rules:
        return {}
    gained = t.datasum(problem.without_scales(t.div(precision, scale), name))
    new = t.add(matrix, gained) if word == (matrix,) else t.node("shrunk", matrix, gained)
    pull = problem.without_scales(substitute(t.div(gradient, scale), {name: spec[mean].term}), name)
    step = t.entry(t.mul(("inverse", new) if word == (matrix,) else new, ("datasum", pull)), INDEX)
    rules = {t.name_of(matrix): tidy(new), mean: tidy(t.add(spec[mean].term, step))}
    return rules if all(problem.agrees(h, rule) for h, rule in rules.items()) else {}


def _centred(problem: Problem, name: str, rule: Term, location: Location, new_mean: Term) -> Term:
    """A rule for a spread, as a sum of squares about the prior mean if it is one, else about the posterior mean."""
    own, mean = problem.spec[name].term, problem.spec[location.mean or ""].term
    with suppress(Unsupported):
        about_prior = problem.separate(location.moved(rule, mean, mean))
        for flip in (False, True):
            found = _sum_of_squares(problem, tidy(("inverse", about_prior)) if flip else about_prior, own)
            if found:
                return _by_shrinking(problem, tidy(("inverse", found))) if flip else found
    in_likelihood, in_prior = (problem.using(role, location.variable) for role in ("likelihood", "prior"))
    squares = problem.without_scales(t.add(("datasum", in_likelihood), in_prior), location.variable)
    for multiple in (-1, -2) if t.tag(own) == "var" else ():
        guess = t.add(own, t.mul(t.num(multiple), substitute(squares, {location.variable: new_mean})))
        if problem.agrees(name, guess):
            return problem.separate(guess)
    return problem.separate(_by_shrinking(problem, location.moved(rule, new_mean, mean)))


def _sum_of_squares(problem: Problem, rule: Term, own: Term) -> Term | None:
    """The rule, collected in its residuals and scatters, if no coefficient is then negative."""
    bridge, by_word = Bridge(problem.signs), dict[tuple[Term, ...], sp.Expr]()
    for factor, word in _multiplied_out(rule):
        by_word[word] = by_word.get(word, 0) + bridge.to_sympy(factor)
    large = [symbol for atom, symbol in bridge.atoms.items() if t.tag(atom) in ("hold", "scatter") or atom == own]
    result = []
    for word, expression in by_word.items():
        for monomial, factor in sp.collect(sp.expand(sp.cancel(expression)), large, evaluate=False).items():
            scale = bridge.factored(factor)
            if not problem.signs.nonnegative(scale) or t.contains(scale, "hold", "scatter"):
                return None
            result.append(t.mul(scale, bridge.to_term(monomial), *word))
    inverted = any(
        t.tag(part) in ("inverse", "shrunk") and t.contains(part, "hold") for word in by_word for part in word
    )
    return None if inverted else tidy(t.add(*result))


def _multiplied_out(term: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    """A term as a sum of scalars times words of vectors and matrices."""
    if kind(term) == "scalar":
        return [(term, ())]
    if t.tag(term) == "add":
        return [item for part in t.summands(term) for item in _multiplied_out(part)]
    if t.tag(term) != "mul":
        return [(ONE, (term,))]
    choices = product(*map(_multiplied_out, t.factors(term)))
    return [scalar_part(tidy(t.mul(*(t.mul(factor, *word) for factor, word in choice)))) for choice in choices]
