import mpmath
import pytest
import sympy as sp
from sympy import exp, gamma, log, oo
from verdicts import establish

from systems.deciding import decided, judged, verdicts
from workbench import (
    Binary,
    Count,
    Family,
    Laplace,
    Levy,
    Model,
    ModelError,
    Partitions,
    Positive,
    Real,
    Sample,
    Subsets,
    Unit,
    scalar,
)  # fmt: skip
from workbench.kernel.failures import Unable
from workbench.language.rendering import Renderer
from workbench.rules.systems.intensities import NegativeIntensity
from workbench.syntax import terms as t

HALF_LINE = sp.Interval(0, oo)


def measure(system):
    D = system()
    return D, D.vector("x", HALF_LINE), D.vector("a", Positive)[D.i]


# A power s**(-1 - p) is a Levy density near 0 if p < 1, and at infinity if p > 0. Intensities must add under a merge.
@pytest.mark.parametrize(
    ("intensity", "normalized", "merges", "deletes"),
    [
        (lambda a, s, p, d: a * s ** (-1 - p), True, True, True),
        (lambda a, s, p, d: a * exp(-s) / s, True, True, True),
        (lambda a, s, p, d: a * s ** (-2 - p) * exp(-s), False, True, True),
        (lambda a, s, p, d: a * s ** (p - 1), False, True, True),
        (lambda a, s, p, d: a * exp(-s) / s**2, False, True, True),
        (lambda a, s, p, d: a * (1 - s) * exp(-s), False, True, True),
        (lambda a, s, p, d: a**2 * exp(-s) / s, True, False, True),
        (lambda a, s, p, d: exp(-a * s) / s, True, False, True),
        (lambda a, s, p, d: a * exp(-s) / (s * d), True, False, False),
    ],
)
def test_levy_densities(intensity, normalized, merges, deletes):
    for system, projective in ((Partitions, merges), (Subsets, deletes)):
        (D, x, a), s = measure(system), scalar("s", Positive)
        judged(Levy(x, s, intensity(a, s, scalar("p", Unit), D.size)), normalized, projective)


@pytest.mark.parametrize(
    ("transform", "normalized", "merges", "deletes"),
    [
        (lambda D, a, s, p: D.prod((1 + s / p) ** -a), True, True, True),
        (lambda D, a, s, p: exp(-D.sum(a * ((1 + s) ** p - 1) / p)), True, True, True),
        (lambda D, a, s, p: exp(-D.sum(a * s / (1 + s))), True, True, True),
        (lambda D, a, s, p: exp(-D.sum(a * (sp.sqrt(s) + log(1 + s)))), True, True, True),
        (lambda D, a, s, p: exp(-D.sum(a * s ** (1 + p))), False, True, True),
        (lambda D, a, s, p: exp(-D.sum(a * (1 + s) ** p)), False, True, False),
        (lambda D, a, s, p: exp(-D.sum((a * s) ** p)), True, False, True),
        (lambda D, a, s, p: D.prod(1 / (1 + a * s)), True, False, True),
    ],
)
def test_laplace_transforms(transform, normalized, merges, deletes):
    for system, projective in ((Partitions, merges), (Subsets, deletes)):
        D, x, a = measure(system)
        s = D.vector("s", HALF_LINE)
        judged(Laplace(x, s, transform(D, a, s[D.i], scalar("p", Unit))), normalized, projective)


def features(kind, update=None):
    """A model, with its intensity and likelihood as SymPy expressions."""
    (_, x, a), c = measure(Partitions), scalar("c", Positive)
    p, z = scalar("p", Positive if kind == "poisson" else Unit), scalar("z", Count if kind == "poisson" else Binary)
    intensity = {
        "beta": c * a * (1 - p) ** (c - 1) / p,
        "stable": a
        * gamma(1 + c)
        / (gamma(sp.S.Half) * gamma(c + sp.S.Half))
        * p ** -sp.S("3/2")
        * (1 - p) ** (c - sp.S.Half),
        "poisson": a * exp(-c * p) / p,
        "tilted": a * exp(-c * p) / p,
    }[kind]
    chance = p**z * exp(-p) / sp.factorial(z) if kind == "poisson" else p**z * (1 - p) ** (1 - z)
    values = {a: sp.S("3/2"), c: sp.S("7/4")}
    model = Model(Family(z, chance), Levy(x, p, intensity), update and update(a, c, Sample.size))
    return model, sp.lambdify(p, intensity.subs(values), "mpmath"), sp.lambdify((p, z), chance, "mpmath")


@pytest.mark.parametrize("kind", ["beta", "stable", "poisson"])
def test_the_predictive_rule_agrees_with_quadrature(kind):
    model, intensity, chance = features(kind)
    found, show, n, k = decided(model), Renderer(model.spec), 5, 2
    assert {obligation.verdict for obligation in found.values()} == {"proved"}

    def integral(weight):
        with mpmath.workdps(30):
            return mpmath.quad(
                lambda p: intensity(p) * weight(chance(p, 0), chance(p, 1)),
                [0, 1, mpmath.inf][: 2 + (kind == "poisson")],
            )

    def value(term):
        expression = show(term).replace(lambda e: isinstance(e, sp.Indexed), lambda _: sp.S("3/2"))
        return float(expression.subs({s: {"c": 1.75, "n": n, "k": k}[s.name] for s in expression.free_symbols}))

    rule = vars(found["update.predictive"].theorem.statement.prediction)
    assert value(rule["new"]) == pytest.approx(integral(lambda miss, hit: miss**n * (1 - miss)))
    if kind != "poisson":
        seen = [integral(lambda miss, hit, j=j: hit**j * miss ** (n - k)) for j in (k, k + 1)]
        assert value(rule["old"]) == pytest.approx(seen[1] / seen[0])


@pytest.mark.parametrize(
    ("update", "verdict"),
    [
        (lambda a, c, n: {c: c + n, a: a * c / (c + n)}, "proved"),
        (lambda a, c, n: {c: c + n}, "refuted"),
        (lambda a, c, n: {c: c + 1, a: a * c / (c + 1)}, "refuted"),
    ],
)
def test_a_claimed_update_must_match_the_intensity_exactly(update, verdict):
    assert verdicts(features("beta", update)[0])["update.conjugate"] == verdict


def test_a_family_that_thinning_leaves_is_refuted():
    assert verdicts(features("tilted")[0])["update.conjugate"] == "refuted"


def test_bad_measures_are_refused():
    (D, x, a), s = measure(Partitions), scalar("s", Positive)
    with pytest.raises(ModelError, match="Interval"):
        Levy(D.vector("y", Real), s, a * exp(-s))
    with pytest.raises(ModelError, match="from 0"):
        Levy(x, scalar("r", Real), a)
    with pytest.raises(ModelError, match="one coordinate"):
        Levy(x, s, D.sum(a) * exp(-s))
    with pytest.raises(ModelError, match="one count"):
        Model(Family(y := scalar("y", Positive), s * exp(-s * y)), Levy(x, s, a * exp(-s)))


def test_an_update_that_uses_the_counts_is_refused():
    (_, x, a), s, z, c = measure(Partitions), scalar("s", Unit), scalar("z", Binary), scalar("c", Positive)
    with pytest.raises(ModelError, match="unseen atoms"):
        Model(Family(z, s**z * (1 - s) ** (1 - z)), Levy(x, s, a * (1 - s) ** c / s), {c: c + Sample().sum(1 - z)})


def test_a_witness_needs_a_coordinate():
    """At size 0 no value is held to its domain."""
    (_, x, a), s = measure(Subsets), scalar("s", Positive)
    values = [(("at", "a", t.INDEX), t.MINUS_ONE), (("var", "s"), t.ONE)]
    for size in (0, 1):
        with pytest.raises(Unable):
            method = NegativeIntensity(size=size, point=values)
            establish(Levy(x, s, a * exp(-s)).spec, "family.normalized", method)
