"""The values of formulas with arrays, at symbolic sizes. Traces and determinants are atoms of the kernel's numbers."""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import add

from workbench.kernel.failures import Unable, Unreadable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Index
from workbench.kernel.lemmas.views import Reader, Rule, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form import sums
from workbench.kernel.normal_form.atoms import OBSERVATION
from workbench.kernel.normal_form.matrices import Matrix
from workbench.kernel.normal_form.ratios import ZERO, Ratio, union
from workbench.kernel.normal_form.values import Value
from workbench.kernel.normal_form.words import Letter, mask_of
from workbench.rules.arrays.typed_words import Array, Side, TypedWords
from workbench.syntax import terms as t
from workbench.syntax.arrays import axes_of, axes_of_variable, whole, whole_rule
from workbench.syntax.spec import HALF_LINE, Spec, Variable
from workbench.syntax.statements import Update
from workbench.syntax.terms import Term

_BY_ENTRIES = "beside a real matrix or a Dimension, only formulas in whole vectors and matrices can be read"


def scalars(spec: Spec, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in names if spec[name].shape == "scalar")


def _always(value: Value) -> Rule:
    return lambda _: value


class ArrayView(View):
    """Takes the scalars, and the index, from its parent. Any other variable is a letter, unless `arrays` has a value.

    `each` is the view of any one observation, for the sums over them.
    """

    def __init__(self, parent: View, words: TypedWords, arrays: Mapping[str, Array] | None = None) -> None:
        super().__init__(parent, {})
        self.words, self.arrays, self.spec = words, dict(arrays or {}), parent.scope.spec
        self.each: ArrayView | None = None
        self.own: tuple[str, ...] = ()  # in the view of one observation, the variables that are its own

    @classmethod
    def of_any(cls, reader: Reader, names: Iterable[str], drawn: Iterable[str] = ()) -> "ArrayView":
        """Any values of these variables, in their domains."""
        declared = Declaring(reader, scalars(reader.scope.spec, names), drawn)
        return cls(declared, TypedWords(reader.algebra))

    def observe(self, own: tuple[str, ...], declared: View | None = None) -> None:
        """Let each observation have its own values of these variables. Its scalars may be `declared` already."""
        declared = declared or Declaring(self.parent, scalars(self.spec, own), tag="each", level=OBSERVATION)
        self.each = ArrayView(self.parent.taking(declared, scalars(self.spec, own)), self.words)
        self.each.each, self.each.own = self.each, own

    def updated(self, update: Update) -> "ArrayView":
        """With each hyperparameter at its new value."""
        new = {name: self.new_value(name, rule) for name, rule in update.items()}
        numbers = {name: _always(value) for name, value in new.items() if isinstance(value, Value)}
        arrays = {name: value for name, value in new.items() if isinstance(value, Array)}
        return ArrayView(View(self.parent, numbers), self.words, arrays)

    def new_value(self, name: str, rule: Term) -> Value | Array:
        variable = self.spec[name]
        return self.number(rule) if variable.shape == "scalar" else self.whole(whole_rule(variable, rule))

    def side(self, axis: Term) -> Side:
        return Side(axis, self.tail if axis == t.SIZE else 0, self.number(axis))

    def letter(self, name: str) -> Letter:
        variable, level = self.spec[name], OBSERVATION if name in self.own else 0
        if variable.start > 1 or variable.initial:
            raise Unreadable(_BY_ENTRIES)
        rows, columns = map(self.side, axes_of_variable(variable))
        return self.words.variable(whole(variable), rows, columns, variable.domain.kind == "definite", level)

    def mask(self, names: Iterable[str]) -> int:
        """The atoms that stand for these variables."""
        return union(self.scalar(n, None) if self.spec[n].shape == "scalar" else self.letter(n) for n in names)

    def apart(self, value: Value, names: Iterable[str]) -> tuple[Value, dict[Ratio, Value]]:
        """A value as a part that is free of these variables, and a weight for each function of them."""
        ratio, free, weights = value.flat, self.algebra.zero, dict[Ratio, Value]()
        for function, weight in sums.separate_atoms(ratio, self.algebra.atoms.varying(ratio.mask, self.mask(names))):
            if function.mask:
                weights[function] = weights.get(function, self.algebra.zero) + weight
            else:
                free += self.algebra.of(function * weight)
        return free, weights

    def log_density(self, density: Term) -> Value:
        value = self.number(density)
        value.require(s.POSITIVE, "the density is not positive")
        return self.algebra.log(value)

    def over_the_data(self, value: Value) -> Value:
        """The sum of a value of the view `each`."""
        latent = self.mask(self.spec.laws["prior"].drawn)
        return self.words.summed_number(value, self.scope.sample, latent)

    def depends(self, array: Array, names: Iterable[str]) -> bool:
        return bool(self.algebra.atoms.uses(mask_of(array.parts)) & self.mask(names))

    def whole(self, term: Term) -> Array:
        """The value of a formula that is a vector or a matrix."""
        if ("whole", term) not in self._memo:
            self._memo["whole", term] = self._whole(term)
        return self._memo["whole", term]

    def _whole(self, term: Term) -> Array:
        match term:
            case ("array" | "matrix", name):
                return self._variable(name)
            case ("column", body) if t.tag(body) == "at" and body == self.spec[t.name_of(body)].term:
                return self._variable(t.name_of(body))
            case ("diag", body) if t.tag(body) == "at" and body == self.spec[t.name_of(body)].term:
                return self._diagonal_of(t.name_of(body))
            case ("eye",):
                return self.words.unit(self.side(t.SIZE))
            case ("identity", axis):
                return self.words.unit(self.side(axis))
            case ("add", *_):
                return reduce(add, map(self.whole, t.children(term)))
            case ("mul", *_):
                number, factors = self._factors(term)
                return self.words.product(*factors).scaled(number)
            case ("transpose", array):
                return self.whole(array).T
            case ("inverse", square):
                return self.words.inverted(self.whole(square))
            case ("datasum", body):
                return self.words.summed(self._observation().whole(body), self.scope.sample)
        raise Unreadable(_BY_ENTRIES)

    def _variable(self, name: str) -> Array:
        return self.arrays.get(name) or self.words.of_letter(self.letter(name))

    def _diagonal_of(self, name: str) -> Array:
        """Of a positive vector that is given, and not updated. It counts as any positive definite matrix."""
        is_drawn = any(name in law.drawn for law in self.spec.laws.values())
        if is_drawn or name in self.arrays or self.spec[name] != Variable(name, "vector", HALF_LINE):
            raise Unreadable(_BY_ENTRIES)
        side, level = self.side(t.SIZE), OBSERVATION if name in self.own else 0
        return self.words.of_letter(self.words.variable(t.diag(t.at(name)), side, side, True, level))

    def _factors(self, term: Term) -> tuple[Value, list[Array]]:
        arrays = [factor for factor in t.factors(term) if axes_of(self.spec, factor)]
        numbers = [self.number(factor) for factor in t.factors(term) if factor not in arrays]
        return self.algebra.product(numbers), list(map(self.whole, arrays))

    def _observation(self) -> "ArrayView":
        if self.each is None:
            raise Unable("a sum over observations outside an update")
        return self.each

    def _evaluate(self, term: Term, index: Index) -> Value | Matrix:
        match term:
            case ("trace", square):
                return self._trace_of(*self._factors(square))
            case ("dot", left, right):
                number, factors = self._factors(right)
                return self._trace_of(number, [self.whole(left).T, *factors])
            case ("det", square):
                return self.words.determinant_of(self.whole(square))
            case ("multigamma_of", argument, axis):
                return self.multigamma(self.number(argument, index), self.side(axis))
            case ("n",):
                return self.scope.sample.count
            case ("datasum", body):
                return self.over_the_data(self._observation().number(body, index))
        if t.tag(term) in ("at", "entry"):
            raise Unreadable(_BY_ENTRIES)
        return super()._evaluate(term, index)

    def _trace_of(self, number: Value, factors: list[Array]) -> Value:
        """The trace of a semidefinite matrix, or of a product of two, is not negative."""
        words = self.words
        value = words.trace_of(words.product(*factors))
        for turn in (factors[k:] + factors[:k] for k in range(len(factors))):
            for parts in ([turn], [turn[:1], turn[1:]]):
                if not any(words.sign_of_product(part) & s.NEGATIVE for part in parts):
                    return value.knowing(s.NONNEGATIVE) * number
        return value * number

    def multigamma(self, argument: Value, side: Side) -> Value:
        """It is finite and positive beyond half of one less than the size."""
        (2 * argument - side.length + 1).require(s.POSITIVE, "the argument of multigamma may be too small")
        if side.axis == t.SIZE:
            return self._multigamma(argument)
        return self.algebra.function("multigamma_of", argument, side.length, low=ZERO)
