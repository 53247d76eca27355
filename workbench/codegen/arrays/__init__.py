"""Modules for models with real matrices or dimensions."""
