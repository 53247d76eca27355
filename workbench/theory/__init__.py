"""Obligations, derivations, cited theorems and the proof graph."""
