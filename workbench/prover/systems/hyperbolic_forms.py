"""Proposing that a Laplace exponent is a tilted and scaled hyperbolic one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from workbench.algebra.quoting import quote
from workbench.algebra.shapes import Shape
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.prover.exploring import scratch
from workbench.rules.systems.hyperbolic import EXPONENTS, Hyperbolic
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term


def hyperbolic_exponents(spec: Spec, transform: Term, argument: Term) -> Iterator[Hyperbolic]:
    """`transform` is that of one coordinate. Its exponentials tell the square root, up to a factor of 2."""
    powers = [t.children(part)[0] for part in t.walk(transform) if t.tag(part) == "exp" and argument in t.walk(part)]
    names = spec.closure(spec.parameters("family"))
    view = Declaring(scratch(spec), names, drawn=names)  # so that no closed end is in the way
    position = view.generic[0]
    rate, exponent = view.number(argument, position), -view.algebra.log(view.number(transform, position))
    lines = (Shape(rate, rate).polynomial((view.number(power, position) ** 2).flat) for power in powers)
    distinct = dict.fromkeys(tuple(line) for line in lines if line and len(line) == 2)
    for line, share, function in product(distinct, (1, 4), EXPONENTS):
        shift, scale = (quote(view.algebra.of(term / share)) for term in line)
        unit = Hyperbolic(function=function, weight=t.ONE, shift=shift, scale=scale)
        with suppress(Unable):
            weight = exponent / view.number(unit.formula(argument), position).knowing(rate.sign)
            if not weight.uses & rate.mask:
                yield replace(unit, weight=quote(weight))
