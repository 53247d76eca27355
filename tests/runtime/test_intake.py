"""The door for data: what real frames, columns and iterables must give, in modules and processes alike."""

import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from models.zoo import module_of
from scipy import sparse, stats
from sklearn.gaussian_process.kernels import RBF

from workbench.runtime import (
    AtomProcess,
    GraphProcess,
    Measure,
    PartitionProcess,
    PermutationProcess,
    Posterior,
    PrefixProcess,
    SubsetProcess,
    TreeProcess,
)

AB = {"a": 1, "b": 1}
DAY = datetime.date(2020, 1, 1)
SWAPPED = "same names in the same order"


def kernel(s, t):
    return np.exp(-(np.subtract.outer(s, t) ** 2) / 2)


def curve(covariance=kernel):
    return SubsetProcess("gaussian_regression", m=0, Sigma=covariance, noise=1)


def draws():
    return PartitionProcess("dirichlet_process", a=Measure(stats.uniform(0, 4), 4))


def buffet():
    return AtomProcess("beta_process", a=Measure(stats.uniform(), 4), c=1)


# Each takes the column [3, 0, 100], and must give this number.
USES = {
    "a module's sample": (lambda c: module_of("poisson").update(c, **AB).a, 104),
    "a module's weights": (lambda c: module_of("poisson").update([1, 1, 2], weights=c, **AB).a, 204),
    "a module's vector": (lambda c: module_of("gaussian_sequence").update([[0, 0, 0]], m=c, v=1).m[2], 50),
    "a posterior's sample": (lambda c: Posterior("normal_known_mean", mu=0, **AB).update(c).hyperparameters.b, 5005.5),
    "a posterior's vector": (lambda c: Posterior("gaussian_sequence", m=c, v=1).mean().theta.sum(), 103),
    "draws": (lambda c: draws().update(c).at(cuts=[3]).hyperparameters.a[1], 3),
    "draws' weights": (lambda c: draws().update([1, 2, 3], weights=c).n, 103),
    "marks": (
        lambda c: (
            PartitionProcess("gamma_poisson", a=stats.norm(), b=1)
            .update([1, 2, 3], marks=c)
            .at(cuts=[])
            .hyperparameters.a[0]
        ),
        104,
    ),
    "sites": (lambda c: curve().update(c, [0, 0, 4]).moments([100])[0].theta[0], 2),
    "values": (lambda c: curve().update([0, 50, 99], c).moments([99])[0].theta[0], 50),
    "a row": (lambda c: PrefixProcess("gaussian_sequence", m=0, v=1).update([c]).at(3).mean().theta[2], 50),
    "a tree's draws": (
        lambda c: TreeProcess("polya_tree", **AB).about(stats.norm(2)).update(c).at(1).hyperparameters.b[0],
        3,
    ),
}
COLUMNS = {
    "generator": lambda x: (entry for entry in x),
    "dict values": lambda x: dict(enumerate(x)).values(),
    "int8": np.int8,
    "float16": np.float16,
    "big-endian": lambda x: np.array(x, ">i2"),
    "unmasked": lambda x: np.ma.array(x, mask=False),
    "decimals": lambda x: [Decimal(x[0]), Fraction(x[1]), x[2]],
    "nullable": lambda x: pd.Series(x, dtype="UInt8"),
    "categorical": lambda x: pd.Series(x, dtype="category"),
    "pandas on Arrow": lambda x: pd.Series(x, dtype="int8[pyarrow]"),
    "pandas sparse": lambda x: pd.Series(x, dtype="Sparse[int]"),
    "pandas objects": lambda x: pd.Series(x, index=[7, 9, 8], dtype=object),
    "polars": lambda x: pl.Series(x, dtype=pl.Int8),
    "Arrow": lambda x: pa.chunked_array([x[:1], x[1:]]),
    "Arrow dictionary": lambda x: pa.chunked_array([pa.array(x).dictionary_encode()]),
}
NO_NUMBERS = {
    "durations": lambda: np.array([3, 0, 100], "m8[ns]"),
    "a duration among numbers": lambda: [3.0, np.timedelta64(0, "ns"), 100],
    "duration objects": lambda: np.array([3, np.timedelta64(0, "ns"), 100], object),
    "pandas durations": lambda: pd.Series(pd.to_timedelta([3, 0, 100], unit="s")),
    "zoned times": lambda: pd.Series(pd.date_range("2020", periods=3, tz="UTC")),
    "categorical dates": lambda: pd.Series(pd.date_range("2020", periods=3), dtype="category"),
    "polars dates": lambda: pl.Series([DAY] * 3),
    "Arrow dates": lambda: pa.array([DAY] * 3),
    "a nullable gap": lambda: pd.Series([3, None, 100], dtype="Int64"),
    "a polars null": lambda: pl.Series([3, None, 100]),
    "a null in a dictionary": lambda: pa.chunked_array([pa.array([3, None, 100]).dictionary_encode()]),
    "a masked entry": lambda: np.ma.array([3, 0, 100], mask=[0, 1, 0]),
    "complex": lambda: [3, np.complex64(1j), 100],
    "too large": lambda: [3, 10**400, 100],
    "a set": lambda: {3, 0, 100},
}
GAPS = ("a nullable gap", "a polars null", "a null in a dictionary", "a masked entry")


@pytest.mark.parametrize("use", USES)
def test_a_column_of_any_kind_gives_the_same_answer(use):
    run, wanted = USES[use]
    assert {kind: run(convert([3, 0, 100])) for kind, convert in COLUMNS.items()} == pytest.approx(
        dict.fromkeys(COLUMNS, wanted)
    )


@pytest.mark.parametrize("use", USES)
def test_what_is_no_number_is_refused(use):
    digits = {} if use in ("draws", "sites") else {"digits": lambda: pd.Series(["3", "0", "100"])}
    for kind, column in (NO_NUMBERS | digits).items():
        if use in ("values", "a row") and kind in GAPS:  # a process leaves these out
            assert USES[use][0](column()) == pytest.approx(USES[use][0]([3, np.nan, 100]))
            continue
        with pytest.raises(ValueError, match="number|float|row for each"):
            USES[use][0](column())
            pytest.fail(f"{kind} passed")


@pytest.mark.parametrize(
    "convert",
    [
        lambda rows: (iter(row) for row in rows),
        lambda rows: pd.DataFrame(rows).astype({1: bool}),
        lambda rows: pd.DataFrame(rows, columns=["same", "same"]),
        lambda rows: pl.DataFrame(rows, orient="row").cast({"column_1": pl.Boolean}),
        lambda rows: pa.table(pd.DataFrame(rows, columns=["items", "filled"])),
        lambda rows: pa.record_batch(pd.DataFrame(rows, columns=["u", "v"])),
        lambda rows: [row for _, row in pd.DataFrame(rows, columns=["columns", "compute"]).iterrows()],
        pd.Series,
        pl.Series,
        pa.array,
        sparse.csr_matrix,
        sparse.coo_array,
    ],
)
def test_a_table_of_any_kind_gives_the_same_answer(convert):
    rows = [[2, 0], [5, 1], [0, 1]]
    assert module_of("gamma_poisson").update(convert(rows), **AB).a.tolist() == [8, 3]
    assert Posterior("gamma_poisson", a=[1, 1], b=1).update(convert(rows)).hyperparameters.a.tolist() == [8, 3]
    assert PrefixProcess("gaussian_sequence", m=0, v=1).update(convert(rows)).at(2).mean().theta == pytest.approx(
        [7 / 4, 2 / 4]
    )
    assert curve().update([0, 99], convert(rows)).moments([0])[0].theta == pytest.approx(7 / 4)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, lambda data: pl.DataFrame(data).to_struct()])
def test_a_date_beside_a_number_is_refused(frame):
    table = frame({"n": [1, 2], "day": [DAY, DAY]})
    for use in (Posterior("gamma_poisson", a=[1, 1], b=1).update, lambda sites: curve(RBF()).update(sites, [1, 2])):
        with pytest.raises(ValueError, match="not a real number|must be a number"):
            use(table)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_columns_in_another_order_are_aligned_or_refused(frame):
    first = frame({"u": [1], "v": [2]})
    line = Posterior("linear_regression", m=[0, 0], V=np.eye(2), **AB).update([1], z=first)
    uses = [
        lambda table: line.sample_predictive(1, z=table),
        lambda table: PrefixProcess("gaussian_sequence", m=0, v=1).update(first).update(table),
        lambda table: curve(RBF()).update(first, [1]).update(table, [1]),
        lambda table: curve(RBF()).update(first, [1]).moments(table),
    ]
    aligned = [
        lambda table: line.update([1], z=table).mean().w,
        lambda table: line.log_predictive([1], z=table),
        lambda table: Posterior("gamma_poisson", a=[1, 1], b=1).update(first).update([[1, 1]]).update(table).mean()[0],
        lambda table: PrefixProcess("gaussian_sequence", m=0, v=1).update(first).at(2).log_predictive(table),
    ]
    for use in aligned:
        np.testing.assert_array_equal(use(frame({"v": [2], "u": [1]})), use(first))
        with pytest.raises(ValueError, match=SWAPPED):
            use(frame({"u": [1], "w": [2]}))
    for use in uses:
        use(first)
        for other in ({"v": [2], "u": [1]}, {"u": [1], "w": [2]}):
            with pytest.raises(ValueError, match=SWAPPED):
                use(frame(other))


def test_labelled_arguments_of_one_call_must_agree():
    counts, a = pd.DataFrame({"u": [1], "v": [2]}), pd.Series({"v": 1.0, "u": 5.0})
    covariance = pd.DataFrame([[1, 0], [0, 1]], index=["u", "v"], columns=["v", "u"])
    for use in (
        lambda: module_of("gamma_poisson").update(counts, a=a, b=1),
        lambda: Posterior("gamma_poisson", a=a, b=1).update(counts),
        lambda: Posterior("gaussian_process", m=0, Sigma=covariance),
        lambda: Posterior("gaussian_process", m=a, Sigma=np.eye(2)).project([1, 0]).update(counts[["v", "u"]]),
        lambda: Posterior("dirichlet_process", a=pd.Series([1, 1, 0]).value_counts()),
        lambda: module_of("gamma_poisson").update([a, a[::-1]], **AB),
        lambda: curve(np.equal.outer).update(["u", "v"], a),
        lambda: GraphProcess("erdos_renyi", **AB).update([covariance]),
    ):
        with pytest.raises(ValueError, match=SWAPPED):
            use()
    assert module_of("gamma_poisson").update(counts, a=a[["u", "v"]], b=1).a.tolist() == [6, 3]
    assert module_of("gamma_poisson").update(counts, a=pd.Series([5, 1]), b=1).a.tolist() == [6, 3]


def test_indexes_that_would_pair_the_rows_otherwise_are_refused():
    table = pd.DataFrame({"x": [1, 2, 3], "w": [1.0, 0, 2]}, index=[10, 11, 12])
    uses = [
        (lambda x, w: module_of("poisson").update(x, weights=w, **AB).a, 8),
        (lambda x, w: module_of("poisson_exposure").update(x, exposure=w + 1, **AB).b, 7),
        (
            lambda x, w: Posterior("linear_regression", m=[0], V=[[1]], **AB).update(x, z=w.to_frame()).mean().w[0],
            7 / 6,
        ),
        (lambda x, w: draws().update(x, weights=w).at(cuts=[3]).hyperparameters.a[1], 3),
        (lambda x, w: curve().update(50 * x, w).moments([150])[0].theta[0], 1),
        (
            lambda x, w: (
                PrefixProcess("gaussian_sequence", m=0, v=1).update(x.to_frame(), weights=w).at(1).mean().theta[0]
            ),
            7 / 4,
        ),
    ]
    with pytest.raises(ValueError, match="in different places"):
        GraphProcess("erdos_renyi", **AB).update(pd.Series([np.eye(2)] * 2), weights=pd.Series([2, 0], index=[1, 0]))
    for use, wanted in uses:
        assert use(table.x, table.w) == use(table.x, table.w.reset_index(drop=True)) == pytest.approx(wanted)
        for other in (table.w.sort_values(), table.w.set_axis([11, 12, 13])):
            with pytest.raises(ValueError, match="in different places"):
                use(table.x, other)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_rankings_are_read_by_the_names_of_their_columns(frame):
    prior = PermutationProcess("cayley", lam=2, gamma=-1).about(ordering=["tea", "coffee", "water"])
    for order in (["tea", "coffee", "water"], ["water", "tea", "coffee"]):
        places = {"tea": [1, 2], "coffee": [2, 1], "water": [3, 3]}
        found = prior.update(rankings=frame({item: places[item] for item in order}), weights=[9, 1])
        assert found.at(3).hyperparameters.gamma.tolist() == [-2, -1]
    with pytest.raises(ValueError, match="but not 'water'"):
        prior.update(rankings=frame({"tea": [1], "coffee": [2], "Water": [3]}))


def test_atoms_from_any_iterable():
    rows = [[0.1, 0.7], [0.7, 0.2], [0.3, 0.4]]
    tables = [(iter(row) for row in rows), pl.DataFrame(rows, orient="row"), pd.DataFrame(rows), np.array(rows)]
    for table in [*tables, pd.Series(rows), pl.Series(rows), pa.array(rows), list(map(pd.Series, rows))]:
        found = buffet().update(table)
        assert (found.n, found.atoms.tolist()) == (3, [0.1, 0.2, 0.3, 0.4, 0.7])
    assert buffet().update([pd.Series({0.1: 1, 0.7: 0})]).atoms.tolist() == [0.1]
    assert buffet().update(pd.DataFrame({"dal": [1], "rice": [0]})).atoms.tolist() == ["dal"]
    for unclear in ([pd.Series({3: 1, 4: 0})], {"ann": [0.1]}):
        with pytest.raises(ValueError, match="to_dict|mapping from atoms"):
            buffet().update(unclear)
    with pytest.raises(ValueError, match=r"the atom 0.5 in observations\[1\] is 2.0, but must be at most 1"):
        buffet().update([[0.1], [0.5, 0.5]])


def test_nothing_that_is_kept_can_be_changed_by_the_caller():
    masses, mass, covariance = {"yes": 1, "no": 1}, np.array(1.0), RBF(1.0)
    column, table = pd.Series([1.0, 3.0]), np.array([[1.0, 3.0]])

    def shifting(sites):
        sites -= 100
        return 0 * sites

    kept = [
        (PartitionProcess("dirichlet_process", a=masses), lambda p: p.at(blocks=["yes", ...]).hyperparameters.a),
        (
            PartitionProcess("dirichlet_process", a=Measure(masses, mass)),
            lambda p: p.at(blocks=[...]).hyperparameters.a,
        ),
        (PartitionProcess("gamma_poisson", a=stats.norm(), b=mass), lambda p: p.at(cuts=[]).hyperparameters.b),
        (curve(covariance).update(table.T, column), lambda p: p.moments([[2.0]])[0].theta),
        (PrefixProcess("gaussian_sequence", m=0, v=1).update(table), lambda p: p.at(2).mean().theta),
        (
            SubsetProcess("gaussian_regression", m=shifting, Sigma=kernel).update(column, column, noise=column),
            lambda p: p.moments([1])[0].theta,
        ),
        (TreeProcess("polya_tree", **AB).update([0.2, 0.7], weights=column), lambda p: p.at(1).hyperparameters.a),
        (Posterior(module_of("poisson_exposure"), exposure=column, **AB), lambda p: p.update([1, 1]).hyperparameters.b),
    ]
    before = [np.copy(ask(thing)) for thing, ask in kept]
    masses["yes"], mass[()], covariance.length_scale, column[:], table[:] = 50, 50, 50, 50, 50
    for (thing, ask), wanted in zip(kept, before, strict=True):
        np.testing.assert_array_equal(ask(thing), wanted)
    assert before[5] > 0.4


def test_whole_sites_do_not_wrap_around():
    assert curve().update(np.int16([1]), [5]).moments(np.int16([257]))[0].theta == 0
    assert curve().update([0], [5]).moments([2**32])[0].theta == 0
    assert PrefixProcess("gaussian_sequence", m=lambda j: 2**j, v=1).at(70).mean().theta[-1] == 2.0**70
    table = np.array([[1, 0.5], [0.5, 1]])
    assert curve(lambda s, t: table[np.ix_(s, t)]).update([False], [4]).moments([1])[0].theta == pytest.approx(1)
    with pytest.raises(ValueError, match="subtract an origin"):
        curve().update([2**60, 2**60 + 1], [1, 2])


def test_large_labels_stay_apart_across_updates():
    process = PartitionProcess("dirichlet_process", a={0: 1}).update([2**60 + 1])
    assert process.update([2**60]).at(blocks=[2**60 + 1, ...]).hyperparameters.a.tolist() == [1, 2]
    with pytest.raises(ValueError, match="not all 64-bit integers"):
        process.update([0.5]).at(blocks=[2**60 + 1, ...])
    with pytest.raises(ValueError, match="both be text or both numbers"):
        PartitionProcess("dirichlet_process", a={1: 1, 2: 1}).update(["1"]).at(blocks=[1, ...])


def test_sums_over_many_rows_keep_their_digits():
    module, count = module_of("gaussian_sequence"), 100_000
    for weights in (None, np.ones(count)):
        found = module.update(np.full((count, 2), 0.1), m=0.1, v=1, weights=weights).m
        np.testing.assert_allclose(found, 0.1, rtol=2e-15)
    near = 0.5 + np.arange(count) % 2
    assert module_of("normal_inverse_gamma").update(near, m=1, kappa=1, **AB).b == pytest.approx(1 + count / 8, 1e-13)
    far = 1e15 + np.arange(count) % 2
    assert module_of("normal_inverse_gamma").update(far, m=1e15 + 0.5, kappa=1, **AB).b == pytest.approx(1 + count / 8)


def test_the_names_of_both_axes_of_a_regression_are_kept():
    rng = np.random.default_rng(0)
    x, y = (pd.DataFrame(rng.normal(size=(5, 3)), columns=list(names)) for names in ("abc", "uvw"))
    prior = {"V": np.eye(3), "delta": 3, "Psi": np.eye(3)}
    marginal = Posterior("multivariate_regression", M=0, **prior).update(y, x=x).project([0, 2])
    wanted = marginal.log_predictive(y.to_numpy()[:, [0, 2]], x=x.to_numpy())
    assert marginal.log_predictive(y[["w", "u"]], x=x[["c", "a", "b"]]) == pytest.approx(wanted)
    named = Posterior("multivariate_regression", M=pd.DataFrame(np.eye(3), list("cba"), list("uvw")), **prior)
    with pytest.raises(ValueError, match="same names in the same order"):
        named.update(y, x=x)


def test_labels_count_in_matrix_observations_and_in_rows_given_to_the_constructor():
    square = pd.DataFrame(np.arange(4.0).reshape(2, 2), columns=["u", "v"])
    prior = Posterior("matrix_normal_mean", M=0, K=np.eye(2), U=np.eye(2), V=np.eye(2))
    with pytest.raises(ValueError, match="same names in the same order"):
        prior.update([square, square[["v", "u"]]])
    frame = pd.DataFrame({"k": [1, 2, 3], "n": [10, 20, 90]})
    prior = Posterior("binomial_beta", a=1, b=1, trials=frame.n)
    assert prior.update(frame.k).hyperparameters == (7, 115)
    with pytest.raises(ValueError, match="different places"):
        prior.update(frame.k[::-1])


def test_labels_in_another_order_are_never_taken_by_position():
    def kernel(s, t):
        return 1.0 * (s[:, None] == t)

    curve, days = SubsetProcess("gaussian_regression", m=0, Sigma=kernel, noise=1), pd.date_range("2024", periods=2)
    priors, swapped = pd.DataFrame({"u": [1.0, 2], "v": [9.0, 8]}), pd.DataFrame({"v": [5, 6], "u": [0, 1]})
    buffet = AtomProcess("beta_process", a=Measure(stats.uniform()), c=1)
    for call in [
        lambda: curve.update([2010, 2020], pd.DataFrame({2020: [1.0], 2010: [9.0]})),
        lambda: curve.dated("day", days[0]).update(days, pd.Series([1.0, 9], days[::-1])),
        lambda: curve.update(["a", "b"], [9, 1]).log_predictive(["a", "b"], pd.Series({"b": 1.0, "a": 9.0})),
        lambda: Posterior("gamma_poisson", a=priors, b=1).update(swapped, by=[0, 1]),
        lambda: Posterior("gamma_poisson", a=[1, 1], b=1).update(priors).update(pl.from_pandas(swapped).to_struct()),
        lambda: buffet.update(pd.DataFrame({0.1: [1, 0], 0.7: [1, 1]}), atoms=[0.7, 0.1]),
        lambda: Posterior("categorical_dirichlet", a=pd.Series([10.0, 20, 30], [1, 2, 3])),
    ]:
        with pytest.raises(ValueError, match="plain array"):
            call()
    assert curve.update([1, 0], pd.Series([4.0, 2])).moments([1])[0].theta == pytest.approx([2])


def test_an_origin_keeps_its_fraction_of_a_second():
    times = pd.to_datetime(["2024-01-01 00:00:00.750", "2024-01-01 00:00:02.750"])
    process = PartitionProcess("gamma_poisson", a=Measure(stats.expon(), mass=10), b=1).dated("second", times[0])
    assert process.at(edges=times).mean().theta == pytest.approx([10 * (1 - np.exp(-2))])
    assert process.clock.dates(np.array([2.0])) == times[1:].to_numpy()
