"""The standard law that an entry's collected factors are, with its kernel and that kernel's integral."""

from dataclasses import dataclass
from functools import lru_cache

from workbench.algebra import collecting
from workbench.algebra.standard_laws import KnownLaw, standard_law
from workbench.prover.joint.collecting_powers import Collected
from workbench.prover.joint.tidy_terms import tidy
from workbench.rules.joint.shares import OWN
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.spec import HALF_LINE, LINE, Domain
from workbench.syntax.terms import Term

UNIT, COUNT = Domain("real", t.ZERO, t.ONE, True, True), Domain("integer", t.ZERO)
FACTORIAL = t.node("factorial", OWN)
# For each law: the domain of x, a kernel, and its integral. Only a normal's mean and p may be negative.
KERNELS = {
    "normal": (LINE, "exp(-precision*(x - mean)**2/2)", "sqrt(2*pi/precision)"),
    "gamma": (HALF_LINE, "x**(shape - 1)*exp(-rate*x)", "gamma(shape)/rate**shape"),
    "inverse gamma": (HALF_LINE, "x**(-shape - 1)*exp(-scale/x)", "gamma(shape)/scale**shape"),
    "generalized inverse gaussian": (HALF_LINE, "x**(p - 1)*exp(-a*x - b/x)", "2*(b/a)**(p/2)*besselk(p, 2*sqrt(a*b))"),
    "beta": (UNIT, "x**(a - 1)*(1 - x)**(b - 1)", "gamma(a)*gamma(b)/gamma(a + b)"),
    "poisson": (COUNT, "mean**x/factorial(x)", "exp(mean)"),
}
_X = t.var("x")


@dataclass(frozen=True)
class NamedKernel:
    """The collected factors are `excess` times the kernel of this law."""

    name: str
    parameters: dict[str, Term]
    excess: Term = t.ONE


def named_kernel(domain: Domain, form: Collected) -> NamedKernel | None:
    """The law is recognised from the functions of the entry alone, with a symbol for the weight of each."""
    ranges = (own for own, _, _ in KERNELS.values())
    own = next((own for own in ranges if (own.kind, own.low, own.high) == (domain.kind, domain.low, domain.high)), None)
    weights = {t.log(base): power for base, power in form.powers.items()} | form.features
    if own is None or any(p.names(t.replace(function, {OWN: t.ONE})) for function in weights):
        return None
    values: dict[Term, Term] = {}
    parts = []
    for function, weight in weights.items():
        symbol = weight if function == t.log(FACTORIAL) and t.number(weight) else t.var(f"weight {len(values)}")
        values[symbol] = weight
        parts.append(t.mul(symbol, t.replace(function, {OWN: _X})))
    law = _law_of(t.add(*parts), own)
    return _named(law, values) if law else None


@lru_cache(maxsize=256)
def _law_of(log_kernel: Term, domain: Domain) -> KnownLaw | None:
    return standard_law(log_kernel, _X, domain, lambda _: False)


def _named(law: KnownLaw, values: dict[Term, Term]) -> NamedKernel | None:
    """In the parameters that authors use, with the weights put back."""

    def put_back(term: Term) -> Term:
        return tidy(t.replace(collecting.tidy(term), values))

    match law.name, law.parameters:
        case _ if law.logged:
            return None
        case "Normal", (mean, variance):
            precision, linear = put_back(t.div(t.ONE, variance)), put_back(t.div(mean, variance))
            excess = t.exp(t.div(t.mul(t.HALF, linear, linear), precision))
            return NamedKernel("normal", {"mean": tidy(t.div(linear, precision)), "precision": precision}, excess)
        case "Gamma", (shape, rate, power) if power == t.ONE:
            return NamedKernel("gamma", {"shape": put_back(shape), "rate": put_back(rate)})
        case "Gamma", (shape, scale, power) if power == t.MINUS_ONE:
            return NamedKernel("inverse gamma", {"shape": put_back(shape), "scale": put_back(scale)})
        case "GeneralizedInverseGaussian", parameters:
            return NamedKernel("generalized inverse gaussian", dict(zip("pab", map(put_back, parameters), strict=True)))
        case "Beta", (a, b):
            return NamedKernel("beta", {"a": put_back(a), "b": put_back(b)})
        case "Poisson", (mean,):
            return NamedKernel("poisson", {"mean": exponential(put_back(t.log(mean)))})
    return None


def exponential(logarithm: Term) -> Term:
    """With each logarithm in the sum undone."""
    factors = []
    for part in t.summands(logarithm):
        logs = [each for each in t.factors(part) if t.tag(each) == "log"]
        power = t.mul(*(each for each in t.factors(part) if each not in logs[:1]))
        factors.append(t.power(t.children(logs[0])[0], power) if logs else t.exp(part))
    return tidy(t.mul(*factors))
