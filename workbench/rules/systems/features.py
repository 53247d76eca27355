"""A prior with a Levy density, under observations that give a count to each of its atoms.

After n observations, the atoms that none has counted have the intensity times P(count 0)**n, and each other atom has
a law proportional to the intensity times its counts' likelihood. The update is conjugate if the first is in the family.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from workbench.kernel.analysis.integrals import Integrator, Range
from workbench.kernel.claims.laws import Method
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.updates import UpdateProof, updated
from workbench.kernel.claims.witnesses import declare, differ
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.ratios import ONE
from workbench.kernel.normal_form.values import Value
from workbench.rules.systems import standard
from workbench.rules.systems.jumps import Jumps
from workbench.syntax import terms as t
from workbench.syntax.spec import Law, Spec
from workbench.syntax.terms import Term

SEEN = t.sym("k")  # the number of observations that have counted an atom


def chance(spec: Spec, count: int) -> Term:
    """That an observation gives an atom this count."""
    law = spec.laws["likelihood"]
    return t.replace(law.density, {spec[law.drawn[0]].term: t.num(count)})


class Features(UpdateProof):
    def __init__(self, proof: Proof, method: Method) -> None:
        super().__init__(proof, {"update": method["update"]})
        self.summed = method.get("summed")  # whether the chance of being counted is a sum over the counts
        self.prior, self.missed = Jumps(proof, "prior"), chance(proof.spec, 0)
        if self.spec.update is not None and dict(self.spec.update) != dict(self.update):
            raise Unable("the model claims another update")

    def after(self, reader: Reader, observations: int | None = None) -> tuple[View, View]:
        """Before and after the update on this many observations, or on any n >= 1."""
        view = declare(reader, self.given, [self.prior.argument])
        sample = Observations(None, (view,) * observations) if observations else Observations(view)
        reader.sample = sample
        return View(view, {}, sample=sample), View(updated(view, self.update, sample), {}, sample=sample)

    def sides(self, before: View, after: View) -> tuple[Value, Value]:
        thinned = t.mul(self.prior.body, ("pow", self.missed, t.SAMPLE_SIZE))
        return before.number(thinned, before.size), after.number(self.prior.body, after.size)

    def stays_in_family(self, reader: Reader) -> Callable[[], None]:
        before, after = self.after(reader)

        def check() -> None:
            self.require_domain(after, self.depending(self.given, self.update), "the update takes {} out of its domain")
            self.proof.identity(*self.sides(before, after))

        return check

    def seen_anywhere(self, reader: Reader) -> Callable[[], None]:
        """An atom that has been seen has the same law, whichever block holds it: the intensities are proportional."""
        body, jump, how = self.prior.body, [self.prior.argument], step_of(self.spec)
        here = Declaring(reader, self.given, jump)
        views = here, Declaring(here, jump, jump, tag="other")

        def check() -> None:
            coarse = [projected(view, how) for view in views]
            merged = [(here.size, coarse[0].size)] * (how == "merge")
            for block, image in [*((place, place) for place in coarse[0].places(self.latent[0])), *merged]:
                (a, b), (c, d) = [v.number(body, block) for v in views], [v.number(body, image) for v in coarse]
                if not equal(a * d, b * c):
                    raise Unable("the law of an atom that has been seen may change with the index", a * d, b * c)

        return check

    def without_jump(self, reader: Reader) -> Declaring:
        return Declaring(reader, [name for name in self.given if name != self.prior.argument])

    def new_atoms(self, view: View) -> Value:
        """The mean number of atoms that one observation counts for the first time."""
        if not self.summed:
            return self.prior.integral(view, lambda there: 1 - there.number(self.missed))
        count, density = self.spec[self.data[0]], self.spec.laws["likelihood"].density

        def with_count(value: Value) -> Value:
            return self.prior.integral(view, lambda there: View(there, {count.name: lambda _: value}).number(density))

        counts = Range(view.algebra.one, view.ends(count.name, None)[1], discrete=True)
        return Integrator(self.proof, view.scope).integrate(with_count, count.term, counts)

    def predictive(self, reader: Reader) -> Callable[[], None]:
        """After n observations: the Poisson rate of new atoms, and the chance of a binary count at an old one."""
        view = self.without_jump(reader)
        reader.sample = sample = Observations(view)
        seen = view.scope.bound[SEEN] = view.scope.count(SEEN, ONE, view.scope.sample.count.ratio)

        def mass(more: int) -> Value:
            ones, size = view.scope.current(seen), View(view, {}, sample=sample).number(t.SAMPLE_SIZE)
            hit = chance(self.spec, 1)
            return self.prior.integral(
                view, lambda v: v.number(hit) ** (ones + more) * v.number(self.missed) ** (size - ones)
            )

        def check() -> None:
            rule = {"new": self.new_atoms(updated(view, self.update, sample))}
            if self.spec[self.data[0]].domain.high == t.ONE:
                rule["old"] = mass(1) / mass(0)
            self.proof.record("predictive", None, **rule)

        return check


def prove(proof: Proof, claim: str, method: Method) -> None:
    """The caller has shown that likelihood and prior are normalized."""
    standard.only(method, "update", "summed")
    update, how = Features(proof, method), step_of(proof.spec)
    counting = partial(update.prior.lemma, tail=1)  # these lemmas depend on every choice of the method
    counting("finitely many atoms are seen", lambda r: partial(update.new_atoms, update.without_jump(r)), method)
    update.lemma("unseen atoms", update.stays_in_family, tail=1)
    update.prior.cite("posterior of a Poisson process")
    if claim == "update.projective":
        update.lemma("update commutes", update.commutes, tail=tail_of(how), least=2)
        update.lemma("seen atoms", update.seen_anywhere, tail=tail_of(how), least=2)
    elif claim == "update.predictive":
        counting("predictive rule", update.predictive, method)


def one_atom(spec: Spec) -> Spec:
    """At size 1: the jump of an atom that is never counted, with the intensity as its prior."""
    (_, intensity, jump), (count,) = spec.laws["prior"].density, spec.laws["likelihood"].drawn
    variables = (replace(v, domain=replace(v.domain, high=t.ZERO)) if v.name == count else v for v in spec.variables)
    prior = Law(jump[1:], ("prod", intensity, t.ONE, t.SIZE), normalize=True)
    return replace(spec, variables=tuple(variables), laws={**spec.laws, "prior": prior})


def refute(proof: Proof, claim: str, method: Method) -> None:
    """The claimed update gives another intensity; or, at a `point`, one atom's posterior is no multiple of any."""
    if claim != "update.conjugate":
        raise Unable(f"no witness refutes {claim} for a Levy density")
    if "point" in method and method["size"] == 1:
        return standard.run(standard.about(proof, one_atom(proof.spec)), claim, method)
    if method["kind"] != "ratio" or proof.spec.update is None or method["observations"] not in (1, 2, 3):
        raise Unable("this witness refutes a claimed update, with one to three observations")
    update = Features(proof, method)
    return standard.at_witness(
        proof,
        method,
        lambda reader: differ(proof, *update.sides(*update.after(reader, method["observations"]))),
    )
