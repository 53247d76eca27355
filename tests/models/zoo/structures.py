"""Models on trees, graphs and rankings, and with a covariance of sites."""

from models.zoo.parts import beta_density, joint_normal, n, register, scalars, total, with_beta_prior, with_gamma_prior
from sympy import Abs, beta, exp, factorial

from workbench import Binary, Count, Family, Graphs, Model, Positive, Rankings, Real, Subsets, Trees, Unit, dot, scalar


@register
def polya_tree():
    D = Trees()
    i, x, p, a, b = D.i, D.path("x"), D.vector("p", Unit), D.vector("a", Positive), D.vector("b", Positive)
    left, right = D.turns(x)
    likelihood = Family(x, D.prod(p[i] ** left * (1 - p[i]) ** right))
    update = {a[i]: a[i] + total(left), b[i]: b[i] + total(x[i] * (x[i] - 1) / 2)}
    return Model(likelihood, Family(p, D.prod(beta_density(p[i], a[i], b[i]))), update)


@register
def random_graph():
    D = Graphs()
    i, x, p = D.i, D.vector("x", Binary), scalar("p", Unit)
    edges = D.sum(x[i])
    density = D.prod(p ** x[i] * (1 - p) ** (1 - x[i]))
    return with_beta_prior(x, p, density, edges, D.order * (D.order - 1) / 2 - edges)


@register
def graph_by_pairs():
    D = Graphs()
    i, x, p, a, b = D.i, D.vector("x", Binary), D.vector("p", Unit), D.vector("a", Positive), D.vector("b", Positive)
    likelihood = Family(x, D.prod(p[i] ** x[i] * (1 - p[i]) ** (1 - x[i])))
    update = {a[i]: a[i] + total(x[i]), b[i]: b[i] + total(1 - x[i])}
    return Model(likelihood, Family(p, D.prod(beta_density(p[i], a[i], b[i]))), update)


@register
def ranking_by_insertion():
    """Each item passes a binomial number of the earlier ones."""
    D = Rankings()
    i, r, p = D.i, D.ranking("r"), scalar("p", Unit)
    density = D.prod(p ** r[i] * (1 - p) ** (i - 1 - r[i]) / (i * beta(r[i] + 1, i - r[i])))
    return with_beta_prior(r, p, density, D.inversions(r), D.sum(i - 1 - r[i]))


@register
def scale_of_a_field():
    D = Subsets()
    x, zero, site, (tau, reach) = *(D.vector(name, Real) for name in ("x", "zero", "site")), scalars("tau reach")
    K = D.covariance(lambda u, v: exp(-Abs(u - v) / reach), site, nugget=reach / 10)
    return with_gamma_prior(
        x,
        tau,
        joint_normal(D, x, zero, K / tau),
        n * D.size / 2,
        total(D.sum(dot(x - zero, K**-1 * (x - zero)) / D.size)) / 2,
    )


@register
def weighted_multigraph():
    D = Graphs()
    (u, v), i, x, w, rate = D.ends, D.i, D.vector("x", Count), D.vertices("w", Positive), scalar("rate", Positive)
    exposure = w[u] ** 2 * w[v]
    density = D.prod((rate * exposure) ** x[i] * exp(-rate * exposure) / factorial(x[i]))
    return with_gamma_prior(x, rate, density, total(D.sum(x[i])), total(D.sum(exposure)))
