"""Decides which parts of a formula become tables, so that each is computed no more often than it changes."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from workbench.codegen.samplers.code.vocabulary import UP_TO, Stage, Table, Tally, Vocabulary
from workbench.codegen.samplers.formulas import like_terms as n
from workbench.codegen.samplers.formulas.grouped_sums import Separation, selector
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.terms import Term

AGAIN = p.index("", 0)  # stands among the loops for one that has no index, such as the search of a slice step
ARRAYS = ("factor", "inverted")
_CHEAP = {"add", "mul", "eq", "gt", "ge", "if", "max", "min", "abs"}
_FREE = {"num", "pi", "item", "index", "label", "extent", "array_of", "cell_of", "position"}
_COSTLY, _FIRST_AXIS = 4, 500
_Loops = frozenset[Term]


def cost(term: Term) -> int:
    def own(part: Term) -> int:
        if t.tag(part) in _CHEAP:
            return len(t.children(part)) - 1 if t.tag(part) in ("add", "mul") else 1
        return 0 if t.tag(part) in _FREE else 1 if t.base_and_exponent(part)[1] == n.TWO else _COSTLY

    return sum(map(own, t.walk(term)))


class Staging:
    """The tables of one function, which changes the variables of `changing`, entry by entry at `unit`.

    Given `sums`, the first of those variables is discrete, and statistics of it are kept up as it moves.
    """

    def __init__(
        self,
        words: Vocabulary,
        name: Callable[[str], str],
        changing: tuple[str, ...] = (),
        unit: tuple[Term, ...] = (),
        sums: Separation | None = None,
    ) -> None:
        self.words, self.name, self.changing, self.unit, self.sums = words, name, changing, unit, sums
        self.own: dict[object, str] = {}
        self.may_prepare = True  # whether it runs on the data that the shared tables were filled from
        self.entry: Term | None = None  # if set, no other entry changes while this one is drawn
        self.is_keeping = True  # False while a block's variables are being drawn, when its caches are out of date
        self.is_slow = False  # whether a sum over all entries is taken again for each

    @property
    def tables(self) -> list[Table]:
        return [self.words.tables[name] for name in self.own.values()]

    def __call__(self, term: Term, *loops: Term) -> Term:
        """The term in its tables, for use inside the loop over the unit and these further ones."""
        return self._hoisted(self._tallied(term), frozenset([*self.unit, *loops]), Stage.LIVE)

    def stage_of(self, term: Term) -> Stage:
        plates = {p.plate_of(part) for part in t.walk(term) if t.tag(part) == "extent"}
        names = p.names(term) | {self.words.partition_of(plate) for plate in plates} - {""}
        return max(map(self._stage_of_name, names), default=Stage.DATA)

    def _stage_of_name(self, name: str) -> Stage:
        if name in self.words.tables:
            return self.words.tables[name].stage
        if name in self.changing:
            return Stage.KEPT if self.sums and name != self.changing[0] else Stage.LIVE
        return Stage.STEP if name in self.words.spec.latent or not self.may_prepare else Stage.DATA

    def _key_of(self, term: Term) -> Term | None:
        """The one index at which the term reads all that moves."""
        keys = set()
        for name, subscripts in p.items(term):
            if self._stage_of_name(name) > Stage.STEP:
                axis = self.words.tables[name].key if name in self.words.tables else 0
                keys.add(t.ZERO if axis is None else subscripts[axis])
        return keys.pop() if len(keys) == 1 and keys <= p.free_indices(term) else None

    def _register(self, definition: object, wish: str, formula: Term, stage: Stage, make: Callable[[], Table]) -> str:
        known = self.words.of_data if stage == Stage.DATA else self.own
        if definition not in known:
            table, name = make(), f" {len(self.words.tables)}"  # no variable's name starts with a space
            self.words.tables[name], self.words.formulas[name] = replace(table, name=name), formula
            self.words.codes[name] = self.words.claim(wish) if stage == Stage.DATA else self.name(wish)
            known[definition] = name
        return known[definition]

    def _least_stage(self, axes: Iterable[Term]) -> Stage:
        """A table by the blocks of a latent partition cannot be filled once and for all."""
        is_latent = any(self.words.partition_of(p.plate_of(axis)) in self.words.spec.latent for axis in axes)
        return Stage.STEP if is_latent or not self.may_prepare else Stage.DATA

    def _ordered(self, indices: Iterable[Term], key: Term | None) -> list[Term]:
        """Blocks come first, since their rows are moved. Any other moving label comes last, for the inner loop."""
        return sorted(indices, key=lambda i: (not self.words.partition_of(p.plate_of(i)), i == key))

    def _wish(self, kind: str, term: Term) -> str:
        codes = [self.words.codes[name] for name, _ in p.items(term) if not name.startswith(" ")]
        codes = codes or [self.words.codes[name] for name, _ in p.items(term)]
        return "_".join([kind, *list(dict.fromkeys(codes))[:2]])[:24].rstrip("_")

    # Sums

    def _tallied(self, term: Term) -> Term:
        if t.tag(term) == "mean":
            total, count = map(self._tallied, t.children(term))
            mean = t.if_else(t.gt(count, t.ZERO), t.div(total, count), t.ZERO)
            return self._as_mean(total, count) if p.as_item(total) else mean
        return n.mapped(term, self._tallied, self._sum)

    def _as_mean(self, total: Term, count: Term) -> Term:
        """A table with the axes of the total, so that it is the same wherever it is read."""
        name, places = p.items(total)[0]
        table = self.words.tables[name]
        whole, size = p.item(name, *table.axes), p.put(count, dict(zip(places, table.axes, strict=True)))
        term = t.if_else(t.gt(size, t.ZERO), t.div(whole, size), t.ZERO)
        stage = Stage.CACHED if table.stage == Stage.KEPT else table.stage
        if stage == Stage.CACHED and table.key is None or len(set(places)) < len(places):
            return t.if_else(t.gt(count, t.ZERO), t.div(total, count), t.ZERO)
        mean, wish = Table("", table.axes, term, stage, table.key), self.words.codes[name].replace("sum", "mean", 1)
        return p.item(self._register(("mean", name), wish, term, stage, lambda: mean), *places)

    def _sum(self, fold: p.Fold) -> Term:
        factors = t.factors(fold.body)
        groups, rest = n.split(factors, lambda factor: selector(factor, fold.index))
        body, count = n.mul(*rest), None
        if t.tag(body) == "deviations":
            count = self._tallied(n.summed(fold._replace(body=n.mul(*groups))))
            totals = {u: n.closed(fold._replace(body=n.mul(*groups, u))) for u in t.children(body)}
            means = {u: self._tallied(t.node("mean", total, count)) for u, total in totals.items()}
            body = t.mul(*(t.sub(u, means[u]) for u in t.children(body)))
        plain, stage = fold._replace(body=n.mul(*groups, body)), self.stage_of(fold.term)
        if fold.kind == "sum_over" and stage <= Stage.STEP:
            return self._tally(fold, groups, body, count, stage) if groups else self._running(plain, stage)
        is_first_hand = all(
            self._stage_of_name(name) <= Stage.STEP for name in p.names(fold.term) - {*self.changing[:1]}
        )
        is_fixed = not fold.skipped and not any(n.uses(limit, *self.unit) for limit in fold.limits)
        if self.sums and is_first_hand and is_fixed and self.sums.is_kept_up(fold):
            return self._tally(fold, groups, body, count, Stage.KEPT)
        is_over_entries = fold.plate in map(p.plate_of, self.unit)
        self.is_slow |= is_over_entries and stage > Stage.STEP
        return n.closed(plain)

    def _tally(self, fold: p.Fold, groups: list[Term], body: Term, count: Term | None, stage: Stage) -> Term:
        pairs = [found for factor in groups if (found := selector(factor, fold.index))]
        pairs.sort(key=lambda pair: repr(t.replace(pair.label, {fold.index: t.ZERO})))
        labels = {n.new_index(n.plate_of_element(pair.label)): pair for pair in pairs}
        at_labels = {pair.key: pair.label for pair in pairs}
        data = n.mul(*(factor for factor in t.factors(fold.body) if factor not in groups))
        body, count = p.put(body, at_labels), count and p.put(count, at_labels)
        own = t.node("add", body, *fold.limits, *(pair.label for pair in pairs))
        plain = [i for i in dict.fromkeys(t.walk(own)) if i in p.free_indices(own) and i != fold.index]
        key = next((axis for axis, pair in labels.items() if self.stage_of(pair.label) > Stage.STEP), None)
        order = self._ordered([*labels, *plain], key)
        axes = {axis: p.index(p.plate_of(axis), _FIRST_AXIS + number) for number, axis in enumerate(order)}
        renaming = axes | {fold.index: p.index(fold.plate, _FIRST_AXIS - 1)}
        places = tuple(p.put(labels[axis].label if axis in labels else axis, renaming) for axis in order)
        count = count and p.put(count, renaming)
        body, limits = p.put(body, renaming), tuple(p.put(limit, renaming) for limit in fold.limits)
        tally, stage = Tally(renaming[fold.index], limits, places, count), max(stage, self._least_stage(order))

        def make() -> Table:
            loops = frozenset([tally.index, *(axes[axis] for axis in plain)])
            term = body if count else self._hoisted(body, loops | {AGAIN} if stage == Stage.KEPT else loops, stage)
            return Table("", tuple(axes.values()), term, stage, order.index(key) if key else None, tally)

        by = t.add(*(pair.label for pair in pairs))
        wish = self._wish("count", by) if body == t.ONE else self._wish("scatter" if count else "sum", data)
        name = self._register((n.tidy(body), tally), wish, fold.term, stage, make)
        return p.item(name, *(labels[axis].key if axis in labels else axis for axis in order))

    def _running(self, fold: p.Fold, stage: Stage) -> Term:
        """A sum with one end that varies is read from the sums up to each position, or after it."""
        is_head, is_tail = fold.start == t.ONE, fold.stop == p.extent(fold.plate)
        end = fold.stop if is_head else n.sub(fold.start, t.ONE)
        varies = p.free_indices(end) or self.stage_of(end) > self.stage_of(fold.body)
        if is_head == is_tail or fold.skipped or not varies or p.free_indices(fold.body) - {fold.index}:
            return n.closed(fold)
        index, axis = p.index(fold.plate, _FIRST_AXIS - 1), p.index(UP_TO + fold.plate, _FIRST_AXIS)
        body, stage = n.put(fold.body, {fold.index: index}), self.stage_of(fold.body)
        table = Table("", (axis,), body, stage, running=(index, is_head))
        wish = self._wish("head" if is_head else "tail", body)
        return p.item(self._register(table, wish, fold.term, stage, lambda: table), n.add(end, t.ONE))

    # Other formulas

    def _hoisted(self, term: Term, loops: _Loops, within: Stage) -> Term:
        if (stage := self._placed(term, loops, within)) is not None:
            return self._formula(term, stage)
        return self._by_count(term) or self._by_labels(term, loops) or self._inside(term, loops, within)

    def _placed(self, term: Term, loops: _Loops, within: Stage) -> Stage | None:
        """The stage of the table that a term is worth, if any."""
        free, stage, work = p.free_indices(term), self.stage_of(term), cost(term)
        if not p.names(term) and not t.contains(term, "sum_over") or not work or t.tag(term) in _FREE:
            return None
        if work < (2 if free else _COSTLY) or n.is_condition(term) or t.contains(term, "sym"):
            return None
        is_own, stage = not free.isdisjoint(self.unit), max(stage, self._least_stage(free))
        is_steadier = (Stage.CACHED if stage == Stage.KEPT else stage) < within
        is_reused = bool(loops - free if is_steadier else loops - free - {AGAIN})
        if stage <= Stage.STEP and is_reused and not is_own:
            return stage
        is_small = len(free) < 2 or t.contains(term, "sum_over") or self._is_shaped_as_data(term)
        if stage == Stage.DATA < within and work >= _COSTLY and is_small:
            return stage
        if stage > Stage.STEP and not self.is_keeping:
            return None
        if Stage.STEP < stage < Stage.LIVE and self.sums and not is_own and self._key_of(term):
            is_new = within > Stage.CACHED or (is_reused and work > 2 * _COSTLY) or t.tag(term) in (*ARRAYS, "log_det")
            return Stage.CACHED if is_new else None
        is_steady = stage <= Stage.STEP or self.sums or (self.entry and self.entry not in t.walk(term))
        is_by_block = any(self.words.partition_of(p.plate_of(i)) in self.changing for i in free)
        is_inner = loops - free - set(self.unit)
        return Stage.ITEM if within == Stage.LIVE and is_steady and is_inner and not is_by_block else None

    def _is_shaped_as_data(self, term: Term) -> bool:
        return any(p.free_indices(term) <= set(found.subscripts) for found in p.items(term))

    def _formula(self, term: Term, stage: Stage) -> Term:
        key = self._key_of(term) if stage == Stage.CACHED else None
        free = [i for i in dict.fromkeys(t.walk(term)) if i in p.free_indices(term)]
        order = self._ordered([i for i in free if stage != Stage.ITEM or i not in self.unit], key)
        axes = {i: p.index(p.plate_of(i), _FIRST_AXIS + number) for number, i in enumerate(order)}
        formula = _resorted(p.put(term, axes))

        def make() -> Table:
            loops = [*axes.values(), *(self.unit if stage == Stage.ITEM else [AGAIN] * (stage == Stage.CACHED))]
            inner = self._by_count(formula) or self._inside(formula, frozenset(loops), stage)
            return Table("", tuple(axes.values()), inner, stage, order.index(key) if key else None)

        kind = {"log": "log", "log_det": "log_det", "factor": "factor", "inverted": "inverse", "sum_over": "sum"}.get(
            t.tag(term)
        )
        wish = self._wish(kind, term) if kind else ("fixed", "part", "", "cached", "own")[stage]
        return p.item(self._register((formula, stage), wish, formula, stage, make), *order)

    def _inside(self, term: Term, loops: _Loops, within: Stage) -> Term:
        """With the parts hoisted. Those of a sum or a product that change together are hoisted together."""
        if fold := p.as_fold(term):
            fold = n.opened(fold)
            return n.closed(fold._replace(body=self._hoisted(fold.body, loops | {fold.index}, within)))
        if t.tag(term) in ("factor", "whitened"):
            *factor, array = t.children(term)
            indices, entry = n.entries_of(array, 1 if factor else 2)
            entry = self._hoisted(entry, loops | set(indices), within)
            return t.node(t.tag(term), *(self._hoisted(f, loops, within) for f in factor), n.array_of(indices, entry))
        if t.tag(term) in ("item", "label"):
            return term
        if t.tag(term) not in ("add", "mul"):
            return t.rebuild(term, lambda part: self._hoisted(part, loops, within))
        join, parts, done = n.add if t.tag(term) == "add" else n.mul, t.children(term), list[Term]()
        for lead in sorted(parts, key=lambda part: (-len(p.free_indices(part)), -self.stage_of(part))):
            group = [part for part in parts if lead in parts and self._goes_with(part, lead)]
            if 1 < len(group) < len(t.children(term)) and self._placed(join(*group), loops, within) is not None:
                done.append(self._hoisted(join(*group), loops, within))
                parts = [part for part in parts if part not in group]
        for count in dict.fromkeys(filter(None, map(self._only_count, parts))):
            group = [part for part in parts if self._only_count(part) == count]
            if found := self._by_count(join(*group)):
                done, parts = [*done, found], [part for part in parts if part not in group]
        return join(*done, *(self._hoisted(part, loops, within) for part in parts))

    def _goes_with(self, part: Term, lead: Term) -> bool:
        stage = max(self.stage_of(lead), Stage.CACHED) if self.stage_of(lead) == Stage.KEPT else self.stage_of(lead)
        is_steady = self.stage_of(part) <= stage and not t.contains(part, "sym")
        return is_steady and p.free_indices(part) <= p.free_indices(lead)

    def _only_count(self, term: Term) -> Term | None:
        """The count that a term is a function of, with known numbers besides."""
        varying = [p.item(name, *places) for name, places in p.items(term) if places or self._stage_of_name(name)]
        table = self.words.tables.get(p.items(varying[0])[0].name) if len(varying) == 1 else None
        if table is None or table.tally is None or table.term != t.ONE or table.stage == Stage.DATA:
            return None
        rest = t.replace(term, {varying[0]: t.ONE})
        is_steady = self.stage_of(t.add(rest, p.extent(p.plate_of(table.tally.index)))) == Stage.DATA
        return varying[0] if is_steady and not p.free_indices(rest) and not t.contains(rest, "sym") else None

    def _by_count(self, term: Term) -> Term | None:
        """Logs of a function of one count are looked up."""
        count = self._only_count(term) if t.contains(term, "log", "loggamma", "log_rising") else None
        tally = count and self.words.tables[p.items(count)[0].name].tally
        if not count or not tally or not self.may_prepare:
            return None
        axis = p.index(UP_TO + p.plate_of(tally.index), _FIRST_AXIS)
        table = Table("", (axis,), t.replace(term, {count: t.node("position", axis)}), Stage.DATA)
        name = self._register(table, "by_count", term, Stage.DATA, lambda: table)
        return p.item(name, t.node("position", count))

    def _by_labels(self, term: Term, loops: _Loops) -> Term | None:
        """The log of an entry at an item's labels is looked up among the logs of all entries."""
        found = p.as_item(t.children(term)[0]) if t.tag(term) == "log" else None
        if not found or self._stage_of_name(found.name) > Stage.STEP or not t.contains(term, "label"):
            return None
        if not loops or not all(map(n.plate_of_element, found.subscripts)):
            return None
        axes = [n.new_index(n.plate_of_element(place)) for place in found.subscripts]
        whole = t.log(p.item(found.name, *axes))
        table = self._formula(whole, max(self.stage_of(whole), self._least_stage(axes)))
        return p.put(table, dict(zip(axes, found.subscripts, strict=True)))


def _resorted(term: Term) -> Term:
    return n.mapped(term, _resorted, n.closed)
