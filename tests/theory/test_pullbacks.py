"""Each criterion, on formulas whose answer is classical. Every verdict is replayed from its certificate, and
every witness's script is run."""

import json
from dataclasses import replace

import pytest
from report.inspection import check_script
from sympy import (
    Eq,
    Heaviside,
    Interval,
    KroneckerDelta,
    Max,
    Min,
    Ne,
    Piecewise,
    Rational,
    S,
    atan,
    binomial,
    cos,
    det,
    erf,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sign,
    sin,
    sqrt,
)
from verdicts import establish

import workbench as w
from workbench.kernel.certificates import certify, replay
from workbench.kernel.failures import Unable
from workbench.rules.limits.criteria import Improper
from workbench.rules.limits.members import Gaussian, Independent
from workbench.rules.limits.sequences import SeriesConverge, SeriesDiverges, SeriesTest
from workbench.syntax import terms as t
from workbench.theory.pullback_criteria import Criterion
from workbench.theory.study import study

PROVED, REFUTED, UNKNOWN = "proved", "refuted", "unknown"
HALF, LINE, RAY, UNIT = Rational(1, 2), S.Reals, Interval(0, oo), Interval(0, 1)
p, q, r = w.scalar("p", w.Positive), w.scalar("q", Interval.open(1, oo)), w.scalar("r", w.Unit)

D = w.Subsets()
i = D.i
x, m, v, y = D.vector("x", w.Real), D.vector("m", w.Real), D.vector("v", w.Positive), D.vector("y", w.Positive)
Sigma = D.matrix("Sigma", w.PositiveDefinite)
SEQUENCE = w.Family(x, D.prod(exp(-((x[i] - m[i]) ** 2) / (2 * v[i])) / sqrt(2 * pi * v[i])))
PROCESS = w.Family(x, exp(-w.dot(x - m, Sigma**-1 * (x - m)) / 2) / sqrt((2 * pi) ** D.size * det(Sigma)))
LAPLACE = w.Family(x, D.prod(exp(-abs(x[i]) / v[i]) / (2 * v[i])))
EXPONENTIAL = w.Family(y, D.prod(v[i] * exp(-v[i] * y[i])))
count = D.vector("count", w.Count)
POISSON = w.Family(count, D.prod(v[i] ** count[i] * exp(-v[i]) / factorial(count[i])))

B = w.Partitions()
theta, G, c = B.vector("theta", w.Simplex), B.vector("G", w.Simplex), w.scalar("c", w.Positive)
z, a = B.vector("z", w.Positive), B.vector("a", w.Positive)
DIRICHLET = w.Family(theta, B.prod(theta[B.i] ** (c * G[B.i] - 1)), normalize=True)
GAMMA = w.Family(z, B.prod(z[B.i] ** (a[B.i] - 1) * exp(-z[B.i]) / gamma(a[B.i])))

P = w.Permutations()
j, k, dispersion = P.i, P.permutation("k"), P.vector("theta", w.Real, start=2)
W = 1 - KroneckerDelta(k[j], j)
CAYLEY = w.Model(w.Family(k, P.prod(exp(-dispersion[j] * W), start=2), normalize=True))
EWENS = w.Family(k, c ** P.sum(1 - W) * gamma(c) / gamma(c + P.size))


def decide(model, pullback):
    obligation = Criterion(pullback, study(model).prover.spec, 4).decide()
    if obligation.theorem:
        assert replay(json.loads(json.dumps(certify(obligation.theorem, "model")))).verdict == obligation.verdict
    if obligation.verdict == REFUTED:
        check_script(obligation.theorem)
    return obligation


@pytest.mark.parametrize(
    ("mean", "variance", "verdict"),
    [
        (0, 1 / i**2, PROVED),
        (0, 1 / i, REFUTED),
        (0, 1, REFUTED),
        (1 / sqrt(i), 1 / i**2, REFUTED),
        (1 / i, r**i, PROVED),
        (0, i**-q, PROVED),
        (0, 1 / (i**p + i**2), PROVED),
        (0, factorial(i) / i**i, PROVED),
        (0, binomial(2 * i, i) / 4**i, REFUTED),
        (0, 1 / (i * log(i + 1)), REFUTED),
        (0, 1 / (i * log(i + 1) ** 2), PROVED),
        (0, i ** (-1 - 1 / i), REFUTED),
        (0, log(1 + 1 / i), REFUTED),
        (0, log(1 + 1 / i**2), PROVED),
        (0, sqrt(i + 1) - sqrt(i), REFUTED),
        (0, (sqrt(i + 1) - sqrt(i)) / i, PROVED),
        (sin(i) / i, (2 + cos(i)) / i**2, PROVED),
        (0, (2 + sin(i)) / i, REFUTED),
        ((-1) ** i / i, exp(-sqrt(i)), PROVED),
        (0, Piecewise((1, i < 20), (1 / i**2, True)), PROVED),
        (0, Piecewise((1 / i**2, i < 20), (1, True)), REFUTED),
    ],
    ids=str,
)
def test_gaussian_sequences(mean, variance, verdict):
    assert decide(SEQUENCE, w.SquareSummable(x, m=mean, v=variance)).verdict == verdict


@pytest.mark.parametrize(("variance", "condition"), [(i**-p, "p > 1"), (i ** (-7 * p), "p > 1/7"), (p**i, "p < 1")])
def test_a_parameter_gets_its_threshold(variance, condition):
    obligation = decide(SEQUENCE, w.SquareSummable(x, m=0, v=variance))
    assert obligation.verdict == REFUTED
    assert [(remedy.text, remedy.theorem.verdict) for remedy in obligation.remedies] == [(condition, PROVED)]


@pytest.mark.parametrize(
    ("model", "pullback", "verdict"),
    [
        (PROCESS, w.SquareSummable(x, m=0, Sigma=1 / i**2), PROVED),
        (PROCESS, w.SquareSummable(x, m=0, Sigma=1), REFUTED),
        (PROCESS, w.SquareSummable(x, m=1 / i, Sigma=lambda s, t: exp(-abs(s - t)) / (s * t)), PROVED),
        (PROCESS, w.SquareSummable(x, m=0, Sigma=lambda s, t: Min(s, t) / (s * t)), REFUTED),
        (LAPLACE, w.SquareSummable(x, v=1 / i), PROVED),
        (LAPLACE, w.SquareSummable(x, v=1 / sqrt(i)), REFUTED),
        (EXPONENTIAL, w.FinitelyMany(y[i] > 1, v=2 * log(i + 1)), PROVED),
        (EXPONENTIAL, w.FinitelyMany(y[i] > 1, v=log(i + 1)), REFUTED),
        (POISSON, w.FinitelyMany(count[i], v=i**-q), PROVED),
        (POISSON, w.FinitelyMany(count[i] > 0, v=r**i), PROVED),
        (POISSON, w.FinitelyMany(count[i] > 0, v=2 / i), REFUTED),
        (CAYLEY, w.FinitelyMany(W, lam=1, gamma=-1 / j**2), PROVED),
        (CAYLEY, w.FinitelyMany(W, lam=1, gamma=-1 / j), REFUTED),
        (CAYLEY, w.FinitelyMany(Ne(k[j], j), lam=p, gamma=-p * j**-q), PROVED),
        (CAYLEY, w.FinitelyMany(W, theta=3 * log(j)), PROVED),
        (EWENS, w.FinitelyMany(W), REFUTED),
        (EWENS, w.FinitelyMany(Eq(k[j], j)), REFUTED),
        (GAMMA, w.CountablyAdditive(z, UNIT, a=lambda t: 3 * t), PROVED),
        (GAMMA, w.CountablyAdditive(z, a=lambda t: 2 + atan(t)), REFUTED),
        (PROCESS, w.ContinuousPaths(x, RAY, m=lambda t: sqrt(t) + sin(t), Sigma=lambda s, t: Min(s, t)), PROVED),
        (PROCESS, w.ContinuousPaths(x, RAY, m=lambda t: sign(t - 2), Sigma=lambda s, t: Min(s, t)), REFUTED),
        (SEQUENCE, w.ContinuousPaths(x, m=0, v=1), REFUTED),
        (LAPLACE, w.ContinuousPaths(x, v=1), UNKNOWN),
    ],
)
def test_other_laws(model, pullback, verdict):
    assert decide(model, pullback).verdict == verdict


def test_the_papers_condition_gives_an_improper_prior():
    obligation = decide(CAYLEY, w.FinitelyMany(W, lam=1, gamma=3 * log(j - 1)))
    assert obligation.verdict == REFUTED and "improper" in obligation.reason
    assert obligation.theorem.steps[-1].rule == "infinite"


COVARIANCES = {
    "Brownian": (lambda s, t: Min(s, t), RAY, PROVED),
    "Brownian, by cases": (lambda s, t: Piecewise((s, s < t), (t, True)), RAY, PROVED),
    "bridge": (lambda s, t: Min(s, t) - s * t, UNIT, PROVED),
    "fractional": (lambda s, t: (s ** (2 * r) + t ** (2 * r) - abs(s - t) ** (2 * r)) / 2, RAY, PROVED),
    "Ornstein-Uhlenbeck": (lambda s, t: q * exp(-p * abs(s - t)), LINE, PROVED),
    "squared exponential": (lambda s, t: exp(-((s - t) ** 2) / (2 * p**2)), LINE, PROVED),
    "rational quadratic": (lambda s, t: (1 + (s - t) ** 2 / (2 * p)) ** -p, LINE, PROVED),
    "Matern": (lambda s, t: (1 + sqrt(3) * abs(s - t)) * exp(-sqrt(3) * abs(s - t)), LINE, PROVED),
    "periodic": (lambda s, t: exp(-2 * sin(pi * (s - t)) ** 2), LINE, PROVED),
    "polynomial": (lambda s, t: (1 + s * t) ** 2, LINE, PROVED),
    "white noise": (lambda s, t: KroneckerDelta(s, t), UNIT, REFUTED),
    "nugget": (lambda s, t: exp(-((s - t) ** 2)) + p * KroneckerDelta(s, t), RAY, REFUTED),
    "step": (lambda s, t: Heaviside(3 * s - 1, 1) * Heaviside(3 * t - 1, 1), UNIT, REFUTED),
    "no covariance: negative times": (lambda s, t: Min(s, t), LINE, UNKNOWN),
    "no covariance: cubic": (lambda s, t: exp(-(abs(s - t) ** 3)), LINE, UNKNOWN),
    "no covariance: maximum": (lambda s, t: Max(s, t), RAY, UNKNOWN),
    "no covariance: asymmetric": (lambda s, t: exp(s - t), RAY, UNKNOWN),
    "no covariance: too smooth": (lambda s, t: (s**3 + t**3 - abs(s - t) ** 3) / 2, RAY, UNKNOWN),
    "no covariance: not Matern": (lambda s, t: (1 + 2 * abs(s - t)) * exp(-abs(s - t)), LINE, UNKNOWN),
    "no value at the end": (lambda s, t: 1 / (s * t), UNIT, UNKNOWN),
}


@pytest.mark.parametrize("name", COVARIANCES)
def test_continuous_paths(name):
    covariance, interval, verdict = COVARIANCES[name]
    assert decide(PROCESS, w.ContinuousPaths(x, interval, m=0, Sigma=covariance)).verdict == verdict


BASES = {
    "uniform": (lambda t: Max(0, Min(1, t)), LINE, PROVED),
    "normal": (lambda t: (1 + erf(t / p)) / 2, LINE, PROVED),
    "Cauchy": (lambda t: HALF + atan(t) / pi, LINE, PROVED),
    "Gumbel": (lambda t: exp(-exp(-t)), LINE, PROVED),
    "power": (lambda t: t**p, UNIT, PROVED),
    "an atom": (lambda t: Piecewise((t / 2, t < HALF), (t / 2 + HALF, True)), UNIT, PROVED),
    "an atom at the end": (lambda t: HALF + t / 2, UNIT, PROVED),
    "mass just after a point": (lambda t: Piecewise((t / 2, t <= HALF), (t / 2 + HALF, True)), UNIT, REFUTED),
    "mass at an open end": (lambda t: HALF + t / 2, Interval.Lopen(0, 1), REFUTED),
    "mass at minus infinity": (lambda t: HALF + HALF / (1 + exp(-t)), LINE, REFUTED),
    "mass at infinity": (lambda t: HALF / (1 + exp(-t)), LINE, REFUTED),
    "no charge: it decreases": (lambda t: 4 * t * (1 - t) + t, UNIT, UNKNOWN),
    "no charge: mass 2": (lambda t: 2 * t, UNIT, UNKNOWN),
}


@pytest.mark.parametrize("name", BASES)
def test_countable_additivity(name):
    function, interval, verdict = BASES[name]
    assert decide(DIRICHLET, w.CountablyAdditive(theta, interval, G=function)).verdict == verdict


@pytest.mark.parametrize(
    ("pullback", "message"),
    [
        (lambda: w.SquareSummable(x, v=1), "m needs a formula"),
        (lambda: w.SquareSummable(x, m=0, V=1), "no variable 'V'"),
        (lambda: w.SquareSummable(x, m=0, v=10 - i), "v leaves its domain at i = 10"),
        (lambda: w.SquareSummable(x, m=v[i], v=1), "free scalars only"),
        (lambda: w.SquareSummable(m, v=1), "no variable that the model draws"),
        (lambda: w.SquareSummable(p), "not a vector"),
        (lambda: w.ContinuousPaths(x, m=i, v=1), "function of the point"),
        (lambda: w.ContinuousPaths(x, (0, 1), m=0, v=1), "Interval"),
        (lambda: "l2", "must be a SquareSummable"),
    ],
)
def test_bad_statements_are_refused(pullback, message):
    with pytest.raises(w.ModelError, match=message):
        decide(SEQUENCE, pullback())


@pytest.mark.parametrize(
    "change",
    [
        lambda rule: replace(rule, pullback=replace(rule.pullback, values={"m": t.ZERO, "v": t.div(t.ONE, t.INDEX)})),
        lambda rule: replace(rule, test=SeriesTest(form=Gaussian(mean=t.ZERO, variance=t.at("v")))),
        lambda rule: replace(rule, test=replace(rule.test, compare={"m": t.ZERO, "v": t.power(t.INDEX, t.num(-3))})),
        lambda rule: SeriesDiverges(pullback=rule.pullback, test=rule.test, series=0, point=()),
        lambda rule: Improper(pullback=rule.pullback, size=2),
    ],
)
def test_the_kernel_refuses_an_altered_proof(change):
    theorem = decide(SEQUENCE, w.SquareSummable(x, m=0, v=1 / i**2)).theorem
    with pytest.raises(Unable):
        establish(theorem.spec, theorem.claim, change(theorem.rule))


def test_the_kernel_refuses_a_factor_that_vanishes():
    theorem = decide(EWENS, w.FinitelyMany(W)).theorem
    factor = t.mul(("gt", t.INDEX, t.ONE), ("eq", ("at", "k", t.INDEX), t.INDEX))
    rule = SeriesConverge(pullback=theorem.statement.pullback, test=SeriesTest(form=Independent(factors=(factor,))))
    with pytest.raises(Unable):
        establish(theorem.spec, theorem.claim, rule)
