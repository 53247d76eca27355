"""The conditional of one entry, and the seating rule of a partition, read off a density."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.prover.attempts import FAILURES
from workbench.prover.joint.atoms_and_slabs import law_of_unit
from workbench.prover.joint.collecting_powers import collected
from workbench.prover.joint.eliminating import integrate, shares_of
from workbench.prover.joint.factoring import Factor, condensed, factors_of, isolated, owned, product_of, written_out
from workbench.prover.joint.recognising_laws import Recognised
from workbench.prover.joint.shorter_spellings import shortest
from workbench.prover.joint.tidy_terms import as_gammas, bulk, mentions, tidy
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.lemmas import has_sign
from workbench.rules.joint.partitions import Seat
from workbench.rules.joint.proving import Steps
from workbench.rules.joint.shares import OWN, Share, Summed, Unit, is_finite
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Slice:
    """A formula is `rest` times `kernel`, up to a positive factor that is free of the unit."""

    rest: Term
    kernel: Term
    law: Recognised | None


def _around(term: Term, name: str, indices: tuple[Term, ...]) -> list[Factor]:
    """The factors of a term, with the entry at these indices written as `OWN`."""
    parts = (p.numbered(factor.term, indices) for factor in factors_of(term, name, indices))
    return [each for part in parts for each in factors_of(isolated(part, name, indices), name, indices)]


def sliced(setting: Setting, formula: Term, name: str, with_law: bool = True) -> Slice:
    variable = setting.spec[name]
    indices = variable.unit_indices
    if variable.has_rows:
        return _of_a_row(setting, formula, name)
    factors = _around(as_gammas(formula) if variable.labels else formula, name, indices)
    if variable.labels:
        factors = [each for factor in factors for each in condensed(factor, OWN)]
    local = [factor for factor in factors if mentions(factor.term, OWN)]
    rest, entry = product_of(factor for factor in factors if factor not in local), p.item(name, *indices)
    kernel, law = tidy(product_of(local)), None
    if is_finite(variable) and not variable.labels:
        kernel = _of_a_switch(setting, kernel)
        local = factors_of(kernel)
    try:
        law = law_of_unit(setting, Unit(variable, indices), local) if with_law else None
    except FAILURES:
        form = collected(setting.spec, local)
        if list(form.multiplier) == [t.ONE]:
            kernel = min(kernel, tidy(t.mul(form.shape, *form.others)), key=bulk)
    return Slice(rest, p.put(law.kernel if law else kernel, {OWN: entry}), law)


def sliced_whole(setting: Setting, formula: Term, name: str) -> Slice:
    """For an entry that is a vector or a matrix: the factors that read it."""
    indices, local = setting.spec[name].indices, []
    for factor in factors_of(formula, taken=indices):
        places = {found.subscripts[: len(indices)] for found in p.items(factor.term) if found.name == name}
        if len(places) > 1:
            raise Unable(f"a factor reads two entries of {name}")
        local += [owned(factor, place, indices) for place in places]
    return Slice(t.ONE, product_of(local), None)


def _of_a_switch(setting: Setting, kernel: Term) -> Term:
    """With its gamma functions at two values cancelled, if that makes the kernel of a binary entry simpler."""
    if not t.contains(kernel, "gamma", "beta"):
        return kernel
    on, off = (as_gammas(t.replace(kernel, {OWN: value})) for value in (t.ONE, t.ZERO))
    odds = tidy(t.div(on, off))
    is_simpler = not t.contains(odds, "gamma") and has_sign(setting, odds, s.POSITIVE)
    return t.power(odds, OWN) if is_simpler else kernel


def _of_a_row(setting: Setting, formula: Term, name: str) -> Slice:
    variable = setting.spec[name]
    factors = factors_of(formula, name, variable.indices)
    try:
        law, _, _ = shares_of(setting, name, variable.indices, [each for each in factors if name in p.names(each.term)])
    except FAILURES:
        return Slice(t.ONE, formula, None)
    entry = p.item(name, *variable.indices)
    return Slice(formula, t.replace(law.kernel, {OWN: entry}), law)


def rests(setting: Setting, formula: Term, name: str, claimed: Term) -> Iterator[Term]:
    """Guesses at what the formula is the claimed conditional times. They may use any other value of the entry."""
    if has_sign(setting, claimed, s.NONZERO):
        yield t.div(formula, claimed)
        return
    variable = setting.spec[name]
    if variable.has_rows:
        yield t.ONE
        return
    entry = p.item(name, *variable.indices)

    def kept(term: Term, is_claimed: bool) -> Iterator[Term]:
        for factor in _around(term, name, variable.indices):
            whole = p.put(factor.term, {OWN: entry})
            if not (is_claimed or mentions(factor.term, OWN)) or has_sign(setting, whole, s.NONZERO):
                yield whole

    yield t.div(t.mul(*kept(formula, False)), t.mul(*kept(claimed, True)))


def shares_of_a_claim(setting: Setting, name: str, claimed: Term) -> tuple[Share, ...]:
    """Shares that add up to a claimed conditional."""
    variable = setting.spec[name]
    if variable.has_rows:
        coordinate = p.fresh(variable.plates[-1], claimed, *variable.indices)
        factors = factors_of(claimed, name, (*variable.indices, coordinate))
        free = product_of(each for each in factors if name not in p.names(each.term))
        law, _, _ = shares_of(
            setting,
            name,
            (*variable.unit_indices, coordinate),
            [each for each in factors if name in p.names(each.term)],
        )
        return tuple(replace(share, weight=t.mul(free, share.weight)) for share in law.shares)
    body = tidy(isolated(p.numbered(claimed, variable.indices), name, variable.indices))
    if variable.labels:
        return (Summed(body=body),)
    unit = Unit(variable, variable.indices)
    return tuple(share for part in _summands(body) for share in law_of_unit(setting, unit, factors_of(part)).shares)


def _summands(term: Term) -> list[Term]:
    """A mixture, as its components."""
    factors = t.factors(term)
    for number, factor in enumerate(factors):
        if t.tag(factor) == "add" and mentions(factor, OWN) and t.contains(factor, "exp", "gamma", "beta"):
            others = (*factors[:number], *factors[number + 1 :])
            return [each for part in t.summands(factor) for each in _summands(t.mul(*others, part))]
    return [term]


def new_block_steps(seat: Seat, formula: Term) -> tuple[Steps, Term]:
    """The steps that integrate a new block's variables out of the formula, and what they leave."""
    return integrate(seat.setting, seat.opened(formula), map(seat.of_new_block, seat.carried))


def seating_weights(seat: Seat, formula: Term, block: Term) -> tuple[Term, Term]:
    """The weights of an old block and of a new one, with what is common to them cancelled."""
    whole = seat.whole.spec
    formula = as_gammas(product_of(factors_of(formula)))
    joined, opened = (
        factors_of(written_out(tidy(side), seat.item)) for side in (seat.joined(formula, block), seat.opened(formula))
    )
    joined = [each for factor in joined for each in condensed(factor, block)]
    old = product_of(each for each in joined if mentions(each.term, block))
    common = [each for each in joined if not mentions(each.term, block)]
    of_item = product_of(each for each in common if _speaks_of(each, seat.item))
    new = tidy(t.div(t.mul(product_of(opened), of_item), product_of(common)))
    _, new = integrate(seat.setting, new, map(seat.of_new_block, seat.carried))
    old, new = (_with_sizes(seat, tidy(side)) for side in (t.mul(old, of_item), new))
    return old, new if any(whole[name].plates for name in p.names(new)) else shortest(seat.setting, new)


def _speaks_of(factor: Factor, item: Term) -> bool:
    """Whether a factor uses the item's own entries, and not just the others'."""
    return any(item in found.subscripts for found in p.items(factor.term))


def _with_sizes(seat: Seat, term: Term) -> Term:
    """With each count of a block's other items written as its size."""
    term, fold = t.rebuild(term, lambda part: _with_sizes(seat, part)), p.as_fold(term)
    if fold and fold.kind == "sum_over" and fold.limits == (t.ONE, p.extent(fold.plate), seat.item):
        match fold.body:
            case ("eq", left, right) if p.item(seat.partition, fold.index) in (left, right):
                return p.block_size(left if t.tag(left) == "index" else right)
    return term
