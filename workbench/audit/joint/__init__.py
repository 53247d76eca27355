"""Statements about joint models, written out on small plates. Nothing here knows the reductions that prove them."""
