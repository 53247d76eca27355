"""Integrating a variable out of a formula, unit by unit (Tonelli)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import TypeVar

from workbench.kernel.failures import Unable
from workbench.kernel.inference import Choice
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.normal_form import signs as s
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.lemmas import require_equal, require_sign
from workbench.rules.joint.shares import OWN, AtAtom, Share, Unit
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.atoms_on_plates import at_an_atom
from workbench.syntax.joint.well_formed import check_formula
from workbench.syntax.terms import Term

AnyShare = TypeVar("AnyShare", bound=Share)


def own_term(setting: Setting, term: Term, indices: Iterable[Term] = ()) -> Term:
    """A term of the prover's, which may have these free indices."""
    check_formula(setting.spec, term, indices, "a formula of the proof", in_range=False)
    return term


def with_terms(share: AnyShare, change: Callable[[Term], Term]) -> AnyShare:
    """The share with each of its formulas in the joint model's variables changed."""
    own = {field.name: getattr(share, field.name) for field in fields(share)}
    for name, value in own.items():
        if isinstance(value, Mapping):
            own[name] = {key: change(term) for key, term in value.items()}
        elif isinstance(value, tuple) and name not in ("variables", "density", "coordinate"):
            own[name] = change(value)
    return replace(share, **own)


def integral(
    proof: Proof,
    setting: Setting,
    unit: Unit,
    shares: Iterable[Share],
    free: Iterable[Term],
    hide: Callable[[Term], Term],
) -> tuple[Term, Term]:
    """The sum of the shares, and its integral over the unit. `hide` must make a formula free of the unit.

    A density is taken as 0 at the unit's atoms, so that its integral against the carrier is its Lebesgue integral.
    """
    variable, found = unit.variable, []
    if variable.shape != "scalar" or (variable.has_rows and not unit.is_row):
        raise Unable(f"{variable.name} is not integrated entry by entry")
    for share in shares:
        coordinate = getattr(share, "coordinate", None)
        indices = {*free, *unit.indices, *([coordinate] if coordinate else [])}
        if coordinate and (coordinate in free or coordinate in p.free_indices(share.weight)):
            raise Unable("the index along a row is not fresh")

        def checked(term: Term, indices: set[Term] = indices) -> Term:
            as_entry = term if unit.is_row else p.put(term, {OWN: unit.entry()})
            own_term(setting, t.eq(as_entry, as_entry), indices)
            return hide(term)

        checked(coordinate or t.ONE)
        integrand, mass = with_terms(share, checked).integrand_and_mass(proof, setting, unit)
        if variable.domain.atoms and not isinstance(share, AtAtom):
            if unit.is_row:
                raise Unable(f"{variable.name} has atoms, so it is integrated entry by entry")
            integrand = t.if_else(at_an_atom(unit.entry(), unit.domain()), t.ZERO, integrand)
        found.append((integrand, mass))
        if OWN in t.walk(t.add(*found[-1])):
            raise Unable("a term that must be free of the entry uses it")
    return t.add(*(integrand for integrand, _ in found)), t.add(*(mass for _, mass in found))


@dataclass(frozen=True, kw_only=True)
class Piece(Choice):
    """The sum of `summand`, `over` some indices. That is `rest` times the product over all units of the `shares`' sum.

    The shares of each unit have the total `mass`. Neither that nor `rest` uses the variable. If their sum equals
    the product of the `factors`, formulas in `OWN`, then those stand for it: one unit can be taken case by case, as
    at its atoms, while all of them together cannot.
    """

    summand: Term
    rest: Term
    shares: tuple[Share, ...]
    mass: Term
    over: tuple[Term, ...] = ()
    factors: tuple[Term, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Elimination(Choice):
    """A way to integrate one variable out of the factors that depend on it."""

    variable: str

    def integrated(self, proof: Proof, setting: Setting, formula: Term) -> Term:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class UnitByUnit(Elimination):
    """If the formula is the sum of the `pieces`, its integral is that sum with each unit's mass for its shares.

    `indices` are those of a unit. The shares of a unit may use the entries that come before it `along` one of these,
    if they are not negative: the last unit is then integrated first, and leaves a mass that is free of the others.
    """

    indices: tuple[Term, ...]
    pieces: tuple[Piece, ...]
    along: int | None = None

    def integrated(self, proof: Proof, setting: Setting, formula: Term) -> Term:
        name, variable, free = self.variable, setting.spec[self.variable], p.free_indices(formula)
        plates = tuple(map(p.plate_of, self.indices))
        if plates not in (variable.plates, variable.plates[:-1]) or setting.spec.is_partition(name):
            raise Unable(f"{name} has other units")
        wider, copy = setting.with_copy(name)
        wholes, results = [], []
        for piece in self.pieces:
            bound = (*self.indices, *piece.over)
            if len(set(bound) - free) < len(bound):
                raise Unable("an index is not fresh")
            if name in p.names(t.mul(piece.rest, piece.mass)):
                raise Unable("the integral over one of its entries depends on the others")
            own_term(setting, _summed(piece.over, t.mul(piece.rest, p.product(self.indices, piece.mass))), free)
            own_term(setting, piece.rest, {*free, *piece.over})
            unit, hide = Unit(variable, self.indices), lambda term: self._earlier(setting, term, copy)
            each, mass = integral(proof, wider, unit, piece.shares, {*free, *piece.over}, hide)
            require_equal(wider, mass, piece.mass)
            if self.along is not None:
                require_sign(wider, each, s.NONNEGATIVE, "a step of a chain may be negative")
            factors = [own_term(setting, p.put(part, {OWN: unit.entry()}), {*free, *bound}) for part in piece.factors]
            if factors:
                require_equal(wider, t.mul(*factors), each)
            of_all_units = (p.product(self.indices, part) for part in factors or [each])
            summand = (
                piece.summand if piece.summand == formula else own_term(setting, piece.summand, {*free, *piece.over})
            )
            require_equal(wider, summand, t.mul(piece.rest, *of_all_units))
            wholes.append(_summed(piece.over, summand))
            results.append(_summed(piece.over, t.mul(piece.rest, p.product(self.indices, piece.mass))))
        if wholes != [formula]:
            require_equal(setting, formula, t.add(*wholes))
        return t.add(*results)

    def _earlier(self, setting: Setting, term: Term, copy: str) -> Term:
        """With the entries that do not come before the unit taken from a copy, which the identities must not need."""

        def entry(subscripts: tuple[Term, ...]) -> Term:
            if self.along is None or not setting.spec.plate(p.plate_of(self.indices[self.along])).ordered:
                raise Unable(f"the entries of {self.variable} do not fall apart")
            is_earlier = t.gt(self.indices[self.along], subscripts[range(len(self.indices))[self.along]])
            return t.if_else(is_earlier, p.item(self.variable, *subscripts), p.item(copy, *subscripts))

        return p.with_entries(term, self.variable, entry, *self.indices)


def _summed(indices: Iterable[Term], body: Term) -> Term:
    for index in indices:
        body = p.total(index, body)
    return body


def parted(setting: Setting, formula: Term, name: str) -> tuple[Term, Term]:
    """The product of the factors that do not depend on a variable, and that of those that do."""
    free = [factor for factor in t.factors(formula) if name not in setting.spec.reads(factor)]
    return t.mul(*free), t.mul(*(factor for factor in t.factors(formula) if factor not in free))


def integrated(
    proof: Proof, setting: Setting, formula: Term, steps: Iterable[Elimination], names: Iterable[str]
) -> Term:
    """The iterated integral over these variables, in the order of the steps. A formula of two signs needs Fubini."""
    left = list(names)
    for step in steps:
        if step.variable not in left:
            raise Unable(f"{step.variable} is not to be integrated out")
        left.remove(step.variable)
        if any(step.variable in setting.spec.needs(other) for other in left):
            raise Unable(f"{step.variable} is integrated out before the variables of its blocks")
        free, bound = parted(setting, formula, step.variable)
        formula = t.mul(free, step.integrated(proof, setting, bound))
    if left:
        raise Unable(f"{left[0]} was not integrated out")
    return formula
