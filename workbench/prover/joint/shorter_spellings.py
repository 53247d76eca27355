"""Shorter spellings of a term, found through the kernel's normal form."""

from functools import lru_cache

from workbench.algebra.quoting import quote
from workbench.kernel.failures import Impossible, Unable
from workbench.kernel.normal_form import signs as s
from workbench.prover.joint.tidy_terms import bulk, tidy
from workbench.rules.joint.cases import Apart, Assumed, Case, Refine, Setting
from workbench.rules.joint.lemmas import first_case
from workbench.rules.joint.reading import Reading
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

LONGEST_CASE = 8


@lru_cache(maxsize=1024)
def normal_form(setting: Setting, term: Term) -> Term | None:
    """The term as the kernel writes it, with a choice for each case that it needs."""
    try:
        found = _in_case(setting, term, first_case(setting))
    except (Unable, ArithmeticError):
        return None
    return found and tidy(p.numbered(found, p.free_indices(term)))


def shortest(setting: Setting, term: Term, free_of: str = "") -> Term:
    """The tidy term or its normal form, whichever is shorter. One without the variable `free_of` is preferred."""
    candidates = filter(None, (tidy(term), normal_form(setting, term)))

    def cost(each: Term) -> tuple[bool, bool, int]:
        hides_a_product = any(t.tag(part) == "sum_over" and t.contains(part, "log") for part in t.walk(each))
        return free_of in setting.spec.reads(each), hides_a_product, bulk(each)

    return min(candidates, key=cost)


def _in_case(setting: Setting, term: Term, case: Case) -> Term | None:
    try:
        return quote(Reading(setting, case)(term))
    except Impossible:
        return None
    except Refine as refinement:
        branches = refinement.branches
    if len(case) > LONGEST_CASE or any(branch in case for branch in branches):
        raise Unable("too many cases")
    found = [_in_case(setting, term, (*case, branch)) for branch in branches]
    if isinstance(branches[0], Apart) or found[0] is None or found[1] is None:
        return found[0] or found[-1]
    return t.if_else(_condition(branches[0]), found[0], found[1])


def _condition(assumed: Assumed) -> Term:
    if assumed.sign != s.NULL:
        return t.ge(t.ZERO, t.add(assumed.pivot, t.HALF))
    first, second = (t.factors(part)[-1] for part in t.summands(assumed.pivot))
    return t.eq(first, second)
