"""A second check of one model, gamma_poisson, written by hand in ball arithmetic.

It is the least that a second route can cost: it knows the model, draws no value at an end of a domain, and tests
only five claims. The sizes are those of the second checker's trials on that model.
"""

from math import prod
from random import Random

from flint import arb, ctx

SUM_SIZES = [1] * 11 + [2] * 11 + [3] * 5 + [4] * 4 + [5] * 3
INTEGRAL_SIZES = [2, 2, 2, 2, 3, 3, 3, 4, 4, 5]
STEP = 0.125
rng = Random(0)


def positive():
    return arb(rng.uniform(0.5, 3.5))


def poisson(x, theta):
    return theta**x * (-theta).exp() * arb(x + 1).rgamma()


def gamma_density(a, b):
    constant = b**a * a.rgamma()
    return lambda theta: constant * theta ** (a - 1) * (-b * theta).exp()


def require_equal(left, right):
    if not abs(left / right - 1) < 1e-6:
        raise AssertionError(f"{left} is not {right}")


def likelihood_is_normalized(size):
    thetas = [positive() for _ in range(size)]
    require_equal(prod(sum(poisson(x, theta) for x in range(24)) for theta in thetas), 1)


def likelihood_is_projective(size):
    *kept, first, second = (positive() for _ in range(size))
    for _ in range(4):
        rest, union = prod(poisson(rng.randint(0, 4), theta) for theta in kept), rng.randint(0, 4)
        marginal = sum(poisson(x, first) * poisson(union - x, second) for x in range(union + 1))
        require_equal(rest * marginal, rest * poisson(union, first + second))


def prior_is_normalized(size, nodes):
    b = positive()
    densities = [gamma_density(positive(), b) for _ in range(size)]
    require_equal(prod(sum(density(theta) * weight for theta, weight in nodes) for density in densities), 1)


def prior_is_projective(size, nodes):
    b, union, first, second = (positive() for _ in range(4))
    rest = prod(gamma_density(positive(), b)(positive()) for _ in range(size - 2))
    left, right = gamma_density(first, b), gamma_density(second, b)
    parts = ((union / (1 + odds), odds, weight) for odds, weight in nodes)
    marginal = sum(left(part * odds) * right(part) * part / (1 + odds) * weight for part, odds, weight in parts)
    require_equal(rest * marginal, rest * gamma_density(first + second, b)(union))


def update_is_conjugate(size):
    b, shapes = positive(), [positive() for _ in range(size)]
    counts = [(rng.randint(0, 4), rng.randint(0, 4)) for _ in range(size)]

    def posterior_over_claimed(a, xs):
        theta = positive()
        posterior = gamma_density(a, b)(theta) * prod(poisson(x, theta) for x in xs)
        return posterior / gamma_density(a + sum(xs), b + len(xs))(theta)

    first, *others = (prod(map(posterior_over_claimed, shapes, counts)) for _ in range(3))
    for other in others:
        require_equal(first, other)


def check_by_hand():
    with ctx.workprec(192):
        turns = [arb(k * STEP).sinh_cosh() for k in range(-34, 35)]
        nodes = [(sinh.exp(), sinh.exp() * cosh * STEP) for sinh, cosh in turns]  # of a rule for the half line
        for size in SUM_SIZES:
            likelihood_is_normalized(size)
            likelihood_is_projective(max(size, 2))
            update_is_conjugate(size)
        for size in INTEGRAL_SIZES:
            prior_is_normalized(size, nodes)
            prior_is_projective(size, nodes)
