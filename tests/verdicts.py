"""Checking a verdict against the truth, and a certificate against the kernel."""

import json

from workbench.kernel.certificates import CertificateError, certify, replay, theorem_of
from workbench.kernel.theorems import recheck
from workbench.prover.advisor import Search
from workbench.prover.attempts import attempt
from workbench.prover.search import SECONDS
from workbench.theory.study import study


def establish(spec, claim, rule, advisor=None, lemmas=None):
    """The theorem that a rule gives, with the prover choosing its steps."""
    return recheck(attempt(spec, claim, rule, advisor or Search(), lemmas))


def stored(theorem):
    """Its certificate, as it comes back from a file."""
    return json.loads(json.dumps(certify(theorem, "model")))


def forged(certificate, **changes):
    """The theorem of an edited certificate, or None if the rules refuse it. Its hash and checksum play no part."""
    try:
        return theorem_of({**certificate, **changes})
    except CertificateError:
        return None


def assert_decided(model, truth):
    """A slow machine gets more time, so that this is no test of speed."""
    for claim, holds in truth.items():
        if holds is not None:
            outcome = study(model).prover.decide(claim)
            if outcome.verdict in ("unknown", "bounded"):
                outcome = study(model, 4 * SECONDS).prover.decide(claim)
            assert outcome.verdict == ("proved" if holds else "refuted"), (claim, outcome.failure)
            assert replay(stored(outcome.theorem)).verdict == outcome.verdict


def assert_not_wrong(model, truth):
    prover = study(model, seconds=0.1).prover
    for claim, holds in truth.items():
        assert holds is None or prover.decide(claim).verdict != ("refuted" if holds else "proved")
