"""The log evidence, by Bayes' rule: likelihood times prior over posterior, which is the same at every parameter."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.homogeneity import degree, is_linear_in_logs
from workbench.algebra.log_expansion import log_of, pieces
from workbench.algebra.sympy_bridge import factored
from workbench.algebra.term_parts import kind, mentions, substitute, summands
from workbench.codegen.derive.completed_squares import about_the_mean, concave_mode, mode
from workbench.codegen.derive.log_mass import log_mass
from workbench.codegen.derive.problem import Problem, inside
from workbench.codegen.derive.recentring import Location, Rules
from workbench.codegen.derive.row_sums import for_one_observation
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, Term


def log_evidence(problem: Problem, rules: Rules, location: Location | None) -> Term:
    """The log evidence in sums over the observations, with the parameter cancelled wherever it can be."""
    likelihood, prior = (
        pieces(tidy(_inside_support(problem.log_density(role), problem))) for role in ("likelihood", "prior")
    )
    centre = _centre(problem, rules, location)
    anchor = _anchor(problem, rules, _near_the_peak(problem, rules) | centre)

    def ratio(values: Rules, keeps: Callable[[Term], bool] = lambda piece: True, rules: Rules = rules) -> Term:
        first, second = (t.add(*filter(keeps, side)) for side in (likelihood, prior))
        before = t.add(("datasum", substitute(first, values)), substitute(second, values))
        return t.sub(before, substitute(second, rules | values))

    def choices() -> Iterator[Term]:
        """The pieces that use a parameter which is given no value are left out, if they are proved to add up to 0."""
        for values in [centre] * bool(centre) + [{}]:
            left = set(problem.latent) - set(values)
            proved_values = _centre(problem, problem.rules, location) if values else {}
            dropped = ratio(proved_values, partial(mentions, variables=left), problem.rules)
            sides = [
                piece for piece in (*likelihood, *prior) if mentions(piece, left) and not _is_support(piece, problem)
            ]
            if _vanishes_by_scaling(problem, sides, left, values) or problem.is_zero(dropped):
                yield ratio(values, partial(_is_free_of, left))
        for values in (anchor, _anchor(problem, rules, {})):
            if not mentions(t.add(*values.values()), problem.latent):  # as where a domain uses earlier coordinates
                yield ratio(values)

    constants = _constants(problem, rules, anchor)
    for choice in choices():
        with suppress(Unsupported):
            found = problem.separate(_split_logs(tidy(choice), problem))
            return _collected(tidy(about_the_mean(t.add(found, constants), problem.signs)), problem)
    raise Unsupported("the evidence is no function of sums over the observations")


def log_predictive(problem: Problem, evidence: Term) -> Term:
    """The log evidence of one observation."""
    return _collected(tidy(_split_logs(tidy(for_one_observation(evidence)), problem)), problem)


def _is_free_of(names: set[str], piece: Term) -> bool:
    return not mentions(piece, names)


def _collected(term: Term, problem: Problem) -> Term:
    """Each log once, where the prior's multiple of it cancels against the posterior's."""
    groups: dict[Term, list[Term]] = {}
    for part in summands(term):
        groups.setdefault(next((f for f in t.factors(part) if t.tag(f) == "log"), part), []).append(part)
    for log, parts in groups.items():
        scales = [tidy(t.div(part, log)) for part in parts]
        if len(parts) > 1 and not t.contains(t.add(*scales), "log", "dot", "trace"):
            total = factored(tidy(t.add(*scales)), problem.signs)
            groups[log] = parts if mentions(total, problem.spec.hyperparameters) else [t.mul(total, log)]
    return tidy(t.add(*(part for parts in groups.values() for part in parts)))


def _inside_support(term: Term, problem: Problem) -> Term:
    """A log density that is -inf on a case of the parameter, as the other case plus the log of its indicator."""
    term = t.rebuild(term, lambda child: _inside_support(child, problem))
    match term:
        case ("if", condition, then, otherwise) if mentions(condition, problem.latent):
            if otherwise == t.log(t.ZERO):
                return t.add(then, t.log(condition))
            if then == t.log(t.ZERO):
                return t.add(otherwise, t.log(t.sub(ONE, condition)))
    return term


def _is_support(piece: Term, problem: Problem) -> bool:
    """Whether it is the log of an indicator, which is 0 wherever the posterior is positive."""
    match piece:
        case ("log", inner):
            return problem.signs.whole(inner) and problem.signs.bounds(inner) == (0, 1)
    return t.tag(piece) == "sum" and _is_support(t.children(piece)[0], problem)


def _vanishes_by_scaling(problem: Problem, using: list[Term], left: set[str], centre: Rules) -> bool:
    """Whether these pieces of the log densities, which are all that use the variables `left`, must cancel.

    As the update is conjugate, their total does not change when such a variable is scaled. If each is a power of the
    scale or a plain log, they are independent of each other and of a constant, so that total is 0.
    """
    if len(left) != 1:
        return not left
    (variable,) = (problem.spec[name] for name in left)
    if variable.domain.discrete or variable.domain.total or variable.initial:
        return False
    if any(mentions(value, left) for value in centre.values()):
        return False
    return all(degree(piece, variable.name) or is_linear_in_logs(piece, variable.term) for piece in using)


def _centre(problem: Problem, rules: Rules, location: Location | None) -> Rules:
    return {location.variable: rules[location.mean or ""]} if location else _modes(problem, rules)


def _modes(problem: Problem, rules: Rules) -> Rules:
    """The posterior's peak in each variable on the whole line in which it is normal, whatever the others are."""
    free = [problem.spec[name] for name in problem.latent if problem.spec[name].domain.kind == "real"]
    found = {v.name: mode(problem.using("prior", v.name), v) for v in free if not (v.domain.terms or v.domain.atoms)}
    return {
        name: tidy(substitute(peak, rules))
        for name, peak in found.items()
        if peak and not mentions(peak, problem.latent)
    }


def _near_the_peak(problem: Problem, rules: Rules) -> Rules:
    """Where the data enter through a normal kernel, the point of the domain that is nearest to its peak.

    The kernel's terms are small there. Anywhere else they are large, and cancel.
    """
    spec, found = problem.spec, Rules()
    for name in problem.latent:
        variable, domain = spec[name], spec[name].domain
        if domain.values or domain.total or domain.atoms or name in spec.closure(problem.observed):
            continue
        learning = [piece for piece in pieces(problem.using("prior", name)) if mentions(piece, rules)]
        peak = concave_mode(tidy(t.add(*learning)), variable, problem.signs)
        if peak is None or any(mentions(term, problem.latent) for term in (peak, *domain.terms)):
            continue
        peak = t.node("floor", t.add(peak, t.HALF)) if domain.discrete else peak
        peak = t.node("max", peak, domain.low) if domain.low else peak
        peak = t.node("min", peak, domain.high) if domain.high else peak
        found[name] = tidy(substitute(peak, rules))
    return found


def _anchor(problem: Problem, rules: Rules, centre: Rules) -> Rules:
    """A parameter inside the posterior's support."""
    values: Rules = {}
    for name in problem.spec.in_order(problem.latent):
        values[name] = centre.get(name) or tidy(substitute(inside(problem.spec[name]), rules | values))
    return values


def _split_logs(term: Term, problem: Problem) -> Term:
    """An updated matrix's determinant may have become a product, of which one factor cancels. So may a weight."""
    term = t.rebuild(term, lambda child: _split_logs(child, problem))
    match term:
        case ("log", inner) if t.contains(inner, "det", "exp"):
            return log_of(inner, problem.signs)
        case ("mul", *factors) if t.contains(term, "det"):  # multiply out, so that equal logs meet
            sums = (f for f in factors if t.tag(f) == "add" and t.contains(f, "log") and kind(f) == "scalar")
            inner = next(sums, ONE)
            return t.add(*(t.mul(*(f for f in factors if f != inner), part) for part in summands(inner)))
    return term


def _constants(problem: Problem, rules: Rules, anchor: Rules) -> Term:
    """What the normalising constants without a closed form add."""
    prior = log_mass(problem, "prior")
    likelihood = substitute(log_mass(problem, "likelihood"), anchor)
    return t.add(substitute(prior, rules), t.neg(prior), t.neg(problem.separate(("datasum", likelihood))))
