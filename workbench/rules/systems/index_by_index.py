"""Claims decided one index at a time: witnesses, and proofs up to a bound or for a listing that is complete."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from workbench.kernel.claims.updates import Conjugate
from workbench.kernel.claims.witnesses import AtAPoint, at_witness
from workbench.kernel.failures import Unable
from workbench.kernel.inference import (
    NORMALIZED,
    PROJECTIVE,
    AnyRule,
    Refutation,
    Result,
    Rule,
    premise,
    refuted_premise,
    role_of,
)
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader
from workbench.rules.systems.level_lemmas import AtLevel, Sides
from workbench.rules.systems.levels import Level, indices, is_enumerated, steps
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, Sizes, Statement, Update, UpToSize, Witness


def _updates(proof: Proof, levels: Sequence[Level], rules: Sequence[Conjugate]) -> tuple[Update, ...]:
    """The update at each of these indices, shown conjugate there by its rule."""
    for level, rule in zip(levels, rules, strict=True):
        if not isinstance(rule, Conjugate):
            raise Unable("conjugacy at one index needs a proof")
        for name in sorted(set(rule.update) - level.copies_of(proof.spec.hyperparameters)):
            raise Unable(f"the update would change {name}, which the likelihood uses at another index")
        premise(rule, AtLevel(proof, level, "update").proof, "update.conjugate")
    return tuple(rule.update for rule in rules)


def _statement(spec: Spec, claim: str, updates: tuple[Update, ...]) -> Statement:
    return Statement(spec, claim, updates=updates if updates and spec.update is None else None)


@dataclass(frozen=True, kw_only=True)
class IndexByIndex(Rule[Sizes]):
    """A claim holds up to the index `last` if it does at each index, and for each step between two.

    With no `last`, the indices are all those of a complete listing. For a claim about the update, `conjugate` has a
    rule for each index.
    """

    claims = (*NORMALIZED, *PROJECTIVE, "update.conjugate", "update.projective")
    last: int | None = None
    conjugate: tuple[Conjugate, ...] = ()

    def reads(self, spec: Spec, claim: str) -> bool:
        return is_enumerated(spec)

    def conclude(self, proof: Proof, claim: str) -> Result[Sizes]:
        spec, role, is_square = proof.spec, role_of(claim), claim.endswith(".projective")
        is_complete = spec.listing is not None and spec.listing.complete
        last = indices(spec)[-1] if self.last is None and is_complete else self.last
        if last is None or last not in indices(spec)[1:]:
            raise Unable("indices are enumerated up to a bound only")
        levels = {index: Level(spec, index) for index in indices(spec) if index <= last}
        updates = _updates(proof, list(levels.values()), self.conjugate) if role == "update" else ()
        update_at = dict(zip(levels, updates, strict=False))
        if role != "update" and (not is_square or spec.laws[role].normalize):
            for level in levels.values():
                AtLevel(proof, level, role).normalized()
        for fine, coarse in (step for step in steps(spec) if is_square and step[0] <= last):
            at = AtLevel(proof, levels[fine], role)
            if role == "update":
                both = update_at[fine], update_at[coarse]
                at.all_equal("update commutes", partial(at.squares, levels[coarse], both))
            else:
                at.all_equal("marginal", partial(at.marginals, levels[coarse]))
        return Result(_statement(spec, claim, updates), EVERY_SIZE if self.last is None else UpToSize(last))


@dataclass(frozen=True, kw_only=True)
class NotConjugateAtIndex(Refutation):
    """A prior is not conjugate if, by the rule `inside`, it is not in the model that is written out at `size`."""

    claims = ("update.conjugate",)
    size: int
    inside: AnyRule

    def reads(self, spec: Spec, claim: str) -> bool:
        return is_enumerated(spec)

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        there = AtLevel(proof, Level(proof.spec, self.size), "update").proof
        witness = refuted_premise(self.inside, there, claim).finding
        return Result(Statement(proof.spec, claim), replace(witness, size=self.size))


@dataclass(frozen=True, kw_only=True)
class AtAnIndex(AtAPoint):
    """A witness at the index `size`. `at` is the label of a point, and `point` has the other variables' values."""

    kind: ClassVar[str]
    at: str = ""

    def reads(self, spec: Spec, claim: str) -> bool:
        return is_enumerated(spec)

    def refutes(self, lemmas: AtLevel, check: Callable[[Reader], None], coarse: Level | None = None) -> Witness:
        at_witness(lemmas.proof, Witness(self.kind, 1, self.point), check)
        return Witness(self.kind, self.size, self.point, coarse=coarse.index if coarse else None, at=self.at)


@dataclass(frozen=True, kw_only=True)
class NegativeAtIndex(AtAnIndex):
    """A density that is negative at a point of one index is not normalized."""

    claims, kind = NORMALIZED, "negative"

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        lemmas = AtLevel(proof, Level(proof.spec, self.size), role_of(claim))
        return Result(Statement(proof.spec, claim), self.refutes(lemmas, partial(lemmas.negative, self.at)))


@dataclass(frozen=True, kw_only=True)
class MassAtIndex(AtAnIndex):
    """A density whose mass is wrong at one index is not normalized."""

    claims, kind = NORMALIZED, "mass"

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        lemmas = AtLevel(proof, Level(proof.spec, self.size), role_of(claim))
        return Result(Statement(proof.spec, claim), self.refutes(lemmas, lemmas.wrong_mass))


@dataclass(frozen=True, kw_only=True)
class BetweenIndices(AtAnIndex):
    """A witness that an equation fails, between the index `size` and the index `coarse` one step below it."""

    coarse: int

    def levels(self, spec: Spec) -> tuple[Level, Level]:
        if (self.size, self.coarse) not in steps(spec):
            raise Unable("no step joins these two indices")
        return Level(spec, self.size), Level(spec, self.coarse)

    def fails(self, lemmas: AtLevel, coarse: Level, equations: Callable[[Reader], Sides]) -> Witness:
        return self.refutes(lemmas, partial(lemmas.one_unequal, self.at, equations), coarse)


@dataclass(frozen=True, kw_only=True)
class MarginalAtIndex(BetweenIndices):
    """A law is not projective if its marginal is wrong at one point of the coarser index."""

    claims, kind = PROJECTIVE, "marginal"

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        fine, coarse = self.levels(proof.spec)
        lemmas = AtLevel(proof, fine, role_of(claim))
        return Result(Statement(proof.spec, claim), self.fails(lemmas, coarse, partial(lemmas.marginals, coarse)))


@dataclass(frozen=True, kw_only=True)
class SquareAtIndex(BetweenIndices):
    """The square (6.3) fails if the `conjugate` updates at the two indices disagree after one observation."""

    claims, kind = ("update.projective",), "square"
    conjugate: tuple[Conjugate, ...]

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        fine, coarse = self.levels(proof.spec)
        lemmas = AtLevel(proof, fine, "update")
        updates = _updates(proof, (fine, coarse), self.conjugate)
        witness = self.fails(lemmas, coarse, partial(lemmas.squares, coarse, updates))
        return Result(_statement(proof.spec, claim, updates), witness)


@dataclass(frozen=True, kw_only=True)
class OddsAtIndex(BetweenIndices):
    """The square (4.3) fails if a point and its projection give different posterior odds to two parameter values."""

    claims, kind = ("posterior.commutes",), "odds"

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        fine, coarse = self.levels(proof.spec)
        lemmas = AtLevel(proof, fine, "likelihood")
        return Result(Statement(proof.spec, claim), self.fails(lemmas, coarse, partial(lemmas.odds, coarse)))
