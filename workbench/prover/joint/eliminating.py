"""Finding the steps that integrate variables out of a formula."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES
from workbench.prover.joint.atoms_and_slabs import law_of_unit
from workbench.prover.joint.factoring import Factor, factors_of, owned, product_of, written_out
from workbench.prover.joint.recognising_laws import Recognised, recognised_row
from workbench.prover.joint.shorter_spellings import shortest
from workbench.prover.joint.summing_partitions import item_by_item
from workbench.prover.joint.tidy_terms import tidy
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.integrating import Elimination, Piece, UnitByUnit, parted
from workbench.rules.joint.proving import Steps
from workbench.rules.joint.shares import OWN, Unit
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

MOST_PIECES = 64


def scratch_proof(setting: Setting) -> Proof:
    return Proof(setting.spec, Search(), _LEMMAS)


_LEMMAS: dict = {}  # about the ordinary families, which recur


def integrate(setting: Setting, formula: Term, names: Iterable[str], hope: Term | None = None) -> tuple[Steps, Term]:
    """Steps for these variables, and what they leave. A sum over partitions is tried against the value `hope`."""
    wanted = set(names)
    left = [name for name in reversed(_parents_first(setting)) if name in wanted]
    return _in_some_order(setting, formula, tuple(left), hope, [3 * len(left)])


def _parents_first(setting: Setting) -> list[str]:
    spec = setting.spec
    drawn = [name for role in spec.parents_first for name in spec.laws[role].drawn]
    return [*drawn, *(variable.name for variable in spec.variables if variable.name not in drawn)]


def _in_some_order(
    setting: Setting, formula: Term, left: tuple[str, ...], hope: Term | None, tries: list[int]
) -> tuple[Steps, Term]:
    failure = None
    for name in (name for name in left if not any(name in setting.spec.needs(other) for other in left)):
        others = tuple(other for other in left if other != name)
        free, bound = parted(setting, formula, name)
        tries[0] -= 1
        found = eliminated(
            setting, bound, name, hope and t.div(hope, free) if setting.spec.is_partition(name) else None
        )
        try:
            if isinstance(found, Unable):
                raise found
            steps, result = _in_some_order(setting, t.mul(free, found[1]), others, hope, tries)
            return (found[0], *steps), result
        except Unable as error:
            failure = failure or error
            if tries[0] < 0:
                break
    if failure:
        raise failure
    return (), formula


@lru_cache(maxsize=256)
def eliminated(setting: Setting, formula: Term, name: str, hope: Term | None) -> tuple[Elimination, Term] | Unable:
    """A step that the rules accept, and its result; or why there is none."""
    try:
        step = (
            item_by_item(setting, formula, name, hope)
            if setting.spec.is_partition(name)
            else _unit_by_unit(setting, formula, name)
        )
        return step, step.integrated(scratch_proof(setting), setting, formula)
    except FAILURES as failure:
        return Unable(f"{name} could not be integrated out: {failure}")


def _unit_by_unit(setting: Setting, formula: Term, name: str) -> UnitByUnit:
    variable = setting.spec[name]
    if variable.shape != "scalar":
        raise Unable("its entries are vectors or matrices")
    indices: tuple[Term, ...] = ()
    for plate in variable.plates:
        indices += (p.fresh(plate, formula, *indices),)
    pieces, is_chain, count = [], False, len(indices)
    summands = pieces_of(written_out(tidy(formula), setting.absent) if setting.absent else formula, name, indices)
    for over, summand in summands:
        factors = factors_of(summand, name, (*indices, *over))
        rest = tidy(product_of(factor for factor in factors if name not in p.names(factor.term)))
        bound = [each for each in factors if name in p.names(each.term)]
        found, count, is_linked = shares_of(setting, name, indices, bound)
        mass = shortest(setting, found.mass, name)
        whole = summand if over or len(summands) > 1 else formula
        is_cut = variable.domain.discrete and (len(found.shares) > 1 or t.contains(found.kernel, "ge"))
        by_cases = variable.domain.atoms or (is_cut and count == len(indices) and not variable.labels)
        own = _of_one_unit(setting, summand, name, indices, over) if by_cases else ()
        pieces.append(Piece(summand=whole, rest=rest, shares=found.shares, mass=mass, over=over, factors=own))
        is_chain |= is_linked
    ordered = [number for number, plate in enumerate(variable.plates) if setting.spec.plate(plate).ordered]
    return UnitByUnit(
        variable=name, indices=indices[:count], pieces=tuple(pieces), along=ordered[0] if is_chain else None
    )


def _of_one_unit(
    setting: Setting, formula: Term, name: str, indices: tuple[Term, ...], over: tuple[Term, ...]
) -> tuple[Term, ...]:
    """What each factor of the formula holds of one unit."""
    groups = (factors_of(whole, name, (*indices, *over)) for whole in t.factors(formula) if name in p.names(whole))
    return tuple(
        product_of(_of_its_owner(setting, each, name, indices) for each in group if name in p.names(each.term))
        for group in groups
    )


def pieces_of(formula: Term, name: str, taken: tuple[Term, ...]) -> list[tuple[tuple[Term, ...], Term]]:
    """The formula as a sum of products, where a sum would otherwise tie several entries of the variable together."""
    choices = [list(_summands(factor, name, (*taken, formula))) for factor in t.factors(tidy(formula))]
    pieces = []
    for choice in product(*choices):
        over, parts = list[Term](), []
        for indices, part in choice:
            for index in indices:
                over.append(p.fresh(p.plate_of(index), formula, *taken, *over, *indices))
                part = p.at(part, index, over[-1])
            parts.append(part)
        pieces.append((tuple(over), t.mul(*parts)))
        if len(pieces) > MOST_PIECES:
            raise Unable("the formula has too many terms")
    return pieces


def _summands(term: Term, name: str, taken: tuple[Term, ...]) -> Iterator[tuple[tuple[Term, ...], Term]]:
    fold, entries = p.as_fold(term), [found for found in p.items(term) if found.name == name]
    if not entries:
        yield (), term
        return
    match term:
        case ("add", *parts) if entries[0].subscripts or t.contains(term, "exp", "gamma") or _has_a_root(term, name):
            yield from (piece for part in parts for piece in pieces_of(part, name, taken))
            return
        case ("pow", base, ("num", count, 1)) if (
            1 < count < 5 and t.tag(base) in ("add", "sum_over") and entries[0].subscripts
        ):
            for over, first in _summands(base, name, taken):
                others = _summands(t.power(base, t.num(count - 1)), name, (*taken, *over, first))
                yield from (((*over, *more), t.mul(first, second)) for more, second in others)
            return
        case ("if", condition, then, otherwise) if name not in p.names(condition) and entries[0].subscripts:
            for guard, branch in ((condition, then), (t.sub(t.ONE, condition), otherwise)):
                yield from (
                    (over, t.mul(guard, each)) for over, each in pieces_of(branch, name, taken) if branch != t.ZERO
                )
            return
    if fold and fold.kind == "sum_over":
        fold = p.renamed(fold, p.fresh(fold.plate, term, *taken))
        inner = pieces_of(t.mul(fold.admits, fold.body), name, (*taken, fold.index))
        yield from (((fold.index, *over), each) for over, each in inner)
    else:
        yield (), term


def _has_a_root(term: Term, name: str) -> bool:
    """Whether the variable stands under a power that is not a whole number."""
    for part in t.walk(term):
        match part:
            case ("pow", base, exponent) if name in p.names(base) and (t.number(exponent) or t.number(t.HALF)) % 1:  # type: ignore[operator]
                return True
    return False


def shares_of(
    setting: Setting, name: str, indices: tuple[Term, ...], factors: list[Factor]
) -> tuple[Recognised, int, bool]:
    """The shares of one unit, how many of the indices a unit has, and whether it depends on earlier ones."""
    variable, total, local = setting.spec[name], None, []
    for factor in factors:
        if variable.domain.discrete and (row := _row_total(factor, name, indices)):
            total = row
        else:
            local.append(_of_its_owner(setting, factor, name, indices))
    is_linked = any(name in p.names(factor.term) for factor in local)
    if is_linked and not any(setting.spec.plate(plate).ordered for plate in variable.plates):
        raise Unable("its entries do not fall apart")
    if not variable.has_rows and total is None:
        return law_of_unit(setting, Unit(variable, indices), local), len(indices), is_linked
    unit = Unit(variable, indices[:-1])
    found = recognised_row(setting, unit, indices[-1], local, total or unit.domain(indices[-1]).total or t.ONE)
    return found, len(indices) - 1, is_linked


def _row_total(factor: Factor, name: str, indices: tuple[Term, ...]) -> Term | None:
    """The total, if the factor is the indicator that each row has it."""
    for side in t.children(factor.base) if t.tag(factor.base) == "eq" else ():
        fold = p.as_fold(side)
        found = fold and p.as_item(fold.body)
        if fold and found and found.name == name and found.subscripts[-1] == fold.index:
            (total,) = (other for other in t.children(factor.base) if other != side)
            return owned(replace(factor, base=total), found.subscripts[:-1], indices[:-1]).base
    return None


def _of_its_owner(setting: Setting, factor: Factor, name: str, indices: tuple[Term, ...]) -> Factor:
    """The factor belongs to the last entry in it that no inner sum ranges over."""
    outer = {*(fold.index for fold in factor.folds), *p.free_indices(factor.term)}
    base, exponent, guard = (
        p.numbered(part, {*outer, *indices}) for part in (factor.base, factor.exponent, factor.guard)
    )
    factor = Factor(base, exponent, factor.folds, guard)
    entries = [found for found in p.items(factor.term) if found.name == name]
    direct = [found for found in entries if all(p.free_indices(each) <= outer for each in found.subscripts)]
    if not direct:
        steps = [fold.index for fold in factor.folds if setting.spec.plate(fold.plate).ordered]
        own = [index for index in indices if steps and p.plate_of(index) == p.plate_of(steps[0])]
        if not own:
            raise Unable("a sum ties its entries together")
        return owned(factor, (steps[0],), (own[0],))
    last = max(direct, key=lambda found: sum(t.number(t.summands(each)[-1]) or 0 for each in found.subscripts))
    entry = p.item(name, *last.subscripts)
    own_base, own_exponent, own_guard = (p.put(part, {entry: OWN}) for part in (base, exponent, guard))
    marked = Factor(own_base, own_exponent, factor.folds, own_guard)
    limits = [t.replace(fold.term, {entry: OWN}) for fold in factor.folds]
    marked = replace(marked, folds=tuple(fold for each in limits if (fold := p.as_fold(each))))
    return owned(marked, last.subscripts, indices)
