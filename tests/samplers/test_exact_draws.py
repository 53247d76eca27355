"""On tiny data, a sampler's draws have the moments of the exact posterior; with an error planted, they do not.

The suite takes a slice of the models. With ALL_SAMPLERS=1 it takes them all, with three times the draws.
"""

import os
from functools import cache
from math import lgamma
from pathlib import Path

import numpy as np
import pytest
from samplers.exact_posteriors import exact_means, means_by_evidence, uncompiled, worst_score
from samplers.further_models import FURTHER
from samplers.tiny_data import PAIRS, TINY

from workbench import Mixture, load
from workbench.codegen import source
from workbench.runtime import load_module

MODELS = Path(__file__).parents[1] / "models" / "joint"
IS_THOROUGH = bool(os.environ.get("ALL_SAMPLERS"))
DRAWS, POINTS = (2100, 1 << 15) if IS_THOROUGH else (700, 1 << 14)
LARGEST_SCORE = 4.5  # in standard errors, for the worst of some forty moments


def sliced(names, *always):
    return list(names) if IS_THOROUGH else list(always)


@cache
def case(name):
    """A model, its sampler's text, the sizes and the values."""
    model, sizes, values = (load(MODELS / f"{name}.py"), *TINY[name]) if name in TINY else name()
    return model, source(model), sizes, values


def score(name, text=None, count=DRAWS):
    model, written, sizes, values = case(name)
    draws = uncompiled(text or written).sample(count, warmup=20, chains=2, rng=1, sizes=sizes, **values)
    draws = {key.rstrip("_"): array for key, array in draws.items()}
    return worst_score(model.spec, draws, exact_means(model.spec, values, sizes, POINTS))[0]


PLANTED = [
    ("topics", "= count_z_word[k, v] + beta", "= 2 * count_z_word[k, v] + beta"),
    ("normal_hierarchy", "shape = J / 2 + 1", "shape = J / 2 + 3 / 2"),
    ("pitman_yor_poissons", "sum_x[z[n]] += sign * x[n]", "sum_x[z[n]] += abs(sign) * x[n]"),
    ("pitman_yor_species", "if old >= 0:", "if False:"),
    ("hidden_markov", "if t < T:", "if False:"),
    ("local_level", "vector[j] -= band[i, i - j] * vector[i]", "vector[j] += band[i, i - j] * vector[i]"),
    ("pump_failures", "return low + np.exp(place), place", "return low + np.exp(place), 0.0"),
]
DRAWS_TO_SEE = {"pitman_yor_poissons": 2100}  # an error that moves the posterior only a little
OTHERS = "bayesian_lasso beta_bernoulli_features change_point poisson_factorisation probit_augmentation"


@pytest.mark.parametrize("name", sliced(TINY, *(name for name, _, _ in PLANTED), *OTHERS.split()))
def test_joint_models(name):
    assert score(name) < LARGEST_SCORE


@pytest.mark.parametrize("build", sliced(FURTHER, *FURTHER[1::3]), ids=lambda build: build.__name__)
def test_further_models(build):
    assert score(build) < LARGEST_SCORE


@pytest.mark.parametrize(("name", "right", "wrong"), PLANTED, ids=[name for name, _, _ in PLANTED])
def test_a_planted_error_is_seen(name, right, wrong):
    text = case(name)[1]
    assert right in text
    assert score(name, text.replace(right, wrong), max(DRAWS, DRAWS_TO_SEE.get(name, 0))) > LARGEST_SCORE


@pytest.mark.parametrize("collapse", [[], ["mu"], ["p", "tau"]] if IS_THOROUGH else [["p", "mu"]], ids=str)
def test_the_user_names_what_to_collapse(collapse):
    text = source(case("normal_mixture")[0], collapse)
    assert ("integrated out:" in text) == bool(collapse)
    assert score("normal_mixture", text) < LARGEST_SCORE


def test_splits_and_merges_alone_have_the_right_law():
    text = case("pitman_yor_poissons")[1]
    assert "while first < N:" in text
    alone = text.replace("while first < N:", "while False:").replace("sweep >= ", "False and sweep >= ")
    assert score("pitman_yor_poissons", alone) < LARGEST_SCORE
    assert score("pitman_yor_poissons", alone.replace("bar += log_chance", "bar += log_chance + 2")) > LARGEST_SCORE


@pytest.mark.parametrize("pair", sliced(PAIRS, "normal_inverse_wishart", "categorical_dirichlet"))
def test_mixtures_of_bundled_pairs(pair):
    model, (x, known) = Mixture("chinese_restaurant", pair), PAIRS[pair]
    values = {model.spec.observed[0]: x, model.spec.known[0]: 0.9, **known}
    draws = uncompiled(source(model)).sample(DRAWS, warmup=10, chains=2, rng=1, **values)
    exact = means_by_evidence(model.spec, load_module(pair), x, known, 0.9, 3 * DRAWS)
    assert worst_score(model.spec, draws, exact)[0] < LARGEST_SCORE


def test_a_finite_mixture_of_vectors():
    """Its components may be empty, unlike the blocks of a partition."""
    pair, (x, known) = load_module("normal_inverse_wishart"), PAIRS["normal_inverse_wishart"]
    text = (MODELS.parents[2] / "generated" / "finite_mixture_of_multivariate_normals.py").read_text(encoding="utf-8")
    values = {{"k": "c"}.get(name, name): value for name, value in known.items()}
    draws = uncompiled(text).sample(DRAWS, warmup=10, chains=2, rng=1, x=x, alpha=1, sizes={"K": 2}, **values)
    cases, x = np.array(list(np.ndindex(2, 2, 2, 2))), np.array(x)
    logs = [sum(pair.log_evidence(x[z == k], **known) + lgamma(1 + sum(z == k)) for k in set(z)) for z in cases]
    chances = np.exp(logs) / np.exp(logs).sum()
    z = draws["z"].reshape(-1, 4)
    np.testing.assert_allclose((z == z[:, :1]).mean(axis=0), chances @ (cases == cases[:, :1]), atol=0.06)
    first = draws["mu"].reshape(-1, 2, 2)[np.arange(len(z)), z[:, 0]]
    means = [pair.update(x[case == case[0]], **known).m for case in cases]
    np.testing.assert_allclose(first.mean(axis=0), chances @ means, atol=0.1)
