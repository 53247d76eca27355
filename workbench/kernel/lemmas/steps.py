"""The steps of a proof, as immutable records.

A certificate stores each step's `rule`, and whatever the prover chose in it. The other fields hold what the kernel
found, for explanations; a replay finds them again. The steps of integrals are in `analysis/`.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.normal_form.values import Value
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term

StoredStep = Mapping[str, Any]  # as JSON gives it, with tuples for lists


@dataclass(frozen=True, eq=False)
class Step:
    """Steps compare by identity: a lemma that two proofs share is the same objects in both."""

    rule: ClassVar[str]

    def stored(self) -> StoredStep:
        return {"rule": self.rule}

    @property
    def args(self) -> StoredStep:
        """What the prover chose in this step, such as a table's entry."""
        return {key: value for key, value in self.stored().items() if key != "rule"}


@dataclass(frozen=True, eq=False)
class LemmaStart(Step):
    """The steps that follow show a lemma on a layout. Each question of sign in it may take this much `effort`."""

    rule = "lemma"
    name: str
    layout: Layout
    effort: int
    spec: Spec  # the model that the lemma is about
    key: Hashable = None  # what tells it from the model's other lemmas, if proofs may share it

    def stored(self) -> StoredStep:
        layout = (self.layout.head, self.layout.least, self.layout.tail)
        return {"rule": self.rule, "name": self.name, "layout": layout, "effort": self.effort}


@dataclass(frozen=True, eq=False)
class Classes(Step):
    """The members of the class with this `number` are those where `pivot` is negative, zero, and positive.

    So a lemma holds if it does with three classes in that one's place, of any sizes that add up to its size.
    """

    rule = "classes"
    number: int
    pivot: Term

    def stored(self) -> StoredStep:
        return {"rule": self.rule, "number": self.number, "pivot": self.pivot}


@dataclass(frozen=True, eq=False)
class Cases(Step):
    """A statement holds if it does where `pivot` is negative, where it is zero, and where it is positive."""

    rule = "cases"
    pivot: Term

    def stored(self) -> StoredStep:
        return {"rule": self.rule, "pivot": self.pivot}


@dataclass(frozen=True, eq=False)
class CaseStart(Step):
    """The steps that follow assume that `pivot` has this `sign`: -1, 0 or 1."""

    rule = "case"
    pivot: Term
    sign: int

    def stored(self) -> StoredStep:
        return {"rule": self.rule, "sign": self.sign}


@dataclass(frozen=True, eq=False)
class Holds(Step):
    """Every check of the case has passed."""

    rule = "holds"


@dataclass(frozen=True, eq=False)
class EmptyCase(Step):
    """No point satisfies the assumptions of the case, or only a null set does."""

    rule = "impossible"


@dataclass(frozen=True, eq=False)
class Identity(Step):
    """`left` equals `right` throughout the case."""

    rule = "identity"
    left: Value
    right: Value
    variable: str | None = None  # if the sides are two values of a variable,
    position: Value | None = None  # at this coordinate
    at: str | None = None  # the point of a listed index system
    product: Value | None = None  # if the sides compare prior times likelihood,
    updated: Value | None = None  # and the updated prior


@dataclass(frozen=True, eq=False)
class MatrixIdentity(Step):
    """Two values of a vector or matrix variable are the same rational expression in matrices."""

    rule = "matrix identity"
    variable: str


@dataclass(frozen=True, eq=False)
class HasSign(Step):
    """The value has the sign that the lemma needs, throughout the case."""

    rule = "sign"
    value: Value


@dataclass(frozen=True, eq=False)
class InDomain(Step):
    """The new value of a variable lies in its domain."""

    rule = "domain"
    variable: str


@dataclass(frozen=True, eq=False)
class Cited(Step):
    """A published result is applied without proof. Its hypotheses were checked."""

    rule = "cite"
    text: str


@dataclass(frozen=True, eq=False)
class Reduced(Step):
    """The steps that follow are about another model, to which the claim reduces for the reason in `text`."""

    rule = "reduce"
    text: str


@dataclass(frozen=True, eq=False)
class Unequal(Step):
    """At a witness's point, `left` and `right` differ."""

    rule = "unequal"
    left: Value
    right: Value
    ratios: tuple[tuple[Value, Value], tuple[Value, Value]] | None = None  # if the sides compare two ratios
    variable: str | None = None  # if the sides are two values of a variable
    at: str | None = None  # the point of a listed index system


@dataclass(frozen=True, eq=False)
class Negative(Step):
    """At a witness's point, a density or a mass is negative, or a mass is 0."""

    rule = "negative"
    value: Value
    at: str | None = None
    text: str | None = None  # what the value is, if it is neither of those


@dataclass(frozen=True, eq=False)
class Infinite(Step):
    """At a witness's point, the integral of `integrand` is infinite."""

    rule = "infinite"
    integrand: Value


@dataclass(frozen=True, eq=False)
class Outside(Step):
    """At a witness's point, the update gives a variable `values` that lie outside its domain."""

    rule = "outside"
    variable: str
    values: tuple[Value, ...]
