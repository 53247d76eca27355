"""A generated module's numbers are right, or it raises: known hard values, the audit, and a slice of the probes."""

import decimal
import random
from collections import Counter

import mpmath
import numpy as np
import pytest
from codegen.probed_models import probes_of, spec_and_source
from models.zoo import ZOO, compiled, module_of
from models.zoo.parts import beta_density, gamma_density, n, normal, scalars, total
from scipy import special, stats
from sympy import Interval, Mul, betainc, erfc, exp, factorial, gamma, oo, sqrt, uppergamma

from workbench import (
    Bernoulli,
    Binary,
    Count,
    Family,
    Levy,
    Model,
    Partitions,
    Poisson,
    Positive,
    Rankings,
    Real,
    Unit,
    scalar,
)
from workbench.codegen import generate, generating, module_source, source
from workbench.codegen.derive.proved_identities import Identities
from workbench.codegen.support import decimal_elementary, decimal_special
from workbench.codegen.verify.module_audit import faults
from workbench.prover.update_matching import Matching, derive_update
from workbench.syntax import terms as t

mp = mpmath.MPContext()
mp.dps = 400
a, b, r = scalars("a b r")


def module(likelihood, prior, update):
    return compiled(module_source(Model(likelihood, prior, update).spec))


def with_gamma_prior(x, density, gains):
    return module(Family(x, density), Family(r, gamma_density(r, a, b)), {a: a + gains[0], b: b + gains[1]})


def poisson_model(name="x", rate=r):
    x = scalar(name, Count)
    return Model(Family(x, Poisson(x, rate)), Family(r, gamma_density(r, a, b)))


@pytest.mark.parametrize(("shape", "scale", "at"), [(200, 1, 200.0), (60, 10**6, 6e-5)])
def test_a_constant_beyond_the_floats_becomes_a_log_first(shape, scale, at):
    y = scalar("y", Positive)
    density = (r * scale) ** shape * y ** (shape - 1) * exp(-r * scale * y) / factorial(shape - 1)
    found = with_gamma_prior(y, density, (shape * n, scale * total(y))).log_likelihood([at], r=1)
    assert found == pytest.approx(stats.gamma(shape, scale=1 / scale).logpdf(at), 1e-10)


def test_an_upper_gamma_tail_stays_a_tail():
    x, rate = scalar("x", Count), scalar("rate", Interval(1, oo))
    prior = Family(rate, rate ** (a - 1) * exp(-b * rate) * b**a / uppergamma(a, b))
    truncated = module(Family(x, Poisson(x, rate)), prior, {a: a + total(x), b: b + n})
    for zeros, start in (10, 1), (45, 1), (10**6, 1), (3, 10**14):
        mass = [mp.gammainc(2, end) / mp.mpf(end) ** 2 for end in (start, start + zeros)]
        found = truncated.log_evidence([0], weights=[zeros], a=2, b=start)
        assert found == pytest.approx(float(mp.log(mass[1] / mass[0])), 1e-9)


def test_a_normal_tail_stays_a_tail():
    w, m, (s, v) = scalar("w", Real), scalar("m", Real), scalars("s v")
    prior = Family(s, 2 * normal(s, m, v) / erfc(-m / sqrt(2 * v)))
    truncated = module(Family(w, normal(w, s, 1)), prior, {m: (m + v * total(w)) / (1 + n * v), v: v / (1 + n * v)})
    for k in 10, 100, 10**5:
        spread = mp.mpf(1) / (1 + k)
        tail = mp.log(mp.erfc(k * mp.sqrt(spread / 2)))
        wanted = -k * mp.log(2 * mp.pi) / 2 - mp.mpf(k) / 2 + k * k * spread / 2 + mp.log(spread) / 2 + tail
        assert truncated.log_evidence([-1.0], weights=[k], m=0, v=1) == pytest.approx(float(wanted), 1e-9)


def test_an_incomplete_beta_function_keeps_its_digits():
    x, end = scalar("x", Binary), scalar("end", Unit)
    u = scalar("u", Interval.open(0, end))
    prior = Family(u, u ** (a - 1) * (1 - u) ** (b - 1) / betainc(a, b, 0, end))
    truncated = module(Family(x, Bernoulli(x, u)), prior, {a: a + total(x), b: b + n - total(x)})
    for ones, zeros in (3, 7), (60, 40), (500, 500):
        wanted = mp.log(mp.betainc(1.5 + ones, 2.5 + zeros, 0, 0.5) / mp.betainc(1.5, 2.5, 0, 0.5))
        found = truncated.log_evidence([1, 0], weights=[ones, zeros], a=1.5, b=2.5, end=0.5)
        assert found == pytest.approx(float(wanted), 1e-9)


@pytest.mark.parametrize(("small", "large"), [(3, 1e12), (12895, 3e15), (3, 1e20), (1e40, 1e41)])
def test_a_log_prior_at_huge_shapes(small, large):
    p, first, second = small / large, mp.mpf(small), mp.mpf(large)
    wanted = (first - 1) * mp.log(p) + (second - 1) * mp.log1p(-p) - mp.log(mp.beta(first, second))
    assert module_of("bernoulli").log_prior(p=p, a=small, b=large) == pytest.approx(float(wanted), 1e-9)


def test_only_the_doubtful_rows_differ_from_the_plain_formula():
    counts = [3, 10**14, 0, 10**14 + 10**7]
    rates = [2.5, 1e14, 1e-300, 1e14]
    wanted = [k * mp.log(rate) - rate - mp.loggamma(k + 1) for k, rate in zip(counts, rates, strict=True)]
    assert module_of("poisson").log_likelihood(counts, rate=rates) == pytest.approx(list(map(float, wanted)), 1e-10)


def test_totals_that_cancel_are_summed_again_or_refused():
    poisson, counts, prior = module_of("poisson"), [10**13, 10**13 + 3 * 10**6], {"a": 1e4, "b": 1e-9}
    shape, rate = mp.mpf(prior["a"]), mp.mpf(prior["b"])
    gammas = mp.loggamma(shape + sum(counts)) - mp.loggamma(shape) - sum(mp.loggamma(k + 1) for k in counts)
    wanted = gammas + shape * mp.log(rate) - (shape + sum(counts)) * mp.log(rate + 2)
    assert poisson.log_evidence(counts, **prior) == pytest.approx(float(wanted), 1e-10)
    with pytest.raises(ValueError, match="log_evidence on the data"):
        poisson.log_evidence_from(poisson.statistic(counts), **prior)


def test_the_summands_of_a_total_keep_their_digits():
    x, successes, p = scalar("x", Count), scalar("k", Positive), scalar("p", Unit)
    density = gamma(successes + x) / (gamma(successes) * factorial(x)) * p**successes * (1 - p) ** x
    prior = Family(p, beta_density(p, a, b))
    counts = module(Family(x, density), prior, {a: a + total(successes), b: b + total(x)})
    k, seen, weight = mp.mpf(51970.25), 713282795, 1000
    wanted = weight * (mp.loggamma(k + seen) - mp.loggamma(k) - mp.loggamma(seen + 1))
    wanted += mp.log(mp.beta(2 + weight * k, 37552 + weight * seen) / mp.beta(2, 37552))
    found = counts.log_evidence([seen], weights=[weight], k=float(k), a=2, b=37552)
    assert found == pytest.approx(float(wanted), 1e-8)


def test_a_product_that_overflows_on_the_way_is_still_right():
    x = np.array([1.0, 1e200, 2.0] * 4)
    found = module_of("normal_inverse_gamma").log_predictive(x, m=0, kappa=1, a=1, b=1)
    assert found == pytest.approx([float(-mp.log(4) - 1.5 * mp.log1p(mp.mpf(each) ** 2 / 4)) for each in x], 1e-10)


def test_a_ratio_of_gamma_functions_does_not_overflow():
    D, p, z = Partitions(), scalar("p", Unit), scalar("z", Binary)
    B, mass, sigma = D.vector("B", Interval(0, oo)), D.vector("a", Positive), scalar("sigma", Interval.Ropen(0, 1))
    c = scalar("c", Interval.open(-sigma, oo))
    constant = mass[D.i] * gamma(1 + c) / (gamma(1 - sigma) * gamma(c + sigma))
    prior = Levy(B, p, constant * p ** (-1 - sigma) * (1 - p) ** (c + sigma - 1))
    buffet = compiled(source(Model(Family(z, Bernoulli(z, p)), prior)))
    for rows in 170, 10**9:
        wanted = mp.gamma(mp.mpf(0.1) + 1 + rows) / mp.gamma(mp.mpf(0.1) + 1) / mp.gamma(2 + rows)
        found = buffet.update([[1]], weights=[rows], a=[1.0], c=1, sigma=0.1).a[0]
        assert found == pytest.approx(float(wanted), 1e-9)


def test_a_gap_to_a_power_is_as_exact_as_the_gap():
    D, q = Rankings(), scalar("q", Unit)
    x, constant = D.ranking("x"), D.prod((1 - q) / (1 - q**D.i))
    prior = Family(q, q ** (a - 1) * constant**b, normalize=True)
    mallows = module(Family(x, q ** D.inversions(x) * constant), prior, {a: a + total(D.inversions(x)), b: b + n})
    grid = np.linspace(1e-9, 1, 100_001)
    log_constant = -np.log(np.cumsum(grid[:, None] ** np.arange(4), 1)).sum(1)
    wanted = special.softmax(1400 * np.log(grid) + 800 * log_constant) @ grid
    assert mallows.mean(a=1401, b=800, size=4).q == pytest.approx(wanted, 1e-6)


@pytest.mark.parametrize(
    ("routine", "reference", "points"),
    [
        ("gammaln", lambda x: mp.loggamma(x).real, [(1e-9,), (7.5,), (1e18,), (-3.25,)]),
        ("log1p", mp.log1p, [(1e-70,), (-0.75,), (1e300,)]),
        ("cos", mp.cos, [(1e-3,), (1e22,)]),
        ("atan", mp.atan, [(0.01,), (-1e9,)]),
        ("log_erfc", lambda x: mp.log(mp.erfc(x)), [(-3,), (2,), (1e7,)]),
        ("log_uppergamma", lambda a, x: mp.log(mp.gammainc(a, x)), [(1e-8, 3), (50, 900), (-2.5, 4)]),
        ("log_lowerbeta", lambda a, b, x: mp.log(mp.betainc(a, b, 0, x)), [(30, 2.5, 0.5), (0.5, 70, 0.75)]),
        ("log_besseli", lambda order, x: mp.log(mp.besseli(order, x)), [(0, 1e12), (2.5, 30)]),
        ("log_besselk", lambda order, x: mp.log(mp.besselk(order, x)), [(0.25, 1e12), (40.5, 1e-3)]),
        ("log_hyp2f1", lambda *x: mp.log(mp.hyp2f1(*x)), [(-90.5, 30, 31, 0.5), (2, 3, 7.5, -4)]),
    ],
)
def test_a_decimal_function_has_its_digits(routine, reference, points):
    function = (vars(decimal_elementary) | vars(decimal_special))[f"_decimal_{routine}"]
    for point in points:
        with decimal.localcontext(decimal.Context(40, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])):
            found = function(*map(decimal.Decimal, point))
        with mp.workdps(60):
            wanted = reference(*map(mp.mpf, point))
        assert abs(mp.mpf(str(found)) - wanted) < 1e-34 * abs(wanted)


@pytest.mark.parametrize(
    ("right", "wrong", "function"),
    [
        ("return self._mended(results, by_row)", "return results[0]", "log_prior"),
        ("statistic.n + b", "statistic.n + b * (1 + 1e-6)", "update"),
        ("_law = _Gamma(a, b, 1)", "_law = _Gamma(a * 1.001, b, 1)", "mean"),
    ],
)
def test_the_audit_finds_a_planted_fault(right, wrong, function):
    spec, text = ZOO["poisson"]().spec, module_of("poisson").__source__
    assert right in text and function in faults(spec, text.replace(right, wrong))


def test_the_audit_passes_a_right_module():
    assert not faults(ZOO["poisson"]().spec, module_of("poisson").__source__)


def test_a_function_that_fails_its_audit_raises(monkeypatch):
    monkeypatch.setattr(generating, "faults", lambda spec, text: {"log_prior": "log_prior failed its audit"})
    with pytest.warns(UserWarning, match="withheld after a failed audit: log_prior"):
        withheld = compiled(source(poisson_model()))
    assert withheld.update([2], a=1, b=1) == (3, 2) and "Proved, by a cited theorem:" in withheld.__doc__
    with pytest.raises(NotImplementedError, match="failed its audit"):
        withheld.log_prior(r=1, a=1, b=1)


def test_the_kernel_decides_whether_a_known_variable_may_vary():
    x, w = scalar("x", Count), scalar("w", Positive)
    update = {a: a + total(x), b: b + n * w}
    spec = Model(Family(x, Poisson(x, r * w)), Family(r, gamma_density(r, a, b)), update).spec
    summed, largest = t.datasum(t.var("w")), t.mul(t.SAMPLE_SIZE, ("datamax", t.var("w")))
    proved = [
        Identities(spec, ["w"]).is_repeated(spec.update | {"b": t.add(t.var("b"), gain)}, spec.update)
        for gain in (summed, largest)
    ]
    assert proved == [True, False]


@pytest.mark.parametrize("name", [r"\xi", 'y"'])
def test_a_variable_s_name_stays_text(name):
    assert compiled(source(poisson_model(name))).update([2], a=1, b=1) == (3, 2)


def test_unnamed_models_keep_their_own_files(tmp_path):
    paths = [generate(poisson_model(rate=rate), tmp_path).name for rate in (r, 2 * r, r)]
    assert paths == ["model.py", "model_2.py", "model.py"]


def test_a_model_may_be_given_by_name(tmp_path):
    assert generate("poisson_gamma", tmp_path) == tmp_path / "poisson_gamma.py"


@pytest.mark.parametrize("name", ["poisson", "dirichlet", "normal_inverse_gamma", "unknown_covariance", "cayley"])
def test_a_slice_of_the_probes(name):
    probes = list(probes_of(*spec_and_source(f"zoo/{name}"), random.Random(name), rounds=1))
    assert [probe for probe in probes if probe.outcome in ("wrong", "crashed")] == []
    outcomes = Counter(probe.outcome for probe in probes)
    assert outcomes["right"] > max(50, 20 * outcomes["refused"])


def test_independent_factors_are_solved_together(monkeypatch):
    rounds, equations = [], Matching.equations
    monkeypatch.setattr(Matching, "equations", lambda self: rounds.append(self) or equations(self))
    counts, rates = [scalar(f"x{k}", Count) for k in range(6)], scalars("r0 r1 r2 r3 r4 r5")
    priors = [gamma_density(rate, *scalars(f"a{k} b{k}")) for k, rate in enumerate(rates)]
    spec = Model(Family(tuple(counts), Mul(*map(Poisson, counts, rates))), Family(tuple(rates), Mul(*priors))).spec
    update = derive_update(spec, spec.laws["likelihood"].density)
    assert len(update) == 12 and t.names(update["a3"]) == {"a3", "x3"} and len(rounds) == 2


@pytest.mark.parametrize(
    ("name", "right", "wrong", "function"),
    [
        ("zoo/gamma_poisson", "power > 0, a / rate / rate,", "power > 0, a / rate / rate * 1.3,", "variance"),
        ("zoo/poisson", "0.0, 1 / rate, self.standard", "0.0, 1.01 / rate, self.standard", "distributions"),
        ("zoo/poisson", "return _per_draw(", "return _no_such_routine(", "log_prior"),
        ("zoo/poisson", "a=posterior_.a", "a=a", "sample_posterior"),
        ("bundled/beta_process", ".sum() - unseen.sum())", ".sum() - 1.001 * unseen.sum())", "posterior"),
    ],
)
def test_the_audit_reaches_the_derived_functions(name, right, wrong, function):
    spec, text = spec_and_source(name)
    assert right in text and function in faults(spec, text.replace(right, wrong))
