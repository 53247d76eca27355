"""Matrices of symbolic size, as linear combinations of words in letters that do not commute."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form import sums
from workbench.kernel.normal_form.atoms import OBSERVATION, Atom
from workbench.kernel.normal_form.ratios import ONE, Ratio, union
from workbench.kernel.normal_form.values import Algebra, Value
from workbench.syntax.terms import EYE, Term


@dataclass(eq=False)
class Letter:
    """`kind` is "column", "row" or "diag" (of the function `content` of the generic coordinate), "matrix" (a
    variable), "inverse" (of the combination `content`) or "data" (a sum over the observations)."""

    kind: str
    content: Any
    mask: int
    index: int
    definite: int = s.ANY  # the sign of its quadratic form, if it is symmetric
    transposed: "Letter | None" = None  # None: it is symmetric
    identity: Term = EYE  # what the empty word stands for, in the content of an inverse


Word = tuple[Letter, ...]  # the empty word is the identity, or the number 1
Combination = dict[Word, Value]


def transposed(word: Word) -> Word:
    return tuple(letter.transposed or letter for letter in reversed(word))


def _order(word: Word) -> tuple[int, ...]:
    return (sum(letter.kind not in ("row", "column") for letter in word), *(letter.index for letter in word))


def leading(combination: Combination) -> Word:
    """A single letter that stands in no other word, if there is one."""
    inside = {letter for word in combination if len(word) > 1 for letter in word}
    single = [w for w in combination if len(w) == 1 and w[0] not in inside and w[0].kind != "diag"]
    return max(single or combination, key=_order)


def flipped(combination: Combination) -> Combination:
    return {transposed(word): coefficient for word, coefficient in combination.items()}


def added(*parts: Combination) -> Combination:
    result: Combination = {}
    for part in parts:
        for word, coefficient in part.items():
            result[word] = result[word] + coefficient if word in result else coefficient
    return {word: coefficient for word, coefficient in result.items() if coefficient}


def scaled(combination: Combination, factor: Value) -> Combination:
    return {word: coefficient * factor for word, coefficient in combination.items()} if factor else {}


def mask_of(combination: Combination) -> int:
    return union(letter for word in combination for letter in word) | union(combination.values())


class Words:
    """The algebra of words over one group of coordinates (None where every coordinate is explicit)."""

    def __init__(self, algebra: Algebra, group: sums.Group | None) -> None:
        self.algebra, self._group, self.has_rest = algebra, group, group is not None
        self.letters: dict[Hashable, Letter] = {}
        self._reduced: dict[Word, Combination] = {}

    @property
    def group(self) -> sums.Group:
        if self._group is None:
            raise Unable("a matrix formula on a rest that the layout does not have")
        return self._group

    def letter(self, kind: str, content: Any, mask: int, definite: int = s.ANY, key: Hashable = None) -> Letter:
        key = (kind, content if key is None else key)
        if key not in self.letters:
            self.letters[key] = Letter(kind, content, mask, len(self.letters), definite)
            if kind == "column":
                row = self.letters[key].transposed = self.letter("row", content, mask)
                row.transposed = self.letters[key]
        return self.letters[key]

    def column(self, entry: Value) -> Combination:
        parts = []
        for function, coefficient in sums.separate(entry, self.group.level):
            whole = [a for a in self.algebra.atoms.of(function.mask) if a.op == "entry" and a.ratio == function]
            word = whole[0].args[0] if whole else (self.letter("column", function, function.mask),)
            parts.append({word: self.algebra.of(coefficient)})
        return added(*parts)

    def diag(self, entry: Value) -> Combination:
        def word(f: Ratio) -> Word:
            return (self.letter("diag", f, f.mask, self.algebra.signs.of(f)),) if f.mask else ()

        return added(*({word(f): self.algebra.of(c)} for f, c in sums.separate(entry, self.group.level)))

    def entry(self, combination: Combination) -> Value:
        """The entry of a column, or of a diagonal matrix, at the generic coordinate."""
        result = self.algebra.zero
        for word, coefficient in combination.items():
            if len(word) > 1:
                result += self._atom("entry", word, self.group.atom.bit) * coefficient
            else:
                result += coefficient * (word[0].content if word else ONE)
        return result

    def _atom(self, op: str, word: Word, mask: int = 0, **known: Any) -> Value:
        mask |= mask_of({word: self.group.count})
        binds = 0 if op == "entry" else self.group.level
        atom = self.algebra.atom((op, word), lambda: Atom(op, (word,), **known), mask, binds)
        atom.numeric, atom.ranges_over = False, self.group.level  # an entry of a product is a sum too
        return self.algebra.named(atom)

    def times(self, left: Combination, right: Combination) -> Combination:
        return added(*(scaled(self.reduce(u + v), a * b) for u, a in left.items() for v, b in right.items()))

    def reduce(self, word: Word) -> Combination:
        if word not in self._reduced:
            self._reduced[word] = {word: self.algebra.one}  # so that a rewriting that comes back to it stops there
            self._reduced[word] = self._rewritten(word)
        return self._reduced[word]

    def _rewritten(self, word: Word) -> Combination:
        for k in range(len(word) - 1):
            if (pair := self._pair(word[k], word[k + 1])) is not None:
                return added(*(scaled(self.reduce(word[:k] + w + word[k + 2 :]), c) for w, c in pair.items()))
        return self._contracted(word)

    def _pair(self, left: Letter, right: Letter) -> Combination | None:
        """Merge neighbours that are entrywise, and cancel an inverse against the leading letter of what it inverts."""
        if left.kind in ("row", "diag") and right.kind in ("diag", "column"):
            entry = self.algebra.of(left.content * right.content)
            if left.kind == "diag":
                return self.diag(entry) if right.kind == "diag" else self.column(entry)
            if right.kind == "column":
                return added({(): sums.total(entry, self.group)})
            return flipped(self.column(entry))
        for inverse, other in ((right, left), (left, right)):
            if inverse.kind == "inverse" and leading(inverse.content) == (other,):
                rest = {w: -c for w, c in inverse.content.items() if w != (other,)}
                moved = {(w + (inverse,) if inverse is right else (inverse,) + w): c for w, c in rest.items()}
                return added({(): self.algebra.one}, moved)
        return None

    def _contracted(self, word: Word) -> Combination:
        """Replace a row, square matrices and a column, side by side, with the number that they make."""
        start = None
        for k, letter in enumerate(word):
            if letter.kind == "row":
                start = k
            elif letter.kind == "column" and start is not None:
                inner = min(word[start : k + 1], transposed(word[start : k + 1]), key=_order)
                number = self._atom("dot", inner).knowing(self.word_sign(inner))
                return scaled(self.reduce(word[:start] + word[k + 1 :]), number)
        return {word: self.algebra.one}

    def word_sign(self, word: Word) -> int:
        """The signs of the quadratic form of a word, if it reads W C W'."""
        half, middle = word[: len(word) // 2], word[len(word) // 2 :][: len(word) % 2]
        if word != transposed(word):
            return s.ANY
        invertible = all(letter.definite == s.POSITIVE for letter in half)
        return (middle[0].definite if middle else s.POSITIVE) | (0 if invertible else s.NULL)

    def sign(self, combination: Combination) -> int:
        """The signs of the quadratic form; ANY unless the matrix is plainly symmetric."""
        if self.is_diagonal(combination):
            return self.entry(combination).sign
        plain, squares = self._outer_products(combination)
        sign = s.ANY if squares is None else s.NULL
        for weight, _ in squares or ():
            sign = s.PLUS[sign][weight.sign | s.NULL]
        for word, coefficient in plain.items():
            symmetric = word == transposed(word)
            sign = s.PLUS[sign][s.TIMES[self.word_sign(word)][coefficient.sign] if symmetric else s.ANY]
        return sign

    def _outer_products(self, combination: Combination) -> tuple[Combination, list[tuple[Value, Combination]] | None]:
        """The words without a column; and the others as a sum of c u u', by symmetric elimination, if they are one."""
        plain, gram, squares, zero = {}, {}, [], self.algebra.zero
        for word, coefficient in combination.items():
            cut = next((k + 1 for k, letter in enumerate(word) if letter.kind == "column"), 0)
            if cut:
                gram[word[:cut], transposed(word[cut:])] = coefficient
            else:
                plain[word] = coefficient
        if any((v, u) not in gram or gram[v, u] - c for (u, v), c in gram.items()):
            return plain, None
        while gram:
            pivot = next((u for (u, v), c in gram.items() if u == v and not c.sign & s.NULL), None)
            if pivot is None:
                return plain, None
            lead, side = gram[pivot, pivot], {u: gram.get((u, pivot), zero) for u, _ in gram}
            squares.append((lead, scaled(added(side), 1 / lead)))
            gram = {(u, v): c for u in side for v in side if (c := gram.get((u, v), zero) - side[u] * side[v] / lead)}
        return plain, squares

    def _rank_one_steps(self, combination: Combination) -> tuple[Combination, list[Value], Combination] | None:
        """For A + sum(c u u'): A, each step's factor of the determinant, and the inverse (Sherman and Morrison)."""
        plain, squares = self._outer_products(combination)
        if not squares or not plain or self.sign(plain) != s.POSITIVE:
            return None
        inverse, factors, definite = self.inverse(plain), [], True
        for weight, column in squares:
            moved = self.times(inverse, column)
            form = self.times(flipped(column), moved).get((), self.algebra.zero)
            factors.append(1 + weight * (form.knowing(s.NONNEGATIVE) if definite else form))
            definite = definite and factors[-1].sign == s.POSITIVE
            inverse = added(inverse, scaled(self.times(moved, flipped(moved)), -weight / factors[-1]))
        return plain, factors, inverse

    @staticmethod
    def is_diagonal(combination: Combination) -> bool:
        return all(letter.kind == "diag" for word in combination for letter in word)

    def inverse(self, combination: Combination, definite: bool = False) -> Combination:
        """`definite`: the caller knows that the matrix is positive definite."""
        if self.is_diagonal(combination):
            return self.diag(1 / self.entry(combination))
        lead = leading(combination)
        if len(combination) == 1 and all(letter.definite == s.POSITIVE for letter in lead):
            result: Combination = {(): 1 / combination[lead]}
            for letter in lead:
                result = self.times(self._inverse_letter({(letter,): self.algebra.one}), result)
            return result
        if steps := self._rank_one_steps(combination):
            return steps[2]
        if definite or self.sign(combination) == s.POSITIVE:
            factor = 1 / combination[lead]
            return scaled(self._inverse_letter(scaled(combination, factor), combination[lead].sign), factor)
        for letter in dict.fromkeys(letter for word in combination for letter in word if letter.definite == s.POSITIVE):
            undo = self.inverse({(letter,): self.algebra.one})
            if self.sign(self.times(combination, undo)) == s.POSITIVE:
                return self.times(undo, self.inverse(self.times(combination, undo)))
            if self.sign(self.times(undo, combination)) == s.POSITIVE:
                return self.times(self.inverse(self.times(undo, combination)), undo)
        raise Unable("a matrix could not be shown to be invertible")

    def _inverse_letter(self, combination: Combination, definite: int = s.POSITIVE) -> Combination:
        """The letter for the inverse of a combination whose leading coefficient is 1."""
        (first, *others) = combination
        if not others and len(first) == 1 and first[0].kind in ("inverse", "diag"):
            return first[0].content if first[0].kind == "inverse" else self.inverse(combination)
        key = frozenset((word, coefficient.key) for word, coefficient in combination.items())
        return {(self.letter("inverse", combination, mask_of(combination), definite, key),): self.algebra.one}

    def determinant(self, combination: Combination, definite: bool = False) -> Value:
        if self.is_diagonal(combination):
            return sums.product(self.entry(combination), self.group)
        lead = leading(combination)
        if len(combination) == 1 and all(letter.definite == s.POSITIVE for letter in lead):
            return self.algebra.product([combination[lead] ** self.group.count, *map(self._letter_determinant, lead)])
        if steps := self._rank_one_steps(combination):
            return self.algebra.product([self.determinant(steps[0]), *steps[1]])
        inverse = self.inverse(combination, definite)
        if len(inverse) > 1 or any(letter.definite != s.POSITIVE for word in inverse for letter in word):
            raise Unable("a determinant could not be reduced")
        return 1 / self.determinant(inverse)

    def _letter_determinant(self, letter: Letter) -> Value:
        if letter.kind == "diag":
            return self.determinant({(letter,): self.algebra.one})
        if letter.kind == "inverse" and len(letter.content) == 1:
            return 1 / self.determinant(letter.content)
        return self._atom("det", (letter,), low=Ratio.of(0))

    def trace(self, combination: Combination) -> Value:
        return sum((self._word_trace(word) * c for word, c in combination.items()), self.algebra.zero)

    def _word_trace(self, word: Word) -> Value:
        if self.is_diagonal({word: self.algebra.one}):
            return sums.total(self.entry({word: self.algebra.one}), self.group)
        turns = [w[k:] + w[:k] for w in (word, transposed(word)) for k in range(len(word))]
        for turn in turns:
            if turn[0].kind == "row":
                return self.reduce(turn).get((), self.algebra.zero)
        for turn in turns:
            if len(self.reduce(turn)) == 1 and len(next(iter(self.reduce(turn)))) < len(word):
                return self.trace(self.reduce(turn))
        plain = len(word) <= 2 and all(not letter.definite & s.NEGATIVE for letter in word)
        return self._atom("trace", min(turns, key=_order)).knowing(s.NONNEGATIVE if plain else s.ANY)

    def over_data(self, combination: Combination, sample: sums.Group) -> Combination:
        """The sum over the observations."""
        parts = []
        for word, coefficient in combination.items():
            moving = [k for k, letter in enumerate(word) if self.algebra.atoms.level(letter.mask) & OBSERVATION]
            if not moving:
                parts.append({word: sums.total(coefficient, sample)})
                continue
            before, core, after = word[: moving[0]], word[moving[0] : moving[-1] + 1], word[moving[-1] + 1 :]
            inner = self._data_core(core, coefficient, sample)
            parts.append(self.times(self.times({before: self.algebra.one}, inner), {after: self.algebra.one}))
        return added(*parts)

    def _data_core(self, core: Word, coefficient: Value, sample: sums.Group) -> Combination:
        if self.algebra.atoms.level(coefficient.mask) & self.group.level:
            raise Unable("a sum over the observations of a vector or matrix that varies with i")
        if len(core) == 1 and core[0].kind in ("column", "row", "diag"):
            entry = sums.total(coefficient * core[0].content, sample)
            summed = self.diag(entry) if core[0].kind == "diag" else self.column(entry)
            return flipped(summed) if core[0].kind == "row" else summed
        if sum(letter.kind == "column" for letter in core) != sum(letter.kind == "row" for letter in core):
            raise Unable("a sum over the observations of a matrix times a vector")
        parts: list[Combination] = []
        for function, outer in sums.separate(coefficient, OBSERVATION):
            letter, mirror = (self._data_letter(function, w) for w in (core, transposed(core)))
            letter.transposed, mirror.transposed = mirror, letter
            parts.append({(letter,): self.algebra.of(outer)})
        return added(*parts)

    def _data_letter(self, function: Ratio, word: Word) -> Letter:
        mask = mask_of({word: self.algebra.of(function)})
        marker = self.algebra.atom(
            ("data", function, word), lambda: Atom("data", ()), mask, OBSERVATION | self.group.level
        )
        sign = s.summed(s.TIMES[self.word_sign(word)][self.algebra.signs.of(function)])
        return self.letter("data", (function, word), marker.bit, sign)
