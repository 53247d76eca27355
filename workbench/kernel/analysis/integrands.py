"""One integral or sum that is about to be worked out, and what all the moves on it have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Generic, NamedTuple, Protocol, TypeVar

from workbench.kernel.analysis.ranges import Approach, Function, Range, approach, as_function, new_variable
from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.lemmas.steps import StoredStep
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.syntax.terms import Term, formula

Formula = TypeVar("Formula", covariant=True)
Other = TypeVar("Other")


class Integrate(Protocol):
    def __call__(self, function: Function, name: Term, span: Range, *, deeper: int = 0, signed: bool = False) -> Value:
        """Work out a further integral, to which a move has reduced this one."""


class Integral(NamedTuple):
    """The integral, or sum, of `integrand` as `x` runs over `span`."""

    scope: Scope
    integrand: Value
    x: Value
    name: Term  # of x
    span: Range
    level: int  # of the generic coordinate that x is, or 0
    depth: int  # the number of integrals that it stands within
    signed: bool  # it is one part of a sum that may cancel, so it must be finite and exact
    integrate: Integrate

    @property
    def function(self) -> Function:
        return as_function(self.integrand, self.x)

    def constant(self, value: Value) -> Value:
        return require_constant(value, self.x)

    def require_nonnegative(self) -> None:
        self.integrand.require(s.NONNEGATIVE, f"the {'summand' if self.span.discrete else 'integrand'} may be negative")

    def everywhere(self) -> Value:
        """A variable that takes every value of the range, where x takes almost every one."""
        return new_variable(self.scope, self.name, self.span, level=self.level)

    def approach(self, side: int) -> Approach:
        return approach(self.scope, self.span, side, self.level)


@dataclass(frozen=True, eq=False)
class Move(ABC, Generic[Formula]):
    """A way to work out an integral. The docstring of each move is its inference.

    A certificate holds a `Move[Term]`. The kernel reads its terms to get a `Move[Value]`, and applies that.
    """

    rule: ClassVar[str]

    @abstractmethod
    def map(self, change: Callable[[Formula], Other]) -> "Move[Other]":
        """The same move, with each of its formulas changed."""

    @abstractmethod
    def apply(self: "Move[Value]", integral: Integral) -> Value:
        """The value of the integral. Raises `Unable` unless every side condition holds."""

    def stored(self) -> StoredStep:
        chosen = {key: dict(item) if isinstance(item, Mapping) else item for key, item in vars(self).items()}
        return {"rule": self.rule, **chosen}


class Instance(NamedTuple):
    """Evaluates the formulas of a table entry or a substitution, at given values of its parameters."""

    scope: Scope
    parameters: Mapping[str, Value]

    def __call__(self, text: str, **more: Value) -> Value:
        return self.scope.reader.apply(formula(text), **{**self.parameters, **more})

    def end(self, text: str | None) -> Value | None:
        return None if text is None else self(text)


def require_constant(value: Value, x: Value) -> Value:
    """A value that depends neither on x, nor on an earlier variable of the same name."""
    if value.mask and x.atom.term in [atom.args for atom in x.algebra.atoms.of(value.uses) if atom.op == "variable"]:
        raise Unable("a factor that should be constant depends on the variable of integration", value)
    return value


def same_end(left: Value | None, right: Value | None) -> bool:
    return left is right if left is None or right is None else equal(left, right)
