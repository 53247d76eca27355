"""The claims about one family: that it is normalized, and that it is projective (Definition 2, Lemma 3).

Each function states its lemmas from the model, and raises `Unable` unless all hold. A `method` holds the prover's
choices, as plain data; with "up_to", the claim is shown at each size up to that one, and no further.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.kernel.claims.convexity import by_hull
from workbench.kernel.claims.products import check_independent, product_mass
from workbench.kernel.claims.projection import Fibre, projected, step_of, tail_of
from workbench.kernel.claims.radial import by_one_sum
from workbench.kernel.claims.transforms import check_form, transformed
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring, looks_back
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof, Setup
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Domain, Law, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term, validate

Method = Mapping[str, Any]
_NO_MULTIPLE = "the marginal could not be shown to be a multiple of the coarser density"


class LawProof:
    """Lemmas about the law `role`, divided by `constant` if the method proposes one."""

    def __init__(self, proof: Proof, role: str, method: Method) -> None:
        self.proof, self.spec, self.role, self.method = proof, proof.spec, role, method
        law = self.spec.laws[role]
        self.drawn, self.parameters = law.drawn, self.spec.closure(self.spec.parameters(role))
        self.density, self.exact = law.density, not law.normalize
        self.proposed = [method[key] for key in ("constant", "factor", "outside", "each") if key in method]
        self.proposed += method.get("changes", {}).values()
        if "constant" in method:
            if self.exact:
                raise Unable("a constant for a density that has its own")
            self.density, self.exact = t.div(law.density, self.of_parameters(method["constant"])), True

    def of_parameters(self, term: Term, first: int | None = None) -> Term:
        check_term(self.spec, term, first)
        if t.names(term) - set(self.parameters):
            raise Unable("a proposed constant uses something other than the parameters")
        return term

    def key(self, *choices: Any) -> str:
        return json.dumps([self.role, self.exact, self.method.get("constant"), *choices])

    def lemma(self, name: str, setup: Setup, *key: Any, tail: int = 0, least: int = 1) -> None:
        names = self.parameters + self.drawn
        if tail < least and any(looks_back(self.spec[name]) for name in names):
            tail += 1  # the last coordinate's range bounds the rest
        for layout in covering(self.spec, names, tail, least, self.method.get("up_to"), self.proposed):
            self.proof.lemma(name, layout, setup, self.key(*key))

    def everything(self, reader: Reader) -> Declaring:
        return Declaring(Declaring(reader, self.parameters), self.drawn, self.drawn)

    def has_sign(self, name: str, sign: int) -> None:
        def setup(reader: Reader) -> Callable[[], None]:
            view = self.everything(reader)

            def check() -> None:
                view.number(self.density).require(sign, f"the density is not {name}")
                if "constant" in self.method:
                    view.number(self.method["constant"]).require(s.POSITIVE, "the constant is not positive")
                self.proof.record("sign", value=view.number(self.density))

            return check

        self.lemma(name, setup)

    def is_mass(self, mass: Value) -> None:
        if self.exact:
            self.proof.identity(mass, mass.algebra.one)
        else:
            mass.require(s.POSITIVE, "the mass is not positive")
            self.proof.record("sign", value=mass)

    def whole_mass(self, layout: Layout) -> None:
        def setup(reader: Reader) -> Callable[[], None]:
            fibre = Fibre(self.proof, self.role, Declaring(reader, self.parameters), None, self.method.get("order", ()))
            return lambda: self.is_mass(fibre.mass(self.density))

        self.proof.lemma("mass", layout, setup, self.key(self.method.get("order")))

    def step(self, how: str) -> None:
        """The marginal is the density one step coarser, times a positive constant if the density has none."""
        changes, factor = self.method.get("changes", {}), self.method.get("factor")
        self.same_supports(how, changes)

        def setup(reader: Reader) -> Callable[[], None]:
            reader.scope.closes_products = not (changes or factor) and _products_cancel(self.density)
            fine = Declaring(reader, self.parameters)
            coarse = Declaring(projected(fine, how, changes), self.drawn, self.drawn)
            fibre = Fibre(self.proof, self.role, fine, coarse, self.method.get("order", ()))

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

        self.lemma(how, setup, changes, factor, self.method.get("order"), tail=tail_of(how), least=2)
        self.stays_in_domain("parameters project", how, self.parameters, changes)
        if how == "merge":
            self.stays_in_domain("values project", how, self.drawn, changes)

    def free(self, value: Value, view: View, problem: str = _NO_MULTIPLE) -> Value:
        """A value that does not depend on the drawn variables, in this case or through the choice of case."""
        if any(atom.name in self.drawn for atom in value.algebra.atoms.of(value.uses | view.scope.assumed)):
            raise Unable(problem, value)
        return value

    def same_supports(self, how: str, changes: Mapping[str, Term]) -> None:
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
            if how == "merge" and variable.shape == "scalar" and any(p[0] == "at" for e in ends for p in t.walk(e)):
                raise Unable(f"the domain of {name} uses a coordinate that a merge may change")
            if variable.domain.total and how == "delete":
                raise Unable(f"deleting a coordinate of {name} changes its total")
            if how == "merge" and (variable.shape == "matrix" or variable.start > 1):
                raise Unable(f"{name} has no merge")

    def stays_in_domain(self, name: str, how: str, names: tuple[str, ...], changes: Mapping[str, Term]) -> None:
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
                    self.proof.record("domain", variable=variable)

            return check

        moved = [variable for variable in names if not plain(variable)]
        if moved:
            self.lemma(name, setup, how, changes, tail=tail_of(how), least=2)

    def by_product(self) -> None:
        """The density is `outside` times the product of `each`, so that the coordinates integrate one by one."""
        outside, each = self.method["outside"], self.method["each"]
        check_independent(self.spec, self.drawn, outside, each)
        whole = t.mul(outside, ("prod", each, t.ONE, t.SIZE))

        def factorises(reader: Reader) -> Callable[[], None]:
            view = self.everything(reader)
            return lambda: self.proof.identity(view.number(self.density), view.number(whole))

        def integrates(reader: Reader) -> Callable[[], None]:
            view = Declaring(reader, self.parameters)
            return lambda: self.is_mass(product_mass(self.proof, self.role, view, self.method))

        self.lemma("factorisation", factorises, outside, each)
        self.lemma("mass of a product", integrates, outside, each, self.method.get("order"))

    def by_reference(self) -> None:
        """The density is another family's, at parameters in that family's domains; or is at most `bound` times it."""
        method, spec = self.method, self.spec
        added = tuple(Variable(**{**v, "domain": Domain(**v["domain"])}) for v in method["variables"])
        law = Law(self.drawn, method["reference"], normalize=not self.exact)
        general = replace(spec, variables=spec.variables + added, laws={"family": law}, update=None)
        validate(general)
        for variable in added:
            first = variable.start if variable.shape == "vector" else None
            self.of_parameters(method["arguments"][variable.name], first)
        if "up_to" in method["proof"] or set(general.parameters("family")) - {
            *self.parameters,
            *(v.name for v in added),
        }:
            raise Unable("the reference family has other parameters, or other sizes")
        proof = Proof(general, self.proof.advisor, steps=self.proof.steps)
        normalized(proof, "family", method["proof"])

        def setup(reader: Reader) -> Callable[[], None]:
            view = self.everything(reader)
            instance = at_arguments(view)

            def check() -> None:
                density, reference = view.number(self.density), instance.number(law.density)
                if self.exact:
                    return proof.identity(density, reference)
                bound = view.number(self.of_parameters(method["bound"]))
                bound.require(s.POSITIVE, "the bound is not positive")
                if equal(density, reference * bound):
                    return proof.identity(density, reference * bound)
                density.require(s.POSITIVE, "the density is not positive")
                share = density / (reference * bound)
                view.algebra.log(share).require(s.NONPOSITIVE, "the reference family is no upper bound")
                proof.record("sign", value=share)
                return None

            return check

        def at_arguments(view: View) -> View:
            return View(view, {v.name: partial(view, method["arguments"][v.name]) for v in added})

        def in_domain(reader: Reader) -> Callable[[], None]:
            instance = at_arguments(Declaring(reader, self.parameters))

            def check() -> None:
                if not all(instance.in_domain(variable.name) for variable in added):
                    raise Unable("the reference family is used outside its domain")

            return check

        terms = [self.density, *method["arguments"].values()]
        for name, statement in (("arguments in their domains", in_domain), ("instance", setup)):
            for layout in covering(general, self.parameters + self.drawn, extra=[*spec.terms(), *terms]):
                proof.lemma(name, layout, statement)

    def by_transform(self) -> None:
        """A change of variables gives another family with the same mass, which `proof` finds."""
        other = transformed(self.spec, Law(self.drawn, self.density, not self.exact), self.method)
        if "up_to" in self.method["proof"]:
            raise Unable("the mass was shown at some sizes only")
        if "form" in self.method:
            check_form(self)
        normalized(Proof(other, self.proof.advisor, steps=self.proof.steps), "family", self.method["proof"])

    def by_counting(self) -> None:
        """The support is finite, and the density is positive: at the "low" or "high" `corner`, or everywhere."""
        corner = self.method.get("corner") or None
        joint = {name for name in self.drawn if self.spec[name].domain.total}
        if any(self.spec.reads(end) & joint for name in self.drawn for end in self.spec[name].domain.terms):
            raise Unable("a domain depends on a vector with a total")
        if corner is None:
            self.has_sign("positive", s.POSITIVE)

        def setup(reader: Reader) -> Callable[[], None]:
            given = Declaring(reader, self.parameters)
            side = ("low", "high").index(corner or "low")
            view = View(given, {name: partial(lambda name, p: view.ends(name, p)[side], name) for name in self.drawn})

            def check() -> None:
                for name in self.drawn:
                    domain = self.spec[name].domain
                    if self.exact or not (domain.discrete and domain.low and (domain.high or domain.total)):
                        raise Unable("the support is not finite")
                    if corner and domain.total:
                        raise Unable("a corner does not have the right total")
                    for position in view.places(name):
                        low, high = view.ends(name, position)
                        width = view.number(domain.total) if domain.total else high - low  # type: ignore[operator]
                        width.require(s.NONNEGATIVE, "the support is empty")
                        if not (domain.values or width.is_integer and (width + low).is_integer):
                            raise Unable("an end of the support could not be shown to be a whole number")
                if corner:
                    view.number(self.density).require(s.POSITIVE, "the density vanishes at the corner")

            return check

        self.lemma("finite support", setup, corner)


def _products_cancel(density: Term) -> bool:
    """Whether each product is a factor, and a step leaves its untouched part as it is. Only speed rests on this."""
    bodies = [factor[1] for factor in t.factors(density) if factor[0] == "prod" and factor[3] == t.SIZE]
    whole = ("size", "multigamma", *t.BINDERS)
    only = len(bodies) == sum(part[0] in ("prod", "multigamma") for part in t.walk(density))
    return only and not any(part[0] in whole for body in bodies for part in t.walk(body))


def normalized(proof: Proof, role: str, method: Method) -> None:
    law = LawProof(proof, role, method)
    law.has_sign("non-negative", s.NONNEGATIVE)
    if method.get("by") == "hull":
        normalized(proof, "likelihood", method["likelihood"])
        by_hull(law, LawProof(proof, "likelihood", method["likelihood"]))
    elif "up_to" in method or proof.spec.system == "None":
        for size in range(1, method.get("up_to", 1) + 1):
            law.whole_mass(Layout(size))
    elif method["by"] == "product":
        law.by_product()
    elif method["by"] == "reference":
        law.by_reference()
    elif method["by"] == "one sum":
        by_one_sum(law)
    elif method["by"] == "transform":
        law.by_transform()
    elif method["by"] == "counting":
        law.by_counting()
    else:
        law.whole_mass(Layout(1))
        law.step({"merge": "merge", "delete": "delete"}[method["by"]])


def projective(proof: Proof, role: str, method: Method) -> None:
    """A density without its constant must also have finite mass, by the method `mass`."""
    law = LawProof(proof, role, method)
    if "changes" in method:
        raise Unable("the parameters project as the model says")
    if proof.spec.laws[role].normalize:
        mass = method["mass"]
        if mass.get("up_to") not in (None, method.get("up_to")) or method.get("constant") not in (
            None,
            mass.get("constant"),
        ):
            raise Unable("the mass was shown for another claim")
        normalized(proof, role, mass)
    law.step(step_of(proof.spec))
