"""The constant that a law's formula lacks: in closed form over tied coordinates, and else by quadrature."""

from workbench.codegen.algebra import HALF, mentions, substitute, tidy
from workbench.codegen.calculus import Unsupported
from workbench.codegen.families import conditionals
from workbench.codegen.integrals import integrated
from workbench.codegen.logarithms import log_of, pieces
from workbench.codegen.problem import Problem
from workbench.language import terms as t
from workbench.language.terms import INDEX, SIZE, ZERO, Term

_TWO = t.num(2)


def log_mass(problem: Problem, role: str) -> Term:
    """The log of the constant."""
    spec, law = problem.spec, problem.spec.laws[role]
    if not law.normalize:
        return ZERO
    if len(law.drawn) > 2:
        raise Unsupported(f"the {role}'s constant has no closed form, and is an integral in more than two variables")
    depth = ("scalar", "matrix", "vector").index
    order = sorted(spec.in_order(law.drawn), key=lambda name: depth(spec[name].shape))[::-1]  # innermost first
    result = problem.log_density(role)
    try:
        for name in order:
            result = _in_closed_form(problem, name, result) or integrated(spec, name, result, inner=name != order[-1])
    except Unsupported as error:
        raise Unsupported(f"the {role}'s constant has no closed form, and {error}") from None
    return result


def _in_closed_form(problem: Problem, name: str, log_kernel: Term) -> Term | None:
    """A log kernel with a variable integrated out, if that is multivariate normal, Wishart or inverse Wishart."""
    law = next((step.law for step in conditionals(problem, name, log_kernel, projective=False)), None)
    if law is None or law[1] not in ("_MultivariateNormal", "_Wishart", "_InverseWishart"):
        return None
    volume = log_of(("det", law[3]), problem.signs)
    if law[1] == "_MultivariateNormal":
        peak = substitute(log_kernel, {name: tidy(("entry", law[2], INDEX))})
        return tidy(t.add(peak, t.mul(HALF, volume), t.mul(HALF, SIZE, log_of(t.mul(_TWO, ("pi",)), problem.signs))))
    rest = [piece for piece in pieces(log_kernel) if not mentions(piece, [name])]
    half, volume = t.mul(HALF, law[2]), volume if law[1] == "_Wishart" else t.neg(volume)
    gammas = ("if", ("gt", t.add(law[2], t.ONE), SIZE), ("log", ("multigamma", half)), ("text", "np.inf"))
    return tidy(t.add(*rest, t.mul(half, SIZE, ("log", _TWO)), t.mul(half, volume), gammas))
