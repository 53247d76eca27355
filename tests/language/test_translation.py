"""What is written is what is translated: random formulas on plain numbers, against their terms on the same numbers.

The first route never touches SymPy. The second goes through its automatic evaluation and the translator.
"""

import random
from fractions import Fraction
from functools import reduce

import mpmath as mp
import pytest
import sympy as sp

from workbench import ModelError, Prefixes, Real, scalar, stirling1, stirling2
from workbench.language.translation import _SPELLED_OUT, SYMPY_FUNCTIONS, Translator

D = Prefixes()
WHOLE = [Fraction(k) for k in range(-3, 6)]
POSITIVE = [Fraction(k) for k in range(1, 6)]
REAL = [*WHOLE, *(Fraction(k, 4) for k in range(-9, 12, 2)), Fraction(1, 2), Fraction(-1, 2), Fraction(3, 2)]
VARIABLES = {  # one or two under each set of assumptions that a symbol of the language can carry
    "x": (scalar("x", Real), REAL),
    "y": (D.vector("y", Real)[D.i], REAL),
    "k": (scalar("k", sp.S.Integers), WHOLE),
    "m": (D.vector("m", sp.S.Integers)[D.i], WHOLE),
    "i": (D.i, POSITIVE),
    "size": (D.size, POSITIVE),
}
CONSTANTS = [*map(Fraction, (-2, -1, 0, 1, 1, 2, 2, 3, 3, 4, 5)), Fraction(1, 2), Fraction(3, 2), Fraction(-1, 2)]


class NoValue(Exception):
    """The formula has no real value here, or rounding leaves its value in doubt."""


def need(condition):
    if not condition:
        raise NoValue


def real(number):
    return mp.mpf(number.numerator) / number.denominator if isinstance(number, Fraction) else number


def is_whole(number):
    need(isinstance(number, Fraction) or abs(number - mp.nint(number)) > 1e-12)
    return isinstance(number, Fraction) and number.denominator == 1


def arithmetic(operation):
    return lambda a, b: operation(a, b) if type(a) is type(b) else operation(real(a), real(b))


plus, times = arithmetic(lambda a, b: a + b), arithmetic(lambda a, b: a * b)


def sign(number):
    need(isinstance(number, Fraction) or abs(number) > 1e-12)
    return Fraction((number > 0) - (number < 0))


def compare(a, b):
    return sign(plus(a, -b))


def power(base, exponent):
    need(abs(exponent) < 40)
    if not sign(base):
        need(sign(exponent) >= 0)
        return Fraction(not exponent)
    if is_whole(exponent):
        return base ** int(exponent)
    need(base > 0)
    return real(base) ** real(exponent)


def round_down(number):
    return number if is_whole(number) else Fraction(int(mp.floor(real(number))))


def smooth(function, region=lambda *_: True):
    def value(*arguments):
        need(all(abs(each) < 40 for each in arguments) and region(*arguments))
        try:
            return function(*map(real, arguments))
        except ValueError:  # mpmath gives up on a series whose sum is 0
            raise NoValue from None

    return value


def gamma(a):
    need(abs(a) < 40 and not (is_whole(a) and a <= 0))
    return Fraction(int(mp.factorial(int(a) - 1))) if is_whole(a) else mp.gamma(real(a))


def divide(a, b):
    return times(a, power(b, Fraction(-1)))


def rising(a, k):
    if is_whole(k) and 0 <= k < 40:
        return reduce(times, (plus(a, Fraction(step)) for step in range(int(k))), Fraction(1))
    return divide(gamma(plus(a, k)), gamma(a))


def falling(a, k):
    return rising(plus(plus(a, -k), Fraction(1)), k)


def binomial(a, k):
    return Fraction(0) if is_whole(k) and k < 0 else divide(falling(a, k), gamma(plus(k, Fraction(1))))


def by_recursion(weight):
    """Stirling numbers: a new item starts a block or cycle, or joins the others in weight(n, k) ways."""

    def count(n, k):
        need(is_whole(n) and is_whole(k) and 0 <= n <= 12)
        return Fraction(n == k) if n == 0 else count(n - 1, k - 1) + weight(n - 1, k) * count(n - 1, k)

    return count


def positive(*arguments):
    return all(sign(each) > 0 for each in arguments)


def small(z):
    return abs(z) < 0.8


def named(names, count, value):
    return {name: (count, value(name)) for name in names.split()}


OF_TERMS = {  # by the tag of a term
    **{name: smooth(getattr(mp, name)) for name in ("exp", "sin", "cos", "atan", "erf")},
    **{name: smooth(getattr(mp, name), positive) for name in ("log", "loggamma")},
    "add": lambda *parts: reduce(plus, parts),
    "mul": lambda *parts: reduce(times, parts),
    "pow": power,
    "gamma": gamma,
    "factorial": lambda a: gamma(plus(a, Fraction(1))),
    "abs": abs,
    "sign": sign,
    "floor": round_down,
    "beta": lambda a, b: divide(times(gamma(a), gamma(b)), gamma(plus(a, b))),
    "binomial": binomial,
    "rf": rising,
    "ff": falling,
    "max": lambda a, b: a if real(a) > real(b) else b,
    "min": lambda a, b: a if real(a) < real(b) else b,
    "eq": lambda a, b: Fraction(compare(a, b) == 0),
    "gt": lambda a, b: Fraction(compare(a, b) > 0),
    "ge": lambda a, b: Fraction(compare(a, b) >= 0),
    "besseli": smooth(mp.besseli, lambda order, z: is_whole(order) or positive(z)),
    "besselk": smooth(mp.besselk, lambda order, z: not is_whole(order) and positive(z)),  # whole orders are slow
    "zeta": smooth(mp.zeta, lambda s, a: positive(plus(s, Fraction(-1)), a)),
    "lowergamma": smooth(lambda a, z: mp.gammainc(a, 0, z), positive),
    "expint": smooth(mp.expint, lambda order, z: positive(z)),
    "stirling1": by_recursion(lambda n, k: n),
    "stirling2": by_recursion(lambda n, k: k),
    "hyp1f1": smooth(mp.hyp1f1, lambda a, b, z: positive(b)),
    "hyp2f1": smooth(mp.hyp2f1, lambda a, b, c, z: positive(c) and small(z)),
}
WRITTEN = {  # by SymPy's name: the number of arguments, and the value on plain numbers
    **named("exp sin cos atan erf log loggamma gamma factorial Abs sign floor", 1, lambda name: OF_TERMS[name.lower()]),
    **named("Add Mul Pow Max Min beta binomial rf ff", 2, lambda name: OF_TERMS[name.lower()]),
    **named("besseli besselk zeta lowergamma expint stirling1 stirling2", 2, OF_TERMS.get),
    **named("tan sec sinh cosh tanh sech asinh erfc", 1, lambda name: smooth(getattr(mp, name))),
    **named("cot csc coth csch", 1, lambda name: smooth(getattr(mp, name), sign)),
    **named("asin acos atanh", 1, lambda name: smooth(getattr(mp, name), small)),
    "acosh": (1, smooth(mp.acosh, lambda a: a > 1.1)),
    "sqrt": (1, lambda a: power(a, Fraction(1, 2))),
    "ceiling": (1, lambda a: -round_down(-a)),
    "frac": (1, lambda a: plus(a, -round_down(a))),
    "Heaviside": (1, lambda a: (sign(a) + 1) / 2),
    "catalan": (1, lambda a: divide(binomial(plus(a, a), a), plus(a, Fraction(1))) if sign(a) >= 0 else need(False)),
    "Mod": (2, lambda a, b: plus(a, -times(b, round_down(divide(a, b))))),
    "KroneckerDelta": (2, OF_TERMS["eq"]),
    "uppergamma": (2, smooth(mp.gammainc, positive)),
    "betainc": (4, smooth(mp.betainc, lambda a, b, c, d: positive(a, b, c, d) and small(c) and small(d))),
    "betainc_regularized": (4, lambda a, b, c, d: divide(WRITTEN["betainc"][1](a, b, c, d), OF_TERMS["beta"](a, b))),
    "minus": (2, lambda a, b: plus(a, -b)),
    "over": (2, divide),
    "1F1": (3, OF_TERMS["hyp1f1"]),
    "2F1": (4, OF_TERMS["hyp2f1"]),
}
CONDITIONS = {
    "Eq": lambda a, b: compare(a, b) == 0,
    "Ne": lambda a, b: compare(a, b) != 0,
    "__gt__": lambda a, b: compare(a, b) > 0,
    "__ge__": lambda a, b: compare(a, b) >= 0,
    "__lt__": lambda a, b: compare(a, b) < 0,
    "__le__": lambda a, b: compare(a, b) <= 0,
}
CONNECTIVES = {"And": lambda a, b: a and b, "Or": lambda a, b: a or b, "Not": lambda a: not a}
IN_SYMPY = {
    "stirling1": stirling1,
    "stirling2": stirling2,
    "minus": lambda a, b: a - b,
    "over": lambda a, b: a / b,
    "1F1": lambda a, b, z: sp.hyper([a], [b], z),
    "2F1": lambda a, b, c, z: sp.hyper([a, b], [c], z),
    "Piecewise": lambda condition, then, otherwise: sp.Piecewise((then, condition), (otherwise, True)),
    **{name: lambda a, b, name=name: getattr(a, name)(b) for name in CONDITIONS if name.startswith("_")},
}
ARITHMETIC = ["Add", "Mul", "minus", "over", "Pow"]
# SymPy evaluates these by asking about their arguments.
SENSITIVE = [
    "Abs",
    "sign",
    "floor",
    "ceiling",
    "Max",
    "Min",
    "Mod",
    "KroneckerDelta",
    "sqrt",
    "Piecewise",
]


def formula(rng, depth, names):
    """A random tree: a number, a variable's name, or a function's name with its arguments."""
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(CONSTANTS) if rng.random() < 0.45 else rng.choice(list(VARIABLES))
    return applied(rng, rng.choice(names), depth, names)


def applied(rng, name, depth, names):
    if name == "Piecewise":
        return (name, condition(rng, depth, names), formula(rng, depth - 1, names), formula(rng, depth - 1, names))
    return (name, *(formula(rng, rng.randrange(depth) if k else depth - 1, names) for k in range(WRITTEN[name][0])))


def condition(rng, depth, names):
    if rng.random() < 0.25:
        name = rng.choice(list(CONNECTIVES))
        return (name, *(condition(rng, max(depth - 1, 1), names) for _ in range(1 if name == "Not" else 2)))
    return (rng.choice(list(CONDITIONS)), formula(rng, depth - 1, names), formula(rng, rng.randrange(depth), names))


def checked(value):
    need(isinstance(value, bool | Fraction) or (isinstance(value, mp.mpf) and mp.isfinite(value)))
    need(not value or 1e-9 < abs(value) < 1e9)
    return value


def as_written(tree, point):
    match tree:
        case Fraction():
            return tree
        case str():
            return point[tree]
        case ("Piecewise", test, then, otherwise):
            return as_written(then if as_written(test, point) else otherwise, point)
    function = CONDITIONS.get(tree[0]) or CONNECTIVES.get(tree[0]) or WRITTEN[tree[0]][1]
    return checked(function(*(as_written(part, point) for part in tree[1:])))


def in_sympy(tree):
    if isinstance(tree, Fraction | str):
        return VARIABLES[tree][0] if isinstance(tree, str) else sp.Rational(tree)
    return (IN_SYMPY.get(tree[0]) or getattr(sp, tree[0]))(*map(in_sympy, tree[1:]))


def as_translated(term, point):
    match term:
        case ("num", numerator, denominator):
            return Fraction(numerator, denominator)
        case ("pi",):
            return +mp.pi
        case ("var", name) | ("at", name, _) | ("i" | "size" as name,):
            return point[name]
        case ("if", test, then, otherwise):
            return as_translated(then if as_translated(test, point) else otherwise, point)
    return checked(OF_TERMS[term[0]](*(as_translated(part, point) for part in term[1:])))


def disagreements(tree, rng, points=6):
    """At each random point where both routes have a value: None if the values agree, and else the evidence."""
    expected = []
    for _ in range(points):
        point = {name: rng.choice(values) for name, (_, values) in VARIABLES.items()}
        try:
            expected.append((point, as_written(tree, point)))
        except NoValue:
            continue
    try:
        term = Translator()(in_sympy(tree)) if expected else None
    except (ModelError, TypeError, ValueError, ZeroDivisionError):  # a refusal, ours or SymPy's, is no wrong verdict
        return
    for point, value in expected:
        try:
            got = as_translated(term, point)
        except NoValue:
            continue
        yield None if mp.almosteq(real(got), real(value), 1e-12, 1e-12) else (tree, in_sympy(tree), point, value, got)


def compositions(name, rng):
    """A formula that has the function inside one that asks about its sign or its wholeness, or outside of others."""
    inner = applied(rng, name, rng.choice([1, 2, 2, 3]), [name, *ARITHMETIC, rng.choice([*WRITTEN, "Piecewise"])])
    outer = applied(rng, rng.choice([name, *SENSITIVE, *ARITHMETIC]), 1, ARITHMETIC)
    if outer[0] == "Piecewise":
        return ("Piecewise", (rng.choice(list(CONDITIONS)), inner, formula(rng, 0, [])), *outer[2:])
    return inner if rng.random() < 0.25 else (outer[0], inner, *outer[2:])


@pytest.fixture(autouse=True)
def forty_digits():
    with mp.workdps(40):
        yield


def test_every_function_of_the_language_is_tried():
    accepted = {*SYMPY_FUNCTIONS.values(), *(function for function, _ in _SPELLED_OUT)}
    of_numbers = {function for function in accepted if isinstance(function, sp.FunctionClass)} - {sp.Not}
    assert of_numbers <= {getattr(sp, name, IN_SYMPY.get(name)) for name in WRITTEN}


@pytest.mark.parametrize("name", [*WRITTEN, "Piecewise"])
def test_a_function_keeps_its_value_in_nested_formulas(name):
    rng = random.Random(name)
    results = [result for _ in range(25) for result in disagreements(compositions(name, rng), rng)]
    for _ in range(1000 if len(results) < 20 else 0):  # its region is small
        results += disagreements(applied(rng, name, 1, []), rng, points=40) if len(results) < 20 else []
    assert len(results) >= 20
    assert not any(results)


HALF, ONE, TWO, THREE, FIVE = Fraction(1, 2), *map(Fraction, (1, 2, 3, 5))
REWRITTEN_BY_SYMPY = [
    ("Max", ("binomial", "k", THREE), ONE),
    ("Abs", ("binomial", ("minus", "m", ONE), THREE)),
    ("KroneckerDelta", ("rf", HALF, "k"), ONE),
    ("KroneckerDelta", ("ff", HALF, "k"), ONE),
    ("Max", ("gamma", ("Add", ("Mul", TWO, "k"), Fraction(3, 2))), Fraction(0)),
    ("Mod", ("Mul", TWO, ("Mod", "k", THREE)), THREE),
    ("Min", ("Min", FIVE, ("Max", "y", ("Min", ONE, "x"))), ("Max", THREE, "k")),
    ("Max", ("frac", "x"), "i"),
    ("besseli", HALF, ("minus", ONE, "x")),
    ("1F1", "x", "x", HALF),  # SymPy cancels a parameter in these two
    ("2F1", "x", "i", "i", HALF),
]


@pytest.mark.parametrize("tree", REWRITTEN_BY_SYMPY, ids=lambda tree: str(in_sympy(tree)))
def test_what_sympy_rewrites_by_itself(tree):
    results = list(disagreements(tree, random.Random(0), points=150))
    assert results
    assert not any(results)


def test_sympy_is_unchanged_for_other_symbols():
    k = sp.Symbol("k", integer=True)
    assert sp.Mod(sp.Mod(k, 4), 2) == sp.Mod(k, 2)
    assert sp.gamma(-sp.Symbol("n", integer=True, positive=True)).is_real is False
