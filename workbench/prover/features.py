"""A log density as a linear combination of features of some variables, and equations between two such."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form import sums
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.ratios import ONE, Ratio
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import Combination, Word, added, flipped, scaled, transposed


def logarithm(value: Value) -> Value:
    """Of the absolute value, whatever is known about signs: the result is only used to make proposals."""
    algebra, total = value.algebra, Ratio.of(0)
    factors = [
        (f if algebra.signs.of(f) != s.NEGATIVE else -f, Ratio.of(k)) for f, k in value.ratio.factor()[1].items()
    ]
    for base, exponent in [*value.powers.items(), *factors]:
        total = total + (exponent * algebra.log_atom(base) if base else exponent)
    return algebra.of(total)


@dataclass
class Features:
    """The coefficient of each feature of the variables `of`.

    In `numbers`, a feature of one coordinate has the coefficient at the generic coordinate. In `words`, the features
    are a quadratic form, a linear form or a trace, and the coefficients are matrices and vectors.
    """

    scope: Scope
    of: set[str]
    numbers: dict[Any, Value] = field(default_factory=dict)
    words: dict[Any, Combination] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.algebra = self.scope.algebra
        self.matrices = any(variable.shape == "matrix" for variable in self.scope.spec.variables)

    def varying(self, mask: int) -> int:
        """The atoms of the mask that are functions of the variables; a range that uses them does not count."""
        return sum(atom.bit for atom in self.algebra.atoms.of(mask) if self._varies(atom))

    def _varies(self, atom: Atom) -> bool:
        if atom.op == "variable":
            return atom.name in self.of
        parts = [p for part in atom.args for p in (part if isinstance(part, tuple) else [part]) if hasattr(p, "mask")]
        return any(self.varying(part.mask) for part in parts)

    def apart(self, ratio: Ratio) -> list[tuple[Ratio, Ratio]]:
        return sums.separate_atoms(ratio, self.varying(ratio.mask))

    def add(self, log_density: Value, weight: int = 1) -> "Features":
        for function, coefficient in self.apart(log_density.flat * weight):
            if function.mask:
                self._add_function(function, self.algebra.of(coefficient))
        return self

    def _number(self, feature: Any, coefficient: Value) -> None:
        self.numbers[feature] = self.numbers.get(feature, self.algebra.zero) + coefficient

    def _word(self, feature: Any, combination: Combination, coefficient: Value, symmetric: bool = False) -> None:
        if symmetric:
            combination = scaled(added(combination, flipped(combination)), self.algebra.one / 2)
        self.words[feature] = added(self.words.get(feature, {}), scaled(combination, coefficient))

    def _add_function(self, function: Ratio, coefficient: Value) -> None:
        collective, scalar = [], function
        for factor, count in function.factor()[1].items():
            (atom, *others) = self.algebra.atoms.of(factor.mask)
            if not others and factor == atom.ratio and atom.op in ("sum", "dot", "trace") and count > 0:
                collective += [atom] * count
                scalar = scalar / factor**count
        forms = [self._linear_form(atom) for atom in collective] if self.matrices else [None]
        if len(forms) == 2 and forms[0] and forms[1]:
            outer = self.scope.words.times(forms[0][1], flipped(forms[1][1]))
            self._word(("quadratic", scalar, forms[0][0], forms[1][0]), outer, coefficient, symmetric=True)
        elif len(collective) != 1:
            self._number(function, coefficient)
        elif forms[0]:
            self._word(("linear", scalar, forms[0][0]), forms[0][1], coefficient)
        elif collective[0].op == "sum":
            self._add_sum(collective[0], scalar, coefficient)
        else:
            self._add_product(collective[0], scalar, coefficient)

    def _vector(self, function: Ratio, power: int) -> Ratio | None:
        """The vector whose coordinate, to this power, is the function."""
        (atom, *others) = self.algebra.atoms.of(function.mask)
        return atom.ratio if not others and atom.op == "variable" and function == atom.ratio**power else None

    def _linear_form(self, atom: Atom) -> tuple[Any, Combination] | None:
        """The atom as (the part that varies)' (a vector that does not)."""
        if atom.op == "sum":
            ((function, rest), *others) = self.apart(atom.args[0])
            vector = None if others else self._vector(function, 1)
            return None if vector is None else (vector, self.scope.words.column(self.algebra.of(rest)))
        for word in (atom.args[0], transposed(atom.args[0])) if atom.op == "dot" else ():
            moving = [bool(self.varying(letter.mask)) for letter in word]
            if moving[0] and not moving[-1] and moving == sorted(moving, reverse=True):
                cut = moving.index(False)
                return (word[0].content if cut == 1 else word[:cut]), {word[cut:]: self.algebra.one}
        return None

    def _add_sum(self, atom: Atom, scalar: Ratio, coefficient: Value) -> None:
        for function, rest in self.apart(atom.args[0]):
            vector = self._vector(function, 2) if self.matrices and function.mask else None
            if vector is not None:
                self._word(
                    ("quadratic", scalar, vector, vector), self.scope.words.diag(self.algebra.of(rest)), coefficient
                )
            elif function.mask:
                self._number((scalar, function), coefficient * rest)

    def _add_product(self, atom: Atom, scalar: Ratio, coefficient: Value) -> None:
        word: Word = atom.args[0]
        moving = [k for k, letter in enumerate(word) if self.varying(letter.mask)]
        one = self.algebra.one
        if atom.op == "dot" and moving == [0, len(word) - 1]:
            self._word(("quadratic", scalar, word[0].content, word[-1].content), {word[1:-1]: one}, coefficient, True)
        elif len(moving) == 1:
            self._word(
                ("trace", scalar, word[moving[0]]), {word[moving[0] + 1 :] + word[: moving[0]]: one}, coefficient, True
            )
        else:
            self._number(scalar * atom.ratio, coefficient)

    def add_over_data(self, other: "Features") -> "Features":
        """Add the sum, over the observations, of the generic observation's features."""
        sample = self.scope.sample
        for feature, coefficient in other.numbers.items():
            self._number(feature, sums.total(coefficient, sample))
        for feature, combination in other.words.items():
            self._word(feature, self.scope.words.over_data(combination, sample), self.algebra.one)
        return self


def solve_for(equation: Value, unknown: Atom) -> Value | None:
    """A root of the equation, where the unknown occurs linearly, squared, or inside one power or logarithm."""
    algebra = equation.algebra
    polynomial = equation.ratio.numerator
    polynomial = _only_factor(algebra, polynomial, unknown)
    occurring = [
        a for a in algebra.atoms.of(polynomial.mask) if a is unknown or a.op != "variable" and a.uses & unknown.bit
    ]
    if len(occurring) > 1 and all(atom.op == "log" for atom in occurring):
        weight = algebra.of(polynomial.coefficients(occurring[0].index)[-1])
        with suppress(Unable):
            product = algebra.exp(algebra.of(polynomial) / weight)
            return None if product.uses & occurring[0].bit else solve_for(product - 1, unknown)
    if len(occurring) != 1:
        return None
    atom = occurring[0]
    terms = [algebra.of(term) for term in polynomial.coefficients(atom.index)]
    if any(terms[1:-1]):
        return None
    try:
        level = -terms[0] * Value(algebra, terms[-1].ratio, terms[-1].powers, s.NONZERO) ** -1
        level = algebra.value(level.ratio, level.powers, s.ANY)
        if len(terms) > 2:
            level = Value(algebra, ONE, {level.flat: ONE / (len(terms) - 1)})
        if atom is unknown:
            return level
        if atom.op == "log":
            return solve_for(atom.args[0] - algebra.exp(level), unknown)
        if atom.op == "pow" and algebra.atoms.uses(atom.args[0].mask) & unknown.bit:
            return solve_for(algebra.of(atom.args[0]) - level ** (1 / algebra.of(atom.args[1])), unknown)
        if atom.op == "pow" and not atom.args[0]:
            return solve_for(algebra.of(atom.args[1]) - logarithm(level), unknown)
    except Unable:
        pass
    return None


def _only_factor(algebra: Any, polynomial: Ratio, unknown: Atom) -> Ratio:
    found: Iterable[Ratio] = polynomial.factor()[1] if polynomial else ()
    factors = [f for f in found if algebra.atoms.uses(f.mask) & unknown.bit and algebra.signs.of(f) not in s.STRICT]
    return factors[0] if len(factors) == 1 else polynomial
