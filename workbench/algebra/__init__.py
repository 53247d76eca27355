"""Rewriting of formulas that the prover, the code generator and the reports share. No verdict rests on it."""
