"""Which rules may decide a claim about a model. The standard ones never see a model that they would misread."""

from workbench.kernel import limits
from workbench.kernel.errors import Unable
from workbench.kernel.laws import Method
from workbench.kernel.proof import Proof
from workbench.kernel.systems import blocks, covariances, enumeration, graphs, measures, standard, trees, wider
from workbench.language import terms as t
from workbench.language.extensions import uses
from workbench.language.spec import Spec


def is_enumerated(spec: Spec) -> bool:
    """Whether its witnesses and bounded proofs come from writing it out at each index."""
    return spec.system in ("Graphs", "SetPartitions", "System") or uses(spec, "inversions", "cycles")


class _Choices(dict):
    """A method that was made for other rules lacks something that these need."""

    def __missing__(self, key: str) -> None:
        raise Unable(f"the proof needs a choice of {key!r}")


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, method, (role, _, property_) = proof.spec, _Choices(method), claim.partition(".")
    if claim not in claims(spec):
        raise Unable(f"{claim} is no claim of this model")
    if claim == "projectors.compose" and spec.listing:
        enumeration.composes(proof, method)
    elif claim == "projectors.compose" and spec.system == "Partitions":
        standard.run(proof, claim, method)  # it speaks of the merges alone
    elif property_ == "beta_splits":
        trees.beta_splits(proof, role, method)
    elif uses(spec, "levy", "laplace"):
        measures.run(proof, claim, method)
    elif is_enumerated(spec):
        _enumerated(proof, claim, method)
    elif uses(spec, "gram"):
        covariances.run(proof, claim, method)
    elif _steps_on_a_tree(spec, role, method):
        standard.through(
            proof, wider.free_of_ancestors(spec, role), claim, method, "Whether a node is reached is left free."
        )
    else:
        standard.run(proof, claim, method)


def claims(spec: Spec) -> list[str]:
    of_a_law = ["normalized", "projective"] + ["beta_splits"] * (spec.system == "Trees")
    of_the_update = ["conjugate", "projective"] + ["predictive"] * uses(spec, "levy")
    found = [f"{role}.{property_}" for role in spec.laws for property_ in of_a_law]
    return found + [f"update.{property_}" for property_ in of_the_update if "prior" in spec.laws] + list(limits.CLAIMS)


def _steps_on_a_tree(spec: Spec, role: str, method: Method) -> bool:
    exact = spec.system == "Trees" and role in spec.laws and not spec.laws[role].normalize
    return exact and set(method) <= {"by", "order"} and method.get("by", "delete") == "delete"


def _enumerated(proof: Proof, claim: str, method: Method) -> None:
    spec = proof.spec
    if claim not in limits.CLAIMS and method.keys() & {"kind", "up_to", "levels"}:
        (enumeration.refute if "kind" in method else enumeration.prove)(proof, claim, method)
    elif spec.system == "Graphs":
        graphs.run(proof, claim, method)
    elif claim.partition(".")[0] in spec.laws:
        _at_every_size(proof, claim, method)
    else:
        raise Unable(f"on {spec.system}, this claim has no rule for every size")


def _at_every_size(proof: Proof, claim: str, method: Method) -> None:
    spec, (role, _, property_) = proof.spec, claim.partition(".")
    if spec.system == "SetPartitions":
        blocks.prove(proof, claim, method)
    elif spec.listing:
        if role != "prior":
            raise Unable("only the listed indices are known")
        standard.through(
            proof, wider.rewritten(spec, role, {}, [], "None"), claim, method, "It is the same at every index."
        )
    elif not any(part[0] in ("inversions", "cycles") for part in t.walk(spec.laws[role].density)):
        standard.run(proof, claim, method)
    elif property_ == "normalized":
        standard.through(
            proof, wider.recoded(spec, role), claim, method, "The permutation is written in its other code."
        )
    else:
        raise Unable("the density counts inversions or cycles, and the projection is written in the other code")
