"""The second stage: from formulas to NumPy expressions that neither cancel nor overflow."""
