"""A stretch of the appendix whose formulas share their free indices, and which defines the names that it uses."""

from collections.abc import Iterable, Sequence

from workbench.report.document import Block, Formula, Inline, joined, say, series
from workbench.report.formulas.nodes import Display, equation, name, word
from workbench.report.joint.abbreviating import abbreviated
from workbench.report.joint.named_counts import Use, block_sizes
from workbench.report.joint.plate_notation import PlateNotation
from workbench.report.symbol_notes import explained, glossary
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import Plate
from workbench.syntax.terms import Term


def names(variables: Iterable[str]) -> list[Inline]:
    return series([name(variable) for variable in variables])


def integrated_out(variables: Sequence[str]) -> list[Inline]:
    """A clause to follow a noun, or nothing."""
    return [", with ", *names(variables), " integrated out"] if variables else []


class Passage:
    """`show` writes each tally by its name, and `definitions` then says what the names stand for."""

    def __init__(self, notation: PlateNotation, *indices: Term, apart: Term | None = None) -> None:
        self._uses: list[Use] = []
        self._defined: set[object] = set()
        self._abbreviations: dict[Display, Display] = {}
        self._lettered: list[Display] = []
        self.indices = indices
        self.show = notation.at(*indices).changed(uses=self._uses, apart=apart)

    def formula(self, term: Term) -> Display:
        """As `show` writes it, with names for its long sums if it is long."""
        shown, meanings = abbreviated(self.show(term), self.show.elements(), self._letter)
        self._abbreviations |= meanings
        return shown

    def _letter(self, long_sum: Display) -> Display:
        """Each passage begins again with the same letters."""
        self._lettered += [long_sum] * (long_sum not in self._lettered)
        return self.show.letter(("abbreviation", self._lettered.index(long_sum)), *"ABCFGHLW")

    def for_each(self) -> list[Inline]:
        """A clause that introduces the free indices, or nothing."""
        return [" for each ", *series([self.show.ranging(index) for index in self.indices])] if self.indices else []

    def definitions(self) -> list[Block]:
        """Of the names that were used since it was last asked."""
        fresh = {(use.tally, use.skipped): use for use in self._uses if (use.tally, use.skipped) not in self._defined}
        self._defined.update(fresh)
        sizes = [use for use in fresh.values() if self._is_a_block_size(use)]
        formulas = [Formula(equation(*pair)) for pair in self._abbreviations.items()]
        formulas += [Formula(self._definition(use)) for use in fresh.values() if use not in sizes]
        self._abbreviations.clear()
        clauses = joined(list(map(self._size_in_words, sizes)), ", ")
        if not clauses:
            return [say("where"), *formulas] if formulas else []
        return [say("where {}, and" if formulas else "where {}.", clauses), *formulas]

    def _is_a_block_size(self, use: Use) -> bool:
        spec = self.show.spec
        return any(use.tally == block_sizes(spec, plate.name) for plate in spec.plates if plate.partition)

    def _size_in_words(self, use: Use) -> list[Inline]:
        block = p.index(p.plate_of(use.tally.parameters[0]))
        show = self.show if block in self.indices else self.show.at(block)
        size = show.changed(uses=[], apart=use.skipped[0] if use.skipped else None)(p.block_size(block))
        return [size, f" is the number of {'other ' * bool(use.skipped)}items in block ", show(block)]

    def _definition(self, use: Use) -> Display:
        """At indices of its own, where the formula has it at labels."""
        fold = p.as_fold(use.tally.term)
        assert fold is not None
        is_plain = len(set(use.arguments)) == len(use.arguments)
        own = {
            parameter: argument if is_plain and argument in self.indices else parameter
            for parameter, argument in zip(use.tally.parameters, use.arguments, strict=True)
        }
        loose = sorted(set[Term]().union(*map(p.free_indices, use.skipped)) - set(self.indices))
        show = self.show.at(*loose, *(index for index in own.values() if index not in self.indices))
        whole = p.put(p.renamed(fold, p.fresh(fold.plate, fold.term, *use.skipped, *self.indices)).term, own)
        whole = (p.as_fold(whole) or fold)._replace(skipped=use.skipped).term
        if t.has_index(whole):
            whole = t.column(whole)
        return equation(show.changed(uses=[], apart=None)(whole), show.changed(uses=None, apart=None)(whole))


def size_in_words(show: PlateNotation, plate: Plate) -> list[Inline]:
    if plate.partition:
        return [show.extent(plate.name), " is the number of blocks of the partition ", name(plate.partition)]
    is_named = show.extent(plate.name) == name(plate.name)
    return [show.extent(plate.name), " is the size of " + ("a plate" if is_named else f"the plate “{plate.name}”")]


def with_notes(show: PlateNotation, blocks: Sequence[Block], known: set[Display] | None = None) -> list[Block]:
    """With a note on each size and each sign where it first occurs, unless it is `known`."""
    entries: dict[Display, list[Inline]] = {
        show.density: [show.density, " stands for a density or a probability, as its arguments show"],
        word("E"): [word("E"), " is the mean"],
        show.digamma: [show.digamma, " is the digamma function"],
    }
    entries |= {show.extent(plate.name): size_in_words(show, plate) for plate in show.spec.plates}
    if show.spec.system != "None":
        entries[show.size] = [show.size, " is the dimension of the vectors and matrices"]
    return explained(blocks, {**glossary(show.spec), **entries}, known)


def commas(parts: Iterable[Display]) -> list[Inline]:
    return joined([[part] for part in parts], ", ")
