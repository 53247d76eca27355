"""The witnesses against a law and against an update. The method has the `kind`, the `size` and the `point`."""

from collections import Counter

from workbench.kernel.analysis.integrals import JUMPS
from workbench.kernel.claims import tails
from workbench.kernel.claims.laws import LawProof, Method
from workbench.kernel.claims.projection import Fibre, projected, step_of, tail_of
from workbench.kernel.claims.updates import both_ways, conjugate, kernel_of, updated
from workbench.kernel.claims.witnesses import WRITTEN_OUT, at_witness, declare, density, differ
from workbench.kernel.errors import Divergent, Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t

MOST_OBSERVATIONS = 5000
KINDS = {
    "normalized": ("negative", "mass", "mass ratio"),
    "projective": ("marginal",),
    "update.conjugate": ("ratio", "domain", "no update", "no support", "no member"),
    "update.projective": ("square",),
}


class LawWitness:
    """A kind of witness is the method of that name."""

    def __init__(self, proof: Proof, role: str, method: Method) -> None:
        self.proof, self.role, self.law = proof, role, LawProof(proof, role, {})
        self.how, self.order = step_of(proof.spec), method.get("order", ())

    def negative(self, reader: Reader) -> None:
        law = self.law
        value = declare(declare(reader, law.parameters), law.drawn, law.drawn).number(law.density)
        value.require(s.NEGATIVE, "the density is not negative here")
        self.proof.record("negative", value=value)

    def mass(self, reader: Reader) -> None:
        given = declare(reader, self.law.parameters)
        try:
            mass = Fibre(self.proof, self.role, given, None, self.order).mass(self.law.density)
        except Divergent as divergence:
            self.proof.record("infinite", integrand=divergence.left)
            return
        if self.law.exact:
            differ(self.proof, mass, mass.algebra.one)
        else:
            mass.require(s.NONPOSITIVE, "the mass is positive")
            self.proof.record("negative", value=mass)

    def mass_ratio(self, reader: Reader) -> None:
        """The mass at this size is a constant other than 1 times the mass at the size before."""
        law, fine = self.law, declare(reader, self.law.parameters)
        law.same_supports("delete", {})
        coarse = Declaring(projected(fine, "delete"), law.drawn, law.drawn, free=True)
        try:
            marginal = Fibre(self.proof, self.role, fine, coarse, ()).marginal(law.density, "delete")
        except Divergent as divergence:  # at every coarser point
            self.proof.record("infinite", integrand=divergence.left)
            return
        if not law.exact or not all(coarse.in_domain(name) for name in law.parameters):
            raise Unable("the parameters do not project")
        differ(self.proof, law.free(marginal / coarse.number(law.density), reader), fine.algebra.one)

    def marginal(self, reader: Reader) -> None:
        """A density without its constant is compared at two points."""
        fine = declare(reader, self.law.parameters)
        try:
            (a, b), *others = (self._sides(fine, tag) for tag in ([""] if self.law.exact else ["", "other"]))
        except Divergent as divergence:
            self.proof.record("infinite", integrand=divergence.left)
            return
        if others:
            ((c, d),) = others
            differ(self.proof, a * d, c * b, marginals=[a, c], densities=[b, d])
        else:
            differ(self.proof, a, b)

    def _sides(self, fine: View, tag: str) -> tuple[Value, Value]:
        """The marginal, and the coarser density."""
        coarse = Declaring(projected(fine, self.how), self.law.drawn, self.law.drawn, tag=tag)
        coarse.keeps_totals = self.how == "merge"
        fibre, expected = Fibre(self.proof, self.role, fine, coarse, self.order), density(coarse, self.role)
        return fibre.marginal(self.law.density, self.how, checked=True), expected


class UpdateWitness:
    """A kind of witness is the method of that name."""

    def __init__(self, proof: Proof, method: Method) -> None:
        self.proof, self.spec, self.method, self.how = proof, proof.spec, method, step_of(proof.spec)
        self.data, self.latent = self.spec.laws["likelihood"].drawn, self.spec.laws["prior"].drawn

    def sample(self, reader: Reader) -> tuple[Declaring, list[Declaring]]:
        """The given variables, a first value of the parameter, and observations that it allows."""
        data = self.data
        view = declare(reader, [v.name for v in self.spec.variables if v.name not in data], self.latent)
        count, repeat = self.method["observations"], self.method.get("repeat", 1)
        if count < 1 or not 1 <= count * repeat <= MOST_OBSERVATIONS:
            raise Unable("a witness needs an observation")
        if repeat > 1 and not all(self.spec[name].domain.discrete for name in data):  # ties are a null set
            parts = [part for rule in (self.spec.update or {}).values() for part in t.walk(rule)]
            jumps = any(p[0] in (*JUMPS, "ge", "sign", "if") or (p[0] == "pow" and p[2][0] != "num") for p in parts)
            if jumps or self.method["kind"] != "ratio":
                raise Unable("repeated continuous observations refute only an update that is continuous")
        return view, [declare(view, data, data, f"observation {k + 1}") for k in range(count)] * repeat

    def posterior(self, view: View, sample: list[Declaring]) -> Value:
        """Prior times likelihoods."""
        value = density(view, "prior")
        for observation, times in Counter(sample if value else ()).items():
            value *= density(view.taking(observation, observation.rules), "likelihood") ** times
        law = self.spec.laws["likelihood"]
        if value and law.normalize:
            mass = Fibre(self.proof, "likelihood", view, None, ()).mass(law.density)
            if not all(atom.numeric for atom in mass.algebra.atoms.of(mass.mask)):
                raise Unable("the likelihood's constant has no closed form")
            value /= mass ** len(sample)
        return value

    def possible(self, reader: Reader) -> tuple[Declaring, list[Declaring], Value]:
        view, sample = self.sample(reader)
        posterior = self.posterior(view, sample)
        posterior.require(s.POSITIVE, "the data are impossible here")
        return view, sample, posterior

    def _claimed(self, view: View, sample: list[Declaring]) -> View:
        if self.spec.update is None:
            raise Unable("the model claims no update")
        return updated(view, self.spec.update, Observations(None, tuple(sample)))

    def _elsewhere(self, view: View, tag: str) -> Declaring:
        return Declaring(view, self.latent, self.latent, tag=tag)

    def domain(self, reader: Reader) -> None:
        view, sample, _ = self.possible(reader)
        after, name = self._claimed(view, sample), self.method["variable"]
        if name not in self.spec.parameters("prior") or after.in_domain(name):
            raise Unable("the update stays in its domain here")
        variable = self.spec[name]
        values = [] if variable.shape == "matrix" else [after.scalar(name, place) for place in after.places(name)]
        self.proof.record("outside", variable=name, values=values)

    def ratio(self, reader: Reader) -> None:
        view, sample, posterior = self.possible(reader)
        after, other = self._claimed(view, sample), self._elsewhere(view, "other")
        here, there = (density(v, "prior") for v in (after, after.taking(other, other.rules)))
        elsewhere = self.posterior(other, sample)
        differ(self.proof, elsewhere * here, there * posterior, posterior=[posterior, elsewhere], updated=[here, there])

    def _any_prior(self, view: View) -> Declaring:
        return Declaring(view, self.spec.hyperparameters, tag="new", free=True)

    no_member = tails.no_member

    def no_support(self, reader: Reader) -> None:
        """The posterior vanishes around a point where every prior of the family is positive."""
        view, sample, _ = self.possible(reader)
        other = self._elsewhere(view, "other")
        prior = density(self._any_prior(view).taking(other, other.rules), "prior")
        prior.require(s.POSITIVE, "some prior vanishes here")
        self.posterior(other, sample).require(s.NULL, "the posterior does not vanish here")
        self.proof.record("unequal", left=prior.algebra.zero, right=prior)

    def no_update(self, reader: Reader) -> None:
        """A weighted sum over some values of the parameter tells the posterior from every prior of the family.

        It is a sum of logarithms with weights that add up to 0, or a sum of powers that is 0 for every prior.
        """
        view, sample, _ = self.possible(reader)
        new, zero = self._any_prior(view), view.algebra.zero
        kernel = kernel_of(self.spec.laws["prior"].density, set(self.latent))
        if any(map(t.names, self.method["weights"])):
            raise Unable("the weights are numbers")
        weights, family, posterior = list(map(view.number, self.method["weights"])), zero, zero
        for number, weight in enumerate(weights):
            point = self._elsewhere(view, f"value {number + 1}")
            family += weight * self._measure(new.taking(point, self.latent).number(kernel), view)
            posterior += weight * self._measure(self.posterior(point, sample), view)
        if not equal(sum(weights, zero) if self.method["power"] == t.ZERO else family, zero):
            raise Unable("the sum depends on the constant of proportionality")
        differ(self.proof, posterior, family)

    def _measure(self, value: Value, view: View) -> Value:
        """The logarithm or the `power` of a density that is continuous at the parameter's value."""
        algebra, power, atoms = value.algebra, self.method["power"], value.algebra.atoms.of(value.uses)
        value.require(s.POSITIVE, "a density vanishes at one of the points")
        if any(atom.op in JUMPS for atom in atoms):
            raise Unable("a density may jump at one of the points")
        there = substitute(value, {a.index: algebra.of(a.near) for a in atoms if a.name in self.latent and a.numeric})
        return algebra.log(there) if power == t.ZERO else there ** view.number(power)

    def square(self, reader: Reader) -> None:
        update = self.spec.update if self.spec.update is not None else self.method["conjugate"]["update"]
        (view, sample), name, place = self.sample(reader), self.method["variable"], self.method["place"]
        first, second = both_ways(view, update, Observations(None, tuple(sample)))
        if name not in self.spec.hyperparameters:
            raise Unable(f"{name} is no hyperparameter")
        if self.spec[name].shape == "matrix":
            left, right = (side.array(("matrix", name)).number(place[0] - 1, place[1] - 1) for side in (first, second))
        else:
            position = first.places(name)[place[0] - self.spec[name].start]
            left, right = first.scalar(name, position), second.scalar(name, position)
        differ(self.proof, left, right, variable=name, place=place)


def last_apart(kind: str, size: int) -> int:
    """Whether a witness against a mass treats the last coordinate apart from the others."""
    return int(kind == "mass ratio" or (kind == "negative" and size > WRITTEN_OUT + 1))


def refute(proof: Proof, claim: str, method: Method) -> None:
    (role, _, property_), kind = claim.partition("."), method["kind"]
    if kind not in KINDS[claim if role == "update" else property_]:
        raise Unable(f"this kind of witness does not refute {claim}")
    if claim == "update.projective" and proof.spec.update is None:
        if "up_to" in method["conjugate"]:
            raise Unable("conjugacy was shown at some sizes only")
        conjugate(proof, method["conjugate"])
    if kind.startswith("no ") and proof.spec.update is not None:
        raise Unable("the model claims an update")
    witness = UpdateWitness(proof, method) if role == "update" else LawWitness(proof, role, method)
    tail = tail_of(witness.how) if property_ == "projective" else last_apart(kind, method["size"])
    at_witness(proof, method, getattr(witness, kind.replace(" ", "_")), tail, large=True)
