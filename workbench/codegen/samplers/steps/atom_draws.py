"""Steps for an entry that has atoms: a choice between them and the slab, or else a slice step across them all."""

from dataclasses import replace

from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.code.staging import AGAIN
from workbench.codegen.samplers.formulas.like_terms import NoSampler
from workbench.codegen.samplers.formulas.logarithms import log_density
from workbench.codegen.samplers.steps import moves
from workbench.codegen.samplers.steps.standard_draws import domain_at, write_standard_draw
from workbench.codegen.samplers.steps.weighing import write_choice
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.point_masses import off_the_atoms
from workbench.syntax.spec import HIGH_END, LOW_END
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import EntryStep


def require_free_to_move(spec: JointSpec, step: EntryStep) -> None:
    """Refuse an entry that another real number can hold both at an atom and away from it. A label is the planner's."""
    name, variable = step.variable, spec[step.variable]
    if variable.shape != "scalar":
        raise NoSampler(f"{name} has atoms, so its entries must be numbers: put its coordinates on a plate")
    entry = p.item(name, *step.indices)
    cases = [t.replace(step.kernel, {entry: point}) for point in variable.domain.points]
    cases.append(off_the_atoms(entry, variable.domain, step.kernel))
    real = {each for each in spec.latent if not spec[each].domain.discrete}
    guards = (moves.impossible_unless(log_density(spec, case)) for case in cases)
    if all(real & p.names(t.add(*each)) for each in guards):
        raise moves.tied(name)


def write_atom_or_slab(routine: Routine, step: EntryStep) -> str:
    """An exact draw, if the slab has a known mass and a standard law. Returns its name, or "" if there is none."""
    if step.masses is None:
        return ""
    spec, variable = routine.words.spec, routine.words.spec[step.variable]
    entry, count = p.item(step.variable, *step.indices), str(len(step.masses.atoms) + 1)
    routine.staged.entry = entry
    weights, chosen = routine.scratch("weights", count), routine.name("chosen")
    for place, mass in enumerate([*step.masses.atoms.values(), step.masses.slab]):
        routine.line(f"{weights}[{place}] = {routine.formula(log_density(spec, mass))}")
    write_choice(routine, chosen, "_choose_by_logs", weights, count, step.variable)
    for place, point in enumerate(domain_at(spec, variable, step.indices).points):
        with routine.block(f"{'elif' if place else 'if'} {chosen} == {place}"):
            routine.line(f"{routine.cell(step.variable, step.indices)} = float({routine.formula(point)})")
    slab = moves.log_kernel(spec, replace(step, kernel=off_the_atoms(entry, variable.domain, step.kernel)))
    with routine.block("else"):
        plain = replace(variable, domain=replace(variable.domain, atoms=()))
        law = write_standard_draw(routine, slab, plain, step.indices)
    return law and f"an atom by its probability, or else {law}"


def write_slice_across_atoms(routine: Routine, log: Term, step: EntryStep) -> str:
    """Each atom is widened to an interval of length 1. On that longer line, the kernel is a Lebesgue density."""
    variable = routine.words.spec[step.variable]
    domain, target = domain_at(routine.words.spec, variable, step.indices), routine.cell(step.variable, step.indices)
    routine.staged.entry = p.item(step.variable, *step.indices) if moves.is_isolated(step) else None
    in_order = sorted(zip(domain.atoms, domain.points, strict=True), key=lambda pair: _rank(pair[0]))
    atoms, search = routine.name("atoms"), routine.name("search")
    points = "".join(f"float({routine.formula(point)}), " for _, point in in_order)
    routine.line(f"{atoms} = ({points.strip()})")
    low = f"float({routine.formula(domain.low)})" if domain.low else "-np.inf"
    high = f"float({routine.formula(domain.high)}) + {len(in_order)}" if domain.high else "np.inf"
    routine.line(f"{search} = _slice_around(_across_atoms(rng, {target}, {atoms}), {low}, {high})")
    with routine.block("while True"):
        routine.line(f"{target} = _back_from_atoms({search}.value, {atoms})")
        with routine.block(f"if {search}.is_found"):
            routine.line("break")
        routine.line(f"{search} = _slice_on(rng, {search}, {routine.assign('log_kernel', log, AGAIN)})")
    return "a slice step on its kernel, with each atom as an interval of length 1"


def _rank(atom: Term) -> tuple[int, float]:
    """The order of the atoms along the line."""
    return (atom == HIGH_END) - (atom == LOW_END), float(t.number(atom) or 0)
