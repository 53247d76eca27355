"""A model read as a mixture: what one item's density is at a label, and how a new block draws its variables."""

from dataclasses import replace
from itertools import permutations

from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.formulas import normalising as n
from workbench.codegen.samplers.formulas.logarithms import log_density
from workbench.codegen.samplers.steps import moves
from workbench.codegen.samplers.steps.standard_draws import write_standard_draw
from workbench.kernel.theorems import Theorem
from workbench.rules.joint.supports import fixed
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec, by_role
from workbench.syntax.terms import Term
from workbench.theory.joint.deriving import Deriving, deriving
from workbench.theory.joint.steps import EntryStep


def item_log_density(spec: JointSpec, name: str, item: Term, label: Term, whole: bool = False) -> Term:
    """The log of the factors of one item that use its label. With `whole`, of all its factors in those families.

    A partition's own family, and those of its blocks, are left out.
    """
    variable = spec[name]
    carried = {name, *spec.on_blocks(name)} if spec.is_partition(name) else set()
    size, parts = p.extent(variable.plates[0]), []
    for role, law in spec.laws.items():
        if not carried.isdisjoint(law.drawn) or name not in spec.reads(family := fixed(spec).family(role)):
            continue
        if law.normalize:
            raise n.NoSampler(f"the family {role} was given without its constant")
        for part in t.summands(log_density(spec, family)):
            if not whole and not p.names(part) & {name, *carried} and p.extent(variable.labels) not in t.walk(part):
                continue
            own, weight = n.split(t.factors(part), lambda factor: size in t.walk(factor))
            term = _term_of(own[0], item) if len(own) == 1 else None
            term = term and n.put(t.mul(*weight, term), {moves.entry_of(spec, name, [item]): label})
            rows = {places[0] for each, places in p.items(term or t.ONE) if each in carried}
            if term is None or name in p.names(term) or rows - {label} or size in t.walk(term):
                raise n.NoSampler(f"the family {role} is not a product with one factor for each item of {name}")
            if carried and p.extent(variable.labels) in t.walk(term):
                raise n.NoSampler(f"the family {role} uses the number of blocks of {name}")
            parts.append(term)
    return n.add(*parts)


def _term_of(total: Term, item: Term) -> Term | None:
    """One item's term in a sum over all items, perhaps inside other sums."""
    if total == p.extent(p.plate_of(item)):
        return t.ONE
    fold = p.as_fold(total)
    if fold and fold.is_whole and fold.plate == p.plate_of(item):
        return n.put(fold.body, {fold.index: item})
    return None


def write_base_draws(routine: Routine, work: Deriving, name: str, block: Term) -> list[Theorem]:
    """Draw the variables of one block from their prior, each given those before it."""
    spec, carried = work.spec, work.spec.on_blocks(name)
    laws = [law for law in spec.laws.values() if not {name, *carried}.isdisjoint(law.drawn)]
    if any(not set(law.drawn) <= set(carried) for law in laws if not set(law.drawn).isdisjoint(carried)):
        raise n.NoSampler(f"a family draws the variables of the blocks of {name} together with others")
    prior, theorems = deriving(replace(spec, laws=by_role(laws), observed=(), claims={}), work.seconds), []
    order = [each for role in prior.spec.parents_first for each in [spec.laws[role].drawn] if each[0] in carried]
    for number, family in enumerate(order):
        later = {*spec.on_blocks(name)} - {each for drawn in order[: number + 1] for each in drawn}
        own = deriving(
            replace(prior.spec, laws=by_role(law for law in laws if later.isdisjoint(law.drawn))), work.seconds
        )
        for step in _one_after_another(own, family):
            log = n.put(moves.log_kernel(spec, step), {step.indices[0]: block})
            inner, indices = step.indices[1:], (block, *step.indices[1:])
            is_scalar = spec[step.variable].shape == "scalar" and not spec[step.variable].has_rows
            is_alone = not is_scalar or not moves.other_entries(log, step.variable, indices)
            is_alike = name not in p.names(log) and not (is_scalar and p.extent(p.plate_of(block)) in t.walk(log))
            with routine.loops(*inner):
                if not (is_alone and is_alike and write_standard_draw(routine, log, spec[step.variable], indices)):
                    raise n.NoSampler(f"a new block cannot draw {step.variable}, whose prior is no standard law")
            theorems.append(step.theorem)
    return theorems


def _one_after_another(work: Deriving, names: tuple[str, ...]) -> list[EntryStep]:
    for order in permutations(names):
        steps = [work.step(name, order[number + 1 :]) for number, name in enumerate(order)]
        if all(steps):
            return [step for step in steps if isinstance(step, EntryStep)]
    raise n.NoSampler(f"the prior of {moves.listed(names)} could not be drawn one variable after another")
