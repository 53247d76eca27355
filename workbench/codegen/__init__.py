"""From a proved model to a module that needs only NumPy and SciPy: derive, lower, emit, and verify."""

from workbench.codegen.emit.assembly import module_source
from workbench.codegen.generating import generate, obstacle, source

__all__ = ["generate", "module_source", "obstacle", "source"]
