"""The steps that the rules of the further index systems record."""

from dataclasses import dataclass

from workbench.kernel.lemmas.steps import Step
from workbench.kernel.normal_form.values import Value


@dataclass(frozen=True, eq=False)
class AtIndex(Step):
    """The steps that follow are about the index with this name."""

    rule = "index"
    index: str


@dataclass(frozen=True, eq=False)
class TwoImages(Step):
    """Among three `indices`, the point `at` has one image by the direct map, and another by way of the middle."""

    rule = "two images"
    at: str
    indices: tuple[str, ...]
    images: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Predictive(Step):
    """The next observation has `new` atoms on average. It has one seen before with the probability `old`."""

    rule = "predictive"
    new: Value
    old: Value | None = None


@dataclass(frozen=True, eq=False)
class NewByCount(Step):
    """On average, the next observation gives its count to `mean` new atoms."""

    rule = "new by count"
    mean: Value
