"""Recognising a difference whose terms diverge apart, and a series of a rational function."""

from collections.abc import Callable

from workbench.algebra.shapes import Shape, whole
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.kernel.normal_form.values import Value
from workbench.prover.integral_moves import Moves, Proposal, parts, substitution, table

MOST_POLES = 12  # of a rational summand, with their multiplicities


def cancelling_terms(shape: Shape, span: Range) -> Proposal | None:
    """x**(p - 1), with p <= 0, times a sum of exponentials or of powers of 1 - x whose weights add up to 0."""
    if span.low is None or span.low or (span.high is not None and span.high.constant != 1):
        return None
    algebra, x, on_half_line = shape.algebra, shape.x.ratio, span.high is None
    terms = [Shape(part, shape.x) for part in shape.parts(union(atom.ratio for atom in shape.inner))]
    if len(terms) < 2 or not all(map(_is_gamma_kernel if on_half_line else _is_beta_kernel, terms)):
        return None
    powers = {term.bases.get(x, ZERO) for term in terms}
    if len(powers) > 1:
        has_pole_at_one = len({term.bases.get(x - 1, ZERO) for term in terms}) == 1 and not on_half_line
        is_finite_apart = algebra.of(terms[0].bases.get(x - 1, ZERO) + 1).sign == s.POSITIVE
        return substitution("linear", a=1, b=-1) if has_pole_at_one and not is_finite_apart else None
    p = algebra.of(powers.pop() + 1)
    if p.decide(s.POSITIVE):
        return None
    if on_half_line:
        rates = [-(term.laurent() or {}).get(1, ZERO) for term in terms]
        return _in_pairs(terms, rates, lambda b: algebra.exp(-shape.x * b), _frullani(p))
    orders = [term.bases.get(x - 1, ZERO) + 1 for term in terms]
    return _in_pairs(terms, orders, lambda b: (1 - shape.x) ** b, _two_betas(p))


def _is_gamma_kernel(term: Shape) -> bool:
    laurent = term.laurent()
    return not term.inner and set(term.bases) <= {term.x.ratio} and laurent is not None and set(laurent) <= {1}


def _is_beta_kernel(term: Shape) -> bool:
    return not term.inner and not term.exponent and set(term.bases) <= {term.x.ratio, term.x.ratio - 1}


def _frullani(p: Value) -> Callable[[Ratio, Ratio], Proposal]:
    def entry(a: Ratio, b: Ratio) -> Proposal:
        if not (a and b):
            return table("exponential less one", p=p, b=a or b)
        return table("two gammas", p=p, a=a, b=b) if p else table("frullani", a=a, b=b)

    return entry


def _two_betas(p: Value) -> Callable[[Ratio, Ratio], Proposal]:
    return lambda a, b: table("two betas", p=p, a=a, b=b) if p else table("digamma", a=a, b=b)


def _in_pairs(
    terms: list[Shape], rates: list[Ratio], kernel: Callable[[Ratio], Value], entry: Callable[[Ratio, Ratio], Proposal]
) -> Proposal | None:
    """Take from each term the multiple of the first kernel that has the same pole at 0."""
    zero = terms[0].algebra.zero
    poles = [term.value / kernel(rate) for term, rate in zip(terms, rates, strict=True)]
    if sum(poles, zero):
        return None
    if len(terms) == 2:
        return entry(*rates)
    return parts([pole * (kernel(rate) - kernel(rates[0])) for pole, rate in zip(poles[1:], rates[1:], strict=True)])


def over_a_square(shape: Shape, first: int) -> Proposal | None:
    """The series of 1/((x - m)**2 + a**2), for a whole number m that is at most the first x."""
    if shape.exponent or list(shape.bases.values()) != [-ONE]:
        return None
    terms = shape.polynomial(*shape.bases) or []
    centre = whole(-terms[1] / terms[2] / 2) if len(terms) == 3 else None
    if centre is None or centre > first:
        return None
    width = shape.algebra.of(terms[0] / terms[2] - centre**2)
    if width.sign != s.POSITIVE:
        return None
    return substitution("linear", a=centre, b=1) if centre else table("cotangent series", a=width ** (ONE / 2))


def partial_fractions(shape: Shape) -> Moves:
    """A series from 0 of a rational function with linear factors below. Simple poles diverge apart, so they pair up."""
    counts = {base: whole(power) for base, power in shape.bases.items()}
    if shape.inner or shape.exponent or None in counts.values():
        return
    below = {shape.root(base): -count for base, count in counts.items() if count and count < 0}
    poles = {root: count for root, count in below.items() if root is not None}
    if len(poles) < max(len(below), 2) or sum(poles.values()) > MOST_POLES:
        return
    for root in poles:  # the range is cut at a pole inside it
        (shape.x - root).decide(s.POSITIVE)
    if list(counts.values()) == [-1, -1]:
        a, b = (-root for root in poles)
        yield table("two poles", a=a, b=b)
        return
    x, rational = shape.x.ratio, ONE
    for base, count in counts.items():
        rational = rational * base ** (count or 0)
    left, summands, first = rational, [], next(iter(poles))
    for root, count in poles.items():
        for k in range(count, 0, -1):
            weight = (left * (x - root) ** k).compose(shape.atom.index, root)
            summands.append(weight / (x - root) ** k - (weight / (x - first) if k == 1 else ZERO))
            left = left - weight / (x - root) ** k
    if sum(summands, ZERO) == rational:
        yield parts(shape.split(rational, summands))
