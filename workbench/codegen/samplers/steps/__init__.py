"""The kinds of step in a sweep. Each writes one function from a proved conditional."""
