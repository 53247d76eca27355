"""Views: the values of a model's variables at one index. A view sets some, and takes the others from its parent."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.evaluation import Evaluator, Index, Observations
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.matrices import Matrix
from workbench.kernel.normal_form.ratios import ZERO
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

Rule = Callable[[Any], Any]  # from a position (None for a scalar or a whole matrix) to the value


class View(Evaluator):
    """Gives values to the variables: by its own `rules` where it has one, and else as its `parent` does."""

    declares = False  # whether its rules make new variables, at its own index

    def __init__(
        self,
        parent: "View",
        rules: Mapping[str, Rule],
        tail: int | None = None,
        sample: Observations | None = None,
    ) -> None:
        super().__init__(parent.scope, parent.tail if tail is None else tail, sample)
        self.parent, self.rules = parent, rules
        self.scope.views.append(self)

    def scalar(self, name: str, position: Value | None) -> Value:
        variable = self.scope.spec[name]
        if (position is None) != (variable.shape == "scalar"):
            raise Unable(f"{name} is a {variable.shape}")
        if position is not None and position.powers:
            raise Unable(f"a subscript of {name} is not a whole number")
        if variable.shape == "matrix" and position is not None:
            return self._diagonal(name, position)
        if position is not None and variable.initial and (position - variable.start).decide(s.NEGATIVE):
            return self.number(variable.initial)
        return self.rules[name](position) if name in self.rules else self.inherited(name, position)

    def inherited(self, name: str, position: Value | None) -> Value:
        return self.parent.scalar(name, position)

    def matrix(self, name: str) -> Matrix:
        whole = self.rules[name](None) if name in self.rules else self.parent.matrix(name)
        if self.tail == self.parent.tail or self.declares and name in self.rules:
            return whole
        lines = len(self.explicit) + bool(self.scope.groups)
        return replace(whole, blocks=[row[:lines] for row in whole.blocks[:lines]])

    def _diagonal(self, name: str, position: Value) -> Value:
        """One entry on the diagonal of a matrix variable."""
        whole, line = self.array(t.matrix(name)), self.block_of(position)
        if line is not None:
            return whole.number(line, line).knowing(s.POSITIVE if whole.sign == s.POSITIVE else s.ANY)
        word, coefficient = next(iter(whole.blocks[0][0].items()), ((), self.algebra.zero))
        if len(whole.blocks[0][0]) != 1 or len(word) != 1 or word[0].definite != s.POSITIVE:
            raise Unable("a diagonal entry of a matrix formula")
        entry = Atom("diagonal", (word,), ZERO, ranges_over=self.algebra.atoms.level(position.mask))
        atom = self.algebra.atom(("diagonal", word), lambda: entry, word[0].mask | position.mask)
        return self.algebra.named(atom) * coefficient

    def cell(self, name: str, row: Value, column: Value) -> Value:
        raise Unable(f"the entries of {name} are not variables of this lemma")

    def taking(self, source: "View", names: Iterable[str], sample: Observations | None = None) -> "View":
        """This view, with some variables as they are in `source`."""

        def rule(name: str) -> Rule:
            if self.scope.spec[name].shape == "matrix":
                return lambda _: source.array(t.matrix(name))
            return lambda position: source.scalar(name, position)

        return View(self, {name: rule(name) for name in names}, sample=sample)

    def observing(self, observation: "View") -> "View":
        if ("observing", observation) not in self._memo:
            self._memo["observing", observation] = self.taking(observation, observation.rules, self.sample)
        return self._memo["observing", observation]

    def apply(self, formula: Term, **arguments: Value) -> Value:
        """A formula with values for its symbols."""
        return Applied(self, arguments).number(formula)

    def ends(self, name: str, position: Value | None) -> tuple[Value | None, Value | None]:
        """The lower and upper ends of one coordinate's domain; None where there is no end."""
        domain = self.scope.spec[name].domain
        low, high = (None if end is None else self.number(end, position) for end in (domain.low, domain.high))
        return low, high

    def admits(self, name: str, position: Value | None, value: Value) -> bool:
        """Whether a value lies in one coordinate's domain; raises where that cannot be decided."""
        domain = self.scope.spec[name].domain
        if domain.values:
            return any((value - self.number(member)).decide(s.NULL) for member in domain.values)
        if domain.discrete and not value.is_integer:
            if value.constant is None:
                raise Unable(f"{name} could not be shown to be a whole number", value)
            return False
        low, high = self.ends(name, position)
        above = low is None or (value - low).decide(s.POSITIVE if domain.low_open else s.NONNEGATIVE)
        return above and (high is None or (high - value).decide(s.POSITIVE if domain.high_open else s.NONNEGATIVE))

    def places(self, name: str) -> list[Value | None]:
        """The positions at which a scalar or vector has a value."""
        variable = self.scope.spec[name]
        if variable.shape == "scalar":
            return [None]
        return [p for p in self.explicit + self.generic if (p - variable.start).decide(s.NONNEGATIVE)]

    def in_domain(self, name: str) -> bool:
        """Whether a variable, as this view has it, lies in its domain."""
        variable = self.scope.spec[name]
        if variable.shape == "matrix":
            return self.array(variable.term).is_definite()
        if not all(self.admits(name, position, self.scalar(name, position)) for position in self.places(name)):
            return False
        total = variable.domain.total
        return not total or (self.number(t.fold("sum", variable.term)) - self.number(total)).decide(s.NULL)


class Applied(View):
    """A view in which the symbols of a formula, such as an entry of the table, have values."""

    def __init__(self, parent: View, arguments: Mapping[str, Value]) -> None:
        Evaluator.__init__(self, parent.scope, parent.tail)
        self.parent, self.rules, self.arguments = parent, {}, arguments

    def __call__(self, term: Term, index: Index = None) -> Value | Matrix:
        match term:
            case ("sym", name):
                if name not in self.arguments:
                    raise Unable(f"no value for the parameter {name}")
                return self.arguments[name]
        return Evaluator.__call__(self, term, index)


class Reader(View):
    """The root of every view. It has no variables of its own, and reads a proof's terms through those that do."""

    def __init__(self, scope: Scope) -> None:
        Evaluator.__init__(self, scope, scope.layout.tail)
        self.rules = {}
        scope.reader = self
        scope.views.append(self)

    def _owner(self, tag: str, name: str) -> View:
        if (tag, name) not in self.scope.owners:
            raise Unable(f"{name} is not a free variable of this lemma")
        return self.scope.owners[tag, name]

    def inherited(self, name: str, position: Value | None) -> Value:
        return self._owner("", name).scalar(name, position)

    def matrix(self, name: str) -> Matrix:
        return self._owner("", name).array(t.matrix(name))

    def __call__(self, term: Term, index: Index = None) -> Value | Matrix:
        if term in self.scope.bound:
            return self.scope.current(self.scope.bound[term])
        match term:
            case ("dot" | "entry" | "trace" | "det", *_) if not isinstance(self, _RestReader):
                return _RestReader(self)(term, index)
        return Evaluator.__call__(self, term, index)

    def _evaluate(self, term: Term, index: Index) -> Value | Matrix:
        match term:
            case ("copy", tag, variable):
                return self._of_copy(tag, variable, index)
            case ("cell", _, _, _):
                return self._of_copy("", term, index)
            case ("members", conditions, _):
                counts = (group.count for group in self.scope.groups if group.conditions == conditions)
                return next(counts, self.algebra.zero)
        return super()._evaluate(term, index)

    def _of_copy(self, tag: str, variable: Term, index: Index) -> Value:
        match variable:
            case ("var", name):
                return self._owner(tag, name).scalar(name, None)
            case ("at", name, position):
                return self._owner(tag, name).scalar(name, self.number(position, index))
            case ("cell", name, row, column):
                return self._owner(tag, name).cell(name, self.number(row, index), self.number(column, index))
        raise Unable("a copy of something other than a variable")


class _RestReader(Reader):
    """In a proof's terms, a matrix formula speaks of the untouched block."""

    def __init__(self, reader: Reader) -> None:
        Evaluator.__init__(self, reader.scope, 0, reader.sample)
        self.rules = {}

    @property
    def explicit(self) -> list[Value]:
        return []

    def matrix(self, name: str) -> Matrix:
        whole = super().matrix(name)
        return replace(whole, blocks=[whole.blocks[0][:1]])
