"""The table of integrals and sums, as the kernel evaluates it, against mpmath."""

import random
from fractions import Fraction

import mpmath as mp
import pytest
from scipy.special import kve
from soundness.precise import FUNCTIONS, evaluate, from_kernel, reader

from workbench.kernel.analysis.table import SUBSTITUTIONS, TABLE
from workbench.kernel.failures import Unable
from workbench.syntax.terms import formula, num, replace, sym

NEAR = Fraction(1, 16)  # to the edge of a side condition
NUMBERS = [Fraction(k, 6) for k in (-13, -6, -3, -1, 0, 1, 2, 3, 4, 5, 6, 8, 9, 12, 14, 18)]


def value(text, arguments):
    return evaluate(formula(text), {sym(name): number for name, number in arguments.items()})


def margins(entry, arguments):
    return [value(condition, arguments) for condition in entry.conditions]


def fits(entry, arguments):
    """The conditions hold, and the range is one that the kernel could be given."""
    low, high = (end and value(end, arguments) for end in (entry.low, entry.high))
    ordered = low is None or high is None or (low <= high == int(high) if entry.discrete else low < high)
    return ordered and all(margin > 0 for margin in margins(entry, arguments))


def points(entry):
    """Two random points; and for each condition, the nearest to its edge of many."""
    rng, numbers = random.Random(entry.title), [n + shift for n in NUMBERS for shift in (0, 0, NEAR, -NEAR)]
    found = [{name: rng.choice(numbers) for name in entry.parameters} for _ in range(600)]
    found = [arguments for arguments in found if fits(entry, arguments)]
    edges = [min(found, key=lambda a, c=condition: value(c, a)) for condition in entry.conditions]
    return found[:2] + edges + [a for a in found if a.get("n") == 0][:1]


def integral(function, low, high, cuts=()):
    """A finite end is approached as the 16th power of the variable, which smooths a singularity there."""
    if low is None and high is None:
        tails = integral(function, cuts[-1], None) + integral(lambda x: function(-x), -cuts[0], None)
        return tails + mp.quad(function, cuts)

    def from_end(f, end, step):
        def smooth(u):
            with mp.extraprec(int(-16 * mp.log(u, 2))):  # at 0 too, where two terms may cancel
                return f(end + step * u**16) * 16 * u**15 * abs(step)

        return mp.quad(smooth, [0, 0.7, 0.9, 1])

    if high is None:
        far = from_end(lambda y: function(low + 4 / y) * 4 / y**2 if y > 1e-400 else 0, 0, 1)
        return from_end(function, low, 4) + far
    return from_end(function, low, (high - low) / 2) + from_end(function, high, (low - high) / 2)


def series(term):
    """Term by term while the terms fall fast; a slow tail by the formula of Euler and Maclaurin."""
    total = 0
    for start in range(0, 600, 60):
        total += mp.fsum(map(term, range(start, start + 60)))
        if abs(term(start + 60)) < 1e-15 * abs(total):
            return total

    def precise(x):
        with mp.extraprec(int(2 * mp.log(x, 2))):
            return +term(x)

    tail = mp.quad(lambda y: precise(600 * mp.exp(y)) * 600 * mp.exp(y), [0, 1, 4, 16, 64, 200, 500], maxdegree=3)
    return total + tail + term(600) / 2 - (term(601) - term(599)) / 24


def independent(entry, arguments):
    def function(x):
        return value(entry.integrand, {**arguments, "x": x})

    with mp.workprec(2000):  # an integrand may be singular at pi
        low, high = (end and value(end, arguments) for end in (entry.low, entry.high))
        centres = sorted(value(name, arguments) for name in "mk" if "abs" in entry.integrand)  # or at these
    if centres:
        left = integral(lambda x: function(-x), mp.fneg(centres[0], exact=True), None)
        return left + integral(function, *centres) + integral(function, centres[1], None)
    if not entry.discrete:
        return integral(function, low, high, sorted({-20, 20, *(value(name, arguments) for name in arguments)}))
    if low is None:
        return series(function) + series(lambda x: function(-1 - x))
    return series(function) if high is None else mp.fsum(map(function, range(int(low), int(high) + 1)))


def quick_bessel_k(order, z):
    """SciPy's in doubles, and the leading term where they end: mpmath's takes milliseconds."""
    if z < 1e-60:
        return mp.gamma(abs(order)) / 2 * (2 / z) ** abs(order) if order else -mp.log(z / 2) - mp.euler
    return mp.mpf(kve(float(order), float(min(z, 1e6)))) * mp.exp(-z)


def quick_expint(order, z):
    """mpmath's in 80 bits, and 0 far out: it is slow with the extra bits that the ends of a range get."""
    with mp.workprec(80):
        return mp.expint(+order, +z) if z < 200 else mp.mpf(0)


@pytest.mark.parametrize("name", TABLE)
def test_entry_matches_quadrature(name, monkeypatch):
    monkeypatch.setitem(FUNCTIONS, "besselk", quick_bessel_k)
    monkeypatch.setitem(FUNCTIONS, "expint", quick_expint)
    entry, compared = TABLE[name], 0
    for arguments in points(entry):
        try:
            ours = reader().number(replace(formula(entry.value), {sym(k): num(v) for k, v in arguments.items()}))
        except Unable:
            continue  # the kernel makes no use of the entry here
        expected = independent(entry, arguments)
        assert mp.almosteq(from_kernel(ours), expected, 1e-6, 1e-12), (arguments, from_kernel(ours), expected)
        compared += 1
    assert compared >= 2


@pytest.mark.parametrize("name", SUBSTITUTIONS)
@pytest.mark.parametrize("number", [Fraction(3, 2), Fraction(1, 5), Fraction(-2, 3)])
def test_substitution_is_monotone_and_onto(name, number):
    rule, given = SUBSTITUTIONS[name], {"a": Fraction(-1, 3), "b": number, "p": number}
    direction = mp.sign(value(rule.rising, given))

    def image(u):
        return value(rule.image, {**given, "u": u})

    def spread(ends, y):
        """From the line onto a range."""
        low, high = (end and value(end, given) for end in ends)
        if low is None or high is None:
            return y if low is high else low + mp.exp(y) if high is None else high - mp.exp(-y)
        return low + (high - low) / (1 + mp.exp(-y))

    for y in map(mp.mpf, (-3, -0.5, 0.25, 2)):
        u, x = spread(rule.new, y), spread(rule.old, y)
        slope = value(rule.derivative, {**given, "u": u})
        assert mp.almosteq(slope, mp.diff(image, u), 1e-8) and mp.sign(slope) == direction
        assert mp.almosteq(value(rule.inverse, {**given, "x": image(u)}), u, 1e-10)
        for point, ends in ((image(u), rule.old), (value(rule.inverse, {**given, "x": x}), rule.new)):
            assert (ends[0] is None or value(ends[0], given) < point) and (
                ends[1] is None or point < value(ends[1], given)
            )
