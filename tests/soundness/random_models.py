"""Random variables, formulas and families, with mostly rational values."""

from dataclasses import replace
from fractions import Fraction

from workbench.syntax import terms as t
from workbench.syntax.spec import ADD, MAX, MIN, Domain, Law, Spec, Variable
from workbench.syntax.validation import validate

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


def variables(ordered):
    return (*SCALARS, *FINITE, *FINITE_IN_ORDER * ordered, *INFINITE, *INFINITE_IN_ORDER * ordered)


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


def random_family(rng):
    """Its factors are often positive and often products, so that a fair share of its claims is true."""
    system = rng.choice(["Subsets", "Prefixes", "Prefixes", "Partitions"])
    ordered = system == "Prefixes"
    pool = [v if system == "Partitions" else replace(v, merge=ADD) for v in variables(ordered)]
    everything = Spec(system, tuple(pool), {})
    drawn = everything[rng.choice(FINITE + FINITE_IN_ORDER * ordered).name]
    vectors = [drawn, *rng.sample([v for v in pool if v.shape == "vector"], rng.choice([0, 1, 1]))]
    scalars = [rng.choice([C, B, N, t.SIZE])]

    def positive(term):
        return rng.choice([term, ("pow", t.num(2), term), t.add(t.ONE, ("pow", term, t.num(2))), ("abs", term)])

    def factor():
        chosen = rng.choice([vectors, vectors[:1], vectors[-1:]])
        op, body, *limits = random_fold(rng, chosen, ordered, scalars, rng.choice(["sum", "prod", "prod"]))
        fold = (op, positive(body), *limits)
        return fold if rng.random() < 0.7 else positive(random_term(rng, [fold, *scalars], 1))

    density = t.mul(*(factor() for _ in range(rng.choice([0, 1, 1, 1, 2]))))
    names = everything.closure({drawn.name, *t.names(density)})
    law = Law((drawn.name,), density, normalize=rng.random() < 0.75)
    spec = Spec(system, tuple(map(everything.__getitem__, names)), {"family": law})
    validate(spec)
    return spec
