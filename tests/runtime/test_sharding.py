import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from models.zoo import module_of

from workbench.runtime import Posterior


@pytest.fixture(scope="module", autouse=True)
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as local, Client(local):
        yield


def assert_same(sharded, whole):
    for left, right in zip(sharded.hyperparameters, whole.hyperparameters, strict=True):
        np.testing.assert_allclose(left, right, rtol=1e-9)
    assert (sharded.n, sharded.log_evidence) == pytest.approx((whole.n, whole.log_evidence), rel=1e-9)


def test_an_array_in_chunks_of_rows_and_columns():
    x = 1e6 + np.random.default_rng(0).normal(size=(4000, 3))
    prior = Posterior(module_of("normal_inverse_wishart"), m=1e6, kappa=1, Psi=np.eye(3), nu=4)
    assert_same(prior.update(da.from_array(x, chunks=(170, 2))), prior.update(x))


def test_a_data_frame_with_exposures_and_weights():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.poisson(3, 1000), "t": rng.random(1000) + 1, "w": rng.integers(0, 3, 1000)})
    prior, frame = Posterior(module_of("poisson_exposure"), a=1, b=1), dd.from_pandas(table, npartitions=5)
    wanted = prior.update(table.x, exposure=table.t, weights=table.w)
    assert_same(prior.update(frame.x, exposure=frame.t, weights=table.w.to_numpy()), wanted)
    counts = Posterior(module_of("gamma_poisson"), a=[1, 1], b=1)
    assert_same(counts.update(frame[frame.t > 1.5][["x", "w"]]), counts.update(table[table.t > 1.5][["x", "w"]]))


def test_a_bad_entry_is_located():
    x = np.ones(100)
    x[57] = -1
    with pytest.raises(ValueError, match=r"counting from row 50: x\[7\] is -1"):
        Posterior(module_of("poisson"), a=1, b=1).update(da.from_array(x, chunks=10))


def test_a_selection_of_rows_may_be_empty_and_is_left_as_it_was():
    counts, prior = da.arange(20, chunks=5), Posterior(module_of("poisson"), a=1, b=1)
    selected = counts[counts > 11]
    assert prior.update(selected, weights=np.ones(8)).hyperparameters == (125, 9) and np.isnan(selected.shape[0])
    assert prior.update(counts[counts > 99], weights=[]).hyperparameters == (1, 1)


def test_columns_of_parquet_files_whose_partitions_dask_fuses(tmp_path):
    table = pd.DataFrame(np.arange(80).reshape(20, 4), columns=list("wxyz"))
    dd.from_pandas(table, npartitions=4).to_parquet(tmp_path)
    frame, prior = dd.read_parquet(tmp_path), Posterior(module_of("gamma_poisson"), a=[1, 1], b=1)
    assert_same(prior.update(frame[["x", "y"]], weights=frame.w), prior.update(table[["x", "y"]], weights=table.w))


def test_a_selection_of_columns_and_a_collection_without_rows():
    x, prior = da.arange(24).reshape(6, 4).rechunk(2), Posterior(module_of("gamma_poisson"), a=[1, 1], b=1)
    assert_same(prior.update(x[:, da.arange(4, chunks=2) % 2 == 0]), prior.update(x.compute()[:, ::2]))
    with pytest.raises(TypeError, match="not a Delayed"):
        prior.update(x.to_delayed()[0, 0])


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    found = pd.DataFrame({"k": rng.integers(0, 50, 400), "x": rng.integers(0, 20, 400), "z": rng.normal(size=400)})
    return found.assign(w=1.0 * (found.x > 10), y=3 * found.z)


def merged(frame):
    return frame.merge(dd.from_pandas(pd.DataFrame({"k": range(50), "u": 1.0}), npartitions=4), on="k")


@pytest.mark.parametrize(
    ("shuffled", "scheduler"),
    [
        (lambda frame: frame.set_index("k"), "threads"),
        (lambda frame: frame.sort_values("k"), "threads"),
        (lambda frame: frame.shuffle("k").repartition(npartitions=3), "threads"),
        (merged, "threads"),
        (merged, None),  # on the cluster
    ],
)
def test_columns_of_one_frame_stay_in_their_rows_after_a_shuffle(table, shuffled, scheduler):
    line = Posterior("linear_regression", a=1, b=1, m=[0], V=np.eye(1))
    with dask.config.set({"scheduler": scheduler, "dataframe.shuffle.method": "disk"} if scheduler else {}):
        frame = shuffled(dd.from_pandas(table, npartitions=4))
        found = line.update(frame.y, z=frame[["z"]], weights=2 * frame.w)
        total = module_of("poisson").update(frame.x, weights=frame.w, a=1, b=1).a
    assert_same(found, line.update(table.y, z=table[["z"]], weights=2 * table.w))
    assert total == 1 + table.x @ table.w


def test_columns_of_different_shuffles_are_refused(table):
    frame, prior = dd.from_pandas(table, npartitions=4), Posterior(module_of("poisson"), a=1, b=1)
    shuffled = frame.shuffle("k")
    for x, weights in [(shuffled.x, frame.w), (shuffled.x.to_dask_array(), shuffled.w.to_dask_array())]:
        with pytest.raises(ValueError, match="different Dask shuffles"):
            prior.update(x, weights=weights)


def test_dask_beside_other_frames_and_other_chunks(table):
    line, y = Posterior("linear_regression", a=1, b=1, m=[0, 0], V=np.eye(2)), da.from_array(table.y.values, chunks=70)
    z, weights = table[["z", "x"]], table.x.astype("Int64")
    wanted = line.update(table.y, z=z, weights=weights)
    for other in (z, pl.from_pandas(z), dd.from_pandas(z, npartitions=9)):
        assert_same(line.update(y, z=other, weights=weights), wanted)
    assert_same(line.update(y, z=z, weights=iter(weights)), wanted)
    assert_same(wanted.update(y, z=dd.from_pandas(z[["x", "z"]], npartitions=2)), wanted.update(table.y, z=z))
    with pytest.raises(ValueError, match="in different places"):
        line.update(dd.from_pandas(table.y, npartitions=3), z=z.sort_values("x"))


def test_an_index_that_dask_has_sorted_is_not_paired_by_position():
    frame = pd.DataFrame({"x": [1, 0, 0, 1], "weight": [1.0, 2, 3, 4], "shop": list("aabb")}, index=[3, 2, 1, 0])
    lazy, prior = dd.from_pandas(frame, 2), Posterior("bernoulli_beta", a=1, b=1)
    for options in ({"weights": frame.weight}, {"by": frame.shop}):
        with pytest.raises(ValueError, match="different places"):
            prior.update(lazy.x, **options)
    assert prior.update(lazy.x, weights=frame.weight.sort_index()).hyperparameters == (6, 6)


def test_two_series_whose_rows_differ_across_partitions_are_refused():
    frame = dd.from_pandas(pd.DataFrame({"x": [1, 2, 30, 40], "weight": [1.0, 1, 5, 5]}), npartitions=2)
    reordered = dd.concat([frame[frame.x > 9], frame[frame.x < 9]]).x
    with pytest.raises(ValueError, match="different places"):
        Posterior("poisson_gamma", a=1, b=1).update(reordered, weights=frame.weight)
