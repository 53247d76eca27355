"""Normal kernels that are written multiplied out, as squares: their large terms then cancel before rounding."""

from contextlib import suppress

from workbench.codegen.algebra import HALF, kind, mentions, substitute, tidy
from workbench.codegen.calculus import Unsupported, gradient_and_precision
from workbench.codegen.logarithms import pieces
from workbench.codegen.rational import expanded
from workbench.codegen.signs import Signs
from workbench.language import terms as t
from workbench.language.spec import Variable
from workbench.language.terms import INDEX, ZERO, Term


def completed(log_density: Term, variable: Variable, signs: Signs) -> Term:
    """The same log density, with a square in the variable if the constant of that square stands in it too."""
    quadratic = [piece for piece in pieces(log_density) if _is_quadratic(piece, variable)]
    with suppress(Unsupported):
        gradient, precision = gradient_and_precision(tidy(t.add(*quadratic)), variable)
        pull, centre = tidy(substitute(gradient, {variable.name: ZERO})), _centre(gradient, precision, variable)
        own = variable.term if variable.shape == "scalar" else ("column", variable.term)
        rest = tidy(t.sub(t.add(*pieces(log_density)), t.add(*quadratic)))
        peak = tidy(t.add(*pieces(_expanded(tidy(t.mul(HALF, _inner(pull, centre))), signs))))
        shorter = tidy(t.add(rest, peak))
        if len(quadratic) > 1 and len(pieces(shorter)) < len(pieces(rest)) and _is_definite(precision, signs):
            residual = tidy(t.sub(own, centre))
            return tidy(t.sub(shorter, t.mul(HALF, _inner(residual, t.mul(precision, residual)))))
    return log_density


def mode(log_kernel: Term, variable: Variable) -> Term | None:
    """Where a log kernel that is quadratic in a variable peaks; for a vector, its coordinate i."""
    with suppress(Unsupported):
        centre = _centre(*gradient_and_precision(log_kernel, variable), variable)
        return centre if variable.shape == "scalar" else tidy(("entry", centre, INDEX))
    return None


def _centre(gradient: Term, precision: Term, variable: Variable) -> Term:
    return tidy(t.mul(("inverse", precision), substitute(gradient, {variable.name: ZERO})))


def _inner(left: Term, right: Term) -> Term:
    return t.mul(left, right) if kind(tidy(left)) == "scalar" else ("dot", left, right)


def _is_definite(precision: Term, signs: Signs) -> bool:
    return signs.positive(precision) if kind(precision) == "scalar" else signs.definite(precision)


def _expanded(term: Term, signs: Signs) -> Term:
    inside = t.rebuild(term, lambda child: _expanded(child, signs)) if term[0] in ("mul", "sum") else term
    return expanded(inside, signs) if kind(term) == "scalar" else term


def _is_quadratic(piece: Term, variable: Variable) -> bool:
    """Whether a summand is a multiple of the variable, or of its square."""

    def plain(term: Term) -> bool:
        if term == variable.term or not mentions(term, [variable.name]):
            return True
        if term[0] == "pow":
            return term[1:] == (variable.term, t.num(2))
        return term[0] in ("mul", "sum", "dot", "column") and all(map(plain, t.children(term)))

    return mentions(piece, [variable.name]) and plain(piece)
