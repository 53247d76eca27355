"""Integrals over one real coordinate in ball arithmetic, by a double exponential rule."""

from collections.abc import Callable, Iterator, Sequence

from flint import arb

from workbench.audit.numbers.effort import Unsure
from workbench.audit.spaces.coordinate_ranges import atoms, ends
from workbench.audit.spaces.expansion import Assignment, Key

Integrands = Callable[[Assignment, arb], Sequence[arb]]  # of the point at a node, and the node's gap from the cut


def integrals(
    point: Assignment, key: Key, cut: float, spread: float, integrands: Integrands
) -> tuple[list[arb], list[arb]]:
    """The integrals by a fine rule and by a coarse one. The cut and the spread place the nodes."""
    if atoms(point, key):
        raise Unsure("the rule has no nodes at the atoms")
    terms: list[tuple[int, list[arb]]] = []
    for side in (-1, 1):
        largest: list[arb] = []
        for number, value, weight in _nodes(point, key, arb(cut), side * spread):
            parts = [weight * part / 16 for part in integrands(point.having({key: value}), value - cut)]
            terms.append((number, parts))
            largest = [abs(part).max(most) for part, most in zip(parts, largest or [0] * len(parts), strict=True)]
            if largest[0] > 0 and all(abs(part) <= 1e-18 * most for part, most in zip(parts, largest, strict=True)):
                break
        else:
            raise Unsure("a tail of the density reaches beyond the nodes")
    fine = [sum(column, arb(0)) for column in zip(*(parts for _, parts in terms), strict=True)]
    even = (parts for number, parts in terms if number % 2 == 0)
    return fine, [2 * sum(column, arb(0)) for column in zip(*even, strict=True)]


def converged(fine: Sequence[arb], coarse: Sequence[arb]) -> list[arb]:
    if not all(abs(a - b) < 1e-6 * abs(a) for a, b in zip(fine, coarse, strict=True)):
        raise Unsure("the quadrature has not converged")
    return list(fine)


def summaries(
    point: Assignment, key: Key, cut: float, spread: float, density: Callable[[Assignment], arb]
) -> list[arb]:
    """The mean, the variance and the probability below the cut of the law in proportion to a density; and its mass."""

    def moments(there: Assignment, gap: arb) -> list[arb]:
        height = density(there)
        return [height, height * gap, height * gap * gap, height * int(gap < 0)]

    answers = [
        [cut + first / mass, second / mass - (first / mass) ** 2, below / mass, mass]
        for mass, first, second, below in integrals(point, key, cut, spread, moments)
    ]
    return converged(*answers)


def _nodes(point: Assignment, key: Key, cut: arb, spread: float) -> Iterator[tuple[int, arb, arb]]:
    """Numbered nodes with their weights, on the side of the cut that the sign of `spread` says.

    The domain is first mapped to the whole line.
    """
    low, high = ends(point, key)

    def moved(step: arb) -> tuple[arb, arb]:
        if low is None and high is None:
            return cut + step, arb(1)
        if low is None or high is None:
            end = high if low is None else low
            gap = (cut - end) * step.exp()
            return end + gap, abs(gap)
        odds, width = (cut - low) / (high - cut) * step.exp(), arb(high) - low
        return low + width * odds / (1 + odds), width * odds / (1 + odds) ** 2

    scale = (spread / moved(arb(0))[1]).mid()
    if low is not None or high is not None:  # steps are logs, so a cut beside an end must not make them huge
        scale = (scale.sgn() * abs(scale).log1p()).mid()
    for number in range(-50, 110):
        s = arb(number) / 16
        step = scale * (s - (-s).exp()).exp()
        value, slope = moved(step)
        if (low is None or value > low) and (high is None or value < high):
            yield number, value, slope * abs(step) * (1 + (-s).exp())
