"""Sums over the items that have some label, recognised wherever they recur so that each can have one name."""

from dataclasses import dataclass

from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term

_FIRST_PARAMETER = 500  # as the number of an index, past those that formulas bind


@dataclass(frozen=True)
class Tally:
    """A sum with `parameters`, which are indices. Two sums that differ only in their arguments have one tally."""

    term: Term
    parameters: tuple[Term, ...]
    is_count: bool


@dataclass(frozen=True)
class Use:
    """The tally at these arguments, over all elements but the `skipped`."""

    tally: Tally
    arguments: tuple[Term, ...]
    skipped: tuple[Term, ...] = ()


def guarded(fold: p.Fold) -> tuple[list[Term], Term]:
    """The conditions under which an element contributes to a sum or a product, and what it contributes."""
    neutral = t.ZERO if fold.kind == "sum_over" else t.ONE
    match fold.body:
        case ("if", condition, then, otherwise) if otherwise == neutral and all(map(_is_test, t.factors(condition))):
            conditions, rest = guarded(fold._replace(body=then))
            return [*t.factors(condition), *conditions], rest
        case ("pow", base, exponent) if neutral == t.ONE and all(map(_is_test, t.factors(exponent))):
            return list(t.factors(exponent)), base
    conditions = [part for part in t.factors(fold.body) if neutral == t.ZERO and _is_test(part)]
    return conditions, t.mul(*(part for part in t.factors(fold.body) if part not in conditions))


def _is_test(term: Term) -> bool:
    return t.tag(term) in ("eq", "ne", "gt", "ge")


def block_sizes(spec: JointSpec, blocks: str) -> Tally:
    partition = spec.plate(blocks).partition
    (item,) = spec[partition].indices
    use = use_of(spec, p.total(item, t.eq(p.item(partition, item), p.index(blocks))))
    assert use is not None
    return use.tally


def use_of(spec: JointSpec, term: Term) -> Use | None:
    """None unless the term adds something up over the elements whose labels have given values."""
    fold = p.as_fold(term)
    if fold is None or fold.kind != "sum_over":
        return None
    arguments: dict[Term, Term] = {}

    def parameter(plate: str, argument: Term) -> Term:
        name = p.index(plate, _FIRST_PARAMETER + len(arguments))
        arguments[name] = argument
        return name

    def abstracted(fold: p.Fold, bound: frozenset[Term]) -> Term:
        conditions, rest = guarded(fold)
        matches = [_match(spec, condition, bound) for condition in conditions]
        labels = sorted(filter(None, matches), key=lambda match: _rank(spec, match[0]))
        others = [condition for condition, match in zip(conditions, matches, strict=True) if match is None]
        tests = [t.eq(label, parameter(spec.sort_of(label), value)) for label, value in labels]
        if (inner := p.as_fold(rest)) and inner.kind == "sum_over":
            rest = abstracted(inner, bound | {inner.index})
        return fold._replace(body=t.mul(*tests, *others, rest)).term

    whole = abstracted(fold._replace(skipped=()), frozenset([fold.index]))
    if not arguments:
        return None
    for index in (part for part in dict.fromkeys(t.walk(whole)) if part in p.free_indices(whole) - set(arguments)):
        same = next((name for name, argument in arguments.items() if argument == index), None)
        whole = p.put(whole, {index: same or parameter(p.plate_of(index), index)})
    tally = Tally(p.numbered(whole), tuple(arguments), _only_counts(whole))
    return Use(tally, tuple(arguments.values()), fold.skipped)


def _match(spec: JointSpec, condition: Term, bound: frozenset[Term]) -> tuple[Term, Term] | None:
    """A label that changes within the sum, and the value, which does not, that the condition asks of it."""
    sides = t.children(condition) if t.tag(condition) == "eq" else []
    for label, value in zip(sides, reversed(sides), strict=True):
        is_label = p.as_item(label) is not None and spec.sort_of(label)
        if is_label and p.free_indices(label) & bound and not p.free_indices(value) & bound:
            return label, value
    return None


def _rank(spec: JointSpec, label: Term) -> tuple[int, bool]:
    """Labels come in the order of their plates. Of two in a sequence, the earlier comes first."""
    plates = [plate.name for plate in spec.plates]
    is_behind = any(t.tag(part) == "num" and (t.number(part) or 0) < 0 for part in t.walk(label))
    return plates.index(spec.sort_of(label)), not is_behind


def _only_counts(term: Term) -> bool:
    fold = p.as_fold(term)
    return term == t.ONE if fold is None or fold.kind != "sum_over" else _only_counts(guarded(fold)[1])
