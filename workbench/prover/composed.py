"""Recognising an integral in which the variable stands inside functions: undo them, or find an antiderivative."""

from contextlib import suppress
from itertools import combinations, product

from workbench.algebra.shapes import Shape, whole
from workbench.kernel.analysis.exact_moves import Antiderivative, Fold
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.derivatives import slope
from workbench.kernel.normal_form.elementary import pi
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.prover.bessel import convolutions, mixtures
from workbench.prover.differences import cancelling_terms
from workbench.prover.error_functions import against_error_functions
from workbench.prover.integral_moves import Moves, Proposal, parts, substitution, table


def through_functions(shape: Shape, span: Range) -> Moves:
    inner = shape.inner
    summands = shape.parts(union(atom.ratio for atom in inner))
    if summands or any(atom.op not in ("pow", "log") for atom in inner):
        yield antiderivative(shape)
    yield cancelling_terms(shape, span)
    yield against_error_functions(shape, span)
    yield _moment_of_an_exponential_integral(shape, span)
    yield from convolutions(shape, span)
    yield from mixtures(shape)
    for atom in inner:
        if atom.op == "erf" and span == Range(None, None) and (centre := shape.root(atom.args[0].flat)) is not None:
            yield substitution("linear", a=centre, b=1) if centre else Fold()
    if all(atom.op in ("cos", "sin") for atom in inner):
        yield from _trigonometric(shape, span, inner)
    yield parts(summands)
    logs = [shape.root(atom.args[0].flat) for atom in inner if atom.op == "log"]
    if set(logs) == {ZERO, ONE}:
        yield substitution("odds")
    for atom in sorted(inner, key=lambda atom: atom.index):
        yield from _undoing(shape, span, _innermost(shape, atom))
    yield antiderivative(shape)


def _moment_of_an_exponential_integral(shape: Shape, span: Range) -> Proposal | None:
    """The normal form writes expint(p, z) as exp(-z) U(1, 2 - p, z)."""
    atom, x = shape.inner[0], shape.x.ratio
    if atom.op != "hyperu" or set(shape.bases) - {x} != {atom.ratio} or span.high is not None:
        return None
    first, second, z = (argument.flat for argument in atom.args)
    if first != ONE or shape.varies(second) or shape.root(z) != ZERO or span.low is None or span.low:
        return None
    return table("expint moment", a=shape.bases.get(x, ZERO) + 1, p=ONE + 1 - second, b=z / x)


def antiderivative(shape: Shape) -> Proposal | None:
    """A multiple of a product of some of the integrand's factors, each base to one power more."""
    algebra, exponent = shape.algebra, shape.exponent
    raised = {b if algebra.signs.of(b) != s.NEGATIVE else -b: p + 1 for b, p in shape.bases.items() if whole(p) != 1}
    curved = [m * c for m, c in exponent.collect(shape.varies(exponent)) if m.mask & ~shape.atom.bit]
    exponents = dict.fromkeys((exponent, sum(curved, ZERO) / exponent.denominator, ZERO))
    choices = [chosen for count in range(min(len(raised), 2) + 1) for chosen in combinations(raised, count)]
    for kept, chosen in product(exponents if shape.value.sign == s.POSITIVE and len(raised) < 5 else (), choices):
        with suppress(Unable):
            guess = algebra.product(algebra.of(b) ** raised[b] for b in chosen) * algebra.exp(algebra.of(kept))
            rate = slope(guess, shape.x)
            scale = rate and shape.value * rate.knowing(s.NONZERO) ** -1
            if scale and not scale.uses & shape.atom.bit:
                return Antiderivative(algebra.value(scale.ratio, scale.powers, s.ANY) * guess)
    return None


def _innermost(shape: Shape, atom: Atom) -> Atom:
    mask = shape.algebra.atoms.varying(atom.uses, shape.atom.bit) & ~shape.atom.bit
    return next(part for part in shape.algebra.atoms.of(mask) if part.op != "variable")


def _undoing(shape: Shape, span: Range, atom: Atom) -> Moves:
    """The substitution that makes a function of x the variable."""
    if atom.op not in ("log", "pow"):
        return
    base = atom.args[0].flat if atom.op == "log" else atom.args[0]
    if atom.op == "pow" and not shape.varies(base):
        line = shape.polynomial(atom.args[1])
        if line and len(line) == 2 and not union(shape.bases) & shape.atom.bit:  # else x returns as a logarithm
            rate = shape.algebra.of(line[1]) * (shape.algebra.log(shape.algebra.of(base)) if base else 1)
            falls = span.low is not None and span.high is None and not shape.varies(shape.exponent) & atom.bit
            yield substitution("logarithm", b=-rate if falls and rate.sign == s.POSITIVE else rate)
        return
    root = shape.root(base)
    if root is None:
        return
    rise, others = shape.algebra.of(base.coefficients(shape.atom.index)[1]), set(shape.bases) - {shape.x.ratio - root}
    if any(map(shape.polynomial, others)) and (atom.op == "log" or atom.args[1].mask):  # they would become functions
        return
    if root or rise.sign != s.POSITIVE:
        yield substitution("linear", a=root, b=1 if rise.decide(s.POSITIVE) else -1)
    elif atom.op == "log":
        yield substitution("exponential")
    elif not shape.varies(atom.args[1]):
        power = shape.algebra.of(atom.args[1])
        yield substitution("power", p=-power if power.sign == s.NEGATIVE else power)


def _trigonometric(shape: Shape, span: Range, inner: list[Atom]) -> Moves:
    if span.low is None or span.high is None:
        return
    line = shape.polynomial(inner[0].args[0].flat)
    if line and len(line) == 2 and line != [ZERO, ONE]:
        yield substitution("linear", a=-line[0] / line[1], b=ONE / line[1])

    def harmonic(ratio: Ratio) -> dict[str, Ratio]:
        terms = {m: c / ratio.denominator for m, c in ratio.collect(union(atom.ratio for atom in inner))}
        found = {"a" if atom.op == "cos" else "b": terms.get(atom.ratio, ZERO) for atom in inner}
        return {"a": ZERO, "b": ZERO, "c": terms.get(ONE, ZERO)} | found

    circle = not (span.high - span.low - 2 * pi(shape.algebra))
    if (
        circle
        and not shape.bases
        and all(m.top.total_degree() < 2 for m, _ in shape.exponent.collect(shape.varies(shape.exponent)))
    ):
        yield table("circle", l=span.low, **{key: harmonic(shape.exponent)[key] for key in "ab"})
    elif len(shape.bases) == 1 and not shape.exponent:
        ((base, power),) = shape.bases.items()
        if base == inner[0].ratio and inner[0].op == "sin" and not span.low and not span.high - pi(shape.algebra):
            yield table("sine power", a=power + 1)
        elif circle and power == -ONE:
            yield from (table("poisson kernel", l=span.low, **harmonic(side)) for side in (base, -base))
        elif power == ONE and base == inner[0].ratio:
            yield table("cosine" if inner[0].op == "cos" else "sine", l=span.low, h=span.high)
