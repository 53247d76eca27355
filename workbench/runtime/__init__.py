"""Posteriors and processes on generated modules. Only NumPy and SciPy are loaded."""

from workbench.runtime.atoms import AtomProcess
from workbench.runtime.graphs import GraphProcess
from workbench.runtime.measures import Measure
from workbench.runtime.modules import load_module
from workbench.runtime.partitions import PartitionProcess
from workbench.runtime.permutations import PermutationProcess
from workbench.runtime.posterior import Posterior
from workbench.runtime.prefixes import PrefixProcess
from workbench.runtime.subsets import SubsetProcess
from workbench.runtime.trees import TreeProcess

__all__ = [
    "AtomProcess",
    "GraphProcess",
    "Measure",
    "PartitionProcess",
    "PermutationProcess",
    "Posterior",
    "PrefixProcess",
    "SubsetProcess",
    "TreeProcess",
    "load_module",
]
