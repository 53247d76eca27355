"""Hyperparameters that maximise the evidence."""
