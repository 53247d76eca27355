"""How a model's coordinates depend on each other. A process needs this when observations cover different ones."""

from dataclasses import dataclass
from itertools import product

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported, gradient_and_precision
from workbench.algebra.log_expansion import pieces
from workbench.algebra.term_parts import mentions, substitute
from workbench.codegen.derive.problem import Problem
from workbench.codegen.derive.segments import last_apart, uses_only
from workbench.syntax import terms as t
from workbench.syntax.terms import INDEX, ONE, SIZE, ZERO, Term


@dataclass(frozen=True)
class Readings:
    """A normal prior, of whose coordinate i an observation gives a reading with some value and precision."""

    mean: str
    covariance: str
    value: Term
    precision: Term


def coordinatewise(problem: Problem, role: str, chained: bool = False) -> bool:
    """Whether a law is a product with one factor for each coordinate. If `chained`, it may use earlier data."""
    drawn = problem.observed + problem.latent
    variables = [problem.spec[name] for name in drawn]
    if any(variable.shape != "vector" or variable.domain.total for variable in variables):
        return False

    def local(term: Term) -> bool:
        return all(uses_only(term, v, chained and v.name in problem.observed) for v in variables)

    using = [
        [f for f in t.factors(piece) if mentions(f, drawn)]
        for piece in pieces(tidy(last_apart(problem.log_density(role))))
    ]
    bodies = [_summand(t.mul(*each)) for each in using if each]
    return all(body and local(body) for body in [*bodies, *(end for v in variables for end in v.domain.terms)])


def _summand(term: Term) -> Term | None:
    """The body of a sum that runs to the last coordinate."""
    match term:
        case ("sum", body, _, stop) if stop == SIZE:
            return body
    return None


def readings(problem: Problem) -> Readings | None:
    spec, name = problem.spec, problem.latent[0]
    if len(problem.latent) > 1 or spec[name].domain.terms or not coordinatewise(problem, "likelihood"):
        return None
    try:
        (pull, precision), (prior_pull, prior_precision) = (
            gradient_and_precision(problem.using(role, name), spec[name]) for role in ("likelihood", "prior")
        )
    except Unsupported:
        return None
    covariance = tidy(("inverse", prior_precision))
    mean = tidy(("entry", t.mul(covariance, substitute(prior_pull, {name: ZERO})), INDEX))
    precision = tidy(("entry", precision, INDEX))
    value = tidy(t.div(("entry", substitute(pull, {name: ZERO}), INDEX), precision))
    unplaced = t.replace(spec.laws["likelihood"].density, {v.term: t.ONE for v in spec.variables})
    bodies = [t.argument(part) for part in t.walk(unplaced) if t.tag(part) in t.BINDERS]
    if (
        t.tag(covariance) != "matrix"
        or t.tag(mean) != "at"
        or any(t.contains(body, "i", "size", "at") for body in bodies)
    ):
        return None
    return Readings(t.name_of(mean), t.name_of(covariance), value, precision)


def watched_steps(problem: Problem) -> str:
    """If an observation is a survival history, the known variable that says in which steps a death could be seen.

    Such a history starts from 1, stays 0 once it is 0, and can fall only in a step that is watched.
    """
    spec = problem.spec
    if len(problem.observed) != 1 or len(spec.known) != 1:
        return ""
    alive, watched = spec[problem.observed[0]], spec[spec.known[0]]
    low, high = alive.domain.low, alive.domain.high
    are_steps = all(v.shape == "vector" and v.start == 1 and v.domain.kind == "integer" for v in (alive, watched))
    if not (are_steps and low and high and alive.initial == ONE):
        return ""
    if (watched.domain.low, watched.domain.high) != (ZERO, ONE):
        return ""
    for before, seen in product((0, 1), repeat=2):
        case = {t.at(alive.name, t.add(INDEX, t.num(-1))): t.num(before), watched.term: t.num(seen)}
        if [t.number(tidy(t.replace(end, case))) for end in (low, high)] != [before * (1 - seen), before]:
            return ""
    return watched.name


def _is_unplaced(term: Term) -> bool:
    """Whether a formula treats all coordinates alike: it uses the position and the size only to read and fold them."""
    match term:
        case ("at", *_):
            return True
        case ("sum" | "prod", body, start, stop) if (start, stop) == (ONE, SIZE):
            return _is_unplaced(body)
    return term not in (INDEX, SIZE) and all(map(_is_unplaced, t.children(term)))


def structure(problem: Problem) -> dict[str, str]:
    """Independent coordinates may be those of a survival history, or alike and unlinked, and so in any "order"."""
    if found := readings(problem):
        return {"kind": "normal", "mean": found.mean, "covariance": found.covariance}
    if all(coordinatewise(problem, role, problem.spec.ordered) for role in ("likelihood", "prior")):
        domains = [end for v in problem.spec.variables for end in v.domain.terms]
        is_alike = all(map(_is_unplaced, [*(law.density for law in problem.spec.laws.values()), *domains]))
        watched = watched_steps(problem) if is_alike else ""
        is_whole = all(variable.start == 1 for variable in problem.spec.variables)
        is_free = is_alike and is_whole and all(coordinatewise(problem, role) for role in ("likelihood", "prior"))
        return {"kind": "independent"} | ({"watched": watched} if watched else {"order": "any"} if is_free else {})
    shared = all(problem.spec[name].shape == "scalar" for name in problem.latent + problem.spec.hyperparameters)
    return {"kind": "shared" if shared else "joint"}
