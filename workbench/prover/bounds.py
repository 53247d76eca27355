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
        last = any(part[0] == "at" and part[1] in vectors and part[2] == t.SIZE for part in t.walk(summand))
        return (t.ZERO if last else summand), t.ZERO

    found = dict.fromkeys(_changed(density, change, vectors) for change in (apart, bounded, squares, unpinned))
    return (pair for pair in found if pair[0] != density)


def _changed(density: Term, change: Change, vectors: set[str]) -> tuple[Term, Term]:
    """A factor that joins coordinates, and is no exponential, is taken to be at most 1."""
    if density[0] == "mul":
        simpler, bounds = zip(*(_changed(factor, change, vectors) for factor in density[1:]), strict=True)
        return t.mul(*simpler), t.mul(*bounds)
    if density[0] == "prod":
        each, bound = _changed(density[1], change, vectors)
        return (("prod", each, *density[2:]), ("prod", bound, *density[2:]))
    if density[0] == "exp":
        kept, bounds = zip(*map(change, _expanded(density[1], vectors)), strict=True)
        return ("exp", t.add(*kept)), ("exp", t.add(*bounds))
    return (t.ONE if _joins(density, vectors) else density), t.ONE


def _expanded(term: Term, vectors: set[str]) -> list[Term]:
    """Its summands, with any factor that is free of the vectors multiplied in."""
    varying = [factor for factor in t.factors(term) if t.names(factor) & vectors]
    if len(varying) != 1 or varying[0][0] != "add":
        return [term]
    weight = [factor for factor in t.factors(term) if factor is not varying[0]]
    return [t.mul(*weight, part) for summand in varying[0][1:] for part in _expanded(summand, vectors)]


def _joins(term: Term, vectors: set[str]) -> bool:
    if not t.names(term) & vectors:
        return False
    if term[0] in ("mul", "add"):
        return any(_joins(part, vectors) for part in term[1:])
    own = all(part[2] == t.INDEX for part in t.walk(term) if part[0] == "at" and part[1] in vectors)
    return not (own and (term[0] in ("sum", "prod") or t.has_index(term)))


def _ceiling(spec: Spec, term: Term, drawn: set[str]) -> Term | None:
    """Of the absolute value, if the form of the term shows one."""
    op = term[0]
    if not t.names(term) & drawn:
        return ("abs", term)
    if op in _AT_MOST:
        return _AT_MOST[op]
    if op in ("var", "at"):
        domain = spec[term[1]].domain
        ends = [end for end in (domain.low, domain.total or domain.high) if end and not t.names(end) & drawn]
        return t.at_index(("max", ("abs", ends[0]), ("abs", ends[1])), term[-1]) if len(ends) == 2 else None
    fixed = {"sum": 2, "prod": 2, "pow": 2 if op == "pow" and (t.number(term[2]) or 0) > 0 else 0}
    count = len(term) if op in ("add", "mul", "abs", "exp", "max", "min") else fixed.get(op, 0)
    parts = [_ceiling(spec, part, drawn) for part in term[1:count]]
    return ("max" if op == "min" else op, *parts, *term[count:]) if parts and all(parts) else None


def _by_squares(summand: Term, vectors: set[str]) -> Term | None:
    """A multiple of the sum of x[i]*x[i - 1], by u*v <= (u**2 + v**2)/2. One more square makes the ends alike."""
    totals = [factor for factor in t.factors(summand) if t.names(factor) & vectors]
    pair = t.factors(totals[0][1]) if len(totals) == 1 and totals[0][0] == "sum" else ()
    if len(pair) != 2 or any(part[0] != "at" for part in pair):
        return None
    squares = [t.power(part, t.num(2)) for part in (*pair, ("at", pair[0][1], t.SIZE))]
    weight = ("abs", t.replace(summand, {totals[0]: ("num", 1, 2)}))
    return t.mul(weight, t.add(("sum", t.add(*squares[:2]), *totals[0][2:]), squares[2]))
