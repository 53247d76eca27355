"""Side conditions: the signs that a rational function of the atoms can take in one case.

Each tactic gives a set of signs that contains the truth, and their answers are intersected until one sign is left. The
main one expands a polynomial about the bounds of its highest atom, and signs the coefficients in turn.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from math import comb

from workbench.kernel.failures import Impossible, check_clock
from workbench.kernel.normal_form.atoms import Atom, Atoms
from workbench.kernel.normal_form.balls import sign_by_balls
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, remembered
from workbench.kernel.normal_form.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    PLUS,
    POSITIVE,
    STRICT,
    TIMES,
    of_number,
    raised,
    summed,
)  # fmt: skip
from workbench.syntax import terms as t

USUAL_EFFORT = 250  # that of a certificate which states none, as those of format 1 do not. It must never change
LONGEST = 400  # terms, of a polynomial whose sign is sought


class Signs:
    """The facts of one case, and the signs that follow from them.

    `reduced` applies the atoms' relations to a polynomial. One question may lead to at most `effort` others.
    """

    def __init__(self, atoms: Atoms, reduced: Callable[[Ratio], Ratio], effort: int) -> None:
        self.atoms, self.reduced, self.effort = atoms, reduced, effort
        self.facts: dict[Ratio, int] = {}
        self._known: dict[Ratio | tuple[Ratio, int], int] = {}
        self._facts_in_use = self._depth = self._spent = 0

    def learn(self, ratio: Ratio, sign: int) -> None:
        """Record a fact about a function, on its one factor of unknown sign if it has just one."""
        lead, factors = ratio.factor()
        unknown = [factor for factor in factors if self.of(factor) not in STRICT]
        if not unknown:
            return
        if not sign & NULL:
            for factor in unknown:
                self._record(factor, NONZERO, ratio)
        odd = [factor for factor in unknown if factors[factor] % 2 and self.of(factor) not in STRICT]
        others = self._product(of_number(lead), {f: k for f, k in factors.items() if f not in odd})
        if odd and others in STRICT:
            self._record(reduce(Ratio.__mul__, odd), TIMES[sign][others], ratio)

    def _record(self, polynomial: Ratio, sign: int, source: Ratio) -> None:
        # A fact about a generic coordinate says nothing of the others: its class may be empty.
        if self.atoms.level(polynomial.mask) == self.atoms.level(source.mask) and self.of(polynomial) & ~sign:
            self.facts[polynomial] = self.facts.get(polynomial, ANY) & sign
            self.forget()

    def forget(self) -> None:
        """Drop the answers that new knowledge could sharpen."""
        self._known = {key: sign for key, sign in self._known.items() if sign in STRICT}

    def of_atom(self, atom: Atom) -> int:
        """Read off a constant lower bound where that settles it, which is the common case."""
        if self._known.get(atom.ratio) == POSITIVE:
            return POSITIVE
        least = ANY if atom.low is None or atom.low.mask or atom.numeric else sign_of_constant(atom.low)
        if least == POSITIVE or (least == NULL and atom.low_open):
            if atom.scale is not None and self.of(atom.scale) != POSITIVE:
                return NONNEGATIVE
            self._known[atom.ratio] = POSITIVE
            return POSITIVE
        unbounded = atom.low is None and atom.high is None and atom.op in ("sum", "dot") and not atom.numeric
        return ANY if unbounded else self.of(atom.ratio)

    def of(self, ratio: Ratio) -> int:
        """The signs that a function can take. With Lebesgue variables, a null set of their values is left out."""
        if known := self._known.get(ratio):
            return known
        if not ratio.mask:
            return self._known.setdefault(ratio, sign_of_constant(ratio))
        if ratio.bottom is not None:
            return TIMES[self.of(ratio.numerator)][self.of(ratio.denominator) & NONZERO or NONZERO]
        key = (ratio, self._facts_in_use) if self._facts_in_use else ratio
        if key not in self._known:
            self._spent = self._spent + 1 if self._depth else 0
            if self._spent > self.effort or len(ratio.top) > LONGEST:
                return ANY
            self._depth += 1
            try:
                sign = self._decide(ratio)
            finally:
                self._depth -= 1
            if self._depth and self._spent > self.effort:
                return sign
            self._known[ratio if sign in STRICT else key] = sign
            return sign
        return self._known[key]

    def _decide(self, polynomial: Ratio) -> int:
        if self._depth == 1:
            check_clock()
        atoms = self.atoms.of(polynomial.mask)
        top = atoms[0] if len(atoms) == 1 else max(atoms, key=lambda atom: atom.rank)
        if top.numeric:
            return sign_by_balls(self.atoms, polynomial)
        sign, linear = ANY, not self.facts and polynomial.top.total_degree() == 1 and all(map(_is_plain, atoms))
        for tactic in self._LINEAR_TACTICS if linear else self._TACTICS:
            sign &= tactic(self, polynomial, top)
            if sign in (NEGATIVE, NULL, POSITIVE):
                break
        if not sign and not top.level:
            raise Impossible
        return sign or ANY

    def _by_monomials(self, polynomial: Ratio, top: Atom) -> int:
        """The common case: positive atoms, and coefficients of one sign."""
        positive = polynomial.coefficient_signs()
        if len(positive) > 1:
            return ANY
        for atom in self.atoms.of(polynomial.mask):
            is_above_zero = atom.low is ZERO and atom.low_open and atom.scale is None
            if not is_above_zero and self._known.get(atom.ratio) != POSITIVE:
                return ANY
        return POSITIVE if True in positive else NEGATIVE

    def _stated(self, polynomial: Ratio, top: Atom) -> int:
        """The polynomial is a constant multiple of a recorded fact."""
        if not self.facts:
            return ANY
        lead = polynomial.top.leading_coefficient()
        return TIMES[of_number(lead)][self.facts.get(polynomial / lead, ANY)]

    def _expanded(self, polynomial: Ratio, top: Atom) -> int:
        """Sign the coefficients of the polynomial in one atom, in a basis whose members are not negative.

        That is Bernstein's basis between two bounds, the powers of the distance from one bound, or the even powers.
        A quadratic is also signed by its discriminant.
        """
        terms = polynomial.coefficients(top.index)
        if top.scale is not None:
            terms = _taylor(terms, ZERO, top.scale)
        sign = ANY
        if top.low is not None and top.high is not None:
            width = top.high - top.low
            sign = self._combination(_bernstein(_taylor(terms, top.low, width)), top.low_open, top.high_open)
            if sign in STRICT or (sign != ANY and top.low_open == top.high_open and width.constant):
                return sign
        if top.low is not None:
            sign &= self._combination(_taylor(terms, top.low, ONE), top.low_open, True)
        if top.high is not None and sign not in STRICT:
            sign &= self._combination(_taylor(terms, top.high, -ONE), top.high_open, True)
        if sign == ANY and not any(terms[1::2]):
            sign = self._combination(terms[::2], False, True)
        if sign not in STRICT and len(terms) == 3 and self.of(terms[2]) in STRICT:
            margin = self.of(terms[2] * terms[0] * 4 - terms[1] ** 2)
            sign &= ANY if margin & NEGATIVE else TIMES[self.of(terms[2])][margin | POSITIVE]
        return sign

    def _combination(self, terms: Sequence[Ratio], first_open: bool, last_open: bool) -> int:
        """The signs of a sum of the terms with positive weights. At a closed end, only that end's term counts."""
        sign, terms = NULL, [self._lowered(term) if term.mask & self.atoms.related else term for term in terms]
        for term in terms:
            sign = PLUS[sign][self.of(term)]
            if sign == ANY:
                return ANY
        return sign | (0 if first_open else self.of(terms[0])) | (0 if last_open else self.of(terms[-1]))

    def _lowered(self, ratio: Ratio) -> Ratio:
        return self.reduced(ratio.numerator) / ratio.denominator

    def _product(self, sign: int, factors: Mapping[Ratio, int]) -> int:
        for factor, count in factors.items():
            sign = TIMES[sign][raised(self.of(factor), count)]
        return sign

    def _factored(self, polynomial: Ratio, top: Atom) -> int:
        lead, factors = polynomial.factor()
        return ANY if list(factors.values()) == [1] else self._product(of_number(lead), factors)

    def _by_branches(self, polynomial: Ratio, top: Atom) -> int:
        """Use what kind of function the highest atom is. One with a few branches or values equals one of them."""
        if top.branches or 0 < len(top.values) < 9:
            return reduce(int.__or__, (self.of(polynomial.compose(top.index, v)) for v in top.branches or top.values))
        if top.op == "pow" and polynomial.top.coeffs() == [1, -1] and len((polynomial + 1).top) == 1:
            powers = [(self.atoms[index], count) for index, count in polynomial.monomials()[0][1]]
            if all(atom.op == "pow" and not atom.args[0] for atom, _ in powers):  # exp(u) - 1 has the sign of u
                return self.of(sum((atom.args[1] * count for atom, count in powers), ZERO))
        if top.relation is None or polynomial.degree(top.index) != 1:
            return ANY
        (degree, power), (plain, weight) = top.relation, polynomial.coefficients(top.index)
        if top.op == "sin":
            return self._of_a_wave(plain, weight, power)
        if degree == 2 and top.op != "variable" and top.low in (ZERO, ONE):  # c + b*root goes with its larger term
            margin = self.of(weight**2 * power - plain**2)
            return self.of(weight) if margin == POSITIVE else self.of(plain) if margin == NEGATIVE else ANY
        return ANY

    def _of_a_wave(self, plain: Ratio, b: Ratio, squared_sine: Ratio) -> int:
        """c + a*cos + b*sin has the sign of c, if c**2 >= a**2 + b**2. `plain` is its part without the sine."""
        cosine = self.atoms[squared_sine.mask.bit_length() - 1]
        if squared_sine is not ONE - cosine.ratio**2:  # the case has set the cosine equal to something else
            return ANY
        c, a, *higher = (*plain.coefficients(cosine.index), ZERO, ZERO)
        margin = ANY if any(higher) or b.mask & cosine.bit else self.of(self.reduced(c**2 - a**2 - b**2))
        return ANY if margin & NEGATIVE else self.of(c) | (margin & NULL)

    def _about_another(self, polynomial: Ratio, top: Atom) -> int:
        """The same expansion in a lower atom, which may leave a square: b*x + (x - 1)**2."""
        if self._depth > 2 or polynomial.degree(top.index) < 2:
            return ANY
        linear = [a for a in self.atoms.of(polynomial.mask) if not a.numeric and polynomial.degree(a.index) == 1]
        return reduce(int.__and__, (self._expanded(polynomial, atom) for atom in linear[:3]), ANY)

    def as_one_sum(self, polynomial: Ratio) -> Iterator[tuple[Ratio, Ratio, Ratio]]:
        """Ways to write several sums over one group as one: its summand, its number of terms, and what is left."""
        totals = [atom for atom in self.atoms.of(polynomial.mask) if atom.op == "sum"]
        for group in dict.fromkeys(atom.args[1] for atom in reversed(totals)):
            body, rest, count = ZERO, polynomial, group.count.ratio
            for atom in totals:
                if atom.args[1] is group and atom.args[2].key == group.last.key and rest.degree(atom.index) == 1:
                    lower, weight = rest.coefficients(atom.index)
                    if not self.atoms.level(weight.mask) & group.level:
                        body, rest = body + weight * atom.args[0], lower
            for shift in (
                dict.fromkeys((ZERO, (rest / count).polynomial_part())) if count and rest is not polynomial else ()
            ):
                if not self.atoms.level(shift.mask) & group.level:
                    yield body + shift, count, rest - shift * count

    def _by_terms(self, polynomial: Ratio, top: Atom) -> int:
        """A sum over a group has the sign of its summand, or is empty."""
        sign = ANY
        for body, count, rest in () if self._facts_in_use else self.as_one_sum(polynomial):
            sign &= PLUS[summed(self.of(body), self.of(count))][self.of(rest)]
        return sign

    def _by_facts(self, polynomial: Ratio, top: Atom) -> int:
        """Write the polynomial as a multiple of a fact, plus a remainder without one of the fact's atoms."""
        sign = ANY
        if self._facts_in_use >= 2 or self._depth > 3:
            return sign
        level = self.atoms.level(polynomial.mask)
        self._facts_in_use += 1
        try:
            for fact, stated in [*self.facts.items(), *self._monotone(polynomial)]:
                if stated in (NONZERO, ANY) or self.atoms.level(fact.mask) & ~level:
                    continue
                shared = sorted(self.atoms.of(fact.mask & polynomial.mask), key=lambda atom: atom.rank, reverse=True)
                for atom in [a for a in shared if fact.degree(a.index) == polynomial.degree(a.index)][:3]:
                    multiple = polynomial.coefficients(atom.index)[-1] / fact.coefficients(atom.index)[-1]
                    if not self.of(multiple.denominator) & NULL:
                        main = TIMES[self.of(multiple)][stated]
                        sign &= ANY if main == ANY else PLUS[main][self.of(polynomial - multiple * fact)]
                        if sign in STRICT:
                            return sign
            return sign
        finally:
            self._facts_in_use -= 1

    def _monotone(self, polynomial: Ratio) -> Iterator[tuple[Ratio, int]]:
        """Logarithms and powers keep the order of their arguments, log(p) <= p - 1, and Cauchy's inequality."""
        atoms = [atom for atom in self.atoms.of(polynomial.mask) if atom.op in ("log", "pow") and not atom.numeric]
        for first, second in combinations(atoms, 2) if len(atoms) <= 4 else ():
            if first.op == second.op == "log":
                yield first.ratio - second.ratio, self.of(first.args[0].ratio - second.args[0].ratio)
            elif first.op == second.op and first.args[0] == second.args[0]:
                rising = self.of(first.args[0] - 1) if first.args[0] else POSITIVE
                yield first.ratio - second.ratio, TIMES[rising][self.of(first.args[1] - second.args[1])]
            elif first.op == second.op and first.args[1] == second.args[1] and first.args[0] and second.args[0]:
                yield first.ratio - second.ratio, TIMES[self.of(first.args[1])][self.of(first.args[0] - second.args[0])]
        yield from self._between_sums([atom for atom in self.atoms.of(polynomial.mask) if atom.op == "sum"])
        for atom in atoms if len(atoms) == 1 else ():
            if atom.op == "log":
                yield atom.args[0].ratio - 1 - atom.ratio, self.of((atom.args[0].ratio - 1) ** 2)
            elif not atom.args[0] and atom.args[1].bottom is None:
                yield atom.ratio - 1 - atom.args[1], self.of(atom.args[1] ** 2)

    def _between_sums(self, totals: list[Atom]) -> Iterator[tuple[Ratio, int]]:
        """Sums keep the order of their terms; and sum(h)**2 <= sum(f)*sum(g), where h**2 = f*g and f, g >= 0."""
        for middle in totals:
            _, group, last = middle.args
            alike = [a for a in totals if a.args[1] is group and a.args[2].key == last.key and a.scale is not None]
            pairs = [(a.args[0], a.ratio) for a in alike if not self.of(a.args[0]) & NEGATIVE]
            for f, first in (pair for pair in pairs if middle.integer and pair[1] is not middle.ratio):
                yield first - middle.ratio, summed(self.of(f - middle.args[0]), ANY)
            for (f, first), (g, second) in combinations([*pairs, *((ONE, a.scale or ZERO) for a in alike[:1])], 2):
                if f * g == middle.args[0] ** 2:
                    yield first * second - middle.ratio**2, NONNEGATIVE

    def _almost_everywhere(self, polynomial: Ratio, top: Atom) -> int:
        """A polynomial in a Lebesgue variable, with a coefficient that is never 0, is 0 on a null set only."""
        for atom in self.atoms.of(polynomial.mask):
            if atom.lebesgue:
                others = self.atoms.of(self.atoms.uses(polynomial.mask & ~atom.bit))
                ranged = reduce(int.__or__, (other.ranges_over for other in others), 0)
                if all(self._distinct(atom, other, ranged) for other in others):
                    terms = polynomial.coefficients(atom.index)
                    if any(not self.of(term) & NULL for term in terms):
                        return NONZERO
        return ANY

    def _distinct(self, atom: Atom, other: Atom, ranged: int) -> bool:
        """Whether two atoms cannot be one coordinate under two subscripts.

        At a level in `ranged`, `other` may stand under a sum. Its i is then any position, and not the i of `atom`.
        """
        if (
            atom.position is None
            or other.position is None
            or atom.name != other.name
            or t.tag(atom.term) != t.tag(other.term)
        ):
            return atom is not other
        if self.atoms.level(atom.position.mask) & self.atoms.level(other.position.mask) & ranged:
            return False
        return not self.of(atom.position - other.position) & NULL

    _LINEAR_TACTICS = (_by_monomials, _expanded, _almost_everywhere)  # the others have nothing to add
    _TACTICS = (
        _by_monomials,
        _stated,
        _expanded,
        _factored,
        _by_branches,
        _about_another,
        _by_terms,
        _by_facts,
        _almost_everywhere,
    )


@remembered
def sign_of_constant(constant: Ratio) -> int:
    return of_number(constant.constant)


def _is_plain(atom: Atom) -> bool:
    return atom.op == "variable" and not atom.values


@remembered
def _bernstein(terms: Sequence[Ratio]) -> Sequence[Ratio]:
    """The coefficients of y**j * (1 - y)**(n - j), given those of the powers of y."""
    degree = len(terms) - 1
    return tuple(sum((terms[k] * comb(degree - k, j - k) for k in range(j + 1)), ZERO) for j in range(degree + 1))


@remembered
def _taylor(terms: Sequence[Ratio], origin: Ratio, step: Ratio) -> Sequence[Ratio]:
    """The coefficients in y of a polynomial at origin + step*y."""
    shifted = list(terms)
    if origin:
        for first in range(len(terms) - 1):
            for k in range(len(terms) - 2, first - 1, -1):
                shifted[k] = shifted[k] + shifted[k + 1] * origin
    return tuple(shifted if step is ONE else [term * step**k for k, term in enumerate(shifted)])
