"""A document as HTML, LaTeX, Markdown or plain text."""
