"""The technical words that reports use, each with the sentence that explains it where it first occurs."""

import re
from collections.abc import Iterator

_MEANINGS = {
    r"\bconjugate\b": "A prior is conjugate if the posterior has the same formula, with new hyperparameters.",
    r"\b(im)?proper\b": "A formula is proper if its mass is finite and positive, so that it can be scaled to 1.",
    r"\bRepair \(proved\)": "The repaired model was put through the same check, and passed. Its proof is not on "
    "this page: to read it, make the change and explain that model.",
    r"\bevidence\b": "The evidence is the probability, or density, of the data with the parameter integrated out.",
    r"\bsufficient\b": "A statistic is sufficient if the posterior depends on the data through it alone.",
    r"\bexponential family\b": "In an exponential family, the data meet the parameter in the log likelihood only in "
    "a sum of products, each of a function of one and a function of the other.",
    r"\bbase measure\b": "The base measure gives that parameter at every size: its value on a block is the "
    "block's measure.",
    r"\bcountably additive\b": "A set function is countably additive, and so a true measure, if its values add up "
    "over infinitely many disjoint blocks too.",
    r"\blives? (only )?on\b": "A law lives on a set if its draws can be taken to lie in that set.",
    r"\bthe subspace\b": "The subspace is the smaller set of draws that the model's author names.",
    r"\bouter probability\b": "A set has outer probability 1 if every event that contains it has probability 1.",
    r"\bHölder\b": "A function is locally Hölder continuous if, on each bounded interval, it changes by at most a "
    "constant times a positive power of the distance.",
    r"\bSchur complement\b": "The Schur complement is the corner entry less the part of it that the other rows "
    "explain; for a covariance, it is the last coordinate's variance given the others.",
    r"\bLaplace exponent\b": "The Laplace exponent is minus the logarithm of the Laplace transform.",
    r"\bvirtual permutations\b": "A virtual permutation is a sequence of permutations, of 1, 2, 3 and more items, in "
    "which each projects to the one before.",
}
MEANINGS = tuple(_MEANINGS.values())
_PATTERNS = [(re.compile(pattern), meaning) for pattern, meaning in _MEANINGS.items()]


def meanings_in(words: str) -> Iterator[str]:
    """The explanation of each technical word in a text."""
    return (meaning for pattern, meaning in _PATTERNS if pattern.search(words))
