"""The trusted base: normal form, side conditions, integrals, goals and certificates. Loads no SymPy."""
