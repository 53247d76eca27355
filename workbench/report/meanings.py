"""What each claim says, and what its failure does and does not mean, in words that hold for every model."""

from workbench.syntax.kinds import statement_of

_STATEMENTS = {
    "normalized": "The {role} is a probability density",
    "projective": "The {role} is projective",
    "update.conjugate": "The prior is conjugate",
    "update.projective": "The update commutes with projection",
    "statistic.sufficient": "The statistic is sufficient",
    "statistic.projective": "The statistic commutes with projection",
    "posterior.commutes": "The posterior commutes with projection",
    "parameters.exist": "Some value of the parameters fits every size",
    "diagram.commutes": "The diagram commutes",
    "limit.marginals": "The laws form projective families",
    "limit.statistic": "The statistics have a limit",
    "limit.canonical": "The limit has the canonical update",
    "censored.commutes": "Censored observations can be taken at any index above them",
    "censored.conjugate": "The prior is conjugate to censored observations",
    "censored.projective": "The censored update commutes with deleting what is unseen",
    "pullback.criterion": "The criterion for the subspace holds",
    "pullback.exists": "The limit restricts to the subspace",
    "pullback.sufficient": "The statistic stays sufficient on the subspace",
    "pullback.invariant": "The posterior stays on the subspace",
    "pullback.conjugate": "The model on the subspace is conjugate",
    "limit.exists": "The projective limit exists",
    "limit.sufficient": "The limit has a sufficient statistic",
    "limit.conjugate": "The limit is conjugate",
    "pullback.concentrates": "The limit concentrates on the stated subspace",
}
ROLES = ("family", "likelihood", "prior")
MARKS = {"proved": "✓", "refuted": "✗", "bounded": "≤", "unknown": "?", "inapplicable": "–"}  # legible without colour
IF_REFUTED = {
    "update.projective": (
        "This means that the deleted or merged coordinates of the data say something about those that are kept, or "
        "that the update depends on the index. So the posterior at one index cannot be computed from the projected "
        "data alone, and Theorem 3(1) does not give the limit's update. It does not mean that the model is wrong or "
        "that conjugacy fails: update.conjugate decides that, at each index. Update at an index that holds all the "
        "data, and project afterwards."
    )
}


def statement(claim: str) -> str:
    """A claim that is not known here keeps its id."""
    role, _, kind = claim.partition(".")
    return _STATEMENTS.get(kind if role in ROLES else claim, "").format(role=role) or statement_of(claim) or claim
