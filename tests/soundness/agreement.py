"""A verdict against the oracle. The kernel is consulted only to read which point a witness names."""

import random
import re
from dataclasses import replace

from soundness import structures
from soundness.numeric import Number
from soundness.oracle import Trial
from soundness.transforms import LaplaceTrial, LevyTrial

from workbench.rules.systems.levels import Level

INDICES = {"Graphs": (2, 3, 3, 4, 5), "SetPartitions": (1, 2, 3, 4, 5, 6, 7), "Trees": (1, 2, 3, 4, 5, 6)}


def trial(spec, *arguments, **options):
    kind = LevyTrial if "levy" in spec.operators else LaplaceTrial if "laplace" in spec.operators else Trial
    return kind(spec, *arguments, **options)


def indices(spec, claim):
    """At which to try a claim."""
    found = INDICES.get(
        spec.system,
        (1, 2, 2, 3, 4, 7) if "gram" in spec.operators and claim.endswith("normalized") else (1, 2, 2, 3, 4),
    )
    found = [*range(1, len(spec.listing.indices) + 1)] * 3 if spec.listing else found
    return [index for index in found if not claim.endswith("projective") or structures.below(spec, index)]


def _spread(spec, index, term):
    """A scalar of a model that was written out, such as x[1,2], as a coordinate."""
    if term[0] == "copy":
        return (*term[:2], _spread(spec, index, term[2]))
    if term[0] != "var" or not (found := re.fullmatch(r"(.*)\[([\d,]+)\]", term[1])):
        return term
    place = tuple(map(int, found[2].split(",")))
    return ("at", found[1], ("num", structures.pairs(index).index(place) + 1 if place[1:] else place[0], 1))


def _labelled(spec, index, name, label):
    """The values that make up the point with this label."""
    if spec[name].code in structures.LISTED:
        return {("var", name): structures.labels(spec, index).index(label)}
    return {("at", name, ("num", k, 1)): entry for k, entry in enumerate(structures.code_of(spec.system, label), 1)}


def _given(spec, method):
    """A witness's values, by term."""
    pairs = method.get("witness", method).get("point", method.get("values", ()))
    given = {_spread(spec, method["size"], term): Number(value[1]) / value[2] for term, value in pairs}
    if not (method.get("at") or "witness" in method) or not (level := Level(spec, method["size"])).listed:
        return given
    name, points = level.listed, list(level.points.values())
    if method["kind"] == "square":
        named = {"observation 1": (level.index, method["at"].partition(" ")[2])}
    elif "at" in method:
        named = {"": (method.get("coarse", level.index), method["at"])}
    else:
        named = {
            term[1]: (level.index, points[int(k)].label) for term, k in given.items() if term[2:] == (("var", name),)
        }
    for tag, (index, label) in named.items():
        given |= {("copy", tag, term) if tag else term: k for term, k in _labelled(spec, index, name, label).items()}
    return given


def _updates(spec, method):
    """Those of a listing, which has one at each index."""
    at = (method["size"], method["coarse"]) if "coarse" in method else range(1, len(spec.listing.indices) + 1)
    return {index: own["update"] for index, own in zip(at, method.get("levels", ()), strict=False)}


def agrees(theorem, seed=0):
    """Whether the numbers bear a verdict out; None where they cannot tell.

    A proof must survive random points. A refutation must fail at its witness, or at one of those points.
    """
    method, claim, rng = theorem.method, theorem.claim, random.Random(seed)
    update = theorem.spec.update if theorem.spec.update is not None else method.get("conjugate", method).get("update")
    spec = replace(theorem.spec, update=update)
    updates = _updates(spec, method) if spec.listing else {}
    if claim.startswith("update") and update is None and not updates:
        return None
    tried = [index for index in indices(spec, claim) if index <= method.get("up_to", index)]
    answers = (trial(spec, index, rng, updates=updates).holds(claim) for index in tried)
    if theorem.verdict != "refuted" or claim == "projectors.compose":
        answers = set(answers) - {None}
        return all(answers) == (theorem.verdict != "refuted") if answers else None
    observations = method.get("witness", method).get("observations", int("coarse" in method))
    at_witness = trial(spec, method["size"], rng, _given(spec, method), observations, method.get("coarse", 0), updates)
    if (holds := at_witness.holds(claim)) is False or (not updates and False in answers):
        return True
    return False if holds else None
