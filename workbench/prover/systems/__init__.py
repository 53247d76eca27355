"""The search for the index systems and laws of `rules/systems`."""
