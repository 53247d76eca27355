"""Matrices whose sides differ, as linear combinations of words in letters that each have two sides.

The kernel's zero test is for square matrices. It serves here because only a positive definite matrix is ever
inverted. Pad each variable to one common size, a definite one with the identity and any other with zeros. Every
formula is then block diagonal, with its true value as the first block, and each matrix that was shown to be definite
still is. So an identity for square matrices holds for these too. X inverse(X'X) X' = I, which is true only of a
square X, cannot be stated.
"""

from dataclasses import dataclass, field, replace

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import automaton, sums
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import OBSERVATION, Atom
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.ratios import ZERO, Ratio, union
from workbench.kernel.normal_form.values import Algebra, Value
from workbench.kernel.normal_form.words import (
    Combination,
    Letter,
    Word,
    Words,
    added,
    flipped,
    leading,
    mask_of,
    scaled,
    transposed,
)
from workbench.syntax import terms as t
from workbench.syntax.arrays import UNIT, identity
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Side:
    """An axis at one index. The coordinates of a coarser index are another side than those of the finer."""

    axis: Term
    tail: int  # which tells those apart
    length: Value = field(compare=False)


@dataclass(frozen=True, eq=False)
class Array:
    """A vector or a matrix. It has a `sign`, that of its quadratic form, only if it is known to be symmetric."""

    parts: Combination
    rows: Side
    columns: Side
    sign: int = s.ANY

    @property
    def T(self) -> "Array":
        return self if self.sign != s.ANY else Array(flipped(self.parts), self.columns, self.rows)

    def __add__(self, other: "Array") -> "Array":
        if (self.rows, self.columns) != (other.rows, other.columns):
            raise Unable("a sum of matrices of different shapes")
        return replace(self, parts=added(self.parts, other.parts), sign=s.PLUS[self.sign][other.sign])

    def scaled(self, factor: Value) -> "Array":
        sign = s.ANY if self.sign == s.ANY else s.TIMES[self.sign][factor.sign]
        return replace(self, parts=scaled(self.parts, factor), sign=sign)

    def same_as(self, other: "Array") -> bool:
        gap = self + other.scaled(-self.rows.length.algebra.one)
        return vanishes(gap.parts)


def vanishes(combination: Combination) -> bool:
    left = {word: weight for word, weight in combination.items() if not equal(weight, weight.algebra.zero)}
    return not left or automaton.vanishes(left)


def turns(word: Word) -> list[Word]:
    """The words that have the same trace: its rotations, and those of its transpose."""
    return [each[k:] + each[:k] for each in (word, transposed(word)) for k in range(len(word))]


def rank(word: Word) -> list[int]:
    return [letter.index for letter in word]


class TypedWords(Words):
    """The letters of one case of one lemma. `sides` has the rows and the columns of each."""

    def __init__(self, algebra: Algebra) -> None:
        super().__init__(algebra, None)
        self.sides: dict[Letter, tuple[Side, Side]] = {}

    def of_letter(self, letter: Letter) -> Array:
        return Array({(letter,): self.algebra.one}, *self.sides[letter], letter.definite)

    def unit(self, side: Side) -> Array:
        return Array({(): self.algebra.one}, side, side, s.POSITIVE)

    def variable(self, term: Term, rows: Side, columns: Side, definite: bool, level: int = 0) -> Letter:
        """Any real matrix, or any positive definite one. With a `level`, each observation has its own."""
        key = (term, rows, columns, level)
        marker = self.algebra.atom(("array", key), lambda: Atom("variable", term, level=level), 0)
        letter = self.letter("matrix", marker, marker.bit, s.POSITIVE if definite else s.ANY)
        self.sides[letter] = rows, columns
        if not definite and letter.transposed is None:
            name = Atom("variable", t.transpose(term))  # which is only ever quoted
            self._mirror(letter, self.letter("matrix", name, marker.bit))
        return letter

    def _mirror(self, letter: Letter, mirror: Letter) -> None:
        rows, columns = self.sides[letter]
        letter.transposed, mirror.transposed, self.sides[mirror] = mirror, letter, (columns, rows)

    def product(self, first: Array, *others: Array) -> Array:
        parts, columns = first.parts, first.columns
        for other in others:
            if other.rows != columns:
                raise Unable("a product of matrices whose shapes do not fit")
            parts, columns = self.times(parts, other.parts), other.columns
        return Array(parts, first.rows, columns, self.sign_of_product([first, *others]))

    def sign_of_product(self, factors: list[Array]) -> int:
        """W C W' has the sign of C, or is singular."""
        if len(factors) < 2:
            return self.sign_of(factors[0]) if factors else s.POSITIVE
        first, *middle, last = factors
        is_mirrored = (first.rows, first.columns) == (last.columns, last.rows) and first.T.same_as(last)
        if not is_mirrored:
            return s.ANY
        return self.sign_of_product(middle) | (0 if first.sign == s.POSITIVE else s.NULL)

    def sign_of(self, array: Array) -> int:
        """What was known of it, or else what its words show."""
        if array.sign != s.ANY or array.rows != array.columns:
            return array.sign
        sign = s.NULL
        for word, weight in array.parts.items():
            if self.word_sign(word) == s.ANY:
                return s.ANY
            sign = s.PLUS[sign][s.TIMES[self.word_sign(word)][weight.sign]]
        return sign

    def _definite_factors(self, square: Array) -> tuple[Value, list[Letter]]:
        """A positive number and positive definite letters, whose product is the inverse of the matrix."""
        if len(square.parts) == 1:
            ((word, weight),) = square.parts.items()
            if weight.sign == s.POSITIVE and all(letter.definite == s.POSITIVE for letter in word):
                return 1 / weight, [self._inverse_of(self.of_letter(letter)) for letter in reversed(word)]
        if self.sign_of(square) == s.POSITIVE:
            weight = square.parts[leading(square.parts)]
            weight.require(s.POSITIVE, "a matrix could not be written as a definite one")
            return 1 / weight, [self._inverse_of(square.scaled(1 / weight))]
        for letter in dict.fromkeys(letter for word in square.parts for letter in word):
            if letter.definite == s.POSITIVE and self.sides[letter][0] == square.rows:
                undo = self._inverse_of(self.of_letter(letter))
                after, before = self.product(square, self._value(undo)), self.product(self._value(undo), square)
                if s.POSITIVE in (self.sign_of(after), self.sign_of(before)):
                    is_after = self.sign_of(after) == s.POSITIVE
                    number, letters = self._definite_factors(after if is_after else before)
                    return number, [undo, *letters] if is_after else [*letters, undo]
        raise Unable("a matrix could not be shown to be positive definite, so it may have no inverse")

    def _inverse_of(self, definite: Array) -> Letter:
        """The letter for the inverse of a positive definite matrix whose leading coefficient is 1."""
        key = (definite.rows, frozenset((word, weight.key) for word, weight in definite.parts.items()))
        letter = self.letter("inverse", definite.parts, mask_of(definite.parts), s.POSITIVE, key)
        letter.identity, self.sides[letter] = identity(definite.rows.axis), (definite.rows, definite.rows)
        return letter

    @staticmethod
    def inverted_letter(letter: Letter) -> Letter | None:
        """The one letter of which it is the inverse, if there is one."""
        words = list(letter.content) if letter.kind == "inverse" else []
        return words[0][0] if len(words) == 1 == len(words[0]) else None

    def _value(self, inverse: Letter) -> Array:
        """An inverse letter as a matrix. That of another inverse is what the other inverts."""
        inner = self.inverted_letter(inverse)
        if inner is not None and inner.kind == "inverse":
            return Array(inner.content, *self.sides[inner], s.POSITIVE)
        return self.of_letter(inverse)

    def inverted(self, square: Array) -> Array:
        number, letters = self._definite_factors(square)
        result = self.product(*map(self._value, letters)) if letters else self.unit(square.rows)
        return replace(result.scaled(number), sign=s.POSITIVE if self.sign_of(square) == s.POSITIVE else s.ANY)

    def determinant_of(self, square: Array) -> Value:
        number, letters = self._definite_factors(square)
        return 1 / self.algebra.product([number**square.rows.length, *map(self._determinant_of_letter, letters)])

    def _determinant_of_letter(self, letter: Letter) -> Value:
        if inner := self.inverted_letter(letter):
            return 1 / self._determinant_of_letter(inner)
        atom = self.algebra.atom(("det", letter), lambda: Atom("det", ((letter,),), low=ZERO), letter.mask)
        atom.numeric = False
        return self.algebra.named(atom)

    def trace_of(self, square: Array) -> Value:
        if square.rows != square.columns:
            raise Unable("the trace of a matrix that is not square")
        traces = (self._trace_of_word(word, square.rows) * weight for word, weight in square.parts.items())
        return sum(traces, self.algebra.zero)

    def _trace_of_word(self, word: Word, side: Side) -> Value:
        if not word:
            return side.length
        turned = word[-1:] + word[:-1]
        if list(self.reduce(turned)) != [turned]:  # its last letter cancels against its first
            side, _ = self.sides[turned[0]]
            return self.trace_of(Array(self.reduce(turned), side, side))
        first = min(turns(word), key=rank)
        atom = self.algebra.atom(("trace", first), lambda: Atom("trace", (first,)), union(word))
        atom.numeric = False
        return self.algebra.named(atom)

    def traced_word(self, function: Ratio) -> Word | None:
        """The word whose trace this function is, if it is just that."""
        atoms = self.algebra.atoms.of(function.mask)
        return atoms[0].args[0] if len(atoms) == 1 and atoms[0].op == "trace" and atoms[0].ratio == function else None

    def moves(self, letter: Letter) -> bool:
        """Whether it differs by observation."""
        return bool(self.algebra.atoms.level(letter.mask) & OBSERVATION)

    def summed(self, array: Array, sample: sums.Group) -> Array:
        """The sum over the observations. In each word, one letter stands for the sum of the part that varies."""
        parts: list[Combination] = []
        for word, weight in array.parts.items():
            moving = [k for k, letter in enumerate(word) if self.moves(letter)]
            if not moving:
                parts.append(added({word: sums.total(weight, sample)}))
                continue
            first, last = moving[0], moving[-1] + 1
            for function, outer in sums.separate(weight, OBSERVATION):
                letter = self.sum_of(function, word[first:last])
                parts.append(scaled(self.reduce((*word[:first], letter, *word[last:])), self.algebra.of(outer)))
        return replace(array, parts=added(*parts), sign=s.summed(self.sign_of(array)))

    def sum_of(self, function: Ratio, core: Word) -> Letter:
        """The letter for the sum, over the observations, of a number times a word."""
        first = min(core, transposed(core), key=rank)
        mask = function.mask | union(core)
        marker = self.algebra.atom(("data", function, first), lambda: Atom("data", ()), mask, OBSERVATION)
        form = self.word_sign(core)
        sign = s.ANY if form == s.ANY else s.summed(s.TIMES[form][self.algebra.signs.of(function)])
        letter, mirror = (self.letter("data", (function, each), marker.bit, sign) for each in (core, transposed(core)))
        self.sides[letter] = self.sides[core[0]][0], self.sides[core[-1]][1]
        self._mirror(letter, mirror)
        return letter

    def summed_number(self, value: Value, sample: sums.Group, drawn: int) -> Value:
        """The sum over the observations. A trace is turned so that the atoms of `drawn` stay outside the sum."""

        def cost(turn: Word) -> tuple[int, int, bool, list[int]]:
            moving = [k for k, letter in enumerate(turn) if self.moves(letter)]
            core = turn[moving[0] : moving[-1] + 1]
            inside = sum(bool(self.algebra.atoms.uses(letter.mask) & drawn) for letter in core)
            return inside, len(core), self.sides[core[0]][0].axis == UNIT, rank(turn)

        result = self.algebra.zero
        for function, outer in sums.separate(value, OBSERVATION):
            traces = [atom for atom in self.algebra.atoms.of(function.mask) if atom.op == "trace"]
            if len(traces) != 1 or (function / traces[0].ratio).mask & traces[0].bit:
                result += sums.total(self.algebra.of(function), sample) * outer
                continue
            turn = min(turns(traces[0].args[0]), key=cost)
            side, _ = self.sides[turn[0]]
            each = Array({turn: self.algebra.of(function / traces[0].ratio)}, side, side)
            result += self.trace_of(self.summed(each, sample)) * outer
        return result.knowing(s.summed(value.hint))

    def is_zero(self, value: Value) -> bool:
        """Whether a linear combination of traces vanishes.

        A trace is the mean of those of any of its turns. So the traces cancel if the means of the turns that begin
        with one chosen letter do, as matrices.
        """
        if equal(value, self.algebra.zero):
            return True
        traces = union(atom.ratio for atom in self.algebra.atoms.of(value.flat.mask) if atom.op == "trace")
        weights = {
            self.traced_word(function): self.algebra.of(weight) for function, weight in value.flat.collect(traces)
        }
        combination = {word: weight for word, weight in weights.items() if word is not None}
        if len(combination) < len(weights):
            return False
        letters = {letter for word in combination for letter in turns(word)[0] + transposed(word)}
        inverted = union(letter for letter in letters if letter.kind == "inverse" and not self.inverted_letter(letter))
        groups: dict[Letter | Side, list[Combination]] = {}
        for word, weight in combination.items():
            anchors = [each for each in word + transposed(word) if self._is_anchor(each, letters, inverted)]
            anchor = min(anchors, key=lambda letter: letter.index, default=None)
            chosen = [turn for turn in turns(word) if turn[0] is anchor] or [word]
            groups.setdefault(anchor or self.sides[word[0]][0], []).extend({w: weight / len(chosen)} for w in chosen)
        return all(vanishes(added(*group)) for group in groups.values())

    def _is_anchor(self, letter: Letter, letters: set[Letter], inverted: int) -> bool:
        """Whether no identity can cancel it against another of the letters. Any answer would be sound."""
        has_its_inverse = any(letter is self.inverted_letter(b) or b is self.inverted_letter(letter) for b in letters)
        return not letter.mask & inverted and not has_its_inverse

    def restricted(self, array: Array, fine: Side, coarse: Side) -> Array:
        """The rows and columns that a projection keeps, as a formula in those that it keeps of each variable."""

        def kept(side: Side) -> Side:
            return coarse if side == fine else side

        def of_word(word: Word) -> Word:
            if any(self.sides[letter][1] == fine for letter in word[:-1]):
                raise Unable("a product of matrices sums over the coordinate that is deleted")
            return tuple(map(of_letter, word))

        def of_letter(letter: Letter) -> Letter:
            rows, columns = self.sides[letter]
            if fine not in (rows, columns):
                return letter
            if letter.kind == "inverse":
                raise Unable("the entries of an inverse depend on the row and column that are deleted")
            if letter.kind == "data":
                return self.sum_of(letter.content[0], of_word(letter.content[1]))
            if t.tag(letter.content.term) == "transpose":
                return transposed(of_word(transposed((letter,))))[0]
            is_definite = letter.definite == s.POSITIVE
            return self.variable(letter.content.term, kept(rows), kept(columns), is_definite, letter.content.level)

        parts = added(*({of_word(word): weight} for word, weight in array.parts.items()))
        return Array(parts, kept(array.rows), kept(array.columns), array.sign)
