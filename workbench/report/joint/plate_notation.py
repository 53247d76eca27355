"""A joint model's notation: a letter for each plate and its elements, and names for the counts that recur."""

from collections.abc import Iterable, Mapping
from itertools import count

from workbench.report.formulas import nodes
from workbench.report.formulas.arranging import is_matrix
from workbench.report.formulas.nodes import Display, big, call, listed, node, phrase, rel, subscript, word
from workbench.report.formulas.notation import Notation, statement_in
from workbench.report.joint.named_counts import Tally, Use, block_sizes, guarded, use_of
from workbench.report.joint.presenting import presented
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec, Plate
from workbench.syntax.terms import Term

_NEXT_LETTER = {"i": "j", "k": "l", "t": "s", "b": "c", "j": "l", "u": "v", "v": "w", "d": "e"}
_SPARE_INDICES = "ijlrhgqsuvw"


class PlateNotation(Notation):
    """Calling it turns a term into a display term. `at` gives letters to the indices that are free in a passage.

    A notation that has a list of `uses` writes each tally by its name, and notes that there. With `apart`, the blocks
    and their sizes are those of all items but that one.
    """

    spec: JointSpec

    def __init__(self, spec: JointSpec, letters: Mapping[object, Display] | None = None) -> None:
        """`letters` are those that the page around it has chosen already, by their keys here."""
        super().__init__(spec)
        self._letters = dict(letters or {})
        self._taken = {*(variable.name for variable in spec.variables), *(text for _, text in self._letters.values())}
        self.free: Mapping[Term, Display] = {}
        self.uses: list[Use] | None = None
        self.apart: Term | None = None
        for plate in sorted(spec.plates, key=lambda plate: len(plate.name)):
            self.extent(plate.name)
        self._first_count: list[Tally] = []
        self.letter("first count", "n", "m", "c")
        for plate in spec.plates:
            self._element(plate, 0)
        self.density = self.letter("density", "p", "f")
        self.digamma = self.letter("digamma", "psi", "Psi")
        if spec.system != "None":
            self.size = self.letter("size", "d", "D")
            self.indices = [self.letter(("coordinate", depth), *"uvwqh") for depth in range(2)]

    def extent(self, plate: str) -> Display:
        initials = "KB" if self.spec.plate(plate).partition else [plate] * (len(plate) == 1) + [_initial(plate).upper()]
        return self.letter(("extent", plate), *initials, *"MJLGHR")

    def _element(self, plate: Plate, rank: int) -> Display:
        """The letter n is kept for counts."""
        first = nodes.name(self.extent(plate.name)[1][0].lower())
        wish = first[1] if rank == 0 else _NEXT_LETTER.get(self._element(plate, rank - 1)[1], "j")
        return self.letter(("element", plate.name, rank), *[wish] * (wish != "n"), *_SPARE_INDICES)

    def elements(self) -> list[Display]:
        """The letters that stand for elements of plates so far."""
        return [letter for key, letter in self._letters.items() if isinstance(key, tuple) and key[0] == "element"]

    def at(self, *indices: Term) -> "PlateNotation":
        """With letters for these indices too. One that has a letter already gets another, as a sum over it needs."""
        free = dict(self.free)
        for index in indices:
            letters = (self._element(self.spec.plate(p.plate_of(index)), rank) for rank in count())
            free[index] = next(letter for letter in letters if letter not in free.values())
        return self.changed(free=free)

    def changed(self, **changes: object) -> "PlateNotation":
        other = self.but(**changes)
        assert isinstance(other, PlateNotation)
        return other

    def __call__(self, shown: Display) -> Display:
        return _flattened(super().__call__(presented(self.spec, nodes.as_term(shown))))

    def tidy(self, shown: Display) -> Display:
        """The prover has tidied a joint model's formulas already."""
        return self(shown)

    def _show(self, term: Term, depth: int, observation: Display | None) -> Display:
        match term:
            case ("item", name, *subscripts):
                return self._entry(name, [self._show(each, depth, None) for each in subscripts])
            case ("index", _, _):
                return self.free[term]
            case ("extent", plate):
                is_of_others = self.apart is not None and self.spec.plate(plate).partition
                return self._less(self.extent(plate), [self.apart] if self.apart and is_of_others else [], depth)
            case ("block_size", block):
                skipped = () if self.apart is None else (self.apart,)
                return self._named(Use(block_sizes(self.spec, self.spec.sort_of(block)), (block,), skipped), depth)
            case ("digamma", argument):
                return call(self.digamma, self._show(argument, depth, None))
            case ("if", ("mul", *tests), then, otherwise) if otherwise != t.ZERO:
                conditions = [statement_in(self._show(test, depth, None)) for test in tests]
                first, second = (self._show(side, depth, None) for side in (then, otherwise))
                return node("cases", first, _all(conditions), second)
        if self.uses is not None and (use := use_of(self.spec, term)):
            return self._named(use, depth)
        fold = p.as_fold(term)
        return self._folded(fold, depth) if fold else super()._show(term, depth, observation)

    def _entry(self, name: str, places: list[Display]) -> Display:
        """A vector's coordinate is a second subscript, so that the whole vector can be recognised."""
        variable, plates = self.spec[name], len(self.spec[name].plates)
        entry = subscript(nodes.name(name), *places[:plates]) if places[:plates] else nodes.name(name)
        if variable.shape == "matrix":
            return subscript(entry, *(places[plates:] * 2)[:2]) if places[plates:] else ("whole", entry)
        return subscript(entry, *places[plates:]) if places[plates:] else entry

    def _less(self, base: Display, skipped: Iterable[Term], depth: int) -> Display:
        """With a superscript that names the elements which are left out."""
        labels = [node("neg", self._show(each, depth, None)) for each in skipped]
        return node("sup", base, listed(*labels) if labels[1:] else labels[0]) if labels else base

    def name_of(self, tally: Tally) -> Display:
        """The first count to be shown gets the letter that was kept for it."""
        if tally.is_count and not self._first_count:
            self._first_count.append(tally)
        if [tally] == self._first_count:
            return self.letter("first count")
        return self.letter(tally, *("mcqeCM" if tally.is_count else "SQRTUV"))

    def _named(self, use: Use, depth: int) -> Display:
        if self.uses is not None:
            self.uses.append(use)
        arguments = [self._show(argument, depth, None) for argument in use.arguments]
        named = subscript(self._less(self.name_of(use.tally), use.skipped, depth), *arguments)
        if t.has_index(use.tally.term):
            return subscript(named, self._show(t.INDEX, depth, None))
        written = self.changed(uses=None).at(*use.tally.parameters)._show(use.tally.term, depth, None)
        return ("whole", named) if is_matrix(written) else named

    def _folded(self, fold: p.Fold, depth: int) -> Display:
        """Conditions on the elements stand under the sign, unless they are all that is added up."""
        inner, operation = self.at(fold.index), fold.kind.removesuffix("_over")
        letter, (conditions, rest) = inner.free[fold.index], guarded(fold)
        if rest == t.ONE and operation == "sum":
            conditions, rest = [], t.mul(*conditions)
        body = inner._show(rest, depth, None)
        start, stop, *skipped = (self._show(limit, depth, None) for limit in fold.limits)
        if not conditions and not skipped:
            end = stop if fold.stop == p.extent(fold.plate) else nodes.short_of_all(stop)
            return big(operation, letter, start, end, body)
        ends = [rel(letter, ">=", start)] * (fold.start != t.ONE)
        ends += [rel(letter, "<=", stop)] * (fold.stop != p.extent(fold.plate))
        ranges = [*ends, *(rel(letter, "!=", each) for each in skipped)] or [letter]
        tests = [statement_in(inner._show(condition, depth, None)) for condition in conditions]
        below = phrase(node("juxtaposed", _all(ranges), word(":")), _all(tests)) if tests else _all(ranges)
        return big(operation, below, None, None, body)

    def entry(self, name: str, indices: tuple[Term, ...]) -> Display:
        """What has a conditional of its own: an entry, a row, a vector or a matrix."""
        return subscript(nodes.name(name), *(self.free[index] for index in indices)) if indices else nodes.name(name)

    def law(self, drawn: Iterable[Display], given: Iterable[Display] = ()) -> Display:
        """p(x | theta)."""
        left, right = listed(*drawn), listed(*given)
        return call(self.density, ("given", left, right) if nodes.children(right) else left)

    def ranging(self, index: Term) -> Display:
        """k = 1, ..., K."""
        return rel(self.free[index], "=", listed(t.ONE, nodes.DOTS, self(p.extent(p.plate_of(index)))))


def _initial(name: str) -> str:
    return next((letter for letter in name if letter.isascii() and letter.isalpha()), "M")


def _all(conditions: list[Display]) -> Display:
    """Side by side with commas, and close enough for a subscript."""
    commas = [part for condition in conditions for part in (word(", "), condition)][1:]
    return node("juxtaposed", *commas) if conditions[1:] else conditions[0]


def _flattened(shown: Display) -> Display:
    """With a coordinate beside the subscripts of its entry, and brackets around a choice that has a power."""
    match shown := nodes.rebuild(shown, _flattened):
        case ("sub", ("sub", base, *outer), *inner):
            return subscript(base, *outer, *inner)
        case ("pow", ("cases", *_) as choice, exponent):
            return ("pow", listed(choice, brackets="()"), exponent)
    return shown
