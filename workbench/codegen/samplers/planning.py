"""Chooses a sweep: what to integrate out for which step, and in which order. The order is checked apart from that."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from workbench.codegen.samplers.code.vocabulary import Vocabulary
from workbench.codegen.samplers.formulas.like_terms import NoSampler
from workbench.codegen.samplers.steps.entry_moves import entry_move
from workbench.codegen.samplers.steps.label_moves import few_values, label_move
from workbench.codegen.samplers.steps.moves import Move, listed, tied
from workbench.codegen.samplers.steps.seating_moves import auxiliary_move, seating_move
from workbench.codegen.samplers.steps.split_merge import split_merge_move
from workbench.syntax.joint import plated as p
from workbench.theory.joint.derived_steps import SeatingStep
from workbench.theory.joint.deriving import Deriving

Names = tuple[str, ...]


@dataclass(frozen=True)
class Sweep:
    """The moves of `afterwards` draw variables that no move of the sweep reads, so they run only for a kept draw."""

    moves: list[Move]
    afterwards: list[Move]
    reasons: list[str]
    settling: list[Move]  # these draw labels given a user's start, which the moves that integrate it out would forget


def drawn_by(moves: Iterable[Move]) -> set[str]:
    return {name for move in moves for name in move.drawn}


def reads(words: Vocabulary, move: Move) -> set[str]:
    """The latent variables whose values a move's code uses, or whose blocks it counts."""
    spec, used = words.spec, set(move.source.arguments)
    counted = {plate.partition for plate in spec.plates if words.sizes[plate.name] in used}
    found = {name for name in spec.latent if words.codes[name] in used or name in counted}
    return found - move.drawn if move.is_exact else found


def require_invariant(words: Vocabulary, sweep: Sweep) -> None:
    """A move leaves stale what it integrates out. No move may read a stale variable, until an exact draw renews it.

    So it is in any number of sweeps, with or without the moves afterwards; and after those, nothing is stale.
    """
    stale: set[str] = set()
    for move in (*sweep.moves, *sweep.moves, *sweep.afterwards):
        if misread := reads(words, move) & (stale | set(move.without)):
            raise NoSampler(f"the step for {move.variable} would use {listed(sorted(misread))} while integrated out")
        stale = (stale | set(move.without)) - move.drawn
    for name in sorted(stale):
        raise NoSampler(f"{name} is integrated out, and never drawn again")
    for name in sorted(set(words.spec.latent) - drawn_by([*sweep.moves, *sweep.afterwards])):
        raise NoSampler(f"{name} has no step")


class Planner:
    def __init__(self, words: Vocabulary, work: Deriving) -> None:
        self.words, self.work, self.spec = words, work, words.spec
        self.reasons: list[str] = []
        self._written: Callable[[str, Names], Move | NoSampler] = cache(self._write)

    def _write(self, name: str, without: Names) -> Move | NoSampler:
        spec = self.spec
        try:
            if spec.is_partition(name) and not set(spec.on_blocks(name)) <= set(without):
                if without:
                    raise NoSampler(
                        f"the variables of the blocks of {name} are integrated out all together, or none is"
                    )
                return auxiliary_move(self.words, self.work, name)
            step = self.work.step(name, without)
            if step is None:
                cause = self.work.failures.get((name, without), "the second checker objects")
                which = f" without {listed(without)}" if without else ""
                raise NoSampler(f"the conditional of {name}{which} was not proved ({cause})")
            if isinstance(step, SeatingStep):
                return seating_move(self.words, step)
            return (label_move if self.is_discrete(name) else entry_move)(self.words, step)
        except NoSampler as refusal:
            return refusal

    def move(self, name: str, without: Iterable[str] = ()) -> Move:
        found = self._written(name, self.spec.in_order(without))
        if isinstance(found, NoSampler):
            raise found
        return found

    def is_discrete(self, name: str) -> bool:
        return bool(self.spec[name].labels or few_values(self.spec[name]))

    def redraws(self, names: Names) -> list[Move]:
        """Exact draws of these variables given the rest, each with those after it still integrated out."""
        for name in names:
            rest = tuple(each for each in names if each != name)
            plain = self._written(name, ())
            if isinstance(plain, Move) and plain.is_exact and reads(self.words, plain).isdisjoint(rest):
                return [plain, *self.redraws(tuple(each for each in rest if each not in plain.drawn))]
            found = self._written(name, rest)
            if isinstance(found, Move) and found.is_exact and found.drawn | set(found.without) == set(names):
                return [found, *self.redraws(found.without)]
        if names:
            raise NoSampler(f"there is no exact draw of {listed(names)} given the rest")
        return []

    def with_splits(self, move: Move) -> list[Move]:
        is_collapsed = self.spec.is_partition(move.variable) and move.without
        step = self.work.step(move.variable, move.without) if is_collapsed else None
        collapse = step and self.work.collapsed(move.without)
        splits = split_merge_move(self.words, step, collapse) if isinstance(step, SeatingStep) and collapse else None
        return [splits, move] if splits else [move]

    def chosen(self) -> Sweep:
        """Each discrete variable is drawn with as much as possible integrated out, and a hyperparameter without the
        entries that it governs, if its law stays standard. What was integrated out is drawn next."""
        latent = self.spec.in_order(self.spec.latent)
        groups = [group for name in latent if self.is_discrete(name) and (group := self._for_labels(name))]
        taken = drawn_by(chain(*groups))
        blocked = [group for name in latent if name not in taken for group in self._for_hyperparameter(name, taken)]
        taken |= drawn_by(chain(*blocked))
        plain: list[Move] = []
        for name in sorted(latent, key=self.is_discrete):
            plain += [] if name in taken | drawn_by(plain) else [self.move(name)]
        return self._arranged([*chain(*blocked), *plain, *chain(*groups)])

    def named(self, without: Names) -> Sweep:
        """Every other variable is drawn with these integrated out."""
        others = sorted((name for name in self.spec.latent if name not in without), key=self.is_discrete)
        moves = [each for name in others for each in self.with_splits(self.move(name, without))]
        self.reasons += [f"As asked, every step is without {listed(without)}."] if without else []
        return self._arranged([*moves, *self.redraws(without)])

    def _for_labels(self, name: str) -> list[Move]:
        spec = self.spec
        plain = None if spec.is_partition(name) else self._written(name, ())
        if isinstance(plain, Move) and "chain" in plain.method:
            self.reasons.append(f"Nothing is integrated out for {name}, so that its whole chain is drawn at once.")
            return []
        refusal = ""
        for without in self._candidates(name):
            try:
                move, after = self.move(name, without), self.redraws(without)
                if move.tied_to:
                    raise tied(name)
                if move.is_slow and not spec.is_partition(name):
                    raise NoSampler("each entry would need a sum over all the others")
            except NoSampler as cause:
                refusal = refusal or f"The step for {name} keeps {listed(without)}, since {cause}."
                continue
            self.reasons += [refusal] * bool(refusal)
            self.reasons.append(f"{name} moves more freely with {listed(without)} integrated out, by conjugacy.")
            return [*self.with_splits(move), *after]
        if isinstance(plain, Move) and plain.tied_to:
            (partner,) = plain.tied_to
            self.reasons.append(f"{partner} decides {name}, so it is drawn with {name} summed out.")
            return [self.move(partner, [name]), plain]
        self.reasons += [refusal] * bool(refusal)
        return []

    def _candidates(self, name: str) -> list[Names]:
        """The sets to integrate out, largest first. The parameters that a label picks in one family go all or none."""
        spec = self.spec
        if spec.is_partition(name):
            return [spec.in_order(spec.on_blocks(name))] if spec.on_blocks(name) else []
        families = [law for law in spec.laws.values() if name in p.names(law.density)]
        near = {each for law in families for each in p.names(law.density)} & set(spec.latent) - {name}
        picked = [
            {each for each, places in p.items(law.density) if each in near and any(name in p.names(s) for s in places)}
            for law in families
        ]
        found = [spec.in_order(near.intersection(each)) for each in reversed(self.work.collapsible())]
        found += [spec.in_order(set[str]().union(*picked))] * all(spec[each].plates for each in near)
        found += [spec.in_order(set(each).difference(*(g for g in picked if not g <= set(each)))) for each in found]
        whole = [each for each in found if each and all(g <= set(each) or g.isdisjoint(each) for g in picked)]
        return sorted(dict.fromkeys(whole), key=len, reverse=True)

    def _for_hyperparameter(self, name: str, taken: set[str]) -> list[list[Move]]:
        """A real scalar and the normal entries around it pull each other along slowly, unless they move together."""
        spec, groups = self.spec, []
        if spec[name].plates or spec[name].domain.terms or spec[name].shape != "scalar":
            return []
        beside = {each for law in spec.laws.values() if name in p.names(law.density) for each in p.names(law.density)}
        for other in spec.in_order(beside.intersection(spec.latent) - taken):
            if spec[other].plates and not spec[other].domain.terms:
                move, after = self._written(name, (other,)), self._written(other, ())
                if isinstance(move, Move) and isinstance(after, Move) and move.is_standard and after.is_exact:
                    self.reasons.append(f"{name} and {other} are drawn jointly, since each holds the other back.")
                    groups.append([move, after])
        return groups

    def _arranged(self, moves: Sequence[Move]) -> Sweep:
        """An exact draw of what is integrated out leaves the sweep, if only other such draws read it."""
        spared = {name for move in moves for name in move.without}
        while needed := spared & {name for m in moves if not m.drawn <= spared for name in reads(self.words, m)}:
            spared -= needed
        inside = [move for move in moves if not move.drawn <= spared]
        labels = [m.variable for m in inside if m.without and self.is_discrete(m.variable)]
        plain = [self._written(name, ()) for name in labels if not self.spec.is_partition(name)]
        settling = [move for move in plain if isinstance(move, Move)]
        sweep = Sweep(inside, self.redraws(self.spec.in_order(spared)), self.reasons, settling)
        require_invariant(self.words, sweep)
        for move in moves:
            if any(other.variable in move.tied_to and move.variable not in other.without for other in moves):
                raise tied(move.variable)
        return sweep
