"""Deciding the claims of a joint model, and deriving the steps of its samplers."""
