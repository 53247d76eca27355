"""A step that splits one block of a partition or merges two, which moves of one item seldom achieve."""

from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.code.vocabulary import Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.grouped_sums import merged
from workbench.codegen.samplers.formulas.logarithms import log_density
from workbench.codegen.samplers.steps import moves
from workbench.codegen.samplers.steps.moves import Move
from workbench.codegen.samplers.steps.seating_moves import log_weight
from workbench.codegen.samplers.steps.weighing import away_and_home, weighed
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import Collapse, SeatingStep

EAGER_SWEEPS, SWEEPS_BETWEEN = 200, 8  # a split or a merge is tried in each of the first sweeps, and then less often


def split_merge_move(words: Vocabulary, step: SeatingStep, collapse: Collapse) -> Move | None:
    """Dahl's sequentially allocated proposal, with the seating weights, accepted by the collapsed density."""
    spec, name, block = words.spec, step.variable, step.block
    scoring = Routine(words)
    scoring.make_tables()
    varying = [part for part in t.summands(log_density(spec, collapse.marginal)) if _speaks_of(part, name, block)]
    score = scoring.stable(merged(scoring.separated(n.add(*varying))))
    about = f"The log density of {name}, up to a constant."
    density = scoring.source(
        words.claim(f"log_density_of_{words.codes[name]}"), about, [scoring.value(scoring.staged(score))]
    )
    routine = Routine(words, (name,), (step.item,), keeps_up=True)
    z, blocks, items = words.codes[name], words.sizes[p.plate_of(block)], words.sizes[p.plate_of(step.item)]
    routine.rows[p.plate_of(block)] = "2"
    logs = away_and_home(routine, log_weight(spec, step, step.old), moves.entry_of(spec, name, [step.item]), block)
    weight = routine.staged(weighed(routine, logs[:1], block, as_logs=True).cases[0], block)
    if routine.staged.is_slow:
        return None
    names = "members current count first second bar log_chance weights place item side is_split log_total"
    own = {each: routine.name(each) for each in names.split()} | {"z": z, "blocks": blocks, "items": items}
    own["density"] = f"{density.name}({', '.join(density.arguments)})"

    def write(template: str) -> None:
        for line in template.strip("\n").splitlines():
            routine.line(line.format(**own, eager=EAGER_SWEEPS, between=SWEEPS_BETWEEN))

    write(_OPENING)
    routine.make_tables(are_empty=True)
    with (
        routine.block("for {place}, {item} in enumerate({members})".format(**own)),
        routine.binding({step.item: own["item"]}),
    ):
        write("{z}[{item}], {side} = -1, {place}")
        with routine.block(f"if {own['place']} >= 2"):
            routine.fill_item_tables()
            with routine.loop(block) as b:
                routine.line(f"{own['weights']}[{b}] = {routine.value(weight)}")
            write(_ALLOCATION)
        write("{z}[{item}] = {side}")
        routine.keep_up("1.0", own["side"])
    write(_CLOSING)
    method = "two items propose to split their block, or to merge theirs"
    source = moves.finished(routine, "split_or_merge", name, step.without, method, blocks)
    return Move(
        name, step.without, method, (step.theorem, *filter(None, [collapse.theorem])), (density, source), False, True
    )


def _speaks_of(term: Term, name: str, block: Term) -> bool:
    return name in p.names(term) or p.extent(p.plate_of(block)) in t.walk(term)


_OPENING = """
if {items} < 2 or (sweep >= {eager} and sweep % {between}):
    return {z}, {blocks}
{members} = _pair_and_their_blocks(rng, {z})
{first}, {second} = {z}[{members}[0]], {z}[{members}[1]]
{is_split}, {bar} = {first} == {second}, np.log(rng.random())
{bar} += {density}
{current}, {count}, {z} = {z}, {blocks}, {z}.copy()
if not {is_split}:
    {blocks} -= 1
    _relabel({z}, {second}, {first})
    _relabel({z}, {blocks}, {second})
    {bar} -= {density}
    if not {bar} < 0:  # the chance of the split back can only count against the merge
        return {current}, {count}
{blocks}, {log_chance}, {weights} = 2, 0.0, np.zeros(2)
"""
_ALLOCATION = """
{log_total} = np.logaddexp({weights}[0], {weights}[1])
if {is_split}:
    {side} = int(rng.random() < np.exp({weights}[1] - {log_total}))
else:
    {side} = int({current}[{item}] == {second})
{log_chance} += {weights}[{side}] - {log_total}
"""
_CLOSING = """
if {is_split}:
    for {item} in {members}:
        {z}[{item}] = {count} if {z}[{item}] == 1 else {first}
    {blocks} = {count} + 1
    {bar} += {log_chance}
    {bar} -= {density}
else:
    {blocks} = {count} - 1
    {bar} -= {log_chance}
    {z} = {current}.copy()
    _relabel({z}, {second}, {first})
    _relabel({z}, {blocks}, {second})
if not {bar} < 0:
    return {current}, {count}
"""
