"""The values of one case of a proof, in the reader's terms: the size, merged blocks, and letters for long parts."""

from collections import Counter
from typing import Any

from workbench.algebra.gathering import summands, total, without
from workbench.algebra.like_parts import weighted_sum
from workbench.algebra.quoting import with_rest_as
from workbench.algebra.simplifying import simplified
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.steps import Identity, Step
from workbench.kernel.normal_form.values import Value
from workbench.report.formulas.breaking import width
from workbench.report.formulas.nodes import Display, equation, replace
from workbench.report.formulas.notation import Notation, with_counts
from workbench.report.lessons.outline import Case
from workbench.report.witnesses.two_sides import exact_term
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.terms import Term

SMALLER = t.sym("Q")  # the density at the smaller size
LONG = 16  # the width from which a recurring part gets a letter


def _values_of(step: Step) -> list[Value]:
    fields = [each for field in vars(step).values() for each in (field if isinstance(field, tuple) else [field])]
    return [each for each in fields if isinstance(each, Value)]


class Reading:
    """`merged` names the variables that the case declares at the coarser index of a merge."""

    def __init__(self, show: Notation, case: Case, merged: tuple[str, ...] = ()) -> None:
        layout, self.spec = case.layout, show.spec
        self.case, self.symbolic = case, layout.least is not None
        self.show = show.but(block=self.symbolic and bool(layout.head + layout.tail))
        self.size = t.SIZE if self.symbolic else t.num(layout.head + layout.tail)
        self.rest = t.add(t.SIZE, t.num(-layout.head - layout.tail))
        self.merged = merged if layout.tail == 2 and system_of(self.spec).merges else ()
        self.letters: dict[Term, Display] = {}
        self.uses_smaller = False
        self._terms: dict[Any, Term] = {}

    def term(self, item: Value | Term) -> Term:
        """Still a model's term, and not yet a display term."""
        key = id(item) if isinstance(item, Value) else item
        if key not in self._terms:
            term = exact_term(item) if isinstance(item, Value) else item
            term = simplified(self.spec, self._with_merged(with_rest_as(with_counts(term), self.rest)))
            whole = t.bottom_up(term, self._complement)
            self._terms[key] = term if whole == term else simplified(self.spec, whole)
        return self._terms[key]

    def set_smaller_density_apart(self, values: list[Value]) -> bool:
        """Reads the values of a deletion as multiples of SMALLER, if no product over the coordinates is then left."""
        results = [step.right for step in self.case.steps if isinstance(step, Identity)]
        if len(results) != 1 or not values or not t.contains(self.term(results[0]), "prod"):
            return False
        found = [part for step in self.case.steps for part in _values_of(step)]
        try:
            shares = {id(each): self.term(exact_term(each / results[0])) for each in found if self._has_product(each)}
        except Unable:
            return False
        if any(t.contains(share, "prod") for share in shares.values()):
            return False
        self._terms |= {key: t.mul(share, SMALLER) for key, share in shares.items()}
        self.uses_smaller = True
        return True

    def _has_product(self, value: Value) -> bool:
        return t.contains(self.term(value), "prod")

    def __call__(self, item: Value | Term) -> Display:
        return self.shown(self.term(item))

    def shown(self, term: Display) -> Display:
        """The display of a term that has been read, with the letters that abbreviate its long parts."""
        return self.show(replace(term, self.letters))

    def _with_merged(self, term: Term) -> Term:
        """Mark the last coordinate of the coarser index as the merged block."""
        match term:
            case ("at", name, position) if name in self.merged and position == t.add(self.size, t.MINUS_ONE):
                return t.copy("merged", term)
            case ("bound" | "copy", *_):
                return term
        return t.rebuild(term, self._with_merged)

    def _complement(self, term: Term) -> Term:
        """Write a vector's total less most of its coordinates as the sum of the others."""
        parts = summands(term) if t.tag(term) == "add" else {}
        for key, weight in parts.items():
            match key:
                case ("sum", ("at", _, ("i",)) | ("copy", _, ("at", _, ("i",))), ("num", first, 1), last):
                    body = t.children(key)[0]
                case _:
                    continue
            name = t.name_of(body)
            whole = self.spec[name].domain.total if self.spec.in_order([name]) else None
            left = None if whole is None else without(parts, summands(key, t.neg(whole)), weight)
            after = t.number(total(self.size, t.neg(last)))
            if left is not None and after is not None:
                later = [t.add(last, t.num(k + 1)) for k in range(int(after) - (name in self.merged))]
                places = [*map(t.num, range(1, first)), *later]
                others = [self._with_merged(t.at_index(body, place)) for place in places]
                return total(weighted_sum(left), *(t.mul(t.num(-weight), other) for other in others))
        return term

    def abbreviate(self, values: list[Value]) -> list[Display]:
        """Gives letters to the long sums that recur as bases of powers, and returns their definitions."""
        powers = [part for value in values for part in t.walk(self.term(value)) if t.tag(part) == "pow"]
        bases = Counter(base for base, _ in map(t.base_and_exponent, powers) if t.tag(base) == "add")
        definitions = []
        for base in sorted((base for base, count in bases.items() if count > 1), key=lambda base: len(repr(base))):
            fixed = not t.has_index(base) and not t.contains(base, "bound")
            if fixed and width(self.shown(base)) > LONG and len(self.letters) < 4:
                letter = self.show.letter(("short", len(self.letters)), *"sqwRSQW")
                definitions.append(equation(letter, self.shown(base)))
                self.letters[base] = letter
        return definitions
