"""Rewriting of terms: collecting, logs, signs and derivatives. It is not trusted, and no verdict rests on it."""
