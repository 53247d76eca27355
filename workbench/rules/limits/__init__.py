"""The rules for the hypotheses of the limit theorems: diagrams, statistics, posteriors, censoring and pullbacks."""
