"""A model read as a mixture: what one item's density is at a label, and how a new block draws its variables."""

from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.logarithms import log_density
from workbench.codegen.samplers.steps import moves
from workbench.codegen.samplers.steps.joint_draws import write_joint_draw
from workbench.kernel.theorems import Theorem
from workbench.rules.joint.moving_domains import fixed
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Normalized
from workbench.syntax.joint.model import NORMALIZED, JointSpec, JointWitness
from workbench.syntax.terms import Term
from workbench.theory.joint.deriving import Deriving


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


def write_base_draws(routine: Routine, work: Deriving, name: str, block: Term) -> Theorem:
    """Draw the variables of one block from their families, which must have been proved to have mass 1."""
    spec, carried = work.spec, set(work.spec.on_blocks(name))
    theorem = normalized(work)
    if theorem is None or isinstance(theorem.finding, JointWitness):
        raise n.NoSampler(f"new blocks of {name} are drawn from their prior, so {NORMALIZED} must be proved")
    for role in (role for role in spec.parents_first if not carried.isdisjoint(spec.laws[role].drawn)):
        names = spec.laws[role].drawn
        plates = {spec[each].plates[: len(spec[each].unit_indices)] for each in names}
        if len(plates) > 1 or not carried.issuperset(names):
            raise n.NoSampler(f"a new block cannot draw {moves.listed(names)} together, since their plates differ")
        indices = (block, *map(n.new_index, plates.pop()[1:]))
        parts = [part for part in t.summands(log_density(spec, fixed(spec).family(role))) if p.names(part) & {*names}]
        log = n.add(*(_of_one_entry(part, indices) for part in parts))
        is_alone = not any(moves.other_entries(log, each, indices[: len(spec[each].unit_indices)]) for each in carried)
        is_alike = name not in p.names(log) and p.extent(p.plate_of(block)) not in t.walk(log)
        with routine.loops(*indices[1:]):
            if not (is_alone and is_alike and write_joint_draw(routine, log, names, indices)):
                raise n.NoSampler(f"a new block cannot draw {moves.listed(names)}, whose prior is no standard law")
    return theorem


def normalized(work: Deriving) -> Theorem | None:
    """The proof or the refutation of the claim that every family has mass 1."""
    return work.prover.decide(NORMALIZED, Normalized()).theorem


def _of_one_entry(part: Term, indices: tuple[Term, ...]) -> Term:
    """The term at these indices of a sum over their plates. Any other part stays as it is."""
    sums, weight = n.split(
        t.factors(part), lambda factor: (fold := p.as_fold(factor)) and fold.plate in map(p.plate_of, indices)
    )
    for index in indices if len(sums) == 1 else ():
        if term := _term_of(sums[0], index):
            others = tuple(each for each in indices if each != index)
            return n.add(*(_of_one_entry(n.mul(*weight, each), others) for each in t.summands(term)))
    return part
