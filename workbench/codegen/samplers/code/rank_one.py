"""Finds that one item changes a cached matrix by a multiple of one square, so that its factor can be corrected."""

from typing import NamedTuple

from workbench.codegen.samplers.code.vocabulary import Stage, Table, Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.completing import factored, one_square
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term


class Square(NamedTuple):
    """The change is weight * vector * vector'. The group has `members` items before it."""

    weight: Term
    vector: Term
    members: Term


def square_of_a_move(words: Vocabulary, table: Table, item: Term, sign: Term) -> Square | None:
    """The change when the item joins (a sign of 1) or leaves (-1) the group at the table's one axis."""
    if t.tag(table.term) != "factor" or len(table.axes) != 1:
        return None
    (row, column), entry = n.entries_of(t.children(words.formulas[table.name])[0], 2)
    counts: list[Term] = []

    def moved(term: Term) -> Term:
        found = p.as_item(term)
        own = words.tables.get(found.name) if found else None
        if not found or not own or own.stage <= Stage.STEP:
            return n.mapped(term, moved)
        places = dict(zip(own.axes, found.subscripts, strict=True))
        if own.tally is None:  # a mean
            size, total = p.items(own.term)
            count = p.put(p.item(size.name, *size.subscripts), places)
            change = n.sub(moved(whole := p.item(total.name, *found.subscripts)), whole)
            return t.div(t.add(t.mul(term, count), change), t.add(count, sign))
        if sum(place not in own.axes for place in own.tally.places) != 1 or own.key is None:
            raise n.NoSampler("the item belongs to one of several groups")
        at_item = places | {own.tally.index: item, own.tally.places[own.key]: found.subscripts[own.key]}
        change = t.mul(sign, p.put(own.term, at_item))
        members = p.put(own.tally.count, at_item) if own.tally.count else None
        counts.extend([members] if members else [term] if own.term == t.ONE else [])
        return t.add(term, t.mul(change, t.div(members, t.add(members, sign))) if members else change)

    try:
        change = factored(n.sub(n.tidy(moved(entry)), entry), words.signs)
    except n.NoSampler:
        return None
    found = one_square(change, row, column)
    return Square(found[0], n.array_of([row], found[1]), counts[0]) if found and counts else None
