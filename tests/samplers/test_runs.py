"""Runs: their arguments, their reproducibility, and what is read from them."""

import math
import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samplers.exact_posteriors import partitions, uncompiled
from scipy import integrate, special, stats

from workbench.runtime import Clusters, Posterior, Run, Species, load_module
from workbench.runtime.sampling import markov_chains
from workbench.runtime.sampling.diagnostics import effective_size, r_hat

GENERATED = Path(__file__).parents[2] / "generated"
X = np.array([-4.1, -3.8, -4.4, 3.9, 4.2, 4.0, 4.3])
BASE = {"theta": 1, "m": 0, "k": 0.05, "a": 3, "b": 0.5}
GROUPS = {"y": [1, 1.6, -0.4, 0.2], "group": [0, 0, 1, 1], "v": 4, "a": 2, "b": 1}


@cache
def bundled(name):
    return uncompiled((GENERATED / f"{name}.py").read_text(encoding="utf-8"))


def mixture(draws, x=X, **options):
    options = {"warmup": 10, "chains": 2, "rng": 3} | BASE | options
    return Run(bundled("dirichlet_mixture_of_normals"), draws, x=x, **options)


def assert_same(first, second):
    assert list(first) == list(second)
    for name in first:
        np.testing.assert_array_equal(first[name], second[name])


def test_the_axes_and_the_order_of_blocks():
    run = mixture(30)
    blocks = run["z"].max(axis=-1) + 1
    assert run["z"].shape == (2, 30, 7)
    assert run["mu"].shape == (2, 30, blocks.max())
    assert (np.isfinite(run["mu"]).sum(axis=-1) == blocks).all()
    assert (np.diff(np.maximum.accumulate(run["z"], axis=-1), prepend=-1) <= 1).all()


def test_many_more_blocks_than_at_the_start():
    run = mixture(3, x=np.arange(60.0) * 50, warmup=0, theta=50, k=1e-8, a=50, b=1)
    fitted = np.take_along_axis(run["mu"], run["z"], axis=-1)
    np.testing.assert_allclose(fitted[:, -1], np.tile(np.arange(60.0) * 50, (2, 1)), atol=1)


def test_a_seed_gives_the_same_draws_however_they_are_made(tmp_path):
    whole, module = mixture(30), bundled("dirichlet_mixture_of_normals")
    assert_same(whole, module.sample(30, warmup=10, chains=2, rng=3, x=X, **BASE))
    assert_same({"z": whole["z"]}, mixture(30, keep="z"))
    assert_same({"z": whole["z"][:, 2::3]}, mixture(10, thin=3, keep=["z"]))
    mixture(11).save(tmp_path / "run")
    assert_same(whole, Run.load(tmp_path / "run", module).extend(19))
    with pytest.raises(ValueError, match="another model"):
        Run.load(tmp_path / "run", bundled("normal_hierarchy"))


def test_an_interruption_keeps_the_draws_so_far(monkeypatch):
    whole, store = mixture(200), markov_chains._Chains._store

    def interrupted(chains, number, piece):
        if all(chain.draws for chain in chains.chains):
            raise KeyboardInterrupt
        store(chains, number, piece)

    monkeypatch.setattr(markov_chains, "_PIECE_BYTES", 1000)
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="interrupted after"):
        patch.setattr(markov_chains._Chains, "_store", interrupted)
        run = mixture(200)
    assert 0 < run.draws < 200
    assert_same(whole, run.extend(200 - run.draws))


def test_the_progress_bar(capsys):
    mixture(5, progress=True)
    assert "30/30 sweeps" in capsys.readouterr().err
    mixture(5)
    assert not capsys.readouterr().err


def test_compiled_code_stands_alone_is_cached_and_runs_on_dask(tmp_path):
    from distributed import Client

    path = tmp_path / "hierarchy.py"
    path.write_bytes((GENERATED / "normal_hierarchy.py").read_bytes())
    draws = runpy.run_path(str(path))["sample"](20, warmup=5, rng=1, **GROUPS)
    plain = bundled("normal_hierarchy").sample(20, warmup=5, rng=1, **GROUPS)
    np.testing.assert_allclose(draws["theta"], plain["theta"], rtol=1e-8)
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        assert_same(draws, Run(path, 20, warmup=5, rng=1, client=client, **GROUPS))
    script = f"import sys, hierarchy as h; h.sample(1, **{GROUPS}); "
    script += "print(len(h.advance.stats.cache_hits), 'workbench' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "1 False\n"


def test_a_location_far_from_zero_costs_no_digits():
    near, far = mixture(60), mixture(60, x=X + 1e9, m=1e9)
    np.testing.assert_array_equal(near["z"], far["z"])
    np.testing.assert_allclose(near["v"], far["v"], rtol=1e-4)


def test_a_start_is_not_forgotten():
    values = {"x": X, "alpha": 1, "m": 0, "c": 0.05, "a": 3, "b": 0.5, "warmup": 0, "rng": 0}
    for means in ([-4, 4], [4, -4]):
        draws = bundled("finite_mixture_of_normals").sample(1, start={"mu": means, "v": 0.1}, **values)
        assert (np.sign(draws["mu"]) == np.sign(means)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, np.nan, 0, 0]}, r"y\[1\] is nan, but must be a finite number"),
        ({"y": [1, "2", 0, 0]}, "not a real number"),
        ({"y": [1, 2, 3]}, "group has 4 elements along the plate N, but y gives it 3"),
        ({"y": [], "group": []}, "a plate has at least one"),
        ({"y": [[1, 2, 3, 4]]}, r"must have the axes \(N\)"),
        ({"group": [0, 0.5, 1, 1]}, "a whole number"),
        ({"group": [0, -1, 1, 1]}, "a label from 0 to 1"),
        ({"sizes": {"J": 1}}, r"group\[2\] is 1, but must be a label from 0 to 0"),
        ({"sizes": {"Q": 1}}, "not one of the plates"),
        ({"v": 0}, "v is 0.0, but must be above 0"),
        ({"mu": 0}, "it is latent"),
        ({"start": {"within": -1}}, "must be above 0"),
        ({"keep": ["y"]}, "not one of the latent variables"),
        ({"chains": 0}, "at least 1"),
        ({"y": pd.Series(GROUPS["y"]), "group": pd.Series(GROUPS["group"])[::-1]}, "in different places"),
    ],
)
def test_bad_data_are_refused_before_anything_compiles(change, message):
    module = load_module("normal_hierarchy")
    compiled = len(module.prepare.signatures)
    with pytest.raises((ValueError, TypeError), match=message):
        module.sample(1, **(GROUPS | change))
    assert len(module.prepare.signatures) == compiled


def test_a_pair_and_a_sampler_are_not_confused():
    with pytest.raises(ValueError, match="use a Posterior"):
        Run("poisson_gamma", 1)
    with pytest.raises(ValueError, match="use a Run"):
        Posterior("normal_hierarchy")


def test_the_summary_agrees_with_arviz():
    import arviz

    run = Run(bundled("normal_hierarchy"), 400, warmup=20, rng=0, **GROUPS)
    ours, theirs = run.summary(), arviz.summary(run.to_arviz(), round_to="none")
    assert list(ours.to_pandas().index) == list(theirs.index)
    for name, row in ours.items():
        assert (row.mean, row.r_hat) == pytest.approx(tuple(theirs.loc[name, ["mean", "r_hat"]]))
        assert row.effective_size == pytest.approx(theirs.loc[name, "ess_bulk"], rel=0.03)
    assert list(mixture(20).summary()) == ["blocks of z"]


def test_the_diagnostics_see_chains_that_disagree():
    draws = np.random.default_rng(0).normal(size=(2, 500)) + np.array([[0], [3]])
    assert r_hat(draws) > 1.5
    assert effective_size(draws) < 10


def test_clusters_against_the_enumerated_posterior():
    x, pair, known = (
        np.array([-2.0, -1.6, 1.5, 2]),
        load_module("normal_inverse_gamma"),
        {"m": 0, "k": 0.3, "a": 3, "b": 1},
    )

    def weights(x):
        cases = np.array(list(partitions(len(x))))
        terms = [[pair.log_evidence(x[z == b], **known) + special.gammaln(sum(z == b)) for b in set(z)] for z in cases]
        return cases, np.exp(list(map(sum, terms))) / math.factorial(len(x))

    (cases, masses), clusters = weights(x), Clusters(mixture(700, x=x, **known))
    chances = masses / masses.sum()
    assert clusters.number()[2] == pytest.approx(chances[cases.max(axis=1) == 1].sum(), abs=0.05)
    together = np.tensordot(chances, cases[:, :, None] == cases[:, None], 1)
    np.testing.assert_allclose(clusters.coclustering(), together, atol=0.05)
    assert clusters.partition().tolist() == [0, 0, 1, 1]
    band, exact = clusters.density([-1.8, 0.0]), [weights(np.append(x, v))[1].sum() / masses.sum() for v in (-1.8, 0)]
    np.testing.assert_allclose(band.mean, exact, rtol=0.08)
    assert (band.low < exact).all()
    assert (exact < band.high).all()


def test_a_finite_mixture_has_a_density_and_plots():
    from matplotlib.figure import Figure

    values = {"x": X, "alpha": 1, "m": 0, "c": 0.5, "a": 3, "b": 2, "sizes": {"K": 3}}
    clusters = Clusters(Run(bundled("finite_mixture_of_normals"), 10, warmup=10, chains=1, rng=0, **values))
    grid = np.linspace(-25, 25, 300)
    assert integrate.trapezoid(clusters.density(grid).mean, grid) == pytest.approx(1, abs=1e-3)
    for plot in (clusters.plot_number, clusters.plot_coclustering, clusters.plot_partition, clusters.plot_density):
        assert plot(ax=Figure().subplots()).has_data()


def test_new_species():
    law, seen, more = Species(bundled("pitman_yor"), sigma=0.4, theta=1.5), [3, 1, 1], 6
    np.testing.assert_allclose(law.chances(seen), np.array([2.6, 0.6, 0.6, 2.7]) / 6.5)
    chances = law.new_species(more, seen=seen)
    mean = (3 + 1.5 / 0.4) * (special.poch(6.9, more) / special.poch(6.5, more) - 1)  # Favaro et al. (2009)
    assert (chances.sum(), chances @ np.arange(more + 1)) == pytest.approx((1, mean))
    found = np.maximum(law.sample(1500, more, seen=seen, rng=0).max(axis=1) - 2, 0)
    assert stats.chisquare(np.bincount(found, minlength=more + 1), 1500 * chances).pvalue > 1e-3
    np.testing.assert_allclose(Species(bundled("chinese_restaurant"), theta=1).new_species(3), [0, 2 / 6, 3 / 6, 1 / 6])
    with pytest.raises(ValueError, match="family.projective"):
        Species(bundled("uniform_set_partitions"))
