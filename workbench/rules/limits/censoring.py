"""Censored observations (Sec. 4.4): each is seen at an index of its own, below that of the parameter."""

from workbench.kernel.claims.laws import Method
from workbench.kernel.claims.projection import projected, step_of, tail_of
from workbench.kernel.claims.refutations import UpdateWitness
from workbench.kernel.claims.updates import UpdateProof, agree, both_ways, conjugate
from workbench.kernel.claims.witnesses import at_witness, density
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check, likelihood_of, unbounded
from workbench.syntax.terms import Term


class _SeenCoarser(UpdateWitness):
    """Each observation is seen one step coarser than the parameter."""

    likelihood: Term

    def posterior(self, view: View, sample: list[Declaring]) -> Value:
        value = density(view, "prior")
        for observation in sample if value else ():
            coarse = projected(view.taking(observation, observation.rules), self.how)
            value *= density(coarse, "likelihood", self.likelihood)
        return value


def leaves_family(proof: Proof, method: Method) -> None:
    """A witness that the posterior after a censored observation is no prior of the family."""
    witness = _SeenCoarser(proof, method)
    witness.likelihood = likelihood_of(proof, method)
    check = {"no update": witness.no_update, "no support": witness.no_support}[method["kind"]]
    at_witness(proof, method, check, tail_of(witness.how))


def projective(proof: Proof, method: Method) -> None:
    """For a model with a `mask`, which is 0 where a coordinate is unseen: (6.3), if none of the data sees the last."""
    mask = method["mask"]
    if "kind" in method or step_of(proof.spec) != "delete":
        raise Unable("a mask is for coordinates that are deleted")
    conjugate(proof, unbounded(method)["conjugate"])
    update = UpdateProof(proof, method["conjugate"])

    def statement(reader: Reader) -> Check:
        view = Declaring(reader, update.names)
        generic = update.many_observations(view)
        if mask not in generic.rules:
            raise Unable("the update needs the same coordinates seen in every observation")

        def seen(place: Value) -> Value:
            return view.algebra.zero if (view.size - place).decide(s.NULL) else generic.scalar(mask, place)

        ways = both_ways(view, update.update, Observations(View(generic, {**generic.rules, mask: seen})))
        return lambda: agree(proof, list(update.update), *ways)

    update.lemma("censored update commutes", statement, tail=1, least=2)
