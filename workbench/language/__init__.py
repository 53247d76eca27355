"""What a user writes, and its translation into plain terms. `terms` and `spec` load no SymPy."""

from workbench.language.guards import safeguards

safeguards.install()
