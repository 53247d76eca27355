"""Terms, models and statements as plain data, and their validation. This is trusted, and imports no SymPy."""
