"""The choice of a prover for a model."""

from workbench.kernel.failures import Unable
from workbench.prover.arrays.array_search import ArrayProver
from workbench.prover.canonical import with_canonical_prior
from workbench.prover.search import SECONDS, Prover
from workbench.prover.systems.block_counts import MultiplicityProver
from workbench.prover.systems.blocks import BlockProver
from workbench.prover.systems.combinatorial import GraphProver, ListingProver, PlaceProver, RankingProver
from workbench.prover.systems.covariance_functions import GramProver
from workbench.prover.systems.determinants import CorrelationProver
from workbench.prover.systems.levy_search import MeasureProver
from workbench.prover.systems.tree_laws import TreeProver
from workbench.prover.systems.weight_recursions import RecursionProver
from workbench.prover.systems.widening import Widening
from workbench.rules.systems.multiplicities import has_multiplicities
from workbench.syntax.arrays import has_arrays
from workbench.syntax.extensions import draws_correlations, uses
from workbench.syntax.kinds import has_densities
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

_BY_SYSTEM = {"Trees": TreeProver, "Graphs": GraphProver, "SetPartitions": BlockProver, "System": ListingProver}


def with_derived_prior(prover: Prover, density: Term) -> Spec:
    """The model with its canonical prior. `density` is the likelihood's, with its constant."""
    if has_arrays(prover.spec):
        raise Unable("beside a real matrix or a Dimension, the prior must be given")
    return (
        prover.with_canonical_prior(density)
        if isinstance(prover, Widening)
        else with_canonical_prior(prover.spec, density)
    )


def prover_for(spec: Spec, seconds: float = SECONDS) -> Prover:
    if has_arrays(spec):
        return ArrayProver(spec, seconds)
    if not has_densities(spec):
        return MeasureProver(spec, seconds)
    if draws_correlations(spec):
        return CorrelationProver(spec, seconds)
    if uses(spec, "apply"):
        return RecursionProver(spec, seconds)
    if uses(spec, "ranked"):
        return PlaceProver(spec, seconds)
    if has_multiplicities(spec):
        return MultiplicityProver(spec, seconds)
    if uses(spec, "gram"):
        return GramProver(spec, seconds)
    return (RankingProver if uses(spec, "inversions", "cycles") else _BY_SYSTEM.get(spec.system, Prover))(spec, seconds)
