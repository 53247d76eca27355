"""Stating a lemma at symbolic size, and running its cases."""
