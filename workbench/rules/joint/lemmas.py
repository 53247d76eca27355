"""Identities and signs of a joint model's terms, at all sizes. The cases are found as they are needed."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import TypeVar, cast

from workbench.kernel.failures import Impossible, Unable, Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.rules.joint.cases import Aligned, Apart, Assumed, Case, Refine, Setting
from workbench.rules.joint.reading import Reading
from workbench.rules.joint.spelling import spelled
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

LONGEST_CASE, MOST_GUESSES, MOST_VALUES = 40, 6, 8
Lemma = TypeVar("Lemma", bound=Callable[..., None])
_SHOWN: ContextVar[set[Hashable] | None] = ContextVar("shown", default=None)


@contextmanager
def afresh() -> Iterator[None]:
    """Within this block, no lemma that was shown before it counts as shown."""
    token = _SHOWN.set(set())
    try:
        yield
    finally:
        _SHOWN.reset(token)


def _once(show: Lemma) -> Lemma:
    """A lemma that has held is not checked again. A replay has a record of its own, apart from the search's."""
    in_the_search = lru_cache(maxsize=2048)(show)

    @wraps(show)
    def checked(*statement: Hashable) -> None:
        shown = _SHOWN.get()
        if shown is None:
            in_the_search(*statement)
        elif (show, statement) not in shown:
            show(*statement)
            shown.add((show, statement))

    return cast("Lemma", checked)


@_once
def require_equal(setting: Setting, left: Term, right: Term) -> None:
    def check(read: Reading) -> None:
        sides = read(left), read(right)
        if not equal(*sides):
            raise Unable("the two sides could not be shown equal", *sides)

    try:
        in_every_case(setting, check)
    except Unable:
        if not any(t.tag(each) == "add" for found in p.items(t.add(left, right)) for each in found.subscripts):
            raise
        _in_case(setting, check, (*first_case(setting), Aligned()), MOST_GUESSES)


@_once
def require_sign(setting: Setting, term: Term, signs: int, otherwise: str) -> None:
    in_every_case(setting, lambda read: read.sharpened(read(term)).require(signs, otherwise))


def has_sign(setting: Setting, term: Term, signs: int) -> bool:
    try:
        require_sign(setting, term, signs, "it has another sign")
    except Unable:
        return False
    return True


def require_whole(setting: Setting, term: Term) -> None:
    def check(read: Reading) -> None:
        if not read(term).is_integer:
            raise Unable("a number could not be shown to be whole")

    in_every_case(setting, check)


def in_every_case(setting: Setting, check: Callable[[Reading], object]) -> None:
    """Run a check in cases that together cover the setting. Raises `Unable` if it fails in one."""
    _in_case(setting, check, first_case(setting), MOST_GUESSES)


def first_case(setting: Setting) -> Case:
    """An item that is set aside is always written out."""
    if setting.absent is None:
        return ()
    plate = setting.spec[setting.partition].plates[0]
    before = [Apart(plate, t.sub(setting.absent, t.ONE))] if setting.spec.plate(plate).ordered else []
    return (*before, Apart(plate, setting.absent))


def _in_case(setting: Setting, check: Callable[[Reading], object], case: Case, guesses: int) -> None:
    read = None
    try:
        check(read := Reading(setting, case))
        return
    except Impossible:
        return
    except Refine as refinement:
        branches = refinement.branches
        if len(case) > LONGEST_CASE or any(branch in case for branch in branches):
            raise Unable("the elements of a plate could not be told apart") from None
    except Unable as failure:
        tried = {each.pivot for each in case if isinstance(each, Assumed)}
        pivots = (pivot for pivot in _pivots(read, failure) if spelled(pivot) not in tried) if read else iter(())
        pivot = next(pivots, None)
        if read is None or pivot is None or not guesses:
            raise Unable(failure.reason) from None
        signs = s.STRICT if read.is_almost_never_zero(pivot) else (s.NEGATIVE, s.NULL, s.POSITIVE)
        branches, guesses = tuple(Assumed(spelled(pivot), sign) for sign in signs if sign & pivot.sign), guesses - 1
    for branch in branches:
        _in_case(setting, check, (*case, branch), guesses)


def _pivots(read: Reading, failure: Unable) -> Iterator[Value]:
    """Values whose sign may settle a failure: what takes few values, the kinks of functions, and the open question."""
    algebra, sides = read.algebra, [side for side in (failure.left, failure.right) if isinstance(side, Value)]
    found = []
    for atom in (atom for side in sides for atom in algebra.atoms.of(side.uses) if atom.index not in algebra.pins):
        width = None if atom.low is None or atom.high is None else (atom.high - atom.low).constant
        if atom.pivot is not None:
            found.append(algebra.of(atom.pivot))
        elif atom.values or (atom.integer and width is not None and width <= MOST_VALUES):
            found.append(algebra.named(atom) - algebra.of(atom.values[0] if atom.values else atom.low))
    found += sides[:1] if isinstance(failure, Undecided) else []
    for pivot in found:
        is_closed = not read.varies(pivot) and p.free_indices(spelled(pivot)).isdisjoint(read.generics)
        if is_closed and pivot.sign not in (s.NEGATIVE, s.NULL, s.POSITIVE):
            yield algebra.of(pivot.ratio)
