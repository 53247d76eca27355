"""Which observations a likelihood allows at all, where its domain does not say so."""

from workbench.algebra.collecting import tidy
from workbench.algebra.log_expansion import log_of
from workbench.algebra.term_parts import mentions
from workbench.codegen.derive.problem import Problem
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, ZERO, Term, number

_POLES = ("gamma", "factorial")


def possible(problem: Problem) -> Term:
    """1 or 0. It is 0 where a part of the likelihood's formula makes it 0 whatever the parameter."""
    signs = problem.signs

    def free(term: Term) -> bool:
        return not mentions(term, problem.latent)

    def nonzero(term: Term) -> Term:
        if signs.nonzero(term):
            return ONE
        match term:
            case ("mul", *factors):
                return t.mul(*map(nonzero, factors))
            case ("prod", body, start, stop):
                return ONE if (each := nonzero(body)) == ONE else t.fold("prod", each, start, stop)
            case ("if", condition, then, otherwise):
                first, second = nonzero(then), nonzero(otherwise)
                if not free(condition):
                    return either(first, second)
                return first if first == second else t.if_else(condition, first, second)
            case ("pow", base, exponent):
                return power(base, exponent)
            case ("binomial", top, k) if free(term) and signs.whole(top) and signs.whole(k) and signs.nonnegative(top):
                return t.mul(at_least(k, ZERO), at_least(top, k))
        if free(term):
            return term if t.tag(term) in ("eq", "gt", "ge") else finite_log(term)
        return either(*map(nonzero, t.summands(term))) if t.tag(term) == "add" else ONE

    def power(base: Term, exponent: Term) -> Term:
        if t.tag(base) in _POLES and free(base) and (number(exponent) or 0) < 0:
            return ONE if signs.nonzero(base) else finite_log(t.power(base, exponent))
        if signs.positive(exponent):
            return nonzero(base)
        return either(nonzero(base), at_least(ZERO, exponent)) if free(exponent) else ONE

    def finite_log(term: Term) -> Term:
        return ZERO if term == ZERO else ("gt", log_of(term, signs), ("text", "-np.inf"))

    def at_least(large: Term, small: Term) -> Term:
        end = next((tidy(v.domain.high) for v in problem.spec.variables if v.term == small and v.domain.high), small)
        return ONE if any(signs.nonnegative(tidy(t.sub(large, s))) for s in (small, end)) else ("ge", large, small)

    def either(first: Term, *others: Term) -> Term:
        return ONE if ONE in (first, *others) else ("max", first, either(*others)) if others else first

    return tidy(nonzero(tidy(problem.spec.laws["likelihood"].density)))
