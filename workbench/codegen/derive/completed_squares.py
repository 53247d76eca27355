"""Normal kernels that are written multiplied out, as squares: their large terms then cancel before rounding."""

from contextlib import suppress

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported, gradient_and_precision
from workbench.algebra.log_expansion import pieces
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.sympy_bridge import Bridge, expanded
from workbench.algebra.term_parts import kind, mentions, substitute, unsigned
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import HALF, INDEX, ONE, SAMPLE_SIZE, ZERO, Term


def completed(log_density: Term, variable: Variable, signs: Signs) -> Term:
    """The same log density, with a square in the variable if the constant of that square stands in it too."""
    quadratic = [piece for piece in pieces(log_density) if _is_quadratic(piece, variable)]
    with suppress(Unsupported):
        gradient, precision = gradient_and_precision(tidy(t.add(*quadratic)), variable)
        pull, centre = tidy(substitute(gradient, {variable.name: ZERO})), _centre(gradient, precision, variable)
        own = variable.term if variable.shape == "scalar" else t.column(variable.term)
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


def concave_mode(log_kernel: Term, variable: Variable, signs: Signs) -> Term | None:
    """The same, if the kernel is known to have its peak there at all values of the other variables."""
    with suppress(Unsupported):
        if _is_definite(gradient_and_precision(log_kernel, variable)[1], signs):
            return mode(log_kernel, variable)
    return None


def about_the_mean(term: Term, signs: Signs) -> Term:
    """In each log, raw sums of a feature and of its square as their scatter, and a square in their mean."""
    term = t.rebuild(term, lambda child: about_the_mean(child, signs))
    if t.tag(term) != "log":
        return term
    sums = [part for part in t.walk(term) if t.tag(part) == "datasum" and kind(part) == "scalar"]
    for first in sums:
        feature, bridge = t.argument(first), Bridge(signs)
        if (second := t.datasum(tidy(t.power(feature, t.num(2))))) not in sums:
            continue
        mean, scatter = t.node("mean", ONE, feature), t.node("scatter", ONE, feature, feature)
        raw = {first: t.mul(SAMPLE_SIZE, mean), second: t.add(scatter, t.mul(SAMPLE_SIZE, mean, mean))}
        inner = t.replace(unsigned(t.argument(term)), raw)
        polynomial = bridge.to_sympy(inner).as_poly(bridge.symbol(mean), bridge.symbol(scatter))
        if polynomial is not None and set(polynomial.monoms()) <= {(2, 0), (1, 0), (0, 1), (0, 0)}:
            a, b, c, d = map(polynomial.coeff_monomial, [(2, 0), (1, 0), (0, 1), (0, 0)])
            if signs.nonzero(bridge.factored(a)):
                a, shift, c, least = map(bridge.factored, (a, b / (2 * a), c, d - b**2 / (4 * a)))
                square = t.power(t.add(mean, shift), t.num(2))
                return ("log", ("abs", t.add(t.mul(a, square), t.mul(c, scatter), least)))
    return term


def _centre(gradient: Term, precision: Term, variable: Variable) -> Term:
    return tidy(t.mul(("inverse", precision), substitute(gradient, {variable.name: ZERO})))


def _inner(left: Term, right: Term) -> Term:
    return t.mul(left, right) if kind(tidy(left)) == "scalar" else ("dot", left, right)


def _is_definite(precision: Term, signs: Signs) -> bool:
    return signs.positive(precision) if kind(precision) == "scalar" else signs.definite(precision)


def _expanded(term: Term, signs: Signs) -> Term:
    inside = t.rebuild(term, lambda child: _expanded(child, signs)) if t.tag(term) in ("mul", "sum") else term
    return expanded(inside, signs) if kind(term) == "scalar" else term


def _is_quadratic(piece: Term, variable: Variable) -> bool:
    """Whether a summand is a multiple of the variable, or of its square."""

    def plain(term: Term) -> bool:
        if term == variable.term or not mentions(term, [variable.name]):
            return True
        if t.tag(term) == "pow":
            return t.base_and_exponent(term) == (variable.term, t.num(2))
        return t.tag(term) in ("mul", "sum", "dot", "column") and all(map(plain, t.children(term)))

    return mentions(piece, [variable.name]) and plain(piece)
