"""Runs of generated samplers, and what is read from their draws."""
