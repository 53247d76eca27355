"""The squares (4.3) and (A.2), against enumeration and against models whose answer is known."""

import json
from fractions import Fraction
from itertools import product
from math import prod

import pytest
from sympy import Max, Rational, beta, exp, factorial, gamma, pi, sqrt
from verdicts import establish

from workbench import (
    Binary,
    Count,
    Family,
    Model,
    OneHot,
    Partitions,
    Positive,
    Prefixes,
    Real,
    Sample,
    Subsets,
    Unit,
    check,
    load,
    scalar,
)
from workbench.kernel.certificates import certify, replay
from workbench.kernel.failures import Unable
from workbench.rules.limits.projected_posteriors import IndependentStep, SameHyperparameters, SameLaw
from workbench.rules.limits.sufficiency import Factorisation, StatisticMerges
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD
from workbench.syntax.statements import Component


def hidden_chain(stay, right):
    """Hidden bits that repeat with probability `stay`, each reported correctly with probability `right`."""
    D = Prefixes()
    i, x, z = D.i, D.vector("x", Binary), D.vector("z", Binary)

    def agree(a, b, p):
        return Rational(p) * (1 - (a - b) ** 2) + (1 - Rational(p)) * (a - b) ** 2

    return Model(
        Family(x, D.prod(agree(x[i], z[i], right))), Family(z, D.prod(agree(z[i], z[i - 1], stay), start=2) / 2)
    )


def commutes_by_enumeration(stay, right):
    def first_bit(x):
        weight = {
            z: prod(stay if a == b else 1 - stay for a, b in zip(z, z[1:], strict=False))
            * prod(right if a == b else 1 - right for a, b in zip(x, z, strict=True))
            for z in product((0, 1), repeat=len(x))
        }
        return sum(w for z, w in weight.items() if z[0]) / sum(weight.values())

    return all(first_bit(x) == first_bit(x[:1]) for x in product((0, 1), repeat=3))


@pytest.mark.parametrize(("stay", "right"), [("1/2", "2/3"), ("3/4", "2/3"), ("1/5", "9/10")])
def test_posteriors_commute_where_enumeration_says_so(stay, right):
    stay, right = Fraction(stay), Fraction(right)
    obligation = check(hidden_chain(stay, right), seconds=0.5)["posterior.commutes"]
    assert obligation.verdict == ("proved" if commutes_by_enumeration(stay, right) else "refuted")
    assert replay(json.loads(json.dumps(certify(obligation.theorem, "chain")))).verdict == obligation.verdict


def test_a_failed_update_square_with_one_law_refutes_nothing():
    D = Subsets()
    i, data = D.i, Sample()
    x, p, a, b = D.vector("x", Binary), D.vector("p", Unit), D.vector("a", Positive), D.vector("b", Positive)
    c = scalar("c", Positive)  # only a*c matters, so the update may rescale c by the size
    model = Model(
        Family(x, D.prod(p[i] ** x[i] * (1 - p[i]) ** (1 - x[i]))),
        Family(p, D.prod(p[i] ** (a[i] * c - 1) * (1 - p[i]) ** (b[i] - 1) / beta(a[i] * c, b[i]))),
        {
            c: c * D.size**data.size,
            a[i]: (a[i] * c + data.sum(x[i])) / (c * D.size**data.size),
            b[i]: b[i] + data.sum(1 - x[i]),
        },
    )
    report = check(model, seconds=1)
    assert [report[c].verdict for c in ("update.conjugate", "update.projective", "posterior.commutes")] == [
        "proved",
        "refuted",
        "proved",
    ]
    square = {
        "prior": report["prior.projective"].theorem.rule,
        "conjugate": report["update.conjugate"].theorem.rule,
    }
    assert establish(model.spec, "posterior.commutes", SameLaw(**square)).verdict == "proved"
    with pytest.raises(Unable):
        establish(model.spec, "posterior.commutes", SameHyperparameters(**square))


def test_a_wrong_update_does_not_hide_the_true_posterior():
    report = check("dirichlet_update_as_printed")
    assert (report["posterior.commutes"].verdict, report["limit.conjugate"].verdict) == ("proved", "inapplicable")


@pytest.mark.parametrize("how", [SameHyperparameters, SameLaw, lambda **_: IndependentStep()])
def test_the_kernel_refuses_each_proof_for_coordinates_that_inform_each_other(how):
    report = check("erratum_a1")
    method = {
        "prior": report["prior.projective"].theorem.rule,
        "conjugate": report["update.conjugate"].theorem.rule,
    }
    with pytest.raises(Unable):
        establish(report.spec, "posterior.commutes", how(**method))


def white_noise_variance():
    D = Partitions()
    x, size, v = D.vector("x", Real), D.vector("volume", Positive), scalar("v", Positive)
    a, b = scalar("a", Positive), scalar("b", Positive)
    likelihood = Family(x, D.prod(exp(-(x[D.i] ** 2) / (2 * v * size[D.i])) / sqrt(2 * pi * v * size[D.i])))
    return Model(likelihood, Family(v, b**a * v ** (-a - 1) * exp(-b / v) / gamma(a)))


def poisson_rate():
    D = Partitions()
    x, size, rate = D.vector("x", Count), D.vector("volume", Positive), scalar("rate", Positive)
    mean, a = rate * size[D.i], scalar("a", Positive)
    likelihood = Family(x, D.prod(mean ** x[D.i] * exp(-mean) / factorial(x[D.i])))
    return Model(likelihood, Family(rate, rate ** (a - 1) * exp(-rate) / gamma(a)))


def frechet_maxima():
    D = Partitions()
    x, a = D.vector("x", Positive, merge=Max), D.vector("a", Positive)
    return Model(Family(x, D.prod(a[D.i] * exp(-a[D.i] / x[D.i]) / x[D.i] ** 2)))


@pytest.mark.parametrize(
    ("build", "verdict"),
    [(white_noise_variance, "refuted"), (poisson_rate, "proved"), (frechet_maxima, "proved")],
    ids=["a sum of squares forgets the signs", "the total count survives a merge", "1/x determines x"],
)
def test_the_square_of_the_statistic(build, verdict):
    report = check(build(), seconds=0.5)
    assert report["statistic.sufficient"].theorem.verdict == "proved"
    assert report["statistic.projective"].theorem.verdict == verdict


def test_the_kernel_refuses_a_statistic_that_is_not_sufficient():
    x, theta = (("at", name, t.INDEX) for name in ("x", "theta"))
    statistic = (Component(theta, t.mul(x, x), 1),)
    rules = Factorisation(statistic=statistic), StatisticMerges(statistic=statistic, merges=(ADD,))
    for rule in rules:
        with pytest.raises(Unable, match="two sides"):
            establish(load("gaussian_sequence").spec, rule.claims[0], rule)


def test_no_statistic_at_all_does_not_suffice_for_a_one_hot_parameter():
    D = Subsets()
    x, z = D.vector("x", Real), D.vector("z", OneHot)
    model = Model(Family(x, D.prod(exp(-((x[D.i] - z[D.i]) ** 2) / 2) / sqrt(2 * pi))), Family(z, 1 / D.size))
    with pytest.raises(Unable):
        establish(model.spec, "statistic.sufficient", Factorisation(statistic=()))
