"""The computed hypotheses of the limit theorems. The rules for each are loaded when it is first asked."""

from importlib import import_module

from workbench.kernel.claims.laws import Method
from workbench.kernel.lemmas.proof import Proof

_RULES = {
    "diagram.commutes": ("diagrams", "stated"),
    "projectors.compose": ("diagrams", "projectors_compose"),
    "statistic.sufficient": ("statistics", "sufficient"),
    "statistic.projective": ("statistics", "projective"),
    "posterior.commutes": ("posteriors", "commutes"),
    "censored.conjugate": ("censoring", "leaves_family"),
    "censored.projective": ("censoring", "projective"),
    "pullback.criterion": ("pullbacks", "criterion"),
}
CLAIMS = tuple(_RULES)


def run(proof: Proof, claim: str, method: Method) -> None:
    """Prove a claim, or refute it if the method has a `kind`. Raises `Unable` if anything is not justified."""
    module, rule = _RULES[claim]
    getattr(import_module(f"workbench.rules.limits.{module}"), rule)(proof, method)
