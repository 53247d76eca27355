"""The error that a bad model raises."""


class ModelError(ValueError):
    """A model that cannot be given a meaning. The message names the cause."""
