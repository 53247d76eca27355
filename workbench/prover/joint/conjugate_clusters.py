"""Rules for clusters whose parameters are vectors or matrices, through the prover for ordinary models."""

from collections.abc import Iterable
from functools import lru_cache

from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule
from workbench.prover.search import Prover
from workbench.rules.joint.cluster_priors import ByConjugacy, Clusters
from workbench.rules.joint.ordinary import Lifted, ordinary_model
from workbench.syntax import terms as t
from workbench.syntax.joint.claims import Claim, Marginal
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.spec import Law, Spec
from workbench.syntax.statements import Statement, Update
from workbench.syntax.terms import Term


@lru_cache(maxsize=32)
def _proved(spec: Spec, claim: str) -> tuple[AnyRule, Statement]:
    found = Prover(spec).prove(claim)
    if found is None:
        raise Unable(f"{claim} was not proved of the ordinary model for one element")
    return found.rule, found.statement


def mass_of_one(joint: JointSpec, law: Law) -> AnyRule:
    return _proved(ordinary_model(joint, {"family": [Lifted(joint, law)]}), "family.normalized")[0]


def parameters_with(joint: JointSpec, names: Iterable[str]) -> tuple[str, ...]:
    """The latent variables on the same plates as these, if any of them is a vector or a matrix."""
    plates = {joint[name].plates for name in names if joint[name].shape != "scalar"}
    drawn_with = {other for name in joint.latent if joint[name].shape != "scalar" for other in joint.law_of(name).drawn}
    return joint.in_order(
        name
        for name in joint.latent
        if joint[name].plates in plates and (name in drawn_with or joint[name].plates) and not joint[name].has_rows
    )


def by_conjugacy(clusters: Clusters, says: Claim) -> tuple[ByConjugacy, Update]:
    """A rule for a claim of this kind, and the update that it uses."""
    pair, names = clusters.pair, clusters.names
    conjugate, statement = _proved(pair, "update.conjugate")
    constant, base = (_free_of(pair.laws[role].density, set(names)) for role in ("prior", "likelihood"))
    if isinstance(says, Marginal) and not clusters.items:
        constant, base = t.ONE, Lifted(clusters.joint, Law(pair.laws["likelihood"].drawn, says.density)).density
    proper = _proved(pair, "prior.normalized")[0]
    rule = ByConjugacy(says=says, names=names, proper=proper, conjugate=conjugate, base=base, constant=constant)
    return rule, statement.update or {}


def _free_of(density: Term, names: set[str]) -> Term:
    """The factors that use none of the names."""
    if not t.names(density) & names:
        return density
    match density:
        case ("mul", *parts):
            return t.mul(*(_free_of(part, names) for part in parts))
        case ("pow", base, exponent) if not t.names(exponent) & names:
            return t.power(_free_of(base, names), exponent)
        case ("prod", body, start, stop) if _free_of(body, names) != t.ONE:
            return t.fold("prod", _free_of(body, names), start, stop)
    return t.ONE
