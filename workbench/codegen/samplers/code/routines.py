"""One function of a sampler: its statements, with the code that fills its tables and keeps them up."""

import re
import textwrap
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import groupby
from typing import NamedTuple

from workbench.codegen.samplers.code.printing import Printer, subscripted, zeros
from workbench.codegen.samplers.code.rank_one import square_of_a_move
from workbench.codegen.samplers.code.staging import ARRAYS, Staging
from workbench.codegen.samplers.code.vocabulary import Stage, Table, Tally, Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.completing import completed, one_square
from workbench.codegen.samplers.formulas.coordinates import COORDINATES
from workbench.codegen.samplers.formulas.grouped_sums import Separation, merged
from workbench.codegen.samplers.formulas.logarithms import with_gamma_ratios, without_overflow
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

WIDTH = 120


class Source(NamedTuple):
    name: str
    arguments: list[str]
    results: list[str]
    text: str


class Routine(Printer):
    """It changes the variables of `changing`, entry by entry at `unit`. With `keeps_up`, the first one is discrete."""

    def __init__(
        self, words: Vocabulary, changing: tuple[str, ...] = (), unit: tuple[Term, ...] = (), keeps_up: bool = False
    ) -> None:
        super().__init__(words)
        self.unit, self.changing = unit, changing
        self.separated = Separation(words.spec, changing[0], unit) if keeps_up else Separation(words.spec)
        self.staged = Staging(words, self.name, changing, unit, self.separated if keeps_up else None)
        self.rows: dict[str, str] = {}  # for a plate of blocks, how many its tables have room for
        self._corrected: dict[str, str] = {}  # for a factor, the name of the flag that says that it is up to date
        self._postponed: list[tuple[int, int, dict[Term, str], Callable[[], None]]] = []

    def formula(self, term: Term, *loops: Term) -> str:
        """The code for a formula that is computed inside these loops, besides that over the unit."""
        return self.value(self.staged(self.stable(self.separated(term)), *loops))

    def stable(self, term: Term, item: tuple[Term, ...] = ()) -> Term:
        """A formula in statistics, with the terms that would cancel in floats cancelled beforehand."""
        signs = self.words.signs
        term = with_gamma_ratios(completed(merged(term) if item else term, signs, item), signs)
        return t.bottom_up(term, lambda part: without_overflow(part, signs))

    def assign(self, wish: str, term: Term, *loops: Term) -> str:
        code, name = self.formula(term, *loops), self.name(wish)
        self.line(f"{name} = {code}")
        return name

    def with_inverses_taken(self, *terms: Term) -> list[Term]:
        """Invert here, once, each matrix in the terms that has just been drawn."""
        parts = (part for term in terms for part in t.walk(term) if t.tag(part) == "inverted")
        ready = [part for part in dict.fromkeys(parts) if p.free_indices(part) <= self.bound.keys()]
        names = {part: t.sym(self.value(part)) for part in ready if self.staged.stage_of(part) > Stage.STEP}
        return [t.replace(term, names) for term in terms]

    def later(self, write: Callable[[], None]) -> None:
        """Write lines here once all tables are known."""
        self._postponed.append((len(self.lines), self.depth, self.bound, write))

    def tables(self, *stages: Stage) -> list[Table]:
        return [table for table in self.staged.tables if table.stage in stages]

    def make_tables(self, are_empty: bool = False) -> None:
        """With `are_empty`, the sums that are kept up start with no item in them."""

        self.later(lambda: self.make(self.staged.tables, Stage.KEPT if are_empty else Stage.ITEM))

    def fill_item_tables(self) -> None:
        self.later(lambda: self._fill_all(self.tables(Stage.ITEM)))

    def make(self, tables: list[Table], unfilled: Stage = Stage.ITEM) -> None:
        """Allocate the tables, and fill those that change less often than the `unfilled`."""
        for table in tables:
            sizes = [self.rows.get(plate) or self.words.size_of(plate) for plate in self.words.axes(table.name)]
            sizes += [self.words.sizes[COORDINATES]] * 2 if t.tag(table.term) in ARRAYS else []
            if sizes or table.tally:
                self.line(f"{self.words.codes[table.name]} = {zeros(*sizes, kind='np.int32' * _is_narrow(table))}")
        self._fill_all([table for table in tables if table.stage < unfilled])

    def _fill_all(self, tables: Iterable[Table]) -> None:
        for first, *others in _in_shared_loops(tables):
            if first.running:
                self._accumulate(first, *first.running)
            elif first.tally:
                self._add_all([first, *others], first.tally)
            else:
                with self.loops(*(axis for axis in first.axes if axis not in self.bound)):
                    for table in (first, *others):
                        target = self.cell(table.name, table.axes)
                        if table.name in self._corrected:
                            with self.block(f"if not {self._corrected[table.name]}"):
                                self.fill(target, table.term)
                        elif t.tag(table.term) in ARRAYS:
                            self.fill(target, table.term)
                        else:
                            self.line(f"{target} = {self.value(table.term)}")

    def _add_all(self, tables: list[Table], tally: Tally) -> None:
        """Of a sum of squares of vectors, only the lower triangles are added up."""
        vectors = {table: _vector_of(table) for table in tables}
        with self.over(tally.index, *tally.limits):
            for table, vector in vectors.items():
                if vector and table.tally:
                    self.line(f"_add_lower({self.cell(table.name, table.tally.places[:-2])}, {self.value(vector)})")
                else:
                    self._add(table, "")
        for table in filter(vectors.get, tables):
            with self.loops(*table.axes[:-2]):
                self.line(f"_mirror({self.cell(table.name, table.axes[:-2])})")

    def _accumulate(self, table: Table, index: Term, is_head: bool) -> None:
        code, size = self.words.codes[table.name], self.words.size_of(p.plate_of(index))
        with self.loop(index, size if is_head else f"{size} - 1, -1, -1") as place:
            target, source = (f"{place} + 1", place) if is_head else (place, f"{place} + 1")
            self.line(f"{code}[{target}] = {code}[{source}] + {self.value(table.term, 3)}")

    def _add(self, table: Table, sign: str) -> None:
        """Add one item's terms to a tally. With a sign, they are added or taken out, and a scatter is corrected."""
        assert table.tally is not None
        with self.loops(*(axis for axis in table.axes if axis in table.tally.places and axis not in self.bound)):
            target, count = self.cell(table.name, table.tally.places), table.tally.count
            if sign and count:
                before = self.value(count)
                with self.block(f"if {before} + {sign} < 2"):
                    self.line(f"{target} = 0.0")
                with self.block("else"):
                    self.line(f"{(square := self.name('square'))} = {self.value(table.term)}")
                    self.line(f"{target} += {square} * {sign} * {before} / ({before} + {sign})")
            elif sign and _is_narrow(table):
                self.line(f"{target} += int({sign})")
            else:
                self.line(f"{target} += {self.value(t.mul(t.sym(sign), table.term) if sign else table.term)}")

    def keep_up(self, sign: str, label: str = "") -> None:
        """Add the entry at the unit to the sums that are kept up, or take it out; then refresh its label's caches."""

        def write() -> None:
            for table in self.tables(Stage.CACHED):
                self._correct_factor(table, sign, label)
            for table in sorted(self.tables(Stage.KEPT), key=lambda each: not (each.tally and each.tally.count)):
                assert table.tally is not None
                index, limits, places = table.tally.index, table.tally.limits, table.tally.places
                mentions = p.items(t.node("add", table.term, *places))
                subscripts = next(found.subscripts for found in mentions if found.name == self.changing[0])
                admits = n.tidy(p.Fold("sum_over", index, t.ONE, limits[0], limits[1]).admits)
                codes = {own: self.bound[index] for own, index in zip(subscripts, self.unit, strict=True)}
                with self.binding(codes), nullcontext() if admits == t.ONE else self.block(f"if {self.test(admits)}"):
                    self._add(table, sign)

        self.later(write)
        self.refresh(label)
        self.later(self._corrected.clear)

    def _correct_factor(self, table: Table, sign: str, label: str) -> None:
        if square := square_of_a_move(self.words, table, self.unit[0], t.sym(sign)):
            with self.binding({table.axes[0]: label}):
                weight, vector = self._named(self.value(square.weight)), self.value(square.vector)
                self._corrected[table.name] = done = self.name("is_corrected")
                change = f"_add_square({self.cell(table.name, table.axes)}, {weight}, {vector})"
                self.line(f"{done} = {self.value(square.members)} > 1 and {change}")

    def refresh(self, label: str) -> None:
        def write() -> None:
            for key, tables in groupby(self.tables(Stage.CACHED), lambda table: table.axes[table.key or 0]):
                with self.binding({key: label}):
                    self._fill_all(tables)

        self.later(write)

    def copy_row(self, name: str, target: str, source: str, extra: int = 0, is_emptied: bool = False) -> None:
        """Copy one block's row of a variable or a table to another block."""
        plates = self.words.axes(name)[1:] + (COORDINATES,) * extra
        indices, code = [n.new_index(plate) for plate in plates], self.words.codes[name]
        with self.loops(*indices):
            old, new = (subscripted(code, row, *(self.bound[i] for i in indices)) for row in (source, target))
            self.line(f"{new} = {old}")
            if is_emptied:
                self.line(f"{old} = 0.0")

    def source(self, name: str, summary: str, results: list[str], decorator: str = "@_compiled") -> Source:
        """The whole function. Its arguments are the shared names that it uses."""
        lines, self.lines, written = self.lines, [], 0
        for place, self.depth, self.bound, write in self._postponed:  # noqa: B020
            self.lines += lines[written:place]
            written = place
            write()
        body = [*("    " + line for line in self.workspace), *self.lines, *lines[written:]]
        body += wrapped("    return ", results, "")
        used = set(re.findall(r"(?<![\w.])\w+", re.sub(r'"[^"\n]*"|#.*', "", "\n".join(body))))
        made = {self.words.codes[table] for table in self.words.of_data.values()}
        pool = [
            "rng",
            "sweep",
            "block_sizes",
            "fewest",
            "most",
            *self.words.state,
            *self.words.given,
            *sorted(made if name != "prepare" else ()),
        ]
        arguments = [each for each in pool if each in used]
        heading = wrapped(f"def {name}(", arguments, "):")
        text = "\n".join([*filter(None, [decorator]), *heading, *docstring(summary), *body])
        return Source(name, arguments, results, text)


def _is_narrow(table: Table) -> bool:
    """Counts by two labels may fill much memory, so they are stored in half the width."""
    return table.stage == Stage.KEPT and table.term == t.ONE and len(table.axes) > 1


def _vector_of(table: Table) -> Term | None:
    """The vector whose square a tally adds up, if its last two axes are coordinates and all others are labels."""
    plain = [axis for axis in table.axes if table.tally and axis in table.tally.places]
    if plain != list(table.axes[-2:]) or list(map(p.plate_of, plain)) != [COORDINATES] * 2:
        return None
    square = one_square(table.term, *plain)
    return n.array_of(plain[:1], square[1]) if square and square[0] == t.ONE else None


def _in_shared_loops(tables: Iterable[Table]) -> list[list[Table]]:
    """Neighbours with the same loops share them, if each reads the others only at the cell that is being filled."""

    def loops_of(table: Table) -> object:
        return table.name if table.running else (table.tally.index, table.tally.limits) if table.tally else table.axes

    groups: list[list[Table]] = []
    for table in tables:
        earlier = {each.name for each in groups[-1]} if groups else set()
        reads = {places for name, places in p.items(table.term) if name in earlier}
        if groups and loops_of(groups[-1][0]) == loops_of(table) and reads <= (set() if table.tally else {table.axes}):
            groups[-1].append(table)
        else:
            groups.append([table])
    return groups


def wrapped(before: str, items: list[str], after: str) -> list[str]:
    """A list between two texts, on one line if it fits."""
    if len(line := before + ", ".join(items) + after) <= WIDTH:
        return [line]
    indent = " " * (len(before) - len(before.lstrip()))
    inner = textwrap.wrap(", ".join(items), WIDTH, initial_indent=indent + "    ", subsequent_indent=indent + "    ")
    return [before + "(" * (not after), *inner, indent + (after or ")")]


def docstring(text: str) -> list[str]:
    safe = "".join(c if c.isprintable() else " " for c in text).replace("\\", "\\\\").replace('"', '\\"')
    return textwrap.wrap(
        f'"""{safe}"""', WIDTH, initial_indent="    ", subsequent_indent="    ", break_long_words=False
    )
