"""The rules that show a law to be normalized, and to be projective (Definition 2, Lemma 3)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.products import check_independent, product_mass
from workbench.kernel.claims.projection import Projection, step_of
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, AnyRule, Result, Rule, premise, role_of
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.statements import EVERY_SIZE, Sizes, Statement, UpToSize
from workbench.syntax.terms import Term


@dataclass(frozen=True, kw_only=True)
class MassRule(Rule[Sizes]):
    """A density that is not negative, and has mass 1, is normalized. Each subclass finds the mass in its own way.

    A density that was given without its constant needs a finite, positive mass; or mass 1, once divided by `constant`.
    """

    claims = NORMALIZED
    constant: Term | None = None

    def covers(self) -> Sizes:
        """The sizes at which the rule finds the mass."""
        return EVERY_SIZE

    def proposed(self) -> Iterable[Term | None]:
        """The formulas of its own that its lemmas use."""
        return ()

    def find_mass(self, law: LawProof) -> None:
        raise NotImplementedError

    def conclude(self, proof: Proof, claim: str) -> Result[Sizes]:
        law = LawProof(proof, role_of(claim), self.constant, self.covers(), self.proposed())
        law.has_sign("non-negative", s.NONNEGATIVE)
        self.find_mass(law)
        return Result(Statement(proof.spec, claim, constant=self.constant), law.sizes)


def with_constant(proof: Proof, role: str, mass: AnyRule | None, sizes: Sizes = EVERY_SIZE) -> Term:
    """A law's density. If it was given without its constant, over the one that the rule `mass` shows to be right."""
    law = proof.spec.laws[role]
    if not law.normalize:
        return law.density
    constant = premise(mass, proof, f"{role}.normalized", sizes).constant if mass else None
    if constant is None:
        raise Unable(f"the {role}'s constant is not known")
    return t.div(law.density, constant)


@dataclass(frozen=True, kw_only=True)
class WholeMass(MassRule):
    """Integrate over everything, in this `order`: at the one index of a model with no system, or size by size."""

    allows_atoms = True
    order: tuple[str, ...] = ()
    sizes: Sizes = EVERY_SIZE

    def covers(self) -> Sizes:
        return self.sizes

    def find_mass(self, law: LawProof) -> None:
        if system_of(law.spec).indexed and not isinstance(self.sizes, UpToSize):
            raise Unable("the whole mass is found at a few sizes only")
        last = self.sizes.size if isinstance(self.sizes, UpToSize) else 1
        for size in range(1, last + 1):
            law.whole_mass(size, self.order)


@dataclass(frozen=True, kw_only=True)
class Induction(MassRule):
    """The mass is right at size 1, and one `step` turns the density into that at the size before.

    That may be at other parameters, the `changes`. Without its constant, it may gain a positive `factor`.
    """

    allows_atoms = True
    step: Projection
    order: tuple[str, ...] = ()
    factor: Term | None = None
    changes: Mapping[str, Term] | None = None

    def proposed(self) -> Iterable[Term | None]:
        return self.factor, *(self.changes or {}).values()

    def find_mass(self, law: LawProof) -> None:
        if self.step not in ("delete", "merge"):
            raise Unable("a step deletes a coordinate, or merges two")
        law.whole_mass(1, self.order)
        law.step(self.step, self.order, self.factor, self.changes or {})


@dataclass(frozen=True, kw_only=True)
class Product(MassRule):
    """The density is `outside` times the product of `each`, so the coordinates integrate one by one (Tonelli)."""

    allows_atoms = True
    outside: Term
    each: Term
    order: tuple[str, ...] = ()

    def proposed(self) -> Iterable[Term | None]:
        return self.outside, self.each

    def find_mass(self, law: LawProof) -> None:
        def integrates(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, law.parameters)
            return lambda: law.is_mass(product_mass(law.proof, law.role, view, self.outside, self.each, self.order))

        factorises(law, self.outside, self.each)
        law.lemma("mass of a product", integrates, self.outside, self.each, self.order)


def factorises(law: LawProof, outside: Term, each: Term) -> None:
    """The density is `outside`, which uses no drawn vector, times the product of `each`, which uses coordinate i."""
    check_independent(law.spec, law.drawn, outside, each)
    whole = t.mul(outside, ("prod", each, t.ONE, t.SIZE))

    def setup(reader: Reader) -> Callable[[], None]:
        view = law.everything(reader)
        return lambda: law.proof.identity(view.number(law.density), view.number(whole))

    law.lemma("factorisation", setup, outside, each)


@dataclass(frozen=True, kw_only=True)
class FiniteSupport(MassRule):
    """On a finite support, a density has a finite, positive mass if it is positive at one `corner`, or everywhere."""

    corner: Literal["low", "high"] | None = None

    def find_mass(self, law: LawProof) -> None:
        spec = law.spec
        with_total = {name for name in law.drawn if spec[name].domain.total}
        if any(spec.reads(end) & with_total for name in law.drawn for end in spec[name].domain.terms):
            raise Unable("a domain depends on a vector with a total")
        if self.corner is None:
            law.has_sign("positive", s.POSITIVE)
        law.lemma("finite support", partial(self._setup, law), self.corner)

    def _setup(self, law: LawProof, reader: Reader) -> Callable[[], None]:
        def at_the_corner(name: str, position: Value | None) -> Value | None:
            low, high = view.ends(name, position)
            return high if self.corner == "high" else low

        view = View(Declaring(reader, law.parameters), {name: partial(at_the_corner, name) for name in law.drawn})

        def check() -> None:
            for name in law.drawn:
                self._require_finite(law, view, name)
            if self.corner is not None:
                view.number(law.density).require(s.POSITIVE, "the density vanishes at the corner")

        return check

    def _require_finite(self, law: LawProof, view: View, name: str) -> None:
        domain = law.spec[name].domain
        extent = domain.total or (domain.high and domain.low and t.sub(domain.high, domain.low))
        if law.exact or not domain.discrete or domain.low is None or extent is None:
            raise Unable("the support is not finite")
        if self.corner is not None and domain.total:
            raise Unable("a corner does not have the right total")
        for position in view.places(name):
            low, width = view.number(domain.low, position), view.number(extent, position)
            width.require(s.NONNEGATIVE, "the support is empty")
            if not (domain.values or width.is_integer and (width + low).is_integer):
                raise Unable("an end of the support could not be shown to be a whole number")


@dataclass(frozen=True, kw_only=True)
class Projective(Rule[Sizes]):
    """A law is projective if the marginal over one step is the density at the coarser index and parameters.

    A density without its constant needs a finite mass, by the rule `mass`. It is then divided by the `constant` that
    this rule found, or else the marginal may have a positive `factor` that is free of the drawn variables.
    """

    claims = PROJECTIVE
    allows_atoms = True
    mass: AnyRule | None = None
    constant: Term | None = None
    factor: Term | None = None
    order: tuple[str, ...] = ()
    sizes: Sizes = EVERY_SIZE

    def conclude(self, proof: Proof, claim: str) -> Result[Sizes]:
        role = role_of(claim)
        law = LawProof(proof, role, self.constant, self.sizes, [self.factor])
        if proof.spec.laws[role].normalize:
            if self.mass is None:
                raise Unable(f"the {role} was not shown to have a finite, positive mass")
            shown = premise(self.mass, proof, f"{role}.normalized", self.sizes)
            if self.constant not in (None, shown.constant):
                raise Unable("the mass was shown for another constant")
        law.step(step_of(proof.spec), self.order, self.factor, {})
        return Result(Statement(proof.spec, claim), self.sizes)
