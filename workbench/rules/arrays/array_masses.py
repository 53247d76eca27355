"""The mass and the marginals of a law with arrays, from the conditional law of each drawn vector and matrix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import MassRule
from workbench.kernel.claims.projection import Fibre, projected
from workbench.kernel.failures import Unable
from workbench.kernel.inference import PROJECTIVE, AnyRule, Result, Rule, about, premise, role_of
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import Step
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.rules.arrays.array_values import ArrayView, scalars
from workbench.rules.arrays.matrix_integrals import (
    Conditional,
    NormalMatrix,
    WishartMatrix,
    integrated,
    kronecker,
    same_tensors,
)
from workbench.rules.arrays.typed_words import Array
from workbench.syntax import terms as t
from workbench.syntax.spec import Law, Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Sizes, Statement

ANY_SIZE, ONE_STEP = Layout(0, 1), Layout(0, 1, 1)  # one or more coordinates; and one more, which a step deletes


@dataclass(frozen=True, eq=False)
class SameConditional(Step):
    """The part of `variable` that a step keeps has the conditional law that the model gives it at the smaller size."""

    rule = "same conditional"
    variable: str


def require_fixed_supports(spec: Spec, drawn: Iterable[str]) -> None:
    """Refuse a drawn variable whose range is not the same for all values of the others, and at all sizes."""
    for name in drawn:
        domain = replace(spec[name].domain, axes=())
        if any(t.names(end) or t.uses_size(end) for end in domain.terms) or domain.total:
            raise Unable(f"beside a real matrix or a Dimension, the domain of {name} must have numbers for ends")


def _require_order(law: LawProof, order: tuple[str, ...]) -> None:
    require_fixed_supports(law.spec, law.drawn)
    if sorted(order + scalars(law.spec, law.drawn)) != sorted(law.drawn):
        raise Unable("the order of integration must name each drawn vector and matrix once")


@dataclass(frozen=True, kw_only=True)
class MassOfArrays(MassRule):
    """A positive density is integrated over each whole vector and matrix, in this order, and then over its scalars."""

    allows_arrays = True
    order: tuple[str, ...]

    def conclude(self, proof: Proof, claim: str) -> Result[Sizes]:
        law = LawProof(proof, role_of(claim), self.constant)
        _require_order(law, self.order)
        proof.lemma("mass of arrays", ANY_SIZE, partial(self._setup, law), law.key(self.order))
        return Result(Statement(proof.spec, claim, constant=self.constant), EVERY_SIZE)

    def _setup(self, law: LawProof, reader: Reader) -> Callable[[], None]:
        given, drawn = ArrayView.of_any(reader, law.parameters), scalars(law.spec, law.drawn)
        of_scalars = about(law.proof, replace(law.spec, laws={law.role: Law(drawn, t.ONE)}))
        fibre = Fibre(of_scalars, law.role, given.parent, None, drawn)

        def over_the_arrays(view: View) -> Value:
            laws, left = integrated(inner := ArrayView(view, given.words), inner.number(law.density), self.order)
            for each in laws:
                law.proof.record(each)
            return left

        def check() -> None:
            if self.constant is not None:
                given.number(self.constant).require(s.POSITIVE, "the constant is not positive")
            slots = [fibre.coordinate(name, None) for name in drawn]
            law.is_mass(fibre.nested(slots, lambda chosen: over_the_arrays(fibre.at(chosen)), {}))

        return check


@dataclass(frozen=True, kw_only=True)
class ProjectiveArrays(Rule[AtAllSizes]):
    """Write the density as a normal or Wishart law for each vector and matrix, given the later ones, times a rest.

    A block of a matrix normal variable has the same blocks of its mean and of its two covariances. A diagonal block of
    a Wishart matrix has that block of its scale; of an inverse Wishart matrix too, and one degree of freedom less for
    each deleted row. If each block has the law that the model gives at the smaller size, then that law depends on
    kept values alone, so the deleted ones integrate out in turn. The rest, a density of scalars, must stay as it is.
    """

    claims = PROJECTIVE
    allows_arrays = True
    order: tuple[str, ...]
    mass: AnyRule | None = None  # for a density without its constant

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        law = LawProof(proof, role_of(claim))
        _require_order(law, self.order)
        if not law.exact:
            if self.mass is None:
                raise Unable(f"the {law.role} was not shown to have a finite, positive mass")
            premise(self.mass, proof, f"{law.role}.normalized")
        if any(t.uses_size(end) for name in law.parameters for end in _ends(law.spec, name)):
            raise Unable("the domain of a vector changes with the size")
        proof.lemma("blocks of arrays", ONE_STEP, partial(self._setup, law), law.key(self.order))
        return Result(Statement(proof.spec, claim), EVERY_SIZE)

    def _setup(self, law: LawProof, reader: Reader) -> Callable[[], None]:
        fine = ArrayView.of_any(reader, law.parameters + law.drawn, law.drawn)
        coarse = ArrayView(projected(fine.parent, "delete"), fine.words)

        def check() -> None:
            for name in scalars(law.spec, law.parameters):
                if not coarse.parent.in_domain(name):
                    raise Unable(f"the projection takes {name} out of its domain")
            above, left = integrated(fine, fine.number(law.density), self.order)
            below, expected = integrated(coarse, coarse.number(law.density), self.order)
            for whole, block in zip(above, below, strict=True):
                if not _is_marginal(fine, coarse, whole, block):
                    raise Unable(f"the kept part of {whole.variable} could not be shown to have the smaller size's law")
                law.proof.record(whole)
                law.proof.record(SameConditional(whole.variable))
            if law.exact:
                law.proof.identity(left, expected)
            else:
                law.free(left / expected, reader)

        return check


def _ends(spec: Spec, name: str) -> list[t.Term]:
    """The formulas in the domain of a vector or a matrix. A letter forgets them, so a projection must keep them."""
    domain = spec[name].domain
    return [] if spec[name].shape == "scalar" else [*domain.terms, *([t.SIZE] if domain.total else [])]


def kept(fine: ArrayView, coarse: ArrayView, array: Array) -> Array:
    return fine.words.restricted(array, fine.side(t.SIZE), coarse.side(t.SIZE))


def _is_marginal(fine: ArrayView, coarse: ArrayView, whole: Conditional, block: Conditional) -> bool:
    inverted, part = fine.words.inverted, partial(kept, fine, coarse)
    match whole, block:
        case NormalMatrix(), NormalMatrix():
            first = kronecker(part(inverted(whole.row_precision)), part(inverted(whole.column_precision)))
            second = kronecker(inverted(block.row_precision), inverted(block.column_precision))
            return part(whole.mean).same_as(block.mean) and same_tensors(first, second)
        case WishartMatrix(inverse=True), WishartMatrix(inverse=True):
            deleted = whole.rate.rows.length - block.rate.rows.length
            return equal(whole.half - deleted / 2, block.half) and part(whole.rate).same_as(block.rate)
        case WishartMatrix(inverse=False), WishartMatrix(inverse=False):
            return equal(whole.half, block.half) and part(inverted(whole.rate)).same_as(inverted(block.rate))
    return False
