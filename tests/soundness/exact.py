"""Random variables and formulas with rational values, and their exact evaluation at one size."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, comb, factorial, floor, prod

from workbench.syntax import terms as t
from workbench.syntax.spec import MAX, MIN, Domain, Variable

I, HALF = t.INDEX, t.num(Fraction(1, 2))
BEFORE = t.add(I, t.MINUS_ONE)
C, B, N = (("var", name) for name in "cbn")


def whole(low, high, **more):
    return Domain("integer", *(t.num(end) if isinstance(end, int) else end for end in (low, high)), **more)


def finite(*values):
    values = tuple(map(t.num, values))
    return Domain("finite", values[0], values[-1], values=values)


SCALARS = [
    Variable("c", "scalar", Domain("real")),
    Variable("b", "scalar", Domain("real", t.ZERO, None)),
    Variable("n", "scalar", whole(0, 3)),
]
FINITE = [  # at most a few values, given the scalars
    Variable("z", "vector", whole(0, 1)),
    Variable("spin", "vector", finite(-1, 1), MAX),
    Variable("gap", "vector", finite(-2, 0, 1), MIN),
    Variable("k", "vector", whole(0, N)),
    Variable("under", "vector", whole(("at", "z", I), 2)),
    Variable("hot", "vector", whole(0, None, total=t.ONE)),
    Variable("split", "vector", whole(0, None, total=N)),
]
FINITE_IN_ORDER = [
    Variable("code", "vector", whole(1, I)),
    Variable("late", "vector", whole(0, 1), start=2),
    Variable("chain", "vector", whole(0, 1), initial=N),
    Variable("alive", "vector", whole(0, ("at", "alive", BEFORE)), initial=N),
    Variable("rising", "vector", whole(t.add(("at", "rising", BEFORE), t.ONE), 4), initial=t.ZERO),
]
INFINITE = [
    Variable("a", "vector", Domain("real", t.ZERO, None, True)),
    Variable("u", "vector", Domain("real", t.ZERO, t.ONE)),
    Variable("below", "vector", Domain("real", t.ZERO, C, True, True)),
    Variable("near", "vector", Domain("real", t.neg(B), B)),
    Variable("count", "vector", whole(0, None)),
    Variable("share", "vector", Domain("real", t.ZERO, None, True, total=t.ONE)),
]
INFINITE_IN_ORDER = [
    Variable("time", "vector", Domain("real", ("at", "time", BEFORE), None, True), initial=C),
    Variable("room", "vector", Domain("real", t.ZERO, t.sub(C, I), True, True), start=2),
]
NUMBERS = [t.num(k) for k in (-2, -1, -1, 0, 1, 1, 2, 3)] + [HALF]
OPERATIONS = ["add"] * 6 + ["mul"] * 5 + ["pow"] * 3 + ["abs", "max", "min", "eq", "gt", "floor", "if", "binomial"]
FUNCTIONS = {
    "add": lambda *parts: sum(parts), "mul": lambda *parts: prod(parts), "abs": abs, "max": max, "min": min,
    "floor": floor, "eq": lambda a, b: a == b, "gt": lambda a, b: a > b, "ge": lambda a, b: a >= b,
    "pow": lambda base, exponent: base ** _whole(exponent), "factorial": lambda k: factorial(_whole(k)),
    "binomial": lambda n, k: _whole(k) >= 0 and comb(_whole(n), int(k)),
}  # fmt: skip


def variables(ordered):
    return (*SCALARS, *FINITE, *FINITE_IN_ORDER * ordered, *INFINITE, *INFINITE_IN_ORDER * ordered)


def _whole(number):
    if number.denominator != 1 or abs(number) > 200:
        raise ValueError("no rational value")
    return int(number)


def random_term(rng, leaves, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(leaves if rng.random() < 0.7 else NUMBERS)
    op, (a, b, c) = rng.choice(OPERATIONS), (random_term(rng, leaves, depth - 1) for _ in range(3))
    if op == "pow":
        return (op, a, rng.choice([t.num(2), t.num(2), t.MINUS_ONE, rng.choice(leaves)]))
    return (op, ("gt", c, t.ZERO), a, b) if op == "if" else (op, a) if op in ("abs", "floor") else (op, a, b)


def random_fold(rng, vectors, ordered, leaves, op=None):
    """A sum or product over the coordinates, which on an ordered system may look back or stop early."""
    start = max(variable.start for variable in vectors) + (ordered and rng.random() < 0.25)
    own = [variable.term for variable in vectors] * 2 + leaves
    if ordered and rng.random() < 0.6:
        own += [I] + [("at", v.name, BEFORE) for v in vectors if v.initial or start > v.start]
        own += [("sum", rng.choice(vectors).term, t.num(start), rng.choice([I, BEFORE]))] * (rng.random() < 0.4)
    return (op or rng.choice(["sum", "sum", "prod"]), random_term(rng, own, 2), t.num(start), t.SIZE)


@dataclass(frozen=True)
class Point:
    """`values` maps (name, position) to a number; a scalar's position is None."""

    spec: object
    size: int
    values: dict = field(default_factory=dict)

    def __call__(self, term, i=None):
        op, *parts = term
        match op:
            case "num" | "i" | "size":
                return Fraction(*parts) if parts else Fraction(i if op == "i" else self.size)
            case "var":
                return self.values[parts[0], None]
            case "at":
                variable, position = self.spec[parts[0]], int(self(parts[1], i))
                return self(variable.initial) if position < variable.start else self.values[parts[0], position]
            case "sum" | "prod":
                places = range(int(self(parts[1], i)), int(self(parts[2], i)) + 1)
                return Fraction((sum if op == "sum" else prod)(self(parts[0], k) for k in places))
            case "if":
                return self(parts[1] if self(parts[0], i) else parts[2], i)
        return Fraction(FUNCTIONS[op](*(self(part, i) for part in parts)))

    def having(self, values):
        return Point(self.spec, self.size, {**self.values, **values})

    def slots(self, names, whole=True):
        """With `whole`, of all that their domains use too."""
        variables = map(self.spec.__getitem__, self.spec.closure(names) if whole else self.spec.in_order(names))
        return [
            (v.name, k) for v in variables for k in (range(v.start, self.size + 1) if v.shape == "vector" else [None])
        ]

    def choices(self, name, position):
        """All the values of a finite domain; of any other, its closed ends and a few simple numbers."""
        domain = self.spec[name].domain
        low, high = (end and self(end, position) for end in (domain.low, domain.high))
        if domain.total:
            high = self(domain.total) - sum(self.values[name, k] for k in range(1, position))
            if position == self.size:
                return [high]
        if domain.values:
            return list(map(self, domain.values))
        if domain.discrete:
            return list(map(Fraction, range(ceil(low), floor(low + 3 if high is None else high) + 1)))
        options = {Fraction(k, 2) for k in (-4, -2, -1, 0, 1, 2, 3, 4, 6, 9)} | {low, high} - {None}
        options |= set() if low is None else {low + 1 if high is None else (low + high) / 2}
        above = [x for x in sorted(options) if low is None or x > low or (x == low and not domain.low_open)]
        return [x for x in above if high is None or x < high or (x == high and not (domain.high_open or domain.total))]

    def drawn(self, names, rng):
        """With random values for these variables; None where that leads to an empty domain."""
        point = self
        for slot in self.slots(names):
            if not (options := point.choices(*slot)):
                return None
            point = point.having({slot: rng.choice(options)})
        return point

    def every(self, names):
        """With each value of these variables, whose domains are finite."""
        points = [self]
        for slot in self.slots(names, whole=False):
            points = [point.having({slot: value}) for point in points for value in point.choices(*slot)]
        return points
