"""Standard families with their truth (model-labelled, from the textbook identities named in each key)."""

from sympy import (
    Abs,
    FiniteSet,
    Heaviside,
    Interval,
    KroneckerDelta,
    Max,
    Min,
    Piecewise,
    Range,
    Rational,
    S,
    besseli,
    besselk,
    beta,
    binomial,
    cos,
    cosh,
    erf,
    exp,
    factorial,
    gamma,
    log,
    loggamma,
    oo,
    pi,
    rf,
    sin,
    sqrt,
    zeta,
)  # fmt: skip

from workbench import (
    Binary,
    Count,
    Family,
    OneHot,
    Partitions,
    Permutations,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    Simplex,
    Subsets,
    Total,
    Unit,
    det,
    dot,
    multigamma,
    scalar,
    trace,
)  # fmt: skip

HALF = Rational(1, 2)
FAMILIES = {}  # name: (build, normalized, projective); None is not claimed


def normal(x, m, v):
    return exp(-((x - m) ** 2) / (2 * v)) / sqrt(2 * pi * v)


def independent(name, support, density, *domains, system=Subsets, normalized=True, projective=True, **options):
    """One factor a coordinate. A domain in a list is a scalar's; one in a tuple comes with its merge."""

    def build():
        D, parameters = system(), []
        for letter, domain in zip("abcd", domains, strict=False):
            arguments = domain if isinstance(domain, tuple) else (domain,)
            parameters.append(
                scalar(letter, domain[0]) if isinstance(domain, list) else D.vector(letter, *arguments)[D.i]
            )
        merge = {"merge": options["merge"]} if "merge" in options else {}
        x = D.vector("x", support(*parameters) if callable(support) else support, **merge)
        return Family(x, D.prod(density(x[D.i], *parameters)), normalize=options.get("normalize", False))

    FAMILIES[name] = (build, normalized, projective)


def blocks(name, *arguments, **options):
    independent(name, *arguments, system=Partitions, **options)


def joint(system, normalized=True, projective=True):
    def register(function):
        FAMILIES[function.__name__] = (lambda: function(D := system(), D.i), normalized, projective)

    return register


P, R, U = Positive, Real, Unit
independent("lognormal", P, lambda x, m, v: normal(log(x), m, v) / x, R, P)
independent("logit-normal", U, lambda x, m, v: normal(log(x / (1 - x)), m, v) / (x * (1 - x)), R, P)
independent("logistic", R, lambda x, m, s: exp(-(x - m) / s) / (s * (1 + exp(-(x - m) / s)) ** 2), R, P)
independent("gumbel", R, lambda x, m, s: exp(-(x - m) / s - exp(-(x - m) / s)) / s, R, P)
independent("gompertz", P, lambda x, a, b: a * b * exp(a + b * x - a * exp(b * x)), P, P)
independent("hyperbolic secant", R, lambda x: 1 / (2 * cosh(pi * x / 2)))
independent("laplace", R, lambda x, m, b: exp(-Abs(x - m) / b) / (2 * b), R, P)
independent(
    "asymmetric laplace", R, lambda x, a, b: a * b / (a + b) * Piecewise((exp(-a * x), x > 0), (exp(b * x), True)), P, P
)
independent(
    "generalized normal", R, lambda x, m, a, b: b * exp(-((Abs(x - m) / a) ** b)) / (2 * a * gamma(1 / b)), R, P, P
)
independent("skew normal", R, lambda x, a: normal(x, 0, 1) * (1 + erf(a * x / sqrt(2))), R)
independent("half normal", P, lambda x, v: 2 * normal(x, 0, v), P)
independent("folded normal", P, lambda x, m, v: normal(x, m, v) + normal(x, -m, v), R, P)
independent("truncated normal", P, lambda x, m: 2 * normal(x, m, 1) / (1 + erf(m / sqrt(2))), R)
independent("half cauchy", P, lambda x, s: 2 * s / (pi * (s**2 + x**2)), P)
independent(
    "student", R, lambda x, m, n: (1 + (x - m) ** 2 / n) ** (-(n + 1) / 2) / (sqrt(n) * beta(HALF, n / 2)), R, P
)
independent("rayleigh", P, lambda x, s: x / s**2 * exp(-(x**2) / (2 * s**2)), P)
independent("maxwell", P, lambda x, a: sqrt(2 / pi) * x**2 * exp(-(x**2) / (2 * a**2)) / a**3, P)
independent("nakagami", P, lambda x, m, w: 2 * m**m / (gamma(m) * w**m) * x ** (2 * m - 1) * exp(-m * x**2 / w), P, P)
independent("weibull", P, lambda x, k, s: k / s * (x / s) ** (k - 1) * exp(-((x / s) ** k)), P, P)
independent(
    "generalized gamma", P, lambda x, a, d, p: p / a**d * x ** (d - 1) * exp(-((x / a) ** p)) / gamma(d / p), P, P, P
)
independent("gamma by logs", P, lambda x, a, b: exp(a * log(b) - loggamma(a) + (a - 1) * log(x) - b * x), P, P)
independent("log-gamma", R, lambda x, a: exp(a * x - exp(x)) / gamma(a), P)
independent(
    "snedecor", P, lambda x, a, b: sqrt((a * x) ** a * b**b / (a * x + b) ** (a + b)) / (x * beta(a / 2, b / 2)), P, P
)
independent("burr", P, lambda x, c, k: c * k * x ** (c - 1) / (1 + x**c) ** (k + 1), P, P)
independent("log-logistic", P, lambda x, a, b: b / a * (x / a) ** (b - 1) / (1 + (x / a) ** b) ** 2, P, P)
independent("kumaraswamy", U, lambda x, a, b: a * b * x ** (a - 1) * (1 - x**a) ** (b - 1), P, P)
independent("exponentiated exponential", P, lambda x, a, b: a * b * exp(-b * x) * (1 - exp(-b * x)) ** (a - 1), P, P)
independent("lindley", P, lambda x, a: a**2 / (1 + a) * (1 + x) * exp(-a * x), P)
independent("hypoexponential", P, lambda x, a, d: a * (a + d) / d * (exp(-a * x) - exp(-(a + d) * x)), P, P)
independent(
    "generalized inverse gaussian",
    P,
    lambda x, a, b, p: (a / b) ** (p / 2) / (2 * besselk(p, sqrt(a * b))) * x ** (p - 1) * exp(-(a * x + b / x) / 2),
    P,
    P,
    R,
)
independent("wald", P, lambda x, m, k: sqrt(k / (2 * pi * x**3)) * exp(-k * (x - m) ** 2 / (2 * m**2 * x)), P, P)
independent(
    "birnbaum-saunders",
    P,
    lambda x, a: (sqrt(x) + 1 / sqrt(x)) / (2 * a * x) * normal((sqrt(x) - 1 / sqrt(x)) / a, 0, 1),
    P,
)
independent("generalized pareto", P, lambda x, s, k: (1 + k * x / s) ** (-1 / k - 1) / s, P, P)
independent("semicircle", lambda r: Interval(-r, r), lambda x, r: 2 * sqrt(r**2 - x**2) / (pi * r**2), P)
independent("arcsine", U, lambda x: 1 / (pi * sqrt(x * (1 - x))))
independent("epanechnikov", Interval(-1, 1), lambda x: 3 * (1 - x**2) / 4)
independent("triangle", R, lambda x, a: Max(0, 1 - Abs(x) / a) / a, P)
independent("uniform by steps", R, lambda x, a: Heaviside(x) * Heaviside(a - x) / a, P)
independent("log-uniform", lambda a: Interval(1, 1 + a), lambda x, a: 1 / (x * log(1 + a)), P)
independent(
    "truncated exponential", lambda a, b: Interval(0, b), lambda x, a, b: a * exp(-a * x) / (1 - exp(-a * b)), P, P
)
independent("continuous bernoulli", U, lambda x, p: p**x * (1 - p) ** (1 - x), U, normalize=True)
independent("cardioid", Interval(0, 2 * pi), lambda x, m, r: (1 + r * cos(x - m)) / (2 * pi), R, U)
independent(
    "wrapped cauchy", Interval(-pi, pi), lambda x, m, r: (1 - r**2) / (2 * pi * (1 + r**2 - 2 * r * cos(x - m))), R, U
)
independent("sine", Interval(0, pi), lambda x: sin(x) / 2)
independent("raised cosine", Interval(-1, 1), lambda x: (1 + cos(pi * x)) / 2)
independent("normal mixture", R, lambda x, w, m, v: w * normal(x, m, v) + (1 - w) * normal(x, 0, 1), U, R, P)
independent("normal times square", R, lambda x, m: (x - m) ** 2 * normal(x, m, 1), R)
independent("quartic well", R, lambda x, a: exp(-(x**4) - a * x**2), R, normalize=True)
independent("quartic rational", R, lambda x: sqrt(2) / (pi * (1 + x**4)))
independent("minus log", U, lambda x: -log(x))
independent("unit gamma", U, lambda x, a, b: b**a / gamma(a) * x ** (b - 1) * (-log(x)) ** (a - 1), P, P)
independent("rice", P, lambda x, m: x * exp(-(x**2 + m**2) / 2) * besseli(0, x * m), P)
independent("variance gamma", R, lambda x: besselk(0, Abs(x)) / pi)
independent("heavy tail", P, lambda x, a: (1 + x) ** -a, P, normalize=True, normalized=False, projective=None)
independent(
    "wrong normal constant",
    R,
    lambda x, v: exp(-(x**2) / (2 * v)) / sqrt(2 * pi) / v,
    P,
    normalized=False,
    projective=False,
)
independent(
    "quartic with a normal's constant", R, lambda x: exp(-(x**4)) / sqrt(pi), normalized=False, projective=False
)
independent("negative lobe", Interval(-1, 1), lambda x, a: (1 + a * x) / 2, R, normalized=False)
independent("bernoulli as a sum", Binary, lambda x, p: p * x + (1 - p) * (1 - x), Interval(0, 1))
independent("bernoulli with closed ends", Binary, lambda x, p: p**x * (1 - p) ** (1 - x), Interval(0, 1))
independent("spins", FiniteSet(-1, 1), lambda x, h: exp(h * x) / (2 * cosh(h)), R)
independent("discrete uniform", lambda n: Range(1, n + 1), lambda x, n: 1 / n, S.Naturals)
independent("discrete triangle", lambda n: Range(1, n + 1), lambda x, n: 2 * x / (n * (n + 1)), S.Naturals)
independent("geometric from one", S.Naturals, lambda x, p: p * (1 - p) ** (x - 1), U)
independent("truncated geometric", lambda n, q: Range(0, n), lambda x, n, q: q**x * (1 - q) / (1 - q**n), S.Naturals, U)
independent("two-sided geometric", S.Integers, lambda x, q: (1 - q) / (1 + q) * q ** Abs(x), U)
independent("logarithmic", S.Naturals, lambda x, p: -(p**x) / (x * log(1 - p)), U)
independent("zero-truncated poisson", S.Naturals, lambda x, a: a**x / (factorial(x) * (exp(a) - 1)), P)
independent(
    "zero-inflated poisson",
    Count,
    lambda x, w, a: w * KroneckerDelta(x, 0) + (1 - w) * a**x * exp(-a) / factorial(x),
    U,
    P,
)
independent("size-biased poisson", Count, lambda x, a: x * a ** (x - 1) * exp(-a) / factorial(x), P)
independent("poisson-lindley", Count, lambda x, a: a**2 * (a + 2 + x) / (a + 1) ** (x + 3), P)
independent("conway-maxwell", Count, lambda x, a, v: a**x / factorial(x) ** v, P, P, normalize=True)
independent("zipf", S.Naturals, lambda x, s: x**-s / zeta(s), Interval.open(1, oo))
independent("yule-simon", S.Naturals, lambda x, r: r * beta(x, r + 1), P)
independent("sibuya", S.Naturals, lambda x, a: a * gamma(x - a) / (gamma(1 - a) * factorial(x)), U)
independent("reciprocal pronic", S.Naturals, lambda x: 1 / (x * (x + 1)))
independent(
    "beta negative binomial",
    Count,
    lambda x, r, a, b: rf(r, x) / factorial(x) * beta(a + r, b + x) / beta(a, b),
    P,
    P,
    P,
)
independent(
    "beta-binomial",
    lambda n, a, b: Range(0, n + 1),
    lambda x, n, a, b: binomial(n, x) * beta(x + a, n - x + b) / beta(a, b),
    Count,
    P,
    P,
)
independent("binomial on all counts", Count, lambda x, n, p: binomial(n, x) * p**x * (1 - p) ** (n - x), Count, U)
independent(
    "hypergeometric",
    lambda n, a, b: Range(0, n + 1),
    lambda x, n, a, b: binomial(a, x) * binomial(n + b, n - x) / binomial(a + n + b, n),
    Count,
    Count,
    Count,
)
independent("discrete weibull", Count, lambda x, q, b: q ** (x**b) - q ** ((x + 1) ** b), U, P)
independent("borel", S.Naturals, lambda x, m: exp(-m * x) * (m * x) ** (x - 1) / factorial(x), U)
independent("discrete gaussian", S.Integers, lambda x, v: exp(-(x**2) / v), P, normalize=True)
independent("harmonic series", S.Naturals, lambda x: 1 / x, normalize=True, normalized=False, projective=None)

blocks("brownian increments", R, normal, R, P)
blocks("deviations in quadrature", R, lambda x, s: normal(x, 0, s**2), (P, lambda u, v: sqrt(u**2 + v**2)))
blocks("deviations added", R, lambda x, s: normal(x, 0, s**2), P, projective=False)
blocks("precisions", R, lambda x, p: normal(x, 0, 1 / p), (P, lambda u, v: 1 / (1 / u + 1 / v)))
blocks("log rates", Count, lambda x, h: exp(h * x - exp(h)) / factorial(x), (R, lambda u, v: log(exp(u) + exp(v))))
blocks("cauchy process", R, lambda x, m, s: s / (pi * (s**2 + (x - m) ** 2)), R, P)
blocks("chi-square", P, lambda x, k: x ** (k / 2 - 1) * exp(-x / 2) / (2 ** (k / 2) * gamma(k / 2)), P)
blocks("erlang", P, lambda x, k, b: b**k * x ** (k - 1) * exp(-b * x) / factorial(k - 1), S.Naturals, [P])
blocks("negative binomial process", Count, lambda x, r, p: binomial(x + r - 1, x) * p**x * (1 - p) ** r, P, [U])
blocks(
    "pascal",
    lambda r, p: Range(r, oo),
    lambda x, r, p: binomial(x - 1, r - 1) * p**r * (1 - p) ** (x - r),
    S.Naturals,
    [U],
)
blocks(
    "generalized poisson", Count, lambda x, a, c: a * (a + c * x) ** (x - 1) * exp(-a - c * x) / factorial(x), P, [U]
)
blocks("skellam", S.Integers, lambda x, a, b: exp(-a - b) * (a / b) ** (x / 2) * besseli(Abs(x), 2 * sqrt(a * b)), P, P)
independent(
    "noncentral chi-square",
    P,
    lambda x, k, c: exp(-(x + c) / 2) * (x / c) ** (k / 4 - HALF) * besseli(k / 2 - 1, sqrt(c * x)) / 2,
    P,
    P,
)
blocks("gumbel maxima", R, lambda x, w: w * exp(-x - w * exp(-x)), P, merge=Max)
blocks("gumbel locations", R, lambda x, m: exp(m - x - exp(m - x)), (R, lambda u, v: log(exp(u) + exp(v))), merge=Max)
blocks("weibull minima", P, lambda x, w, k: w * k * x ** (k - 1) * exp(-w * x**k), P, [P], merge=Min)
blocks("power maxima", U, lambda x, a: a * x ** (a - 1), P, merge=Max)
blocks("pareto minima", Interval.open(1, oo), lambda x, a: a * x ** (-a - 1), P, merge=Min)
blocks("geometric minima", Count, lambda x, q: (1 - q) * q**x, (U, lambda u, v: u * v), merge=Min)
blocks("noisy or", Binary, lambda x, p: p**x * (1 - p) ** (1 - x), (U, lambda u, v: u + v - u * v), merge=Max)
blocks("occupied blocks", Binary, lambda x, w: (1 - exp(-w)) ** x * exp(-w * (1 - x)), P, merge=Max)
blocks("exponential maxima", P, lambda x, a: a * exp(-a * x), P, merge=Max, projective=False)
blocks("exponential sums", P, lambda x, m: exp(-x / m) / m, P, projective=False)
blocks("uniform sums", lambda a: Interval(0, a), lambda x, a: 1 / a, P, projective=False)
blocks("lognormal sums", P, lambda x, m: normal(log(x), m, 1) / x, R, projective=False)
blocks("inverse gamma sums", P, lambda x, a: x ** (-a - 1) * exp(-1 / x) / gamma(a), P, projective=False)
blocks("student sums", R, lambda x, s: 2 * s**3 / (pi * (s**2 + x**2) ** 2), P, projective=False)
blocks("logistic sums", R, lambda x, m: exp(m - x) / (1 + exp(m - x)) ** 2, R, projective=False)
blocks("beta sums", U, lambda x, a: a * x ** (a - 1), P, projective=False)
blocks("weibull sums", P, lambda x, w, k: w * k * x ** (k - 1) * exp(-w * x**k), P, [P], projective=False)
blocks("zero-truncated sums", S.Naturals, lambda x, a: a**x / (factorial(x) * (exp(a) - 1)), P, projective=False)


@joint(Partitions)
def multinomial_by_delta(D, i):
    x, p, n = D.vector("x", Count), D.vector("p", Simplex), scalar("n", Count)
    return Family(x, KroneckerDelta(D.sum(x[i]), n) * factorial(n) * D.prod(p[i] ** x[i] / factorial(x[i])))


@joint(Partitions)
def dirichlet_multinomial(D, i):
    n, a = scalar("n", Count), D.vector("a", P)
    x = D.vector("x", Total(n))
    return Family(x, factorial(n) / rf(D.sum(a[i]), n) * D.prod(rf(a[i], x[i]) / factorial(x[i])))


@joint(Partitions)
def multivariate_hypergeometric(D, i):
    k = D.vector("k", Count)
    x, n = D.vector("x", Range(0, k[i] + 1)), scalar("n", Range(0, D.sum(k[i]) + 1))
    return Family(x, KroneckerDelta(D.sum(x[i]), n) * D.prod(binomial(k[i], x[i])) / binomial(D.sum(k[i]), n))


@joint(Partitions)
def categorical_by_weights(D, i):
    x, w = D.vector("x", OneHot), D.vector("w", P)
    return Family(x, D.prod((w[i] / D.sum(w[i])) ** x[i]))


@joint(Partitions, projective=False)
def softmax_with_added_logits(D, i):
    x, w = D.vector("x", OneHot), D.vector("w", R)
    return Family(x, exp(D.sum(x[i] * w[i])) / D.sum(exp(w[i])))


@joint(Partitions, projective=False)
def symmetric_dirichlet(D, i):
    x, a = D.vector("x", Simplex), scalar("a", P)
    return Family(x, gamma(a * D.size) / gamma(a) ** D.size * D.prod(x[i] ** (a - 1)))


@joint(Partitions, projective=False)
def flat_dirichlet(D, i):
    return Family(D.vector("x", Simplex), factorial(D.size - 1))


@joint(Partitions, projective=False)
def dirichlet_with_shifted_exponents(D, i):
    x, a = D.vector("x", Simplex), D.vector("a", P)
    return Family(x, D.prod(x[i] ** a[i]), normalize=True)


@joint(Subsets, projective=False)
def dirichlet_on_subsets(D, i):
    x, a = D.vector("x", Simplex), D.vector("a", P)
    return Family(x, gamma(D.sum(a[i])) * D.prod(x[i] ** (a[i] - 1) / gamma(a[i])))


@joint(Partitions)
def normalized_stable(D, i):
    x, a, n = D.vector("x", Simplex), D.vector("a", P), D.size
    return Family(
        x, gamma(n / 2) / pi ** (n / 2) * D.prod(a[i] * x[i] ** (-3 * HALF)) * D.sum(a[i] ** 2 / x[i]) ** (-n / 2)
    )


@joint(Partitions)
def liouville(D, i):
    x, a, b = D.vector("x", P), D.vector("a", P), scalar("b", P)
    total = D.sum(a[i]) + b
    return Family(x, gamma(total) / gamma(b) * D.prod(x[i] ** (a[i] - 1) / gamma(a[i])) / (1 + D.sum(x[i])) ** total)


@joint(Partitions)
def student_noise(D, i):
    x, v, nu, n = D.vector("x", R), D.vector("v", P), scalar("nu", P), D.size
    constant = gamma((nu + n) / 2) / gamma(nu / 2) / sqrt(D.prod(pi * nu * v[i]))
    return Family(x, constant * (1 + D.sum(x[i] ** 2 / v[i]) / nu) ** (-(nu + n) / 2))


@joint(Partitions)
def gamma_with_its_counts(D, i):
    w, k, a = D.vector("w", P), D.vector("k", Count), D.vector("a", P)
    return Family((w, k), D.prod(w[i] ** (a[i] + k[i] - 1) * exp(-2 * w[i]) / (gamma(a[i]) * factorial(k[i]))))


@joint(Partitions)
def mixture_of_poisson_processes(D, i):
    k, a, b, w = D.vector("k", Count), D.vector("a", P), D.vector("b", P), scalar("w", U)
    return Family(k, sum(c * D.prod(m[i] ** k[i] * exp(-m[i]) / factorial(k[i])) for c, m in ((w, a), (1 - w, b))))


@joint(Subsets)
def equicorrelated_normal(D, i):
    x, c, n = D.vector("x", R), scalar("c", P), D.size
    form = D.sum(x[i] ** 2) - c / (1 + n * c) * D.sum(x[i]) ** 2
    return Family(x, exp(-form / 2) / sqrt((2 * pi) ** n * (1 + n * c)))


@joint(Subsets)
def normal_with_a_nugget(D, i):
    x, K, v = D.vector("x", R), D.matrix("K", PositiveDefinite), scalar("v", P)
    C = K + v * D.eye
    return Family(x, exp(-dot(x, C**-1 * x) / 2) / sqrt(det(2 * pi * C)))


@joint(Subsets)
def factor_model(D, i):
    x, w, v = D.vector("x", R), D.vector("w", R), D.vector("v", P)
    C = D.diag(v) + w * w.T
    return Family(x, exp(-dot(x, C**-1 * x) / 2) / sqrt((2 * pi) ** D.size * det(C)))


@joint(Subsets)
def gaussian_kernel(D, i):
    x, m, K = D.vector("x", R), D.vector("m", R), D.matrix("K", PositiveDefinite)
    return Family(x, exp(-dot(x - m, K**-1 * (x - m)) / 2), normalize=True)


@joint(Subsets, projective=False)
def gaussian_in_natural_parameters(D, i):
    x, h, Q = D.vector("x", R), D.vector("h", R), D.matrix("Q", PositiveDefinite)
    return Family(x, exp(dot(h, x) - dot(x, Q * x) / 2), normalize=True)


@joint(Subsets)
def inverse_wishart(D, i):
    W, V, delta, n = D.matrix("W", PositiveDefinite), D.matrix("V", PositiveDefinite), scalar("delta", P), D.size
    nu = delta + n - 1
    constant = det(V) ** (nu / 2) / (2 ** (nu * n / 2) * multigamma(nu / 2, n))
    return Family(W, constant * det(W) ** (-(nu + n + 1) / 2) * exp(-trace(V * W**-1) / 2))


@joint(Subsets, projective=False)
def inverse_wishart_of_fixed_degrees(D, i):
    W, V = D.matrix("W", PositiveDefinite), D.matrix("V", PositiveDefinite)
    nu = scalar("nu", Interval.open(D.size - 1, oo))
    return Family(W, det(W) ** (-(nu + D.size + 1) / 2) * exp(-trace(V * W**-1) / 2), normalize=True)


@joint(Subsets)
def wishart(D, i):
    W, V, n = D.matrix("W", PositiveDefinite), D.matrix("V", PositiveDefinite), D.size
    nu = scalar("nu", Interval.open(n - 1, oo))
    constant = 2 ** (nu * n / 2) * det(V) ** (nu / 2) * multigamma(nu / 2, n)
    return Family(W, det(W) ** ((nu - n - 1) / 2) * exp(-trace(V**-1 * W) / 2) / constant)


@joint(Subsets)
def normal_gamma_with_one_precision(D, i):
    mu, tau, m, a = D.vector("mu", R), scalar("tau", P), D.vector("m", R), scalar("a", P)
    return Family((mu, tau), tau ** (a - 1) * exp(-tau) / gamma(a) * D.prod(normal(mu[i], m[i], 1 / tau)))


@joint(Subsets)
def multivariate_logistic(D, i):
    x = D.vector("x", R)
    return Family(x, factorial(D.size) * exp(-D.sum(x[i])) / (1 + D.sum(exp(-x[i]))) ** (D.size + 1))


@joint(Subsets)
def clayton_copula(D, i):
    x, a, n = D.vector("x", U), scalar("a", P), D.size
    return Family(x, a**n * rf(1 / a, n) * D.prod(x[i] ** (-a - 1)) * (1 - n + D.sum(x[i] ** -a)) ** (-1 / a - n))


@joint(Subsets)
def farlie_copula(D, i):
    x, a = D.vector("x", U), scalar("a", Interval(-1, 1))
    return Family(x, (1 + D.prod(1 + a * (1 - 2 * x[i]))) / 2)


@joint(Subsets, projective=False)
def curie_weiss(D, i):
    x, J = D.vector("x", FiniteSet(-1, 1)), scalar("J", P)
    return Family(x, exp(J * D.sum(x[i]) ** 2 / D.size), normalize=True)


@joint(Subsets, projective=False)
def sparse_features(D, i):
    x, a = D.vector("x", U), scalar("a", P)
    return Family(x, D.prod(a / D.size * x[i] ** (a / D.size - 1)))


@joint(Subsets, projective=False)
def radial_exponential(D, i):
    x = D.vector("x", P)
    return Family(x, D.sum(x[i]) * exp(-D.sum(x[i])) / D.size)


@joint(Subsets)
def laplace_succession(D, i):
    x = D.vector("x", Binary)
    return Family(x, 1 / ((D.size + 1) * binomial(D.size, D.sum(x[i]))))


@joint(Prefixes)
def ising_chain(D, i):
    x, J = D.vector("x", FiniteSet(-1, 1)), scalar("J", R)
    return Family(x, exp(J * D.sum(x[i] * x[i - 1], start=2)), normalize=True)


@joint(Prefixes)
def potts_chain(D, i):
    q, J = scalar("q", Range(2, oo)), scalar("J", R)
    x = D.vector("x", Range(0, q))
    return Family(x, D.prod(exp(J * KroneckerDelta(x[i], x[i - 1])) / (exp(J) + q - 1), start=2) / q)


@joint(Prefixes)
def second_order_autoregression(D, i):
    x, a, b = D.vector("x", R), scalar("a", R), scalar("b", R)
    start = normal(x[1], 0, 1) * D.prod(normal(x[i], 0, 1) ** KroneckerDelta(i, 2), start=2)
    return Family(x, start * D.prod(normal(x[i], a * x[i - 1] + b * x[i - 2], 1), start=3))


@joint(Prefixes)
def arch(D, i):
    x, a = D.vector("x", R), scalar("a", P)
    return Family(x, normal(x[1], 0, 1) * D.prod(normal(x[i], 0, 1 + a * x[i - 1] ** 2), start=2))


@joint(Prefixes)
def branching_with_immigration(D, i):
    x, a = D.vector("x", Count), scalar("a", P)
    rate = 1 + a * x[i - 1]
    return Family(x, exp(-1) / factorial(x[1]) * D.prod(rate ** x[i] * exp(-rate) / factorial(x[i]), start=2))


@joint(Prefixes)
def arrival_times(D, i):
    x, a = D.vector("x", lambda x: Interval.open(x[i - 1], oo), initial=0), scalar("a", P)
    return Family(x, a**D.size * exp(-a * x[D.size]))


@joint(Prefixes)
def arrival_times_by_steps(D, i):
    x, a = D.vector("x", P), scalar("a", P)
    return Family(x, a**D.size * exp(-a * x[D.size]) * D.prod(Heaviside(x[i] - x[i - 1]), start=2))


@joint(Prefixes)
def broken_sticks(D, i):
    x, a = D.vector("x", lambda x: Interval.open(0, 1 - D.sum(x[i], stop=i - 1))), scalar("a", P)
    return Family(x, a**D.size * (1 - D.sum(x[i])) ** (a - 1) / D.prod(1 - D.sum(x[i], stop=i - 1)))


@joint(Prefixes)
def urn_by_its_predictive(D, i):
    x, a, b = D.vector("x", Binary), scalar("a", P), scalar("b", P)
    p = (a + D.sum(x[i], stop=i - 1)) / (a + b + i - 1)
    return Family(x, D.prod(p ** x[i] * (1 - p) ** (1 - x[i])))


@joint(Prefixes)
def pitman_yor_sticks(D, i):
    x, d = D.vector("x", U), scalar("d", Interval.Ropen(0, 1))
    a = scalar("a", Interval.open(-d, oo))
    return Family(x, D.prod(x[i] ** -d * (1 - x[i]) ** (a + i * d - 1) / beta(1 - d, a + i * d)))


@joint(Prefixes)
def simple_random_walk(D, i):
    x, p = D.vector("x", S.Integers), scalar("p", U)

    def step(d):
        return p * KroneckerDelta(d, 1) + (1 - p) * KroneckerDelta(d, -1)

    return Family(x, step(x[1]) * D.prod(step(x[i] - x[i - 1]), start=2))


@joint(Prefixes, projective=False)
def brownian_motion_on_a_finer_grid(D, i):
    x = D.vector("x", R)
    return Family(x, normal(x[1], 0, 1 / D.size) * D.prod(normal(x[i], x[i - 1], 1 / D.size), start=2))


@joint(Prefixes, projective=False)
def periodic_ising_chain(D, i):
    x, J = D.vector("x", FiniteSet(-1, 1)), scalar("J", P)
    return Family(x, exp(J * (D.sum(x[i] * x[i - 1], start=2) + x[1] * x[D.size])), normalize=True)


@joint(Prefixes, projective=False)
def gaussian_field_with_a_mass(D, i):
    x = D.vector("x", R)
    return Family(x, exp(-D.sum(x[i] ** 2) / 2 - D.sum((x[i] - x[i - 1]) ** 2, start=2) / 2), normalize=True)


@joint(Permutations)
def uniform_permutations(D, i):
    return Family(D.permutation("k"), 1 / factorial(D.size))


@joint(Permutations)
def mallows_on_the_code(D, i):
    k, theta = D.permutation("k"), D.vector("theta", R)
    return Family(k, exp(-D.sum(theta[i] * (i - k[i]))), normalize=True)


@joint(Permutations)
def ewens_by_rising_factorial(D, i):
    k, a = D.permutation("k"), scalar("a", P)
    return Family(k, D.prod(Piecewise((a, k[i] >= i), (1, True))) / rf(a, D.size))


@joint(Permutations, projective=False)
def weight_by_number_of_cycles(D, i):
    k = D.permutation("k")
    return Family(k, D.sum(KroneckerDelta(k[i], i)), normalize=True)


@joint(Subsets, projective=False)
def spherical_exponential(D, i):
    x, n = D.vector("x", R), D.size
    return Family(x, gamma(n / 2) / (2 * pi ** (n / 2) * gamma(n)) * exp(-sqrt(dot(x, x))))


@joint(Subsets, projective=False)
def uniform_in_a_ball(D, i):
    x, n = D.vector("x", R), D.size
    return Family(x, gamma(n / 2 + 1) / pi ** (n / 2) * Heaviside(1 - D.sum(x[i] ** 2)))


@joint(Partitions)
def liouville_with_a_gamma_total(D, i):
    x, a, b = D.vector("x", P), D.vector("a", P), scalar("b", P)
    total = D.sum(x[i])
    return Family(x, D.prod(x[i] ** (a[i] - 1)) * total ** (b - D.sum(a[i])) * exp(-total), normalize=True)


@joint(Partitions, projective=False)
def bose_einstein(D, i):
    x, n = D.vector("x", Count), scalar("n", S.Naturals)
    return Family(x, KroneckerDelta(D.sum(x[i]), n) / binomial(n + D.size - 1, n))


@joint(Partitions, projective=False)
def equally_likely_blocks(D, i):
    x, n = D.vector("x", Count), scalar("n", S.Naturals)
    return Family(x, KroneckerDelta(D.sum(x[i]), n) * factorial(n) / D.size**n / D.prod(factorial(x[i])))


@joint(Subsets, normalized=False, projective=None)
def wishart_of_any_degrees(D, i):
    W, nu = D.matrix("W", PositiveDefinite), scalar("nu", P)
    return Family(W, det(W) ** ((nu - D.size - 1) / 2) * exp(-trace(W) / 2), normalize=True)


independent("reciprocal bessel", P, lambda x, k: besseli(0, x) ** -k, P, normalize=True)
