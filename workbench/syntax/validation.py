"""The conditions under which a `Spec` has a meaning. The kernel relies on them, and `replay` rechecks them."""

from dataclasses import dataclass, replace

from workbench.syntax import terms as t
from workbench.syntax.arrays import check_arrays, has_arrays
from workbench.syntax.errors import ModelError
from workbench.syntax.extensions import check_system, plain, plain_density
from workbench.syntax.kinds import SYSTEMS
from workbench.syntax.operators import OPERATORS, of_kind
from workbench.syntax.point_masses import check_atoms
from workbench.syntax.spec import ADD, LEFT, RIGHT, Domain, Spec, Variable
from workbench.syntax.terms import INDEX, PARENT, SIZE, ZERO, Term, children, names, number, offset, walk
from workbench.syntax.unknown_functions import check_unknown_function

LARGEST_SHIFT = 12  # of a subscript or a start: the sizes below are proved one by one
LARGEST_FORMULA, DEEPEST_FORMULA = 10_000, 150  # numbers, variables and operations: in all, and one within another
TOO_LARGE = f"a formula has more than {LARGEST_FORMULA:,} numbers, variables and operations"
_ANYWHERE = set(of_kind("constant", "arithmetic", "function", "matrix", "array")) - {
    "entry"
}  # nodes with no rule of their own


@dataclass(frozen=True)
class _Place:
    """What a formula may use where it stands."""

    first: int | None = None  # the least value of i; None where no i is bound
    slack: int = 0  # i is at most size - slack
    data: bool = False
    hidden: frozenset[str] = frozenset()  # observed variables, outside data.sum


def validate(spec: Spec) -> None:
    """Raise a `ModelError` that names the cause, unless the model has a meaning at every size."""
    declared = [variable.name for variable in spec.variables]
    for name in declared:
        if declared.count(name) > 1:
            raise ModelError(f"two variables are named {name!r}")
    if spec.system not in SYSTEMS:
        raise ModelError(f"{spec.system!r} is no index system")
    for term in spec.terms():
        check_bulk(term)
    check_system(spec)
    for position, variable in enumerate(spec.variables):
        _check_variable(spec, variable, set(declared[:position]))
    for role, law in spec.laws.items():
        if not law.drawn or len(set(law.drawn)) < len(law.drawn):
            raise ModelError("a family draws one or more distinct variables")
        check_unknown_function(spec, role)
        check_term(spec, plain_density(spec, role))
        for _, formula in law.given:
            check_term(spec, formula)
    for role, law in spec.laws.items():
        for name in set(spec.closure(spec.parameters(role))) & set(law.drawn):
            raise ModelError(f"the domain of a parameter of the {role} uses {name}, which the {role} draws")
    if "prior" in spec.laws:
        _check_roles(spec)
    if has_arrays(spec):
        check_arrays(spec)


def check_bulk(term: Term) -> None:
    """Refuse a formula that is too large or too deep. A table has a limit of its own.

    The nodes are counted level by level, so that a huge formula is refused as fast as a large one.
    """
    level, count = [term], 0
    for _ in range(DEEPEST_FORMULA):
        count += len(level)
        if count > LARGEST_FORMULA:
            raise ModelError(TOO_LARGE)
        level = [child for part in level if t.tag(part) != "table" for child in children(part)]
        if not level:
            return
    raise ModelError(f"a formula is nested more than {DEEPEST_FORMULA} deep")


def check_term(spec: Spec, term: Term, first: int | None = None, data: bool = False) -> None:
    """Refuse a formula that has no meaning at some size. `first` is the least value of its free i, if it has one."""
    hidden = frozenset(spec.laws["likelihood"].drawn if data else ())
    _check(spec, plain(spec, term), _Place(first, data=data, hidden=hidden))


def _check_variable(spec: Spec, variable: Variable, earlier: set[str]) -> None:
    name, domain = variable.name, variable.domain
    if variable.shape not in ("scalar", "vector", "matrix") or not is_well_formed(domain):
        raise ModelError(f"{name}: no declaration makes such a variable")
    if not domain.axes and (variable.shape == "matrix") != (domain.kind in ("definite", "correlation")):
        raise ModelError(
            f"{name}: a matrix is Real, PositiveDefinite or Correlation, and only a matrix has the last two"
        )
    if domain.kind == "correlation" and ("family" not in spec.laws or spec.laws["family"].drawn != (name,)):
        raise ModelError(f"{name}: a correlation matrix is drawn by a bare Family, which draws nothing else")
    if variable.shape == "matrix" and spec.system == "Partitions":
        raise ModelError(f"{name}: a matrix loses rows and columns, which a merge of blocks does not do")
    if domain.total and (variable.shape != "vector" or variable.start != 1 or variable.initial):
        raise ModelError(f"{name}: a joint domain is for a vector that starts at 1")
    _check_start(spec, variable)
    _check_merge(spec, variable, earlier)
    _check_ends(spec, variable, earlier)
    if domain.atoms:
        check_atoms(spec, variable)


def is_well_formed(domain: Domain) -> bool:
    """A proof may bring variables of its own, and the rules read a domain's fields as `domains.py` fills them."""
    if domain.kind == "finite":
        values = tuple(map(t.num, sorted({number(value) or 0 for value in domain.values})))
        return bool(values) and domain == Domain("finite", values[0], values[-1], values=values)
    if domain.kind in ("definite", "correlation"):
        return domain == Domain(domain.kind, axes=domain.axes)
    if domain.total and (domain.low, domain.high, domain.low_open) != (ZERO, None, not domain.discrete):
        return False
    closed = not (domain.low_open or domain.high_open)
    return not domain.values and (domain.kind == "real" or (domain.kind == "integer" and closed))


def _check_start(spec: Spec, variable: Variable) -> None:
    name, initial = variable.name, variable.initial
    if variable.start not in range(1, LARGEST_SHIFT + 1):
        raise ModelError(f"{name}: start must lie between 1 and {LARGEST_SHIFT}")
    if (variable.start != 1 or initial) and not spec.ordered:
        raise ModelError(f"{name}: start and initial are positions, and {spec.system} has none")
    if (variable.start != 1 or initial) and variable.shape != "vector":
        raise ModelError(f"{name}: start and initial are for a vector")
    if initial and (t.uses_size(initial) or name in names(initial)):
        raise ModelError(f"{name}: initial is the same at every index, and may not use {name}")


def _check_merge(spec: Spec, variable: Variable, earlier: set[str]) -> None:
    name, merge = variable.name, variable.merge
    if merge != ADD and spec.system != "Partitions":
        raise ModelError(f"{name}: merge is for Partitions")
    if names(merge) - {other for other in earlier if spec[other].shape == "scalar"}:
        raise ModelError(f"{name}: a merge may use its two arguments and earlier scalars only")
    if t.uses_size(merge) or t.contains(t.replace(merge, {LEFT: ZERO, RIGHT: ZERO}), "i", "sym"):
        raise ModelError(f"{name}: a merge may not use the index or the size")


def _check_ends(spec: Spec, variable: Variable, earlier: set[str]) -> None:
    name, domain = variable.name, variable.domain
    for term in domain.terms + ([variable.initial] if variable.initial else []):
        coordinatewise = variable.shape == "vector" and term not in (domain.total, variable.initial)
        _check(spec, term, _Place(variable.start if coordinatewise else None))
        if any(spec[used].code == "vertices" for used in names(term)):
            raise ModelError(f"the domain of {name} may not use a vertex variable")
        if names(term) - earlier - {name} or not _looks_back(term, name):
            raise ModelError(f"the domain of {name} may use earlier variables and earlier coordinates only")
    low, high = (number(t.at_index(end, t.num(variable.start))) if end else None for end in (domain.low, domain.high))
    if low is not None and high is not None and (low > high or (low == high and not domain.discrete)):
        raise ModelError(f"the domain of {name} is empty")


def _looks_back(term: Term, name: str) -> bool:
    """Whether a domain uses its own variable only at earlier coordinates."""
    if name not in names(term):
        return True
    match term:
        case ("at", _, index):
            return index == PARENT or _lies_back(index, 1)
        case ("sum" | "prod", body, _, stop):
            subscripts = [index for part in walk(body) if t.tag(part) == "at" for index in children(part)]
            return _lies_back(stop, 1) and all(_lies_back(index, 0) for index in subscripts)
        case ("var" | "matrix" | "array" | "column" | "diag", _):
            return False
    return all(_looks_back(child, name) for child in children(term))


def _lies_back(index: Term, steps: int) -> bool:
    """Whether a position is at least so many steps before i."""
    anchor, shift = offset(index) or (ZERO, 0)
    return anchor == INDEX and shift <= -steps


def _check_roles(spec: Spec) -> None:
    observed, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
    for name in set(observed) & set(spec.closure(latent + spec.parameters("prior"))):
        raise ModelError(f"the prior uses {name}, which is observed")
    for name in spec.known:
        _check_given(spec, name, f"{name} is known")
    for name, term in (spec.update or {}).items():
        if name not in spec.hyperparameters:
            raise ModelError(f"the update changes {name}, which is not a hyperparameter of the prior alone")
        for used in spec.reads(term) & set(latent):
            raise ModelError(f"the update of {name} uses {used}, which is not observed")
        for used in spec.reads(term) - set(observed):
            _check_given(spec, used, f"the update of {name} uses {used}")
        variable = spec[name]
        check_term(spec, term, variable.start if t.has_index(variable.term) else None, data=True)


def _check_given(spec: Spec, name: str, role: str) -> None:
    """Refuse a variable that is given before anything is drawn, if its domain depends on what is drawn.

    Its value would tell something about that variable, and neither law would account for it.
    """
    drawn = {each for law in spec.laws.values() for each in law.drawn}
    for used in spec.in_order(drawn.intersection(spec.closure([name]))):
        raise ModelError(
            f"{role}, but the domain of {name} uses {used}, which is drawn: "
            f"declare {name} first and let it bound {used}, or let a family draw {name}"
        )


def _check(spec: Spec, term: Term, place: _Place) -> None:
    """Refuse a term that uses something which its place does not have."""
    operator = OPERATORS.get(t.tag(term))
    if operator is None or operator.arity not in (None, len(term) - 1):
        raise ModelError(f"{t.tag(term)!r} is not part of the model language")
    match term:
        case ("var", name):
            _check_use(spec, name, place, "scalar")
        case ("matrix", name):
            _check_use(spec, name, place, "matrix")
        case ("array", name):
            _check_use(spec, name, place, "array")
        case ("at", name, index):
            _check_use(spec, name, place, "vector", "matrix")
            _check_subscript(spec, spec[name], index, place)
        case ("i",):
            _check_position(spec, place, INDEX)
        case ("if", ("gt", ("i",), ("num", skipped, 1)), then, otherwise) if place.first:
            _check_position(spec, place, INDEX)
            _check(spec, then, replace(place, first=max(place.first, skipped + 1)))
            _check(spec, otherwise, place)
        case ("entry", vector, ("i",)) if place.first:
            _check(spec, vector, place)
        case ("sum" | "prod", body, start, stop):
            _check(spec, body, _inside(spec, start, stop, place))
        case ("column" | "diag", body):
            _check(spec, body, replace(place, first=1, slack=0))
        case _ if operator.kind == "data":
            if not place.data:
                raise ModelError("a Sample belongs in an update, not in a density or a domain")
            for child in children(term):
                _check(spec, child, replace(place, hidden=frozenset()))
        case _ if t.tag(term) in _ANYWHERE:
            for child in children(term):
                _check(spec, child, place)
        case _:
            raise ModelError(f"{t.tag(term)!r} is not part of the model language")


def _check_use(spec: Spec, name: str, place: _Place, *shapes: str) -> None:
    if name in place.hidden:
        raise ModelError(f"an update may use {name} only inside data.sum, data.max or data.min")
    if ("array" if spec[name].domain.axes else spec[name].shape) not in shapes:
        raise ModelError(f"{name} is a {spec[name].shape}")


def _check_position(spec: Spec, place: _Place, anchor: Term) -> None:
    if anchor == INDEX and place.first is None:
        raise ModelError("the index i stands outside D.prod and D.sum; is a D.prod missing?")
    if not spec.ordered:
        raise ModelError(f"a formula uses a position, but the coordinates of {spec.system} have no order")


def _inside(spec: Spec, start: Term, stop: Term, place: _Place) -> _Place:
    """The place within a sum or product that has these limits."""
    start_anchor, first = offset(start) or (INDEX, 0)
    if start_anchor != ZERO or not 1 <= first <= LARGEST_SHIFT:
        raise ModelError(f"start must be a whole number between 1 and {LARGEST_SHIFT}")
    stop_anchor, shift = offset(stop) or (ZERO, 0)
    if stop_anchor == ZERO or not -LARGEST_SHIFT <= shift <= 0:
        raise ModelError("stop must be i or D.size, or a little less than one of them")
    if (first, stop_anchor, shift) != (1, SIZE, 0):
        _check_position(spec, place, stop_anchor)
    return replace(place, first=first, slack=-shift + (place.slack if stop_anchor == INDEX else 0))


def _check_subscript(spec: Spec, variable: Variable, index: Term, place: _Place) -> None:
    if index == PARENT and spec.system == "Trees":
        if (place.first or 0) < 2 * variable.start:
            raise ModelError(f"{variable.name}[D.parent] is out of range at the root; use start=2")
        return
    found = offset(index)
    if not found or abs(found[1]) > LARGEST_SHIFT:
        raise ModelError(f"a subscript of {variable.name} must be i, D.size or 0, plus at most {LARGEST_SHIFT}")
    anchor, shift = found
    if index != INDEX or place.first is None:
        _check_position(spec, place, anchor)
    least_size = (place.first or 1) + place.slack
    least = shift + {INDEX: place.first or 1, SIZE: least_size, ZERO: 0}[anchor]
    overshoot = shift - {INDEX: place.slack, SIZE: 0, ZERO: least_size}[anchor]
    if least < variable.start - bool(variable.initial) or overshoot > 0:
        raise ModelError(f"a subscript of {variable.name} is out of range at some size")
