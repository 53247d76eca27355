"""Sums over items, rewritten in statistics: counts, totals and centred moments by group, free of all else."""

from dataclasses import dataclass
from typing import NamedTuple

from workbench.algebra.like_parts import coefficient
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coordinates import COORDINATES
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term

_PLAIN = {"add", "mul", "num", "item", "index", "label", "eq", "gt", "ge", "extent", "deviations"}


class Selector(NamedTuple):
    """The factor of a sum that admits the items whose `label` is `key`."""

    label: Term
    key: Term


def selector(factor: Term, index: Term) -> Selector | None:
    match factor:
        case ("eq", left, right) if n.plate_of_element(left) == n.plate_of_element(right):
            for label, key in ((left, right), (right, left)):
                if t.tag(label) == "label" and n.uses(label, index) and not n.uses(key, index):
                    return Selector(label, key)
    return None


def is_statistic(term: Term) -> bool:
    fold = p.as_fold(term)
    return fold is not None and any(selector(factor, fold.index) for factor in t.factors(fold.body))


@dataclass(frozen=True)
class Separation:
    """`moving` is a discrete variable whose entries change one by one, at the indices `unit`."""

    spec: JointSpec
    moving: str = ""
    unit: tuple[Term, ...] = ()

    def __call__(self, term: Term) -> Term:
        return n.mapped(term, self, self._sum)

    def is_latent(self, term: Term) -> bool:
        return not p.names(term).isdisjoint(self.spec.latent)

    def is_kept_up(self, fold: p.Fold) -> bool:
        """Whether a change of one entry changes one term of the sum, which can then be taken out and put back."""
        entries = {found.subscripts for found in p.items(fold.body) if found.name == self.moving}
        if len(entries) != 1 or fold.kind != "sum_over" or self.moving in p.names(t.add(*fold.limits)):
            return False
        (subscripts,) = entries
        own = [f for f in t.factors(fold.body) if self.moving in p.names(f)]
        is_keyed = all(selector(factor, fold.index) for factor in own)
        is_plain = all(t.tags_in(factor) <= _PLAIN for factor in own) and not self.spec.is_partition(self.moving)
        is_local = len(set(subscripts)) == len(subscripts) and set(subscripts) <= p.free_indices(fold.body)
        is_steady = all(t.tags_in(f) <= _PLAIN or not self.is_latent(f) for f in t.factors(fold.body))
        return fold.index in subscripts and is_local and is_steady and (is_keyed or is_plain)

    def _sum(self, fold: p.Fold) -> Term:
        if fold.kind == "prod_over":
            return n.closed(fold)
        return n.add(*(self._part(part) for part in t.summands(n.summed(fold))))

    def _part(self, term: Term) -> Term:
        """Of a product, the sums that `summed` has just made."""
        factors = []
        for factor in t.factors(term):
            fold = p.as_fold(factor)
            if t.tag(factor) == "add":
                factors.append(n.add(*map(self._part, t.summands(factor))))
            else:
                is_open = fold and fold.kind == "sum_over" and fold.plate != COORDINATES
                factors.append(self._product(n.opened(fold)) if fold and is_open else factor)
        return n.mul(*factors)

    def _product(self, fold: p.Fold) -> Term:
        """A sum of one product, every factor of which uses the index."""
        groups, rest = n.split(t.factors(fold.body), lambda factor: selector(factor, fold.index))
        keys = dict(found for factor in groups if (found := selector(factor, fold.index)))
        body = n.mul(*rest)
        if t.contains(body, "deviations"):
            return n.closed(fold)
        if (keyed := n.put(body, keys)) != n.tidy(body):
            return self(fold._replace(body=t.mul(*groups, keyed)).term)
        if fold.skipped and fold.skipped[0] in self.unit and self.is_kept_up(fold):
            others = fold._replace(skipped=fold.skipped[1:])
            own = n.put(t.mul(others.admits, fold.body), {fold.index: fold.skipped[0]})
            return n.sub(self._product(others), own)
        if (moments := self._centred(fold, groups, rest)) is not None:
            return moments
        if label := self._known_label(body, fold.index):
            group = n.new_index(n.plate_of_element(label))
            return self(p.total(group, fold._replace(body=t.mul(t.eq(label, group), fold.body)).term))
        for factor in rest:
            beside = n.mul(*groups, *(other for other in rest if other != factor))
            if t.tag(factor) == "add" and (self.is_latent(factor) or t.contains(factor, "eq")):
                return self._sum(fold._replace(body=n.add(*(n.mul(beside, part) for part in t.summands(factor)))))
            if (inner := p.as_fold(factor)) and self._is_worth_swapping(fold, inner := n.opened(inner), beside):
                return n.summed(inner._replace(body=self._sum(fold._replace(body=n.mul(beside, inner.body)))))
        return n.closed(fold)

    def _is_worth_swapping(self, outer: p.Fold, inner: p.Fold, others: Term) -> bool:
        """So if the outer sum, taken first, is one of data alone, as for a Gram matrix."""
        latent = [factor for factor in t.factors(inner.body) if self.is_latent(factor)]
        is_apart = not any(n.uses(term, outer.index) for term in (*latent, *inner.limits))
        has_constants = not all(n.uses(factor, outer.index) for factor in t.factors(inner.body))
        is_of_data = not any(self.is_latent(f) and not selector(f, outer.index) for f in t.factors(others))
        return inner.kind == "sum_over" and has_constants and is_apart and is_of_data

    def _known_label(self, body: Term, index: Term) -> Term | None:
        """The one known label through which alone the latent variables of a polynomial depend on the item."""
        latent = [p.item(name, *places) for name, places in p.items(body) if name in self.spec.latent]
        places = {place for item in latent for place in t.children(item) if n.uses(place, index)}
        label = places.pop() if len(places) == 1 else t.ZERO
        return label if t.tag(label) == "label" and not self.is_latent(label) and _is_quadratic(body, label) else None

    def _centred(self, fold: p.Fold, groups: list[Term], rest: list[Term]) -> Term | None:
        """The sum of (u + a)(v + b), where u and v are one function of the data, as scatter + count (..)(..)."""
        match rest:
            case [("pow", base, n.TWO)]:
                rest = [base, base]
        if len(rest) != 2 or not fold.is_whole:
            return None
        halves = [n.split(t.summands(factor), lambda part: n.uses(part, fold.index)) for factor in rest]
        varying, shifts = [n.add(*own) for own, _ in halves], [n.add(*others) for _, others in halves]
        (a, u), (b, v) = map(coefficient, varying)
        is_shifted = shifts != [t.ZERO, t.ZERO]
        is_steady = not self.is_latent(u) or (groups and self.moving not in p.names(u) and t.tag(u) == "item")
        if p.names(u) != p.names(v) or not is_steady or not (groups or is_shifted) or t.contains(u, "eq", "label"):
            return None

        def total(*factors: Term) -> Term:
            return n.summed(fold._replace(body=n.mul(*groups, *factors)))

        means = [t.node("mean", n.closed(fold._replace(body=n.mul(*groups, each))), total()) for each in (u, v)]
        gaps = [n.add(n.mul(t.num(w), mean), shift) for w, mean, shift in zip((a, b), means, shifts, strict=True)]
        return n.add(n.mul(t.num(a * b), total(n.tidy(t.node("deviations", u, v)))), n.mul(total(), *gaps))


def _is_quadratic(body: Term, label: Term) -> bool:
    """Whether the entries at a label and the other data of an item are mixed only in products and in squares."""
    match body:
        case ("add" | "mul", *parts):
            return all(_is_quadratic(part, label) for part in parts)
        case ("pow", base, n.TWO):
            return _is_quadratic(base, label)
    return label not in t.walk(body) or not n.uses(t.replace(body, {label: t.ONE}), *p.free_indices(label))


def merged(term: Term) -> Term:
    """With the sums over one plate in each sum of terms made one, so that their terms can cancel."""
    term = n.mapped(term, merged, n.closed)
    bodies: dict[str, list[tuple[p.Fold, Term]]] = {}
    parts = []
    for part in t.summands(term):
        sums, weight = n.split(t.factors(part), lambda factor: t.tag(factor) == "sum_over" and not is_statistic(factor))
        fold = p.as_fold(sums[0]) if len(sums) == 1 else None
        if fold and fold.is_whole and not any(t.tag(factor) == "deviations" for factor in t.factors(fold.body)):
            bodies.setdefault(fold.plate, []).append((fold, n.mul(*weight)))
        else:
            parts.append(part)
    for plate, folds in bodies.items():
        index = n.new_index(plate)
        body = n.add(*(n.mul(weight, n.put(fold.body, {fold.index: index})) for fold, weight in folds))
        is_alone = len(folds) == 1
        parts.append(n.mul(folds[0][1], folds[0][0].term) if is_alone else n.closed(n.over(index, body)))
    return n.add(*parts) if bodies else term
