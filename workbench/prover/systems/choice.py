"""The choice of a prover for a model. Each comes with its pack of rules, so only the chosen one is loaded."""

from workbench.prover.search import SECONDS, Prover
from workbench.syntax.arrays import has_arrays
from workbench.syntax.extensions import draws_correlations, has_multiplicities, uses
from workbench.syntax.kinds import has_densities
from workbench.syntax.spec import Spec


def prover_for(spec: Spec, seconds: float = SECONDS) -> Prover:
    if has_arrays(spec):
        from workbench.prover.arrays.array_search import ArrayProver

        return ArrayProver(spec, seconds)
    if not has_densities(spec):
        from workbench.prover.systems.levy_search import MeasureProver

        return MeasureProver(spec, seconds)
    if draws_correlations(spec):
        from workbench.prover.systems.determinants import CorrelationProver

        return CorrelationProver(spec, seconds)
    if uses(spec, "apply"):
        from workbench.prover.systems.weight_recursions import RecursionProver

        return RecursionProver(spec, seconds)
    if uses(spec, "ranked"):
        from workbench.prover.systems.combinatorial import PlaceProver

        return PlaceProver(spec, seconds)
    if has_multiplicities(spec):
        from workbench.prover.systems.block_counts import MultiplicityProver

        return MultiplicityProver(spec, seconds)
    if uses(spec, "gram"):
        from workbench.prover.systems.covariance_functions import GramProver

        return GramProver(spec, seconds)
    if uses(spec, "inversions", "cycles"):
        from workbench.prover.systems.combinatorial import RankingProver

        return RankingProver(spec, seconds)
    if spec.system == "Trees":
        from workbench.prover.systems.tree_laws import TreeProver

        return TreeProver(spec, seconds)
    if spec.system == "Graphs":
        from workbench.prover.systems.combinatorial import GraphProver

        return GraphProver(spec, seconds)
    if spec.system == "SetPartitions":
        from workbench.prover.systems.blocks import BlockProver

        return BlockProver(spec, seconds)
    if spec.system == "System":
        from workbench.prover.systems.combinatorial import ListingProver

        return ListingProver(spec, seconds)
    return Prover(spec, seconds)
