"""Integrals, sums and limits in one variable."""
