"""Deciding claims, with every theorem replayed from its certificate."""

import json

from workbench.kernel.certificates import certify, replay
from workbench.theory.study import study


def certificate(theorem):
    return json.loads(json.dumps(certify(theorem, "model")))


def decided(model):
    found = {obligation.id: obligation for obligation in study(model).obligations()}
    for obligation in found.values():
        if obligation.theorem:
            assert replay(certificate(obligation.theorem)).verdict == obligation.verdict
    return found


def verdicts(model):
    return {claim: obligation.verdict for claim, obligation in decided(model).items()}


def judged(model, normalized, projective):
    """A family's verdicts must be the truths that another route found."""
    found, words = verdicts(model), {True: "proved", False: "refuted"}
    assert (found["family.normalized"], found["family.projective"]) == (words[normalized], words[projective])
