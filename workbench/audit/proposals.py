"""Where to test a statement: the sizes and the values that are tried, with those that its own numbers point at."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from flint import fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import ONE, ZERO, Number
from workbench.audit.numbers.effort import Unsure
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Domain, Spec
from workbench.syntax.statements import Statement
from workbench.syntax.terms import Term

Style = Literal["ordinary", "lowest", "highest", "mixed"]  # of the values in one trial
SMALL = 12
_LARGEST_INDEX = {"Graphs": 7, "SetPartitions": 8}  # where the points are too many beyond it
LARGEST = 2000  # size that is written out


def terms_of(statement: Statement) -> Iterator[Term]:
    """All the formulas in a statement."""
    yield from statement.model.terms()
    yield from (variable.merge for variable in statement.model.variables)
    yield from statement.claimed_formulas()
    if statement.pullback:
        yield from filter(None, (statement.pullback.of, *statement.pullback.values.values(), *statement.pullback.ends))
    for arrow in statement.diagram.maps if statement.diagram else ():
        yield from (arrow.formulas or {}).values()


def landmarks(statement: Statement) -> list[fmpq]:
    """The numbers in a statement, without their signs. Where a formula changes its nature, it is often at one."""
    numbers = {t.number(part) for term in terms_of(statement) for part in t.walk(term)}
    return sorted({abs(fmpq(number.numerator, number.denominator)) for number in numbers if number})


def _counts(term: Term) -> bool:
    """Whether a term computes with a position or the size, other than in a subscript or a limit."""
    match term:
        case ("i" | "size" | "order",):
            return True
        case ("at", _, _):
            return False
        case ("sum" | "prod", body, _, _):
            return _counts(body)
    return any(map(_counts, t.children(term)))


def is_large(spec: Spec, index: int) -> bool:
    """Whether it is so large that it is tried only once, and a mass only by one step from the size before."""
    return index > SMALL and not spec.listing


def sizes(statement: Statement, thorough: bool) -> list[int]:
    """The first few, and those just past each start and each number that a position may be compared with."""
    spec = statement.model
    if spec.listing:
        return list(range(1, len(spec.listing.indices) + 1))
    if not system_of(spec).indexed:
        return [1]
    terms = list(terms_of(statement))
    marks = [variable.start for variable in spec.variables]
    for part in (part for term in terms for part in t.walk(term) if t.tag(part) in ("sum", "prod")):
        _, start, _ = t.children(part)
        marks.append(int(t.number(start) or 1))
    if any(map(_counts, terms)):
        marks += [int(max(mark, 1 / mark).floor()) for mark in landmarks(statement)]
    found = {*range(1, 9 if thorough or spec.system == "Trees" else 6)}
    found.update(mark + step for mark in marks if mark <= SMALL for step in (0, 1, 2))
    found.update([mark + 2 for mark in marks if SMALL < mark <= LARGEST][:3])
    return [size for size in sorted(found) if system_of(spec).least <= size <= _LARGEST_INDEX.get(spec.system, size)]


def dimension(style: Style, index: int, number: int, rng: Random) -> int:
    """A small value for the dimension with this number. Ordinarily it differs from the index, and from the others."""
    if style == "mixed":
        return rng.randint(1, 3)
    return 1 if style == "lowest" else [size for size in (2, 3, 1, 4) if size != index][number % 3]


def ordinary(domain: Domain, low: Number | None, high: Number | None, rng: Random, lebesgue: bool) -> Number:
    """A moderate value between two ends. That of a variable with a Lebesgue density is no simple number."""
    if domain.discrete:
        first = _whole(high) - 4 if low is None and high is not None else -2 if low is None else -_whole(-low)
        last = first + 4 if high is None else min(_whole(high), first + 8)
        if first > last:
            raise Unsure("a domain is empty at the points that were tried")
        return fmpq(rng.randint(first, last))
    share = fmpq(rng.randrange(2**21, 7 * 2**21) | 1, 2**24) if lebesgue else fmpq(rng.randint(2, 14), 16)
    if low is None:
        return 4 * share - 2 if high is None else high - 4 * share
    return low + share * (4 if high is None else high - low)


def _whole(end: Number) -> int:
    number = arithmetic.whole(arithmetic.floor(end))
    if number is None:
        raise Unsure("an end of a domain is not known exactly")
    return number


def extreme(domain: Domain, low: Number | None, high: Number | None, side: int) -> Number:
    """A value at the lower (-1) or the upper (1) end: on it if it is closed, and else near it or far out."""
    end, other, is_open = (low, high, domain.low_open) if side < 0 else (high, low, domain.high_open)
    if end is None:
        return (ZERO if other is None else other) + side * (fmpq(7) if domain.discrete else fmpq(25, 4))
    if not is_open:
        return end
    return end - side * (ONE if other is None else abs(end - other)) / 8


def special(
    domain: Domain, low: Number | None, high: Number | None, marks: Sequence[Number], rng: Random, lebesgue: bool
) -> Number:
    """An end, a zero, one of the `marks`, or a value near one of these. It may lie outside the domain."""
    own_ends = [end for end in (low, high) if end is not None]
    pool = rng.choice([own_ends, own_ends, [ZERO, ONE], marks, marks]) or [ZERO]
    value = rng.choice(pool) * (1 if pool is own_ends else rng.choice([1, 1, -1]))
    if lebesgue and not domain.discrete:
        return value + fmpq(rng.randrange(-(2**22), 2**22) | 1, 2**24) * rng.choice([1, 1, 1, 4, 32, 4096])
    steps = [1, 2, 7] if domain.discrete else [fmpq(1, 8), fmpq(1, 2), ONE, fmpq(7)]
    return value + rng.choice([0, 0, 1, -1]) * rng.choice(steps)
