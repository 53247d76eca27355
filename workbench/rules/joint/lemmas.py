"""Identities and signs of a joint model's terms, at all sizes. The cases are found as they are needed."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

from workbench.kernel.failures import Impossible, Unable, Undecided
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.rules.joint.cases import Aligned, Apart, Assumed, Case, Refine, Setting
from workbench.rules.joint.reading import Reading
from workbench.rules.joint.spelling import spelled
from workbench.rules.joint.switches import with_switches
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

LONGEST_CASE, MOST_GUESSES, MOST_VALUES = 40, 6, 8
Lemma = TypeVar("Lemma", bound=Callable[..., None])
_PROVED: ContextVar[dict[Hashable, Any] | None] = ContextVar("proved", default=None)


@contextmanager
def lemmas_in(proved: dict[Hashable, Any]) -> Iterator[None]:
    """Within this block, lemmas are kept in a proof's `proved`, and no others count as shown."""
    token = _PROVED.set(proved)
    try:
        yield
    finally:
        _PROVED.reset(token)


def _once(show: Lemma) -> Lemma:
    """A lemma that has held is not checked again. It adds no steps to a proof."""

    @wraps(show)
    def checked(*statement: Hashable) -> None:
        proved = _PROVED.get()
        if proved is None:
            show(*statement)
        elif (show, statement) not in proved:
            show(*statement)
            proved[show, statement] = ()

    return cast("Lemma", checked)


@_once
def require_equal(setting: Setting, left: Term, right: Term) -> None:
    setting, (left, right) = _without_atoms(setting, left, right)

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
    setting, (term,) = _without_atoms(setting, term)
    in_every_case(setting, lambda read: read.sharpened(read(term)).require(signs, otherwise))


def has_sign(setting: Setting, term: Term, signs: int) -> bool:
    try:
        require_sign(setting, term, signs, "it has another sign")
    except Unable:
        return False
    return True


def _without_atoms(setting: Setting, *terms: Term) -> tuple[Setting, tuple[Term, ...]]:
    """With switches for the atoms of each drawn number, where that is allowed. Any other is read at every value."""
    for name in setting.spec.in_order(setting.drawn.intersection(p.names(t.add(*terms)))):
        variable, domain = setting.spec[name], setting.spec[name].domain
        if not domain.atoms or variable.shape != "scalar":
            continue
        ends = (end for other in setting.spec.variables for end in other.domain.terms)
        if not any(name in p.names(end) for end in ends):  # a domain would not see the switches
            length = t.sub(domain.high, domain.low) if domain.low and domain.high else t.ONE
            if has_sign(setting, length, s.POSITIVE):
                setting, terms = with_switches(setting, name, terms)
    return setting, terms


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
