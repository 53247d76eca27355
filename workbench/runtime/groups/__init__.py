"""Many posteriors of one model at once: groups of observations, their comparison, and change points."""
