"""The criteria under which a limit lives on a subspace. They speak of limits, which are read off far or near points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from flint import arb, ctx, fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import ONE, ZERO, Number
from workbench.audit.numbers.deferred import Curve, Value, apply, difference, product, quotient, settled, unknown
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.elimination import Matrix, dot
from workbench.audit.numbers.one_variable import Infinite, cuts
from workbench.audit.spaces import fibres
from workbench.audit.spaces.coordinate_ranges import keys, outside
from workbench.audit.spaces.expansion import Assignment, Key, name_of
from workbench.audit.trials import Failure, Trial
from workbench.syntax import terms as t
from workbench.syntax.statements import Pullback

_NUGGET = fmpq(1, 2**120)  # a covariance function may be singular, and a density needs one that is not
_STEPS = (fmpq(1, 2**30), fmpq(1, 2**60))  # from a point towards its neighbours
_BITS = 1024  # for a Gaussian law that is nearly singular
_SIZES = (1, 2, 3, 4, 8, 64)  # at which a free scalar must lie in its domain, besides a very large one


@dataclass
class Member:
    """The member of a family that a pullback speaks of, at some values of the free scalars."""

    trial: Trial
    pullback: Pullback

    def __post_init__(self) -> None:
        spec, pullback = self.trial.spec, self.pullback
        self.roles = [role for role, law in spec.laws.items() if t.names(pullback.of) & set(law.drawn)]
        if (
            self.roles == ["likelihood"]
            and "prior" in spec.laws
            and not set(spec.laws["prior"].drawn) & set(pullback.values)
        ):
            self.roles = ["prior", "likelihood"]
        self.drawn = [name for role in self.roles for name in spec.laws[role].drawn]
        terms = [pullback.of, *pullback.values.values(), *filter(None, pullback.ends)]
        used = set().union(*map(t.names, terms), *map(spec.parameters, self.roles))
        free = [name for name in spec.closure(used) if name not in (*pullback.values, *self.drawn)]
        if any(spec[name].shape != "scalar" for name in free):
            raise Unsure("a vector has no formula")
        scalars = self.trial.draw(replace(self.trial.start(), index=2**20), free)
        if any(outside(replace(scalars, index=size), free) for size in _SIZES):
            raise Unsure("the free scalars lie in their domains at some sizes only")
        self.free = replace(scalars, index=1)
        self.low, self.high = (None if end is None else settled(self.free(end)) for end in pullback.ends)

    def at(self, times: Sequence[Number], skipped: int = 0, nugget: Number = _NUGGET) -> Assignment:
        """With one coordinate for each of these times or positions."""
        point = replace(self.free, index=len(times), skipped=skipped)
        time_of = dict(zip(point.positions, times, strict=True))

        def value(key: Key) -> Number:
            name, place = key
            formula, own = self.pullback.values[name], [time_of[position] for position in place]
            if len(own) < 2:
                return point(formula, *own)
            return settled(point.naming(s=own[0], t=own[1])(formula)) + nugget * (place[0] == place[1])

        return point.having({key: value(key) for key in keys(point, self.pullback.values)})

    def require_domain(self, point: Assignment) -> None:
        if key := outside(point, self.pullback.values):
            raise Failure(f"{name_of(key)} lies outside its domain", point.values[key])

    def density(self, point: Assignment) -> Value:
        """Of all that is drawn. A likelihood's constant may depend on what the prior draws."""
        value = product(point(point.spec.laws[role].density) for role in self.roles)
        if len(self.roles) > 1 and point.spec.laws["likelihood"].normalize:
            return product([value, apply(arithmetic.power, fibres.mass(point, "likelihood"), -ONE)])
        return value

    def gaussian_square(self, point: Assignment, weights: dict[Key, Number]) -> Number | None:
        """The mean square of a weighted sum of coordinates, if the log density is quadratic on the whole space."""
        every = keys(point, self.drawn)
        if any(point.spec[name].domain.terms or point.spec[name].domain.kind != "real" for name in self.drawn):
            return None

        def height(*moved: Key) -> Number:
            return arithmetic.log(self.density(point.having({key: fmpq(moved.count(key)) for key in every})))

        with ctx.workprec(_BITS):
            origin, units = height(), {key: height(key) for key in every}
            precision = [[units[j] + units[k] - height(j, k) - origin for k in every] for j in every]
            slope = [units[key] - origin + precision[k][k] / 2 for k, key in enumerate(every)]
            expected = origin + 3 * sum(slope) - 9 * sum(map(sum, precision)) / 2
            if self.trial.differ(height(*every * 3), expected):
                return None
            vector = [weights.get(key, ZERO) for key in every]
            solved = (Matrix(precision).inverse() @ Matrix([[weight] for weight in vector])).entries
            mean = settled(dot(solved, slope))
            return arb(dot(solved, vector) + mean * mean)

    def term(self, position: int) -> Number:
        """Of the series: the probability of the event, or the second moment, at one position."""
        spec, of = self.trial.spec, self.pullback.of
        point = self.at([fmpq(position)], position - 1 if spec.ordered else 0, nugget=ZERO)
        (place,) = point.positions
        if self.pullback.space == "square-summable":
            square = self.gaussian_square(point, {(t.name_of(of), (place,)): ONE})
            if square is not None:
                return square

        def weighted(at: Assignment) -> Value:
            value = at(of, place if spec.ordered else 1)
            if self.pullback.space == "finitely many":
                return product([difference(ONE, apply(arithmetic.equal, value, ZERO)), self.density(at)])
            return product([value, value, self.density(at)])

        return quotient(*(fibres.whole_integral(point, self.drawn, each) for each in (weighted, self.density)))


def criterion(trial: Trial) -> None:
    pullback = trial.statement.pullback
    if pullback is None:
        raise Unsure("the statement has no pullback")
    member = Member(trial, pullback)
    if pullback.space == "countably additive":
        return _loses_no_mass(member)
    if trial.kind == "improper":
        return _is_proper(member)
    return _is_continuous(member) if pullback.space == "continuous" else _is_summable(member)


def _is_proper(member: Member) -> None:
    point = member.at([fmpq(k + 1) for k in range(member.trial.index)])
    try:
        member.trial.require_sign(fibres.mass(point, member.roles[0]), "the mass")
    except Infinite:
        raise Failure("the mass is infinite") from None


def _decay(terms: Sequence[Number], base: int, exponent: int) -> tuple[float, float]:
    """The p and l that fit 1/(j**p * log(j)**l) to the terms at j = base**exponent, its square and its fourth power."""
    if not all(term > 0 and arb(term).rad() * 1000 < term for term in terms):
        raise Unsure("the terms of the series could not be computed far enough")
    first, second = (float(arithmetic.log(near / far)) for near, far in pairwise(terms))
    return (second - first) / float(arb(base).log() * exponent), (2 * first - second) / float(arb(2).log())


def _converges(term: Callable[[int], Number], bits: int) -> bool:
    """From even and from odd positions far beyond 2**bits, which must show the same decay."""
    probes = [(2, 30 + bits), (3, 19 + bits)]
    terms = [[term(base ** (exponent * k)) for k in (1, 2, 4)] for base, exponent in probes]
    if all(each == 0 for own in terms for each in own):
        return True
    (power, logs), (other, _) = (_decay(own, *probe) for own, probe in zip(terms, probes, strict=True))
    if abs(power - other) < 0.005 and abs(power - 1) > 0.02:
        return power > 1
    if max(abs(power - 1), abs(other - 1)) < 1e-6 and abs(logs - 1) > 0.1:
        return logs > 1
    raise Unsure("the series lies too near the border between convergence and divergence")


def _bits_in(member: Member) -> int:
    """The bits of all the statement's numbers together. A series may change its decay as late as they allow."""
    formulas = [*member.pullback.values.values(), *(member.trial.spec.laws[role].density for role in member.roles)]
    numbers = {t.number(part) for formula in formulas for part in t.walk(formula)}
    return sum((number.numerator * number.denominator).bit_length() for number in numbers if number)


def _early_terms(member: Member) -> tuple[arb, arb]:
    """Those at 16 and 64. They can bear a verdict out, but are no evidence against it."""
    effort = member.trial.effort
    before = effort.work
    near = member.term(16)
    if 4 * (before - effort.work) > effort.work:  # a term is hard where it sums over as many values as its position
        effort.spend(effort.work + 1)  # which gives up at once
    return arb(near), arb(member.term(64))


def _is_summable(member: Member) -> None:
    trial = member.trial
    if not trial.witness:
        member.require_domain(member.at([fmpq(k + 1) for k in range(trial.index)]))
    try:
        converges = _converges(member.term, _bits_in(member))
    except Unsure:
        near, far = _early_terms(member)
        converges = bool(far == 0 or near > 5 * far)
        if converges == bool(trial.witness) or not (converges or near <= 4.2 * far):
            raise
    if not converges:
        raise Failure("the terms of the series fall no faster than 1/i, so that it diverges")


def _times(member: Member) -> list[Number]:
    """The closed ends, and points of the interval at which a formula may jump."""
    trial, low, high = member.trial, member.low, member.high
    found = [end for end, closed in zip((low, high), member.pullback.closed, strict=True) if closed and end is not None]
    for name, formula in member.pullback.values.items():
        if trial.spec[name].shape != "scalar":
            time = unknown()
            curve = Curve(member.free.naming(s=time, t=time)(formula, time), trial.effort)
            found += map(_simplest, cuts(curve, low, high))
    return found


def _simplest(root: arb) -> Number:
    """The simple fraction that a root is, if there is one."""
    for denominator in range(1, 1001):
        numerator = (root * denominator + 0.5).floor().unique_fmpz()
        if numerator is not None and abs(root * denominator - numerator) < 1e-30:
            return fmpq(numerator, denominator)
    return arb(root, 1e-40)


def _inner(member: Member, count: int) -> list[Number]:
    """Random points of the interval, in increasing order."""
    low, high = member.low, member.high
    low = (-4 if high is None else high - 8) if low is None else low
    width = 8 if high is None else high - low
    return [low + width * fmpq(k, 64) for k in sorted(member.trial.rng.sample(range(1, 64), count))]


def _is_within(member: Member, time: Number) -> bool:
    return (member.low is None or time > member.low) and (member.high is None or time < member.high)


def _is_continuous(member: Member) -> None:
    """A Gaussian process with continuous paths is continuous in mean square."""
    trial, name = member.trial, t.name_of(member.pullback.of)
    if trial.witness and trial.witness.time and trial.witness.step:
        sides = [(member.free(trial.witness.time), arithmetic.sign(member.free(trial.witness.step)))]
    else:
        member.require_domain(member.at(_inner(member, trial.index)))
        sides = [(time, side) for time in (*_times(member), *_inner(member, 1)) for side in (ONE, -ONE)]
    for time, side in ((time, side) for time, side in sides if _is_within(member, time + side * _STEPS[0])):
        increment: dict[Key, Number] = {(name, (1,)): ONE, (name, (2,)): -ONE}
        with ctx.workprec(_BITS):
            far, near = (member.gaussian_square(member.at([time, time + side * step]), increment) for step in _STEPS)
        if far is None or near is None or not (near < 0.9 * far or near < 1e-25 or near > 0.999 * far):
            raise Unsure("the increments of the process could not be computed")
        if near > 0.999 * far and near > 1e-25:
            raise Failure(f"the mean square of an increment at the time {arithmetic.shown(time)} stays above 0", near)


def _loses_no_mass(member: Member) -> None:
    """Blocks have rational ends, so the base distribution function must be right-continuous at rational points."""
    trial, low, high = member.trial, member.low, member.high
    (base,) = (name for name in member.pullback.values if trial.spec[name].shape != "scalar")
    low_closed, high_closed = member.pullback.closed

    def function(time: Number) -> Number:
        return member.free(member.pullback.values[base], time)

    def require_limit(end: Number | None, inward: int, value: Number, place: str) -> None:
        times = [-inward / step if end is None else end + inward * step for step in _STEPS]
        far, near = (arb(abs(function(time) - value)) for time in times)
        if near > 0.999 * far and near > 1e-25:
            raise Failure(f"mass escapes {place}", near)
        if not (near < 0.9 * far or near < 1e-25):
            raise Unsure("a limit of the distribution function could not be read")

    times = _times(member)
    for earlier, later in pairwise(sorted([*_inner(member, 6), *(time for time in times if isinstance(time, fmpq))])):
        trial.require_sign(function(later) - function(earlier), "the base measure of an interval")
    for time in times:
        if isinstance(time, fmpq) and _is_within(member, time + _STEPS[0]):
            require_limit(time, 1, function(time), f"just after {time}")
    if low is None or not low_closed:
        require_limit(low, 1, ZERO, "at the lower end")
    whole = trial.spec[base].domain.total
    if whole and (high is None or not high_closed):
        require_limit(high, -1, member.free(whole), "at the upper end")
