"""Which rules may decide a claim about a model. The standard ones never see a model that they would misread."""

from collections.abc import Callable

from workbench.kernel.claims.laws import Method
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.proof import Proof
from workbench.rules import limits
from workbench.rules.systems import blocks, enumeration, grams, graphs, listings, measures, rankings, standard, trees
from workbench.syntax.extensions import uses
from workbench.syntax.kinds import claims_of, has_densities, system_of
from workbench.syntax.spec import Spec

Rules = Callable[[Proof, str, Method], None]
_BY_SYSTEM = {"Trees": trees.run, "Graphs": graphs.run, "SetPartitions": blocks.run, "System": listings.run}


class _Choices(dict):
    """A method that was made for other rules lacks something that these need."""

    def __missing__(self, key: str) -> None:
        raise Unable(f"the proof needs a choice of {key!r}")


def is_enumerated(spec: Spec) -> bool:
    """Whether its witnesses and bounded proofs come from writing it out at each index."""
    return system_of(spec).enumerated or uses(spec, "inversions", "cycles")


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, role = proof.spec, claim.partition(".")[0]
    stated = claim in (own.id for own in claims_of(spec)) and ("prior" in spec.laws or role not in ("prior", "update"))
    if not stated and claim not in limits.CLAIMS:
        raise Unable(f"{claim} is no claim of this model")
    _rules(spec, claim, method)(proof, claim, _Choices(method))


def _rules(spec: Spec, claim: str, method: Method) -> Rules:
    if claim == "projectors.compose" and spec.system == "Partitions":  # it speaks of the merges alone
        return standard.run
    if not has_densities(spec):
        return measures.run
    by_levels = method.get("kind") == "odds" if claim in limits.CLAIMS else method.keys() & {"kind", "up_to", "levels"}
    if by_levels and is_enumerated(spec):
        return enumeration.refute if "kind" in method else enumeration.prove
    if uses(spec, "gram"):
        return grams.run
    return rankings.run if uses(spec, "inversions", "cycles") else _BY_SYSTEM.get(spec.system, standard.run)
