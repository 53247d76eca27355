"""Which observations a likelihood allows at all, where its domain does not say so."""

from workbench.algebra.collecting import mentions, tidy
from workbench.algebra.log_expansion import log_of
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
        op = term[0]
        if signs.nonzero(term):
            return ONE
        if op == "mul":
            return t.mul(*map(nonzero, term[1:]))
        if op == "prod":
            return ONE if (each := nonzero(term[1])) == ONE else ("prod", each, *term[2:])
        if op == "if" and free(term[1]):
            first, second = map(nonzero, term[2:])
            return first if first == second else ("if", term[1], first, second)
        if op == "pow":
            return power(*term[1:])
        if op == "binomial" and free(term) and all(map(signs.whole, term[1:])) and signs.nonnegative(term[1]):
            return t.mul(at_least(term[2], ZERO), at_least(*term[1:]))
        if free(term):
            return term if op in ("eq", "gt", "ge") else finite_log(term)
        return either(*map(nonzero, term[2 if op == "if" else 1 :])) if op in ("add", "if") else ONE

    def power(base: Term, exponent: Term) -> Term:
        if base[0] in _POLES and free(base) and (number(exponent) or 0) < 0:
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
