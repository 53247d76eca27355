"""NumPy routines for generated modules. A module imports none of them: it gets a copy of those that it calls."""
