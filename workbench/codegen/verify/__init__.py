"""The audit of a module before it is written: its functions against the proved formulas in ball arithmetic."""
