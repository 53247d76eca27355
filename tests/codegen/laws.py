"""What must hold of every generated module. Each function takes a completed spec and its module."""

import numpy as np
import pytest
from codegen.oracle import cases
from scipy import stats


def assert_close(found, wanted, tolerance=1e-10):
    for left, right in zip(found, wanted, strict=True):
        np.testing.assert_allclose(left, right, rtol=tolerance, atol=tolerance)


def accepted(function, values):
    return {key: values[key] for key in values if key in function.__annotations__}


def formulas_agree(spec, module):
    for case in cases(spec, module):
        posterior = case.posterior()
        wanted = [case.number(name, posterior[name]) for name in spec.hyperparameters]
        assert_close(module.update(case.x(), **case.everything()), wanted)
        if not spec.laws["likelihood"].normalize:
            found = module.log_likelihood(case.x(), **case.given(spec.parameters("likelihood")))
            assert_close(found, map(float, case.log_likelihoods()))
        if not any(law.normalize for law in spec.laws.values()):
            found = module.log_prior(**case.given(case.latent + spec.parameters("prior")))
            assert_close([found], [float(case.log_prior())])
            assert_close([module.log_evidence(case.x(), **case.everything())], [case.log_evidence()])


def batch_stream_and_shards_agree(spec, module):
    (case,) = cases(spec, module, 1)
    batch, evidence = module.update(case.x(), **case.everything()), module.log_evidence(case.x(), **case.everything())
    current, predictives, shards = {}, [], []
    for rows in (slice(0, 1), slice(1, 1), slice(1, 2), slice(2, 3)):
        values = case.everything(rows) | current
        predictives += list(module.log_predictive(case.x(rows), **values))
        shards.append(module.statistic(case.x(rows), **accepted(module.statistic, case.everything(rows))))
        current = module.update(case.x(rows), **values)._asdict()
    merged, later = (
        module.merge(module.merge(*shards[:2]), *shards[2:]),
        accepted(module.update_from, case.everything()),
    )
    assert_close(current.values(), batch)
    assert_close(module.update_from(merged, **later), batch)
    assert_close([sum(predictives), module.log_evidence_from(merged, **later)], [evidence] * 2, 1e-8)
    alone = [module.log_evidence(case.x([row]), **case.everything([row])) for row in range(3)]
    assert_close(module.log_predictive(case.x(), **case.everything()), alone, 1e-8)


def weights_are_repeats(spec, module):
    (case,) = cases(spec, module, 1)
    repeats, weights = [0, 0, 0, 2], {case.options["weights"]: [3, 0, 1]}
    for function in (module.update, lambda *x, **values: [module.log_evidence(*x, **values)]):
        wanted = function(case.x(repeats), **case.everything(repeats))
        assert_close(function(case.x(), **case.everything(), **weights), wanted, 1e-8)


def projection_commutes(spec, module):
    case = max(cases(spec, module), key=lambda case: case.point.size)
    size = case.point.size
    index = {"Subsets": [size - 1, 0], "Partitions": [[0, size - 1], *([k] for k in range(1, size - 1))]}
    index = index.get(spec.system, 3 if spec.system == "Graphs" else size - 1)

    def projected(function, values):
        return function(index, **accepted(function, values))._asdict()

    known = projected(module.project_known, case.everything()) if spec.known else {}
    small = module.project_data(case.x(), index, **case.size)
    sized = {key: module.project_size(index, size) for key in case.size}
    first = module.update(small, **projected(module.project, case.everything()), **known, **sized)
    then = projected(module.project, case.everything() | module.update(case.x(), **case.everything())._asdict())
    assert_close(first, then.values())


def samplers_fit(spec, module, draws=3000):
    """Draws follow the stated densities: under p, the ratio q/(p + q) has the mean that p/(p + q) has under q."""
    (case,) = cases(spec, module, 1)
    before = case.everything([0])
    before |= {case.names[name]: before[case.names[name]][0] for name in case.varying}
    before |= module.update(case.x(), **case.everything())._asdict()
    after = before | module.update(case.x([0]), **before)._asdict()
    rng = {case.options["rng"]: np.random.default_rng(1)}

    def overlap(draw, density):
        shares = []
        for own, other in ((before, after), (after, before)):
            sample = draw(own)
            shares.append(1 / (1 + np.exp(np.minimum(density(sample, own) - density(sample, other), 700))))
        error = np.hypot(*map(stats.sem, shares))
        assert abs(shares[0].mean() - shares[1].mean()) <= 4 * error + 1e-12

    def first(sample):
        return tuple(part[:, 0] for part in sample) if isinstance(sample, tuple) else sample[:, 0]

    def log_prior(sample, values):
        return module.log_prior(**sample._asdict(), **accepted(module.log_prior, values))

    overlap(lambda values: module.sample_prior(draws, **accepted(module.sample_prior, values), **rng), log_prior)
    overlap(
        lambda values: first(module.sample_predictive(draws, **values, **rng)),
        lambda sample, values: module.log_predictive(sample, **values),
    )


def summaries_fit_draws(spec, module, draws=4000):
    (case,) = cases(spec, module, 1)
    many = {case.options["weights"]: [6, 6, 6]}
    values = accepted(module.mean, case.everything() | module.update(case.x(), **case.everything(), **many)._asdict())
    sample = module.sample_posterior(case.x(), draws, **case.everything(), **many, **{case.options["rng"]: 2})
    summaries = module.mean(**values), module.variance(**values), module.quantile(0.3, **values)
    for drawn, mean, variance, quantile, frozen in zip(sample, *summaries, module.distributions(**values), strict=True):
        assert (abs(drawn.mean(0) - mean) < 4.5 * np.sqrt(variance / draws)).all()
        assert (abs(drawn.var(0) - variance) < 5 * stats.sem((drawn - mean) ** 2)).all()
        if drawn.ndim < 3:
            assert (abs((drawn <= quantile).mean(0) - 0.3) < 4.5 * np.sqrt(0.21 / draws)).all()
        if hasattr(frozen, "ppf"):
            assert frozen.mean() == pytest.approx(mean)
            assert np.all(stats.kstest(frozen.cdf(drawn), "uniform").pvalue > 1e-4)


def all_hold(spec, module):
    formulas_agree(spec, module)
    if module.MODEL["claims"].get("prior.normalized") == "refuted":
        assert module.MODEL["unavailable"]["log_evidence"] == "prior.normalized is refuted"
        return
    batch_stream_and_shards_agree(spec, module)
    if spec.system != "None" and module.MODEL["claims"].get("update.projective") == "proved":
        projection_commutes(spec, module)
