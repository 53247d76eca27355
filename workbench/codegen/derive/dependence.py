"""How a model's coordinates depend on each other. A process needs this when observations cover different ones."""

from dataclasses import dataclass

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported, gradient_and_precision
from workbench.algebra.log_expansion import pieces
from workbench.algebra.term_parts import mentions, substitute
from workbench.codegen.derive.problem import Problem
from workbench.codegen.derive.segments import last_apart, uses_only
from workbench.syntax import terms as t
from workbench.syntax.terms import INDEX, SIZE, ZERO, Term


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
    bodies = [each[0][1] if len(each) == 1 and each[0][::3] == ("sum", SIZE) else None for each in using if each]
    return all(body and local(body) for body in [*bodies, *(end for v in variables for end in v.domain.terms)])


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
    bodies = [part[1] for part in t.walk(unplaced) if t.tag(part) in t.BINDERS]
    if covariance[0] != "matrix" or mean[0] != "at" or any(t.contains(body, "i", "size", "at") for body in bodies):
        return None
    return Readings(mean[1], covariance[1], value, precision)


def structure(problem: Problem) -> dict[str, str]:
    if found := readings(problem):
        return {"kind": "normal", "mean": found.mean, "covariance": found.covariance}
    if all(coordinatewise(problem, role, problem.spec.ordered) for role in ("likelihood", "prior")):
        return {"kind": "independent"}
    shared = all(problem.spec[name].shape == "scalar" for name in problem.latent + problem.spec.hyperparameters)
    return {"kind": "shared" if shared else "joint"}
