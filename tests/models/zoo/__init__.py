"""Conjugate models that between them use each lowering rule. Updates are in raw sums, as a derivation gives them."""

from models.zoo import gaussian, indexed, plain, structures
from models.zoo.parts import ZOO, compiled, module_of

__all__ = ["ZOO", "compiled", "gaussian", "indexed", "module_of", "plain", "structures"]
