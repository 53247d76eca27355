"""Files that release 0.1.0 saved, and files that are damaged or belong elsewhere."""

import json
import pickle
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
import sympy
from runtime.saved.analyses import ANALYSES, FOLDER, numbers
from scipy import stats

from workbench.runtime import PartitionProcess, Posterior, SubsetProcess, TreeProcess


def loaded(prior, path):
    return Posterior.load(path, prior.model.name) if isinstance(prior, Posterior) else prior.load(path)


@pytest.mark.parametrize("name", ANALYSES)
def test_what_the_first_release_saved_loads_whole_and_saves_again(name, tmp_path):
    prior, fed, asked = ANALYSES[name]
    old = loaded(prior(), FOLDER / f"{name}.zip")
    old.save(tmp_path / "again")
    wanted = json.loads((FOLDER / "answers.json").read_text())[name]
    for posterior in (old, loaded(prior(), tmp_path / "again"), fed(prior())):
        np.testing.assert_allclose(numbers([posterior.n, *asked(posterior)]), wanted, rtol=1e-9)
    np.testing.assert_allclose(numbers(asked(fed(old))), numbers(asked(fed(fed(prior())))), rtol=1e-9)


@pytest.mark.parametrize(("name", "by"), [("run", None), ("runs", [0, 0, 0])])
def test_a_statistic_without_the_field_fractional_keeps_its_digits(name, by):
    """The file holds the response 1 in the year 2020. Its rounded hyperparameters would give -2220.906."""
    old = Posterior.load(FOLDER / f"unfractioned_{name}.zip", "linear_regression")
    later = old.update([3, 2, 5], z=[[1, 2021], [1, 2022], [1, 2023]], by=by)
    design = sympy.Matrix([[1, year] for year in range(2020, 2024)])
    exact = (design.T * design + sympy.eye(2) / 10**12).solve(design.T * sympy.Matrix([1, 3, 2, 5]))
    assert (later[0] if by else later).hyperparameters.m == pytest.approx([*map(float, exact)], rel=1e-9)


def test_a_table_without_the_field_fractional_keeps_its_prior():
    """The file holds 1 and 0 in one group, and 1 in another, under a uniform prior."""
    later = Posterior.load(FOLDER / "unfractioned_table.zip", "bernoulli_beta").update([1], by=[1])
    assert later.prior.hyperparameters == (1, 1)
    assert np.exp(later.log_evidence) == pytest.approx([1 / 6, 1 / 3])


def test_any_flipped_bit_is_harmless_or_refused(tmp_path):
    path = tmp_path / "counts"
    posterior = Posterior("poisson_gamma", a=1, b=1).update([2])
    posterior.save(path)
    whole = path.read_bytes()
    for place in [*range(60), *range(len(whole) - 130, len(whole))]:  # the zip's own records
        for bit in (1, 8, 128):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ bit]) + whole[place + 1 :])
            try:
                assert Posterior.load(path, "poisson_gamma").hyperparameters == (3, 2)
            except ValueError as error:
                assert "truncated or damaged" in str(error)
    with pytest.raises(FileNotFoundError):
        Posterior.load(tmp_path / "absent", "poisson_gamma")


@pytest.mark.parametrize("other", [stats.norm(30000, 1000), stats.norm(20000, 999), stats.logistic(20000, 1), None])
def test_a_tree_loads_only_about_its_own_base(other, tmp_path):
    tree, path = TreeProcess("polya_tree", a=1, b=1), tmp_path / "tree"
    tree.about(stats.norm(20000, 1000)).update([20000]).save(path)
    assert tree.about(stats.Normal(mu=20000, sigma=1000)).load(path).n == 1
    with pytest.raises(ValueError, match="another base"):
        (tree.about(other) if other else tree).load(path)


def test_an_old_tree_whose_base_cannot_be_confirmed_says_so(tmp_path):
    with zipfile.ZipFile(FOLDER / "tree.zip") as old, zipfile.ZipFile(tmp_path / "far", "w") as new:
        header = json.loads(old.read("header"))
        header["state"]["context"] = [0.0] * 6
        for name in old.namelist():
            new.writestr(name, json.dumps(header) if name == "header" else old.read(name))
    tree = TreeProcess("polya_tree", a=1, b=1)
    with pytest.warns(UserWarning, match="says too little of its base"):
        assert tree.about(stats.norm(20000, 1000)).load(tmp_path / "far").n == 5
    with warnings.catch_warnings(action="error"):
        assert tree.about(stats.norm(1, 2)).load(FOLDER / "tree.zip").n == 5


def test_column_names_are_saved(tmp_path):
    frame, path = pd.DataFrame({"u": [1.0], "v": [2.0]}), tmp_path / "named"
    Posterior("gamma_poisson", a=[1, 1], b=1).update(frame).save(path)
    assert Posterior.load(path, "gamma_poisson").update(frame[["v", "u"]]).hyperparameters.a.tolist() == [3, 5]
    prior = SubsetProcess("gaussian_regression", m=0, Sigma=lambda s, t: s @ t.T, noise=1)
    prior.update(frame, [1]).save(path)
    with pytest.raises(ValueError, match="same names in the same order"):
        prior.load(path).moments(frame[["v", "u"]])


def test_a_process_with_a_long_history_can_be_pickled():
    process = PartitionProcess("dirichlet_process", a={"yes": 1, "no": 1})
    for _ in range(2000):
        process = process.update(["yes"])
    assert pickle.loads(pickle.dumps(process)).at(blocks=["yes", "no"]).hyperparameters.a.tolist() == [2001, 1]
