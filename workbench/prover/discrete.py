"""Recognising a sum, by the ratio of consecutive terms."""

from workbench.algebra.shapes import Shape, TermRatio, whole
from workbench.kernel.analysis.exact_moves import Telescope
from workbench.kernel.analysis.ranges import Range, as_function
from workbench.kernel.failures import Unable, Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.functions import substitute
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.kernel.normal_form.values import E, Value
from workbench.prover.differences import over_a_square, partial_fractions
from workbench.prover.integral_moves import Moves, Proposal, parts, substitution, table


def sum_moves(shape: Shape, span: Range) -> Moves:
    """The best first."""
    if span.low is None:
        if span.high is None:
            yield from _bilateral(shape)
            raise Undecided("a sum that is taken in two halves", shape.x)
        yield substitution("linear", a=span.high, b=-1)
        return
    yield from _stirling(shape)
    ratio, first = shape.term_ratio(), whole(span.low.flat)
    if ratio and span.high is None and first and first > 0 and ONE in ratio.bottoms:
        yield from _series(ratio)
    if ratio is None:
        yield _telescoping(shape)
        yield over_a_square(shape, first) if span.high is None and first is not None else None
    if span.low:
        yield substitution("linear", a=span.low, b=1)
        return
    if ratio is None:
        yield parts(shape.parts(union(atom.ratio for atom in shape.inner)))
        yield from _with_powers(shape, span)
        yield parts(shape.parts(shape.atom.bit))
    elif span.high is None:
        yield from _infinite(shape, ratio)
    else:
        yield from _finite(shape, ratio, span.high.flat)


def _stirling(shape: Shape) -> Moves:
    """A Stirling number, times a power for the first kind, or a falling factorial for the second."""
    x = shape.x
    for atom in (atom for atom in shape.inner if atom.op in ("stirling1", "stirling2")):
        rest = as_function(shape.value / shape.algebra.named(atom), x)
        growth = rest(x) / rest(x - 1)
        n, _ = atom.args
        yield table(atom.op, n=n, z=growth) if atom.op == "stirling1" else table(atom.op, n=n, a=growth + x - 1)


def _bilateral(shape: Shape) -> Moves:
    """One or two Bessel functions whose orders run with x."""
    laurent, bessels = (
        shape.laurent(),
        {shape.root(a.args[0].flat): a.args[1] for a in shape.inner if a.op == "besseli"},
    )
    if laurent is None or None in bessels or not 0 < len(shape.inner) == len(bessels) <= 2:
        return
    if ZERO not in bessels:
        yield substitution("linear", a=next(iter(bessels)), b=1)
        return
    shared = {"z": shape.algebra.exp(shape.algebra.of(laurent.get(1, ZERO))), "a": bessels.pop(ZERO)}
    for n, b in bessels.items():
        yield table("graf", n=n, b=b, **shared)
    yield None if bessels else table("bessel generating function", **shared)


def _without(items: list[Ratio], item: Ratio, opposite: list[Ratio]) -> None:
    """Take a parameter out of one list; if it is not there, it has cancelled against the other."""
    if item in items:
        items.remove(item)
    else:
        opposite.append(item)


def _factorial_order(bottoms: list[Ratio], tops: list[Ratio]) -> int:
    """Remove the parameter of x!, or of (x - j)!, and return j."""
    shifts = [1 - k for k in map(whole, bottoms) if k is not None and k <= 1]
    j = min(shifts, default=0)
    _without(bottoms, Ratio.of(1 - j), tops)
    return j


def _by_sign(entry: str, z: Value) -> str:
    return f"alternating {entry}" if z.sign == s.NEGATIVE else entry


def _series(ratio: TermRatio) -> Moves:
    z, tops, bottoms = ratio.z, list(ratio.tops), list(ratio.bottoms)
    j = _factorial_order(bottoms, tops)
    if not tops and not bottoms:
        yield table(_by_sign("exponential series", z), z=z, j=j)
    elif j:
        return
    elif (len(tops), len(bottoms)) == (1, 0):
        yield table("binomial series", a=tops[0], z=z)
    elif (len(tops), len(bottoms)) == (0, 1):
        yield table("bessel series", a=bottoms[0], z=z)
    elif (len(tops), len(bottoms)) == (1, 1):
        yield table("kummer series", a=tops[0], c=bottoms[0], z=z)
    elif tops == [ONE, ONE] and bottoms == [ONE + 1] and z.constant != 1:
        yield table("logarithmic series", z=z)
    elif (len(tops), len(bottoms)) == (2, 1):
        shared = {"a": tops[0], "b": tops[1], "c": bottoms[0]}
        yield table("gauss sum", **shared) if z.constant == 1 else table("gauss series", z=z, **shared)


def _infinite(shape: Shape, ratio: TermRatio) -> Moves:
    for j in sorted(k - 1 for k in map(whole, ratio.bottoms) if k is not None and k > 1 and ONE not in ratio.bottoms):
        earlier = TermRatio(ratio.z, [a - j for a in ratio.tops], [b - j for b in ratio.bottoms])
        if (
            len(ratio.tops) < 2
            and any(_series(earlier))
            and all(shape.algebra.of(a).sign == s.POSITIVE for a in earlier.tops)
        ):
            yield substitution("linear", a=-j, b=1)
    yield _polynomial_apart(shape, ratio, None)
    yield from _series(ratio)
    yield from _with_powers(shape, Range(shape.algebra.zero, None, True))
    yield from partial_fractions(shape)


def _finite(shape: Shape, ratio: TermRatio, n: Ratio) -> Moves:
    z, tops, bottoms = ratio.z, list(ratio.tops), list(ratio.bottoms)
    if not tops and not bottoms and z.constant != 1:
        yield table("geometric sum", n=n, z=z)
    _without(tops, -n, bottoms)
    j = _factorial_order(bottoms, tops)
    if not tops and not bottoms:
        yield table(_by_sign("binomial theorem", -z), n=n, z=-z, j=j)
    if not j and len(tops) == len(bottoms) == 1 and z.constant == 1:
        yield table("chu", n=n, a=tops[0], b=ONE - n - bottoms[0])
        yield table("vandermonde", n=n, a=ONE - n - tops[0], b=bottoms[0])
    yield _polynomial_apart(shape, ratio, n)
    yield _telescoping(shape, [shape.x.ratio + b - 1 for b in ratio.bottoms] if z.constant == 1 else [])


def _polynomial_apart(shape: Shape, ratio: TermRatio, n: Ratio | None) -> Proposal | None:
    """Parameters that differ by a whole number are a polynomial: expand it in factorials that the rest absorbs."""
    x, polynomial, tops, bottoms = shape.x.ratio, ONE, list(ratio.tops), list(ratio.bottoms)
    if n is not None and -n not in tops:
        tops, bottoms = [*tops, -n], [*bottoms, -n]
    if ONE not in bottoms:
        tops, bottoms = [*tops, ONE], [*bottoms, ONE]
    bottoms.remove(ONE)
    tops = [a for k, a in enumerate(tops) if n is None or k != tops.index(-n)]
    for b in list(bottoms):
        gaps = {gap: a for a in tops if 0 < (gap := whole(a - b) or 0) < 12}
        if gaps:
            tops.remove(gaps[min(gaps)])
            bottoms.remove(b)
            for k in range(min(gaps)):
                polynomial = polynomial * (x + b + k)
    summands, basis, left = [], ONE, polynomial
    for k in range(polynomial.degree(shape.atom.index) + 1):
        node = -tops[0] - k if tops else Ratio.of(k)
        value = left.compose(shape.atom.index, node)
        summands.append(basis * value)
        left, basis = (left - value) / (x - node), basis * (x - node)
    return parts(shape.split(polynomial, summands))


def _with_powers(shape: Shape, span: Range) -> Moves:
    lines = [(root, p) for base, p in shape.bases.items() if (root := shape.root(base)) is not None]
    if (
        span.high is None
        and len(lines) == len(shape.bases) == 1
        and not shape.exponent
        and not shape.varies(lines[0][1])
    ):
        yield table("zeta series", a=-lines[0][0], p=-lines[0][1])
    growing = {whole(terms[1]): root for root, p in lines if len(terms := shape.polynomial(p) or []) == 2}
    if span.high is None and set(growing) == {1}:
        line = shape.polynomial(shape.value.powers.get(E, ZERO)) or []
        yield table("lagrange", a=growing[1] * line[1], c=-line[1]) if len(line) == 2 else None
    if span.high is not None and set(growing) == {1, -1}:
        yield table("abel", n=span.high, a=-growing[1], b=growing[-1] - span.high.flat, c=1)


def _telescoping(shape: Shape, multipliers: list[Ratio] | None = None) -> Proposal | None:
    """The tail is one of the summand's own parts, or the summand times a linear factor."""
    x, value = shape.x, shape.value
    tails = [value * m for m in multipliers] if multipliers else shape.parts(union(atom.ratio for atom in shape.inner))
    for tail in tails[:4]:
        try:
            step = tail - substitute(tail, {shape.atom.index: x + 1})
            scale = shape.algebra.value(value.ratio / step.ratio if step else ZERO, {}, s.ANY) if multipliers else 1
            if (not multipliers or not shape.varies(scale.ratio)) and equal(step * scale, value):  # type: ignore[union-attr]
                return Telescope(tail * scale)
        except Unable:
            continue
    return None
