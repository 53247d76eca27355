"""The factors of a density that hold one entry of a variable, in the form in which the model states them."""

from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term


def of_one_entry(density: Term, names: tuple[str, ...], indices: tuple[Term, ...]) -> Term:
    """Without some factors that are free of the variables' entries at these indices. What cannot be split stays."""
    return p.numbered(_kept(p.numbered(density, indices), frozenset(names), indices), indices)


def _kept(term: Term, names: frozenset[str], indices: tuple[Term, ...]) -> Term:
    if names.isdisjoint(p.names(term)):
        return t.ONE
    fold = p.as_fold(term)
    if t.tag(term) == "mul" and not any(t.tag(part) in ("column", "transpose") for part in t.factors(term)):
        return t.mul(*(_kept(part, names, indices) for part in t.factors(term)))
    if fold is None or fold.kind != "prod_over":
        return term
    places = {entry.subscripts[: len(indices)] for entry in p.items(term) if entry.name in names}
    (place,) = places if len(places) == 1 else [()]
    if fold.index in place and fold.is_whole:
        return _kept(p.put(fold.body, {fold.index: indices[place.index(fold.index)]}), names, indices)
    used = frozenset[Term]().union(*map(p.free_indices, place))
    is_chosen_here = fold.index in used and used <= p.free_indices(fold.body)
    if not is_chosen_here or any(names & p.names(subscript) for subscript in place):
        return fold._replace(body=_kept(fold.body, names, indices)).term
    tests = [t.eq(subscript, index) for subscript, index in zip(place, indices, strict=True) if subscript != index]
    body = fold.body
    for name in sorted(names):
        body = _at(body, name, indices)
    return fold._replace(body=t.if_else(t.mul(*tests), _kept(body, names, indices), t.ONE)).term


def _at(term: Term, name: str, indices: tuple[Term, ...]) -> Term:
    """With every entry of the variable taken at these indices."""
    return p.with_entries(term, name, lambda own: p.item(name, *indices, *own[len(indices) :]), *indices)
