"""Random terms through the kernel's normal form, sign test and zero test, against direct evaluation."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import product

import mpmath as mp
import pytest
from flint import arb, ctx, fmpq
from soundness.by_numbers import drawn
from soundness.precise import evaluate, from_kernel, reader

from workbench.algebra.quoting import quote
from workbench.kernel.failures import OutOfTime, Unable, time_limit
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.layouts import covering
from workbench.kernel.lemmas.scope import REST, Scope
from workbench.kernel.lemmas.views import Reader
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.assumptions import assume
from workbench.kernel.normal_form.identities import equal
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Spec, Variable

A, U, X, C, K, B, H = (("var", name) for name in "auxckbh")
DOMAINS = {
    A: Domain("real", t.ZERO, None, True),
    U: Domain("real", t.ZERO, t.ONE, True, True),
    X: Domain("real"),
    C: Domain("real", t.ZERO, t.ONE),
    K: Domain("integer", t.ZERO),
    B: Domain("integer", t.ZERO, t.ONE),
    H: Domain("real", t.neg(A), A, True, False),
}
SCALARS = [Variable(term[1], "scalar", domain) for term, domain in DOMAINS.items()]
NUMBERS = [t.num(Fraction(k, 2)) for k in (-4, -2, -1, 1, 2, 2, 3, 4, 6)] + [t.num(Fraction(1, 3)), ("pi",)]
SMOOTH = {"add": 2, "mul": 2, "exp": 1, "log": 1, "pow": 2, "gamma": 1}
ARITIES = SMOOTH | {
    **dict.fromkeys(["abs", "sign", "floor", "cos", "sin", "atan", "erf", "loggamma", "factorial"], 1),
    **dict.fromkeys(
        ["max", "min", "eq", "gt", "ge", "beta", "binomial", "rf", "ff", "besselk", "besseli", "lowergamma"], 2
    ),
}
OPERATIONS = [*ARITIES, *["add", "mul"] * 10, *["pow"] * 5, *SMOOTH, *SMOOTH]
TINY = 1e-25


def random_term(rng, leaves, depth, operations=OPERATIONS):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(leaves if rng.random() < 0.65 else NUMBERS)
    op = rng.choice(operations)
    shallow = op not in ("add", "mul", "abs", "max", "min", "log")
    parts = [
        random_term(rng, leaves, min(depth - 1, 1) if shallow else depth - 1, operations) for _ in range(ARITIES[op])
    ]
    return ("pow", parts[0], rng.choice(NUMBERS)) if op == "pow" and rng.random() < 0.6 else (op, *parts)


def random_values(rng):
    """Simple numbers and closed ends, so that ties and zeros occur."""
    a = Fraction(rng.choice([1, 2, 4, 6, 8, 13]), 4)
    u, c, h = Fraction(rng.randint(1, 7), 8), Fraction(rng.randint(0, 4), 4), a * Fraction(rng.randint(-3, 4), 4)
    return {A: a, U: u, X: Fraction(rng.randint(-6, 6), 2), C: c, K: rng.randint(0, 3), B: rng.randint(0, 1), H: h}


def allowed(number, signs):
    """A number too small to have a sign is given the benefit of the doubt, unless it is exactly 0."""
    return bool(signs & s.of_number(number)) or 0 < abs(number) < TINY


def real(number):
    assert mp.isfinite(number) and abs(mp.im(number)) < TINY
    return mp.re(number)


@pytest.fixture(autouse=True)
def precision():
    with mp.workdps(45):
        yield


@pytest.mark.parametrize("batch", range(2))
def test_a_value_is_its_term_and_has_its_sign(batch):
    rng, compared = random.Random(batch), 0
    for _ in range(120):
        view, leaves = reader(SCALARS), rng.sample(list(DOMAINS), 3)
        for term in (random_term(rng, leaves, 3) for _ in range(3)):  # they share atoms and facts
            with suppress(Unable, OutOfTime), time_limit(0.2):
                value = view.number(term)
                for values in (random_values(rng) for _ in range(3)):
                    direct = real(evaluate(term, values))
                    assert mp.almosteq(from_kernel(value, values), direct, 1e-15, 1e-15), (term, values)
                    assert allowed(direct, value.sign), (term, values)
                    compared += 1
    assert compared > 400


@pytest.mark.parametrize("batch", range(2))
def test_assumptions_that_hold_at_a_point_lead_to_nothing_false_there(batch):
    rng, compared = random.Random(batch), 0
    for _ in range(150):
        view, leaves, values = reader(SCALARS), rng.sample(list(DOMAINS), 3), random_values(rng)
        terms = [random_term(rng, leaves, 2) for _ in range(6)]
        for number, term in enumerate(terms + [t.sub(*rng.sample(terms, 2)) for _ in range(4)]):
            with suppress(Unable, OutOfTime), time_limit(0.2):
                value = view.number(term)
                direct = real(evaluate(term, values))
                assert allowed(direct, value.sign), (terms, term, values)
                assert mp.almosteq(from_kernel(value, values), direct, 1e-15, 1e-15), (terms, term, values)
                compared += 1
                if number < 3 and not 0 < abs(direct) < TINY:
                    assume(value, s.of_number(direct))
                    view.scope.refresh()
    assert compared > 600


def test_the_zero_test_passes_true_identities_only():
    rng, passed = random.Random(0), 0
    for _ in range(40):
        view, leaves, values = reader(SCALARS), rng.sample(list(DOMAINS), 2), []
        for term in (random_term(rng, leaves, 2, list(SMOOTH)) for _ in range(16)):
            with suppress(Unable):
                values.append((term, view.number(term)))
        for (first, left), (second, right) in product(values, values):
            if repr(first) < repr(second):
                with suppress(Unable):
                    if equal(left, right):
                        point, passed = random_values(rng), passed + 1
                        assert mp.almosteq(evaluate(first, point), evaluate(second, point), 1e-15, 1e-15)
    assert passed > 5


VECTORS = [Variable("v" + variable.name, "vector", variable.domain) for variable in SCALARS]
VECTORS += [Variable("share", "vector", Domain("real", t.ZERO, None, True, total=t.ONE))]


def random_statistic(rng):
    """Sums and products over the coordinates, some within others."""
    plain = ["add", "add", "mul", "mul", "pow", "exp", "log", "abs", "max", "eq", "gt"]
    leaves = [variable.term for variable in rng.sample(VECTORS, 2)] + [rng.choice([A, X, t.INDEX, t.SIZE])]

    def folded(inner):
        return (rng.choice(["sum", "sum", "prod"]), random_term(rng, leaves + inner, 2, plain), t.ONE, t.SIZE)

    inner = folded([])
    partial = (*inner[:3], t.add(t.INDEX, rng.choice([t.ZERO, t.MINUS_ONE])))
    return random_term(rng, [inner, folded([]), folded([rng.choice([inner, partial])]), t.SIZE], 2, plain[:4])


def at_symbolic_size(spec, names, term):
    """The term's sign, its normal form, and the number of coordinates that the rest leaves out."""
    (layout,) = covering(spec, names)
    scope = Scope(spec, layout)
    scope.divide([()])
    value = Declaring(Reader(scope), names).number(term)
    return value.sign, quote(value), layout.head


@pytest.mark.parametrize("batch", range(2))
def test_a_value_and_its_sign_at_symbolic_size_hold_at_each_size(batch):
    rng, spec, signed = random.Random(batch), Spec("Prefixes", (*SCALARS, *VECTORS), {}), 0
    for term in (random_statistic(rng) for _ in range(200)):
        names = spec.closure(t.names(term))
        with suppress(Unable, OutOfTime), time_limit(0.2), ctx.workprec(192):
            sign, normal, head = at_symbolic_size(spec, names, term)
            signed += sign != s.ANY
            for size in (1, 1, 2, 3, 4):
                point = drawn(spec, size, names, rng).naming(**{t.name_of(REST): fmpq(size - head)})
                direct = arb(point(term))
                surely = s.NEGATIVE * (direct < 0) | s.NULL * (direct == 0) | s.POSITIVE * (direct > 0)
                assert sign & surely or not surely, (term, size)
                assert direct.overlaps(arb(point(normal))), (term, size)
    assert signed > 30
