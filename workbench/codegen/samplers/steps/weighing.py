"""The weights among which one label is chosen."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.logarithms import as_product, spread
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


class Weighed(NamedTuple):
    cases: list[Term]
    chooser: str  # the routine that takes them: as they are, or as logs


def away_and_home(routine: Routine, log: Term, entry: Term, candidate: Term) -> list[Term]:
    """A log weight in statistics that count the item: for a label other than its own, and for its own if that differs.

    So an item that keeps its label changes no table.
    """
    log, is_home = routine.separated(log), n.compare("eq", entry, candidate)
    if is_home not in t.walk(log):
        return [log]
    return [n.put(log, {is_home: t.ZERO}), n.put(log, {is_home: t.ONE, entry: candidate})]


def weighed(routine: Routine, logs: Sequence[Term], candidate: Term, as_logs: bool = False) -> Weighed:
    """Without what is common to all cases and labels; as plain products, if no case needs an exponential."""
    cases = [t.summands(spread(routine.stable(spread(log), routine.unit))) for log in logs]
    common = {part for part in cases[0] if not n.uses(part, candidate) and all(part in case for case in cases)}
    logs = [n.add(*(part for part in case if part not in common)) for case in cases]
    products = [product for log in logs if (product := as_product(log))]
    if as_logs or len(products) < len(logs):
        return Weighed(list(logs), "_choose_by_logs")
    return Weighed(
        [each if routine.words.signs.is_nonnegative(each) else ("abs", each) for each in products], "_choose"
    )


def write_choice(routine: Routine, chosen: str, chooser: str, weights: str, count: str, name: str) -> None:
    routine.line(f"{chosen} = {chooser}(rng, {weights}, {count})")
    with routine.block(f"if {chosen} < 0"):
        code = routine.words.codes[name]
        routine.line(f'raise ValueError("no value of {code} has a positive chance: check the data, or give start=")')
