"""Differences of weighted counts, such as n - sum x, as sums of their own.

Under fractional weights each count is rounded, so their difference may have no correct digit. The sum of 1 - x has
them all. And where a formula also uses the whole, n is taken as the sum of its parts: an error in one part then
moves the result no more than rounding the weights would. Each rewrite here is the linearity of a sum.
"""

import math
from fractions import Fraction
from itertools import combinations

from workbench.algebra.collecting import tidy
from workbench.algebra.like_parts import Weights, coefficient, weighted_sum, weights_of
from workbench.algebra.term_parts import OVER_ROWS, kind, mentions, summands, total
from workbench.codegen.derive.problem import Problem
from workbench.syntax import terms as t
from workbench.syntax.terms import ONE, SAMPLE_SIZE, SIZE, Term, has_index


class Differences:
    """Rewrites formulas in sums over the observations. `found` has each new sum as the counts that it stands for."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.signs = problem, problem.signs
        self.found: dict[Term, Weights] = {}

    def plain(self, difference: Term) -> Term:
        return _sum_of(self.found[difference])

    def gathered(self, term: Term) -> Term:
        """The term with each combination of counts that may cancel as one sum."""
        if t.tag(term) in OVER_ROWS or not t.contains(term, "datasum"):
            return term
        if t.tag(term) in ("add", "sum") and kind(term) == "scalar":
            parts = weights_of(term)
            counts = {part: scale for part, scale in parts.items() if self._summand(part)}
            if (regrouped := self._regrouped(counts)) != counts:
                term = _sum_of({part: scale for part, scale in parts.items() if part not in counts} | regrouped)
        return term if t.tag(term) in OVER_ROWS else t.rebuild(term, self.gathered)

    def _summand(self, count: Term) -> Term | None:
        """The whole number that one row adds to a term, or None if the term is no count."""
        if count == SAMPLE_SIZE:
            return ONE
        parts = [part for part in t.children(count) if t.contains(part, "n", *OVER_ROWS)]
        fixed = [part for part in t.children(count) if part not in parts]
        match count:
            case ("datasum", body):
                return body if count not in self.found and self.signs.whole(body) else None
            case ("mul", *_):
                is_linear = len(parts) == 1
            case ("sum", body, _, _):
                is_linear = parts == [body]
            case ("if", condition, _, _):
                is_linear = all(part == t.ZERO for part in fixed if part != condition) and condition in fixed
            case _:
                is_linear = t.tag(count) == "add" and not fixed
        inner = {part: summand for part in parts if is_linear and (summand := self._summand(part))}
        is_early = not any(mentions(part, self.problem.separate.late) for part in fixed)
        if not (parts and inner.keys() == set(parts) and is_early and all(map(self.signs.whole, fixed))):
            return None
        return t.rebuild(count, lambda part: inner.get(part, part))

    def _regrouped(self, counts: Weights) -> Weights:
        """The same sum, with the differences that are known taken out, and the rest as a new one if it may cancel."""
        counts, taken = dict(counts), Weights()
        for difference, own in self.found.items():
            ratio, *others = {counts.get(count, 0) / scale for count, scale in own.items()}
            if ratio and not others:
                taken[difference] = ratio
                counts = {count: scale for count, scale in counts.items() if count not in own}
        bounds = [self.signs.bounds(t.mul(t.num(scale), count)) for count, scale in counts.items()]
        is_single = len(counts) < 2 and not any(t.tag(count) == "sum" for count in counts)
        if is_single or all(low >= 0 for low, _ in bounds) or all(high <= 0 for _, high in bounds):
            return taken | counts
        scales = counts.values()
        unit = Fraction(math.gcd(*(s.numerator for s in scales)), math.lcm(*(s.denominator for s in scales)))
        in_one_row = [(self._summand(count) or ONE, scale) for count, scale in counts.items()]
        if self.signs.bounds(tidy(t.add(*(t.mul(t.num(scale), part) for part, scale in in_one_row))))[1] <= 0:
            unit = -unit
        summand = tidy(t.add(*(t.mul(t.num(scale / unit), part) for part, scale in in_one_row)))
        if not mentions(summand, self.problem.separate.by_row):
            return taken | counts
        self.found[t.datasum(summand)] = {count: scale / unit for count, scale in counts.items()}
        return taken | {t.datasum(summand): unit}

    def in_parts(self, term: Term) -> Term:
        """A gathered term, with each count that is a whole as the sum of those of its parts that the term uses."""
        wholes = self._wholes(term)
        if not wholes:
            return term
        by_coordinate = {whole: parts for whole, parts in wholes.items() if has_index(parts)}
        common = {whole: parts for whole, parts in wholes.items() if whole not in by_coordinate}
        return tidy(_by_coordinate(t.replace(term, common), by_coordinate))

    def _wholes(self, term: Term) -> dict[Term, Term]:
        used, wholes = [difference for difference in self.found if difference in t.walk(term)], dict[Term, Term]()
        for first, second in combinations(used, 2):
            if constant := t.number(tidy(t.add(t.argument(first), t.argument(second)))):
                wholes.setdefault(SAMPLE_SIZE, tidy(t.div(t.add(first, second), t.num(constant))))
        for difference in used:
            counts = self.found[difference]
            whole, *others = sorted(counts, key=lambda count: -counts[count])
            if others and all(counts[count] < 0 for count in others):
                rest = {count: -counts[count] for count in others} | {difference: Fraction(1)}
                wholes.setdefault(whole, _sum_of({count: scale / counts[whole] for count, scale in rest.items()}))
        for variable in (self.problem.spec[name] for name in self.problem.observed):
            if variable.domain.total and (shares := t.datasum(variable.term)) in t.walk(term):
                scale, whole = coefficient(self.problem.separate(t.datasum(variable.domain.total)))
                wholes[whole] = tidy(t.div(total(shares, variable.start), t.num(scale)))
        return wholes


def _sum_of(counts: Weights) -> Term:
    return tidy(weighted_sum(counts))


def _by_coordinate(term: Term, wholes: dict[Term, Term]) -> Term:
    """Wholes whose parts differ by coordinate, replaced within the sum over the coordinates that uses those parts.

    A summand that is the same for each coordinate, and so stands outside that sum, is first moved into it.
    """
    differences = {part for parts in wholes.values() for part in summands(parts)}
    for piece in summands(term):
        match coefficient(piece):
            case scale, ("sum", body, start, stop) if stop == SIZE and differences & set(t.walk(body)):
                length = tidy(t.add(SIZE, t.neg(start), ONE))
                alike = [part for part in summands(term) if part != piece and length in t.factors(part)]
                body = t.add(t.mul(t.num(scale), body), *(tidy(t.div(part, length)) for part in alike))
                rest = [part for part in summands(term) if part != piece and part not in alike]
                return t.add(t.fold("sum", _replaced_outside_binders(body, wholes), start), *rest)
    return term


def _replaced_outside_binders(term: Term, table: dict[Term, Term]) -> Term:
    if term in table or t.tag(term) in (*t.BINDERS, *OVER_ROWS):
        return table.get(term, term)
    return t.rebuild(term, lambda child: _replaced_outside_binders(child, table))
