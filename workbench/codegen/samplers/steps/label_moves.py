"""Steps for a variable with finitely many values: each entry by its weights, or a chain of labels all at once."""

from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.code.vocabulary import Stage, Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.logarithms import as_product, log_density
from workbench.codegen.samplers.steps import moves
from workbench.codegen.samplers.steps.moves import Move
from workbench.codegen.samplers.steps.weighing import away_and_home, weighed, write_choice
from workbench.kernel.failures import Unable
from workbench.rules.joint.shares import values_of
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointVariable
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import EntryStep

_MOST_VALUES = 12  # of a range of numbers whose weights are written out


def few_values(variable: JointVariable) -> list[Term]:
    """The values of a scalar entry that is a number, if they are few."""
    if variable.labels or variable.shape != "scalar":
        return []
    try:
        values = values_of(variable.domain)
    except Unable:
        return []
    return values if len(values) <= _MOST_VALUES or variable.domain.values else []


def label_move(words: Vocabulary, step: EntryStep) -> Move:
    spec, name = words.spec, step.variable
    variable, entry = spec[name], moves.entry_of(spec, name, step.indices)
    log, candidate = moves.log_kernel(spec, step), n.new_index(variable.labels)
    if chain := _chain_move(words, step):
        return chain
    values = few_values(variable) or [candidate]
    logs = [_at_value(log, step, entry, value) for value in values]
    guards = [[c for c in moves.impossible_unless(each) if not p.names(c).isdisjoint(spec.latent)] for each in logs]
    is_tied = any(t.contains(c, "eq") for c in guards[0]) if variable.labels else all(guards)
    guarding = {each for conditions in guards for each in p.names(t.add(*conditions))}
    partners = spec.in_order(guarding.intersection(spec.latent)) if is_tied else ()
    if is_tied and not (len(partners) == 1 and spec[partners[0]].domain.atoms):
        raise moves.tied(name)
    routine = Routine(words, (name,), step.indices, keeps_up=bool(step.indices))
    if variable.labels:
        logs = away_and_home(routine, logs[0], entry, candidate)
    cases, chooser = weighed(routine, logs if variable.labels else list(map(routine.separated, logs)), candidate)
    count = words.sizes[variable.labels] if variable.labels else str(len(values))
    weights, old, new = routine.scratch("weights", count), routine.name("old"), routine.name("new")
    routine.make_tables()
    with routine.loops(*step.indices):
        routine.fill_item_tables()
        staged, target = [routine.staged(case, candidate) for case in cases], routine.cell(name, step.indices)
        if variable.labels:
            with routine.loop(candidate) as k:
                routine.line(f"{weights}[{k}] = {routine.value(staged[0])}")
        if routine.tables(Stage.KEPT) or len(cases) > len(values):
            routine.line(f"{old} = {target}")
        for place, case in zip([old], staged[1:], strict=False) if variable.labels else enumerate(staged):
            with routine.binding({candidate: old}):
                routine.line(f"{weights}[{place}] = {routine.value(case)}")
        write_choice(routine, new, chooser, weights, count, name)
        if not variable.labels:
            options = "".join(f"float({routine.formula(value)}), " for value in values)
            routine.line(f"{(value := routine.name('value'))} = ({options.strip()})[{new}]")
            new = value
        _write_change(routine, target, old, new)
    method = "each entry by the weights of its values" if step.indices else "by the weights of its values"
    source = moves.finished(routine, "draw", name, step.without, method)
    is_exact = not moves.other_entries(log, name, step.indices)
    is_slow = routine.staged.is_slow
    return Move(name, step.without, method, (step.theorem,), (source,), is_exact, True, is_slow, tied_to=partners)


def _at_value(log: Term, step: EntryStep, entry: Term, value: Term) -> Term:
    if moves.is_isolated(step):
        return n.put(log, {entry: value})

    def visit(term: Term) -> Term:
        term = n.mapped(term, visit) if t.tag(term) != "label" else t.rebuild(term, lambda i: t.rebuild(i, visit))
        found = p.as_item(t.children(term)[0] if t.tag(term) == "label" else term)
        is_entry = found is not None and found.name == step.variable
        return t.if_else(p.same(found.subscripts, step.indices), value, term) if found and is_entry else term

    return n.tidy(visit(log))


def _write_change(routine: Routine, target: str, old: str, new: str) -> None:
    if not routine.tables(Stage.KEPT):
        return routine.line(f"{target} = {new}")
    label, sign = routine.name("label"), routine.name("sign")
    with routine.block(f"if {new} != {old}"), routine.block(f"for {label}, {sign} in (({old}, -1.0), ({new}, 1.0))"):
        routine.line(f"{target} = {label}")
        return routine.keep_up(sign, label)


def _potentials(log: Term, name: str, labels: str, here: Term, before: Term, now: Term) -> tuple[Term, Term] | None:
    """A log density as a sum over positions of a term in the label `now`, and of one in that and the label `before`."""
    nodes, edges = list[Term](), list[Term]()
    for part in (part for part in t.summands(log) if name in p.names(part)):
        own, weight = n.split(t.factors(part), lambda factor: name in p.names(factor))
        fold = p.as_fold(own[0]) if len(own) == 1 else None
        if fold and fold.plate == p.plate_of(here) and name not in p.names(t.add(*fold.limits)):
            fold = n.opened(fold)
            shifts = [t.number(n.sub(places[0], fold.index)) for each, places in p.items(fold.body) if each == name]
            if None in shifts:
                return None
            place = n.sub(here, t.num(max(shift or 0 for shift in shifts)))
            inside = [t.ge(fold.index, t.ONE), t.ge(p.extent(fold.plate), fold.index)] if place != here else []
            term = n.put(t.mul(*weight, fold.admits, *inside, fold.body), {fold.index: place})
        else:
            (place, *others) = {places[0] for each, places in p.items(part) if each == name}
            if others or p.free_indices(place) or name in p.names(place):
                return None
            term = n.put(t.mul(t.eq(here, place), part), {p.item(name, place): p.item(name, here)})
        entries = [n.label(labels, p.item(name, each)) for each in (n.sub(here, t.ONE), here)]
        term = n.put(term, dict(zip(entries, (before, now), strict=True)))
        if name in p.names(term):
            return None
        (edges if n.uses(term, before) else nodes).append(term)
    return (n.add(*nodes), n.put(n.add(*edges), {t.ge(here, n.TWO): t.ONE})) if edges else None


def _chain_move(words: Vocabulary, step: EntryStep) -> Move | None:
    """Forward filtering and backward sampling, where each label meets only its neighbours."""
    spec, name = words.spec, step.variable
    variable = spec[name]
    if not variable.labels or len(variable.plates) != 1 or not spec.plate(variable.plates[0]).ordered:
        return None
    here, before, now = n.new_index(variable.plates[0]), n.new_index(variable.labels), n.new_index(variable.labels)
    found = _potentials(log_density(spec, t.mul(*step.factors)), name, variable.labels, here, before, now)
    if found is None:
        return None
    routine, length, count = Routine(words, (name,)), words.sizes[variable.plates[0]], words.sizes[variable.labels]
    product = as_product(found[1])
    edge = routine.staged(routine.separated(("abs", product) if product else t.exp(found[1])), here, before, now)
    filtered, weights = routine.scratch("filtered", length, count), routine.scratch("weights", count)
    reach, new, labels = routine.name("reach"), routine.name("new"), words.codes[name]
    routine.make_tables()
    with routine.loop(here) as position:
        with routine.loop(now) as k:
            routine.line(f"{reach} = 1.0 if {position} == 0 else 0.0")
            with routine.loop(before, f"{count} if {position} else 0") as j:
                routine.line(f"{reach} += {filtered}[{position} - 1, {j}] * {routine.value(edge, 4)}")
            node = routine.formula(found[0], here, now)
            routine.line(f"{filtered}[{position}, {k}] = np.log({reach}) + ({node})")
        routine.line(f"_exponentiate_all({filtered}[{position}])")
    with routine.loop(here, f"{length}, 0, -1") as position:
        with routine.loop(before) as j:
            routine.line(f"{weights}[{j}] = {filtered}[{position} - 1, {j}]")
            with routine.block(f"if {position} < {length}"), routine.binding({now: f"{labels}[{position}]"}):
                routine.line(f"{weights}[{j}] *= {routine.value(edge)}")
        write_choice(routine, new, "_choose", weights, count, name)
        routine.line(f"{labels}[{position} - 1] = {new}")
    method = "the whole chain, by forward filtering and backward sampling"
    return Move(
        name,
        step.without,
        method,
        (step.theorem,),
        (moves.finished(routine, "draw", name, step.without, method),),
        True,
        True,
    )
