"""Which models get a sampler, and how one is refused."""

from workbench.language.models import Checkable
from workbench.syntax.kinds import system_of


class NoSampler(Exception):
    """No correct code can be written for a step. The message is the cause."""


def is_partition_law(model: Checkable) -> bool:
    return system_of(model.spec).groups_items and set(model.spec.laws) == {"family"}


def is_sampled(model: Checkable) -> bool:
    return model.is_joint or is_partition_law(model)
