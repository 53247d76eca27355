"""Refutations for a reader: the values, both sides, and Python that recomputes them."""
