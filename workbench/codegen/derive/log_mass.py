"""The constant that a law's formula lacks: in closed form over some variables, and else by quadrature."""

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.log_expansion import log_of, pieces
from workbench.algebra.term_parts import mentions, substitute
from workbench.codegen.derive.problem import Problem
from workbench.codegen.derive.recognised_laws import conditionals
from workbench.codegen.derive.segments import integrated
from workbench.syntax import terms as t
from workbench.syntax.terms import HALF, ONE, SIZE, ZERO, Term

_TWO = t.num(2)
_DIVERGES: Term = ("text", "np.inf")


def log_mass(problem: Problem, role: str) -> Term:
    """The log of the constant."""
    spec, law = problem.spec, problem.spec.laws[role]
    if not law.normalize:
        return ZERO
    depth = ("scalar", "matrix", "vector").index
    left = sorted(spec.in_order(law.drawn), key=lambda name: depth(spec[name].shape))[::-1]  # innermost first
    result = problem.log_density(role)
    while found := _one_in_closed_form(problem, left, result):
        name, result = found
        left.remove(name)
    try:
        if len(left) > 2:
            raise Unsupported("is an integral in more than two variables")
        for name in left:
            result = integrated(spec, name, result, inner=name != left[-1])
    except Unsupported as error:
        raise Unsupported(f"the {role}'s constant has no closed form, and {error}") from None
    return result


def _one_in_closed_form(problem: Problem, names: list[str], log_kernel: Term) -> tuple[str, Term] | None:
    """A variable that no other's domain uses, and the log kernel with it integrated out."""
    for name in names:
        if name in problem.spec.closure(set(names) - {name}):
            continue
        for step in conditionals(problem, name, log_kernel, projective=False):
            integral = _INTEGRALS.get((t.name_of(step.law), step.variable.shape))
            if found := integral and integral(problem, name, log_kernel, step.law):
                return name, tidy(found)
    return None


def _normal(problem: Problem, name: str, log_kernel: Term, law: Term) -> Term:
    mean, covariance = t.children(law)
    peak = substitute(log_kernel, {name: tidy(t.entry(mean))})
    volume, circle = (log_of(term, problem.signs) for term in (t.det(covariance), t.mul(_TWO, t.PI)))
    return t.add(peak, t.mul(HALF, volume), t.mul(HALF, SIZE, circle))


def _gamma(problem: Problem, name: str, log_kernel: Term, law: Term) -> Term | None:
    """Where the integral may diverge it is left to quadrature, which notices that."""
    shape, rate, power = t.children(law)
    mass = t.sub(("loggamma", shape), t.add(t.mul(shape, ("log", rate)), log_of(power, problem.signs)))
    converges = problem.signs.positive(shape) and problem.signs.positive(rate)
    return t.add(substitute(log_kernel, {name: ONE}), rate, mass) if converges else None


def _wishart(problem: Problem, name: str, log_kernel: Term, law: Term) -> Term:
    rest = [piece for piece in pieces(log_kernel) if not mentions(piece, [name])]
    freedom, scale = t.children(law)
    half, volume = t.mul(HALF, freedom), log_of(t.det(scale), problem.signs)
    gammas = t.if_else(t.gt(t.add(freedom, ONE), SIZE), t.log(("multigamma", half)), _DIVERGES)
    volume = volume if t.name_of(law) == "_Wishart" else t.neg(volume)
    return t.add(*rest, t.mul(half, SIZE, ("log", _TWO)), t.mul(half, volume), gammas)


_INTEGRALS = {
    ("_MultivariateNormal", "vector"): _normal,
    ("_Gamma", "scalar"): _gamma,
    ("_Wishart", "matrix"): _wishart,
    ("_InverseWishart", "matrix"): _wishart,
}
