"""What each claim says, and what its failure does and does not mean, in words that hold for every model."""

from workbench.report.formulas.nodes import name
from workbench.report.formulas.unicode import unicode
from workbench.syntax.kinds import form_of, statement_of, system_of
from workbench.syntax.spec import Spec

_WORDS = {  # what a claim says, and what its refutation says
    "normalized": ("The {role} is a probability law", "The {role} is not a probability law"),
    "proper": ("The {role} is proper", "The {role} is not proper"),
    "projective": ("The {role} is projective", "The {role} is not projective"),
    "joint.normalized": ("The joint density is a probability law", "The joint density is not a probability law"),
    "claimed update": ("The claimed update gives the posterior", "The claimed update is wrong"),
    "unseen atoms": ("The atoms not yet seen keep the prior's form", "The atoms not yet seen lose the prior's form"),
    "update.conjugate": ("The prior is conjugate", "The prior is not conjugate"),
    "update.projective": ("The update commutes with projection", "The update does not commute with projection"),
    "statistic.sufficient": ("The likelihood has a sufficient statistic", "The statistic is not sufficient"),
    "statistic.projective": (
        "The statistic commutes with projection",
        "The statistic does not commute with projection",
    ),
    "posterior.commutes": ("The posterior commutes with projection", "The posterior does not commute with projection"),
    "projectors.compose": ("Projections can be taken in steps", "The result of a projection depends on its steps"),
    "parameters.exist": ("Some value of the parameters fits every size", "No value of the parameters fits every size"),
    "diagram.commutes": ("The diagram commutes", "The diagram does not commute"),
    "limit.marginals": ("The laws form projective families", ""),
    "limit.exists": ("The limit exists", ""),
    "limit.statistic": ("The statistics have a limit", ""),
    "limit.sufficient": ("The limit has a sufficient statistic", ""),
    "limit.conjugate": ("The limit is conjugate", ""),
    "limit.canonical": ("The limit has the derived update", ""),
    "censored.commutes": ("Censored observations can be handled at one index", ""),
    "censored.conjugate": (
        "The prior is conjugate to censored observations",
        "The prior is not conjugate to censored observations",
    ),
    "censored.projective": ("The censored update commutes with deleting what is unseen", ""),
    "pullback.criterion": ("The criterion for the subspace holds", "The criterion for the subspace is not met"),
    "pullback.concentrates": ("The limit lives on the subspace", "The limit does not live on the subspace"),
    "pullback.exists": ("The limit restricts to the subspace", ""),
    "pullback.sufficient": ("The statistic stays sufficient on the subspace", ""),
    "pullback.invariant": ("The posterior stays on the subspace", ""),
    "pullback.conjugate": ("The model on the subspace is conjugate", ""),
}
SUBSPACES = {
    "square-summable": "square-summable sequences",
    "finitely many": "sequences with finitely many events",
    "continuous": "continuous paths",
    "countably additive": "countably additive measures",
}
LEGEND = (
    "A proved claim holds at every size: a small program, the kernel, has checked each step in exact arithmetic. A "
    "refuted one has a counterexample that was checked in the same way. A cited result is taken from the literature "
    "without proof. The second check tests a verdict numerically, at small sizes, without reading the proof."
)
ROLES = ("family", "likelihood", "prior")
MARKS = {"proved": "✓", "refuted": "✗", "bounded": "≤", "unknown": "?", "inapplicable": "–"}  # legible without colour
LIMITATIONS = {  # the claims that a correct model may lack, and what it then means
    "update.projective": (
        "This is a property of the model, and no mistake: the part of the data that a projection drops says something "
        "about the part of the parameter that it keeps, or the update depends on the size. Update with all the data "
        "first, and project afterwards."
    ),
    "posterior.commutes": "This is no mistake: projecting the data loses information about the part that is kept.",
    "statistic.projective": "This is no mistake: the statistic must be computed again from the projected data.",
    "censored.conjugate": "This is no mistake: such data need a wider family of priors, or a sampler.",
}


def statement(claim: str, spec: Spec | None = None) -> str:
    """What a claim says of a model. A claim that is not known here keeps its id."""
    return _words(claim, spec)[0]


def denial(claim: str, spec: Spec | None = None) -> str:
    """What its refutation says."""
    holds, fails = _words(claim, spec)
    return fails or f"It is false that {in_a_sentence(holds)}"


def last_step(spec: Spec) -> str:
    """What one step of projection does, as it follows "with"."""
    system = system_of(spec)
    if system.merges:
        return f"the last two {system.coordinates} merged"
    return system_of(spec).last_step


def in_a_sentence(words: str) -> str:
    return words[:1].lower() + words[1:]


def _words(claim: str, spec: Spec | None) -> tuple[str, str]:
    role, _, kind = claim.partition(".")
    laws, key = spec.laws if spec else {}, kind if role in ROLES else claim
    if role == "diagram" and kind != "commutes":
        return f"The diagram “{kind}” commutes", f"The diagram “{kind}” does not commute"
    if role == "conditional":
        return f"The full conditional of {unicode(name(kind))} is derived", ""
    if role == "claim":
        return f"The claim “{kind}” holds", f"The claim “{kind}” is wrong"
    if key == "normalized" and role in laws and laws[role].normalize:
        key = "proper"
    elif key == "update.conjugate" and spec and spec.update is not None:
        key = "claimed update"
    elif key == "update.conjugate" and "prior" in laws and not form_of(laws["prior"]).has_density:
        key = "unseen atoms"
    if key not in _WORDS:
        return statement_of(claim) or claim, ""
    holds, fails = _WORDS[key]
    return holds.format(role=role), fails.format(role=role)
