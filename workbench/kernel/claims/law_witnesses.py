"""The rules that refute a law's being normalized, or projective."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.projection import Fibre, projected, step_of, tail_of
from workbench.kernel.claims.witnesses import WRITTEN_OUT, AtAPoint, at_witness, declare, density, differ
from workbench.kernel.failures import Divergent, Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, Result, role_of
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Infinite, Negative
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Statement, Witness


@dataclass(frozen=True, kw_only=True)
class LawWitness(AtAPoint):
    """A witness against one law. Integrals take the drawn variables in this `order`, and an infinite one refutes."""

    allows_atoms = True
    kind: ClassVar[str]
    order: tuple[str, ...] = ()

    @classmethod
    def tail(cls, spec: Spec, size: int) -> int:
        """The number of last coordinates that the witness treats apart from the others."""
        return 0

    def check(self, law: LawProof, reader: Reader) -> None:
        raise NotImplementedError

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        law, witness = LawProof(proof, role_of(claim)), Witness(self.kind, self.size, self.point)
        try:
            at_witness(proof, witness, partial(self.check, law), self.tail(proof.spec, self.size), large=True)
        except Divergent as divergence:
            proof.record(Infinite(divergence.left))
        return Result(Statement(proof.spec, claim), witness)


@dataclass(frozen=True, kw_only=True)
class NegativeDensity(LawWitness):
    """A density that is negative around a point is not normalized."""

    claims, kind = NORMALIZED, "negative"

    @classmethod
    def tail(cls, spec: Spec, size: int) -> int:
        return int(size > WRITTEN_OUT + 1)

    def check(self, law: LawProof, reader: Reader) -> None:
        value = declare(declare(reader, law.parameters), law.drawn, law.drawn).number(law.density)
        value.require(s.NEGATIVE, "the density is not negative here")
        law.proof.record(Negative(value))


@dataclass(frozen=True, kw_only=True)
class WrongMass(LawWitness):
    """A density whose mass is not 1 is not normalized; nor is one without its constant, whose mass is not positive."""

    claims, kind = NORMALIZED, "mass"

    def check(self, law: LawProof, reader: Reader) -> None:
        given = declare(reader, law.parameters)
        require_wrong(law.proof, Fibre(law.proof, law.role, given, None, self.order).mass(law.density), law.exact)


def require_wrong(proof: Proof, mass: Value, exact: bool) -> None:
    """A mass is not 1 or, where the density is not `exact`, not positive."""
    if exact:
        differ(proof, mass, mass.algebra.one)
    else:
        mass.require(s.NONPOSITIVE, "the mass is positive")
        proof.record(Negative(mass))


@dataclass(frozen=True, kw_only=True)
class MassChanges(LawWitness):
    """If the mass at this size is a constant other than 1 times that at the size before, it is not 1 at both."""

    claims, kind = NORMALIZED, "mass ratio"

    @classmethod
    def tail(cls, spec: Spec, size: int) -> int:
        return 1

    def check(self, law: LawProof, reader: Reader) -> None:
        fine = declare(reader, law.parameters)
        law.same_supports("delete", {})
        coarse = Declaring(projected(fine, "delete"), law.drawn, law.drawn, free=True)
        marginal = Fibre(law.proof, law.role, fine, coarse, ()).marginal(law.density, "delete")
        if not law.exact or not all(coarse.in_domain(name) for name in law.parameters):
            raise Unable("the parameters do not project")
        differ(law.proof, law.free(marginal / coarse.number(law.density), reader), fine.algebra.one)


@dataclass(frozen=True, kw_only=True)
class WrongMarginal(LawWitness):
    """A law is not projective if its marginal differs from the coarser density around a point.

    A density without its constant is compared at two points.
    """

    claims, kind = PROJECTIVE, "marginal"

    @classmethod
    def tail(cls, spec: Spec, size: int) -> int:
        return tail_of(step_of(spec))

    def check(self, law: LawProof, reader: Reader) -> None:
        fine = declare(reader, law.parameters)
        marginal, expected = self._sides(law, fine, "")
        if law.exact:
            differ(law.proof, marginal, expected)
            return
        other_marginal, other_expected = self._sides(law, fine, "other")
        ratios = (marginal, expected), (other_marginal, other_expected)
        differ(law.proof, marginal * other_expected, other_marginal * expected, ratios=ratios)

    def _sides(self, law: LawProof, fine: View, tag: str) -> tuple[Value, Value]:
        """The marginal, and the coarser density."""
        how = step_of(law.spec)
        coarse = Declaring(projected(fine, how), law.drawn, law.drawn, tag=tag)
        coarse.keeps_totals = how == "merge"
        fibre, expected = Fibre(law.proof, law.role, fine, coarse, self.order), density(coarse, law.role)
        return fibre.marginal(law.density, how, checked=True), expected
