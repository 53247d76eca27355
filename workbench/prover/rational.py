"""The antiderivative of a rational function whose poles are roots of linear and quadratic factors."""

from workbench.algebra.shapes import Shape, whole
from workbench.kernel.analysis.exact_moves import Antiderivative
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.derivatives import slope
from workbench.kernel.normal_form.elementary import HALF
from workbench.kernel.normal_form.functions import FUNCTIONS
from workbench.kernel.normal_form.ratios import ZERO, Ratio, union
from workbench.kernel.normal_form.values import Value
from workbench.prover.integral_moves import Proposal
from workbench.prover.linear import dependence

MOST_WORK = 10  # the degree of the denominator, times the number of its parameters


def by_partial_fractions(shape: Shape) -> Proposal | None:
    """It is a combination of powers, logarithms and arctangents, whose weights solve linear equations."""
    if shape.exponent or shape.inner or any(whole(power) is None for power in shape.bases.values()):
        return None
    algebra, below = shape.algebra, {base: -k for base, power in shape.bases.items() if (k := whole(power) or 0) < 0}
    degrees = {base: base.degree(shape.atom.index) for base in below}
    for base in below:  # the range is cut at a pole inside it
        algebra.of(base).decide(s.POSITIVE)
    work = sum(degrees[base] * count for base, count in below.items()) * (union(below).bit_count() - 1 or 1)
    if not below or max(degrees.values()) > 2 or work > MOST_WORK:
        return None
    rational = algebra.product(algebra.of(base) ** power for base, power in shape.bases.items())
    denominator = algebra.product(algebra.of(base) ** count for base, count in below.items())
    excess = (rational * denominator).ratio.degree(shape.atom.index) - denominator.ratio.degree(shape.atom.index)
    terms = [shape.x ** (k + 1) for k in range(excess + 1)]
    poles = [_terms(shape, base, count) for base, count in below.items()]
    if not all(poles):
        return None
    terms += [term for own in poles for term in own]
    rows = [(part * denominator).flat for part in (*(slope(term, shape.x) for term in terms), rational)]
    table = [[*(shape.polynomial(row) or ()), *[ZERO] * len(terms)][: len(terms)] for row in rows]
    weights = dependence([[algebra.of(entry) for entry in row] for row in table], algebra.one)
    if not weights or not weights[-1]:
        return None
    shares = [-weight.flat / weights[-1].flat for weight in weights[:-1]]
    total = sum((term * share for term, share in zip(terms, shares, strict=True)), algebra.zero)
    return Antiderivative(total * shape.value / rational)


def _terms(shape: Shape, base: Ratio, count: int) -> list[Value]:
    """As many as the degree of base**count; none, if it is a quadratic with real roots."""
    factor, line = shape.algebra.of(base), shape.polynomial(base) or []
    terms = [shape.x**j / factor**k for k in range(1, count) for j in range(len(line) - 1)]
    terms.append(shape.algebra.log(shape.algebra.magnitude(factor)))
    if len(line) == 3:
        centre = -line[1] / line[2] / 2
        width = shape.algebra.of(line[0] / line[2] - centre**2)
        if not width.decide(s.POSITIVE):
            return []
        terms.append(FUNCTIONS["atan"]((shape.x - centre) / width**HALF))
    return terms
