"""Rewriting a proved formula into an equal one that is cheap and stable to compute."""
