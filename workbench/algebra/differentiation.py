"""Derivatives of terms with respect to scalars and whole vectors."""

from collections.abc import Callable

from workbench.algebra.collecting import tidy
from workbench.algebra.term_parts import kind, total
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import ONE, SIZE, ZERO, Term, has_index

Jacobian = dict[Term, Term]


class Unsupported(Exception):
    """A formula lacks the structure that a rule needs. The message says which."""


def jacobian(term: Term, varies: Callable[[Term], bool], is_feature: Callable[[Term], bool]) -> Jacobian:
    """For each feature in the term, the J with d(term) = J d(feature). Under a binder, a feature becomes a column."""
    known: dict[Term, Jacobian] = {}

    def derive(part: Term) -> Jacobian:
        if part not in known:
            known[part] = (
                {} if not varies(part) else {part: ONE} if is_feature(part) else _by_rule(part, derive, varies)
            )
        return known[part]

    return {feature: tidy(slope) for feature, slope in derive(term).items()}


def _by_rule(term: Term, derive: Callable[[Term], Jacobian], varies: Callable[[Term], bool]) -> Jacobian:
    """The Jacobian of a compound term, from those of its parts."""
    match term:
        case ("hold", inner):
            return derive(inner)
        case ("add", *parts):
            return _added(*map(derive, parts))
        case ("mul", *factors):
            if any(varies(factor) and kind(factor) not in ("scalar", "column") for factor in factors):
                raise Unsupported("no derivative of a matrix")
            return _added(*(_times(t.mul(*factors[:k], *factors[k + 1 :]), derive(f)) for k, f in enumerate(factors)))
        case ("pow", base, exponent) if not varies(exponent):
            return _times(t.mul(exponent, t.power(base, t.sub(exponent, ONE))), derive(base))
        case ("dot", u, v):
            return _added(_times(t.transpose(u), derive(v)), _times(t.transpose(v), derive(u)))
        case ("column", body) | ("sum", body, t.ONE, t.SIZE):
            return _added(*(_bound(t.tag(term), feature, slope) for feature, slope in derive(body).items()))
    raise Unsupported(f"no derivative of {t.tag(term)}")


def _added(*parts: Jacobian) -> Jacobian:
    result: Jacobian = {}
    for part in parts:
        for feature, slope in part.items():
            result[feature] = t.add(result.get(feature, ZERO), slope)
    return result


def _times(factor: Term, slopes: Jacobian) -> Jacobian:
    return {feature: tidy(("mul", factor, slope)) for feature, slope in slopes.items()}


def _bound(op: str, feature: Term, slope: Term) -> Jacobian:
    if kind(feature) != "scalar":
        if has_index(slope):
            raise Unsupported("no derivative of nested sums")
        return {feature: t.mul(SIZE if op == "sum" else ("column", ONE), slope)}
    if has_index(feature):
        return {("column", feature): ("diag", slope) if op == "column" else ("transpose", ("column", slope))}
    return {feature: ("column", slope) if op == "column" else total(slope)}


def gradient_and_precision(log_density: Term, variable: Variable) -> tuple[Term, Term]:
    """The gradient in a scalar or a vector, and minus the Hessian, for a log density that is quadratic in it."""
    name, own = variable.name, variable.term

    def derivative(term: Term) -> Term:
        slopes = jacobian(term, lambda node: name in t.names(node), lambda node: node == own)
        return slopes.get(("column", own) if variable.shape == "vector" else own, ZERO)

    gradient = tidy(("transpose", derivative(log_density)))
    precision = tidy(t.neg(derivative(gradient)))
    if name in t.names(precision) or precision == ZERO or variable.shape == "matrix":
        raise Unsupported(f"the log density is not quadratic in {name}")
    return gradient, precision
