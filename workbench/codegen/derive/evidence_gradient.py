"""The gradient of a log evidence in a hyperparameter, by the chain rule from the outside in."""

from collections.abc import Iterator

from workbench.algebra.collecting import tidy
from workbench.algebra.differentiation import Unsupported
from workbench.algebra.term_parts import mentions, total
from workbench.syntax import terms as t
from workbench.syntax.spec import Variable
from workbench.syntax.terms import ONE, SIZE, ZERO, Term, has_index


def gradient(term: Term, variable: Variable) -> Term:
    """The derivative in a scalar or, as a formula in i, that in each coordinate of a vector."""

    def pulled(node: Term, weight: Term, first: int | None) -> Term:
        """The derivative of `weight` times the node, with the weight held fixed, summed over i from `first` if any."""
        if not mentions(node, [variable.name]):
            return ZERO
        if first is not None and not has_index(node):
            return pulled(node, total(weight, first), None)
        if node == variable.term:
            return weight
        match node:
            case ("sum", body, ("num", start, 1), stop) if stop == SIZE and first is None:
                if start != variable.start and variable.shape == "vector":
                    raise Unsupported(f"a sum in the evidence leaves out some coordinates of {variable.name}")
                return pulled(body, weight, start)
            case ("if", condition, then, otherwise) if not mentions(condition, [variable.name]):
                shares = t.if_else(condition, weight, ZERO), t.if_else(condition, ZERO, weight)
                return t.add(pulled(then, shares[0], first), pulled(otherwise, shares[1], first))
        return t.add(*(pulled(part, t.mul(weight, slope), first) for part, slope in _partials(node)))

    return tidy(pulled(term, ONE, None))


def _partials(node: Term) -> Iterator[tuple[Term, Term]]:
    """Each argument of a node, with the node's derivative in it."""
    parts = t.children(node)
    match t.tag(node), parts:
        case "add" | "hold", _:
            yield from ((part, ONE) for part in parts)
        case "mul", _:
            yield from ((part, t.mul(*parts[:k], *parts[k + 1 :])) for k, part in enumerate(parts))
        case "pow", [base, exponent]:
            yield base, t.mul(exponent, t.power(base, t.sub(exponent, ONE)))
            yield exponent, t.mul(node, t.log(base))
        case "exp", [inner]:
            yield inner, node
        case "log", [inner]:
            inner = t.children(inner)[0] if t.tag(inner) == "abs" else inner
            yield inner, t.div(ONE, inner)
        case "loggamma", [inner]:
            yield inner, _digamma(inner)
        case "rising", [start, steps]:  # log Gamma(start + steps) - log Gamma(start)
            end = _digamma(t.add(start, steps))
            yield start, t.node("hold", t.sub(end, _digamma(start)))
            yield steps, end
        case _:
            raise Unsupported(f"the evidence has no derived gradient through {t.tag(node)}")


def _digamma(argument: Term) -> Term:
    return t.call("_digamma", tidy(argument))
