from itertools import count, product

import pytest
import sympy as sp

from systems.deciding import certificate, decided, verdicts
from workbench import Family, Model, ModelError, Positive, System, Unit, check, scalar
from workbench.algebra.quoting import at_the_point, quote
from workbench.kernel.certificates import replay
from workbench.syntax import terms as t
from workbench.theory.study import study


def words(projector=lambda word, fine, coarse: word[:coarse], **options):
    return System(range(1, 4), lambda n: product((0, 1), repeat=n), projector, **options)


def tosses(D, chance=lambda p, n: p):
    x, p = D.point("x"), scalar("p", Unit)
    return Family(x, D.table(x, lambda w, n: chance(p, n) ** sum(w) * (1 - chance(p, n)) ** (n - sum(w)))), p


def with_beta_prior(likelihood, p):
    a, b = scalar("a", Positive), scalar("b", Positive)
    return Model(likelihood, Family(p, p ** (a - 1) * (1 - p) ** (b - 1) / sp.beta(a, b)))


def heads_and_words():
    D = System(
        ["heads", "word"], lambda i: range(3) if i == "heads" else product((0, 1), repeat=2), lambda w, *_: sum(w)
    )
    x, p = D.point("x"), scalar("p", Unit)
    mass = lambda k: p**k * (1 - p) ** (2 - k)  # noqa: E731
    table = D.table(x, lambda w, index: sp.binomial(2, w) * mass(w) if index == "heads" else mass(sum(w)))
    return with_beta_prior(Family(x, table), p)


def test_the_first_few_indices_give_bounded_and_all_of_them_proved():
    assert set(verdicts(tosses(words())[0]).values()) == {"bounded"}
    assert set(verdicts(tosses(words(complete=True))[0]).values()) == {"proved"}


def test_a_law_that_changes_with_the_index_is_refuted():
    found = verdicts(tosses(words(), lambda p, n: p / n)[0])
    assert (found["family.normalized"], found["family.projective"]) == ("bounded", "refuted")


@pytest.mark.parametrize("masses", [(sp.S.Half, sp.S(1) / 3), (sp.S(3) / 2, -sp.S.Half)])
def test_a_wrong_or_negative_mass_is_refuted(masses):
    D = System("ab", lambda _: (0, 1), lambda x, fine, coarse: x)
    x = D.point("x")
    assert verdicts(Family(x, D.table(x, lambda k, _: masses[k])))["family.normalized"] == "refuted"


def test_projectors_that_do_not_compose_are_refuted():
    D = words(lambda word, fine, coarse: word[::-1][:coarse])
    found = decided(tosses(D)[0])
    assert found["family.projective"].verdict == "bounded"
    assert found["projectors.compose"].reason == "(0, 0, 1) at 3 goes to (1,) at 1, but by way of 2 to (0,)"


def test_a_partial_order_is_checked_on_every_pair():
    D = System(
        [(0,), (1,), (0, 1)],
        lambda index: product((0, 1), repeat=len(index)),
        lambda x, fine, coarse: tuple(x[k] for k in coarse),
        below=lambda coarse, fine: set(coarse) <= set(fine),
        complete=True,
    )
    x = D.point("x")
    for second, verdict in ((sp.S.Half, "proved"), (sp.S(1) / 3, "refuted")):
        table = D.table(x, lambda w, index, q=second: (q if w[0] else 1 - q) if index == (1,) else sp.S.Half ** len(w))
        assert verdicts(Family(x, table))["family.projective"] == verdict


def test_updates_are_derived_at_each_index_and_compared():
    found = verdicts(with_beta_prior(*tosses(words(complete=True))))
    assert (found["update.conjugate"], found["update.projective"]) == ("proved", "refuted")
    assert verdicts(heads_and_words())["update.projective"] == "bounded"


def test_the_marginal_of_a_conjugate_model_need_not_be_conjugate():
    assert verdicts("erratum_a5_top")["update.conjugate"] == "proved"
    reason = decided("erratum_a5")["update.conjugate"].reason
    assert reason == "at the index “any”, the posterior is not in the prior's family"
    t, a, b = sp.symbols("t a b")
    moments = [sp.integrate(t**k * 3 * t * (2 - t) / 2, (t, 0, 1)) for k in (1, 2, 3)]
    beta = [sp.expand_func(sp.rf(a, k) / sp.rf(a + b, k)) for k in (1, 2, 3)]
    (fit,) = sp.solve([beta[0] - moments[0], beta[1] - moments[1]], [a, b], dict=True)
    assert (moments[2], beta[2].subs(fit)) == (sp.Rational(7, 20), sp.Rational(657, 1880))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: words(lambda word, fine, coarse: word), "no point at"),
        (lambda: System(count(), range, min), "at most 64 indices"),
        (lambda: System("ab", lambda _: count(), min), "at most 20000 points"),
        (lambda: words(lambda word, fine, coarse: list(word[:coarse])), "no point at"),
        (lambda: System("ab", lambda _: ([0], [1]), min), "hashable"),
        (lambda: System("ab", lambda _: (0, 0), min), "twice"),
        (lambda: tosses(words(below=lambda coarse, fine: fine == coarse + 1)), "not transitive"),
        (lambda: tosses(words(below=lambda coarse, fine: coarse == 1)), "not directed"),
        (lambda: Family(x := words().point("x"), x), "through D.table"),
    ],
)
def test_a_bad_system_is_refused(build, message):
    with pytest.raises(ModelError, match=message):
        build()


def test_the_posterior_commutes_only_if_the_projection_keeps_what_is_sufficient():
    witness = check(with_beta_prior(*tosses(words(complete=True))))["posterior.commutes"].theorem
    assert replay(certificate(witness)).verdict == "refuted"
    values, shown = (
        {term[0]: sp.Rational(*value[1:]) for term, value in witness.finding.point if "p" in t.walk(term)[-1]},
        vars(witness.steps[-1]),
    )
    last = int(witness.finding.at.strip("(),")[-1])
    odds = values["var"] / values["copy"] if last else (1 - values["var"]) / (1 - values["copy"])
    assert sp.Rational(*quote(at_the_point(shown["left"] / shown["right"]))[1:]) == odds
    prover = study(heads_and_words()).prover
    assert prover.first("posterior.commutes", prover.own_witnesses("posterior.commutes"), []) is None
