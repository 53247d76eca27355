"""Formulas in which some coordinates are not known yet, because they are to be integrated.

All that does not depend on them is computed at once, so that a quadrature rule repeats only the rest at its nodes.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import repeat
from operator import add, mul
from typing import TypeAlias

from flint import arb, fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import NAN, ONE, ZERO, Number, Undefined
from workbench.audit.numbers.effort import Effort, Unsure

_COMPARISONS = (arithmetic.greater, arithmetic.at_least, arithmetic.equal, arithmetic.maximum, arithmetic.minimum)
_USUAL_COST = 8  # of a function, in multiplications
_COST = {add: 1, mul: 1, arithmetic.power: 4, arithmetic.exp: 4}
_COST |= {arithmetic.FUNCTIONS[name]: 100 for name in ("besseli", "zeta", "lowergamma", "hyp1f1", "hyp2f1")}
_COST |= {arithmetic.FUNCTIONS["expint"]: 100, arithmetic.FUNCTIONS["besselk"]: 800}


class Deferred:
    """A function of arguments, of which some are deferred. With no arguments, it is an unknown."""

    __slots__ = ("arguments", "function", "nesting", "unknowns")

    def __init__(self, function: Callable[..., Number], arguments: Sequence["Value"], nesting: int = 0) -> None:
        self.function, self.arguments = function, arguments
        self.nesting = nesting  # how many integrals, one within another, its value takes
        self.unknowns: frozenset[Deferred] = frozenset(() if arguments else [self])
        for argument in arguments:
            if isinstance(argument, Deferred):
                self.unknowns |= argument.unknowns
                self.nesting = max(self.nesting, argument.nesting)


Value: TypeAlias = Number | Deferred


def unknown() -> Deferred:
    return Deferred(lambda: NAN, ())


def unknowns(*values: Value | None) -> frozenset[Deferred]:
    return frozenset().union(*(value.unknowns for value in values if isinstance(value, Deferred)))


def settled(value: Value) -> Number:
    """A value outside every integral, where nothing is unknown."""
    if isinstance(value, Deferred):
        raise Unsure("a domain uses a variable that is integrated before it")
    return value


def apply(function: Callable[..., Number], *arguments: Value) -> Value:
    for argument in arguments:
        if isinstance(argument, Deferred):
            if function in _COMPARISONS[:3] and arguments[0] is arguments[1]:
                return function(ZERO, ZERO)
            return Deferred(function, arguments)
    return function(*arguments)


def total(values: Iterable[Value]) -> Value:
    constant, deferred = ZERO, []
    for value in values:
        if isinstance(value, Deferred):
            deferred.append(value)
        else:
            constant = value if constant is ZERO else constant + value
    if not deferred:
        return constant
    return _joined(add, deferred if constant == 0 else [constant, *deferred])


def product(values: Iterable[Value]) -> Value:
    constant, deferred = ONE, []
    for value in values:
        if isinstance(value, Deferred):
            deferred.append(value)
        else:
            constant = value if constant is ONE else constant * value
    if not deferred or constant == 0:
        return constant
    return _joined(mul, deferred if constant == 1 else [constant, *deferred])


def _joined(operation: Callable[..., Number], values: Sequence[Value]) -> Value:
    return reduce(lambda left, right: Deferred(operation, (left, right)), values)


def difference(a: Value, b: Value) -> Value:
    if isinstance(a, Deferred) or isinstance(b, Deferred):
        return total([a, product([-ONE, b])])
    return a - b


def quotient(a: Value, b: Value) -> Value:
    return product([a, apply(arithmetic.power, b, -ONE)])


def factors(value: Value) -> Iterator[Value]:
    """Of a product. The exponential of a sum counts as one."""
    if isinstance(value, Deferred) and value.function is mul:
        for argument in value.arguments:
            yield from factors(argument)
    elif isinstance(value, Deferred) and value.function is arithmetic.exp and len(value.unknowns) > 1:
        by_unknowns: dict[frozenset[Deferred], list[Value]] = {}
        for summand in summands_of(value.arguments[0]):
            by_unknowns.setdefault(unknowns(summand), []).append(summand)
        yield from (apply(arithmetic.exp, total(summands)) for summands in by_unknowns.values())
    else:
        yield value


def summands_of(value: Value) -> Iterator[Value]:
    if isinstance(value, Deferred) and value.function is add:
        for argument in value.arguments:
            yield from summands_of(argument)
    elif isinstance(value, Deferred) and value.function is mul and not unknowns(value.arguments[0]):
        constant, rest = value.arguments
        yield from (product([constant, summand]) for summand in summands_of(rest))
    else:
        yield value


def steps(value: Value) -> list[Deferred]:
    """The operations that a value takes, each after its arguments."""
    found: dict[Deferred, None] = {}

    def visit(part: Value) -> None:
        if isinstance(part, Deferred) and part.arguments and part not in found:
            for argument in part.arguments:
                visit(argument)
            found[part] = None

    visit(value)
    return list(found)


def bind(value: Value, known: Mapping[Deferred, Number], effort: Effort) -> Value:
    """With numbers for some of its unknowns."""
    found: dict[Deferred, Value] = dict(known)
    for step in steps(value):
        effort.spend(2 * _USUAL_COST)
        arguments = [found.get(part, part) if isinstance(part, Deferred) else part for part in step.arguments]
        if any(isinstance(part, Deferred) for part in arguments):
            found[step] = Deferred(step.function, arguments, step.nesting)
        else:
            found[step] = _or_nan(step.function, *arguments)
    return found.get(value, value) if isinstance(value, Deferred) else value


def _or_nan(function: Callable[..., Number], *arguments: Value) -> Number:
    """A deferred operation may lie in a branch that is not taken, so it is never known to be undefined."""
    try:
        return function(*arguments)
    except Undefined:
        return NAN


def _column(step: Deferred, columns: Mapping[Deferred, Sequence[Number]]) -> Sequence[Number]:
    """The values of a step at all the nodes, from those of its arguments."""
    function, first, last = step.function, step.arguments[0], step.arguments[-1]
    if function in (add, mul) and isinstance(first, fmpq) and isinstance(columns[last][0], arb):
        return list(map(function, repeat(arb(first)), columns[last]))  # else it would become a ball at each node
    arguments = [columns[part] if isinstance(part, Deferred) else repeat(part) for part in step.arguments]
    try:
        return list(map(function, *arguments))
    except Undefined:
        return list(map(_or_nan, repeat(function), *arguments))


class Curve:
    """A value with at most one unknown, as a function of it."""

    def __init__(self, value: Value, effort: Effort) -> None:
        self.value, self.effort, self.steps = value, effort, steps(value)
        self.cost = 4 + sum(_COST.get(step.function, _USUAL_COST) for step in self.steps)

    def __call__(self, nodes: Sequence[Number]) -> Sequence[Number]:
        self.effort.spend(self.cost * (len(nodes) + 2))
        if not isinstance(self.value, Deferred) or not nodes:
            return [self.value] * len(nodes)
        columns = dict.fromkeys(self.value.unknowns, nodes)
        for step in self.steps:
            columns[step] = _column(step, columns)
        return columns[self.value]

    def _large_constants(self) -> list[Number]:
        """A narrow peak far out, such as that of a Poisson law with a large mean, lies near one of them."""
        constants = (part for step in self.steps for part in step.arguments if not isinstance(part, Deferred))
        return [abs(constant) for constant in constants if 100 < abs(constant) < 10**12][:4]

    def switches(self, every_sum: bool) -> list["Curve"]:
        """Curves that change sign where this one jumps or bends. A peak or a pole lies where some sum does."""
        found: list[Value] = []
        for step in self.steps:
            if step.function in _COMPARISONS:
                found.append(difference(*step.arguments))
            elif step.function in (abs, arithmetic.sign):
                found.append(step.arguments[0])
            elif step.function is arithmetic.floor:
                found.append(apply(lambda x: arb(x).sin_pi(), step.arguments[0]))
            elif step.function is add and every_sum:
                found.append(step)
        for variable in unknowns(self.value) if every_sum else ():
            found += [difference(variable, constant) for constant in (ZERO, *self._large_constants())]
        return [Curve(each, self.effort) for each in found if isinstance(each, Deferred) and not each.nesting]
