"""The last stage: from NumPy expressions to the text of a module."""
