"""Reports for people: terminal, HTML, LaTeX, notebooks and pictures."""
