"""The register of models, and the densities that they share."""

from functools import cache
from types import ModuleType

from sympy import (
    beta,
    exp,
    gamma,
    pi,
    sqrt,
)

from workbench import (
    Family,
    Model,
    Positive,
    Sample,
    det,
    dot,
    multigamma,
    scalar,
    trace,
)
from workbench.codegen import module_source

ZOO = {}
data = Sample()
n, total = data.size, data.sum
CLAIMS = dict.fromkeys(["likelihood.projective", "prior.projective", "update.projective"], "proved")


def register(build):
    ZOO[build.__name__] = cache(build)
    return ZOO[build.__name__]


def compiled(source):
    module = ModuleType("generated")
    module.__file__, module.__source__ = "generated.py", source
    exec(source, module.__dict__)
    return module


@cache
def module_of(name):
    return compiled(module_source(ZOO[name]().spec, name, claims=CLAIMS))


def scalars(names, domain=Positive):
    return [scalar(name, domain) for name in names.split()]


def normal(x, mean, variance):
    return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def gamma_density(x, a, b):
    return b**a * x ** (a - 1) * exp(-b * x) / gamma(a)


def inverse_gamma(x, a, b):
    return b**a * x ** (-a - 1) * exp(-b / x) / gamma(a)


def beta_density(x, a, b):
    return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)


def joint_normal(D, x, mean, covariance):
    return exp(-dot(x - mean, covariance**-1 * (x - mean)) / 2) / sqrt((2 * pi) ** D.size * det(covariance))


def inverse_wishart(D, matrix, nu, scale):
    constant = det(scale) ** (nu / 2) / 2 ** (nu * D.size / 2) / multigamma(nu / 2, D.size)
    return constant * det(matrix) ** (-(nu + D.size + 1) / 2) * exp(-trace(scale * matrix**-1) / 2)


def with_beta_prior(x, p, density, successes, failures):
    a, b = scalars("a b")
    update = {a: a + total(successes), b: b + total(failures)}
    return Model(Family(x, density), Family(p, beta_density(p, a, b)), update)


def with_gamma_prior(x, rate, density, shape_gain, rate_gain):
    a, b = scalars("a b")
    return Model(Family(x, density), Family(rate, gamma_density(rate, a, b)), {a: a + shape_gain, b: b + rate_gain})
