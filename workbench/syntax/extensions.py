"""The terms that some index systems and laws add, and the conditions under which each has a meaning.

("order",)                                Graphs: the number of vertices. SetPartitions: of items
("at", name, ("end", k, i))               a vertex variable at end k (0 or 1) of the pair i
("sets", "sum" | "prod", k, body)         over the sets of k vertices, which are ("vertex", 0) < ("vertex", 1) < ...
("at", name, ("vertex", a))               in there: a vertex variable, and
("at", name, ("pair", a, b))              a variable on the pair of two of those vertices
("inversions", k[i]), ("cycles", k[i])    Permutations, Rankings: the number of them, in the whole permutation
("table", x, ("row", ...), ...)           System: a formula for each point of each index
("gram", body, nugget, s[i])              the matrix of `body` at the sites u and v, plus `nugget` on its diagonal
("levy", intensity, jump)                 as a whole density: each coordinate is the sum of a Poisson process's points
("laplace", transform, s[i])              as a whole density: the expectation of exp(-dot(s, x))

The kernel's evaluator knows none of them, so code that does not expect one stops at it.
"""

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import ADD, LEFT, RIGHT, Domain, Listing, Spec, Variable
from workbench.syntax.terms import INDEX, ONE, PARENT, ZERO, Term

ORDER: Term = ("order",)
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
    reached = ("if", ("gt", INDEX, ONE), ("eq", ("at", name, PARENT), _SIDE), ONE)
    return {
        "path": Domain("integer", reached, t.mul(t.num(2), reached)),
        "blocks": Domain("integer", ONE),
        "ranking": INVERSION_CODE,
        "point": Domain("integer", ZERO),
    }.get(code)


def uses(spec: Spec, *operators: str) -> bool:
    return not spec.operators.isdisjoint(operators)


def plain(spec: Spec, term: Term) -> Term:
    """An ordinary term that uses the same variables in the same places, and so has a meaning where this one does."""
    op, system = term[0], spec.system
    if op == "order" and system in ("Graphs", "SetPartitions"):
        return ONE
    if op == "sets" and system == "Graphs" and term[1] in ("sum", "prod") and 1 <= term[2] <= LARGEST_SET:
        return _among(spec, term[3], term[2])
    if op == "at" and spec[term[1]].code == "vertices":
        if term[2] not in (("end", 0, INDEX), ("end", 1, INDEX)):
            raise ModelError(f"{term[1]} is on the vertices: its subscript is one of D.ends, or a vertex of a set")
        return spec[term[1]].term
    if op in ("sum", "prod") and system == "SetPartitions" and term[3] == t.SIZE:
        return _without_positions(spec, term)
    if op in ("inversions", "cycles") and _is_permutation(spec, term[1]):
        return ("sum", term[1], ONE, t.SIZE)
    if op == "table" and spec.listing and spec[term[1][1]].code == "point":
        if [len(row) - 1 for row in term[2:]] != list(map(len, spec.listing.points)):
            raise ModelError("a table needs one entry for each point")
        return ("add", *(plain(spec, entry) for row in term[2:] for entry in row[1:]))
    if op == "var" and spec[term[1]].code == "point":
        raise ModelError(f"a formula uses the point {term[1]} through D.table")
    if op == "gram" and system in ("Subsets", "Prefixes") and term[3][::2] == ("at", INDEX):
        _only_scalars(t.add(*term[1:3]), "a covariance function may use its two sites and scalars only")
        return ("diag", t.add(t.replace(term[1], {LEFT: term[3], RIGHT: term[3]}), term[2], term[3]))
    return t.rebuild(term, lambda child: plain(spec, child))


def _without_positions(spec: Spec, term: Term) -> Term:
    """A part that uses i but no block is a function of the number of blocks, whatever their order."""
    op, body, start, stop = term
    parts = t.factors(body) if op == "prod" else (body,)
    counting = [not any(each[0] == "at" for each in t.walk(part)) for part in parts]
    if all(counting) and start in map(t.num, range(1, LARGEST_START + 1)):
        start = ONE
    kept = (t.at_index(part, t.SIZE) if counts else part for part, counts in zip(parts, counting, strict=True))
    return (op, plain(spec, t.mul(*kept)), start, stop)


def in_one_coordinate(term: Term) -> bool:
    return not any(p[0] in (*t.BINDERS, "matrix") or (p[0] == "at" and p[2] != INDEX) for p in t.walk(term))


def plain_density(spec: Spec, role: str) -> Term:
    """For a law with no density, an ordinary term in its place."""
    law = spec.laws[role]
    if law.density[0] not in ("levy", "laplace"):
        return law.density
    (kind, body, argument), mass = law.density, spec[law.drawn[0]]
    if spec.system not in ("Partitions", "Subsets") or law.normalize or len(law.drawn) > 1:
        raise ModelError("a Levy density or a Laplace transform is for one vector, on Partitions or Subsets")
    if mass != Variable(mass.name, "vector", _NON_NEGATIVE) or mass.name in t.names(body):
        raise ModelError(f"{mass.name} must range over Interval(0, oo), merge by Add and stay out of the formula")
    if argument not in [v.term for v in spec.variables if v != mass]:
        raise ModelError("the argument of a Levy density or a Laplace transform is a variable of its own")
    own = spec[argument[1]]
    if any(own.name in t.names(term) for v in spec.variables for term in (*v.domain.terms, v.merge)):
        raise ModelError(f"{own.name} is the argument of the formula, and no domain or merge may use it")
    if kind == "levy":
        _check_jumps(spec, role, own)
        return ("sum", body, ONE, t.SIZE)
    if role != "family" or own != Variable(own.name, "vector", _NON_NEGATIVE):
        raise ModelError("a Laplace transform makes a bare family, and its argument ranges over Interval(0, oo)")
    return body


def _check_jumps(spec: Spec, role: str, jump: Variable) -> None:
    kind, low, high = jump.domain.kind, jump.domain.low, jump.domain.high
    if role == "likelihood" or (jump.shape, kind, low) != ("scalar", "real", ZERO) or (high and not t.number(high)):
        raise ModelError("a Levy density makes a family or a prior, and its jump is a scalar from 0 to a number or oo")
    if not in_one_coordinate(spec.laws[role].density):
        raise ModelError("a Levy density is a formula in one coordinate")
    if role == "prior":
        law, problem = (
            spec.laws["likelihood"],
            f"the likelihood of an atom is the density of one count, given {jump.name}",
        )
        count = spec[law.drawn[0]]
        _only_scalars(t.add(law.density, count.term), problem)
        _only_scalars(count.domain.high or ONE, problem)
        from_zero = (count.domain.kind, count.domain.low) == ("integer", ZERO)
        if (
            law.normalize
            or law.drawn[1:]
            or not from_zero
            or jump.name not in set(spec.known) - set(spec.closure([count.name]))
        ):
            raise ModelError(problem)
        for rule in (spec.update or {}).values():
            if jump.name in t.names(rule) or any(part[0] in t.OVER_DATA for part in t.walk(rule)):
                raise ModelError("the update of a Levy density is that of the unseen atoms: it may use only data.size")


def check_system(spec: Spec) -> None:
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
    """A law of scalars alone, such as a prior, may stand without the one variable."""
    own = tuple(v.name for v in spec.variables if v.code or v.shape != "scalar")
    law = spec.laws.get("family") or spec.laws["likelihood"]
    if (own or "family" not in spec.laws) and (law.drawn != own or [spec[name].code for name in own] != [code]):
        raise ModelError(f"on {spec.system}, a family draws one D.{code}, and the rest are scalars")
    if any(t.uses_size(end) or t.names(end) & set(own) for v in spec.variables for end in v.domain.terms):
        raise ModelError(f"on {spec.system}, a domain may not use the size or the D.{code}")
    for term in (*(law.density for law in spec.laws.values() if law.drawn != own), *(spec.update or {}).values()):
        if t.uses_size(t.replace(term, {part: ONE for part in t.walk(term) if part[0] in t.OVER_DATA})):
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
    if t.uses_size(term) or any(part[0] in ("at", "i") for part in t.walk(term)):
        raise ModelError(problem)


def _among(spec: Spec, term: Term, count: int) -> Term:
    """The body of a sum over sets of vertices, with 1 for each of their variables."""
    if term[0] == "at":
        kind, *vertices = term[2]
        shape = {"vertices": ("vertex", 1), "pairs": ("pair", 2)}.get(spec[term[1]].code)
        if (kind, len(set(vertices))) != shape or not set(vertices) <= set(range(count)):
            raise ModelError(f"in a set, write x[u, v] for a pair of two vertices and b[u] for one; see {term[1]}")
        return ONE
    if term[0] in ("sets", "i", *t.BINDERS):
        raise ModelError("a sum or product over sets of vertices may not contain another, or the index i")
    return t.SIZE if term == ORDER else t.rebuild(term, lambda child: _among(spec, child, count))
