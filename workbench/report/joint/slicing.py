"""The factors of a density that hold one entry of a variable, in the form in which the model states them."""

from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term


def of_one_entry(density: Term, name: str, indices: tuple[Term, ...]) -> Term:
    """The density without some factors that are free of `name[indices]`. What cannot be split stays whole."""
    return p.numbered(_kept(p.numbered(density, indices), name, indices), indices)


def _kept(term: Term, name: str, indices: tuple[Term, ...]) -> Term:
    if name not in p.names(term):
        return t.ONE
    fold = p.as_fold(term)
    if t.tag(term) == "mul" and not any(t.tag(part) in ("column", "transpose") for part in t.factors(term)):
        return t.mul(*(_kept(part, name, indices) for part in t.factors(term)))
    if fold is None or fold.kind != "prod_over":
        return term
    places = {entry.subscripts[: len(indices)] for entry in p.items(term) if entry.name == name}
    (place,) = places if len(places) == 1 else [()]
    if fold.index in place and fold.is_whole:
        return _kept(p.put(fold.body, {fold.index: indices[place.index(fold.index)]}), name, indices)
    used = frozenset[Term]().union(*map(p.free_indices, place))
    body = _kept(fold.body, name, indices)
    is_chosen_here = fold.index in used and used <= p.free_indices(fold.body)
    if not is_chosen_here or any(name in p.names(each) for each in place) or name not in p.names(body):
        return fold._replace(body=body).term
    tests = [t.eq(subscript, index) for subscript, index in zip(place, indices, strict=True) if subscript != index]
    body = p.with_entries(fold.body, name, lambda own: p.item(name, *indices, *own[len(indices) :]), *indices)
    return fold._replace(body=t.if_else(t.mul(*tests), _kept(body, name, indices), t.ONE)).term
