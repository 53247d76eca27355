"""A density as a list of powers under products, and the part of it that belongs to one entry."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from workbench.algebra.like_parts import E
from workbench.prover.joint.tidy_terms import admitted, mentions, solved, tidy
from workbench.rules.joint.shares import OWN
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Factor:
    """The product of base ** exponent over the `folds`, the first outermost, where the `guard` holds."""

    base: Term
    exponent: Term = t.ONE
    folds: tuple[p.Fold, ...] = ()
    guard: Term = t.ONE

    @property
    def power(self) -> Term:
        return t.exp(self.exponent) if self.base == E else t.power(self.base, self.exponent)

    @property
    def body(self) -> Term:
        return self.power if self.guard == t.ONE else t.if_else(self.guard, self.power, t.ONE)

    @property
    def term(self) -> Term:
        return under(self.folds, self.body, "prod_over")

    def summed(self, each: Term) -> Term:
        """The sum of a term over the same elements."""
        numbers = [part for part in t.factors(tidy(each)) if t.number(part)]
        rest = t.mul(*(part for part in t.factors(tidy(each)) if part not in numbers))
        return tidy(t.mul(*numbers, under(self.folds, t.if_else(self.guard, rest, t.ZERO), "sum_over")))

    def put(self, table: dict[Term, Term]) -> "Factor":
        base, exponent, guard = (tidy(p.put(part, table)) for part in (self.base, self.exponent, self.guard))
        folds = [[tidy(p.put(limit, table)) for limit in fold.limits] for fold in self.folds]
        changed = (
            p.Fold(f.kind, f.index, t.ONE, a, b, tuple(c)) for f, (a, b, *c) in zip(self.folds, folds, strict=True)
        )
        return Factor(base, exponent, tuple(changed), guard)


def under(folds: Iterable[p.Fold], body: Term, kind: p.FoldKind) -> Term:
    for fold in reversed(list(folds)):
        body = fold._replace(kind=kind, body=body).term
    return body


def product_of(factors: Iterable[Factor]) -> Term:
    return t.mul(*(factor.term for factor in factors))


def factors_of(term: Term, name: str = "", taken: Iterable[Term] = ()) -> list[Factor]:
    """A sum in an exponent becomes a product too, if it mentions the variable `name`."""
    return list(_spread(Factor(tidy(term)), name, (*taken, *p.free_indices(term))))


def _spread(factor: Factor, name: str, taken: tuple[Term, ...]) -> Iterator[Factor]:
    def each(**changes: object) -> Iterator[Factor]:
        return _spread(replace(factor, **changes), name, taken)  # type: ignore[arg-type]

    def within(fold: p.Fold) -> tuple[tuple[p.Fold, ...], Term]:
        fold = fold.apart_from(*taken, *(outer.index for outer in factor.folds), factor.exponent)
        return (*factor.folds, fold._replace(kind="prod_over", body=t.ONE)), fold.body

    base, exponent, fold = factor.base, factor.exponent, p.as_fold(factor.base)
    if base == t.ONE or t.ZERO in (exponent, factor.guard):
        return
    is_whole = (t.number(exponent) or t.number(t.HALF)) % 1 == 0  # type: ignore[operator]
    match base:
        case ("mul", *parts) if is_whole or all(t.tag(part) != "add" and (t.number(part) or 1) > 0 for part in parts):
            yield from (found for part in parts for found in each(base=part))
            return
        case ("pow", inner, above) if is_whole or (t.number(above) or 1) % 2:
            yield from each(base=inner, exponent=tidy(t.mul(above, exponent)))
            return
        case ("exp", above) if base != E:
            yield from each(base=E, exponent=tidy(t.mul(above, exponent)))
            return
        case ("if", condition, then, t.ZERO):
            yield from (*each(base=condition), *each(base=then))
            return
        case ("if", condition, then, otherwise) if name not in p.names(condition) and not mentions(condition, OWN):
            shared = [part for part in t.factors(then) if part in t.factors(otherwise)]
            then, otherwise = (t.mul(*(f for f in t.factors(side) if f not in shared)) for side in (then, otherwise))
            yield from each(base=t.mul(*shared))
            yield from each(base=then, guard=tidy(t.mul(factor.guard, condition)))
            yield from each(base=otherwise, guard=tidy(t.mul(factor.guard, t.sub(t.ONE, condition))))
            return
    if fold and fold.kind == "prod_over":
        folds, body = within(fold)
        yield from each(base=body, folds=folds)
        return
    bound = [part for part in t.factors(exponent) if name in p.names(part) or mentions(part, OWN)]
    if len(bound) == 1 and (base == E or name not in p.names(base)):
        scale, summed = t.mul(*(part for part in t.factors(exponent) if part is not bound[0])), p.as_fold(bound[0])
        if t.tag(bound[0]) == "add" and (base == E or t.contains(bound[0], "sum_over")):
            yield from (found for part in t.summands(bound[0]) for found in each(exponent=tidy(t.mul(scale, part))))
            return
        if summed and summed.kind == "sum_over":
            folds, body = within(summed.apart_from(base))
            yield from each(exponent=tidy(t.mul(scale, body)), folds=folds)
            return
    yield factor


def owned(factor: Factor, subscripts: tuple[Term, ...], indices: tuple[Term, ...]) -> Factor:
    """The part of a factor in which these subscripts are those indices."""
    waiting = list(zip(subscripts, indices, strict=True))
    while waiting:
        subscript, index = waiting.pop(0)
        condition = tidy(t.eq(subscript, index))
        for number, fold in enumerate(factor.folds):
            if element := solved(condition, fold.index):
                others = (*factor.folds[:number], *factor.folds[number + 1 :])
                table = {fold.index: element}
                factor = replace(factor, folds=others, guard=t.mul(admitted(fold, element), factor.guard)).put(table)
                break
        else:
            table = {subscript: index} if p.as_item(subscript) else {}
            base, exponent = (tidy(p.put(part, table)) for part in (factor.base, factor.exponent))
            factor = Factor(base, exponent, factor.folds, tidy(t.mul(factor.guard, condition)))
            table = {}
        waiting = [(tidy(p.put(each, table)), its_index) for each, its_index in waiting]
    return factor


def isolated(term: Term, name: str, indices: tuple[Term, ...], false: frozenset[Term] = frozenset()) -> Term:
    """The term with the entry at these indices written as `OWN`. The conditions in `false` are known not to hold.

    No bound index may hide another, as after `p.numbered`.
    """

    def doubts(found: p.Item) -> list[Term]:
        conditions = [tidy(t.eq(a, b)) for a, b in zip(found.subscripts, indices, strict=False)]
        return [t.ZERO] if t.ZERO in conditions or not false.isdisjoint(conditions) else conditions

    if name not in p.names(term):
        return term
    fold = p.as_fold(term)
    if fold is None:
        term = t.rebuild(term, lambda part: isolated(part, name, indices, false))
        found = p.as_item(term)
        return tidy(t.if_else(t.mul(*doubts(found)), OWN, term)) if found and found.name == name else term
    fold = fold.apart_from(*indices)
    in_scope = p.free_indices(term) | {fold.index, *indices}
    join = t.add if fold.kind == "sum_over" else t.mul
    for found in (found for found in p.items(fold.body) if found.name == name):
        for condition, subscript, index in zip(doubts(found), found.subscripts, indices, strict=False):
            if mentions(condition, fold.index) and p.free_indices(condition) <= in_scope:
                if element := solved(condition, fold.index):
                    here = t.if_else(admitted(fold, element), p.at(fold.body, fold.index, element), fold.neutral)
                    others = fold._replace(skipped=(*fold.skipped, element))
                    return join(
                        isolated(tidy(here), name, indices, false),
                        isolated(others.term, name, indices, false | {condition}),
                    )
                body = p.put(fold.body, {subscript: index})
                own = fold._replace(body=t.if_else(condition, body, fold.neutral))
                others = fold._replace(body=t.if_else(condition, fold.neutral, fold.body))
                return join(
                    isolated(own.term, name, indices, false), isolated(others.term, name, indices, false | {condition})
                )
    parts = (isolated(part, name, indices, false) for part in (fold.body, *fold.limits))
    return t.node(fold.kind, fold.index, *parts)


def condensed(factor: Factor, target: Term) -> list[Factor]:
    """A product whose terms change with the target at a few elements only, as an unchanged one and those changes."""
    return factors_of(_condensed(factor.folds, tidy(factor.body), target))


def _condensed(folds: tuple[p.Fold, ...], body: Term, target: Term) -> Term:
    in_scope = p.free_indices(body)
    body = p.numbered(body, {*in_scope, *(fold.index for fold in folds)})
    conditions = [part for part in t.walk(body) if t.tag(part) == "eq" and p.free_indices(part) <= in_scope]
    for condition in sorted(conditions, key=lambda each: not mentions(each, target)) if mentions(body, target) else ():
        for fold in folds:
            element = solved(condition, fold.index)
            off = element and tidy(p.put(body, {condition: t.ZERO}))
            if element and off and off != t.ZERO and (mentions(condition, target) or not mentions(off, target)):
                change = t.if_else(admitted(fold, element), p.at(t.div(body, off), fold.index, element), t.ONE)
                others = tuple(each for each in folds if each is not fold)
                return t.mul(_condensed(folds, off, target), _condensed(others, tidy(change), target))
    return under(folds, body, "prod_over")


def written_out(term: Term, element: Term) -> Term:
    """With the term at this element taken out of each sum and product that tests for it."""
    if not any(t.tag(part) == "eq" and element in t.children(part) for part in t.walk(term)):
        return term
    fold = p.as_fold(term)
    if fold is None:
        return t.rebuild(term, lambda part: written_out(part, element))
    fold = fold.apart_from(element)
    if not any(solved(part, fold.index) == element for part in t.walk(fold.body) if t.tag(part) == "eq"):
        return fold._replace(body=written_out(fold.body, element)).term
    here = tidy(t.if_else(admitted(fold, element), p.at(fold.body, fold.index, element), fold.neutral))
    others = tidy(fold._replace(skipped=(*fold.skipped, element)).term)
    return (t.add if fold.kind == "sum_over" else t.mul)(written_out(here, element), written_out(others, element))
