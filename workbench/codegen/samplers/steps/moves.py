"""A step of a sweep as it was written, and what all kinds of step need from a proved conditional."""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.codegen.samplers.code.routines import Routine, Source
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.logarithms import log_density
from workbench.kernel.theorems import Theorem
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import EntryStep


@dataclass(frozen=True)
class Move:
    """It leaves invariant the law of `variable` given the rest, with the variables of `without` integrated out."""

    variable: str
    without: tuple[str, ...]
    method: str
    theorems: tuple[Theorem, ...]
    sources: tuple[Source, ...]  # the last is called, and the others are its helpers
    is_exact: bool = False  # whether it draws all of the variable afresh, whatever its old value
    is_standard: bool = False  # whether it needs no slice
    is_slow: bool = False  # whether its cost grows with the square of the number of entries
    together: tuple[str, ...] = ()  # the variables that are drawn jointly with it
    tied_to: tuple[str, ...] = ()  # a variable with atoms that decides this one, and so must move without it

    @property
    def drawn(self) -> set[str]:
        return {self.variable, *self.together}

    @property
    def source(self) -> Source:
        return self.sources[-1]

    @property
    def summary(self) -> str:
        return summary(listed([self.variable, *self.together]), self.without, self.method)


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def summary(variable: str, without: tuple[str, ...], method: str) -> str:
    return f"{variable}{f', with {listed(without)} integrated out' if without else ''}: {method}."


def finished(
    routine: Routine, verb: str, variable: str, without: tuple[str, ...], method: str, *further: str
) -> Source:
    """The function of a step, which returns its variable, and whatever further names it changes."""
    codes = routine.words.codes
    name = "_".join([verb, codes[variable], *(["without", *(codes[each] for each in without)] if without else [])])
    drawn = listed([variable, *(each for each in codes if codes[each] in further and verb == "draw")])
    return routine.source(routine.words.claim(name), summary(drawn, without, method), [codes[variable], *further])


def entry_of(spec: JointSpec, name: str, indices: Iterable[Term]) -> Term:
    item, labels = p.item(name, *indices), spec[name].labels
    return n.label(labels, item) if labels else item


def log_kernel(spec: JointSpec, step: EntryStep) -> Term:
    """The terms of the log kernel that mention the variable."""
    drawn = {step.variable, *step.together}
    return n.add(*(part for part in t.summands(log_density(spec, step.kernel)) if drawn & p.names(part)))


def is_isolated(step: EntryStep) -> bool:
    """Whether every other entry in the kernel is really another. Not so if it is all factors with the variable."""
    return not step.indices or step.kernel != p.numbered(t.mul(*step.factors), step.indices)


def other_entries(term: Term, name: str, indices: tuple[Term, ...]) -> list[tuple[Term, ...]]:
    return [places for each, places in p.items(term) if each == name and places[: len(indices)] != indices]


def impossible_unless(log: Term) -> list[Term]:
    """The conditions on which a log density has a branch where it is that of 0."""
    branching = [t.children(part) for part in t.walk(log) if t.tag(part) == "if"]
    guards = [condition for condition, *branches in branching if any(n.IMPOSSIBLE in t.summands(b) for b in branches)]
    products = [t.factors(part) for part in t.walk(log) if t.tag(part) == "mul" and n.IMPOSSIBLE in t.factors(part)]
    return guards + [t.mul(*filter(n.is_condition, factors)) for factors in products]


def tied(name: str) -> n.NoSampler:
    return n.NoSampler(
        f"an equality ties {name} to other latent entries, so steps of one entry at a time could never move it; "
        "write the model without that deterministic family"
    )
