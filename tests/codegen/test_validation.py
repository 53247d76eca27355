"""What generated functions accept, and how they refuse the rest."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy as sp
from models.zoo import compiled, module_of
from models.zoo.parts import n, total, with_gamma_prior

from workbench import Count, Positive, Subsets, scalar
from workbench.codegen import module_source

AB = {"a": 1, "b": 1}
CAYLEY = {"lam": 2, "gamma": -1}
NORMAL = {"m": 0, "Sigma": np.eye(2)}


def late(value, dtype=float):
    x = np.ones(300_000, dtype)
    x[[250_000, 260_000]] = value
    return x


@pytest.mark.parametrize(
    ("name", "x", "values", "message"),
    [
        ("poisson", [-5, 1.5], AB, r"x\[0\] is -5.0, but must be at least 0"),
        ("poisson", [1.5, -5], AB, r"x\[0\] is 1.5, but must be a whole number"),
        ("poisson", [1, np.nan], AB, r"x\[1\] is nan, but must be a finite number"),
        ("poisson", [1, np.inf], AB, r"x\[1\] is inf"),
        ("poisson", late(-1, np.int8), AB, r"x\[250000\] is -1"),
        ("poisson", [1, None], AB, r"x\[1\] is None"),
        ("poisson", [1, "2"], AB, r"x\[1\] is '2'"),
        ("poisson", [1j], AB, r"x\[0\] is 1j"),
        ("poisson", pd.Series([1, None], dtype="Int64"), AB, r"x\[1\] is"),
        ("poisson", pl.Series([1, None]), AB, r"x\[1\] is"),
        ("poisson", np.ma.array([1, 2], mask=[0, 1]), AB, r"x\[1\] is nan"),
        ("poisson", [[1, 2]], AB, r"x has shape \(1, 2\)"),
        ("poisson", [1], {"a": 0, "b": 1}, "a is 0.0, but must be above 0"),
        ("poisson", [1], {"a": [1, 2], "b": 1}, "a has shape"),
        ("poisson", [1, 2], AB | {"weights": [1, -1]}, r"weights\[1\] is -1"),
        ("poisson", [1, 2], AB | {"weights": [1]}, "weights has shape"),
        ("poisson_exposure", [1, 2], AB | {"exposure": [1, 0]}, r"exposure\[1\] is 0.0"),
        ("poisson_exposure", [1, 2], AB | {"exposure": [1, 1, 1]}, "exposure has shape"),
        ("normal_known_mean", late(np.nan), AB | {"mu": 0}, r"x\[250000\] is nan"),
        ("normal_known_mean", [1e200], AB | {"mu": 0}, "too large for float64"),
        ("normal_by_nested_sums", [1, 2], AB | {"m": 0, "kappa": 1, "w": [1, 2]}, "the same for every observation"),
        ("geometric", np.array([True, False]), AB, r"x\[1\] is False, but must be at least 1"),
        ("signs", [1, 0], AB, r"x\[1\] is 0, but must be one of \[-1, 1\]"),
        ("binomial_trials", [2, 2], AB | {"n": [2, 1]}, r"x\[1\] is 2, but must be at most 1"),
        ("uniform_pareto", [0], {"least": 1, "k": 1}, "must be above 0"),
        ("two_observed", ([1, 2], [1.0]), AB, "wait has shape"),
        ("dirichlet", [0, 3], {"a": [1, 1, 1]}, r"x\[1\] is 3, but must be at most 2"),
        ("dirichlet", [-1], {"a": [1, 1, 1]}, r"x\[0\] is -1"),
        ("dirichlet", [0], {"a": 1}, "give size"),
        ("multinomial", [[1, 2], [1, 1]], {"a": 1, "trials": 3}, r"the sum of x\[1\] is 2, but must be equal to 3"),
        ("gamma_poisson", [1, 2], AB, r"must have shape \(n, size\)"),
        ("gamma_poisson", [[1, 2]], {"a": [1, 1, 1], "b": 1}, r"call for \(1, 3\)"),
        ("gamma_poisson", [[1, 2], [1, -2]], AB, r"x\[1, 1\] is -2"),
        ("arrival_times", [[1, 3, 2]], AB, r"x\[0, 2\] is 2, but must be above 3"),
        ("cayley", [[0, 1, 2], [1, 1, 0]], CAYLEY, r"x\[1\] is not a permutation: it has 1 twice"),
        ("cayley", [[0, 1]] * 9 + [[0, 0]], CAYLEY, r"x\[9\] is not a permutation"),
        ("code_is_one", [[0, 1, 2], [1, 1, 0]], AB, r"x\[1\] is not a permutation"),
        ("cayley", [[1, 2, 3]], CAYLEY, r"x\[0, 2\] is 3, but must be at most 2"),
        ("cayley", [[0, 1, 2], [1, 0]], CAYLEY, r"x\[1\] has 2 entries, but x\[0\] has 3"),
        ("cayley", [[0, 1, 2]], {"lam": 2, "gamma": [-1, -2]}, r"gamma\[1\] is -2.0, but must be above -2"),
        ("gaussian_process", [[0, 0]], NORMAL | {"Sigma": [[1, 2], [2, 1]]}, "Sigma is not positive definite"),
        ("gaussian_process", [[0, 0]], NORMAL | {"Sigma": [[0, 1], [1, 0]]}, "Sigma is not positive definite"),
        ("gaussian_process", [[0, 0]], NORMAL | {"Sigma": [[1, 0], [0.5, 1]]}, r"Sigma\[0, 1\] is 0.0.*mirror"),
        ("gaussian_process", [[0, 0]], NORMAL | {"Sigma": [[1, 0], [0, np.nan]]}, r"Sigma\[1, 1\] is nan"),
        ("gaussian_process", [[0, 0]], NORMAL | {"Sigma": 1}, "Sigma has shape"),
        ("known_covariance", [[0, 0]], NORMAL | {"R": np.ones((2, 2))}, "R is not positive definite"),
        ("unknown_covariance", [[0, 0]], {"mu": 0, "Psi": np.eye(2), "nu": 1}, "nu is 1.0, but must be above 1"),
    ],
)
@pytest.mark.parametrize("function", ["update", "log_evidence"])
def test_bad_input_is_named(function, name, x, values, message):
    with pytest.raises(ValueError, match=message):
        getattr(module_of(name), function)(x, **values)


@pytest.mark.parametrize(
    "convert",
    [list, tuple, pd.Series, pl.Series, np.float32, np.float64, np.uint8, lambda x: pd.Series(x, dtype="Int64")]
    + [lambda x: np.array(x, ">i4"), lambda x: np.array(x)[:, None], lambda x: np.repeat(x, 2)[::2]],
)
def test_columns_of_any_kind(convert):
    assert module_of("poisson").update(convert([3, 0, 4]), **AB) == (8, 4)
    assert module_of("dirichlet").update(convert([2, 0, 2]), a=[1, 1, 1]).a.tolist() == [2, 1, 3]


@pytest.mark.parametrize("convert", [pd.DataFrame, lambda x: pl.DataFrame(x, orient="row"), np.float32, np.uint64])
def test_tables_of_any_kind(convert):
    assert module_of("cayley").update(convert([[1, 0, 2], [1, 2, 0]]), **CAYLEY).gamma.tolist() == [-3, -2]


@pytest.mark.parametrize(
    ("name", "prior"),
    [
        ("normal_inverse_gamma", {"m": 1, "kappa": 2, "a": 3, "b": 4}),
        ("uniform_pareto", {"least": 1, "k": 2}),
        ("dirichlet", {"a": [1, 2]}),
        ("cayley", {"lam": 2, "gamma": [-1, -1]}),
        ("switching_chain", AB),
        ("gaussian_process", {"m": [1, 2], "Sigma": [[2, 1], [1, 2]]}),
    ],
)
def test_an_empty_sample_leaves_the_prior(name, prior):
    module = module_of(name)
    assert {key: np.asarray(value).tolist() for key, value in module.update([], **prior)._asdict().items()} == prior
    assert module.log_evidence([], **prior) == 0
    assert module.log_predictive([], **prior).shape == (0,)


def test_arguments_are_neither_changed_nor_shared():
    x, a = np.array([[1.0, 2.0]]), np.array([1.0, 2.0])
    for sample in (x, x[:0]):
        module_of("gamma_poisson").update(sample, a=a, b=1).a[:] = 0
    assert (x.tolist(), a.tolist()) == ([[1, 2]], [1, 2])


def test_beyond_an_end_that_is_a_parameter_the_density_is_zero():
    assert module_of("uniform_pareto").log_likelihood([1, 3], theta=2).tolist() == [-np.log(2), -np.inf]
    assert module_of("signs").log_likelihood([1, -1], p=1).tolist() == [0, -np.inf]


def test_statistics_of_other_models_and_sizes_do_not_merge():
    module = module_of("gamma_poisson")
    with pytest.raises(ValueError, match="of this model"):
        module.merge(module.statistic([[1]]), module_of("poisson").statistic([1]))
    with pytest.raises(ValueError, match="of this model"):
        module.update_from(module_of("poisson").statistic([1]), **AB)
    with pytest.raises(ValueError, match="different numbers of coordinates"):
        module.merge(module.statistic([[1]]), module.statistic([[1, 2]]))


def test_projections_merge_by_each_variable_s_own_rule():
    module = module_of("exponential_race")
    assert module.project_known([[0, 2], [1]], mean=[2, 5, 2]).mean.tolist() == [1, 5]
    assert module.project_data([[3, 4, 2]], [[0, 2], [1]]).tolist() == [[2, 4]]
    for index in ([[0], [1]], [[0, 1], [1, 2]], [[0, 1, 3], [2]]):
        with pytest.raises(ValueError, match="index"):
            module.project_known(index, mean=[2, 5, 2])


def impossible_by(factor):
    D = Subsets()
    x, rate, known = D.vector("x", Count), scalar("rate", Positive), scalar("known", Count)
    density = factor(D, x, rate, known) * D.prod(rate ** x[D.i] * sp.exp(-rate))
    return compiled(module_source(with_gamma_prior(x, rate, density, total(D.sum(x[D.i])), n * D.size).spec))


@pytest.mark.parametrize(
    "factor",
    [
        lambda D, x, rate, known: sp.KroneckerDelta(D.sum(x[D.i]), known),
        lambda D, x, rate, known: sp.Piecewise((1, D.sum(x[D.i]) <= known), (0, True)),
        lambda D, x, rate, known: D.prod(sp.binomial(known, x[D.i])),
        lambda D, x, rate, known: D.prod(1 / sp.factorial(known - x[D.i])),
        lambda D, x, rate, known: D.prod((rate * (known + 1 - x[D.i])) ** x[D.i] / rate ** x[D.i]),
    ],
)
def test_a_row_that_no_parameter_allows_is_named(factor):
    module, x, values = impossible_by(factor), [[1, 2], [0, 3], [4, 0]], AB | {"known": 3}
    for function in (module.update, module.log_evidence):
        with pytest.raises(ValueError, match=r"x\[2\] is impossible"):
            function(x, **values)
    assert module.update(x, **values, weights=[1, 1, 0]) == (7, 5)
    assert np.isneginf(module.log_predictive(x, **values)).tolist() == [False, False, True]


def test_groups_of_blocks_of_several_lengths_in_any_container():
    module, groups, a = module_of("dirichlet"), [[5, 0], [3], [1, 6, 4], [7, 2], [8]], 2.0 ** np.arange(9)
    for index in (groups, map(tuple, groups), [np.array(group, float) for group in groups]):
        assert module.project(index, a=a).a.tolist() == [33, 8, 82, 132, 256]
    assert module.project_data(np.arange(9), groups, size=9).tolist() == [0, 2, 3, 1, 2, 0, 2, 3, 4]
    for index, message in [([[0, 1], []], r"index\[1\] must be"), ([[False], [True]], "positions"), ([], "each of")]:
        with pytest.raises(ValueError, match=message):
            module.project(index, a=[1, 2])
