"""Recognising the integral of error functions against a Gaussian or an exponential."""

from workbench.algebra.shapes import Shape
from workbench.kernel.analysis.ranges import Range
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.prover.integral_moves import Proposal, parts, table


def against_error_functions(shape: Shape, span: Range) -> Proposal | None:
    """The integrand is a polynomial in the error functions of lines, times the exponential of a quadratic."""
    laurent, lines = shape.laurent(), {}
    for atom in shape.inner:
        line = shape.polynomial(atom.args[0].flat) if atom.op == "erf" else None
        if line is None or len(line) != 2:
            return None
        lines[atom.ratio] = line
    is_line, is_half_line = span == Range(None, None), span.high is None and span.low is not None and not span.low
    if not laurent or not set(laurent) <= {1, 2} or not (is_line or is_half_line):
        return None
    if 2 not in laurent:
        return _against_an_exponential(shape, lines, laurent[1]) if is_line else None
    a, b = -laurent[2], laurent.get(1, ZERO)
    centre = b / (a * 2)
    is_centred = all(not d + c * centre for d, c in lines.values())
    if not set(shape.bases) <= set(lines):
        is_symmetric = is_line and is_centred and list(shape.bases.values()) == [ONE] and len(lines) == 1
        return None if is_symmetric else parts(shape.parts(union(lines)))  # a fold is the shorter argument
    factors = [lines[base] for base, power in shape.bases.items() for _ in range({ONE: 1, ONE + 1: 2}.get(power, 3))]
    match factors:
        case [(d, c)] if is_line:
            return table("gauss erf", a=a, b=b, c=c, d=d)
        case [(_, c)] if is_centred and not b:
            return table("gauss erf tail", a=a, c=c)
        case [(_, c), (_, k)] if is_line and is_centred:
            return table("gauss two erfs", a=a, m=centre, c=c, k=k)
    return None


def _against_an_exponential(shape: Shape, lines: dict[Ratio, list[Ratio]], rate: Ratio) -> Proposal | None:
    for function, (d, c) in lines.items():
        for side in (1, -1):
            if shape.bases == {function - side: ONE}:
                return table("exponential erfc", b=rate, c=c * side, d=d * side)
    return None
