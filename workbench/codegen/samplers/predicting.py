"""The functions from which the runtime predicts a further item: for a mixture's density, and for new species."""

from workbench.codegen.samplers.code.routines import Routine, Source
from workbench.codegen.samplers.code.vocabulary import UP_TO, Stage, Table, Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coordinates import scalar_form
from workbench.codegen.samplers.steps.mixture_parts import item_log_density, write_base_draws
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import PartitionLaw
from workbench.theory.joint.deriving import Deriving

NEW_BLOCKS = 8  # drawn from the prior, to stand for a new block in a predictive density
_SIZES = " block sizes"


def _on_other_data(words: Vocabulary, changing: tuple[str, ...] = ()) -> Routine:
    routine = Routine(words, changing)
    routine.staged.may_prepare = False
    return routine


def _for_the_next_item(words: Vocabulary, law: PartitionLaw, weight: Term) -> Term:
    """A seating weight in the sizes of the blocks, and the number of items that are in them."""
    step, items = law.seating, p.extent(p.plate_of(law.seating.item))
    if step.variable in p.names(weight) or n.uses(weight, step.item):
        raise n.NoSampler(f"the seating rule of {step.variable} uses more than the sizes of its blocks")
    words.tables[_SIZES] = Table(_SIZES, (step.block,), t.ONE, Stage.STEP)
    words.codes[_SIZES], words.formulas[_SIZES] = "block_sizes", t.ONE
    sizes = [part for part in t.walk(weight) if t.tag(part) == "block_size"]
    marks = {size: t.node("size_of_block", *t.children(size)) for size in sizes}
    term = scalar_form(words.spec, t.replace(weight, {items: t.add(items, t.ONE)} | marks))
    return t.bottom_up(term, lambda part: p.item(_SIZES, *t.children(part)) if t.tag(part) == "size_of_block" else part)


def seating_chances(words: Vocabulary, law: PartitionLaw) -> Source:
    routine, step = _on_other_data(words), law.seating
    blocks, weights = words.sizes[p.plate_of(step.block)], routine.name("weights")
    old, new = (_for_the_next_item(words, law, weight) for weight in (step.old, step.new))
    routine.line(f"{weights} = np.zeros({blocks} + 1)")
    with routine.loop(step.block) as b:
        routine.line(f"{weights}[{b}] = {routine.value(old)}")
    routine.line(f"{weights}[{blocks}] = {routine.value(new)}")
    about = "The weights with which one more item joins each block, and with which it starts a new one."
    return routine.source("seating_chances", about, [weights])


def chances_of_new(words: Vocabulary, law: PartitionLaw) -> Source:
    routine, step = _on_other_data(words), law.seating
    chance, count = _for_the_next_item(words, law, t.div(step.new, law.total)), p.index(UP_TO + p.plate_of(step.item))
    if _SIZES in p.names(chance) or t.contains(chance, *p.FOLDS):
        raise n.NoSampler("the chance of a new block depends on the sizes of the others")
    chances = routine.scratch("chances", "most - fewest + 1")
    with routine.loop(count, "fewest, most + 1") as blocks:
        value = routine.value(t.replace(chance, {p.extent(p.plate_of(step.block)): t.node("position", count)}))
        routine.line(f"{chances}[{blocks} - fewest] = {value}")
    return routine.source(
        "chances_of_new", "The chance that one more item starts a block, by the number of blocks.", [chances]
    )


def log_terms(words: Vocabulary, work: Deriving, name: str) -> Source:
    """A partition's blocks are followed by new ones. A label's own chance is a factor of its term."""
    spec, variable = words.spec, words.spec[name]
    item, label = p.index(variable.plates[0]), p.index(variable.labels, 1)
    log, carried = item_log_density(spec, name, item, label, whole=True), spec.on_blocks(name) * spec.is_partition(name)
    by_item = {each for each, places in p.items(log) if any(n.uses(place, item) for place in places)}
    is_local = all(places[:1] == (item,) or item not in places for each, places in p.items(log))
    if by_item.isdisjoint(spec.observed) or not by_item.isdisjoint(spec.latent) or not is_local:
        raise n.NoSampler(f"the items of {name} are not observed independently, given their labels")
    routine, count = _on_other_data(words, carried), words.sizes[variable.labels]
    routine.make_tables()
    if spec.is_partition(name):
        for code in (words.codes[each] for each in carried):
            routine.line(f"{code} = _with_rows({code}, {count} + {NEW_BLOCKS})")
        with routine.loop(label, f"{count}, {count} + {NEW_BLOCKS}"):
            write_base_draws(routine, work, name, label)
        count += f" + {NEW_BLOCKS}"
    logs = routine.scratch("logs", count, words.sizes[variable.plates[0]])
    with routine.loop(label, count) as k, routine.loop(item) as r:
        routine.line(f"{logs}[{k}, {r}] = {routine.value(log)}")
    return routine.source(
        "log_terms", f"The log density of each item under each value of its {words.codes[name]}.", [logs]
    )
