"""The square (4.3): the posterior of the coarse parameter is the same from fine data as from their projections."""

from dataclasses import replace
from functools import partial

from workbench.kernel.claims.laws import LawProof, Method, projective
from workbench.kernel.claims.projection import Fibre, projected, step_of, tail_of
from workbench.kernel.claims.updates import UpdateProof, both_ways, conjugate, kernel_of, update_projective
from workbench.kernel.claims.witnesses import at_witness, declare, differ
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, Rule, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.hypotheses import Check, at_every_size, coarser, likelihood_of, unbounded, witness_tail
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def commutes(proof: Proof, method: Method) -> None:
    if "kind" in method:
        likelihood = likelihood_of(proof, method)
        at_witness(proof, method, lambda r: _differ(proof, likelihood, method, r), witness_tail(proof.spec, method))
    elif unbounded(method)["by"] == "independence":
        _by_independence(proof, method)
    else:
        _by_update(proof, method)


def _by_update(proof: Proof, method: Method) -> None:
    """Both posteriors are priors of a projective family: at one hyperparameter, or at two with the same law."""
    unclaimed = Proof(replace(proof.spec, update=None), proof.advisor, proof.proved, proof.steps)
    projective(unclaimed, "prior", method["prior"])
    if method["by"] == "update":
        return update_projective(unclaimed, {"update": method["conjugate"]["update"], "conjugate": method["conjugate"]})
    conjugate(unclaimed, method["conjugate"])
    update, how = UpdateProof(unclaimed, method["conjugate"]), step_of(proof.spec)
    if update.depending(update.latent, update.update) or any(proof.spec[v].domain.one_hot for v in update.latent):
        raise Unable("two priors are compared on one support, and not a one-hot one")
    prior = kernel_of(proof.spec.laws["prior"].density, set(update.latent))

    def same_law(reader: Reader) -> Check:
        view = Declaring(reader, update.names)
        ways = both_ways(view, update.update, Observations(update.many_observations(view)))
        points = [Declaring(projected(view, how), update.latent, update.latent, tag=f"value {k}") for k in (1, 2)]

        def check() -> None:
            (a, b), (c, d) = ([v.taking(p, update.latent).number(prior) for p in points] for v in ways)
            proof.identity(a * d, b * c)

        return check

    return update.lemma("one law", same_law, tail_of(how), 2)


def _by_independence(proof: Proof, method: Method) -> None:
    """What a step adds to the prior and to the likelihood is free of the part of the parameter that it keeps."""
    spec, how = proof.spec, step_of(proof.spec)
    data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
    names, arrays = [v.name for v in spec.variables], [name for name in latent if spec[name].shape != "scalar"]
    ends = [end for name in data + latent for end in spec[name].domain.terms]
    coupled = any(spec[name].shape == "matrix" or spec[name].domain.total or how != "delete" for name in arrays)
    if coupled or any(spec.reads(end) & set(latent) for end in ends):
        raise Unable("the coordinates of the parameter are not separate")
    LawProof(proof, "prior", {}).same_supports(how, {})

    def statement(kernel: Term, reader: Reader) -> Check:
        view = Declaring(reader, names, data + latent)
        other = Declaring(view, latent, latent, tag="other")

        def rule(name: str) -> Rule:
            return lambda place: (view if (view.size - place).decide(s.NULL) else other).scalar(name, place)

        mixed = View(other, {name: rule(name) for name in arrays})

        def check() -> None:
            a, b, c, d = (v.number(kernel) for v in (view, mixed, projected(view, how), projected(mixed, how)))
            proof.identity(a * d, b * c)

        return check

    for density in (likelihood_of(proof, method), spec.laws["prior"].density):
        lemma = partial(statement, kernel_of(density, spec.carriers(latent)))
        at_every_size(proof, "step is independent", lemma, names, [density], tail_of(how))


def _support(spec: Spec) -> Term:
    """1 where the data lie within the ends that the parameter sets."""
    factors, latent = [], set(spec.laws["prior"].drawn)
    for variable in map(spec.__getitem__, spec.laws["likelihood"].drawn):
        domain, x = variable.domain, variable.term
        if domain.total and spec.reads(domain.total) & latent:
            raise Unable("the total of the data is a parameter")
        for end, is_open, sides in ((domain.low, domain.low_open, 1), (domain.high, domain.high_open, -1)):
            if end and spec.reads(end) & latent:
                inside = ("gt" if is_open else "ge", *(x, end)[::sides])
                each = ("prod", inside, t.num(variable.start), t.SIZE)
                factors.append(inside if variable.shape == "scalar" else each)
    return t.mul(*factors)


def _differ(proof: Proof, likelihood: Term, method: Method, reader: Reader) -> None:
    """After one observation, the two posterior densities have different ratios between two coarse values."""
    spec, how = proof.spec, step_of(proof.spec)
    data, latent = spec.laws["likelihood"].drawn, spec.laws["prior"].drawn
    if method.get("steps", 1) > 1 and any(spec[name].shape != "scalar" for name in latent):
        raise Unable("a marginal is taken one step at a time")
    view = declare(reader, [variable.name for variable in spec.variables], data + latent)
    joint = t.mul(_support(spec), spec.laws["prior"].density, likelihood)
    view.number(joint).require(s.POSITIVE, "the data are impossible here")

    def sides(tag: str) -> tuple[Value, Value]:
        coarse = declare(coarser(view, method), latent, latent, tag)
        return Fibre(proof, "prior", view, coarse, ()).marginal(joint, how, checked=True), coarse.number(joint)

    (a, b), (c, d) = sides("value 1"), sides("value 2")
    odds = (a / c, b / d) if c.sign == d.sign == s.POSITIVE else (a * d, b * c)
    differ(proof, *odds, fine=[a, c], coarse=[b, d])
