"""Steps for a partition: each item in turn is seated again."""

from contextlib import nullcontext

from workbench.codegen.samplers.code.routines import Routine
from workbench.codegen.samplers.code.staging import ARRAYS
from workbench.codegen.samplers.code.vocabulary import Stage, Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.coordinates import scalar_form
from workbench.codegen.samplers.formulas.logarithms import log_of
from workbench.codegen.samplers.steps import moves
from workbench.codegen.samplers.steps.mixture_parts import item_log_density, write_base_draws
from workbench.codegen.samplers.steps.moves import Move
from workbench.codegen.samplers.steps.weighing import away_and_home, weighed, write_choice
from workbench.kernel.theorems import Theorem
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term
from workbench.theory.joint.derived_steps import SeatingStep
from workbench.theory.joint.deriving import Deriving

AUXILIARY = 2  # the number of blocks that Neal's algorithm 8 draws from the prior for each item


def log_weight(spec: JointSpec, step: SeatingStep, weight: Term) -> Term:
    """The log of a seating weight, in which each sum over the members of a block says that it leaves the item out."""

    def visit(term: Term) -> Term:
        match term:
            case ("eq", left, right) if {t.tag(left), t.tag(right)} == {"index", "label"}:
                (found, *_) = p.items(term)
                if found.name == step.variable:
                    return n.mul(term, n.negated(n.compare("eq", found.subscripts[0], step.item)))
        if t.tag(term) == "label" and p.items(term)[0].name == step.variable:
            raise n.NoSampler(f"the seating rule of {step.variable} uses the blocks of other items one by one")
        return n.mapped(term, visit)

    return visit(log_of(scalar_form(spec, weight)))


def seating_move(words: Vocabulary, step: SeatingStep) -> Move:
    """Neal's algorithm 3: the variables of the blocks are integrated out."""
    seat = _Seating(words, step, ())
    seat.write(log_weight(words.spec, step, step.old), log_weight(words.spec, step, step.new))
    return seat.move("each item is seated by its predictive weights", [step.theorem])


def auxiliary_move(words: Vocabulary, work: Deriving, name: str) -> Move:
    """Neal's algorithm 8: a new block is one of a few whose variables were just drawn from their prior."""
    spec, law = words.spec, work.partition_law(name)
    if law is None or law.seating.without:
        raise n.NoSampler(f"no seating rule was proved for the law of {name}")
    step, theorems = law.seating, [law.seating.theorem]
    fit = item_log_density(spec, name, step.item, step.block)
    seat = _Seating(words, step, spec.on_blocks(name))
    seat.draw_block = lambda: theorems.append(write_base_draws(seat.routine, work, name, step.block))
    share = n.sub(log_weight(spec, step, step.new), t.log(t.num(AUXILIARY)))
    seat.write(n.add(log_weight(spec, step, step.old), fit), n.add(share, fit))
    return seat.move(f"each item is seated among its blocks and {AUXILIARY} new ones drawn from the prior", theorems)


class _Seating:
    """The blocks are numbered from 0 without gaps. Their tables are built again whenever they run out of rows."""

    def __init__(self, words: Vocabulary, step: SeatingStep, carried: tuple[str, ...]) -> None:
        self.words, self.step, self.carried = words, step, carried
        self.routine = Routine(words, (step.variable, *carried), (step.item,), keeps_up=True)
        self.labels, self.blocks = words.codes[step.variable], words.sizes[p.plate_of(step.block)]
        self.old, self.new, self.weights = map(self.routine.name, ("old", "new", "weights"))
        self.draw_block = lambda: None

    def move(self, method: str, theorems: list[Theorem]) -> Move:
        name, without, further = self.step.variable, self.step.without, map(self.words.codes.get, self.carried)
        source = moves.finished(self.routine, "seat", name, without, method, self.blocks, *filter(None, further))
        return Move(name, without, method, tuple(theorems), (source,), False, True, self.routine.staged.is_slow)

    def write(self, joins: Term, opens: Term) -> None:
        routine, step, words = self.routine, self.step, self.words
        first, room, items = routine.name("first"), routine.name("room"), words.sizes[p.plate_of(step.item)]
        routine.rows[p.plate_of(step.block)] = room
        routine.line(f"{first} = 0")
        with routine.block(f"while {first} < {items}"):
            routine.line(f"{room} = 2 * {self.blocks} + 8")
            routine.line(f"{self.weights} = np.zeros({room})")
            for code in (words.codes[name] for name in self.carried):
                routine.line(f"{code} = _with_rows({code}, {room})")
            routine.make_tables()
            with routine.loop(step.item, f"{first}, {items}") as item:
                with routine.block(f"if {self.blocks} + {AUXILIARY} >= {room}"):
                    routine.line("break")
                routine.line(f"{first}, {self.old} = {item} + 1, {self.labels}[{item}]")
                self._drop_a_lone_block(item)
                routine.fill_item_tables()
                self._choose(joins, opens)
                self._reseat(item)
        numbers = routine.name("numbers")
        routine.line(f"{f'{numbers} = ' * bool(self.carried)}_renumber({self.labels}, {self.blocks})")
        for code in (words.codes[name] for name in self.carried):
            routine.line(f"{code} = _renumbered({code}, {numbers})")

    def _drop_a_lone_block(self, item: str) -> None:
        """The last block takes its place. Its own variables stay, as those of the first new block."""
        routine, old, blocks = self.routine, self.old, self.blocks
        with routine.binding({self.step.block: old}):
            size = routine.value(routine.staged(scalar_form(self.words.spec, p.block_size(self.step.block))))

        def move_rows() -> None:
            for table in routine.tables(Stage.KEPT, Stage.CACHED):
                routine.copy_row(table.name, old, blocks, 2 * (t.tag(table.term) in ARRAYS), table.stage == Stage.KEPT)

        with routine.block(f"if {size} == 1"):
            routine.line(f"{blocks} -= 1")
            for name in self.carried:
                for target, source in ((f"{blocks} + 1", old), (old, blocks), (blocks, f"{blocks} + 1")):
                    routine.copy_row(name, target, source)
            routine.later(move_rows)
            routine.line(f"_relabel({self.labels}, {blocks}, {old})")
            routine.line(f"{self.labels}[{item}] = {old} = -1")

    def _choose(self, joins: Term, opens: Term) -> None:
        routine, block, blocks, weights = self.routine, self.step.block, self.blocks, self.weights
        entry = moves.entry_of(self.words.spec, self.step.variable, [self.step.item])
        logs = [*away_and_home(routine, joins, entry, block), routine.separated(opens)]
        cases, chooser = weighed(routine, logs, block)
        away = routine.staged(cases[0], block)
        is_worth_skipping = len(cases) > 2 and t.contains(away, "sum_over")
        with routine.loop(block) as b, routine.block(f"if {b} != {self.old}") if is_worth_skipping else nullcontext():
            routine.line(f"{weights}[{b}] = {routine.value(away)}")
        for home in cases[1:-1]:
            with routine.block(f"if {self.old} >= 0"), routine.binding({block: self.old}):
                routine.line(f"{weights}[{self.old}] = {routine.value(routine.staged(home, block))}")
        count = f"{blocks} + {AUXILIARY if self.carried else 1}"
        if self.carried:
            with routine.loop(block, f"{blocks}, {count}") as b:
                with routine.block(f"if {self.old} >= 0 or {b} > {blocks}"):
                    routine.staged.is_keeping = False
                    self.draw_block()
                    routine.staged.is_keeping = True
                routine.refresh(b)
                routine.line(f"{weights}[{b}] = {routine.value(routine.staged(cases[-1], block))}")
        else:
            routine.line(f"{weights}[{blocks}] = {routine.value(routine.staged(cases[-1]))}")
        with routine.block(f"if {blocks} == 0"):
            routine.line(f"{self.new} = 0")
        with routine.block("else"):
            write_choice(routine, self.new, chooser, weights, count, self.step.variable)

    def _reseat(self, item: str) -> None:
        routine, old, new, blocks = self.routine, self.old, self.new, self.blocks
        label, sign = routine.name("label"), routine.name("sign")
        with routine.block(f"if {new} >= {blocks}"):
            for name in self.carried:
                routine.copy_row(name, blocks, new)
            routine.line(f"{new}, {blocks} = {blocks}, {blocks} + 1")
        with (
            routine.block(f"if {new} != {old}"),
            routine.block(f"for {label}, {sign} in (({old}, -1.0), ({new}, 1.0))"),
            routine.block(f"if {label} >= 0"),
        ):
            routine.line(f"{self.labels}[{item}] = {label}")
            routine.keep_up(sign, label)
