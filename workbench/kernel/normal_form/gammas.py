"""The gamma function and its relatives: factorials, rising and falling factorials, and binomial coefficients."""

from flint import fmpz

from workbench.kernel.failures import Unable, Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.elementary import HALF, SQUARED_SINES, extreme, indicator, pi, sine
from workbench.kernel.normal_form.ratios import ZERO, Ratio
from workbench.kernel.normal_form.values import LARGEST_POWER_OF_A_SUM, LARGEST_SHIFT, Algebra, Value

LONGEST_PRODUCT = 2000  # factors of a rising factorial that is multiplied out
LARGEST_FACTORIAL = 20_000  # beyond it, the factorial of a number stays an atom


def rising(start: Value, count: int) -> Value:
    """The product start*(start + 1)*..., with `count` factors. A negative count divides."""
    if abs(count) > LONGEST_PRODUCT:
        raise Unable(f"a product of more than {LONGEST_PRODUCT} factors")
    product = start.algebra.product(start + k for k in range(min(count, 0), max(count, 0)))
    return product if count >= 0 else 1 / product


def gamma(z: Value) -> Value:
    """The gamma function, reduced to as few atoms as shifts, duplication and reflection allow."""
    algebra = z.algebra
    if z.sign != s.POSITIVE:
        shift = max(1, 1 - z.flat.whole_part())
        for steps in (shift, shift + 1, shift + 2) if not z.sign & s.POSITIVE or z.sign == s.NONZERO else ():
            if (z + steps).sign == s.POSITIVE:
                return gamma(z + steps) / rising(z, steps)
        z.require(s.POSITIVE, "the gamma function at a number that may be a pole")
    if z.constant is not None:
        return _of_a_number(z)
    if z.level & ~algebra.atoms.level(z.mask) and algebra.signs.of(z.ratio) != s.POSITIVE:
        raise Undecided("the gamma function at a number that may be a pole", algebra.of(z.ratio))
    if family_of(z.flat) not in algebra.gamma_families and (related := _from_other_families(z)) is not None:
        return related
    return _within_its_family(z)


def _of_a_number(z: Value) -> Value:
    whole = int(z.constant.ceil()) - 1
    fraction = z - whole  # in (0, 1]
    if fraction.constant == 1 and whole <= LARGEST_FACTORIAL:
        return z.algebra.of(fmpz.fac_ui(whole))
    if whole > LONGEST_PRODUCT:
        return _within_its_family(z)
    if fraction.constant in SQUARED_SINES and fraction.constant > HALF:
        return rising(fraction, whole) * _reflected(fraction)
    return rising(fraction, whole) * (pi(z.algebra) ** HALF if fraction.constant == HALF else _atom(fraction))


def family_of(z: Ratio) -> Ratio:
    """What all the arguments that differ from z by a whole number have in common."""
    return z - z.whole_part()


def _atom(z: Value) -> Value:
    return z.algebra.function("gamma", z, low=ZERO)


def _within_its_family(z: Value) -> Value:
    """By gamma(z + 1) = z*gamma(z), from an argument nearby that has an atom. Failing that, z gets an atom itself."""
    families, family = z.algebra.gamma_families, family_of(z.flat)
    for anchor in families.get(family, ()):
        if abs((z.flat - anchor.flat).constant) <= LARGEST_SHIFT:
            return _shifted(anchor, z)
    families[family] = (*families.get(family, ()), z)
    return _atom(z)


def _shifted(anchor: Value, z: Value) -> Value:
    steps = int((z.flat - anchor.flat).constant)
    return (_atom(anchor) * (rising(anchor, steps) if steps >= 0 else 1 / rising(z, -steps))).knowing(s.POSITIVE)


def distant_shifts(algebra: Algebra, mask: int) -> dict[int, Value]:
    """The gamma atoms of a mask, by index, each written through the first such atom of its family.

    Arguments that lie far apart have atoms of their own, since the product between them is long and seldom needed.
    """
    first: dict[Ratio, Value] = {}
    images = {}
    for atom in algebra.atoms.of(mask):
        if atom.op == "gamma":
            (z,) = atom.args
            anchor = first.setdefault(family_of(z.flat), z)
            if 0 < abs((z.flat - anchor.flat).constant) <= LARGEST_POWER_OF_A_SUM:
                images[atom.index] = _shifted(anchor, z)
    return images


def _from_other_families(z: Value) -> Value | None:
    """By Legendre's duplication formula or Euler's reflection formula, if the other arguments have atoms already."""
    algebra, ratio, known = z.algebra, z.flat, z.algebra.gamma_families
    if not known:
        return None
    if family_of(ratio * HALF) in known or family_of((ratio + 1) * HALF) in known:
        return gamma(z / 2) * gamma((z + 1) / 2) * algebra.of(2) ** (z - 1) / pi(algebra) ** HALF
    if family_of(ratio * 2) in known and family_of(ratio + HALF) in known:
        return gamma(2 * z) / gamma(z + HALF) * algebra.of(2) ** (1 - 2 * z) * pi(algebra) ** HALF
    steps = ratio.whole_part()
    for start in (z - steps, z - steps + 1) if family_of(-ratio) in known else ():
        if start.sign == (1 - start).sign == s.POSITIVE:
            return (_reflected(start) * rising(start, int((z - start).constant))).knowing(s.POSITIVE)
    return None


def _reflected(z: Value) -> Value:
    """Euler's reflection formula, for 0 < z < 1."""
    return pi(z.algebra) / (sine(pi(z.algebra) * z).knowing(s.POSITIVE) * gamma(1 - z))


def log_gamma(z: Value) -> Value:
    z.require(s.POSITIVE, "loggamma of a number that is not positive")
    return z.algebra.log(gamma(z))


def reciprocal_gamma(z: Value) -> Value:
    """1/gamma(z), which is 0 at the poles."""
    if z.is_integer and z.algebra.atoms.level(z.mask) and z.sign & s.POSITIVE and z.sign != s.POSITIVE:
        return indicator("gt", z) / gamma(extreme("max", z, z.algebra.one))  # no need to sort the coordinates
    return z.algebra.zero if z.is_integer and z.decide(s.NONPOSITIVE) else 1 / gamma(z)


def _is_short(count: Value, start: Value) -> bool:
    """Whether a product of `count` factors is multiplied out. A long one is a ratio of gammas, if it can be."""
    if count.whole is None:
        return False
    longest = LONGEST_PRODUCT if start.constant is not None else LARGEST_POWER_OF_A_SUM
    return abs(count.whole) <= longest or (abs(count.whole) <= LONGEST_PRODUCT and bool(start.sign & s.NEGATIVE))


def rising_factorial(start: Value, count: Value) -> Value:
    if _is_short(count, start):
        return rising(start, int(count.constant))
    if count.is_integer and not start.decide(s.POSITIVE):
        if count.decide(s.NULL):
            return start.algebra.one
        if count.decide(s.POSITIVE) and (start.is_integer or (start + count - 1).decide(s.NEGATIVE)):
            return start.algebra.parity(count) * gamma(1 - start) * reciprocal_gamma(1 - start - count)
    return gamma(start + count) / gamma(start)


def falling_factorial(start: Value, count: Value) -> Value:
    if count.is_integer and start.sign == s.NEGATIVE and not count.sign & s.NEGATIVE:
        return start.algebra.parity(count) * rising_factorial(-start, count)
    if not _is_short(count, start) and (start + 1).decide(s.POSITIVE):
        return gamma(start + 1) * reciprocal_gamma(start + 1 - count)
    return rising_factorial(start - count + 1, count)


def binomial(top: Value, bottom: Value) -> Value:
    if bottom.is_integer and bottom.decide(s.NEGATIVE):
        return top.algebra.zero
    return falling_factorial(top, bottom) / gamma(bottom + 1)
