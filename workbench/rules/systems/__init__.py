"""Index systems and laws beyond densities on coordinates. `rules.py` says which rules decide which claim."""
