"""The first stage: from a proved model to the formulas that its module computes."""
