"""The lemmas about one law that the rules for its mass and its marginals share."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from workbench.kernel.claims.projection import Fibre, Projection, projected, tail_of
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring, looks_back
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof, Setup
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.steps import HasSign, InDomain
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN
from workbench.syntax.statements import EVERY_SIZE, Sizes
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term

_NO_MULTIPLE = "the marginal could not be shown to be a multiple of the coarser density"


class LawProof:
    """Lemmas about the law `role`, divided by `constant` if there is one, at each of the `sizes`.

    `proposed` has the prover's formulas that the lemmas use, since these may single out coordinates too.
    """

    def __init__(
        self,
        proof: Proof,
        role: str,
        constant: Term | None = None,
        sizes: Sizes = EVERY_SIZE,
        proposed: Iterable[Term | None] = (),
    ) -> None:
        self.proof, self.spec, self.role, self.constant, self.sizes = proof, proof.spec, role, constant, sizes
        law = self.spec.laws[role]
        self.drawn, self.parameters = law.drawn, self.spec.closure(self.spec.parameters(role))
        self.density, self.exact = law.density, not law.normalize
        self.proposed = [term for term in (constant, *proposed) if term]
        if constant is not None:
            if self.exact:
                raise Unable("a constant for a density that has its own")
            self.density, self.exact = t.div(law.density, self.of_parameters(constant)), True

    def of_parameters(self, term: Term, first: int | None = None) -> Term:
        """A proposed formula, once it is known to be well formed and to use the law's parameters only."""
        check_term(self.spec, term, first)
        if t.names(term) - set(self.parameters):
            raise Unable("a proposed constant uses something other than the parameters")
        return term

    def key(self, *choices: object) -> str:
        """What tells a lemma from its namesakes, so that it is checked only once."""
        return json.dumps([self.role, self.exact, self.constant, *choices])

    def lemma(self, name: str, setup: Setup, *choices: object, tail: int = 0, least: int = 1) -> None:
        """A lemma at each size from `least` on, which treats the last `tail` coordinates apart."""
        names = self.parameters + self.drawn
        if tail < least and any(looks_back(self.spec[name]) for name in names):
            tail += 1  # the last coordinate's range bounds the rest
        for layout in covering(self.spec, names, tail, least, self.sizes, self.proposed):
            self.proof.lemma(name, layout, setup, self.key(*choices))

    def everything(self, reader: Reader) -> Declaring:
        """Any parameters, and almost any point."""
        return Declaring(Declaring(reader, self.parameters), self.drawn, self.drawn)

    def has_sign(self, name: str, sign: int) -> None:
        def setup(reader: Reader) -> Callable[[], None]:
            view = self.everything(reader)

            def check() -> None:
                view.number(self.density).require(sign, f"the density is not {name}")
                if self.constant is not None:
                    view.number(self.constant).require(s.POSITIVE, "the constant is not positive")
                self.proof.record(HasSign(view.number(self.density)))

            return check

        self.lemma(name, setup)

    def is_mass(self, mass: Value) -> None:
        """A mass is 1 or, for a density without its constant, positive."""
        if self.exact:
            self.proof.identity(mass, mass.algebra.one)
        else:
            mass.require(s.POSITIVE, "the mass is not positive")
            self.proof.record(HasSign(mass))

    def whole_mass(self, size: int, order: Sequence[str]) -> None:
        """The mass at one size, with the drawn variables integrated in this order."""

        def setup(reader: Reader) -> Callable[[], None]:
            fibre = Fibre(self.proof, self.role, Declaring(reader, self.parameters), None, order)
            return lambda: self.is_mass(fibre.mass(self.density))

        self.proof.lemma("mass", Layout(size), setup, self.key(order))

    def step(self, how: Projection, order: Sequence[str], factor: Term | None, changes: Mapping[str, Term]) -> None:
        """The marginal is the density one step coarser, times a positive `factor` if the density has no constant."""
        self.same_supports(how, changes)

        def setup(reader: Reader) -> Callable[[], None]:
            reader.scope.closes_products = not (changes or factor) and _products_cancel(self.density)
            fine = Declaring(reader, self.parameters)
            coarse = Declaring(projected(fine, how, changes), self.drawn, self.drawn)
            fibre = Fibre(self.proof, self.role, fine, coarse, order)

            def check() -> None:
                if not all(self.spec[name].domain.discrete for name in self.drawn):
                    coarse.number(self.density)  # first, since an integral may need the signs that this teaches
                marginal, expected = fibre.marginal(self.density, how), coarse.number(self.density)
                if not self.exact:
                    scale = (
                        fine.number(self.of_parameters(factor)) if factor else self.free(marginal / expected, reader)
                    )
                    scale.require(s.POSITIVE, "the marginal is no positive multiple of the coarser density")
                    expected = expected * scale
                self.proof.identity(marginal, expected)

            return check

        self.lemma(how, setup, changes, factor, order, tail=tail_of(how), least=2)
        self.stays_in_domain("parameters project", how, self.parameters, changes)
        if how == "merge":
            self.stays_in_domain("values project", how, self.drawn, changes)

    def free(self, value: Value, view: View, problem: str = _NO_MULTIPLE) -> Value:
        """A value that does not depend on the drawn variables, in this case or through the choice of case."""
        if any(atom.name in self.drawn for atom in value.algebra.atoms.of(value.uses | view.scope.assumed)):
            raise Unable(problem, value)
        return value

    def same_supports(self, how: Projection, changes: Mapping[str, Term]) -> None:
        """The coordinates that a step does not touch have the same domain before and after it."""
        for name, term in changes.items():
            self.of_parameters(term)
            if name not in self.parameters:
                raise Unable(f"{name} is not a parameter")
        for name in self.drawn:
            variable = self.spec[name]
            ends = [*variable.domain.terms, variable.initial or t.ZERO]
            if any(t.uses_size(end) or self.spec.reads(end) & set(changes) for end in ends):
                raise Unable(f"the domain of {name} changes with the index")
            if how == "merge" and variable.shape == "scalar" and any(t.contains(end, "at") for end in ends):
                raise Unable(f"the domain of {name} uses a coordinate that a merge may change")
            if variable.domain.total and how == "delete":
                raise Unable(f"deleting a coordinate of {name} changes its total")
            if how == "merge" and (variable.shape == "matrix" or variable.start > 1):
                raise Unable(f"{name} has no merge")

    def stays_in_domain(self, name: str, how: Projection, names: tuple[str, ...], changes: Mapping[str, Term]) -> None:
        """A step keeps these variables in their domains; drawn ones, wherever the density is not 0."""

        def plain(variable: str) -> bool:
            """Whether it is plain that the variable stays in its domain."""
            own, domain = self.spec[variable], self.spec[variable].domain
            if variable in changes or any(t.names(end) or t.uses_size(end) for end in domain.terms):
                return False
            if how == "delete" or own.shape == "scalar":
                return not domain.total
            if own.merge in (MAX, MIN):
                return not domain.total and not any(map(t.has_index, domain.terms))
            least = t.number(domain.low) if domain.low else 0
            return own.merge == ADD and not domain.high and least is not None and least >= 0

        def setup(reader: Reader) -> Callable[[], None]:
            fine = self.everything(reader) if names is self.drawn else Declaring(reader, self.parameters)
            coarse = projected(fine, how, changes)

            def check() -> None:
                for variable in moved:
                    if not coarse.in_domain(variable) and (names is not self.drawn or fine.number(self.density)):
                        raise Unable(f"a projection takes {variable} out of its domain")
                    self.proof.record(InDomain(variable))

            return check

        moved = [variable for variable in names if not plain(variable)]
        if moved:
            self.lemma(name, setup, how, changes, tail=tail_of(how), least=2)


@cache
def _products_cancel(density: Term) -> bool:
    """Whether each product is a factor, and a step leaves its untouched part as it is. Only speed rests on this."""
    products = [t.children(factor) for factor in t.factors(density) if t.tag(factor) == "prod"]
    bodies = [body for body, _, stop in products if stop == t.SIZE]
    are_all = len(bodies) == sum(t.tag(part) in ("prod", "multigamma") for part in t.walk(density))
    return are_all and not any(t.contains(body, "size", "multigamma", *t.BINDERS) for body in bodies)
