import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import mpmath
import numpy as np
import pytest
from models.zoo import ZOO, compiled, module_of
from scipy import stats

from workbench.codegen import module_source
from workbench.runtime import Posterior, load_module

COUNTS = [[3, 0, 1], [1, 2, 0]]


@pytest.fixture
def prior():
    return Posterior(module_of("gamma_poisson"), a=[1, 2, 3], b=0.5)


def test_updates_add_up(prior):
    posterior = prior.update(COUNTS[:1]).update([]).update(COUNTS[1:], weights=[2])
    assert (posterior.hyperparameters.a.tolist(), posterior.hyperparameters.b, posterior.n) == ([6, 6, 4], 3.5, 3)
    wanted = module_of("gamma_poisson").log_evidence([*COUNTS, COUNTS[1]], a=[1, 2, 3], b=0.5)
    assert posterior.log_evidence == pytest.approx(wanted)


def test_a_posterior_never_changes(prior):
    with pytest.raises(ValueError, match=r"x\[1, 2\] is -1"):
        prior.update([[1, 1, 1], [1, 1, -1]])
    with pytest.raises(AttributeError, match="cannot be changed"):
        prior.n = 1
    with pytest.raises(ValueError, match="read-only"):
        prior.hyperparameters.a[0] = 5
    assert (prior.hyperparameters.a.tolist(), prior.n, prior.log_evidence) == ([1, 2, 3], 0, 0)


def test_summaries(prior):
    posterior, law = prior.update(COUNTS), stats.gamma([5, 4, 4], scale=1 / 2.5)
    np.testing.assert_allclose([posterior.mean().theta, posterior.variance().theta], [law.mean(), law.var()])
    np.testing.assert_allclose(posterior.interval(0.9).theta, law.interval(0.9))
    np.testing.assert_allclose(posterior.distributions().theta.pdf(1), law.pdf(1))
    np.testing.assert_allclose(
        posterior.log_predictive([[1, 1, 1]]), stats.nbinom.logpmf(1, [5, 4, 4], 2.5 / 3.5).sum()
    )
    assert np.array_equal(posterior.sample(4, rng=1).theta, posterior.sample(4, rng=1).theta)
    assert posterior.sample_predictive(4, n=2, rng=1).shape == (4, 2, 3)


def test_projection(prior):
    coarse = prior.update(COUNTS).project([[0, 2], [1]]).update([[1, 1]])
    assert (coarse.hyperparameters.a.tolist(), coarse.size) == ([10, 5], 2)


def test_a_projection_needs_a_projective_prior():
    module = compiled(module_source(ZOO["gamma_poisson"]().spec, claims={"prior.projective": "refuted"}))
    with pytest.raises(ValueError, match="prior.projective, which is refuted"):
        Posterior(module, a=[1, 2], b=1).project([[0, 1]])


def test_known_variables_hold_or_come_with_the_data():
    module = module_of("poisson_exposure")
    posterior = Posterior(module, a=1, b=1, exposure=2).update([1, 1]).update([3, 0], exposure=[0.5, 1])
    assert posterior.hyperparameters == (6, 6.5)
    with pytest.raises(TypeError, match="needs a value for exposure"):
        Posterior(module, a=1, b=1).update([1])
    noisy = Posterior(module_of("noisy_process"), m=0, Sigma=np.eye(3), noise=[1, 2, 3]).project([2])
    assert noisy.update([[4]]).mean().theta == pytest.approx(1)


def test_options_yield_to_variables_of_the_same_name():
    known = {"weights": 2, "size": 3, "update_____0__": 0.5}
    posterior = Posterior(module_of("awkward_names"), x=1, np=1, size_=2, **known).update([[1, 2]], weights_=[2])
    assert (posterior.hyperparameters.x, posterior.hyperparameters.np.tolist()) == (3, [7, 13])


def test_scalar_hyperparameters_take_samples_of_any_size():
    posterior = Posterior(module_of("switching_chain"), a=1, b=1).update([[0, 1]]).update([[0, 0, 0, 1]])
    assert posterior.hyperparameters == (3, 3)


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        ({"a": [1, 2]}, TypeError, "needs a value for b"),
        ({"a": [1, 2], "b": 1, "c": 1}, TypeError, "'c' is not one of"),
        ({"a": [1, -2], "b": 1}, ValueError, r"a\[1\] is -2"),
        ({"a": 1, "b": 1}, ValueError, "give size"),
        ({"a": 1, "b": 1, "size": 0}, ValueError, "size is 0"),
    ],
)
def test_a_bad_prior_is_refused(values, error, message):
    with pytest.raises(error, match=message):
        Posterior(module_of("gamma_poisson"), **values)


def test_save_and_load(prior, tmp_path):
    path, posterior = tmp_path / "counts", prior.update(COUNTS)
    posterior.save(path)
    loaded = Posterior.load(path, module_of("gamma_poisson"))
    assert repr(loaded) == repr(posterior) and loaded.log_evidence == posterior.log_evidence
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(ValueError, match="another model"):
        Posterior.load(path, module_of("dirichlet"))


def test_a_damaged_file_is_refused(prior, tmp_path):
    path = tmp_path / "counts"
    prior.save(path)
    whole = path.read_bytes()
    flipped = whole.replace(np.float64(3).tobytes(), np.float64(4).tobytes())
    for damaged in [*(whole[:length] for length in range(0, len(whole), 37)), whole[:-1], flipped]:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="truncated or damaged"):
            Posterior.load(path, module_of("gamma_poisson"))


def test_a_later_format_is_refused(prior, tmp_path):
    with zipfile.ZipFile(tmp_path / "later", "w") as archive:
        archive.writestr("header", '{"version": 2, "kind": "Posterior", "model": "m", "digest": ""}')
    with pytest.raises(ValueError, match="format version 2"):
        Posterior.load(tmp_path / "later", module_of("gamma_poisson"))


def test_a_failed_save_keeps_the_old_file(prior, tmp_path, monkeypatch):
    path = tmp_path / "counts"
    prior.save(path)
    before = path.read_bytes()

    def full_disk(*_, **__):
        raise OSError("no space left")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(OSError, match="no space"):
        prior.update(COUNTS).save(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_modules_are_found_by_path(tmp_path):
    path = tmp_path / "counts.py"
    path.write_text(module_of("poisson").__source__)
    assert Posterior(path, a=1, b=1).update([2]).hyperparameters == (3, 2)
    assert pickle.loads(pickle.dumps(Posterior(path, a=1, b=1).model)).digest == module_of("poisson").DIGEST
    with pytest.raises(ValueError, match="no such file or bundled module"):
        load_module("no_such_model")
    with pytest.raises(ValueError, match="not written by"):
        load_module(np)


def test_the_runtime_loads_no_sympy():
    code = "import sys, workbench.runtime; print([m for m in sys.modules if m.startswith(('sympy', 'scipy.stats'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_a_file_that_the_first_release_saved_still_opens():
    posterior = Posterior.load(Path(__file__).parent / "saved" / "first_release.zip", "gaussian_process")
    np.testing.assert_allclose(posterior.hyperparameters.m, [1, 2])
    np.testing.assert_allclose(posterior.hyperparameters.Sigma, np.eye(2) / 2)


def test_a_saved_file_outlasts_the_spelling_of_a_derived_update(tmp_path):
    spec = ZOO["poisson"]().spec
    respelled = replace(spec, update={name: (rule[0], *rule[:0:-1]) for name, rule in spec.update.items()})
    first, second = (compiled(module_source(each, stated=replace(spec, update=None))) for each in (spec, respelled))
    assert first.DIGEST != second.DIGEST
    Posterior(first, a=1, b=1).update([2]).save(tmp_path / "counts")
    assert Posterior.load(tmp_path / "counts", second).hyperparameters == (3, 2)


def test_the_evidence_of_huge_counts():
    counts, a, b = [10**12 + 5, 10**12 - 10**6, 10**12], 10**12, 1
    with mpmath.workdps(60):
        shape, rate = a + sum(counts), b + len(counts)
        wanted = mpmath.loggamma(shape) - mpmath.loggamma(a) - shape * mpmath.log(rate)
        wanted -= sum(mpmath.loggamma(count + 1) for count in counts)
    posterior = Posterior(module_of("poisson"), a=a, b=b).update(counts[:2]).update(counts[2:])
    assert posterior.log_evidence == pytest.approx(float(wanted), rel=1e-8)


def test_scalar_hyperparameters_need_no_size_after_vector_data():
    posterior = Posterior(module_of("autoregression"), m=0, kappa=1, a=2, b=1).update([[1.0, 2, 3]])
    assert posterior.mean().mu == pytest.approx((2 + 6) / (1 + 1 + 4))
