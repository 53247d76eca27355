"""Steps for a variable with infinitely many values: exact draws where there is a standard law, and else slices."""

from collections.abc import Callable
from functools import partial

from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.code.staging import AGAIN
from workbench.codegen.samplers.code.vocabulary import Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coefficients import by_function
from workbench.codegen.samplers.formulas.logarithms import as_product
from workbench.codegen.samplers.steps import moves
from workbench.codegen.samplers.steps.atom_draws import (
    require_free_to_move,
    write_atom_or_slab,
    write_slice_across_atoms,
)
from workbench.codegen.samplers.steps.joint_draws import write_joint_draw
from workbench.codegen.samplers.steps.moves import Move
from workbench.codegen.samplers.steps.standard_draws import domain_at, law_of, write_normal_block, write_standard_draw
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import ONE, ZERO, Term
from workbench.theory.joint.derived_steps import EntryStep


def entry_move(words: Vocabulary, step: EntryStep) -> Move:
    spec, name, names = words.spec, step.variable, (step.variable, *step.together)
    variable, log = spec[name], moves.log_kernel(spec, step)
    is_scalar = variable.shape == "scalar" and not variable.has_rows
    is_alone = not is_scalar or not moves.other_entries(log, name, step.indices)
    is_readable = moves.is_isolated(step) or not is_scalar or is_alone
    ties = [c for c in moves.impossible_unless(log) if name in p.names(c) and t.contains(c, "eq")]

    def attempt(
        unit: tuple[Term, ...], write: Callable[[Routine], str], is_exact: bool, is_standard: bool = True
    ) -> Move | None:
        routine = Routine(words, names, unit)
        for plate in (plate for plate in variable.plates[:1] if words.partition_of(plate) in spec.latent):
            for code in map(words.codes.get, names):
                routine.line(f"{code} = _with_rows({code}, {words.sizes[plate]})")
        routine.make_tables()
        with routine.loops(*unit):
            routine.fill_item_tables()
            method = write(routine)
        if not method:
            return None
        source = moves.finished(routine, "draw", name, step.without, method, *(words.codes[v] for v in step.together))
        is_slow = routine.staged.is_slow
        return Move(
            name, step.without, method, (step.theorem,), (source,), is_exact, is_standard, is_slow, step.together
        )

    found = None
    if variable.domain.atoms and not step.together:
        require_free_to_move(spec, step)
        exact, slices = partial(write_atom_or_slab, step=step), partial(write_slice_across_atoms, log=log, step=step)
        found = attempt(step.indices, exact, is_alone) or attempt(step.indices, slices, False, False)
        assert found is not None
        return found
    if step.together:
        if found := attempt(step.indices, lambda routine: write_joint_draw(routine, log, names, step.indices), True):
            return found
        raise n.NoSampler(f"the joint law of {moves.listed(names)} is no sequence of standard laws")
    if is_readable and not is_alone:
        write = _multinomial if ties else _normal_block
        found = attempt(step.indices[:-1], lambda routine: write(routine, log, step), True)
    if not found and is_readable and not ties:
        found = attempt(
            step.indices, lambda routine: write_standard_draw(routine, log, variable, step.indices), is_alone
        )
    if not found and ties and is_scalar and any(_is_tie(condition, name) for condition in ties):
        raise moves.tied(name)
    found = found or attempt(step.indices, lambda routine: _slices(routine, log, step), False, False)
    assert found is not None
    return found


def _is_tie(condition: Term, name: str) -> bool:
    """Whether the variable stands in an equality of numbers, and not merely in a sum over the items of one label."""
    equalities = [t.children(part) for part in t.walk(condition) if t.tag(part) == "eq" and name in p.names(part)]
    return any(not any(map(n.is_condition, sides)) for sides in equalities)


def _normal_block(routine: Routine, log: Term, step: EntryStep) -> str:
    """The entries' normal conditionals give their joint one, whose precision has their slopes in one another."""
    entry, domain = p.item(step.variable, *step.indices), routine.words.spec[step.variable].domain
    weights, square = by_function(log, entry), n.power(entry, n.TWO)
    if domain.kind != "real" or domain.terms or square not in weights or set(weights) - {ONE, entry, square}:
        return ""
    gradient = n.add(weights.get(entry, ZERO), n.mul(n.TWO, weights[square], entry))
    return write_normal_block(routine, gradient, step.variable, step.indices[:-1], step.indices[-1])


def _multinomial(routine: Routine, log: Term, step: EntryStep) -> str:
    """Independent Poisson counts with a given total."""
    name, (*lead, last) = step.variable, step.indices
    entry, other = p.item(name, *step.indices), n.new_index(p.plate_of(last))
    ties, rest = n.split(t.summands(log), moves.impossible_unless)
    match ties:
        case [("if", ("eq", left, right), t.ZERO, n.IMPOSSIBLE)]:
            whole = n.add(entry, n.tidy(p.total(other, p.item(name, *lead, other), last)))
            total = n.sub(whole, n.sub(left, right) if name in p.names(left) else n.sub(right, left))
        case _:
            return ""
    domain = domain_at(routine.words.spec, routine.words.spec[name], step.indices)
    law = law_of(routine, by_function(n.add(*rest), entry), entry, domain)
    if not law or law.name != "Poisson" or law.shift != ZERO or n.uses(total, last):
        return ""
    if name in p.names(t.add(total, *law.parameters)):
        return ""
    means = routine.scratch("means", routine.words.sizes[p.plate_of(last)])
    with routine.loop(last) as k:
        routine.line(f"{means}[{k}] = {routine.formula(_multiplied(law.parameters[0]), last)}")
    routine.line(f"_multinomial(rng, {routine.formula(total)}, {means}, {routine.cell(name, tuple(lead))})")
    return "multinomial, since Poisson counts share a total"


def _multiplied(mean: Term) -> Term:
    return (as_product(t.children(mean)[0]) if t.tag(mean) == "exp" else None) or mean


def _slices(routine: Routine, log: Term, step: EntryStep) -> str:
    """A whole number is the floor of a real one. In a row with a total, each entry trades with another at random."""
    spec, name = routine.words.spec, step.variable
    variable = spec[name]
    if variable.shape == "matrix":
        raise n.NoSampler(f"the conditional of the matrix {name} is neither Wishart nor inverse Wishart")
    inner = [n.new_index(plate) for plate in routine.words.axes(name)[len(step.indices) :]]
    places = (*step.indices, *inner)
    domain, target = domain_at(spec, variable, places), routine.words.codes[name]
    if domain.total and (domain.low != ZERO or domain.high not in (None, domain.total)):
        raise n.NoSampler(f"the entries of {name} have a total and further bounds, and no standard law")
    routine.staged.entry = p.item(name, *places) if moves.is_isolated(step) and not inner else None
    search, is_whole = routine.name("search"), domain.discrete
    with routine.loops(*inner):
        target, further = routine.cell(name, places), []
        low, high = (
            routine.formula(_rounded(end, side, is_open) if is_whole else end, *inner) if end else f"{side} * np.inf"
            for end, side, is_open in ((domain.low, -1, domain.low_open), (domain.high, 1, domain.high_open))
        )
        if domain.total:
            partner, pair, size = (
                routine.name("partner"),
                routine.name("pair"),
                routine.words.sizes[p.plate_of(inner[0])],
            )
            routine.line(f"{partner} = int(rng.random() * {size})")
            with routine.block(f"if {partner} == {routine.bound[inner[0]]}"):
                routine.line("continue")
            with routine.binding({inner[0]: partner}):
                other = routine.cell(name, places)
            routine.line(f"{pair} = {target} + {other}")
            high, further = pair + " + 1" * is_whole, [f"{other} = {pair} - {target}"]
        ends = ", ".join(
            f"float({end})" if "inf" not in end else end.replace("-1 * ", "-").replace("1 * ", "")
            for end in (low, high)
        )
        routine.line(f"{search} = _slice_around({target}{' + rng.random()' * is_whole}, {ends})")
        with routine.block("while True"):
            for line in (f"{target} = {f'np.floor({search}.value)' if is_whole else f'{search}.value'}", *further):
                routine.line(line)
            with routine.block(f"if {search}.is_found"):
                routine.line("break")
            routine.line(f"{search} = _slice_on(rng, {search}, {routine.assign('log_kernel', log, *inner, AGAIN)})")
    return "a slice step on its kernel"


def _rounded(end: Term, side: int, is_open: bool) -> Term:
    """The end of the real interval whose floors are the whole numbers of a range."""
    if (value := t.number(end)) is not None and value.denominator == 1:
        return t.num(value + (is_open if side < 0 else not is_open))
    is_floor = is_open == (side < 0)
    return t.add(("floor", end), ONE) if is_floor else t.neg(("floor", t.neg(end)))
