"""Modules whose update is a recursion along a chain, against dense linear algebra and against enumeration."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from workbench import derive
from workbench.codegen import source
from workbench.codegen.verify.module_audit import as_audited, faults, loaded
from workbench.generated import gauss_markov_chain as chain
from workbench.runtime import Posterior

SIZE, RNG = 40, np.random.default_rng(0)
PRIOR = {"drift": RNG.normal(size=SIZE), "slope": RNG.uniform(-1.2, 1.2, SIZE), "v": RNG.uniform(0.5, 2, SIZE)}
X = RNG.normal(size=(3, SIZE))


def dense(drift, slope, v):
    """The mean and the covariance of a chain."""
    solver = np.linalg.inv(np.eye(len(v)) - np.diag(slope[1:], -1))
    return solver @ drift, solver @ np.diag(v) @ solver.T


def test_the_update_and_the_evidence_are_those_of_the_dense_normal_law():
    mean, covariance = dense(**PRIOR)
    after = np.linalg.inv(np.linalg.inv(covariance) + 3 / 0.7 * np.eye(SIZE))
    found = dense(**chain.update(X, noise=0.7, **PRIOR)._asdict())
    np.testing.assert_allclose(found[0], after @ (np.linalg.solve(covariance, mean) + X.sum(0) / 0.7), atol=1e-10)
    np.testing.assert_allclose(found[1], after, atol=1e-10)
    joint = stats.multivariate_normal(np.tile(mean, 3), np.kron(np.ones((3, 3)), covariance) + 0.7 * np.eye(3 * SIZE))
    assert chain.log_evidence(X, noise=0.7, **PRIOR) == pytest.approx(joint.logpdf(X.ravel()), rel=1e-10)
    each = stats.multivariate_normal(mean, covariance + 0.7 * np.eye(SIZE)).logpdf(X)
    np.testing.assert_allclose(chain.log_predictive(X, noise=0.7, **PRIOR), each, rtol=1e-10)


def test_a_posterior_takes_its_rows_in_any_batches():
    posterior = Posterior(chain, noise=0.7, **PRIOR).update(X[:1]).update(X[1:])
    np.testing.assert_allclose(posterior.hyperparameters, chain.update(X, noise=0.7, **PRIOR), rtol=1e-12)


def test_a_level_far_from_zero_costs_the_evidence_no_digits():
    x, walk = np.round(X * 64) / 64, {"slope": 1, "v": 1, "noise": 1}
    near, far = (
        chain.log_evidence(x + level, drift=level * np.eye(1, SIZE)[0], **walk) for level in (0.0, float(2**30))
    )
    assert far == pytest.approx(near, rel=1e-9)


def test_messages_that_cancel_exactly_give_zero():
    assert chain.update([[1, -2]], drift=0, slope=1, v=1, noise=1).drift[0] == 0


def test_a_hidden_chain_of_two_states():
    module = loaded(source(Path(__file__).parents[1] / "models" / "proofs" / "hidden_two_state_chain.py"))
    paths, (a, b, y) = np.array(list(product((0, 1), repeat=6))), RNG.normal(size=(3, 6))

    def log_chances(a, b):
        odds = a + b * np.c_[np.zeros(len(paths)), paths[:, :-1]]
        return (odds * paths - np.logaddexp(0, odds)).sum(1)

    joint = log_chances(a, b) + stats.norm.logpdf(y, paths).sum(1)
    assert module.log_evidence([y], a=a, b=b) == pytest.approx(special.logsumexp(joint))
    np.testing.assert_allclose(log_chances(*module.update([y], a=a, b=b)), special.log_softmax(joint))


def test_the_audit_sees_a_message_that_goes_to_the_wrong_place():
    text = Path(chain.__file__).read_text(encoding="utf-8")
    wrong = text.replace("messages[name][position - 1] = weight", "messages[name][0] = weight")
    assert wrong != text and "update" in faults(as_audited(derive("gauss_markov_chain")), wrong)
