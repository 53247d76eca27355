"""The conditions under which the nodes that only some index systems and laws have (see `operators.py`) have a meaning.

The kernel's evaluator knows none of these nodes, so code that does not expect one stops at it. To validate a formula,
`plain` checks each such node and puts an ordinary term in its place.
"""

from workbench.syntax import terms as t
from workbench.syntax.counts import at_risk, law_of_count
from workbench.syntax.errors import ModelError
from workbench.syntax.kinds import system_of
from workbench.syntax.operators import Fold, of_kind
from workbench.syntax.spec import ADD, LEFT, RIGHT, Domain, Listing, Spec, Variable
from workbench.syntax.terms import INDEX, ONE, PARENT, ZERO, Term

_EXTENSIONS = of_kind("extension")
ORDER = t.ORDER
LARGEST_SET = 4  # of vertices in one term
LARGEST_START = 3  # of a product over the numbers of the blocks
MOST_POINTS = 20_000  # in a user's system
_NON_NEGATIVE = Domain("real", ZERO, None, False, True)
CYCLE_CODE, INVERSION_CODE = Domain("integer", ONE, INDEX), Domain("integer", ZERO, t.add(INDEX, t.MINUS_ONE))

_SIDE = t.add(INDEX, t.mul(t.num(-2), PARENT), ONE)  # 1 for a left child, 2 for a right one
_HOMES = {"path": "Trees", "pairs": "Graphs", "vertices": "Graphs", "blocks": "SetPartitions", "ranking": "Rankings",
          "point": "System"}  # fmt: skip
_WHOLE = {"SetPartitions": "blocks", "System": "point"}  # systems with one such variable, and scalars


def coded_domain(code: str, name: str) -> Domain | None:
    """The domain that a code fixes."""
    reached = t.if_else(t.gt(INDEX, ONE), t.eq(t.at(name, PARENT), _SIDE), ONE)
    return {
        "path": Domain("integer", reached, t.mul(t.num(2), reached)),
        "blocks": Domain("integer", ONE),
        "ranking": INVERSION_CODE,
        "point": Domain("integer", ZERO),
    }.get(code)


def uses(spec: Spec, *operators: str) -> bool:
    return not spec.operators.isdisjoint(operators)


def draws_correlations(spec: Spec) -> bool:
    return any(variable.domain.kind == "correlation" for variable in spec.variables)


def on_plain_coordinates(spec: Spec, role: str) -> bool:
    """Whether a projection deletes or merges coordinates, and no formula has a term of a further system.

    If `role` names a law, the formulas of the other law do not matter.
    """
    if system_of(spec).enumerated or draws_correlations(spec):
        return False
    if not uses(spec, *_EXTENSIONS):
        return True
    ends = [end for variable in spec.variables for end in variable.domain.terms]
    formulas = [spec.laws[role].density, *ends] if role in spec.laws else spec.terms()
    return not any(t.contains(formula, *_EXTENSIONS) for formula in formulas)


def plain(spec: Spec, term: Term) -> Term:
    """An ordinary term that uses the same variables in the same places, and so has a meaning where this one does."""
    system = spec.system
    if system not in ("Graphs", "SetPartitions", "System") and t.tags_in(term).isdisjoint(_EXTENSIONS):
        return term
    match term:
        case ("order",) if system in ("Graphs", "SetPartitions"):
            return ONE
        case ("apply", _, _, _) if system == "SetPartitions":
            return ONE
        case ("sets", "sum" | "prod", count, body) if system == "Graphs" and 1 <= count <= LARGEST_SET:
            return _within_a_set(spec, body, count)
        case ("at", name, index) if spec[name].code == "vertices":
            if index not in (("end", 0, INDEX), ("end", 1, INDEX)):
                raise ModelError(f"{name} is on the vertices: its subscript is one of D.ends, or a vertex of a set")
            return spec[name].term
        case ("sum" | "prod" as fold, body, start, ("size",)) if system == "SetPartitions":
            return _without_positions(spec, fold, body, start)
        case ("inversions" | "cycles", permutation) if _is_permutation(spec, permutation):
            return t.fold("sum", permutation)
        case ("ranked", ("column", ("at", ranking, t.INDEX)), place) if spec[ranking].code == "ranking":
            return t.at(ranking, place)
        case ("at", name, ("ranked", _, place) as item):
            return t.mul(t.at(name, place), plain(spec, item))
        case ("sum" | "prod" as fold, body, t.INDEX, t.SIZE) if t.contains(body, "ranked"):  # from place i on
            return t.mul(INDEX, t.fold(fold, plain(spec, body)))
        case ("table", ("var", name), *rows) if spec.listing and spec[name].code == "point":
            if [len(t.children(row)) for row in rows] != list(map(len, spec.listing.points)):
                raise ModelError("a table needs one entry for each point")
            return t.node("add", *(plain(spec, entry) for row in rows for entry in t.children(row)))
        case ("var", name) if spec[name].code == "point":
            raise ModelError(f"a formula uses the point {name} through D.table")
        case ("gram", body, nugget, ("at", sites, ("i",))) if system in ("Subsets", "Prefixes"):
            _only_scalars(t.add(body, nugget), "a covariance function may use its two sites and scalars only")
            site = t.at(sites)
            return t.diag(t.add(t.replace(body, {LEFT: site, RIGHT: site}), nugget, site))
    return t.rebuild(term, lambda child: plain(spec, child))


def _without_positions(spec: Spec, fold: Fold, body: Term, start: Term) -> Term:
    """A sum or product over the blocks of a set partition, without the uses of i that do not depend on their order.

    A part that uses i but no block only counts the blocks, so the size may stand for its i.
    """
    parts = t.factors(body) if fold == "prod" else (body,)
    counting = [not t.contains(part, "at") for part in parts]
    if all(counting) and start in map(t.num, range(1, LARGEST_START + 1)):
        start = ONE
    kept = (t.at_index(part, t.SIZE) if counts else part for part, counts in zip(parts, counting, strict=True))
    return t.fold(fold, plain(spec, t.mul(*kept)), start)


def in_one_coordinate(term: Term) -> bool:
    """Whether a formula reads no coordinate but i."""
    at_i_only = all(t.children(part) == [INDEX] for part in t.walk(term) if t.tag(part) == "at")
    return at_i_only and not t.contains(term, *t.BINDERS, "matrix")


def plain_density(spec: Spec, role: str) -> Term:
    """The law's density or, for a law that has none, an ordinary term in its place."""
    law = spec.laws[role]
    if t.tag(law.density) not in ("levy", "laplace"):
        return law.density
    (body, argument), mass = t.children(law.density), spec[law.drawn[0]]
    if spec.system not in ("Partitions", "Subsets") or law.normalize or len(law.drawn) > 1:
        raise ModelError("a Levy density or a Laplace transform is for one vector, on Partitions or Subsets")
    if mass != Variable(mass.name, "vector", _NON_NEGATIVE) or mass.name in t.names(body):
        raise ModelError(f"{mass.name} must range over Interval(0, oo), merge by Add and stay out of the formula")
    if argument not in [v.term for v in spec.variables if v != mass]:
        raise ModelError("the argument of a Levy density or a Laplace transform is a variable of its own")
    own = spec[t.name_of(argument)]
    if any(own.name in t.names(term) for v in spec.variables for term in (*v.domain.terms, v.merge)):
        raise ModelError(f"{own.name} is the argument of the formula, and no domain or merge may use it")
    if t.tag(law.density) == "levy":
        _check_jumps(spec, role, own)
        return t.fold("sum", body)
    if role != "family" or own != Variable(own.name, "vector", _NON_NEGATIVE):
        raise ModelError("a Laplace transform makes a bare family, and its argument ranges over Interval(0, oo)")
    return body


def _check_jumps(spec: Spec, role: str, jump: Variable) -> None:
    kind, low, high = jump.domain.kind, jump.domain.low, jump.domain.high
    if role == "likelihood" or (jump.shape, kind, low) != ("scalar", "real", ZERO) or (high and not t.number(high)):
        raise ModelError("a Levy density makes a family or a prior, and its jump is a scalar from 0 to a number or oo")
    if jump.domain.atoms:
        raise ModelError("the jump of a Levy density ranges over an interval, without atoms")
    if not in_one_coordinate(spec.laws[role].density):
        raise ModelError("a Levy density is a formula in one coordinate")
    if role == "prior":
        _check_counts_of_atoms(spec, jump)


def _check_counts_of_atoms(spec: Spec, jump: Variable) -> None:
    """Refuse a likelihood or an update that does not fit a prior given by a Levy density."""
    law = spec.laws["likelihood"]
    problem = f"the likelihood of an atom is the density of one count, given {jump.name}"
    count = spec[law.drawn[0]]
    if count.shape == "vector":
        _check_censoring(spec, count)
    else:
        _only_scalars(law.density, problem)
    _only_scalars(count.domain.high or ONE, problem)
    one_count = len(law.drawn) == 1 and (count.domain.kind, count.domain.low) == ("integer", ZERO)
    given_the_jump = jump.name in spec.known and jump.name not in spec.closure([count.name])
    if law.normalize or not one_count or not given_the_jump:
        raise ModelError(problem)
    for rule in (spec.update or {}).values():
        if t.names(rule) & {jump.name, count.name} or t.contains(rule, "datamax", "datamin"):
            raise ModelError(
                "the update of a Levy density is that of the unseen atoms: it may use only data.size and sums of "
                "known variables"
            )


def _check_censoring(spec: Spec, count: Variable) -> None:
    """Refuse a count for each block, unless the blocks differ just in whether the observation is at risk."""
    risk, body = at_risk(spec), law_of_count(spec)
    problem = "a count for each block needs Subsets, a D.prod as its density, and one Binary vector for being at risk"
    if spec.system != "Subsets" or risk is None or risk.domain != Domain("integer", ZERO, ONE):
        raise ModelError(problem)
    if body == spec.laws["likelihood"].density or count.domain.total:
        raise ModelError(problem)
    _only_scalars(t.replace(body, {count.term: ONE, risk.term: ONE}), problem)
    if risk.name in spec.parameters("prior") or any(
        risk.name in spec.closure([v.name]) for v in spec.variables if v != risk
    ):
        raise ModelError(f"{risk.name} says who is at risk, so neither the prior nor a domain may use it")


def check_system(spec: Spec) -> None:
    """Refuse variables and formulas that the model's index system cannot have."""
    if draws_correlations(spec) and (spec.system not in ("Subsets", "Prefixes") or uses(spec, *_EXTENSIONS)):
        raise ModelError("a correlation matrix lies on Subsets or Prefixes, and its density is an ordinary formula")
    for variable in spec.variables:
        _check_code(spec, variable)
    if (spec.system == "System") != bool(spec.listing):
        raise ModelError("a listing of points belongs to a System")
    if spec.listing:
        _check_listing(spec.listing)
    if spec.system in _WHOLE:
        _check_whole(spec, _WHOLE[spec.system])
    if spec.listing and (spec.update is not None or any(map(t.uses_size, spec.terms()))):
        raise ModelError("on a System, formulas are made by D.table, and the update is derived at each index")


def _check_whole(spec: Spec, code: str) -> None:
    """Check a system whose family draws one coded variable. A law of scalars, such as a prior, may do without it."""
    own = tuple(v.name for v in spec.variables if v.code or v.shape != "scalar")
    law = spec.laws.get("family") or spec.laws["likelihood"]
    if (own or "family" not in spec.laws) and (law.drawn != own or [spec[name].code for name in own] != [code]):
        raise ModelError(f"on {spec.system}, a family draws one D.{code}, and the rest are scalars")
    if any(t.uses_size(end) or t.names(end) & set(own) for v in spec.variables for end in v.domain.terms):
        raise ModelError(f"on {spec.system}, a domain may not use the size or the D.{code}")
    for term in (*(law.density for law in spec.laws.values() if law.drawn != own), *(spec.update or {}).values()):
        if t.uses_size(t.replace(term, {part: ONE for part in t.walk(term) if t.tag(part) in t.OVER_DATA})):
            raise ModelError("the blocks are observed: a prior may use D.items, and an update data.sum(D.size)")


def _check_code(spec: Spec, variable: Variable) -> None:
    name, code = variable.name, variable.code
    if spec.system == "Graphs" and variable.shape != "scalar":
        if variable.shape == "matrix" or variable.domain.total:
            raise ModelError(f"{name}: on Graphs, a variable is a scalar, a D.vector or a D.vertices, with no total")
        if code == "vertices" and any(map(t.has_index, variable.domain.terms)):
            raise ModelError(f"{name}: the domain of a vertex variable may use scalars only")
    if code and (_HOMES.get(code) != spec.system or variable.shape != ("scalar" if code == "point" else "vector")):
        raise ModelError(f"{name}: {spec.system} has no variable of this kind")
    if variable.permutation and (code or (spec.system, variable.shape) != ("Permutations", "vector")):
        raise ModelError(f"{name}: the code of a permutation is a vector on Permutations")
    fixed = CYCLE_CODE if variable.permutation else coded_domain(code, name)
    if fixed and (variable.domain, variable.start, variable.initial, variable.merge) != (fixed, 1, None, ADD):
        raise ModelError(f"{name}: the domain of a {code or 'permutation'} variable is fixed")


def _check_listing(listing: Listing) -> None:
    count, above = len(listing.indices), {(fine, coarse) for fine, coarse, _ in listing.maps}
    if not 2 <= count == len(listing.points) or not all(listing.points) or sum(map(len, listing.points)) > MOST_POINTS:
        raise ModelError(f"a System has two or more indices, no empty space, and at most {MOST_POINTS} points in all")
    for fine, coarse, images in listing.maps:
        if not 0 <= coarse < fine < count:
            raise ModelError("list the indices of a System so that each comes after those below it")
        if len(images) != len(listing.points[fine]) or set(images) - set(range(len(listing.points[coarse]))):
            raise ModelError("a projector must take each point to a point")
    if len(above) < len(listing.maps) or any(
        (top, low) not in above for top, middle in above for low in range(middle) if (middle, low) in above
    ):
        raise ModelError("the order of the indices is not transitive")
    if any((count - 1, index) not in above for index in range(count - 1)):
        raise ModelError("the indices are not directed: the last must lie above all others")


def _is_permutation(spec: Spec, term: Term) -> bool:
    return any(term == v.term and (v.permutation or v.code == "ranking") for v in spec.variables)


def _only_scalars(term: Term, problem: str) -> None:
    if t.uses_size(term) or t.contains(term, "at", "i"):
        raise ModelError(problem)


def _within_a_set(spec: Spec, term: Term, count: int) -> Term:
    """The body of a sum over the sets of `count` vertices, with 1 for each variable on a vertex or a pair."""
    match term:
        case ("at", name, ("vertex", vertex)) if spec[name].code == "vertices" and vertex in range(count):
            return ONE
        case ("at", name, ("pair", a, b)) if spec[name].code == "pairs" and a != b and {a, b} <= set(range(count)):
            return ONE
        case ("at", name, _):
            raise ModelError(f"in a set, write x[u, v] for a pair of two vertices and b[u] for one; see {name}")
        case ("order",):
            return t.SIZE
    if t.tag(term) in ("sets", "i", *t.BINDERS):
        raise ModelError("a sum or product over sets of vertices may not contain another, or the index i")
    return t.rebuild(term, lambda child: _within_a_set(spec, child, count))


def item_counts(count: Term) -> list[Term]:
    """The spellings of the condition that the blocks hold as many items as there are coordinates."""
    totals = [t.fold("sum", body) for body in (t.mul(count, t.INDEX), t.mul(t.INDEX, count))]
    return [test for total in totals for test in (t.eq(total, t.SIZE), t.eq(t.SIZE, total))]


def has_multiplicities(spec: Spec) -> bool:
    """Whether a law is of the numbers of blocks of each size, as Ewens's formula is."""
    tests = {test for law in spec.laws.values() for test in item_counts(t.at(law.drawn[0]))}
    return spec.system == "Prefixes" and any(not tests.isdisjoint(t.walk(law.density)) for law in spec.laws.values())
