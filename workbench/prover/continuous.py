"""Recognising an integral: bring the range and the integrand to a form in the table."""

from math import gcd

from workbench.algebra.shapes import Shape, whole
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.failures import Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio
from workbench.kernel.normal_form.values import Value
from workbench.prover.composed import antiderivative, through_functions
from workbench.prover.integral_moves import Moves, Proposal, mixture, parts, substitution, table
from workbench.prover.rational import by_partial_fractions


def integral_moves(shape: Shape, span: Range) -> Moves:
    """The best first."""
    if shape.inner:
        yield from through_functions(shape, span)
        return
    for base in (base for base, power in shape.bases.items() if (whole(power) or 0) < -1):
        if (pole := shape.root(base)) is not None:
            _cut(shape, pole)
    yield from _on_any_range(shape, span)
    if shape.x.ratio in shape.bases and _in_a_power(shape, _apart_from(shape, shape.x.ratio)[1]):  # before any shift
        if shape.x.sign == s.NEGATIVE:
            yield substitution("linear", a=0, b=-1)
        elif shape.x.sign == s.POSITIVE and span.low:
            yield _in_a_power(shape, _apart_from(shape, shape.x.ratio)[1])
    if span.low is None and span.high is None:
        yield from _on_the_line(shape)
    elif span.low is None:
        yield substitution("linear", a=span.high, b=-1)
    elif span.low or (span.high is not None and span.high.constant != 1):
        yield substitution("linear", a=span.low, b=1 if span.high is None else span.high - span.low)
    else:
        yield from _on_the_half_line(shape) if span.high is None else _on_the_unit_interval(shape)
        yield by_partial_fractions(shape)
        yield parts(shape.parts(shape.atom.bit))


def _cut(shape: Shape, point: Ratio) -> None:
    """Have the range split at a point, unless it lies on one side of it already."""
    side = shape.x - shape.algebra.of(point)
    if side.sign not in s.STRICT:
        raise Undecided("an integral that is taken in two halves", side)


def _quadratics(shape: Shape) -> list[tuple[Ratio, Value, Ratio]]:
    """Each base as ((x - centre)**2 + width)**power, if all are such."""
    found = []
    for base, power in shape.bases.items():
        terms = shape.polynomial(base)
        if terms is None or len(terms) != 3:
            return []
        centre = -terms[1] / terms[2] / 2
        found.append((centre, shape.algebra.of(terms[0] / terms[2] - centre**2), power))
    return found


def _on_any_range(shape: Shape, span: Range) -> Moves:
    laurent, quadratics, half = shape.laurent(), _quadratics(shape), shape.algebra.one / 2
    finite = {"l": span.low, "h": span.high} if span.low is not None and span.high is not None else {}
    tail = span.high is None and span.low is not None and not span.low
    if not shape.bases and laurent is not None and 2 in laurent and set(laurent) <= {1, 2}:
        entry = "gauss slice" if finite else "gauss tail" if tail else "gauss" if span == Range(None, None) else None
        yield table(entry, a=-laurent[2], b=laurent.get(1, ZERO), **finite) if entry else None
    if not shape.exponent and not shape.bases and finite:
        yield table("length", **finite)
    if not shape.exponent and len(quadratics) == 1 and quadratics[0][2] == -ONE and (finite or tail):
        centre, width, _ = quadratics[0]
        if width.sign == s.POSITIVE:
            yield table("arctangent" if finite else "arctangent tail", m=centre, a=width**half, **finite)


def _on_the_line(shape: Shape) -> Moves:
    quadratics, laurent, half = _quadratics(shape), shape.laurent() or {}, shape.algebra.one / 2
    if len(quadratics) == 1 and not shape.exponent:
        centre, width, power = quadratics[0]
        yield table("quadratic", m=centre, c=width, a=-power)
    if len(quadratics) == 2 and not shape.exponent and all(power == -ONE for _, _, power in quadratics):
        (m, first, _), (k, second, _) = quadratics
        yield table("two quadratics", m=m, k=k, a=first**half, b=second**half)
    if len(shape.bases) > 1:
        yield by_partial_fractions(shape)
    top = max(laurent, default=0)
    if top > 1:
        centre = -laurent.get(top - 1, ZERO) / laurent[top] / top
    else:
        terms = next((shape.polynomial(b) for b, p in shape.bases.items() if (whole(p) or 0) <= 0), None) or [ZERO, ONE]
        centre = -terms[-2] / terms[-1] / (len(terms) - 1)
    _cut(shape, centre)


def _apart_from(shape: Shape, *known: Ratio) -> tuple[list[Ratio], dict[Ratio, Ratio]]:
    """One more than the powers of some bases, and the other bases."""
    return [shape.bases.get(base, ZERO) + 1 for base in known], {b: p for b, p in shape.bases.items() if b not in known}


def _in_a_power(shape: Shape, others: dict[Ratio, Ratio]) -> Proposal | None:
    """If the other bases and the exponent are functions of x**k."""
    degrees = list(shape.laurent() or ())
    for base in others:
        degrees += [k for k, term in enumerate(shape.polynomial(base) or ()) if term]
    if shape.laurent() is None or not any(degrees):
        return None
    step = gcd(*degrees) * (-1 if max(degrees) < 0 else 1)
    return substitution("power", p=step) if step != 1 else None


def _expandable(others: dict[Ratio, Ratio]) -> bool:
    return any((whole(power) or 0) > 0 for power in others.values())


def _on_the_half_line(shape: Shape) -> Moves:
    (a,), others = _apart_from(shape, shape.x.ratio)
    laurent, roots = shape.laurent(), [shape.root(base) for base in others]
    yield _in_a_power(shape, others)
    if _expandable(others):
        yield parts(shape.parts(shape.atom.bit))
    if laurent is None:
        return
    if not others and set(laurent) == {1}:
        yield table("gamma", a=a, b=-laurent[1])
    if not others and set(laurent) == {1, 2} and whole(a) == 2:
        yield table("gauss moment", a=-laurent[2], b=laurent[1])
    if not others and set(laurent) == {1, 2} and a == ONE / 2 and shape.algebra.of(laurent[1]).sign == s.NEGATIVE:
        yield table("quartic", a=-laurent[2], b=-laurent[1])
    if not others and set(laurent) == {1, -1}:
        yield table("bessel", p=a, a=-laurent[1], b=-laurent[-1])
    if len(others) == 1 and roots[0] is not None:
        (power,) = others.values()
        if not laurent:
            yield table("beta on the half-line", a=a, b=-power - a, c=-ONE / roots[0])
        elif set(laurent) == {1}:
            yield table("upper gamma", a=power + 1, b=-laurent[1], c=-roots[0]) if a == ONE else None
            yield table("tricomi", a=a, p=power, b=-laurent[1], c=-ONE / roots[0])
    if len(others) > 1 and not laurent and roots[0] is not None and None not in roots:
        ready = -ONE in roots or all(whole(power) is not None for power in shape.bases.values())
        yield substitution("proportion") if ready else substitution("linear", a=0, b=-roots[0])


def _on_the_unit_interval(shape: Shape) -> Moves:
    x = shape.x.ratio
    (a, b), others = _apart_from(shape, x, x - 1)
    laurent, roots = shape.laurent(), [shape.root(base) for base in others]
    if not others and not shape.exponent:
        yield table("beta", a=a, b=b)
        return
    if set(others) == {x + 1} and others[x + 1] == b - 1 and not shape.exponent:
        yield substitution("power", p=2)
    yield _in_a_power(shape, others) if b == ONE and min(laurent or [0]) >= 0 else None
    if _expandable(others) or (shape.exponent and laurent is not None and min(laurent) > 0 and (whole(b) or 0) > 1):
        yield parts(shape.parts(shape.atom.bit))
    if laurent is None or min(laurent, default=0) < 0:
        yield substitution("odds") if shape.varies(shape.exponent.denominator) else None
    elif not others and set(laurent) == {1}:
        plain = b == ONE and (whole(a) is not None or shape.algebra.of(laurent[1]).sign == s.NEGATIVE)
        yield table("lower gamma", a=a, b=-laurent[1]) if plain else table("kummer", a=a, b=b, z=laurent[1])
    elif not laurent and len(others) == 1 and roots[0] is not None:
        (power,), c = others.values(), -ONE / roots[0]
        if not a + b + power:
            yield substitution("odds")
        if a == ONE and b == ONE:
            yield table("logarithm", c=c) if power == -ONE else table("power", a=power + 1, c=c)
        yield _about_a_root(shape, roots[0], (a - 1, b - 1))
        yield antiderivative(shape)
        yield table("euler", a=a, b=b, c=-power, z=-c)
    elif not laurent and len(others) == 1:  # a power of r + p/x + q/(1 - x) is a mixture of its exponentials
        ((base, power),) = others.items()
        if base.degree(shape.atom.index) == 2 and whole(power) is None:
            level = shape.algebra.of(base / (x * (ONE - x)))
            yield mixture("gamma", a=-power, b=shape.algebra.magnitude(level))
    elif not laurent:
        yield by_partial_fractions(shape) or _lowering_a_pole(shape, others)


def _about_a_root(shape: Shape, root: Ratio, powers: tuple[Ratio, Ratio]) -> Proposal | None:
    """Expand the polynomial x**j (x - 1)**k in powers of x - root."""
    j, k = map(whole, powers)
    if j is None or k is None or min(j, k) < 0:
        return None
    x = shape.x.ratio
    polynomial = x**j * (x - 1) ** k
    terms = polynomial.compose(shape.atom.index, x + root)
    return parts(shape.split(polynomial, [c * (x - root) ** n for n, c in enumerate(shape.polynomial(terms) or ())]))


def _lowering_a_pole(shape: Shape, others: dict[Ratio, Ratio]) -> Proposal | None:
    """1 = ((x - r) - (x - q))/(q - r) lowers one of two poles."""
    poles = [root for base, p in others.items() if (whole(p) or 0) < 0 and (root := shape.root(base)) is not None]
    if len(poles) < 2:
        return None
    (r, q), x = poles[:2], shape.x.ratio
    shape.algebra.of(q - r).require(s.NONZERO, "two poles meet")
    return parts(shape.split(ONE, [(x - r) / (q - r), (x - q) / (r - q)]))
