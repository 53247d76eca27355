"""Conjugate Workbench. Names load on first use, so that the runtime never imports SymPy."""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "language.domains": "Binary Correlation Count OneHot Positive PositiveDefinite Real Simplex Total Unit WithAtoms",
    "language.distributions": "Bernoulli Beta Binomial Categorical Dirichlet Exponential Gamma Geometric InverseGamma "
    "InverseWishart LKJ LogNormal MatrixNormal Multinomial MultivariateNormal NegativeBinomial Normal Pareto Poisson "
    "StudentT Uniform VonMises Weibull Wishart",
    "syntax.errors": "ModelError",
    "language.guards.floats": "exact_floats",
    "language.joint.claiming": "Conditional Exchangeable Expectation Marginal Seating",
    "language.joint.joining": "Joint Mixture",
    "language.joint.plates": "Plate array",
    "language.listing": "System",
    "language.named_functions": "Phi stirling1 stirling2",
    "language.random_measures": "Laplace Levy",
    "language.structures": "Graphs SetPartitions Trees",
    "language.loading": "load",
    "language.models": "Family Model Sample",
    "language.subspaces": "ContinuousPaths CountablyAdditive FinitelyMany SquareSummable",
    "language.symbols": "det dot multigamma trace",
    "language.systems": "Dimension Partitions Permutations Prefixes Rankings Subsets scalar",
    "theory.checking": "check",
    "theory.derivation": "derive",
    "theory.diagrams": "Diagram",
    "codegen": "generate",
    "report.explaining": "explain",
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
