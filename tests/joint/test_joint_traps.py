"""Joint models that are built to get a false proof out of one reduction."""

import math

import pytest
from sympy import Eq, Interval, Max, Min, Piecewise, Range, Rational, exp, gamma

from workbench import (
    Binary,
    Binomial,
    Conditional,
    Count,
    Expectation,
    Family,
    Gamma,
    Joint,
    Marginal,
    ModelError,
    Plate,
    Positive,
    Seating,
    Unit,
    WithAtoms,
    check,
    scalar,
)
from workbench.report.terminal import report_text

N, K, T = Plate("N"), Plate("K"), Plate("T", ordered=True)
a, z = scalar("a", Positive), N.partition("z")
B = z.blocks
RESTAURANT = Family(z, gamma(a) / gamma(a + N.size) * B.prod(a * gamma(z.sizes[B.i])))


def test_a_subscript_that_reads_the_drawn_value_is_no_parameter():
    """Each entry has the mass s[c] + 1 - s[d]."""
    s, x = K.vector("s", Unit), N.vector("x", Binary)
    chance = s[Piecewise((scalar("c", K), Eq(x[N.i], 1)), (scalar("d", K), True))]
    model = Joint(Family(x, N.prod(chance ** x[N.i] * (1 - chance) ** (1 - x[N.i]))), observed=[x])
    assert check(model, seconds=0.3)["joint.normalized"].verdict != "proved"


@pytest.mark.parametrize(
    ("domain", "density"),
    [
        (Interval(B.size, B.size + 1000), lambda blocks: Rational(1, 1000)),
        (Interval(0, Min(1, 30 / B.size)), lambda blocks: Max(1, blocks / 30)),
    ],
)
def test_a_domain_that_counts_the_blocks_moves_with_the_partition(domain, density):
    """Near the end of its domain, u forbids a new block."""
    u = scalar("u", domain)
    claims = {
        "seating": Seating(z, lambda r, b: z.sizes[b] * density(B.size), lambda r: a * density(B.size + 1)),
        "marginal": Marginal([z], Rational(1, 1000)),
    }
    report = check(Joint(RESTAURANT, Family(u, density(B.size)), observed=[u], claims=claims), seconds=0.3)
    assert "proved" not in (report["claim.seating"].verdict, report["claim.marginal"].verdict)


def test_a_limit_that_strays_only_on_a_long_plate_is_refused():
    x = T.vector("x", Binary)
    with pytest.raises(ModelError, match="size 49"):
        claim = Expectation(T.sum(1, start=50, stop=T.size + 1), Max(T.size - 49, 0))
        Joint(Family(x, T.prod(Rational(1, 2))), claims={"count": claim})


def test_a_domain_is_not_taken_as_declared_where_the_claim_moves_it():
    """Given y, the top is at least y. Each claim would hold if it were not."""
    top, share = scalar("top", Positive), scalar("share", Unit)
    y = scalar("y", Interval.open(0, top))
    families = Family(share, 1), Family(top, share**2 * top * exp(-share * top)), Family(y, 1 / top)
    claims = {
        "top": Conditional(top, exp(-share * top), normalize=True),
        "share": Conditional(share, share, without=[top], normalize=True),
    }
    report = check(Joint(*families, observed=[y], claims=claims), seconds=0.3)
    assert "proved" not in (report["claim.top"].verdict, report["claim.share"].verdict)


def test_an_atom_counts_in_the_domain_of_another_variable():
    """At x = 0 and y > 1000, which has the probability 1/2002, the rate is 1 + 2*seen, and not the claimed 1 + seen."""
    x, rate, seen = scalar("x", WithAtoms(Unit, 0)), scalar("rate", Positive), scalar("seen", Positive)
    top = Piecewise((1001, Eq(x, 0)), (1000, True))
    y = scalar("y", Interval.open(0, top))
    scale = Piecewise((2, y > 1000), (1, True)) + x
    laws = Family(x, Rational(1, 2)), Family(y, 1 / top), Family(rate, exp(-rate))
    claim = Conditional(rate, Gamma(rate, 2, rate=1 + (1 + x) * seen))
    likelihood = Family(seen, scale * rate * exp(-scale * rate * seen))
    model = Joint(*laws, likelihood, observed=[x, y, seen], claims={"wrong": claim})
    assert check(model)["claim.wrong"].verdict != "proved"


def test_a_witness_against_a_claim_that_is_0_somewhere_gives_the_ratio_that_it_names():
    x = scalar("x", Positive)
    claim = Conditional(x, Piecewise((exp(-x), x > 1), (0, True)), normalize=True)
    report = check(Joint(Family(x, exp(-x)), claims={"wrong": claim}))
    witness = report["claim.wrong"].theorem.finding
    (_, start), (_, end) = *witness.point, *witness.other
    assert float(witness.sides[0]) == pytest.approx(math.exp(start[1] / start[2] - end[1] / end[2]), rel=1e-5)


def test_a_mass_that_is_only_known_not_to_be_1_can_be_printed():
    m = N.vector("m", Count)
    y = N.vector("y", Range(0, Min(m[N.i], 50) + 1))
    report = check(Joint(Family(y, N.prod(Binomial(y[N.i], m[N.i], scalar("w", Unit))))))
    assert report["joint.normalized"].verdict == "refuted"
    assert "other than 1" in report_text(report)
