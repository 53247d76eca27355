"""Scripts that recompute a witness's two sides: one function for each kind of witness."""
