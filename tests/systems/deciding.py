"""Deciding claims, with every theorem replayed from its certificate."""

import json

from soundness.by_numbers import holds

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


def truth(model, claim):
    """As the second checker finds it."""
    answer = holds(model.spec, claim)
    assert answer is not None, claim
    return answer


def judged(model, *truths):
    """A family's verdicts must be the truths that another route found: these two, or else the second checker's."""
    found, claims = verdicts(model), ("family.normalized", "family.projective")
    truths = truths or [truth(model, claim) for claim in claims]
    assert [found[claim] for claim in claims] == ["proved" if true else "refuted" for true in truths]
