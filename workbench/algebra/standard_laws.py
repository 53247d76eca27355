"""The standard law that a log kernel is, if it is one.

The kernel is read by the same `Shape` from which the prover chooses its integrals. Whatever does not vary with the
variable is first replaced by a symbol, so the caller's formula may hold any kind of term.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.algebra.collecting import tidy
from workbench.algebra.quoting import quote, quote_ratio
from workbench.algebra.shapes import Shape
from workbench.algebra.term_parts import replace_free
from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, LINE, Domain, Spec, Variable
from workbench.syntax.terms import Term

_U = t.var("the variable")  # no variable of a model has a space in its name
_CONTINUOUS = ("pow", "exp", "log", "abs", "cos", "sin", "gamma", "loggamma", "factorial", "beta", "rf")
Found = tuple[str, tuple[Ratio | Value, ...]]  # a law's name and its parameters


@dataclass(frozen=True)
class KnownLaw:
    """The variable is shift + scale * y, or log y if `logged`, where y has one of these laws.

    Normal(mean, variance), and LogNormal with those of the log
    Gamma(a, rate, power)              y**power is a gamma variable
    GeneralizedInverseGaussian(p, a, b)    y**(p - 1) * exp(-a*y - b/y)
    Beta(a, b)
    Odds(a, b, factor, power)          factor * y**power is the odds of a beta variable
    VonMises(c, s)                     exp(c*cos(y) + s*sin(y))
    Poisson(mean), NegativeBinomial(r, log q), Binomial(trials, log odds)
    Geometric(log q)                   on a finite range, with consecutive terms in the ratio q
    """

    name: str
    parameters: tuple[Term, ...]
    shift: Term = t.ZERO
    scale: Term = t.ONE
    logged: bool = False


def standard_law(log_kernel: Term, x: Term, domain: Domain, positive: Callable[[Term], bool]) -> KnownLaw | None:
    """The law of the scalar `x` on the domain. `positive` says which of the kernel's other parts are surely so."""
    if domain.values or domain.total or domain.kind == "definite":
        return None
    try:
        return _on_its_range(_Reading(log_kernel, x, positive), domain)
    except (Unable, Impossible):
        return None


def _on_its_range(reading: "_Reading", domain: Domain) -> KnownLaw | None:
    """Each range is charted by a positive number u, in which the kernel is then read."""
    low, high = domain.low, domain.high
    if low and high:
        width = tidy(t.sub(high, low))
        if domain.discrete:
            return _placed(reading.law(_count, t.add(low, _U), below=width), low)
        if width == t.mul(t.num(2), t.PI) and t.contains(reading.log_kernel, "sin", "cos"):
            return reading.law(_on_the_circle, _U)
        law = reading.law(_on_an_interval, t.add(low, _U), below=width)
        return _placed(law, low, width)
    if domain.discrete:
        return _placed(reading.law(_count, t.add(low, _U)), low) if low else None
    if end := low or high:
        direction = t.ONE if low else t.MINUS_ONE
        return _placed(reading.law(_on_the_half_line, t.add(end, t.mul(direction, _U))), end, direction)
    law = reading.law(_on_the_half_line, t.log(_U), log_slope=t.neg(t.log(_U)))
    if law and law.name == "LogNormal":
        return replace(law, name="Normal")
    return law and replace(law, logged=True)


def _placed(law: KnownLaw | None, shift: Term, scale: Term = t.ONE) -> KnownLaw | None:
    return law and replace(law, shift=shift, scale=scale)


class _Reading:
    """A log kernel as a value in u and in symbols for its constant parts."""

    def __init__(self, log_kernel: Term, x: Term, positive: Callable[[Term], bool]) -> None:
        self.log_kernel, self.x, self.positive = log_kernel, x, positive
        self.symbols: dict[Term, Term] = {}
        self.positives: set[Term] = set()

    def law(
        self,
        read: Callable[[Shape, Ratio | None], Found | None],
        chart: Term,
        below: Term | None = None,
        log_slope: Term = t.ZERO,
    ) -> KnownLaw | None:
        """The law of u, which lies between 0 and `below`, if x = chart(u) and the chart has that log slope."""
        kernel = self._abstracted(t.add(replace_free(self.log_kernel, self.x, chart), log_slope))
        end = below and self._abstracted(below)
        constants = [
            Variable(t.name_of(symbol), "scalar", HALF_LINE if term in self.positives else LINE)
            for term, symbol in self.symbols.items()
        ]
        variables = (*constants, Variable(t.name_of(_U), "scalar", replace(HALF_LINE, high=end)))
        scope = Scope(Spec("None", variables, {}), Layout(1))
        scope.divide([()])
        view = Declaring(Reader(scope), [variable.name for variable in variables])
        found = read(Shape(view.number(t.exp(kernel)), view.number(_U)), view.number(end).flat if end else None)
        if found is None:
            return None
        name, values = found
        parameters = (quote(v) if isinstance(v, Value) else quote_ratio(view.algebra, v) for v in values)
        originals = {symbol: term for term, symbol in self.symbols.items()}
        return KnownLaw(name, tuple(tidy(t.replace(parameter, originals)) for parameter in parameters))

    def _abstracted(self, term: Term) -> Term:
        varies = _U in t.walk(term)
        match term:
            case _ if term == _U or t.number(term) is not None:
                return term
            case ("add", *_):
                return t.rebuild(term, self._abstracted)
            case ("mul", *_):
                return t.rebuild(term, self._factor)
            case ("log", ("ff", top, steps)) if varies:
                above = t.add(top, t.ONE)
                return self._abstracted(t.sub(("loggamma", above), ("loggamma", t.sub(above, steps))))
            case _ if varies and t.tag(term) not in _CONTINUOUS:
                raise Unable("the kernel may jump, and only its values inside the range are read")
            case _ if varies:
                return t.rebuild(term, self._abstracted)
            case ("log", argument):
                return t.log(argument if t.number(argument) else self._symbol(argument, positive=True))
            case ("pow", base, ("num", power, 1) as exponent) if power > 0:
                return t.power(self._abstracted(base), exponent)
            case ("pow", base, ("num", _, 1) as exponent) if self.positive(base):
                return t.power(self._symbol(base, positive=True), exponent)
        return self._symbol(term, self.positive(term))

    def _factor(self, term: Term) -> Term:
        """A positive difference, such as i - 1, stays in one piece, so that its sign is known."""
        constant_sum = t.tag(term) == "add" and _U not in t.walk(term)
        if constant_sum and self.positive(term) and not all(map(self.positive, t.children(term))):
            return self._symbol(term, positive=True)
        return self._abstracted(term)

    def _symbol(self, term: Term, positive: bool) -> Term:
        if positive:
            self.positives.add(term)
        return self.symbols.setdefault(term, t.var(f"constant {len(self.symbols)}"))


def _on_an_interval(shape: Shape, width: Ratio | None) -> Found | None:
    assert width is not None
    gap = shape.x.ratio - width
    ends = (shape.x.ratio, gap / gap.top.leading_coefficient())
    if shape.exponent or shape.inner or set(shape.bases) - set(ends):
        return None
    return "Beta", tuple(shape.bases.get(end, ZERO) + 1 for end in ends)


def _on_the_circle(shape: Shape, _: Ratio | None) -> Found | None:
    weights = {"cos": ZERO, "sin": ZERO}
    for atom in shape.inner:
        if atom.op not in weights or atom.args[0].ratio != shape.x.ratio or shape.exponent.degree(atom.index) != 1:
            return None
        weights[atom.op] = shape.exponent.coefficients(atom.index)[1] / shape.exponent.denominator
    rest = shape.exponent - sum((weights[atom.op] * atom.ratio for atom in shape.inner), ZERO)
    return (
        None if shape.bases or any(map(shape.varies, (rest, *weights.values()))) else ("VonMises", (*weights.values(),))
    )


def _on_the_half_line(shape: Shape, _: Ratio | None) -> Found | None:
    """A power of u, times one of exp(c*log(u)**2), exp(c*u**k), exp(b*u + c/u) and (1 + c*u**k)**p."""
    u = shape.x.ratio
    a = shape.bases.get(u, ZERO) + 1
    others = {base: power for base, power in shape.bases.items() if base != u}
    if others:
        return None if shape.exponent or shape.varies(a) else _odds(shape, a, others)
    log_u = shape.algebra.log_atom(u)
    if any(atom.ratio == log_u for atom in shape.inner):
        return _log_normal(shape, shape.exponent + a * log_u, log_u)
    if shape.varies(a) or not shape.exponent:
        return None
    if set(laurent := shape.laurent() or {}) == {1, -1}:
        return "GeneralizedInverseGaussian", (a, -laurent[1], -laurent[-1])
    if monomial := _monomial(shape, shape.exponent):
        factor, power = monomial
        return "Gamma", (a / power, -factor, power)
    return None


def _log_normal(shape: Shape, exponent: Ratio, log_u: Ratio) -> Found | None:
    (atom, *others) = shape.inner
    if others or shape.varies(exponent.denominator) or exponent.degree(atom.index) != 2:
        return None
    _, linear, square = (each / exponent.denominator for each in exponent.coefficients(atom.index))
    if shape.varies(exponent - linear * log_u - square * log_u**2) or shape.varies(linear) or shape.varies(square):
        return None
    return "LogNormal", (-linear / square / 2, -ONE / square / 2)


def _odds(shape: Shape, a: Ratio, others: dict[Ratio, Ratio]) -> Found | None:
    (base, outer), *more = others.items()
    parts = base.collect(shape.varies(base))
    constant = sum((weight for monomial, weight in parts if not monomial.mask), ZERO)
    monomial = None if more or shape.varies(outer) or not constant else _monomial(shape, base / constant - 1)
    if monomial is None or shape.algebra.of(monomial[1]).sign != s.POSITIVE:
        return None
    factor, power = monomial
    return "Odds", (a / power, -outer - a / power, factor, power)


def _monomial(shape: Shape, function: Ratio) -> tuple[Ratio, Ratio] | None:
    """The c and k of a function c * u**k, in which k need not be a number."""
    own = Shape(shape.algebra.of(function), shape.x)
    if own.exponent or set(own.bases) != {shape.x.ratio} or shape.varies(power := own.bases[shape.x.ratio]):
        return None
    factor = (own.value / shape.x ** shape.algebra.of(power)).flat
    return None if shape.varies(factor) else (factor, power)


def _count(shape: Shape, largest: Ratio | None) -> Found | None:
    """Consecutive terms are in the ratio z/(u + 1), times 1, u + r or u - N."""
    ratio, algebra = shape.term_ratio(), shape.algebra
    if ratio is None:
        return None
    match ratio.tops, ratio.bottoms:
        case [], [] if largest is not None:
            return "Geometric", (algebra.log(ratio.z),)
        case [], []:
            return "NegativeBinomial", (ONE, algebra.log(ratio.z))
        case [], [bottom] if bottom == ONE and largest is None:
            return "Poisson", (ratio.z,)
        case [top], [bottom] if bottom == ONE and largest is None:
            return "NegativeBinomial", (top, algebra.log(ratio.z))
        case [top], [bottom] if bottom == ONE and largest == -top:
            return "Binomial", (-top, algebra.log(-ratio.z))
    return None
