"""From terms to what a reader sees: notation, then plain text, LaTeX or MathML."""
