import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from codegen.zoo import module_of
from distributed import Client, LocalCluster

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
