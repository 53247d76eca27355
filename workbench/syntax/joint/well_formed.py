"""The conditions under which a joint model, and a claim about one, have a meaning. A replay rechecks them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from graphlib import CycleError

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Claim, Conditional, Exchangeable, Expectation, Marginal, Seating, formulas_of
from workbench.syntax.joint.model import JointSpec, JointVariable, labels_of
from workbench.syntax.joint.positions import is_position, stray_size
from workbench.syntax.kinds import SYSTEMS
from workbench.syntax.operators import OPERATORS, of_kind
from workbench.syntax.point_masses import check_points
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_bulk, is_well_formed

LAST_INDEX = 1_000_000
_OF_NUMBERS = {*of_kind("arithmetic", "function"), "num", "pi", "digamma"} - {"multigamma"}
_OF_COORDINATES = {*of_kind("matrix", "fold"), "size", "i", "multigamma"}


def validate_joint(spec: JointSpec) -> None:
    """Raise a `ModelError` that names the cause, unless the model has a meaning at every size."""
    check_declarations(spec)
    _refuse_repeats(spec.drawn, "{} is drawn twice")
    for role, law in spec.laws.items():
        if not law.drawn:
            raise ModelError("a family draws one or more variables")
        check_formula(spec, law.density, where=f"the family {role}")
    for name in spec.observed:
        if name not in spec.drawn:
            raise ModelError(f"{name} is observed, but no family draws it; leave it out of `observed` if it is known")
    for name in spec.known:
        for used in spec.in_order(spec.needs(name) & set(spec.drawn)):
            raise ModelError(f"no family draws {name}, but its domain or its plate depends on {used}, which is drawn")
    for name in (name for name in spec.drawn if spec[name].domain.atoms):
        ends = frozenset[str]().union(*map(spec.reads, spec[name].domain.terms))
        for used in spec.in_order(ends & set(spec.drawn)):
            raise ModelError(f"{name} has atoms, so its interval may not use {used}, which is drawn")
    try:
        spec.parents_first  # noqa: B018
    except CycleError as cycle:
        chain = " -> ".join(role.removeprefix("of ") for role in cycle.args[1])
        raise ModelError(f"the families form a cycle, each given the one before: {chain}") from None
    for key, claim in spec.claims.items():
        check_claim(spec, claim, f"the claim {key!r}")


def check_declarations(spec: JointSpec) -> None:
    if spec.system not in SYSTEMS or spec.update or spec.fixed or spec.listing:
        raise ModelError("no joint model has such an index system, or an update")
    _refuse_repeats([variable.name for variable in spec.variables], "two variables are named {!r}")
    _refuse_repeats([plate.name for plate in spec.plates], "two plates are named {!r}; make each plate once")
    for plate in (plate for plate in spec.plates if plate.partition):
        partition = spec[plate.partition]
        if plate.ordered or partition.labels != plate.name or len(partition.plates) != 1:
            raise ModelError(f"{plate.name}: no declaration makes such a plate")
    for position, variable in enumerate(spec.variables):
        _check_variable(spec, variable, {earlier.name for earlier in spec.variables[:position]})


def _refuse_repeats(names: Iterable[str], message: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ModelError(message.format(name))


def _check_variable(spec: JointSpec, variable: JointVariable, earlier: set[str]) -> None:
    name, domain = variable.name, variable.domain
    if domain.kind == "correlation":
        raise ModelError(f"{name}: a joint model has no correlation matrices; use PositiveDefinite")
    if domain.atoms:
        check_points(variable)
    is_label = domain == labels_of(variable.labels) and variable.shape == "scalar"
    if variable.shape not in ("scalar", "vector", "matrix") or not is_well_formed(domain):
        raise ModelError(f"{name}: no declaration makes such a variable")
    if bool(variable.labels) > is_label or variable.start != 1 or variable.initial or variable.code:
        raise ModelError(f"{name}: a joint model has no coded vectors, and none with a start or an initial value")
    if (variable.shape == "matrix") != (domain.kind == "definite"):
        raise ModelError(f"{name}: PositiveDefinite is for matrices; put one on a plate with P.each(D.matrix(...))")
    if variable.has_rows and not variable.plates:
        raise ModelError(f"{name}: a joint domain, such as Simplex, runs along a plate")
    if variable.has_rows and variable.indices[-1] in p.free_indices(domain.total or t.ONE):
        raise ModelError(f"{name}: a total may not use the index that it runs along")
    for end in domain.terms:
        check_formula(spec, end, variable.indices, f"the domain of {name}", variable.shape == "vector")
    if spec.needs(name) - earlier or any(name in p.names(end) for end in domain.terms):
        raise ModelError(f"the domain of {name} may use earlier variables only")
    low, high = (t.number(end) if end else None for end in (domain.low, domain.high))
    if low is not None and high is not None and (low > high or (low == high and not domain.discrete)):
        raise ModelError(f"the domain of {name} is empty")


def check_claim(spec: JointSpec, claim: Claim, where: str = "the claim") -> None:
    """Refuse a claim that has no meaning for this model."""
    check_claim_formulas(spec, claim, where)
    gone: tuple[str, ...] = getattr(claim, "without", ())
    own = (claim.variable, *getattr(claim, "together", ())) if hasattr(claim, "variable") else ()
    _refuse_repeats((*own, *gone), where + " names {} twice, as its own variable or as one to integrate out")
    for name in (name for name in (*own, *gone) if name not in spec.drawn):
        raise ModelError(f"{where} is about {name}, which no family draws")
    for name in (name for name in spec.drawn if name not in gone):
        for partition in (spec.plate(plate).partition for plate in (*spec[name].plates, spec[name].labels) if plate):
            if partition in gone:
                raise ModelError(f"{where} integrates {partition} out, so it must integrate {name} out too")
    for field, formula in formulas_of(claim).items():
        hidden = spec.drawn if field == "value" else gone
        for name in spec.in_order(spec.reads(formula) & set(hidden)):
            raise ModelError(f"{where} uses {name}, which is {'drawn' if field == 'value' else 'integrated out'}")


def check_claim_formulas(spec: JointSpec, claim: Claim, where: str) -> None:
    """The part of `check_claim` that needs the declarations only."""
    match claim:
        case Conditional(name, indices, density, together=together):
            if spec.is_partition(name):
                raise ModelError(f"{where}: the conditional of the partition {name} is claimed with Seating")
            if any(indices != spec[each].unit_indices for each in (name, *together)):
                raise ModelError(f"{where} does not have one index for each plate of {name}")
            check_formula(spec, density, indices, where)
        case Seating(name, item, block, old, new):
            if not spec.is_partition(name) or (item, block) != (spec[name].indices[0], p.index(spec[name].labels)):
                raise ModelError(f"{where}: Seating is for a partition, made by N.partition(...)")
            check_formula(spec, old, (item, block), where)
            check_formula(spec, new, (item,), where)
        case Exchangeable(name) if not exchanged_plate(spec, name):
            raise ModelError(f"{where}: Exchangeable is for a variable on a plate")
        case Marginal() | Expectation():
            for formula in formulas_of(claim).values():
                check_formula(spec, formula, where=where)


def exchanged_plate(spec: JointSpec, name: str) -> str:
    """The plate along which `Exchangeable` permutes a variable: its first ordered one, or else its first."""
    plates = spec[name].plates
    return next((plate for plate in (*(each for each in plates if spec.plate(each).ordered), *plates)), "")


def check_formula(
    spec: JointSpec,
    term: Term,
    indices: Iterable[Term] = (),
    where: str = "a formula",
    has_i: bool = False,
    in_range: bool = True,
) -> None:
    """Refuse a formula that has no meaning at some size. It may use these free `indices`.

    A proof's formulas need not be `in_range`, since its lemmas hold whatever lies beyond the ends of a plate.
    """
    check_bulk(term)
    for part in t.walk(term):
        match part:
            case ("index", _, serial) if serial not in range(LAST_INDEX):
                raise ModelError(f"in {where}, an index has a number that is kept for proofs")
    if t.has_index(term) and not has_i:
        raise ModelError(f"in {where}, the index D.i stands outside D.prod and D.sum")
    try:
        _Place(spec, frozenset(indices), in_range).number(term)
    except ModelError as error:
        raise ModelError(f"in {where}, {error}") from None


@dataclass(frozen=True)
class _Place:
    """The indices that are bound where a formula stands, and the conditions that hold there."""

    spec: JointSpec
    bound: frozenset[Term]
    in_range: bool
    conditions: tuple[Term, ...] = ()

    def given(self, *conditions: Term) -> "_Place":
        return replace(self, conditions=(*self.conditions, *conditions))

    def number(self, term: Term) -> None:
        sort, tag = self.spec.sort_of(term), t.tag(term)
        if sort and not self.spec.plate(sort).ordered:
            raise ModelError(f"an element of {sort} is used as a number, but that plate has no order")
        if fold := p.as_fold(term):
            return self._fold(fold)
        match term:
            case ("index" | "item", *_):
                return self._leaf(term)
            case ("extent", plate):
                self.spec.plate(plate)
            case ("block_size", block):
                plate = self.spec.sort_of(block)
                if not plate or not self.spec.plate(plate).partition:
                    raise ModelError("the subscript of a partition's sizes is one of its blocks")
                self.element(block, plate, "a partition's sizes")
            case ("eq", left, right) if plate := self._unordered(left) or self._unordered(right):
                for side in (left, right):
                    self.element(side, plate, f"a comparison with an element of {plate}")
            case ("if", condition, then, otherwise):
                self._condition(condition)
                self.given(condition).number(then)
                self.given(t.sub(t.ONE, condition)).number(otherwise)
            case _ if tag in _OF_NUMBERS or (tag in _OF_COORDINATES and self.spec.system != "None"):
                if OPERATORS[tag].arity not in (None, len(term) - 1):
                    raise ModelError(f"{tag!r} has the wrong number of parts")
                for child in t.children(term):
                    self.number(child)
            case _:
                raise ModelError(f"{tag!r} is not part of the language of joint models")
        return None

    def _condition(self, condition: Term) -> None:
        if not is_condition(condition):
            raise ModelError("the condition of a Piecewise is no comparison")
        self.number(condition)

    def _unordered(self, term: Term) -> str:
        sort = self.spec.sort_of(term)
        return sort if sort and not self.spec.plate(sort).ordered else ""

    def _leaf(self, term: Term) -> None:
        found = p.as_item(term)
        if found is None:
            if term not in self.bound:
                plate = p.plate_of(term)
                raise ModelError(f"the index of {plate} is free: is a {plate}.prod or {plate}.sum missing?")
            return
        variable, count = self.spec[found.name], len(self.spec[found.name].plates)
        coordinates = found.subscripts[count:]
        is_allowed = (
            variable.shape != "scalar" and coordinates == (t.INDEX,) if coordinates else variable.shape != "vector"
        )
        if len(found.subscripts) < count or not is_allowed:
            raise ModelError(f"{found.name} takes {count} subscripts, and the coordinates of its entries have no order")
        for subscript, plate in zip(found.subscripts, variable.plates, strict=False):
            self.element(subscript, plate, f"a subscript of {found.name}")

    def element(self, term: Term, plate: str, what: str, low: bool = True, high: bool = True) -> None:
        """Refuse a term that is not an element of this plate. A limit of a sum may pass the end that it faces."""
        sort = self.spec.sort_of(term)
        match term:
            case ("if", condition, then, otherwise):
                self._condition(condition)
                self.given(condition).element(then, plate, what, low, high)
                return self.given(t.sub(t.ONE, condition)).element(otherwise, plate, what, low, high)
        if sort == plate:
            return self._leaf(term)
        if sort:
            raise ModelError(f"{what} is an element of {sort}, where one of {plate} belongs")
        if not self.spec.plate(plate).ordered:
            raise ModelError(f"{what} must be an index or a label of {plate}, which has no order")
        self.number(term)
        if not self.in_range:
            return None
        if not is_position(self.spec, term, plate):
            raise ModelError(f"{what} may use numbers, {plate}.size and the indices and labels of {plate} only")
        if size := stray_size(self.spec, plate, term, self.conditions, low, high):
            raise ModelError(f"{what} is out of range where {plate} has size {size}")
        return None

    def _fold(self, fold: p.Fold) -> None:
        plate, what = fold.plate, f"{fold.plate}.{fold.kind.removesuffix('_over')}"
        if (fold.start, fold.stop) != (t.ONE, p.extent(plate)):
            if not self.spec.plate(plate).ordered:
                raise ModelError(f"{what} has a start or a stop, but that plate has no order")
            inhabited = self.given(t.ge(fold.stop, fold.start))
            inhabited.element(fold.start, plate, f"the start of {what}", high=False)
            inhabited.element(fold.stop, plate, f"the stop of {what}", low=False)
        for skipped in fold.skipped:
            self.element(skipped, plate, f"what {what} leaves out", low=False, high=False)
        fold = p.renamed(fold, p.fresh(plate, fold.term, *self.bound))
        inside = [t.ge(fold.index, fold.start), t.ge(fold.stop, fold.index)]
        inside += [t.sub(t.ONE, t.eq(fold.index, skipped)) for skipped in fold.skipped]
        replace(self.given(*inside), bound=self.bound | {fold.index}).number(fold.body)


def is_condition(term: Term) -> bool:
    """Whether a term is 0 or 1 by its form."""
    match term:
        case ("eq" | "gt" | "ge", _, _) | t.ZERO | t.ONE:
            return True
        case ("mul", *parts) | ("if", *parts):
            return all(map(is_condition, parts))
        case ("add", ("mul", t.MINUS_ONE, *parts), t.ONE):
            return all(map(is_condition, parts))
    return False
