"""Arithmetic, integrals and sums, in exact rationals and in balls. Nothing here knows of models."""
