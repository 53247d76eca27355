"""Checking a verdict against the truth, and its certificate against the kernel."""

import json

from workbench.kernel.certificates import certify, replay
from workbench.theory.study import study


def assert_decided(model, truth):
    prover = study(model).prover
    for claim, holds in truth.items():
        if holds is not None:
            outcome = prover.decide(claim)
            assert outcome.verdict == ("proved" if holds else "refuted"), (claim, outcome.failure)
            stored = json.loads(json.dumps(certify(outcome.theorem, "model")))
            assert replay(stored).verdict == outcome.verdict


def assert_not_wrong(model, truth):
    prover = study(model, seconds=0.1).prover
    for claim, holds in truth.items():
        assert holds is None or prover.decide(claim).verdict != ("refuted" if holds else "proved")
