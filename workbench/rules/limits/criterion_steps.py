"""The steps that the criteria for a subspace record."""

from dataclasses import dataclass

from workbench.kernel.lemmas.steps import Step
from workbench.kernel.normal_form.values import Value


@dataclass(frozen=True, eq=False)
class Covariance(Step):
    """The function with this `value` at two times is a covariance."""

    rule = "covariance"
    value: Value


@dataclass(frozen=True, eq=False)
class Comparison(Step):
    """A series converges if one of larger terms does, and diverges if one of smaller terms, none negative, does."""

    rule = "comparison"
    term: Value
    bound: Value


@dataclass(frozen=True, eq=False)
class Holder(Step):
    """The covariance, which has this `value` at two times, is locally Hölder continuous."""

    rule = "holder"
    value: Value


@dataclass(frozen=True, eq=False)
class Discontinuous(Step):
    """The mean square of an increment at `time` tends to `value`, which is not 0. None is infinity."""

    rule = "discontinuous"
    time: Value
    value: Value | None


@dataclass(frozen=True, eq=False)
class EscapingMass(Step):
    """The base measure loses this much mass at the ends of the interval and at its jumps."""

    rule = "escaping mass"
    value: Value
