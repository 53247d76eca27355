"""Laws of a correlation matrix R whose density is a constant times det(R)**e (Lewandowski, Kurowicka and Joe, 2009).

Both facts that the rules use come from Wishart's integral, with the diagonal integrated out. For e > -1, the mass
of det(R)**e at size d is multigamma(a)/gamma(a)**d, where a = e + (d + 1)/2; for any other e it is infinite, from
size 2 on. And deleting a row and its column leaves a multiple of det(R)**(e + 1/2).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.projection import projected
from workbench.kernel.claims.witnesses import AtAPoint, at_witness, declare, differ
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Result, Rule, about
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import Infinite, Reduced
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.syntax import terms as t
from workbench.syntax.extensions import draws_correlations
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Witness
from workbench.syntax.terms import Term

NORMALIZED, PROJECTIVE = "family.normalized", "family.projective"


def exponent_and_mass(spec: Spec) -> tuple[Term, Term]:
    """The power of the determinant, and the mass of the density where that is finite."""
    law = spec.laws["family"]
    (name,), exponents, others = law.drawn, list[Term](), list[Term]()
    for factor in t.factors(law.density):
        base, exponent = t.base_and_exponent(factor)
        if name not in t.names(factor):
            others.append(factor)
        elif base == t.det(t.matrix(name)) and name not in t.names(exponent):
            exponents.append(exponent)
        else:
            raise Unable(f"a law of a correlation matrix is decided only if it is a power of det({name})")
    shape = t.add(*exponents, t.mul(t.HALF, t.SIZE), t.HALF)
    return t.add(*exponents), t.mul(*others, ("multigamma", shape), t.power(("gamma", shape), t.neg(t.SIZE)))


class _Powers(LawProof):
    """Lemmas about the exponent and the mass, which are formulas in the parameters alone."""

    def __init__(self, proof: Proof) -> None:
        spec, law = proof.spec, proof.spec.laws["family"]
        self.exponent, mass = exponent_and_mass(spec)
        unused = Variable(law.drawn[0], "scalar", Domain("integer", t.ZERO, t.ZERO))
        variables = tuple(unused if variable.name == unused.name else variable for variable in spec.variables)
        proof.record(Reduced("The integral of a power of the determinant over the correlation matrices is Wishart's."))
        of_parameters = replace(spec, variables=variables, laws={"family": replace(law, density=mass)})
        super().__init__(about(proof, of_parameters), "family")

    def converges(self, view: View) -> None:
        (view.number(self.exponent) + 1).require(s.POSITIVE, "the power of the determinant may be -1 or less")


@dataclass(frozen=True, kw_only=True)
class PowerOfDeterminant(Rule[AtAllSizes]):
    """A power of the determinant of a correlation matrix has a known mass if its exponent is above -1.

    It is projective if that mass is 1, or it lacks its constant, and the exponent rises by 1/2 when a row is deleted.

    With `by_induction`, the mass is found at size 1, and is the same one step coarser. A step leaves one factor of
    each product, whose gamma functions can then be related, as by the duplication formula.
    """

    claims = (NORMALIZED, PROJECTIVE)
    states_constant: bool = False
    by_induction: bool = False

    def reads(self, spec: Spec, claim: str) -> bool:
        return draws_correlations(spec)

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        law = _Powers(proof)

        def has_its_mass(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, law.parameters)

            def check() -> None:
                law.converges(view)
                if not self.by_induction or view.scope.layout.least is None:
                    law.is_mass(view.number(law.density))

            return check

        def keeps_its_mass(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, law.parameters)
            return lambda: law.proof.identity(view.number(law.density), projected(view, "delete").number(law.density))

        def rises(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, law.parameters)
            marginal = t.add(law.exponent, t.HALF)
            return lambda: law.proof.identity(view.number(marginal), projected(view, "delete").number(law.exponent))

        if claim == PROJECTIVE:
            law.lemma("the exponent rises by a half", rises, tail=1, least=2)
            law.stays_in_domain("parameters project", "delete", law.parameters, {})
        law.lemma("mass of the determinant", has_its_mass, *[True] * self.by_induction)
        if self.by_induction:
            law.proof.lemma("mass of the determinant", Layout(1), has_its_mass)
            law.lemma("the mass stays the same", keeps_its_mass, tail=1, least=2)
            law.stays_in_domain("parameters project", "delete", law.parameters, {})
        is_stated = self.states_constant and claim == NORMALIZED and not law.exact
        return Result(Statement(proof.spec, claim, constant=law.density if is_stated else None), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class WrongPowerOfDeterminant(AtAPoint):
    """Such a density is not normalized if its mass is infinite, or is not 1.

    From size 3 on, it is not projective if the coarser exponent is not that of the marginal, which is 1/2 higher.
    """

    claims = (NORMALIZED, PROJECTIVE)

    def reads(self, spec: Spec, claim: str) -> bool:
        return draws_correlations(spec)

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        law = _Powers(proof)

        def check(reader: Reader) -> None:
            view = declare(reader, law.parameters)
            exponent = view.number(law.exponent)
            if claim == NORMALIZED and self.size > 1 and (exponent + 1).decide(s.NONPOSITIVE):
                view.number(_constant_factor(proof.spec)).require(s.POSITIVE, "the density may vanish")
                return proof.record(Infinite(exponent))
            law.converges(view)
            mass = view.number(law.density)
            if claim == NORMALIZED and law.exact:
                return differ(proof, mass, mass.algebra.one)
            if claim == NORMALIZED or self.size < 3:
                raise Unable("nothing fails here")
            mass.require(s.POSITIVE, "the density vanishes")
            return differ(proof, exponent + view.number(t.HALF), projected(view, "delete").number(law.exponent))

        witness = Witness("determinant" if claim == PROJECTIVE else "whole mass", self.size, self.point)
        at_witness(law.proof, witness, check, tail=int(claim == PROJECTIVE))
        return Result(Statement(proof.spec, claim), witness)


def _constant_factor(spec: Spec) -> Term:
    law = spec.laws["family"]
    return t.mul(*(factor for factor in t.factors(law.density) if t.names(factor).isdisjoint(law.drawn)))
