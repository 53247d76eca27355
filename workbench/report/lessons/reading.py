"""The values of one case of a proof, in the reader's terms: the size, merged blocks, and letters for long parts."""

from collections import Counter
from fractions import Fraction
from typing import Any

from workbench.algebra.quoting import membership
from workbench.kernel.lemmas.scope import REST
from workbench.kernel.normal_form.values import Value
from workbench.prover.spelling import bottom_up
from workbench.report.formulas.breaking import width
from workbench.report.formulas.display import equation
from workbench.report.formulas.gathering import from_summands, is_array, product, summands, total, without
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.simplifying import simplified
from workbench.report.lessons.outline import Case
from workbench.report.witnesses.reading import exact_term
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.terms import Term

LONG = 16  # the width from which a recurring part gets a letter


class Reading:
    """`merged` names the variables that the case declares at the coarser index of a merge."""

    def __init__(self, show: Notation, case: Case, merged: tuple[str, ...] = ()) -> None:
        layout, self.spec = case.layout, show.spec
        self.case, self.symbolic = case, layout.least is not None
        self.show = show.but(block=self.symbolic and bool(layout.head + layout.tail))
        self.size = t.SIZE if self.symbolic else t.num(layout.head + layout.tail)
        self.rest = t.add(t.SIZE, t.num(-layout.head - layout.tail))
        self.merged = merged if layout.tail == 2 and system_of(self.spec).merges else ()
        self.letters: dict[Term, Term] = {}
        self._terms: dict[Any, Term] = {}

    def term(self, item: Value | Term) -> Term:
        """Still a model's term, and not yet a display term."""
        key = id(item) if isinstance(item, Value) else item
        if key not in self._terms:
            term = exact_term(item) if isinstance(item, Value) else item
            term = simplified(self.spec, self._with_merged(_sized(term, self.rest)))
            whole = bottom_up(term, self._complement)
            self._terms[key] = term if whole == term else simplified(self.spec, whole)
        return self._terms[key]

    def __call__(self, item: Value | Term) -> Term:
        return self.shown(self.term(item))

    def shown(self, term: Term) -> Term:
        return self.show(t.replace(term, self.letters))

    def union(self, name: str) -> Term:
        return ("copy", "merged", ("at", name, t.add(self.size, t.MINUS_ONE)))

    def _with_merged(self, term: Term) -> Term:
        if term[0] == "at" and term[1] in self.merged and term == self.union(term[1])[2]:
            return self.union(term[1])
        return term if term[0] in ("bound", "copy") else t.rebuild(term, self._with_merged)

    def _complement(self, term: Term) -> Term:
        """The total less most of the coordinates is the sum of the others."""
        parts = summands(term) if term[0] == "add" else {}
        for key, weight in parts.items():
            body = (key[1][2] if key[1][0] == "copy" else key[1]) if key[0] == "sum" else key
            if key[0] != "sum" or body[::2] != ("at", t.INDEX) or not self.spec.in_order([body[1]]):
                continue
            whole, merged = self.spec[body[1]].domain.total, body[1] in self.merged
            after = t.number(total(self.size, t.neg(key[3])))
            left = whole and without(parts, summands(key, t.neg(whole)), weight)
            if isinstance(left, dict) and after is not None and key[2][0] == "num":
                places = [
                    *map(t.num, range(1, key[2][1])),
                    *(t.add(key[3], t.num(k + 1)) for k in range(int(after) - merged)),
                ]
                others = [self._with_merged(t.at_index(key[1], place)) for place in places]
                return total(from_summands(left), *(t.mul(t.num(-weight), other) for other in others))
        return term

    def abbreviate(self, values: list[Value]) -> list[Term]:
        """Gives letters to the long sums that recur as bases of powers, and returns their definitions."""
        bases = Counter(
            part[1] for value in values for part in t.walk(self.term(value)) if part[0] == "pow" and part[1][0] == "add"
        )
        definitions = []
        for base in sorted((base for base, count in bases.items() if count > 1), key=lambda base: len(repr(base))):
            fixed = not t.has_index(base) and not any(part[0] == "bound" for part in t.walk(base))
            if fixed and width(self.shown(base)) > LONG and len(self.letters) < 4:
                letter = self.show.letter(("short", len(self.letters)), *"sqwRSQW")
                definitions.append(equation(letter, self.shown(base)))
                self.letters[base] = letter
        return definitions


def _sized(term: Term, rest: Term) -> Term:
    """With the size in place of the number of untouched coordinates."""
    if term[0] == "members":
        return _sized(("sum", membership(term[1], t.ONE), t.num(term[2]), t.add(REST, t.num(term[2] - 1))), rest)
    changed = rest if term == REST else t.rebuild(term, lambda part: _sized(part, rest))
    return t.add(*changed[1:]) if term[0] == "add" else changed


def apart(integrand: Term, variable: Term) -> tuple[Term, Term]:
    """As a factor that is free of the variable, and the rest."""
    constant, varying = [], []
    for factor in t.factors(integrand):
        if factor[0] == "exp" and variable in t.walk(factor):
            groups = _by_function(factor[1], variable)
            constant.append(product(("exp", groups.pop(t.ONE, t.ZERO))))
            varying.append(("exp", t.add(*(product(weight, function) for function, weight in groups.items()))))
        else:
            (varying if variable in t.walk(factor) else constant).append(factor)
    return product(*constant), t.mul(*varying)


def _by_function(exponent: Term, variable: Term) -> dict[Term, Term]:
    """A coefficient for each function of the variable."""
    groups: dict[Term, list[Term]] = {}
    for part, weight in summands(exponent).items():
        varying = [factor for factor in t.factors(part) if variable in t.walk(factor)]
        others = [t.num(Fraction(weight)), *(factor for factor in t.factors(part) if factor not in varying)]
        spread = len(varying) == 1 and varying[0][0] == "add" and not is_array(part)
        for function, inner in (_by_function(varying[0], variable) if spread else {t.mul(*varying): t.ONE}).items():
            groups.setdefault(function, []).append(product(*others, inner))
    return {function: total(*weights) for function, weights in groups.items()}
