"""Simpler densities that may be upper bounds of a density, which then has finite mass if they have."""

from collections.abc import Callable, Iterator

from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

_AT_MOST = dict.fromkeys(("cos", "sin", "erf", "eq", "gt", "ge", "sign"), t.ONE) | {"atan": t.num(2)}
Change = Callable[[Term], tuple[Term, Term]]  # of a summand of the logarithm: what stays of it, and a bound of the rest


def upper_bounds(spec: Spec, density: Term, drawn: set[str]) -> Iterator[tuple[Term, Term]]:
    """Pairs of a simpler density, and the factor by which it may fall short."""
    vectors = {name for name in drawn if spec[name].shape != "scalar"}

    def apart(summand: Term) -> tuple[Term, Term]:
        return (t.ZERO if _joins(summand, vectors) else summand), t.ZERO

    def bounded(summand: Term) -> tuple[Term, Term]:
        most = _ceiling(spec, summand, drawn)
        return (t.ZERO, most) if most else apart(summand)

    def squares(summand: Term) -> tuple[Term, Term]:
        most = _by_squares(summand, vectors)
        return (most, t.ZERO) if most else bounded(summand)

    def unpinned(summand: Term) -> tuple[Term, Term]:
        last = any(t.at(name, t.SIZE) in t.walk(summand) for name in vectors)
        return (t.ZERO if last else summand), t.ZERO

    found = dict.fromkeys(_changed(density, change, vectors) for change in (apart, bounded, squares, unpinned))
    return (pair for pair in found if pair[0] != density)


def _changed(density: Term, change: Change, vectors: set[str]) -> tuple[Term, Term]:
    """A factor that joins coordinates, and is no exponential, is taken to be at most 1."""
    match density:
        case ("mul", *factors):
            simpler, bounds = zip(*(_changed(factor, change, vectors) for factor in factors), strict=True)
            return t.mul(*simpler), t.mul(*bounds)
        case ("prod", body, start, stop):
            each, bound = _changed(body, change, vectors)
            return t.fold("prod", each, start, stop), t.fold("prod", bound, start, stop)
        case ("exp", exponent):
            kept, bounds = zip(*map(change, _expanded(exponent, vectors)), strict=True)
            return t.exp(t.add(*kept)), t.exp(t.add(*bounds))
    return (t.ONE if _joins(density, vectors) else density), t.ONE


def _expanded(term: Term, vectors: set[str]) -> list[Term]:
    """Its summands, with any factor that is free of the vectors multiplied in."""
    varying = [factor for factor in t.factors(term) if t.names(factor) & vectors]
    if len(varying) != 1 or t.tag(varying[0]) != "add":
        return [term]
    weight = [factor for factor in t.factors(term) if factor is not varying[0]]
    return [t.mul(*weight, part) for summand in t.summands(varying[0]) for part in _expanded(summand, vectors)]


def _joins(term: Term, vectors: set[str]) -> bool:
    """Whether a term uses two coordinates at once, or one by its position."""
    if not t.names(term) & vectors:
        return False
    if t.tag(term) in ("mul", "add"):
        return any(_joins(part, vectors) for part in t.children(term))
    used = [part for part in t.walk(term) if t.tag(part) == "at" and t.name_of(part) in vectors]
    is_own = all(part == t.at(t.name_of(part)) for part in used)
    return not (is_own and (t.tag(term) in ("sum", "prod") or t.has_index(term)))


def _ceiling(spec: Spec, term: Term, drawn: set[str]) -> Term | None:
    """A bound on the absolute value, if the form of the term shows one."""
    tag, parts = t.tag(term), t.children(term)
    if not t.names(term) & drawn:
        return t.node("abs", term)
    if tag in _AT_MOST:
        return _AT_MOST[tag]
    if tag in ("var", "at"):
        domain = spec[t.name_of(term)].domain
        ends = [end for end in (domain.low, domain.total or domain.high) if end and not t.names(end) & drawn]
        largest = t.node("max", *(t.node("abs", end) for end in ends))
        return t.at_index(largest, parts[0] if parts else t.INDEX) if len(ends) == 2 else None
    grows_with_its_first_part = tag in ("sum", "prod") or (tag == "pow" and (t.number(parts[1]) or 0) > 0)
    count = len(parts) if tag in ("add", "mul", "abs", "exp", "max", "min") else int(grows_with_its_first_part)
    bounds = [bound for part in parts[:count] if (bound := _ceiling(spec, part, drawn))]
    return t.node("max" if tag == "min" else tag, *bounds, *parts[count:]) if len(bounds) == count > 0 else None


def _by_squares(summand: Term, vectors: set[str]) -> Term | None:
    """Bound a multiple of the sum of x[i]*x[i - 1], by u*v <= (u**2 + v**2)/2. One more square makes the ends alike."""
    match [factor for factor in t.factors(summand) if t.names(factor) & vectors]:
        case [("sum", body, start, stop) as total] if list(map(t.tag, t.factors(body))) == ["at", "at"]:
            first, second = t.factors(body)
            *squares, last = (t.power(part, t.num(2)) for part in (first, second, t.at(t.name_of(first), t.SIZE)))
            weight = t.node("abs", t.replace(summand, {total: t.HALF}))
            return t.mul(weight, t.add(t.fold("sum", t.add(*squares), start, stop), last))
    return None
