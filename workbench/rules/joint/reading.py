"""The meaning of a joint model's terms in one case of a lemma, as values of the kernel's normal form."""

from contextlib import suppress

from flint import fmpq

from workbench.kernel.failures import Unable, Undecided, Unreadable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.elementary import indicator, pi
from workbench.kernel.normal_form.functions import FUNCTIONS
from workbench.kernel.normal_form.gammas import reciprocal_gamma
from workbench.kernel.normal_form.ratios import ONE, ZERO
from workbench.kernel.normal_form.values import Value
from workbench.rules.joint.cases import new_block
from workbench.rules.joint.elements import CLOSED, LONGEST_WRITTEN_OUT, Run
from workbench.rules.joint.spelling import key_of, spelled
from workbench.rules.joint.symbolic_ranges import Runs, last_offset
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

MOST_BRANCHINGS = 4
OF_VECTORS = ("dot", "det", "trace", "multigamma", "sum", "prod", "size")


class Reading(Runs):
    """Call it with a term. Like the kernel, it raises `Unable` unless the term is defined throughout the case."""

    def __call__(self, term: Term) -> Value:
        found = self.memo.get(term)
        if found is None:
            found = self.memo[term] = self._value(term)
        return found

    def _value(self, term: Term) -> Value:
        algebra = self.algebra
        match term:
            case ("num", numerator, denominator):
                return algebra.of(fmpq(numerator, denominator))
            case ("add", *parts):
                return sum(map(self, parts), algebra.zero)
            case ("mul", *parts):
                return algebra.product([self(part) for part in parts])
            case ("index", _, _):
                return self.index(term)
            case ("extent", plate):
                return self.size(plate)
            case ("pi",):
                return pi(algebra)
            case ("pow", base, exponent):
                return self._power(base, self(exponent))
            case ("if", condition, then, otherwise):
                return self._choice(self(condition), then, otherwise)
            case ("eq", left, right):
                return self.equal(left, right)
            case ("gt", left, right):
                return self.greater(self(left) - self(right))
            case ("ge", left, right):
                return 1 - self.greater(self(right) - self(left))
            case ("max" | "min", left, right) if self.is_position(self(left) - self(right)):
                larger = t.gt(left, right) if t.tag(term) == "max" else t.gt(right, left)
                return self._choice(self(larger), left, right)
            case ("block_size", block):
                return self._block_size(spelled(self(block)))
            case ("digamma", argument):
                return self._digamma(self(argument))
        if found := p.as_item(term):
            if self.spec[found.name].shape != "scalar":
                raise Unable("a vector or a matrix stands where a number belongs")
            return self.entry(*found)
        if fold := p.as_fold(term):
            return self._fold(fold.apart_from())
        if t.tag(term) in OF_VECTORS:
            return self._of_vectors(term)
        if t.tag(term) not in FUNCTIONS:
            raise Unreadable("the formula has a part that this method of proof cannot evaluate")
        arguments = [self(part) if t.tag(term) == "exp" else self.sharpened(self(part)) for part in t.children(term)]
        return algebra.shared(FUNCTIONS[t.tag(term)], *arguments)

    def _power(self, base: Term, exponent: Value) -> Value:
        if exponent.whole is not None and exponent.whole >= 0:
            return self(base) ** exponent
        match base:
            case ("gamma" | "factorial", argument) if exponent.constant is not None and exponent.constant < 0:
                return reciprocal_gamma(self(argument) + int(t.tag(base) == "factorial")) ** -exponent
        value = self.sharpened(self(base))
        if not value and not exponent.sign & s.NEGATIVE:
            return indicator("eq", exponent)
        if value.sign != s.POSITIVE and exponent.is_integer and not (exponent.sign | (1 - exponent).sign) & s.NEGATIVE:
            return value * exponent + 1 - exponent
        return self.algebra.shared(pow, value, exponent)

    def _choice(self, condition: Value, then: Term, otherwise: Term) -> Value:
        if condition.constant in (0, 1):
            return self(then if condition else otherwise)
        try:
            first, second = self(then), self(otherwise)
        except Unable:
            raise Undecided("the condition of a Piecewise could not be decided", condition) from None
        return self._mixed(condition, first, second)

    def _mixed(self, condition: Value, first: Value, second: Value) -> Value:
        """The first where the condition is 1, else the second. Under a sum or product, powers are the better form."""
        if condition.constant in (0, 1):
            return first if condition else second
        if self.varies(condition) and first.sign == second.sign == s.POSITIVE and not self.is_position(first - second):
            with suppress(Unable):
                return first**condition * second ** (1 - condition)
        mixed = condition * first + (1 - condition) * second
        either = first.sign | second.sign
        return mixed.resting_on(first.level | second.level | self.varies(first) | self.varies(second)).knowing(either)

    def _block_size(self, block: Term) -> Value:
        plate = self.spec.sort_of(block)
        if not plate or new_block(plate) in t.walk(block):
            if block != new_block(plate):
                raise Unable("the size of a block that could not be told")
            return self.algebra.one
        most = self.seated(self.spec.plate(plate).partition) - self.size(plate) + 1
        return self.atom(p.block_size(block), low=ONE, high=most.flat, integer=True, **CLOSED)

    def _digamma(self, argument: Value) -> Value:
        """By digamma(z + 1) = digamma(z) + 1/z, from the first argument met that differs by a whole number."""
        argument.require(s.POSITIVE, "the digamma function of a number that is not positive")
        family = ("digamma", argument.flat - argument.flat.whole_part())
        anchor = self.algebra.memo.setdefault(family, argument)
        steps = (argument - anchor).whole
        if steps is None or abs(steps) > LONGEST_WRITTEN_OUT:
            anchor, steps = argument, 0
        between = sum((1 / (anchor + step) for step in range(min(steps, 0), max(steps, 0))), self.algebra.zero)
        return self.atom(("digamma", spelled(anchor)), anchor.mask) + (between if steps > 0 else -between)

    def _of_vectors(self, term: Term) -> Value:
        """A formula in entries that are vectors or matrices is one atom. Its subscripts are read, and nothing else."""
        if term == t.SIZE:
            return self.atom(term, low=ONE, integer=True, **CLOSED)
        for part in (part for part in t.walk(term) if t.tag(part) == "if" and not t.has_index(t.children(part)[0])):
            condition, then, otherwise = t.children(part)
            if p.free_indices(condition) <= p.free_indices(term) and not t.contains(term, *p.FOLDS):
                return self._choice(self(condition), *(t.replace(term, {part: side}) for side in (then, otherwise)))

        def read(part: Term) -> Term:
            found = p.as_item(part)
            if found is None:
                return part if p.as_fold(part) else t.rebuild(part, read)
            return p.item(found.name, *(each if each == t.INDEX else spelled(self(each)) for each in found.subscripts))

        term = read(term)
        match term:
            case ("det", square) if self._is_definite(square):
                return self.atom(term, key=key_of(term), low=ZERO)
            case ("multigamma", argument) if (2 * self(argument) + 1 - self(t.SIZE)).sign == s.POSITIVE:
                return self.atom(term, key=key_of(term), low=ZERO)
        return self.atom(term, key=key_of(term, -1))

    def _is_definite(self, square: Term) -> bool:
        match square:
            case ("inverse", inner):
                return self._is_definite(inner)
            case ("add", *parts):
                return all(map(self._is_definite, parts))
            case ("mul", *scales, last):
                with suppress(Unable):
                    return self._is_definite(last) and self(t.mul(*scales)).sign == s.POSITIVE
        found = p.as_item(square)
        if found is None:
            return square == t.EYE
        return t.INDEX not in found.subscripts and self.spec[found.name].shape == "matrix"

    def _fold(self, fold: p.Fold) -> Value:
        if self.spec.plate(fold.plate).ordered:
            fold = self._shifted(fold)
        is_sum = fold.kind == "sum_over"
        parts, signs, level = [], 0, 0
        for piece in self.layout(fold.plate):
            if isinstance(piece, Run) and piece.count.sign == s.NULL:
                continue
            element = self.generic(piece, p.free_indices(fold.term)) if isinstance(piece, Run) else piece
            for guard, each in self._terms(fold, element, isinstance(piece, Run)):
                signs |= each.sign
                level |= self.varies(each) | self.varies(guard) | each.level | guard.level
                if not isinstance(piece, Run):
                    parts.append(guard * each if is_sum else self._mixed(guard, each, self.algebra.one))
                    continue
                level &= ~self.generics[element][1].level
                signed = Value(self.algebra, each.ratio, each.powers, each.sign, each.level | self.varies(each))
                parts.append(self.total(signed * guard, element) if is_sum else self.product(each, guard, element))
        if not is_sum:
            return self.algebra.product(parts)
        whole = sum(parts, self.algebra.zero)
        sign = s.summed(signs, s.POSITIVE if fold.is_whole else s.NONNEGATIVE) if parts else s.ANY
        return whole.resting_on(level).knowing(sign) if sign != s.ANY else whole

    def _terms(self, fold: p.Fold, element: Term, is_generic: bool) -> list[tuple[Value, Value]]:
        """The body at an element, as values under guards that exclude one another."""
        guard, body = self(p.at(fold.admits, fold.index, element)), p.at(fold.body, fold.index, element)
        if not guard or not is_generic:
            return [(guard, self(body))] if guard else []
        return self._branches(guard, self._by_positions(fold, body, element), element, MOST_BRANCHINGS)

    def _branches(self, guard: Value, body: Term, generic: Term, depth: int) -> list[tuple[Value, Value]]:
        """A choice by an equality is made outside the body, where each branch keeps the signs of its own entries."""
        body = self._settled(body, p.free_indices(body))
        condition = _first_equality(body, p.free_indices(body), generic) if depth else None
        if condition is None:
            return [(guard, self(body))]
        found = []
        for weight, answer in ((self(condition), t.ONE), (1 - self(condition), t.ZERO)):
            if guard * weight:
                found += self._branches(guard * weight, p.put(body, {condition: answer}), generic, depth - 1)
        return found

    def _shifted(self, fold: p.Fold) -> p.Fold:
        """Renumbered so that no subscript lies after the index, where its limits leave room for that."""
        shift = last_offset(fold.body, fold.index)
        if shift <= 0:
            return fold
        start, stop, *skipped = (t.add(limit, t.num(shift)) for limit in fold.limits)
        room = [self(first) - 1 for first in (start, fold.start)]
        room += [self.size(fold.plate) - self(last) for last in (stop, fold.stop)]
        if any(gap.sign & s.NEGATIVE or self.varies(gap) for gap in room):
            return fold
        body = p.at(fold.body, fold.index, t.add(fold.index, t.num(-shift)))
        return p.Fold(fold.kind, fold.index, body, start, stop, tuple(skipped))

    def _settled(self, term: Term, in_scope: frozenset[Term]) -> Term:
        """With the choices made that depend on indices alone, so that no label of another branch is seen."""
        match term:
            case ("if", condition, then, otherwise) if not p.names(condition) and p.free_indices(condition) <= in_scope:
                if (value := self(condition)).constant in (0, 1):
                    return self._settled(then if value else otherwise, in_scope)
            case ("if", ("mul", *conditions), _, otherwise) if t.ZERO in conditions:
                return self._settled(otherwise, in_scope)
        if fold := p.as_fold(term):
            in_scope -= {fold.index}
        return t.rebuild(term, lambda part: self._settled(part, in_scope)) if t.contains(term, "if") else term

    def _by_positions(self, fold: p.Fold, body: Term, generic: Term) -> Term:
        """A label on an ordered plate is replaced by each position in turn, unless it is only tested for equality."""
        if self._used_label(body, generic, p.free_indices(body)) is None:
            return body
        body = self._settled(body, p.free_indices(body))
        label = self._used_label(body, generic, p.free_indices(body))
        if label is None:
            return body
        position = p.fresh(self.spec.sort_of(label), body)
        inner = self._by_positions(fold, p.put(body, {label: position}), generic)
        each = t.if_else(t.eq(label, position), inner, fold.neutral)
        return p.total(position, each) if fold.kind == "sum_over" else p.product([position], each)

    def _used_label(self, term: Term, index: Term, in_scope: frozenset[Term]) -> Term | None:
        free, plate = p.free_indices(term), self.spec.sort_of(term)
        if index not in free:
            return None
        if p.as_item(term) and plate and self.spec.plate(plate).ordered and free <= in_scope:
            return term
        parts = t.children(term)
        if fold := p.as_fold(term):
            fold = fold.apart_from(*in_scope)
            parts = [fold.body, *fold.limits]
        elif t.tag(term) == "eq" and sum(index in p.free_indices(side) for side in parts) == 1:
            parts = [inner for side in parts for inner in (t.children(side) if p.as_item(side) else [side])]
        return next(filter(None, (self._used_label(part, index, in_scope) for part in parts)), None)


def _first_equality(term: Term, in_scope: frozenset[Term], generic: Term) -> Term | None:
    """An equality about the generic element on which a choice depends, the innermost first."""
    if not t.contains(term, "if"):
        return None
    if fold := p.as_fold(term):
        in_scope -= {fold.index}
    parts = t.children(term)
    for found in filter(None, (_first_equality(part, in_scope, generic) for part in parts[:1])):
        return found
    for condition in t.factors(parts[0]) if t.tag(term) == "if" and parts[2] != t.ZERO else ():
        if (
            t.tag(condition) == "eq"
            and generic in in_scope & p.free_indices(condition)
            and p.free_indices(condition) <= in_scope
        ):
            return condition
    return next(filter(None, (_first_equality(part, in_scope, generic) for part in parts[1:])), None)
