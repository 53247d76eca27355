"""Joint models as plain data: terms with named indices, plates, claims, and their validation."""
