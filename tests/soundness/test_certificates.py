"""Edited certificates. Each fails as it stands; with a new checksum, it may hold only if its verdict is true."""

import json
import random
import runpy
from functools import cache
from pathlib import Path

import pytest
from soundness.by_numbers import agrees
from soundness.mutation import mutant
from verdicts import forged

from workbench.kernel.certificates import CertificateError, certify, checksum, replay
from workbench.kernel.failures import time_limit
from workbench.kernel.inference import Choice
from workbench.prover.search import Prover

CASES = Path(__file__).parents[1] / "models" / "cases"
PROOFS = [
    ("gamma_poisson", "prior.projective"),
    ("cayley_common_dispersion", "family.normalized"),
    ("laplace_increments", "family.normalized"),
    ("markov_switching_beta", "likelihood.projective"),
    ("gamma_poisson", "update.conjugate"),
]
WITNESSES = [
    ("gamma_poisson_blockwise_rate", "prior.projective"),
    ("gamma_poisson_exponent_slip", "update.conjugate"),
    ("gamma_shape_by_continuation", "family.normalized"),
    ("gaussian_process", "update.projective"),
]
CLAIMS = [f"{role}.{kind}" for role in ("family", "likelihood", "prior") for kind in ("normalized", "projective")]
WORDS = [
    [*CLAIMS, "update.conjugate", "update.projective"],
    ["proved", "refuted", "bounded"],
    ["holds", "impossible", "identity", "cases", "table", "compare", "fold"],
    ["delete", "merge"],
    [name for name in Choice.by_name if name.startswith("core.")],
    ["gamma", "beta", "gauss", "length", "binomial theorem", "exponential series"],
    ["add", "mul", "max"],
]
FIXED_BY_THE_KERNEL = ("rule", "name", "layout", "sign", "conditions")


@cache
def case(name):
    return runpy.run_path(str(CASES / f"{name}.py"))


@cache
def certificate(name, claim):
    return json.loads(json.dumps(certify(Prover(case(name)["model"].spec).decide(claim).theorem, name)))


def edits(tree, path=()):
    """Each small change to a JSON tree, as (where, the new tree)."""
    if isinstance(tree, dict | list):
        for key, child in tree.items() if isinstance(tree, dict) else enumerate(tree):
            without = tree.copy()
            del without[key]
            yield (*path, key), without
            for where, new in edits(child, (*path, key)):
                changed = tree.copy()
                changed[key] = new
                yield where, changed
    elif isinstance(tree, str):
        others = [word for words in WORDS if tree in words for word in words if word != tree]
        yield from ((path, word) for word in [*others, tree + " + 1"])
    else:
        yield from ((path, new) for new in ([tree + 1, tree - 1] if type(tree) is int else [not tree]))


def outcome(edited):
    try:
        with time_limit(5):
            return replay({**edited, "checksum": checksum(edited)})
    except CertificateError:
        return None


@pytest.mark.parametrize(("name", "claim"), PROOFS + WITNESSES)
def test_every_edit_fails_as_it_stands(name, claim):
    honest = certificate(name, claim)
    assert replay(honest).verdict == ("proved" if case(name)["expect"][claim] else "refuted")
    for _, edited in edits(honest):
        with pytest.raises(CertificateError):
            replay(edited)


@pytest.mark.parametrize(("name", "claim"), PROOFS + WITNESSES)
def test_a_new_checksum_saves_no_false_edit(name, claim):
    honest, rng, by_field = certificate(name, claim), random.Random(0), {}
    for where, edited in edits(honest):
        field = where[:1] if where[0] in ("model", "claim") else where[:2] if where[0] == "rule" else where[:3]
        by_field.setdefault(field, []).append((where, edited))
    for field, options in by_field.items():
        for where, edited in rng.sample(options, min(len(options), 1 if field[0] == "steps" else 8)):
            if theorem := outcome(edited):
                assert field[0] not in ("format", "version", "hash", "verdict"), where
                assert theorem.statement.digest == honest["hash"], where
                assert field[0] != "steps" or (field[2:] and field[2] not in FIXED_BY_THE_KERNEL), where
                assert case(name)["expect"][theorem.claim] == (theorem.verdict != "refuted"), where
                assert theorem.verdict != "refuted" or agrees(theorem) is not False, where


@pytest.mark.parametrize(("name", "claim"), [PROOFS[0], ("inverted_dirichlet", "family.normalized")])
def test_a_proof_moved_to_another_model_holds_only_if_that_is_true_too(name, claim):
    honest, failed = certificate(name, claim), 0
    for spec in (mutant(seed, [CASES / f"{name}.py"]).spec for seed in range(15)):
        theorem = forged(honest, model=json.loads(json.dumps(spec.to_json())))
        assert theorem is None or agrees(theorem) is not False, spec
        failed += theorem is None
    assert failed >= 3
