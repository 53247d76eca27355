"""The reductions of the joint pack, held against enumeration, and against forged steps."""

from dataclasses import replace
from random import Random

import pytest
from flint import ctx
from sympy import KroneckerDelta as delta
from sympy import Max, Piecewise, exp, gamma, log

from workbench import Binary, Conditional, Family, Joint, Marginal, Plate, Positive, Simplex, array, check, scalar
from workbench.kernel.failures import Unable
from workbench.kernel.theorems import recheck
from workbench.prover.joint import small_worlds
from workbench.prover.joint.joint_search import JointProver
from workbench.prover.joint.shorter_spellings import normal_form
from workbench.prover.joint.tidy_terms import tidy
from workbench.rules.joint.lemmas import require_equal
from workbench.rules.joint.moving_domains import fixed
from workbench.rules.joint.worlds import BITS, World, differ
from workbench.syntax import terms as t

N, K, T, L = Plate("N"), Plate("K"), Plate("T", ordered=True), Plate("L", ordered=True)
n, k, s = N.i, K.i, T.i
x, w, p, y = N.vector("x", Positive), K.vector("w", Positive), K.vector("p", Simplex), T.vector("y", Positive)
z, up, on, e = N.vector("z", K), K.vector("up", K), N.vector("on", Binary), array("e", Positive, N, N)
rank, v, state = N.vector("rank", L), L.vector("v", Positive), T.vector("state", K)
r, j, c, a = scalar("r", N), scalar("j", K), scalar("c", T), scalar("a", Positive)
part = N.partition("part")
B = part.blocks


def term_of(formula):
    spec = Joint(Family(a, formula), Family(part, 1)).spec
    return fixed(spec).setting, spec.laws["of a"].density


def random_formula(random):
    """Nested sums and products of positive numbers, with labels, diagonals, shifts and limits."""

    def number(depth, items, labels, times):
        def item():
            return random.choice([*items, r])

        def label():
            return random.choice([*labels, j, z[item()], up[z[item()]], state[random.choice([*times, c])]])

        def inner(**more):
            return number(depth - 1, **{"items": items, "labels": labels, "times": times, **more})

        leaves = [
            lambda: x[item()],
            lambda: w[label()],
            lambda: p[label()],
            lambda: e[item(), item()],
            lambda: 1 + delta(label(), label()),
            lambda: 2 - delta(item(), item()) * on[item()],
            lambda: y[Max(random.choice([*times, c]) - 1, 1)],
            lambda: a + random.choice([*times, c]),
            lambda: v[rank[item()]] * L.prod(v[L.i], stop=rank[item()] - 1),
            lambda: part.sizes[part[item()]],
        ]
        kind, start = random.choice(["sum", "prod"]), random.choice([1, 2, c, c + 1])
        nodes = [
            lambda: 1 + getattr(N, kind)(lambda i: inner(items=[*items, i, i]), but=random.choice([None, item()])),
            lambda: getattr(K, kind)(lambda i: inner(labels=[*labels, i, i])),
            lambda: 1 + getattr(T, kind)(lambda i: inner(times=[*times, i, i]), start, random.choice([*times, T.size])),
            lambda: inner() * inner(),
            lambda: inner() ** delta(label(), label()),
            lambda: Piecewise((inner(), delta(label(), label()) > 0), (inner(), True)),
            lambda: gamma(a + N.sum(lambda i: delta(z[i], label()))) * inner(),
        ]
        return random.choice(nodes if depth else leaves)()

    return number(3, [], [], [])


@pytest.mark.parametrize("seed", range(60))
def test_rewriting_keeps_the_value(seed):
    setting, term = term_of(random_formula(Random(seed)))
    chance, names = small_worlds.Chance(seed), [variable.name for variable in setting.spec.variables]
    for other in filter(None, (tidy(term), normal_form(setting, term))):
        for _ in range(8):
            sizes = {plate.name: chance.randint(1, 3) for plate in setting.spec.plates}
            world = small_worlds.random_world(World(setting.spec, frozenset(), sizes, {}), names, chance)
            with ctx.workprec(BITS):
                assert not differ(world(term), world(other)), sizes


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        (N.prod(w[z[n]] ** x[n]), K.prod(w[k] ** N.sum(delta(z[n], k) * x[n])), True),
        (N.sum(w[up[z[n]]]), K.sum(w[k] * N.sum(delta(up[z[n]], k))), True),
        (N.sum(lambda i: N.sum(e[i, n])), N.sum(lambda i: N.sum(e[n, i])), True),
        (N.sum(lambda i: N.sum(e[i, n] * x[i])), N.sum(lambda i: N.sum(e[n, i] * x[i])), False),
        (N.sum(lambda i: N.sum(e[i, n], but=i)), N.sum(lambda i: N.sum(e[i, n])) - N.sum(e[n, n]), True),
        (N.prod(lambda i: N.prod(e[i, n], but=i)), N.prod(lambda i: N.prod(e[i, n])), False),
        (K.sum(p[k], but=j), 1 - p[j], True),
        (K.sum(Piecewise((1, N.sum(delta(z[n], k)) > 0), (0, True))), K.size, False),  # a component may be empty
        (B.sum(Piecewise((1, N.sum(delta(part[n], B.i)) > 0), (0, True))), B.size, True),  # and a block may not
        (Piecewise((1, N.sum(x[n], but=r) > 0), (0, True)), 1, False),  # a plate may have one element
        (Piecewise((1, p[j] < 1), (0, True)), 1, False),
        (T.sum(y[s - 1], start=2), T.sum(y[s]) - y[T.size], True),
        (T.sum(y[s - 1], start=2), T.sum(y[s], start=2), False),
        (T.sum(log(a + s - 1)), log(gamma(a + T.size) / gamma(a)), True),
        (T.sum(lambda i: T.sum(1, stop=i - 1)), T.size * (T.size - 1) / 2, True),
    ],
)
def test_identities(left, right, same):
    setting, gap = term_of(exp(left - right))
    if same:
        require_equal(setting, gap, t.ONE)
    else:
        with pytest.raises(Unable):
            require_equal(setting, gap, t.ONE)


def test_an_entry_that_occurs_twice_in_a_factor_is_not_integrated_alone():
    density = K.prod(exp(-w[k])) * N.prod(exp(-w[z[n]] * w[up[z[n]]]))
    assert check(Joint(Family(w, density), claims={"one": Marginal([w], 1)}))["claim.one"].verdict != "proved"


def test_a_forged_rest_may_not_use_the_entry():
    model = Joint(Family(x, N.prod(exp(-x[n]))), claims={"c": Conditional(x, lambda i: exp(-x[i]), normalize=True)})
    certificate = JointProver(model.spec, 3).prove("claim.c", model.spec.claims["c"]).certificate
    says = replace(certificate.rule.says, density=t.ONE)
    forged = replace(certificate.rule, says=says, rest=model.spec.density)
    for claim in ("claim.c", "derived.c"):
        with pytest.raises(Unable):
            recheck(replace(certificate, rule=forged, statement=replace(certificate.statement, claim=claim, says=says)))
