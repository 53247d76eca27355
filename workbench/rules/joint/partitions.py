"""Seating one item of a partition, and sums over all partitions by induction on the number of items."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from workbench.kernel.failures import Unable
from workbench.kernel.inference import Choice
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.normal_form import signs as s
from workbench.rules.joint.cases import Setting, new_block
from workbench.rules.joint.integrating import Elimination, own_term
from workbench.rules.joint.lemmas import require_equal, require_sign
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Seat:
    """Formulas about all the items, written in the partition of the items other than `item`.

    Each variable of `carried` has a further value for the new block, in a variable of its own.
    """

    whole: Setting
    partition: str
    item: Term
    carried: tuple[str, ...] = ()

    @property
    def blocks(self) -> str:
        return self.whole.spec[self.partition].labels

    @cached_property
    def setting(self) -> Setting:
        setting = replace(self.whole, partition=self.partition, absent=self.item)
        for name in self.carried:
            variable = self.whole.spec[name]
            ends_vary = any(self.partition in self.whole.spec.reads(end) for end in variable.domain.terms)
            if variable.plates.count(self.blocks) > 1 or variable.plates[0] != self.blocks or ends_vary:
                raise Unable(f"{name} does not have one value for each block, as its first subscript")
            if (variable.has_rows and len(variable.plates) == 1) or self.whole.spec.is_partition(name):
                raise Unable(f"{name} ties the blocks together")
            setting = setting.with_variable(replace(variable, name=self.of_new_block(name), plates=variable.plates[1:]))
        return setting

    def of_new_block(self, name: str) -> str:
        return f"new {name}"

    def _placed(self, formula: Term, block: Term) -> Term:
        spec = self.whole.spec
        for name in p.names(formula):
            is_carried = self.blocks in spec[name].plates and name not in self.carried
            if name != self.partition and (is_carried or self.blocks == spec[name].labels):
                raise Unable(f"{name} has no meaning once an item is set aside")

        def label(subscripts: tuple[Term, ...]) -> Term:
            return t.if_else(t.eq(subscripts[0], self.item), block, p.item(self.partition, *subscripts))

        return p.with_entries(formula, self.partition, label, self.item, block)

    def others(self, formula: Term) -> Term:
        """A formula about the other items' partition, in which the item is in none of the blocks."""
        return self._placed(formula, new_block(self.blocks))

    def joined(self, formula: Term, block: Term) -> Term:
        """The formula, once the item has joined a block."""

        def grown(term: Term) -> Term:
            if (fold := p.as_fold(term)) and fold.index == block:
                term = p.renamed(fold, p.fresh(self.blocks, term)).term
            match term := t.rebuild(term, grown):
                case ("block_size", own) if self.whole.spec.sort_of(own) == self.blocks:
                    return t.add(term, t.eq(own, block))
            return term

        return self._placed(grown(formula), block)

    def opened(self, formula: Term, is_first: bool = False) -> Term:
        """The formula, once the item has started a block: beside the others' blocks, or as the only one."""
        new, count = new_block(self.blocks), p.extent(self.blocks)

        def visit(term: Term) -> Term:
            fold = p.as_fold(term)
            if fold is None or fold.plate != self.blocks:
                return (t.ONE if is_first else t.add(count, t.ONE)) if term == count else t.rebuild(term, visit)
            fold = fold.apart_from()
            fold = fold._replace(body=visit(fold.body), skipped=tuple(map(visit, fold.skipped)))
            last = p.at(t.if_else(fold.admits, fold.body, fold.neutral) if fold.skipped else fold.body, fold.index, new)
            return last if is_first else (t.add if fold.kind == "sum_over" else t.mul)(fold.term, last)

        formula = self._placed(formula, new)
        if is_first:
            formula = p.with_entries(formula, self.partition, lambda _: new)
        formula = visit(formula)
        for name in self.carried:

            def entry(subscripts: tuple[Term, ...], name: str = name) -> Term:
                own = p.item(self.of_new_block(name), *subscripts[1:])
                return t.if_else(t.eq(subscripts[0], new), own, p.item(name, *subscripts))

            formula = p.with_entries(formula, name, entry)
        return formula

    def before(self, formula: Term) -> Term:
        """The formula for the other items alone. If they are ordered, the item is the last."""
        plate = self.whole.spec[self.partition].plates[0]

        def visit(term: Term) -> Term:
            fold = p.as_fold(term)
            if fold is None or fold.plate != plate or self.whole.spec.plate(plate).ordered:
                return t.sub(term, t.ONE) if term == p.extent(plate) else t.rebuild(term, visit)
            return fold._replace(body=visit(fold.body), skipped=(*map(visit, fold.skipped), self.item)).term

        return self.others(visit(formula))


def seat_of_the_last(setting: Setting, partition: str, *formulas: Term) -> Seat:
    plate = setting.spec[partition].plates[0]
    return Seat(setting, partition, p.extent(plate) if setting.spec.plate(plate).ordered else p.fresh(plate, *formulas))


@dataclass(frozen=True, kw_only=True)
class Equation(Choice):
    """The sum of `summand` over the partitions is `value`. The step has one of the `weights` for each equation."""

    summand: Term
    value: Term
    weights: tuple[Term, ...]


@dataclass(frozen=True, kw_only=True)
class ItemByItem(Elimination):
    """Sums over all partitions, by induction on the number of items. The first equation is about the formula.

    Each holds for one item. Over the ways to seat one more, each summand adds up to a weighted sum of the summands
    for the other items; and each value is the same weighted sum of the values for one item fewer.
    """

    equations: tuple[Equation, ...]

    def integrated(self, proof: Proof, setting: Setting, formula: Term) -> Term:
        spec, name = setting.spec, self.variable
        terms = [term for each in self.equations for term in (each.summand, each.value, *each.weights)]
        if not spec.is_partition(name) or setting.absent:
            raise Unable(f"{name} is not a partition")
        self._require_items_alike(setting, terms)
        require_equal(setting, formula, self.equations[0].summand)
        seat = seat_of_the_last(setting, name, *terms)
        block, items = p.fresh(seat.blocks, *terms), p.extent(spec[name].plates[0])
        for each in self.equations:
            if any(name in spec.reads(term) for term in (each.value, *each.weights)):
                raise Unable(f"{name} is left in its own sum")
            require_sign(setting, each.summand, s.ANY, "a summand is not defined")
            alone = t.sub(seat.opened(each.summand, is_first=True), each.value)
            require_equal(setting, t.if_else(t.eq(items, t.ONE), alone, t.ZERO), t.ZERO)
            seated = t.add(p.total(block, seat.joined(each.summand, block)), seat.opened(each.summand))
            require_equal(seat.setting, seated, self._weighted(each, (seat.before(e.summand) for e in self.equations)))
            require_equal(
                seat.setting, each.value, self._weighted(each, (seat.before(e.value) for e in self.equations))
            )
        return self.equations[0].value

    def _require_items_alike(self, setting: Setting, terms: list[Term]) -> None:
        """Nothing but the partition may tell the items apart, so that a formula has a meaning for fewer of them."""
        spec = setting.spec
        plate = spec[self.variable].plates[0]
        outer = spec.closure(spec.reads(p.extent(plate)))  # the partitions whose blocks the items are, if any
        bounds = {p.extent(each) for name in outer for each in spec[name].plates}
        for term in terms:
            parts = t.walk(own_term(setting, term))
            sizes = [t.children(part)[0] for part in parts if t.tag(part) == "block_size"]
            if p.names(term) & set(outer) or bounds.intersection(parts) or plate in map(spec.sort_of, sizes):
                raise Unable("the sum depends on what its items are made of")
            for name in spec.closure(p.names(term) - {self.variable}):
                variable = spec[name]
                if plate in (*variable.plates, variable.labels) or any(
                    p.extent(plate) in t.walk(end) for end in variable.domain.terms
                ):
                    raise Unable(f"{name} depends on the items")

    @staticmethod
    def _weighted(equation: Equation, terms: Iterable[Term]) -> Term:
        pairs = zip(equation.weights, terms, strict=True)
        return t.add(*(t.mul(weight, term) for weight, term in pairs if weight != t.ZERO))
