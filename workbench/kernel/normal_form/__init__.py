"""Values in a canonical form, their signs, and the zero test."""
