"""The table of integrals and sums in x, and of substitutions. It knows no model and no distribution."""

from dataclasses import dataclass, replace
from functools import cached_property

from workbench.syntax.terms import Term, formula, name_of, tag, walk


@dataclass(frozen=True)
class Entry:
    """The integral or sum of `integrand` from `low` to `high` is `value`, where every condition is positive."""

    title: str
    low: str | None
    high: str | None
    integrand: str
    value: str
    conditions: tuple[str, ...] = ()
    discrete: bool = False

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        terms: list[Term] = [formula(text) for text in (self.low, self.high, self.integrand) if text]
        return tuple(sorted({name_of(part) for term in terms for part in walk(term) if tag(part) == "sym"} - {"x"}))


def _integral(title: str, low: str | None, high: str | None, integrand: str, value: str, *conditions: str) -> Entry:
    return Entry(title, low, high, integrand, value, conditions)


def _sum(title: str, high: str | None, summand: str, value: str, *conditions: str) -> Entry:
    return Entry(title, "0", high, summand, value, conditions, discrete=True)


_BELL = "sqrt(pi/a)*exp(b**2/(4*a))"
_ROOTED = "besselk(1, c*sqrt(({0})**2 + ({1})**2))/sqrt(({0})**2 + ({1})**2)"
_PEAKED = "abs({0})**({1} - 1/2)*besselk({1} - 1/2, c*abs({0}))"
_WHOLE = "eq(j, floor(j))*(j + 1)"  # j is a whole number, and not negative

# fmt: off
TABLE = {
    "length": _integral("length of an interval", "l", "h", "1", "h - l"),
    "gamma": _integral("gamma integral", "0", None, "x**(a - 1)*exp(-b*x)", "gamma(a)/b**a", "a", "b"),
    "beta": _integral("beta integral", "0", "1", "x**(a - 1)*(1 - x)**(b - 1)", "beta(a, b)", "a", "b"),
    "beta on the half-line": _integral(
        "beta integral of the second kind", "0", None, "x**(a - 1)*(1 + c*x)**(-a - b)", "beta(a, b)/c**a",
        "a", "b", "c"),
    "gauss": _integral("Gaussian integral", None, None, "exp(b*x - a*x**2)", _BELL, "a"),
    "gauss tail": _integral(
        "Gaussian integral over a half-line", "0", None, "exp(b*x - a*x**2)",
        _BELL + "*(1 + erf(b/(2*sqrt(a))))/2", "a"),
    "gauss moment": _integral(
        "first moment of a Gaussian over a half-line", "0", None, "x*exp(b*x - a*x**2)",
        "(1 + b*" + _BELL + "*(1 + erf(b/(2*sqrt(a))))/2)/(2*a)", "a"),
    "gauss slice": _integral(
        "Gaussian integral over an interval", "l", "h", "exp(b*x - a*x**2)",
        _BELL + "*(erf(sqrt(a)*(h - b/(2*a))) - erf(sqrt(a)*(l - b/(2*a))))/2", "a"),
    "gauss erf": _integral(
        "integral of a Gaussian against the error function", None, None, "exp(b*x - a*x**2)*erf(c*x + d)",
        _BELL + "*erf((d + c*b/(2*a))/sqrt(1 + c**2/a))", "a"),
    "gauss erf tail": _integral(
        "integral of a Gaussian against the error function, over a half-line", "0", None, "exp(-a*x**2)*erf(c*x)",
        "atan(c/sqrt(a))/sqrt(pi*a)", "a"),
    "gauss two erfs": _integral(
        "integral of a Gaussian against two error functions", None, None,
        "exp(-a*(x - m)**2)*erf(c*(x - m))*erf(k*(x - m))", "2*atan(c*k/sqrt(a*(a + c**2 + k**2)))/sqrt(pi*a)", "a"),
    "exponential erfc": _integral(
        "integral of an exponential against the error function", None, None, "exp(b*x)*(1 - erf(c*x + d))",
        "2*exp(b**2/(4*c**2) - b*d/c)/abs(b)", "b*c"),
    "quartic": _integral(
        "quartic Gaussian integral", "0", None, "exp(-b*x - a*x**2)/sqrt(x)",
        "sqrt(b/a)*exp(b**2/(8*a))*besselk(1/4, b**2/(8*a))/2", "a", "b"),
    "frullani": _integral("Frullani's integral", "0", None, "(exp(-a*x) - exp(-b*x))/x", "log(b/a)", "a", "b"),
    "two gammas": _integral(
        "difference of two gamma integrals", "0", None, "x**(p - 1)*(exp(-a*x) - exp(-b*x))",
        "gamma(p + 1)*(a**(-p) - b**(-p))/p", "a", "b", "p + 1", "p**2"),
    "exponential less one": _integral(
        "gamma integral of a negative order", "0", None, "x**(p - 1)*(1 - exp(-b*x))", "-gamma(p + 1)*b**(-p)/p",
        "b", "p + 1", "-p"),
    "digamma": _integral(
        "integral for the digamma function", "0", "1", "((1 - x)**(a - 1) - (1 - x)**(b - 1))/x",
        "digamma(b) - digamma(a)", "a", "b"),
    "two betas": _integral(
        "difference of two beta integrals", "0", "1", "x**(p - 1)*((1 - x)**(a - 1) - (1 - x)**(b - 1))",
        "gamma(p + 1)*((a + p)*gamma(a)/gamma(a + p + 1) - (b + p)*gamma(b)/gamma(b + p + 1))/p",
        "a", "b", "p + 1", "p**2"),
    "quadratic": _integral(
        "integral of a power of a quadratic", None, None, "((x - m)**2 + c)**(-a)",
        "sqrt(pi)*gamma(a - 1/2)/gamma(a)*c**(1/2 - a)", "a - 1/2", "c"),
    "two quadratics": _integral(
        "integral of two reciprocal quadratics", None, None, "1/(((x - m)**2 + a**2)*((x - k)**2 + b**2))",
        "pi*(a + b)/(a*b*((m - k)**2 + (a + b)**2))", "a", "b"),
    "bessel": _integral(
        "integral for the Bessel function K", "0", None, "x**(p - 1)*exp(-a*x - b/x)",
        "2*(b/a)**(p/2)*besselk(p, 2*sqrt(a*b))", "a", "b"),
    "power": _integral("integral of a power", "0", "1", "(1 + c*x)**(a - 1)", "((1 + c)**a - 1)/(a*c)",
        "1 + c", "a**2", "c**2"),
    "logarithm": _integral("integral of a reciprocal", "0", "1", "1/(1 + c*x)", "log(1 + c)/c", "1 + c", "c**2"),
    "arctangent": _integral(
        "integral for the arctangent", "l", "h", "1/((x - m)**2 + a**2)", "(atan((h - m)/a) - atan((l - m)/a))/a", "a"),
    "arctangent tail": _integral(
        "integral for the arctangent", "0", None, "1/((x - m)**2 + a**2)", "(pi/2 + atan(m/a))/a", "a"),
    "lower gamma": _integral(
        "incomplete gamma integral", "0", "1", "x**(a - 1)*exp(-b*x)", "lowergamma(a, b)/b**a", "a", "b**2"),
    "upper gamma": _integral(
        "incomplete gamma integral", "0", None, "(c + x)**(a - 1)*exp(-b*x)",
        "exp(b*c)*(gamma(a) - lowergamma(a, b*c))/b**a", "a", "b", "c"),
    "kummer": _integral(
        "Kummer's integral", "0", "1", "x**(a - 1)*(1 - x)**(b - 1)*exp(z*x)", "beta(a, b)*hyp1f1(a, a + b, z)",
        "a", "b"),
    "euler": _integral(
        "Euler's hypergeometric integral", "0", "1", "x**(a - 1)*(1 - x)**(b - 1)*(1 - z*x)**(-c)",
        "beta(a, b)*hyp2f1(c, a, a + b, z)", "a", "b", "1 - z"),
    "tricomi": _integral(
        "Tricomi's integral", "0", None, "x**(a - 1)*(1 + c*x)**p*exp(-b*x)",
        "gamma(a)*hyperu(a, a + p + 1, b/c)/c**a", "a", "b", "c"),
    "expint moment": _integral(
        "Mellin transform of the exponential integral", "0", None, "x**(a - 1)*expint(p, b*x)",
        "gamma(a)/((a + p - 1)*b**a)", "a", "b", "a + p - 1"),
    "cosine": _integral("integral of a cosine", "l", "h", "cos(x)", "sin(h) - sin(l)"),
    "sine": _integral("integral of a sine", "l", "h", "sin(x)", "cos(l) - cos(h)"),
    "sine power": _integral("integral of a power of the sine", "0", "pi", "sin(x)**(a - 1)", "beta(a/2, 1/2)", "a"),
    "two roots": _integral(
        "convolution of Bessel functions K of roots", None, None,
        _ROOTED.format("x - m", "a") + "*" + _ROOTED.format("x - k", "b"),
        "pi*(a + b)/(a*b*c)*" + _ROOTED.format("m - k", "a + b"), "a", "b", "c"),
    "two distances": _integral(
        "convolution of Bessel functions K", None, None,
        _PEAKED.format("x - m", "a") + "*" + _PEAKED.format("x - k", "b"),
        "sqrt(pi/(2*c))*beta(a, b)*" + _PEAKED.format("m - k", "a + b"), "a", "b", "c", "(m - k)**2"),
    "sonine": _integral(
        "Sonine's second finite integral", "0", "1",
        "x**(p/2)*(1 - x)**(q/2)*besseli(p, a*sqrt(x))*besseli(q, b*sqrt(1 - x))",
        "2*a**p*b**q*besseli(p + q + 1, sqrt(a**2 + b**2))/(a**2 + b**2)**((p + q + 1)/2)", "p + 1", "q + 1", "a", "b"),
    "circle": _integral(
        "integral for the Bessel function I", "l", "l + 2*pi", "exp(a*cos(x) + b*sin(x))",
        "2*pi*besseli(0, sqrt(a**2 + b**2))"),
    "poisson kernel": _integral(
        "integral of a reciprocal cosine", "l", "l + 2*pi", "1/(c + a*cos(x) + b*sin(x))",
        "2*pi/sqrt(c**2 - a**2 - b**2)", "c", "c**2 - a**2 - b**2"),
    "exponential series": _sum("exponential series", None, "ff(x, j)*z**x/factorial(x)", "z**j*exp(z)", "z", _WHOLE),
    "binomial series": _sum(
        "binomial series", None, "gamma(a + x)*z**x/factorial(x)", "gamma(a)*(1 - z)**(-a)", "a", "z", "1 - z"),
    "binomial theorem": _sum(
        "binomial theorem", "n", "ff(x, j)*z**x/(factorial(x)*factorial(n - x))",
        "ff(n, j)*z**j*(1 + z)**(n - j)/factorial(n)", "z", _WHOLE),
    "chu": _sum(
        "Chu-Vandermonde identity", "n", "gamma(a + x)*gamma(b + n - x)/(factorial(x)*factorial(n - x))",
        "beta(a, b)*gamma(a + b + n)/factorial(n)", "a", "b"),
    "vandermonde": _sum(
        "Vandermonde's identity", "n", "1/(factorial(x)*factorial(n - x)*gamma(a + n - x)*gamma(b + x))",
        "rf(a + b + n - 1, n)/(factorial(n)*gamma(a + n)*gamma(b + n))", "a", "b"),
    "gauss sum": _sum(
        "Gauss's hypergeometric sum", None, "gamma(a + x)*gamma(b + x)/(gamma(c + x)*factorial(x))",
        "gamma(a)*gamma(b)*gamma(c - a - b)/(gamma(c - a)*gamma(c - b))", "a", "b", "c - a - b"),
    "geometric sum": _sum("geometric sum", "n", "z**x", "(1 - z**(n + 1))/(1 - z)", "z", "(1 - z)**2"),
    "logarithmic series": _sum("logarithmic series", None, "z**x/(x + 1)", "-log(1 - z)/z", "z", "1 - z"),
    "zeta series": _sum("series for the zeta function", None, "(x + a)**(-p)", "zeta(p, a)", "a", "p - 1"),
    "two poles": _sum(
        "series for the digamma function", None, "1/((x + a)*(x + b))", "(digamma(a) - digamma(b))/(a - b)",
        "a", "b", "(a - b)**2"),
    "cotangent series": _sum(
        "series for the hyperbolic cotangent", None, "1/(x**2 + a**2)",
        "(1/a + pi*(exp(2*pi*a) + 1)/(exp(2*pi*a) - 1))/(2*a)", "a"),
    "bessel series": _sum(
        "series for the Bessel function I", None, "z**x/(factorial(x)*gamma(a + x))",
        "z**((1 - a)/2)*besseli(a - 1, 2*sqrt(z))", "a", "z"),
    "kummer series": _sum(
        "Kummer's series", None, "gamma(a + x)*z**x/(gamma(c + x)*factorial(x))", "gamma(a)*hyp1f1(a, c, z)/gamma(c)",
        "a", "c", "z"),
    "gauss series": _sum(
        "hypergeometric series", None, "gamma(a + x)*gamma(b + x)*z**x/(gamma(c + x)*factorial(x))",
        "gamma(a)*gamma(b)*hyp2f1(a, b, c, z)/gamma(c)", "a", "b", "c", "z", "1 - z"),
    "bessel generating function": Entry(
        "generating function of the Bessel functions I", None, None, "z**x*besseli(x, a)", "exp(a*(z + 1/z)/2)",
        ("a", "z"), discrete=True),
    "graf": Entry(
        "Graf's addition theorem", None, None, "z**x*besseli(x, a)*besseli(n - x, b)",
        "((a*z + b)/(a/z + b))**(n/2)*besseli(n, sqrt((a*z + b)*(a/z + b)))", ("a", "b", "z", "eq(n, floor(n))"),
        discrete=True),
    "stirling1": Entry(
        "generating function of Stirling's numbers of the first kind", "1", "n", "stirling1(n, x)*z**x", "rf(z, n)",
        ("z",), discrete=True),
    "stirling2": Entry(
        "generating function of Stirling's numbers of the second kind", "1", "n", "stirling2(n, x)/gamma(a + 1 - x)",
        "a**n/gamma(a + 1)", ("a",), discrete=True),
    "abel": _sum(
        "Abel's binomial identity", "n",
        "(a + c*x)**(x - 1)*(b + c*(n - x))**(n - x - 1)/(factorial(x)*factorial(n - x))",
        "(a + b)*(a + b + c*n)**(n - 1)/(a*b*factorial(n))", "a", "b", "c"),
    "lagrange": _sum(
        "Lagrange's series", None, "(a + c*x)**(x - 1)*exp(-c*x)/factorial(x)", "exp(a)/a", "a", "c", "ge(1, c)"),
}
# fmt: on
TABLE |= {  # these hold for z < 0 too
    f"alternating {name}": replace(TABLE[name], conditions=("-z", _WHOLE))
    for name in ("exponential series", "binomial theorem")
}


@dataclass(frozen=True)
class Substitution:
    """x = `image` of the new variable u, which is monotone, and takes the range `new` onto the range `old`.

    An end that is None is infinite. `rising` is positive where the image increases, and negative where it decreases.
    """

    image: str
    inverse: str
    derivative: str
    old: tuple[str | None, str | None]
    new: tuple[str | None, str | None]
    rising: str = "1"


SUBSTITUTIONS = {
    "linear": Substitution("a + b*u", "(x - a)/b", "b", (None, None), (None, None), "b"),
    "power": Substitution("u**(1/p)", "x**p", "u**(1/p - 1)/p", ("0", None), ("0", None), "p"),
    "exponential": Substitution("exp(u)", "log(x)", "exp(u)", ("0", None), (None, None)),
    "logarithm": Substitution("log(u)/b", "exp(b*x)", "1/(b*u)", (None, None), ("0", None), "b"),
    "odds": Substitution("u/(1 + u)", "x/(1 - x)", "1/(1 + u)**2", ("0", "1"), ("0", None)),
    "proportion": Substitution("u/(1 - u)", "x/(1 + x)", "1/(1 - u)**2", ("0", None), ("0", "1")),
}
