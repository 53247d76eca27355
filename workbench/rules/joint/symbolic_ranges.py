"""Sums and products over a run of symbolic length.

A sum is linear in one atom for each monomial of the generic element. A product of positive numbers is the exponential
of such a sum. An indicator that ties the generic element to another removes the sum, so that f(theta[z[n]]) over the
items and f(theta[k]) ** [z[n] = k] over the items and the labels have one normal form.
"""

from contextlib import suppress
from typing import Any

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.gammas import rising
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio
from workbench.kernel.normal_form.sums import separate
from workbench.kernel.normal_form.values import Value
from workbench.rules.joint.cases import Aligned, Case, Setting
from workbench.rules.joint.closed_sums import closed_sum
from workbench.rules.joint.elements import LONGEST_WRITTEN_OUT, ZERO_OR_ONE, Elements, Run
from workbench.rules.joint.spelling import key_of, opened, spelled, spelled_ratio
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term


class Runs(Elements):
    def __init__(self, setting: Setting, case: Case) -> None:
        self._sums: dict[tuple[Ratio, Term], Value] = {}
        self._summands: dict[int, tuple[Ratio, Term]] = {}  # by the index of the sum's atom
        super().__init__(setting, case)

    def total(self, value: Value, generic: Term) -> Value:
        """The sum of a value over the run of a generic element."""
        run, atom = self.generics[generic]
        plain = self._with_least_gammas(self._linear_in_switches(value, atom.level), atom.level)
        result = self.algebra.zero
        for monomial, coefficient in separate(plain, atom.level):
            if monomial.mask and (monomial, generic) not in self._sums:
                self._sums[monomial, generic] = self._of_monomial(monomial, generic)
            result += (self._sums[monomial, generic] if monomial.mask else run.count) * self.algebra.of(coefficient)
        hint, level = s.summed(value.hint, run.count.sign), (value.level | self.varies(value)) & ~atom.level
        return Value(self.algebra, result.ratio, result.powers, result.hint & hint or hint, result.level | level)

    def product(self, value: Value, guard: Value, generic: Term) -> Value:
        """The product of a value over those elements of a run where the guard is 1."""
        algebra, run = self.algebra, self.generics[generic][0]
        if value.sign == s.POSITIVE:
            with suppress(Unable):
                return algebra.exp(self.total(algebra.log(value) * guard, generic))
        with suppress(Unable):
            return self._but_at_one(value * guard + 1 - guard, generic)
        with suppress(Unable):
            return self._by_a_switch(value, guard, generic)
        positive, doubtful = Value(algebra, ONE, value.powers, s.POSITIVE), value.ratio
        for factor, count in value.ratio.factor()[1].items() if value else ():
            if algebra.signs.of(factor) in s.STRICT:
                factor = factor if algebra.signs.of(factor) == s.POSITIVE else -factor
                positive, doubtful = positive * algebra.of(factor) ** count, doubtful / factor**count
        scale = abs(doubtful.top.leading_coefficient()) if doubtful else 1
        each = algebra.of(doubtful / scale) * guard + 1 - guard
        term = run.fold("prod_over", generic, spelled(each)).term
        known: dict[str, Any] = {} if (value.sign & each.sign) & s.NEGATIVE else {"low": ZERO, "low_open": False}
        known = ZERO_OR_ONE if known and each.is_integer and not (1 - each).sign & s.NEGATIVE else known
        rest = algebra.one if each.constant == 1 else self.atom(term, key=key_of(term), **known)
        return rest * algebra.exp(self.total(algebra.log(positive * scale) * guard, generic))

    def _by_a_switch(self, value: Value, guard: Value, generic: Term) -> Value:
        """The product of s*f + (1 - s)*g, for a binary entry s, is that of f where s is 1, and of g elsewhere."""
        algebra, level = self.algebra, self.generics[generic][1].level
        mixtures = [factor for factor in value.ratio.factor()[1] if len(factor.top) > 2] if value else []
        for atom in (atom for factor in mixtures for atom in algebra.atoms.of(factor.mask)):
            is_switch = atom.op == "variable" and atom.relation == (2, atom.ratio) and p.as_item(atom.term)
            if is_switch and atom.level & level:
                on, off = (substitute(value, {atom.index: algebra.of(each)}, equal=True) for each in (1, 0))
                if not (on.uses | off.uses) & atom.bit:
                    switch = algebra.named(atom)
                    return self.product(on, guard * switch, generic) * self.product(off, guard * (1 - switch), generic)
        raise Unable("the product is of no such mixture")

    def _but_at_one(self, value: Value, generic: Term) -> Value:
        """The product of a value that is 1 except where the generic element is another one of the same run."""
        algebra = self.algebra
        for atom in (atom for atom in algebra.atoms.of(value.uses) if atom.op == "variable"):
            other = _other_side(atom.term, generic)
            if other in self.generics and self.generics[other][0] is self.generics[generic][0]:
                on, off = (substitute(value, {atom.index: algebra.of(each)}, equal=True) for each in (1, 0))
                if off.constant == 1:
                    return self(p.at(spelled(on), generic, other))
        raise Unable("the product has several factors")

    def _linear_in_switches(self, value: Value, level: int) -> Value:
        """With f(c) written as c*f(1) + (1 - c)*f(0), for each c that is 0 or 1 and stands inside a function."""
        atoms, ratio = self.algebra.atoms, value.flat
        inside = atoms.uses(ratio.denominator.mask)
        for atom in atoms.of(ratio.mask):
            inside |= atom.uses & ~atom.bit if atom.op != "variable" else 0
        for atom in (atom for atom in atoms.of(inside) if atom.level & level and atom.relation == (2, atom.ratio)):
            with suppress(Unable):
                on, off = (substitute(value, {atom.index: self.algebra.of(each)}, equal=True) for each in (1, 0))
                if not (on.uses | off.uses) & atom.bit:
                    on, off = (self._linear_in_switches(branch, level) for branch in (on, off))
                    return self.algebra.named(atom) * on + (1 - self.algebra.named(atom)) * off
        return value

    def _with_least_gammas(self, value: Value, level: int) -> Value:
        """With each gamma function at its least positive argument, whichever the kernel happened to meet first."""
        images = {}
        for atom in (atom for atom in self.algebra.atoms.of(value.uses) if atom.op == "gamma" and atom.level & level):
            (least,), steps = atom.args, 0
            while steps < LONGEST_WRITTEN_OUT and (least - 1).sign == s.POSITIVE:
                least, steps = least - 1, steps + 1
            if steps:
                images[atom.index] = self.algebra.function("gamma", least, low=ZERO) * rising(least, steps)
        with suppress(Unable):
            return substitute(value, images, equal=True) if images else value
        return value

    def _of_monomial(self, monomial: Ratio, generic: Term) -> Value:
        run, body = self.generics[generic][0], spelled_ratio(self.algebra.atoms, monomial)
        if self.spec.plate(run.plate).ordered and (closed := self._by_position(monomial, generic)) is not None:
            return closed
        factors = [self._as_count(factor) for factor in t.factors(body)]
        oriented = self._oriented(run, generic, list(t.factors(body)))
        for rewritten in (
            _at_its_value(run, generic, body),
            self._tied(run, generic, factors),
            oriented,
            self._aligned(run, generic, body),
        ):
            if rewritten is not None:
                with suppress(Unable):
                    return self(rewritten)
        whole = self._whole_sum(run, generic, body)
        pieces = self.layout(run.plate)
        if whole is not None and run is next(piece for piece in pieces if isinstance(piece, Run)):
            others = [
                piece.fold("sum_over", generic, body).term if isinstance(piece, Run) else p.at(body, generic, piece)
                for piece in pieces
                if piece is not run
            ]
            outer = self.varies(self.algebra.of(monomial)) & ~self.generics[generic][1].level
            return self(t.sub(whole, t.add(*others))).resting_on(outer).knowing(s.NONNEGATIVE)
        return self._new_sum(monomial, generic, body)

    def _by_position(self, monomial: Ratio, generic: Term) -> Value | None:
        """A closed form; or else k/(k + c) as 1 - c/(k + c), so that a fraction in the position has one spelling."""
        run, position = self.generics[generic]
        for factor in monomial.denominator.factor()[1] if monomial.numerator.degree(position.index) else ():
            shift, *slopes = factor.coefficients(position.index)
            if len(slopes) == 1 and slopes[0].constant and not self.algebra.atoms.level(shift.mask) & position.level:
                lower = self.algebra.of(monomial / position.ratio / slopes[0])
                return self.total(lower * self.algebra.of(factor), generic) - self.total(
                    lower, generic
                ) * self.algebra.of(shift)
        with suppress(Unable):
            return closed_sum(self, run, position, monomial)
        return None

    def _new_sum(self, monomial: Ratio, generic: Term, body: Term) -> Value:
        run, each = self.generics[generic][0], self.algebra.of(monomial)
        term, sign = run.fold("sum_over", generic, body).term, s.summed(each.sign, run.count.sign)
        known: dict[str, Any] = {"integer": each.is_integer}
        if not sign & s.NEGATIVE:
            known |= {"low": ZERO, "low_open": sign == s.POSITIVE}
            most = self._at_most(monomial, generic) if ("joint", key_of(term)) not in self.algebra.memo else None
            known |= {} if most is None else {"high": most.flat, "high_open": False}
        elif not sign & s.POSITIVE:
            known |= {"high": ZERO, "high_open": sign == s.NEGATIVE}
        value = self.atom(term, key=key_of(term), **known)
        self._summands.setdefault(self.algebra.memo["joint", key_of(term)].index, (monomial, generic))
        return value

    def _at_most(self, monomial: Ratio, generic: Term) -> Value | None:
        """A bound on a sum of products of bounded numbers: the sum with one of them at its largest."""
        atoms = sorted(
            self.algebra.atoms.of(monomial.mask), key=lambda atom: atom.op != "variable" or t.tag(atom.term) == "eq"
        )
        if monomial.bottom is not None or not all(atom.low is ZERO and atom.high is not None for atom in atoms):
            return None
        return self.total(self.algebra.of(monomial.compose(atoms[0].index, atoms[0].high or ZERO)), generic)

    def _members(self, partition: str, index: Term, block: Term) -> p.Fold:
        """The size of a block, as a sum over the items."""
        absent = [self.setting.absent] if partition == self.setting.partition and self.setting.absent else []
        plate = p.plate_of(index)
        return p.Fold("sum_over", index, t.eq(p.item(partition, index), block), t.ONE, p.extent(plate), tuple(absent))

    def _as_count(self, factor: Term) -> Term:
        match factor:
            case ("block_size", block) if block in self.generics:
                partition = self.spec.plate(p.plate_of(block)).partition
                return self._members(partition, p.fresh(self.spec[partition].plates[0], block), block).term
        return factor

    def _tied(self, run: Run, generic: Term, factors: list[Term]) -> Term | None:
        """The sum over k of [k = x] f(k) is f(x), if x is in the run."""
        inner, opened_factors = list[p.Fold](), factors
        holders = [factor for factor in factors if t.contains(factor, *p.FOLDS)]
        if holders and not any(_other_side(factor, generic) for factor in factors):
            (_, *inner), opened_factors = opened(run.fold("sum_over", generic, t.mul(*factors)))
            if t.contains(t.mul(*opened_factors), *p.FOLDS):
                return None
        for number, factor in enumerate(opened_factors):
            other = _other_side(factor, generic)
            is_alike = other in self.generics and self.generics[other][0] is run  # type: ignore[index]
            is_label = other is not None and self.spec.sort_of(other) == run.plate
            if other and (is_alike or (is_label and not self.spec.plate(run.plate).ordered)):
                outside = [] if is_alike else [t.neg(t.eq(other, point)) for point in run.skipped]
                rest = t.mul(*opened_factors[:number], *opened_factors[number + 1 :])
                term = t.mul(t.add(t.ONE, *outside), p.at(rest, generic, other))
                for fold in reversed(inner):
                    term = fold._replace(body=term).term
                return term
        return None

    def _oriented(self, run: Run, generic: Term, factors: list[Term]) -> Term | None:
        """Beside [z[n] = k], every other z[n] is k."""
        for number, factor in enumerate(factors):
            rest = t.mul(*factors[:number], *factors[number + 1 :])
            for label in t.children(factor) if t.tag(factor) == "eq" else ():
                other = _other_side(factor, label)
                if other and self.spec.sort_of(label) and p.as_item(label) and generic not in p.free_indices(other):
                    changed = p.put(rest, {label: other}) if label in t.walk(rest) else rest
                    if key_of(changed) != key_of(rest):
                        return run.fold("sum_over", generic, t.mul(factor, changed)).term
        return None

    def _aligned(self, run: Run, generic: Term, body: Term) -> Term | None:
        """The sum of f(t - 1) over a run is that of f(t), with one more term at the start and one fewer at the end."""
        if Aligned() not in self.case or not self.spec.plate(run.plate).ordered or last_offset(body, generic) >= 0:
            return None
        later = p.at(body, generic, t.add(generic, t.ONE))
        first, last = (p.at(later, generic, spelled(end)) for end in (run.before, run.last))
        return t.add(run.fold("sum_over", generic, later).term, first, t.neg(last))

    def _whole_sum(self, run: Run, generic: Term, body: Term) -> Term | None:
        """The sum over the whole plate, if it is known: of a row with a total, or of the indicators of a label."""
        found = p.as_item(body)
        if found and self.spec[found.name].has_rows and found.subscripts[-1] == generic:
            variable = self.spec[found.name]
            if not any(generic in p.free_indices(subscript) for subscript in found.subscripts[:-1]):
                return p.put(variable.domain.total or t.ONE, dict(zip(variable.indices, found.subscripts, strict=True)))
        other = _other_side(body, generic)
        if other and p.as_item(other) and self.spec.sort_of(other) == run.plate:
            return t.ONE
        for partition in (plate.partition for plate in self.spec.plates if plate.partition):
            if block := _other_side(body, p.item(partition, generic)):
                absent = self._members(partition, generic, block).skipped
                if generic not in p.free_indices(block):
                    return t.add(p.block_size(block), *(t.eq(p.item(partition, each), block) for each in absent))
        return None

    def sharpened(self, value: Value) -> Value:
        """The value, with a sign that follows from Cauchy's inequality.

        With weights w >= 0, the sums of w*u and w*u**2 are W*m and W*m**2 + s, for some m and some s >= 0.
        """
        algebra, ratio = self.algebra, value.ratio
        if value.sign in s.STRICT:
            return value
        for square in (atom for atom in algebra.atoms.of(value.ratio.mask) if atom.index in self._summands):
            monomial, generic = self._summands[square.index]
            for root in (root for root in algebra.atoms.of(monomial.mask) if monomial.degree(root.index) == 2):
                weight = algebra.of(monomial / root.ratio**2)
                mass, first = (self.total(each, generic) for each in (weight, weight * algebra.named(root)))
                if not weight.sign & s.NEGATIVE and first.mask.bit_count() == 1 and first.key is first.atom.ratio:
                    mean, spread = self._helpers(square, root)
                    ratio = ratio.compose(square.index, mass.ratio * mean**2 + spread)
                    ratio = ratio.compose(first.atom.index, mass.ratio * mean)
        return value if ratio is value.ratio else value.resting_on(self.varies(value)).knowing(algebra.signs.of(ratio))

    def _helpers(self, square: Atom, root: Atom) -> tuple[Ratio, Ratio]:
        mean, spread = (t.sym(f"{name} {square.index} {root.index}") for name in ("mean", "spread"))
        return self.atom(mean, square.bit).ratio, self.atom(spread, square.bit, low=ZERO, low_open=False).ratio


def last_offset(term: Term, index: Term) -> int:
    """The largest number that is added to an index in a subscript."""
    offsets = (t.offset(t.replace(each, {index: t.INDEX})) for found in p.items(term) for each in found.subscripts)
    return max((found[1] for found in offsets if found and found[0] == t.INDEX), default=0)


def _at_its_value(run: Run, generic: Term, body: Term) -> Term | None:
    """Beside the indicator that an entry or a size equals a number, it is that number."""
    for factor in t.factors(body):
        match factor:
            case ("eq", gap, t.ZERO) if len(t.summands(gap)) <= 2 and t.tag(own := t.summands(gap)[0]) in (
                "item",
                "block_size",
            ):
                number, rest = t.add(*t.summands(gap)[1:]), t.mul(*(each for each in t.factors(body) if each != factor))
                if t.number(number) is not None and own in t.walk(rest) and not t.contains(rest, *p.FOLDS):
                    return run.fold("sum_over", generic, t.mul(factor, t.replace(rest, {own: t.neg(number)}))).term
    return None


def _other_side(factor: Term, side: Term) -> Term | None:
    """The x of a factor [side = x], if x is an element that does not use that side."""
    match factor:
        case ("eq", left, right) if side in (left, right):
            other = right if left == side else left
            return other if side not in t.walk(other) else None
    return None
