"""A model written out at one index: its terms, its domains and projections, and its masses and marginals."""
