"""Derivatives of terms with respect to scalars and whole vectors."""

from collections.abc import Callable
from functools import cache

from workbench.algebra.collecting import kind, tidy, total
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import ONE, SIZE, ZERO, Term, has_index

Jacobian = dict[Term, Term]


class Unsupported(Exception):
    """A formula lacks the structure that a rule needs. The message says which."""


def jacobian(term: Term, varies: Callable[[Term], bool], is_feature: Callable[[Term], bool]) -> Jacobian:
    """For each feature in the term, the J with d(term) = J d(feature). Under a binder, a feature becomes a column."""

    @cache
    def derive(node: Term) -> Jacobian:
        op = node[0]
        if not varies(node):
            return {}
        if is_feature(node):
            return {node: ONE}
        if op in ("add", "hold"):
            return _added(*map(derive, node[1:]))
        if op == "mul":
            return _added(*(product(node[1:], k) for k in range(len(node) - 1)))
        if op == "pow" and not varies(node[2]):
            return _times(t.mul(node[2], t.power(node[1], t.sub(node[2], ONE))), derive(node[1]))
        if op == "dot":
            return _added(*(_times(("transpose", u), derive(v)) for u, v in (node[1:], node[:0:-1])))
        if op == "column" or (op == "sum" and node[2:] == (ONE, SIZE)):
            return _added(*(_bound(op, feature, slope) for feature, slope in derive(node[1]).items()))
        raise Unsupported(f"no derivative of {op}")

    def product(factors: Term, k: int) -> Jacobian:
        if varies(factors[k]) and kind(factors[k]) not in ("scalar", "column"):
            raise Unsupported("no derivative of a matrix")
        return _times(t.mul(*factors[:k], *factors[k + 1 :]), derive(factors[k]))

    return {feature: tidy(slope) for feature, slope in derive(term).items()}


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
