"""The names of laws: of a model's own, and of its predictive. The kernel shows each density proportional to its name's.

Each guess is made only on the full support of the named law, where two densities in proportion are equal. A
variable with atoms gets no name, and a model's own law gets one only where the parameters make the named law proper.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations, product

from workbench.algebra.factorising import by_coordinate
from workbench.algebra.log_expansion import log_of
from workbench.algebra.sign_bounds import Signs
from workbench.algebra.simplifying import simplified
from workbench.algebra.standard_laws import standard_law
from workbench.kernel.claims.updates import kernel_of, updated
from workbench.kernel.failures import OutOfTime, time_limit
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form.balls import Balls
from workbench.kernel.normal_form.values import Value
from workbench.prover.advisor import Search
from workbench.prover.attempts import FAILURES, safely
from workbench.prover.points import Point
from workbench.report.published.normal_forms import passes, reduced
from workbench.syntax import terms as t
from workbench.syntax.extensions import on_plain_coordinates
from workbench.syntax.spec import HALF_LINE, Spec, Variable
from workbench.syntax.terms import Term

_TRIAL = 6  # of the prover's points: small numbers, seldom the same
SECONDS = 2.0  # for all the guesses about one law
_LAWS = {  # the words for the parameters a, b and c, and the kernel in x
    "Bernoulli": ("chance {}", "a**x*(1 - a)**(1 - x)"),
    "beta": ("shapes {} and {}", "x**(a - 1)*(1 - x)**(b - 1)"),
    "beta-binomial": ("size {} and shapes {} and {}", "gamma(b + x)*gamma(c + a - x)/gamma(x + 1)/gamma(a - x + 1)"),
    "beta prime": ("shapes {} and {} and scale {}", "x**(a - 1)*(c + x)**(-a - b)"),
    "gamma": ("shape {} and rate {}", "x**(a - 1)*exp(-b*x)"),
    "inverse gamma": ("shape {} and scale {}", "x**(-a - 1)*exp(-b/x)"),
    "negative binomial": ("size {} and chance of success {}", "gamma(a + x)*(1 - b)**x/gamma(x + 1)"),
    "normal": ("mean {} and variance {}", "exp(-(x - a)**2/(2*b))"),
    "Poisson": ("mean {}", "a**x/gamma(x + 1)"),
    "Student t": ("{} degrees of freedom, centre {} and squared scale {}", "(a*c + (x - b)**2)**(-(a + 1)/2)"),
}
_POSITIVE = {  # where each of them has a finite mass
    "Bernoulli": (), "beta": ("a", "b"), "beta-binomial": ("b", "c"), "beta prime": ("a", "b", "c"),
    "gamma": ("a", "b"), "inverse gamma": ("a", "b"), "negative binomial": ("a", "b"), "normal": ("b",),
    "Poisson": (), "Student t": ("a", "c"),
}  # fmt: skip


@dataclass(frozen=True)
class NamedLaw:
    """`words` has a {} for each parameter. With `each`, it is the law of coordinate i, and those are independent."""

    name: str
    words: str
    parameters: tuple[Term, ...]
    kernel: Term
    each: bool = False
    positive: tuple[Term, ...] = ()  # what must be positive for the named law to exist


@lru_cache(maxsize=16)
def named_law(spec: Spec, role: str) -> NamedLaw | None:
    """Of a law that draws one variable."""
    law = spec.laws[role]
    if len(law.drawn) > 1 or not on_plain_coordinates(spec, role):
        return None
    found = _first_shown(spec, spec[law.drawn[0]], law.density, lambda view: view.number(law.density), {*law.drawn})
    return found if found and all(map(Signs(spec).positive, found.positive)) else None


def named_predictive(spec: Spec, formula: Term | None) -> NamedLaw | None:
    """Of one observation, where both laws are known to have mass 1. `formula` is a guess at its density."""
    prior, likelihood = spec.laws["prior"], spec.laws["likelihood"]

    def by_bayes_rule(view: View) -> Value:
        after = updated(view, spec.update or {}, Observations(None, (view.taking(view, likelihood.drawn),)))
        return view.number(t.mul(prior.density, likelihood.density)) / after.number(prior.density)

    if len(likelihood.drawn) > 1 or prior.normalize or not on_plain_coordinates(spec, "update"):
        return None
    return _first_shown(spec, spec[likelihood.drawn[0]], formula, by_bayes_rule, {*likelihood.drawn, *prior.drawn})


def named_kernel(spec: Spec, variable: str, kernel: Term) -> NamedLaw | None:
    """Of a scalar, whose density is proportional to a formula in coordinate i of the other variables.

    The caller knows that its mass is finite.
    """
    if spec[variable].domain.atoms:
        return None
    last = t.at_index(kernel, t.SIZE)
    with suppress(OutOfTime), time_limit(SECONDS):
        for guess in safely(_of_a_number(spec, spec[variable], kernel), []):
            if is_proportional(spec, variable, lambda view: view.number(last), t.at_index(guess.kernel, t.SIZE), 1):
                return guess
    return None


def _first_shown(
    spec: Spec, x: Variable, formula: Term | None, density: Callable[[View], Value], barred: set[str]
) -> NamedLaw | None:
    """Neither the parameters nor the support may use the `barred` variables."""
    if x.domain.atoms:
        return None
    with suppress(OutOfTime), time_limit(SECONDS):
        for guess in safely(_guesses(spec, x, formula), []):
            kernel = t.fold("prod", guess.kernel, t.num(x.start)) if guess.each else guess.kernel
            if not t.names(t.add(*guess.parameters, *x.domain.terms)) & barred and is_proportional(
                spec, x.name, density, kernel
            ):
                return guess
    return None


def is_proportional(spec: Spec, x: str, density: Callable[[View], Value], kernel: Term, tail: int = 0) -> bool:
    """Whether the kernel proves, at every size, that the two have the same ratio between any two values of `x`."""
    drawn = [x, *(name for law in spec.laws.values() for name in law.drawn)]

    def sides(first: View, second: View) -> tuple[Value, Value]:
        return density(first) * second.number(kernel), density(second) * first.number(kernel)

    with suppress(*FAILURES):  # most guesses are wrong, which numbers show much sooner
        point = Point(spec, 1, _TRIAL)
        first = point.draw(point.reader, [variable.name for variable in spec.variables], drawn=drawn)
        left, right = sides(first, point.draw(first, [x], "other", [x]))
        if not Balls(left.algebra.atoms).value(left - right).contains(0):
            return False
    proof, names = Proof(spec, Search()), [variable.name for variable in spec.variables]

    def setup(reader: Reader) -> Callable[[], None]:
        first = Declaring(reader, names, drawn)
        second = Declaring(first, [x], [x], tag="other")
        return lambda: proof.identity(*sides(first, second))

    return passes(proof, covering(spec, [*names, x], tail, extra=[kernel]), setup)


def _guesses(spec: Spec, x: Variable, formula: Term | None) -> Iterator[NamedLaw]:
    domain = x.domain
    if x.shape == "vector" and domain.total == t.ONE and domain.low == t.ZERO and not t.names(domain.high or t.ONE):
        yield from _of_shares(spec, x)
    elif x.shape == "vector" and not domain.terms and _uses_a_matrix(spec, formula):
        yield from _of_a_real_vector(spec, x) if not domain.discrete else ()
    elif formula is not None and x.shape == "scalar":
        yield from _of_a_number(spec, x, formula)
    elif formula is not None and x.shape == "vector" and not domain.total and not t.names(t.add(*domain.terms)):
        _, each = by_coordinate(spec, kernel_of(formula, {x.name}), {x.name})
        for guess in _of_a_number(spec, x, each):
            yield replace(guess, each=True)


def _uses_a_matrix(spec: Spec, formula: Term | None) -> bool:
    """Any of the model's may be used, where the formula is not known."""
    return any(v.shape == "matrix" and (formula is None or v.name in t.names(formula)) for v in spec.variables)


def _of_shares(spec: Spec, x: Variable) -> Iterator[NamedLaw]:
    vectors = [v.term for v in spec.variables if v.shape == "vector" and v != x and v.domain.low == t.ZERO]
    scalars = [v.term for v in spec.variables if v.shape == "scalar"]
    for weight in [*vectors, *(t.mul(*pair) for pair in product(scalars, vectors))]:
        if x.domain.discrete:
            chance = simplified(spec, t.div(weight, t.fold("sum", weight)))
            yield NamedLaw("categorical", "chances {}", (chance,), t.fold("prod", t.power(chance, x.term)))
        elif x.domain.high in (None, t.ONE):
            kernel = t.fold("prod", t.power(x.term, t.sub(weight, t.ONE)))
            yield NamedLaw("Dirichlet", "weights {}", (weight,), kernel, positive=(weight,))


def _of_a_real_vector(spec: Spec, x: Variable) -> Iterator[NamedLaw]:
    others = [variable for variable in spec.variables if variable != x]
    means = [t.column(v.term) for v in others if v.shape == "vector" and not v.domain.terms]
    matrices = [v.term for v in others if v.domain.kind in ("definite", "correlation")]
    scalars = [v.term for v in others if v.shape == "scalar"]
    noises = [t.EYE, *(t.diag(v.term) for v in others if v.shape == "vector" and Signs(spec).positive(v.term))]
    covariances = [*matrices, *(t.add(*pair) for pair in product(matrices, noises))]
    covariances += [t.add(a, noise) for a, b in permutations(matrices, 2) for noise in (b, t.inverse(b))]

    def distance(mean: Term, scale: Term) -> Term:
        gap = t.sub(t.column(x.term), mean)
        return t.dot(gap, t.mul(t.inverse(scale), gap))

    for mean, matrix, freedom in product(means, matrices, scalars):
        for widening in [t.ONE, *(t.div(t.add(k, t.ONE), k) for k in scalars if k != freedom)]:
            base = t.add(widening, distance(mean, matrix))
            kernel = t.power(base, t.mul(t.num(-1), t.HALF, t.add(freedom, t.SIZE)))
            parameters = freedom, mean, t.mul(t.div(widening, freedom), matrix)
            words = "{} degrees of freedom, centre {} and scale matrix {}"
            yield NamedLaw("Student t", words, parameters, kernel, positive=(freedom, widening))
    for mean, covariance in product(means, covariances):
        kernel = t.exp(t.mul(t.num(-1), t.HALF, distance(mean, covariance)))
        yield NamedLaw("normal", "mean {} and covariance {}", (mean, covariance), kernel)


def _of_a_number(spec: Spec, x: Variable, formula: Term) -> Iterator[NamedLaw]:
    for name, parameters in _candidates(spec, x, simplified(spec, formula)):
        words, kernel = _LAWS[name]
        values = {t.sym(letter): value for letter, value in zip("abc", parameters, strict=False)}
        own = t.replace(t.formula(kernel), values | {t.sym("x"): x.term})
        positive = tuple(t.replace(t.formula(each), values) for each in _POSITIVE[name])
        yield NamedLaw(name, words, tuple(parameters), own, positive=positive)


def _candidates(spec: Spec, x: Variable, formula: Term) -> Iterator[tuple[str, Sequence[Term]]]:
    domain, kernel, signs = x.domain, kernel_of(formula, {x.name}), Signs(spec)

    def at(term: Term, value: int) -> Term:
        return t.replace(term, {x.term: t.num(value)})

    def plain(*terms: Term) -> list[Term]:
        return [reduced(spec, term) for term in terms]

    if domain.kind == "integer" and domain.low == t.ZERO and domain.high == t.ONE:
        yield "Bernoulli", plain(t.div(at(kernel, 1), t.add(at(kernel, 0), at(kernel, 1))))
    elif domain.kind == "integer" and domain.low == t.ZERO and domain.high:
        shapes = [v.term for v in spec.variables if v.domain == HALF_LINE and v.shape == x.shape]
        yield from (("beta-binomial", (domain.high, *pair)) for pair in permutations(shapes, 2))
    base, exponent = t.base_and_exponent(kernel)
    if domain.kind == "real" and not domain.terms and t.tag(base) == "add":  # a quadratic, through three points
        square = t.sub(t.mul(t.HALF, t.add(at(base, 1), at(base, -1))), at(base, 0))
        centre = t.div(t.sub(at(base, -1), at(base, 1)), t.mul(t.num(4), square))
        freedom = t.sub(t.mul(t.num(-2), exponent), t.ONE)
        spread = t.sub(t.div(at(base, 0), square), t.power(centre, t.num(2)))
        yield "Student t", plain(freedom, centre, t.div(spread, freedom))
    law = standard_law(log_of(kernel, signs), x.term, domain, signs.positive)
    if law is None or (law.shift, law.scale, law.logged) != (t.ZERO, t.ONE, False):
        return
    match law.name, law.parameters:
        case "Beta" | "Normal", parameters:
            yield law.name.lower(), plain(*parameters)
        case "Poisson", parameters:
            yield law.name, plain(*parameters)
        case "Gamma", (shape, rate, power) if power in (t.ONE, t.MINUS_ONE):
            yield "gamma" if power == t.ONE else "inverse gamma", plain(shape, rate)
        case "NegativeBinomial", (successes, log_failure):
            yield "negative binomial", plain(successes, t.sub(t.ONE, t.exp(log_failure)))
        case "Odds", (first, second, factor, t.ONE):
            yield "beta prime", plain(first, second, t.div(t.ONE, factor))
