"""The log evidence, by Bayes' rule: likelihood times prior over posterior, which is the same at every parameter."""

from collections.abc import Iterator
from contextlib import suppress

from workbench.codegen.derive.collecting import contains, kind, mentions, substitute, summands, tidy
from workbench.codegen.derive.completed_squares import about_the_mean, mode
from workbench.codegen.derive.differentiation import Unsupported
from workbench.codegen.derive.log_expansion import log_of, pieces
from workbench.codegen.derive.log_mass import log_mass
from workbench.codegen.derive.problem import Problem, inside
from workbench.codegen.derive.rational import factored
from workbench.codegen.derive.recentring import Location, Rules
from workbench.codegen.derive.row_sums import for_one_observation
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, ZERO, Term


def log_evidence(problem: Problem, rules: Rules, location: Location | None) -> Term:
    """The log evidence in sums over the observations, with the parameter cancelled wherever it can be."""
    likelihood, prior = (
        pieces(tidy(_inside_support(problem.log_density(role), problem))) for role in ("likelihood", "prior")
    )
    centre = {location.variable: rules[location.mean or ""]} if location else _modes(problem, rules)
    anchor = _anchor(problem, rules, centre)

    def ratio(values: Rules, dropped: set[str]) -> Term:
        first, second = (t.add(*(p for p in side if not mentions(p, dropped))) for side in (likelihood, prior))
        before = t.add(("datasum", substitute(first, values)), substitute(second, values))
        return t.sub(before, substitute(second, rules | values))

    def choices() -> Iterator[Term]:
        exact = ratio({}, set())
        for values in [centre] * bool(centre) + [{}]:
            shorter = ratio(values, set(problem.latent) - set(values))
            if problem.probe.equal(shorter, exact):
                yield shorter
        yield from (ratio(values, set()) for values in (anchor, _anchor(problem, rules, {})))

    constants = _constants(problem, rules, anchor)
    for choice in choices():
        with suppress(Unsupported):
            found = problem.separate(_split_determinants(tidy(choice), problem))
            return _collected(tidy(about_the_mean(t.add(found, constants), problem.signs)), problem)
    raise Unsupported("the evidence is no function of sums over the observations")


def log_predictive(problem: Problem, evidence: Term) -> Term:
    """The log evidence of one observation."""
    return _collected(tidy(_split_determinants(tidy(for_one_observation(evidence)), problem)), problem)


def _collected(term: Term, problem: Problem) -> Term:
    """Each log once, where the prior's multiple of it cancels against the posterior's."""
    groups: dict[Term, list[Term]] = {}
    for part in summands(term):
        groups.setdefault(next((f for f in t.factors(part) if f[0] == "log"), part), []).append(part)
    for log, parts in groups.items():
        scales = [tidy(t.div(part, log)) for part in parts]
        if len(parts) > 1 and not contains(t.add(*scales), ("log", "dot", "trace")):
            total = factored(tidy(t.add(*scales)), problem.signs)
            groups[log] = parts if mentions(total, problem.spec.hyperparameters) else [t.mul(total, log)]
    return tidy(t.add(*(part for parts in groups.values() for part in parts)))


def _inside_support(term: Term, problem: Problem) -> Term:
    """A log density that is -inf on a case of the parameter, as the other case plus the log of its indicator."""
    term = t.rebuild(term, lambda child: _inside_support(child, problem))
    if term[0] == "if" and ("log", ZERO) in term[2:] and mentions(term[1], problem.latent):
        holds, value = (term[1], term[2]) if term[3] == ("log", ZERO) else (t.sub(ONE, term[1]), term[3])
        return t.add(value, ("log", holds))
    return term


def _modes(problem: Problem, rules: Rules) -> Rules:
    """The posterior's peak in each variable on the whole line in which it is normal, whatever the others are."""
    free = [problem.spec[name] for name in problem.latent if problem.spec[name].domain.kind == "real"]
    found = {v.name: mode(problem.using("prior", v.name), v) for v in free if not v.domain.terms}
    return {
        name: tidy(substitute(peak, rules))
        for name, peak in found.items()
        if peak and not mentions(peak, problem.latent)
    }


def _anchor(problem: Problem, rules: Rules, centre: Rules) -> Rules:
    """A parameter inside the posterior's support."""
    values: Rules = {}
    for name in problem.spec.in_order(problem.latent):
        values[name] = centre.get(name) or tidy(substitute(inside(problem.spec[name]), rules | values))
    return values


def _split_determinants(term: Term, problem: Problem) -> Term:
    """An updated matrix's determinant may have become a product, of which one factor cancels."""
    term = t.rebuild(term, lambda child: _split_determinants(child, problem))
    if term[0] == "log" and any(part[0] == "det" for part in t.walk(term[1])):
        return log_of(term[1], problem.signs)
    if term[0] == "mul" and contains(term, ("det",)):  # multiply out, so that equal logs meet
        inner = next((f for f in term[1:] if f[0] == "add" and contains(f, ("log",)) and kind(f) == "scalar"), ONE)
        return t.add(*(t.mul(*(f for f in term[1:] if f != inner), part) for part in summands(inner)))
    return term


def _constants(problem: Problem, rules: Rules, anchor: Rules) -> Term:
    """What the normalising constants without a closed form add."""
    prior = log_mass(problem, "prior")
    likelihood = substitute(log_mass(problem, "likelihood"), anchor)
    return t.add(substitute(prior, rules), t.neg(prior), t.neg(problem.separate(("datasum", likelihood))))
