"""The zero test for rational expressions in matrices.

Write each letter as 1 + x, and expand as a power series in the x, which do not commute. The series is 0 exactly when
every iterated left quotient has constant term 0, and the quotients span a space of finite dimension. A series that is
0 gives an identity for matrices of every size, wherever its inverses exist.
"""

from collections.abc import Callable
from functools import cache

from workbench.kernel.failures import Unable
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.kernel.normal_form.words import Combination, Letter, Word, added

Series = dict[Word, Ratio]
Constants = Callable[[Letter], Ratio]


def vanishes(combination: Combination) -> bool:
    combination = _Diagonals(combination).taken_out(combination)
    waiting = [{word: coefficient.flat for word, coefficient in combination.items()}]
    letters = sorted(set[Letter]().union(*map(_unknowns, combination)), key=lambda letter: letter.index)
    basis: dict[Word, Series] = {}
    constant = cache(lambda letter: _inverse_constant(letter, constant) if letter.kind == "inverse" else ONE)
    while waiting:
        series = waiting.pop()
        for pivot, row in basis.items():
            series = _plus(series, row, -series[pivot]) if pivot in series else series
        if series:
            if _constant_term(series, constant):
                return False
            pivot = next(iter(series))
            basis[pivot] = _plus({}, series, ONE / series[pivot])
            waiting += [_quotient(series, letter, constant) for letter in letters]
    return True


class _Diagonals:
    """Entrywise products were merged into single letters. This writes column(x/v) as inverse(diag(v)) column(x)."""

    def __init__(self, combination: Combination) -> None:
        letters = set().union(*map(_unknowns, combination))
        self.mask = union(letter for letter in letters if letter.kind == "diag")
        self.one = next(iter(combination.values())).algebra.one
        self.letters: dict[tuple[str, object], Letter] = {}

    def _letter(self, kind: str, key: object, content: object = None) -> Letter:
        return self.letters.setdefault((kind, key), Letter(kind, content, 0, -len(self.letters) - 1))

    def taken_out(self, combination: Combination) -> Combination:
        return added(*({sum(map(self._word, word), ()): coefficient} for word, coefficient in combination.items()))

    def _word(self, letter: Letter) -> Word:
        if letter.kind == "inverse":
            return (self._letter("inverse", letter, self.taken_out(letter.content)),)
        if letter.kind not in ("diag", "column"):
            return (letter,)
        word, rest = list[Letter](), letter.content
        for factor, count in sorted(letter.content.factor()[1].items(), key=lambda item: item[0].key):
            if not factor.mask & ~self.mask:
                diagonal, rest = self._letter("diag", factor), rest / factor**count
                each = diagonal if count > 0 else self._letter("inverse", factor, {(diagonal,): self.one})
                word += [each] * abs(count)
        return tuple(word) if letter.kind == "diag" and rest == ONE else (*word, self._letter(letter.kind, rest))


def _unknowns(word: Word) -> set[Letter]:
    return set().union(*({a} if a.kind != "inverse" else set().union(*map(_unknowns, a.content)) for a in word))


def _plus(left: Series, right: Series, weight: Ratio) -> Series:
    total = {word: left.get(word, ZERO) + right.get(word, ZERO) * weight for word in left | right}
    return {word: coefficient for word, coefficient in total.items() if coefficient}


def _content(letter: Letter) -> Series:
    return {word: coefficient.flat for word, coefficient in letter.content.items()}


def _constant_term(series: Series, constant: Constants) -> Ratio:
    total = ZERO
    for word, coefficient in series.items():
        for letter in word:
            coefficient = coefficient * constant(letter)
        total = total + coefficient
    return total


def _inverse_constant(letter: Letter, constant: Constants) -> Ratio:
    inner = _constant_term(_content(letter), constant)
    if not inner:
        raise Unable("a matrix formula that is undefined where every matrix is the identity")
    return ONE / inner


def _quotient(series: Series, by: Letter, constant: Constants) -> Series:
    """By the rules d(ab) = d(a) b + a(0) d(b) and d(1/P) = -d(P) (1/P) / P(0)."""
    result: Series = {}
    for word, weight in series.items():
        for k, letter in enumerate(word):
            if letter is by:
                result = _plus(result, {word[k + 1 :]: ONE}, weight)
            elif letter.kind == "inverse":
                inner = _quotient(_content(letter), by, constant)
                result = _plus(result, {w + word[k:]: c for w, c in inner.items()}, -weight * constant(letter))
            weight = weight * constant(letter)
    return result
