"""Compiled routines, which are copied into the samplers that call them."""
