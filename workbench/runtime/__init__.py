"""Posteriors and processes on generated modules. Only NumPy and SciPy are loaded."""

from workbench.runtime.atom_process import AtomProcess
from workbench.runtime.base_measures import Measure
from workbench.runtime.graph_process import GraphProcess
from workbench.runtime.groups.change_points import ChangePoints
from workbench.runtime.groups.grouped_posterior import Posteriors
from workbench.runtime.modules import load_module
from workbench.runtime.neutral_process import NeutralProcess
from workbench.runtime.partition_process import PartitionProcess
from workbench.runtime.permutation_process import PermutationProcess
from workbench.runtime.posterior import Posterior
from workbench.runtime.prefix_process import PrefixProcess
from workbench.runtime.sampling.clusters import Clusters
from workbench.runtime.sampling.runs import Run
from workbench.runtime.sampling.species import Species
from workbench.runtime.showing.summary_tables import Summary
from workbench.runtime.subset_process import SubsetProcess
from workbench.runtime.survival_process import SurvivalProcess
from workbench.runtime.tree_process import TreeProcess

__all__ = [
    "AtomProcess",
    "ChangePoints",
    "Clusters",
    "GraphProcess",
    "Measure",
    "NeutralProcess",
    "PartitionProcess",
    "PermutationProcess",
    "Posterior",
    "Posteriors",
    "PrefixProcess",
    "Run",
    "Species",
    "SubsetProcess",
    "Summary",
    "SurvivalProcess",
    "TreeProcess",
    "load_module",
]
