"""Refutations. A witness gives a size and exact values; the two sides are then shown unequal exactly or by balls.

A variable with a Lebesgue density stays a symbol whose signs are read at its value, and must be strict there. So the
sides differ on a neighbourhood of the point, and a change on a null set refutes nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from workbench.kernel import signs as s
from workbench.kernel.errors import Divergent, Unable
from workbench.kernel.evaluation import Observations
from workbench.kernel.functions import substitute
from workbench.kernel.identities import equal
from workbench.kernel.integrals import JUMPS
from workbench.kernel.laws import LawProof, Method
from workbench.kernel.projection import Fibre, projected, step_of, tail_of
from workbench.kernel.proof import Proof
from workbench.kernel.scope import Layout
from workbench.kernel.updates import conjugate, kernel_of, updated
from workbench.kernel.values import Value
from workbench.kernel.views import Declaring, Reader, View
from workbench.language import terms as t
from workbench.language.terms import Term

WRITTEN_OUT = 12  # beyond this size, all coordinates but the last few have the same value
MOST_OBSERVATIONS = 5000
KINDS = {
    "normalized": ("negative", "mass", "mass ratio"),
    "projective": ("marginal",),
    "update.conjugate": ("ratio", "domain", "no update", "no support"),
    "update.projective": ("square",),
}


def at_the_point(value: Value) -> Value:
    """With each Lebesgue variable at its value."""
    near = {a.index: value.algebra.of(a.near) for a in value.algebra.atoms.of(value.uses) if a.near is not None}
    return substitute(value, near)


def layout_of(size: int, tail: int) -> Layout:
    if size <= WRITTEN_OUT:
        return Layout(size - tail, None, tail)
    return Layout(WRITTEN_OUT, size - WRITTEN_OUT - tail, tail, exact=True)


class Witness:
    """`method` has the `kind`, the `size`, and the `point` as pairs of a term and a number."""

    def __init__(self, proof: Proof, role: str, method: Method) -> None:
        self.proof, self.spec, self.role, self.method = proof, proof.spec, role, method
        self.how = step_of(self.spec)

    def check(self) -> None:
        kind, size = self.method["kind"], self.method["size"]
        tail = {"marginal": tail_of(self.how), "square": tail_of(self.how), "mass ratio": 1}.get(kind, 0)
        point = {term: Fraction(value[1], value[2]) for term, value in self.method["point"]}
        layout = layout_of(size, tail)
        if not isinstance(size, int) or size < 1 + bool(tail):
            raise Unable("a witness needs a size")
        if size > WRITTEN_OUT:
            bare = [term[2] if term[0] == "copy" else term for term in point]
            own = [term[2] for term in bare if term[0] == "at" and term[2] != t.INDEX]
            if layout.least < 1 or any(index[0] != "num" or index[1] <= size - tail for index in own):  # type: ignore[operator]
                raise Unable("a large witness gives one value to all coordinates but the last")
        method = getattr(self, "_" + kind.replace(" ", "_"))
        self.proof.at_point(kind, layout, point, lambda reader: lambda: method(reader))

    def declare(self, parent: View, names: Iterable[str], drawn: Iterable[str] = (), tag: str = "") -> Declaring:
        view = Declaring(parent, names, drawn, tag=tag)
        for name in view.rules:
            if not view.in_domain(name):
                raise Unable(f"{name} lies outside its domain")
        return view

    def differ(self, left: Value, right: Value, **shown: Any) -> None:
        if equal(left, right) or (left - right).sign not in s.STRICT:
            raise Unable("the two sides could not be shown unequal", left, right)
        self.proof.record("unequal", left=left, right=right, **shown)

    def density(self, view: View, role: str, term: Term | None = None) -> Value:
        """Zero outside the domain."""
        law = self.spec.laws[role]
        if not all(view.in_domain(name) for name in self.spec.in_order(law.drawn)):
            return view.algebra.zero
        return view.number(term or law.density)

    def unless_infinite(self, check: Callable[[], None]) -> None:
        try:
            check()
        except Divergent as divergence:
            self.proof.record("infinite", integrand=divergence.left)

    def parameters(self, reader: Reader) -> tuple[LawProof, Declaring]:
        law = LawProof(self.proof, self.role, {})
        return law, self.declare(reader, law.parameters)

    def _negative(self, reader: Reader) -> None:
        law, given = self.parameters(reader)
        value = self.declare(given, law.drawn, law.drawn).number(law.density)
        value.require(s.NEGATIVE, "the density is not negative here")
        self.proof.record("negative", value=value)

    def _mass(self, reader: Reader) -> None:
        law, given = self.parameters(reader)

        def check() -> None:
            mass = Fibre(self.proof, self.role, given, None, self.method.get("order", ())).mass(law.density)
            if law.exact:
                return self.differ(mass, mass.algebra.one)
            mass.require(s.NONPOSITIVE, "the mass is positive")
            self.proof.record("negative", value=mass)
            return None

        self.unless_infinite(check)

    def _mass_ratio(self, reader: Reader) -> None:
        """The mass at this size is a constant other than 1 times the mass at the size before."""
        law, fine = self.parameters(reader)
        law.same_supports("delete", {})
        coarse = Declaring(projected(fine, "delete"), law.drawn, law.drawn, free=True)
        if not law.exact or not all(coarse.in_domain(name) for name in law.parameters):
            raise Unable("the parameters do not project")
        ratio = Fibre(self.proof, self.role, fine, coarse, ()).marginal(law.density, "delete") / coarse.number(
            law.density
        )
        self.differ(law.free(ratio, reader), ratio.algebra.one)

    def _marginal(self, reader: Reader) -> None:
        """A density without its constant is compared at two points."""
        law, fine = self.parameters(reader)

        def sides(tag: str) -> tuple[Value, Value]:
            coarse = Declaring(projected(fine, self.how), law.drawn, law.drawn, tag=tag)
            coarse.keeps_totals = self.how == "merge"
            fibre = Fibre(self.proof, self.role, fine, coarse, self.method.get("order", ()))
            inside = all(coarse.in_domain(name) for name in self.spec.in_order(law.drawn))
            density = coarse.number(law.density) if inside else fine.algebra.zero
            return fibre.marginal(law.density, self.how, checked=True), density

        def check() -> None:
            marginal, density = sides("")
            if law.exact:
                return self.differ(marginal, density)
            other_marginal, other_density = sides("other")
            shown = {"marginals": [marginal, other_marginal], "densities": [density, other_density]}
            return self.differ(marginal * other_density, other_marginal * density, **shown)

        self.unless_infinite(check)

    def _sample(self, reader: Reader) -> tuple[Declaring, list[Declaring]]:
        """The given variables, a first value of the parameter, and observations that it allows."""
        data, latent = self.spec.laws["likelihood"].drawn, self.spec.laws["prior"].drawn
        view = self.declare(reader, [v.name for v in self.spec.variables if v.name not in data], latent)
        count, repeat = self.method["observations"], self.method.get("repeat", 1)
        if count < 1 or not 1 <= count * repeat <= MOST_OBSERVATIONS:
            raise Unable("a witness needs an observation")
        if repeat > 1 and not all(self.spec[name].domain.discrete for name in data):  # ties are a null set
            parts = [part for rule in (self.spec.update or {}).values() for part in t.walk(rule)]
            jumps = any(p[0] in (*JUMPS, "ge", "sign", "if") or (p[0] == "pow" and p[2][0] != "num") for p in parts)
            if jumps or self.method["kind"] != "ratio":
                raise Unable("repeated continuous observations refute only an update that is continuous")
        return view, [self.declare(view, data, data, f"observation {k + 1}") for k in range(count)] * repeat

    def _posterior(self, view: View, sample: list[Declaring]) -> Value:
        """Prior times likelihoods."""
        value = self.density(view, "prior")
        for observation, times in Counter(sample if value else ()).items():
            value *= self.density(view.taking(observation, observation.rules), "likelihood") ** times
        law = self.spec.laws["likelihood"]
        if value and law.normalize:
            mass = Fibre(self.proof, "likelihood", view, None, ()).mass(law.density)
            if not all(atom.numeric for atom in mass.algebra.atoms.of(mass.mask)):
                raise Unable("the likelihood's constant has no closed form")
            value /= mass ** len(sample)
        return value

    def _possible(self, reader: Reader) -> tuple[Declaring, list[Declaring], Value]:
        view, sample = self._sample(reader)
        posterior = self._posterior(view, sample)
        posterior.require(s.POSITIVE, "the data are impossible here")
        return view, sample, posterior

    def _claimed(self, view: View, sample: list[Declaring]) -> View:
        if self.spec.update is None:
            raise Unable("the model claims no update")
        return updated(view, self.spec.update, Observations(None, tuple(sample)))

    def _elsewhere(self, view: View, tag: str) -> Declaring:
        latent = self.spec.laws["prior"].drawn
        return Declaring(view, latent, latent, tag=tag)

    def _domain(self, reader: Reader) -> None:
        view, sample, _ = self._possible(reader)
        after, name = self._claimed(view, sample), self.method["variable"]
        if name not in self.spec.parameters("prior") or after.in_domain(name):
            raise Unable("the update stays in its domain here")
        variable = self.spec[name]
        values = [] if variable.shape == "matrix" else [after.scalar(name, place) for place in after.places(name)]
        self.proof.record("outside", variable=name, values=values)

    def _ratio(self, reader: Reader) -> None:
        view, sample, posterior = self._possible(reader)
        after, other = self._claimed(view, sample), self._elsewhere(view, "other")
        here, there = (self.density(v, "prior") for v in (after, after.taking(other, other.rules)))
        elsewhere = self._posterior(other, sample)
        self.differ(elsewhere * here, there * posterior, posterior=[posterior, elsewhere], updated=[here, there])

    def _any_prior(self, view: View) -> Declaring:
        return Declaring(view, self.spec.hyperparameters, tag="new", free=True)

    def _no_support(self, reader: Reader) -> None:
        """The posterior vanishes around a point where every prior of the family is positive."""
        view, sample, _ = self._possible(reader)
        other = self._elsewhere(view, "other")
        prior = self.density(self._any_prior(view).taking(other, other.rules), "prior")
        prior.require(s.POSITIVE, "some prior vanishes here")
        self._posterior(other, sample).require(s.NULL, "the posterior does not vanish here")
        self.proof.record("unequal", left=prior.algebra.zero, right=prior)

    def _no_update(self, reader: Reader) -> None:
        """A weighted sum over some values of the parameter tells the posterior from every prior of the family.

        It is a sum of logarithms with weights that add up to 0, or a sum of powers that is 0 for every prior.
        """
        view, sample, _ = self._possible(reader)
        new, algebra, power = self._any_prior(view), view.algebra, self.method["power"]
        kernel = kernel_of(self.spec.laws["prior"].density, set(self.spec.laws["prior"].drawn))
        weights = [view.number(weight) for weight in self.method["weights"]]
        if any(t.names(weight) for weight in self.method["weights"]):
            raise Unable("the weights are numbers")

        def measure(value: Value) -> Value:
            value.require(s.POSITIVE, "a density vanishes at one of the points")
            if any(atom.op in JUMPS for atom in algebra.atoms.of(value.uses)):
                raise Unable("a density may jump at one of the points")
            near = {
                a.index: algebra.of(a.near)
                for a in algebra.atoms.of(value.uses)
                if a.name in latent and a.near is not None
            }
            return (
                algebra.log(substitute(value, near))
                if power == t.ZERO
                else substitute(value, near) ** view.number(power)
            )

        latent = self.spec.laws["prior"].drawn
        points = [self._elsewhere(view, f"value {k + 1}") for k in range(len(weights))]
        family = sum(
            (w * measure(new.taking(p, latent).number(kernel)) for w, p in zip(weights, points, strict=True)),
            algebra.zero,
        )
        posterior = sum(
            (w * measure(self._posterior(p, sample)) for w, p in zip(weights, points, strict=True)), algebra.zero
        )
        if not equal(sum(weights, algebra.zero) if power == t.ZERO else family, algebra.zero):
            raise Unable("the sum depends on the constant of proportionality")
        self.differ(posterior, family)

    def _square(self, reader: Reader) -> None:
        update = self.spec.update if self.spec.update is not None else self.method["conjugate"]["update"]
        view, sample = self._sample(reader)
        coarse, name = projected(view, self.how), self.method["variable"]
        first = projected(updated(view, update, Observations(None, tuple(sample))), self.how)
        seen = tuple(coarse.taking(projected(observation, self.how), observation.rules) for observation in sample)
        second, place = updated(coarse, update, Observations(None, seen)), self.method["place"]
        if name not in self.spec.hyperparameters:
            raise Unable(f"{name} is no hyperparameter")
        if self.spec[name].shape == "matrix":
            left, right = (side.array(("matrix", name)).number(place[0] - 1, place[1] - 1) for side in (first, second))
        else:
            position = first.places(name)[place[0] - self.spec[name].start]
            left, right = first.scalar(name, position), second.scalar(name, position)
        self.differ(left, right, variable=name, place=place)


def refute(proof: Proof, claim: str, method: Method) -> None:
    role, _, kind = claim.partition(".")
    if method["kind"] not in KINDS[claim if role == "update" else kind]:
        raise Unable(f"this kind of witness does not refute {claim}")
    if claim == "update.projective" and proof.spec.update is None:
        if "up_to" in method["conjugate"]:
            raise Unable("conjugacy was shown at some sizes only")
        conjugate(proof, method["conjugate"])
    if method["kind"].startswith("no ") and proof.spec.update is not None:
        raise Unable("the model claims an update")
    Witness(proof, role, method).check()
