"""Joint models in reports."""
