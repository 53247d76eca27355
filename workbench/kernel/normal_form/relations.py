"""Relations between special functions whose parameters differ by whole numbers.

Each such function is an atom of its own, which keeps formulas as they were written. Only a zero test that has failed
uses the relations, to write all the members of a family through one or two of them.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.elementary import HALF, cosine, pi, sine
from workbench.kernel.normal_form.functions import FUNCTIONS
from workbench.kernel.normal_form.gammas import family_of
from workbench.kernel.normal_form.values import LARGEST_SHIFT, Algebra, Value

Polynomial = list[Value]  # in the operator z*d/dz, from the constant term up
Rewriting = Callable[[Sequence[Atom]], Iterator[Value]]  # gives a value for each member of one family


def through_relatives(algebra: Algebra, mask: int) -> dict[int, Value]:
    """An equal value for each special function of the mask that the relations rewrite, by its index."""
    families: dict[Hashable, list[Atom]] = {}
    for atom in algebra.atoms.of(mask):
        if atom.op in _RELATIONS:
            shifting = _RELATIONS[atom.op][1]
            key = [family_of(arg.flat) if k in shifting else arg.key for k, arg in enumerate(atom.args)]
            families.setdefault((atom.op, *key), []).append(atom)
    images: dict[int, Value] = {}
    for members in families.values():
        with suppress(Unable):  # a family that cannot be rewritten stays as it is
            found = zip(members, _RELATIONS[members[0].op][0](members), strict=True)
            images |= {atom.index: image for atom, image in found if image.key != atom.ratio}
    return images


def _least(values: Sequence[Value]) -> Value:
    return min(values, key=lambda value: (value - values[0]).constant)


def _between(low: Value, high: Value) -> list[Value]:
    """low, low + 1, ..., high - 1."""
    count = (high - low).whole
    if count is None or not 0 <= count <= LARGEST_SHIFT:
        raise Unable("two parameters lie too far apart")
    return [low + k for k in range(count)]


def _with_roots(shifts: Sequence[Value], one: Value) -> Polynomial:
    """The product of (T + shift) over the shifts."""
    result = [one]
    for shift in shifts:
        result = [low + shift * high for low, high in zip([one * 0, *result], [*result, one * 0], strict=True)]
    return result


def _hypergeometric(members: Sequence[Atom]) -> Iterator[Value]:
    """Contiguous relations of 1F1 and 2F1, with T = z*d/dz (DLMF 16.3 and 16.8.3).

    (T + a)/a raises an upper parameter a, and (T + c - 1)/(c - 1) lowers the lower parameter c. So each member is a
    polynomial in T applied to one function F, and F's differential equation reduces it to the first degree.
    """
    *uppers, lowers, (z, *_) = zip(*(atom.args for atom in members), strict=True)
    algebra, function = z.algebra, FUNCTIONS[members[0].op]
    if len(members) == 1:
        yield algebra.named(members[0])
        return
    tops, bottom = [_least(column) for column in uppers], 1 - _least([-c for c in lowers])
    base = function(*tops, bottom, z)
    slope = tops[0] * (function(tops[0] + 1, *tops[1:], bottom, z) - base)
    for *own_tops, own_bottom, _ in (atom.args for atom in members):
        shifts = [a for top, own in zip(tops, own_tops, strict=True) for a in _between(top, own)]
        shifts += _between(own_bottom, bottom)
        operator = _with_roots(shifts, 1 / algebra.product(shifts))
        while len(operator) > 2:
            k = len(operator) - 3  # T**k * T*(T + c - 1) F = z * (T + 1)**k * (T + a)... F
            left = _with_roots([*[algebra.zero] * (k + 1), bottom - 1], algebra.one)
            right = [*_with_roots([*[algebra.one] * k, *tops], z), algebra.zero]
            equation = [a - b for a, b in zip(left, right, strict=False)]
            multiple = operator[-1] / equation[-1]
            operator = [a - multiple * b for a, b in zip(operator[:-1], equation, strict=False)]
        yield operator[0] * base + operator[1] * slope


def _bessel(members: Sequence[Atom]) -> Iterator[Value]:
    """K(v + 1) = K(v - 1) + 2*v/z*K(v), and the same for I with a minus sign (DLMF 10.29.1)."""
    op, z = members[0].op, members[0].args[1]
    least = _least([atom.args[0] for atom in members])
    for order, _ in (atom.args for atom in members):
        lower, upper = FUNCTIONS[op](least, z), FUNCTIONS[op](least + 1, z)
        for v in _between(least + 1, order + 1):
            lower, upper = upper, lower + (2 if op == "besselk" else -2) * v / z * upper
        yield lower


def _lower_gamma(members: Sequence[Atom]) -> Iterator[Value]:
    """lowergamma(a + 1, z) = a*lowergamma(a, z) - z**a*exp(-z)."""
    least = _least([atom.args[0] for atom in members])
    for order, z in (atom.args for atom in members):
        result = FUNCTIONS["lowergamma"](least, z)
        for a in _between(least, order):
            result = a * result - z**a * z.algebra.exp(-z)
        yield result


def _first_start(starts: Sequence[Value]) -> Value:
    """The least of some positive starts of a series; for numbers, the one in (0, 1] that they are shifts of."""
    least = _least(starts)
    return least if least.constant is None else least - (least.constant.ceil() - 1)


def _zeta(members: Sequence[Atom]) -> Iterator[Value]:
    """zeta(p, a + 1) = zeta(p, a) - a**-p, and zeta(p, 1/2) = (2**p - 1)*zeta(p, 1)."""
    first, power = _first_start([atom.args[1] for atom in members]), members[0].args[0]
    one = power.algebra.one
    if first.constant == HALF:
        whole = ((2 * one) ** power - 1) * FUNCTIONS["zeta"](power, one)
    else:
        whole = FUNCTIONS["zeta"](power, first)
    for atom in members:
        yield whole - sum((a**-power for a in _between(first, atom.args[1])), one * 0)


def _digamma(members: Sequence[Atom]) -> Iterator[Value]:
    """digamma(a + 1) = digamma(a) + 1/a."""
    first = _first_start([atom.args[0] for atom in members])
    for atom in members:
        yield sum((1 / a for a in _between(first, atom.args[0])), _digamma_by_gauss(first))


def _digamma_by_gauss(z: Value) -> Value:
    """Gauss's digamma theorem (DLMF 5.4.19), at a fraction in (0, 1) whose sine the normal form knows."""
    if z.constant is None or z.constant.q not in (2, 3, 4, 6):
        return FUNCTIONS["digamma"](z)
    algebra, q = z.algebra, int(z.constant.q)
    angle = pi(algebra) * z
    result = FUNCTIONS["digamma"](algebra.one) - algebra.log(algebra.of(2 * q))
    for k in range(1, (q + 1) // 2):
        result += 2 * cosine(2 * k * angle) * algebra.log(sine(pi(algebra) * k / q))
    return result - pi(algebra) / 2 * cosine(angle) / sine(angle).knowing(s.POSITIVE)


# For each function: its relation, and the places of the arguments that the relation shifts.
_RELATIONS: dict[str, tuple[Rewriting, tuple[int, ...]]] = {
    "hyp1f1": (_hypergeometric, (0, 1)),
    "hyp2f1": (_hypergeometric, (0, 1, 2)),
    "besselk": (_bessel, (0,)),
    "besseli": (_bessel, (0,)),
    "lowergamma": (_lower_gamma, (0,)),
    "zeta": (_zeta, (1,)),
    "digamma": (_digamma, (0,)),
}
