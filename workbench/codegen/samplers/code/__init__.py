"""From formulas to loops: which parts become tables, when each is filled, and how they are printed."""
