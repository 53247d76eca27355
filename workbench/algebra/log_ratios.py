"""Pairs of large logarithms that nearly cancel, such as a prior's constant and the posterior's, as single terms."""

from collections.abc import Iterator
from itertools import permutations

from workbench.algebra.collecting import tidy
from workbench.algebra.like_parts import coefficient
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.sympy_bridge import expanded
from workbench.algebra.term_parts import mentions, summands
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, SIZE, ZERO, Term


def paired(parts: list[Term], signs: Signs) -> list[Term]:
    """The same sum, with ("rising", a, k) for log Gamma(a + k) - log Gamma(a), and log(1 + k/b) for two logs."""
    for first, second, replacement in _pairs(parts, signs):
        return [*replacement, *paired([part for part in parts if part not in (first, second)], signs)]
    return parts


def log_ratio(term: Term, signs: Signs) -> Term | None:
    """c log(u + v) - c log(u) as c log(1 + v/u)."""
    parts = [coefficient(part) for part in summands(term)]
    for (scale, new), (other, old) in permutations(parts, 2) if len(parts) == 2 else ():
        match new, old:
            case ("log", top), ("log", bottom) if (
                scale == -other and bottom in summands(top) and signs.positive(bottom)
            ):
                return tidy(t.mul(t.num(scale), t.log(t.add(t.div(t.sub(top, bottom), bottom), ONE))))
    return None


def _gamma_pairs(logs: list[tuple[Term, Term]], signs: Signs) -> Iterator[tuple[Term, Term, list[Term]]]:
    """Among the terms of the data, such as those of a binomial coefficient: two that differ by a variable."""
    for (after, new), (before, old) in permutations(logs, 2):
        match new, old:
            case ("loggamma", end), ("loggamma", start) if tidy(t.add(after, t.mul(t.div(before, old), new))) == ZERO:
                steps = tidy(t.sub(end, start))
                if t.tag(steps) in ("var", "at") and signs.nonnegative(steps) and t.names(start):
                    yield after, before, [t.mul(tidy(t.div(after, new)), t.node("rising", start, steps))]


def _pairs(parts: list[Term], signs: Signs) -> Iterator[tuple[Term, Term, list[Term]]]:
    hyperparameters, data = signs.spec.hyperparameters, signs.spec.laws["likelihood"].drawn
    found = [(part, f) for part in parts for f in t.factors(part) if t.tag(f) in ("log", "loggamma")]
    yield from _gamma_pairs([(part, f) for part, f in found if not mentions(f, hyperparameters)], signs)
    logs = [
        (part, t.argument(f) if t.tag(t.argument(f)) == "multigamma" else f, tidy(t.div(part, f)))
        for part, f in found
        if mentions(f, hyperparameters)
    ]
    for (after, new, scale), (before, old, other) in permutations(logs, 2):
        function, start, end = t.tag(new), t.argument(old), t.argument(new)
        if function != t.tag(old) or after == before or mentions(old, data) or t.contains(old, "n"):
            continue
        steps, left = tidy(t.sub(end, start)), tidy(t.add(scale, other))
        if function != "log" and mentions(steps, hyperparameters):
            steps = expanded(steps, signs)
        if not (signs.nonnegative(steps) or t.names(old) < t.names(new) or t.contains(new, "n")):
            continue
        if function != "log":
            of_matrices = t.call("_log_multirising", start, steps, SIZE)
            gain = t.node("rising", start, steps) if function == "loggamma" else of_matrices
            if left == ZERO and not mentions(steps, hyperparameters):
                yield after, before, [t.mul(scale, gain)]
        elif signs.positive(start) and not mentions(steps, t.names(old) & {*hyperparameters}):
            ratio = t.mul(scale, t.log(t.node("add", tidy(t.div(steps, start)), ONE)))
            if t.names(other) and not mentions(left, hyperparameters) and t.tag(end) == "add":
                yield after, before, [ratio] if left == ZERO else [tidy(t.mul(left, old)), ratio]
